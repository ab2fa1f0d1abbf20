//! Starts a run, or resumes one that was left unfinished.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use jiff::Timestamp;

use super::{
    Observer,
    executor::{Job, execute},
    unfinished::{self, TakenUp, add_options, reopen},
};
use crate::{
    model::{Counts, Mistake, Run, RunId, RunOptions, RunStatus, RunType},
    site::{Pipe, Site},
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

/// Takes the lock of a run's source. Whichever runs are noted as running under it have died.
pub fn claim(run: &Run, store: &mut Store) -> Result<()> {
    let (lock, start) = (lock_of(run), Instant::now());
    store.lock_waiting(&lock, LockMode::Exclusive, &|| {
        ensure!(
            start.elapsed() < LOCK_TIMEOUT,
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
        next_steps: Vec::new(),
        replaced_by: None,
        options,
        stages_done: Vec::new(),
    })
}

/// Runs a pipe. If that resumes an unfinished run, a second may follow for what has come since.
pub fn run(site: &Site, pipe: &Pipe, options: RunOptions, observer: &Observer) -> Result<Vec<Run>> {
    let fresh = new_run(pipe, options)?;
    let matching = &site.matching()?;
    let mut store = site.store()?;
    claim(&fresh, &mut store)?;
    let job = |run| Job { site, pipe, matching, run, was_refused: false };
    let mut runs = Vec::new();
    let mut next = match unfinished::take_up(&fresh, &mut store)? {
        None => fresh,
        Some(TakenUp { run, follow_up }) => {
            let ended = runs.push_mut(execute(job(run), &mut store, observer)?);
            match (ended.status, follow_up) {
                (RunStatus::Terminated, _) => fresh,
                (RunStatus::Completed, Some(follow_up)) => follow_up,
                _ => return Ok(runs),
            }
        }
    };
    (next.started, next.status) = (Timestamp::now(), RunStatus::Running);
    store.write(|store| {
        next.id = store.take_run_id()?;
        store.save_run(&next)
    })?;
    // A folder of this number can only be left from another catalog.
    let _ = std::fs::remove_dir_all(site.run_folder(next.id));
    let ended = execute(job(next), &mut store, observer)?;
    if runs.is_empty() || !ended.is_empty_poll() {
        runs.push(ended);
    }
    Ok(runs)
}

/// Continues a stopped run, or starts a queued one. Refused files are validated again as they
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
    execute(Job { site, pipe: &pipe, matching: &matching, run, was_refused }, &mut store, observer)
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
