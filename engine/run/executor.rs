//! Takes one run through its stages, and records how it ended.

use std::time::Instant;

use anyhow::Result;
use jiff::Timestamp;

use super::{
    Observer, RunMonitor, alerts,
    context::{RunContext, RunReport},
    dedup_frbr::{self, EarlyKeys, GroupingReport, take_up_profile},
    delivery::{Delivery, DeliveryKind},
    ending::EarlyEnd,
    harvest, kept_files,
    notes::{Note, Notes},
    notices,
    persistence::{self, Applied},
    renames, retention, submission, undo, unfinished,
};
use crate::{
    matching::Matching,
    model::{LastStage, Level, Run, RunStatus, Stage, Stop, Warning},
    site::{Pipe, Site},
    store::{CrashPoint, Store, WaitListener},
};

/// A run that is ready to be executed, with today's settings.
pub struct Job<'a> {
    pub site: &'a Site,
    pub pipe: &'a Pipe,
    pub matching: &'a Matching,
    pub run: Run,
    /// Its refused files are validated again as they were kept, even if the harvest settings changed.
    pub was_refused: bool,
}

/// Whatever stops the run is told in the result, but for a mistake in the site's files.
/// The store must hold the source's lock.
pub fn execute(job: Job, store: &mut Store, observer: &Observer) -> Result<Run> {
    let Job { site, pipe, matching, mut run, was_refused } = job;
    let _span = tracing::info_span!("run", run = run.id.0, pipe = &*run.pipe).entered();
    let folder = site.run_folder(run.id);
    let notes = Notes::of(site, run.id, store)?;
    notes.remove(Note::Request(Stop::Suspend));
    let monitor = RunMonitor::new(observer.clone(), Some(notes));
    store.listen_to_waits(monitor.wait_listener());
    (run.status, run.finished, run.cause, run.next_steps) =
        (RunStatus::Running, None, None, Vec::new());
    let mut report = RunReport { detail: store.run_detail(run.id)?, run };
    store.write(|store| store.save_run(&report.run))?;
    // Only the view of its progress is lost if this fails.
    let _ = std::fs::create_dir_all(&folder);
    site.mark_catalog_used()?;
    CrashPoint::RunStarted.pass();
    tracing::debug!(r#type = %report.run.run_type, "run started");

    let context = RunContext { site, pipe, monitor: &monitor };
    if !was_refused {
        harvest::drop_if_outdated(context, &mut report, store)?;
    }
    let last_stage = report.run.options.last_stage.unwrap_or(pipe.settings.last_stage);
    let mut stages = Stages {
        context,
        keys: &EarlyKeys::new(matching),
        last_stage,
        report: &mut report,
        store,
        has_stored_records: false,
        release_error: None,
    };
    let result = stages.run();
    let released = dedup_frbr::end_turn(store);
    let result = result.and_then(|()| Ok(released?));
    store.listen_to_waits(WaitListener::default());
    drop(monitor);
    record_ending(result, site, pipe, report, store)
}

/// The order of the stages, and what one leaves for the next.
struct Stages<'a> {
    context: RunContext<'a>,
    keys: &'a EarlyKeys<'a>,
    last_stage: LastStage,
    report: &'a mut RunReport,
    store: &'a mut Store,
    has_stored_records: bool,
    /// A source that won't delete or move a loaded file stops nothing, and is reported at the end.
    release_error: Option<EarlyEnd>,
}

