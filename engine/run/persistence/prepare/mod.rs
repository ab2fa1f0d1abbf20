//! Prepares a delivery into its spool, on every core, without touching the catalog's records.
//!
//! One thread splits the files into chunks, workers prepare them, and the caller's thread writes
//! them to the spool in their first order.

mod changes;
mod chosen;
mod chunks;
mod earlier_records;
mod holdings_ids;
mod identify;
mod identity;
mod intake;
mod mappings;
mod normalize;
mod ordered_pass;
mod packers;
mod prepared;
mod restore;
mod worker;

use std::{
    path::Path,
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
    thread,
};

use anyhow::{Context, Result};
pub use chosen::renormalize;
pub use chunks::Part;
use chunks::{Chunker, Incoming, PartEnd};
use crossbeam_channel::{Receiver, Sender, bounded};
pub use identity::record_id;
use intake::IntakeContext;
pub use mappings::Mappings;
use normalize::Normalizer;
use ordered_pass::OrderedPass;
use packers::SourcePackers;
use prepared::Prepared;
use worker::Worker;

use super::{
    entry::{Action, Entry},
    spool::{Frame, Spool, SpoolWriter},
    winners::Census,
};
use crate::{
    model::Fingerprint,
    run::{RunMonitor, SiteLookups},
    site::Limits,
    store::{CrashPoint, Store},
};

pub struct Input<'a> {
    /// The site's folder.
    pub site: &'a Path,
    pub parts: &'a [Part],
    pub mappings: &'a Mappings<'a>,
    /// Where the spool goes.
    pub folder: &'a Path,
    /// What an earlier attempt on the same basis has put in the spool is kept.
    pub basis: Fingerprint,
    pub mode: Mode,
    pub limits: Limits,
    /// The likely number of records, from the parts done, the bytes done of the next, and the
    /// records done.
    pub estimate: &'a dyn Fn(usize, u64, u64) -> u64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Load,
    /// Writes no index entries or compression dictionaries to the catalog either.
    DryRun,
}

/// How far the spool has come.
#[derive(Clone, Copy, Default)]
struct Reached {
    part: usize,
    records_of_part: u64,
    failed_of_part: u64,
    records: u64,
}

impl Reached {
    fn add(&mut self, entry: &Entry) {
        self.records_of_part += 1;
        self.failed_of_part += u64::from(matches!(entry.action, Action::Fail { .. }));
        self.records += 1;
    }

    fn end_part(&mut self) {
        *self = Self { part: self.part + 1, records: self.records, ..Self::default() };
    }
}

type Job = (Vec<Incoming>, Sender<Result<Vec<Prepared>>>);

/// What the spool gets next.
enum Next {
    Chunk { part: usize, file_bytes: u64, result: Receiver<Result<Vec<Prepared>>> },
    End(usize, PartEnd),
}

