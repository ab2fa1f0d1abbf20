//! Gives a pair of records its points, or a veto.

use std::fmt;

use serde::Serialize;

use super::{
    conditions::{Condition, WordOverlapCache},
    extraction::{Extractors, NeededValues},
    keys::KeyRules,
    settings::entries,
    values::{ValueId, ValueSet, Values},
};
use crate::model::{Mistake, Mistakes, names, yaml::Node};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Veto,
    #[serde(untagged)]
    Points(i32),
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Veto => f.pad("veto"),
            Self::Points(0) => f.pad("0"),
            Self::Points(points) => f.pad(&format!("{points:+}")),
        }
    }
}

#[derive(Debug)]
struct Line {
    text: String,
    conditions: Vec<Condition>,
    /// Values that both records must have for the line to hold.
    shared: ValueSet,
    outcome: Outcome,
    /// What the line means, in a cataloguer's words.
    wording: Option<String>,
}

#[derive(Debug)]
struct Comparison {
    name: String,
    lines: Vec<Line>,
    max_points: i32,
}

/// What one comparison found.
#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    pub comparison: String,
    /// The profile's line whose conditions were met, if any.
    pub line: Option<String>,
    /// What that line means, in a cataloguer's words where the profile has them.
    pub because: Option<String>,
    pub outcome: Outcome,
    pub values: Vec<ComparedValue>,
}

#[derive(Clone, Debug, Serialize)]
pub struct ComparedValue {
    pub name: String,
    pub a: Vec<String>,
    pub b: Vec<String>,
}

#[derive(Debug)]
pub(super) struct Scoring {
    comparisons: Vec<Comparison>,
    /// Cheap comparisons first, so that a pair that can't reach the threshold is dropped before its
    /// titles are compared.
    order: Vec<usize>,
    /// How many comparisons, in that order, read only `needs`.
    screening: usize,
    max_points: i32,
    /// What is read of every record that is compared: enough for all that can give points.
    pub needs: NeededValues,
    /// Most records match no other, and never need the finer evidence of difference.
    all_needs: NeededValues,
}

impl Scoring {
    /// `layers` are the profile's own file and those that it extends.
    pub fn compile(
        node: Option<&Node>,
        layers: &[Node],
        reader: &Extractors,
        keys: &KeyRules,
    ) -> Result<Self, Mistakes> {
        let mut mistakes = Mistakes::default();
        let mut comparisons = Vec::new();
        for (name, node) in entries(node)? {
            let mut lines = Vec::new();
            for (text, node) in mistakes.keep(node.entries()).unwrap_or_default() {
                let conditions =
                    Condition::parse_all(text, reader, keys).map_err(|m| m.at(&text.place));
                let parts = mistakes.keep(conditions).zip(mistakes.keep(outcome(node)));
                let (wording, text) = (wording(layers, name, text), text.to_string());
                lines.extend(parts.map(|(conditions, outcome)| Line {
                    text,
                    shared: conditions.iter().filter_map(Condition::needs_of_both).collect(),
                    conditions,
                    outcome,
                    wording,
                }));
            }
            let max_points = match lines.iter().map(|line| line.outcome).max() {
                Some(Outcome::Points(points)) => points.max(0),
                _ => 0,
            };
            comparisons.push(Comparison { name: name.to_string(), lines, max_points });
        }
        let all_needs = reader.needs(comparisons.iter().flat_map(Comparison::values));
        let rewarding = comparisons.iter().filter(|comparison| comparison.max_points > 0);
        let always = reader.read_from_fields(&all_needs).chain(keys.family_values());
        let needs = reader.needs(rewarding.flat_map(Comparison::values).chain(always));
        let screens = |&at: &usize| comparisons[at].values().all(|value| needs.has(value));
        let mut order: Vec<usize> = (0..comparisons.len()).collect();
        order.sort_by_key(|at| {
            let Comparison { max_points, .. } = comparisons[*at];
            let is_costly = comparisons[*at].conditions().any(Condition::is_costly);
            // Most pairs fail for lack of points, before any costly penalty matters.
            (!screens(at), is_costly, is_costly && max_points == 0)
        });
        let screening = order.partition_point(screens);
        let max_points = comparisons.iter().map(|comparison| comparison.max_points).sum();
        mistakes.or(Self { comparisons, order, screening, max_points, needs, all_needs })
    }

