//! Tries again after faults that may pass, and gives up with one plain line.

use std::{
    thread,
    time::{Duration, Instant},
};

use crate::{harvest::HarvestError, model::Mistake};

const LONGEST_BACKOFF: Duration = Duration::from_mins(5);
/// A server that asks for a longer wait, or asks more often, is left until the next run.
const LONGEST_ASKED_WAIT: Duration = Duration::from_mins(30);
const MOST_ASKED_WAITS: u16 = 10;

/// Why one try failed.
#[derive(Debug)]
pub enum Fault {
    /// It may pass: a lost connection, a busy server.
    Passing(String),
    /// The server said when to come back.
    Busy(Duration, String),
    Final(HarvestError),
}

impl Fault {
    pub fn refused(cause: impl Into<String>) -> Self {
        Self::Final(HarvestError::Failed(cause.into()))
    }
}

impl From<HarvestError> for Fault {
    fn from(error: HarvestError) -> Self {
        Self::Final(error)
    }
}

impl From<Mistake> for Fault {
    fn from(mistake: Mistake) -> Self {
        Self::Final(mistake.into())
    }
}

/// Asked all through a wait whether to go on. Its error stops the work.
pub trait Watch {
    fn go_on(&mut self) -> anyhow::Result<()>;

    fn wait(&mut self, length: Duration) -> Result<(), HarvestError> {
        let start = Instant::now();
        while let Some(left) = length.checked_sub(start.elapsed()) {
            self.go_on()?;
            thread::sleep(left.min(Duration::from_millis(100)));
        }
        Ok(())
    }
}

/// For work that nobody can interrupt.
pub struct Unwatched;

impl Watch for Unwatched {
    fn go_on(&mut self) -> anyhow::Result<()> {
        Ok(())
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Patience {
    /// Tries after the first.
    pub retries: u16,
    /// Each further wait is twice as long.
    pub first_wait: Duration,
    /// How long a server may stay silent.
    pub timeout: Duration,
}

impl Default for Patience {
    fn default() -> Self {
        Self { retries: 3, first_wait: Duration::from_secs(1), timeout: Duration::from_mins(5) }
    }
}

impl Patience {
    /// A host that is there answers a call quickly, however slowly it works.
    pub(super) fn connect_timeout(&self) -> Duration {
        self.timeout.min(Duration::from_secs(20))
    }

    /// `server` is named in the message, so it must hold no secret.
    pub fn persist<T, W: Watch + ?Sized>(
        &self,
        server: &str,
        watch: &mut W,
        mut attempt: impl FnMut(&mut W) -> Result<T, Fault>,
    ) -> Result<T, HarvestError> {
        let (mut retries, mut asked_waits) = (0, 0);
        let mut backoff = self.first_wait;
        let cause = loop {
            match attempt(watch) {
                Ok(value) => return Ok(value),
                Err(Fault::Final(error)) => return Err(error),
                Err(Fault::Busy(wait, cause)) if wait > LONGEST_ASKED_WAIT => {
                    break format!(
                        "{cause}, and asks for a wait of {} minutes",
                        wait.as_secs() / 60
                    );
                }
                Err(Fault::Busy(wait, _)) if asked_waits < MOST_ASKED_WAITS => {
                    asked_waits += 1;
                    watch.wait(wait.max(self.first_wait))?;
                }
                Err(Fault::Passing(_)) if retries < self.retries => {
                    retries += 1;
                    watch.wait(backoff)?;
                    backoff = (backoff * 2).min(LONGEST_BACKOFF.max(self.first_wait));
                }
                Err(Fault::Passing(cause) | Fault::Busy(_, cause)) => break cause,
            }
        };
        let tries = match 1 + u32::from(retries) + u32::from(asked_waits) {
            1 => "1 try".into(),
            tries => format!("{tries} tries"),
        };
        Err(HarvestError::Failed(format!("gave up on {server} after {tries}: {cause}")))
    }
}
