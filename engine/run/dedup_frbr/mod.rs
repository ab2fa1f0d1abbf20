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

use anyhow::Result;
pub use basis::is_current;
pub use early_keys::EarlyKeys;
pub use forced::queue_forced;
pub use index::KeyIndex;
pub use report::GroupingReport;
pub use trial::{awaiting_decisions, has_current_profile, trial_groups};
pub use vectors::keys_of;
pub use verify::{is_settled, verify};

use self::steps::Steps;
use super::{Activity, RunMonitor};
pub use crate::model::Level;
use crate::{
    model::SourceCode,
    store::{LockMode, LockName, Store},
};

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
    Steps::new(keys, level, source, monitor).repeat(Steps::step, store)
}

/// Makes a level's key index under a new profile, ahead of its stage. Other runs can then group
/// their own records at that level while an earlier stage does its long work.
pub fn take_up_profile(
    store: &mut Store,
    keys: &EarlyKeys,
    level: Level,
    source: Option<&SourceCode>,
    monitor: &RunMonitor,
) -> Result<GroupingReport> {
    if has_current_profile(store, keys.matching, level)? {
        return Ok(GroupingReport::new(level));
    }
    monitor.begin(Activity::Dedup);
    Steps::new(keys, level, source, monitor).repeat(Steps::take_up_profile, store)
}

fn wait_for_turn(store: &mut Store, monitor: &RunMonitor) -> Result<()> {
    store.lock_waiting(&LockName::Regrouping, LockMode::Exclusive, &|| Ok(monitor.check()?))
}

pub fn end_turn(store: &mut Store) -> Result<()> {
    store.unlock(&LockName::Regrouping)
}
