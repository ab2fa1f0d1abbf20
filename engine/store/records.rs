//! Each record's identity, state and fingerprints: finding them, and changing them in batches.

use anyhow::{Context, Result};
use diesel::{prelude::*, upsert::excluded};
use serde::{Deserialize, Serialize};

use super::{
    Connection, Counter, FeedKind, KEYS_AT_ONCE, PackedResult, PackedSource, ROWS_AT_ONCE, Store,
    VersionNumber, counts::Tally, key_lists::numbers, reused, schema::records,
};
use crate::model::{Fingerprint, PipeName, RecordId, RecordKey, RunId, SourceCode};

/// The numbers are stored.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display, strum::FromRepr,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[repr(i32)]
pub enum RecordState {
    Live = 0,
    /// Stored and normalized, and kept out of the catalog.
    Suppressed = 1,
    /// Only its last source bytes are kept.
    Deleted = 2,
    /// Gone with its source. Its id stays, so that those who follow the catalog learn of it.
    Removed = 3,
    /// A holdings record, which is published only as a part of its bibs.
    Holdings = 4,
    /// An authority record, which controls headings and is no title.
    Authority = 5,
}

impl RecordState {
    pub fn is_present(self) -> bool {
        matches!(self, Self::Live | Self::Suppressed | Self::Holdings | Self::Authority)
    }

    /// Whether a delivery that removes or guts many such records counts as harmful.
    pub fn is_guarded(self) -> bool {
        matches!(self, Self::Live | Self::Authority)
    }

    pub(super) fn stored(number: i32) -> Result<Self> {
        Self::from_repr(number).context("a stored record has an unknown state")
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hashes {
    /// The record as delivered, with any protected values.
    pub source: Fingerprint,
    /// Its PNX, and its edited MARC.
    pub content: Fingerprint,
    /// All that matching reads.
    pub matching: Fingerprint,
    /// The sets, and the pipe's own settings, that made it.
    pub rules: Fingerprint,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct StoredRecord {
    pub key: RecordKey,
    pub id: RecordId,
    pub state: RecordState,
    /// The pipe that delivered it, and the folder or set that it came from.
    pub pipe: PipeName,
    pub origin: Fingerprint,
    /// Its OAI identifier where that is not its id, as a deletion may bring nothing else. For a
    /// component, the finding aid that it came in: see [`ComponentOf`].
    pub envelope_id: Option<String>,
    /// Its 005 or datestamp, as the digits `yyyymmddhhmmssf`.
    pub stamp: Option<i64>,
    pub hashes: Hashes,
    /// The run that delivered this version.
    pub run: RunId,
    /// Which part of that delivery it came in.
    pub file: Option<u32>,
    /// When its content or state last changed, in seconds since 1970.
    pub changed: i64,
}

impl StoredRecord {
    /// Whether the two differ only in what normalizing made of them.
    fn is_same_version(&self, other: &Self) -> bool {
        let Self {
            key: _,
            id: _,
            state,
            pipe,
            origin,
            envelope_id,
            stamp,
            hashes,
            run,
            file,
            changed: _,
        } = self;
        (state, pipe, origin, envelope_id)
            == (&other.state, &other.pipe, &other.origin, &other.envelope_id)
            && (stamp, hashes.source, run, file)
                == (&other.stamp, other.hashes.source, &other.run, &other.file)
    }
}

/// The id of a component's collection, which is stored as its `envelope_id`.
#[derive(Clone, Copy)]
pub struct ComponentOf<'a>(pub &'a str);

impl<'a> ComponentOf<'a> {
    /// It is stored. No OAI identifier has a space.
    const PREFIX: &'static str = "component of ";

    pub fn read(envelope_id: Option<&'a str>) -> Option<Self> {
        envelope_id?.strip_prefix(Self::PREFIX).map(Self)
    }

    pub fn envelope_id(self) -> String {
        format!("{}{}", Self::PREFIX, self.0)
    }
}

/// A record's next version. Contents that are `None` stay as they are.
pub struct RecordChange<'a> {
    pub before: Option<&'a StoredRecord>,
    pub after: StoredRecord,
    pub source: Option<&'a PackedSource>,
    pub result: Option<&'a PackedResult>,
}

#[derive(Insertable, Queryable)]
#[diesel(table_name = records, treat_none_as_default_value = false)]
struct Row {
    key: i64,
    source: String,
    source_id: String,
    state: i32,
    pipe: String,
    origin: i64,
    envelope_id: Option<String>,
    stamp: Option<i64>,
    source_hash: i64,
    content_hash: i64,
    match_hash: i64,
    rules_hash: i64,
    run: i64,
    changed: i64,
    file: Option<i32>,
}

impl Row {
    fn of(record: &StoredRecord) -> Self {
        Self {
            key: record.key.0,
            source: record.id.source().to_owned(),
            source_id: record.id.source_id().to_owned(),
            state: record.state as i32,
            pipe: record.pipe.to_string(),
            origin: record.origin.0,
            envelope_id: record.envelope_id.clone(),
            stamp: record.stamp,
            source_hash: record.hashes.source.0,
            content_hash: record.hashes.content.0,
            match_hash: record.hashes.matching.0,
            rules_hash: record.hashes.rules.0,
            run: record.run.0,
            changed: record.changed,
            file: record.file.map(u32::cast_signed),
        }
    }

