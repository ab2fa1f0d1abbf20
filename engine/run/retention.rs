//! Keeps the history and the run folders from growing without end.

use std::{fs, time::Duration};

use anyhow::Result;

use super::{
    delivery::{Delivery, files_folder},
    monitor,
};
use crate::{
    model::{Run, RunId, RunStatus, Stop},
    site::Site,
    store::Store,
};

const DAY: Duration = Duration::from_secs(24 * 60 * 60);

pub fn tidy(site: &Site, ended: &Run, store: &mut Store) -> Result<()> {
    let folder = site.run_folder(ended.id);
    monitor::withdraw(Stop::Suspend, &folder);
    monitor::withdraw(Stop::Terminate, &folder);
    if store.delivery::<Delivery>(ended.id)?.is_none() {
        // These fail, rightly, on a folder that holds anything.
        let _ = fs::remove_dir(files_folder(&folder));
        let _ = fs::remove_dir(&folder);
    }
    if ended.options.quiet {
        forget_repeat(site, ended, store)?;
    }
    expire_files(site, store)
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
    if repeats && store.delivery::<Delivery>(previous.id)?.is_none() {
        store.write(|store| store.forget_run(previous.id))?;
        let _ = fs::remove_dir_all(site.run_folder(previous.id));
    }
    Ok(())
}

fn expire_files(site: &Site, store: &mut Store) -> Result<()> {
    let keep = DAY * site.settings.keep_files_days;
    for folder in fs::read_dir(site.runs_folder())?.flatten() {
        let Some(id) = folder.file_name().to_str().and_then(|name| name.parse::<RunId>().ok())
        else {
            continue;
        };
        let age = folder.metadata()?.modified()?.elapsed().unwrap_or_default();
        if age < keep || store.delivery::<Delivery>(id)?.is_some() {
            continue;
        }
        if store
            .run(id)?
            .is_none_or(|run| !matches!(run.status, RunStatus::Queued | RunStatus::Running))
        {
            fs::remove_dir_all(folder.path())?;
        }
    }
    Ok(())
}
