//! Updates outputs continuously, each on a thread of its own, so that one that is down delays only
//! itself.

use std::{
    collections::BTreeMap,
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use anyhow::Result;

use super::{BackgroundTasks, SECOND, Service};
use crate::{
    model::{Name, RunStatus},
    publish::{Consent, Output, PublishMode, PublishReport},
    site::Site,
    store::{LockMode, Store},
};

/// How often an engine is asked whether it still has its index.
const VERIFY_INTERVAL: Duration = Duration::from_mins(5);
/// A run changes a title up to three times, so an output waits this long for runs to end.
const MAX_WAIT_FOR_RUNS: Duration = Duration::from_secs(30);
const MAX_BACKOFF: Duration = Duration::from_secs(30);

pub fn start(tasks: &mut BackgroundTasks) -> Result<()> {
    let mut publishers = BTreeMap::<Name, JoinHandle<()>>::new();
    tasks.repeat("outputs", SECOND, move |service, _| {
        publishers.retain(|_, thread| !thread.is_finished());
        for (name, output) in &service.site().settings.outputs {
            if output.is_enabled() && !publishers.contains_key(name) {
                // The service doesn't wait for these when it ends: interrupted work is repeated.
                let publisher = OutputPublisher::new(name.clone(), service.clone());
                publishers.insert(name.clone(), thread::Builder::new().spawn(|| publisher.run())?);
            }
        }
        Ok(())
    })
}

struct OutputPublisher {
    name: Name,
    service: Service,
    store: Option<Store>,
    last_update: Instant,
    last_verified: Option<Instant>,
    rejected: BTreeMap<String, String>,
}

impl OutputPublisher {
    fn new(name: Name, service: Service) -> Self {
        let (last_update, rejected) = (Instant::now(), BTreeMap::new());
        Self { name, service, store: None, last_update, last_verified: None, rejected }
    }

    /// Ends when the service does, or when the output is removed or disabled.
    fn run(mut self) {
        let (mut last_error, mut wait) = (None, SECOND);
        let mut attempt = 0_u64;
        let _span = tracing::info_span!("output", output = %self.name).entered();
        while !self.service.is_stopping() {
            let site = self.service.site();
            if !site.settings.outputs.get(&self.name).is_some_and(|output| output.is_enabled()) {
                return;
            }
            let cause = self.publish_once(&site).err().map(|error| format!("{error:#}"));

            wait = if cause.is_some() { MAX_BACKOFF.min(wait * 2) } else { 2 * SECOND };
            attempt = if cause.is_some() { attempt + 1 } else { 0 };
            let (output, retry_in_seconds) = (&*self.name, wait.as_secs());
            match &cause {
                _ if self.service.is_stopping() => {}
                Some(cause) if last_error.as_ref() == Some(cause) => {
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
                None if last_error.is_some() => tracing::info!(output, "working again"),
                None => {}
            }
            last_error = cause;
            self.service.pause(wait);
        }
    }

    fn publish_once(&mut self, site: &Site) -> Result<()> {
        if !self.service.has_agreed_files() {
            return Ok(());
        }
        // After an error the connection may be broken, so it is kept only after a success.
        let mut store = self.store.take().map_or_else(|| site.store(), Ok)?;
        if self.last_update.elapsed() > MAX_WAIT_FOR_RUNS
            || store.runs_with_status(&[RunStatus::Running])?.is_empty()
        {
            let output = Output::load(&self.name, site)?;
            if store.try_lock(&output.lock(), LockMode::Exclusive)? {
                let is_due = self.last_verified.is_none_or(|last| last.elapsed() > VERIFY_INTERVAL);
                let mode = if is_due { PublishMode::Verify } else { PublishMode::Changes };
                let published = output.publish(
                    mode,
                    Consent::default(),
                    site,
                    &mut store,
                    self.service.stop_flag(),
                )?;
                store.unlock(&output.lock())?;
                self.log_report(published);
                if is_due {
                    self.last_verified = Some(Instant::now());
                }
            }
            self.last_update = Instant::now();
        }
        self.store = Some(store);
        Ok(())
    }

    fn log_report(&mut self, PublishReport { rebuilt, sent, withdrawn, rejected }: PublishReport) {
        if sent + withdrawn > 0 {
            tracing::info!(output = %self.name, rebuilt, sent, withdrawn, "published");
        }
        for (id, cause) in rejected.iter().filter(|(id, _)| !self.rejected.contains_key(*id)) {
            tracing::warn!(output = %self.name, id, cause, "title rejected");
        }
        self.rejected = rejected;
    }
}
