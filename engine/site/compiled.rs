//! Keeps compiled rule sets and matching profiles for as long as the files behind them stay the same.
//!
//! The service reads all its pipes every second, and compiling is most of that work.

use std::{
    cell::RefCell,
    collections::BTreeMap,
    path::PathBuf,
    sync::{Arc, Mutex, PoisonError},
};

use super::Files;
use crate::{
    checks::CheckTable,
    enrich::EnrichmentSet,
    holdings::HoldingsSet,
    matching::Matching,
    model::{Fingerprint, Located, Mistake, Mistakes, Place, SiteFile, SiteFiles, yaml::Node},
    rules::RuleSet,
};

/// One entry for each site and name. `S` is what else it was compiled from.
struct Cache<S, T>(Mutex<Entries<S, T>>);

type Entries<S, T> = BTreeMap<(PathBuf, String), Arc<Entry<S, T>>>;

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
        (name, setting): (&str, S),
        files: &Files,
        compile: impl FnOnce(&dyn SiteFiles) -> Result<T, Mistakes>,
    ) -> Result<Arc<T>, Mistakes> {
        let all = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let (key, before) = ((files.root.clone(), name.to_owned()), files.fingerprint());
        let entry = all().get(&key).cloned().filter(|entry| entry.setting == setting);
        if let Some(entry) = entry
            && entry.accesses.iter().all(|(access, was)| access.fingerprint(files) == Some(*was))
        {
            return Ok(entry.compiled.clone());
        }
        files.read.set(before);
        let recording = RecordingFiles { files, accesses: RefCell::default() };
        let compiled = Arc::new(compile(&recording)?);
        let accesses = recording.accesses.into_inner();
        all().insert(key, Arc::new(Entry { setting, accesses, compiled: compiled.clone() }));
        Ok(compiled)
    }
}

/// The sets that a [snapshot](super::Site::snapshot) has compiled, or has failed to.
#[derive(Default)]
pub struct CompiledSets {
    rules: Memo<RuleSet>,
    enrichment: Memo<EnrichmentSet>,
    holdings: Memo<HoldingsSet>,
    checks: Memo<CheckTable>,
}

/// By the set's name and the files' fingerprint before it: the set, and the fingerprint after it.
type Memo<T> = Mutex<BTreeMap<(String, Fingerprint), (Compiled<T>, Fingerprint)>>;
type Compiled<T> = Result<Arc<T>, Mistakes>;

/// Compiles a set apart from the pipe that names it, so that pipes can share it.
fn shared<T>(
    name: &Located<String>,
    files: &Files,
    memo: fn(&CompiledSets) -> &Memo<T>,
    compile: impl FnOnce(&Located<String>) -> Compiled<T>,
) -> Compiled<T> {
    let unplaced = Located { value: name.value.clone(), place: Place::whole("every rule set") };
    let compiled = match files.sets.as_deref().map(memo) {
        None => compile(&unplaced),
        Some(memo) => {
            let mut memo = memo.lock().unwrap_or_else(PoisonError::into_inner);
            let entry = memo.entry((name.value.clone(), files.fingerprint()));
            let (compiled, after) =
                entry.or_insert_with(|| (compile(&unplaced), files.fingerprint()));
            files.read.set(*after);
            compiled.clone()
        }
    };
    compiled.map_err(|mut mistakes| {
        let places = mistakes.0.iter_mut().filter_map(|mistake| mistake.place.as_mut());
        places
            .filter(|place| **place == unplaced.place)
            .for_each(|place| place.clone_from(&name.place));
        mistakes
    })
}

pub fn rule_set(name: &Located<String>, files: &Files) -> Compiled<RuleSet> {
    static CACHE: Cache<(), RuleSet> = Cache::new();
    let compile = |name: &Located<String>| {
        CACHE.get((name.value.as_str(), ()), files, |files| RuleSet::load(name, files))
    };
    shared(name, files, |sets| &sets.rules, compile)
}

pub fn enrichment_set(name: &Located<String>, files: &Files) -> Compiled<EnrichmentSet> {
    shared(
        name,
        files,
        |sets| &sets.enrichment,
        |name| EnrichmentSet::load(name, files).map(Arc::new),
    )
}

pub fn holdings_set(name: &Located<String>, files: &Files) -> Compiled<HoldingsSet> {
    shared(name, files, |sets| &sets.holdings, |name| HoldingsSet::load(name, files).map(Arc::new))
}

pub fn check_table(name: &Located<String>, files: &Files) -> Compiled<CheckTable> {
    static CACHE: Cache<(), CheckTable> = Cache::new();
    let compile = |name: &Located<String>| {
        CACHE.get((name.value.as_str(), ()), files, |files| CheckTable::load(name, files))
    };
    shared(name, files, |sets| &sets.checks, compile)
}

pub fn matching(settings: Option<&Node>, files: &Files) -> Compiled<Matching> {
    static CACHE: Cache<Option<serde_json::Value>, Matching> = Cache::new();
    let key = ("bibpipe.yaml", settings.map(Node::to_json));
    CACHE.get(key, files, |files| Matching::load(settings, files))
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn a_set_is_compiled_again_only_when_a_file_behind_it_changes() {
        let site = tempfile::tempdir().unwrap();
        let named_in = |pipe: &str| Located { value: "marc21".into(), place: Place::whole(pipe) };
        let load = |pipe| {
            let files = Files::new(site.path());
            (rule_set(&named_in(pipe), &files).unwrap(), files.fingerprint())
        };
        let (first, second) = (load("pipes/north.yaml"), load("pipes/south.yaml"));
        assert!(Arc::ptr_eq(&first.0, &second.0) && first.1 == second.1);

        let table =
            Files::new(site.path()).built_in("normalization-rules/tables/media.yaml").unwrap();
        fs::create_dir_all(site.path().join("normalization-rules/tables")).unwrap();
        fs::write(
            site.path().join("normalization-rules/tables/media.yaml"),
            [&table.bytes[..], b"# Ours\n"].concat(),
        )
        .unwrap();
        let (changed, fresh) = (load("pipes/north.yaml"), Files::new(site.path()));
        RuleSet::load(&named_in("pipes/north.yaml"), &fresh).unwrap();
        assert!(!Arc::ptr_eq(&first.0, &changed.0));
        assert!(changed.1 == fresh.fingerprint() && changed.1 != first.1);
    }
}
