//! The files in run folders, which may be the only copies left.
//!
//! They are synced, or in the bucket, before the catalog names them. A folder that the catalog
//! doesn't know, as after a restore, is never removed or reused, and carries what is needed to load
//! it again.

use std::fs;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{
    delivery::{Delivery, DeliveryState, files_folder},
    folder::{RunFolder, bucket_numbers, harvested_name, local_numbers},
    persistence,
};
use crate::{
    harvest::Harvested,
    model::{Mistake, PipeName, RunId, SourceCode, Warning},
    site::Site,
    store::{Counter, Store},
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
    #[serde(skip)]
    place: String,
}

/// The files that a run harvested, once it has begun to load them or was given them.
pub fn harvested_by(site: &Site, run: RunId) -> Result<Vec<Harvested>> {
    let index = FolderIndex::read(&mut RunFolder::of(site, run)?)?;
    Ok(index.map(|index| index.files).unwrap_or_default())
}

impl FolderIndex {
    pub fn read(folder: &mut RunFolder) -> Result<Option<Self>> {
        Ok(folder.read(INDEX_FILE)?.and_then(|json| serde_json::from_slice(&json).ok()))
    }

    /// Call it before the files are released or acknowledged.
    pub fn write(&self, folder: &mut RunFolder) -> Result<()> {
        if self.files.is_empty() || Self::read(folder)?.is_some() {
            return Ok(());
        }
        folder.write(INDEX_FILE, &serde_json::to_vec(self)?)
    }

    /// For a folder whose files are lost.
    pub fn remove(folder: &mut RunFolder) -> Result<()> {
        folder.remove(INDEX_FILE)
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

/// A number that no run and no folder has had. Call it inside a transaction.
pub(super) fn take_run_id(site: &Site, store: &mut Store) -> Result<RunId> {
    store.take_run_id(local_numbers(site).pop().unwrap_or(RunId(0)))
}

/// Keeps new runs from the numbers of the bucket's folders, which a restored catalog doesn't know.
/// It is done as a process starts, so that no transaction waits for the bucket.
pub fn reserve_run_numbers(site: &Site, store: &mut Store) -> Result<()> {
    let Some(highest) = bucket_numbers(site)?.pop() else { return Ok(()) };
    if store.counter(Counter::Run)? < highest.0 {
        store.write(|store| store.take_run_id(RunId(highest.0 - 1)))?;
    }
    Ok(())
}

/// Gives the bucket what this machine kept before the site had one.
pub fn copy_to_bucket(site: &Site, store: &mut Store) -> Result<()> {
    for run in local_numbers(site).into_iter().filter(|_| site.has_bucket()) {
        let mut folder = RunFolder::of(site, run)?;
        let mut names = Vec::from_iter(local_files(&folder).iter().map(|it| harvested_name(it)));
        names.extend([persistence::OUTCOMES_FILE, INDEX_FILE].map(String::from));
        let mut missing = Vec::new();
        for name in names {
            if folder.path().join(&name).is_file() && !folder.has(&name)? {
                missing.push(name);
            }
        }
        missing.iter().try_for_each(|name| folder.keep(name))?;
        let state = store.delivery::<Delivery>(run)?.map(|delivery| delivery.state);
        if matches!(state, Some(DeliveryState::Refused { .. })) {
            persistence::refused_spool::keep(&mut folder)?;
        }
    }
    Ok(())
}

/// Gives this machine all that the bucket has kept.
pub fn copy_from_bucket(site: &Site) -> Result<()> {
    for run in bucket_numbers(site)? {
        let mut folder = RunFolder::of(site, run)?;
        folder.all_listed()?.iter().try_for_each(|(name, _)| folder.fetch(name).map(drop))?;
    }
    Ok(())
}

fn local_files(folder: &RunFolder) -> Vec<String> {
    let files = fs::read_dir(files_folder(folder.path())).into_iter().flatten().flatten();
    files.map(|file| file.file_name().display().to_string()).collect()
}

pub fn unknown_folders(site: &Site, store: &mut Store) -> Result<Vec<UnknownFolder>> {
    let mut unknown = Vec::new();
    let numbers = if site.has_bucket() { bucket_numbers(site)? } else { local_numbers(site) };
    for run in numbers {
        if store.run(run)?.is_some() {
            continue;
        }
        let mut folder = RunFolder::of(site, run)?;
        let place = folder.describe("");
        match FolderIndex::read(&mut folder)? {
            Some(index) if index.is_loaded(store)? => {}
            Some(FolderIndex { delivery, files }) => {
                let files = files.into_iter().map(|file| file.name).collect();
                let (pipe, source) = (Some(delivery.pipe), Some(delivery.source));
                unknown.push(UnknownFolder { run, pipe, source, files, place });
            }
            // It may be a submission on its way in. Whatever it is, its sender still has it.
            None if folder.is_in_bucket() => {}
            None => {
                let files = local_files(&folder);
                let folder = UnknownFolder { run, pipe: None, source: None, files, place };
                unknown.extend((!folder.files.is_empty()).then_some(folder));
            }
        }
    }
    Ok(unknown)
}

impl UnknownFolder {
    pub fn next_step(&self) -> String {
        let Self { run, place, .. } = self;
        match self.pipe {
            Some(_) => format!("to load {place} again: bibpipe recover {run}"),
            None => format!(
                "to load {place} again, copy what is in {place}/files to its pipe's directory, and then remove the folder"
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
    Ok(FolderIndex::read(&mut RunFolder::of(site, run)?)?.ok_or_else(no_index)?)
}
