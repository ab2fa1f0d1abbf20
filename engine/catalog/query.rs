//! Looks through the stored source records, by any path and condition.

use std::ops::ControlFlow;

use anyhow::{Result, anyhow};
use foldhash::HashMap;
use rayon::prelude::*;
use serde::Serialize;

use super::status::stored_sources;
use crate::{
    formats,
    model::{Mistake, Mistakes, Place, RecordId, SourceCode, Warnings, yaml::Node},
    publish::source_record,
    rules::{Condition, PipeInfo, Rule, RuleInput},
    site::Site,
    store::Store,
};

const PAGE: i64 = 2000;

pub struct Query {
    /// Empty means every source whose kind of record the paths apply to.
    pub sources: Vec<String>,
    /// Paths, or rules in YAML.
    pub paths: Vec<String>,
    /// Conditions in YAML, which must all hold.
    pub conditions: Vec<String>,
    /// Reads MARC as edits and enrichment left it.
    pub edited: bool,
}

pub struct MatchingRecord {
    pub id: RecordId,
    /// The values at each path.
    pub values: Vec<Vec<String>>,
}

#[derive(Serialize)]
pub struct ValueCount {
    pub path: String,
    pub value: String,
    pub records: u64,
}

struct SourceQuery {
    source: SourceCode,
    facts: PipeInfo,
    rules: Vec<Rule>,
    conditions: Vec<Condition>,
}

/// A query that is ready to run.
pub struct CompiledQuery<'a> {
    pub query: &'a Query,
    /// The sources that the query doesn't fit, each with the reason.
    pub left_out: Vec<(SourceCode, Mistakes)>,
    sources: Vec<SourceQuery>,
    store: Store,
}

impl CompiledQuery<'_> {
    /// Calls `take` with each live or suppressed record that meets the conditions, in order of id.
    pub fn each_match(
        &mut self,
        mut take: impl FnMut(MatchingRecord) -> Result<ControlFlow<()>>,
    ) -> Result<()> {
        for compiled in &self.sources {
            let mut after = String::new();
            while let Some(matches) =
                compiled.next_page(&mut after, self.query.edited, &mut self.store)?
            {
                for found in matches {
                    if take(found)?.is_break() {
                        return Ok(());
                    }
                }
            }
        }
        Ok(())
    }

    /// For each path, its values with the number of records that have each, commonest first.
    pub fn value_counts(&mut self) -> Result<Vec<Vec<ValueCount>>> {
        let mut counts = vec![HashMap::<String, u64>::default(); self.query.paths.len()];
        self.each_match(|found| {
            for (counts, values) in counts.iter_mut().zip(found.values) {
                values.into_iter().for_each(|value| *counts.entry(value).or_default() += 1);
            }
            Ok(ControlFlow::Continue(()))
        })?;
        let sorted = counts.into_iter().zip(&self.query.paths).map(|(counts, path)| {
            let mut counts =
                Vec::from_iter(counts.into_iter().map(|(value, records)| ValueCount {
                    path: path.clone(),
                    value,
                    records,
                }));
            counts.sort_unstable_by(|a, b| {
                b.records.cmp(&a.records).then_with(|| a.value.cmp(&b.value))
            });
            counts
        });
        Ok(sorted.collect())
    }
}

impl Query {
    pub fn compile(&self, site: &Site) -> Result<CompiledQuery<'_>> {
        let mut store = site.store()?;
        let mut sources = stored_sources(&mut store)?;
        if let Some(unknown) =
            self.sources.iter().find(|name| !sources.iter().any(|source| **source == ***name))
        {
            return Err(Mistake::unknown(
                "source",
                unknown,
                sources.iter().map(|source| &**source),
            )
            .into());
        }
        if sources.is_empty() {
            return Err(Mistake::new("the catalog has no records yet")
                .fix("run a pipe first")
                .into());
        }
        sources.retain(|source| {
            self.sources.is_empty() || self.sources.iter().any(|name| **source == **name)
        });
        let mut search =
            CompiledQuery { query: self, left_out: Vec::new(), sources: Vec::new(), store };
        for source in sources {
            match self.compile_for(source.clone(), site) {
                Ok(compiled) => search.sources.push(compiled),
                Err(mistakes) => search.left_out.push((source, mistakes)),
            }
        }
        let must_all_fit = search.sources.is_empty() || !self.sources.is_empty();
        match search.left_out.first() {
            Some((_, mistakes)) if must_all_fit => Err(mistakes.clone().into()),
            _ => Ok(search),
        }
    }

    fn compile_for(&self, source: SourceCode, site: &Site) -> Result<SourceQuery, Mistakes> {
        let Some((name, _)) = site
            .pipes_of(&source)
            .into_iter()
            .find(|(_, settings)| settings.normalization.is_some())
        else {
            return Err(Mistake::new(format!(
                "no pipe says what kind of records the source {source} has"
            ))
            .into());
        };
        let pipe = site.pipe(&name)?;
        let (mapping, files) = (pipe.mapping()?, site.files());
        let reads = mapping.rules.reads();
        let rule = |text: &String| match text.trim_start().starts_with(['{', '[']) {
            true => Rule::after_mapping(&Node::parse("the rule", text.as_bytes())?, reads, &files),
            false => {
                Rule::after_mapping(&Node::from_text(text, Place::whole("the path")), reads, &files)
            }
        };
        let condition = |text: &String| {
            Condition::after_mapping(&Node::parse("--when", text.as_bytes())?, reads, &files)
        };
        Ok(SourceQuery {
            source,
            facts: mapping.facts.clone(),
            rules: self.paths.iter().map(rule).collect::<Result<_, _>>()?,
            conditions: self.conditions.iter().map(condition).collect::<Result<_, _>>()?,
        })
    }
}

impl SourceQuery {
    /// The matches in the page after the given id, which moves on. `None` at the end.
    fn next_page(
        &self,
        after: &mut String,
        edited: bool,
        store: &mut Store,
    ) -> Result<Option<Vec<MatchingRecord>>> {
        let page = store.records_after(&self.source, after, PAGE)?;
        let Some(last) = page.last() else { return Ok(None) };
        *after = last.id.source_id().to_owned();
        let keys = Vec::from_iter(
            page.iter().filter(|record| record.state.is_present()).map(|record| record.key),
        );
        let (sources, results, unpacker) =
            (store.sources(&keys)?, store.results(&keys)?, store.unpacker()?);
        let stored = page.into_par_iter().filter_map(|record| {
            Some((sources.get(&record.key)?, results.get(&record.key)?, record.id))
        });
        let matches = stored.map(|(source, result, id)| {
            let (raw, pnx) = (source.raw(&unpacker)?, result.pnx(&unpacker)?);
            let record = match edited {
                true => source_record(source, Some(result), &unpacker)?,
                false => formats::parse(&raw, &mut Warnings::default())
                    .map_err(|cause| anyhow!("{id} can't be read: {cause}"))?,
            };
            let subject = RuleInput {
                record: &record,
                raw: Some(&raw),
                pipe: &self.facts,
                source_id: id.source_id(),
            };
            if !self.conditions.iter().all(|condition| condition.holds(subject, Some(&pnx))) {
                return Ok(None);
            }
            let values = self
                .rules
                .iter()
                .map(|rule| rule.values_with(subject, Some(&pnx), "", &mut Warnings::default()))
                .collect();
            Ok(Some(MatchingRecord { id, values }))
        });
        matches.filter_map(Result::transpose).collect::<Result<_>>().map(Some)
    }
}
