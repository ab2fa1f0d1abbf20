//! The file methods. Each implements [`Folder`]; selecting, fetching and cleaning up is shared.

mod aws;
mod bucket;
mod cleanup;
pub mod copy;
mod download;
mod fetch;
mod folder;
pub mod ftp;
mod ftp_listing;
mod harvester;
mod host_key;
pub mod http;
mod listing;
pub mod s3;
pub mod sftp;
mod upload;

pub use bucket::{Bucket, BucketFile, BucketListing};
use harvester::FileHarvester;
pub use upload::{Destination, Uploader};

use super::delivery::{Finished, HarvestError, Harvester, Receiver, Request};
use crate::{
    model::{LedgerEntry, Warnings},
    net::Unmonitored,
};

impl Harvester for FileHarvester {
    fn harvest(
        &mut self,
        request: &Request,
        receiver: &mut dyn Receiver,
    ) -> Result<Finished, HarvestError> {
        self.fetch_new_files(request, receiver)
    }

    fn release(&mut self, entries: &[LedgerEntry]) -> Result<(), HarvestError> {
        self.clean_up_all(entries)
    }

    fn preview(&mut self, request: &Request) -> Result<Vec<String>, HarvestError> {
        let mut warnings = Warnings::default();
        let listing = self.list_files(request, &mut Unmonitored, &mut warnings)?;
        let (new, taken) = (listing.new.len(), listing.taken.len());
        let mut lines = vec![format!("new or changed files: {new}; already harvested: {taken}")];
        lines.extend(listing.new.iter().map(ToString::to_string));
        lines.extend(warnings.0.iter().map(|it| format!("{}: {}", it.kind.0, it.example)));
        Ok(lines)
    }
}
