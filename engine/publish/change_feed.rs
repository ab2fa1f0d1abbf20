//! Follows the change feed, turning it into merged titles to put and ids to remove.
//!
//! The feed says only what to look at again, and each look sees the catalog as it is then. So a
//! step can be repeated safely, and no read needs to stay open while a destination works: whatever
//! changes meanwhile is further on in the feed.

use std::{
    collections::BTreeSet,
    sync::atomic::{AtomicBool, Ordering},
};

use anyhow::Result;
use foldhash::HashSet;
use serde::{Deserialize, Serialize};

use super::{CatalogRecord, Title};
use crate::{
    matching::Matching,
    model::{DedupId, Fingerprint, RecordKey},
    store::{Counter, FeedKind, FeedPosition, RecordState, Store},
};

const PAGE_SIZE: usize = 1000;
/// An interruption repeats at most this many entries. It is large, since one run lists a record
/// up to three times: when it is stored, merged, and put in a work.
const FEED_ENTRIES_PER_COMMIT: i64 = 500;

/// How far through the change feed a destination is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Bookmark {
    position: i64,
    /// The hash of the feed entry at that position. It differs in a restored or recreated catalog.
    entry: Option<Fingerprint>,
    /// The hash of the settings that shape the documents.
    basis: Fingerprint,
}

impl Bookmark {
    fn at(position: FeedPosition, basis: Fingerprint, store: &mut Store) -> Result<Self> {
        Ok(Self { position: position.0, entry: store.feed_fingerprint(position)?, basis })
    }

    pub fn position(&self) -> i64 {
        self.position
    }

    pub fn is_behind(&self, store: &mut Store) -> Result<bool> {
        Ok(*self != Self::at(store.feed_end()?, self.basis, store)?)
    }
}

#[derive(Default)]
pub struct Changes {
    pub put: Vec<Title>,
    /// Ids of titles that no longer exist. A destination may never have had them.
    pub remove: Vec<String>,
}

pub trait Destination {
    /// Every title is about to be sent. Any other must be gone after the next `commit`.
    fn begin_full_load(&mut self, store: &mut Store) -> Result<()>;

    fn apply(&mut self, changes: Changes, store: &mut Store) -> Result<()>;

    /// Makes the applied changes durable, and then saves the bookmark.
    fn commit(&mut self, bookmark: Bookmark, store: &mut Store) -> Result<()>;
}

/// The error returned when publishing is asked to stop.
#[derive(Debug, thiserror::Error)]
#[error("stopped before the end; next time, publishing continues from here")]
pub struct Stopped;

pub fn fail_if_stopping(stop: &AtomicBool) -> Result<()> {
    if stop.load(Ordering::Relaxed) { Err(Stopped.into()) } else { Ok(()) }
}

pub struct FeedReader<'a> {
    pub matching: &'a Matching,
    /// The hash of the destination's own settings.
    pub settings: Fingerprint,
    pub stop: &'a AtomicBool,
}

