//! What a folder has on offer: its wanted files in order, parted into the new and the taken.

use std::{collections::HashMap, fmt, time::Duration};

use jiff::{SignedDuration, Timestamp};

use super::{
    folder::{Item, Stamp, join},
    harvester::FileHarvester,
};
use crate::{
    harvest::{
        delivery::{HarvestError, Kind, Request},
        order::{Order, Rank},
    },
    model::{LedgerEntry, Warnings},
    net::Monitor,
};

const DEEPEST: usize = 32;
const MOST_FOLDERS: usize = 100_000;
/// A server's clock may be in any zone, so only a file older than this is surely at rest.
const SURELY_OLD: Duration = Duration::from_hours(24);
/// Within this time of a change, a coarse clock could give a second change the same time.
const COARSEST_CLOCK: Duration = Duration::from_secs(1);

pub const STILL_UPLOADING: &str = "a file is still being uploaded, and waits for the next run";
pub const EMPTY: &str = "a file is empty";
pub const BEHIND_AN_UPLOAD: &str = "a file waits for one before it in the order";

const UNLISTED: &str = "the server would not list a folder, which may be empty or forbidden";

#[derive(Default)]
pub struct Offer {
    pub new: Vec<Offered>,
    /// Files that are just as the ledger has them.
    pub taken: Vec<LedgerEntry>,
    pub passed_over: Vec<String>,
}

pub struct Offered {
    /// The path below the directory.
    pub name: String,
    pub kind: Kind,
    pub stamp: Stamp,
    /// Whether any later change to the file is sure to show in its stamp.
    pub is_settled: bool,
    rank: Rank,
}

impl Offered {
    pub fn is_as_in(&self, entry: &LedgerEntry) -> bool {
        entry.modified.is_some()
            && (self.stamp.size, self.stamp.changed) == (Some(entry.size), entry.modified)
    }
}

