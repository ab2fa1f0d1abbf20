//! The harvest stage: tells the harvester what is new, and commits each file as it arrives.

use std::{collections::BTreeMap, fs, path::Path, time::Duration};

use anyhow::{Context, Result};

use super::{
    Activity, RunMonitor,
    context::{RunContext, RunReport},
    delivery::{Delivery, DeliveryKind, DeliveryState, files_folder, harvest_settings},
    ending::EarlyEnd,
    folder::{RunFolder, harvested_name, sync_up_to},
    kept_files::FolderIndex,
    persistence::{self, Applied, Spool},
};
use crate::{
    harvest::{HarvestError, Harvested, Receiver, Request},
    model::{
        Findings, Fingerprint, HarvestPosition, LedgerEntry, Moment, Run, Stage, Stop, Warning,
    },
    store::{CrashPoint, Store},
};

/// What a pipe has taken before, counting its deliveries that still wait.
pub struct EarlierHarvests {
    ledger: Vec<LedgerEntry>,
    skipped: Vec<Fingerprint>,
    position: Option<HarvestPosition>,
    from: Option<Moment>,
    everything: bool,
}

impl EarlierHarvests {
    pub fn before(delivery: &Delivery, run: &Run, store: &mut Store) -> Result<Self> {
        let Delivery { source, pipe, origin, .. } = delivery;
        let everything = delivery.kind == DeliveryKind::Reload;
        let (skipped, from) = (store.skipped_content(source)?, run.options.from.map(Moment));
        let mut taken = Self { ledger: Vec::new(), skipped, position: None, from, everything };
        let mut entries = store.ledger(source, pipe)?;
        if everything {
            entries.retain(|entry| taken.skipped.contains(&entry.hash));
            return Ok(Self { ledger: entries, ..taken });
        }
        taken.position = store.harvest_position(source, pipe, *origin)?;
        for waiting in store.deliveries::<Delivery>(source)? {
            if waiting.pipe == *pipe && (waiting.waits_for_any_run() || waiting.is_applying()) {
                entries.extend(waiting.files(store)?.into_iter().filter_map(|file| file.entry));
                let position = waiting.harvest.position.filter(|_| waiting.origin == *origin);
                taken.position = position.or(taken.position);
            }
        }
        let latest: BTreeMap<String, LedgerEntry> =
            entries.into_iter().map(|entry| (entry.name.clone(), entry)).collect();
        taken.ledger = latest.into_values().collect();
        Ok(taken)
    }

    pub fn request<'a>(&'a self, folder: &'a Path) -> Request<'a> {
        Request {
            folder,
            ledger: &self.ledger,
            skipped: &self.skipped,
            position: self.position.as_ref(),
            from: self.from,
            everything: self.everything,
            done: &[],
            checkpoint: None,
        }
    }
}

struct CommittingReceiver<'a> {
    delivery: &'a mut Delivery,
    folder: &'a Path,
    run_folder: RunFolder<'a>,
    received: usize,
    spool: Spool,
    store: &'a mut Store,
    warnings: &'a mut Findings,
    monitor: &'a RunMonitor,
}

impl Receiver for CommittingReceiver<'_> {
    fn received(
        &mut self,
        item: Harvested,
        checkpoint: Option<String>,
    ) -> Result<(), HarvestError> {
        sync_up_to(&self.folder.join(&item.file), self.folder)?;
        self.run_folder.keep(&harvested_name(&item.file))?;
        self.delivery.state = DeliveryState::Harvesting { checkpoint };
        self.store.write(|store| {
            store.add_delivered_file(self.delivery.run, self.received, &item)?;
            self.delivery.save(store)
        })?;
        CrashPoint::FileHarvested.pass();
        self.received += 1;
        tracing::debug!(file = item.name, bytes = item.size, "harvested");
        Ok(self.monitor.check()?)
    }

    fn restart(&mut self) -> Result<()> {
        self.delivery.state = DeliveryState::Harvesting { checkpoint: None };
        self.received = 0;
        self.spool.remove();
        self.store.write(|store| {
            store.forget_delivered_files(self.delivery.run)?;
            self.delivery.save(store)
        })
    }

    fn waiting(&mut self, reason: &str, length: Duration) {
        self.monitor.wait_listener().tell(reason, length);
    }

    fn warn(&mut self, warning: Warning) {
        self.warnings.warn(&warning);
    }

    fn progress(&mut self, bytes_done: u64, bytes_total: Option<u64>) -> Result<(), Stop> {
        self.monitor.progress(bytes_done, bytes_total.unwrap_or(0));
        self.monitor.check()
    }
}

