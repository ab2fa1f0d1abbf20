//! The dedup and FRBR stages. They keep the groups equal to a rebuild's, at the cost of what has changed.
//!
//! A level's groups are a function of the match vectors that it has processed, the profile and the
//! overrides. One step reads some queued changes, widens them to every record that they could affect,
//! clusters those again, and commits it all at once. A step depends only on what is stored, so a
//! run that is killed and resumed ends with the same groups and the same ids.

mod basis;
mod batches;
mod early_keys;
mod forced;
mod fresh_keys;
mod index;
mod numbering;
mod report;
mod review_queue;
mod shard;
mod steps;
#[cfg(test)]
mod tests;
mod trial;
mod vectors;
mod verify;
mod widening;

use std::time::{Duration, Instant};

use anyhow::Result;
pub use basis::is_current;
pub use early_keys::EarlyKeys;
pub use forced::queue_forced;
pub use index::KeyIndex;
pub use report::GroupingReport;
pub use trial::{awaiting_decisions, has_current_profile, trial_groups};
pub use vectors::keys_of;
pub use verify::{is_settled, verify};

use self::steps::{Next, Steps};
use super::{Activity, RunMonitor};
pub use crate::model::Level;
use crate::{
    model::SourceCode,
    store::{LockMode, LockName, Store},
};

/// Long enough for those who wait for the lock to try it again.
const PAUSE_BETWEEN_STEPS: Duration = Duration::from_millis(25);

/// Runs the stage for one level, over what waits in `source` or in all sources. Long work takes
/// [`LockName::Regrouping`], which the run keeps for the next level, until [`end_turn`].
pub fn run(
    store: &mut Store,
    keys: &EarlyKeys,
    level: Level,
    source: Option<&SourceCode>,
    monitor: &RunMonitor,
) -> Result<GroupingReport> {
    monitor.begin(match level {
        Level::Dedup => Activity::Dedup,
        Level::Frbr => Activity::Frbr,
    });
    let mut steps = Steps::new(keys, level, source, monitor);
    let keep_waiting = || Ok(monitor.check()?);
    loop {
        let start = Instant::now();
        let step = |store: &mut Store| steps.step(store);
        match store.locked(&LockName::Groups, LockMode::Exclusive, &keep_waiting, step)? {
            Next::Step => std::thread::sleep(PAUSE_BETWEEN_STEPS.min(start.elapsed() / 8)),
            Next::WaitForTurn => wait_for_turn(store, monitor)?,
            Next::End => return Ok(steps.report),
        }
    }
}

fn wait_for_turn(store: &mut Store, monitor: &RunMonitor) -> Result<()> {
    store.lock_waiting(&LockName::Regrouping, LockMode::Exclusive, &|| Ok(monitor.check()?))
}

pub fn end_turn(store: &mut Store) -> Result<()> {
    store.unlock(&LockName::Regrouping)
}
