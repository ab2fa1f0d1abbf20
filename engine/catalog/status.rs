//! The status of each pipe and source.

use std::collections::BTreeMap;

use anyhow::Result;
use jiff::Timestamp;
use serde::Serialize;

use super::{
    attention::{Attention, OpenConditions},
    failed,
};
use crate::{
    harvest::Harvest,
    model::{Fingerprint, Mistake, PipeName, Run, RunId, RunStatus, RunType, SourceCode},
    run::{self, Backlog, Progress, RefusedDelivery},
    site::{Ownership, Pipe, PipeSettings, Site},
    store::{FailureCount, RecordCount, RecordState, Store},
};

#[derive(Serialize)]
pub struct Status {
    pub pipes: Vec<PipeStatus>,
    pub sources: Vec<SourceStatus>,
}

#[derive(Default, Serialize)]
pub struct PipeStatus {
    pub pipe: String,
    pub description: Option<String>,
    pub owner: Option<String>,
    pub source: Option<SourceCode>,
    #[serde(rename = "type")]
    pub run_type: RunType,
    pub enabled: bool,
    /// Empty when all is well.
    pub attention: Vec<Attention>,
    /// The suspended or held run that its schedule waits for.
    pub paused_by: Option<RunId>,
    /// The failed records that it lists.
    pub failed: u64,
    /// What is wrong with its YAML.
    pub mistakes: Vec<String>,
    pub harvest: Option<String>,
    pub harvest_position: Option<String>,
    pub last_run: Option<Run>,
    /// Of the last run, while it is running.
    pub progress: Option<Progress>,
    pub last_success: Option<Timestamp>,
    /// `None` if its file can't be read.
    #[serde(skip)]
    pub settings: Option<PipeSettings>,
    #[serde(skip)]
    rules: Option<Fingerprint>,
}

#[derive(Serialize)]
pub struct SourceStatus {
    pub source: SourceCode,
    pub pipes: Vec<String>,
    pub harvest_enabled: bool,
    /// Every record that the source has sent: those ingested, and those that failed.
    pub harvested: u64,
    /// Harvested, and not yet read into records.
    pub awaiting_ingest: Backlog,
    /// Those of refused deliveries included.
    pub failed: u64,
    /// Live, suppressed, deleted and holdings records.
    pub ingested: u64,
    /// Authority records included.
    pub live: u64,
    pub suppressed: u64,
    pub deleted: u64,
    /// Separate holdings records, and those of them that name a bib which the source doesn't have.
    pub holdings_records: u64,
    pub waiting_holdings: u64,
    pub authority_records: u64,
    /// Harvested, and not in use: suppressed, deleted or failed.
    pub difference: u64,
    /// Records that a `no_harvest` run would bring up to date.
    pub older_rules: u64,
    pub awaiting_dedup: u64,
    pub awaiting_frbr: u64,
    pub harvest_position: Option<String>,
    pub last_success: Option<Timestamp>,
}

/// The sources that have records, whether or not they still have a pipe.
pub fn stored_sources(store: &mut Store) -> Result<Vec<SourceCode>> {
    let counts =
        store.record_counts()?.into_iter().filter(|count| count.state != RecordState::Removed);
    let mut sources = Vec::from_iter(counts.map(|count| count.source));
    sources.dedup();
    Ok(sources)
}

/// The sources that the user named, or all that have records.
pub fn chosen_sources(named: &[String], site: &Site, store: &mut Store) -> Result<Vec<SourceCode>> {
    let mut known = stored_sources(store)?;
    if named.is_empty() {
        return Ok(known);
    }
    let pipes = site.pipe_names().into_iter().filter_map(|name| site.pipe_settings(&name).ok());
    known.extend(pipes.filter_map(|(name, settings)| settings.source_of(&name)));
    known.sort();
    known.dedup();
    if let Some(unknown) = named.iter().find(|name| !known.iter().any(|source| **source == ***name))
    {
        return Err(
            Mistake::unknown("source", unknown, known.iter().map(|source| &**source)).into()
        );
    }
    known.retain(|source| named.iter().any(|name| **source == **name));
    Ok(known)
}

