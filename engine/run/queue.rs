//! The queue: the runs in the history that wait for a worker.
//!
//! A worker takes a run by taking its source's lock, so no two take the same, and a dead worker's
//! run is free again as soon as its lock is.

use std::{cmp::Reverse, collections::HashMap};

use anyhow::{Result, ensure};
use jiff::Timestamp;

use super::{
    Observer, alerts, current_status,
    delivery::Delivery,
    ending,
    executor::{Job, execute},
    kept_files, notices, refused_deliveries, retention,
    start::{claim, lock_of, new_run, pipe_of},
    unfinished::{TakenUp, add_options, check_resumable, reopen, take_up, unfinished_like},
};
use crate::{
    model::{Mistake, PipeName, Run, RunId, RunOptions, RunStatus, RunType, Stop},
    site::{AuditEvent, Pipe, Site},
    store::{Counter, LockMode, Store},
};

/// A run that kills every worker that touches it must not keep the service down.
const MOST_TAKEOVERS: i64 = 5;

pub const UNFINISHED: [RunStatus; 4] =
    [RunStatus::Queued, RunStatus::Running, RunStatus::Interrupted, RunStatus::Suspended];

/// Whether a worker that has the run's lock should work on it.
fn is_for_workers(run: &Run) -> bool {
    run.status == RunStatus::Queued || run.options.served && UNFINISHED.contains(&run.status)
}

/// The runs that workers have or should take, in the order of taking. A source's runs keep the order
/// in which they were asked for, so each has the highest priority of those that wait behind it.
pub fn waiting(store: &mut Store) -> Result<Vec<Run>> {
    let mut runs = store.runs_with_status(&UNFINISHED)?;
    runs.retain(is_for_workers);
    let (mut highest, mut ranks) = (HashMap::new(), HashMap::new());
    for run in runs.iter().rev() {
        let priority = highest.entry(lock_of(run)).or_insert(run.priority);
        *priority = run.priority.max(*priority);
        ranks.insert(run.id, Reverse(*priority));
    }
    runs.sort_by_key(|run| (ranks[&run.id], run.id));
    Ok(runs)
}

/// Queues a run of a pipe. As with `run`, an unfinished one is taken up in its place; and asking
/// again for what waits already gives the run that waits.
pub fn enqueue(site: &Site, pipe: &Pipe, options: RunOptions, store: &mut Store) -> Result<Run> {
    let fresh = new_run(pipe, RunOptions { served: true, ..options })?;
    let place = |store: &mut Store| {
        if let Some(TakenUp { mut run, follow_up }) = take_up(&fresh, store)? {
            (run.status, run.priority) = (RunStatus::Queued, fresh.priority);
            store.save_run(&run)?;
            follow_up.map(|follow_up| add(site, pipe, follow_up, store)).transpose()?;
            return Ok(run);
        }
        let task = |run: &Run| {
            let options = RunOptions { run_type: None, quiet: false, ..run.options.clone() };
            (run.pipe.clone(), run.run_type, options)
        };
        let queued = store.runs_with_status(&[RunStatus::Queued])?;
        // Joining a run that waits before a deletion of the source would change their order.
        let of_source = queued.into_iter().rev().filter(|run| lock_of(run) == lock_of(&fresh));
        let mut since_deletion = of_source.take_while(|run| {
            task(run) == task(&fresh)
                || ![run.run_type, fresh.run_type].contains(&RunType::DeleteSource)
        });
        let Some(mut same) = since_deletion.find(|run| task(run) == task(&fresh)) else {
            return add(site, pipe, fresh, store);
        };
        same.options.quiet &= fresh.options.quiet;
        store.save_run(&same).map(|()| same)
    };
    store.write(|store| {
        let run = place(store)?;
        site.audit(AuditEvent::Started(&run), store).map(|()| run)
    })
}

/// Gives a new run its number and its place. Call it inside a transaction.
pub(super) fn add(site: &Site, pipe: &Pipe, mut run: Run, store: &mut Store) -> Result<Run> {
    run.id = kept_files::take_run_id(site, store)?;
    add_numbered(pipe, run, store)
}

/// As `add`, for a run that has its number.
pub(super) fn add_numbered(pipe: &Pipe, mut run: Run, store: &mut Store) -> Result<Run> {
    run.options.served = true;
    pipe.claim(&run, store)?;
    store.save_run(&run).map(|()| run)
}

/// Queues a stopped run, to continue as `resume` would.
pub fn resume(site: &Site, id: RunId, more: &RunOptions, store: &mut Store) -> Result<Run> {
    let id = store.follow_run(id)?;
    pipe_of(site, &store.known_run(id)?)?;
    store.write(|store| {
        let mut run = current_status(store.known_run(id)?, store)?;
        ensure!(run.status != RunStatus::Running, Mistake::new(format!("run {id} is running")));
        add_options(&mut run.options, &RunOptions { served: true, ..more.clone() });
        check_resumable(&run, store)?;
        run.status = RunStatus::Queued;
        site.audit(AuditEvent::Resumed(&run, more), store)?;
        store.save_run(&run).map(|()| run)
    })
}

/// The run that a pipe's schedule must wait for: one that waits or runs, or that a person paused.
pub fn ahead_of_schedule(pipe: &PipeName, store: &mut Store) -> Result<Option<Run>> {
    for run in store.runs_with_status(&UNFINISHED)? {
        if run.pipe == *pipe && !run.options.submitted {
            let run = current_status(run, store)?;
            if is_for_workers(&run)
                || matches!(run.status, RunStatus::Running | RunStatus::Suspended)
            {
                return Ok(Some(run));
            }
        }
    }
    Ok(None)
}

