//! Retries after transient errors, reports each wait, and gives up with a one-line message.

use std::{
    thread,
    time::{Duration, Instant},
};

use super::{AttemptError, NetError};
use crate::model::Stop;

const MAX_BACKOFF: Duration = Duration::from_mins(5);
/// A server that asks for a longer wait, or asks more often, is left until the next run.
const MAX_RETRY_AFTER: Duration = Duration::from_mins(30);
const MAX_REQUESTED_WAITS: u16 = 10;
const MAX_SILENT_PAUSE: Duration = Duration::from_secs(2);

/// Lets the caller of slow network work stop it, and see what it is waiting for.
pub trait Monitor {
    /// Called often, in transfers and waits. An error stops the work.
    fn check_stop(&mut self) -> Result<(), Stop>;

    /// Called before each wait. `reason` is a whole sentence for users, and includes the length.
    fn waiting(&mut self, _reason: &str, _length: Duration) {}

    /// Sleeps silently, unless asked to stop.
    fn sleep(&mut self, length: Duration) -> Result<(), Stop> {
        let start = Instant::now();
        while let Some(left) = length.checked_sub(start.elapsed()) {
            self.check_stop()?;
            thread::sleep(left.min(Duration::from_millis(100)));
        }
        Ok(())
    }

    /// Tells the user "waiting 2s {purpose}", and then sleeps. `purpose` must contain no secret.
    fn wait(&mut self, purpose: &str, length: Duration) -> Result<(), Stop> {
        let reason = format!("waiting {} {purpose}", seconds(length));
        tracing::info!(target: "wait", "{reason}");
        self.waiting(&reason, length);
        self.sleep(length)
    }

    /// As `wait`, for a routine pause. The user is told only of one that is long enough to notice.
    fn pause(&mut self, purpose: &str, length: Duration) -> Result<(), Stop> {
        if length > MAX_SILENT_PAUSE { self.wait(purpose, length) } else { self.sleep(length) }
    }
}

/// As in `2s` or `0.25s`.
fn seconds(length: Duration) -> String {
    format!("{}s", (length.as_secs_f64() * 1000.0).round() / 1000.0)
}

/// For work that nobody can stop.
pub struct Unmonitored;

impl Monitor for Unmonitored {
    fn check_stop(&mut self) -> Result<(), Stop> {
        Ok(())
    }
}

#[derive(Clone, Copy, Debug)]
pub struct RetryPolicy {
    /// Attempts after the first.
    pub retries: u16,
    /// Each further wait is twice as long.
    pub first_wait: Duration,
    /// How long a server may stay silent.
    pub timeout: Duration,
}

impl Default for RetryPolicy {
    fn default() -> Self {
        Self { retries: 3, first_wait: Duration::from_secs(1), timeout: Duration::from_mins(5) }
    }
}

impl RetryPolicy {
    /// A host that is up accepts a connection quickly, however slowly it then works.
    pub(super) fn connect_timeout(&self) -> Duration {
        self.timeout.min(Duration::from_secs(20))
    }

    /// Repeats `attempt` until it succeeds, fails permanently or has used up the retries.
    ///
    /// `server` appears in messages and logs, so it must contain no secret.
    pub fn retry<T, M: Monitor + ?Sized>(
        &self,
        server: &str,
        monitor: &mut M,
        mut attempt: impl FnMut(&mut M) -> Result<T, AttemptError>,
    ) -> Result<T, NetError> {
        let (mut retries, mut requested_waits) = (0, 0);
        let mut backoff = self.first_wait;
        let cause = loop {
            match attempt(monitor) {
                Ok(value) => return Ok(value),
                Err(AttemptError::Permanent(error)) => return Err(error),
                Err(AttemptError::RetryAfter(wait, cause)) if wait > MAX_RETRY_AFTER => {
                    let minutes = wait.as_secs() / 60;
                    break format!("{cause}, and asks for a wait of {minutes} minutes");
                }
                Err(AttemptError::RetryAfter(wait, cause))
                    if requested_waits < MAX_REQUESTED_WAITS =>
                {
                    requested_waits += 1;
                    let count = format!("wait {requested_waits} of at most {MAX_REQUESTED_WAITS}");
                    let purpose = format!("to retry {server}, as it asked ({count}): {cause}");
                    monitor.wait(&purpose, wait.max(self.first_wait))?;
                }
                Err(AttemptError::Transient(cause)) if retries < self.retries => {
                    retries += 1;
                    let count = format!("retry {retries} of {}", self.retries);
                    monitor.wait(&format!("to retry {server} ({count}): {cause}"), backoff)?;
                    backoff = (backoff * 2).min(MAX_BACKOFF.max(self.first_wait));
                }
                Err(AttemptError::Transient(cause) | AttemptError::RetryAfter(_, cause)) => {
                    break cause;
                }
            }
        };
        let tries = match 1 + u32::from(retries) + u32::from(requested_waits) {
            1 => "1 try".into(),
            tries => format!("{tries} tries"),
        };
        Err(NetError::Failed(format!("gave up on {server} after {tries}: {cause}")))
    }
}
