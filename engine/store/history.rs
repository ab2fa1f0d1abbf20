//! Records' earlier versions. A record's first version costs nothing here until it is replaced.

use anyhow::{Result, ensure};
use diesel::prelude::*;
use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::{
    Counter, PackedSource, RecordChange, RecordState, Store, StoredRecord,
    key_lists::numbers,
    schema::{past_versions, records},
};
use crate::model::{Fingerprint, PipeName, RecordKey, RunId};

/// Comes first in a stored version's detail, which has no field names to go by.
const LAYOUT: u8 = 1;

/// What a version was, apart from its content. The order of the fields is stored.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct VersionDetail {
    pub state: RecordState,
    pub pipe: PipeName,
    pub origin: Fingerprint,
    pub envelope_id: Option<String>,
    pub stamp: Option<i64>,
    pub source_hash: Fingerprint,
    pub run: RunId,
    pub file: Option<u32>,
    pub changed: i64,
}

impl VersionDetail {
    fn of(record: &StoredRecord) -> Self {
        let StoredRecord { state, origin, stamp, run, file, changed, .. } = *record;
        let (pipe, envelope_id) = (record.pipe.clone(), record.envelope_id.clone());
        let source_hash = record.hashes.source;
        Self { state, pipe, origin, envelope_id, stamp, source_hash, run, file, changed }
    }
}

#[derive(Clone, Copy)]
pub struct VersionNumber(i64);

pub struct RecordVersion {
    pub detail: VersionDetail,
    /// The delivery that replaced it. The current version has none.
    pub replaced_by: Option<RunId>,
    /// `None` once it is purged. A deleted version has that of the one before it.
    pub source: Option<PackedSource>,
}

#[derive(Insertable, Queryable)]
#[diesel(table_name = past_versions, treat_none_as_default_value = false)]
struct Row {
    id: i64,
    key: i64,
    replaced_by: i64,
    detail: Vec<u8>,
    source: Option<Vec<u8>>,
}

impl Store {
    /// Enough for a batch of so many records. They only have to grow, so some may go unused.
    pub fn take_version_numbers(&mut self, count: usize) -> Result<VersionNumber> {
        self.take_numbers(Counter::PastVersion, count).map(VersionNumber)
    }

    /// Keeps the versions that a batch is about to replace. A new normalization is no new version.
    pub(super) fn keep_versions(
        &mut self,
        changes: &[RecordChange],
        by: RunId,
        first: VersionNumber,
    ) -> Result<()> {
        let replaced = changes.iter().filter_map(|change| {
            let (before, after) = (change.before?, &change.after);
            let loses_source = change.source.is_some() || after.state == RecordState::Removed;
            let is_new_version = loses_source
                || before.run != after.run
                || before.state.is_present() != after.state.is_present();
            is_new_version.then_some((before, loses_source))
        });
        let replaced = Vec::from_iter(replaced);
        if replaced.is_empty() {
            return Ok(());
        }
        let losing = replaced.iter().filter(|(_, loses_source)| *loses_source);
        let sources = self.sources(&Vec::from_iter(losing.map(|(before, _)| before.key)))?;
        let rows = replaced.iter().zip(first.0..).map(|((before, _), id)| {
            Ok(Row {
                id,
                key: before.key.0,
                replaced_by: by.0,
                detail: postcard::to_stdvec(&(LAYOUT, VersionDetail::of(before)))?,
                source: sources.get(&before.key).map(postcard::to_stdvec).transpose()?,
            })
        });
        let rows: Vec<Row> = rows.collect::<Result<_>>()?;
        Ok(insert_all!(self, past_versions::table, rows)?)
    }

    /// For each of the records, the versions that are kept: the current one last.
    pub fn versions(&mut self, records: &[StoredRecord]) -> Result<Vec<Vec<RecordVersion>>> {
        let keys = Vec::from_iter(records.iter().map(|record| record.key));
        let mut past: HashMap<i64, Vec<Row>> = HashMap::default();
        for_numbers!(past_versions::key, numbers(&keys), among => {
            for row in db!(self, conn => past_versions::table.filter(among).load::<Row>(conn))? {
                past.entry(row.key).or_default().push(row);
            }
        });
        let mut sources = self.sources(&keys)?;
        let of_record = |record: &StoredRecord| {
            let mut rows = past.remove(&record.key.0).unwrap_or_default();
            rows.sort_unstable_by_key(|row| row.id);
            let (detail, source) = (VersionDetail::of(record), sources.remove(&record.key));
            let mut versions = vec![RecordVersion { detail, replaced_by: None, source }];
            for row in rows.into_iter().rev() {
                let (layout, detail): (u8, _) = postcard::from_bytes(&row.detail)?;
                ensure!(layout == LAYOUT, "a stored version of {} is damaged", record.id);
                let source = match row.source.as_deref() {
                    None => versions.last().and_then(|next| next.source.clone()),
                    Some([]) => None,
                    Some(bytes) => Some(postcard::from_bytes(bytes)?),
                };
                let replaced_by = Some(RunId(row.replaced_by));
                versions.push(RecordVersion { detail, replaced_by, source });
            }
            versions.reverse();
            Ok(versions)
        };
        records.iter().map(of_record).collect()
    }

    /// The records of which a delivery replaced a version.
    pub fn keys_replaced_by(&mut self, delivery: RunId) -> Result<Vec<RecordKey>> {
        let rows = past_versions::table.filter(past_versions::replaced_by.eq(delivery.0));
        let keys: Vec<i64> = db!(self, conn => rows.select(past_versions::key).load(conn))?;
        Ok(keys.into_iter().map(RecordKey).collect())
    }

    /// Removes up to `most` of the versions that a delivery replaced, and gives their number.
    pub fn prune_versions(&mut self, delivery: RunId, most: usize) -> Result<usize> {
        let rows = past_versions::table.filter(past_versions::replaced_by.eq(delivery.0));
        let some = rows.select(past_versions::id).limit(i64::try_from(most)?);
        let ids: Vec<i64> = db!(self, conn => some.load(conn))?;
        for_numbers!(past_versions::id, ids.iter().copied(), among => {
            db!(self, conn => diesel::delete(past_versions::table.filter(among)).execute(conn))?
        });
        Ok(ids.len())
    }

    /// Removes the content of all but a present record's current version. The rows stay, so that
    /// an undo can say why it leaves the record alone.
    pub fn purge_versions(&mut self, record: &StoredRecord) -> Result<()> {
        let rows = past_versions::table.filter(past_versions::key.eq(record.key.0));
        let purge = diesel::update(rows).set(past_versions::source.eq(Vec::<u8>::new()));
        db!(self, conn => purge.execute(conn))?;
        if !record.state.is_present() {
            self.delete_sources(&[record.key])?;
            let row = diesel::update(records::table.find(record.key.0));
            db!(self, conn => row.set(records::source_hash.eq(0)).execute(conn))?;
        }
        Ok(())
    }
}
