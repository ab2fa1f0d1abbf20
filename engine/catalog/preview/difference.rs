//! What a renormalization, or a file's records, would change in the catalog.

use anyhow::Result;
use foldhash::HashMap;
use rayon::prelude::*;
use serde::Serialize;

use super::{Preview, PreviewState, Selection, preview_samples, samples};
use crate::{
    formats,
    model::{FieldChanges, FieldExample, RecordId},
    publish::source_record,
    record::{Pnx, SourceRecord},
    run::SiteLookups,
    site::{Pipe, Site},
    store::{RecordState, Store},
};

const EXAMPLES: usize = 3;
/// Enough for a batched look-up, and few enough to keep every core busy.
const RECORDS_AT_ONCE: usize = 250;

/// Each count is of records.
#[derive(Default, Serialize)]
pub struct PreviewDiff {
    pub records: u64,
    /// Those whose PNX, MARC or state would change.
    pub changed: u64,
    /// Those that are not in the catalog.
    pub new: u64,
    pub marc_changed: CountWithExamples<RecordId>,
    pub suppressed: CountWithExamples<RecordId>,
    pub released: CountWithExamples<RecordId>,
    pub deleted: CountWithExamples<RecordId>,
    /// Each example has the reason.
    pub failed: CountWithExamples<String>,
    pub fields: FieldChanges,
}

#[derive(Serialize)]
pub struct CountWithExamples<T> {
    pub count: u64,
    pub examples: Vec<T>,
}

/// A record as the catalog has it.
struct StoredVersion {
    state: RecordState,
    pnx: Pnx,
    edited: Option<String>,
}

impl<T> Default for CountWithExamples<T> {
    fn default() -> Self {
        Self { count: 0, examples: Vec::new() }
    }
}

impl<T> CountWithExamples<T> {
    fn add(&mut self, example: T) {
        self.count += 1;
        self.examples.extend((self.examples.len() < EXAMPLES).then_some(example));
    }
}

pub fn difference(site: &Site, pipe: &Pipe, wanted: &Selection) -> Result<PreviewDiff> {
    let mut store = site.store()?;
    let (lookups, mut difference) =
        (SiteLookups::new(&site.root, &mut store)?, PreviewDiff::default());
    samples::gather(site, pipe, wanted, &mut store, &mut |mapping, samples, store| {
        let chunks = samples.into_par_iter().chunks(RECORDS_AT_ONCE);
        let previews: Vec<Preview> = chunks
            .flat_map_iter(|chunk| preview_samples(mapping, chunk, &lookups, &[], false))
            .collect();
        let stored = stored(&mapping.facts.source, &previews, store)?;
        for preview in previews {
            difference.add(preview.id.as_ref().and_then(|id| stored.get(id)), &preview);
        }
        Ok(())
    })?;
    Ok(difference)
}

fn stored(
    source: &str,
    previews: &[Preview],
    store: &mut Store,
) -> Result<HashMap<RecordId, StoredVersion>> {
    let ids: Vec<&str> =
        previews.iter().filter_map(|preview| Some(preview.id.as_ref()?.source_id())).collect();
    let records = store.records_by_id(source, &ids)?;
    let results = store.results(&Vec::from_iter(records.iter().map(|record| record.key)))?;
    let edited = results.iter().filter(|(_, result)| result.edited.is_some());
    let sources = store.sources(&Vec::from_iter(edited.map(|(key, _)| *key)))?;
    let unpacker = store.unpacker()?;
    let with_results =
        records.into_par_iter().filter_map(|record| Some((results.get(&record.key)?, record)));
    let befores = with_results.map(|(result, record)| {
        let source = sources.get(&record.key);
        let edited =
            match source.map(|source| source_record(source, result.edited.as_ref(), &unpacker)) {
                Some(Ok(SourceRecord::Marc(marc))) => Some(formats::write_mrk(&marc)),
                _ => None,
            };
        Ok((record.id, StoredVersion { state: record.state, pnx: result.pnx(&unpacker)?, edited }))
    });
    befores.collect()
}

impl PreviewDiff {
    fn add(&mut self, before: Option<&StoredVersion>, after: &Preview) {
        self.records += 1;
        if let Some(reason) = &after.reason {
            let name = after.id.as_ref().map(RecordId::to_string).or(after.position.clone());
            return self.failed.add(format!("{}: {reason}", name.unwrap_or_default()));
        }
        let Some((before, id)) = before.zip(after.id.as_ref()) else {
            self.new += u64::from(after.state != PreviewState::Deleted);
            return;
        };
        let moved = match (before.state, after.state) {
            (_, PreviewState::Deleted) => Some(&mut self.deleted),
            (RecordState::Live, PreviewState::Suppressed) => Some(&mut self.suppressed),
            (RecordState::Suppressed, PreviewState::Live) => Some(&mut self.released),
            _ => None,
        };
        self.changed +=
            u64::from(moved.is_some() || before.pnx != after.pnx || before.edited != after.edited);
        moved.into_iter().for_each(|tally| tally.add(id.clone()));
        if after.state == PreviewState::Deleted {
            return;
        }
        if before.edited != after.edited {
            self.marc_changed.add(id.clone());
        }
        if before.pnx == after.pnx {
            return;
        }
        for (name, kind) in before.pnx.changes(&after.pnx) {
            self.fields.add(name, kind, || {
                let [before, after] = [&before.pnx, &after.pnx]
                    .map(|pnx| Vec::from_iter(pnx.get(name).map(str::to_owned)));
                Some(FieldExample { id: id.clone(), before, after })
            });
        }
    }
}
