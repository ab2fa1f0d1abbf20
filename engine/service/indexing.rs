//! Keeps the built-in search up to date.

use std::time::{Duration, Instant};

use anyhow::Result;

use super::{BackgroundTasks, SECOND};
use crate::{
    model::{RunStatus, Stage},
    run,
    store::Store,
};

/// Indexing beside a run would slow it, so it waits this long for runs to end.
const MAX_WAIT_FOR_RUNS: Duration = Duration::from_mins(5);

pub fn start(tasks: &mut BackgroundTasks) -> Result<()> {
    let mut last_update = Instant::now();
    tasks.repeat("search", SECOND, move |service, store| {
        if last_update.elapsed() > MAX_WAIT_FOR_RUNS || !is_loading(store)? {
            service.search()?.catch_up(&service.site(), store, service.stop_flag())?;
            last_update = Instant::now();
        }
        Ok(())
    })
}

/// A run that is still harvesting waits for its source, and not for the processor.
fn is_loading(store: &mut Store) -> Result<bool> {
    for run in store.runs_with_status(&[RunStatus::Running])? {
        let is_harvesting = run.run_type.harvests() && !run.stages_done.contains(&Stage::Harvest);
        if !is_harvesting && run::current_status(run, store)?.status == RunStatus::Running {
            return Ok(true);
        }
    }
    Ok(false)
}
