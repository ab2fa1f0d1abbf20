//! Fits a profile's points to a library's own labels, and says whether that helps.

use std::{cmp::Reverse, collections::BTreeMap};

use anyhow::{Result, bail, ensure};
use foldhash::{HashMap, HashSet};
use serde::Serialize;

use super::{
    LabelFile, Score, UnusableLabels,
    labelled::{LabelledRecord, LabelledSet},
    labels::Labels,
};
use crate::{
    matching::{self, Example, LinePoints, MatchKey, Matching, Outcome, Partition, Values},
    model::{Level, Mistake, Name, RecordKey, SiteFiles, SourceCode, names},
    run::dedup_frbr::{self, KeyIndex},
    site::{AuditEvent, FileChange, Site},
    store::Store,
};

const FOLDER: &str = "normalization-rules/matching";
const FOLDS: usize = 5;
const MIN_PAIRS: usize = 2 * FOLDS;

#[derive(Serialize)]
pub struct Tuning {
    /// The profile that was tuned.
    pub extends: String,
    /// The labelled pairs that points can decide.
    pub pairs: u64,
    /// Pairs labelled the same that no points could merge, as they share no key or have a veto.
    pub out_of_reach: u64,
    pub unknown_ids: Vec<String>,
    pub folds: usize,
    pub before: Score,
    /// Each pair is scored with points that were fitted without it.
    pub after: Score,
    /// The largest first.
    pub changes: Vec<LinePoints>,
    /// The new profile's name and file, once it is written.
    pub profile: Option<Name>,
    pub file: Option<String>,
}

/// Labelled pairs, by the positions of their records.
struct Pairs {
    comparable: Vec<([usize; 2], bool)>,
    /// All that are labelled the same, comparable or not.
    same: u64,
}

/// A labelled record as dedup sees it.
struct Compared {
    values: Values,
    /// Those that are not too common, sorted.
    keys: Vec<MatchKey>,
}

/// Writes nothing. Vetoes, lines of 0 points, keys and the threshold stay as they are.
pub fn tune(
    file: LabelFile,
    sources: &[SourceCode],
    site: &Site,
    store: &mut Store,
) -> Result<Tuning> {
    let matching = site.matching()?;
    store.read(|store| {
        ensure!(
            dedup_frbr::has_current_profile(store, &matching, Level::Dedup)?,
            Mistake::new("the matching profile has changed").fix("run a pipe first, to update the groups")
        );
        let labelled = LabelledSet::load(file, Level::Dedup, sources, site, store)?;
        let records = BTreeMap::from_iter(labelled.records.values().map(|r| (&r.id, r)));
        let records = Vec::from_iter(records.into_values());
        let compared = compared(&records, &matching, store)?;
        let pairs = Pairs::of(&labelled, &records, &compared);

        let (mut lines, mut examples, mut ends) = (Lines::default(), Vec::new(), Vec::new());
        for &([a, b], is_same) in &pairs.comparable {
            if matching.sources_allow(&records[a].id, &records[b].id)
                && let Some(lines) = lines.of_pair(&compared[a], &compared[b], &matching)
            {
                examples.push(Example { lines, is_same });
                ends.push([a, b]);
            }
        }
        let same = examples.iter().filter(|example| example.is_same).count();
        if examples.len() < MIN_PAIRS || same == 0 || same == examples.len() {
            bail!(UnusableLabels(format!(
                "tuning needs {MIN_PAIRS} labelled pairs or more that points can decide, some the same and some different; \
                 these labels have {same} the same and {} different",
                examples.len() - same
            )));
        }

        let out_of_reach = pairs.same - same as u64;
        let score = |points: &dyn Fn(usize) -> i32| {
            let count = |is_same, is_match| {
                let is_counted = |&(at, example): &(usize, &Example)| {
                    example.is_same == is_same && (points(at) >= matching.threshold) == is_match
                };
                examples.iter().enumerate().filter(is_counted).count() as u64
            };
            Score::new(count(true, true), count(false, true), count(true, false) + out_of_reach)
        };
        let start = Vec::from_iter(lines.all.iter().map(|line| line.before));
        let fold_of = folds(&ends, records.len());
        let fit_without = |fold: Option<usize>| {
            let kept = examples.iter().zip(&fold_of).filter(|(_, own)| Some(**own) != fold);
            matching::fit(&Vec::from_iter(kept.map(|(e, _)| e)), &start, matching.threshold)
        };
        let held_out: [_; FOLDS] = std::array::from_fn(|fold| fit_without(Some(fold)));

        let mut changes = lines.all;
        changes.iter_mut().zip(fit_without(None)).for_each(|(line, points)| line.after = points);
        changes.retain(|line| line.after != line.before);
        changes.sort_by_key(|line| Reverse(line.after.abs_diff(line.before)));
        Ok(Tuning {
            extends: matching.profile.clone(),
            pairs: examples.len() as u64,
            out_of_reach,
            unknown_ids: labelled.unknown_ids.clone(),
            folds: FOLDS,
            before: score(&|at| examples[at].points(&start)),
            after: score(&|at| examples[at].points(&held_out[fold_of[at]])),
            changes,
            profile: None,
            file: None,
        })
    })
}

