//! Takes an accepted delivery to its end, also after an interruption.

use anyhow::Result;

use super::{
    apply::Apply,
    manifest::Manifest,
    spool::{Frame, Spool},
    winners::Winners,
};
use crate::{
    model::{Fingerprint, LedgerEntry, PipeName, RunId, SourceCode},
    run::{
        RunMonitor,
        delivery::{Delivery, DeliveryKind, DeliveryState},
    },
    site::Site,
    store::Store,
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
    store: &mut Store,
) -> Result<Applied> {
    let spool = Spool::in_folder(&site.run_folder(delivery.run));
    let apply = Apply { winners, names: &manifest.names(), monitor };
    let has_records = !manifest.parts.is_empty();
    if has_records {
        apply.entries(&mut delivery, &spool, store)?;
    }
    if has_records || delivery.kind == DeliveryKind::Removal {
        apply.removals(&delivery, store)?;
    }
    let Delivery { run, source, pipe, origin, harvest, .. } = &delivery;
    let mut files: Vec<LedgerEntry> = harvest.seen_again.clone();
    store.write(|store| {
        for entry in manifest.skipped.iter().filter_map(|file| file.entry.as_ref()) {
            store.skip_content(source, entry)?;
        }
        let skipped = store.skipped_content(source)?;
        files.retain(|entry| !skipped.contains(&entry.hash));
        files.extend(manifest.taken.iter().filter_map(|file| file.entry.clone()));
        store.add_to_ledger(source, pipe, &files)?;
        if let Some(position) = &harvest.position {
            store.set_harvest_position(source, pipe, *origin, position)?;
        }
        match delivery.kind {
            // A retry must not bring back a record that the source no longer has.
            DeliveryKind::Reload if has_records => store.close_failures_before(source, *run)?,
            DeliveryKind::Removal => {
                store.close_failures_before(source, RunId(i64::MAX))?;
                store.forget_harvests(source)?;
            }
            _ => {}
        }
        store.close_delivery(*run)
    })?;
    spool.remove();
    Ok(Applied { pipe: pipe.clone(), has_records, origin: *origin, files })
}

/// Completes the source's half-applied delivery, if it has one.
pub fn resume_applying(
    source: &SourceCode,
    site: &Site,
    monitor: &RunMonitor,
    store: &mut Store,
) -> Result<Option<Applied>> {
    let Some(mut delivery) =
        store.deliveries::<Delivery>(source)?.into_iter().find(Delivery::is_applying)
    else {
        return Ok(None);
    };
    let manifest = Manifest::of(&delivery, site, store)?;
    let spool = Spool::in_folder(&site.run_folder(delivery.run));
    let winners = match delivery.state {
        _ if manifest.parts.is_empty() => Winners::default(),
        DeliveryState::Applying { basis, .. } if is_whole(&spool, basis, manifest.parts.len()) => {
            Winners::of(&spool)?
        }
        _ => {
            // A power cut, or a catalog restored without its run folders. Loading the same
            // records once more does no harm, and the ledger has not moved.
            delivery.state = DeliveryState::Waiting;
            spool.remove();
            return delivery.save(store).map(|()| None);
        }
    };
    apply_and_close(delivery, &manifest, &winners, site, monitor, store).map(Some)
}

fn is_whole(spool: &Spool, basis: Fingerprint, parts: usize) -> bool {
    let mut ended = 0;
    spool.recover(basis, |frame| {
        ended += usize::from(matches!(frame, Frame::FileEnd { .. }));
        true
    });
    ended == parts
}
