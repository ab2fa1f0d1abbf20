//! Looks through source records, stored or in files, by any path and condition.

use std::{ops::ControlFlow, sync::Arc};

use anyhow::{Result, anyhow};
use foldhash::HashMap;
use rayon::prelude::*;
use serde::Serialize;

use super::{inspect::Input, query_file::FileQuery, status::stored_sources};
use crate::{
    formats,
    model::{Mistake, Mistakes, Place, SourceCode, Warnings, yaml::Node},
    publish::source_record,
    record::Pnx,
    rules::{Condition, PipeInfo, Reads, Rule, RuleInput, RuleSet},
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
    /// In a file, a record with no id is known by its place.
    pub id: String,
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
    set: Arc<RuleSet>,
    rules: CompiledRules,
}

/// A query's paths and conditions, for one kind of record.
pub(super) struct CompiledRules {
    paths: Vec<Rule>,
    conditions: Vec<Condition>,
}

enum Records<'a> {
    Stored(Vec<SourceQuery>, Box<Store>),
    Files(Box<FileQuery<'a>>),
}

impl CompiledRules {
    /// The values at each path, if the record meets the conditions.
    pub fn values(&self, subject: RuleInput, pnx: &Pnx) -> Option<Vec<Vec<String>>> {
        let values =
            |rule: &Rule| rule.values_with(subject, Some(pnx), "", &mut Warnings::default());
        let is_match = self.conditions.iter().all(|condition| condition.holds(subject, Some(pnx)));
        is_match.then(|| self.paths.iter().map(values).collect())
    }
}

/// A query that is ready to run.
pub struct CompiledQuery<'a> {
    pub query: &'a Query,
    /// The sources that the query doesn't fit, each with the reason.
    pub left_out: Vec<(SourceCode, Mistakes)>,
    records: Records<'a>,
}

impl CompiledQuery<'_> {
    /// Calls `take` with each live or suppressed record that meets the conditions, in order of id.
    pub fn each_match(
        &mut self,
        mut take: impl FnMut(MatchingRecord) -> Result<ControlFlow<()>>,
    ) -> Result<()> {
        let (sources, store) = match &mut self.records {
            Records::Stored(sources, store) => (sources, store),
            Records::Files(files) => return files.each_match(take),
        };
        for compiled in sources {
            let mut after = String::new();
            while let Some(matches) = compiled.next_page(&mut after, self.query.edited, store)? {
                for found in matches {
                    if take(found)?.is_break() {
                        return Ok(());
                    }
                }
            }
        }
        Ok(())
    }

    /// The records of the files that could not be read.
    pub fn unreadable(&self) -> u64 {
        if let Records::Files(files) = &self.records { files.unreadable } else { 0 }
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
    pub fn compile_for_files<'a>(
        &'a self,
        site: &'a Site,
        input: Input,
    ) -> Result<CompiledQuery<'a>> {
        let records = Records::Files(Box::new(FileQuery::new(self, site, input)?));
        Ok(CompiledQuery { query: self, left_out: Vec::new(), records })
    }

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
        let (mut fitting, mut left_out) = (Vec::new(), Vec::new());
        for source in sources {
            match self.compile_for(source.clone(), site) {
                Ok(compiled) => fitting.push(compiled),
                Err(mistakes) => left_out.push((source, mistakes)),
            }
        }
        let must_all_fit = fitting.is_empty() || !self.sources.is_empty();
        let records = Records::Stored(fitting, Box::new(store));
        match left_out.first() {
            Some((_, mistakes)) if must_all_fit => Err(mistakes.clone().into()),
            _ => Ok(CompiledQuery { query: self, left_out, records }),
        }
    }

    fn compile_for(&self, source: SourceCode, site: &Site) -> Result<SourceQuery, Mistakes> {
        let pipe = site.pipe_with_rules(&source)?;
        let mapping = pipe.mapping()?;
        let rules = self.rules(mapping.rules.reads(), site)?;
        Ok(SourceQuery { source, facts: mapping.facts.clone(), set: mapping.rules.clone(), rules })
    }

    pub(super) fn rules(&self, reads: Reads, site: &Site) -> Result<CompiledRules, Mistakes> {
        let files = site.files();
        let rule = |text: &String| match text.trim_start().starts_with(['{', '[']) {
            true => Rule::after_mapping(&Node::parse("the rule", text.as_bytes())?, reads, &files),
            false => {
                Rule::after_mapping(&Node::from_text(text, Place::whole("the path")), reads, &files)
            }
        };
        let condition = |text: &String| {
            Condition::after_mapping(&Node::parse("--when", text.as_bytes())?, reads, &files)
        };
        Ok(CompiledRules {
            paths: self.paths.iter().map(rule).collect::<Result<_, _>>()?,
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
            let mut record = match edited {
                true => source_record(source, result.edited.as_ref(), &unpacker)?,
                false => formats::parse(&raw, &mut Warnings::default())
                    .map_err(|cause| anyhow!("{id} can't be read: {cause}"))?,
            };
            self.set.rename_elements(&mut record);
            let subject = RuleInput {
                record: &record,
                raw: Some(&raw),
                pipe: &self.facts,
                source_id: id.source_id(),
            };
            let values = self.rules.values(subject, &pnx);
            Ok(values.map(|values| MatchingRecord { id: id.to_string(), values }))
        });
        matches.filter_map(Result::transpose).collect::<Result<_>>().map(Some)
    }
}
