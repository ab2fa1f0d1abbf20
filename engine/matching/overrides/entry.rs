//! The entries of the overrides file, as they are written.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Decision, DecisionKind};
use crate::model::{Fingerprint, Level, Located, Mistake, Mistakes, Place, RecordId, yaml::Node};

/// Decisions that overrule the matching profile.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct OverridesFile {
    /// About merging records.
    duplicates: Vec<Located<DecisionSettings>>,
    /// About grouping them into works.
    works: Vec<Located<DecisionSettings>>,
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
    /// Keeps the records of `apart` away from these only, and not from each other.
    #[schemars(with = "Option<Vec<String>>")]
    from: Option<Vec<RecordId>>,
    /// These are matched with nothing.
    #[schemars(with = "Option<Vec<String>>")]
    alone: Option<Vec<RecordId>>,
    /// Why, for whoever reads this later.
    note: Option<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Override {
    /// Made from what it says, so it outlasts edits to the rest of the file.
    pub id: String,
    pub level: Level,
    pub ruling: DecisionKind,
    pub records: Vec<RecordId>,
    /// If there are any, `records` are kept apart from these, and not from each other.
    pub from: Vec<RecordId>,
    pub note: Option<String>,
    #[serde(skip)]
    pub place: Place,
}

impl Override {
    pub fn new(
        level: Level,
        ruling: DecisionKind,
        mut records: Vec<RecordId>,
        mut from: Vec<RecordId>,
        note: Option<String>,
    ) -> Result<Self, Mistake> {
        for ids in [&mut records, &mut from] {
            ids.sort();
            ids.dedup();
        }
        if let Some(id) = records.iter().find(|id| from.binary_search(id).is_ok()) {
            return Err(Mistake::new(format!("{id} can't be kept apart from itself")));
        }
        if ruling != DecisionKind::Apart && !from.is_empty() {
            return Err(Mistake::new(format!("`from` goes with `apart`, not with `{ruling}`")));
        }
        if ruling != DecisionKind::Alone && (records.is_empty() || records.len() + from.len() < 2) {
            let mistake = Mistake::new(format!("`{ruling}` needs two records or more"));
            return Err(mistake.fix("name two different records, as in [north.123, south.77]"));
        }
        // One record from one other is the same decision as the two apart.
        if let ([_], [_]) = (&records[..], &from[..]) {
            records.append(&mut from);
            records.sort();
        }
        let said = format!("{level} {ruling} {} from {}", listed(&records), listed(&from));
        let id = format!("{:010x}", Fingerprint::of(said).0.cast_unsigned() >> 24);
        Ok(Self { id, level, ruling, records, from, note, place: Place::whole("") })
    }

    /// Those about duplicates come first. They may contradict each other.
    pub fn read_all(document: &Node) -> Result<Vec<Self>, Mistakes> {
        let file: OverridesFile = document.read()?;
        let (mut all, mut mistakes) = (Vec::new(), Mistakes::default());
        for (level, entries) in Level::BOTH.into_iter().zip([file.duplicates, file.works]) {
            for Located { value, place } in entries {
                let read = Self::read(level, value).map_err(|mistake| mistake.at(&place));
                all.extend(mistakes.keep(read).flatten().map(|entry| Self { place, ..entry }));
            }
        }
        mistakes.or(all)
    }

    /// A note that was left behind when its decision was deleted is no entry, and no mistake.
    fn read(level: Level, written: DecisionSettings) -> Result<Option<Self>, Mistake> {
        let DecisionSettings { together, apart, from, alone, note } = written;
        let rulings = [
            (DecisionKind::Together, together),
            (DecisionKind::Apart, apart),
            (DecisionKind::Alone, alone),
        ];
        let mut given = rulings.into_iter().filter_map(|(ruling, ids)| Some((ruling, ids?)));
        match (given.next(), given.next()) {
            (Some((ruling, records)), None) => {
                Self::new(level, ruling, records, from.unwrap_or_default(), note).map(Some)
            }
            (None, _) if note.is_some() && from.is_none() => Ok(None),
            _ => Err(Mistake::new("an entry needs one of `together`, `apart` and `alone`")
                .fix("start each decision with a dash")),
        }
    }

    /// Every record that it names.
    pub fn named(&self) -> impl Iterator<Item = &RecordId> {
        self.records.iter().chain(&self.from)
    }

    /// Whether it says all that `other` does.
    pub fn covers(&self, other: &Self) -> bool {
        let has =
            |ours: &[RecordId], theirs: &[RecordId]| theirs.iter().all(|id| ours.contains(id));
        let is_covered = |Decision { records, .. }: &Decision| match &records[..] {
            _ if self.from.is_empty() => has(&self.records, records),
            [a, b] => [(a, b), (b, a)]
                .iter()
                .any(|(out, rest)| self.records.contains(out) && self.from.contains(rest)),
            _ => false,
        };
        (self.level, self.ruling) == (other.level, other.ruling)
            && other.decisions().iter().all(is_covered)
    }

    pub fn decisions(&self) -> Vec<Decision> {
        let decision = |mut records: Vec<RecordId>| {
            records.sort();
            let place = format!("{}:{}", self.place.file, self.place.line);
            Decision { ruling: self.ruling, records, note: self.note.clone(), place }
        };
        if self.from.is_empty() {
            return vec![decision(self.records.clone())];
        }
        let pairs = self.records.iter().flat_map(|a| self.from.iter().map(move |b| [a, b]));
        pairs.map(|[a, b]| decision(vec![a.clone(), b.clone()])).collect()
    }
}

/// As in `north.1 apart from south.2, south.3`.
impl fmt::Display for Override {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", listed(&self.records), self.ruling)?;
        if !self.from.is_empty() {
            write!(f, " from {}", listed(&self.from))?;
        }
        f.write_str(if self.level == Level::Frbr { " as works" } else { "" })
    }
}

fn listed(ids: &[RecordId]) -> String {
    Vec::from_iter(ids.iter().map(RecordId::as_str)).join(", ")
}
