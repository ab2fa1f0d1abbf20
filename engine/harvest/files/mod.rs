//! The file methods. Each is a [`Folder`]; choosing, fetching and tidying files is the same for all.

mod copy;
mod download;
mod fetch;
mod folder;
mod ftp;
mod ftp_listing;
mod harvester;
mod host_key;
mod offer;

mod release;
mod s3;

mod sftp;

pub use download::sync_folder_of;
pub use harvester::FileHarvester;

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
