//! Lists a source's wanted files in order, and separates the new from the already harvested.

use std::{collections::HashMap, fmt, time::Duration};

use jiff::{SignedDuration, Timestamp};

use super::{
    folder::{EntryKind, FileInfo, join},
    harvester::FileHarvester,
};
use crate::{
    harvest::{
        config::Harvest,
        delivery::{HarvestError, Kind, Request},
        order::{Order, SortKey},
    },
    model::{LedgerEntry, Warnings},
    net::Monitor,
};

const MAX_DEPTH: usize = 32;
const MAX_FOLDERS: usize = 100_000;
/// A server's clock may be in any zone, so only a file older than this is surely fully uploaded.
const UPLOAD_SURELY_OVER: Duration = Duration::from_hours(24);
/// Within this time of a change, a coarse clock could give a second change the same time.
const CLOCK_RESOLUTION: Duration = Duration::from_secs(1);

pub const STILL_UPLOADING: &str = "a file is still being uploaded, and waits for the next run";
pub const EMPTY: &str = "a file is empty";
pub const BLOCKED_BY_UPLOAD: &str =
    "a file waits for the next run, because an earlier one is still being uploaded";

const LISTING_REFUSED: &str = "the server would not list a folder, which may be empty or forbidden";

#[derive(Default)]
pub struct Listing {
    pub new: Vec<ListedFile>,
    /// Files that are just as the ledger has them.
    pub taken: Vec<LedgerEntry>,
    pub passed_over: Vec<String>,
}

pub struct ListedFile {
    /// The path below the directory.
    pub name: String,
    pub kind: Kind,
    pub info: FileInfo,
    /// Whether any later change to the file is sure to change its size or time.
    pub has_reliable_time: bool,
    sort_key: SortKey,
}

impl ListedFile {
    pub fn matches_entry(&self, entry: &LedgerEntry) -> bool {
        entry.modified.is_some()
            && (self.info.size, self.info.changed) == (Some(entry.size), entry.modified)
    }
}

impl fmt::Display for ListedFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)?;
        if let Some(size) = self.info.size {
            write!(f, ", {size} bytes")?;
        }
        if let Some(time) = self.info.time {
            write!(f, ", {}", time.strftime("%Y-%m-%d %H:%M UTC"))?;
        }
        f.write_str(if self.kind == Kind::DeletionList { " (ids to delete)" } else { "" })
    }
}

/// Zero for a time that is unknown or in the future.
fn age(time: Option<Timestamp>) -> Duration {
    let age = time.map_or(SignedDuration::ZERO, |time| Timestamp::now().duration_since(time));
    age.try_into().unwrap_or_default()
}

impl FileHarvester {
    pub(super) fn list_files(
        &mut self,
        request: &Request,
        monitor: &mut dyn Monitor,
        warnings: &mut Warnings,
    ) -> Result<Listing, HarvestError> {
        let files = self.walk(monitor, warnings)?;
        let mut listing = self.choose(&files, request, warnings)?;
        let is_none_wanted =
            listing.new.is_empty() && listing.taken.is_empty() && listing.passed_over.is_empty();
        if is_none_wanted && request.ledger.is_empty() {
            let others: Vec<&str> = files.iter().take(5).map(|(name, _)| name.as_str()).collect();
            let contents = match others.len() {
                0 => "no files".into(),
                shown if shown < files.len() => others.join(", ") + " and more",
                _ => others.join(", "),
            };
            let place = self.harvest.address();
            warnings
                .add("no file matches the pipe's settings", format!("{place} contains {contents}"));
        }
        let wait = listing.new.iter().map(|file| self.settle_time_left(&file.info)).max();
        if let Some(wait) = wait.filter(|wait| !wait.is_zero()) {
            monitor
                .pause("to check that the new files have finished uploading (`settle`)", wait)?;
            let before: HashMap<String, FileInfo> = files.into_iter().collect();
            *warnings = Warnings::default();
            let files = self.walk(monitor, warnings)?;
            listing = self.choose(&files, request, warnings)?;
            self.defer_unfinished_uploads(&mut listing, &before, warnings);
        }
        let unlisted = warnings.0.iter().filter(|warning| warning.kind.0 == LISTING_REFUSED);
        listing.passed_over.extend(unlisted.map(|warning| format!("{}/", warning.example)));
        Ok(listing)
    }

    /// How much longer a file must stay unchanged before it counts as fully uploaded.
    fn settle_time_left(&self, info: &FileInfo) -> Duration {
        match age(info.time) {
            age if self.is_local() => self.settle.saturating_sub(age),
            age if age > UPLOAD_SURELY_OVER.max(self.settle) => Duration::ZERO,
            _ => self.settle,
        }
    }

    /// Under `order: time` a file that is still growing comes last, so nothing waits behind it.
    pub(super) fn uploads_block_later_files(&self) -> bool {
        !matches!(self.harvest.selection.order, Order::Time)
    }

    fn defer_unfinished_uploads(
        &self,
        listing: &mut Listing,
        before: &HashMap<String, FileInfo>,
        warnings: &mut Warnings,
    ) {
        let mut is_blocked = false;
        listing.new.retain(|file| {
            let is_unchanged =
                before.get(&file.name).is_some_and(|old| old.matches_known(&file.info));
            if is_unchanged && !is_blocked {
                return true;
            }
            warnings
                .add(if is_unchanged { BLOCKED_BY_UPLOAD } else { STILL_UPLOADING }, &file.name);
            listing.passed_over.push(file.name.clone());
            is_blocked = self.uploads_block_later_files();
            false
        });
    }

