//! Starts a run, or resumes one that was left unfinished.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use jiff::Timestamp;

use super::{
    Observer,
    delivery::Delivery,
    executor::{Job, execute},
    kept_files,
    unfinished::{self, TakenUp, add_options, reopen},
};
use crate::{
    model::{Counts, Mistake, Run, RunId, RunOptions, RunStatus, RunType, SourceCode, Stage},
    site::{AuditEvent, Pipe, Site},
    store::{LockMode, LockName, Store},
};

/// Others hold a source's lock for an instant just to see whether it is held.
const LOCK_TIMEOUT: Duration = Duration::from_millis(500);

#[derive(Debug, thiserror::Error)]
#[error("another run is working on {0}; wait for it to end (`bibpipe status` shows how far it is)")]
pub struct Busy(String);

pub fn lock_of(run: &Run) -> LockName {
    run.source.clone().map_or_else(|| LockName::Pipe(run.pipe.clone()), LockName::Source)
}

fn lock_or_busy(lock: &LockName, name: &str, store: &mut Store) -> Result<()> {
    let start = Instant::now();
    store.lock_waiting(lock, LockMode::Exclusive, &|| {
        ensure!(start.elapsed() < LOCK_TIMEOUT, Busy(name.to_owned()));
        Ok(())
    })
}

/// Changes a source's records outside a run, in one transaction.
pub fn with_source_locked<T>(
    source: &SourceCode,
    store: &mut Store,
    work: impl FnOnce(&mut Store) -> Result<T>,
) -> Result<T> {
    let lock = LockName::Source(source.clone());
    lock_or_busy(&lock, source, store)?;
    let result = store.write(|store| {
        let is_half_stored =
            store.deliveries::<Delivery>(source)?.iter().any(Delivery::is_applying);
        ensure!(!is_half_stored, Busy(source.to_string()));
        // What was prepared rests on the records as they were.
        store.next_generation(source)?;
        work(store)
    });
    store.unlock(&lock).and(result)
}

/// Takes the lock of a run's source. Whichever runs are noted as running under it have died.
pub fn claim(run: &Run, store: &mut Store) -> Result<()> {
    let lock = lock_of(run);
    lock_or_busy(&lock, run.source.as_ref().unwrap_or(&run.pipe), store)?;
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
    let run_type = match options.undoes {
        Some(_) => pipe.mapping().map(|_| RunType::Undo)?,
        None => {
            let run_type = options.run_type.unwrap_or(pipe.settings.run_type);
            pipe.can_run(run_type).map(|()| run_type)?
        }
    };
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
        would_have: None,
        still_to_store: None,
        stages: Vec::new(),
        source: pipe.source.clone().filter(|_| run_type != RunType::DedupFrbr),
        priority: pipe.settings.priority,
        started: Timestamp::now(),
        finished: None,
        cause: None,
        next_steps: Vec::new(),
        replaced_by: None,
        undoes: options.undoes,
        undone_by: None,
        large_change: None,
        warning: None,
        options,
        stages_done: Vec::new(),
    })
}

fn store_for_runs(site: &Site) -> Result<Store> {
    let mut store = site.store()?;
    site.ensure_may_write(&mut store)?;
    kept_files::reserve_run_numbers(site, &mut store).map(|()| store)
}

/// Runs a pipe. If that resumes an unfinished run, a second may follow for what has come since.
pub fn run(site: &Site, pipe: &Pipe, options: RunOptions, observer: &Observer) -> Result<Vec<Run>> {
    let fresh = new_run(pipe, options)?;
    let matching = &site.matching()?;
    let mut store = store_for_runs(site)?;
    claim(&fresh, &mut store)?;
    let job = |run| Job { site, pipe, matching, run, was_refused: false };
    let mut runs = Vec::new();
    let mut next = match unfinished::take_up(&fresh, &mut store)? {
        None => fresh,
        Some(TakenUp { mut run, follow_up }) => {
            site.audit(AuditEvent::Started(&run), &mut store)?;
            // A refused run may have been resumed, and suspended before a worker took it.
            let was_refused =
                run.would_have.is_some() && store.write(|store| reopen(&mut run, store))?;
            let job = Job { was_refused, ..job(run) };
            let ended = runs.push_mut(execute(job, &mut store, observer)?);
            match (ended.status, follow_up) {
                (RunStatus::Terminated, _) => fresh,
                (RunStatus::Completed, Some(follow_up)) => follow_up,
                _ => return Ok(runs),
            }
        }
    };
    (next.started, next.status) = (Timestamp::now(), RunStatus::Running);
    store.write(|store| {
        next.id = kept_files::take_run_id(site, store)?;
        pipe.claim(&next, store)?;
        if !next.options.follow_up {
            site.audit(AuditEvent::Started(&next), store)?;
        }
        store.save_run(&next)
    })?;
    let ended = execute(job(next), &mut store, observer)?;
    if runs.is_empty() || !ended.is_empty_poll() {
        runs.push(ended);
    }
    Ok(runs)
}

/// Continues a stopped run, or starts a queued one. Refused files are validated again as they
/// were kept, under today's settings.
pub fn resume(site: &Site, id: RunId, more: &RunOptions, observer: &Observer) -> Result<Run> {
    let mut store = store_for_runs(site)?;
    let id = store.follow_run(id)?;
    let run = store.known_run(id)?;
    let pipe = pipe_of(site, &run)?;
    let matching = site.matching()?;
    claim(&run, &mut store)?;
    let mut run = store.known_run(id)?;
    add_options(&mut run.options, more);
    let was_refused = store.write(|store| {
        site.audit(AuditEvent::Resumed(&run, more), store)?;
        reopen(&mut run, store)
    })?;
    execute(Job { site, pipe: &pipe, matching: &matching, run, was_refused }, &mut store, observer)
}

/// Loads the files of a run folder that the catalog doesn't know, as the run that it once was.
pub fn recover(site: &Site, id: RunId, observer: &Observer) -> Result<Run> {
    let mut store = store_for_runs(site)?;
    let index = kept_files::recoverable(site, id, &mut store)?;
    let pipe = site.pipe(&index.delivery.pipe)?;
    let needs_rules = RunOptions { run_type: Some(RunType::NoHarvest), ..RunOptions::default() };
    let run = Run {
        id,
        run_type: RunType::Regular,
        status: RunStatus::Interrupted,
        source: Some(index.delivery.source.clone()),
        options: RunOptions { submitted: index.delivery.is_submitted(), ..RunOptions::default() },
        stages_done: vec![Stage::Harvest],
        ..new_run(&pipe, needs_rules)?
    };
    pipe_of(site, &run)?;
    store.write(|store| {
        // So that no later run gets this number once its folder has expired.
        store.take_run_id(id)?;
        pipe.claim(&run, store)?;
        store.save_run(&run)?;
        index.put_back(store)
    })?;
    resume(site, id, &RunOptions::default(), observer)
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
    let only_needs_rules = run.options.submitted || run.run_type == RunType::Undo;
    pipe.can_run(if only_needs_rules { RunType::NoHarvest } else { run.run_type })?;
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
