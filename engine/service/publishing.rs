//! Feeds the outputs continuously, each on a thread of its own, so that one that is down delays only
//! itself.

use std::{
    collections::BTreeMap,
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use anyhow::Result;

use super::{Duties, SECOND, Service};
use crate::{
    model::{Name, RunStatus},
    publish::{Effort, Output, Published},
    site::Site,
    store::{LockMode, Store},
};

/// How often an engine is asked whether it still has its index.
const THOROUGH_EVERY: Duration = Duration::from_mins(5);
/// A run changes a title up to three times, so an output waits this long for runs to end.
const LONGEST_WAIT_FOR_RUNS: Duration = Duration::from_secs(30);
const LONGEST_WAIT_AFTER_FAULT: Duration = Duration::from_secs(30);

pub fn start(duties: &mut Duties) -> Result<()> {
    let mut feeders = BTreeMap::<Name, JoinHandle<()>>::new();
    duties.repeat("outputs", SECOND, move |service, _| {
        feeders.retain(|_, thread| !thread.is_finished());
        for (name, output) in &service.site().settings.outputs {
            if output.is_enabled() && !feeders.contains_key(name) {
                // The service doesn't wait for these when it ends: a cut-off sending is done again.
                let feeder = Feeder::new(name.clone(), service.clone());
                feeders.insert(name.clone(), thread::Builder::new().spawn(|| feeder.run())?);
            }
        }
        Ok(())
    })
}

struct Feeder {
    name: Name,
    service: Service,
    store: Option<Store>,
    last_turn: Instant,
    last_thorough: Option<Instant>,
    rejected: BTreeMap<String, String>,
}

impl Feeder {
    fn new(name: Name, service: Service) -> Self {
        let (last_turn, rejected) = (Instant::now(), BTreeMap::new());
        Self { name, service, store: None, last_turn, last_thorough: None, rejected }
    }

    /// Ends when the service does, or when the output is removed or disabled.
    fn run(mut self) {
        let (mut fault, mut wait) = (None, SECOND);
        let mut attempt = 0_u64;
        let _span = tracing::info_span!("output", output = %self.name).entered();
        while !self.service.is_stopping() {
            let site = self.service.site();
            if !site.settings.outputs.get(&self.name).is_some_and(|output| output.is_enabled()) {
                return;
            }
            let cause = self.turn(&site).err().map(|error| format!("{error:#}"));

            wait =
                if cause.is_some() { LONGEST_WAIT_AFTER_FAULT.min(wait * 2) } else { 2 * SECOND };
            attempt = if cause.is_some() { attempt + 1 } else { 0 };
            let (output, retry_in_seconds) = (&*self.name, wait.as_secs());
            match &cause {
                _ if self.service.is_stopping() => {}
                Some(cause) if fault.as_ref() == Some(cause) => {
                    tracing::debug!(output, cause, attempt, retry_in_seconds, "still failing");
                }
                Some(cause) => {
                    tracing::error!(
                        output,
                        cause,
                        attempt,
                        retry_in_seconds,
                        "held up; trying again"
                    );
                }
                None if fault.is_some() => tracing::info!(output, "working again"),
                None => {}
            }
            fault = cause;
            self.service.pause(wait);
        }
    }

    fn turn(&mut self, site: &Site) -> Result<()> {
        // After an error the connection may be broken, so it is kept only after a good turn.
        let mut store = self.store.take().map_or_else(|| site.store(), Ok)?;
        if self.last_turn.elapsed() > LONGEST_WAIT_FOR_RUNS
            || store.runs_with_status(&[RunStatus::Running])?.is_empty()
        {
            let output = Output::load(&self.name, site)?;
            if store.try_lock(&output.lock(), LockMode::Exclusive)? {
                let is_due = self.last_thorough.is_none_or(|last| last.elapsed() > THOROUGH_EVERY);
                let effort = if is_due { Effort::Thorough } else { Effort::Changes };
                let published =
                    output.publish(effort, site, &mut store, self.service.stop_flag())?;
                store.unlock(&output.lock())?;
                self.tell(published);
                if is_due {
                    self.last_thorough = Some(Instant::now());
                }
            }
            self.last_turn = Instant::now();
        }
        self.store = Some(store);
        Ok(())
    }

    fn tell(&mut self, Published { rebuilt, sent, withdrawn, rejected }: Published) {
        if sent + withdrawn > 0 {
            tracing::info!(output = %self.name, rebuilt, sent, withdrawn, "published");
        }
        for (id, cause) in rejected.iter().filter(|(id, _)| !self.rejected.contains_key(*id)) {
            tracing::warn!(output = %self.name, id, cause, "title rejected");
        }
        self.rejected = rejected;
    }
}
