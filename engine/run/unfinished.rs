//! Finds and reopens runs that stopped early, for the command line and the queue alike.

use anyhow::Result;
use jiff::Timestamp;

use super::delivery::{Delivery, DeliveryState};
use crate::{
    model::{Counts, FieldChanges, Findings, Mistake, Run, RunOptions, RunStatus, RunType, Stage},
    site::Pipe,
    store::Store,
};

/// An unfinished run that goes in the place of a new one.
pub struct TakenUp {
    pub run: Run,
    /// A run with no number yet, for the files or rules that came since the other began.
    pub follow_up: Option<Run>,
}

pub fn take_up(fresh: &Run, store: &mut Store) -> Result<Option<TakenUp>> {
    let Some(mut run) = unfinished_like(fresh, store)? else { return Ok(None) };
    add_options(&mut run.options, &fresh.options);
    run.options.last_stage = fresh.options.last_stage;
    let may_be_behind = run.stages_done.contains(&Stage::Harvest)
        && match fresh.run_type {
            RunType::Regular => true,
            RunType::NoHarvest => !fresh.options.failed_only,
            _ => false,
        };
    let RunOptions { run_type, last_stage, .. } = fresh.options;
    let options =
        RunOptions { run_type, last_stage, quiet: true, follow_up: true, ..RunOptions::default() };
    let follow_up = may_be_behind.then(|| Run { options, ..fresh.clone() });
    Ok(Some(TakenUp { run, follow_up }))
}

/// A `no_harvest` is repeated only if the rules changed after it had begun to store its records.
pub fn is_needless_follow_up(run: &Run, pipe: &Pipe, store: &mut Store) -> Result<bool> {
    if !run.options.follow_up || run.run_type != RunType::NoHarvest {
        return Ok(false);
    }
    let (source, rules) = (pipe.source()?, pipe.mapping()?.fingerprint);
    Ok(store.record_counts()?.iter().any(|count| count.source == *source && count.rules == rules))
}

/// The latest run that was asked to do the same, and was stopped before it was refused or done.
pub fn unfinished_like(fresh: &Run, store: &mut Store) -> Result<Option<Run>> {
    let mut runs = store.runs_with_status(&[RunStatus::Interrupted, RunStatus::Suspended])?;
    let deliveries = fresh.source.as_ref().map(|source| store.deliveries::<Delivery>(source));
    let deliveries = deliveries.transpose()?.unwrap_or_default();
    for delivery in &deliveries {
        runs.extend(
            store.run(delivery.run)?.filter(|run| run.status == RunStatus::StoppedHarvestError),
        );
    }
    // After a refusal, `run` starts afresh; after a full disk or the like, it continues.
    let has_refused = |run: &Run| {
        let by = |delivery: &Delivery| matches!(delivery.state, DeliveryState::Refused { by, .. } if by == run.id);
        run.replaced_by.is_some() || deliveries.iter().any(by)
    };
    let latest =
        store.runs(Some(&fresh.pipe), 2)?.into_iter().find(|run| run.status != RunStatus::Queued);
    runs.extend(latest.filter(|run| run.status == RunStatus::StoppedError && !has_refused(run)));
    let task = |run: &Run| {
        (
            run.pipe.clone(),
            run.source.clone(),
            run.run_type,
            run.options.failed_only,
            run.options.submitted,
            run.undoes,
        )
    };
    Ok(runs.into_iter().filter(|run| task(run) == task(fresh)).max_by_key(|run| run.id))
}

pub fn add_options(options: &mut RunOptions, more: &RunOptions) {
    options.from = more.from.or(options.from);
    options.force_dedup |= more.force_dedup;
    options.force_frbr |= more.force_frbr;
    options.allow_deletions |= more.allow_deletions;
    options.allow_changes |= more.allow_changes;
    options.skip_files.extend(more.skip_files.iter().cloned());
    options.quiet &= more.quiet;
    options.served = more.served;
}

/// Fails for a run that has nothing left to do.
pub fn check_resumable(run: &Run, store: &mut Store) -> Result<()> {
    let deliveries = run.source.as_ref().map(|source| store.deliveries::<Delivery>(source));
    let has_refused = deliveries.transpose()?.unwrap_or_default().iter().any(
        |delivery| matches!(delivery.state, DeliveryState::Refused { by, .. } if by == run.id),
    );
    let why_not = match (run.status, run.replaced_by) {
        _ if has_refused => return Ok(()),
        (RunStatus::Completed | RunStatus::Terminated, _) => format!("it is {}", run.status),
        (_, Some(later)) => format!("run {later} has taken its place"),
        (_, None) => return Ok(()),
    };
    let mistake = Mistake::new(format!("run {} can't be resumed, as {why_not}", run.id));
    Err(mistake.fix(format!("`bibpipe runs {}` lists the pipe's runs", run.pipe)).into())
}

/// Puts what a run refused back in line, and says whether there was any.
pub fn reopen(run: &mut Run, store: &mut Store) -> Result<bool> {
    check_resumable(run, store)?;
    let mut detail = store.run_detail(run.id)?;
    let mut was_refused = false;
    let deliveries = run.source.as_ref().map(|source| store.deliveries::<Delivery>(source));
    for mut delivery in deliveries.transpose()?.unwrap_or_default() {
        if let DeliveryState::Refused { by, .. } = delivery.state
            && by == run.id
        {
            was_refused = true;
            detail.files.retain(|file| file.harvested_by != delivery.run);
            run.counts = Counts { removed: run.counts.removed, ..Counts::default() };
            run.would_have = None;
            detail.files.iter().for_each(|file| run.counts += file.counts);
            if detail.files.is_empty() {
                detail.fields = FieldChanges::default();
            }
            detail.harmed = Findings::default();
            delivery.state = DeliveryState::Waiting;
            delivery.save(store)?;
        }
    }
    if run.status == RunStatus::Queued && run.stages.is_empty() {
        run.started = Timestamp::now();
    }
    run.status = RunStatus::Running;
    store.save_run(run)?;
    store.save_run_detail(run.id, &detail)?;
    Ok(was_refused)
}
