//! Live records' match vectors, as apply leaves them and as grouping reads them.

use std::collections::BTreeMap;

use anyhow::Result;
use diesel::prelude::*;

use super::{numbers, schema::match_vectors as vectors, waiting::NewChange};
use crate::{
    model::{Level, RecordId, RecordKey},
    store::Store,
};

pub struct VectorChange<'a> {
    pub key: RecordKey,
    pub id: &'a RecordId,
    pub vector: &'a [u8],
    /// False for the records of a `frbr_without_dedup` pipe.
    pub in_dedup: bool,
    /// The record was not live before, which saves looking for its old vector.
    pub is_new: bool,
}

#[derive(Clone, Debug)]
pub struct StoredVector {
    pub key: RecordKey,
    pub id: RecordId,
    pub in_dedup: bool,
    pub vector: Vec<u8>,
}

impl StoredVector {
    pub fn takes_part_in(&self, level: Level) -> bool {
        self.in_dedup || level == Level::Frbr
    }
}

#[derive(Insertable)]
#[diesel(table_name = vectors, treat_none_as_default_value = false)]
struct NewVector<'a> {
    key: i64,
    id: &'a str,
    in_dedup: bool,
    vector: &'a [u8],
}

impl Store {
    /// Stores the vectors of records that are new, back or changed, and has them wait for matching.
    /// It can be written side by side.
    pub fn queue_vectors(&mut self, changes: &[VectorChange<'_>]) -> Result<()> {
        let known: Vec<RecordKey> = changes.iter().filter(|c| !c.is_new).map(|c| c.key).collect();
        let old = self.take_vectors(&known)?;
        let old: foldhash::HashMap<RecordKey, &StoredVector> =
            old.iter().map(|v| (v.key, v)).collect();
        let rows = changes.iter().map(|change| NewVector {
            key: change.key.0,
            id: change.id.as_str(),
            in_dedup: change.in_dedup,
            vector: change.vector,
        });
        let rows: Vec<NewVector> = rows.collect();
        insert_all!(self, vectors::table, rows)?;
        for level in Level::BOTH {
            let mut arriving = BTreeMap::<&str, Vec<RecordKey>>::new();
            let (mut waiting, mut leaving) = (Vec::new(), Vec::new());
            for change in changes {
                let previous = old.get(&change.key).copied().filter(|v| v.takes_part_in(level));
                let source = change.id.source();
                match previous {
                    _ if !change.in_dedup && level == Level::Dedup => leaving.extend(previous),
                    Some(_) => {
                        waiting.push(NewChange::new(level, change.key, Some(source), previous))
                    }
                    None => arriving.entry(source).or_default().push(change.key),
                }
            }
            arriving
                .iter()
                .try_for_each(|(source, keys)| self.note_arrivals(level, source, keys))?;
            self.note_changes(level, waiting)?;
            if !leaving.is_empty() {
                self.write(|store| {
                    store.withdraw(level, &leaving)?;
                    // Their works rested on the groups that they have left.
                    store.requeue(Level::Frbr, &Vec::from_iter(leaving.iter().map(|v| v.key)))
                })?;
            }
        }
        Ok(())
    }

    /// Takes deleted or suppressed records out of their groups, and queues their neighbours.
    pub fn leave_groups(&mut self, keys: &[RecordKey]) -> Result<()> {
        let old = self.take_vectors(keys)?;
        for level in Level::BOTH {
            self.withdraw(
                level,
                &old.iter().filter(|v| v.takes_part_in(level)).collect::<Vec<_>>(),
            )?;
        }
        Ok(())
    }

    fn withdraw(&mut self, level: Level, leaving: &[&StoredVector]) -> Result<()> {
        self.note_departures(level, leaving)?;
        let keys: Vec<RecordKey> = leaving.iter().map(|vector| vector.key).collect();
        let neighbours = self.end_memberships(level, &keys)?;
        self.requeue(level, &neighbours)
    }

    fn take_vectors(&mut self, keys: &[RecordKey]) -> Result<Vec<StoredVector>> {
        let old = self.vectors(keys)?;
        for_numbers!(vectors::key, old.iter().map(|vector| vector.key.0), among => {
            db!(self, conn => diesel::delete(vectors::table.filter(among)).execute(conn))?
        });
        Ok(old)
    }

    /// The latest vectors of those of the records that are live.
    pub fn vectors(&mut self, keys: &[RecordKey]) -> Result<Vec<StoredVector>> {
        let mut rows: Vec<(i64, String, bool, Vec<u8>)> = Vec::with_capacity(keys.len());
        for_numbers!(vectors::key, numbers(keys), among => {
            rows.extend(db!(self, conn => vectors::table.filter(among).load(conn))?)
        });
        let stored = rows.into_iter().map(|(key, id, in_dedup, vector)| {
            let id = id.try_into().map_err(anyhow::Error::msg)?;
            Ok(StoredVector { key: RecordKey(key), id, in_dedup, vector })
        });
        stored.collect()
    }

    /// The keys of all live records, or of one source's.
    pub fn vector_keys(&mut self, source: Option<&str>) -> Result<Vec<RecordKey>> {
        let all = vectors::table.select(vectors::key).order(vectors::key);
        let keys: Vec<i64> = match source {
            None => db!(self, conn => all.load(conn))?,
            Some(source) => {
                // The slash is the character after the dot.
                let own =
                    vectors::id.gt(format!("{source}.")).and(vectors::id.lt(format!("{source}/")));
                db!(self, conn => all.filter(own).load(conn))?
            }
        };
        Ok(keys.into_iter().map(RecordKey).collect())
    }
}
