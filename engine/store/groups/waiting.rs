//! What waits for dedup or FRBR: changed records, and unchanged ones to match again.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use diesel::{
    prelude::*,
    sql_types::{Integer, Nullable, Text},
};
use serde::Serialize;

use super::{
    StoredVector, numbers,
    schema::{match_changes as changes, match_queue as queue, match_vectors as vectors},
};
use crate::{
    model::{Level, RecordKey, SourceCode},
    store::{Store, schema::records},
};

/// How many of a source's records wait for each stage.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Waiting {
    pub dedup: u64,
    pub frbr: u64,
}

#[derive(Clone, Copy, Debug)]
pub struct Change {
    pub key: RecordKey,
    /// The level has not met this record before.
    pub is_new: bool,
}

#[derive(Insertable)]
#[diesel(table_name = changes, treat_none_as_default_value = false)]
pub(super) struct NewChange<'a> {
    level: i32,
    key: i64,
    source: Option<&'a str>,
    previous: Option<&'a [u8]>,
}

impl<'a> NewChange<'a> {
    pub fn new(
        level: Level,
        key: RecordKey,
        source: Option<&'a str>,
        previous: Option<&'a StoredVector>,
    ) -> Self {
        Self { level: level as i32, key: key.0, source, previous: previous.map(|v| &v.vector[..]) }
    }
}

/// A level's backlog is kept in its queue's table, under this number.
fn backlog_of(level: Level) -> i32 {
    (Level::BOTH.len() + level as usize) as i32
}

/// The part of a level's backlog that is one source's. The slash is the character after the dot.
macro_rules! backlog_in {
    ($source:expr, $level:expr) => {
        queue::table
            .filter(queue::level.eq(backlog_of($level)))
            .inner_join(vectors::table.on(vectors::key.eq(queue::key)))
            .filter(vectors::id.gt(format!("{}.", $source)))
            .filter(vectors::id.lt(format!("{}/", $source)))
    };
}

impl Store {
    /// A record that waits already keeps its row, which has the vector that is in the key index.
    pub(super) fn note_changes(
        &mut self,
        level: Level,
        mut rows: Vec<NewChange<'_>>,
    ) -> Result<()> {
        let mut noted = foldhash::HashSet::<i64>::default();
        let of_level = changes::table.filter(changes::level.eq(level as i32)).select(changes::key);
        for_numbers!(changes::key, rows.iter().map(|row| row.key), among => {
            noted.extend(db!(self, conn => of_level.filter(among).load::<i64>(conn))?)
        });
        rows.retain(|row| !noted.contains(&row.key));
        rows.sort_unstable_by_key(|row| row.key);
        Ok(insert_all!(self, changes::table, rows)?)
    }

    /// As `note_changes`, and quicker, for records whose stored vector is their first.
    pub(super) fn note_arrivals(
        &mut self,
        level: Level,
        source: &str,
        keys: &[RecordKey],
    ) -> Result<()> {
        for_numbers!(vectors::key, numbers(keys), among => {
            let row = ((level as i32).into_sql::<Integer>(), vectors::key, Some(source).into_sql::<Nullable<Text>>());
            let insert = diesel::insert_into(changes::table).values(vectors::table.filter(among).select(row));
            let insert = insert.into_columns((changes::level, changes::key, changes::source));
            db!(self, conn => insert.on_conflict_do_nothing().execute(conn))?
        });
        Ok(())
    }

    /// The next run of any source takes these records' keys out of the index.
    pub(super) fn note_departures(
        &mut self,
        level: Level,
        leaving: &[&StoredVector],
    ) -> Result<()> {
        let rows =
            leaving.iter().map(|&vector| NewChange::new(level, vector.key, None, Some(vector)));
        self.note_changes(level, rows.collect())?;
        let of_level = changes::table.filter(changes::level.eq(level as i32));
        for_numbers!(changes::key, leaving.iter().map(|vector| vector.key.0), among => {
            let never_met = of_level.filter(among).filter(changes::previous.is_null());
            db!(self, conn => diesel::delete(never_met).execute(conn))?
        });
        for_numbers!(changes::key, leaving.iter().map(|vector| vector.key.0), among => {
            let held = of_level.filter(among).filter(changes::source.is_not_null());
            db!(self, conn => diesel::update(held).set(changes::source.eq(None::<&str>)).execute(conn))?
        });
        Ok(())
    }

