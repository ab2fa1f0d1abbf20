//! A pipe's failed records.

use anyhow::{Result, ensure};
use serde::Serialize;

use crate::{
    formats,
    model::{Mistake, PipeName, RunId, SourceCode},
    record::{Format, RawRecord},
    run,
    site::Site,
    store::{FailureDetail, FailureId, Store},
};

#[derive(Serialize)]
pub struct FailedRecord {
    pub run: RunId,
    #[serde(flatten)]
    pub detail: FailureDetail,
    pub format: Format,
    /// Its whole delivery was refused, so `resume` tries it again, and not `retry`.
    pub refused: bool,
    #[serde(skip)]
    pub raw: RawRecord,
    #[serde(skip)]
    pub source: SourceCode,
    /// The pipe that brought it.
    #[serde(skip)]
    pub pipe: PipeName,
}

/// The unresolved failed records that came through a pipe, then those of its refused deliveries.
pub fn failed_records(site: &Site, pipe: &str, store: &mut Store) -> Result<Vec<FailedRecord>> {
    let (name, settings) = site.pipe_settings(pipe)?;
    let Some(source) = settings.source_of(&name) else { return Ok(Vec::new()) };
    // Leave out other pipes' failed records, unless this pipe doesn't harvest.
    let others = Vec::from_iter(
        site.pipes_of(&source).into_iter().map(|(other, _)| other).filter(|other| *other != name),
    );
    let mut open = Vec::new();
    let mut after = FailureId::default();
    loop {
        let page = store.failures_after(&source, after, 1000)?;
        let Some(last) = page.last() else { break };
        after = last.id;
        open.extend(
            page.into_iter()
                .filter(|failure| !settings.run_type.harvests() || !others.contains(&failure.pipe)),
        );
    }
    let refused = run::refused_failures(site, &source, &name, store)?;
    let all = open
        .into_iter()
        .map(|failure| (failure, false))
        .chain(refused.into_iter().map(|failure| (failure, true)));
    let records = all.map(|(failure, refused)| FailedRecord {
        run: failure.run,
        detail: failure.detail,
        format: failure.raw.format,
        refused,
        raw: failure.raw,
        source: source.clone(),
        pipe: failure.pipe,
    });
    Ok(records.collect())
}

/// The records as delivered, in one file that can be fixed and delivered again.
pub fn as_file(records: Vec<FailedRecord>) -> Result<Vec<u8>> {
    let mut formats = Vec::from_iter(records.iter().map(|record| record.format.to_string()));
    formats.sort();
    formats.dedup();
    ensure!(
        formats.len() <= 1,
        Mistake::new(format!("the failed records are in several formats: {}", formats.join(", ")))
            .fix("choose one with --format")
    );
    Ok(formats::write_records(&Vec::from_iter(records.into_iter().map(|record| record.raw))))
}
