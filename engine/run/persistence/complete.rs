//! Takes an accepted delivery to its end.

use anyhow::Result;
use foldhash::HashSet;

use super::{
    apply::{Apply, update_run},
    manifest::Manifest,
    spool::Spool,
    winners::Winners,
};
use crate::{
    model::{Fingerprint, LedgerEntry, PipeName, RecordKey, RunId, Stage},
    run::{
        RunMonitor,
        dedup_frbr::EarlyKeys,
        delivery::{Delivery, DeliveryKind},
        undo,
    },
    site::Site,
    store::{Counter, CrashPoint, HistoryState, Load, LoadDetail, Store},
};

/// A delivery that is in the catalog.
pub struct Applied {
    pub pipe: PipeName,
    pub has_records: bool,
    /// The folder that it came from, and the files that may now be deleted or moved there.
    pub origin: Fingerprint,
    pub files: Vec<LedgerEntry>,
}

/// Applies an accepted delivery from its checkpoint, and only then moves the harvest position.
pub fn apply_and_close(
    mut delivery: Delivery,
    manifest: &Manifest,
    winners: &Winners,
    site: &Site,
    monitor: &RunMonitor,
    keys: Option<&EarlyKeys>,
    store: &mut Store,
) -> Result<Applied> {
    let spool = Spool::in_folder(&site.run_folder(delivery.run));
    let apply = Apply { winners, names: &manifest.names(), monitor };
    let has_records = !manifest.parts.is_empty();
    if has_records {
        apply.entries(&mut delivery, &spool, keys, store)?;
    }
    if has_records || delivery.kind == DeliveryKind::Removal {
        apply.removals(&delivery, store)?;
    }
    let files = store.write(|store| close(&delivery, manifest, store))?;
    CrashPoint::DeliveryClosed.pass();
    spool.remove();
    Ok(Applied { pipe: delivery.pipe, has_records, origin: delivery.origin, files })
}

/// Gives the files that may now be removed from the source.
fn close(delivery: &Delivery, manifest: &Manifest, store: &mut Store) -> Result<Vec<LedgerEntry>> {
    let Delivery { run, source, pipe, origin, harvest, accepted, .. } = delivery;
    let has_records = !manifest.parts.is_empty();
    let mut files = harvest.seen_again.clone();
    for entry in manifest.skipped.iter().filter_map(|file| file.entry.as_ref()) {
        store.skip_content(source, entry.hash, &entry.name)?;
        files.push(entry.clone());
    }
    let mut new_content =
        Vec::from_iter(manifest.taken.iter().filter_map(|file| file.entry.clone()));
    files.extend(new_content.iter().cloned());
    if !new_content.is_empty() {
        let loaded = HashSet::from_iter(store.ledger(source, pipe)?.iter().map(|entry| entry.hash));
        new_content.retain(|entry| !loaded.contains(&entry.hash));
    }
    store.add_to_ledger(source, pipe, &files)?;
    // A skipped file is in the ledger only so that it isn't fetched again. It stays at its source.
    let skipped = store.skipped_content(source)?;
    files.retain(|entry| !skipped.contains(&entry.hash));
    if let Some(position) = &harvest.position {
        store.set_harvest_position(source, pipe, *origin, position)?;
    }
    if delivery.kind.is_harvested() && !delivery.is_submitted() {
        store.set_last_origin(source, pipe, *origin)?;
    }
    let mut forgotten = None;
    match delivery.kind {
        // A retry must not bring back a record that the source no longer has.
        DeliveryKind::Reload if has_records => store.close_failures_before(source, *run)?,
        DeliveryKind::Removal => {
            store.close_failures_before(source, RunId(i64::MAX))?;
            forgotten = Some(store.forget_harvests(source)?);
        }
        _ => {}
    }
    if has_records || forgotten.is_some() {
        let last_key = RecordKey(store.counter(Counter::Record)?);
        let added_keys = accepted.map(|accepted| (accepted.last_key, last_key));
        let (source, files) = (source.clone(), manifest.names());
        store.add_load(&Load {
            delivery: *run,
            applied_by: accepted.map_or(*run, |accepted| accepted.by),
            history: HistoryState::Kept,
            detail: LoadDetail { source, files, added_keys, new_content, forgotten },
        })?;
    }
    update_run(delivery, store, |run| {
        run.counts += run.still_to_store.take().unwrap_or_default();
        run.add_time(Stage::Persistence, 0.0, true);
    })?;
    if let Some(target) = delivery.undoes {
        undo::record_undo(*run, target, store)?;
    }
    store.close_delivery(*run).map(|()| files)
}
