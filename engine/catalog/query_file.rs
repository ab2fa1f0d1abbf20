//! Runs a query on files, which need no site or pipe.

use std::ops::ControlFlow;

use anyhow::{Result, bail};
use rayon::prelude::*;

use super::{
    inspect::{Incoming, Input, Item},
    query::{CompiledRules, MatchingRecord, Query},
};
use crate::{
    formats,
    model::{Mistakes, Reason, Warnings},
    record::Pnx,
    rules::{PipeInfo, RuleInput},
    run::identify,
    site::Site,
};

pub struct FileQuery<'a> {
    site: &'a Site,
    input: Input,
    rules: CompiledRules,
    edited: bool,
    /// How many records could not be read, and so are in no answer.
    pub unreadable: u64,
}

impl<'a> FileQuery<'a> {
    pub fn new(query: &Query, site: &'a Site, input: Input) -> Result<Self, Mistakes> {
        let rules = query.rules(input.reading.reads, site)?;
        Ok(Self { site, input, rules, edited: query.edited, unreadable: 0 })
    }

    /// In the order of the files.
    pub fn each_match(
        &mut self,
        mut take: impl FnMut(MatchingRecord) -> Result<ControlFlow<()>>,
    ) -> Result<()> {
        let mut unreadable = 0;
        self.input.each_batch(self.site, |items| {
            let look = |item: &Item| match item {
                Item::Record(incoming) => self.look_at(incoming),
                _ => Ok(None),
            };
            let found: Vec<_> = items.par_iter().map(look).collect();
            for (item, found) in items.iter().zip(found) {
                if let Item::Damage(name, cause) = item {
                    bail!("{name}: {cause}");
                }
                unreadable += u64::from(found.is_err());
                if let Ok(Some(found)) = found
                    && take(found)?.is_break()
                {
                    return Ok(ControlFlow::Break(()));
                }
            }
            Ok(ControlFlow::Continue(()))
        })?;
        self.unreadable = unreadable;
        Ok(())
    }

    fn look_at(&self, incoming: &Incoming) -> Result<Option<MatchingRecord>, Reason> {
        let (Incoming { raw, whereabouts, broken }, ignored) = (incoming, &mut Warnings::default());
        if raw.envelope.as_ref().is_some_and(|envelope| envelope.deleted) {
            return Ok(None);
        }
        let mut record = broken.clone().map_or_else(|| formats::parse(raw, ignored), Err)?;
        let (mapping, no_pipe) = (self.input.reading.mapping.as_ref(), PipeInfo::default());
        let pipe = mapping.map_or(&no_pipe, |mapping| &mapping.facts);
        let (mut id, mut pnx) = (None, Pnx::default());
        if let Some(mapping) = mapping {
            let mut edited = record.clone();
            mapping.rules.edit(&mut edited, pipe, ignored);
            id = identify(mapping, &edited, raw).ok();
            let source_id = id.as_deref().unwrap_or_default();
            let subject = RuleInput { record: &edited, raw: Some(raw), pipe, source_id };
            pnx = mapping.rules.normalize(subject, ignored).unwrap_or_default();
            if self.edited {
                record = edited;
            } else {
                mapping.rules.rename_elements(&mut record);
            }
        }
        let source_id = id.as_deref().unwrap_or_default();
        let values =
            self.rules.values(RuleInput { record: &record, raw: Some(raw), pipe, source_id }, &pnx);
        let id = id.unwrap_or_else(|| whereabouts.to_string());
        Ok(values.map(|values| MatchingRecord { id, values }))
    }
}
