//! A cataloguer's review of matching: the queue of doubtful pairs, and the decisions made on them.

pub mod comparison;
pub mod decisions;
pub mod queue;
pub mod sample;

use std::cmp::Reverse;

use anyhow::Result;
use serde::Serialize;

use self::queue::{BorderlinePair, Queue};
use super::{explain::RecordSummary, show};
use crate::{
    matching::Matching,
    model::{DedupId, Level, RecordKey, WorkId},
    publish::CatalogRecord,
    store::{QueueFilter, QueueOrder, Store},
};

#[derive(Serialize)]
pub struct Review {
    #[serde(flatten)]
    pub queue: Queue,
    pub largest_groups: Vec<LargeGroup>,
    pub largest_works: Vec<LargeGroup>,
    /// The queue's merged pairs, those with the fewest points first.
    pub barely_merged: Vec<BorderlinePair>,
    /// Its other pairs, those with the most points first.
    pub nearly_merged: Vec<BorderlinePair>,
}

#[derive(Serialize)]
pub struct LargeGroup {
    pub id: String,
    pub records: u64,
    pub example: RecordSummary,
}

/// Each list has up to `limit` entries. The largest groups are those of the whole catalog.
pub fn review(
    filter: &QueueFilter,
    limit: usize,
    matching: &Matching,
    store: &mut Store,
) -> Result<Review> {
    let queue = queue::queue(filter, 0, limit, matching, store)?;
    store.read(|store| {
        let mut closest = |is_merged: bool, order| {
            if filter.is_merged == Some(!is_merged) {
                return Ok(Vec::new());
            }
            let filter = QueueFilter { is_merged: Some(is_merged), ..filter.clone() };
            queue::undecided(&filter, order, 0, limit, matching, store)
        };
        Ok(Review {
            queue,
            barely_merged: closest(true, QueueOrder::FewestPoints)?,
            nearly_merged: closest(false, QueueOrder::MostPoints)?,
            largest_groups: largest(Level::Dedup, limit, store)?,
            largest_works: largest(Level::Frbr, limit, store)?,
        })
    })
}

pub fn largest(level: Level, limit: usize, store: &mut Store) -> Result<Vec<LargeGroup>> {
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

/// The live ones among these records, with the one that would describe them all first.
fn by_preference(
    keys: &[RecordKey],
    matching: &Matching,
    store: &mut Store,
) -> Result<Vec<CatalogRecord>> {
    let records = CatalogRecord::by_keys(keys, store)?;
    let inputs = Vec::from_iter(records.iter().map(|record| (&record.id, &record.pnx)));
    let find = |(id, _)| records.binary_search_by_key(&id, |record| &record.id).ok();
    let positions = matching.by_preference(&inputs).into_iter().filter_map(find);
    Ok(positions.map(|at| records[at].clone()).collect())
}

/// Replaces each group's id with that of its preferred record, or of its next one if the
/// preferred is named already. A group that has split stands for the records that it had.
pub fn record_ids<const N: usize>(
    ids: [&str; N],
    matching: &Matching,
    store: &mut Store,
) -> Result<[String; N]> {
    let mut ids = ids.map(|id| id.trim().to_owned());
    replace_group_ids(&mut ids, matching, store).map(|()| ids)
}

fn replace_group_ids(ids: &mut [String], matching: &Matching, store: &mut Store) -> Result<()> {
    for at in 0..ids.len() {
        let Some(group) = DedupId::parse(&ids[at]) else { continue };
        let members = match store.current_group(group)? {
            Some(group) => store.group_members(&[group])?.remove(&group).unwrap_or_default(),
            None => show::former_members(&ids[at], store)?.iter().map(|r| r.key).collect(),
        };
        let members = by_preference(&members, matching, store)?;
        let unnamed = members.iter().find(|member| !ids.iter().any(|id| id == member.id.as_str()));
        if let Some(member) = unnamed.or(members.first()) {
            ids[at] = member.id.to_string();
        }
    }
    Ok(())
}
