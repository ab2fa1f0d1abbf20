//! The records behind each of a source's counts, a page at a time.

use anyhow::Result;
use diesel::prelude::*;

use super::{RecordState, Store, StoredRecord, schema::records};
use crate::model::{Fingerprint, Level, RecordKey, SourceCode};

pub enum Counted<'a> {
    InStates(&'a [RecordState]),
    /// Live or suppressed, and made under none of these rules.
    OtherRules(&'a [Fingerprint]),
    Awaiting(Level),
}

impl Store {
    /// In the order in which they first came.
    pub fn counted_records(
        &mut self,
        source: &SourceCode,
        counted: Counted,
        after: RecordKey,
        limit: i64,
    ) -> Result<Vec<StoredRecord>> {
        let (states, rules): (&[RecordState], &[Fingerprint]) = match counted {
            Counted::InStates(states) => (states, &[]),
            Counted::OtherRules(rules) => {
                use RecordState::{Authority, Holdings, Live, Suppressed};
                (&[Live, Suppressed, Holdings, Authority], rules)
            }
            Counted::Awaiting(level) => {
                let keys = self.waiting_keys(source, level, after, limit)?;
                return self.in_order(keys);
            }
        };
        let page = records::table
            // The concatenation keeps the index of ids out of it, which would mean sorting the whole source.
            .filter(records::source.concat("").eq(&**source).and(records::key.gt(after.0)))
            .filter(records::state.eq_any(Vec::from_iter(states.iter().map(|state| *state as i32))))
            .filter(records::rules_hash.ne_all(Vec::from_iter(rules.iter().map(|rules| rules.0))))
            .order(records::key)
            .select(records::key);
        let keys = db!(self, conn => page.limit(limit).load(conn))?;
        self.in_order(keys)
    }

    fn in_order(&mut self, keys: Vec<i64>) -> Result<Vec<StoredRecord>> {
        let mut records = self.records_by_key(&Vec::from_iter(keys.into_iter().map(RecordKey)))?;
        records.sort_by_key(|record| record.key);
        Ok(records)
    }
}
