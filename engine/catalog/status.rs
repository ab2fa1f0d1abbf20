//! The status of each pipe and source.

use std::collections::BTreeMap;

use anyhow::Result;
use jiff::Timestamp;
use serde::Serialize;

use crate::{
    harvest::Harvest,
    model::{Fingerprint, Mistake, Run, RunStatus, RunType, SourceCode},
    run::{self, Backlog, Progress},
    site::{Ownership, Pipe, Site},
    store::{RecordState, Store},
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
    /// What is wrong with its YAML.
    pub mistakes: Vec<String>,
    pub harvest: Option<String>,
    pub harvest_position: Option<String>,
    pub last_run: Option<Run>,
    /// Of the last run, while it is running.
    pub progress: Option<Progress>,
    pub last_success: Option<Timestamp>,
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
    pub failed: u64,
    /// Live, suppressed, deleted, holdings and authority records.
    pub ingested: u64,
    pub live: u64,
    pub suppressed: u64,
    pub deleted: u64,
    /// Separate holdings records, and those of them that name a bib which the source doesn't have.
    pub holdings_records: u64,
    pub waiting_holdings: u64,
    pub authority_records: u64,
    /// Harvested minus live.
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

pub fn status(site: &Site, store: &mut Store) -> Result<Status> {
    let (mut pipes, mut ownership) = (Vec::new(), None);
    // The current rules of each source's pipes.
    let mut rules: BTreeMap<SourceCode, Vec<Fingerprint>> = BTreeMap::new();
    rules.extend(stored_sources(store)?.into_iter().map(|source| (source, Vec::new())));
    for name in site.pipe_names() {
        let mut status = PipeStatus { pipe: name.clone(), ..PipeStatus::default() };
        if let Ok((name, settings)) = site.pipe_settings(&name) {
            status.source = settings.source_of(&name);
            (status.run_type, status.enabled) = (settings.run_type, settings.enabled);
            (status.description, status.owner) = (settings.description, settings.owner);
        } else {
            let ownership = match &ownership {
                Some(ownership) => ownership,
                None => &*ownership.insert(Ownership::read(site, store)?),
            };
            if let Some(broken) = ownership.pipe(&name) {
                status.source = broken.source.clone();
                status.owner = broken.owner.as_ref().map(ToString::to_string);
            }
        }
        let today = status.source.clone().map(|source| rules.entry(source).or_default());
        match site.pipe(&name) {
            Ok(pipe) => {
                today
                    .into_iter()
                    .zip(&pipe.mapping)
                    .for_each(|(today, mapping)| today.push(mapping.fingerprint));
                status.harvest = pipe.harvest.as_ref().map(Harvest::describe);
                status.harvest_position = harvest_position(&pipe, store)?;
            }
            Err(mistakes) => status.mistakes = mistakes.0.iter().map(Mistake::to_string).collect(),
        }
        add_history(&mut status, site, store)?;
        pipes.push(status);
    }
    let sources = rules.into_iter().map(|(source, rules)| {
        store.read(|store| source_status(source, &rules, &pipes, site, store))
    });
    Ok(Status { sources: sources.collect::<Result<_>>()?, pipes })
}

fn harvest_position(pipe: &Pipe, store: &mut Store) -> Result<Option<String>> {
    let (Some(source), Some(harvest)) = (&pipe.source, &pipe.harvest) else { return Ok(None) };
    if let Some(position) = store.harvest_position(source, &pipe.name, harvest.origin())? {
        return Ok(Some(position.0));
    }
    let newest = store
        .ledger(source, &pipe.name)?
        .into_iter()
        .max_by(|a, b| (a.modified, &a.name).cmp(&(b.modified, &b.name)));
    Ok(newest.map(|entry| entry.name))
}

fn add_history(status: &mut PipeStatus, site: &Site, store: &mut Store) -> Result<()> {
    let Ok(name) = status.pipe.parse() else { return Ok(()) };
    // Prefer a running run, which may be an older one that was resumed.
    let running =
        store.runs_with_status(&[RunStatus::Running])?.into_iter().find(|run| run.pipe == name);
    if let Some(last) = running.or(store.runs(Some(&name), 1)?.pop()) {
        let last = run::current_status(last, store)?;
        status.progress =
            Progress::read(&site.run_folder(last.id)).filter(|_| last.status == RunStatus::Running);
        status.last_run = Some(last);
    }
    status.last_success = store.last_completed_run(&name)?.and_then(|run| run.finished);
    Ok(())
}

fn source_status(
    source: SourceCode,
    rules: &[Fingerprint],
    pipes: &[PipeStatus],
    site: &Site,
    store: &mut Store,
) -> Result<SourceStatus> {
    let counts =
        Vec::from_iter(store.record_counts()?.into_iter().filter(|count| count.source == source));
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
    let own = || pipes.iter().filter(|pipe| pipe.source.as_ref() == Some(&source));
    let harvesting = || own().filter(|pipe| pipe.run_type.harvests());
    let (failed, ingested) = (
        store.count_failures(&source)?,
        live + suppressed + deleted + holdings_records + authority_records,
    );
    let waiting_holdings = match holdings_records > 0 && site.has_holdings(&source) {
        true => store.waiting_holdings(&source)?.len() as u64,
        false => 0,
    };
    let waiting = store.waiting(&source)?;
    Ok(SourceStatus {
        pipes: own().map(|pipe| pipe.pipe.clone()).collect(),
        harvest_enabled: harvesting().any(|pipe| pipe.enabled),
        harvested: ingested + failed,
        awaiting_ingest: run::backlog(&source, store)?,
        failed,
        ingested,
        live,
        suppressed,
        deleted,
        holdings_records,
        waiting_holdings,
        authority_records,
        difference: ingested + failed - live,
        older_rules: older.map(|count| count.total).sum(),
        awaiting_dedup: waiting.dedup,
        awaiting_frbr: waiting.frbr,
        harvest_position: harvesting()
            .max_by_key(|pipe| pipe.last_success)
            .and_then(|pipe| pipe.harvest_position.clone()),
        last_success: own().filter_map(|pipe| pipe.last_success).max(),
        source,
    })
}
