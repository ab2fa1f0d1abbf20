//! Looks for records in the catalog, with the keys and points that dedup uses.

use std::{collections::BTreeMap, sync::Arc};

use anyhow::Result;
use foldhash::HashMap;
use rayon::prelude::*;

use super::{
    Input,
    examine::Examined,
    input::Origin,
    report::{InCatalog, ValueCount},
};
use crate::{
    catalog::status::stored_sources,
    matching::{MatchVector, Matching},
    model::{Level, RecordKey, SourceCode},
    run::dedup_frbr::KeyIndex,
    site::Site,
    store::Store,
};

pub struct CatalogSearch<'a> {
    store: &'a mut Store,
    matching: Arc<Matching>,
    index: KeyIndex,
    /// A stored source is compared with the other sources.
    own_source: Option<&'a SourceCode>,
    /// The source that the records would be loaded into.
    target: Option<&'a str>,
    by_source: BTreeMap<String, u64>,
    found: InCatalog,
}

impl<'a> CatalogSearch<'a> {
    /// `None` if there is nothing to compare with, or no rule set to say what to compare.
    pub fn new(site: &Site, input: &'a Input, store: &'a mut Store) -> Result<Option<Self>> {
        let own_source = match &input.origin {
            Origin::Source(source) => Some(source),
            Origin::Files(_) => None,
        };
        let has_others = stored_sources(store)?.iter().any(|source| Some(source) != own_source);
        let Some(mapping) = input.reading.mapping.as_ref().filter(|_| has_others) else {
            return Ok(None);
        };
        let has_target = input.reading.is_of_pipe && own_source.is_none();
        Ok(Some(Self {
            store,
            matching: site.matching()?,
            index: KeyIndex::stored(Level::Dedup),
            own_source,
            target: has_target.then_some(mapping.facts.source.as_str()),
            by_source: BTreeMap::new(),
            found: InCatalog {
                same_id: has_target.then_some(0),
                is_of_other_sources: own_source.is_some(),
                ..InCatalog::default()
            },
        }))
    }

    pub fn look_for(&mut self, batch: &[Examined]) -> Result<()> {
        self.look_for_ids(batch)?;
        let (matching, index) = (&*self.matching, &mut self.index);
        let vectors = Vec::from_iter(batch.iter().filter_map(|record| record.vector.as_ref()));
        self.found.compared += vectors.len() as u64;
        let keys: Vec<_> =
            vectors.par_iter().map(|vector| matching.keys(Level::Dedup, &vector.0)).collect();
        index.load(self.store, keys.iter().flat_map(|keys| keys.indexed()))?;
        let mut candidates: Vec<(&MatchVector, Vec<RecordKey>)> = Vec::new();
        for (vector, keys) in vectors.into_iter().zip(&keys) {
            let blocks = keys.keys.iter().map(|key| (index.block(*key), *key));
            let usable =
                blocks.filter(|(block, key)| block.len() <= matching.limit(Level::Dedup, *key));
            let mut others =
                Vec::from_iter(usable.flat_map(|(block, _)| block).map(|it| it.record));
            others.sort_unstable();
            others.dedup();
            candidates.extend((!others.is_empty()).then_some((vector, others)));
        }
        let mut wanted = Vec::from_iter(candidates.iter().flat_map(|(_, others)| others).copied());
        wanted.sort_unstable();
        wanted.dedup();
        let mut stored = self.store.vectors(&wanted)?;
        stored.retain(|other| self.own_source.is_none_or(|own| **own != *other.id.source()));
        let mut theirs: Vec<_> = stored.par_iter().map(|it| matching.values(&it.vector)).collect();
        let mut ours: Vec<_> =
            candidates.par_iter().map(|(it, _)| matching.values(&it.0)).collect();
        index.note_families(self.store, matching, theirs.iter_mut().chain(&mut ours).collect())?;
        let by_key: HashMap<_, _> = stored
            .iter()
            .zip(&theirs)
            .map(|(it, values)| (it.key, (it.id.source(), values)))
            .collect();
        let matches = candidates.par_iter().zip(&ours).map(|((_, others), ours)| {
            let mut sources = Vec::new();
            for (source, theirs) in others.iter().filter_map(|key| by_key.get(key)) {
                if !sources.contains(source)
                    && matching.points(ours, theirs, matching.threshold).is_some()
                {
                    sources.push(*source);
                }
            }
            sources
        });
        for sources in matches.collect::<Vec<_>>() {
            self.found.found += u64::from(!sources.is_empty());
            sources.into_iter().for_each(|it| *self.by_source.entry(it.into()).or_default() += 1);
        }
        Ok(())
    }

    fn look_for_ids(&mut self, batch: &[Examined]) -> Result<()> {
        let Some((source, count)) = self.target.zip(self.found.same_id.as_mut()) else {
            return Ok(());
        };
        let ids = Vec::from_iter(batch.iter().filter_map(|it| it.id.as_ref()?.as_deref().ok()));
        let stored = self.store.records_by_id(source, &ids)?;
        let present = stored.iter().filter(|record| record.state.is_present());
        let present = foldhash::HashSet::from_iter(present.map(|record| record.id.source_id()));
        *count += ids.iter().filter(|id| present.contains(**id)).count() as u64;
        Ok(())
    }

    pub fn finish(self) -> InCatalog {
        let counts = self.by_source.into_iter();
        let mut sources =
            Vec::from_iter(counts.map(|(value, records)| ValueCount { value, records }));
        sources.sort_by_key(|source| std::cmp::Reverse(source.records));
        InCatalog { sources, ..self.found }
    }
}
