//! Which records have which match keys.

use anyhow::Result;
use diesel::prelude::*;

use super::schema::match_keys;
use crate::{
    model::{Level, RecordKey},
    store::Store,
};

/// About 200 entries to a shard at a million records.
const SHARD_BITS: u32 = if cfg!(test) { 3 } else { 15 };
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

impl Shard {
    pub const COUNT: usize = 1 << SHARD_BITS;

    pub fn of(key: u64) -> Self {
        Self((key >> (u64::BITS - SHARD_BITS)) as usize)
    }

    /// About where a key stands among so many of its shard's.
    pub fn likely_place(key: u64, entries: usize) -> usize {
        ((u128::from(key << SHARD_BITS) * entries as u128) >> u64::BITS) as usize
    }

    fn row(self, level: Level) -> i64 {
        (level as usize * Self::COUNT + self.0) as i64
    }
}

#[derive(Insertable)]
#[diesel(table_name = match_keys, treat_none_as_default_value = false)]
struct Row {
    shard: i64,
    entries: Vec<u8>,
}

impl Store {
    /// The sorted entries of those of the shards that have any.
    pub fn shards(
        &mut self,
        level: Level,
        shards: &[Shard],
    ) -> Result<Vec<(Shard, Vec<KeyEntry>)>> {
        let mut found = Vec::new();
        for_numbers!(match_keys::shard, shards.iter().map(|shard| shard.row(level)), among => {
            let rows: Vec<(i64, Vec<u8>)> = db!(self, conn => match_keys::table.filter(among).load(conn))?;
            let shard = |row: i64| Shard(row as usize % Shard::COUNT);
            found.extend(rows.iter().map(|(row, bytes)| (shard(*row), KeyEntry::all_from(bytes))))
        });
        Ok(found)
    }

    pub fn replace_shards(&mut self, level: Level, shards: &[(Shard, &[KeyEntry])]) -> Result<()> {
        for shards in shards.chunks(2000) {
            for_numbers!(match_keys::shard, shards.iter().map(|(shard, _)| shard.row(level)), among => {
                db!(self, conn => diesel::delete(match_keys::table.filter(among)).execute(conn))?
            });
            let filled = shards.iter().filter(|(_, entries)| !entries.is_empty());
            let rows = filled
                .map(|(shard, entries)| Row { shard: shard.row(level), entries: encode(entries) });
            let rows: Vec<Row> = rows.collect();
            insert_all!(self, match_keys::table, rows)?;
        }
        Ok(())
    }
}

impl KeyEntry {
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
}

fn encode(entries: &[KeyEntry]) -> Vec<u8> {
    Vec::from_iter(entries.iter().map(|entry| entry.to_bytes())).into_flattened()
}
