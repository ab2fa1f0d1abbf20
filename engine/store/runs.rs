//! The history of runs, which is also their queue.

use anyhow::Result;
use diesel::prelude::*;
use serde::{Deserialize, Serialize};

use super::{
    Counter, Store,
    deliveries::from_json,
    schema::{dropped_runs, runs},
};
use crate::model::{
    Mistake, PipeName, Run, RunDetail, RunId, RunOptions, RunStatus, RunType, Stage,
};

/// A run's JSON, with the parts that are the executor's own and that users aren't shown.
#[derive(Serialize, Deserialize)]
struct StoredRun {
    #[serde(flatten)]
    run: Run,
    options: RunOptions,
    stages_done: Vec<Stage>,
}

/// How many run numbers back a dropped run's number still leads on.
const DROPPED_RUNS_KEPT: i64 = 1_000_000;

pub(super) fn read_runs(rows: Vec<String>) -> Result<Vec<Run>> {
    let stored = from_json::<StoredRun>(rows)?.into_iter();
    Ok(stored
        .map(|StoredRun { run, options, stages_done }| Run { options, stages_done, ..run })
        .map(upgraded)
        .collect())
}

/// The first release counted a refused delivery as if it were loaded, and marked no stage as done.
fn upgraded(mut run: Run) -> Run {
    let is_refused = run.status.is_held() || run.status == RunStatus::ThresholdExceeded;
    if is_refused && run.would_have.is_none() {
        (run.would_have, run.counts) = (Some(run.counts), run.counts.refused());
    }
    if run.status == RunStatus::Completed {
        run.stages.iter_mut().for_each(|stage| stage.done = true);
    }
    run
}

impl Store {
    /// The next number that is higher than `above` too.
    pub fn take_run_id(&mut self, above: RunId) -> Result<RunId> {
        let skipped = (above.0 - self.counter(Counter::Run)?).max(0);
        Ok(RunId(self.take_numbers(Counter::Run, usize::try_from(skipped)? + 1)? + skipped))
    }

    /// Leaves the run's detail as it is.
    pub fn save_run(&mut self, run: &Run) -> Result<()> {
        let (options, stages_done) = (run.options.clone(), run.stages_done.clone());
        let report = serde_json::to_string(&StoredRun { run: run.clone(), options, stages_done })?;
        let values = (runs::status.eq(run.status.to_string()), runs::report.eq(&report));
        db!(self, conn => diesel::insert_into(runs::table)
            .values((
                runs::id.eq(run.id.0),
                runs::pipe.eq(&*run.pipe),
                runs::source.eq(run.source.as_deref()),
                runs::detail.eq("{}"),
                values.clone(),
            ))
            .on_conflict(runs::id)
            .do_update()
            .set(values)
            .execute(conn))?;
        Ok(())
    }

    pub fn save_run_detail(&mut self, id: RunId, detail: &RunDetail) -> Result<()> {
        let update = diesel::update(runs::table.find(id.0))
            .set(runs::detail.eq(serde_json::to_string(detail)?));
        db!(self, conn => update.execute(conn))?;
        Ok(())
    }

    /// Drops a run from the history. Call it inside a transaction.
    pub fn forget_run(&mut self, run: &Run) -> Result<()> {
        let row = (dropped_runs::id.eq(run.id.0), dropped_runs::pipe.eq(&*run.pipe));
        let old = dropped_runs::table.filter(dropped_runs::id.lt(run.id.0 - DROPPED_RUNS_KEPT));
        db!(self, conn => {
            diesel::delete(runs::table.find(run.id.0)).execute(conn)?;
            diesel::delete(old).execute(conn)?;
            diesel::insert_into(dropped_runs::table).values(&row).on_conflict_do_nothing().execute(conn)?;
        });
        self.close_alerts(run.id).map(drop)
    }

    /// The run that stands for one that the history has dropped. Any other number is given back.
    pub fn follow_run(&mut self, id: RunId) -> Result<RunId> {
        let dropped = dropped_runs::table.find(id.0).select(dropped_runs::pipe);
        let Some(pipe) = db!(self, conn => dropped.first::<String>(conn)).optional()? else {
            return Ok(id);
        };
        let later = runs::table.filter(runs::pipe.eq(&pipe)).filter(runs::id.ge(id.0));
        let later = later.order(runs::id).select(runs::id);
        Ok(db!(self, conn => later.first::<i64>(conn)).optional()?.map_or(id, RunId))
    }

    pub fn run(&mut self, id: RunId) -> Result<Option<Run>> {
        let query = runs::table.find(id.0).select(runs::report);
        Ok(read_runs(db!(self, conn => query.load(conn))?)?.pop())
    }

    /// A run that the user named.
    pub fn known_run(&mut self, id: RunId) -> Result<Run> {
        let unknown =
            || Mistake::new(format!("there is no run {id}")).fix("`bibpipe runs` lists them");
        Ok(self.run(id)?.ok_or_else(unknown)?)
    }

    pub fn run_detail(&mut self, id: RunId) -> Result<RunDetail> {
        let query = runs::table.find(id.0).select(runs::detail);
        Ok(from_json(db!(self, conn => query.load(conn))?)?.pop().unwrap_or_default())
    }

    /// Newest first.
    pub fn runs(&mut self, pipe: Option<&PipeName>, limit: i64) -> Result<Vec<Run>> {
        let query = runs::table.order(runs::id.desc()).limit(limit).select(runs::report);
        read_runs(match pipe {
            Some(pipe) => db!(self, conn => query.filter(runs::pipe.eq(&**pipe)).load(conn))?,
            None => db!(self, conn => query.load(conn))?,
        })
    }

    /// A page of a pipe's history, newest first.
    pub fn runs_before(&mut self, pipe: &PipeName, before: RunId, limit: i64) -> Result<Vec<Run>> {
        let query = runs::table.filter(runs::pipe.eq(&**pipe)).filter(runs::id.lt(before.0));
        let query = query.order(runs::id.desc()).limit(limit).select(runs::report);
        read_runs(db!(self, conn => query.load(conn))?)
    }

    /// Oldest first.
    pub fn runs_with_status(&mut self, statuses: &[RunStatus]) -> Result<Vec<Run>> {
        let statuses: Vec<String> = statuses.iter().map(RunStatus::to_string).collect();
        let query = runs::table.filter(runs::status.eq_any(statuses)).order(runs::id);
        read_runs(db!(self, conn => query.select(runs::report).load(conn))?)
    }

    /// The last completed run that harvested, or was of the pipe's own type. Maintenance is left
    /// out, as it ends well however stale the source is.
    pub fn last_success(&mut self, pipe: &PipeName, own_type: RunType) -> Result<Option<Run>> {
        let mut before = i64::MAX;
        loop {
            let query = runs::table
                .filter(runs::status.eq(RunStatus::Completed.to_string()))
                .filter(runs::pipe.eq(&**pipe))
                .filter(runs::id.lt(before))
                .order(runs::id.desc())
                .limit(1);
            match read_runs(db!(self, conn => query.select(runs::report).load(conn))?)?.pop() {
                Some(run) if !run.run_type.harvests() && run.run_type != own_type => {
                    before = run.id.0;
                }
                found => return Ok(found),
            }
        }
    }
}
