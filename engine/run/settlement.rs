//! What follows from a verdict: a delivery is held back, or applied and closed.

use anyhow::Result;
use jiff::Timestamp;

use super::{
    Watch,
    apply::Apply,
    delivery::{Delivery, DeliveryKind, DeliveryState},
    manifest::Manifest,
    spool::{Frame, Spool},
    versions::Versions,
};
use crate::{
    model::{Fingerprint, LedgerEntry, RunId, RunStatus, SourceCode},
    site::Site,
    store::Store,
};

/// The files that their source may now delete or move.
pub struct Loaded {
    pub origin: Fingerprint,
    pub files: Vec<LedgerEntry>,
}

/// Keeps a delivery for `resume`, along with its pipe's later ones, which build on it.
pub fn refuse(
    site: &Site,
    delivery: &mut Delivery,
    by: RunId,
    swept: u64,
    store: &mut Store,
) -> Result<()> {
    for mut other in store.deliveries::<Delivery>(&delivery.source)? {
        let is_apart = delivery.is_submitted() && !other.is_submitted();
        if other.pipe != delivery.pipe || other.run == delivery.run || is_apart {
            continue;
        }
        if other.waits_for_any_run() && delivery.kind.is_harvested() {
            other.state = DeliveryState::Refused { by, swept: 0 };
            other.save(store)?;
        } else if other.kind == delivery.kind
            && matches!(other.state, DeliveryState::Refused { .. })
        {
            abandon(site, &other, by, store)?;
        }
    }
    delivery.state = DeliveryState::Refused { by, swept };
    delivery.save(store)
}

/// Passes the point of no return, and ends the deliveries that this one makes old.
pub fn accept(
    site: &Site,
    delivery: &mut Delivery,
    basis: Fingerprint,
    manifest: &Manifest,
    by: RunId,
    store: &mut Store,
) -> Result<()> {
    let brings_files = !manifest.taken.is_empty() || !manifest.skipped.is_empty();
    for other in store.deliveries::<Delivery>(&delivery.source)? {
        // A submission takes the place of no harvest.
        let is_same_stream = other.pipe == delivery.pipe && !delivery.is_submitted()
            || other.origin == delivery.origin;
        let is_outdated = match delivery.kind {
            DeliveryKind::Removal => true,
            DeliveryKind::Retry => false,
            DeliveryKind::Renormalization => !other.kind.is_harvested(),
            DeliveryKind::Changes | DeliveryKind::Reload => {
                brings_files
                    && is_same_stream
                    && other.kind.is_harvested()
                    && !other.waits_for_any_run()
            }
        };
        if is_outdated && other.run != delivery.run {
            abandon(site, &other, by, store)?;
        }
    }
    if !manifest.parts.is_empty() {
        store.next_generation(&delivery.source)?;
    }
    delivery.state = DeliveryState::Applying { basis, chunks_done: 0 };
    delivery.save(store)
}

/// Drops a delivery that will never be applied, and ends the run that waited on it.
pub fn abandon(site: &Site, delivery: &Delivery, by: RunId, store: &mut Store) -> Result<()> {
    store.close_delivery(delivery.run)?;
    Spool::in_folder(&site.run_folder(delivery.run)).remove();
    let owner = match delivery.state {
        DeliveryState::Refused { by, .. } => by,
        _ => delivery.run,
    };
    let Some(mut run) = store.run(owner)?.filter(|run| run.id != by) else { return Ok(()) };
    if matches!(
        run.status,
        RunStatus::Queued | RunStatus::Running | RunStatus::Interrupted | RunStatus::Suspended
    ) {
        run.status = RunStatus::Terminated;
        run.finished = Some(Timestamp::now());
    }
    (run.replaced_by, run.way_out) = (Some(by), Vec::new());
    store.save_run(&run)
}

pub struct Settlement<'a> {
    pub site: &'a Site,
    pub watch: &'a Watch,
}

impl Settlement<'_> {
    /// Applies an accepted delivery from its checkpoint, and only then moves the harvest position.
    pub fn complete(
        &self,
        mut delivery: Delivery,
        manifest: &Manifest,
        versions: &Versions,
        store: &mut Store,
    ) -> Result<Loaded> {
        let spool = Spool::in_folder(&self.site.run_folder(delivery.run));
        let apply = Apply { versions, names: &manifest.names(), watch: self.watch };
        let has_records = !manifest.parts.is_empty();
        if has_records {
            apply.entries(&mut delivery, &spool, store)?;
        }
        if has_records || delivery.kind == DeliveryKind::Removal {
            apply.sweep(&delivery, store)?;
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
        Ok(Loaded { origin: *origin, files })
    }

    /// Completes the source's half-applied delivery, if it has one.
    pub fn take_up(
        &self,
        source: &SourceCode,
        store: &mut Store,
    ) -> Result<Option<(Delivery, Loaded)>> {
        let Some(mut delivery) =
            store.deliveries::<Delivery>(source)?.into_iter().find(Delivery::is_applying)
        else {
            return Ok(None);
        };
        let manifest = Manifest::of(&delivery, self.site, store)?;
        let spool = Spool::in_folder(&self.site.run_folder(delivery.run));
        let versions = match delivery.state {
            _ if manifest.parts.is_empty() => Versions::default(),
            DeliveryState::Applying { basis, .. }
                if is_whole(&spool, basis, manifest.parts.len()) =>
            {
                Versions::of(&spool)?
            }
            _ => {
                // A power cut, or a catalog restored without its run folders. Loading the same
                // records once more does no harm, and the ledger has not moved.
                delivery.state = DeliveryState::Waiting;
                spool.remove();
                return delivery.save(store).map(|()| None);
            }
        };
        let loaded = self.complete(delivery.clone(), &manifest, &versions, store)?;
        Ok(Some((delivery, loaded)))
    }
}

fn is_whole(spool: &Spool, basis: Fingerprint, parts: usize) -> bool {
    let mut ended = 0;
    spool.recover(basis, |frame| {
        ended += usize::from(matches!(frame, Frame::FileEnd { .. }));
        true
    });
    ended == parts
}
