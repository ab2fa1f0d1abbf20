//! Scores the catalog's groups, pair by pair, against known matches, and tunes a profile to them.

mod labelled;
mod labels;
pub mod tune;

use std::collections::BTreeMap;

use anyhow::{Result, bail};
use foldhash::HashMap;
use serde::Serialize;

pub use self::labelled::{LabelFile, UnusableLabels};
use self::{
    labelled::{LabelledRecord, LabelledSet},
    labels::Labels,
};
use crate::{
    model::{Level, RecordId, SourceCode},
    run::dedup_frbr,
    site::Site,
    store::Store,
};

/// Wrong pairs can number the square of the records.
const ERRORS_LISTED: usize = 10_000;

#[derive(Serialize)]
pub struct Evaluation {
    pub level: Level,
    #[serde(flatten)]
    pub score: Score,
    /// Where precision lies with 95% confidence, if the listed pairs were drawn at random. None
    /// for clusters, whose pairs are not independent.
    pub precision_interval: Option<[f64; 2]>,
    /// Every labelled pair is grouped, as in a sample of merges, so recall says nothing.
    pub is_sample_of_merges: bool,
    /// The labels were the overrides, so the groups were made again without them.
    pub without_overrides: bool,
    /// Rows whose `same` is empty.
    pub unlabelled: u64,
    pub wrong_pairs: Vec<[RecordId; 2]>,
    pub missed_pairs: Vec<[RecordId; 2]>,
    /// Ids that no live record has. Their pairs are not counted.
    pub unknown_ids: Vec<String>,
    /// How many of the labelled records still wait for this level.
    pub waiting: u64,
    /// False when the profile or the overrides have changed since the groups were made.
    pub is_current: bool,
}

#[derive(Clone, Copy, Serialize)]
pub struct Score {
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
}

#[derive(Default)]
struct PairCounts {
    found: u64,
    rightly_apart: u64,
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
    file: LabelFile,
    level: Level,
    sources: &[SourceCode],
    site: &Site,
    store: &mut Store,
) -> Result<Evaluation> {
    let matching = site.matching()?;
    store.read(|store| {
        let LabelledSet { labels, records, unknown_ids, unlabelled, without_overrides } =
            LabelledSet::load(file, level, sources, site, store)?;
        let PairCounts { found, rightly_apart, wrong, missed } = match &labels {
            Labels::Pairs(pairs) => tally_pairs(pairs, &records),
            Labels::Clusters(members) => tally_clusters(members, &records)?,
        };
        let is_pair_list = matches!(labels, Labels::Pairs(_));
        let keys = Vec::from_iter(records.values().map(|record| record.key));
        Ok(Evaluation {
            level,
            score: Score::new(found, wrong.count, missed.count),
            precision_interval: wilson_interval(found, wrong.count).filter(|_| is_pair_list),
            is_sample_of_merges: is_pair_list && rightly_apart + missed.count == 0,
            without_overrides,
            unlabelled,
            wrong_pairs: wrong.pairs,
            missed_pairs: missed.pairs,
            unknown_ids,
            waiting: store.previous_vectors(level, &keys)?.len() as u64,
            is_current: without_overrides || dedup_frbr::is_current(store, &matching, level)?,
        })
    })
}

impl Score {
    fn new(found: u64, wrong: u64, missed: u64) -> Self {
        let share =
            |part: u64, rest: u64| (part + rest > 0).then(|| part as f64 / (part + rest) as f64);
        let (precision, recall) = (share(found, wrong), share(found, missed));
        let f1 = recall.and(share(2 * found, wrong + missed));
        Self { precision, recall, f1, found, wrong, missed }
    }

    /// Precision, recall and F1, as people read them.
    pub fn shown(&self) -> [String; 3] {
        [self.precision, self.recall, self.f1]
            .map(|share| share.map_or("-".into(), |share| format!("{share:.3}")))
    }
}

/// Wilson's score interval at 95%, which stays honest for small samples and shares near 1.
fn wilson_interval(right: u64, wrong: u64) -> Option<[f64; 2]> {
    const Z: f64 = 1.959_964;
    let (right, wrong) = (right as f64, wrong as f64);
    let all = Some(right + wrong).filter(|all| *all > 0.0)?;
    let (middle, spread) = (right + Z * Z / 2.0, Z * (right * wrong / all + Z * Z / 4.0).sqrt());
    Some([middle - spread, middle + spread].map(|end| (end / (all + Z * Z)).clamp(0.0, 1.0)))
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
            (false, false) => tally.rightly_apart += 1,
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
            Some(other) => bail!(UnusableLabels(format!(
                "{id} is labelled both {other:?} and {cluster:?}; keep one"
            ))),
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