impl FeedReader<'_> {
    fn basis(&self) -> Fingerprint {
        self.settings.and(self.matching.merge_fingerprint().0.to_le_bytes())
    }

    pub fn is_up_to_date(&self, bookmark: Option<Bookmark>, store: &mut Store) -> Result<bool> {
        Ok(bookmark == Some(Bookmark::at(store.feed_end()?, self.basis(), store)?))
    }

    /// Brings a destination up to date. Without a valid bookmark, it gets every title.
    pub fn catch_up(
        &self,
        bookmark: Option<Bookmark>,
        destination: &mut dyn Destination,
        store: &mut Store,
    ) -> Result<()> {
        let (basis, end) = (self.basis(), store.feed_end()?);
        let mut position = FeedPosition(bookmark.map_or(0, |bookmark| bookmark.position));
        if bookmark != Some(Bookmark::at(position, basis, store)?) {
            let bookmark = Bookmark::at(end, basis, store)?;
            destination.begin_full_load(store)?;
            let keys = (1..=store.counter(Counter::Record)?).map(RecordKey);
            self.titles(keys, store, &mut |changes, store| {
                destination.apply(Changes { remove: Vec::new(), ..changes }, store)
            })?;
            return destination.commit(bookmark, store);
        }
        while position < end {
            let changed = ChangedIds::after(position, FEED_ENTRIES_PER_COMMIT, store)?;
            anyhow::ensure!(changed.end > position, "the change feed is damaged");
            position = changed.end;
            self.changes(changed, store, &mut |changes, store| destination.apply(changes, store))?;
            destination.commit(Bookmark::at(position, basis, store)?, store)?;
        }
        Ok(())
    }

    /// Calls `take` with the current state of each changed title, a page at a time.
    pub fn changes(
        &self,
        ChangedIds { mut records, groups, .. }: ChangedIds,
        store: &mut Store,
        take: &mut dyn FnMut(Changes, &mut Store) -> Result<()>,
    ) -> Result<()> {
        for groups in Vec::from_iter(groups).chunks(PAGE_SIZE) {
            let members = store.group_members(groups)?;
            records.extend(members.values().flatten());
            let ended = groups.iter().filter(|group| !members.contains_key(group));
            let remove = Vec::from_iter(ended.map(DedupId::to_string));
            take(Changes { remove, ..Changes::default() }, store)?;
        }
        self.titles(records.into_iter(), store, take)
    }

    fn titles(
        &self,
        mut keys: impl Iterator<Item = RecordKey>,
        store: &mut Store,
        take: &mut dyn FnMut(Changes, &mut Store) -> Result<()>,
    ) -> Result<()> {
        let mut seen_groups = HashSet::default();
        loop {
            let page = Vec::from_iter(keys.by_ref().take(PAGE_SIZE));
            if page.is_empty() {
                return Ok(());
            }
            fail_if_stopping(self.stop)?;
            let changes = store.read(|store| {
                let stored = store.records_by_key(&page)?;
                let live = CatalogRecord::load(&stored, store)?;
                let lone = live.iter().filter(|record| record.dedup_id.is_none());
                let lone = HashSet::from_iter(lone.map(|record| record.key));
                let gone = stored
                    .iter()
                    .filter(|record| !lone.contains(&record.key) && !record.id.is_of_holdings());
                Ok(Changes {
                    remove: gone.map(|record| record.id.to_string()).collect(),
                    put: Title::of(live, &mut seen_groups, self.matching, store)?,
                })
            })?;
            take(changes, store)?;
        }
    }
}

/// Lists the id of every title, without reading any record's content.
#[derive(Default)]
pub struct TitleIds {
    /// Whether the ids of each group's members are listed too.
    pub has_members: bool,
    last_key: i64,
    seen_groups: HashSet<DedupId>,
}

impl TitleIds {
    /// No page is empty.
    pub fn next_page(&mut self, store: &mut Store) -> Result<Option<Vec<String>>> {
        let (end, mut ids) = (store.counter(Counter::Record)?, Vec::new());
        while ids.is_empty() && self.last_key < end {
            let keys = Vec::from_iter((self.last_key + 1..).take(PAGE_SIZE).map(RecordKey));
            self.last_key += PAGE_SIZE as i64;
            let (records, placements) = (store.records_by_key(&keys)?, store.placements(&keys)?);
            for record in records.iter().filter(|record| record.state == RecordState::Live) {
                let group = placements.get(&record.key).and_then(|placement| placement.dedup);
                ids.extend(
                    group.filter(|it| self.seen_groups.insert(*it)).map(|it| it.to_string()),
                );
                if group.is_none() || self.has_members {
                    ids.push(record.id.to_string());
                }
            }
        }
        Ok(Some(ids).filter(|ids| !ids.is_empty()))
    }
}

/// The records and groups listed in a range of the feed.
#[derive(Default)]
pub struct ChangedIds {
    pub records: BTreeSet<RecordKey>,
    groups: BTreeSet<DedupId>,
    end: FeedPosition,
}

impl ChangedIds {
    pub fn of_records(keys: impl IntoIterator<Item = RecordKey>) -> Self {
        Self { records: keys.into_iter().collect(), ..Self::default() }
    }

    pub fn after(position: FeedPosition, entries: i64, store: &mut Store) -> Result<Self> {
        let mut changed = Self { end: position, ..Self::default() };
        for entry in store.feed_after(position, entries)? {
            changed.end = entry.position;
            match entry.kind {
                FeedKind::Record => changed.records.extend(entry.ids.into_iter().map(RecordKey)),
                FeedKind::Group => changed.groups.extend(entry.ids.into_iter().map(DedupId)),
                // A title shows only its own place in a work, and that is fed as a record's change.
                FeedKind::Work => {}
            }
        }
        Ok(changed)
    }
}