    fn record(self) -> Result<StoredRecord> {
        Ok(StoredRecord {
            key: RecordKey(self.key),
            id: RecordId::new(&self.source, &self.source_id),
            state: RecordState::stored(self.state)?,
            pipe: self.pipe.parse().map_err(anyhow::Error::msg)?,
            origin: Fingerprint(self.origin),
            envelope_id: self.envelope_id,
            stamp: self.stamp,
            hashes: Hashes {
                source: Fingerprint(self.source_hash),
                content: Fingerprint(self.content_hash),
                matching: Fingerprint(self.match_hash),
                rules: Fingerprint(self.rules_hash),
            },
            run: RunId(self.run),
            changed: self.changed,
            file: self.file.map(i32::cast_unsigned),
        })
    }
}

/// Loads the records that a query on `records::table` finds.
macro_rules! load {
    ($store:expr, $query:expr) => {{
        let rows: Vec<Row> = db!($store, conn => $query.load(conn))?;
        rows.into_iter().map(Row::record).collect::<Result<Vec<_>>>()
    }};
}

impl Store {
    pub fn record(&mut self, id: &RecordId) -> Result<Option<StoredRecord>> {
        Ok(self.records_by_id(id.source(), &[id.source_id()])?.pop())
    }

    pub fn records_by_id(&mut self, source: &str, ids: &[&str]) -> Result<Vec<StoredRecord>> {
        let mut found = Vec::new();
        for ids in ids.chunks(KEYS_AT_ONCE) {
            let of_source = records::table.filter(records::source.eq(source));
            // No stored id has a NUL, and PostgreSQL can't even be asked for one.
            let ids = Vec::from_iter(ids.iter().filter(|id| !id.contains('\0')));
            found.extend(load!(self, of_source.filter(records::source_id.eq_any(ids)))?);
        }
        Ok(found)
    }

    pub fn records_by_envelope(&mut self, source: &str, ids: &[&str]) -> Result<Vec<StoredRecord>> {
        let mut found = Vec::new();
        for ids in ids.chunks(KEYS_AT_ONCE) {
            let of_source = records::table.filter(records::source.eq(source));
            let with_envelope = of_source.filter(records::envelope_id.is_not_null());
            found.extend(load!(self, with_envelope.filter(records::envelope_id.eq_any(ids)))?);
        }
        Ok(found)
    }

    /// Whether a pipe has brought any of a source's records that are in one of these states.
    pub fn pipe_has(&mut self, source: &str, pipe: &str, states: &[RecordState]) -> Result<bool> {
        let query = records::table
            .filter(records::source.eq(source).and(records::pipe.eq(pipe)))
            .filter(records::state.eq_any(Vec::from_iter(states.iter().map(|state| *state as i32))))
            .select(records::key);
        Ok(db!(self, conn => query.first::<i64>(conn)).optional()?.is_some())
    }

    /// In no particular order.
    pub fn records_by_key(&mut self, keys: &[RecordKey]) -> Result<Vec<StoredRecord>> {
        let mut found = Vec::new();
        for_numbers!(records::key, numbers(keys), among => {
            found.extend(load!(self, records::table.filter(among))?)
        });
        Ok(found)
    }

    /// A page of a source's records in every state, in order of id. The first is after "".
    pub fn records_after(
        &mut self,
        source: &SourceCode,
        after: &str,
        limit: i64,
    ) -> Result<Vec<StoredRecord>> {
        let page = records::table
            .filter(records::source.eq(&**source))
            .filter(records::source_id.gt(after))
            .order(records::source_id)
            .limit(limit);
        load!(self, page)
    }

    /// The keys of a source's records, in the order in which they were first loaded.
    pub fn source_keys(&mut self, source: &SourceCode) -> Result<Vec<RecordKey>> {
        let query = records::table.filter(records::source.eq(&**source)).select(records::key);
        let mut keys: Vec<i64> = db!(self, conn => query.load(conn))?;
        keys.sort_unstable();
        Ok(keys.into_iter().map(RecordKey).collect())
    }

    /// As `records_by_key`, in order of key.
    pub fn page_of_records(&mut self, keys: &[RecordKey]) -> Result<Vec<StoredRecord>> {
        let mut page = self.records_by_key(keys)?;
        page.sort_unstable_by_key(|record| record.key);
        Ok(page)
    }

