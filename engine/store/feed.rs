//! The change feed: what was altered, in the order of the transactions that did it.

use anyhow::{Context, Result};
use diesel::prelude::*;
use jiff::Timestamp;

use super::{Counter, Store, schema::feed};
use crate::model::Fingerprint;

/// Keeps one entry a small read, however large the transaction.
const IDS_IN_AN_ENTRY: usize = 5000;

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
        let query = feed::table.find(position.0).select((feed::at, feed::ids));
        let row: Option<(i64, Vec<u8>)> = db!(self, conn => query.first(conn)).optional()?;
        Ok(row.map(|(at, ids)| Fingerprint::of(ids).and(at.to_le_bytes())))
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
