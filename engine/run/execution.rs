//! Takes one run through its stages, and records how it ended.

use std::time::Instant;

use anyhow::Result;
use jiff::Timestamp;

use super::{
    Activity, Observer, Stop, Watch, control,
    delivery::{Delivery, DeliveryKind},
    grouping::{self, Level},
    harvesting::HarvestFailed,
    notices,
    refusal::Refusal,
    retention,
};
use crate::{
    matching::Matching,
    model::{LastStage, Mistake, Mistakes, Run, RunDetail, RunStatus, Stage, Warning},
    site::{Pipe, Site},
    store::{LockMode, LockName, Store},
};

/// A run in progress. Its store holds the source's lock.
pub struct Execution<'a> {
    pub site: &'a Site,
    pub pipe: &'a Pipe,
    pub store: &'a mut Store,
    pub run: Run,
    pub detail: RunDetail,
    pub watch: Watch,
    pub has_applied: bool,
    pub release_error: Option<anyhow::Error>,
}

impl<'a> Execution<'a> {
    pub fn new(
        site: &'a Site,
        pipe: &'a Pipe,
        store: &'a mut Store,
        run: Run,
        observer: &Observer,
    ) -> Result<Self> {
        let folder = site.run_folder(run.id);
        Stop::Suspend.withdraw(&folder);
        let detail = store.run_detail(run.id)?;
        let watch = Watch::new(observer.clone(), Some(folder));
        Ok(Self { site, pipe, store, run, detail, watch, has_applied: false, release_error: None })
    }

    /// Whatever stops the run is told in the result, but for a mistake in the site's files.
    pub fn carry_out(mut self, matching: &Matching) -> Result<Run> {
        let run = &mut self.run;
        (run.status, run.finished, run.cause, run.way_out) =
            (RunStatus::Running, None, None, Vec::new());
        self.store.write(|store| store.save_run(&self.run))?;
        // Only the view of its progress is lost if this fails.
        let _ = std::fs::create_dir_all(self.site.run_folder(self.run.id));

        let loaded = self.load();
        let reported = self.report_to_partners();
        if let (Err(error), Err(_)) = (&reported, &loaded) {
            self.detail
                .warnings
                .warn(&Warning::new(error.to_string(), error.root_cause().to_string()));
        }
        let goes_on = match &loaded {
            Ok(()) => true,
            Err(error) => {
                self.has_applied && (error.is::<Refusal>() || error.is::<HarvestFailed>())
            }
        };
        let grouped = if goes_on { self.group(matching, loaded.is_ok()) } else { Ok(()) };
        let ended =
            loaded.and(grouped).and(reported).and(self.release_error.take().map_or(Ok(()), Err));
        self.end(ended)
    }

    fn last_stage(&self) -> LastStage {
        self.run.options.last_stage.unwrap_or(self.pipe.settings.last_stage)
    }

    fn is_done(&self, stage: Stage) -> bool {
        self.run.stages_done.contains(&stage)
    }

    /// Commits `work` together with the note that a stage is done.
    pub fn commit_stage(
        &mut self,
        stage: Stage,
        work: impl FnOnce(&mut Store) -> Result<()>,
    ) -> Result<()> {
        let mut run = self.run.clone();
        run.stages_done.push(stage);
        self.store.write(|store| {
            work(store)?;
            store.save_run(&run)?;
            store.save_run_detail(run.id, &self.detail)
        })?;
        self.run = run;
        Ok(())
    }

    fn timed(&mut self, stage: Stage, work: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let start = Instant::now();
        let result = work(self);
        self.run.add_time(stage, start.elapsed().as_secs_f64());
        result
    }

    fn load(&mut self) -> Result<()> {
        let Some(kind) = DeliveryKind::of(&self.run) else { return Ok(()) };
        let persists = !kind.is_harvested() || self.last_stage().includes(Stage::Persistence);
        let deliveries = self.store.deliveries::<Delivery>(self.pipe.source()?)?;
        if deliveries.iter().any(Delivery::is_applying) {
            self.timed(Stage::Persistence, Self::finish_applying)?;
        }
        self.drop_lost_deliveries()?;
        self.watch.check()?;
        if kind == DeliveryKind::Removal {
            return self.timed(Stage::Persistence, |this| this.remove_source(kind));
        }
        if persists {
            self.timed(Stage::Persistence, Self::persist_waiting)?;
        }
        if self.is_done(Stage::Harvest) {
            return Ok(());
        }
        if self.run.options.submitted {
            self.receive_submission()?;
        } else if kind.is_harvested() {
            self.timed(Stage::Harvest, |this| this.harvest(kind))?;
        } else {
            let delivery = Delivery::new(&self.run, kind, self.pipe)?;
            self.commit_stage(Stage::Harvest, |store| delivery.save(store))?;
        }
        if persists { self.timed(Stage::Persistence, Self::persist_waiting) } else { Ok(()) }
    }