impl Stages<'_> {
    fn run(&mut self) -> Result<(), EarlyEnd> {
        let loaded = match self.harvest_and_persist() {
            Ok(()) => self.update_dependents(),
            Err(end) if self.has_stored_records && end.allows_grouping() => {
                self.update_dependents().and(Err(end))
            }
            Err(end) => Err(end),
        };
        let reported = persistence::report_to_partners(self.context, self.report, self.store);
        if let (Err(error), Err(_)) = (&reported, &loaded) {
            self.report.warn(&Warning::new(error.to_string(), error.root_cause().to_string()));
        }
        let grouped = match &loaded {
            Ok(()) => self.force_grouping().and_then(|()| self.group()),
            Err(end) if self.has_stored_records && end.allows_grouping() => self.group(),
            Err(_) => Ok(()),
        };
        loaded.and(grouped)?;
        reported?;
        self.release_error.take().map_or(Ok(()), Err)
    }

    fn stage<T>(
        &mut self,
        stage: Stage,
        work: impl FnOnce(RunContext, &mut RunReport, &mut Store) -> Result<T, EarlyEnd>,
    ) -> Result<T, EarlyEnd> {
        let _span = tracing::info_span!("stage", %stage).entered();
        // This stage reads other pipes' files, which may have been edited since the run began.
        if stage == Stage::Persistence
            && let Some(disagreement) = self.context.site.sync_files(self.store)?
        {
            let kind = "the run was suspended, as its machine's files were edited";
            self.report.warn(&Warning::new(kind, disagreement.mistake().to_string()));
            return Err(Stop::Suspend.into());
        }
        let start = Instant::now();
        self.report.run.add_time(stage, 0.0, false);
        let result = work(self.context, self.report, self.store);
        let is_refused = stage == Stage::Persistence && self.report.run.would_have.is_some();
        let seconds = start.elapsed().as_secs_f64();
        self.report.run.add_time(stage, seconds, result.is_ok() && !is_refused);
        tracing::debug!(milliseconds = start.elapsed().as_millis(), "stage ended");
        result
    }

    fn harvest_and_persist(&mut self) -> Result<(), EarlyEnd> {
        let RunContext { site, pipe, monitor } = self.context;
        let Some(kind) = DeliveryKind::of(&self.report.run) else { return Ok(()) };
        if self.store.deliveries::<Delivery>(pipe.source()?)?.iter().any(Delivery::is_applying) {
            let applied = self.stage(Stage::Persistence, |context, _, store| {
                persistence::resume_applying(pipe.source()?, site, context.monitor, store)
            })?;
            // Giving a delivery up changes the stored report.
            self.report.detail = self.store.run_detail(self.report.run.id)?;
            self.report.reload_counts(self.store)?;
            applied.into_iter().for_each(|applied| self.release(&applied));
        }
        persistence::follow_changes(self.context, self.store)?;
        renames::follow_rename(site, pipe, self.report, self.store)?;
        harvest::drop_lost_deliveries(self.context, self.report, self.store)?;
        monitor.check()?;
        if kind != DeliveryKind::Removal {
            self.persist_waiting(kind)?;
        }
        if !self.report.is_done(Stage::Harvest) {
            self.make_delivery(kind)?;
        }
        self.persist_waiting(kind)
    }

    fn make_delivery(&mut self, kind: DeliveryKind) -> Result<(), EarlyEnd> {
        let (pipe, run) = (self.context.pipe, &self.report.run);
        if unfinished::is_needless_follow_up(run, pipe, self.store)? {
            return Ok(());
        }
        let delivery = if run.options.submitted {
            submission::delivery(self.context, run, self.store)?
        } else if kind.is_harvested() {
            return self.stage(Stage::Harvest, |context, report, store| {
                harvest::harvest(context, kind, report, store)
            });
        } else {
            run.undoes.map(|target| undo::loads_to_undo(target, self.store)).transpose()?;
            Delivery::new(run, kind, pipe)?
        };
        Ok(self.report.commit_stage(Stage::Harvest, self.store, |store| delivery.save(store))?)
    }

    /// Loads the source's waiting deliveries, oldest first.
    fn persist_waiting(&mut self, kind: DeliveryKind) -> Result<(), EarlyEnd> {
        if kind.is_harvested() && !self.last_stage.includes(Stage::Persistence) {
            return Ok(());
        }
        let keys = Some(self.keys).filter(|_| self.last_stage.includes(Stage::Dedup));
        while let Some(next) = persistence::next_waiting(&self.report.run, self.store)? {
            let applied = self.stage(Stage::Persistence, |context, report, store| {
                persistence::persist(next, context, keys, report, store)
            })?;
            self.release(&applied);
        }
        Ok(())
    }

    /// Every run that may load does this, in case the last one was killed before it had.
    fn update_dependents(&mut self) -> Result<(), EarlyEnd> {
        if DeliveryKind::of(&self.report.run).is_none()
            || !self.last_stage.includes(Stage::Persistence)
        {
            return Ok(());
        }
        self.stage(Stage::Persistence, |context, report, store| {
            Ok(persistence::update_dependents(context, report, store)?)
        })
    }

    fn release(&mut self, applied: &Applied) {
        self.has_stored_records |= applied.has_records;
        if let Err(error) = harvest::release(self.context, applied) {
            self.release_error = Some(error.into());
        }
    }

    fn force_grouping(&mut self) -> Result<(), EarlyEnd> {
        if self.last_stage.includes(Stage::Persistence) {
            dedup_frbr::queue_forced(self.context, self.report, self.store)?;
        }
        Ok(())
    }

    fn group(&mut self) -> Result<(), EarlyEnd> {
        let keys = self.keys;
        self.report.detail.grouping.clear();
        let (has_frbr, mut ahead) = (self.last_stage.includes(Stage::Frbr), None);
        for (stage, level) in [(Stage::Dedup, Level::Dedup), (Stage::Frbr, Level::Frbr)] {
            if self.last_stage.includes(stage) {
                self.context.monitor.check()?;
                // So that others see which stages are done. A poll that found nothing is over too soon.
                if self.has_stored_records || !self.report.run.options.quiet {
                    self.store.write(|store| self.report.save(store))?;
                }
                let grouped = self.stage(stage, |context, report, store| {
                    let source = report.run.source.as_ref();
                    let monitor = context.monitor;
                    if has_frbr && level == Level::Dedup {
                        let works = Level::Frbr;
                        ahead = Some(take_up_profile(store, keys, works, source, monitor)?);
                    }
                    Ok(dedup_frbr::run(store, keys, level, source, monitor)?)
                })?;
                let grouped = ahead.iter().fold(grouped, GroupingReport::after);
                grouped.warning().iter().for_each(|warning| self.report.warn(warning));
                self.report.detail.grouping.push(grouped.to_string());
                self.stage(stage, |context, report, store| {
                    Ok(group_dependents(keys, (stage, level), context, report, store)?)
                })?;
            }
        }
        Ok(())
    }
}

