//! Decisions made by hand: these records together, these apart, this one alone.

mod editing;
mod entry;

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};

pub use self::entry::{Override, OverridesFile};
use super::{Matching, MatchingSettings, Partition};
use crate::model::{Level, Mistake, Mistakes, RecordId, yaml::Node};

pub const OVERRIDES_FILE: &str = "matching-overrides.yaml";

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::Display,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum DecisionKind {
    Together,
    Apart,
    Alone,
}

/// What matching obeys. An entry of the overrides file gives one, or with `from` one for each pair.
#[derive(Clone, Debug, Serialize)]
pub struct Decision {
    pub ruling: DecisionKind,
    pub records: Vec<RecordId>,
    pub note: Option<String>,
    /// The file and line.
    pub place: String,
}

/// The decisions for one level: dedup or FRBR.
#[derive(Debug, Default)]
pub struct Decisions {
    entries: Vec<Decision>,
    /// Entries that share a record make one sorted set.
    together: Vec<Vec<RecordId>>,
    set_of: HashMap<RecordId, usize>,
    apart: HashMap<RecordId, Vec<usize>>,
    alone: HashSet<RecordId>,
}

impl Decisions {
    /// For duplicates, then for works.
    pub(super) fn compile(node: &Node) -> Result<[Self; 2], Mistakes> {
        Self::of(&Override::read_all(node)?)
    }

    fn of(overrides: &[Override]) -> Result<[Self; 2], Mistakes> {
        // Duplicates are always one work, so two works can't be duplicates.
        let levels = [(Level::Dedup, DecisionKind::Apart), (Level::Frbr, DecisionKind::Together)];
        let levels = levels.map(|(level, implied)| {
            let own = overrides.iter().filter(|entry| entry.level == level);
            let others = overrides.iter().filter(|e| e.level != level && e.ruling == implied);
            Self::new(own.chain(others).flat_map(Override::decisions).collect())
        });
        let mut mistakes = Mistakes::default();
        for entry in overrides.iter().filter(|entry| entry.ruling == DecisionKind::Apart) {
            let set_of = &levels[entry.level as usize].set_of;
            for decision in entry.decisions() {
                let mut seen = HashMap::default();
                for id in &decision.records {
                    if let Some(other) = set_of.get(id).and_then(|set| seen.insert(set, id)) {
                        let cause = format!("{other} and {id} are to be both apart and together");
                        mistakes.add(entry.place.mistake(cause).fix("remove one of the entries"));
                    }
                }
            }
        }
        mistakes.or(levels)
    }

    fn new(entries: Vec<Decision>) -> Self {
        let mut decisions = Self::default();
        let of = |ruling| entries.iter().enumerate().filter(move |(_, d)| d.ruling == ruling);
        let named: BTreeSet<&RecordId> =
            of(DecisionKind::Together).flat_map(|(_, d)| &d.records).collect();
        let named: Vec<&RecordId> = named.into_iter().collect();
        let mut sets = Partition::new(named.len());
        for pair in of(DecisionKind::Together).flat_map(|(_, decision)| decision.records.windows(2))
        {
            let position = |id| named.partition_point(|other| *other < id);
            sets.join(position(&pair[0]), position(&pair[1]));
        }
        for (number, set) in sets.into_sets().into_iter().enumerate() {
            decisions.set_of.extend(set.iter().map(|&at| (named[at].clone(), number)));
            decisions.together.push(set.iter().map(|&at| named[at].clone()).collect());
        }
        for (number, decision) in of(DecisionKind::Apart) {
            for id in &decision.records {
                decisions.apart.entry(id.clone()).or_default().push(number);
            }
        }
        decisions.alone = of(DecisionKind::Alone).flat_map(|(_, d)| d.records.clone()).collect();
        Self { entries, ..decisions }
    }

    pub fn entries(&self) -> &[Decision] {
        &self.entries
    }

    /// The records that this one is to be together with, itself among them.
    pub fn together_with(&self, id: &RecordId) -> &[RecordId] {
        self.set_of.get(id).map_or(&[], |&set| &self.together[set])
    }

    pub(super) fn apart_entries(&self, id: &RecordId) -> &[usize] {
        self.apart.get(id).map_or(&[], Vec::as_slice)
    }

    /// The entry that keeps two records apart.
    pub fn apart_decision(&self, a: &RecordId, b: &RecordId) -> Option<&Decision> {
        let shared =
            self.apart_entries(a).iter().find(|entry| self.apart_entries(b).contains(entry));
        shared.map(|&entry| &self.entries[entry])
    }

    /// The first entry with this ruling that names all these records.
    pub fn find(&self, ruling: DecisionKind, ids: &[&RecordId]) -> Option<&Decision> {
        let names_all = |entry: &Decision| ids.iter().all(|id| entry.records.contains(id));
        self.entries.iter().find(|entry| entry.ruling == ruling && names_all(entry))
    }

    pub fn is_alone(&self, id: &RecordId) -> bool {
        self.alone.contains(id)
    }

    /// Whether the decisions say, or imply, what becomes of this pair.
    pub fn settles(&self, a: &RecordId, b: &RecordId) -> bool {
        let [ours, theirs] = [a, b].map(|id| match self.together_with(id) {
            [] => std::slice::from_ref(id),
            set => set,
        });
        ours.contains(b)
            || ours.iter().any(|a| theirs.iter().any(|b| self.apart_decision(a, b).is_some()))
            || self.is_alone(a)
            || self.is_alone(b)
    }
}

impl Matching {
    /// Obeys these instead of the site's overrides, to find out what they would do.
    pub fn set_overrides(&mut self, overrides: &[Override]) -> Result<(), Mistakes> {
        self.decisions = Decisions::of(overrides)?;
        Ok(())
    }
}

impl MatchingSettings {
    /// Known even while a mistake in that file, or in the profile, stops matching.
    pub fn overrides_file(settings: Option<&Node>) -> Result<String, Mistake> {
        Ok(Self::read(settings)?.overrides.map_or(OVERRIDES_FILE.into(), |path| path.value))
    }
}

impl Level {
    /// Its section in the overrides file.
    pub fn section(self) -> &'static str {
        match self {
            Self::Dedup => "duplicates",
            Self::Frbr => "works",
        }
    }
}
