//! Tells a holdings record's id from a bib's, where nothing in the record itself does.

use anyhow::Result;

use super::{chunks::Part, mappings::Mappings, prepared::Prepared};
use crate::{
    model::{HOLDINGS_PREFIX, SourceCode},
    run::lookups::parse_stored,
    store::{RecordState, Store},
};

/// Whether the ids in the delivery's deletion lists are those of holdings records, as they are if
/// its pipe has brought nothing else.
pub fn lists_holdings(parts: &[Part], mappings: &Mappings, store: &mut Store) -> Result<bool> {
    if !parts.iter().any(|part| matches!(part, Part::DeletionList(_))) {
        return Ok(false);
    }
    let (source, pipe) = (mappings.source, &mappings.own.facts.name);
    let mut counts = store.record_counts()?.into_iter();
    Ok(counts.any(|count| count.source == *source && count.state == RecordState::Holdings)
        && store.pipe_has(source, pipe, &[RecordState::Holdings])?
        && !store.pipe_has(source, pipe, &[RecordState::Live, RecordState::Suppressed])?)
}

/// The first release stored a holdings record under its plain number. It keeps that id, so that a
/// later version replaces it.
pub fn keep_plain_ids(
    chunk: &mut [Prepared],
    source: &SourceCode,
    store: &mut Store,
) -> Result<()> {
    let plain_id = |record: &Prepared| {
        let id = record.entry.id.as_ref().filter(|_| record.entry.stored.is_none())?;
        id.strip_prefix(HOLDINGS_PREFIX).map(str::to_owned)
    };
    let ids = Vec::from_iter(chunk.iter().filter_map(plain_id));
    let found = store.records_by_id(source, &Vec::from_iter(ids.iter().map(String::as_str)))?;
    if found.is_empty() {
        return Ok(());
    }
    for (stored, _) in parse_stored(store, found)?.into_iter().filter(|(_, it)| it.is_holdings()) {
        let id = stored.id.source_id();
        for record in chunk.iter_mut().filter(|record| plain_id(record).as_deref() == Some(id)) {
            (record.entry.id, record.entry.stored) = (Some(id.to_owned()), Some(stored.clone()));
        }
    }
    Ok(())
}
