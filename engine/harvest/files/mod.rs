//! The file methods. Each is a [`Folder`]; choosing, fetching and tidying files is the same for all.

mod copy;
mod download;
mod fetch;
mod folder;
mod ftp;
mod ftp_listing;
mod host_key;
mod offer;
mod order;
mod release;
mod s3;
mod selection;
mod sftp;

use std::time::Duration;

pub use download::sync_folder_of;
use folder::Folder;
pub use ftp_listing::Locale;
pub use selection::Selection;

use super::{
    Finished, Harvest, HarvestError, Harvester, Receiver, Request,
    settings::{Method, reveal},
};
use crate::model::{LedgerEntry, Warnings};
use crate::net::{AttemptError, Monitor, RetryPolicy, Unmonitored};

pub struct FileHarvester {
    harvest: Harvest,
    folder: Box<dyn Folder>,
    directory: String,
    move_to: Option<String>,
    /// How long a file must stay unchanged to count as whole.
    settle: Duration,
    retry_policy: RetryPolicy,
}

impl FileHarvester {
    pub fn open(harvest: &Harvest) -> Result<Self, HarvestError> {
        harvest.check_move_to()?;
        let settings = &harvest.settings;
        let mut directory = reveal(&settings.directory)?.unwrap_or_default();
        let mut move_to = reveal(&settings.move_to)?;
        let (folder, settle): (Box<dyn Folder>, _) = match settings.method {
            Method::Ftp => (Box::new(ftp::Ftp::new(harvest)?), 2),
            Method::Sftp => (Box::new(sftp::Sftp::new(harvest)?), 2),
            Method::S3 => {
                let store = s3::S3::new(harvest)?;
                directory = store.whole(&directory);
                move_to = move_to.map(|path| store.whole(&path));
                (Box::new(store), 1)
            }
            _ => (Box::new(copy::Local { site: harvest.site.clone() }), 1),
        };
        Ok(Self {
            harvest: harvest.clone(),
            folder,
            directory,
            move_to,
            settle: settings.settle.map_or(Duration::from_secs(settle), |settle| settle.0),
            retry_policy: settings.retry_policy(),
        })
    }

    fn is_local(&self) -> bool {
        self.harvest.settings.method == Method::Copy
    }

    fn is_move_to(&self, path: &str) -> bool {
        self.move_to.as_deref().is_some_and(|move_to| self.harvest.is_same_folder(move_to, path))
    }

    fn removes_files(&self) -> bool {
        self.harvest.settings.delete_after_copy || self.move_to.is_some()
    }

    /// Does something at the source, on a fresh connection after each fault.
    fn retry<T, W: Monitor + ?Sized>(
        &mut self,
        monitor: &mut W,
        mut attempt: impl FnMut(&mut dyn Folder, &mut W) -> Result<T, AttemptError>,
    ) -> Result<T, HarvestError> {
        let folder = self.folder.as_mut();
        Ok(self.retry_policy.retry(&self.harvest.describe(), monitor, |monitor| {
            attempt(folder, monitor).inspect_err(|_| folder.hang_up())
        })?)
    }
}

impl Harvester for FileHarvester {
    fn harvest(
        &mut self,
        request: &Request,
        receiver: &mut dyn Receiver,
    ) -> Result<Finished, HarvestError> {
        self.deliver(request, receiver)
    }

    fn release(&mut self, entries: &[LedgerEntry]) -> Result<(), HarvestError> {
        self.release_all(entries)
    }

    fn preview(&mut self, request: &Request) -> Result<Vec<String>, HarvestError> {
        let mut warnings = Warnings::default();
        let offer = self.offer(request, &mut Unmonitored, &mut warnings)?;
        let (new, taken) = (offer.new.len(), offer.taken.len());
        let mut lines = vec![format!("files new or changed: {new}; taken before: {taken}")];
        lines.extend(offer.new.iter().map(ToString::to_string));
        lines.extend(warnings.0.iter().map(|it| format!("{}: {}", it.kind.0, it.example)));
        Ok(lines)
    }
}
