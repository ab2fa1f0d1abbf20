//! The part of the key index that a run has read, with its changes.

use anyhow::Result;
use foldhash::HashMap;
use rayon::prelude::*;

use crate::{
    matching::{Families, FamilyKey, KeyKind, Keys, MatchKey, Matching, Values},
    model::{Level, RecordKey},
    store::{KeyEntry, Shard, Store},
};

/// Bounds the memory that whole shards take.
const SHARDS_AT_ONCE: usize = if cfg!(test) { 3 } else { 512 };

pub struct KeyIndex {
    pub(super) level: Level,
    shards: Vec<Option<Vec<KeyEntry>>>,
    /// For each shard, a bit for each key that several records have. Most keys are one record's
    /// alone, and this tells so without a search through memory that no cache holds.
    shared: Vec<u64>,
    /// Keys that are one record's alone find nothing, and are left out to save memory.
    has_lone_keys: bool,
    /// Whether this starts empty, so that unchanged records' keys must be added too.
    pub(super) is_rebuilding: bool,
    /// The changes that are not saved yet, sorted.
    added: Vec<KeyEntry>,
    removed: Vec<KeyEntry>,
}

impl KeyIndex {
    pub fn stored(level: Level) -> Self {
        Self {
            level,
            shards: vec![None; Shard::COUNT],
            shared: vec![0; Shard::COUNT],
            has_lone_keys: true,
            is_rebuilding: false,
            added: Vec::new(),
            removed: Vec::new(),
        }
    }

    pub(super) fn of_shared_keys(level: Level) -> Self {
        Self { has_lone_keys: false, ..Self::stored(level) }
    }

    /// For a trial of another profile. It is never saved.
    pub(super) fn empty(level: Level) -> Self {
        Self { is_rebuilding: true, ..Self::of_shared_keys(level) }
    }

    pub fn load(
        &mut self,
        store: &mut Store,
        keys: impl IntoIterator<Item = MatchKey>,
    ) -> Result<()> {
        self.load_shards(store, keys.into_iter().map(|key| Shard::of(key.0)))
    }

