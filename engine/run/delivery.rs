//! A delivery: what one run brought, from the start of its harvest until it is applied.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::{
    harvest::{Finished, Harvest, Harvested},
    model::{
        Fingerprint, LastStage, Mistake, PipeName, RecordKey, Run, RunId, RunType, SourceCode,
    },
    site::Pipe,
    store::Store,
};

/// Stored as JSON, so new fields need defaults.
#[derive(Clone, Serialize, Deserialize)]
pub struct Delivery {
    pub run: RunId,
    pub source: SourceCode,
    pub pipe: PipeName,
    pub kind: DeliveryKind,
    pub state: DeliveryState,
    /// The folder or set that it came from.
    pub origin: Fingerprint,
    /// The settings under which it was harvested.
    pub harvest_settings: Fingerprint,
    pub harvest: Finished,
    pub allows_dedup: bool,
    pub allow_deletions: bool,
    pub skip_files: Vec<String>,
    #[serde(default)]
    pub allow_changes: bool,
    #[serde(default)]
    pub undoes: Option<RunId>,
    #[serde(default)]
    pub accepted: Option<Acceptance>,
}

/// Noted when a delivery passes the point of no return.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Acceptance {
    /// The run that is credited with its counts.
    pub by: RunId,
    /// The highest key of any record at that moment.
    pub last_key: RecordKey,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DeliveryKind {
    Changes,
    /// All that the source has, so whatever is not in it is removed.
    Reload,
    /// The source's stored and failed records.
    Renormalization,
    /// The source's failed records.
    Retry,
    /// Nothing: the whole source goes.
    Removal,
    /// The versions that an earlier run replaced.
    Undo,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DeliveryState {
    Harvesting {
        checkpoint: Option<String>,
    },
    Waiting,
    /// Kept for `resume` of the run that refused it, or that refused one before it.
    Refused {
        by: RunId,
        /// Its records that failed, but for open failures that it tried again.
        #[serde(default)]
        failed: u64,
    },
    /// Past the point of no return: it is finished before anything else touches the source.
    Applying {
        basis: Fingerprint,
        chunks_done: u64,
    },
}

impl DeliveryKind {
    pub fn of(run: &Run) -> Option<Self> {
        Some(match run.run_type {
            RunType::Regular => Self::Changes,
            RunType::DeleteAndReload => Self::Reload,
            RunType::NoHarvest if run.options.failed_only => Self::Retry,
            RunType::NoHarvest => Self::Renormalization,
            RunType::DeleteSource => Self::Removal,
            RunType::Undo => Self::Undo,
            RunType::DedupFrbr => return None,
        })
    }

    pub fn is_harvested(self) -> bool {
        matches!(self, Self::Changes | Self::Reload)
    }
}

/// Where a run keeps what it harvested, inside its own folder.
pub const FILES_FOLDER: &str = "files";

pub fn files_folder(run_folder: &Path) -> PathBuf {
    run_folder.join(FILES_FOLDER)
}

impl Delivery {
    pub fn new(run: &Run, kind: DeliveryKind, pipe: &Pipe) -> Result<Self, Mistake> {
        Ok(Self {
            run: run.id,
            source: pipe.source()?.clone(),
            pipe: pipe.name.clone(),
            kind,
            state: match kind.is_harvested() {
                true => DeliveryState::Harvesting { checkpoint: None },
                false => DeliveryState::Waiting,
            },
            origin: pipe.harvest.as_ref().map(Harvest::origin).unwrap_or_default(),
            harvest_settings: harvest_settings(run, pipe),
            harvest: Finished::default(),
            allows_dedup: run.options.last_stage != Some(LastStage::FrbrWithoutDedup),
            allow_deletions: run.options.allow_deletions,
            skip_files: run.options.skip_files.clone(),
            allow_changes: run.options.allow_changes,
            undoes: run.undoes,
            accepted: None,
        })
    }

    pub fn save(&self, store: &mut Store) -> Result<()> {
        store.write(|store| store.save_delivery(self.run, &self.source, self))
    }

    pub fn is_submitted(&self) -> bool {
        self.origin == submission_origin(&self.pipe)
    }

    pub fn is_applying(&self) -> bool {
        matches!(self.state, DeliveryState::Applying { .. })
    }

    /// Whether any run of its source that reaches persistence loads it.
    pub fn waits_for_any_run(&self) -> bool {
        self.state == DeliveryState::Waiting && self.kind.is_harvested()
    }

    /// Its files in the order of loading, skipped ones included.
    pub fn files(&self, store: &mut Store) -> Result<Vec<Harvested>> {
        Ok(self.in_order(store.delivered_files(self.run)?))
    }

    pub fn in_order(&self, received: Vec<Harvested>) -> Vec<Harvested> {
        if self.harvest.order.is_empty() {
            return received;
        }
        let mut by_file: foldhash::HashMap<_, _> =
            received.into_iter().map(|item| (item.file.clone(), item)).collect();
        self.harvest.order.iter().filter_map(|file| by_file.remove(file)).collect()
    }

    /// `--skip-file` takes a file's name with or without its folders.
    pub fn skips(&self, file: &Harvested) -> bool {
        self.skip_files.iter().any(|name| is_named(file, name))
    }
}

/// Stands where a harvest has its folder or set, so that a reload won't remove posted records
/// without asking.
pub fn submission_origin(pipe: &PipeName) -> Fingerprint {
    Fingerprint::of(format!("submitted to {pipe}"))
}

pub fn is_named(file: &Harvested, name: &str) -> bool {
    file.name == name || file.name.rsplit('/').next() == Some(name)
}

/// Covers what decides which files or pages a run takes.
pub fn harvest_settings(run: &Run, pipe: &Pipe) -> Fingerprint {
    let mut written = pipe.settings.harvest.as_ref().map(|node| node.to_json()).unwrap_or_default();
    if let Some(keys) = written.as_object_mut() {
        // Fixing these after a stop is no reason to fetch everything again.
        keys.retain(|key, _| {
            let logins = ["password", "private_key", "host_key", "token", "client_secret"];
            !logins.iter().chain(&["retries", "timeout"]).any(|known| known == key)
        });
    }
    let lists: Vec<&String> =
        pipe.settings.deletions.files.iter().map(|files| &files.value).collect();
    Fingerprint::of(serde_json::json!([written, lists, run.options.from]).to_string())
}

/// The files that a pipe has harvested and not loaded, each with the run that keeps it.
pub fn waiting_files(pipe: &Pipe, store: &mut Store) -> Result<Vec<(RunId, Harvested)>> {
    let mut waiting = Vec::new();
    for delivery in store.deliveries::<Delivery>(pipe.source()?)? {
        let files = delivery.files(store)?.into_iter().filter(|file| !delivery.skips(file));
        waiting.extend(files.filter(|_| delivery.pipe == pipe.name).map(|it| (delivery.run, it)));
    }
    Ok(waiting)
}

/// What a source has harvested and not yet loaded.
#[derive(Clone, Copy, Debug, Default, serde::Serialize)]
pub struct Backlog {
    pub deliveries: u64,
    pub files: u64,
}

/// Of the sources that have one.
pub fn backlogs(store: &mut Store) -> Result<BTreeMap<SourceCode, Backlog>> {
    let mut all: BTreeMap<SourceCode, Backlog> = BTreeMap::new();
    for delivery in store.all_deliveries::<Delivery>()? {
        let files = delivery.files(store)?.len() as u64;
        let backlog = all.entry(delivery.source).or_default();
        backlog.deliveries += u64::from(files > 0);
        backlog.files += files;
    }
    Ok(all)
}
