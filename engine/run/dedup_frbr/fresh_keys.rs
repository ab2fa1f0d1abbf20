//! Makes a level's key index from nothing, a part at a time, to store it or to check the stored one.

use std::{
    fs::File,
    io::{BufWriter, Read, Seek, Write},
};

use anyhow::{Context, Result};
use rayon::prelude::*;

use super::{
    EarlyKeys,
    vectors::{READ_AT_ONCE, Vectors},
    widening::OnProgress,
};
use crate::{
    model::{Level, RecordKey},
    store::{KeyEntry, Shard, Sharding, Store, StoredVector},
};

const RECORDS_IN_A_PART: usize = if cfg!(test) { 10 } else { 200_000 };
/// Each part is an open file.
const MAX_PARTS: usize = 128;
const SHARDING: Sharding = Sharding::COARSEST;
const NO_ROOM: &str = "the temporary folder (TMPDIR) can't hold the match keys";

pub(super) struct FreshKeys {
    level: Level,
    /// Each has the entries of a range of shards.
    parts: Vec<BufWriter<File>>,
    /// The records that take part in the level, in order.
    pub records: Vec<RecordKey>,
}

impl FreshKeys {
    /// `changed` is sorted. Other changes that wait are left out.
    pub fn new(
        store: &mut Store,
        keys: &EarlyKeys,
        level: Level,
        changed: &[RecordKey],
        progress: OnProgress,
    ) -> Result<Self> {
        let all = store.vector_keys(None)?;
        let count = all.len().div_ceil(RECORDS_IN_A_PART).next_power_of_two();
        let parts = (0..count.min(MAX_PARTS).min(SHARDING.count()))
            .map(|_| tempfile::tempfile().map(BufWriter::new).context(NO_ROOM));
        let mut fresh = Self { level, parts: parts.collect::<Result<_>>()?, records: Vec::new() };
        let (source, shards) = (Vectors::new(level, changed), fresh.shards_in_a_part());
        let mut vectors: Vec<StoredVector> = Vec::new();
        // One chunk's keys are made while the next is read.
        for next in all.chunks(READ_AT_ONCE).chain([&[][..]]) {
            progress(0)?;
            let mut made = Vec::new();
            let next = rayon::in_place_scope(|scope| {
                scope.spawn(|_| made = keys.keys(level, &vectors, |_| false));
                source.fetch(store, next)
            })?;
            let records = std::mem::replace(&mut vectors, next).into_iter().map(|it| it.key);
            for (record, keys) in records.zip(made) {
                fresh.records.push(record);
                for key in keys.indexed() {
                    let bytes = KeyEntry { key: key.0, record }.to_bytes();
                    fresh.parts[SHARDING.shard(key.0).0 / shards]
                        .write_all(&bytes)
                        .context(NO_ROOM)?;
                }
            }
        }
        fresh.records.sort_unstable();
        Ok(fresh)
    }

    pub fn save(self, store: &mut Store) -> Result<()> {
        let level = self.level;
        store.rewrite_keys(level, |store, write| {
            self.each_part(|shards, entries| write(store, shards, entries))
        })
    }

    /// How many shards of the stored index differ from these.
    pub fn count_differences(self, store: &mut Store) -> Result<usize> {
        let (level, mut differences) = (self.level, 0);
        self.each_part(|shards, entries| {
            for (shard, stored) in shards.iter().zip(store.shards(level, SHARDING, shards)?) {
                differences += usize::from(stored != SHARDING.within(entries, *shard));
            }
            Ok(())
        })?;
        Ok(differences)
    }

    fn shards_in_a_part(&self) -> usize {
        SHARDING.count() / self.parts.len()
    }

    fn each_part(self, mut take: impl FnMut(&[Shard], &[KeyEntry]) -> Result<()>) -> Result<()> {
        let size = self.shards_in_a_part();
        for (number, part) in self.parts.into_iter().enumerate() {
            let (mut file, mut bytes) = (part.into_inner().context(NO_ROOM)?, Vec::new());
            file.rewind()?;
            file.read_to_end(&mut bytes)?;
            let mut entries = KeyEntry::all_from(&bytes);
            drop(bytes);
            entries.par_sort_unstable();
            let shards = (number * size..).take(size).map(Shard);
            take(&Vec::from_iter(shards), &entries)?;
        }
        Ok(())
    }
}
