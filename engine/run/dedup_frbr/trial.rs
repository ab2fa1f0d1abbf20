//! Works out what a run would do under other overrides, and stores nothing.

use std::collections::BTreeSet;

use anyhow::Result;
use foldhash::HashSet;

use super::{
    GroupingReport,
    basis::Basis,
    index::KeyIndex,
    widening::{Clusters, Widening},
};
use crate::{
    matching::Matching,
    model::{Level, RecordId, RecordKey},
    store::Store,
};

/// Whether the key index was made under today's profile. Without that, a trial has to match the
/// whole catalog.
pub fn has_current_profile(store: &mut Store, matching: &Matching, level: Level) -> Result<bool> {
    Ok(Basis::stored(store, level)?.is_none_or(|old| old.profile == matching.fingerprint(level)))
}

/// The records of the decisions that were made or withdrawn since the last run.
pub fn awaiting_decisions(
    store: &mut Store,
    matching: &Matching,
    level: Level,
) -> Result<BTreeSet<RecordId>> {
    let Some(old) = Basis::stored(store, level)? else { return Ok(BTreeSet::new()) };
    Ok(Basis::of(matching, level).overruled_since(&old).cloned().collect())
}

/// The groups that `matching` would put these records in, those of one record included.
pub fn trial_groups(
    store: &mut Store,
    matching: &Matching,
    level: Level,
    records: &[RecordKey],
) -> Result<Vec<Vec<RecordKey>>> {
    let Clusters { members, sets, .. } =
        store.read(|store| cluster(store, matching, level, records))?;
    let mut wanted: HashSet<RecordKey> = records.iter().copied().collect();
    let sets = sets.iter().map(|set| Vec::from_iter(set.iter().map(|&at| members[at].key)));
    let mut groups = Vec::from_iter(sets.filter(|set| set.iter().any(|key| wanted.contains(key))));
    for key in groups.iter().flatten() {
        wanted.remove(key);
    }
    // These take no part in the level, or still wait for it.
    groups.extend(records.iter().filter(|key| wanted.remove(key)).map(|&key| vec![key]));
    Ok(groups)
}

fn cluster(
    store: &mut Store,
    matching: &Matching,
    level: Level,
    records: &[RecordKey],
) -> Result<Clusters> {
    let (mut index, records) = match has_current_profile(store, matching, level)? {
        true => (KeyIndex::for_grouping(matching, level), records.to_vec()),
        false => (KeyIndex::empty(matching, level), store.vector_keys(None)?),
    };
    let early = super::EarlyKeys::new(matching);
    let mut widening = Widening::new(store, &early, level, &mut index, &[]);
    widening.add_changes(&[], &records, &|_| Ok(()))?;
    widening.cluster(&|_| Ok(()), &mut GroupingReport::new(level))
}