/// Each table is read once for all pipes, or through an index.
pub fn status(site: &Site, store: &mut Store) -> Result<Status> {
    let site = &site.snapshot();
    let open = OpenConditions::read(site, store)?;
    let pipes = site.pipe_names().into_iter().map(|name| pipe_status(name, site, &open, store));
    let mut pipes = pipes.collect::<Result<Vec<_>>>()?;
    if pipes.iter().any(|pipe| pipe.settings.is_none()) {
        let ownership = Ownership::read(site, store)?;
        for pipe in pipes.iter_mut().filter(|pipe| pipe.settings.is_none()) {
            let Some(broken) = ownership.pipe(&pipe.pipe) else { continue };
            pipe.source = broken.source.clone();
            pipe.owner = broken.owner.as_ref().map(ToString::to_string);
        }
    }
    let totals = store.read(|store| SourceTotals::of_all(&open.refused, store))?;
    let mut by_source =
        BTreeMap::from_iter(stored_sources(store)?.into_iter().map(|it| (it, vec![])));
    for pipe in &pipes {
        if let Some(source) = &pipe.source {
            by_source.entry(source.clone()).or_default().push(pipe);
        }
    }
    let (mut sources, none) = (Vec::new(), SourceTotals::default());
    for (source, own) in by_source {
        let totals = totals.get(&*source).unwrap_or(&none);
        // A pipe with an error has no known rules, so no record can be called older.
        let knows_rules = own.iter().all(|pipe| pipe.mistakes.is_empty());
        let rules = Vec::from_iter(own.iter().filter_map(|it| it.rules).filter(|_| knows_rules));
        sources.push(source_status(source, totals, &rules, &own, store)?);
    }
    for pipe in &mut pipes {
        let source = sources.iter().find(|it| pipe.source.as_ref() == Some(&it.source));
        if let (Some(source), Some(settings), Ok(name)) =
            (source, &pipe.settings, pipe.pipe.parse())
        {
            let is_listed = failed::listed_by(site, &name, settings);
            let failures = &totals.get(&*source.source).unwrap_or(&none).failures;
            pipe.failed = failures.iter().filter(|(by, _)| is_listed(by)).map(|(_, it)| it).sum();
        }
        pipe.attention = open.of_pipe(pipe, source);
    }
    Ok(Status { pipes, sources })
}

fn pipe_status(
    name: String,
    site: &Site,
    open: &OpenConditions,
    store: &mut Store,
) -> Result<PipeStatus> {
    let mut status = PipeStatus { pipe: name, ..PipeStatus::default() };
    if let Ok((name, settings)) = site.pipe_settings(&status.pipe) {
        status.source = settings.source_of(&name);
        (status.run_type, status.enabled) = (settings.run_type, settings.enabled);
        (status.description, status.owner) = (settings.description.clone(), settings.owner.clone());
        status.settings = Some(settings);
    }
    match site.pipe(&status.pipe) {
        Ok(pipe) => {
            status.rules = pipe.mapping.as_ref().map(|mapping| mapping.fingerprint);
            status.harvest = pipe.harvest.as_ref().map(Harvest::describe);
            status.harvest_position = harvest_position(&pipe, store)?;
            status.paused_by = open.pausing(&pipe);
        }
        Err(mistakes) => status.mistakes = mistakes.0.iter().map(Mistake::to_string).collect(),
    }
    add_history(&mut status, &open.unfinished, site, store)?;
    Ok(status)
}

fn harvest_position(pipe: &Pipe, store: &mut Store) -> Result<Option<String>> {
    let (Some(source), Some(harvest)) = (&pipe.source, &pipe.harvest) else { return Ok(None) };
    match store.harvest_position(source, &pipe.name, harvest.origin())? {
        Some(position) => Ok(Some(position.0)),
        None => store.newest_file(source, &pipe.name),
    }
}

