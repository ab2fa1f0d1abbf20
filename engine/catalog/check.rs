//! Verifies the store, and that its groups are those that a rebuild would give.

use anyhow::{Context, Result, ensure};
use foldhash::HashMap;
use rayon::prelude::*;
use serde::Serialize;

use crate::{
    matching::{MatchVector, Matching},
    model::{Fingerprint, Level, RecordKey},
    run::dedup_frbr,
    store::{PackedResult, PackedSource, RecordState, Store, StoredRecord, Unpacker},
};

/// The report lists at most this many problems.
const MAX_FAULTS: usize = 100;

#[derive(Serialize)]
pub struct CheckResult {
    pub ok: bool,
    pub records: u64,
    /// Records waiting for dedup or FRBR. While any wait, groups can't be compared with a rebuild.
    pub waiting: u64,
    /// False while deletions, or changed matching settings, wait for a run.
    pub groups_compared: bool,
    pub faults: Vec<String>,
}

pub fn check(matching: &Matching, store: &mut Store) -> Result<CheckResult> {
    store.read(|store| {
        let mut faults = store.file_faults()?;
        let counts = store.recount_records()?;
        if counts != store.record_counts()? {
            faults.push("the totals that `status` shows differ from the records".into());
        }
        let mut sources = Vec::from_iter(counts.iter().map(|count| &count.source));
        sources.dedup();
        let (mut records, mut waiting) = (0, 0);
        for source in sources {
            let unsettled = store.waiting(source)?;
            waiting += unsettled.dedup.max(unsettled.frbr);
            store.each_page(source, |store, page| {
                records += page.iter().filter(|record| record.state.is_present()).count() as u64;
                if faults.len() < MAX_FAULTS {
                    faults.extend(check_page(&page, store)?);
                }
                Ok(())
            })?;
        }
        faults.extend(dedup_frbr::verify(store, matching)?);
        faults.truncate(MAX_FAULTS);
        let groups_compared = dedup_frbr::is_settled(store, matching, Level::Dedup)?
            && dedup_frbr::is_settled(store, matching, Level::Frbr)?;
        Ok(CheckResult { ok: faults.is_empty(), records, waiting, groups_compared, faults })
    })
}

fn check_page(page: &[StoredRecord], store: &mut Store) -> Result<Vec<String>> {
    let keys = Vec::from_iter(page.iter().map(|record| record.key));
    let (sources, results) = (store.sources(&keys)?, store.results(&keys)?);
    let vectors: HashMap<RecordKey, Vec<u8>> =
        store.vectors(&keys)?.into_iter().map(|stored| (stored.key, stored.vector)).collect();
    let unpacker = store.unpacker()?;
    let faults = page.par_iter().filter_map(|record| {
        let key = &record.key;
        let checked =
            check_record(record, sources.get(key), results.get(key), vectors.get(key), &unpacker);
        checked.err().map(|fault| format!("{}: {fault:#}", record.id))
    });
    Ok(faults.collect())
}

fn check_record(
    record: &StoredRecord,
    source: Option<&PackedSource>,
    result: Option<&PackedResult>,
    vector: Option<&Vec<u8>>,
    unpacker: &Unpacker,
) -> Result<()> {
    let state = record.state;
    ensure!(
        vector.is_none() || state == RecordState::Live,
        "it is {state}, but still has a match vector"
    );
    if !state.is_present() {
        ensure!(result.is_none(), "it is {state}, and still has its PNX");
        return Ok(());
    }
    let source = source.context("its source record is missing")?;
    let protected = source.protected.iter().map(|marc| unpacker.unpack(marc)).next().transpose()?;
    let hash = protected.iter().fold(source.raw(unpacker)?.fingerprint(), Fingerprint::and);
    ensure!(hash == record.hashes.source, "its source record doesn't match its checksum");
    let result = result.context("its PNX is missing")?;
    let pnx = result.pnx(unpacker)?;
    let edited = result.edited.as_ref().map(|marc| unpacker.unpack(marc)).transpose()?;
    let hash = edited.iter().fold(Fingerprint::of(pnx.as_stored()), Fingerprint::and);
    ensure!(hash == record.hashes.content, "its PNX doesn't match its checksum");
    ensure!(
        state != RecordState::Live || vector == Some(&MatchVector::of(&pnx).0),
        "its match vector is missing or out of date"
    );
    Ok(())
}