    fn completed<'a>(&self, values: &'a Values, reader: &Extractors) -> &'a Values {
        let complete = || Box::new(reader.complete(values, &self.needs, &self.all_needs));
        values.completed.get_or_init(complete)
    }

    /// The pair's points, unless it is vetoed or has fewer than `least`.
    pub fn points(&self, mut pair: [&Values; 2], least: i32, reader: &Extractors) -> Option<i32> {
        let mut overlap = WordOverlapCache::default();
        let mut best_possible = self.max_points;
        for (done, comparison) in self.order.iter().map(|&at| &self.comparisons[at]).enumerate() {
            if done == self.screening {
                pair = pair.map(|values| self.completed(values, reader));
            }
            best_possible -= comparison.max_points;
            match comparison.line(pair[0], pair[1], &mut overlap).map(|line| line.outcome) {
                Some(Outcome::Veto) => return None,
                Some(Outcome::Points(points)) => best_possible += points,
                None => {}
            }
            if best_possible < least {
                return None;
            }
        }
        (best_possible >= least).then_some(best_possible)
    }

    pub fn findings(&self, a: &Values, b: &Values, reader: &Extractors) -> Vec<Finding> {
        let [a, b] = [a, b].map(|values| self.completed(values, reader));
        let findings = self.comparisons.iter().map(|comparison| {
            let line = comparison.line(a, b, &mut WordOverlapCache::default());
            let mut shown: Vec<ValueId> = Vec::new();
            let lines = line.into_iter().chain(comparison.lines.first().filter(|_| line.is_none()));
            for [value, _] in lines.flat_map(|line| &line.conditions).filter_map(Condition::values)
            {
                if !shown.contains(&value) {
                    shown.push(value);
                }
            }
            let values = shown.into_iter().map(|value| ComparedValue {
                name: reader.name(value).to_owned(),
                a: a.texts(value).map(str::to_owned).collect(),
                b: b.texts(value).map(str::to_owned).collect(),
            });
            Finding {
                comparison: comparison.name.clone(),
                line: line.map(|line| line.text.clone()),
                because: line.map(|line| line.wording.as_ref().unwrap_or(&line.text).clone()),
                outcome: line.map_or(Outcome::Points(0), |line| line.outcome),
                values: values.collect(),
            }
        });
        findings.collect()
    }
}

impl Comparison {
    fn conditions(&self) -> impl Iterator<Item = &Condition> {
        self.lines.iter().flat_map(|line| &line.conditions)
    }

    fn values(&self) -> impl Iterator<Item = ValueId> {
        self.conditions().filter_map(Condition::values).flatten()
    }

    fn line(&self, a: &Values, b: &Values, overlap: &mut WordOverlapCache) -> Option<&Line> {
        let may_hold = |line: &&Line| a.has_all(line.shared) && b.has_all(line.shared);
        let mut lines = self.lines.iter().filter(may_hold);
        lines.find(|line| line.conditions.iter().all(|c| c.holds(a, b, overlap)))
    }
}

/// Divides `-16 (publishers differ)` into the points and the words.
fn split_wording(text: &str) -> (&str, Option<&str>) {
    let parts = text.strip_suffix(')').and_then(|text| text.split_once('('));
    parts.map_or((text, None), |(points, words)| (points.trim(), Some(words.trim())))
}

/// A profile that only changes a line's points keeps the words of the one that it extends.
fn wording(layers: &[Node], comparison: &str, line: &str) -> Option<String> {
    layers.iter().find_map(|layer| {
        let node = layer.get("dedup")?.get("comparisons")?.get(comparison)?.get(line)?;
        split_wording(node.text().ok()?).1.map(str::to_owned)
    })
}

fn outcome(node: &Node) -> Result<Outcome, Mistake> {
    let (points, _) = split_wording(node.text()?);
    if names::same(points, "veto") {
        return Ok(Outcome::Veto);
    }
    let points = Node::from_text(points, node.place.clone()).read::<i16>();
    Ok(Outcome::Points(points.map_err(|mistake| mistake.fix("give points, or `veto`"))?.into()))
}