    pub(super) fn load_all(&mut self, store: &mut Store) -> Result<()> {
        self.load_shards(store, (0..Shard::COUNT).map(Shard))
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
                Vec::new()
            });
        }
        missing.sort_unstable();
        for shards in missing.chunks(SHARDS_AT_ONCE) {
            let shards = self.read(store, shards)?;
            self.keep(shards);
        }
        Ok(())
    }

    /// Each of the shards as it is stored.
    fn read(&self, store: &mut Store, shards: &[Shard]) -> Result<Vec<(Shard, Vec<KeyEntry>)>> {
        let stored =
            if self.is_rebuilding { Vec::new() } else { store.shards(self.level, shards)? };
        let mut stored = HashMap::from_iter(stored);
        Ok(shards.iter().map(|&shard| (shard, stored.remove(&shard).unwrap_or_default())).collect())
    }

    fn keep(&mut self, shards: Vec<(Shard, Vec<KeyEntry>)>) {
        let kept = shards.into_par_iter().with_min_len(32).map(|(shard, entries)| {
            let entries = if self.has_lone_keys { entries } else { without_lone_keys(&entries) };
            (shard, shared_bits(&entries), entries)
        });
        for (shard, bits, entries) in kept.collect::<Vec<_>>() {
            (self.shared[shard.0], self.shards[shard.0]) = (bits, Some(entries));
        }
    }

    fn entries(&self, key: u64) -> &[KeyEntry] {
        self.shards[Shard::of(key).0].as_deref().unwrap_or_default()
    }

    /// The records that have a key, which must have been loaded.
    pub fn block(&self, key: MatchKey) -> &[KeyEntry] {
        block(self.entries(key.0), key.0)
    }

    /// The loaded blocks whose records are compared with each other.
    pub(super) fn usable_blocks(&self, matching: &Matching) -> impl Iterator<Item = &[KeyEntry]> {
        let blocks = self.shards.iter().flatten().flat_map(|it| it.chunk_by(|a, b| a.key == b.key));
        blocks.filter(|block| match matching.key_kind(self.level, MatchKey(block[0].key)) {
            KeyKind::Match { limit } => (2..=limit).contains(&block.len()),
            KeyKind::Family { .. } => false,
        })
    }

    /// The key's block, if several records have it.
    pub fn shared_block(&self, key: MatchKey) -> Option<&[KeyEntry]> {
        let may_be_shared = self.shared[Shard::of(key.0).0] & bit(key.0) != 0;
        may_be_shared.then(|| self.block(key)).filter(|block| block.len() > 1)
    }

    /// The families that exist among a record's possible ones, which must have been loaded.
    pub fn families(&self, matching: &Matching, keys: &[FamilyKey]) -> Families {
        let exists = |key: &FamilyKey| {
            is_family(self.entries(key.0), *key, matching.key_kind(self.level, MatchKey(key.0)))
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
        (self.added, self.removed) = (added, removed);
        let mut crossed = Vec::new();
        for shards in self.changed_shards().chunks(SHARDS_AT_ONCE) {
            let changed = self.read(store, shards)?.into_par_iter().map(|(shard, before)| {
                let change = self.change_of(shard);
                let after = change.applied_to(&before);
                (change.crossed(&before, &after, &kind), (shard, after))
            });
            let (records, shards): (Vec<_>, Vec<_>) = changed.unzip();
            crossed.extend(records.into_iter().flatten());
            self.keep(shards);
        }
        Ok(crossed)
    }

    /// The shards are read again, as their lone keys were not kept.
    pub(super) fn save(&mut self, store: &mut Store) -> Result<()> {
        for shards in self.changed_shards().chunks(SHARDS_AT_ONCE) {
            let mut shards = self.read(store, shards)?;
            shards.par_iter_mut().for_each(|(shard, entries)| {
                *entries = self.change_of(*shard).applied_to(entries);
            });
            let shards = Vec::from_iter(shards.iter().map(|(shard, it)| (*shard, &it[..])));
            store.replace_shards(self.level, &shards)?;
        }
        (self.added, self.removed) = Default::default();
        Ok(())
    }

    fn changed_shards(&self) -> Vec<Shard> {
        let mut is_changed = [false; Shard::COUNT];
        for entry in self.added.iter().chain(&self.removed) {
            is_changed[Shard::of(entry.key).0] = true;
        }
        (0..Shard::COUNT).filter(|&at| is_changed[at]).map(Shard).collect()
    }

    fn change_of(&self, shard: Shard) -> ShardChange<'_> {
        ShardChange { added: within(&self.added, shard), removed: within(&self.removed, shard) }
    }
}

#[derive(Clone, Copy)]
struct ShardChange<'a> {
    added: &'a [KeyEntry],
    removed: &'a [KeyEntry],
}

impl ShardChange<'_> {
    fn applied_to(self, before: &[KeyEntry]) -> Vec<KeyEntry> {
        let mut after = Vec::with_capacity(before.len() + self.added.len());
        after.extend(before.iter().filter(|entry| self.removed.binary_search(entry).is_err()));
        after.extend(self.added);
        after.sort();
        after
    }

    fn crossed(
        self,
        before: &[KeyEntry],
        after: &[KeyEntry],
        kind: impl Fn(MatchKey) -> KeyKind,
    ) -> Vec<RecordKey> {
        let mut crossed = Vec::new();
        // A block with no record from before has only changed ones, which are matched anyway.
        for changes in [self.added, self.removed].into_iter().filter(|_| !before.is_empty()) {
            for related in changes.chunk_by(|a, b| FamilyKey(a.key).is_related_to(b.key)) {
                let key = FamilyKey(related[0].key);
                match kind(MatchKey(key.0)) {
                    KeyKind::Match { limit } => {
                        for same in related.chunk_by(|a, b| a.key == b.key) {
                            let [old, new] = [before, after].map(|it| block(it, same[0].key));
                            if (old.len() > limit) != (new.len() > limit) {
                                crossed.extend(new.iter().map(|entry| entry.record));
                            }
                        }
                    }
                    kind if is_family(before, key, kind) != is_family(after, key, kind) => {
                        crossed.extend(near_family(after, key).iter().map(|entry| entry.record));
                    }
                    KeyKind::Family { .. } => {}
                }
            }
        }
        crossed
    }
}

