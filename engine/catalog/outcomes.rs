//! What became of each record and item that a run read.

use anyhow::Result;

pub use crate::run::OutcomeRow;
use crate::{
    model::{Mistake, RunId},
    run::Outcomes,
    site::Site,
    store::Store,
};

/// Calls `visit` with the rows of a run's files, or of the one named, in the order of loading.
pub fn each_outcome(
    site: &Site,
    run: RunId,
    file: Option<&str>,
    store: &mut Store,
    mut visit: impl FnMut(OutcomeRow) -> Result<()>,
) -> Result<()> {
    let run = store.follow_run(run)?;
    store.known_run(run)?;
    let files = store.run_detail(run)?.files;
    let is_wanted = |name: &str| {
        file.is_none_or(|wanted| name == wanted || name.rsplit('/').next() == Some(wanted))
    };
    if let Some(wanted) = file.filter(|_| !files.iter().any(|file| is_wanted(&file.name))) {
        let names = files.iter().map(|file| file.name.as_str()).take(100);
        return Err(Mistake::unknown("file", wanted, names).into());
    }
    let mut outcomes = Outcomes::default();
    let mut wanted = files.iter().filter(|file| is_wanted(&file.name));
    wanted.try_for_each(|file| outcomes.of_file(site, file, &mut visit))
}
