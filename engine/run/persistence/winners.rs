//! Settles which version wins where a delivery holds an id more than once.

use std::collections::{BTreeMap, BTreeSet, hash_map::Entry as Slot};

use anyhow::Result;
use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_128;

use super::{
    entry::{Action, Entry, Intake, Provenance},
    spool::{Frame, Spool},
};
use crate::{
    model::{PipeName, SourceCode},
    store::{ComponentOf, RecordState, Store, StoredRecord},
};

/// An id's hash. At this width no two ids share one, and a million fit in little memory.
type IdHash = [u8; 16];

fn hash(id: &str) -> IdHash {
    xxh3_128(id.as_bytes()).to_le_bytes()
}

/// Whether an entry is a version or a deletion that bears on no other id.
fn is_plain(entry: &Entry) -> bool {
    let names_others =
        |intake: &Intake| !intake.matched.is_empty() || !intake.placeholders.is_empty();
    matches!(entry.action, Action::Keep { .. } | Action::Delete)
        && !entry.replaces_components
        && !entry.intake.as_deref().is_some_and(names_others)
        && ComponentOf::read(entry.envelope_id.as_deref()).is_none()
}

fn each_entry(spool: &Spool, mut visit: impl FnMut(&Entry)) -> Result<()> {
    spool.each_frame(|frame| {
        if let Frame::Chunk { entries, .. } = frame {
            entries.iter().for_each(&mut visit);
        }
        Ok(())
    })
}

/// Entries are numbered from 0 through the whole spool.
#[derive(Default)]
pub struct Winners {
    /// The ids of the plain entries that have no rival, which are most. Sorted.
    sole: Vec<IdHash>,
    /// For each other id, the number and stamp of its winning entry.
    winners: HashMap<IdHash, (u64, Option<i64>)>,
    /// Ids that failed or were skipped, and those of the stored records that others matched.
    others: HashSet<IdHash>,
    superseded: HashSet<u64>,
    /// Ids of which the delivery holds a record as well as a deletion, or several versions.
    contested: HashSet<IdHash>,
    /// The ids of stored records that go because others have taken their items.
    pub placeholders: BTreeSet<String>,
    /// For each finding aid that is delivered or deleted, the components of its winning version.
    finding_aids: BTreeMap<String, Vec<(u64, IdHash)>>,
    /// The last collection lost to a newer version, and its components lose with it.
    is_in_older_version: bool,
    pub entries: u64,
    has_bibs: bool,
    has_holdings: bool,
}

/// The first look at each of a spool's entries. Where no id comes twice, it is the only one.
#[derive(Default)]
pub struct Census(Winners);

impl Census {
    pub fn add(&mut self, entry: &Entry) {
        let Self(winners) = self;
        winners.entries += 1;
        if let Action::Keep { state, .. } = entry.action {
            winners.has_holdings |= state == RecordState::Holdings;
            winners.has_bibs |= state != RecordState::Holdings;
        }
        // Entries that are not plain are listed twice, so that their ids don't count as sole.
        if let Some(id) = entry.id.as_deref().map(hash) {
            winners.sole.extend(std::iter::repeat_n(id, if is_plain(entry) { 1 } else { 2 }));
        }
    }
}

impl Winners {
    /// `census` saves a pass, if it was taken while the whole spool was written.
    pub fn of(spool: &Spool, census: Option<Census>) -> Result<Self> {
        let read = || {
            let mut census = Census::default();
            each_entry(spool, |entry| census.add(entry)).map(|()| census)
        };
        let Census(mut winners) = census.map_or_else(read, Ok)?;
        winners.sole.par_sort_unstable();
        let (mut kept, mut at, ids) = (0, 0, &mut winners.sole);
        while let Some(&id) = ids.get(at) {
            let copies = ids[at..].iter().take_while(|other| **other == id).count();
            ids[kept] = id;
            (kept, at) = (kept + usize::from(copies == 1), at + copies);
        }
        ids.truncate(kept);
        if kept as u64 != winners.entries {
            let mut numbers = 0..;
            each_entry(spool, |entry| winners.add(numbers.next().unwrap_or_default(), entry))?;
        }
        Ok(winners)
    }

    fn is_sole(&self, id: &IdHash) -> bool {
        self.sole.binary_search(id).is_ok()
    }

