//! Small notes between a running run and whoever watches or stops it.
//!
//! They must not wait for the catalog's one writer. So they are files in the run's folder, or, where
//! machines share no folder, rows that are written outside any transaction.

use std::{
    fs,
    path::PathBuf,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use anyhow::Result;

use crate::{
    model::{RunId, Stop},
    site::Site,
    store::Store,
};

#[derive(Clone, Copy)]
pub enum Note {
    Progress,
    Wait,
    Request(Stop),
}

impl Note {
    fn name(self) -> &'static str {
        match self {
            Self::Progress => "progress.json",
            Self::Wait => "waiting.json",
            Self::Request(Stop::Suspend) => "suspend",
            Self::Request(Stop::Terminate) => "terminate",
        }
    }

    /// As [`Notes::read`], on a connection that is open already.
    pub fn read(self, site: &Site, run: RunId, store: &mut Store) -> Option<String> {
        match site.has_bucket() {
            true => store.run_note(run, self.name()).ok()?,
            false => Notes::Folder(site.run_folder(run)).read(self),
        }
    }

    /// As [`Notes::remove`], on a connection that is open already.
    pub fn remove(self, site: &Site, run: RunId, store: &mut Store) {
        match site.has_bucket() {
            true => drop(store.remove_run_note(run, self.name())),
            false => Notes::Folder(site.run_folder(run)).remove(self),
        }
    }
}

/// One run's notes.
#[derive(Clone)]
pub enum Notes {
    Folder(PathBuf),
    /// With a connection of their own, since the run's is often in a transaction.
    Catalog(RunId, Arc<Mutex<Store>>),
}

fn lock(store: &Mutex<Store>) -> MutexGuard<'_, Store> {
    store.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Notes {
    pub fn of(site: &Site, run: RunId, store: &Store) -> Result<Self> {
        Ok(match site.has_bucket() {
            true => Self::Catalog(run, Arc::new(Mutex::new(store.another()?))),
            false => Self::Folder(site.run_folder(run)),
        })
    }

    pub fn read(&self, note: Note) -> Option<String> {
        match self {
            Self::Folder(folder) => fs::read_to_string(folder.join(note.name())).ok(),
            Self::Catalog(run, store) => lock(store).run_note(*run, note.name()).ok()?,
        }
    }

    pub fn write(&self, note: Note, text: &str) -> Result<()> {
        match self {
            Self::Folder(folder) => Ok(fs::write(folder.join(note.name()), text)?),
            Self::Catalog(run, store) => lock(store).save_run_note(*run, note.name(), text),
        }
    }

    pub fn remove(&self, note: Note) {
        match self {
            Self::Folder(folder) => drop(fs::remove_file(folder.join(note.name()))),
            Self::Catalog(run, store) => drop(lock(store).remove_run_note(*run, note.name())),
        }
    }

    /// Asks the run to stop.
    pub fn request(&self, stop: Stop) -> Result<()> {
        if let Self::Folder(folder) = self {
            fs::create_dir_all(folder)?;
        }
        self.write(Note::Request(stop), "")
    }

    pub fn requested(&self) -> Option<Stop> {
        let is_asked = |stop: &Stop| self.read(Note::Request(*stop)).is_some();
        [Stop::Terminate, Stop::Suspend].into_iter().find(is_asked)
    }
}
