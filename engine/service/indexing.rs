//! Keeps the built-in search up to date.

use std::time::{Duration, Instant};

use anyhow::Result;

use super::{Duties, SECOND};
use crate::model::RunStatus;

/// Indexing beside a run would slow it, so it waits this long for runs to end.
const LONGEST_WAIT_FOR_RUNS: Duration = Duration::from_mins(5);

pub fn start(duties: &mut Duties) -> Result<()> {
    let mut last_turn = Instant::now();
    duties.repeat("search", SECOND, move |service, store| {
        if last_turn.elapsed() > LONGEST_WAIT_FOR_RUNS
            || store.runs_with_status(&[RunStatus::Running])?.is_empty()
        {
            service.search()?.catch_up(&service.site(), store, service.stop_flag())?;
            last_turn = Instant::now();
        }
        Ok(())
    })
}
