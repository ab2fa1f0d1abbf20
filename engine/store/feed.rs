//! The change feed: what was altered, in the order of the transactions that did it.

use anyhow::{Context, Result};
use diesel::prelude::*;
use jiff::Timestamp;

use super::{Counter, Store, batch_size, schema::feed};
use crate::model::Fingerprint;

/// Keeps one entry a small read, however large the transaction.
const IDS_IN_AN_ENTRY: usize = 5000;
/// A first load lists about three ids for each record.
const IDS_FOR_A_RECORD: i64 = 6;
const IDS_WORTH_COMPACTING: usize = if cfg!(test) { 10 } else { 100_000 };
const ENTRIES_AT_ONCE: i64 = if cfg!(test) { 7 } else { 200 };

/// What an entry's ids are. The numbers are stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::FromRepr)]
#[repr(i32)]
pub enum FeedKind {
    Record = 0,
    Group = 1,
    Work = 2,
}

/// The last entry that a reader has seen. The default is before the first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct FeedPosition(pub i64);

pub struct FeedEntry {
    pub position: FeedPosition,
    pub kind: FeedKind,
    /// In seconds since 1970.
    pub at: i64,
    pub ids: Vec<i64>,
}

impl Store {
    /// Notes changes. Call it in the transaction that makes them.
    pub fn feed(&mut self, kind: FeedKind, ids: &[i64]) -> Result<()> {
        for ids in ids.chunks(IDS_IN_AN_ENTRY) {
            self.take_numbers(Counter::FeedIds, ids.len())?;
            let row = (
                feed::position.eq(self.take_numbers(Counter::Feed, 1)?),
                feed::kind.eq(kind as i32),
                feed::at.eq(Timestamp::now().as_second()),
                feed::ids.eq(postcard::to_stdvec(ids)?),
            );
            db!(self, conn => diesel::insert_into(feed::table).values(&row).execute(conn))?;
        }
        Ok(())
    }

    pub fn feed_end(&mut self) -> Result<FeedPosition> {
        self.counter(Counter::Feed).map(FeedPosition)
    }

    /// Tells the entry at a position from one that another catalog has there.
    pub fn feed_fingerprint(&mut self, position: FeedPosition) -> Result<Option<Fingerprint>> {
        let query = feed::table.find(position.0).select((feed::at, feed::ids, feed::fingerprint));
        let row: Option<(i64, Vec<u8>, Option<i64>)> =
            db!(self, conn => query.first(conn)).optional()?;
        Ok(row.map(|(at, ids, kept)| {
            kept.map_or_else(|| Fingerprint::of(ids).and(at.to_le_bytes()), Fingerprint)
        }))
    }

    /// Once the feed has grown enough, keeps each id in its last entry alone. Readers look at what
    /// an id stands for now, so one at any position still learns of every change after it.
    pub fn compact_feed(&mut self) -> Result<()> {
        let added = self.counter(Counter::FeedIds)? - self.counter(Counter::FeedIdsCompacted)?;
        let allowed = self.counter(Counter::Record)? * IDS_FOR_A_RECORD;
        if added <= allowed.max(batch_size(IDS_WORTH_COMPACTING) as i64) {
            return Ok(());
        }
        let mut is_listed: [Vec<bool>; 3] = Default::default();
        let mut end = self.feed_end()?.0;
        while end > 0 {
            let start = (end - ENTRIES_AT_ONCE).max(0);
            let mut entries = self.feed_after(FeedPosition(start), end - start)?;
            entries.reverse();
            entries.retain_mut(|FeedEntry { kind, ids, .. }| {
                let (is_listed, before) = (&mut is_listed[*kind as usize], ids.len());
                let room = ids.iter().max().map_or(0, |&last| last as usize + 1);
                is_listed.resize(is_listed.len().max(room), false);
                ids.retain(|&id| !std::mem::replace(&mut is_listed[id as usize], true));
                ids.len() < before
            });
            if !entries.is_empty() {
                self.write(|store| entries.iter().try_for_each(|entry| store.shorten(entry)))?;
            }
            end = start;
        }
        self.write(|store| {
            let left =
                store.counter(Counter::FeedIds)? - store.counter(Counter::FeedIdsCompacted)?;
            store.take_numbers(Counter::FeedIdsCompacted, usize::try_from(left)?).map(drop)
        })
    }

    fn shorten(&mut self, entry: &FeedEntry) -> Result<()> {
        let fingerprint = self.feed_fingerprint(entry.position)?.map(|it| it.0);
        let row =
            (feed::ids.eq(postcard::to_stdvec(&entry.ids)?), feed::fingerprint.eq(fingerprint));
        db!(self, conn => diesel::update(feed::table.find(entry.position.0)).set(row).execute(conn))?;
        Ok(())
    }

    /// The position just before the first change made at or after a time.
    pub fn feed_before(&mut self, time: Timestamp) -> Result<FeedPosition> {
        let query = feed::table.filter(feed::at.ge(time.as_second()));
        let query = query.select(diesel::dsl::min(feed::position));
        match db!(self, conn => query.first::<Option<i64>>(conn))? {
            Some(first) => Ok(FeedPosition(first - 1)),
            None => self.feed_end(),
        }
    }

    pub fn feed_after(&mut self, position: FeedPosition, limit: i64) -> Result<Vec<FeedEntry>> {
        let query = feed::table
            .filter(feed::position.gt(position.0))
            .order(feed::position)
            .limit(limit)
            .select((feed::position, feed::kind, feed::at, feed::ids));
        let rows: Vec<(i64, i32, i64, Vec<u8>)> = db!(self, conn => query.load(conn))?;
        rows.into_iter()
            .map(|(position, kind, at, ids)| {
                let kind = FeedKind::from_repr(kind).context("the change feed is damaged")?;
                Ok(FeedEntry {
                    position: FeedPosition(position),
                    kind,
                    at,
                    ids: postcard::from_bytes(&ids)?,
                })
            })
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::store::testing;

    /// A position's fingerprint, and the kinds and ids that a reader would learn from there.
    type View = (Option<Fingerprint>, BTreeSet<(i32, i64)>);

    fn views(store: &mut Store) -> Vec<View> {
        let positions = (0..=store.feed_end().unwrap().0).map(FeedPosition);
        let view = |position| {
            let entries = store.feed_after(position, i64::MAX).unwrap().into_iter();
            let ids = entries.flat_map(|it| it.ids.into_iter().map(move |id| (it.kind as i32, id)));
            (store.feed_fingerprint(position).unwrap(), ids.collect())
        };
        positions.map(view).collect()
    }

    fn compacting_changes_nothing_for_any_reader(store: &mut Store) {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..3 {
            for _ in 0..20 {
                let kind = FeedKind::from_repr(random.i32(0..3)).unwrap();
                store.feed(kind, &[(); 5].map(|()| random.i64(1..30))).unwrap();
            }
            let before = views(store);
            store.compact_feed().unwrap();
            assert_eq!(views(store), before);
            let entries = store.feed_after(FeedPosition(0), i64::MAX).unwrap();
            assert_eq!(entries.iter().map(|it| it.ids.len()).sum::<usize>(), before[0].1.len());
        }
    }

    #[test]
    fn compacting_keeps_each_id_once() {
        compacting_changes_nothing_for_any_reader(&mut testing::sqlite().0);
    }

    #[test]
    #[ignore = "needs a PostgreSQL server"]
    fn compacting_keeps_each_id_once_on_postgres() {
        compacting_changes_nothing_for_any_reader(&mut testing::postgres());
    }
}
