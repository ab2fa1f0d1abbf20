//! Prepares chosen stored records again, on every core, with no spool in between.

use std::{path::Path, thread};

use anyhow::{Context, Result};
use crossbeam_channel::{bounded, unbounded};

use super::{
    chunks::Incoming, identify::identify, mappings::Mappings, normalize::Normalizer,
    packers::SourcePackers,
};
use crate::{
    model::RecordKey,
    run::{
        SiteLookups,
        persistence::entry::{Entry, Payload},
    },
    store::{Store, batch_size},
};

const CHUNK_RECORDS: usize = 250;
const BATCH_RECORDS: usize = 5000;

pub type Batch = Vec<(Entry, Payload)>;

/// Hands `take` those of the records that the source has, a batch at a time and in any order.
pub fn renormalize(
    site: &Path,
    keys: &[RecordKey],
    mappings: &Mappings,
    store: &mut Store,
    take: &mut dyn FnMut(Batch, &mut Store) -> Result<()>,
) -> Result<()> {
    let packers = SourcePackers::new(mappings.source, false, store)?;
    let normalizer = &Normalizer { mappings, lookups: SiteLookups::new(site, store)?, packers };
    let (jobs, jobs_out) = unbounded();
    for chunk in keys.chunks(batch_size(CHUNK_RECORDS)) {
        let _ = jobs.send(chunk);
    }
    drop(jobs);
    let workers = store.threads().min(jobs_out.len());
    thread::scope(|scope| {
        let (results, results_out) = bounded(BATCH_RECORDS / CHUNK_RECORDS);
        for _ in 0..workers {
            let (jobs, results, mut store) = (jobs_out.clone(), results.clone(), store.another()?);
            scope.spawn(move || {
                jobs.iter().try_for_each(|keys| results.send(prepare(keys, normalizer, &mut store)))
            });
        }
        drop(results);
        let mut batch = Batch::new();
        for chunk in results_out {
            batch.extend(chunk?);
            if batch.len() >= batch_size(BATCH_RECORDS) {
                take(std::mem::take(&mut batch), store)?;
            }
        }
        if batch.is_empty() { Ok(()) } else { take(batch, store) }
    })
}

fn prepare(keys: &[RecordKey], normalizer: &Normalizer, store: &mut Store) -> Result<Batch> {
    let mappings = normalizer.mappings;
    let mut records = store.records_by_key(keys)?;
    records.retain(|record| record.state.is_present() && record.id.source() == &**mappings.source);
    let (mut sources, unpacker) = (store.sources(keys)?, store.unpacker()?);
    let identified = records.into_iter().map(|record| {
        let source = sources.remove(&record.key).with_context(|| {
            format!("the catalog has lost the source of {}; run `bibpipe check`", record.id)
        })?;
        identify(Incoming::Stored { record, source }, mappings, &unpacker)
    });
    let (mut chunk, drafts): (Vec<_>, Vec<_>) = identified.collect::<Result<_>>()?;
    normalizer.complete(&mut chunk, drafts, store)?;
    Ok(chunk.into_iter().map(|record| (record.entry, record.payload)).collect())
}