    /// Calls `visit` with all of a source's records, a page at a time, in the order in which they
    /// are stored. Where ids came in no order, that is many times quicker than going by id.
    pub fn each_page(
        &mut self,
        source: &SourceCode,
        mut visit: impl FnMut(&mut Self, Vec<StoredRecord>) -> Result<()>,
    ) -> Result<()> {
        self.source_keys(source)?
            .chunks(KEYS_AT_ONCE)
            .try_for_each(|keys| self.page_of_records(keys).and_then(|page| visit(self, page)))
    }

    /// As `each_page`, in order of id.
    pub fn each_page_by_id(
        &mut self,
        source: &SourceCode,
        mut visit: impl FnMut(&mut Self, Vec<StoredRecord>) -> Result<()>,
    ) -> Result<()> {
        let mut after = String::new();
        loop {
            let page = self.records_after(source, &after, KEYS_AT_ONCE as i64)?;
            match page.last() {
                Some(last) => after = last.id.source_id().to_owned(),
                None => return Ok(()),
            }
            visit(self, page)?;
        }
    }

    /// The first of `count` keys for new records.
    pub fn take_record_keys(&mut self, count: usize) -> Result<i64> {
        self.take_numbers(Counter::Record, count)
    }

    /// Writes a batch, with its history, totals and feed entries. No record may be in it twice.
    pub fn change_records(&mut self, changes: &[RecordChange<'_>], by: RunId) -> Result<()> {
        let first_version = self.take_version_numbers(changes.len())?;
        self.change_contents(changes, by, first_version)?;
        self.change_rows(changes)
    }

    /// The bulk of `change_records`, which can be written side by side.
    pub fn change_contents(
        &mut self,
        changes: &[RecordChange<'_>],
        by: RunId,
        first_version: VersionNumber,
    ) -> Result<()> {
        self.keep_versions(changes, by, first_version)?;
        let (mut sources, mut old_sources) = (Vec::new(), Vec::new());
        let (mut results, mut old_results) = (Vec::new(), Vec::new());
        for RecordChange { before, after, source, result } in changes {
            sources.extend(source.map(|source| (after.key, source)));
            results.extend(result.map(|result| (after.key, result)));
            if before.is_some() && (source.is_some() || after.state == RecordState::Removed) {
                old_sources.push(after.key);
            }
            if before.is_some() && (result.is_some() || !after.state.is_present()) {
                old_results.push(after.key);
            }
        }
        self.delete_sources(&old_sources)?;
        self.insert_sources(&sources)?;
        self.delete_results(&old_results)?;
        self.insert_results(&results)
    }

    /// The rest of `change_records`, which needs the writer's turn.
    pub fn change_rows(&mut self, changes: &[RecordChange<'_>]) -> Result<()> {
        let mut tally = Tally::default();
        let (mut new, mut replaced, mut renormalized) = (Vec::new(), Vec::new(), Vec::new());
        let (mut altered, mut gone) = (Vec::new(), Vec::new());
        for RecordChange { before, after, source, result } in changes {
            tally.add(after, 1);
            if source.is_some()
                || result.is_some()
                || before.is_none_or(|old| old.state != after.state)
            {
                altered.push(after.key.0);
            }
            let Some(before) = before else {
                new.push(Row::of(after));
                continue;
            };
            tally.add(before, -1);
            let rows =
                if before.is_same_version(after) { &mut renormalized } else { &mut replaced };
            rows.push(Row::of(after));
            gone.extend((!after.state.is_present()).then_some(after.key));
        }
        insert_all!(self, records::table, new)?;
        self.update_rows(&replaced, &renormalized)?;
        self.remove_links(&gone)?;
        self.add_to_counts(tally)?;
        self.feed(FeedKind::Record, &altered)
    }

    /// `renormalized` are rows whose other columns stay, and so are quicker to write.
    fn update_rows(&mut self, replaced: &[Row], renormalized: &[Row]) -> Result<()> {
        use super::schema::records::dsl::*;
        macro_rules! update {
            ($rows:ident: $($column:ident),*) => {
                match &mut self.connection {
                    Connection::Sqlite(conn) => $rows.iter().try_for_each(|row| {
                        struct ThisUpdate;
                        let changes = ($($column.eq(&row.$column)),*).as_changeset();
                        let update = reused::Update { table: "records", changes, key: row.key };
                        reused::execute::<ThisUpdate>(update, conn)
                    }),
                    Connection::Postgres(conn) => $rows.chunks(ROWS_AT_ONCE).try_for_each(|rows| {
                        let upsert = diesel::insert_into(records).values(rows).on_conflict(key);
                        let all = ($($column.eq(excluded($column))),*);
                        upsert.do_update().set(all).execute(conn).map(drop)
                    }),
                }
            };
        }
        update!(renormalized: content_hash, match_hash, rules_hash, changed)?;
        update!(replaced: state, pipe, origin, envelope_id, stamp, source_hash, content_hash,
            match_hash, rules_hash, run, changed, file)?;
        Ok(())
    }
}