    /// The changes that a run of `source` takes in, or all of them, in order of key.
    pub fn changes(&mut self, level: Level, source: Option<&SourceCode>) -> Result<Vec<Change>> {
        let all = changes::table.filter(changes::level.eq(level as i32)).order(changes::key);
        let all = all.select((changes::key, changes::previous.is_null()));
        let rows: Vec<(i64, bool)> = match source {
            None => db!(self, conn => all.load(conn))?,
            Some(source) => {
                let taken = changes::source.eq(&**source).or(changes::source.is_null());
                db!(self, conn => all.filter(taken).load(conn))?
            }
        };
        Ok(rows.into_iter().map(|(key, is_new)| Change { key: RecordKey(key), is_new }).collect())
    }

    /// For those of the records that wait, the vector that the level last took in, if any.
    pub fn previous_vectors(
        &mut self,
        level: Level,
        keys: &[RecordKey],
    ) -> Result<Vec<(RecordKey, Option<Vec<u8>>)>> {
        let of_level = changes::table.filter(changes::level.eq(level as i32));
        if keys.is_empty()
            || !db!(self, conn => diesel::select(diesel::dsl::exists(of_level)).get_result::<bool>(conn))?
        {
            return Ok(Vec::new());
        }
        let of_level = of_level.select((changes::key, changes::previous));
        let mut rows: Vec<(i64, Option<Vec<u8>>)> = Vec::new();
        for_numbers!(changes::key, numbers(keys), among => {
            rows.extend(db!(self, conn => of_level.filter(among).load(conn))?)
        });
        Ok(rows.into_iter().map(|(key, previous)| (RecordKey(key), previous)).collect())
    }

    /// Ends the wait of these changed records, and of all the unchanged ones.
    pub fn dequeue(&mut self, level: Level, changed: &[RecordKey]) -> Result<()> {
        let of_level = changes::table.filter(changes::level.eq(level as i32));
        for_numbers!(changes::key, numbers(changed), among => {
            db!(self, conn => diesel::delete(of_level.filter(among)).execute(conn))?
        });
        let queued = queue::table.filter(queue::level.eq(level as i32));
        db!(self, conn => diesel::delete(queued).execute(conn))?;
        Ok(())
    }

    /// Has the next run that reaches `level` match these records again.
    pub fn requeue(&mut self, level: Level, keys: &[RecordKey]) -> Result<()> {
        self.add_to_queue(level as i32, keys)
    }

    pub fn requeued(&mut self, level: Level) -> Result<Vec<RecordKey>> {
        self.queued(level as i32)
    }

    /// As `requeue`, for more records than one step can take.
    pub fn add_to_backlog(&mut self, level: Level, keys: &[RecordKey]) -> Result<()> {
        self.add_to_queue(backlog_of(level), keys)
    }

    pub fn backlog(&mut self, level: Level) -> Result<Vec<RecordKey>> {
        self.queued(backlog_of(level))
    }

    pub fn has_backlog(&mut self, level: Level) -> Result<bool> {
        let query = queue::table.filter(queue::level.eq(backlog_of(level)));
        Ok(db!(self, conn => diesel::select(diesel::dsl::exists(query)).get_result(conn))?)
    }

    pub fn remove_from_backlog(&mut self, level: Level, keys: &[RecordKey]) -> Result<()> {
        let backlog = queue::table.filter(queue::level.eq(backlog_of(level)));
        for_numbers!(queue::key, numbers(keys), among => {
            db!(self, conn => diesel::delete(backlog.filter(among)).execute(conn))?
        });
        Ok(())
    }

