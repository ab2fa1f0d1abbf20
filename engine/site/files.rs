//! Reads a site's own files, falling back on the built-in ones.

use std::{cell::Cell, fs, io, path::PathBuf, sync::Arc};

use include_dir::{Dir, include_dir};

use super::compiled::CompiledSets;
use crate::{
    model::{Fingerprint, Mistake, Place, SiteFile, SiteFiles},
    rules::BUILT_IN_MARK,
};

static BUILT_IN: [(&str, Dir<'_>); 2] = [
    ("normalization-rules", include_dir!("$CARGO_MANIFEST_DIR/normalization-rules")),
    ("enrichment", include_dir!("$CARGO_MANIFEST_DIR/enrichment")),
];

/// Remembers what was read through it, which is how a change of rules is noticed.
pub struct Files {
    pub(super) root: PathBuf,
    /// Read in the place of the file of its name.
    pub(super) unsaved: Option<Arc<SiteFile>>,
    pub(super) read: Cell<Fingerprint>,
    pub(super) sets: Option<Arc<CompiledSets>>,
}

impl Files {
    pub fn new(root: impl Into<PathBuf>) -> Self {
        Self { root: root.into(), read: Cell::default(), sets: None, unsaved: None }
    }

    /// Covers every file read so far.
    pub fn fingerprint(&self) -> Fingerprint {
        self.read.get()
    }

    fn note(&self, name: &str, bytes: Vec<u8>) -> SiteFile {
        self.read.set(self.read.get().and(&bytes));
        SiteFile { name: name.into(), bytes }
    }
}

/// The built-in folder that a path starts in, and the rest of the path.
fn built_in_folder(path: &str) -> Option<(&'static Dir<'static>, &str)> {
    let (top, rest) = path.split_once('/').unwrap_or((path, ""));
    BUILT_IN.iter().find(|(name, _)| *name == top).map(|(_, folder)| (folder, rest))
}

impl SiteFiles for Files {
    fn read(&self, path: &str) -> Result<Option<SiteFile>, Mistake> {
        let other_spelling = path.strip_suffix(".yaml").map(|stem| format!("{stem}.yml"));
        for name in [Some(path), other_spelling.as_deref()].into_iter().flatten() {
            if let Some(file) = self.unsaved.as_ref().filter(|file| *file.name == *name) {
                return Ok(Some(self.note(name, file.bytes.clone())));
            }
            match fs::read(self.root.join(name)) {
                Ok(bytes) => return Ok(Some(self.note(name, bytes))),
                Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                Err(error) => {
                    return Err(Place::whole(name).mistake(format!("can't be read: {error}")));
                }
            }
        }
        Ok(self.built_in(path))
    }

    fn built_in(&self, path: &str) -> Option<SiteFile> {
        let (folder, rest) = built_in_folder(path)?;
        let bytes = folder.get_file(rest)?.contents().to_vec();
        Some(self.note(&format!("{path}{BUILT_IN_MARK}"), bytes))
    }

    fn list(&self, folder: &str) -> Vec<String> {
        let own = fs::read_dir(self.root.join(folder)).into_iter().flatten().flatten();
        let built_in = built_in_folder(folder)
            .and_then(|(top, rest)| if rest.is_empty() { Some(top) } else { top.get_dir(rest) });
        let built_in = built_in.into_iter().flat_map(Dir::files).map(|file| file.path().to_owned());
        let mut names: Vec<String> = own
            .map(|entry| entry.path())
            .filter(|path| path.is_file())
            .chain(built_in)
            .filter_map(|path| Some(path.file_name()?.to_string_lossy().into_owned()))
            .filter(|name| !name.starts_with('.'))
            .map(|name| {
                name.strip_suffix(".yml").map_or(name.clone(), |stem| format!("{stem}.yaml"))
            })
            .collect();
        names.sort();
        names.dedup();
        names
    }
}
