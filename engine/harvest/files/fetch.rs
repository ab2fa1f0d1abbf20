//! Fetches the new files on offer, and lets their content decide which make the delivery.

use std::{
    collections::{HashMap, HashSet},
    time::Duration,
};

use super::{
    download::{Download, Progress},
    folder::{Folder, Stamp, join},
    harvester::FileHarvester,
    offer::{BEHIND_AN_UPLOAD, EMPTY, Offered, STILL_UPLOADING},
};
use crate::{
    harvest::{
        delivery::{Finished, HarvestError, Harvested, Kind, Receiver, Request},
        selection::base_name,
    },
    model::{Fingerprint, LedgerEntry, Stop, Warning, Warnings},
    net::{AttemptError, Monitor, NetError},
};

pub enum Transfer {
    Whole,
    /// The file is no longer as it was listed.
    Changed,
    Gone,
}

/// The state of one harvest.
struct Delivery<'a> {
    request: &'a Request<'a>,
    receiver: &'a mut dyn Receiver,
    /// The ledger's entries by content.
    taken: HashMap<Fingerprint, &'a LedgerEntry>,
    /// The `file` of each item that the receiver has, in its order.
    received: Vec<String>,
    finished: Finished,
    bytes_done: u64,
    bytes_total: Option<u64>,
}

impl Monitor for Delivery<'_> {
    fn check_stop(&mut self) -> Result<(), Stop> {
        self.receiver.progress(self.bytes_done, self.bytes_total)
    }

    fn waiting(&mut self, reason: &str, length: Duration) {
        self.receiver.waiting(reason, length);
    }
}

impl Delivery<'_> {
    fn pass_over(&mut self, why: &'static str, name: &str) {
        self.receiver.warn(Warning::new(why, name));
        self.finished.passed_over.push(name.into());
    }

    /// Whether the content is to be loaded. If not, the reason is noted.
    fn admits(&mut self, entry: &LedgerEntry, kind: Kind) -> bool {
        let name = &entry.name;
        if self.request.skipped.contains(&entry.hash) {
            self.finished.passed_over.push(name.clone());
        } else if entry.size == 0 {
            if kind == Kind::Records {
                self.pass_over(EMPTY, name);
            }
            self.finished.seen_again.push(entry.clone());
        } else if let Some(first) = self.taken.get(&entry.hash) {
            let is_known = |old: &LedgerEntry| old.name == *name && old.hash == entry.hash;
            if first.name != *name && !self.request.ledger.iter().any(is_known) {
                let why = "a file repeats one taken before, and is not loaded without --from";
                self.receiver.warn(Warning::new(why, format!("{name} repeats {}", first.name)));
            }
            self.finished.seen_again.push(entry.clone());
        } else {
            return true;
        }
        false
    }
}

impl FileHarvester {
    pub(super) fn deliver(
        &mut self,
        request: &Request,
        receiver: &mut dyn Receiver,
    ) -> Result<Finished, HarvestError> {
        let mut delivery = Delivery {
            request,
            receiver,
            taken: self.ledger(request).iter().map(|entry| (entry.hash, entry)).collect(),
            received: request.done.iter().map(|item| item.file.clone()).collect(),
            finished: Finished::default(),
            bytes_done: 0,
            bytes_total: None,
        };
        let mut warnings = Warnings::default();
        let offer = self.offer(request, &mut delivery, &mut warnings)?;
        warnings.0.into_iter().for_each(|warning| delivery.receiver.warn(warning));
        delivery.bytes_total = offer.new.iter().map(|file| file.stamp.size).sum();
        let done: HashMap<&str, &Harvested> =
            request.done.iter().map(|item| (item.name.as_str(), item)).collect();

        // What the source has cleared away since the interruption is still owed to the catalog.
        if !request.everything && !self.harvest.settings.newest_only {
            let mut present: HashSet<&String> = offer.new.iter().map(|file| &file.name).collect();
            present.extend(offer.taken.iter().map(|entry| &entry.name).chain(&offer.passed_over));
            for item in request.done.iter().filter(|item| !present.contains(&item.name)) {
                let entry = item.entry.as_ref().filter(|_| done[item.name.as_str()] == item);
                if entry.is_some_and(|entry| delivery.admits(entry, item.kind)) {
                    delivery.finished.order.push(item.file.clone());
                }
            }
        }
        delivery.finished.passed_over.extend(offer.passed_over);
        if self.removes_files() {
            delivery.finished.seen_again.extend(offer.taken);
        }

        let mut is_blocked = false;
        for file in &offer.new {
            if is_blocked {
                delivery.pass_over(BEHIND_AN_UPLOAD, &file.name);
                continue;
            }
            match self.fetch(file, done.get(file.name.as_str()).copied(), &mut delivery)? {
                Transfer::Whole => {}
                Transfer::Gone => delivery.pass_over("a listed file is not there", &file.name),
                Transfer::Changed => {
                    delivery.pass_over(STILL_UPLOADING, &file.name);
                    is_blocked = self.uploads_block();
                }
            }
            delivery.bytes_done += file.stamp.size.unwrap_or(0);
        }

        let Delivery { mut finished, received, receiver, .. } = delivery;
        if finished.order == received {
            finished.order.clear();
        } else if finished.order.is_empty() {
            receiver.restart()?;
        }
        Ok(finished)
    }

