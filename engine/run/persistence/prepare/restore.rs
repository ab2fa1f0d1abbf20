//! Finds the versions that an undo brings back.

use std::ops::ControlFlow;

use anyhow::Result;

use crate::{
    model::{RecordKey, RunId, SourceCode},
    run::persistence::entry::SkipReason,
    store::{Load, PackedSource, RecordVersion, Store, StoredRecord, VersionDetail},
};

const RECORDS_AT_ONCE: usize = 1000;

/// What an undo does with one record.
pub enum Restoration {
    Version(Box<(VersionDetail, PackedSource)>),
    /// It was not in the catalog before.
    Deletion,
    None(SkipReason, String),
}

/// Calls `visit` with each record that the loads added or changed, in order of key.
pub fn each_restoration(
    loads: &[Load],
    source: &SourceCode,
    store: &mut Store,
    mut visit: impl FnMut(StoredRecord, Restoration) -> ControlFlow<()>,
) -> Result<()> {
    let mut keys = Vec::new();
    for load in loads {
        keys.extend(store.keys_replaced_by(load.delivery)?);
        let added = load.detail.added_keys.iter().flat_map(|(before, last)| before.0 + 1..=last.0);
        keys.extend(added.map(RecordKey));
    }
    keys.sort_unstable();
    keys.dedup();
    let mut undos = foldhash::HashMap::default();
    for keys in keys.chunks(RECORDS_AT_ONCE) {
        let mut records = store.records_by_key(keys)?;
        // Other sources took keys at the same time.
        records.retain(|record| record.id.source() == &**source);
        records.sort_unstable_by_key(|record| record.key);
        let versions = store.versions(&records)?;
        for (record, versions) in records.into_iter().zip(versions) {
            let is_from_undo = match undos.get(&record.run) {
                Some(known) => *known,
                None => {
                    let is_undo = store.run(record.run)?.is_some_and(|run| run.undoes.is_some());
                    *undos.entry(record.run).or_insert(is_undo)
                }
            };
            if let Some(restoration) = restoration(&record, versions, loads, is_from_undo)
                && visit(record, restoration).is_break()
            {
                return Ok(());
            }
        }
    }
    Ok(())
}

/// `None` for a record that was absent before the loads, and is now.
fn restoration(
    record: &StoredRecord,
    mut versions: Vec<RecordVersion>,
    loads: &[Load],
    is_from_undo: bool,
) -> Option<Restoration> {
    let is_undone = |delivery: RunId| loads.iter().any(|load| load.delivery == delivery);
    let was_replaced = |version: &RecordVersion| version.replaced_by.is_some_and(is_undone);
    let mut added = loads.iter().filter_map(|load| load.detail.added_keys);
    let was_added = added.any(|(before, last)| before < record.key && record.key <= last);
    let before = versions.iter().position(was_replaced).filter(|_| !was_added);
    let before = before.filter(|at| versions[*at].detail.state.is_present());
    if before.is_none() && !record.state.is_present() {
        return None;
    }
    let after = versions.iter().rposition(was_replaced).map_or(0, |at| at + 1);
    // Later changes don't count if they have been taken back, or brought the same record again.
    let left = &versions[after].detail;
    let is_as_left = after + 1 == versions.len()
        || match (left.state.is_present(), record.state.is_present()) {
            (true, true) => left.source_hash == record.hashes.source,
            (false, false) => is_from_undo,
            _ => false,
        };
    if !is_as_left {
        return Some(Restoration::None(SkipReason::ChangedLater, format!("run {}", record.run)));
    }
    Some(match before.map(|at| versions.swap_remove(at)) {
        None => Restoration::Deletion,
        Some(RecordVersion { detail, source: Some(source), .. }) => {
            Restoration::Version(Box::new((detail, source)))
        }
        Some(_) => Restoration::None(SkipReason::Purged, String::new()),
    })
}