/// The held run that a scheduled run of the pipe would replace, and so must wait for.
pub fn held_ahead_of(pipe: &Pipe, store: &mut Store) -> Result<Option<RunId>> {
    let held = refused_deliveries(store)?.into_iter().find(|it| it.pauses_schedule_of(pipe));
    Ok(held.map(|held| held.run.id))
}

/// Keeps workers from a run that none has at present.
pub(super) fn leave(id: RunId, stop: Stop, store: &mut Store) -> Result<()> {
    // A running run may keep the catalog's one writer busy for long.
    if current_status(store.known_run(id)?, store)?.status == RunStatus::Running {
        return Ok(());
    }
    store.write(|store| {
        let mut run = current_status(store.known_run(id)?, store)?;
        if run.status == RunStatus::Running || !UNFINISHED.contains(&run.status) {
            return Ok(());
        }
        // What a run has begun can only be dropped under its source's lock.
        let is_untouched = run.status == RunStatus::Queued && !has_begun(&run, store)?;
        ending::mark_suspended(&mut run);
        run.options.served = false;
        if stop == Stop::Terminate && is_untouched {
            (run.status, run.finished) = (RunStatus::Terminated, Some(Timestamp::now()));
            run.next_steps.clear();
            store.forget_delivered_files(id)?;
        }
        store.save_run(&run)
    })
}

fn has_begun(run: &Run, store: &mut Store) -> Result<bool> {
    Ok(!run.stages.is_empty() || store.delivery::<Delivery>(run.id)?.is_some())
}

/// A run that one worker has taken. That worker's store holds the source's lock.
pub struct ClaimedRun {
    pub run: Run,
    /// Its last worker died.
    pub is_takeover: bool,
    was_refused: bool,
}

/// Takes the first run that is `wanted` and whose source is free. `check` is asked once there is
/// one, and its error leaves the run to others. After an error, drop the store.
pub fn take(
    wanted: impl Fn(&Run) -> bool,
    check: impl Fn(&mut Store) -> Result<()>,
    store: &mut Store,
) -> Result<Option<ClaimedRun>> {
    let mut passed = Vec::new();
    for run in waiting(store)? {
        let lock = lock_of(&run);
        // No run overtakes one of its source, whether that is locked or is for another worker.
        if passed.contains(&lock) {
            continue;
        }
        if wanted(&run) && store.try_lock(&lock, LockMode::Exclusive)? {
            check(store)?;
            claim(&run, store)?;
            if let Some(taken) = store.write(|store| begin(run.id, store))? {
                return Ok(Some(taken));
            }
            store.unlock(&lock)?;
        }
        passed.push(lock);
    }
    Ok(None)
}

fn begin(id: RunId, store: &mut Store) -> Result<Option<ClaimedRun>> {
    let Some(mut run) = store.run(id)?.filter(is_for_workers) else { return Ok(None) };
    if run.options.quiet && !has_begun(&run, store)? {
        // Since this poll was queued, a run before it has stopped. The next turn takes that up.
        if unfinished_like(&run, store)?.is_some_and(|other| other.id != id) {
            return store.forget_run(&run).map(|()| None);
        }
    }
    let is_takeover = run.status == RunStatus::Interrupted;
    if is_takeover && store.take_numbers(Counter::Takeovers(id), 1)? % (MOST_TAKEOVERS + 1) == 0 {
        let cause = "its workers keep dying, as when memory runs out";
        return stop(run, cause, store).map(|_| None);
    }
    match reopen(&mut run, store) {
        Ok(was_refused) => Ok(Some(ClaimedRun { run, is_takeover, was_refused })),
        Err(error) if error.is::<Mistake>() => stop(run, &error.to_string(), store).map(|_| None),
        Err(error) => Err(error),
    }
}

fn stop(mut run: Run, cause: &str, store: &mut Store) -> Result<Run> {
    ending::mark_stopped(&mut run, RunStatus::StoppedError, cause);
    run.finished = Some(Timestamp::now());
    store.write(|store| {
        store.save_run(&run)?;
        alerts::run_ended(&run, store)?;
        notices::run_ended(&run, store)
    })?;
    Ok(run)
}

impl ClaimedRun {
    /// Takes the run as far as it goes, and frees its source. After an error, drop the store.
    pub fn carry_out(self, site: &Site, store: &mut Store, observer: &Observer) -> Result<Run> {
        let (id, lock) = (self.run.id, lock_of(&self.run));
        let ended = match self.execute(site, store, observer) {
            Ok(ended) => ended,
            Err(error) => match store.known_run(id)? {
                run if run.status == RunStatus::Running => {
                    let run = stop(run, &format!("{error:#}"), store)?;
                    // Tidying can wait for the next run.
                    let _ = retention::tidy(site, &run, store);
                    run
                }
                ended => ended,
            },
        };
        store.unlock(&lock).map(|()| ended)
    }

    fn execute(self, site: &Site, store: &mut Store, observer: &Observer) -> Result<Run> {
        let (pipe, matching) = (&pipe_of(site, &self.run)?, &site.matching()?);
        let Self { run, was_refused, .. } = self;
        // Since this poll was queued, a run before it has been held.
        if run.options.quiet && !has_begun(&run, store)? && held_ahead_of(pipe, store)?.is_some() {
            store.write(|store| store.forget_run(&run))?;
            return Ok(Run { status: RunStatus::Completed, ..run });
        }
        execute(Job { site, pipe, matching, run, was_refused }, store, observer)
    }
}
