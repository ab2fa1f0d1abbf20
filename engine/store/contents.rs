//! What a record holds: its source as it came, and the result of normalizing it.

use anyhow::Result;
use diesel::prelude::*;
use foldhash::HashMap;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{
    Packed, Packer, Store, Unpacker,
    key_lists::numbers,
    schema::{record_results, record_sources},
};
use crate::{
    model::RecordKey,
    record::{Format, Pnx, RawRecord},
};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PackedSource {
    pub format: Format,
    pub encoding: Option<String>,
    /// As JSON.
    pub envelope: Option<String>,
    pub bytes: Packed,
    /// The MARC record with stored values kept over the delivered ones, where any were.
    pub protected: Option<Packed>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PackedResult {
    pub pnx: Packed,
    /// The MARC record after edits and enrichment, or a patch to its source, where they changed it.
    pub edited: Option<Packed>,
}

impl PackedSource {
    pub fn new(raw: &RawRecord, packer: &Packer) -> Result<Self> {
        Ok(Self {
            format: raw.format,
            encoding: raw.encoding.clone(),
            envelope: raw.envelope.as_ref().map(serde_json::to_string).transpose()?,
            bytes: packer.pack(&raw.bytes)?,
            protected: None,
        })
    }

    pub fn raw(&self, unpacker: &Unpacker) -> Result<RawRecord> {
        Ok(RawRecord {
            format: self.format,
            encoding: self.encoding.clone(),
            envelope: self.envelope.as_deref().map(serde_json::from_str).transpose()?,
            bytes: unpacker.unpack(&self.bytes)?,
        })
    }
}

impl PackedResult {
    pub fn pnx(&self, unpacker: &Unpacker) -> Result<Pnx> {
        unpacker.unpack_pnx(&self.pnx)
    }
}

#[derive(Insertable)]
#[diesel(table_name = record_sources, treat_none_as_default_value = false)]
struct SourceRow<'a> {
    key: i64,
    format: &'a str,
    encoding: Option<&'a str>,
    envelope: Option<&'a str>,
    bytes: &'a [u8],
    protected: Option<&'a [u8]>,
}

#[derive(Insertable)]
#[diesel(table_name = record_results, treat_none_as_default_value = false)]
struct ResultRow<'a> {
    key: i64,
    pnx: &'a [u8],
    edited: Option<&'a [u8]>,
}

impl Store {
    pub fn sources(&mut self, keys: &[RecordKey]) -> Result<HashMap<RecordKey, PackedSource>> {
        type Row = (i64, String, Option<String>, Option<String>, Vec<u8>, Option<Vec<u8>>);
        let mut rows: Vec<Row> = Vec::with_capacity(keys.len());
        for_numbers!(record_sources::key, numbers(keys), among => {
            rows.extend(db!(self, conn => record_sources::table.filter(among).load::<Row>(conn))?)
        });
        let source = |(key, format, encoding, envelope, bytes, protected): Row| {
            let (format, bytes, protected) =
                (format.parse()?, Packed(bytes), protected.map(Packed));
            Ok((RecordKey(key), PackedSource { format, encoding, envelope, bytes, protected }))
        };
        rows.into_iter().map(source).collect()
    }

    /// Live and suppressed records have results; deleted ones don't.
    pub fn results(&mut self, keys: &[RecordKey]) -> Result<HashMap<RecordKey, PackedResult>> {
        let mut rows: Vec<(i64, Vec<u8>, Option<Vec<u8>>)> = Vec::with_capacity(keys.len());
        for_numbers!(record_results::key, numbers(keys), among => {
            rows.extend(db!(self, conn => record_results::table.filter(among).load(conn))?)
        });
        let results = rows.into_iter().map(|(key, pnx, edited)| {
            (RecordKey(key), PackedResult { pnx: Packed(pnx), edited: edited.map(Packed) })
        });
        Ok(results.collect())
    }

    /// As `results`, without the PNX.
    pub fn edits(&mut self, keys: &[RecordKey]) -> Result<HashMap<RecordKey, Option<Packed>>> {
        let all = record_results::table.select((record_results::key, record_results::edited));
        let mut rows: Vec<(i64, Option<Vec<u8>>)> = Vec::with_capacity(keys.len());
        for_numbers!(record_results::key, numbers(keys), among => {
            rows.extend(db!(self, conn => all.filter(among).load(conn))?)
        });
        Ok(rows.into_iter().map(|(key, edited)| (RecordKey(key), edited.map(Packed))).collect())
    }

    pub fn pnx(&mut self, keys: &[RecordKey]) -> Result<HashMap<RecordKey, Pnx>> {
        let results = self.results(keys)?;
        let unpacker = self.unpacker()?;
        // A page's worth stays on this thread, and so doesn't wait behind a run's work.
        let results = Vec::from_iter(&results);
        let unpacked = results
            .into_par_iter()
            .with_min_len(128)
            .map(|(key, result)| Ok((*key, result.pnx(&unpacker)?)));
        unpacked.collect()
    }

    pub(super) fn insert_sources(&mut self, sources: &[(RecordKey, &PackedSource)]) -> Result<()> {
        let rows = sources.iter().map(|(key, source)| SourceRow {
            key: key.0,
            format: source.format.into(),
            encoding: source.encoding.as_deref(),
            envelope: source.envelope.as_deref(),
            bytes: &source.bytes.0,
            protected: source.protected.as_ref().map(|packed| packed.0.as_slice()),
        });
        let rows: Vec<SourceRow> = rows.collect();
        Ok(insert_all!(self, record_sources::table, rows)?)
    }

    pub(super) fn insert_results(&mut self, results: &[(RecordKey, &PackedResult)]) -> Result<()> {
        let rows = results.iter().map(|(key, result)| ResultRow {
            key: key.0,
            pnx: &result.pnx.0,
            edited: result.edited.as_ref().map(|packed| packed.0.as_slice()),
        });
        let rows: Vec<ResultRow> = rows.collect();
        Ok(insert_all!(self, record_results::table, rows)?)
    }

    pub(super) fn delete_sources(&mut self, keys: &[RecordKey]) -> Result<()> {
        for_numbers!(record_sources::key, numbers(keys), among => {
            db!(self, conn => diesel::delete(record_sources::table.filter(among)).execute(conn))?
        });
        Ok(())
    }

    pub(super) fn delete_results(&mut self, keys: &[RecordKey]) -> Result<()> {
        for_numbers!(record_results::key, numbers(keys), among => {
            db!(self, conn => diesel::delete(record_results::table.filter(among)).execute(conn))?
        });
        Ok(())
    }
}
