//! Queues each pipe when its schedule says so.
//!
//! The time a pipe was last scheduled is saved in the transaction that queues the run. So however
//! many services there are, each run is queued once, and missed runs are made up by a single one.

#[cfg(test)]
mod tests;

use std::collections::HashMap;

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{
    model::{Mistake, Mistakes, PipeName, RunOptions, RunStatus, RunType, SourceCode},
    run::{notices, queue},
    site::{PipeSettings, Schedule, Site},
    store::{Setting, Store},
};

#[derive(PartialEq, Serialize, Deserialize)]
struct LastScheduled {
    /// After a schedule changes, no runs are made up for the time before the change.
    schedule: String,
    time: Timestamp,
}

impl LastScheduled {
    fn of(pipe: &PipeName, store: &mut Store) -> Result<Option<Self>> {
        let text = store.setting(Setting::ScheduleState(pipe))?;
        Ok(text.map(|text| serde_json::from_str(&text)).transpose()?)
    }

    fn save(&self, pipe: &PipeName, store: &mut Store) -> Result<()> {
        store.set_setting(Setting::ScheduleState(pipe), &serde_json::to_string(self)?)
    }

    /// False if the schedule has changed, or the clock was set far back.
    fn is_valid_for(&self, schedule: &Schedule, now: Timestamp) -> bool {
        self.schedule == schedule.to_string() && self.time.duration_since(now).as_hours() < 1
    }
}

fn active_schedule<'a>(site: &Site, settings: &'a PipeSettings) -> Option<&'a Schedule> {
    let is_on = site.settings.scheduler.enabled && settings.enabled;
    settings.schedule.as_ref().filter(|_| is_on && settings.run_type != RunType::DeleteSource)
}

fn due(
    site: &Site,
    schedule: &Schedule,
    last: Option<&LastScheduled>,
    now: Timestamp,
) -> Option<Timestamp> {
    let zone = site.settings.scheduler.zone();
    match last.filter(|last| last.is_valid_for(schedule, now)) {
        Some(last) => schedule.after(last.time, &zone),
        None if schedule.is_interval() => Some(now),
        None => schedule.after(now, &zone),
    }
}

/// When the service will next queue a pipe. It is in the past while the pipe is overdue.
pub fn next_scheduled_run(
    site: &Site,
    pipe: &PipeName,
    settings: &PipeSettings,
    store: &mut Store,
) -> Result<Option<Timestamp>> {
    let Some(schedule) = active_schedule(site, settings) else { return Ok(None) };
    Ok(due(site, schedule, LastScheduled::of(pipe, store)?.as_ref(), Timestamp::now()))
}

/// What to tell someone who is deleting a source's records, if a schedule will load them again.
pub fn schedule_warning(site: &Site, source: &SourceCode) -> Option<String> {
    site.pipes_of(source).into_iter().find_map(|(name, settings)| {
        let schedule = active_schedule(site, &settings).filter(|_| settings.run_type.harvests())?;
        Some(format!(
            "The schedule of {name} ({schedule}) will bring the records back at its next run. \
             To keep them out, disable the pipe first."
        ))
    })
}

#[derive(Default)]
pub struct Scheduler {
    /// The last error logged for each pipe that can't be scheduled.
    logged_errors: HashMap<String, String>,
}

impl Scheduler {
    /// Reads the pipes as they are now, and queues those that are due.
    pub fn queue_due_pipes(
        &mut self,
        site: &Site,
        now: Timestamp,
        store: &mut Store,
    ) -> Result<()> {
        for (name, read) in site.all_pipe_settings() {
            let read = read.map_err(anyhow::Error::from);
            let queued =
                read.and_then(|(name, settings)| queue_if_due(site, name, &settings, now, store));
            let cause = match queued {
                Ok(()) => {
                    self.logged_errors.remove(&name);
                    continue;
                }
                Err(error) if error.is::<Mistake>() || error.is::<Mistakes>() => error.to_string(),
                Err(error) => return Err(error),
            };
            if self.logged_errors.insert(name.clone(), cause.clone()).as_ref() != Some(&cause) {
                tracing::warn!(pipe = name, cause, "pipe not scheduled");
            }
        }
        Ok(())
    }
}

fn queue_if_due(
    site: &Site,
    name: PipeName,
    settings: &PipeSettings,
    now: Timestamp,
    store: &mut Store,
) -> Result<()> {
    let Some(schedule) = active_schedule(site, settings) else { return Ok(()) };
    let last = LastScheduled::of(&name, store)?;
    let this = LastScheduled { schedule: schedule.to_string(), time: now };
    if due(site, schedule, last.as_ref(), now).is_none_or(|due| due > now) {
        if last.is_some_and(|last| last.is_valid_for(schedule, now)) {
            return Ok(());
        }
        return store.write(|store| this.save(&name, store));
    }
    if let Some(ahead) = queue::ahead_of_schedule(&name, store)? {
        if ahead.status == RunStatus::Suspended && !ahead.options.served {
            let paused = Mistake::new(format!("run {} is suspended", ahead.id));
            return Err(paused.fix("resume or terminate it").into());
        }
        return Ok(());
    }
    let pipe = site.pipe(&name);
    if let Err(mistakes) = &pipe
        && !settings.notify.is_empty()
    {
        notices::not_started(&name, mistakes.to_string(), now, store)?;
    }
    let pipe = pipe?;
    if let Some(held) = queue::held_ahead_of(&pipe, store)? {
        return Err(Mistake::new(format!("run {held} is held"))
            .fix("allow or terminate it")
            .into());
    }
    store.write(|store| {
        // Another service, or a person, may have come first.
        if LastScheduled::of(&name, store)? != last
            || queue::ahead_of_schedule(&name, store)?.is_some()
        {
            return Ok(());
        }
        tracing::debug!(pipe = %name, "queueing a scheduled run");
        queue::enqueue(site, &pipe, RunOptions { quiet: true, ..RunOptions::default() }, store)?;
        this.save(&name, store)
    })
}
