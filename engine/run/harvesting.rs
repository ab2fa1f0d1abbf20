//! The harvest stage: tells the harvester what is new, and commits each file as it arrives.

use std::{collections::BTreeMap, fs, path::Path};

use anyhow::{Context, Result};

use super::{
    Activity, Watch,
    delivery::{Delivery, DeliveryKind, DeliveryState, files_folder, harvest_settings},
    execution::Execution,
    settlement,
    spool::Spool,
};
use crate::{
    harvest::{HarvestError, Harvested, Receiver, Request},
    model::{
        Findings, Fingerprint, HarvestPosition, LedgerEntry, Moment, Run, Stage, Stop, Warning,
    },
    store::Store,
};

/// The source couldn't be harvested, or wouldn't let go of a loaded file.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct HarvestFailed(pub String);

pub fn explain(error: HarvestError) -> anyhow::Error {
    match error {
        HarvestError::Mistake(mistake) => mistake.into(),
        HarvestError::Failed(cause) => HarvestFailed(cause).into(),
        HarvestError::Stopped(stop) => stop.into(),
        HarvestError::Storage(error) => error,
    }
}

/// What a pipe has taken before, counting its deliveries that still wait.
pub struct Taken {
    ledger: Vec<LedgerEntry>,
    skipped: Vec<Fingerprint>,
    position: Option<HarvestPosition>,
    from: Option<Moment>,
    everything: bool,
}

impl Taken {
    pub fn before(delivery: &Delivery, run: &Run, store: &mut Store) -> Result<Self> {
        let Delivery { source, pipe, origin, .. } = delivery;
        let everything = delivery.kind == DeliveryKind::Reload;
        let (skipped, from) = (store.skipped_content(source)?, run.options.from.map(Moment));
        let mut taken = Self { ledger: Vec::new(), skipped, position: None, from, everything };
        if everything {
            return Ok(taken);
        }
        let mut entries = store.ledger(source, pipe)?;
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

struct Checkpoints<'a> {
    delivery: &'a mut Delivery,
    received: usize,
    spool: Spool,
    store: &'a mut Store,
    warnings: &'a mut Findings,
    watch: &'a Watch,
}

impl Receiver for Checkpoints<'_> {
    fn received(
        &mut self,
        item: Harvested,
        checkpoint: Option<String>,
    ) -> Result<(), HarvestError> {
        self.delivery.state = DeliveryState::Harvesting { checkpoint };
        self.store.write(|store| {
            store.add_delivered_file(self.delivery.run, self.received, &item)?;
            self.delivery.save(store)
        })?;
        self.received += 1;
        self.watch.asked().map_or(Ok(()), |stop| Err(stop.into()))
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

    fn warn(&mut self, warning: Warning) {
        self.warnings.warn(&warning);
    }

    fn progress(&mut self, bytes_done: u64, bytes_total: Option<u64>) -> Result<(), Stop> {
        self.watch.progress(bytes_done, bytes_total.unwrap_or(0));
        self.watch.asked().map_or(Ok(()), Err)
    }
}

impl Execution<'_> {
    /// Drops what this run harvested under other settings than today's.
    pub fn drop_outdated_harvest(&mut self) -> Result<()> {
        let Some(delivery) = self.store.delivery::<Delivery>(self.run.id)? else { return Ok(()) };
        let may_restart =
            delivery.kind.is_harvested() && !delivery.is_applying() && !self.run.options.submitted;
        if may_restart && delivery.harvest_settings != harvest_settings(&self.run, self.pipe) {
            self.run.stages_done.clear();
            self.store.write(|store| {
                store.close_delivery(delivery.run)?;
                store.save_run(&self.run)
            })?;
            self.detail
                .warnings
                .warn(&Warning::new("the harvest began again, as its settings had changed", ""));
        }
        Ok(())
    }

    /// Drops deliveries whose files are no longer kept, as after a restore. The ledger has not
    /// moved, so they are harvested again, and with them the pipe's later ones.
    pub fn drop_lost_deliveries(&mut self) -> Result<()> {
        let mut pipes = Vec::new();
        for delivery in self.store.deliveries::<Delivery>(self.pipe.source()?)? {
            let folder = files_folder(&self.site.run_folder(delivery.run));
            let lost = delivery
                .files(self.store)?
                .into_iter()
                .find(|file| !folder.join(&file.file).exists());
            if let Some(file) = &lost {
                self.detail.warnings.warn(&Warning::new(
                    "a harvested file is no longer kept, and is harvested again",
                    &file.name,
                ));
                pipes.push(delivery.pipe.clone());
            }
            if pipes.contains(&delivery.pipe) && delivery.kind.is_harvested() {
                self.run.stages_done.retain(|_| delivery.run != self.run.id);
                self.store.write(|store| {
                    settlement::abandon(self.site, &delivery, self.run.id, store)?;
                    store.save_run(&self.run)
                })?;
            }
        }
        Ok(())
    }

    pub fn harvest(&mut self, kind: DeliveryKind) -> Result<()> {
        self.watch.begin(Activity::Harvesting);
        let mut harvester = self.pipe.harvest()?.open().map_err(explain)?;
        let run_folder = self.site.run_folder(self.run.id);
        let (folder, spool) = (files_folder(&run_folder), Spool::in_folder(&run_folder));
        let mut delivery = match self.store.delivery::<Delivery>(self.run.id)? {
            Some(begun) => begun,
            None => {
                let _ = fs::remove_dir_all(&folder);
                spool.remove();
                let delivery = Delivery::new(&self.run, kind, self.pipe)?;
                delivery.save(self.store)?;
                delivery
            }
        };
        fs::create_dir_all(&folder)
            .with_context(|| format!("{} can't be made", folder.display()))?;
        let DeliveryState::Harvesting { checkpoint } = delivery.state.clone() else {
            return Ok(());
        };
        let taken = Taken::before(&delivery, &self.run, self.store)?;
        let done: Vec<Harvested> = self.store.delivered_files(self.run.id)?;
        let request =
            Request { done: &done, checkpoint: checkpoint.as_deref(), ..taken.request(&folder) };
        let mut receiver = Checkpoints {
            delivery: &mut delivery,
            received: done.len(),
            spool,
            store: self.store,
            warnings: &mut self.detail.warnings,
            watch: &self.watch,
        };
        let finished = harvester.harvest(&request, &mut receiver);
        // With nothing to keep, the next attempt is a run of its own.
        if matches!(finished, Err(HarvestError::Failed(_) | HarvestError::Mistake(_)))
            && fs::remove_dir(&folder).is_ok()
        {
            self.store.write(|store| store.close_delivery(delivery.run))?;
        }
        delivery.harvest = finished.map_err(explain)?;
        delivery.state = DeliveryState::Waiting;
        self.commit_stage(Stage::Harvest, |store| delivery.save(store))
    }
}
