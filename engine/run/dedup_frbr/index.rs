//! The part of the key index that a run has read, with its changes.

use anyhow::Result;
use rayon::prelude::*;

use crate::{
    matching::{Families, FamilyKey, KeyKind, Keys, MatchKey, Matching, Values},
    model::{Level, RecordKey},
    store::{KeyEntry, Shard, Store},
};

#[derive(Clone, Default)]
struct Loaded {
    entries: Vec<KeyEntry>,
    is_changed: bool,
}

pub struct KeyIndex {
    level: Level,
    shards: Vec<Option<Loaded>>,
    /// For each shard, a bit for each key that several records have. Most keys are one record's
    /// alone, and this tells so without a search through memory that no cache holds.
    shared: Vec<u64>,
    /// Whether this replaces the stored index, so that unchanged records' keys must be added too.
    pub(super) is_rebuilding: bool,
}

impl KeyIndex {
    pub fn stored(level: Level) -> Self {
        Self {
            level,
            shards: vec![None; Shard::COUNT],
            shared: vec![0; Shard::COUNT],
            is_rebuilding: false,
        }
    }

    pub(super) fn empty(level: Level) -> Self {
        let shard = Loaded { entries: Vec::new(), is_changed: true };
        Self { shards: vec![Some(shard); Shard::COUNT], is_rebuilding: true, ..Self::stored(level) }
    }

    pub fn load(
        &mut self,
        store: &mut Store,
        keys: impl IntoIterator<Item = MatchKey>,
    ) -> Result<()> {
        let mut missing = Vec::new();
        for shard in keys.into_iter().map(|key| Shard::of(key.0)) {
            self.shards[shard.0].get_or_insert_with(|| {
                missing.push(shard);
                Loaded::default()
            });
        }
        for (shard, entries) in store.shards(self.level, &missing)? {
            self.shared[shard.0] = shared_bits(&entries);
            self.shards[shard.0] = Some(Loaded { entries, is_changed: false });
        }
        Ok(())
    }

    /// The records that have a key, which must have been loaded.
    pub fn block(&self, key: MatchKey) -> &[KeyEntry] {
        self.shards[Shard::of(key.0).0].as_ref().map_or(&[], |shard| block(&shard.entries, key.0))
    }

    /// The key's block, if several records have it.
    pub fn shared_block(&self, key: MatchKey) -> Option<&[KeyEntry]> {
        let may_be_shared = self.shared[Shard::of(key.0).0] & bit(key.0) != 0;
        may_be_shared.then(|| self.block(key)).filter(|block| block.len() > 1)
    }

    /// The families that exist among a record's possible ones, which must have been loaded.
    pub fn families(&self, matching: &Matching, keys: &[FamilyKey]) -> Families {
        let exists = |key: &FamilyKey| {
            let shard = self.shards[Shard::of(key.0).0].as_ref();
            let kind = matching.key_kind(self.level, MatchKey(key.0));
            shard.is_some_and(|shard| is_family(&shard.entries, *key, kind))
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
        self.load(store, added.iter().chain(&removed).map(|entry| MatchKey(entry.key)))?;
        let shards = self.shards.par_iter_mut().zip(&mut self.shared).enumerate();
        let crossed = shards.flat_map_iter(|(at, (shard, shared))| {
            let Some(shard) = shard else { return Vec::new() };
            let crossed =
                shard.change(within(&added, Shard(at)), within(&removed, Shard(at)), &kind);
            *shared = shared_bits(&shard.entries);
            crossed
        });
        Ok(crossed.collect())
    }

    pub(super) fn save(&mut self, store: &mut Store) -> Result<()> {
        let mut changed = Vec::new();
        for (at, shard) in self.shards.iter_mut().enumerate() {
            if let Some(shard) = shard
                && std::mem::take(&mut shard.is_changed)
            {
                changed.push((Shard(at), &shard.entries[..]));
            }
        }
        self.is_rebuilding = false;
        store.replace_shards(self.level, &changed)
    }

    /// How many shards of the stored index differ from these.
    pub(super) fn count_differences(&self, store: &mut Store) -> Result<usize> {
        let mut differences = 0;
        let all: Vec<Shard> = (0..Shard::COUNT).map(Shard).collect();
        for shards in all.chunks(1024) {
            let mut stored: foldhash::HashMap<_, _> =
                store.shards(self.level, shards)?.into_iter().collect();
            let ours =
                |shard: &Shard| self.shards[shard.0].as_ref().map_or(&[][..], |s| &s.entries);
            let differs = |shard: &&Shard| stored.remove(*shard).unwrap_or_default() != ours(shard);
            differences += shards.iter().filter(differs).count();
        }
        Ok(differences)
    }
}

impl Loaded {
    fn change(
        &mut self,
        added: &[KeyEntry],
        removed: &[KeyEntry],
        kind: impl Fn(MatchKey) -> KeyKind,
    ) -> Vec<RecordKey> {
        if added.is_empty() && removed.is_empty() {
            return Vec::new();
        }
        let mut entries = Vec::with_capacity(self.entries.len() + added.len());
        entries.extend(self.entries.iter().filter(|entry| removed.binary_search(entry).is_err()));
        entries.extend(added);
        entries.sort();
        let before = std::mem::replace(&mut self.entries, entries);
        self.is_changed = true;
        let mut crossed = Vec::new();
        // A block with no record from before has only changed ones, which are matched anyway.
        for old in before.chunk_by(|a, b| a.key == b.key) {
            let KeyKind::Match { limit } = kind(MatchKey(old[0].key)) else { continue };
            if old.len() + added.len() > limit {
                let new = block(&self.entries, old[0].key);
                if (old.len() > limit) != (new.len() > limit) {
                    crossed.extend(new.iter().map(|entry| entry.record));
                }
            }
        }
        for changes in [added, removed].into_iter().filter(|_| !before.is_empty()) {
            for related in changes.chunk_by(|a, b| FamilyKey(a.key).is_related_to(b.key)) {
                let (key, kind) = (FamilyKey(related[0].key), kind(MatchKey(related[0].key)));
                if is_family(&before, key, kind) != is_family(&self.entries, key, kind) {
                    let near = near_family(&self.entries, key).iter();
                    crossed.extend(near.map(|entry| entry.record));
                }
            }
        }
        crossed
    }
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

fn within(entries: &[KeyEntry], shard: Shard) -> &[KeyEntry] {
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
