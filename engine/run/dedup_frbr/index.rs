//! The part of the key index that a run has read, with its changes.

use std::collections::BTreeMap;

use anyhow::Result;
use rayon::prelude::*;

use super::shard::{Entries, LoadedShard, OverLimit, bit};
use crate::{
    matching::{Families, FamilyKey, KeyKind, KeyKinds, Keys, MatchKey, Matching, Values},
    model::{Level, RecordKey},
    store::{IndexState, KeyEntry, SHARDS_AT_ONCE, Shard, Sharding, Store},
};

pub struct KeyIndex {
    pub(super) level: Level,
    /// The store's, as of the first read.
    sharding: Sharding,
    /// Empty until then.
    shards: Vec<Option<LoadedShard>>,
    /// For each shard, a bit for each key that several records have. Most keys are one record's
    /// alone, and this tells so without a search through memory that no cache holds.
    shared: Vec<u64>,
    /// If set, only what grouping uses is kept, to save memory.
    kinds: Option<KeyKinds>,
    /// Whether this starts empty, so that unchanged records' keys must be added too.
    pub(super) is_rebuilding: bool,
    /// The entries that were added or taken out and are not saved yet, sorted.
    toggles: Vec<KeyEntry>,
    /// Set while this only reads, to tell what others have changed.
    watched: Option<IndexState>,
}

impl KeyIndex {
    pub fn stored(level: Level) -> Self {
        Self {
            level,
            sharding: Sharding::default(),
            shards: Vec::new(),
            shared: Vec::new(),
            kinds: None,
            is_rebuilding: false,
            toggles: Vec::new(),
            watched: None,
        }
    }

    pub(super) fn for_grouping(matching: &Matching, level: Level) -> Self {
        Self { kinds: Some(matching.key_kinds(level)), ..Self::stored(level) }
    }

    /// For a trial of another profile. It is never saved.
    pub(super) fn empty(matching: &Matching, level: Level) -> Self {
        Self { is_rebuilding: true, ..Self::for_grouping(matching, level) }
    }

    /// From here on, [`KeyIndex::forget_outdated`] keeps the shards that nobody has changed.
    pub(super) fn watch(&mut self, store: &mut Store) -> Result<()> {
        self.watched = Some(store.index_state(self.level)?);
        Ok(())
    }

    /// Call it when another run has changed the stored index.
    pub(super) fn forget_outdated(&mut self, store: &mut Store) -> Result<()> {
        let before = self.watched.take();
        if before.is_some() {
            self.watch(store)?;
        }
        match before.zip(self.watched.as_ref()).and_then(|(old, new)| new.changes_since(&old)) {
            Some(changes) if !self.shards.is_empty() => {
                for (Shard(at), _) in self.sharding.divide(&changes) {
                    (self.shards[at], self.shared[at]) = (None, 0);
                }
            }
            _ => (self.shards, self.shared) = Default::default(),
        }
        Ok(())
    }

    fn open(&mut self, store: &mut Store) -> Result<Sharding> {
        if self.shards.is_empty() {
            self.sharding = store.sharding(self.level)?;
            self.shards = vec![None; self.sharding.count()];
            self.shared = vec![0; self.sharding.count()];
        }
        Ok(self.sharding)
    }

    pub fn load(
        &mut self,
        store: &mut Store,
        keys: impl IntoIterator<Item = MatchKey>,
    ) -> Result<()> {
        let sharding = self.open(store)?;
        self.load_shards(store, keys.into_iter().map(|key| sharding.shard(key.0)))
    }

    pub(super) fn load_all(&mut self, store: &mut Store) -> Result<()> {
        let sharding = self.open(store)?;
        self.load_shards(store, sharding.all())
    }

    fn load_shards(
        &mut self,
        store: &mut Store,
        shards: impl Iterator<Item = Shard>,
    ) -> Result<()> {
        let mut missing = Vec::new();
        for shard in shards {
            self.shards[shard.0].get_or_insert_with(|| {
                missing.push(shard);
                LoadedShard::default()
            });
        }
        missing.sort_unstable();
        for shards in missing.chunks(SHARDS_AT_ONCE) {
            let entries = self.read(store, shards)?;
            self.keep(shards, entries);
        }
        Ok(())
    }

