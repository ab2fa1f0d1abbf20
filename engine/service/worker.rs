//! Workers: each takes one run at a time from the queue.

use std::{
    sync::{Arc, Once},
    time::Duration,
};

use anyhow::Result;

use super::BackgroundTasks;
use crate::{
    model::{Run, RunStatus},
    run::{Activity, Observer, Progress, queue},
    store::Store,
};

/// How soon a run is seen that another process queued, or left behind.
const POLL_INTERVAL: Duration = Duration::from_millis(250);

pub fn start(tasks: &mut BackgroundTasks) -> Result<()> {
    for number in 1..=tasks.service.site().settings.scheduler.workers {
        add(tasks, format!("worker {number}"), |_| true)?;
    }
    // Whoever posts records is waiting for the answer, which long harvests must not hold up.
    add(tasks, "submissions".into(), |run| run.options.submitted)
}

fn add(tasks: &mut BackgroundTasks, name: String, wanted: fn(&Run) -> bool) -> Result<()> {
    let mut wakeups_seen = 0;
    tasks.repeat(&name.clone(), Duration::ZERO, move |service, store| {
        let is_wanted = |run: &Run| wanted(run) && service.has_agreed_files();
        let check = |store: &mut Store| service.site().ensure_may_write(store);
        let Some(taken) = queue::take(is_wanted, check, store)? else {
            service.wait_for_wakeup(&mut wakeups_seen, POLL_INTERVAL);
            return Ok(());
        };
        let (run, pipe, worker) = (taken.run.id.0, taken.run.pipe.to_string(), name.clone());
        let start_logged = Once::new();
        if taken.is_takeover {
            start_logged.call_once(|| tracing::warn!(run, pipe, worker, "run taken over"));
        } else if !taken.run.options.quiet {
            start_logged.call_once(|| tracing::info!(run, pipe, worker, "run started"));
        }
        // A scheduled run is logged only once it has found something.
        let show = move |progress: Progress| {
            if progress.done > 0 || progress.activity == Activity::Preparing {
                start_logged.call_once(|| tracing::info!(run, pipe, worker, "run started"));
            }
        };
        let observer =
            Observer { suspend: service.stop_flag().clone(), show: Some(Arc::new(show)) };
        log_run_end(&taken.carry_out(&service.site(), store, &observer)?);
        service.wake_workers();
        Ok(())
    })
}

fn log_run_end(ended: &Run) {
    let (run, pipe, status) = (ended.id.0, &*ended.pipe, ended.status.to_string());
    let (seconds, cause) = ((ended.seconds() * 1000.0).round() / 1000.0, ended.cause.as_deref());
    let counts = ended.counts.named().into_iter().filter(|(_, count)| *count > 0);
    let json_fields = serde_json::Value::from_iter(counts).to_string();
    match ended.status {
        _ if ended.is_empty_poll() => tracing::debug!(run, pipe, seconds, "nothing new to harvest"),
        RunStatus::Completed | RunStatus::Suspended | RunStatus::Terminated => {
            tracing::info!(run, pipe, status, seconds, cause, json_fields, "run ended");
        }
        _ => tracing::error!(run, pipe, status, seconds, cause, json_fields, "run ended"),
    }
}
