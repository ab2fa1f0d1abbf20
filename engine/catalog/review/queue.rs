//! The doubtful merges and near misses that nobody has decided yet.

use std::collections::BTreeSet;

use anyhow::Result;
use foldhash::HashMap;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{
    catalog::{explain::RecordSummary, status::chosen_sources},
    matching::Matching,
    model::{Level, Mistake, Moment, RecordKey, RunId},
    publish::CatalogRecord,
    run::dedup_frbr,
    site::Site,
    store::{QueueFilter, QueueOrder, QueuedPair, RecordState, Store},
};

const PAIRS_AT_ONCE: usize = 500;

#[derive(Serialize)]
pub struct Queue {
    pub threshold: i32,
    /// How many pairs pass the filter.
    pub total: u64,
    /// The first of them, most harmful first.
    pub queue: Vec<BorderlinePair>,
    /// Decisions were made or withdrawn that no run has applied yet.
    pub decisions_wait: bool,
    /// False if the profile has changed since the groups were made.
    pub is_current: bool,
}

#[derive(Serialize)]
pub struct BorderlinePair {
    pub kind: Kind,
    pub points: i32,
    /// Those of the pair's group, or of its two groups.
    pub records: i64,
    /// When it entered the queue.
    pub found: Timestamp,
    pub a: RecordSummary,
    pub b: RecordSummary,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Kind {
    Merged,
    NotMerged,
}

/// With no `sources`, all count. `since` is a date, or the number of a run whose start is meant.
pub fn filter(
    sources: &[String],
    since: Option<&str>,
    kind: Option<Kind>,
    site: &Site,
    store: &mut Store,
) -> Result<QueueFilter> {
    let since = match since.map(str::trim).filter(|text| !text.is_empty()) {
        None => None,
        Some(text) => Some(match (text.parse::<Moment>(), text.parse::<RunId>()) {
            (Ok(moment), _) => moment.0,
            (_, Ok(run)) => {
                let unknown = Mistake::new(format!("there is no run {run}"));
                let unknown = unknown.fix("give a run's number, or a date such as 2026-03-31");
                store.run(run)?.ok_or(unknown)?.started
            }
            (Err(mistake), _) => return Err(mistake.into()),
        }),
    };
    Ok(QueueFilter {
        sources: chosen_sources(sources, site, store)?,
        since,
        is_merged: kind.map(|kind| kind == Kind::Merged),
    })
}

/// A pair leaves the queue as soon as it is decided, so `skip` counts only undecided ones.
pub fn queue(
    filter: &QueueFilter,
    skip: usize,
    limit: usize,
    matching: &Matching,
    store: &mut Store,
) -> Result<Queue> {
    store.read(|store| {
        let awaiting = dedup_frbr::awaiting_decisions(store, matching, Level::Dedup)?;
        let decisions = matching.decisions(Level::Dedup);
        let joined = awaiting.iter().flat_map(|id| decisions.together_with(id));
        let keys = dedup_frbr::keys_of(store, BTreeSet::from_iter(joined.chain(&awaiting)))?;
        let mut affected = store.queued_pairs_of(&keys)?;
        affected.retain(|pair| filter.admits(pair));
        let decided = affected.len() - still_open(affected, matching, store)?.len();
        Ok(Queue {
            threshold: matching.threshold,
            total: store.count_queued_pairs(filter)? - decided as u64,
            queue: undecided(filter, QueueOrder::MostHarmful, skip, limit, matching, store)?,
            decisions_wait: !awaiting.is_empty(),
            is_current: dedup_frbr::has_current_profile(store, matching, Level::Dedup)?,
        })
    })
}

pub(super) fn undecided(
    filter: &QueueFilter,
    order: QueueOrder,
    skip: usize,
    limit: usize,
    matching: &Matching,
    store: &mut Store,
) -> Result<Vec<BorderlinePair>> {
    let (wanted, mut open, mut read) = (skip.saturating_add(limit), Vec::new(), 0);
    while open.len() < wanted {
        let size = (wanted - open.len()).max(read).clamp(10, PAIRS_AT_ONCE);
        let page = store.queued_pairs(filter, order, read, size)?;
        let is_last = page.len() < size;
        open.extend(still_open(page, matching, store)?);
        read += size;
        if is_last {
            break;
        }
    }
    let shown = Vec::from_iter(open.into_iter().skip(skip).take(limit));
    let records = CatalogRecord::by_keys(&keys_of(&shown), store)?;
    let records: HashMap<_, _> = records.iter().map(|record| (record.key, record)).collect();
    let mut found = Vec::new();
    for pair in shown {
        if let [Some(a), Some(b)] = pair.keys().map(|key| records.get(&key)) {
            found.push(BorderlinePair {
                kind: if pair.is_merged { Kind::Merged } else { Kind::NotMerged },
                points: pair.points,
                records: pair.records,
                found: Timestamp::from_microsecond(pair.found)?,
                a: RecordSummary::of(a),
                b: RecordSummary::of(b),
            });
        }
    }
    Ok(found)
}

/// Leaves out the pairs that were decided, or lost a record, since the last run.
fn still_open(
    mut pairs: Vec<QueuedPair>,
    matching: &Matching,
    store: &mut Store,
) -> Result<Vec<QueuedPair>> {
    let records = store.records_by_key(&keys_of(&pairs))?.into_iter();
    let live = records.filter(|record| record.state == RecordState::Live);
    let ids: HashMap<_, _> = live.map(|record| (record.key, record.id)).collect();
    pairs.retain(|pair| match pair.keys().map(|key| ids.get(&key)) {
        [Some(a), Some(b)] => !matching.decisions(Level::Dedup).settles(a, b),
        _ => false,
    });
    Ok(pairs)
}

fn keys_of(pairs: &[QueuedPair]) -> Vec<RecordKey> {
    BTreeSet::from_iter(pairs.iter().flat_map(QueuedPair::keys)).into_iter().collect()
}
