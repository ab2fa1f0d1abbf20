//! Queues each pipe when its schedule says so.
//!
//! A pipe's last turn is kept in the catalog and moves in the transaction that queues the run, so
//! any number of services take each turn once, and turns that were missed fold into one.

#[cfg(test)]
mod tests;

use std::collections::HashMap;

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{
    model::{Mistake, Mistakes, PipeName, RunOptions, RunStatus, RunType},
    run::{notices, queue},
    site::{PipeSettings, Schedule, Site},
    store::{Setting, Store},
};

#[derive(PartialEq, Serialize, Deserialize)]
struct LastTurn {
    /// A changed schedule owes nothing for the time before it was written.
    schedule: String,
    time: Timestamp,
}

impl LastTurn {
    fn of(pipe: &PipeName, store: &mut Store) -> Result<Option<Self>> {
        let text = store.setting(Setting::ScheduleState(pipe))?;
        Ok(text.map(|text| serde_json::from_str(&text)).transpose()?)
    }

    fn save(&self, pipe: &PipeName, store: &mut Store) -> Result<()> {
        store.set_setting(Setting::ScheduleState(pipe), &serde_json::to_string(self)?)
    }

    /// Unless the schedule has changed, or the clock was set far back.
    fn counts_for(&self, schedule: &Schedule, now: Timestamp) -> bool {
        self.schedule == schedule.to_string() && self.time.duration_since(now).as_hours() < 1
    }
}

fn schedule_in_force<'a>(site: &Site, settings: &'a PipeSettings) -> Option<&'a Schedule> {
    let is_on = site.settings.scheduler.enabled && settings.enabled;
    settings.schedule.as_ref().filter(|_| is_on && settings.run_type != RunType::DeleteSource)
}

fn due(
    site: &Site,
    schedule: &Schedule,
    last: Option<&LastTurn>,
    now: Timestamp,
) -> Option<Timestamp> {
    let zone = site.settings.scheduler.zone();
    match last.filter(|last| last.counts_for(schedule, now)) {
        Some(last) => schedule.after(last.time, &zone),
        None if schedule.is_interval() => Some(now),
        None => schedule.after(now, &zone),
    }
}

/// When the service will next queue a pipe. It is in the past while the pipe is overdue.
pub fn next_turn(
    site: &Site,
    pipe: &PipeName,
    settings: &PipeSettings,
    store: &mut Store,
) -> Result<Option<Timestamp>> {
    let Some(schedule) = schedule_in_force(site, settings) else { return Ok(None) };
    Ok(due(site, schedule, LastTurn::of(pipe, store)?.as_ref(), Timestamp::now()))
}

#[derive(Default)]
pub struct Scheduler {
    /// What was last logged of each pipe that can't have its turn.
    hindrances: HashMap<String, String>,
}

impl Scheduler {
    /// Reads the pipes as they are now, and queues those that are due.
    pub fn look(&mut self, site: &Site, now: Timestamp, store: &mut Store) -> Result<()> {
        for (name, read) in site.all_pipe_settings() {
            let read = read.map_err(anyhow::Error::from);
            let turn =
                read.and_then(|(name, settings)| take_turn(site, name, &settings, now, store));
            let cause = match turn {
                Ok(()) => {
                    self.hindrances.remove(&name);
                    continue;
                }
                Err(error) if error.is::<Mistake>() || error.is::<Mistakes>() => error.to_string(),
                Err(error) => return Err(error),
            };
            if self.hindrances.insert(name.clone(), cause.clone()).as_ref() != Some(&cause) {
                tracing::warn!(pipe = name, cause, "pipe not scheduled");
            }
        }
        Ok(())
    }
}

fn take_turn(
    site: &Site,
    name: PipeName,
    settings: &PipeSettings,
    now: Timestamp,
    store: &mut Store,
) -> Result<()> {
    let Some(schedule) = schedule_in_force(site, settings) else { return Ok(()) };
    let last = LastTurn::of(&name, store)?;
    let this = LastTurn { schedule: schedule.to_string(), time: now };
    if due(site, schedule, last.as_ref(), now).is_none_or(|due| due > now) {
        if last.is_some_and(|last| last.counts_for(schedule, now)) {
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
    store.write(|store| {
        // Another service, or a person, may have come first.
        if LastTurn::of(&name, store)? != last || queue::ahead_of_schedule(&name, store)?.is_some()
        {
            return Ok(());
        }
        tracing::debug!(pipe = %name, "queueing a scheduled run");
        queue::enqueue(&pipe, RunOptions { quiet: true, ..RunOptions::default() }, store)?;
        this.save(&name, store)
    })
}
