//! A pipe's failed records.

use anyhow::{Result, bail, ensure};
use serde::Serialize;

use super::{access::Access, report::Report};
use crate::{
    formats,
    model::{Mistake, Owner, PipeName, RunId, SourceCode},
    record::{Format, RawRecord},
    run,
    site::{AuditEvent, PipeSettings, Site},
    store::{FailureDetail, FailureId, Store},
};

#[derive(Serialize)]
pub struct FailedRecord {
    /// To dismiss it by. One of a refused delivery has none.
    pub number: Option<FailureId>,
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

/// Says, of the pipe that brought a failed record, whether this pipe lists the record. It leaves
/// out those of the source's other pipes, unless it doesn't harvest.
pub(super) fn listed_by(
    site: &Site,
    pipe: &PipeName,
    settings: &PipeSettings,
) -> impl Fn(&PipeName) -> bool + use<> {
    let source = settings.source_of(pipe).filter(|_| settings.run_type.harvests());
    let pipes = source.iter().flat_map(|source| site.pipes_of(source));
    let others = Vec::from_iter(pipes.map(|(other, _)| other).filter(|other| other != pipe));
    move |brought_by| !others.contains(brought_by)
}

/// The unresolved failed records that came through a pipe, then those of its refused deliveries.
pub fn failed_records(site: &Site, pipe: &str, store: &mut Store) -> Result<Vec<FailedRecord>> {
    let (name, settings) = site.pipe_settings(pipe)?;
    let Some(source) = settings.source_of(&name) else { return Ok(Vec::new()) };
    let is_listed = listed_by(site, &name, &settings);
    let mut open = Vec::new();
    let mut after = FailureId::default();
    loop {
        let page = store.failures_after(&source, after, 1000)?;
        let Some(last) = page.last() else { break };
        after = last.id;
        open.extend(page.into_iter().filter(|failure| is_listed(&failure.pipe)));
    }
    let refused = run::refused_failures(site, &source, is_listed, store)?;
    let all = open
        .into_iter()
        .map(|failure| (failure, false))
        .chain(refused.into_iter().map(|failure| (failure, true)));
    let records = all.map(|(failure, refused)| FailedRecord {
        number: (!refused).then_some(failure.id),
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

/// Whether any record that failed in this run is still listed.
pub fn has_listed_failures(Report { run, detail }: &Report, store: &mut Store) -> Result<bool> {
    let Some(source) = run.source.as_ref().filter(|_| run.counts.failed > 0) else {
        return Ok(false);
    };
    if run::refused_deliveries(store)?.iter().any(|it| it.run.id == run.id && it.failed > 0) {
        return Ok(true);
    }
    if !run.run_type.harvests() {
        // A record that fails again keeps its first run.
        return Ok(store.count_failures(source)? > 0);
    }
    let mut deliveries = Vec::from_iter(detail.files.iter().map(|file| file.harvested_by));
    deliveries.dedup();
    store.has_failures_from(source, &deliveries)
}

pub enum Dismissal {
    Numbers(Vec<FailureId>),
    All,
}

/// Drops some of a pipe's failed records for good, and says how many.
pub fn dismiss(
    site: &Site,
    pipe: &str,
    which: Dismissal,
    access: &Access,
    store: &mut Store,
) -> Result<u64> {
    let (name, settings) = site.pipe_settings(pipe)?;
    let source = settings.source_of(&name);
    let source = source.ok_or_else(|| Mistake::new(format!("pipe {name} has no records")))?;
    run::with_source_locked(&source, store, |store| {
        let records = access.failed_records(site, &name, store)?;
        let mut numbers = Vec::from_iter(records.iter().filter_map(|record| record.number));
        if let Dismissal::Numbers(chosen) = which {
            if let Some(unknown) = chosen.iter().find(|number| !numbers.contains(number)) {
                let cause = format!("pipe {name} has no failed record number {}", unknown.0);
                bail!(Mistake::new(cause).fix("list them again, as a retry renumbers them"));
            }
            numbers.retain(|number| chosen.contains(number));
        }
        store.close_failures(&numbers)?;
        let (count, owner) = (numbers.len() as u64, Owner::of_pipe(settings.owner.as_deref()));
        site.audit(AuditEvent::DismissedFailures(&name, count, owner.as_ref()), store)?;
        Ok(count)
    })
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
