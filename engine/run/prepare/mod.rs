//! Prepares a delivery into its spool, on every core, without touching the catalog's records.
//!
//! One thread splits the files into chunks, workers prepare them, and the caller's thread writes
//! them to the spool in their first order.

mod arrivals;
mod identity;
mod intake;
mod packers;
mod sequel;
mod worker;

use std::{num::NonZero, thread};

use anyhow::{Context, Result};
pub use arrivals::Part;
use arrivals::{Arrival, Chunker, PartEnd};
use crossbeam_channel::{Receiver, Sender, bounded};
use foldhash::HashMap;
pub use identity::record_id as identify;
use intake::Door;
use packers::SourcePackers;
use sequel::Sequel;
use worker::Prepared;

use super::{
    Watch,
    entry::{Entry, Provenance},
    lookups::SiteLookups,
    spool::{Frame, Spool, SpoolWriter},
};
use crate::{
    model::{Fingerprint, PipeName, SourceCode},
    site::Mapping,
    store::Store,
};

/// What every worker needs to know.
pub struct Preparation<'a> {
    source: &'a SourceCode,
    mapping: &'a Mapping,
    /// The source's other pipes, as a stored record keeps to the settings of the one that brought it.
    siblings: HashMap<&'a PipeName, &'a Mapping>,
    /// False when the run itself was told to keep its records out of dedup.
    allows_dedup: bool,
    lookups: SiteLookups,
    packers: SourcePackers,
    door: Door,
}

/// How far an earlier attempt came.
#[derive(Clone, Copy, Default)]
struct Reached {
    part: usize,
    records_of_part: u64,
    records: u64,
}

type Job = (Vec<Arrival>, Sender<Result<Vec<Prepared>>>);

enum Turn {
    Chunk { part: usize, file_bytes: u64, result: Receiver<Result<Vec<Prepared>>> },
    End(usize, PartEnd),
}

impl<'a> Preparation<'a> {
    pub fn new(
        source: &'a SourceCode,
        mapping: &'a Mapping,
        siblings: HashMap<&'a PipeName, &'a Mapping>,
        allows_dedup: bool,
        is_dry_run: bool,
        store: &mut Store,
    ) -> Result<Self> {
        let packers = SourcePackers::new(source, !is_dry_run, store)?;
        Ok(Self {
            source,
            mapping,
            siblings,
            allows_dedup,
            lookups: SiteLookups::new(store)?,
            packers,
            door: Door::default(),
        })
    }

    fn mapping_for(&self, entry: &Entry) -> &'a Mapping {
        let pipe = match &entry.provenance {
            Provenance::File(_) => None,
            Provenance::Stored => entry.stored.as_ref().map(|stored| &stored.pipe),
            Provenance::Retried(retried) => Some(&retried.pipe),
        };
        pipe.and_then(|pipe| self.siblings.get(pipe)).unwrap_or(&self.mapping)
    }

    fn in_dedup(&self, mapping: &Mapping) -> bool {
        mapping.in_dedup && self.allows_dedup
    }

    fn rules_hash(&self, mapping: &Mapping) -> Fingerprint {
        match self.in_dedup(mapping) == mapping.in_dedup {
            true => mapping.fingerprint,
            false => mapping.fingerprint.and("without dedup"),
        }
    }

    /// Fills the spool, keeping what an earlier attempt on the same `basis` has put there.
    /// `estimate` gives the likely number of records from the parts done, the bytes done of the
    /// next, and the records done.
    pub fn fill(
        &self,
        spool: &Spool,
        basis: Fingerprint,
        parts: &[Part],
        estimate: &dyn Fn(usize, u64, u64) -> u64,
        store: &mut Store,
        watch: &Watch,
    ) -> Result<()> {
        let mut sequel = Sequel::default();
        let (reached, offset) = self.recover(spool, basis, &mut sequel);
        let mut writer = spool.append(basis, offset)?;
        let workers = thread::available_parallelism().map_or(1, NonZero::get);
        let (jobs, jobs_out) = bounded::<Job>(workers);
        let (turns, turns_out) = bounded(workers * 3);
        thread::scope(|scope| {
            for _ in 0..workers {
                let (jobs, mut store) = (jobs_out.clone(), store.another()?);
                scope.spawn(move || {
                    for (arrivals, done) in jobs {
                        let _ = done.send(self.prepare_chunk(arrivals, &mut store));
                    }
                });
            }
            drop(jobs_out);
            let mut own_store = store.another()?;
            let reader =
                scope.spawn(move || self.split(parts, reached, &jobs, &turns, &mut own_store));
            let mut done = reached.records;
            for turn in turns_out {
                watch.check()?;
                let total = match turn {
                    Turn::Chunk { part, file_bytes, result } => {
                        let total = estimate(part, file_bytes, done);
                        let mut chunk =
                            result.recv().context("a worker ended without its result")??;
                        sequel.follow(&mut chunk, self, store)?;
                        done += chunk.len() as u64;
                        write_chunk(&mut writer, part, chunk)?;
                        total
                    }
                    Turn::End(file, PartEnd { damage, warnings }) => {
                        sequel.end_file();
                        writer.write(&Frame::FileEnd { file, damage, warnings }, &[])?;
                        estimate(file + 1, 0, done)
                    }
                };
                watch.progress(done, if total < done { 0 } else { total });
            }
            reader.join().ok().context("the reader ended without its result")?
        })
    }

    fn recover(&self, spool: &Spool, basis: Fingerprint, sequel: &mut Sequel) -> (Reached, u64) {
        if self.merges() {
            return (Reached::default(), 0);
        }
        let keeps_chunks = !Sequel::needs_whole_files(self);
        let (mut seen, mut kept) = (Reached::default(), Reached::default());
        let offset = spool.recover(basis, |frame| {
            let keeps = match frame {
                Frame::Chunk { entries, .. } => {
                    entries.iter().for_each(|entry| sequel.remember(entry));
                    seen.records_of_part += entries.len() as u64;
                    seen.records += entries.len() as u64;
                    keeps_chunks
                }
                Frame::FileEnd { file, .. } => {
                    (seen.part, seen.records_of_part) = (file + 1, 0);
                    true
                }
                Frame::Start(_) => false,
            };
            if keeps {
                kept = seen;
            }
            keeps
        });
        (kept, offset)
    }

    fn split(
        &self,
        parts: &[Part],
        reached: Reached,
        jobs: &Sender<Job>,
        turns: &Sender<Turn>,
        store: &mut Store,
    ) -> Result<()> {
        for (number, part) in parts.iter().enumerate().skip(reached.part) {
            let mut send = |arrivals, file_bytes| {
                let (done, result) = bounded(1);
                turns.send(Turn::Chunk { part: number, file_bytes, result }).is_ok()
                    && jobs.send((arrivals, done)).is_ok()
            };
            let to_skip = if number == reached.part { reached.records_of_part } else { 0 };
            let end =
                Chunker::new(to_skip, &mut send).read(part, self.source, self.mapping, store)?;
            if end.is_none_or(|end| turns.send(Turn::End(number, end)).is_err()) {
                break;
            }
        }
        Ok(())
    }
}

fn write_chunk(writer: &mut SpoolWriter, file: usize, chunk: Vec<Prepared>) -> Result<()> {
    let (entries, loads): (Vec<_>, Vec<_>) =
        chunk.into_iter().map(|record| (record.entry, record.load)).unzip();
    writer.write(&Frame::Chunk { file, entries }, &loads)
}
