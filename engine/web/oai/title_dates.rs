//! When each title last changed. Only the change feed knows that of a merge or a split.

use anyhow::Result;

use crate::{
    model::{DedupId, Fingerprint, RecordKey},
    store::{FeedKind, FeedPosition, Store},
};

const ENTRIES_AT_ONCE: i64 = 100;

/// What is or once was a title. Lists go through the records and then the groups, each by number.
#[derive(Clone, Copy)]
pub enum TitleKey {
    Record(RecordKey),
    Group(DedupId),
}

impl TitleKey {
    /// A resumption token has one number for both, which is negative for a group.
    pub fn position(self) -> i64 {
        match self {
            Self::Record(key) => key.0,
            Self::Group(group) => -group.0,
        }
    }
}

/// Kept in memory, and brought up to date for each request.
#[derive(Default)]
pub struct TitleDates {
    position: FeedPosition,
    /// Of the entry at that position. It differs in a restored catalog.
    entry: Option<Fingerprint>,
    /// Seconds since 1970 by number, with 0 for a number that is not in the feed.
    records: Vec<i64>,
    groups: Vec<i64>,
}

fn note(dates: &mut Vec<i64>, numbers: impl IntoIterator<Item = i64>, at: i64) {
    for number in numbers.into_iter().filter_map(|number| usize::try_from(number).ok()) {
        dates.resize(dates.len().max(number + 1), 0);
        dates[number] = dates[number].max(at);
    }
}

impl TitleDates {
    pub fn catch_up(&mut self, store: &mut Store) -> Result<()> {
        if store.feed_fingerprint(self.position)? != self.entry {
            *self = Self::default();
        }
        let (mut position, end) = (self.position, store.feed_end()?);
        while position < end {
            let entries = store.feed_after(position, ENTRIES_AT_ONCE)?;
            position = entries.last().map_or(end, |entry| entry.position);
            for entry in entries {
                match entry.kind {
                    FeedKind::Record => {
                        // A member that has left its group since then is listed with that group.
                        let keys = Vec::from_iter(entry.ids.iter().copied().map(RecordKey));
                        let groups =
                            store.placements(&keys)?.into_values().filter_map(|it| it.dedup);
                        note(&mut self.groups, groups.map(|group| group.0), entry.at);
                        note(&mut self.records, entry.ids, entry.at);
                    }
                    FeedKind::Group => note(&mut self.groups, entry.ids, entry.at),
                    FeedKind::Work => {}
                }
            }
        }
        (self.entry, self.position) = (store.feed_fingerprint(position)?, position);
        Ok(())
    }

    pub fn of(&self, key: TitleKey) -> Option<i64> {
        let (dates, number) = match key {
            TitleKey::Record(key) => (&self.records, key.0),
            TitleKey::Group(group) => (&self.groups, group.0),
        };
        dates.get(usize::try_from(number).ok()?).copied().filter(|date| *date != 0)
    }

    /// The keys after a position in the list.
    pub fn after(&self, position: i64) -> impl Iterator<Item = TitleKey> + use<> {
        let (last_record, last_group) = match position {
            0.. => (position, 0),
            _ => (i64::MAX, position.saturating_neg()),
        };
        let rest = |last: i64, dates: &Vec<i64>| last.saturating_add(1)..dates.len() as i64;
        let records = rest(last_record, &self.records).map(|it| TitleKey::Record(RecordKey(it)));
        records.chain(rest(last_group, &self.groups).map(|it| TitleKey::Group(DedupId(it))))
    }
}