impl Tuning {
    pub fn is_better(&self) -> bool {
        self.after.f1 > self.before.f1
    }

    /// Never replaces a profile, and writes none if no points change. With no `name`, takes the
    /// first free one of tuned, tuned_2 and so on.
    pub fn write_profile(
        &mut self,
        name: Option<Name>,
        site: &Site,
        store: &mut Store,
    ) -> Result<()> {
        if self.changes.is_empty() {
            return Ok(());
        }
        let files = site.files();
        let known = files.yaml_names(FOLDER);
        let is_free = |name: &str| !known.iter().any(|other| names::same(other, name));
        let name = match name {
            Some(name) if is_free(&name) => name,
            Some(name) => {
                let mistake = Mistake::new(format!("there is a profile {name} already"));
                return Err(mistake.fix("choose another name, or delete its file").into());
            }
            None => {
                let numbered = (2..).map(|number| format!("tuned_{number}"));
                let mut choices = ["tuned".to_owned()].into_iter().chain(numbered);
                choices
                    .find(|name| is_free(name))
                    .unwrap_or_default()
                    .parse()
                    .map_err(anyhow::Error::msg)?
            }
        };
        let ([.., before], [.., after]) = (self.before.shown(), self.after.shown());
        let text = format!(
            "# Points that `bibpipe tune` fitted to {} labelled pairs. Cross-validated F1: {before} before, {after} after.\n{}",
            self.pairs,
            matching::profile_text(&self.extends, &self.changes, &files)?
        );
        let file = format!("{FOLDER}/{name}.yaml");
        site.edit_files(store, |store| {
            site.audit(AuditEvent::Tuned(&file), store)?;
            Ok(vec![FileChange::write(&file, text)])
        })?;
        (self.profile, self.file) = (Some(name), Some(file));
        Ok(())
    }
}

fn compared(
    records: &[&LabelledRecord],
    matching: &Matching,
    store: &mut Store,
) -> Result<Vec<Compared>> {
    let level = Level::Dedup;
    let vectors = store.vectors(&Vec::from_iter(records.iter().map(|record| record.key)))?;
    let vectors: HashMap<RecordKey, _> =
        vectors.iter().filter(|v| v.in_dedup).map(|v| (v.key, &v.vector[..])).collect();
    let mut compared = Vec::from_iter(records.iter().map(|record| {
        let vector = vectors.get(&record.key).copied().unwrap_or_default();
        Compared { values: matching.values(vector), keys: matching.keys(level, vector).keys }
    }));
    let mut index = KeyIndex::stored(level);
    index.load(store, compared.iter().flat_map(|record| &record.keys).copied())?;
    let values = compared.iter_mut().map(|record| &mut record.values).collect();
    index.note_families(store, matching, values)?;
    for record in &mut compared {
        record.keys.retain(|&key| index.block(key).len() <= matching.limit(level, key));
    }
    Ok(compared)
}

