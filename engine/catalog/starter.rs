//! The starter site that `init` writes: the project's own sample pipes and records.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use include_dir::{Dir, include_dir};

use crate::{disk, model::Mistake};

static PIPES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/pipes");
static SAMPLES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/samples");

type StarterFile = (PathBuf, &'static [u8]);

fn gather(folder: &'static Dir<'static>, under: &str, files: &mut Vec<StarterFile>) {
    files.extend(folder.files().map(|file| (Path::new(under).join(file.path()), file.contents())));
    folder.dirs().for_each(|inner| gather(inner, under, files));
}

/// Gives the files written. A folder that is a site already is refused, and nothing is overwritten.
pub fn write_site(folder: &Path) -> Result<Vec<PathBuf>> {
    if let Some(found) = ["pipes", "bibpipe.yaml"].iter().find(|name| folder.join(name).exists()) {
        let mistake =
            Mistake::new(format!("{} is a site already, as it has {found}", folder.display()));
        return Err(mistake.fix("name a new folder, as in `bibpipe init catalog`").into());
    }
    let mut files: Vec<StarterFile> = vec![
        ("bibpipe.yaml".into(), include_bytes!("../../bibpipe.yaml")),
        (".gitignore".into(), b"/var/\n"),
    ];
    gather(&PIPES, "pipes", &mut files);
    gather(&SAMPLES, "samples", &mut files);
    files.retain(|(name, _)| !folder.join(name).exists());
    for (name, content) in &files {
        let path = folder.join(name);
        fs::create_dir_all(path.parent().unwrap_or(folder))
            .and_then(|()| disk::write_bytes(&path, content))
            .with_context(|| format!("{} can't be written", path.display()))?;
    }
    Ok(files.into_iter().map(|(name, _)| name).chain(super::schemas::write(folder)?).collect())
}
