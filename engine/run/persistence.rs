//! The persistence stage: prepares a delivery, judges it, and refuses it or begins to apply it.

use std::{fs, path::Path};

use anyhow::{Context, Result};

use super::{
    Activity, Watch,
    delivery::{Delivery, DeliveryKind, DeliveryState, is_named},
    execution::Execution,
    harvesting::explain,
    judge::{Judge, Verdict},
    manifest::Manifest,
    outcomes,
    prepare::Preparation,
    settlement::{self, Settlement},
    spool::Spool,
    versions::Versions,
};
use crate::{
    model::{Counts, Findings, Fingerprint, LedgerEntry, Mistakes, Warning},
    site::{Pipe, Site},
    store::Store,
};

/// Finds out what a delivery would do, leaving the catalog's records as they are.
pub struct Trial<'a> {
    pub site: &'a Site,
    pub pipe: &'a Pipe,
    pub delivery: &'a Delivery,
    pub manifest: &'a Manifest,
    pub folder: &'a Path,
    pub is_dry_run: bool,
}

pub struct Judged {
    pub verdict: Verdict,
    pub versions: Versions,
    /// What the spool was prepared on.
    pub basis: Fingerprint,
}

impl Trial<'_> {
    pub fn hold(
        &self,
        warnings: &mut Findings,
        store: &mut Store,
        watch: &Watch,
    ) -> Result<Judged> {
        let Self { delivery, manifest, .. } = self;
        self.warn_of_files(warnings);
        if manifest.parts.is_empty() {
            return self.without_records(store);
        }
        let siblings = self.siblings()?;
        let mappings =
            siblings.iter().filter_map(|pipe| Some((&pipe.name, pipe.mapping.as_ref()?)));
        let mapping = self.pipe.mapping()?;
        let mut basis =
            manifest.fingerprint().and(store.generation(&delivery.source)?.to_le_bytes());
        for pipe in siblings.iter().chain([self.pipe]) {
            let rules = pipe.mapping.as_ref().map_or(0, |mapping| mapping.fingerprint.0);
            basis = basis.and(pipe.fingerprint.0.to_le_bytes()).and(rules.to_le_bytes());
        }

        watch.begin(Activity::Preparing);
        fs::create_dir_all(self.folder)
            .with_context(|| format!("{} can't be made", self.folder.display()))?;
        let spool = Spool::in_folder(self.folder);
        let mut preparation = Preparation::new(
            &delivery.source,
            mapping,
            mappings.collect(),
            delivery.allows_dedup,
            self.is_dry_run,
            store,
        )?;
        preparation.open_door(&manifest.parts, self.folder, self.is_dry_run, store, watch)?;
        preparation.fill(&spool, basis, &manifest.parts, &manifest.estimator(), store, watch)?;

        let versions = Versions::of(&spool)?;
        let skipped = manifest.skipped.iter().map(|file| &file.name);
        let passed_over = skipped.chain(&delivery.harvest.passed_over).next().map(String::as_str);
        let judge = Judge {
            delivery,
            limits: self.pipe.limits(),
            max_records_per_file: mapping.max_records_per_file,
            versions: &versions,
            passed_over,
        };
        let verdict = judge.judge(&spool, &manifest.parts, manifest.reports.clone(), store)?;
        Ok(Judged { verdict, versions, basis })
    }

    /// The source's other pipes, where records that they brought are prepared again.
    fn siblings(&self) -> Result<Vec<Pipe>, Mistakes> {
        if self.delivery.kind.is_harvested() {
            return Ok(Vec::new());
        }
        let others = self
            .site
            .pipes_of(&self.delivery.source)
            .into_iter()
            .filter(|(name, _)| *name != self.pipe.name);
        others.map(|(name, _)| self.site.pipe(&name)).collect()
    }

    fn without_records(&self, store: &mut Store) -> Result<Judged> {
        let mut counts = Counts::default();
        if self.delivery.kind == DeliveryKind::Removal {
            let totals = store.record_counts()?.into_iter();
            let present = totals
                .filter(|count| count.source == self.delivery.source && count.state.is_present());
            counts.swept = present.map(|count| count.total).sum();
        }
        let verdict = Verdict { counts, files: Vec::new(), refusal: None };
        Ok(Judged { verdict, versions: Versions::default(), basis: Fingerprint::default() })
    }

    fn warn_of_files(&self, warnings: &mut Findings) {
        let Self { delivery, manifest, .. } = self;
        for name in &delivery.skip_files {
            let kind = match manifest.skipped.iter().any(|file| is_named(file, name)) {
                true => "a file was skipped, as asked",
                false => "--skip-file names no file of the delivery",
            };
            warnings.warn(&Warning::new(kind, name));
        }
        if delivery.kind == DeliveryKind::Reload && manifest.parts.is_empty() {
            warnings.warn(&Warning::new(
                "the source offers nothing, so the reload changed nothing",
                "",
            ));
        }
    }
}

