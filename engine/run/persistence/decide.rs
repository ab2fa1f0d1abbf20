//! Records that a delivery is accepted, refused or dropped, and what follows for the others.

use anyhow::Result;
use jiff::Timestamp;

use super::{manifest::Manifest, spool::Spool};
use crate::{
    model::{Fingerprint, RecordKey, Run, RunId, RunStatus},
    run::delivery::{Acceptance, Delivery, DeliveryKind, DeliveryState},
    site::Site,
    store::{Counter, Store},
};

/// Keeps a delivery for `resume`, along with its pipe's later ones, which build on it.
pub fn refuse(
    site: &Site,
    delivery: &mut Delivery,
    by: RunId,
    removed: u64,
    store: &mut Store,
) -> Result<()> {
    for mut other in store.deliveries::<Delivery>(&delivery.source)? {
        let is_apart = delivery.is_submitted() && !other.is_submitted();
        if other.pipe != delivery.pipe || other.run == delivery.run || is_apart {
            continue;
        }
        if other.waits_for_any_run() && delivery.kind.is_harvested() {
            other.state = DeliveryState::Refused { by, removed: 0 };
            other.save(store)?;
        } else if other.kind == delivery.kind
            && matches!(other.state, DeliveryState::Refused { .. })
        {
            abandon(site, &other, by, store)?;
        }
    }
    delivery.state = DeliveryState::Refused { by, removed };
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
            DeliveryKind::Retry | DeliveryKind::Undo => false,
            DeliveryKind::Renormalization => {
                matches!(other.kind, DeliveryKind::Renormalization | DeliveryKind::Retry)
            }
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
    delivery.accepted =
        Some(Acceptance { by, last_key: RecordKey(store.counter(Counter::Record)?) });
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
    (run.replaced_by, run.next_steps) = (Some(by), Vec::new());
    store.save_run(&run)
}

/// Drops what a terminated run harvested or refused, and the pipe's later deliveries, which
/// build on it. Their files are harvested again by the next run.
pub fn drop_deliveries(site: &Site, run: &Run, store: &mut Store) -> Result<()> {
    let Some(source) = &run.source else { return Ok(()) };
    let mut pipes = Vec::new();
    for delivery in store.deliveries::<Delivery>(source)? {
        let is_own = delivery.run == run.id
            || matches!(delivery.state, DeliveryState::Refused { by, .. } if by == run.id);
        let follows = delivery.kind.is_harvested() && pipes.contains(&delivery.pipe);
        if (is_own || follows) && !delivery.is_applying() {
            abandon(site, &delivery, run.id, store)?;
            pipes.extend(delivery.waits_for_any_run().then_some(delivery.pipe));
        }
    }
    Ok(())
}
