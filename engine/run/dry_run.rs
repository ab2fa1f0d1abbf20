//! Finds out what a run would do, and changes nothing.

use std::{fs, time::Instant};

use anyhow::{Context, Result};
use jiff::Timestamp;

use super::{
    Activity, Observer, RunFolder, RunMonitor,
    context::RunContext,
    delivery::{Delivery, DeliveryKind, files_folder},
    ending::EarlyEnd,
    harvest::EarlierHarvests,
    persistence::{Candidate, Manifest, Mode, prepare_and_validate},
    renames,
    start::new_run,
};
use crate::{
    harvest::{HarvestError, Harvested, Receiver},
    model::{Findings, Run, RunDetail, RunOptions, RunStatus, Stage, Stop, Warning},
    site::{Pipe, Site},
    store::Store,
};

struct CollectingReceiver<'a> {
    files: Vec<Harvested>,
    warnings: &'a mut Findings,
    monitor: &'a RunMonitor,
}

impl Receiver for CollectingReceiver<'_> {
    fn received(&mut self, item: Harvested, _: Option<String>) -> Result<(), HarvestError> {
        self.files.push(item);
        Ok(self.monitor.check()?)
    }

    fn restart(&mut self) -> Result<()> {
        self.files.clear();
        Ok(())
    }

    fn warn(&mut self, warning: Warning) {
        self.warnings.warn(&warning);
    }

    fn progress(&mut self, bytes_done: u64, bytes_total: Option<u64>) -> Result<(), Stop> {
        self.monitor.progress(bytes_done, bytes_total.unwrap_or(0));
        self.monitor.check()
    }
}

/// As a real run would see them, once it has followed a rename of the pipe.
fn earlier_harvests(
    site: &Site,
    pipe: &Pipe,
    mut delivery: Delivery,
    run: &Run,
    store: &mut Store,
) -> Result<EarlierHarvests> {
    delivery.pipe = renames::former_name(site, pipe, store)?.unwrap_or(delivery.pipe);
    EarlierHarvests::before(&delivery, run, store)
}

/// Connects, and says in a few lines what the pipe's next run would take.
pub fn preview_harvest(site: &Site, pipe: &Pipe) -> Result<Vec<String>> {
    let run = new_run(pipe, RunOptions::default())?;
    let Some(kind) = DeliveryKind::of(&run).filter(|kind| kind.is_harvested()) else {
        return Ok(Vec::new());
    };
    let earlier =
        earlier_harvests(site, pipe, Delivery::new(&run, kind, pipe)?, &run, &mut site.store()?)?;
    let folder = tempfile::tempdir()?;
    pipe.harvest()?
        .open()
        .and_then(|mut harvester| harvester.preview(&earlier.request(folder.path())))
        .map_err(|error| EarlyEnd::from(error).into_error())
}

pub fn dry_run(
    site: &Site,
    pipe: &Pipe,
    options: RunOptions,
    observer: &Observer,
) -> Result<(Run, RunDetail)> {
    let mut run = Run { status: RunStatus::Completed, ..new_run(pipe, options)? };
    let mut detail = RunDetail::default();
    site.matching()?;
    let monitor = &RunMonitor::new(observer.clone(), None);
    match simulate(RunContext { site, pipe, monitor }, &mut run, &mut detail) {
        Err(EarlyEnd::HarvestFailed(cause)) => {
            (run.status, run.cause) = (RunStatus::StoppedHarvestError, Some(cause));
        }
        result => result.map_err(EarlyEnd::into_error)?,
    }
    run.finished = Some(Timestamp::now());
    Ok((run, detail))
}

fn simulate(context: RunContext, run: &mut Run, detail: &mut RunDetail) -> Result<(), EarlyEnd> {
    let RunContext { site, pipe, monitor } = context;
    let Some(kind) = DeliveryKind::of(run) else { return Ok(()) };
    let mut store = site.store()?;
    // Beside the run folders, as the system's own may be too small for a full export.
    let folder = fs::create_dir_all(site.runs_folder())
        .and_then(|()| tempfile::Builder::new().prefix("dry-run-").tempdir_in(site.runs_folder()))
        .context("a folder for the dry run can't be made")?;
    let mut delivery = Delivery::new(run, kind, pipe)?;
    let mut manifest = Manifest::of(&delivery, site, &mut store)?;
    for waiting in store.deliveries::<Delivery>(&delivery.source)? {
        if waiting.waits_for_any_run() && kind == DeliveryKind::Changes {
            let (mut kept, files) = (RunFolder::of(site, waiting.run)?, waiting.files(&mut store)?);
            kept.fetch_all(&files)?;
            manifest.add_files(&waiting, files, kept.path());
        }
        if waiting.waits_for_any_run() || waiting.is_applying() {
            let kind = "a real run would first load an earlier delivery by itself, so its counts may differ";
            detail.warnings.warn(&Warning::new(kind, format!("run {}", waiting.run)));
        }
    }
    if kind.is_harvested() {
        let start = Instant::now();
        monitor.begin(Activity::Harvesting);
        let files = files_folder(folder.path());
        fs::create_dir(&files).context("a folder for the dry run can't be made")?;
        let earlier = earlier_harvests(site, pipe, delivery.clone(), run, &mut store)?;
        let mut receiver =
            CollectingReceiver { files: Vec::new(), warnings: &mut detail.warnings, monitor };
        let mut harvester = pipe.harvest()?.open()?;
        delivery.harvest = harvester.harvest(&earlier.request(&files), &mut receiver)?;
        manifest.add_files(&delivery, delivery.in_order(receiver.files), folder.path());
        run.add_time(Stage::Harvest, start.elapsed().as_secs_f64(), true);
    }
    let start = Instant::now();
    let (delivery, manifest) = (&delivery, &manifest);
    let candidate = Candidate { delivery, manifest, folder: folder.path(), mode: Mode::DryRun };
    let verdict =
        prepare_and_validate(context, candidate, &mut detail.warnings, &mut store)?.verdict;
    run.add_time(Stage::Persistence, start.elapsed().as_secs_f64(), verdict.refusal.is_none());
    (run.counts, detail.files) = (verdict.counts, verdict.files);
    (detail.fields, detail.harmed) = (verdict.fields, verdict.harmed);
    run.large_change = verdict.large_change;
    if let Some(refusal) = verdict.refusal {
        refusal.describe(run, detail, false);
        run.next_steps.clear();
    }
    Ok(())
}
