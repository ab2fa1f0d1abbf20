//! A source of files, connected by one of the file methods.

use std::time::Duration;

use super::folder::Folder;
use crate::{
    harvest::{config::Harvest, delivery::HarvestError, method::Method, settings::reveal},
    net::{AttemptError, Monitor, RetryPolicy},
};

pub struct FileHarvester {
    pub(super) harvest: Harvest,
    pub(super) folder: Box<dyn Folder>,
    pub(super) directory: String,
    pub(super) move_to: Option<String>,
    /// How long a file must stay unchanged to count as fully uploaded.
    pub(super) settle: Duration,
    pub(super) retry_policy: RetryPolicy,
}

impl FileHarvester {
    /// `settle` is the method's default.
    pub fn new(
        harvest: &Harvest,
        folder: impl Folder + 'static,
        settle: Duration,
    ) -> Result<Self, HarvestError> {
        harvest.check_move_to()?;
        let settings = &harvest.settings;
        Ok(Self {
            harvest: harvest.clone(),
            directory: folder.absolute_path(&reveal(&settings.directory)?.unwrap_or_default()),
            move_to: reveal(&settings.move_to)?.map(|path| folder.absolute_path(&path)),
            folder: Box::new(folder),
            settle: settings.settle.map_or(settle, |settle| settle.0),
            retry_policy: settings.retry_policy(),
        })
    }

    pub(super) fn is_local(&self) -> bool {
        self.harvest.settings.method == Method::Copy
    }

    pub(super) fn is_move_to(&self, path: &str) -> bool {
        self.move_to.as_deref().is_some_and(|move_to| self.harvest.is_same_folder(move_to, path))
    }

    pub(super) fn removes_files(&self) -> bool {
        self.harvest.removes_files()
    }

    /// Runs an operation at the source, reconnecting before each retry.
    pub(super) fn retry<T, W: Monitor + ?Sized>(
        &mut self,
        monitor: &mut W,
        mut attempt: impl FnMut(&mut dyn Folder, &mut W) -> Result<T, AttemptError>,
    ) -> Result<T, HarvestError> {
        let folder = self.folder.as_mut();
        Ok(self.retry_policy.retry(&self.harvest.describe(), monitor, |monitor| {
            attempt(folder, monitor).inspect_err(|_| folder.disconnect())
        })?)
    }
}
