//! Compares the stored groups with those of a full rebuild.

use anyhow::Result;
use foldhash::HashSet;

use super::{GroupingReport, index::KeyIndex, is_current, widening::Widening};
use crate::{matching::Matching, model::Level, store::Store};

const FAULTS_NAMED: usize = 20;

/// False after deletions, or a change of profile or overrides, until a run reaches the level.
pub fn is_settled(store: &mut Store, matching: &Matching, level: Level) -> Result<bool> {
    let is_behind = store.has_departures(level)? || !store.requeued(level)?.is_empty();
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
    let all = store.vector_keys(None)?;
    let mut index = KeyIndex::empty(level);
    let mut widening = Widening::new(store, matching, level, &mut index, &[]);
    widening.add_changes(&[], &all, &|_| Ok(()))?;
    let rebuilt = widening.cluster(&|_| Ok(()), &mut GroupingReport::new(level))?;

    let mut faults = Vec::new();
    let mut numbers = HashSet::default();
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
    if faults.len() > FAULTS_NAMED {
        let more = faults.split_off(FAULTS_NAMED).len();
        faults.push(format!("{more} more groups differ from a rebuild's"));
    }
    let placed = rebuilt.members.iter().filter(|member| member.old.is_some()).count() as u64;
    match store.count_memberships(level)?.saturating_sub(placed) {
        0 => {}
        strays => faults.push(format!("{strays} records are in groups though they take no part")),
    }
    match index.count_differences(store)? {
        0 => {}
        shards => faults.push(format!("{shards} rows of the key index differ from a rebuild's")),
    }
    Ok(faults)
}