    /// Every file below the directory.
    fn walk(
        &mut self,
        monitor: &mut dyn Monitor,
        warnings: &mut Warnings,
    ) -> Result<Vec<(String, FileInfo)>, HarvestError> {
        let selection = self.harvest.selection.clone();
        let mut files = Vec::new();
        let mut folders = vec![String::new()];
        let mut listed = 0;
        while let Some(below) = folders.pop() {
            let path = join(&self.directory, &below);
            listed += 1;
            if listed > MAX_FOLDERS || below.matches('/').count() >= MAX_DEPTH {
                return Err(HarvestError::Failed(format!(
                    "{path} is over {MAX_DEPTH} folders deep, or there are over {MAX_FOLDERS} folders; \
                     look for a link that loops"
                )));
            }
            let wanted = |name: &str| {
                let name = join(&below, name);
                selection.kind(&name).is_some() || selection.is_unfinished(&name)
            };
            monitor.check_stop()?;
            for entry in self.retry(monitor, |folder, _| folder.list(&path, &wanted))? {
                if entry.item == EntryKind::ListingRefused {
                    warnings.add(LISTING_REFUSED, &path);
                }
                if let EntryKind::WebFile(info) = entry.item {
                    files.push((entry.name, info));
                    continue;
                }
                if entry.name.is_empty() || entry.name.starts_with('.') || entry.name.contains('/')
                {
                    continue;
                }
                let name = join(&below, &entry.name);
                match entry.item {
                    EntryKind::File(info) => files.push((name, info)),
                    _ if !self.harvest.settings.recursive => {}
                    _ if self.is_move_to(&join(&self.directory, &name)) => {}
                    EntryKind::Folder => folders.push(name),
                    _ => warnings.add("a link to a folder is not followed", name),
                }
            }
        }
        tracing::debug!(folders = listed, files = files.len(), "source listed");
        files.sort_unstable_by(|(one, _), (other, _)| one.cmp(other));
        Ok(files)
    }

    fn choose(
        &self,
        files: &[(String, FileInfo)],
        request: &Request,
        warnings: &mut Warnings,
    ) -> Result<Listing, HarvestError> {
        let (settings, selection) = (&self.harvest.settings, &self.harvest.selection);
        let from = request.from.or(settings.from.filter(|_| !request.everything));
        let mut listing = Listing::default();
        let mut wanted = Vec::new();
        for (name, info) in files {
            // A guessed date never excludes a file.
            let exact_time = info.changed.and(info.time);
            if exact_time.zip(from).is_some_and(|(time, from)| time < from.0) {
                continue;
            }
            if let Some(kind) = selection.kind(name) {
                let sort_key = selection.order.sort_key(name, kind, info.time);
                let sort_key = sort_key.map_err(HarvestError::Failed)?;
                let has_reliable_time = self.settle >= CLOCK_RESOLUTION
                    || self.folder.validators(name).version().is_some()
                    || age(info.time)
                        > if self.is_local() { CLOCK_RESOLUTION } else { UPLOAD_SURELY_OVER };
                wanted.push(ListedFile {
                    name: name.clone(),
                    kind,
                    info: *info,
                    has_reliable_time,
                    sort_key,
                });
            } else if selection.is_unfinished(name) && age(info.time) < UPLOAD_SURELY_OVER {
                warnings.add(STILL_UPLOADING, name);
                listing.passed_over.push(name.clone());
            }
        }
        wanted.sort_unstable_by(|one, other| one.sort_key.cmp(&other.sort_key));
        if settings.newest_only {
            wanted.drain(..start_of_newest(&wanted));
        }
        let ledger = ledger(&self.harvest, request);
        let ledger: HashMap<_, _> =
            ledger.map(|it| ((it.name.as_str(), it.modified), it)).collect();
        for file in wanted {
            match ledger.get(&(file.name.as_str(), file.info.changed)).copied() {
                Some(entry) if file.matches_entry(entry) => {
                    match request.skipped.contains(&entry.hash) {
                        true => listing.passed_over.push(file.name),
                        false => listing.taken.push(entry.clone()),
                    }
                }
                // It may be an upload that has only begun, so it must not be recorded or removed.
                _ if file.info.size == Some(0) && age(file.info.time) < UPLOAD_SURELY_OVER => {
                    if file.kind == Kind::Records {
                        warnings.add(EMPTY, &file.name);
                        listing.passed_over.push(file.name);
                    }
                }
                _ => listing.new.push(file),
            }
        }
        Ok(listing)
    }
}

/// The ledger entries that keep a file from being fetched again. Those of skipped files always do.
pub fn ledger<'a>(
    harvest: &Harvest,
    request: &Request<'a>,
) -> impl Iterator<Item = &'a LedgerEntry> + use<'a> {
    let is_ignored = request.everything || request.from.is_some() || harvest.settings.static_date;
    let skipped = request.skipped;
    request.ledger.iter().filter(move |entry| !is_ignored || skipped.contains(&entry.hash))
}

/// Where the last file of records is, or the first that shares its captured date.
fn start_of_newest(files: &[ListedFile]) -> usize {
    let Some(last) = files.iter().rposition(|file| file.kind == Kind::Records) else { return 0 };
    match &files[last].sort_key.date {
        date if date.is_empty() => last,
        date => files.partition_point(|file| file.sort_key.date < *date),
    }
}
