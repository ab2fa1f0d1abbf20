//! Which records have which match keys.
//!
//! A thousand changed records touch thousands of shards, and in a large catalog each is on a page
//! of its own. So there the changes are noted in a small table, as *toggles*: entries that are to
//! be added if the shard lacks them, and taken out if it has them. They are folded in once they
//! are many.

use std::collections::BTreeMap;

use anyhow::Result;
use diesel::prelude::*;

use super::{
    KeyEntry, Shard, Sharding,
    schema::{match_key_toggles, match_keys},
};
use crate::{
    model::Level,
    store::{Counter, Store},
};

/// Toggles are folded in once there is one for every so many records.
const RECORDS_FOR_A_TOGGLE: i64 = 4;
/// Bounds the memory that whole shards take.
pub const SHARDS_AT_ONCE: usize = if cfg!(test) { 3 } else { 4096 };

/// Enough of a stored index to tell what has changed in it later.
pub struct IndexState {
    rewrites: i64,
    toggles: Vec<KeyEntry>,
}

impl IndexState {
    /// The entries that were added or taken out, sorted. `None` if any may have been.
    pub fn changes_since(&self, earlier: &Self) -> Option<Vec<KeyEntry>> {
        (self.rewrites == earlier.rewrites)
            .then(|| KeyEntry::toggled(&earlier.toggles, &self.toggles))
    }
}

/// The rows of one level in one table.
#[derive(Clone, Copy)]
enum Rows {
    Entries(Level, Sharding),
    Toggles(Level),
}

impl Rows {
    fn sharding(self) -> Sharding {
        match self {
            Self::Entries(_, sharding) => sharding,
            Self::Toggles(_) => Sharding::COARSEST,
        }
    }

    /// Each sharding has numbers of its own, so that one can be written while another is read.
    fn first_number(self) -> i64 {
        let (Self::Entries(level, _) | Self::Toggles(level)) = self;
        (i64::from(self.sharding().0) << 32) + (level as usize * self.sharding().count()) as i64
    }
}

/// Runs `$body` with `$table` as the module of the rows' table.
macro_rules! in_table {
    ($rows:expr, $table:ident => $body:block) => {
        match $rows {
            Rows::Entries(..) => in_table!(@one match_keys, $table => $body),
            Rows::Toggles(_) => in_table!(@one match_key_toggles, $table => $body),
        }
    };
    (@one $name:ident, $table:ident => $body:block) => {{
        use $name as $table;
        $body
    }};
}

impl Store {
    pub fn sharding(&mut self, level: Level) -> Result<Sharding> {
        Ok(Sharding(u32::try_from(self.counter(Counter::KeyIndexSplits(level))?)?))
    }

    pub fn index_state(&mut self, level: Level) -> Result<IndexState> {
        let toggles = self.read_rows(Rows::Toggles(level), Sharding::COARSEST.all())?;
        let rewrites = self.counter(Counter::KeyIndexRewrites(level))?;
        Ok(IndexState { rewrites, toggles: toggles.into_values().flatten().collect() })
    }

    /// The sorted entries of each of the shards, which are in order. `sharding` is one that the
    /// index has, or has had.
    pub fn shards(
        &mut self,
        level: Level,
        sharding: Sharding,
        shards: &[Shard],
    ) -> Result<Vec<Vec<KeyEntry>>> {
        self.read(|store| {
            let stored = store.sharding(level)?;
            let parts = shards.iter().flat_map(|&shard| sharding.parts(shard, stored));
            let mut rows = store.read_rows(Rows::Entries(level, stored), parts)?;
            let coarse = shards.iter().map(|&shard| sharding.coarsest(shard));
            let toggles = match store.counter(Counter::KeyIndexToggles(level))? {
                0 => BTreeMap::new(),
                _ => store.read_rows(Rows::Toggles(level), coarse)?,
            };
            let whole = |&shard: &Shard| {
                let mut parts = sharding.parts(shard, stored).filter_map(|part| rows.remove(&part));
                let mut entries = parts.next().unwrap_or_default();
                entries.extend(parts.flatten());
                match toggles.get(&sharding.coarsest(shard)).map(|it| sharding.within(it, shard)) {
                    None | Some([]) => entries,
                    Some(toggles) => KeyEntry::toggled(&entries, toggles),
                }
            };
            Ok(shards.iter().map(whole).collect())
        })
    }

