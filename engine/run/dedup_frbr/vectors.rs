//! Loads each record's match vector as of the last dedup or FRBR pass.

use std::collections::BTreeMap;

use anyhow::Result;
use foldhash::HashMap;
use rayon::prelude::*;

use super::index::KeyIndex;
use crate::{
    matching::{Matching, Values},
    model::{Level, RecordId, RecordKey},
    store::{Store, StoredVector},
};

/// How many vectors, and how many records' values, are kept to save reading them again.
pub(super) const KEPT: usize = if cfg!(test) { 10 } else { 120_000 };
pub(super) const READ_AT_ONCE: usize = if cfg!(test) { 3 } else { 4000 };

type RecordValues = (RecordKey, (RecordId, Values));

pub(super) struct Vectors<'a> {
    level: Level,
    /// The changed records that this step processes, sorted. Other changes stay queued.
    in_step: &'a [RecordKey],
    kept: HashMap<RecordKey, StoredVector>,
    values: HashMap<RecordKey, (RecordId, Values)>,
}

impl<'a> Vectors<'a> {
    pub fn new(level: Level, in_step: &'a [RecordKey]) -> Self {
        Self { level, in_step, kept: HashMap::default(), values: HashMap::default() }
    }

    pub fn is_in_step(&self, key: RecordKey) -> bool {
        self.in_step.binary_search(&key).is_ok()
    }

    /// Leaves out the records that are gone, take no part, or are new and still wait.
    pub fn fetch(&self, store: &mut Store, keys: &[RecordKey]) -> Result<Vec<StoredVector>> {
        let others: Vec<RecordKey> =
            keys.iter().copied().filter(|&key| !self.is_in_step(key)).collect();
        let mut waiting: HashMap<_, _> =
            store.previous_vectors(self.level, &others)?.into_iter().collect();
        let vectors = store.vectors(keys)?.into_iter().filter(|v| v.takes_part_in(self.level));
        let seen = vectors.filter_map(|latest| match waiting.remove(&latest.key) {
            None => Some(latest),
            Some(previous) => previous.map(|vector| StoredVector { vector, ..latest }),
        });
        Ok(seen.collect())
    }

    /// Keeps vectors that may be compared soon.
    pub fn keep(&mut self, vectors: Vec<StoredVector>) {
        if self.level == Level::Dedup && self.kept.len() < KEPT {
            let unread = vectors.into_iter().filter(|it| !self.values.contains_key(&it.key));
            self.kept.extend(unread.map(|vector| (vector.key, vector)));
        }
    }

    /// Makes these records' values ready for [`Vectors::values`].
    pub fn read_values(
        &mut self,
        store: &mut Store,
        matching: &Matching,
        index: &mut KeyIndex,
        mut keys: Vec<RecordKey>,
    ) -> Result<()> {
        keys.par_sort_unstable();
        keys.dedup();
        if self.values.len() > KEPT {
            self.values.retain(|key, _| keys.binary_search(key).is_ok());
        }
        keys.retain(|key| !self.values.contains_key(key));
        let mut vectors = Vec::with_capacity(keys.len());
        keys.retain(|key| self.kept.remove(key).map(|vector| vectors.push(vector)).is_none());
        // One chunk's values are made while the next is read.
        for next in keys.chunks(READ_AT_ONCE).chain([&[][..]]) {
            let mut made = Vec::new();
            let next = rayon::in_place_scope(|scope| {
                scope.spawn(|_| made = values_of(vectors.par_iter(), matching));
                self.fetch(store, next)
            })?;
            vectors = next;
            self.add_values(store, matching, index, made)?;
        }
        Ok(())
    }

    pub fn add_values(
        &mut self,
        store: &mut Store,
        matching: &Matching,
        index: &mut KeyIndex,
        mut made: Vec<RecordValues>,
    ) -> Result<()> {
        index.note_families(store, matching, made.iter_mut().map(|(_, (_, it))| it).collect())?;
        self.values.extend(made);
        Ok(())
    }

    /// Frees the values that are not expected to be compared again.
    pub fn forget_values(&mut self, is_wanted: impl Fn(&RecordKey) -> bool) {
        let unwanted = Vec::from_iter(self.values.extract_if(|key, _| !is_wanted(key)));
        rayon::spawn(|| drop(unwanted));
    }

    pub fn values(&self, key: RecordKey) -> Option<(&RecordId, &Values)> {
        self.values.get(&key).map(|(id, values)| (id, values))
    }
}

pub(super) fn values_of<'a>(
    vectors: impl ParallelIterator<Item = &'a StoredVector>,
    matching: &Matching,
) -> Vec<RecordValues> {
    vectors.map(|it| (it.key, (it.id.clone(), matching.values(&it.vector)))).collect()
}

/// The keys of those of the records that are stored.
pub fn keys_of<'a>(
    store: &mut Store,
    ids: impl IntoIterator<Item = &'a RecordId>,
) -> Result<Vec<RecordKey>> {
    let mut by_source: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for id in ids {
        by_source.entry(id.source()).or_default().push(id.source_id());
    }
    let mut keys = Vec::new();
    for (source, ids) in by_source {
        keys.extend(store.records_by_id(source, &ids)?.iter().map(|record| record.key));
    }
    Ok(keys)
}