/// A record that changed through this run's records may now have other duplicates, as when its
/// author has a new heading.
fn group_dependents(
    keys: &EarlyKeys,
    (stage, level): (Stage, Level),
    context: RunContext,
    report: &mut RunReport,
    store: &mut Store,
) -> Result<()> {
    let Some(own) = &context.pipe.source else { return Ok(()) };
    for source in persistence::dependent_sources(own, store)? {
        let waiting = store.waiting(&source)?;
        let waiting = match level {
            Level::Dedup => waiting.dedup,
            Level::Frbr => waiting.frbr,
        };
        let pipes = context.site.pipes_of(&source);
        if waiting > 0 && pipes.iter().all(|(_, pipe)| pipe.last_stage.includes(stage)) {
            let grouped = dedup_frbr::run(store, keys, level, Some(&source), context.monitor)?;
            grouped.warning().iter().for_each(|warning| report.warn(warning));
            report.detail.grouping.push(format!("{source}, {grouped}"));
        }
    }
    Ok(())
}

fn record_ending(
    result: Result<(), EarlyEnd>,
    site: &Site,
    pipe: &Pipe,
    mut report: RunReport,
    store: &mut Store,
) -> Result<Run> {
    // If this fails, the counts are made up when the delivery is stored to its end.
    let _ = report.reload_counts(store);
    let run = &mut report.run;
    match &result {
        Ok(()) => run.status = RunStatus::Completed,
        Err(end) => end.describe(run),
    }
    if run.status == RunStatus::Suspended {
        // The service resumes what a shutdown suspended, but not what a person did.
        let mut requests = [Stop::Suspend, Stop::Terminate].map(Note::Request).into_iter();
        run.options.served &= requests.all(|note| note.read(site, run.id, store).is_none());
    }
    run.undone_by = store.run(run.id).ok().flatten().and_then(|stored| stored.undone_by);
    run.next_steps.extend(undo::suggestion(run));
    run.finished = Some(Timestamp::now());
    tracing::debug!(status = %run.status, read = run.counts.read, "run ended");
    // No writer should wait for the bucket. If it can't be listed, the next run gives the warning.
    let in_bucket =
        site.has_bucket().then(|| kept_files::unknown_folders(site, store).unwrap_or_default());
    let saved = store.write(|store| {
        // In the transaction, so that a submission that is just being kept is not among them.
        for folder in in_bucket.map_or_else(|| kept_files::unknown_folders(site, store), Ok)? {
            if folder.source.is_none() || folder.source == report.run.source {
                report.warn(&folder.warning());
            }
        }
        if report.run.status == RunStatus::Terminated {
            persistence::drop_deliveries(site, &report.run, store)?;
        }
        alerts::run_ended(&report.run, store)?;
        if !pipe.settings.notify.is_empty() {
            notices::run_ended(&report.run, store)?;
        }
        report.save(store)
    });
    // After a full disk even this fails. The run then counts as interrupted, and is resumed.
    if result.is_ok() {
        saved?;
    }
    CrashPoint::RunEnded.pass();
    // Tidying can wait for the next run.
    let _ = retention::tidy(site, &report.run, store);
    match result {
        Err(EarlyEnd::Mistakes(mistakes)) => Err(mistakes.into()),
        _ => Ok(report.run),
    }
}