    /// Adds those of the sorted entries that the index lacks, and takes out those that it has.
    pub fn toggle_keys(&mut self, level: Level, toggles: &[KeyEntry]) -> Result<()> {
        let (stored, wanted) = (self.sharding(level)?, self.wanted_sharding(level)?);
        if wanted == Sharding::COARSEST {
            self.take_numbers(Counter::KeyIndexRewrites(level), 1)?;
            return self.toggle_rows(Rows::Entries(level, stored), toggles);
        }
        self.toggle_rows(Rows::Toggles(level), toggles)?;
        self.take_numbers(Counter::KeyIndexToggles(level), toggles.len())?;
        let noted = self.counter(Counter::KeyIndexToggles(level))?;
        if wanted == stored && noted * RECORDS_FOR_A_TOGGLE < self.counter(Counter::Record)? {
            return Ok(());
        }
        let at_once = (SHARDS_AT_ONCE >> wanted.0).max(1);
        let all = Vec::from_iter(Sharding::COARSEST.all());
        self.rewrite_keys(level, |store, write| {
            all.chunks(at_once).try_for_each(|shards| {
                let entries = store.shards(level, Sharding::COARSEST, shards)?.concat();
                write(store, shards, &entries)
            })
        })
    }

    /// Replaces a level's index. `fill` passes each of the coarsest shards to its second argument
    /// once, some at a time, with their sorted entries. Those not yet passed can still be read.
    pub fn rewrite_keys(
        &mut self,
        level: Level,
        fill: impl FnOnce(
            &mut Self,
            &dyn Fn(&mut Self, &[Shard], &[KeyEntry]) -> Result<()>,
        ) -> Result<()>,
    ) -> Result<()> {
        let (old, new) = (self.sharding(level)?, self.wanted_sharding(level)?);
        fill(self, &|store, shards, entries| {
            let parts = shards.iter().flat_map(|&shard| Sharding::COARSEST.parts(shard, old));
            store.delete_rows(Rows::Entries(level, old), parts)?;
            store.delete_rows(Rows::Toggles(level), shards.iter().copied())?;
            store.insert_rows(Rows::Entries(level, new), &Vec::from_iter(new.divide(entries)))
        })?;
        self.take_numbers(Counter::KeyIndexRewrites(level), 1)?;
        self.set_counter(Counter::KeyIndexToggles(level), 0)?;
        self.set_counter(Counter::KeyIndexSplits(level), new.0.into())
    }

    fn wanted_sharding(&mut self, level: Level) -> Result<Sharding> {
        Ok(Sharding::for_records(self.counter(Counter::Record)?).max(self.sharding(level)?))
    }

    fn toggle_rows(&mut self, rows: Rows, toggles: &[KeyEntry]) -> Result<()> {
        for changed in Vec::from_iter(rows.sharding().divide(toggles)).chunks(SHARDS_AT_ONCE) {
            let before = self.read_rows(rows, changed.iter().map(|(shard, _)| *shard))?;
            let after = changed.iter().map(|(shard, toggles)| {
                (*shard, KeyEntry::toggled(before.get(shard).map_or(&[], Vec::as_slice), toggles))
            });
            let after = Vec::from_iter(after.filter(|(_, entries)| !entries.is_empty()));
            self.delete_rows(rows, before.into_keys())?;
            self.insert_rows(rows, &Vec::from_iter(after.iter().map(|(at, it)| (*at, &it[..]))))?;
        }
        Ok(())
    }