    fn remove_source(&mut self, kind: DeliveryKind) -> Result<()> {
        if !self.is_done(Stage::Harvest) {
            let delivery = Delivery::new(&self.run, kind, self.pipe)?;
            self.commit_stage(Stage::Harvest, |store| delivery.save(store))?;
        }
        self.store.delivery(self.run.id)?.map_or(Ok(()), |delivery| self.persist(delivery))
    }

    fn group(&mut self, matching: &Matching, may_force: bool) -> Result<()> {
        let last_stage = self.last_stage();
        if may_force && last_stage.includes(Stage::Persistence) && !self.is_done(Stage::Persistence)
        {
            self.force()?;
        }
        self.detail.grouping.clear();
        for (stage, level, activity) in [
            (Stage::Dedup, Level::Dedup, Activity::Dedup),
            (Stage::Frbr, Level::Frbr, Activity::Frbr),
        ] {
            if last_stage.includes(stage) {
                self.watch.check()?;
                self.timed(stage, |Self { store, run, detail, watch, .. }| {
                    watch.begin(activity);
                    let report = store.locked(
                        &LockName::Groups,
                        LockMode::Exclusive,
                        &|| watch.check(),
                        |store| grouping::group(store, matching, level, run.source.as_ref(), watch),
                    )?;
                    report.warning().iter().for_each(|warning| detail.warnings.warn(warning));
                    detail.grouping.push(report.to_string());
                    Ok(())
                })?;
            }
        }
        Ok(())
    }

    /// Queues the records that `force_dedup` and `force_frbr` ask to match again, once.
    fn force(&mut self) -> Result<()> {
        let dedup = self.run.options.force_dedup || self.pipe.settings.force_dedup;
        let frbr = self.run.options.force_frbr || self.pipe.settings.force_frbr;
        if !dedup && !frbr {
            return Ok(());
        }
        let mut sources =
            Vec::from_iter(self.store.record_counts()?.into_iter().map(|count| count.source));
        sources.dedup();
        sources.retain(|source| self.run.source.as_ref().is_none_or(|own| own == source));
        self.store.lock_waiting(&LockName::Groups, LockMode::Shared, &|| self.watch.check())?;
        let queued = self.commit_stage(Stage::Persistence, |store| {
            sources.iter().try_for_each(|source| store.requeue_source(source, dedup, frbr))
        });
        self.store.unlock(&LockName::Groups).and(queued)
    }

    fn end(mut self, ended: Result<()>) -> Result<Run> {
        let mistake = self.note_ending(ended);
        let Self { site, pipe, store, mut run, detail, watch, .. } = self;
        drop(watch);
        run.finished = Some(Timestamp::now());
        let saved = store.write(|store| {
            if run.status == RunStatus::Terminated {
                control::drop_deliveries(site, &run, store)?;
            }
            if !pipe.settings.notify.is_empty() {
                notices::run_ended(&run, store)?;
            }
            store.save_run(&run)?;
            store.save_run_detail(run.id, &detail)
        });
        // After a full disk even this fails. The run then counts as interrupted, and is taken up.
        if let (Err(error), RunStatus::Completed) = (saved, run.status) {
            return Err(error);
        }
        // Tidying can wait for the next run.
        let _ = retention::tidy(site, &run, store);
        mistake.map_or(Ok(run), Err)
    }

    /// Sets the run's status. Gives the error back if it is the user's to mend.
    fn note_ending(&mut self, ended: Result<()>) -> Option<anyhow::Error> {
        let run = &mut self.run;
        let Err(error) = ended else {
            run.status = RunStatus::Completed;
            return None;
        };
        let go_on = format!("bibpipe resume {}", run.id);
        match error.downcast_ref::<Stop>() {
            Some(Stop::Suspend) => {
                run.options.served &= Stop::asked(&self.site.run_folder(run.id)).is_none();
                (run.status, run.way_out) =
                    (RunStatus::Suspended, vec![format!("To go on: {go_on}")])
            }
            Some(Stop::Terminate) => run.status = RunStatus::Terminated,
            None if error.is::<Refusal>() => {}
            None => {
                let is_harvest = error.is::<HarvestFailed>();
                run.status = if is_harvest {
                    RunStatus::StoppedHarvestError
                } else {
                    RunStatus::StoppedError
                };
                run.cause = Some(format!("{error:#}"));
                run.way_out = vec![format!("Nothing is lost. Once the cause is mended: {go_on}")];
            }
        }
        (error.is::<Mistake>() || error.is::<Mistakes>()).then_some(error)
    }
}
