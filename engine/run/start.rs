//! Starts a run, or takes up one that was left unfinished.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use jiff::Timestamp;

use super::{
    Observer,
    delivery::{Delivery, DeliveryState},
    execution::Execution,
};
use crate::{
    model::{Counts, Mistake, Run, RunId, RunOptions, RunStatus, RunType, Stage},
    site::{Pipe, Site},
    store::{LockMode, LockName, Store},
};

/// Others hold a source's lock for an instant just to see whether it is held.
const LOCK_PATIENCE: Duration = Duration::from_millis(500);

#[derive(Debug, thiserror::Error)]
#[error("another run is working on {0}; wait for it to end (`bibpipe status` shows how far it is)")]
pub struct Busy(String);

pub fn lock_of(run: &Run) -> LockName {
    run.source.clone().map_or_else(|| LockName::Task(run.pipe.clone()), LockName::Source)
}

/// Takes the lock of a run's source. Whichever runs are noted as running under it have died.
pub fn claim(run: &Run, store: &mut Store) -> Result<()> {
    let (lock, start) = (lock_of(run), Instant::now());
    store.lock_waiting(&lock, LockMode::Exclusive, &|| {
        ensure!(
            start.elapsed() < LOCK_PATIENCE,
            Busy(run.source.as_ref().unwrap_or(&run.pipe).to_string())
        );
        Ok(())
    })?;
    for mut dead in store.runs_with_status(&[RunStatus::Running])? {
        if lock_of(&dead) == lock {
            dead.status = RunStatus::Interrupted;
            store.write(|store| store.save_run(&dead))?;
        }
    }
    Ok(())
}

/// A run that has no number yet.
pub fn new_run(pipe: &Pipe, options: RunOptions) -> Result<Run, Mistake> {
    let run_type = options.run_type.unwrap_or(pipe.settings.run_type);
    pipe.can_run(run_type)?;
    if options.from.is_some() && run_type != RunType::Regular {
        return Err(Mistake::new(format!(
            "--from is for regular runs, and this one is {run_type}"
        ))
        .fix("leave it out"));
    }
    Ok(Run {
        id: RunId(0),
        pipe: pipe.name.clone(),
        run_type,
        status: RunStatus::Queued,
        counts: Counts::default(),
        stages: Vec::new(),
        source: pipe.source.clone().filter(|_| run_type != RunType::DedupFrbr),
        priority: pipe.settings.priority,
        started: Timestamp::now(),
        finished: None,
        cause: None,
        way_out: Vec::new(),
        replaced_by: None,
        options,
        stages_done: Vec::new(),
    })
}

/// Runs a pipe. If that takes up an unfinished run, a second may follow for what has come since.
pub fn run(site: &Site, pipe: &Pipe, options: RunOptions, observer: &Observer) -> Result<Vec<Run>> {
    let mut fresh = new_run(pipe, options)?;
    let matching = site.matching()?;
    let mut store = site.store()?;
    claim(&fresh, &mut store)?;
    let mut runs = Vec::new();
    if let Some(mut unfinished) = unfinished_like(&fresh, &mut store)? {
        let had_harvested = unfinished.stages_done.contains(&Stage::Harvest);
        add_options(&mut unfinished.options, &fresh.options);
        unfinished.options.last_stage = fresh.options.last_stage;
        let mut execution = Execution::new(site, pipe, &mut store, unfinished, observer)?;
        execution.drop_outdated_harvest()?;
        let ended = execution.carry_out(&matching)?;
        let may_be_behind = match fresh.run_type {
            RunType::Regular => had_harvested,
            RunType::NoHarvest => {
                !fresh.options.failed_only && !has_todays_rules(pipe, &mut store)?
            }
            _ => false,
        };
        if ended.status != RunStatus::Terminated
            && (ended.status != RunStatus::Completed || !may_be_behind)
        {
            return Ok(vec![ended]);
        }
        if ended.status == RunStatus::Completed {
            fresh.options = RunOptions {
                quiet: true,
                run_type: fresh.options.run_type,
                last_stage: fresh.options.last_stage,
                ..RunOptions::default()
            };
        }
        runs.push(ended);
    }
    fresh.started = Timestamp::now();
    fresh.status = RunStatus::Running;
    store.write(|store| {
        fresh.id = store.take_run_id()?;
        store.save_run(&fresh)
    })?;
    // A folder of this number can only be left from another catalog.
    let _ = std::fs::remove_dir_all(site.run_folder(fresh.id));
    let ended = Execution::new(site, pipe, &mut store, fresh, observer)?.carry_out(&matching)?;
    if runs.is_empty() || !ended.is_empty_poll() {
        runs.push(ended);
    }
    Ok(runs)
}

