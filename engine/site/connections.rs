//! Shares `max_connections` among the service's tasks, its runs and its web requests.

use super::SiteSettings;
use crate::{model::Mistake, store::ConnectionLimit};

/// Requests beyond this many wait their turn.
const MAX_REQUESTS: usize = 12;
/// The scheduler, search, outputs, owners and notifications.
const BACKGROUND_TASKS: usize = 5;
/// A run's own, its reader's, its look-ups', and that of one thread that prepares records.
const LEAST_FOR_A_RUN: usize = 4;

pub struct Connections {
    pub limit: ConnectionLimit,
    /// How many web requests are answered at once.
    pub requests: usize,
}

impl SiteSettings {
    pub fn connections(&self) -> Result<Connections, Mistake> {
        let unlimited = ConnectionLimit::default();
        let Some(most) = &self.max_connections else {
            return Ok(Connections { limit: unlimited, requests: MAX_REQUESTS });
        };
        // One worker takes only submissions, and a request may be a trial run.
        let runs = usize::from(self.scheduler.workers) + 1;
        // With a bucket, each run has one for its notes, and a task takes in shared files.
        let for_bucket = if self.run_files.is_some() { runs + 1 } else { 0 };
        let least =
            BACKGROUND_TASKS + self.outputs.len() + (runs + 1) * LEAST_FOR_A_RUN + for_bucket;
        let Some(spare) = usize::from(most.value).checked_sub(least) else {
            let cause = format!("this site needs at least {least} connections");
            return Err(most.place.mistake(cause).fix("raise it, or lower `scheduler: workers`"));
        };
        let more_requests = (spare / 2).min(MAX_REQUESTS - 1);
        let threads = unlimited.threads.min(1 + (spare - more_requests) / (runs + 1));
        let limit = ConnectionLimit { most: most.value.into(), threads };
        Ok(Connections { limit, requests: 1 + more_requests })
    }
}
