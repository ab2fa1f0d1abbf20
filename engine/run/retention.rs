//! Keeps the history, the change feed and the run folders from growing without end.

use std::{fs, time::Duration};

use anyhow::Result;
use jiff::Timestamp;

use super::{
    delivery::{Delivery, files_folder},
    folder::{RunFolder, bucket_numbers, has_copies, local_numbers},
    notes::Note,
    queue::UNFINISHED,
};
use crate::{
    model::{AttentionKind, Run, Stop},
    site::Site,
    store::{CrashPoint, HistoryState, Store, batch_size},
};

const DAY: Duration = Duration::from_secs(24 * 60 * 60);
/// For a local folder whose files are in the bucket too.
const COPIES_KEPT: Duration = DAY;

const VERSIONS_AT_ONCE: usize = 5000;
/// Whatever is left waits for later runs, so that none takes long over it.
const BATCHES_IN_A_RUN: i64 = 40;

pub fn tidy(site: &Site, ended: &Run, store: &mut Store) -> Result<()> {
    let folder = site.run_folder(ended.id);
    Note::Request(Stop::Suspend).remove(site, ended.id, store);
    Note::Request(Stop::Terminate).remove(site, ended.id, store);
    if store.delivery::<Delivery>(ended.id)?.is_none() {
        // These fail, rightly, on a folder that holds anything.
        let _ = fs::remove_dir(files_folder(&folder));
        let _ = fs::remove_dir(&folder);
    }
    if ended.options.quiet {
        forget_repeat(site, ended, store)?;
    }
    prune_history(site, store)?;
    store.compact_feed()?;
    expire_files(site, store)?;
    expire_bucket_files(site, store)
}

/// Of a pipe's polls in a row that found nothing, or met the same trouble, the last stands for all.
fn forget_repeat(site: &Site, ended: &Run, store: &mut Store) -> Result<()> {
    let Some(previous) =
        store.runs(Some(&ended.pipe), 2)?.into_iter().find(|run| run.id < ended.id)
    else {
        return Ok(());
    };
    let same_trouble =
        previous.options.quiet && previous.cause.is_some() && previous.cause == ended.cause;
    let changed_nothing = previous.replaced_by.is_some() || previous.counts.read == 0;
    let repeats =
        previous.is_empty_poll() && ended.is_empty_poll() || same_trouble && changed_nothing;
    // The warning, and the files that it points to, must stay.
    let has_lost_records = [&previous.warning, &ended.warning]
        .into_iter()
        .flatten()
        .any(|warning| warning.kind == AttentionKind::NeverLoaded);
    if repeats
        && !has_lost_records
        && store.loads_of(previous.id)?.is_empty()
        && store.delivery::<Delivery>(previous.id)?.is_none()
    {
        RunFolder::of(site, previous.id)?.remove_all()?;
        store.write(|store| store.forget_run(&previous))?;
    }
    Ok(())
}

fn expire_files(site: &Site, store: &mut Store) -> Result<()> {
    let keep = DAY * site.settings.keep_files_days;
    for id in local_numbers(site) {
        let folder = site.run_folder(id);
        let age = folder.metadata()?.modified()?.elapsed().unwrap_or_default();
        let is_copy = site.has_bucket() && has_copies(&folder);
        let keep = if is_copy { keep.min(COPIES_KEPT) } else { keep };
        if age < keep || store.delivery::<Delivery>(id)?.is_some() {
            continue;
        }
        // A folder that the catalog doesn't know may hold the only copy of its files.
        if store.run(id)?.map_or(is_copy, |run| !UNFINISHED.contains(&run.status)) {
            fs::remove_dir_all(folder)?;
        }
    }
    Ok(())
}

fn expire_bucket_files(site: &Site, store: &mut Store) -> Result<()> {
    let keep = DAY * site.settings.keep_files_days;
    let Ok(before) = Timestamp::now().checked_sub(keep) else { return Ok(()) };
    for id in bucket_numbers(site)? {
        let is_old = |run: Run| {
            !UNFINISHED.contains(&run.status) && run.finished.unwrap_or(run.started) <= before
        };
        if store.run(id)?.is_some_and(is_old) && store.delivery::<Delivery>(id)?.is_none() {
            // A later run may have loaded its files, and added their outcomes.
            let mut folder = RunFolder::of(site, id)?;
            if folder.last_upload()? <= Some(before) {
                folder.remove_all()?;
            }
        }
    }
    Ok(())
}

/// Removes some of the versions that are older than `keep_history_days`, in short transactions.
fn prune_history(site: &Site, store: &mut Store) -> Result<()> {
    let keep = DAY * site.settings.keep_history_days;
    let Ok(before) = Timestamp::now().checked_sub(keep) else { return Ok(()) };
    let (size, mut batches) = (batch_size(VERSIONS_AT_ONCE), 0..BATCHES_IN_A_RUN);
    for load in store.loads_to_prune(before, BATCHES_IN_A_RUN)? {
        let mut has_more = true;
        while has_more && batches.next().is_some() {
            has_more = store.write(|store| {
                let deliveries = store.deliveries::<Delivery>(&load.detail.source)?;
                if deliveries.iter().any(|delivery| delivery.undoes.is_some()) {
                    return Ok(false);
                }
                let has_more = store.prune_versions(load.delivery, size)? == size;
                let state = if has_more { HistoryState::BeingPruned } else { HistoryState::Pruned };
                store.set_history_state(load.delivery, state).map(|()| has_more)
            })?;
            CrashPoint::HistoryPruned.pass();
        }
    }
    Ok(())
}
