//! Gives this machine's files to the site's other machines, and finds those whose files differ.

use std::time::Duration;

use anyhow::Result;
use jiff::Timestamp;

use crate::{
    model::Mistake,
    run::{kept_files, queue},
    site::{Difference, Disagreement, OnConflict, Site},
    store::{Counter, Store},
};

/// A service says every second that it differs, so one that has been silent this long has stopped.
const SILENT_FOR: Duration = Duration::from_secs(30);

/// Refuses files with errors, which would stop the runs of every machine.
pub fn share(site: &Site, on_conflict: OnConflict, store: &mut Store) -> Result<Vec<Difference>> {
    let mut mistakes = site.matching().err().unwrap_or_default();
    let snapshot = site.snapshot();
    for name in snapshot.pipe_names() {
        mistakes.keep(snapshot.pipe(&name));
    }
    mistakes.or(())?;
    site.check_database()?;
    if site.has_bucket() && !site.is_shared(store)? {
        if snapshot.pipe_names().is_empty() && store.counter(Counter::Run)? > 0 {
            let mistake = Mistake::new("the catalog has runs, but this machine has no pipes");
            return Err(mistake.fix("share first from the machine that loaded it").into());
        }
        kept_files::copy_to_bucket(site, store)?;
    }
    site.share_files(on_conflict, store)
}

/// Makes this the one machine again, with the files that the runs have kept.
pub fn stop(site: &Site, store: &mut Store) -> Result<()> {
    if let Some(run) = store.runs_with_status(&queue::UNFINISHED)?.first() {
        let mistake = Mistake::new(format!("run {} of {} has not ended", run.id, run.pipe));
        return Err(mistake.fix("let it end, or terminate it, before you stop sharing").into());
    }
    kept_files::copy_from_bucket(site)?;
    site.stop_sharing(store)
}

/// What keeps this machine, and any running service, from taking runs.
pub fn differing_machines(site: &Site, store: &mut Store) -> Result<Vec<Mistake>> {
    let own = match site.sync_files(store) {
        Ok(disagreement) => disagreement.map(|it| it.of(&site.machine_name())),
        Err(error) => Some(Mistake::new(format!("{error:#}"))),
    };
    if !site.has_bucket() {
        return Ok(Vec::from_iter(own));
    }
    let mut others = store.differing_machines::<Disagreement>(Timestamp::now() - SILENT_FOR)?;
    others.remove(&site.machine_name());
    Ok(own.into_iter().chain(others.iter().map(|(name, it)| it.of(name))).collect())
}
