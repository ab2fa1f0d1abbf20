//! Totals of record outcomes for partners' reports, for one run or a whole day.

use anyhow::Result;
use jiff::{SignedDuration, civil::Date};
use serde::Serialize;

use super::outcomes::{OutcomeRow, each_outcome};
use crate::{
    model::{Counts, PartnerOutcome, PipeName, Run, RunId, RunStatus, Stage},
    site::Site,
    store::Store,
};

/// How many records or items had each outcome.
#[derive(Clone, Copy, Default, Serialize)]
pub struct Tally {
    pub success: u64,
    pub rejection: u64,
    pub exception: u64,
    pub failure: u64,
}

impl Tally {
    pub fn count(&mut self, row: &OutcomeRow) {
        // A row with no position is about a whole file.
        *match row.outcome {
            PartnerOutcome::Success => &mut self.success,
            PartnerOutcome::Rejection => &mut self.rejection,
            PartnerOutcome::Exception => &mut self.exception,
            PartnerOutcome::Failure => &mut self.failure,
        } += u64::from(!row.position.is_empty());
    }
}

/// The runs of a pipe that read a delivery and ended on a day, in the site's zone. Oldest first.
pub fn runs_of_day(site: &Site, pipe: &PipeName, day: Date, store: &mut Store) -> Result<Vec<Run>> {
    let zone = site.settings.scheduler.zone();
    let midnight = |day: Date| zone.to_timestamp(day.into());
    let hours = midnight(day)?..midnight(day.tomorrow()?)?;
    // A run may end long after later ones, but not once its files are gone.
    let lookback = SignedDuration::from_hours(24 * (i64::from(site.settings.keep_files_days) + 1));
    let (mut runs, mut before) = (Vec::new(), RunId(i64::MAX));
    loop {
        let page = store.runs_before(pipe, before, 500)?;
        let Some((id, started)) = page.last().map(|last| (last.id, last.started)) else { break };
        runs.extend(page.into_iter().filter(|run| {
            has_loaded_or_refused(run)
                && run.finished.is_some_and(|finished| hours.contains(&finished))
        }));
        if hours.start.duration_since(started) > lookback {
            break;
        }
        before = id;
    }
    runs.reverse();
    Ok(runs)
}

/// Whether the run has ended, having loaded or refused a delivery.
pub fn has_loaded_or_refused(run: &Run) -> bool {
    use RunStatus::{Queued, Running, Suspended};
    let is_under_way = matches!(run.status, Queued | Running | Suspended);
    // A damaged file may be refused before any record is read.
    let was_damaged =
        run.status == RunStatus::StoppedError && run.stages_done.contains(&Stage::Harvest);
    let has_read = run.counts.read > 0 || was_damaged;
    run.run_type.harvests() && !is_under_way && (has_read || run.options.submitted)
}

pub fn total_counts(runs: &[Run]) -> Counts {
    let mut counts = Counts::default();
    runs.iter().for_each(|run| counts += run.counts);
    counts
}

/// Calls `visit` with the rows of all the runs.
pub fn tally(
    site: &Site,
    runs: &[Run],
    store: &mut Store,
    mut visit: impl FnMut(OutcomeRow) -> Result<()>,
) -> Result<Tally> {
    let mut tally = Tally::default();
    for run in runs {
        each_outcome(site, run.id, None, store, |row| {
            tally.count(&row);
            visit(row)
        })?;
    }
    Ok(tally)
}
