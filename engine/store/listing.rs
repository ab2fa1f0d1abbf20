//! Lists records by when they changed, for those who harvest the catalog.

use std::time::{Duration, Instant};

use anyhow::Result;
use diesel::{dsl, prelude::*};
use jiff::Timestamp;

use super::{
    KEYS_AT_ONCE, LockMode, LockName, Store, batch_size,
    schema::{feed, records},
};
use crate::model::{HOLDINGS_PREFIX, RecordKey};

/// Long enough for most batches to commit.
const LONGEST_WAIT: Duration = Duration::from_secs(1);
/// Past this many, a scan finds a page soon enough.
const FEW_CHANGES: usize = 20_000;

pub struct Listing {
    /// Of these, the records that changed in the span of time.
    pub sources: Vec<String>,
    /// Of these, also the records that changed before it.
    pub added: Vec<String>,
    /// Of these, all records up to `last_withdrawn`.
    pub withdrawn: Vec<String>,
    pub last_withdrawn: RecordKey,
    /// In seconds since 1970. Both count.
    pub from: i64,
    pub until: i64,
}

/// `source || ''` and `changed + 0` keep the database from going by their indexes, and sorting for
/// every page.
macro_rules! listed {
    ($listing:expr) => {{
        let Listing { sources, added, withdrawn, last_withdrawn, from, until } = $listing;
        let source = records::source.concat("");
        let changed = (records::changed + 0).between(*from, *until).and(source.eq_any(sources));
        let added = source.eq_any(added).and((records::changed + 0).le(*until));
        let withdrawn = source.eq_any(withdrawn).and(records::key.le(last_withdrawn.0));
        let is_title = records::source_id.not_like(format!("{HOLDINGS_PREFIX}%"));
        records::table.filter(changed.or(added).or(withdrawn).and(is_title))
    }};
}

impl Store {
    /// In order of key, which no change alters. The first page is after 0.
    pub fn listed(
        &mut self,
        listing: &Listing,
        after: RecordKey,
        limit: i64,
    ) -> Result<Vec<RecordKey>> {
        if let Some(mut few) = self.few_listed(listing)? {
            few.retain(|key| *key > after);
            few.truncate(usize::try_from(limit)?);
            return Ok(few);
        }
        let rest = listed!(listing).filter(records::key.gt(after.0));
        let page = rest.order(records::key).limit(limit).select(records::key);
        Ok(db!(self, conn => page.load(conn))?.into_iter().map(RecordKey).collect())
    }

    pub fn count_listed(&mut self, listing: &Listing) -> Result<u64> {
        if let Some(few) = self.few_listed(listing)? {
            return Ok(few.len() as u64);
        }
        let count = listed!(listing).count();
        Ok(db!(self, conn => count.get_result::<i64>(conn))?.unsigned_abs())
    }

    /// The whole list, if the index of changes can give it more cheaply than a scan.
    fn few_listed(&mut self, listing: &Listing) -> Result<Option<Vec<RecordKey>>> {
        if !listing.added.is_empty() || !listing.withdrawn.is_empty() {
            return Ok(None);
        }
        let most = batch_size(FEW_CHANGES);
        let changed = records::table.filter(records::changed.between(listing.from, listing.until));
        let changed = changed.select(records::key).limit(most as i64 + 1);
        let changed: Vec<i64> = db!(self, conn => changed.load(conn))?;
        if changed.len() > most {
            return Ok(None);
        }
        let mut keys: Vec<i64> = Vec::new();
        for changed in changed.chunks(KEYS_AT_ONCE) {
            let listed = listed!(listing).filter(records::key.eq_any(changed)).select(records::key);
            keys.extend(db!(self, conn => listed.load::<i64>(conn))?);
        }
        keys.sort_unstable();
        Ok(Some(keys.into_iter().map(RecordKey).collect()))
    }

    pub fn earliest_change(&mut self) -> Result<Option<Timestamp>> {
        let earliest = records::table.select(dsl::min(records::changed));
        let second: Option<i64> = db!(self, conn => earliest.first(conn))?;
        Ok(second.map(Timestamp::from_second).transpose()?)
    }

    /// A time such that every change that can't be seen yet will be dated then or later.
    ///
    /// A change is dated before it commits, so while one is being written "now" is too late. Since
    /// writers take turns, it began after the last change that can be seen.
    pub fn settled_time(&mut self) -> Result<Timestamp> {
        let start = Instant::now();
        while start.elapsed() < LONGEST_WAIT {
            let now = Timestamp::now();
            if self.try_lock(&LockName::Groups, LockMode::Exclusive)? {
                self.unlock(&LockName::Groups)?;
                return Ok(Timestamp::from_second(now.as_second())?);
            }
            std::thread::sleep(LONGEST_WAIT / 50);
        }
        let last = feed::table.order(feed::position.desc()).select(feed::at);
        let second: Option<i64> = db!(self, conn => last.first(conn)).optional()?;
        Ok(Timestamp::from_second(second.unwrap_or(0))?)
    }
}
