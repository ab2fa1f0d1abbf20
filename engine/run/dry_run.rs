//! Finds out what a run would do, and changes nothing.

use std::{fs, time::Instant};

use anyhow::Result;
use jiff::Timestamp;

use super::{
    Activity, Observer, Watch,
    delivery::{Delivery, DeliveryKind, files_folder},
    harvesting::{HarvestFailed, Taken, explain},
    manifest::Manifest,
    persistence::Trial,
    start::new_run,
};
use crate::{
    harvest::{HarvestError, Harvested, Receiver},
    model::{Findings, Run, RunDetail, RunOptions, RunStatus, Stage, Stop, Warning},
    site::{Pipe, Site},
};

struct Gatherer<'a> {
    files: Vec<Harvested>,
    warnings: &'a mut Findings,
    watch: &'a Watch,
}

impl Receiver for Gatherer<'_> {
    fn received(&mut self, item: Harvested, _: Option<String>) -> Result<(), HarvestError> {
        self.files.push(item);
        self.watch.asked().map_or(Ok(()), |stop| Err(stop.into()))
    }

    fn restart(&mut self) -> Result<()> {
        self.files.clear();
        Ok(())
    }

    fn warn(&mut self, warning: Warning) {
        self.warnings.warn(&warning);
    }

    fn progress(&mut self, bytes_done: u64, bytes_total: Option<u64>) -> Result<(), Stop> {
        self.watch.progress(bytes_done, bytes_total.unwrap_or(0));
        self.watch.asked().map_or(Ok(()), Err)
    }
}

/// Connects, and says in a few lines what the pipe's next run would take.
pub fn preview_harvest(site: &Site, pipe: &Pipe) -> Result<Vec<String>> {
    let run = new_run(pipe, RunOptions::default())?;
    let Some(kind) = DeliveryKind::of(&run).filter(|kind| kind.is_harvested()) else {
        return Ok(Vec::new());
    };
    let taken = Taken::before(&Delivery::new(&run, kind, pipe)?, &run, &mut site.store()?)?;
    let folder = tempfile::tempdir()?;
    pipe.harvest()?
        .open()
        .and_then(|mut harvester| harvester.preview(&taken.request(folder.path())))
        .map_err(explain)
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
    match try_out(site, pipe, &mut run, &mut detail, &Watch::new(observer.clone(), None)) {
        Err(error) if error.is::<HarvestFailed>() => {
            (run.status, run.cause) = (RunStatus::StoppedHarvestError, Some(error.to_string()));
        }
        result => result?,
    }
    run.finished = Some(Timestamp::now());
    Ok((run, detail))
}

fn try_out(
    site: &Site,
    pipe: &Pipe,
    run: &mut Run,
    detail: &mut RunDetail,
    watch: &Watch,
) -> Result<()> {
    let Some(kind) = DeliveryKind::of(run) else { return Ok(()) };
    let mut store = site.store()?;
    // Beside the run folders, as the system's own may be too small for a full export.
    fs::create_dir_all(site.runs_folder())?;
    let folder = tempfile::Builder::new().prefix("dry-run-").tempdir_in(site.runs_folder())?;
    let mut delivery = Delivery::new(run, kind, pipe)?;
    let mut manifest = Manifest::of(&delivery, site, &mut store)?;
    for waiting in store.deliveries::<Delivery>(&delivery.source)? {
        if waiting.waits_for_any_run() && kind == DeliveryKind::Changes {
            manifest.add_files(&waiting, waiting.files(&mut store)?, &site.run_folder(waiting.run));
        }
        if waiting.waits_for_any_run() || waiting.is_applying() {
            let doubt = "a real run would first load an earlier delivery by itself, so its counts may differ";
            detail.warnings.warn(&Warning::new(doubt, format!("run {}", waiting.run)));
        }
    }
    if kind.is_harvested() {
        let start = Instant::now();
        watch.begin(Activity::Harvesting);
        let files = files_folder(folder.path());
        fs::create_dir(&files)?;
        let taken = Taken::before(&delivery, run, &mut store)?;
        let mut gatherer = Gatherer { files: Vec::new(), warnings: &mut detail.warnings, watch };
        let mut harvester = pipe.harvest()?.open().map_err(explain)?;
        delivery.harvest =
            harvester.harvest(&taken.request(&files), &mut gatherer).map_err(explain)?;
        manifest.add_files(&delivery, delivery.in_order(gatherer.files), folder.path());
        run.add_time(Stage::Harvest, start.elapsed().as_secs_f64());
    }
    let start = Instant::now();
    let trial = Trial {
        site,
        pipe,
        delivery: &delivery,
        manifest: &manifest,
        folder: folder.path(),
        is_dry_run: true,
    };
    let verdict = trial.hold(&mut detail.warnings, &mut store, watch)?.verdict;
    run.add_time(Stage::Persistence, start.elapsed().as_secs_f64());
    (run.counts, detail.files) = (verdict.counts, verdict.files);
    if let Some(refusal) = verdict.refusal {
        refusal.describe(run, detail, false);
        run.way_out.clear();
    }
    Ok(())
}
