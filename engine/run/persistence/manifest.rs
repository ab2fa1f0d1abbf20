//! What deliveries that are not yet in the catalog hold.

use std::path::Path;

use anyhow::Result;

use super::{apply, prepare::Part, refused_spool, spool::Frame};
use crate::{
    harvest::{Harvested, Kind},
    model::{Counts, FileReport, Findings, Fingerprint, PipeName, RunId, SourceCode},
    run::delivery::{Delivery, DeliveryKind, DeliveryState, files_folder},
    site::Site,
    store::{Failure, Store},
};

/// The parts of a delivery that are to be loaded, in order.
#[derive(Default)]
pub struct Manifest {
    pub parts: Vec<Part>,
    /// An empty report for each part.
    pub reports: Vec<FileReport>,
    /// Each part's size in bytes, or in records where it is not a file.
    sizes: Vec<u64>,
    pub taken: Vec<Harvested>,
    pub skipped: Vec<Harvested>,
}

impl Manifest {
    pub fn of(delivery: &Delivery, site: &Site, store: &mut Store) -> Result<Self> {
        let mut manifest = Self::default();
        if delivery.kind == DeliveryKind::Renormalization {
            let counts = store.record_counts()?.into_iter();
            let present =
                counts.filter(|count| count.source == delivery.source && count.state.is_present());
            manifest.add(
                Part::StoredRecords,
                "stored records",
                present.map(|count| count.total).sum(),
                delivery.run,
            );
        }
        if matches!(delivery.kind, DeliveryKind::Renormalization | DeliveryKind::Retry) {
            let part = Part::Failures { of_stored: delivery.kind == DeliveryKind::Retry };
            manifest.add(
                part,
                "failed records",
                store.count_failures(&delivery.source)?,
                delivery.run,
            );
        }
        if let Some(target) = delivery.undoes {
            let loads = store.loads_of(target)?;
            let name = format!("undo of run {target}");
            let changed = store.known_run(target)?.counts.changed();
            manifest.add(Part::Undo(loads), &name, changed, delivery.run);
        }
        manifest.add_files(delivery, delivery.files(store)?, &site.run_folder(delivery.run));
        Ok(manifest)
    }

    pub fn add_files(&mut self, delivery: &Delivery, files: Vec<Harvested>, run_folder: &Path) {
        for file in files {
            if delivery.skips(&file) {
                self.skipped.push(file);
                continue;
            }
            let path = files_folder(run_folder).join(&file.file);
            let part = match file.kind {
                Kind::Records => Part::Records(path),
                Kind::DeletionList => Part::DeletionList(path),
            };
            self.add(part, &file.name, file.size, delivery.run).kept_as = Some(file.file.clone());
            self.taken.push(file);
        }
    }

    fn add(&mut self, part: Part, name: &str, size: u64, harvested_by: RunId) -> &mut FileReport {
        self.parts.push(part);
        self.sizes.push(size);
        self.reports.push_mut(FileReport {
            name: name.to_owned(),
            harvested_by,
            kept_as: None,
            counts: Counts::default(),
            holdings: Default::default(),
            damage: None,
            unsupported: false,
            failed: Findings::default(),
            skipped: Findings::default(),
            warnings: Findings::default(),
        })
    }

    pub fn names(&self) -> Vec<String> {
        self.reports.iter().map(|report| report.name.clone()).collect()
    }

    pub fn fingerprint(&self) -> Fingerprint {
        self.taken.iter().fold(Fingerprint::default(), |all, file| {
            let content = file.entry.as_ref().map_or(0, |entry| entry.hash.0);
            all.and(&file.file).and(file.size.to_le_bytes()).and(content.to_le_bytes())
        })
    }

    /// Guesses the number of all records from the share of the bytes that is done. 0 is no guess.
    pub fn estimator(&self) -> impl Fn(usize, u64, u64) -> u64 + use<> {
        let sums = self.sizes.iter().scan(0, |sum, size| {
            *sum += size;
            Some(*sum)
        });
        let before: Vec<u64> = std::iter::once(0).chain(sums).collect();
        let (total, is_in_records) = (before[self.sizes.len()], self.taken.is_empty());
        move |parts_done, bytes_of_next, records| match before[parts_done] + bytes_of_next {
            _ if is_in_records => total,
            0 => 0,
            bytes => (records as f64 * total as f64 / bytes as f64) as u64,
        }
    }
}

/// The failures in some pipes' refused deliveries, which the catalog knows nothing of.
pub fn refused_failures(
    site: &Site,
    source: &SourceCode,
    is_wanted: impl Fn(&PipeName) -> bool,
    store: &mut Store,
) -> Result<Vec<Failure>> {
    let mut failures = Vec::new();
    for delivery in store.deliveries::<Delivery>(source)? {
        if !is_wanted(&delivery.pipe) || !matches!(delivery.state, DeliveryState::Refused { .. }) {
            continue;
        }
        let Some(mut reader) = refused_spool::read(site, delivery.run)? else { continue };
        let names = Manifest::of(&delivery, site, store)?.names();
        while let Some(frame) = reader.frame()? {
            if let Frame::Chunk { file, entries } = frame {
                let name = names.get(file).map_or("", String::as_str);
                let loaded = entries.iter().zip(reader.payloads()?);
                let loaded = loaded.filter(|(entry, _)| !entry.is_retried());
                failures.extend(loaded.filter_map(|(entry, payload)| {
                    apply::failure(entry, &payload, name, &delivery)
                }));
            }
        }
    }
    Ok(failures)
}
