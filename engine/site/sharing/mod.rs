//! Keeps the site's files the same on several machines, for a site that has `run_files`.
//!
//! The catalog has the agreed version of each file, and each machine remembers which version it
//! last had. So a file that has only fallen behind is replaced, and one that a person has edited is
//! left alone and reported, until it is shared or discarded.

mod difference;
mod key;
mod local;
mod saving;

use std::sync::OnceLock;

use anyhow::Result;
use difference::DifferenceKind;
pub use difference::{Difference, Disagreement};
use key::Key;
use local::{Known, LocalFiles};
pub use saving::{FileChange, OnConflict};

use super::Site;
use crate::{
    harvest::Bucket,
    model::{Fingerprint, Mistake, Mistakes},
    store::{Database, FileVersion, Store},
};

/// What a difference from the shared version calls for.
#[derive(Debug, PartialEq)]
enum Step {
    Nothing,
    TakeShared,
    Report(DifferenceKind),
}

/// `shared` and `here` are the file's contents in the catalog and on this machine, and `version` is
/// the catalog's.
fn step(
    known: Known,
    version: Option<FileVersion>,
    shared: Option<Fingerprint>,
    here: Option<Fingerprint>,
) -> Step {
    // After a restore from a backup, the machines have later versions than the catalog.
    let is_newer = version > known.version;
    Step::Report(match (shared, here) {
        _ if shared == here => return Step::Nothing,
        _ if is_newer && here == known.content => return Step::TakeShared,
        _ if is_newer && shared != known.content => DifferenceKind::Conflict,
        (None, _) => DifferenceKind::Added,
        (_, None) => DifferenceKind::Removed,
        _ => DifferenceKind::Changed,
    })
}

impl Site {
    /// Whether its machines share nothing but the database and a bucket.
    pub fn has_bucket(&self) -> bool {
        self.settings.run_files.is_some()
    }

    pub fn bucket(&self) -> Result<Option<&Bucket>, Mistakes> {
        let Some(setting) = &self.settings.run_files else { return Ok(None) };
        if self.bucket.get().is_none() {
            let _ = self.bucket.set(Bucket::open(setting, &self.root)?);
        }
        Ok(self.bucket.get())
    }

    /// Whether `bibpipe share` has been run for its catalog.
    pub fn is_shared(&self, store: &mut Store) -> Result<bool> {
        Ok(self.is_on_postgres()? && Key::agreed(store)?.is_some())
    }

    fn is_on_postgres(&self) -> Result<bool, Mistake> {
        Ok(matches!(self.database()?, Database::Postgres(_)))
    }

    /// Fails if the site has `run_files`, and a catalog that only one machine can reach.
    pub fn check_database(&self) -> Result<(), Mistake> {
        match &self.settings.run_files {
            Some(setting) if !self.is_on_postgres()? => Err(setting
                .place
                .mistake("`run_files` needs a PostgreSQL `database`")
                .fix("move the catalog with `bibpipe move-catalog`, or leave `run_files` out")),
            _ => Ok(()),
        }
    }

    /// Takes in what other machines have saved, and says what then keeps this one from writing.
    pub fn sync_files(&self, store: &mut Store) -> Result<Option<Disagreement>> {
        if let Some(disagreement) = self.disagreement_on_sharing(store)? {
            return Ok(Some(disagreement));
        }
        if !self.has_bucket() {
            return Ok(None);
        }
        let mut differences = self.compare_files(&OnceLock::new(), store)?;
        differences.retain(|difference| !local::is_password(&difference.file));
        Ok((!differences.is_empty()).then_some(Disagreement::Files(differences)))
    }

    fn disagreement_on_sharing(&self, store: &mut Store) -> Result<Option<Disagreement>> {
        self.check_database()?;
        Ok(match (self.has_bucket(), self.is_shared(store)?) {
            (true, false) => Some(Disagreement::NotYetShared),
            (false, true) => Some(Disagreement::NoBucket),
            _ => None,
        })
    }

    /// Fails unless this machine has the site's agreed files, and reaches the site's own bucket.
    pub fn ensure_may_write(&self, store: &mut Store) -> Result<()> {
        if let Some(disagreement) = self.sync_files(store)? {
            return Err(disagreement.mistake().into());
        }
        self.ensure_own_bucket(store)
    }

