//! The persistence stage: takes a waiting delivery into the catalog, whole or not at all.
//!
//! 1. [`prepare`] normalizes its records into a [`spool`] file, without touching the catalog.
//! 2. [`validate`] counts what it would do, and holds that against the pipe's `error_threshold`
//!    and other limits.
//! 3. [`decide`] records that it is accepted or refused.
//! 4. [`apply`] writes it in batches, and [`complete`] then moves the harvest position.
//! 5. [`dependents`] normalizes again the records that depend on those that changed.

mod apply;
mod batches;
mod candidate;
mod complete;
mod decide;
mod dependents;
mod entry;
mod harm;
mod interrupted;
mod manifest;
mod never_loaded;
mod outcomes;
mod partner_reports;
mod prepare;
mod refusal;
pub mod refused_spool;
mod spool;
mod validate;
mod winners;

use anyhow::Result;
pub use candidate::{Candidate, prepare_and_validate};
use candidate::{EMPTY_RELOAD, Validated};
pub use complete::Applied;
pub use decide::{abandon, drop_deliveries};
pub use dependents::{dependent_sources, follow_changes, update_dependents};
pub use interrupted::resume_applying;
pub use manifest::{Manifest, refused_failures};
pub use outcomes::{FILE as OUTCOMES_FILE, OutcomeRow, Outcomes};
pub use partner_reports::report_to_partners;
pub use prepare::{Mode, record_id as identify};
pub use spool::Spool;

use super::{
    context::{RunContext, RunReport},
    dedup_frbr::EarlyKeys,
    delivery::{Delivery, DeliveryKind, DeliveryState},
    ending::EarlyEnd,
    folder::RunFolder,
    kept_files::FolderIndex,
};
use crate::{
    model::{AttentionKind, Counts, Mistakes, PipeName, Run, RunWarning, Warning},
    site::Pipe,
    store::{CrashPoint, Store},
};

/// The oldest waiting delivery that a run should load.
pub fn next_waiting(run: &Run, store: &mut Store) -> Result<Option<Delivery>> {
    let Some(source) = &run.source else { return Ok(None) };
    let deliveries = store.deliveries::<Delivery>(source)?;
    let own = deliveries
        .iter()
        .find(|delivery| delivery.run == run.id && delivery.state == DeliveryState::Waiting);
    // These take records out, and should load nothing on the way.
    let own_only =
        matches!(DeliveryKind::of(run), Some(DeliveryKind::Removal | DeliveryKind::Undo));
    let harvested = deliveries.iter().find(|delivery| delivery.waits_for_any_run() && !own_only);
    Ok(harvested.or(own).cloned())
}

pub fn persist(
    mut delivery: Delivery,
    context: RunContext,
    keys: Option<&EarlyKeys>,
    report: &mut RunReport,
    store: &mut Store,
) -> Result<Applied, EarlyEnd> {
    let RunContext { site, monitor, .. } = context;
    let other = other_pipe(context, &delivery.pipe)?;
    let context = RunContext { pipe: other.as_ref().unwrap_or(context.pipe), ..context };
    delivery.allow_deletions |= report.run.options.allow_deletions;
    delivery.allow_changes |= report.run.options.allow_changes;
    delivery.skip_files.extend(report.run.options.skip_files.iter().cloned());
    delivery.skip_files.sort();
    delivery.skip_files.dedup();

    let manifest = &Manifest::of(&delivery, site, store)?;
    let kept = &mut RunFolder::of(site, delivery.run)?.watched_by(monitor);
    kept.fetch_all(&manifest.taken)?;
    let folder = &site.run_folder(delivery.run);
    let candidate = Candidate { delivery: &delivery, manifest, folder, mode: Mode::Load };
    let Validated { verdict, winners, basis, outcomes } =
        prepare_and_validate(context, candidate, &mut report.detail.warnings, store)?;
    monitor.check()?;
    outcomes.map_or(Ok(()), |outcomes| outcomes.keep(kept, &verdict))?;

    let is_refused = verdict.refusal.is_some();
    tracing::debug!(read = verdict.counts.read, refused = is_refused, "delivery validated");
    if is_refused {
        refused_spool::keep(kept)?;
    } else {
        FolderIndex { delivery: delivery.clone(), files: delivery.files(store)? }.write(kept)?;
    }
    CrashPoint::Validated.pass();
    let replaced = decide::replaced_by(&delivery, manifest, is_refused, store)?;
    let lost = never_loaded::warning(&replaced, manifest, &winners, site, store)?;
    report.commit(store, |RunReport { run, detail }, store| {
        if is_refused {
            run.counts += verdict.counts.refused();
            run.would_have = Some(verdict.counts);
        } else {
            run.still_to_store = Some(verdict.counts).filter(|counts| *counts != Counts::default());
        }
        if let Some(text) = lost.filter(|_| delivery.kind.is_harvested()) {
            detail.warnings.warn(&Warning::new(text.clone(), ""));
            run.warning = Some(RunWarning { kind: AttentionKind::NeverLoaded, text });
        } else if delivery.kind == DeliveryKind::Reload && manifest.parts.is_empty() {
            let text = EMPTY_RELOAD.to_owned();
            run.warning = Some(RunWarning { kind: AttentionKind::EmptyReload, text });
        }
        replaced.iter().try_for_each(|old| decide::abandon(site, old, run.id, store))?;
        if !is_refused || detail.files.is_empty() {
            detail.fields.merge(verdict.fields);
        }
        detail.harmed.merge(&verdict.harmed);
        run.large_change = verdict.large_change.or(run.large_change.take());
        detail.files.extend(verdict.files);
        match &verdict.refusal {
            Some(refusal) => {
                refusal.describe(run, detail, delivery.is_submitted());
                decide::refuse(&mut delivery, run.id, verdict.new_failures, store)
            }
            None => decide::accept(&mut delivery, basis, manifest, run.id, store),
        }
    })?;
    CrashPoint::Decided.pass();
    if is_refused {
        return Err(EarlyEnd::Refused);
    }
    let applied =
        complete::apply_and_close(delivery, manifest, &winners, site, monitor, keys, store)?;
    report.reload_counts(store)?;
    Ok(applied)
}

/// A delivery keeps to the settings of its own pipe, or to the running one's if that is gone.
pub fn other_pipe(context: RunContext, name: &PipeName) -> Result<Option<Pipe>, Mistakes> {
    let is_other =
        *name != context.pipe.name && context.site.pipe_names().iter().any(|pipe| *pipe == **name);
    is_other.then(|| context.site.pipe(name)).transpose()
}
