//! One shard of the key index in memory, and how a key is found in it.

use crate::{
    matching::{FamilyKey, KeyKind, KeyKinds, MatchKey},
    model::RecordKey,
    store::{KeyEntry, Sharding},
};

/// A key that more records have than its limit.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct OverLimit {
    pub records: usize,
    pub key: MatchKey,
    pub example: RecordKey,
}

#[derive(Clone, Default)]
pub(super) struct LoadedShard {
    pub entries: Box<[KeyEntry]>,
    pub over_limit: Box<[OverLimit]>,
}

impl LoadedShard {
    pub fn whole(entries: Vec<KeyEntry>) -> Self {
        Self { entries: entries.into(), ..Self::default() }
    }

    /// Only what grouping uses, which is about a fifth: the blocks within their limits, and one
    /// entry for each variant of a likely family.
    pub fn usable(entries: &[KeyEntry], kinds: &KeyKinds) -> Self {
        let (mut kept, mut over_limit) = (Vec::new(), Vec::new());
        let runs = entries.chunk_by(|a, b| FamilyKey(a.key).range().contains(&b.key));
        for run in runs.filter(|run| run.len() > 1) {
            let blocks = || run.chunk_by(|a, b| a.key == b.key);
            let variants = blocks().count();
            for block in blocks() {
                let (key, example, records) =
                    (MatchKey(block[0].key), block[0].record, block.len());
                match kinds.of(key) {
                    KeyKind::Match { .. } if records == 1 => {}
                    KeyKind::Match { limit } if records <= limit => kept.extend_from_slice(block),
                    KeyKind::Match { .. } => over_limit.push(OverLimit { records, key, example }),
                    KeyKind::Family { at_least } if variants >= at_least => kept.push(block[0]),
                    KeyKind::Family { .. } => {}
                }
            }
        }
        Self { entries: kept[..].into(), over_limit: over_limit[..].into() }
    }

    /// A bit for each key that several records have, as by [`bit`].
    pub fn shared_bits(&self) -> u64 {
        let repeats = self.entries.windows(2).filter(|pair| pair[0].key == pair[1].key);
        let keys = repeats.map(|pair| pair[0].key).chain(self.over_limit.iter().map(|it| it.key.0));
        keys.fold(0, |bits, key| bits | bit(key))
    }
}

pub(super) fn bit(key: u64) -> u64 {
    1 << ((key >> 16) % 64)
}

/// One shard's sorted entries.
#[derive(Clone, Copy)]
pub(super) struct Entries<'a>(pub &'a [KeyEntry], pub Sharding);

impl<'a> Entries<'a> {
    /// Keys are hashes, so one's place in its shard can be guessed, which saves most cache misses.
    fn between(self, first: u64, last: u64) -> &'a [KeyEntry] {
        let Self(all, sharding) = self;
        let start =
            boundary(all, sharding.likely_place(first, all.len()), |entry| entry.key < first);
        &all[start..boundary(all, start, |entry| entry.key <= last)]
    }

    pub fn block(self, key: u64) -> &'a [KeyEntry] {
        self.between(key, key)
    }

    /// A family's entries, and by rare chance some others.
    pub fn near_family(self, key: FamilyKey) -> &'a [KeyEntry] {
        let (first, last) = key.range().into_inner();
        self.between(first, last)
    }

    pub fn has_family(self, key: FamilyKey, kind: KeyKind) -> bool {
        let KeyKind::Family { at_least } = kind else { return false };
        let mut rest = self.near_family(key);
        // Skips over the copies of each variant, of which there may be any number.
        let variants = std::iter::from_fn(|| {
            let variant = rest.first()?.key;
            rest = &rest[boundary(rest, 0, |entry| entry.key <= variant)..];
            Some(variant)
        });
        variants.filter(|&variant| key.is_related_to(variant)).nth(at_least - 1).is_some()
    }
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
                assert!(
                    Entries(&entries, Sharding::COARSEST)
                        .block(key)
                        .iter()
                        .eq(entries.iter().filter(|e| e.key == key))
                );
            }
        }
    }
}
