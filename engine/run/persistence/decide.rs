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

/// The source's other deliveries that this one makes old, by being refused or accepted.
pub fn replaced_by(
    delivery: &Delivery,
    manifest: &Manifest,
    is_refused: bool,
    store: &mut Store,
) -> Result<Vec<Delivery>> {
    let brings_files = !manifest.taken.is_empty() || !manifest.skipped.is_empty();
    let is_replaced = |other: &Delivery| match delivery.kind {
        _ if is_refused => {
            shares_refusal(delivery, other)
                && other.kind == delivery.kind
                && matches!(other.state, DeliveryState::Refused { .. })
        }
        DeliveryKind::Removal => true,
        DeliveryKind::Retry | DeliveryKind::Undo => false,
        DeliveryKind::Renormalization => {
            matches!(other.kind, DeliveryKind::Renormalization | DeliveryKind::Retry)
        }
        DeliveryKind::Changes | DeliveryKind::Reload => {
            // A submission takes the place of no harvest.
            let is_same_stream = other.pipe == delivery.pipe && !delivery.is_submitted()
                || other.origin == delivery.origin;
            brings_files
                && is_same_stream
                && other.kind.is_harvested()
                && !other.waits_for_any_run()
        }
    };
    let mut others = store.deliveries::<Delivery>(&delivery.source)?;
    others.retain(|other| other.run != delivery.run && is_replaced(other));
    Ok(others)
}

/// A refusal concerns the deliveries of its own pipe, and a submission's only the submissions.
fn shares_refusal(refused: &Delivery, other: &Delivery) -> bool {
    other.pipe == refused.pipe && (other.is_submitted() || !refused.is_submitted())
}

/// Keeps a delivery for `resume`, along with its pipe's later ones, which build on it.
pub fn refuse(delivery: &mut Delivery, by: RunId, failed: u64, store: &mut Store) -> Result<()> {
    for mut other in store.deliveries::<Delivery>(&delivery.source)? {
        let builds_on_it = delivery.kind.is_harvested() && other.waits_for_any_run();
        if other.run != delivery.run && builds_on_it && shares_refusal(delivery, &other) {
            other.state = DeliveryState::Refused { by, failed: 0 };
            other.save(store)?;
        }
    }
    delivery.state = DeliveryState::Refused { by, failed };
    delivery.save(store)
}

/// Passes the point of no return.
pub fn accept(
    delivery: &mut Delivery,
    basis: Fingerprint,
    manifest: &Manifest,
    by: RunId,
    store: &mut Store,
) -> Result<()> {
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