impl fmt::Display for Offered {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)?;
        if let Some(size) = self.stamp.size {
            write!(f, ", {size} bytes")?;
        }
        if let Some(time) = self.stamp.time {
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
    pub(super) fn offer(
        &mut self,
        request: &Request,
        monitor: &mut dyn Monitor,
        warnings: &mut Warnings,
    ) -> Result<Offer, HarvestError> {
        let files = self.walk(monitor, warnings)?;
        let mut offer = self.choose(&files, request, warnings)?;
        let is_none_wanted =
            offer.new.is_empty() && offer.taken.is_empty() && offer.passed_over.is_empty();
        if is_none_wanted && request.ledger.is_empty() {
            let others: Vec<&str> = files.iter().take(5).map(|(name, _)| name.as_str()).collect();
            let holds = match others.len() {
                0 => "no files".into(),
                shown if shown < files.len() => others.join(", ") + " and more",
                _ => others.join(", "),
            };
            let place = self.harvest.address();
            warnings.add("no file fits the pipe's settings", format!("{place} holds {holds}"));
        }
        let wait = offer.new.iter().map(|file| self.wait_for(&file.stamp)).max();
        if let Some(wait) = wait.filter(|wait| !wait.is_zero()) {
            monitor
                .pause("to check that the new files have finished uploading (`settle`)", wait)?;
            let before: HashMap<String, Stamp> = files.into_iter().collect();
            *warnings = Warnings::default();
            let files = self.walk(monitor, warnings)?;
            offer = self.choose(&files, request, warnings)?;
            self.hold_back(&mut offer, &before, warnings);
        }
        let unlisted = warnings.0.iter().filter(|warning| warning.kind.0 == UNLISTED);
        offer.passed_over.extend(unlisted.map(|warning| format!("{}/", warning.example)));
        Ok(offer)
    }

    /// How much longer a file must be watched before it counts as whole.
    fn wait_for(&self, stamp: &Stamp) -> Duration {
        match age(stamp.time) {
            age if self.is_local() => self.settle.saturating_sub(age),
            age if age > SURELY_OLD.max(self.settle) => Duration::ZERO,
            _ => self.settle,
        }
    }

    /// Under `order: time` a file that is still growing comes last, so nothing waits behind it.
    pub(super) fn uploads_block(&self) -> bool {
        !matches!(self.harvest.selection.order, Order::Time)
    }

    fn hold_back(
        &self,
        offer: &mut Offer,
        before: &HashMap<String, Stamp>,
        warnings: &mut Warnings,
    ) {
        let mut is_blocked = false;
        offer.new.retain(|file| {
            let is_at_rest = before.get(&file.name).is_some_and(|old| old.agrees_with(&file.stamp));
            if is_at_rest && !is_blocked {
                return true;
            }
            warnings.add(if is_at_rest { BEHIND_AN_UPLOAD } else { STILL_UPLOADING }, &file.name);
            offer.passed_over.push(file.name.clone());
            is_blocked = self.uploads_block();
            false
        });
    }

    /// Every file below the directory.
    fn walk(
        &mut self,
        monitor: &mut dyn Monitor,
        warnings: &mut Warnings,
    ) -> Result<Vec<(String, Stamp)>, HarvestError> {
        let selection = self.harvest.selection.clone();
        let mut files = Vec::new();
        let mut folders = vec![String::new()];
        let mut listed = 0;
        while let Some(below) = folders.pop() {
            let path = join(&self.directory, &below);
            listed += 1;
            if listed > MOST_FOLDERS || below.matches('/').count() >= DEEPEST {
                return Err(HarvestError::Failed(format!(
                    "{path} lies over {DEEPEST} folders deep, or among over {MOST_FOLDERS}; \
                     look for a link that loops"
                )));
            }
            let wanted = |name: &str| {
                let name = join(&below, name);
                selection.kind(&name).is_some() || selection.is_unfinished(&name)
            };
            monitor.check_stop()?;
            for entry in self.retry(monitor, |folder, _| folder.list(&path, &wanted))? {
                if entry.item == Item::Unlisted {
                    warnings.add(UNLISTED, &path);
                }
                if entry.name.is_empty() || entry.name.starts_with('.') || entry.name.contains('/')
                {
                    continue;
                }
                let name = join(&below, &entry.name);
                match entry.item {
                    Item::File(stamp) => files.push((name, stamp)),
                    _ if !self.harvest.settings.recursive => {}
                    _ if self.is_move_to(&join(&self.directory, &name)) => {}
                    Item::Folder => folders.push(name),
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
        files: &[(String, Stamp)],
        request: &Request,
        warnings: &mut Warnings,
    ) -> Result<Offer, HarvestError> {
        let (settings, selection) = (&self.harvest.settings, &self.harvest.selection);
        let from = request.from.or(settings.from.filter(|_| !request.everything));
        let mut offer = Offer::default();
        let mut wanted = Vec::new();
        for (name, stamp) in files {
            // A guessed date never excludes a file.
            let exact_time = stamp.changed.and(stamp.time);
            if exact_time.zip(from).is_some_and(|(time, from)| time < from.0) {
                continue;
            }
            if let Some(kind) = selection.kind(name) {
                let rank = selection.order.rank(name, kind, stamp.time);
                let rank = rank.map_err(HarvestError::Failed)?;
                let is_settled = self.settle >= COARSEST_CLOCK
                    || age(stamp.time) > if self.is_local() { COARSEST_CLOCK } else { SURELY_OLD };
                wanted.push(Offered { name: name.clone(), kind, stamp: *stamp, is_settled, rank });
            } else if selection.is_unfinished(name) && age(stamp.time) < SURELY_OLD {
                warnings.add(STILL_UPLOADING, name);
                offer.passed_over.push(name.clone());
            }
        }
        wanted.sort_unstable_by(|one, other| one.rank.cmp(&other.rank));
        if settings.newest_only {
            wanted.drain(..start_of_newest(&wanted));
        }
        let ledger = self.ledger(request).iter();
        let ledger: HashMap<_, _> =
            ledger.map(|it| ((it.name.as_str(), it.modified), it)).collect();
        for file in wanted {
            match ledger.get(&(file.name.as_str(), file.stamp.changed)).copied() {
                Some(entry) if file.is_as_in(entry) => offer.taken.push(entry.clone()),
                // It may be an upload that has only begun, so it must not be ledgered or removed.
                _ if file.stamp.size == Some(0) && age(file.stamp.time) < SURELY_OLD => {
                    if file.kind == Kind::Records {
                        warnings.add(EMPTY, &file.name);
                        offer.passed_over.push(file.name);
                    }
                }
                _ => offer.new.push(file),
            }
        }
        Ok(offer)
    }

    /// The entries that keep a file from being taken again.
    pub(super) fn ledger<'a>(&self, request: &Request<'a>) -> &'a [LedgerEntry] {
        let is_ignored =
            request.everything || request.from.is_some() || self.harvest.settings.static_date;
        if is_ignored { &[] } else { request.ledger }
    }
}

/// Where the last file of records is, or the first that shares its captured date.
fn start_of_newest(files: &[Offered]) -> usize {
    let Some(last) = files.iter().rposition(|file| file.kind == Kind::Records) else { return 0 };
    match &files[last].rank.date {
        date if date.is_empty() => last,
        date => files.partition_point(|file| file.rank.date < *date),
    }
}