    /// Each of the shards as it is stored.
    fn read(&self, store: &mut Store, shards: &[Shard]) -> Result<Vec<Vec<KeyEntry>>> {
        match self.is_rebuilding {
            true => Ok(vec![Vec::new(); shards.len()]),
            false => store.shards(self.level, self.sharding, shards),
        }
    }

    fn keep(&mut self, shards: &[Shard], entries: Vec<Vec<KeyEntry>>) {
        let kept = entries.into_par_iter().with_min_len(32).map(|entries| {
            let loaded = match &self.kinds {
                Some(kinds) => LoadedShard::usable(&entries, kinds),
                None => LoadedShard::whole(entries),
            };
            (loaded.shared_bits(), loaded)
        });
        for (shard, (bits, entries)) in shards.iter().zip(kept.collect::<Vec<_>>()) {
            (self.shared[shard.0], self.shards[shard.0]) = (bits, Some(entries));
        }
    }

    fn shard(&self, key: u64) -> Option<&LoadedShard> {
        self.shards.get(self.sharding.shard(key).0)?.as_ref()
    }

    fn entries(&self, key: u64) -> Entries<'_> {
        Entries(self.shard(key).map_or(&[], |shard| &shard.entries), self.sharding)
    }

    /// The records that have a key, which must have been loaded.
    pub fn block(&self, key: MatchKey) -> &[KeyEntry] {
        self.entries(key.0).block(key.0)
    }

    /// The loaded blocks whose records are compared with each other, or joined.
    pub(super) fn usable_blocks(&self) -> impl Iterator<Item = &[KeyEntry]> {
        let shards = self.shards.iter().flatten();
        let blocks = shards.flat_map(|shard| shard.entries.chunk_by(|a, b| a.key == b.key));
        blocks.filter(|block| block.len() > 1)
    }

    /// The loaded key that the most records have, if it is over its limit.
    pub(super) fn commonest(&self) -> Option<OverLimit> {
        self.shards.iter().flatten().flat_map(|shard| &shard.over_limit).max().copied()
    }

    fn may_be_shared(&self, key: MatchKey) -> bool {
        self.shared.get(self.sharding.shard(key.0).0).is_some_and(|bits| bits & bit(key.0) != 0)
    }

    /// The key's block, if several records have it and it is within its limit.
    pub(super) fn usable_block(&self, key: MatchKey) -> Option<&[KeyEntry]> {
        self.may_be_shared(key).then(|| self.block(key)).filter(|block| block.len() > 1)
    }

    pub(super) fn over_limit(&self, key: MatchKey) -> Option<OverLimit> {
        let shard = self.may_be_shared(key).then(|| self.shard(key.0))??;
        shard.over_limit.iter().find(|it| it.key == key).copied()
    }

    /// The families that exist among a record's possible ones, which must have been loaded.
    pub fn families(&self, matching: &Matching, keys: &[FamilyKey]) -> Families {
        let exists = |key: &FamilyKey| {
            self.entries(key.0).has_family(*key, matching.key_kind(self.level, MatchKey(key.0)))
        };
        keys.iter().copied().filter(exists).collect()
    }

    /// Completes records' values with the families that they are in.
    pub fn note_families(
        &mut self,
        store: &mut Store,
        matching: &Matching,
        records: Vec<&mut Values>,
    ) -> Result<()> {
        let keys = records.iter().flat_map(|values| &values.family_keys);
        self.load(store, keys.map(|key| MatchKey(key.0)))?;
        records
            .into_par_iter()
            .for_each(|values| values.families = self.families(matching, &values.family_keys));
        Ok(())
    }

    /// Takes out the keys that a record's families keep it from using. Its keys must have been loaded.
    pub fn remove_barred(&self, matching: &Matching, keys: &mut Keys) {
        let families = self.families(matching, &keys.family_keys);
        keys.keys.retain(|&key| matching.barring_family(self.level, key, families).is_none());
    }

    /// Gives the records of each block that has crossed its limit, either way, and of each family
    /// that has formed or dissolved.
    pub(super) fn change(
        &mut self,
        store: &mut Store,
        mut added: Vec<KeyEntry>,
        mut removed: Vec<KeyEntry>,
        kind: impl Fn(MatchKey) -> KeyKind + Sync,
    ) -> Result<Vec<RecordKey>> {
        added.par_sort_unstable();
        removed.par_sort_unstable();
        let sharding = self.open(store)?;
        let mut changes = BTreeMap::from_iter(
            sharding
                .divide(&added)
                .map(|(shard, added)| (shard, ShardChange { added, removed: &[] })),
        );
        for (shard, removed) in sharding.divide(&removed) {
            changes.entry(shard).or_default().removed = removed;
        }
        let (shards, changes): (Vec<_>, Vec<_>) = changes.into_iter().unzip();
        let mut crossed = Vec::new();
        self.toggles = Vec::with_capacity(added.len() + removed.len());
        for (shards, changes) in shards.chunks(SHARDS_AT_ONCE).zip(changes.chunks(SHARDS_AT_ONCE)) {
            let changed =
                self.read(store, shards)?.into_par_iter().zip(changes).map(|(before, change)| {
                    let toggles = change.toggles(&before);
                    let after = KeyEntry::toggled(&before, &toggles);
                    let [old, new] = [&before, &after].map(|entries| Entries(entries, sharding));
                    ((change.crossed(old, new, &kind), toggles), after)
                });
            let (results, after): (Vec<_>, Vec<_>) = changed.unzip();
            for (records, toggles) in results {
                crossed.extend(records);
                self.toggles.extend(toggles);
            }
            self.keep(shards, after);
        }
        Ok(crossed)
    }

    /// Says whether there was anything to save.
    pub(super) fn save(&mut self, store: &mut Store) -> Result<bool> {
        let toggles = std::mem::take(&mut self.toggles);
        if !toggles.is_empty() {
            store.toggle_keys(self.level, &toggles)?;
        }
        Ok(!toggles.is_empty())
    }
}

