//! Keeps each user's last few uploads for a day, so that they can be previewed and submitted.

use std::{
    fs,
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result};

use crate::{
    model::Fingerprint,
    site::Site,
    web::{
        console::{context::CurrentUser, form_data::SentFile, reply::not_found},
        upload::scratch_folder,
    },
};

const KEPT_FOR: Duration = Duration::from_hours(24);
const KEPT_PER_USER: usize = 5;
const CONTENT: &str = "content";
const NAME: &str = "name";

pub struct Upload {
    pub id: String,
    /// The name that it had on the user's machine.
    pub name: String,
    pub path: PathBuf,
}

/// A user can name only the folders that start so.
fn prefix(user: &CurrentUser) -> String {
    let who = serde_json::json!([user.name, user.owner]);
    format!("{:016x}-", Fingerprint::of(who.to_string()).0)
}

fn age(path: &Path) -> Duration {
    let modified = path.metadata().and_then(|about| about.modified());
    modified.ok().and_then(|time| time.elapsed().ok()).unwrap_or_default()
}

/// Also removes what an interrupted request has left.
pub fn remove_old(site: &Site, user: &CurrentUser) -> Result<()> {
    let entries = fs::read_dir(scratch_folder(site)?)?.flatten();
    let mut entries = Vec::from_iter(entries.map(|entry| (age(&entry.path()), entry)));
    entries.sort_by_key(|(age, _)| *age);
    let (prefix, mut own) = (prefix(user), 0);
    for (age, entry) in entries {
        let is_own = entry.file_name().to_string_lossy().starts_with(&prefix);
        own += usize::from(is_own);
        if age > KEPT_FOR || (is_own && own > KEPT_PER_USER) {
            // Another request may be removing it too.
            let _ = fs::remove_dir_all(entry.path()).or_else(|_| fs::remove_file(entry.path()));
        }
    }
    Ok(())
}

impl Upload {
    /// Gives its id.
    pub fn keep(sent: &SentFile, site: &Site, user: &CurrentUser) -> Result<String> {
        let (prefix, uploads) = (prefix(user), scratch_folder(site)?);
        let keep = || {
            let folder =
                tempfile::Builder::new().prefix(&prefix).rand_bytes(16).tempdir_in(uploads)?;
            fs::write(folder.path().join(NAME), &sent.name)?;
            fs::rename(sent.file.path(), folder.path().join(CONTENT)).map(|()| folder.keep())
        };
        let folder = keep().context("the upload can't be kept")?;
        remove_old(site, user)?;
        Ok(folder.file_name().unwrap_or_default().to_string_lossy().replace(&prefix, ""))
    }

    pub fn find(id: &str, site: &Site, user: &CurrentUser) -> Result<Self> {
        let folder = scratch_folder(site)?.join(prefix(user) + id);
        let is_id = id.chars().all(|c| c.is_ascii_alphanumeric());
        let name = is_id.then(|| fs::read_to_string(folder.join(NAME)).ok()).flatten();
        let name = name.ok_or_else(|| not_found("this file is no longer kept; upload it again"))?;
        Ok(Self { id: id.to_owned(), name, path: folder.join(CONTENT) })
    }

    pub fn remove(self) {
        let _ = self.path.parent().map(fs::remove_dir_all);
    }
}
