//! Decisions made by hand: these records together, these apart, this one alone.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Partition;
use crate::model::{Level, Located, Mistakes, RecordId, yaml::Node};

pub const OVERRIDES_FILE: &str = "matching-overrides.yaml";

/// Decisions that overrule the matching profile.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct OverridesFile {
    /// About merging records.
    duplicates: Vec<Entry>,
    /// About grouping them into works.
    works: Vec<Entry>,
}

/// One decision. Records are named by id, as in `north.123`.
#[derive(Debug, Deserialize, JsonSchema)]
struct DecisionSettings {
    /// These are one group, whatever they score.
    #[schemars(with = "Option<Vec<String>>")]
    together: Option<Vec<RecordId>>,
    /// No two of these are in one group.
    #[schemars(with = "Option<Vec<String>>")]
    apart: Option<Vec<RecordId>>,
    /// These are matched with nothing.
    #[schemars(with = "Option<Vec<String>>")]
    alone: Option<Vec<RecordId>>,
    /// Why, for whoever reads this later.
    note: Option<String>,
}

type Entry = Located<DecisionSettings>;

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

/// An entry of the overrides file.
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
        let file: OverridesFile = node.read()?;
        let mut mistakes = Mistakes::default();
        let [duplicates, works] = [&file.duplicates, &file.works].map(|entries| {
            let read =
                |entry| mistakes.keep(Decision::read(entry)).map(|decision| (entry, decision));
            entries.iter().filter_map(read).collect::<Vec<_>>()
        });
        // Duplicates are always one work, so two works can't be duplicates.
        let with = |own: &[(&Entry, Decision)], other: &[(&Entry, Decision)], ruling| {
            let implied = other.iter().filter(|(_, decision)| decision.ruling == ruling);
            Self::new(own.iter().chain(implied).map(|(_, decision)| decision.clone()).collect())
        };
        let levels = [
            with(&duplicates, &works, DecisionKind::Apart),
            with(&works, &duplicates, DecisionKind::Together),
        ];
        for (decisions, entries) in levels.iter().zip([&duplicates, &works]) {
            for (entry, decision) in entries.iter().filter(|(_, d)| d.ruling == DecisionKind::Apart)
            {
                let mut seen = HashMap::default();
                for id in &decision.records {
                    if let Some(other) =
                        decisions.set_of.get(id).and_then(|set| seen.insert(set, id))
                    {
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
}

impl Decision {
    fn read(entry: &Entry) -> Result<Self, Mistakes> {
        let DecisionSettings { together, apart, alone, note } = &entry.value;
        let rulings = [
            (DecisionKind::Together, together),
            (DecisionKind::Apart, apart),
            (DecisionKind::Alone, alone),
        ];
        let mut given =
            rulings.into_iter().filter_map(|(ruling, ids)| Some((ruling, ids.clone()?)));
        let (Some((ruling, mut records)), None) = (given.next(), given.next()) else {
            let mistake =
                entry.place.mistake("an entry needs one of `together`, `apart` and `alone`");
            return Err(mistake.fix("start each decision with a dash").into());
        };
        records.sort();
        records.dedup();
        if ruling != DecisionKind::Alone && records.len() < 2 {
            let mistake = entry.place.mistake(format!("`{ruling}` needs two records or more"));
            return Err(mistake.fix("list them as in [north.123, south.77]").into());
        }
        let place = format!("{}:{}", entry.place.file, entry.place.line);
        Ok(Self { ruling, records, note: note.clone(), place })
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