    /// Fails unless this machine keeps runs' files where the others will look for them.
    pub fn ensure_own_bucket(&self, store: &mut Store) -> Result<()> {
        self.ensure_sharing_agreed(store)?;
        self.bucket()?.map_or(Ok(()), |bucket| Key::read(bucket, store).map(drop))
    }

    /// Replaces the files that have fallen behind, and gives those that differ for another reason.
    /// The key is fetched only if it is needed.
    fn compare_files(&self, key: &OnceLock<Key>, store: &mut Store) -> Result<Vec<Difference>> {
        let mut local = LocalFiles::lock(self)?;
        let compared = store.read(|store| {
            let (versions, mut differences) = (store.shared_versions()?, Vec::new());
            let mut names = local.names()?;
            names.extend(versions.keys().cloned());
            // Backwards, so that a password is there before the pipe that uses it.
            for file in names.into_iter().rev() {
                let version = versions.get(&file).copied();
                let (known, here) = local.examine(&file)?;
                let (mut content, mut shared) = (None, known.content);
                if version != known.version {
                    content = self.shared_content(&file, key, store)?;
                    shared = content.as_ref().map(Fingerprint::of);
                }
                match step(known, version, shared, here) {
                    Step::Nothing => {}
                    Step::TakeShared => local.replace(&file, content.as_deref())?,
                    Step::Report(kind) => {
                        differences.push(Difference { file, kind });
                        continue;
                    }
                }
                local.note_agreed(file, version, shared);
            }
            differences.reverse();
            Ok(differences)
        });
        local.save().and(compared)
    }

    fn shared_content(
        &self,
        file: &str,
        key: &OnceLock<Key>,
        store: &mut Store,
    ) -> Result<Option<Vec<u8>>> {
        let Some(encrypted) = store.shared_file(file)? else { return Ok(None) };
        let key = match key.get() {
            Some(key) => key,
            None => {
                let read = Key::read(self.required_bucket()?, store)?;
                key.get_or_init(|| read)
            }
        };
        key.decrypt(file, encrypted).map(Some)
    }

    fn required_bucket(&self) -> Result<&Bucket> {
        self.check_database()?;
        let missing =
            Mistake::new("bibpipe.yaml has no `run_files`, so the site has nothing to share")
                .fix("name a bucket there, as in `run_files: s3://BUCKET/FOLDER`");
        Ok(self.bucket()?.ok_or(missing)?)
    }

    /// What others call this machine. Two sites on one host count as two.
    pub fn machine_name(&self) -> String {
        let host = hostname::get().unwrap_or_default();
        format!("{}:{}", host.display(), self.root.display())
    }

    fn ensure_sharing_agreed(&self, store: &mut Store) -> Result<()> {
        self.disagreement_on_sharing(store)?.map_or(Ok(()), |it| Err(it.mistake().into()))
    }
}

#[cfg(test)]
mod tests {
    use super::{DifferenceKind::*, *};

    /// Each file is its version and content, and the content "" means that there is no file.
    fn check(known: (i64, &str), shared: (i64, &str), here: &str, expected: Step) {
        let content = |text: &str| (!text.is_empty()).then(|| Fingerprint::of(text));
        let version = |n: i64| (n > 0).then(|| serde_json::from_value(n.into()).unwrap());
        let known = Known { version: version(known.0), content: content(known.1), stamp: None };
        assert_eq!(step(known, version(shared.0), content(shared.1), content(here)), expected);
    }

    #[test]
    fn only_a_file_that_nobody_has_edited_is_replaced() {
        check((1, "a"), (2, "b"), "a", Step::TakeShared);
        check((1, "a"), (2, ""), "a", Step::TakeShared);
        check((0, ""), (2, "b"), "", Step::TakeShared);
        check((1, "a"), (2, "b"), "b", Step::Nothing);
        check((1, "a"), (1, "a"), "c", Step::Report(Changed));
        check((1, "a"), (1, "a"), "", Step::Report(Removed));
        check((0, ""), (0, ""), "c", Step::Report(Added));
        check((1, "a"), (2, "b"), "c", Step::Report(Conflict));
        check((0, ""), (2, "b"), "c", Step::Report(Conflict));
    }

    #[test]
    fn a_restored_catalog_takes_no_later_edit_away() {
        check((2, "b"), (1, "a"), "b", Step::Report(Changed));
        check((2, "b"), (0, ""), "b", Step::Report(Added));
    }
}
