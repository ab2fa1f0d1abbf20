//! What a run asks of a harvest, and what it gets back.

use std::{path::Path, time::Duration};

use serde::{Deserialize, Serialize};

use crate::{
    model::{Fingerprint, HarvestPosition, LedgerEntry, Mistake, Moment, Stop, Warning},
    net::NetError,
};

pub trait Harvester {
    fn harvest(
        &mut self,
        request: &Request,
        receiver: &mut dyn Receiver,
    ) -> Result<Finished, HarvestError>;

    /// Carries out `delete_after_copy` or `move_to`, for each file that is still the one
    /// harvested. Call it once the records are stored; calling it again does no harm.
    fn release(&mut self, entries: &[LedgerEntry]) -> Result<(), HarvestError>;

    /// Lines that describe what a run would fetch.
    fn preview(&mut self, request: &Request) -> Result<Vec<String>, HarvestError>;
}

pub struct Request<'a> {
    /// Where to put what is fetched.
    pub folder: &'a Path,
    /// The files that this pipe has already harvested. For a reload, only the skipped ones.
    pub ledger: &'a [LedgerEntry],
    /// The content skipped permanently with `--skip-file`.
    pub skipped: &'a [Fingerprint],
    pub position: Option<&'a HarvestPosition>,
    /// `--from`: takes everything since then again, whatever the ledger and position.
    pub from: Option<Moment>,
    /// A reload, which also ignores the pipe's `from`.
    pub everything: bool,
    /// The files or pages that this run had before it was interrupted.
    pub done: &'a [Harvested],
    /// What came with the last of `done`.
    pub checkpoint: Option<&'a str>,
}

/// A file or page, complete and on disk.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Harvested {
    /// The name shown to users.
    pub name: String,
    /// Its name inside the request's folder.
    pub file: String,
    pub size: u64,
    pub kind: Kind,
    /// Files have one, pages don't.
    pub entry: Option<LedgerEntry>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Records,
    DeletionList,
}

pub trait Receiver {
    /// Commits a file or page. They come in the order of the delivery.
    fn received(&mut self, item: Harvested, checkpoint: Option<String>)
    -> Result<(), HarvestError>;

    /// Forgets all that was received, in this attempt and before it.
    fn restart(&mut self) -> anyhow::Result<()>;

    fn warn(&mut self, warning: Warning);

    /// Called often, in transfers and waits. An error stops the harvest.
    fn progress(&mut self, bytes_done: u64, bytes_total: Option<u64>) -> Result<(), Stop>;

    /// Called before each wait. `reason` is a whole sentence for users, and includes the length.
    fn waiting(&mut self, _reason: &str, _length: Duration) {}
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Finished {
    pub position: Option<HarvestPosition>,
    /// The `file`s of the delivery, in order. Empty if they are just those received, in that order.
    pub order: Vec<String>,
    /// Files with nothing to load that still need a ledger entry, or removing from the source.
    pub seen_again: Vec<LedgerEntry>,
    /// What the source has but was not fetched. If there is any, a reload deletes no records.
    pub passed_over: Vec<String>,
}

#[derive(Debug, thiserror::Error)]
pub enum HarvestError {
    #[error(transparent)]
    Mistake(#[from] Mistake),
    /// One plain line that names the cause.
    #[error("{0}")]
    Failed(String),
    /// The run was asked to stop.
    #[error(transparent)]
    Stopped(#[from] Stop),
    /// What was fetched could not be saved, on disk or in the catalog.
    #[error(transparent)]
    Storage(#[from] anyhow::Error),
}

impl From<NetError> for HarvestError {
    fn from(error: NetError) -> Self {
        match error {
            NetError::Mistake(mistake) => Self::Mistake(mistake),
            NetError::Failed(cause) => Self::Failed(cause),
            NetError::Stopped(stop) => Self::Stopped(stop),
            NetError::Disk { .. } => Self::Storage(error.into()),
        }
    }
}
