//! What every stage takes, and the report that it adds to.

use anyhow::Result;

use super::RunMonitor;
use crate::{
    model::{Run, RunDetail, RunStatus, Stage, Warning},
    site::{Pipe, Site},
    store::{CrashPoint, Store},
};

/// What stays the same all through a run.
#[derive(Clone, Copy)]
pub struct RunContext<'a> {
    pub site: &'a Site,
    pub pipe: &'a Pipe,
    pub monitor: &'a RunMonitor,
}

/// A run's status, counts and warnings so far.
#[derive(Clone)]
pub struct RunReport {
    pub run: Run,
    pub detail: RunDetail,
}

impl RunReport {
    pub fn warn(&mut self, warning: &Warning) {
        self.detail.warnings.warn(warning);
    }

    pub fn is_done(&self, stage: Stage) -> bool {
        self.run.stages_done.contains(&stage)
    }

    /// Reads its counts again, which each stored batch adds to in the catalog.
    pub fn reload_counts(&mut self, store: &mut Store) -> Result<()> {
        let stored = store.known_run(self.run.id)?;
        (self.run.counts, self.run.still_to_store) = (stored.counts, stored.still_to_store);
        Ok(())
    }

    pub fn save(&self, store: &mut Store) -> Result<()> {
        match store.run(self.run.id)? {
            // A refusal shows before its run has ended, so it may have been resumed already.
            Some(Run { status: status @ RunStatus::Queued, options, .. }) => {
                store.save_run(&Run { status, options, ..self.run.clone() })?;
            }
            _ => store.save_run(&self.run)?,
        }
        store.save_run_detail(self.run.id, &self.detail)
    }

    /// Commits `work` together with its changes to the report. If that fails, both are undone.
    pub fn commit(
        &mut self,
        store: &mut Store,
        work: impl FnOnce(&mut Self, &mut Store) -> Result<()>,
    ) -> Result<()> {
        let mut next = self.clone();
        store.write(|store| {
            work(&mut next, store)?;
            next.save(store)
        })?;
        *self = next;
        Ok(())
    }

    /// Commits `work` together with the note that a stage is done.
    pub fn commit_stage(
        &mut self,
        stage: Stage,
        store: &mut Store,
        work: impl FnOnce(&mut Store) -> Result<()>,
    ) -> Result<()> {
        self.commit(store, |report, store| {
            report.run.stages_done.push(stage);
            work(store)
        })?;
        CrashPoint::StageDone.pass();
        Ok(())
    }
}
