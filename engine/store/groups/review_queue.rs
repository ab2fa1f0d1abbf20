//! The review queue's pairs.

use anyhow::Result;
use diesel::prelude::*;
use foldhash::HashSet;
use jiff::Timestamp;

use super::numbers;
use crate::{
    model::{RecordKey, SourceCode},
    store::Store,
};

diesel::table! {
    review_queue (a, b) {
        a -> BigInt,
        b -> BigInt,
        source_a -> Text,
        source_b -> Text,
        points -> Integer,
        is_merged -> Bool,
        records -> BigInt,
        harm -> BigInt,
        found -> BigInt,
    }
}

/// A weak match that holds a group together, or the best pair across two that stay apart.
#[derive(Clone, Debug, PartialEq, Eq, Insertable, Queryable)]
#[diesel(table_name = review_queue, treat_none_as_default_value = false)]
pub struct QueuedPair {
    pub a: i64,
    pub b: i64,
    pub source_a: String,
    pub source_b: String,
    pub points: i32,
    pub is_merged: bool,
    pub records: i64,
    pub harm: i64,
    /// When it entered the queue, in microseconds since 1970.
    pub found: i64,
}

impl QueuedPair {
    pub fn keys(&self) -> [RecordKey; 2] {
        [RecordKey(self.a), RecordKey(self.b)]
    }
}

#[derive(Clone)]
pub struct QueueFilter {
    /// Either record is from one of these.
    pub sources: Vec<SourceCode>,
    pub since: Option<Timestamp>,
    pub is_merged: Option<bool>,
}

#[derive(Clone, Copy)]
pub enum QueueOrder {
    MostHarmful,
    FewestPoints,
    MostPoints,
}

impl QueueFilter {
    pub fn admits(&self, pair: &QueuedPair) -> bool {
        self.sources.iter().any(|source| **source == pair.source_a || **source == pair.source_b)
            && pair.found >= self.since()
            && self.is_merged.is_none_or(|is_merged| is_merged == pair.is_merged)
    }

    fn since(&self) -> i64 {
        self.since.map_or(i64::MIN, |since| since.as_microsecond())
    }
}

macro_rules! filtered {
    ($filter:expr) => {{
        let sources = Vec::from_iter($filter.sources.iter().map(|source| &**source));
        let kinds = $filter.is_merged.map_or(vec![true, false], |is_merged| vec![is_merged]);
        review_queue::table
            .filter(
                review_queue::source_a
                    .eq_any(sources.clone())
                    .or(review_queue::source_b.eq_any(sources)),
            )
            .filter(review_queue::found.ge($filter.since()))
            .filter(review_queue::is_merged.eq_any(kinds))
    }};
}

impl Store {
    pub fn queued_pairs(
        &mut self,
        filter: &QueueFilter,
        order: QueueOrder,
        skip: usize,
        limit: usize,
    ) -> Result<Vec<QueuedPair>> {
        use review_queue::{a, b, harm, points};
        let page = filtered!(filter).limit(limit.try_into()?).offset(skip.try_into()?);
        Ok(db!(self, conn => match order {
            QueueOrder::MostHarmful => page.order((harm.desc(), a, b)).load(conn),
            QueueOrder::FewestPoints => page.order((points, a, b)).load(conn),
            QueueOrder::MostPoints => page.order((points.desc(), a, b)).load(conn),
        })?)
    }

    pub fn count_queued_pairs(&mut self, filter: &QueueFilter) -> Result<u64> {
        let query = filtered!(filter).count();
        Ok(db!(self, conn => query.get_result::<i64>(conn))?.unsigned_abs())
    }

    /// Those that have any of these records, in order of their keys.
    pub fn queued_pairs_of(&mut self, keys: &[RecordKey]) -> Result<Vec<QueuedPair>> {
        let mut pairs: Vec<QueuedPair> = Vec::new();
        for_numbers!(review_queue::a, numbers(keys), among => {
            pairs.extend(db!(self, conn => review_queue::table.filter(among).load::<QueuedPair>(conn))?)
        });
        for_numbers!(review_queue::b, numbers(keys), among => {
            pairs.extend(db!(self, conn => review_queue::table.filter(among).load::<QueuedPair>(conn))?)
        });
        pairs.sort_unstable_by_key(QueuedPair::keys);
        pairs.dedup_by_key(|pair| pair.keys());
        Ok(pairs)
    }

    /// Puts `pairs` in place of those that have any of these records. A pair that was there
    /// already keeps the time when it was found.
    pub fn replace_queued_pairs(
        &mut self,
        keys: &[RecordKey],
        mut pairs: Vec<QueuedPair>,
    ) -> Result<()> {
        let old = self.queued_pairs_of(keys)?;
        for pair in &mut pairs {
            if let Ok(at) = old.binary_search_by_key(&pair.keys(), QueuedPair::keys)
                && old[at].is_merged == pair.is_merged
            {
                pair.found = old[at].found;
            }
        }
        let replaced: HashSet<i64> = old.iter().flat_map(|pair| [pair.a, pair.b]).collect();
        let replaced = Vec::from_iter(numbers(keys).filter(|key| replaced.contains(key)));
        for_numbers!(review_queue::a, replaced.iter().copied(), among => {
            db!(self, conn => diesel::delete(review_queue::table.filter(among)).execute(conn))?
        });
        for_numbers!(review_queue::b, replaced.iter().copied(), among => {
            db!(self, conn => diesel::delete(review_queue::table.filter(among)).execute(conn))?
        });
        pairs.sort_unstable_by_key(QueuedPair::keys);
        Ok(insert_all!(self, review_queue::table, pairs)?)
    }
}