impl Pairs {
    /// Dedup compares only records that share a key.
    fn of(labelled: &LabelledSet, records: &[&LabelledRecord], compared: &[Compared]) -> Self {
        let position = |id: &String| {
            records.binary_search_by_key(&&labelled.records.get(id)?.id, |record| &record.id).ok()
        };
        let (mut comparable, mut same) = (Vec::new(), 0);
        match &labelled.labels {
            Labels::Pairs(pairs) => {
                for ([a, b], is_same) in pairs {
                    let Some((a, b)) = position(a).zip(position(b)) else { continue };
                    same += u64::from(*is_same);
                    if compared[a].keys.iter().any(|key| compared[b].keys.contains(key)) {
                        comparable.push(([a, b], *is_same));
                    }
                }
            }
            Labels::Clusters(members) => {
                let clusters = members.iter().filter_map(|[id, name]| Some((position(id)?, name)));
                let clusters = BTreeMap::from_iter(clusters);
                let mut sizes = HashMap::<_, u64>::default();
                let mut blocks = BTreeMap::<_, Vec<usize>>::new();
                let mut seen = HashSet::default();
                for (&b, name) in &clusters {
                    let earlier = sizes.entry(name).or_default();
                    same += std::mem::replace(earlier, *earlier + 1);
                    for key in &compared[b].keys {
                        let block = blocks.entry(key).or_default();
                        let new = block.iter().filter(|&&a| seen.insert([a, b]));
                        comparable.extend(new.map(|&a| ([a, b], clusters[&a] == *name)));
                        block.push(b);
                    }
                }
            }
        }
        Self { comparable, same }
    }
}

/// The profile's lines that gave points to any labelled pair.
#[derive(Default)]
struct Lines {
    all: Vec<LinePoints>,
    positions: HashMap<(String, String), usize>,
}

impl Lines {
    /// None if the pair has a veto.
    fn of_pair(&mut self, a: &Compared, b: &Compared, matching: &Matching) -> Option<Vec<usize>> {
        let findings = matching.findings(&a.values, &b.values);
        if findings.iter().any(|finding| finding.outcome == Outcome::Veto) {
            return None;
        }
        let mut own = Vec::new();
        for finding in findings {
            // A line of 0 points is there to spare a pair the lines below it.
            if let (Outcome::Points(points @ (..=-1 | 1..)), Some(line)) =
                (finding.outcome, finding.line)
            {
                let name = (finding.comparison, line);
                let at = *self.positions.entry(name).or_insert_with_key(|(comparison, line)| {
                    let (comparison, line) = (comparison.clone(), line.clone());
                    let because = finding.because.unwrap_or_default();
                    self.all.push(LinePoints {
                        comparison,
                        line,
                        because,
                        before: points,
                        after: points,
                        pairs: 0,
                    });
                    self.all.len() - 1
                });
                self.all[at].pairs += 1;
                own.push(at);
            }
        }
        Some(own)
    }
}

/// Gives each pair its fold. Pairs that share a record stay in one, so that a record is never
/// tested on points that were fitted to it, unless that would put over half of them in one fold.
fn folds(pairs: &[[usize; 2]], records: usize) -> Vec<usize> {
    let mut linked = Partition::new(records);
    pairs.iter().for_each(|&[a, b]| linked.join(a, b));
    let mut sets = BTreeMap::<usize, Vec<usize>>::new();
    for (at, &[a, _]) in pairs.iter().enumerate() {
        sets.entry(linked.root(a)).or_default().push(at);
    }
    let mut sets = Vec::from_iter(sets.into_values());
    sets.sort_by_key(|set| Reverse(set.len()));
    if sets[0].len() > pairs.len() / 2 {
        return (0..pairs.len()).map(|at| at % FOLDS).collect();
    }
    let (mut fold_of, mut sizes) = (vec![0; pairs.len()], [0; FOLDS]);
    for set in sets {
        let smallest = (0..FOLDS).min_by_key(|&fold| sizes[fold]).unwrap_or(0);
        sizes[smallest] += set.len();
        set.iter().for_each(|&at| fold_of[at] = smallest);
    }
    fold_of
}