/// Fills the spool. Gives its census, unless an earlier attempt wrote some of its records.
pub fn prepare(input: Input, store: &mut Store, monitor: &RunMonitor) -> Result<Option<Census>> {
    let Input { site, parts, mappings, folder, basis, mode, limits, estimate } = input;
    let packers = SourcePackers::new(mappings.source, mode == Mode::Load, store)?;
    let normalizer = Normalizer { mappings, lookups: SiteLookups::new(site, store)?, packers };
    let intake = IntakeContext::new(mappings, parts, folder, mode == Mode::DryRun, store, monitor)?;
    let lists_holdings = holdings_ids::lists_holdings(parts, mappings, store)?;
    let (worker, spool) =
        (&Worker { mappings, intake, normalizer, lists_holdings }, &Spool::in_folder(folder));
    let mut ordered = OrderedPass::new(parts);
    let (reached, offset) = recover(spool, basis, parts, worker, &mut ordered);
    let mut writer = spool.append(basis, offset)?;
    let workers = store.threads();
    let (jobs, jobs_out) = bounded::<Job>(workers);
    let (queue, queue_out) = bounded(workers * 3);
    // The last part whose reading was given up.
    let given_up = &AtomicUsize::new(usize::MAX);
    thread::scope(|scope| {
        for _ in 0..workers {
            let (jobs, mut store) = (jobs_out.clone(), store.another()?);
            let span = tracing::Span::current();
            scope.spawn(move || {
                let _span = span.entered();
                for (records, done) in jobs {
                    let _ = done.send(worker.prepare_chunk(records, &mut store));
                }
            });
        }
        drop(jobs_out);
        let mut own_store = store.another()?;
        let reader = scope.spawn(move || {
            split(parts, mappings, reached, given_up, &jobs, &queue, &mut own_store)
        });
        let (mut done, mut census) = (reached, Census::default());
        for next in queue_out {
            monitor.check()?;
            let total = match next {
                Next::Chunk { part, .. }
                    if parts[part].is_file()
                        && limits.is_hopeless(done.failed_of_part, done.records_of_part) =>
                {
                    given_up.store(part, Relaxed);
                    continue;
                }
                Next::Chunk { part, file_bytes, result } => {
                    let total = estimate(part, file_bytes, done.records);
                    let mut chunk =
                        result.recv().context("a worker ended without its result")??;
                    ordered.follow(&mut chunk, worker, store)?;
                    for Prepared { entry, .. } in &chunk {
                        done.add(entry);
                        census.add(entry);
                    }
                    write_chunk(&mut writer, part, chunk)?;
                    CrashPoint::ChunkPrepared.pass();
                    total
                }
                Next::End(file, PartEnd { damage, warnings }) => {
                    ordered.end_file();
                    let is_unsupported = damage.as_ref().is_some_and(|it| it.is_unsupported);
                    let damage = damage.map(|damage| damage.to_string());
                    writer
                        .write(&Frame::FileEnd { file, damage, is_unsupported, warnings }, &[])?;
                    done.end_part();
                    estimate(file + 1, 0, done.records)
                }
            };
            monitor.progress(done.records, if total < done.records { 0 } else { total });
        }
        reader.join().ok().context("the reader ended without its result")??;
        Ok((reached.records == 0).then_some(census))
    })
}

fn recover(
    spool: &Spool,
    basis: Fingerprint,
    parts: &[Part],
    worker: &Worker,
    ordered: &mut OrderedPass,
) -> (Reached, u64) {
    if worker.intake.merges() {
        return (Reached::default(), 0);
    }
    let (mut seen, mut kept) = (Reached::default(), Reached::default());
    let offset = spool.recover(basis, |frame| {
        let keeps = match frame {
            Frame::Chunk { file, entries } => {
                for entry in &entries {
                    ordered.remember(entry);
                    seen.add(entry);
                }
                !OrderedPass::needs_whole_file(&parts[file], worker)
            }
            Frame::FileEnd { .. } => {
                seen.end_part();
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
    parts: &[Part],
    mappings: &Mappings,
    reached: Reached,
    given_up: &AtomicUsize,
    jobs: &Sender<Job>,
    queue: &Sender<Next>,
    store: &mut Store,
) -> Result<()> {
    for (number, part) in parts.iter().enumerate().skip(reached.part) {
        let is_given_up = || given_up.load(Relaxed) == number;
        let mut send = |records, file_bytes| {
            let (done, result) = bounded(1);
            !is_given_up()
                && queue.send(Next::Chunk { part: number, file_bytes, result }).is_ok()
                && jobs.send((records, done)).is_ok()
        };
        let to_skip = if number == reached.part { reached.records_of_part } else { 0 };
        let end =
            Chunker::new(to_skip, &mut send).read(part, mappings.source, mappings.own, store)?;
        let end = end.or_else(|| is_given_up().then(PartEnd::default));
        if end.is_none_or(|end| queue.send(Next::End(number, end)).is_err()) {
            break;
        }
    }
    Ok(())
}

fn write_chunk(writer: &mut SpoolWriter, file: usize, chunk: Vec<Prepared>) -> Result<()> {
    let (entries, payloads): (Vec<_>, Vec<_>) =
        chunk.into_iter().map(|record| (record.entry, record.payload)).unzip();
    writer.write(&Frame::Chunk { file, entries }, &payloads)
}
