//! The files in run folders, which may be the only copies left.
//!
//! They are synced before the catalog names them. A folder that the catalog doesn't know, as after
//! a restore, is never removed or reused, and carries what is needed to load it again.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::Path,
};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::delivery::{Delivery, DeliveryState, files_folder};
use crate::{
    harvest::Harvested,
    model::{Mistake, PipeName, RunId, SourceCode, Warning},
    site::Site,
    store::Store,
};

const INDEX_FILE: &str = "delivery.json";

/// What a run folder holds. Stored as JSON, so new fields need defaults.
#[derive(Serialize, Deserialize)]
pub(super) struct FolderIndex {
    pub delivery: Delivery,
    pub files: Vec<Harvested>,
}

/// A run folder with files that the catalog has not loaded.
#[derive(Serialize)]
pub struct UnknownFolder {
    pub run: RunId,
    /// `None` if its run never got as far as loading, or was one of the first release.
    pub pipe: Option<PipeName>,
    pub source: Option<SourceCode>,
    pub files: Vec<String>,
}

/// Syncs a file or folder, and then each folder above it, up to and including `top`.
pub(super) fn sync_up_to(path: &Path, top: &Path) -> Result<()> {
    let mut paths = path.ancestors().take_while(|path| path.starts_with(top));
    paths
        .try_for_each(|path| File::open(path)?.sync_all())
        .with_context(|| format!("{} can't be written", path.display()))
}

/// The files that a run harvested, once it has begun to load them or was given them.
pub fn harvested_by(site: &Site, run: RunId) -> Vec<Harvested> {
    FolderIndex::read(&site.run_folder(run)).map(|index| index.files).unwrap_or_default()
}

impl FolderIndex {
    pub fn read(run_folder: &Path) -> Option<Self> {
        serde_json::from_slice(&fs::read(run_folder.join(INDEX_FILE)).ok()?).ok()
    }

    /// Call it before the files are released or acknowledged.
    pub fn write(&self, run_folder: &Path) -> Result<()> {
        if self.files.is_empty() || Self::read(run_folder).is_some() {
            return Ok(());
        }
        let path = run_folder.join(INDEX_FILE);
        let write =
            || -> io::Result<()> { File::create(&path)?.write_all(&serde_json::to_vec(self)?) };
        write().with_context(|| format!("{} can't be written", path.display()))?;
        sync_up_to(&path, run_folder)
    }

    /// For a folder whose files are lost.
    pub fn remove(run_folder: &Path) {
        let _ = fs::remove_file(run_folder.join(INDEX_FILE));
    }

    /// Makes its files a waiting delivery. Call it inside a transaction.
    pub fn put_back(self, store: &mut Store) -> Result<()> {
        let delivery = Delivery { state: DeliveryState::Waiting, accepted: None, ..self.delivery };
        store.forget_delivered_files(delivery.run)?;
        for (number, file) in self.files.iter().enumerate() {
            store.add_delivered_file(delivery.run, number, file)?;
        }
        delivery.save(store)
    }

    fn is_loaded(&self, store: &mut Store) -> Result<bool> {
        let ledger = store.ledger(&self.delivery.source, &self.delivery.pipe)?;
        let is_in_ledger = |file: &Harvested| {
            file.entry.as_ref().is_some_and(|own| ledger.iter().any(|entry| entry.hash == own.hash))
        };
        Ok(self.files.iter().all(is_in_ledger))
    }
}

/// In order.
pub(super) fn folder_numbers(site: &Site) -> Vec<RunId> {
    let folders = fs::read_dir(site.runs_folder()).into_iter().flatten().flatten();
    let numbers = folders.filter_map(|folder| folder.file_name().to_str()?.parse::<u32>().ok());
    let mut numbers = Vec::from_iter(numbers.map(|number| RunId(number.into())));
    numbers.sort_unstable();
    numbers
}

/// A number that no run and no folder has had. Call it inside a transaction.
pub(super) fn take_run_id(site: &Site, store: &mut Store) -> Result<RunId> {
    store.take_run_id(folder_numbers(site).pop().unwrap_or(RunId(0)))
}

pub fn unknown_folders(site: &Site, store: &mut Store) -> Result<Vec<UnknownFolder>> {
    let mut unknown = Vec::new();
    for run in folder_numbers(site) {
        if store.run(run)?.is_some() {
            continue;
        }
        let folder = site.run_folder(run);
        match FolderIndex::read(&folder) {
            Some(index) if index.is_loaded(store)? => {}
            Some(FolderIndex { delivery, files }) => {
                let files = files.into_iter().map(|file| file.name).collect();
                let (pipe, source) = (Some(delivery.pipe), Some(delivery.source));
                unknown.push(UnknownFolder { run, pipe, source, files });
            }
            None => {
                let files = fs::read_dir(files_folder(&folder)).into_iter().flatten().flatten();
                let files =
                    Vec::from_iter(files.map(|file| file.file_name().display().to_string()));
                let folder = UnknownFolder { run, pipe: None, source: None, files };
                unknown.extend((!folder.files.is_empty()).then_some(folder));
            }
        }
    }
    Ok(unknown)
}

impl UnknownFolder {
    pub fn next_step(&self) -> String {
        let run = self.run;
        match self.pipe {
            Some(_) => format!("to load var/runs/{run} again: bibpipe recover {run}"),
            None => format!(
                "to load var/runs/{run} again, copy what is in var/runs/{run}/files to its pipe's directory, and then remove the folder"
            ),
        }
    }

    pub(super) fn warning(&self) -> Warning {
        let kind = "kept files are missing from the catalog, as after a restore from a backup";
        Warning::new(kind, self.next_step())
    }
}

/// The index of a folder that `recover` can load.
pub(super) fn recoverable(site: &Site, run: RunId, store: &mut Store) -> Result<FolderIndex> {
    let unknown = unknown_folders(site, store)?.into_iter().find(|folder| folder.run == run);
    let Some(unknown) = unknown else {
        let mistake = Mistake::new(format!("run {run} has no kept files that the catalog lacks"));
        return Err(mistake.fix("`bibpipe recover` lists those that have").into());
    };
    let no_index =
        || Mistake::new(format!("run {run} didn't note its pipe")).fix(unknown.next_step());
    Ok(FolderIndex::read(&site.run_folder(run)).ok_or_else(no_index)?)
}
