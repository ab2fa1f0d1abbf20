//! The audit log. Entries are only ever added.

use anyhow::Result;
use diesel::prelude::*;

use super::{Store, deliveries::from_json};
use crate::model::{AuditEntry, Owner, RunId};

diesel::table! {
    audit_log (number) {
        number -> BigInt,
        owner -> Nullable<Text>,
        run -> Nullable<BigInt>,
        entry -> Text,
    }
}

#[derive(Default)]
pub struct AuditFilter<'a> {
    pub owner: Option<&'a Owner>,
    pub run: Option<RunId>,
    /// An entry's number.
    pub before: Option<i64>,
}

impl Store {
    pub fn add_audit_entry(&mut self, entry: &AuditEntry, owner: Option<&Owner>) -> Result<()> {
        let values = (
            audit_log::number.eq(entry.number),
            audit_log::owner.eq(owner.map(Owner::lowercase)),
            audit_log::run.eq(entry.run.map(|run| run.0)),
            audit_log::entry.eq(serde_json::to_string(entry)?),
        );
        db!(self, conn => diesel::insert_into(audit_log::table).values(values).execute(conn))?;
        Ok(())
    }

    /// Newest first.
    pub fn audit_entries(&mut self, filter: &AuditFilter, limit: u32) -> Result<Vec<AuditEntry>> {
        from_json(db!(self, conn => {
            let mut query = audit_log::table
                .select(audit_log::entry)
                .filter(audit_log::number.lt(filter.before.unwrap_or(i64::MAX)))
                .into_boxed();
            if let Some(owner) = filter.owner {
                query = query.filter(audit_log::owner.eq(owner.lowercase()));
            }
            if let Some(run) = filter.run {
                query = query.filter(audit_log::run.eq(run.0));
            }
            query.order(audit_log::number.desc()).limit(limit.into()).load::<String>(conn)
        })?)
    }
}
