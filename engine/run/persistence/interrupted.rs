//! Finishes a delivery that was accepted, and was not stored to its end.

use anyhow::Result;

use super::{
    candidate::{Candidate, Validated, prepare_and_validate},
    complete::{Applied, apply_and_close},
    manifest::Manifest,
    prepare::Mode,
    spool::{Frame, Spool},
    winners::Winners,
};
use crate::{
    model::{Counts, Findings, Fingerprint, SourceCode, Warning},
    run::{
        RunFolder, RunMonitor,
        context::{RunContext, RunReport},
        delivery::{Delivery, DeliveryState},
        ending::EarlyEnd,
    },
    site::{Pipe, Site},
    store::Store,
};

/// Completes the source's half-applied delivery, if it has one.
pub fn resume_applying(
    source: &SourceCode,
    site: &Site,
    monitor: &RunMonitor,
    store: &mut Store,
) -> Result<Option<Applied>, EarlyEnd> {
    let deliveries = store.deliveries::<Delivery>(source)?;
    let Some(mut delivery) = deliveries.into_iter().find(Delivery::is_applying) else {
        return Ok(None);
    };
    let manifest = &Manifest::of(&delivery, site, store)?;
    let folder = &site.run_folder(delivery.run);
    let spool = Spool::in_folder(folder);
    let winners = match delivery.state {
        _ if manifest.parts.is_empty() => Winners::default(),
        DeliveryState::Applying { basis, .. } if is_whole(&spool, basis, manifest.parts.len()) => {
            Winners::of(&spool, None)?
        }
        // The spool is not synced, so a power cut can damage it, or it is on another machine. The
        // delivery stays accepted, with its first counts: the records that were stored already now
        // come out as unchanged.
        _ => {
            let monitor = &monitor.without_termination();
            let mut kept = RunFolder::of(site, delivery.run)?.watched_by(monitor);
            let has_files = kept.first_lost(&manifest.taken)?.is_none();
            let Some(pipe) = &pipe_for(&delivery, site)?.filter(|_| has_files) else {
                give_up(delivery, store)?;
                return Ok(None);
            };
            kept.fetch_all(&manifest.taken)?;
            let candidate = Candidate { delivery: &delivery, manifest, folder, mode: Mode::Load };
            let context = RunContext { site, pipe, monitor };
            let Validated { verdict, winners, basis, .. } =
                prepare_and_validate(context, candidate, &mut Findings::default(), store)?;
            // Records that can't be read now must not be taken for missing from a reload.
            if verdict.files.iter().any(|file| file.damage.is_some()) {
                give_up(delivery, store)?;
                return Ok(None);
            }
            delivery.state = DeliveryState::Applying { basis, chunks_done: 0 };
            store
                .write(|store| store.next_generation(source).and_then(|()| delivery.save(store)))?;
            winners
        }
    };
    Ok(Some(apply_and_close(delivery, manifest, &winners, site, monitor, None, store)?))
}

fn is_whole(spool: &Spool, basis: Fingerprint, parts: usize) -> bool {
    let mut ended = 0;
    spool.recover(basis, |frame| {
        ended += usize::from(matches!(frame, Frame::FileEnd { .. }));
        true
    });
    ended == parts
}

/// Its own pipe, or another with rules for its source.
fn pipe_for(delivery: &Delivery, site: &Site) -> Result<Option<Pipe>, EarlyEnd> {
    if site.pipe_names().iter().any(|name| *name == *delivery.pipe) {
        return Ok(Some(site.pipe(&delivery.pipe)?));
    }
    let mut pipes = site.pipes_of(&delivery.source).into_iter();
    let other = pipes.find(|(_, settings)| settings.normalization.is_some());
    Ok(other.map(|(name, _)| site.pipe(&name)).transpose()?)
}

/// Puts the delivery back in line, and takes its counts from the run that was credited with them.
fn give_up(mut delivery: Delivery, store: &mut Store) -> Result<()> {
    store.write(|store| {
        let id = delivery.accepted.map_or(delivery.run, |accepted| accepted.by);
        let mut report = RunReport { run: store.known_run(id)?, detail: store.run_detail(id)? };
        report.detail.files.retain(|file| file.harvested_by != delivery.run);
        (report.run.counts, report.run.still_to_store) = (Counts::default(), None);
        report.detail.files.iter().for_each(|file| report.run.counts += file.counts);
        let kind = "part of a delivery was stored before its files or its pipe were lost; \
                    those records stay, and count as unchanged when it is loaded again";
        report.warn(&Warning::new(kind, format!("run {}", delivery.run)));
        report.save(store)?;
        delivery.state = DeliveryState::Waiting;
        delivery.save(store)
    })
}
