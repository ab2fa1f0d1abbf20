//! Records that are posted to a pipe. The body is kept as the run's one harvested file.

use std::{fs, io};

use anyhow::{Context, Result, anyhow, ensure};

use super::{
    context::RunContext,
    delivery::{Delivery, DeliveryKind, DeliveryState, files_folder, submission_origin},
    folder::{RunFolder, harvested_name, sync_up_to},
    kept_files::{self, FolderIndex},
    queue,
    start::new_run,
};
use crate::{
    harvest::{Harvested, Kind},
    model::{Mistake, Run, RunOptions, RunType},
    site::{AuditEvent, Pipe, Site},
    store::Store,
};

const KEPT_AS: &str = "submission";
const MOST_WAITING: usize = 100;

#[derive(Debug, thiserror::Error)]
#[error("{MOST_WAITING} submissions to this pipe are waiting already; send this one again later")]
pub struct TooManyWaiting;

pub struct Submission<'a> {
    /// What reports call it.
    pub name: &'a str,
    pub is_deletion_list: bool,
    pub body: &'a fs::File,
}

/// Keeps a submission safe, on disk or in the bucket, and queues the run that will load it.
pub fn submit(site: &Site, pipe: &Pipe, sent: &Submission, store: &mut Store) -> Result<Run> {
    ensure!(pipe.settings.enabled, Mistake::new(format!("pipe {} is disabled", pipe.name)));
    // A pipe that only takes submissions needs rules, and no `harvest`.
    let mut run =
        new_run(pipe, RunOptions { run_type: Some(RunType::NoHarvest), ..RunOptions::default() })?;
    run.run_type = RunType::Regular;
    run.options = RunOptions { submitted: true, ..RunOptions::default() };
    let file = Harvested {
        name: sent.name.to_owned(),
        file: KEPT_AS.to_owned(),
        size: sent.body.metadata()?.len(),
        kind: if sent.is_deletion_list { Kind::DeletionList } else { Kind::Records },
        entry: None,
    };
    // Not as a mistake, since it is none of the sender's.
    site.ensure_own_bucket(store)
        .map_err(|error| anyhow!("the submission can't be kept: {error:#}"))?;
    match site.has_bucket() {
        true => keep_in_bucket(site, pipe, run, sent.body, file, store),
        false => keep_on_disk(site, pipe, run, sent.body, file, store),
    }
}

fn ensure_room(pipe: &Pipe, store: &mut Store) -> Result<()> {
    let is_ahead = |other: &&Run| other.pipe == pipe.name && other.options.submitted;
    ensure!(queue::waiting(store)?.iter().filter(is_ahead).count() < MOST_WAITING, TooManyWaiting);
    Ok(())
}

/// The run gets its number first, so that no transaction waits for the upload.
fn keep_in_bucket(
    site: &Site,
    pipe: &Pipe,
    mut run: Run,
    body: &fs::File,
    file: Harvested,
    store: &mut Store,
) -> Result<Run> {
    ensure_room(pipe, store)?;
    run.id = store.write(|store| kept_files::take_run_id(site, store))?;
    let mut folder = RunFolder::of(site, run.id)?;
    folder.upload(&harvested_name(KEPT_AS), body).context("the submission can't be kept")?;
    let run = store.write(|store| {
        let run = queue::add_numbered(pipe, run, store)?;
        site.audit(AuditEvent::Started(&run), store)?;
        store.add_delivered_file(run.id, 0, &file).map(|()| run)
    })?;
    // The run is queued by now, and writes the index itself if this fails.
    let _ =
        FolderIndex { delivery: new_delivery(&run, pipe)?, files: vec![file] }.write(&mut folder);
    Ok(run)
}

fn keep_on_disk(
    site: &Site,
    pipe: &Pipe,
    run: Run,
    mut body: &fs::File,
    file: Harvested,
    store: &mut Store,
) -> Result<Run> {
    let written = fs::create_dir_all(site.runs_folder()).and_then(|()| {
        // Other users' workers and backups must be able to read it, as they can a harvest.
        let create = |path: &_| fs::File::create_new(path);
        let mut written = tempfile::Builder::new().make_in(site.runs_folder(), create)?;
        io::copy(&mut body, &mut written)?;
        written.as_file().sync_all().map(|()| written)
    });
    let written = written.context("the submission can't be kept")?;
    store.write(|store| {
        ensure_room(pipe, store)?;
        let run = queue::add(site, pipe, run, store)?;
        site.audit(AuditEvent::Started(&run), store)?;
        let folder = files_folder(&site.run_folder(run.id));
        fs::create_dir_all(&folder)?;
        written.persist(folder.join(KEPT_AS))?;
        store.add_delivered_file(run.id, 0, &file)?;
        let index = FolderIndex { delivery: new_delivery(&run, pipe)?, files: vec![file] };
        index.write(&mut RunFolder::of(site, run.id)?)?;
        sync_up_to(&folder, &site.root).map(|()| run)
    })
}

fn new_delivery(run: &Run, pipe: &Pipe) -> Result<Delivery> {
    Ok(Delivery {
        state: DeliveryState::Waiting,
        origin: submission_origin(&run.pipe),
        ..Delivery::new(run, DeliveryKind::Changes, pipe)?
    })
}

/// Takes the place of the harvest. Only now does the submission become a delivery, which any run
/// of the source would load.
pub(super) fn delivery(context: RunContext, run: &Run, store: &mut Store) -> Result<Delivery> {
    let is_kept = RunFolder::of(context.site, run.id)?.has(&harvested_name(KEPT_AS))?;
    let delivery = new_delivery(run, context.pipe)?;
    ensure!(
        is_kept && !delivery.files(store)?.is_empty(),
        "the submission is no longer kept; send it again"
    );
    Ok(delivery)
}