/// Harvests the run's delivery into its folder, and leaves it waiting for persistence.
pub fn harvest(
    RunContext { site, pipe, monitor }: RunContext,
    kind: DeliveryKind,
    report: &mut RunReport,
    store: &mut Store,
) -> Result<(), EarlyEnd> {
    monitor.begin(Activity::Harvesting);
    let mut run_folder = RunFolder::of(site, report.run.id)?.watched_by(monitor);
    // The catalog is a backup from before this harvest ended, and the source may have no copy left.
    if let Some(index) = FolderIndex::read(&mut run_folder)? {
        return Ok(report.commit_stage(Stage::Harvest, store, |store| index.put_back(store))?);
    }
    let mut harvester = pipe.harvest()?.open()?;
    let (folder, spool) = (files_folder(run_folder.path()), Spool::in_folder(run_folder.path()));
    let mut delivery = match store.delivery::<Delivery>(report.run.id)? {
        Some(begun) => begun,
        None => {
            let _ = fs::remove_dir_all(&folder);
            spool.remove();
            let delivery = Delivery::new(&report.run, kind, pipe)?;
            delivery.save(store)?;
            delivery
        }
    };
    fs::create_dir_all(&folder).with_context(|| format!("{} can't be made", folder.display()))?;
    sync_up_to(&folder, &site.root)?;
    let DeliveryState::Harvesting { checkpoint } = delivery.state.clone() else {
        return Ok(());
    };
    let earlier = EarlierHarvests::before(&delivery, &report.run, store)?;
    let done: Vec<Harvested> = store.delivered_files(delivery.run)?;
    if run_folder.is_in_bucket() {
        remove_leftovers(&folder, &done);
    }
    let request =
        Request { done: &done, checkpoint: checkpoint.as_deref(), ..earlier.request(&folder) };
    let mut receiver = CommittingReceiver {
        delivery: &mut delivery,
        folder: &folder,
        run_folder,
        received: done.len(),
        spool,
        store,
        warnings: &mut report.detail.warnings,
        monitor,
    };
    let finished = harvester.harvest(&request, &mut receiver);
    let has_files = receiver.received > 0;
    // With nothing to keep, the next attempt is a run of its own.
    if matches!(finished, Err(HarvestError::Failed(_) | HarvestError::Mistake(_)))
        && !has_files
        && fs::remove_dir(&folder).is_ok()
    {
        store.write(|store| store.close_delivery(delivery.run))?;
    }
    delivery.harvest = finished?;
    delivery.state = DeliveryState::Waiting;
    Ok(report.commit_stage(Stage::Harvest, store, |store| delivery.save(store))?)
}

/// Another machine may have carried the harvest on, or begun it again, since this one left a page
/// uncommitted. A partial download is named for its file's version, so it can stay.
fn remove_leftovers(folder: &Path, done: &[Harvested]) {
    let done = foldhash::HashSet::from_iter(done.iter().map(|item| folder.join(&item.file)));
    for path in fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()) {
        if !done.contains(&path) && path.extension().is_none_or(|ending| ending != "part") {
            let _ = fs::remove_file(path);
        }
    }
}

/// Lets the source delete or move the files that are loaded.
pub fn release(context: RunContext, applied: &Applied) -> Result<(), HarvestError> {
    // If the delivery's pipe can't be read now, that pipe's next run releases the files.
    let Ok(other) = persistence::other_pipe(context, &applied.pipe) else { return Ok(()) };
    match &other.as_ref().unwrap_or(context.pipe).harvest {
        Some(harvest) if !applied.files.is_empty() && harvest.origin() == applied.origin => {
            harvest.open()?.release(&applied.files)?;
            CrashPoint::FilesReleased.pass();
            Ok(())
        }
        _ => Ok(()),
    }
}

/// Drops what this run harvested under other settings than today's.
pub fn drop_if_outdated(
    RunContext { site, pipe, .. }: RunContext,
    report: &mut RunReport,
    store: &mut Store,
) -> Result<()> {
    let Some(delivery) = store.delivery::<Delivery>(report.run.id)? else { return Ok(()) };
    let may_restart = delivery.kind.is_harvested()
        && !delivery.is_applying()
        && !report.run.options.submitted
        && FolderIndex::read(&mut RunFolder::of(site, delivery.run)?)?.is_none();
    if !may_restart || delivery.harvest_settings == harvest_settings(&report.run, pipe) {
        return Ok(());
    }
    report.commit(store, |report, store| {
        report.run.stages_done.clear();
        report.warn(&Warning::new("the harvest began again, as its settings had changed", ""));
        store.close_delivery(delivery.run)
    })
}

/// Drops deliveries whose files are no longer kept, as after a restore. The ledger has not
/// moved, so they are harvested again, and with them the pipe's later ones.
pub fn drop_lost_deliveries(
    RunContext { site, pipe, .. }: RunContext,
    report: &mut RunReport,
    store: &mut Store,
) -> Result<()> {
    let (id, mut pipes) = (report.run.id, Vec::new());
    for delivery in store.deliveries::<Delivery>(pipe.source()?)? {
        let mut folder = RunFolder::of(site, delivery.run)?;
        let files = delivery.files(store)?;
        if let Some(lost) = folder.first_lost(&files)? {
            let kind = "a harvested file is no longer kept, and is harvested again";
            report.warn(&Warning::new(kind, &lost.name));
            FolderIndex::remove(&mut folder)?;
            pipes.push(delivery.pipe.clone());
        }
        if pipes.contains(&delivery.pipe) && delivery.kind.is_harvested() {
            report.commit(store, |report, store| {
                report.run.stages_done.retain(|_| delivery.run != id);
                persistence::abandon(site, &delivery, id, store)
            })?;
        }
    }
    Ok(())
}
