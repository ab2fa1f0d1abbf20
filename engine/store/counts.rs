//! Running totals of records by source, so that `status` never has to count.

use std::collections::BTreeMap;

use anyhow::Result;
use diesel::prelude::*;

use super::{
    RecordState, Store, StoredRecord,
    schema::{record_counts, records},
};
use crate::model::{Fingerprint, SourceCode};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RecordCount {
    pub source: SourceCode,
    pub state: RecordState,
    /// The rules under which these records were made.
    pub rules: Fingerprint,
    pub total: u64,
}

/// What one batch does to the totals.
#[derive(Default)]
pub(super) struct Tally<'a>(BTreeMap<(&'a str, i32, i64), i64>);

impl<'a> Tally<'a> {
    pub fn add(&mut self, record: &'a StoredRecord, change: i64) {
        let kind = (record.id.source(), record.state as i32, record.hashes.rules.0);
        *self.0.entry(kind).or_default() += change;
    }
}

fn counts(mut rows: Vec<(String, i32, i64, i64)>) -> Result<Vec<RecordCount>> {
    rows.sort();
    rows.into_iter()
        .map(|(source, state, rules, total)| {
            Ok(RecordCount {
                source: source.parse().map_err(anyhow::Error::msg)?,
                state: RecordState::stored(state)?,
                rules: Fingerprint(rules),
                total: u64::try_from(total)?,
            })
        })
        .collect()
}

impl Store {
    pub fn record_counts(&mut self) -> Result<Vec<RecordCount>> {
        counts(db!(self, conn => record_counts::table.load(conn))?)
    }

    /// The same totals from the records themselves.
    pub fn recount_records(&mut self) -> Result<Vec<RecordCount>> {
        let kind = (records::source, records::state, records::rules_hash);
        let columns =
            (records::source, records::state, records::rules_hash, diesel::dsl::count_star());
        counts(db!(self, conn => records::table.group_by(kind).select(columns).load(conn))?)
    }

    pub(super) fn add_to_counts(&mut self, tally: Tally<'_>) -> Result<()> {
        use super::schema::record_counts::dsl::*;
        for (kind, change) in tally.0.into_iter().filter(|(_, change)| *change != 0) {
            db!(self, conn => diesel::insert_into(record_counts)
                .values((source.eq(kind.0), state.eq(kind.1), rules_hash.eq(kind.2), total.eq(change)))
                .on_conflict((source, state, rules_hash))
                .do_update()
                .set(total.eq(total + change))
                .execute(conn))?;
        }
        db!(self, conn => diesel::delete(record_counts.filter(total.eq(0))).execute(conn))?;
        Ok(())
    }
}