#[derive(Clone, Copy, Default)]
struct ShardChange<'a> {
    added: &'a [KeyEntry],
    removed: &'a [KeyEntry],
}

impl ShardChange<'_> {
    fn toggles(self, before: &[KeyEntry]) -> Vec<KeyEntry> {
        let had = |entry: &&KeyEntry| before.binary_search(entry).is_ok();
        let mut toggles = Vec::with_capacity(self.added.len() + self.removed.len());
        toggles.extend(self.added.iter().filter(|entry| !had(entry)));
        toggles.extend(self.removed.iter().filter(had));
        toggles.sort_unstable();
        toggles
    }

    fn crossed(
        self,
        before: Entries,
        after: Entries,
        kind: impl Fn(MatchKey) -> KeyKind,
    ) -> Vec<RecordKey> {
        let mut crossed = Vec::new();
        // A block with no record from before has only changed ones, which are matched anyway.
        for changes in [self.added, self.removed].into_iter().filter(|_| !before.0.is_empty()) {
            for related in changes.chunk_by(|a, b| FamilyKey(a.key).is_related_to(b.key)) {
                let key = FamilyKey(related[0].key);
                match kind(MatchKey(key.0)) {
                    KeyKind::Match { limit } => {
                        for same in related.chunk_by(|a, b| a.key == b.key) {
                            let [old, new] = [before, after].map(|it| it.block(same[0].key));
                            if (old.len() > limit) != (new.len() > limit) {
                                crossed.extend(new.iter().map(|entry| entry.record));
                            }
                        }
                    }
                    kind if before.has_family(key, kind) != after.has_family(key, kind) => {
                        crossed.extend(after.near_family(key).iter().map(|entry| entry.record));
                    }
                    KeyKind::Family { .. } => {}
                }
            }
        }
        crossed
    }
}
