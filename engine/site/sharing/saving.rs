//! Changes the site's files, for all its machines at once.

use std::{fs, sync::OnceLock};

use anyhow::{Context, Result, ensure};

use super::{
    Difference, DifferenceKind, Disagreement,
    key::Key,
    local::{self, LocalFiles},
};
use crate::{
    disk,
    model::Mistake,
    site::{AuditEvent, Site},
    store::{LockMode, LockName, Store},
};

/// Where `discard_files` puts what it replaces.
const DISCARDED_FOLDER: &str = "var/discarded";

pub struct FileChange {
    /// Its path in the site.
    pub name: String,
    /// `None` removes the file.
    pub content: Option<Vec<u8>>,
}

impl FileChange {
    pub fn write(name: &str, content: impl Into<Vec<u8>>) -> Self {
        Self { name: name.into(), content: Some(content.into()) }
    }

    pub fn remove(name: &str) -> Self {
        Self { name: name.into(), content: None }
    }

    fn share(self, key: &Key, store: &mut Store) -> Result<()> {
        let encrypted = self.content.map(|content| key.encrypt(&self.name, content)).transpose()?;
        store.save_shared_file(&self.name, encrypted.as_deref())
    }
}

/// What becomes of a shared file that has changed since this machine last had it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OnConflict {
    Refuse,
    Overwrite,
}

impl Site {
    /// Saves what `edit` gives. It runs in a transaction and sees the latest files, so that two
    /// edits can't overwrite each other.
    pub fn edit_files(
        &self,
        store: &mut Store,
        edit: impl FnOnce(&mut Store) -> Result<Vec<FileChange>>,
    ) -> Result<()> {
        self.ensure_sharing_agreed(store)?;
        let Some(bucket) = self.bucket()? else {
            return store.write(|store| {
                let write = |it: &FileChange| local::write(self, &it.name, it.content.as_deref());
                edit(store)?.iter().try_for_each(write)
            });
        };
        let fetched = OnceLock::new();
        let key = Key::read(bucket, store)?;
        let key = fetched.get_or_init(|| key);
        store.write(|store| {
            let differences = self.compare_files(&fetched, store)?;
            for change in edit(store)? {
                let name = &change.name;
                ensure!(
                    local::is_password(name) || differences.iter().all(|it| it.file != *name),
                    Mistake::new(format!(
                        "{name} has been edited on this machine and not shared, so nothing was saved"
                    ))
                    .fix("first run `bibpipe share`, or `bibpipe share --discard`")
                );
                change.share(key, store)?;
            }
            Ok(())
        })?;
        // This machine gets the change as the others do.
        self.compare_files(&fetched, store).map(drop)
    }

    /// Makes this machine's files the agreed ones, and gives those that were not.
    pub fn share_files(
        &self,
        on_conflict: OnConflict,
        store: &mut Store,
    ) -> Result<Vec<Difference>> {
        let bucket = self.required_bucket()?;
        store.locked(&LockName::PipeFiles, LockMode::Exclusive, &|| Ok(()), |store| {
            let key = match on_conflict == OnConflict::Refuse && self.is_shared(store)? {
                true => Key::read(bucket, store)?,
                false => Key::find_or_make(bucket)?,
            };
            let fetched = OnceLock::new();
            let key = fetched.get_or_init(|| key);
            let shared = store.write(|store| {
                let differences = match key.is_agreed(store)? {
                    true => self.compare_files(&fetched, store)?,
                    false => self.start_sharing(key, store)?,
                };
                let conflicts = differences.iter().filter(|it| it.kind == DifferenceKind::Conflict);
                let conflicts = Vec::from_iter(conflicts.cloned());
                ensure!(
                    conflicts.is_empty() || on_conflict == OnConflict::Overwrite,
                    Disagreement::Files(conflicts).mistake()
                );
                for Difference { file, .. } in &differences {
                    FileChange { name: file.clone(), content: local::read(self, file)? }
                        .share(key, store)?;
                }
                if !differences.is_empty() {
                    self.audit(AuditEvent::Shared(&differences), store)?;
                }
                Ok(differences)
            })?;
            self.compare_files(&fetched, store).map(|_| shared)
        })
    }

    /// Gives all this machine's files, as any that the catalog has were for another key.
    fn start_sharing(&self, key: &Key, store: &mut Store) -> Result<Vec<Difference>> {
        store.forget_shared_files()?;
        Key::set_agreed(Some(key), store)?;
        let names = LocalFiles::lock(self)?.names()?.into_iter();
        let present = names.filter(|name| self.root.join(name).exists());
        Ok(present.map(|file| Difference { file, kind: DifferenceKind::Added }).collect())
    }

    /// Takes the shared version of each file that differs. Gives those, and where this machine's
    /// versions have been put.
    pub fn discard_files(&self, store: &mut Store) -> Result<(Vec<Difference>, String)> {
        self.required_bucket()?;
        self.ensure_sharing_agreed(store)?;
        let now = jiff::Timestamp::now().strftime("%Y%m%d-%H%M%S");
        let (key, folder) = (OnceLock::new(), format!("{DISCARDED_FOLDER}/{now}"));
        let mut differences = self.compare_files(&key, store)?;
        differences.retain(|difference| !local::is_password(&difference.file));
        for Difference { file, .. } in &differences {
            let shared = self.shared_content(file, &key, store)?;
            if let Some(own) = local::read(self, file)? {
                // It may hold a password.
                let copy = self.root.join(&folder).join(file);
                fs::create_dir_all(copy.parent().unwrap_or(&self.root))
                    .and_then(|()| disk::write_private(&copy, &own))
                    .with_context(|| format!("{folder} can't be written"))?;
            }
            local::write(self, file, shared.as_deref())?;
        }
        self.compare_files(&key, store).map(|_| (differences, folder))
    }

    /// Lets a machine without `run_files` write to the catalog again.
    pub fn stop_sharing(&self, store: &mut Store) -> Result<()> {
        store.write(|store| {
            store.forget_shared_files()?;
            Key::set_agreed(None, store)
        })
    }
}
