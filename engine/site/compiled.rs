//! Keeps compiled rule sets and matching profiles for as long as the files behind them stay the same.
//!
//! The service reads all its pipes every second, and compiling is most of that work.

use std::{
    cell::RefCell,
    collections::BTreeMap,
    sync::{Arc, Mutex, PoisonError},
};

use super::Files;
use crate::{
    matching::Matching,
    model::{Fingerprint, Located, Mistake, Mistakes, Place, SiteFile, SiteFiles, yaml::Node},
    rules::RuleSet,
};

/// One entry for each file of settings. `S` is what that file asks for.
struct Cache<S, T>(Mutex<Entries<S, T>>);

type Entries<S, T> = BTreeMap<Arc<str>, Arc<Entry<S, T>>>;

struct Entry<S, T> {
    setting: S,
    accesses: Vec<(FileAccess, Fingerprint)>,
    compiled: Arc<T>,
}

enum FileAccess {
    Read(String),
    BuiltIn(String),
    List(String),
}

/// Records each file access with a fingerprint of its result, to detect later changes.
struct RecordingFiles<'a> {
    files: &'a Files,
    accesses: RefCell<Vec<(FileAccess, Fingerprint)>>,
}

fn of_file(file: Option<&SiteFile>) -> Fingerprint {
    file.map_or_else(Fingerprint::default, |file| Fingerprint::of(&*file.name).and(&file.bytes))
}

impl FileAccess {
    fn fingerprint(&self, files: &Files) -> Option<Fingerprint> {
        Some(match self {
            Self::Read(path) => of_file(files.read(path).ok()?.as_ref()),
            Self::BuiltIn(path) => of_file(files.built_in(path).as_ref()),
            Self::List(folder) => Fingerprint::of(files.list(folder).join("/")),
        })
    }
}

impl SiteFiles for RecordingFiles<'_> {
    fn read(&self, path: &str) -> Result<Option<SiteFile>, Mistake> {
        let file = self.files.read(path)?;
        self.accesses.borrow_mut().push((FileAccess::Read(path.into()), of_file(file.as_ref())));
        Ok(file)
    }

    fn built_in(&self, path: &str) -> Option<SiteFile> {
        let file = self.files.built_in(path);
        self.accesses.borrow_mut().push((FileAccess::BuiltIn(path.into()), of_file(file.as_ref())));
        file
    }

    fn list(&self, folder: &str) -> Vec<String> {
        let names = self.files.list(folder);
        self.accesses
            .borrow_mut()
            .push((FileAccess::List(folder.into()), Fingerprint::of(names.join("/"))));
        names
    }
}

impl<S: PartialEq, T> Cache<S, T> {
    const fn new() -> Self {
        Self(Mutex::new(BTreeMap::new()))
    }

    /// The files are read either way, so their fingerprint comes out the same.
    fn get(
        &self,
        (file, setting): (Arc<str>, S),
        files: &Files,
        compile: impl FnOnce(&dyn SiteFiles) -> Result<T, Mistakes>,
    ) -> Result<Arc<T>, Mistakes> {
        let all = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let before = files.fingerprint();
        let entry = all().get(&file).cloned().filter(|entry| entry.setting == setting);
        if let Some(entry) = entry
            && entry.accesses.iter().all(|(access, was)| access.fingerprint(files) == Some(*was))
        {
            return Ok(entry.compiled.clone());
        }
        files.read.set(before);
        let recording = RecordingFiles { files, accesses: RefCell::default() };
        let compiled = Arc::new(compile(&recording)?);
        let accesses = recording.accesses.into_inner();
        all().insert(file, Arc::new(Entry { setting, accesses, compiled: compiled.clone() }));
        Ok(compiled)
    }
}

pub fn rule_set(name: &Located<String>, files: &Files) -> Result<Arc<RuleSet>, Mistakes> {
    static CACHE: Cache<(String, Place), RuleSet> = Cache::new();
    let key = (name.place.file.clone(), (name.value.clone(), name.place.clone()));
    CACHE.get(key, files, |files| RuleSet::load(name, files))
}

pub fn matching(settings: Option<&Node>, files: &Files) -> Result<Arc<Matching>, Mistakes> {
    static CACHE: Cache<Option<serde_json::Value>, Matching> = Cache::new();
    let key = ("bibpipe.yaml".into(), settings.map(Node::to_json));
    CACHE.get(key, files, |files| Matching::load(settings, files))
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn a_set_is_compiled_again_only_when_a_file_behind_it_changes() {
        let site = tempfile::tempdir().unwrap();
        let name = Located { value: "marc21".into(), place: Place::whole("pipes/cached.yaml") };
        let load = || {
            let files = Files::new(site.path());
            (rule_set(&name, &files).unwrap(), files.fingerprint())
        };
        let (first, second) = (load(), load());
        assert!(Arc::ptr_eq(&first.0, &second.0) && first.1 == second.1);

        let table =
            Files::new(site.path()).built_in("normalization-rules/tables/media.yaml").unwrap();
        fs::create_dir_all(site.path().join("normalization-rules/tables")).unwrap();
        fs::write(
            site.path().join("normalization-rules/tables/media.yaml"),
            [&table.bytes[..], b"# Ours\n"].concat(),
        )
        .unwrap();
        let (changed, fresh) = (load(), Files::new(site.path()));
        RuleSet::load(&name, &fresh).unwrap();
        assert!(!Arc::ptr_eq(&first.0, &changed.0));
        assert!(changed.1 == fresh.fingerprint() && changed.1 != first.1);
    }
}
