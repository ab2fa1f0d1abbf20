//! How the key index is divided into rows.

use crate::model::RecordKey;

const FEWEST_BITS: u32 = if cfg!(test) { 3 } else { 15 };
/// Up to this many records have the fewest shards, with some 130 entries in each.
const RECORDS_FOR_THE_FEWEST: i64 = if cfg!(test) { 12 } else { 500_000 };
const MAX_SPLITS: u32 = 8;
/// An entry is stored as its key, then the last bytes of its record's number.
const RECORD_BYTES: usize = 5;
const ENTRY_BYTES: usize = 8 + RECORD_BYTES;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct KeyEntry {
    pub key: u64,
    pub record: RecordKey,
}

/// The keys that begin with the same bits, which are read and written together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Shard(pub usize);

/// How often the shards have been split in two as the catalog grew. They are never joined again.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Sharding(pub(super) u32);

impl Sharding {
    pub const COARSEST: Self = Self(0);

    pub(super) fn for_records(records: i64) -> Self {
        let share = records.unsigned_abs().div_ceil(RECORDS_FOR_THE_FEWEST.unsigned_abs());
        Self(share.next_power_of_two().ilog2().min(MAX_SPLITS))
    }

    pub fn count(self) -> usize {
        1 << (FEWEST_BITS + self.0)
    }

    pub fn all(self) -> impl Iterator<Item = Shard> {
        (0..self.count()).map(Shard)
    }

    pub fn shard(self, key: u64) -> Shard {
        Shard((key >> (u64::BITS - FEWEST_BITS - self.0)) as usize)
    }

    /// About where a key stands among so many of its shard's.
    pub fn likely_place(self, key: u64, entries: usize) -> usize {
        ((u128::from(key << (FEWEST_BITS + self.0)) * entries as u128) >> u64::BITS) as usize
    }

    /// Sorted entries, shard by shard.
    pub fn divide(self, entries: &[KeyEntry]) -> impl Iterator<Item = (Shard, &[KeyEntry])> {
        let shards = entries.chunk_by(move |a, b| self.shard(a.key) == self.shard(b.key));
        shards.map(move |entries| (self.shard(entries[0].key), entries))
    }

    /// Those of the sorted entries that are in the shard.
    pub fn within(self, entries: &[KeyEntry], shard: Shard) -> &[KeyEntry] {
        let from_first = &entries[entries.partition_point(|entry| self.shard(entry.key) < shard)..];
        &from_first[..from_first.partition_point(|entry| self.shard(entry.key) == shard)]
    }

    /// The shards of a sharding as fine as this one or finer that make up a shard.
    pub(super) fn parts(self, shard: Shard, finer: Self) -> impl Iterator<Item = Shard> {
        let splits = finer.0.saturating_sub(self.0);
        (shard.0 << splits..(shard.0 + 1) << splits).map(Shard)
    }

    pub(super) fn coarsest(self, shard: Shard) -> Shard {
        Shard(shard.0 >> self.0)
    }
}

impl KeyEntry {
    /// No record's number has more.
    pub const RECORD_BITS: usize = RECORD_BYTES * 8;

    pub fn to_bytes(self) -> [u8; ENTRY_BYTES] {
        let mut bytes = [0; ENTRY_BYTES];
        bytes[..8].copy_from_slice(&self.key.to_be_bytes());
        bytes[8..].copy_from_slice(&self.record.0.to_be_bytes()[8 - RECORD_BYTES..]);
        bytes
    }

    pub fn all_from(bytes: &[u8]) -> Vec<Self> {
        let entries = bytes.as_chunks::<ENTRY_BYTES>().0.iter().map(|entry| {
            let (mut key, mut record) = ([0; 8], [0; 8]);
            key.copy_from_slice(&entry[..8]);
            record[8 - RECORD_BYTES..].copy_from_slice(&entry[8..]);
            Self { key: u64::from_be_bytes(key), record: RecordKey(i64::from_be_bytes(record)) }
        });
        entries.collect()
    }

    /// The entries that are in one of two sorted lists, and not in both.
    pub fn toggled(mut entries: &[Self], toggles: &[Self]) -> Vec<Self> {
        let mut after = Vec::with_capacity(entries.len() + toggles.len());
        for toggle in toggles {
            let (before, rest) =
                entries.split_at(entries.iter().take_while(|it| *it < toggle).count());
            after.extend_from_slice(before);
            entries = match rest {
                [same, rest @ ..] if same == toggle => rest,
                _ => {
                    after.push(*toggle);
                    rest
                }
            };
        }
        after.extend_from_slice(entries);
        after
    }
}
