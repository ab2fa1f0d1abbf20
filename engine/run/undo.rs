//! Whether a run can be taken back, and what an undo changes beside the records.
//!
//! The records themselves come back as a delivery: see `persistence/prepare/restore.rs`.

use anyhow::Result;

use super::{current_status, delivery::Delivery};
use crate::{
    model::{Mistake, Run, RunId, RunOptions, RunStatus, RunType, SourceCode},
    site::{Pipe, Site},
    store::{HistoryState, Load, Store},
};

/// The pipe whose rules an undo uses, and the options to run it with.
pub fn plan(site: &Site, id: RunId, store: &mut Store) -> Result<(Pipe, RunOptions)> {
    let run = store.known_run(id)?;
    let loads = loads_to_undo(id, store)?;
    if let Some(undo) = run.undone_by
        && matches!(store.known_run(undo)?.status, RunStatus::Completed | RunStatus::Terminated)
    {
        let mistake = Mistake::new(format!("run {id} was undone already, by run {undo}"));
        return Err(mistake.fix(format!("to load it again: bibpipe undo {undo}")).into());
    }
    let options = RunOptions { undoes: Some(id), ..RunOptions::default() };
    Ok((pipe_with_rules(site, &run, &loads[0].detail.source)?, options))
}

/// The run's own pipe if it still loads the source, else another that does.
fn pipe_with_rules(site: &Site, run: &Run, source: &SourceCode) -> Result<Pipe> {
    let mut pipes = site.pipes_of(source);
    pipes.retain(|(_, settings)| settings.normalization.is_some());
    pipes.sort_by_key(|(name, _)| *name != run.pipe);
    if let Some((name, _)) = pipes.first() {
        return Ok(site.pipe(name)?);
    }
    if site.pipe_names().iter().any(|name| *name == *run.pipe) {
        site.pipe(&run.pipe)?;
    }
    let mistake = Mistake::new(format!("no pipe has rules for the records of source {source}"));
    Err(mistake.fix("put its pipe's file back, and undo again").into())
}

/// A run's loads, of which there is at least one, or why it can't be undone.
pub fn loads_to_undo(id: RunId, store: &mut Store) -> Result<Vec<Load>> {
    let (run, loads) = (current_status(store.known_run(id)?, store)?, store.loads_of(id)?);
    let deliveries = run.source.as_ref().map(|source| store.deliveries::<Delivery>(source));
    let is_half_stored = deliveries.transpose()?.unwrap_or_default().iter().any(|delivery| {
        delivery.is_applying()
            && (delivery.run == id || delivery.accepted.is_some_and(|it| it.by == id))
    });
    let load_again = "load a good file over it, or restore a backup";
    let (why, fix): (&str, String) = match run.run_type {
        RunType::NoHarvest => (
            "it only normalized the stored records again",
            format!("put the old rules back, then: bibpipe run {} --type no_harvest", run.pipe),
        ),
        RunType::DedupFrbr => (
            "it only grouped records",
            "put the old matching profile or overrides back, and run it again".into(),
        ),
        _ if is_half_stored || run.status == RunStatus::Running && loads.is_empty() => {
            ("it has not finished storing", format!("let it finish first: bibpipe resume {id}"))
        }
        _ if loads.is_empty()
            && (run.counts.changed() == 0 || run.status != RunStatus::Completed) =>
        {
            ("it stored nothing", format!("`bibpipe runs {}` lists the pipe's runs", run.pipe))
        }
        _ if loads.is_empty() || loads.iter().any(|load| load.detail.added_keys.is_none()) => {
            ("an earlier release of bibpipe ran it, and kept no history", load_again.into())
        }
        _ if loads.iter().any(|load| load.history != HistoryState::Kept) => {
            ("its history is older than `keep_history_days`, and was pruned", load_again.into())
        }
        _ => return Ok(loads),
    };
    Err(Mistake::new(format!("run {id} can't be undone, as {why}")).fix(fix).into())
}

/// Marks a run as undone. If that was an undo too, the run that it took back counts again, and so
/// on back to the first. Call it inside the transaction that closes the undo's delivery.
pub(super) fn record_undo(undo: RunId, target: RunId, store: &mut Store) -> Result<()> {
    let mut run = store.known_run(target)?;
    run.undone_by = Some(undo);
    while let Some(earlier) = run.undoes {
        store.save_run(&run)?;
        let undone_by = run.undone_by.is_none().then_some(run.id);
        run = Run { undone_by, ..store.known_run(earlier)? };
    }
    run.next_steps.retain(|step| *step != next_step(run.id));
    store.save_run(&run)?;
    for Load { delivery, detail, .. } in store.loads_of(run.id)? {
        let source = &detail.source;
        if run.undone_by.is_none() {
            detail
                .new_content
                .iter()
                .try_for_each(|file| store.stop_skipping(source, file.hash))?;
            continue;
        }
        // Neither a reload nor a retry may bring the bad records back.
        for file in &detail.new_content {
            store.skip_content(source, file.hash, &file.name)?;
        }
        store.close_failures_from(source, delivery)?;
        detail.forgotten.iter().try_for_each(|memory| store.remember_harvests(source, memory))?;
    }
    Ok(())
}

/// For a run that changed much, or was terminated too late to keep its delivery out.
pub(super) fn suggestion(run: &Run) -> Option<String> {
    let was_too_late = run.status == RunStatus::Terminated && run.counts.changed() > 0;
    let can_be_undone = run.undone_by.is_none() && run.run_type != RunType::NoHarvest;
    (can_be_undone && (was_too_late || run.large_change.is_some())).then(|| next_step(run.id))
}

fn next_step(run: RunId) -> String {
    format!("If that was not meant, take it back: bibpipe undo {run}")
}
