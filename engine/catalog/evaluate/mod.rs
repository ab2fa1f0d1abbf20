//! Scores the catalog's groups, pair by pair, against a file of known matches.

mod labels;

use std::{collections::BTreeMap, path::Path};

use anyhow::{Context, Result, bail};
use foldhash::HashMap;
use serde::Serialize;

use self::labels::Labels;
use crate::{
    matching::Matching,
    model::{Level, RecordId, RecordKey, SourceCode},
    run::dedup_frbr,
    store::{GroupNumber, RecordState, Store},
};

/// Wrong pairs can number the square of the records.
const ERRORS_LISTED: usize = 10_000;

#[derive(Serialize)]
pub struct Evaluation {
    pub level: Level,
    /// None when the catalog groups none of the labelled pairs.
    pub precision: Option<f64>,
    /// None when no pair is labelled the same.
    pub recall: Option<f64>,
    pub f1: Option<f64>,
    /// Pairs that are together in the labels and in the catalog.
    pub found: u64,
    /// Together only in the catalog.
    pub wrong: u64,
    /// Together only in the labels.
    pub missed: u64,
    pub wrong_pairs: Vec<[RecordId; 2]>,
    pub missed_pairs: Vec<[RecordId; 2]>,
    /// Ids that no live record has. Their pairs are not counted.
    pub unknown_ids: Vec<String>,
    /// How many of the labelled records still wait for this level.
    pub waiting: u64,
    /// False when the profile or the overrides have changed since the groups were made.
    pub is_current: bool,
}

struct LabelledRecord {
    id: RecordId,
    key: RecordKey,
    /// The record's group, or its own key if it is in none.
    group: Result<GroupNumber, RecordKey>,
}

#[derive(Default)]
struct PairCounts {
    found: u64,
    wrong: WrongPairs,
    missed: WrongPairs,
}

#[derive(Default)]
struct WrongPairs {
    count: u64,
    pairs: Vec<[RecordId; 2]>,
}

/// An id in the file is a record's whole id, or its id within one of `sources`.
pub fn evaluate(
    path: &Path,
    level: Level,
    sources: &[SourceCode],
    matching: &Matching,
    store: &mut Store,
) -> Result<Evaluation> {
    let labels = Labels::read(path).with_context(|| format!("{} can't be used", path.display()))?;
    let ids = labels.ids();
    let (records, waiting) = store.read(|store| {
        let records = look_up(&ids, level, sources, store)?;
        let keys = Vec::from_iter(records.values().map(|record| record.key));
        Ok((records, store.previous_vectors(level, &keys)?.len() as u64))
    })?;
    if records.is_empty() {
        bail!("no live record has any id in {}, such as {:?}", path.display(), ids[0]);
    }
    let PairCounts { found, wrong, missed } = match &labels {
        Labels::Pairs(pairs) => tally_pairs(pairs, &records),
        Labels::Clusters(members) => tally_clusters(members, &records)?,
    };
    let share =
        |part: u64, rest: u64| (part + rest > 0).then(|| part as f64 / (part + rest) as f64);
    Ok(Evaluation {
        level,
        precision: share(found, wrong.count),
        recall: share(found, missed.count),
        f1: share(found, missed.count).and(share(2 * found, wrong.count + missed.count)),
        found,
        wrong: wrong.count,
        missed: missed.count,
        wrong_pairs: wrong.pairs,
        missed_pairs: missed.pairs,
        unknown_ids: ids
            .iter()
            .filter(|id| !records.contains_key(**id))
            .map(|id| id.to_string())
            .collect(),
        waiting,
        is_current: dedup_frbr::is_current(store, matching, level)?,
    })
}

fn look_up(
    ids: &[&str],
    level: Level,
    sources: &[SourceCode],
    store: &mut Store,
) -> Result<HashMap<String, LabelledRecord>> {
    let mut records = HashMap::<String, LabelledRecord>::default();
    for (source, is_whole) in sources.iter().flat_map(|source| [(source, true), (source, false)]) {
        let prefix = if is_whole { format!("{source}.") } else { String::new() };
        let own = Vec::from_iter(ids.iter().filter_map(|id| id.strip_prefix(&prefix)));
        for record in
            store.records_by_id(source, &own)?.into_iter().filter(|r| r.state == RecordState::Live)
        {
            let written = format!("{prefix}{}", record.id.source_id());
            if let Some(other) = records.get(&written) {
                bail!(
                    "{written:?} may be {} or {}; write whole ids, or name one source with --source",
                    other.id,
                    record.id
                );
            }
            records.insert(
                written,
                LabelledRecord { id: record.id, key: record.key, group: Err(record.key) },
            );
        }
    }
    let keys = Vec::from_iter(records.values().map(|record| record.key));
    let groups: HashMap<_, _> =
        store.memberships(level, &keys)?.iter().map(|m| (m.key, m.group)).collect();
    for record in records.values_mut() {
        record.group = groups.get(&record.key).copied().ok_or(record.key);
    }
    Ok(records)
}

fn tally_pairs(
    pairs: &[([String; 2], bool)],
    records: &HashMap<String, LabelledRecord>,
) -> PairCounts {
    let mut tally = PairCounts::default();
    for ([a, b], is_same) in pairs {
        let Some((a, b)) = records.get(a).zip(records.get(b)) else { continue };
        match (is_same, a.group == b.group) {
            (true, true) => tally.found += 1,
            (true, false) => tally.missed.add(&[a], &[b]),
            (false, true) => tally.wrong.add(&[a], &[b]),
            (false, false) => {}
        }
    }
    tally
}

fn tally_clusters(
    members: &[[String; 2]],
    records: &HashMap<String, LabelledRecord>,
) -> Result<PairCounts> {
    let mut cells = BTreeMap::<_, Vec<&LabelledRecord>>::new();
    let mut clusters = HashMap::default();
    for [id, cluster] in members {
        let Some(record) = records.get(id) else { continue };
        match clusters.insert(record.key, cluster) {
            None => cells.entry((cluster, record.group)).or_default().push(record),
            Some(other) if other == cluster => {}
            Some(other) => bail!("{id} is labelled both {other:?} and {cluster:?}; keep one"),
        }
    }
    let mut tally = PairCounts::default();
    let (mut by_cluster, mut by_group) =
        (HashMap::<_, Vec<_>>::default(), HashMap::<_, Vec<_>>::default());
    for ((cluster, group), cell) in cells {
        tally.found += (cell.len() * (cell.len() - 1) / 2) as u64;
        let sides = [
            (&mut tally.missed, by_cluster.entry(cluster).or_default()),
            (&mut tally.wrong, by_group.entry(group).or_default()),
        ];
        for (errors, earlier) in sides {
            errors.add(earlier, &cell);
            earlier.extend(&cell);
        }
    }
    Ok(tally)
}

impl WrongPairs {
    /// Every pair across the two.
    fn add(&mut self, ours: &[&LabelledRecord], theirs: &[&LabelledRecord]) {
        self.count += (ours.len() * theirs.len()) as u64;
        let pairs = ours.iter().flat_map(|a| theirs.iter().map(|b| [a.id.clone(), b.id.clone()]));
        self.pairs.extend(pairs.take(ERRORS_LISTED - self.pairs.len()));
    }
}