/// A family takes at least two entries, as a block does.
fn without_lone_keys(entries: &[KeyEntry]) -> Vec<KeyEntry> {
    let runs = entries.chunk_by(|a, b| FamilyKey(a.key).range().contains(&b.key));
    let mut kept = Vec::from_iter(runs.filter(|run| run.len() > 1).flatten().copied());
    kept.shrink_to_fit();
    kept
}

/// A family's entries, and by rare chance some others.
fn near_family(shard: &[KeyEntry], key: FamilyKey) -> &[KeyEntry] {
    let (first, last) = key.range().into_inner();
    let start = boundary(shard, Shard::likely_place(first, shard.len()), |entry| entry.key < first);
    &shard[start..boundary(shard, start, |entry| entry.key <= last)]
}

fn is_family(shard: &[KeyEntry], key: FamilyKey, kind: KeyKind) -> bool {
    let KeyKind::Family { at_least } = kind else { return false };
    let mut rest = near_family(shard, key);
    // Skips over the copies of each variant, of which there may be any number.
    let variants = std::iter::from_fn(|| {
        let variant = rest.first()?.key;
        rest = &rest[boundary(rest, 0, |entry| entry.key <= variant)..];
        Some(variant)
    });
    variants.filter(|&variant| key.is_related_to(variant)).nth(at_least - 1).is_some()
}

fn bit(key: u64) -> u64 {
    1 << ((key >> 16) % 64)
}

fn shared_bits(entries: &[KeyEntry]) -> u64 {
    let repeats = entries.windows(2).filter(|pair| pair[0].key == pair[1].key);
    repeats.fold(0, |bits, pair| bits | bit(pair[0].key))
}

/// Keys are hashes, so one's place in its shard can be guessed, which saves most cache misses.
fn block(shard: &[KeyEntry], key: u64) -> &[KeyEntry] {
    let start = boundary(shard, Shard::likely_place(key, shard.len()), |entry| entry.key < key);
    &shard[start..boundary(shard, start, |entry| entry.key <= key)]
}

/// As `partition_point`, looking ever further from a place that is likely to be near.
fn boundary(entries: &[KeyEntry], near: usize, is_before: impl Fn(&KeyEntry) -> bool) -> usize {
    let (mut low, mut high, mut step) = (near, near, 4);
    while low > 0 && !is_before(&entries[low - 1]) {
        (high, low, step) = (low, low.saturating_sub(step), step * 2);
    }
    while entries.get(high).is_some_and(&is_before) {
        (low, high, step) = (high, entries.len().min(high + step), step * 2);
    }
    low + entries[low..high].partition_point(is_before)
}

pub(super) fn within(entries: &[KeyEntry], shard: Shard) -> &[KeyEntry] {
    let from_first = &entries[entries.partition_point(|entry| Shard::of(entry.key) < shard)..];
    &from_first[..from_first.partition_point(|entry| Shard::of(entry.key) == shard)]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_block_is_found_however_the_keys_are_spread() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..300 {
            let keys = [0, 1, u64::MAX, random.u64(..), random.u64(..), random.u64(..)];
            let mut entries = Vec::new();
            for key in keys {
                let size = random.choice([0, 1, 2, 70]).unwrap();
                entries.extend((0..size).map(|n| KeyEntry { key, record: RecordKey(n) }));
            }
            entries.sort();
            for key in keys {
                assert!(block(&entries, key).iter().eq(entries.iter().filter(|e| e.key == key)));
            }
        }
    }
}
