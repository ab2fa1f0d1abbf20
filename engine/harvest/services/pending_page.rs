//! A page between its coming and its commit.
//!
//! The next page is asked for as soon as this one is written, without waiting for the disk or the
//! store. A note beside it lets a run that is killed just then take the page up again.

use std::{
    fs::{self, File},
    path::Path,
};

use serde::{Deserialize, Serialize};

use crate::{
    harvest::{
        delivery::{HarvestError, Harvested, Kind, Receiver},
        files::sync_folder_of,
    },
    model::Fingerprint,
    net::NetError,
};

const NOTE: &str = "arrival.json";

pub struct Page {
    /// What tells it from the pages of the other lists, such as a set. May be empty.
    pub list: String,
    pub bytes: Vec<u8>,
    pub records: usize,
}

#[derive(Serialize, Deserialize)]
pub struct Arrival {
    pub item: Harvested,
    pub checkpoint: String,
    number: usize,
    /// Tells a page that a power cut has spoilt.
    hash: Fingerprint,
}

impl Arrival {
    pub fn write(
        folder: &Path,
        number: usize,
        page: &Page,
        checkpoint: String,
    ) -> Result<Self, HarvestError> {
        let name = match page.list.as_str() {
            "" => format!("page {number}"),
            list => format!("page {number} ({list})"),
        };
        let (file, size) = (format!("{number:05}-page.xml"), page.bytes.len() as u64);
        let path = folder.join(&file);
        let item = Harvested { name, file, size, kind: Kind::Records, entry: None };
        let arrival = Self { item, checkpoint, number, hash: Fingerprint::of(&page.bytes) };
        fs::create_dir_all(folder)
            .and_then(|()| fs::write(&path, &page.bytes))
            .and_then(|()| fs::write(folder.join(NOTE), serde_json::to_vec(&arrival)?))
            .map_err(NetError::disk(&path))?;
        Ok(arrival)
    }

    /// The page of this number, if an interrupted run left it whole and not committed.
    pub fn left_over(folder: &Path, number: usize) -> Option<Self> {
        let arrival: Self = serde_json::from_slice(&fs::read(folder.join(NOTE)).ok()?).ok()?;
        fs::remove_file(folder.join(NOTE)).ok()?;
        let bytes = fs::read(folder.join(&arrival.item.file)).ok()?;
        (arrival.number == number && arrival.hash == Fingerprint::of(bytes)).then_some(arrival)
    }

    pub fn commit(self, folder: &Path, receiver: &mut dyn Receiver) -> Result<(), HarvestError> {
        let path = folder.join(&self.item.file);
        let synced = File::options().append(true).open(&path).and_then(|file| file.sync_all());
        synced.and_then(|()| sync_folder_of(&path)).map_err(NetError::disk(&path))?;
        let received = receiver.received(self.item, Some(self.checkpoint));
        fs::remove_file(folder.join(NOTE)).ok();
        received
    }
}