    fn add(&mut self, number: u64, entry: &Entry) {
        let collection = ComponentOf::read(entry.envelope_id.as_deref());
        match collection.filter(|_| matches!(entry.provenance, Provenance::File(_))) {
            Some(_) if self.is_in_older_version => {
                self.superseded.insert(number);
            }
            Some(ComponentOf(collection)) => {
                self.add_version(number, entry);
                if let Some(components) = self.finding_aids.get_mut(collection) {
                    components.extend(entry.id.as_deref().map(|id| (number, hash(id))));
                }
            }
            None => {
                self.add_version(number, entry);
                self.is_in_older_version = entry.replaces_components && self.is_superseded(number);
                if entry.replaces_components
                    && !self.is_in_older_version
                    && let (Action::Keep { .. } | Action::Delete, Some(id)) =
                        (&entry.action, &entry.id)
                {
                    self.start_finding_aid(id);
                }
            }
        }
    }

    /// Supersedes the components of any version that came earlier in the delivery.
    fn start_finding_aid(&mut self, id: &str) {
        let earlier = self.finding_aids.insert(id.to_owned(), Vec::new());
        for (number, id) in earlier.unwrap_or_default() {
            self.superseded.insert(number);
            if self.winners.get(&id).is_some_and(|(winner, _)| *winner == number) {
                self.winners.remove(&id);
            }
        }
    }

    fn add_version(&mut self, number: u64, entry: &Entry) {
        if let Some(intake) = &entry.intake {
            self.others.extend(intake.matched.iter().map(|id| hash(id)));
            if matches!(entry.action, Action::Keep { .. }) {
                self.others.extend(intake.placeholders.iter().map(|id| hash(id)));
                self.placeholders.extend(intake.placeholders.iter().cloned());
            }
        }
        let Some(id) = entry.id.as_deref().map(hash).filter(|id| !self.is_sole(id)) else { return };
        if matches!(entry.action, Action::Fail { .. } | Action::Skip { .. }) {
            self.others.insert(id);
            return;
        }
        // A fixed failure would have replaced the stored record, whatever their stamps.
        let stamp = entry.stamp.filter(|_| !matches!(entry.provenance, Provenance::Stored));
        let loser = match self.winners.entry(id) {
            Slot::Vacant(slot) => {
                slot.insert((number, stamp));
                return;
            }
            Slot::Occupied(slot)
                if slot.get().1.zip(stamp).is_some_and(|(theirs, ours)| ours < theirs) =>
            {
                number
            }
            Slot::Occupied(mut slot) => slot.insert((number, stamp)).0,
        };
        self.superseded.insert(loser);
        self.contested.insert(id);
    }

    pub fn is_superseded(&self, number: u64) -> bool {
        self.superseded.contains(&number)
    }

    pub fn is_contested(&self, entry: &Entry) -> bool {
        entry.id.as_deref().is_some_and(|id| self.contested.contains(&hash(id)))
    }

    /// Whether a good version or a deletion of a failed entry's id comes after it.
    pub fn is_outlived(&self, number: u64, entry: &Entry) -> bool {
        let winner = entry.id.as_deref().and_then(|id| self.winners.get(&hash(id)));
        winner.is_some_and(|(winner, _)| *winner > number)
    }

    /// Whether a reload through this pipe removes a record, as it didn't speak of it at all. One
    /// of bibs alone spares another pipe's holdings records, and the other way round.
    pub fn leaves_out(&self, record: &StoredRecord, pipe: &PipeName) -> bool {
        let is_other_kind = match record.state {
            RecordState::Holdings => self.has_bibs && !self.has_holdings,
            _ => self.has_holdings && !self.has_bibs,
        };
        let is_of_failed_finding_aid = ComponentOf::read(record.envelope_id.as_deref())
            .is_some_and(|ComponentOf(id)| {
                self.others.contains(&hash(id)) && !self.finding_aids.contains_key(id)
            });
        let is_spared = (is_other_kind && record.pipe != *pipe) || is_of_failed_finding_aid;
        !(is_spared || self.mentions(record.id.source_id()))
    }

    /// Whether the delivery has anything to say of this id, if only that it failed.
    pub fn mentions(&self, id: &str) -> bool {
        let id = hash(id);
        self.is_sole(&id) || self.winners.contains_key(&id) || self.others.contains(&id)
    }

    /// The stored components that the delivery's finding aids no longer have.
    pub fn dropped_components(
        &self,
        source: &SourceCode,
        store: &mut Store,
    ) -> Result<Vec<StoredRecord>> {
        let mut dropped = Vec::new();
        for collection in self.finding_aids.keys() {
            let envelope_id = ComponentOf(collection).envelope_id();
            let stored = store.records_by_envelope(source, &[&envelope_id])?.into_iter();
            let present = stored.filter(|record| record.state.is_present());
            dropped.extend(present.filter(|record| !self.mentions(record.id.source_id())));
        }
        Ok(dropped)
    }
}
