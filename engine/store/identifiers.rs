//! Which records have had an identifier. Entries are only added, so each hit must be verified.

use anyhow::Result;
use diesel::prelude::*;

use super::{KEYS_AT_ONCE, ROWS_AT_ONCE, Store, schema::identifiers};
use crate::model::{Fingerprint, RecordKey};

pub type IdentifierEntry = (Fingerprint, RecordKey);

#[derive(Insertable)]
#[diesel(table_name = identifiers, treat_none_as_default_value = false)]
struct Row {
    hash: i64,
    key: i64,
}

impl Store {
    /// Quickest when they are sorted.
    pub fn add_identifiers(&mut self, entries: &[IdentifierEntry]) -> Result<()> {
        for entries in entries.chunks(ROWS_AT_ONCE) {
            let rows =
                Vec::from_iter(entries.iter().map(|(hash, key)| Row { hash: hash.0, key: key.0 }));
            db!(self, conn => diesel::insert_into(identifiers::table)
                .values(&rows)
                .on_conflict_do_nothing()
                .execute(conn))?;
        }
        Ok(())
    }

    pub fn identifier_entries(&mut self, hashes: &[Fingerprint]) -> Result<Vec<IdentifierEntry>> {
        let mut found = Vec::new();
        for hashes in hashes.chunks(KEYS_AT_ONCE) {
            let hashes = Vec::from_iter(hashes.iter().map(|hash| hash.0));
            let query = identifiers::table.filter(identifiers::hash.eq_any(hashes));
            let rows: Vec<(i64, i64)> = db!(self, conn => query.load(conn))?;
            found.extend(rows.into_iter().map(|(hash, key)| (Fingerprint(hash), RecordKey(key))));
        }
        Ok(found)
    }
}