impl Execution<'_> {
    /// Loads the source's waiting deliveries, oldest first.
    pub fn persist_waiting(&mut self) -> Result<()> {
        loop {
            let deliveries = self.store.deliveries::<Delivery>(self.pipe.source()?)?;
            let is_own = |delivery: &Delivery| {
                delivery.run == self.run.id && delivery.state == DeliveryState::Waiting
            };
            let harvested = deliveries.iter().find(|delivery| delivery.waits_for_any_run());
            match harvested.or_else(|| deliveries.iter().find(|delivery| is_own(delivery))) {
                Some(delivery) => self.persist(delivery.clone())?,
                None => return Ok(()),
            }
        }
    }

    pub fn persist(&mut self, mut delivery: Delivery) -> Result<()> {
        let other = self.other_pipe(&delivery)?;
        let pipe = other.as_ref().unwrap_or(self.pipe);
        delivery.allow_deletions |= self.run.options.allow_deletions;
        delivery.skip_files.extend(self.run.options.skip_files.iter().cloned());
        delivery.skip_files.sort();
        delivery.skip_files.dedup();

        let manifest = Manifest::of(&delivery, self.site, self.store)?;
        let folder = self.site.run_folder(delivery.run);
        let trial = Trial {
            site: self.site,
            pipe,
            delivery: &delivery,
            manifest: &manifest,
            folder: &folder,
            is_dry_run: false,
        };
        let Judged { verdict, versions, basis } =
            trial.hold(&mut self.detail.warnings, self.store, &self.watch)?;
        self.watch.check()?;
        outcomes::keep(&folder, &verdict, &versions)
            .context("the records' outcomes can't be written")?;

        let (mut run, mut detail) = (self.run.clone(), self.detail.clone());
        run.counts += verdict.counts;
        detail.files.extend(verdict.files);
        if let Some(refusal) = &verdict.refusal {
            refusal.describe(&mut run, &detail, delivery.is_submitted());
        }
        self.store.write(|store| {
            match verdict.refusal {
                Some(_) => settlement::refuse(
                    self.site,
                    &mut delivery,
                    run.id,
                    verdict.counts.swept,
                    store,
                )?,
                None => {
                    settlement::accept(self.site, &mut delivery, basis, &manifest, run.id, store)?
                }
            }
            store.save_run(&run)?;
            store.save_run_detail(run.id, &detail)
        })?;
        (self.run, self.detail) = (run, detail);
        if let Some(refusal) = verdict.refusal {
            return Err(refusal.into());
        }
        self.has_applied |= !manifest.parts.is_empty();
        let loaded = Settlement { site: self.site, watch: &self.watch }
            .complete(delivery, &manifest, &versions, self.store)?;
        self.release(pipe, &loaded);
        Ok(())
    }

    /// Finishes a delivery that an earlier run had begun to apply.
    pub fn finish_applying(&mut self) -> Result<()> {
        let settlement = Settlement { site: self.site, watch: &self.watch };
        if let Some((delivery, loaded)) = settlement.take_up(self.pipe.source()?, self.store)? {
            self.has_applied = true;
            // If its pipe can't be read now, that pipe's next run releases the files.
            if let Ok(other) = self.other_pipe(&delivery) {
                self.release(other.as_ref().unwrap_or(self.pipe), &loaded);
            }
        }
        Ok(())
    }

    /// A delivery is judged by the settings of its own pipe, or by this one's if that is gone.
    fn other_pipe(&self, delivery: &Delivery) -> Result<Option<Pipe>, Mistakes> {
        let is_other = delivery.pipe != self.pipe.name
            && self.site.pipe_names().iter().any(|name| *name == *delivery.pipe);
        is_other.then(|| self.site.pipe(&delivery.pipe)).transpose()
    }

    /// Lets the source delete or move files that are loaded. A refusal is told at the run's end.
    fn release(&mut self, pipe: &Pipe, loaded: &settlement::Loaded) {
        let files: &[LedgerEntry] = &loaded.files;
        let Some(harvest) = pipe
            .harvest
            .as_ref()
            .filter(|harvest| !files.is_empty() && harvest.origin() == loaded.origin)
        else {
            return;
        };
        if let Err(error) = harvest.open().and_then(|mut harvester| harvester.release(files)) {
            self.release_error = Some(explain(error));
        }
    }
}
