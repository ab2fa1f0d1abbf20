//! Fetches the new files, and leaves out those that are empty, skipped or already loaded.

use std::{
    collections::{HashMap, HashSet},
    time::Duration,
};

use super::{
    download::{Download, DownloadEvent},
    folder::{FileInfo, Folder, join},
    harvester::FileHarvester,
    listing::{BLOCKED_BY_UPLOAD, EMPTY, ListedFile, STILL_UPLOADING, ledger},
};
use crate::{
    harvest::{
        delivery::{Finished, HarvestError, Harvested, Kind, Receiver, Request},
        selection::base_name,
    },
    model::{Fingerprint, LedgerEntry, Stop, Warning, Warnings},
    net::{AttemptError, Monitor, NetError},
};

pub enum TransferOutcome {
    Complete,
    /// The file is no longer as it was listed.
    Changed,
    Gone,
}

/// The state of one harvest.
struct FetchState<'a> {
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

impl Monitor for FetchState<'_> {
    fn check_stop(&mut self) -> Result<(), Stop> {
        self.receiver.progress(self.bytes_done, self.bytes_total)
    }

    fn waiting(&mut self, reason: &str, length: Duration) {
        self.receiver.waiting(reason, length);
    }
}

impl FetchState<'_> {
    fn skip_with_warning(&mut self, why: &'static str, name: &str) {
        self.receiver.warn(Warning::new(why, name));
        self.finished.passed_over.push(name.into());
    }

    /// Whether the content is to be loaded. If not, the reason is noted.
    fn should_load(&mut self, entry: &LedgerEntry, kind: Kind) -> bool {
        let name = &entry.name;
        if self.request.skipped.contains(&entry.hash) {
            self.finished.passed_over.push(name.clone());
            self.finished.seen_again.push(entry.clone());
        } else if entry.size == 0 {
            if kind == Kind::Records {
                self.skip_with_warning(EMPTY, name);
            }
            self.finished.seen_again.push(entry.clone());
        } else if let Some(first) = self.taken.get(&entry.hash) {
            let is_known = |old: &LedgerEntry| old.name == *name && old.hash == entry.hash;
            if first.name != *name && !self.request.ledger.iter().any(is_known) {
                let why =
                    "a file is identical to one already harvested; use --from to load it again";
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
    pub(super) fn fetch_new_files(
        &mut self,
        request: &Request,
        receiver: &mut dyn Receiver,
    ) -> Result<Finished, HarvestError> {
        let mut delivery = FetchState {
            request,
            receiver,
            taken: ledger(&self.harvest, request).map(|entry| (entry.hash, entry)).collect(),
            received: request.done.iter().map(|item| item.file.clone()).collect(),
            finished: Finished::default(),
            bytes_done: 0,
            bytes_total: None,
        };
        let mut warnings = Warnings::default();
        let listing = self.list_files(request, &mut delivery, &mut warnings)?;
        warnings.0.into_iter().for_each(|warning| delivery.receiver.warn(warning));
        delivery.bytes_total = listing.new.iter().map(|file| file.info.size).sum();
        let done: HashMap<&str, &Harvested> =
            request.done.iter().map(|item| (item.name.as_str(), item)).collect();

        // A file fetched before an interruption is still loaded if the source has since removed it.
        if !request.everything && !self.harvest.settings.newest_only {
            let mut present: HashSet<&String> = listing.new.iter().map(|file| &file.name).collect();
            present
                .extend(listing.taken.iter().map(|entry| &entry.name).chain(&listing.passed_over));
            for item in request.done.iter().filter(|item| !present.contains(&item.name)) {
                let entry = item.entry.as_ref().filter(|_| done[item.name.as_str()] == item);
                if entry.is_some_and(|entry| delivery.should_load(entry, item.kind)) {
                    delivery.finished.order.push(item.file.clone());
                }
            }
        }
        delivery.finished.passed_over.extend(listing.passed_over);
        if self.removes_files() {
            delivery.finished.seen_again.extend(listing.taken);
        }

        let mut is_blocked = false;
        for file in &listing.new {
            if is_blocked {
                delivery.skip_with_warning(BLOCKED_BY_UPLOAD, &file.name);
                continue;
            }
            match self.fetch(file, done.get(file.name.as_str()).copied(), &mut delivery)? {
                TransferOutcome::Complete => {}
                TransferOutcome::Gone => {
                    delivery.skip_with_warning("a listed file is not there", &file.name)
                }
                TransferOutcome::Changed => {
                    delivery.skip_with_warning(STILL_UPLOADING, &file.name);
                    is_blocked = self.uploads_block_later_files();
                }
            }
            delivery.bytes_done += file.info.size.unwrap_or(0);
        }

        let FetchState { mut finished, received, receiver, .. } = delivery;
        if finished.order == received {
            finished.order.clear();
        } else if finished.order.is_empty() {
            receiver.restart()?;
        }
        Ok(finished)
    }

    /// `fetched_before` is what the interrupted run fetched under this name.
    fn fetch(
        &mut self,
        file: &ListedFile,
        fetched_before: Option<&Harvested>,
        delivery: &mut FetchState,
    ) -> Result<TransferOutcome, HarvestError> {
        let fetched_before =
            fetched_before.and_then(|item| Some((item.entry.as_ref()?, &item.file)));
        if let Some((entry, kept)) = fetched_before.filter(|(entry, _)| file.matches_entry(entry)) {
            if delivery.should_load(entry, file.kind) {
                delivery.finished.order.push(kept.clone());
            }
            return Ok(TransferOutcome::Complete);
        }

        let folder = delivery.request.folder;
        std::fs::create_dir_all(folder).map_err(NetError::disk(folder))?;
        // Named for the version too, so that the start of one is never joined to the end of another.
        let version = Fingerprint::of(&file.name).and(format!("{:?}", file.info));
        let part = folder.join(format!("{:016x}.part", version.0));
        let (before, total) = (delivery.bytes_done, delivery.bytes_total);
        // Both the progress callback and the code after the transfer need the delivery.
        let delivery = std::cell::RefCell::new(delivery);
        let mut progress = |progress: DownloadEvent<'_>| match progress {
            DownloadEvent::Bytes(length) => {
                delivery.borrow_mut().receiver.progress(before + length, total)
            }
            DownloadEvent::Waiting(reason, length) => {
                delivery.borrow_mut().receiver.waiting(reason, length);
                Ok(())
            }
        };
        let mut download = Download::at(part, &mut progress)?;
        tracing::debug!(file = file.name, bytes = file.info.size, "fetching file");
        let info =
            FileInfo { changed: file.info.changed.filter(|_| file.has_reliable_time), ..file.info };
        let transfer = self.transfer(&file.name, &info, &mut download)?;

        let mut delivery = delivery.borrow_mut();
        let (name, size, hash) = (file.name.clone(), download.length(), download.hash());
        let validators = self.folder.validators(&name);
        let entry =
            LedgerEntry { name: name.clone(), size, modified: info.changed, hash, validators };
        if !matches!(transfer, TransferOutcome::Complete)
            || !delivery.should_load(&entry, file.kind)
        {
            download.discard()?;
        } else if let Some((_, kept)) = fetched_before.filter(|(old, _)| old.hash == hash) {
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

    /// Downloads the whole file, resuming over as many connections as it takes.
    pub(super) fn transfer(
        &mut self,
        name: &str,
        info: &FileInfo,
        download: &mut Download,
    ) -> Result<TransferOutcome, HarvestError> {
        let path = join(&self.directory, name);
        let (may_retry, mut furthest) = (self.retry_policy.retries > 0, download.length());
        // A try that got further than any before doesn't count against `retries`.
        loop {
            let transfer = self.retry(download, |folder, download| {
                match try_transfer(folder, &path, info, download) {
                    Err(AttemptError::Transient(cause)) if may_retry && download.length() > furthest => {
furthest = download.length();
tracing::info!(target: "wait", "retrying {name} at once, after {furthest} bytes: {cause}");
                        folder.disconnect();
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
    info: &FileInfo,
    download: &mut Download,
) -> Result<TransferOutcome, AttemptError> {
    let compare = |folder: &mut dyn Folder| {
        folder.stat(path).map(|now| match now {
            None => TransferOutcome::Gone,
            Some(now) if now.matches_known(info) => TransferOutcome::Complete,
            Some(_) => TransferOutcome::Changed,
        })
    };
    // Without an exact time and size, a partial download may belong to an older version.
    if info.changed.is_none() || info.size.is_none_or(|size| download.length() > size) {
        download.restart()?;
    }
    let is_complete = download.length() > 0 && Some(download.length()) == info.size;
    let read = if is_complete { Ok(()) } else { folder.read(path, download) };
    if let Err(
        error @ (AttemptError::Transient(_)
        | AttemptError::RetryAfter(..)
        | AttemptError::Permanent(NetError::Stopped(_) | NetError::Disk { .. })),
    ) = read
    {
        return Err(error);
    }
    match (compare(folder)?, info.size) {
        (TransferOutcome::Complete, Some(size)) if read.is_ok() && download.length() != size => {
            Err(AttemptError::Transient(format!(
                "only {} of its {size} bytes arrived",
                download.length()
            )))
        }
        (TransferOutcome::Complete, _) => read.map(|()| TransferOutcome::Complete),
        (other, _) => Ok(other),
    }
}

/// Keeps the end of the name, which tells the file's kind.
fn safe_name(number: usize, name: &str) -> String {
    let is_safe = |c: &char| c.is_ascii_alphanumeric() || "._-".contains(*c);
    let name: String = base_name(name).chars().map(|c| if is_safe(&c) { c } else { '_' }).collect();
    format!("{number:05}-{}", &name[name.len().saturating_sub(100)..])
}