/// False when the rules were changed after a run had begun to apply what it made under the old.
fn has_todays_rules(pipe: &Pipe, store: &mut Store) -> Result<bool> {
    let (source, rules) = (pipe.source()?, pipe.mapping()?.fingerprint);
    Ok(store.record_counts()?.iter().any(|count| count.source == *source && count.rules == rules))
}

/// The latest run that was asked to do the same, and was stopped before it was judged or done.
pub fn unfinished_like(fresh: &Run, store: &mut Store) -> Result<Option<Run>> {
    let mut runs = store.runs_with_status(&[RunStatus::Interrupted, RunStatus::Suspended])?;
    let deliveries = fresh.source.as_ref().map(|source| store.deliveries::<Delivery>(source));
    let deliveries = deliveries.transpose()?.unwrap_or_default();
    for delivery in &deliveries {
        runs.extend(
            store.run(delivery.run)?.filter(|run| run.status == RunStatus::StoppedHarvestError),
        );
    }
    // After a refusal, `run` starts afresh; after a full disk or the like, it goes on.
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
        )
    };
    Ok(runs.into_iter().filter(|run| task(run) == task(fresh)).max_by_key(|run| run.id))
}

pub fn add_options(options: &mut RunOptions, more: &RunOptions) {
    options.from = more.from.or(options.from);
    options.force_dedup |= more.force_dedup;
    options.force_frbr |= more.force_frbr;
    options.allow_deletions |= more.allow_deletions;
    options.skip_files.extend(more.skip_files.iter().cloned());
    options.quiet &= more.quiet;
    options.served = more.served;
}

/// Goes on with a stopped run, or starts a queued one. Refused files are judged again as they
/// were kept, under today's settings.
pub fn resume(site: &Site, id: RunId, more: &RunOptions, observer: &Observer) -> Result<Run> {
    let mut store = site.store()?;
    let run = store.known_run(id)?;
    let pipe = pipe_of(site, &run)?;
    let matching = site.matching()?;
    claim(&run, &mut store)?;
    let mut run = store.known_run(id)?;
    add_options(&mut run.options, more);
    let was_refused = store.write(|store| reopen(&mut run, store))?;
    let mut execution = Execution::new(site, &pipe, &mut store, run, observer)?;
    if !was_refused {
        execution.drop_outdated_harvest()?;
    }
    execution.carry_out(&matching)
}

/// Today's settings of a run's pipe, if they still fit the run.
pub fn pipe_of(site: &Site, run: &Run) -> Result<Pipe> {
    let id = run.id;
    let pipe = match &run.source {
        Some(source) if run.run_type == RunType::DeleteSource => {
            Pipe::without_file(&run.pipe, source)?
        }
        _ => site.pipe(&run.pipe)?,
    };
    pipe.can_run(if run.options.submitted { RunType::NoHarvest } else { run.run_type })?;
    if run.source.is_some() && run.source != pipe.source {
        return Err(Mistake::new(format!(
            "pipe {} has had its source changed since run {id}",
            run.pipe
        ))
        .fix(format!("end that run with `bibpipe terminate {id}`"))
        .into());
    }
    Ok(pipe)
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
        if let DeliveryState::Refused { by, swept } = delivery.state
            && by == run.id
        {
            was_refused = true;
            detail.files.retain(|file| file.harvested_by != delivery.run);
            run.counts =
                Counts { swept: run.counts.swept.saturating_sub(swept), ..Counts::default() };
            detail.files.iter().for_each(|file| run.counts += file.counts);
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
