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
    store::{Counter, FeedKind, FeedPosition, Store},
};

const RECORDS_IN_A_PAGE: usize = 1000;
/// A step is what an interruption can cost. It takes in many entries, since one run names a record
/// up to three times: when it is stored, merged, and put in a work.
const ENTRIES_IN_A_STEP: i64 = 500;

/// How far a destination has got.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Bookmark {
    position: i64,
    /// Of the feed's entry there. In a catalog that was restored or made anew, it differs.
    entry: Option<Fingerprint>,
    /// Of all besides the catalog that shapes the documents.
    basis: Fingerprint,
}

impl Bookmark {
    fn at(position: FeedPosition, basis: Fingerprint, store: &mut Store) -> Result<Self> {
        Ok(Self { position: position.0, entry: store.feed_fingerprint(position)?, basis })
    }

    pub fn is_behind(&self, store: &mut Store) -> Result<bool> {
        Ok(*self != Self::at(store.feed_end()?, self.basis, store)?)
    }
}

#[derive(Default)]
pub struct Changes {
    pub put: Vec<Title>,
    /// Ids that name no title now. A destination may never have had them.
    pub remove: Vec<String>,
}

pub trait Destination {
    /// Every title is about to come. Those that don't must be gone after the next `settle`.
    fn start_over(&mut self) -> Result<()>;

    fn take(&mut self, changes: Changes, store: &mut Store) -> Result<()>;

    /// Makes all that was taken last, and then keeps the bookmark.
    fn settle(&mut self, bookmark: Bookmark, store: &mut Store) -> Result<()>;
}

/// The end of work that was asked to stop.
#[derive(Debug, thiserror::Error)]
#[error("stopped before the end; the next time goes on from what was finished")]
pub struct Stopped;

pub fn unless_stopped(stop: &AtomicBool) -> Result<()> {
    if stop.load(Ordering::Relaxed) { Err(Stopped.into()) } else { Ok(()) }
}

pub struct Follower<'a> {
    pub matching: &'a Matching,
    /// Of the destination's own settings.
    pub settings: Fingerprint,
    pub stop: &'a AtomicBool,
}

impl Follower<'_> {
    fn basis(&self) -> Fingerprint {
        self.settings.and(self.matching.merge_fingerprint().0.to_le_bytes())
    }

    pub fn is_up_to_date(&self, bookmark: Option<Bookmark>, store: &mut Store) -> Result<bool> {
        Ok(bookmark == Some(Bookmark::at(store.feed_end()?, self.basis(), store)?))
    }

    /// Brings a destination up to date. With no bookmark that still holds, it gets everything.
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
            destination.start_over()?;
            let keys = (1..=store.counter(Counter::Record)?).map(RecordKey);
            self.titles(keys, store, &mut |changes, store| {
                destination.take(Changes { remove: Vec::new(), ..changes }, store)
            })?;
            return destination.settle(bookmark, store);
        }
        while position < end {
            let altered = Altered::after(position, ENTRIES_IN_A_STEP, store)?;
            anyhow::ensure!(altered.end > position, "the change feed is damaged");
            position = altered.end;
            self.changes(altered, store, &mut |changes, store| destination.take(changes, store))?;
            destination.settle(Bookmark::at(position, basis, store)?, store)?;
        }
        Ok(())
    }

    /// Calls `take` with what has become of all that was altered, a page at a time.
    pub fn changes(
        &self,
        Altered { mut records, groups, .. }: Altered,
        store: &mut Store,
        take: &mut dyn FnMut(Changes, &mut Store) -> Result<()>,
    ) -> Result<()> {
        for groups in Vec::from_iter(groups).chunks(RECORDS_IN_A_PAGE) {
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
        let mut given = HashSet::default();
        loop {
            let page = Vec::from_iter(keys.by_ref().take(RECORDS_IN_A_PAGE));
            if page.is_empty() {
                return Ok(());
            }
            unless_stopped(self.stop)?;
            let changes = store.read(|store| {
                let stored = store.records_by_key(&page)?;
                let live = CatalogRecord::load(&stored, store)?;
                let lone = live.iter().filter(|record| record.dedup_id.is_none());
                let lone = HashSet::from_iter(lone.map(|record| record.key));
                let gone = stored.iter().filter(|record| !lone.contains(&record.key));
                Ok(Changes {
                    remove: gone.map(|record| record.id.to_string()).collect(),
                    put: Title::of(live, &mut given, self.matching, store)?,
                })
            })?;
            take(changes, store)?;
        }
    }
}

/// What a stretch of the feed names.
#[derive(Default)]
pub struct Altered {
    pub records: BTreeSet<RecordKey>,
    groups: BTreeSet<DedupId>,
    end: FeedPosition,
}

impl Altered {
    pub fn of_records(keys: impl IntoIterator<Item = RecordKey>) -> Self {
        Self { records: keys.into_iter().collect(), ..Self::default() }
    }

    pub fn after(position: FeedPosition, entries: i64, store: &mut Store) -> Result<Self> {
        let mut altered = Self { end: position, ..Self::default() };
        for entry in store.feed_after(position, entries)? {
            altered.end = entry.position;
            match entry.kind {
                FeedKind::Record => altered.records.extend(entry.ids.into_iter().map(RecordKey)),
                FeedKind::Group => altered.groups.extend(entry.ids.into_iter().map(DedupId)),
                // A title shows only its own place in a work, and that is fed as a record's change.
                FeedKind::Work => {}
            }
        }
        Ok(altered)
    }
}
