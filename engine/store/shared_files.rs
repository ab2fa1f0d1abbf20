//! The site's files as all its machines should have them, and the machines that don't.

use std::collections::BTreeMap;

use anyhow::Result;
use diesel::prelude::*;
use jiff::Timestamp;
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::Store;

diesel::table! {
    shared_files (name) {
        name -> Text,
        version -> BigInt,
        content -> Nullable<Binary>,
    }
}

diesel::table! {
    differing_machines (name) {
        name -> Text,
        seen -> BigInt,
        detail -> Text,
    }
}

/// A time, since a counter would repeat its numbers after the catalog is restored from a backup.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct FileVersion(i64);

impl Store {
    /// Those of removed files too.
    pub fn shared_versions(&mut self) -> Result<BTreeMap<String, FileVersion>> {
        let query = shared_files::table.select((shared_files::name, shared_files::version));
        let rows: Vec<(String, i64)> = db!(self, conn => query.load(conn))?;
        Ok(rows.into_iter().map(|(name, version)| (name, FileVersion(version))).collect())
    }

    pub fn shared_file(&mut self, name: &str) -> Result<Option<Vec<u8>>> {
        let query = shared_files::table.find(name).select(shared_files::content);
        let row: Option<Option<Vec<u8>>> = db!(self, conn => query.first(conn)).optional()?;
        Ok(row.flatten())
    }

    /// No content marks the file as removed. Call it inside a transaction.
    pub fn save_shared_file(&mut self, name: &str, content: Option<&[u8]>) -> Result<()> {
        let query = shared_files::table.find(name).select(shared_files::version);
        let last: Option<i64> = db!(self, conn => query.first(conn)).optional()?;
        let version = Timestamp::now().as_microsecond().max(last.unwrap_or(0) + 1);
        let values = (shared_files::version.eq(version), shared_files::content.eq(content));
        db!(self, conn => diesel::insert_into(shared_files::table)
            .values((shared_files::name.eq(name), values))
            .on_conflict(shared_files::name)
            .do_update()
            .set(values)
            .execute(conn))?;
        Ok(())
    }

    pub fn forget_shared_files(&mut self) -> Result<()> {
        db!(self, conn => diesel::delete(shared_files::table).execute(conn))?;
        Ok(())
    }

    pub fn save_differing_machine(&mut self, name: &str, detail: &impl Serialize) -> Result<()> {
        let detail = serde_json::to_string(detail)?;
        let seen = differing_machines::seen.eq(Timestamp::now().as_second());
        let values = (seen, differing_machines::detail.eq(&detail));
        db!(self, conn => diesel::insert_into(differing_machines::table)
            .values((differing_machines::name.eq(name), values))
            .on_conflict(differing_machines::name)
            .do_update()
            .set(values)
            .execute(conn))?;
        Ok(())
    }

    pub fn forget_differing_machine(&mut self, name: &str) -> Result<()> {
        db!(self, conn => diesel::delete(differing_machines::table.find(name)).execute(conn))?;
        Ok(())
    }

    /// By name, those that have been saved since that time.
    pub fn differing_machines<T: DeserializeOwned>(
        &mut self,
        since: Timestamp,
    ) -> Result<BTreeMap<String, T>> {
        let query = differing_machines::table
            .filter(differing_machines::seen.ge(since.as_second()))
            .select((differing_machines::name, differing_machines::detail));
        let rows: Vec<(String, String)> = db!(self, conn => query.load(conn))?;
        rows.into_iter().map(|(name, detail)| Ok((name, serde_json::from_str(&detail)?))).collect()
    }
}
