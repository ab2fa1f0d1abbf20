//! A page that has been written to disk but not yet committed.
//!
//! The next page is asked for as soon as this one is written, without waiting for the disk or the
//! store. A marker file lets a run that is killed just then recover the page.

use std::{
    fs::{self, File},
    path::Path,
};

use serde::{Deserialize, Serialize};

use crate::{
    disk::sync_folder_of,
    harvest::delivery::{HarvestError, Harvested, Kind, Receiver},
    model::Fingerprint,
    net::NetError,
};

const MARKER_FILE: &str = "arrival.json";

pub struct Page {
    /// The name of its list, such as an OAI-PMH set. May be empty.
    pub list: String,
    pub bytes: Vec<u8>,
    pub records: usize,
}

#[derive(Serialize, Deserialize)]
pub struct PendingPage {
    pub item: Harvested,
    pub checkpoint: String,
    number: usize,
    /// Detects a page that a power cut has corrupted.
    hash: Fingerprint,
}

impl PendingPage {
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
        let ending = if matches!(page.bytes.first(), Some(b'{' | b'[')) { "json" } else { "xml" };
        let (file, size) = (format!("{number:05}-page.{ending}"), page.bytes.len() as u64);
        let path = folder.join(&file);
        let item = Harvested { name, file, size, kind: Kind::Records, entry: None };
        let pending = Self { item, checkpoint, number, hash: Fingerprint::of(&page.bytes) };
        fs::create_dir_all(folder)
            .and_then(|()| fs::write(&path, &page.bytes))
            .and_then(|()| fs::write(folder.join(MARKER_FILE), serde_json::to_vec(&pending)?))
            .map_err(NetError::disk(&path))?;
        Ok(pending)
    }

    /// The page of this number, if an interrupted run left it complete but not committed.
    pub fn recover(folder: &Path, number: usize) -> Option<Self> {
        let pending: Self =
            serde_json::from_slice(&fs::read(folder.join(MARKER_FILE)).ok()?).ok()?;
        fs::remove_file(folder.join(MARKER_FILE)).ok()?;
        let bytes = fs::read(folder.join(&pending.item.file)).ok()?;
        (pending.number == number && pending.hash == Fingerprint::of(bytes)).then_some(pending)
    }

    pub fn commit(self, folder: &Path, receiver: &mut dyn Receiver) -> Result<(), HarvestError> {
        let path = folder.join(&self.item.file);
        let synced = File::options().append(true).open(&path).and_then(|file| file.sync_all());
        synced.and_then(|()| sync_folder_of(&path)).map_err(NetError::disk(&path))?;
        let received = receiver.received(self.item, Some(self.checkpoint));
        fs::remove_file(folder.join(MARKER_FILE)).ok();
        received
    }
}
