//! Lists the largest groups and borderline pairs for a cataloguer, and saves overrides.

use std::cmp::Reverse;

use anyhow::{Context, Result, bail};
use foldhash::{HashMap, HashSet};
use serde::Serialize;

use super::explain::RecordSummary;
use crate::{
    disk,
    matching::{self, DecisionKind, Matching},
    model::{DedupId, Level, RecordKey, SiteFile, SiteFiles, WorkId},
    publish::CatalogRecord,
    run::dedup_frbr,
    site::Site,
    store::Store,
};

#[derive(Serialize)]
pub struct Review {
    pub threshold: i32,
    pub largest_groups: Vec<LargeGroup>,
    pub largest_works: Vec<LargeGroup>,
    /// Merged pairs, those with the fewest points first.
    pub barely_merged: Vec<BorderlinePair>,
    /// Pairs that are not merged, those with the most points first.
    pub nearly_merged: Vec<BorderlinePair>,
}

#[derive(Serialize)]
pub struct LargeGroup {
    pub id: String,
    pub records: u64,
    pub example: RecordSummary,
}

#[derive(Serialize)]
pub struct BorderlinePair {
    pub points: i32,
    pub a: RecordSummary,
    pub b: RecordSummary,
}

/// Each list has up to `limit` entries. Pairs that an override has settled are left out.
pub fn review(limit: usize, matching: &Matching, store: &mut Store) -> Result<Review> {
    store.read(|store| {
        if !dedup_frbr::is_current(store, matching, Level::Dedup)? {
            bail!("the matching profile or the overrides have changed; run a pipe first, to update the groups");
        }
        let margin = matching.review_margin();
        let mut calls = dedup_frbr::close_calls(store, matching, margin)?;
        calls.sort_unstable_by_key(|&(pair, points)| (points.abs_diff(matching.threshold), pair));
        let (merged, missed): (Vec<_>, Vec<_>) = calls.into_iter().partition(|call| call.1 >= matching.threshold);
        Ok(Review {
            threshold: matching.threshold,
            largest_groups: largest(Level::Dedup, limit, store)?,
            largest_works: largest(Level::Frbr, limit, store)?,
            barely_merged: closest(&merged, true, limit, matching, store)?,
            nearly_merged: closest(&missed, false, limit, matching, store)?,
        })
    })
}

fn largest(level: Level, limit: usize, store: &mut Store) -> Result<Vec<LargeGroup>> {
    let mut sizes = store.group_sizes(level)?;
    sizes.sort_by_key(|&(_, size)| Reverse(size));
    let mut groups = Vec::new();
    for &(group, records) in sizes.iter().take(limit) {
        let id = if level == Level::Dedup {
            DedupId(group.0).to_string()
        } else {
            WorkId(group.0).to_string()
        };
        let first =
            Vec::from_iter(store.members(level, &[group])?.first().map(|member| member.key));
        let example = CatalogRecord::by_keys(&first, store)?.first().map(RecordSummary::of);
        groups.extend(example.map(|example| LargeGroup { id, records, example }));
    }
    Ok(groups)
}

/// One pair for each group, or for each two groups.
fn closest(
    calls: &[([RecordKey; 2], i32)],
    are_merged: bool,
    limit: usize,
    matching: &Matching,
    store: &mut Store,
) -> Result<Vec<BorderlinePair>> {
    let decisions = matching.decisions(Level::Dedup);
    let (mut found, mut seen) = (Vec::new(), HashSet::default());
    for calls in calls.chunks(500) {
        let keys = Vec::from_iter(calls.iter().flat_map(|(pair, _)| *pair));
        let records = CatalogRecord::by_keys(&keys, store)?;
        let records: HashMap<_, _> =
            records.iter().map(|record| (record.key, RecordSummary::of(record))).collect();
        for &([a, b], points) in calls {
            let Some((a, b)) = records.get(&a).zip(records.get(&b)) else { continue };
            let mut groups = [a, b].map(|record| record.dedup_id.ok_or(record.key));
            groups.sort();
            let is_settled = decisions.apart_decision(&a.id, &b.id).is_some()
                || decisions.together_with(&a.id).contains(&b.id)
                || [a, b].iter().any(|record| decisions.is_alone(&record.id));
            if (groups[0] == groups[1]) == are_merged && !is_settled && seen.insert(groups) {
                found.push(BorderlinePair { points, a: a.clone(), b: b.clone() });
            }
        }
        if found.len() >= limit {
            break;
        }
    }
    found.truncate(limit);
    Ok(found)
}

/// Adds a decision to the site's overrides file, for the next run to act on. Gives the file's name.
pub fn decide(
    site: &Site,
    level: Level,
    ruling: DecisionKind,
    ids: &[String],
    note: Option<&str>,
) -> Result<String> {
    let name = site.matching()?.overrides_file;
    let mut store = site.store()?;
    // Holding the write transaction stops two overrides from overwriting each other.
    store.write(|store| {
        let records = ids.iter().map(|id| Ok(RecordSummary::find(id, store)?.id));
        let records = records.collect::<Result<Vec<_>>>()?;
        let empty = || SiteFile { name: name.as_str().into(), bytes: Vec::new() };
        let file = site.files().read(&name)?.unwrap_or_else(empty);
        let text = matching::add_decision(&file, level, ruling, &records, note)?;
        let path = site.root.join(&*file.name);
        disk::write_bytes(&path, text)
            .with_context(|| format!("{} can't be written", file.name))?;
        Ok(file.name.to_string())
    })
}
