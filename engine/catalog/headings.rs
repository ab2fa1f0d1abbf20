//! Reports a source's headings by what authority control made of them, the most frequent first.

use std::{cmp::Reverse, collections::BTreeMap, io::Write};

use anyhow::Result;
use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use serde::Serialize;
use strum::VariantArray;

pub use crate::authority::{CheckedHeading, HeadingKind, HeadingStatus};
use crate::{
    enrich::Draft,
    model::{Mistake, RecordId, SourceCode, Warnings, spreadsheet},
    publish::source_record,
    record::fold::fold,
    run::{SiteLookups, authorities::control_headings},
    site::{Mapping, Pipe, Site},
    store::{RecordState, Store, StoredRecord},
};

const EXAMPLES: usize = 3;
const RECORDS_PER_THREAD: usize = 250;

#[derive(Clone)]
pub struct Filter {
    /// Without one, the headings that need a cataloguer: the unmatched and the ambiguous.
    pub status: Option<HeadingStatus>,
    pub kind: Option<HeadingKind>,
    pub vocabulary: Option<String>,
}

#[derive(Serialize)]
pub struct HeadingReport {
    pub source: SourceCode,
    /// For each status, how many headings of the chosen kind and vocabulary have it. A heading
    /// counts once for each record that has it.
    pub totals: BTreeMap<HeadingStatus, u64>,
    pub headings: Vec<HeadingLine>,
}

#[derive(Serialize)]
pub struct HeadingLine {
    /// The number of live records that have it.
    pub records: u64,
    #[serde(flatten)]
    pub checked: CheckedHeading,
    pub examples: Vec<RecordId>,
}

/// Whether any of the source's pipes has `authorities`.
pub fn is_controlled(site: &Site, source: &SourceCode) -> bool {
    site.pipes_of(source).iter().any(|(_, settings)| !settings.authorities.is_empty())
}

impl HeadingReport {
    /// Checks the source's live records against the authority records as they are now.
    pub fn of(
        site: &Site,
        source: &SourceCode,
        filter: &Filter,
        store: &mut Store,
    ) -> Result<Self> {
        if !is_controlled(site, source) {
            let mistake = Mistake::new(format!("no pipe of the source {source} has `authorities`"));
            return Err(mistake.fix("add a line such as `authorities: lc` to its pipe").into());
        }
        let pipes = site.pipes_of(source).into_iter().map(|(name, _)| site.pipe(&name));
        let pipes = pipes.collect::<Result<Vec<_>, _>>()?;
        let lookups = SiteLookups::new(&site.root, store)?;
        let mut totals = BTreeMap::from_iter(HeadingStatus::VARIANTS.iter().map(|it| (*it, 0)));
        let mut lines = HashMap::default();
        store.each_page_by_id(source, |store, page| {
            for (id, headings) in check(page, &pipes, &lookups, store)? {
                let mut seen = HashSet::default();
                for checked in headings.into_iter().filter(|it| filter.covers(it)) {
                    // A `$0` may lead the same words to different records.
                    let meant = Vec::from_iter(checked.authorities.iter().map(|it| it.id.clone()));
                    let words = (fold(&checked.heading), checked.vocabulary.clone());
                    let key = (checked.status, checked.kind, words, meant);
                    if !seen.insert(key.clone()) {
                        continue;
                    }
                    *totals.entry(checked.status).or_default() += 1;
                    if filter.lists(checked.status) {
                        let new = HeadingLine { records: 0, checked, examples: Vec::new() };
                        let line = lines.entry(key).or_insert(new);
                        line.records += 1;
                        line.examples.extend((line.examples.len() < EXAMPLES).then(|| id.clone()));
                    }
                }
            }
            Ok(())
        })?;
        let mut lines = Vec::from_iter(lines);
        lines.sort_unstable_by(|(a, one), (b, other)| {
            (Reverse(one.records), a).cmp(&(Reverse(other.records), b))
        });
        let headings = lines.into_iter().map(|(_, line)| line).collect();
        Ok(Self { source: source.clone(), totals, headings })
    }

    pub fn write_csv(&self, out: &mut dyn Write) -> Result<()> {
        writeln!(out, "records,status,kind,vocabulary,heading,authorized,authority_ids,examples")?;
        for HeadingLine { records, checked, examples } in &self.headings {
            let cells = [
                records.to_string(),
                checked.status.to_string(),
                checked.kind.to_string(),
                checked.vocabulary.clone().unwrap_or_default(),
                checked.heading.clone(),
                checked.authorized_forms(),
                Vec::from_iter(checked.authorities.iter().map(|it| it.id.as_str())).join(" | "),
                Vec::from_iter(examples.iter().map(RecordId::as_str)).join(" | "),
            ];
            let mut row = Vec::new();
            spreadsheet::write_row(&mut row, cells)?;
            out.write_all(&row)?;
        }
        Ok(out.flush()?)
    }
}

impl Filter {
    fn covers(&self, checked: &CheckedHeading) -> bool {
        let own = checked.vocabulary.as_deref().unwrap_or_default();
        self.kind.is_none_or(|kind| kind == checked.kind)
            && self.vocabulary.as_ref().is_none_or(|code| code.trim().eq_ignore_ascii_case(own))
    }

    fn lists(&self, status: HeadingStatus) -> bool {
        let needs_work = matches!(status, HeadingStatus::Unmatched | HeadingStatus::Ambiguous);
        self.status.map_or(needs_work, |chosen| chosen == status)
    }
}

/// The headings of the page's live records, as their edits leave them.
fn check(
    mut page: Vec<StoredRecord>,
    pipes: &[Pipe],
    lookups: &SiteLookups,
    store: &mut Store,
) -> Result<Vec<(RecordId, Vec<CheckedHeading>)>> {
    page.retain(|record| record.state == RecordState::Live);
    let sources = store.sources(&Vec::from_iter(page.iter().map(|record| record.key)))?;
    let unpacker = store.unpacker()?;
    let mapping_of = |record: &StoredRecord| -> Option<&Mapping> {
        let own = pipes.iter().filter(|pipe| pipe.name == record.pipe);
        own.chain(pipes).find_map(|pipe| pipe.mapping.as_ref())
    };
    let chunks = page.par_chunks(RECORDS_PER_THREAD).map(|chunk| {
        let (mut ids, mut drafts, mut mappings) = (Vec::new(), Vec::new(), Vec::new());
        for stored in chunk {
            let Some((source, mapping)) = sources.get(&stored.key).zip(mapping_of(stored)) else {
                continue;
            };
            let mut record = source_record(source, None, &unpacker)?;
            mapping.rules.edit(&mut record, &mapping.facts, &mut Warnings::default());
            ids.push(stored.id.clone());
            drafts.push(Draft::new(record, stored.id.source_id().to_owned(), false));
            mappings.push(mapping);
        }
        let controls = ids.into_iter().zip(control_headings(&mut drafts, &mappings, lookups)?);
        Ok(Vec::from_iter(controls.filter_map(|(id, it)| Some((id, it?.into_headings())))))
    });
    Ok(chunks.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
}
