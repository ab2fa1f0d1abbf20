//! Maps records with the current rules, without storing them.

mod difference;
mod first_file;
mod pasted;
mod samples;

use std::path::Path;

use anyhow::Result;
use serde::Serialize;

pub use self::{
    difference::{PreviewDiff, difference},
    first_file::{FirstFile, first_file},
    pasted::of_pasted,
    samples::Selection,
};
use crate::{
    authority::{CheckedHeading, Control},
    enrich::Draft,
    formats,
    holdings::{self as holdings_sets, HoldingsSet},
    model::{Located, Place, RecordId, SiteFiles, Warnings},
    record::{Holding, Pnx, RawRecord, SourceRecord},
    rules::{RuleInput, TraceLine},
    run::{SiteLookups, authorities, holdings, identify},
    site::{Mapping, Pipe, Site},
};

/// A record to try.
pub struct Sample {
    raw: RawRecord,
    /// Where it is in its file.
    position: Option<String>,
    /// Known already for a stored record.
    id: Option<String>,
    /// A stored record's protected version, or why a delivered one can't be read.
    record: Option<Result<SourceRecord, String>>,
    /// Warnings about the file since the previous record.
    warnings: Warnings,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum PreviewState {
    Live,
    Suppressed,
    /// A holdings record, which is published only as a part of its bibs.
    Holdings,
    /// An authority record, which controls headings and is no title.
    Authority,
    Deleted,
    Failed,
}

#[derive(Serialize)]
pub struct Preview {
    pub id: Option<RecordId>,
    pub position: Option<String>,
    pub state: PreviewState,
    /// Why it fails.
    pub reason: Option<String>,
    pub warnings: Warnings,
    /// The MARC record in MarcEdit's notation, if edits or enrichment changed it.
    pub edited: Option<String>,
    pub pnx: Pnx,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub holdings: Vec<Holding>,
    /// What authority control made of each heading.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub headings: Vec<CheckedHeading>,
    /// The holdings set that fits the record, if the pipe has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub suggested_holdings: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trace: Option<Vec<TraceLine>>,
    /// With a trace, the record as it was delivered; MARC in MarcEdit's notation.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub original: Option<String>,
}

pub fn preview(site: &Site, pipe: &Pipe, wanted: &Selection, traces: bool) -> Result<Vec<Preview>> {
    let mut store = site.store()?;
    let (lookups, mut previews) = (SiteLookups::new(&site.root, &mut store)?, Vec::new());
    let sets = if pipe.settings.holdings.is_none() { holdings_sets(site) } else { Vec::new() };
    samples::gather(site, pipe, wanted, &mut store, &mut |mapping, samples, _| {
        previews.extend(preview_samples(mapping, samples, &lookups, &sets, traces));
        Ok(())
    })?;
    Ok(previews)
}

/// The first records of a harvested file, which messages call `name`.
pub fn of_file(
    site: &Site,
    pipe: &Pipe,
    path: &Path,
    name: &str,
    limit: usize,
) -> Result<Vec<Preview>> {
    let mut store = site.store()?;
    let (lookups, mut previews) = (SiteLookups::new(&site.root, &mut store)?, Vec::new());
    let mapping = pipe.mapping()?;
    samples::from_file(path, name, mapping, &[], limit, &mut store, &mut |mapping, samples, _| {
        previews.extend(preview_samples(mapping, samples, &lookups, &[], false));
        Ok(())
    })?;
    Ok(previews)
}

/// Those that can be read, with the standard's last, as a system's own set reads it too.
fn holdings_sets(site: &Site) -> Vec<(String, HoldingsSet)> {
    let (files, place) = (site.files(), Place::whole(holdings_sets::FOLDER));
    let mut names = files.yaml_names(holdings_sets::FOLDER);
    names.sort_by_key(|name| (name == "marc21", name == "unimarc"));
    let load = |name: String| {
        let set = HoldingsSet::load(&Located { value: name.clone(), place: place.clone() }, &files);
        Some((name, set.ok()?))
    };
    names.into_iter().filter_map(load).collect()
}

/// The steps of a run's persistence stage, up to the store.
fn preview_samples(
    mapping: &Mapping,
    samples: Vec<Sample>,
    lookups: &SiteLookups,
    sets_to_suggest: &[(String, HoldingsSet)],
    traces: bool,
) -> Vec<Preview> {
    let Mapping { rules, enrichment, facts, .. } = mapping;
    let (mut previews, mut kept, mut drafts) = (Vec::new(), Vec::new(), Vec::new());
    for mut sample in samples {
        let mut preview = Preview {
            id: None,
            position: sample.position.take(),
            state: PreviewState::Deleted,
            reason: None,
            warnings: std::mem::take(&mut sample.warnings),
            edited: None,
            pnx: Pnx::default(),
            holdings: Vec::new(),
            headings: Vec::new(),
            suggested_holdings: None,
            trace: None,
            original: traces.then(|| super::show::original_text(&sample.raw)),
        };
        match read(mapping, &mut sample, &mut preview.warnings) {
            Ok(Some(draft)) => {
                drafts.push(draft);
                kept.push((previews.len(), sample.raw));
            }
            Ok(None) => {}
            Err(reason) => (preview.state, preview.reason) = (PreviewState::Failed, Some(reason)),
        }
        preview.id = sample.id.map(|id| RecordId::new(&facts.source, &id));
        previews.push(preview);
    }
    let origins = Vec::from_iter(kept.iter().map(|(_, raw)| (raw, mapping)));
    drafts.iter_mut().for_each(|draft| mapping.check(draft));
    holdings::gather(&mut drafts, &origins, lookups);
    let mut controls = authorities::control(&mut drafts, &origins, lookups);
    enrichment.iter().for_each(|set| set.before_mapping(&mut drafts, facts, lookups));
    for (draft, (position, raw)) in
        drafts.iter_mut().zip(&kept).filter(|(draft, _)| draft.is_mapped())
    {
        let subject = RuleInput {
            record: &draft.record,
            raw: Some(raw),
            pipe: facts,
            source_id: &draft.source_id,
        };
        previews[*position].trace = traces.then(|| rules.trace(subject));
        match rules.normalize(subject, &mut draft.warnings) {
            Ok(pnx) => draft.pnx = pnx,
            Err(reason) => draft.failure = Some(reason.into()),
        }
    }
    let for_trace = |drafts: &[Draft]| {
        Vec::from_iter(drafts.iter().filter(|_| traces).map(|draft| draft.pnx.clone()))
    };
    let unenriched = for_trace(&drafts);
    enrichment.iter().for_each(|set| set.after_mapping(&mut drafts, facts, lookups));
    let enriched_pnx = for_trace(&drafts);
    authorities::publish(&mut drafts, &controls);
    let controlled_pnx = for_trace(&drafts);
    holdings::publish(&mut drafts, &origins);
    for (number, (mut draft, (position, raw))) in drafts.into_iter().zip(kept).enumerate() {
        let preview = &mut previews[position];
        let subject = RuleInput {
            record: &draft.record,
            raw: Some(&raw),
            pipe: facts,
            source_id: &draft.source_id,
        };
        preview.state = match &draft.failure {
            Some(_) => PreviewState::Failed,
            None if draft.is_holdings => PreviewState::Holdings,
            None if draft.is_suppressed => PreviewState::Suppressed,
            None if draft.is_authority => PreviewState::Authority,
            None => PreviewState::Live,
        };
        if let (Some(trace), Some(before)) = (&mut preview.trace, unenriched.get(number)) {
            let (after, controlled) = (&enriched_pnx[number], &controlled_pnx[number]);
            trace.extend(changed_by("the enrichment set", "enriched", before, after));
            trace.extend(changed_by("authority control", "authorities", after, controlled));
            trace.extend(changed_by("the holdings set", "holdings", controlled, &draft.pnx));
        }
        let fitting = sets_to_suggest.iter().find(|(_, set)| set.fits(subject));
        preview.suggested_holdings = fitting.map(|(name, _)| name.clone());
        preview.holdings = draft.holdings;
        preview.headings = controls[number].take().map(Control::into_headings).unwrap_or_default();
        if let (SourceRecord::Marc(marc), true) =
            (&draft.record, draft.edited || !draft.trimmed.is_empty())
        {
            preview.edited = Some(formats::write_mrk(marc));
        }
        preview.warnings.0.append(&mut draft.warnings.0);
        (preview.reason, preview.pnx) = (draft.failure.map(String::from), draft.pnx);
    }
    previews
}

/// Parses, edits and identifies. A deletion gives no draft.
fn read(
    mapping: &Mapping,
    sample: &mut Sample,
    warnings: &mut Warnings,
) -> Result<Option<Draft>, String> {
    if let Some(envelope) = sample.raw.envelope.as_ref().filter(|envelope| envelope.deleted) {
        sample.id.clone_from(&envelope.identifier);
        return Ok(None);
    }
    let mut record =
        sample.record.take().unwrap_or_else(|| Ok(formats::parse(&sample.raw, warnings)?))?;
    let edited = mapping.rules.edit(&mut record, &mapping.facts, warnings);
    let source_id = sample
        .id
        .clone()
        .map_or_else(|| identify(mapping, &record, &sample.raw).map_err(String::from), Ok);
    // Rules for another kind of record find no id, so report that as the cause.
    let source_id =
        source_id.or_else(|reason| mapping.rules.check_kind(&record).and(Err(reason)))?;
    let (raw, pipe) = (Some(&sample.raw), &mapping.facts);
    let subject = RuleInput { record: &record, raw, pipe, source_id: &source_id };
    let is_deleted = sample.id.is_none() && mapping.deletes(subject);
    sample.id = Some(source_id.clone());
    Ok((!is_deleted).then(|| Draft::new(record, source_id, edited)))
}

/// A line for each field that a step after the rules changed.
fn changed_by(rule: &str, action: &'static str, before: &Pnx, after: &Pnx) -> Vec<TraceLine> {
    let line = |field: &str| TraceLine {
        field: field.into(),
        rule: rule.into(),
        action,
        values: after.get(field).map(str::to_owned).collect(),
        ..TraceLine::default()
    };
    before.changes(after).into_iter().map(|(name, _)| line(name)).collect()
}