fn add_history(
    status: &mut PipeStatus,
    unfinished: &[Run],
    site: &Site,
    store: &mut Store,
) -> Result<()> {
    let Ok(name) = status.pipe.parse() else { return Ok(()) };
    // Prefer a running run, which may be an older one that was resumed.
    let running =
        unfinished.iter().find(|run| run.pipe == name && run.status == RunStatus::Running);
    if let Some(last) = running.cloned().or(store.runs(Some(&name), 1)?.pop()) {
        let last = run::current_status(last, store)?;
        if last.status == RunStatus::Running {
            status.progress = Progress::read(site, last.id, store);
        }
        status.last_run = Some(last);
    }
    status.last_success = match &status.last_run {
        Some(last) if last.status == RunStatus::Completed && last.run_type.harvests() => {
            last.finished
        }
        Some(_) => store.last_success(&name, status.run_type)?.and_then(|run| run.finished),
        None => None,
    };
    Ok(())
}

/// What the catalog has counted of one source.
#[derive(Default)]
struct SourceTotals {
    records: Vec<RecordCount>,
    /// By the pipe that brought them, those of refused deliveries included.
    failures: Vec<(PipeName, u64)>,
    backlog: Backlog,
    awaiting_dedup: u64,
    awaiting_frbr: u64,
}

impl SourceTotals {
    fn of_all(refused: &[RefusedDelivery], store: &mut Store) -> Result<BTreeMap<String, Self>> {
        let mut all: BTreeMap<String, Self> = BTreeMap::new();
        for count in store.record_counts()? {
            all.entry(count.source.to_string()).or_default().records.push(count);
        }
        for FailureCount { source, pipe, total } in store.failure_counts()? {
            all.entry(source.to_string()).or_default().failures.push((pipe, total));
        }
        for delivery in refused {
            let own = all.entry(delivery.source().to_string()).or_default();
            own.failures.push((delivery.pipe().clone(), delivery.failed));
        }
        for (source, backlog) in run::backlogs(store)? {
            all.entry(source.to_string()).or_default().backlog = backlog;
        }
        for (source, waiting) in store.waiting_by_source()? {
            let own = all.entry(source).or_default();
            (own.awaiting_dedup, own.awaiting_frbr) = (waiting.dedup, waiting.frbr);
        }
        Ok(all)
    }
}

fn source_status(
    source: SourceCode,
    totals: &SourceTotals,
    rules: &[Fingerprint],
    pipes: &[&PipeStatus],
    store: &mut Store,
) -> Result<SourceStatus> {
    let counts = &totals.records;
    let [live, suppressed, deleted, holdings_records, authority_records] = [
        RecordState::Live,
        RecordState::Suppressed,
        RecordState::Deleted,
        RecordState::Holdings,
        RecordState::Authority,
    ]
    .map(|state| {
        counts.iter().filter(|count| count.state == state).map(|count| count.total).sum::<u64>()
    });
    let older = counts.iter().filter(|count| {
        count.state.is_present() && !rules.is_empty() && !rules.contains(&count.rules)
    });
    let harvesting = || pipes.iter().filter(|pipe| pipe.run_type.harvests());
    let failed: u64 = totals.failures.iter().map(|(_, count)| count).sum();
    let ingested = live + suppressed + deleted + holdings_records + authority_records;
    let mut settings = pipes.iter().filter_map(|pipe| pipe.settings.as_ref());
    let waiting_holdings = match holdings_records > 0 && settings.any(|it| it.holdings.is_some()) {
        true => store.waiting_holdings(&source)?.len() as u64,
        false => 0,
    };
    Ok(SourceStatus {
        pipes: pipes.iter().map(|pipe| pipe.pipe.clone()).collect(),
        harvest_enabled: harvesting().any(|pipe| pipe.enabled),
        harvested: ingested + failed,
        awaiting_ingest: totals.backlog,
        failed,
        ingested,
        live: live + authority_records,
        suppressed,
        deleted,
        holdings_records,
        waiting_holdings,
        authority_records,
        difference: suppressed + deleted + failed,
        older_rules: older.map(|count| count.total).sum(),
        awaiting_dedup: totals.awaiting_dedup,
        awaiting_frbr: totals.awaiting_frbr,
        harvest_position: harvesting()
            .max_by_key(|pipe| pipe.last_success)
            .and_then(|pipe| pipe.harvest_position.clone()),
        last_success: pipes.iter().filter_map(|pipe| pipe.last_success).max(),
        source,
    })
}
