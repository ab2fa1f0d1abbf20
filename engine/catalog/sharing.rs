//! Gives this machine's files to the site's other machines, and finds those whose files differ.

use std::time::Duration;

use anyhow::Result;
use jiff::Timestamp;

use crate::{
    model::Mistake,
    run::kept_files,
    site::{Difference, Disagreement, OnConflict, Site},
    store::Store,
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
    if !site.is_shared(store)? {
        kept_files::copy_to_bucket(site, store)?;
    }
    site.share_files(on_conflict, store)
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
