//! The dedup and FRBR stages. They keep the groups equal to a rebuild's, at the cost of what has changed.
//!
//! A level's groups are a function of the match vectors that it has processed, the profile and the
//! overrides. One step reads some queued changes, widens them to every record that they could affect,
//! clusters those again, and commits it all at once. A step depends only on what is stored, so a
//! run that is killed and resumed ends with the same groups and the same ids.

mod basis;
mod forced;
mod index;
mod numbering;
mod report;
mod review_queue;
#[cfg(test)]
mod tests;
mod trial;
mod vectors;
mod verify;
mod widening;

use anyhow::Result;
pub use basis::is_current;
pub use forced::queue_forced;
pub use index::KeyIndex;
pub use report::GroupingReport;
pub use trial::{awaiting_decisions, has_current_profile, trial_groups};
pub use vectors::keys_of;
pub use verify::{is_settled, verify};

use self::{basis::Basis, numbering::Numbering, review_queue::QueueUpdate, widening::Widening};
use super::{Activity, RunMonitor};
pub use crate::model::Level;
use crate::{
    matching::Matching,
    model::{RecordKey, SourceCode},
    store::{CrashPoint, LockMode, LockName, Store, batch_size},
};

/// Bounds the memory of a first load, and what a kill can lose of it. Smaller steps cost time, as
/// each compares earlier records again. Changed records all go in one step, since a group whose
/// members changed in different steps would part and lose its id.
const NEW_RECORDS_IN_A_STEP: usize = if cfg!(test) { 20 } else { 1_000_000 };

/// Runs the stage for one level, over what waits in `source` or in all sources.
pub fn run(
    store: &mut Store,
    matching: &Matching,
    level: Level,
    source: Option<&SourceCode>,
    monitor: &RunMonitor,
) -> Result<GroupingReport> {
    monitor.begin(match level {
        Level::Dedup => Activity::Dedup,
        Level::Frbr => Activity::Frbr,
    });
    store.locked(&LockName::Groups, LockMode::Exclusive, &|| Ok(monitor.check()?), |store| {
        group(store, matching, level, source, monitor)
    })
}

/// As [`run`], for a caller who holds the groups' lock or has the catalog to itself.
pub fn group(
    store: &mut Store,
    matching: &Matching,
    level: Level,
    source: Option<&SourceCode>,
    monitor: &RunMonitor,
) -> Result<GroupingReport> {
    let basis = Basis::of(matching, level);
    let stored = Basis::stored(store, level)?;
    let mut report = GroupingReport::new(level);
    report.is_under_new_profile = stored.as_ref().is_some_and(|old| old.profile != basis.profile);
    let (new, known): (Vec<_>, Vec<_>) =
        store.changes(level, source)?.into_iter().partition(|c| c.is_new);
    let mut new: Vec<RecordKey> = new.iter().map(|change| change.key).collect();
    let mut known: Vec<RecordKey> = known.iter().map(|change| change.key).collect();
    let mut unchanged = match report.is_under_new_profile {
        true => store.vector_keys(None)?,
        false => store.requeued(level)?,
    };
    if let Some(old) = &stored {
        unchanged.extend(keys_of(store, basis.overruled_since(old))?);
    }
    let total = (new.len() + known.len() + unchanged.len()) as u64;
    if total == 0 && stored.is_none_or(|old| old == basis) {
        return Ok(report);
    }

    let mut index =
        if report.is_under_new_profile { KeyIndex::empty(level) } else { KeyIndex::stored(level) };
    let mut done = 0;
    loop {
        let mut changed = known.clone();
        changed.extend(new.drain(..new.len().min(batch_size(NEW_RECORDS_IN_A_STEP))));
        changed.sort_unstable();
        let size = (changed.len() + unchanged.len()) as u64;
        let progress = |reached: usize| {
            monitor.progress(done + size.min(reached as u64), total);
            Ok(monitor.check()?)
        };
        let (numbering, review_queue) = store.read(|store| {
            let mut widening = Widening::new(store, matching, level, &mut index, &changed);
            widening.add_changes(&known, &unchanged, &progress)?;
            let clusters = widening.cluster(&progress, &mut report)?;
            let review_queue = match level {
                Level::Dedup => QueueUpdate::new(&clusters, &changed, matching, store)?,
                Level::Frbr => QueueUpdate::default(),
            };
            Ok((Numbering::new(level, &clusters, store)?, review_queue))
        })?;
        store.write(|store| {
            index.save(store)?;
            numbering.save(store, &mut report)?;
            review_queue.save(store)?;
            store.dequeue(level, &changed)?;
            basis.save(store, level)
        })?;
        CrashPoint::GroupsStored.pass();
        done += size;
        tracing::debug!(done, total, "groups committed");
        if new.is_empty() {
            return Ok(report);
        }
        known.clear();
        unchanged.clear();
    }
}