    pub fn requeue_source(&mut self, source: &SourceCode, dedup: bool, frbr: bool) -> Result<()> {
        let keys = self.vector_keys(Some(source))?;
        let forced = Level::BOTH.into_iter().zip([dedup, frbr]).filter(|(_, is_forced)| *is_forced);
        for (level, _) in forced {
            self.add_to_backlog(level, &keys)?;
        }
        Ok(())
    }

    fn add_to_queue(&mut self, number: i32, keys: &[RecordKey]) -> Result<()> {
        for_numbers!(records::key, numbers(keys), among => {
            let rows = records::table.filter(among).select((number.into_sql::<Integer>(), records::key));
            let insert = diesel::insert_into(queue::table).values(rows).into_columns((queue::level, queue::key));
            db!(self, conn => insert.on_conflict_do_nothing().execute(conn))?
        });
        Ok(())
    }

    fn queued(&mut self, number: i32) -> Result<Vec<RecordKey>> {
        let query = queue::table.filter(queue::level.eq(number)).select(queue::key);
        Ok(db!(self, conn => query.load(conn))?.into_iter().map(RecordKey).collect())
    }

    /// Whether a change waits that is no source's own, which the groups don't reflect yet.
    pub fn has_departures(&mut self, level: Level) -> Result<bool> {
        let query =
            changes::table.filter(changes::level.eq(level as i32).and(changes::source.is_null()));
        Ok(db!(self, conn => diesel::select(diesel::dsl::exists(query)).get_result(conn))?)
    }

    /// As `waiting`, for all sources. Without a backlog, that takes one query.
    pub fn waiting_by_source(&mut self) -> Result<BTreeMap<String, Waiting>> {
        if self.has_backlog(Level::Dedup)? || self.has_backlog(Level::Frbr)? {
            let sources =
                BTreeSet::from_iter(self.record_counts()?.into_iter().map(|it| it.source));
            return sources.iter().map(|it| Ok((it.to_string(), self.waiting(it)?))).collect();
        }
        let query = changes::table.group_by((changes::level, changes::source));
        let query = query.select((changes::level, changes::source, diesel::dsl::count_star()));
        let rows: Vec<(i32, Option<String>, i64)> = db!(self, conn => query.load(conn))?;
        let mut all: BTreeMap<String, Waiting> = BTreeMap::new();
        for (level, source, count) in rows {
            let Some(source) = source else { continue };
            let Waiting { dedup, frbr } = all.entry(source).or_default();
            *(if level == Level::Dedup as i32 { dedup } else { frbr }) = count.unsigned_abs();
        }
        Ok(all)
    }

    /// A page of the records that `waiting` counts, in order.
    pub(in crate::store) fn waiting_keys(
        &mut self,
        source: &SourceCode,
        level: Level,
        after: RecordKey,
        limit: i64,
    ) -> Result<Vec<i64>> {
        let own = changes::level.eq(level as i32).and(changes::source.eq(&**source));
        let changed = changes::table.filter(own).filter(changes::key.gt(after.0));
        let changed = changed.order(changes::key).select(changes::key).limit(limit);
        let backlog = backlog_in!(source, level).filter(queue::key.gt(after.0));
        let backlog = backlog.order(queue::key).select(queue::key).limit(limit);
        let mut keys = BTreeSet::from_iter(db!(self, conn => changed.load::<i64>(conn))?);
        keys.extend(db!(self, conn => backlog.load::<i64>(conn))?);
        Ok(keys.into_iter().take(usize::try_from(limit)?).collect())
    }

    pub fn waiting(&mut self, source: &SourceCode) -> Result<Waiting> {
        let mut count = |level: Level| -> Result<u64> {
            let own = changes::level.eq(level as i32).and(changes::source.eq(&**source));
            let count: i64 =
                db!(self, conn => changes::table.filter(own).count().get_result(conn))?;
            if !self.has_backlog(level)? {
                return Ok(count.unsigned_abs());
            }
            let backlog = backlog_in!(source, level).count();
            let more: i64 = db!(self, conn => backlog.get_result(conn))?;
            Ok(count.max(more).unsigned_abs())
        };
        Ok(Waiting { dedup: count(Level::Dedup)?, frbr: count(Level::Frbr)? })
    }
}
