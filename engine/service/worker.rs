//! Workers: each takes one run at a time from the queue.

use std::{
    sync::{Arc, Once},
    time::Duration,
};

use anyhow::Result;
use serde_json::json;

use super::{Duties, log};
use crate::{
    model::{Run, RunStatus},
    run::{Activity, Observer, Progress, queue},
};

/// How soon a run is seen that another process queued, or left behind.
const LOOK_EVERY: Duration = Duration::from_millis(250);

pub fn start(duties: &mut Duties) -> Result<()> {
    for number in 1..=duties.service.site().settings.scheduler.workers {
        add(duties, format!("worker {number}"), |_| true)?;
    }
    // Whoever posts records is waiting for the answer, which long harvests must not hold up.
    add(duties, "submissions".into(), |run| run.options.submitted)
}

fn add(duties: &mut Duties, name: String, wanted: fn(&Run) -> bool) -> Result<()> {
    let mut calls_seen = 0;
    duties.repeat(&name.clone(), Duration::ZERO, move |service, store| {
        let Some(taken) = queue::take(wanted, store)? else {
            service.wait_for_call(&mut calls_seen, LOOK_EVERY);
            return Ok(());
        };
        let fields = json!({"run": taken.run.id, "pipe": taken.run.pipe, "worker": name});
        let told = Once::new();
        if taken.is_takeover {
            told.call_once(|| log::warn("run taken over", fields.clone()));
        } else if !taken.run.options.quiet {
            told.call_once(|| log::info("run started", fields.clone()));
        }
        // A poll is worth a line only once it has found something.
        let show = move |progress: Progress| {
            if progress.done > 0 || progress.activity == Activity::Preparing {
                told.call_once(|| log::info("run started", fields.clone()));
            }
        };
        let observer =
            Observer { suspend: service.stop_flag().clone(), show: Some(Arc::new(show)) };
        tell(&taken.carry_out(&service.site(), store, &observer)?);
        service.wake_workers();
        Ok(())
    })
}

fn tell(run: &Run) {
    let mut fields = json!({
        "run": run.id, "pipe": run.pipe, "status": run.status,
        "seconds": (run.seconds() * 1000.0).round() / 1000.0, "cause": run.cause,
    });
    for (name, count) in run.counts.named().into_iter().filter(|(_, count)| *count > 0) {
        fields[name] = count.into();
    }
    match run.status {
        _ if run.is_empty_poll() => {}
        RunStatus::Completed | RunStatus::Suspended | RunStatus::Terminated => {
            log::info("run ended", fields)
        }
        _ => log::error("run ended", fields),
    }
}
