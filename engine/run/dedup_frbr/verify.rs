//! Compares the stored groups with those of a full rebuild.

use anyhow::Result;
use foldhash::HashSet;

use super::{
    EarlyKeys, GroupingReport,
    batches::Batches,
    fresh_keys::FreshKeys,
    index::KeyIndex,
    is_current,
    widening::{Clusters, Widening},
};
use crate::{matching::Matching, model::Level, store::Store};

const FAULTS_NAMED: usize = 20;

/// False after deletions, or a change of profile or overrides, until a run reaches the level.
pub fn is_settled(store: &mut Store, matching: &Matching, level: Level) -> Result<bool> {
    let is_behind = store.has_departures(level)?
        || store.has_backlog(level)?
        || !store.requeued(level)?.is_empty();
    Ok(!is_behind && is_current(store, matching, level)?)
}

/// What is wrong at the levels that are settled.
pub fn verify(store: &mut Store, matching: &Matching) -> Result<Vec<String>> {
    store.read(|store| {
        let mut faults = Vec::new();
        for level in Level::BOTH {
            if is_settled(store, matching, level)? {
                faults.extend(
                    verify_level(store, matching, level)?.iter().map(|f| format!("{level}: {f}")),
                );
            }
        }
        Ok(faults)
    })
}

fn verify_level(store: &mut Store, matching: &Matching, level: Level) -> Result<Vec<String>> {
    let early = &EarlyKeys::new(matching);
    let mut keys = FreshKeys::new(store, early, level, &[], &|_| Ok(()))?;
    let records = std::mem::take(&mut keys.records);
    let shards = keys.count_differences(store)?;
    if shards > 0 {
        // The groups are rebuilt through the stored index, so they can't be compared.
        return Ok(vec![format!("{shards} rows of the key index differ from a rebuild's")]);
    }
    let mut index = KeyIndex::for_grouping(matching, level);
    let mut batches = Batches::new(records, &mut index, store)?;
    let (mut faults, mut misplaced, mut placed) = (Vec::new(), 0, 0);
    while let batch @ [_, ..] = &batches.next_batch()[..] {
        let mut widening = Widening::new(store, early, level, &mut index, &[]);
        widening.loners = batches.loners();
        widening.add_changes(&[], batch, &|_| Ok(()))?;
        let mut rebuilt = widening.cluster(&|_| Ok(()), &mut GroupingReport::new(level))?;
        let Clusters { members, sets, .. } = &mut rebuilt;
        let is_first = Vec::from_iter(members.iter().map(|member| batches.reach(member.key)));
        sets.retain(|set| is_first[set[0]]);
        placed += sets.iter().flatten().filter(|&&at| members[at].old.is_some()).count() as u64;
        let wrong = wrong_groups(&rebuilt, level);
        misplaced += wrong.len();
        faults.extend(wrong.into_iter().take(FAULTS_NAMED - faults.len()));
    }
    if misplaced > FAULTS_NAMED {
        faults.push(format!("{} more groups differ from a rebuild's", misplaced - FAULTS_NAMED));
    }
    match store.count_memberships(level)?.saturating_sub(placed) {
        0 => {}
        strays => faults.push(format!("{strays} records are in groups though they take no part")),
    }
    Ok(faults)
}

fn wrong_groups(rebuilt: &Clusters, level: Level) -> Vec<String> {
    let (mut faults, mut numbers) = (Vec::new(), HashSet::default());
    for set in &rebuilt.sets {
        let members = || set.iter().map(|&at| &rebuilt.members[at]);
        let is_shared = rebuilt.is_shared(set);
        let is_right = match rebuilt.members[set[0]].old {
            None => level == Level::Dedup && !is_shared,
            Some(first) => {
                let expected = Some((first.group, is_shared));
                numbers.insert(first.group)
                    && members()
                        .all(|member| member.old.map(|m| (m.group, m.is_shared)) == expected)
            }
        };
        if !is_right {
            let ids: Vec<&str> = members().take(5).map(|member| member.id.as_str()).collect();
            let verdict = if set.len() > 1 { "in a group of their own" } else { "alone" };
            faults.push(format!(
                "a rebuild has {} {verdict}, but the catalog doesn't",
                ids.join(", ")
            ));
        }
    }
    faults
}