    fn read_rows(
        &mut self,
        rows: Rows,
        shards: impl Iterator<Item = Shard>,
    ) -> Result<BTreeMap<Shard, Vec<KeyEntry>>> {
        let (first, mut found) = (rows.first_number(), Vec::<(i64, Vec<u8>)>::new());
        let numbers = shards.map(|shard| first + shard.0 as i64);
        in_table!(rows, table => {
            for_numbers!(table::shard, numbers, among => {
                found.extend(db!(self, conn => table::table.filter(among).load::<(i64, Vec<u8>)>(conn))?)
            });
        });
        let decode = |(number, bytes): (i64, Vec<u8>)| {
            (Shard((number - first) as usize), KeyEntry::all_from(&bytes))
        };
        Ok(found.into_iter().map(decode).collect())
    }

    fn delete_rows(&mut self, rows: Rows, shards: impl Iterator<Item = Shard>) -> Result<()> {
        let numbers = shards.map(|shard| rows.first_number() + shard.0 as i64);
        in_table!(rows, table => {
            for_numbers!(table::shard, numbers, among => {
                db!(self, conn => diesel::delete(table::table.filter(among)).execute(conn))?
            });
        });
        Ok(())
    }

    fn insert_rows(&mut self, rows: Rows, shards: &[(Shard, &[KeyEntry])]) -> Result<()> {
        let encode = |(shard, entries): &(Shard, &[KeyEntry])| {
            let bytes = Vec::from_iter(entries.iter().map(|entry| entry.to_bytes()));
            (rows.first_number() + shard.0 as i64, bytes.into_flattened())
        };
        for shards in shards.chunks(SHARDS_AT_ONCE) {
            in_table!(rows, table => {
                let new = shards.iter().map(encode);
                let new = new.map(|(shard, bytes)| (table::shard.eq(shard), table::entries.eq(bytes)));
                let new = Vec::from_iter(new);
                insert_all!(self, table::table, new)?;
            });
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::{model::RecordKey, store::testing};

    fn stays_a_set_while_it_grows(store: &mut Store) {
        let (mut random, mut model) = (fastrand::Rng::with_seed(1), BTreeSet::new());
        let (mut shardings, mut rounds_with_toggles) = (BTreeSet::new(), 0);
        for _ in 0..60 {
            let entry =
                |_| KeyEntry { key: random.u64(..64) << 58, record: RecordKey(random.i64(0..3)) };
            let toggles = BTreeSet::from_iter((0..6).map(entry));
            model = &model ^ &toggles;
            let (toggles, before) =
                (Vec::from_iter(toggles), store.index_state(Level::Frbr).unwrap());
            store.take_record_keys(2).unwrap();
            store.write(|store| store.toggle_keys(Level::Frbr, &toggles)).unwrap();
            if let Some(changes) = store.index_state(Level::Frbr).unwrap().changes_since(&before) {
                assert_eq!(changes, toggles);
                rounds_with_toggles += 1;
            }
            shardings.insert(store.sharding(Level::Frbr).unwrap());
            for &sharding in &shardings {
                let shards = store.shards(Level::Frbr, sharding, &Vec::from_iter(sharding.all()));
                assert_eq!(shards.unwrap().concat(), Vec::from_iter(model.iter().copied()));
            }
            let all = Vec::from_iter(Sharding::COARSEST.all());
            assert_eq!(store.shards(Level::Dedup, Sharding::COARSEST, &all).unwrap().concat(), []);
        }
        assert!(shardings.len() > 3 && rounds_with_toggles > 10);
    }

    #[test]
    fn the_index_stays_a_set_while_it_grows() {
        stays_a_set_while_it_grows(&mut testing::sqlite().0);
    }

    #[test]
    #[ignore = "needs a PostgreSQL server"]
    fn the_index_stays_a_set_while_it_grows_on_postgres() {
        stays_a_set_while_it_grows(&mut testing::postgres());
    }
}
