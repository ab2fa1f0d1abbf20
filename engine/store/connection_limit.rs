//! Keeps a process within its share of a PostgreSQL server's connections.

use std::{
    num::NonZero,
    sync::{Condvar, LazyLock, Mutex, PoisonError},
    time::Duration,
};

use anyhow::{Result, ensure};

/// Runs that each hold some connections could otherwise wait for each other for ever.
const LONGEST_WAIT: Duration = Duration::from_mins(1);

static OPEN: Mutex<usize> = Mutex::new(0);
static CLOSED: Condvar = Condvar::new();

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ConnectionLimit {
    /// For the whole process.
    pub most: usize,
    /// How many threads, each with a connection, may prepare one run's records.
    pub threads: usize,
}

impl Default for ConnectionLimit {
    fn default() -> Self {
        static CORES: LazyLock<usize> =
            LazyLock::new(|| std::thread::available_parallelism().map_or(1, NonZero::get));
        Self { most: usize::MAX, threads: *CORES }
    }
}

/// Counts a connection as open until it is dropped.
pub(super) struct Permit(());

impl ConnectionLimit {
    pub(super) fn permit(self) -> Result<Permit> {
        let open = OPEN.lock().unwrap_or_else(PoisonError::into_inner);
        let waited = CLOSED.wait_timeout_while(open, LONGEST_WAIT, |open| *open >= self.most);
        let (mut open, _) = waited.unwrap_or_else(PoisonError::into_inner);
        ensure!(
            *open < self.most,
            "all {} connections to the database are in use; try again, or raise `max_connections`",
            self.most
        );
        *open += 1;
        Ok(Permit(()))
    }
}

impl Drop for Permit {
    fn drop(&mut self) {
        *OPEN.lock().unwrap_or_else(PoisonError::into_inner) -= 1;
        CLOSED.notify_all();
    }
}