    /// `had` is what the interrupted run fetched under this name.
    fn fetch(
        &mut self,
        file: &Offered,
        had: Option<&Harvested>,
        delivery: &mut Delivery,
    ) -> Result<Transfer, HarvestError> {
        let had = had.and_then(|item| Some((item.entry.as_ref()?, &item.file)));
        if let Some((entry, kept)) = had.filter(|(entry, _)| file.is_as_in(entry)) {
            if delivery.admits(entry, file.kind) {
                delivery.finished.order.push(kept.clone());
            }
            return Ok(Transfer::Whole);
        }

        let folder = delivery.request.folder;
        std::fs::create_dir_all(folder).map_err(NetError::disk(folder))?;
        // Named for the version too, so that the start of one is never joined to the end of another.
        let version = Fingerprint::of(&file.name).and(format!("{:?}", file.stamp));
        let part = folder.join(format!("{:016x}.part", version.0));
        let (before, total) = (delivery.bytes_done, delivery.bytes_total);
        // The download and the verdict on it take turns with the delivery.
        let delivery = std::cell::RefCell::new(delivery);
        let mut progress = |progress: Progress<'_>| match progress {
            Progress::Bytes(length) => {
                delivery.borrow_mut().receiver.progress(before + length, total)
            }
            Progress::Waiting(reason, length) => {
                delivery.borrow_mut().receiver.waiting(reason, length);
                Ok(())
            }
        };
        let mut download = Download::at(part, &mut progress)?;
        tracing::debug!(file = file.name, bytes = file.stamp.size, "fetching file");
        let stamp = Stamp { changed: file.stamp.changed.filter(|_| file.is_settled), ..file.stamp };
        let transfer = self.transfer(&file.name, &stamp, &mut download)?;

        let mut delivery = delivery.borrow_mut();
        let (name, size, hash) = (file.name.clone(), download.length(), download.hash());
        let entry = LedgerEntry { name: name.clone(), size, modified: stamp.changed, hash };
        if !matches!(transfer, Transfer::Whole) || !delivery.admits(&entry, file.kind) {
            download.discard()?;
        } else if let Some((_, kept)) = had.filter(|(old, _)| old.hash == hash) {
            download.discard()?;
            delivery.finished.order.push(kept.clone());
        } else {
            let kept = safe_name(delivery.received.len() + 1, &name);
            download.keep(&folder.join(&kept))?;
            delivery.received.push(kept.clone());
            delivery.finished.order.push(kept.clone());
            let item = Harvested { name, file: kept, size, kind: file.kind, entry: Some(entry) };
            delivery.receiver.received(item, None)?;
        }
        Ok(transfer)
    }

    /// Brings the file whole, over as many connections as it takes.
    pub(super) fn transfer(
        &mut self,
        name: &str,
        stamp: &Stamp,
        download: &mut Download,
    ) -> Result<Transfer, HarvestError> {
        let path = join(&self.directory, name);
        let (may_retry, mut furthest) = (self.retry_policy.retries > 0, download.length());
        // A try that got further than any before doesn't count against `retries`.
        loop {
            let transfer = self.retry(download, |folder, download| {
                match try_transfer(folder, &path, stamp, download) {
                    Err(AttemptError::Transient(cause)) if may_retry && download.length() > furthest => {
furthest = download.length();
tracing::info!(target: "wait", "retrying {name} at once, after {furthest} bytes: {cause}");
                        folder.hang_up();
                        Ok(None)
                    }
                    Err(AttemptError::Transient(cause)) => {
                        Err(AttemptError::Transient(format!("{name}: {cause}")))
                    }
                    result => result.map(Some),
                }
            })?;
            if let Some(transfer) = transfer {
                return Ok(transfer);
            }
        }
    }
}

fn try_transfer(
    folder: &mut dyn Folder,
    path: &str,
    stamp: &Stamp,
    download: &mut Download,
) -> Result<Transfer, AttemptError> {
    let compare = |folder: &mut dyn Folder| {
        folder.look(path).map(|now| match now {
            None => Transfer::Gone,
            Some(now) if now.agrees_with(stamp) => Transfer::Whole,
            Some(_) => Transfer::Changed,
        })
    };
    // Only an exact stamp can show that the part at hand belongs to the file as it is now.
    if stamp.changed.is_none() || stamp.size.is_none_or(|size| download.length() > size) {
        download.start_over()?;
    }
    let is_complete = download.length() > 0 && Some(download.length()) == stamp.size;
    let read = if is_complete { Ok(()) } else { folder.read(path, download) };
    if let Err(
        fault @ (AttemptError::Transient(_)
        | AttemptError::RetryAfter(..)
        | AttemptError::Permanent(NetError::Stopped(_) | NetError::Disk { .. })),
    ) = read
    {
        return Err(fault);
    }
    match (compare(folder)?, stamp.size) {
        (Transfer::Whole, Some(size)) if read.is_ok() && download.length() != size => {
            Err(AttemptError::Transient(format!("{} of its {size} bytes came", download.length())))
        }
        (Transfer::Whole, _) => read.map(|()| Transfer::Whole),
        (other, _) => Ok(other),
    }
}

/// Keeps the end of the name, which tells the file's kind.
fn safe_name(number: usize, name: &str) -> String {
    let is_safe = |c: &char| c.is_ascii_alphanumeric() || "._-".contains(*c);
    let name: String = base_name(name).chars().map(|c| if is_safe(&c) { c } else { '_' }).collect();
    format!("{number:05}-{}", &name[name.len().saturating_sub(100)..])
}
