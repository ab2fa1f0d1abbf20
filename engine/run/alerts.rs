//! Keeps a run's ending in view for as long as it needs attention, whatever else runs meanwhile.

use anyhow::{Result, ensure};

use crate::{
    model::{AttentionKind, Mistake, Run, RunId, RunStatus, RunType},
    site::{AuditEvent, Site},
    store::Store,
};

/// What needs attention about a run as it now stands, with a text for each. A refusal is not among
/// them, as its delivery is kept for as long as it is open.
pub fn raised_by(run: &Run) -> Vec<(AttentionKind, &str)> {
    let has_stopped =
        run.status.is_error() && run.would_have.is_none() && run.replaced_by.is_none();
    let is_settled =
        run.undone_by.is_some() || run.options.allow_changes || run.options.allow_deletions;
    let stop = run.cause.as_deref().filter(|_| has_stopped);
    let change = run.large_change.as_deref().filter(|_| !is_settled);
    let all = [
        stop.map(|cause| (AttentionKind::Stopped, cause)),
        change.map(|change| (AttentionKind::LargeChange, change)),
        run.warning.as_ref().map(|warning| (warning.kind, warning.text.as_str())),
    ];
    all.into_iter().flatten().collect()
}

/// Closes what the run has settled, and opens its own. Call it inside a transaction.
pub(super) fn run_ended(run: &Run, store: &mut Store) -> Result<()> {
    for (kind, earlier) in store.alerts()? {
        if earlier.id == run.id || settles(run, kind, &earlier) {
            store.close_alert(earlier.id, kind)?;
        }
    }
    raised_by(run).into_iter().try_for_each(|(kind, _)| store.open_alert(run.id, kind))
}

fn settles(later: &Run, kind: AttentionKind, earlier: &Run) -> bool {
    let is_completed = later.status == RunStatus::Completed;
    if is_completed && later.run_type == RunType::DeleteSource {
        return later.source == earlier.source;
    }
    if later.pipe != earlier.pipe
        || matches!(later.status, RunStatus::Suspended | RunStatus::Terminated)
    {
        return false;
    }
    let has_loaded = is_completed && later.run_type.harvests() && later.counts.read > 0;
    let task = |run: &Run| {
        let run_type = if run.run_type.harvests() { RunType::Regular } else { run.run_type };
        (run_type, run.options.submitted, run.undoes)
    };
    match kind {
        AttentionKind::Stopped => {
            task(later) == task(earlier) || is_completed && earlier.run_type == RunType::DedupFrbr
        }
        // The same few records, fixed at last, bring back none of the others.
        AttentionKind::NeverLoaded if earlier.would_have.is_some() => {
            has_loaded && later.counts.read > earlier.counts.read
        }
        AttentionKind::EmptyReload => has_loaded || later.warning == earlier.warning,
        _ => has_loaded,
    }
}

/// For a person who has seen a run's error or warning, and has nothing more to do about it.
pub fn dismiss(site: &Site, id: RunId, store: &mut Store) -> Result<Run> {
    let id = store.follow_run(id)?;
    let run = store.known_run(id)?;
    ensure!(
        store.write(|store| store.close_alerts(id))?,
        Mistake::new(format!("run {id} has no error or warning to dismiss"))
            .fix("a refused, held or suspended run must be resumed or terminated")
    );
    site.audit(AuditEvent::Dismissed(&run), store).map(|()| run)
}
