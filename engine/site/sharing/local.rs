//! This machine's copies of the shared files, and which version of each it last had.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs::{self, File},
    io::{self, ErrorKind},
    path::{Component, Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use crate::{
    disk,
    matching::MatchingSettings,
    model::{Fingerprint, Mistake, SECRETS_FOLDER},
    site::{Site, passwords::Passwords},
    store::FileVersion,
};

const RULES_FOLDERS: [&str; 2] = ["normalization-rules", "enrichment"];
const STATE_FILE: &str = "var/shared-files.json";
const LOCK_FILE: &str = "var/shared-files.lock";
/// A larger file, such as a look-up table, is read again only when its size or time has changed.
const ALWAYS_READ_BYTES: u64 = 256 << 10;

/// A file as it was when this machine and the catalog last had the same.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Known {
    pub version: Option<FileVersion>,
    pub content: Option<Fingerprint>,
    /// Of the size and time of a large file, while it has that content.
    pub stamp: Option<Fingerprint>,
}

/// Only one thread or process of a machine has it at a time.
pub struct LocalFiles<'a> {
    site: &'a Site,
    known: BTreeMap<String, Known>,
    saved: BTreeMap<String, Known>,
    _lock: File,
}

pub fn is_password(name: &str) -> bool {
    name.starts_with(SECRETS_FOLDER)
}

fn if_found<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        result => result.map(Some),
    }
}

fn path_of(site: &Site, name: &str) -> Result<PathBuf> {
    let is_plain = |part: Component| matches!(part, Component::Normal(_) | Component::CurDir);
    let outside = Mistake::new(format!("{name} is outside the site, so it can't be shared"));
    ensure!(
        Path::new(name).components().all(is_plain),
        outside.fix("move it into the site's folder")
    );
    Ok(site.root.join(name))
}

pub fn read(site: &Site, name: &str) -> Result<Option<Vec<u8>>> {
    if_found(fs::read(path_of(site, name)?)).with_context(|| format!("{name} can't be read"))
}

/// Replaces a file in one step, or with no content removes it.
pub fn write(site: &Site, name: &str, content: Option<&[u8]>) -> Result<()> {
    let path = site.root.join(name);
    match content {
        None => if_found(fs::remove_file(&path)).map(drop),
        Some(content) if is_password(name) => {
            Passwords::of_site(&site.root).write_file(&path, content)
        }
        Some(content) => fs::create_dir_all(path.parent().unwrap_or(&site.root))
            .and_then(|()| disk::write_bytes(&path, content)),
    }
    .with_context(|| format!("{name} can't be {}", content.map_or("removed", |_| "written")))
}

/// Leaves out hidden files, and editors' backups.
fn files_below(root: &Path, folder: &str) -> Result<Vec<String>> {
    let mut names = Vec::new();
    let entries = if_found(fs::read_dir(root.join(folder)));
    for entry in entries.with_context(|| format!("{folder} can't be read"))?.into_iter().flatten() {
        let entry = entry?;
        let Ok(name) = entry.file_name().into_string() else { continue };
        if name.starts_with(['.', '#']) || name.starts_with("~$") || name.ends_with('~') {
            continue;
        }
        let name = format!("{folder}/{name}");
        match entry.path().is_dir() {
            true => names.extend(files_below(root, &name)?),
            false => names.push(name),
        }
    }
    Ok(names)
}

impl<'a> LocalFiles<'a> {
    pub fn lock(site: &'a Site) -> Result<Self> {
        let lock = fs::create_dir_all(site.root.join("var"))
            .and_then(|()| File::create(site.root.join(LOCK_FILE)))
            .and_then(|file| file.lock().map(|()| file))
            .with_context(|| format!("{LOCK_FILE} can't be written"))?;
        // Without it, a file that differs counts as edited, which is the safe mistake.
        let known: BTreeMap<String, Known> = read(site, STATE_FILE)?
            .and_then(|text| serde_json::from_slice(&text).ok())
            .unwrap_or_default();
        Ok(Self { site, saved: known.clone(), known, _lock: lock })
    }

    /// Every file that is to be shared, or once was. Some may not exist.
    pub fn names(&self) -> Result<BTreeSet<String>> {
        let root = &self.site.root;
        let mut names = BTreeSet::from(["bibpipe.yaml", "bibpipe.yml"].map(String::from));
        // A mistake in `matching` is reported where it is used.
        if let Ok(overrides) =
            MatchingSettings::overrides_file(self.site.settings.matching.as_ref())
        {
            names.extend(overrides.strip_suffix(".yaml").map(|stem| format!("{stem}.yml")));
            names.insert(overrides);
        }
        for folder in RULES_FOLDERS {
            names.extend(files_below(root, folder)?);
        }
        let is_yaml = |name: &String| name.ends_with(".yaml") || name.ends_with(".yml");
        names.extend(files_below(root, "pipes")?.into_iter().filter(is_yaml));
        names.extend(Passwords::of_site(root).kept_files());
        names.extend(self.known.keys().cloned());
        Ok(names)
    }

    /// What the file was, and what it is now.
    pub fn examine(&mut self, name: &str) -> Result<(Known, Option<Fingerprint>)> {
        let known = self.known.get(name).copied().unwrap_or_default();
        let large = path_of(self.site, name)?.metadata().ok();
        let stamp = large.filter(|it| it.len() > ALWAYS_READ_BYTES).map(|it| disk::stamp(&it));
        if stamp.is_some() && stamp == known.stamp {
            return Ok((known, known.content));
        }
        let content = read(self.site, name)?.map(Fingerprint::of);
        if let Some(known) = self.known.get_mut(name).filter(|known| known.content == content) {
            known.stamp = stamp;
        }
        // Nobody edits these by hand, so one that is lost is fetched again.
        let is_lost = is_password(name) && content.is_none() && known.content.is_some();
        Ok((if is_lost { Known::default() } else { known }, content))
    }

    pub fn replace(&self, name: &str, content: Option<&[u8]>) -> Result<()> {
        tracing::debug!(file = name, "taking the shared version");
        write(self.site, name, content)
    }

    pub fn note_agreed(
        &mut self,
        name: String,
        version: Option<FileVersion>,
        content: Option<Fingerprint>,
    ) {
        if version.is_none() {
            self.known.remove(&name);
        } else if self.known.get(&name).is_none_or(|known| known.version != version) {
            self.known.insert(name, Known { version, content, stamp: None });
        }
    }

    /// It is private, since a hash helps to guess a password.
    pub fn save(self) -> Result<()> {
        if self.known == self.saved {
            return Ok(());
        }
        disk::write_private(&self.site.root.join(STATE_FILE), &serde_json::to_vec(&self.known)?)
            .with_context(|| format!("{STATE_FILE} can't be written"))
    }
}
