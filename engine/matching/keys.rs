//! Match keys, which find a record's possible duplicates and the other records of its work.

use std::{ops::Range, sync::Arc};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::{
    extraction::{Extractors, NeededValues},
    families::{Families, FamilyKey, MAX_FAMILY_SIZE},
    settings::{FamilySettings, KeySettings, entries},
    values::{Item, ValueId, Values},
};
use crate::model::{Level, Located, Mistake, Mistakes, names, yaml::Node};

pub(super) const MAX_RULES: usize = 64;
/// Every pair in a block of possible duplicates is compared; a work's block is only joined.
const MAX_LIMITS: [u32; 2] = [1000, 100_000];
const MAX_KEYS_PER_RULE: usize = 100;

/// A hash of the key's texts, with its rule's position in the lowest bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct MatchKey(#[serde(with = "postcard::fixint::le")] pub u64);

impl MatchKey {
    pub(super) fn position(self) -> usize {
        self.0 as usize % MAX_RULES
    }
}

/// A record's keys at one level.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Keys {
    /// Sorted.
    pub keys: Vec<MatchKey>,
    pub family_keys: Vec<FamilyKey>,
    /// A rule keeps the record out, so it has no keys.
    pub is_excluded: bool,
}

impl Keys {
    /// All that the key index holds for the record.
    pub fn indexed(&self) -> impl Iterator<Item = MatchKey> {
        self.keys.iter().copied().chain(self.family_keys.iter().map(|key| MatchKey(key.0)))
    }
}

/// What the key index needs to know of a key's rule.
#[derive(Clone, Copy, Debug)]
pub enum KeyKind {
    /// Finds matches, while at most `limit` records have it.
    Match { limit: usize },
    /// Counts towards a family, which takes `at_least` different keys.
    Family { at_least: usize },
}

/// That of each of a level's rules.
pub struct KeyKinds(pub(super) [KeyKind; MAX_RULES]);

impl KeyKinds {
    pub fn of(&self, key: MatchKey) -> KeyKind {
        self.0[key.position()]
    }
}

#[derive(Debug)]
struct KeyRule {
    name: String,
    parts: Vec<ValueId>,
    /// How many of the parts, from the first, a record must have.
    required: usize,
    kind: KeyKind,
    /// For a family, the value that varies.
    counted: Option<ValueId>,
    /// The families whose members don't use this key.
    unless: Families,
}

/// One level's families, followed by its keys.
#[derive(Debug)]
pub(super) struct KeyRules {
    rules: Vec<KeyRule>,
    families: usize,
    pub needs: NeededValues,
}

impl KeyRules {
    pub fn compile(
        level: Level,
        keys: Option<&Node>,
        families: Option<&Node>,
        reader: &Extractors,
    ) -> Result<Self, Mistakes> {
        let mut mistakes = Mistakes::default();
        let (keys, families) = (entries(keys)?, entries(families)?);
        if let Some((name, _)) = families.iter().chain(keys).nth(MAX_RULES) {
            return Err(name
                .place
                .mistake(format!("there are over {MAX_RULES} keys and families"))
                .into());
        }
        let mut compiled =
            Self { rules: Vec::new(), families: families.len(), needs: reader.needs([]) };
        for (name, node) in families {
            let FamilySettings { parts, with, count, at_least } = node.read()?;
            if !(2..=MAX_FAMILY_SIZE).contains(&at_least) {
                let cause = format!("a family's `at_least` is from 2 to {MAX_FAMILY_SIZE}");
                mistakes.add(at_least.place.mistake(cause));
            }
            let kind = KeyKind::Family { at_least: at_least.value as usize };
            let rule = KeyRule::new(name, [&parts, &with], kind, reader, &mut mistakes);
            compiled.rules.push(KeyRule { counted: mistakes.keep(reader.find(&count)), ..rule });
        }
        for (name, node) in keys {
            let Some(key) = mistakes.keep(node.read::<KeySettings>()) else { continue };
            let max_limit = MAX_LIMITS[level as usize];
            if !(2..=max_limit).contains(&key.limit) {
                let cause = format!("a key's limit is from 2 to {max_limit}");
                mistakes.add(key.limit.place.mistake(cause));
            }
            let family = |name: &Located<String>| match level {
                Level::Frbr => compiled.family(name).map_err(|mistake| mistake.at(&name.place)),
                Level::Dedup => Err(name
                    .place
                    .mistake("only a work's key can have `unless`")
                    .fix("test for the family in a comparison, with `in family NAME`")),
            };
            let unless = key.unless.iter().filter_map(|name| mistakes.keep(family(name)));
            let unless = Families::at(unless);
            let kind = KeyKind::Match { limit: key.limit.value as usize };
            let rule = KeyRule::new(name, [&key.parts, &key.with], kind, reader, &mut mistakes);
            compiled.rules.push(KeyRule { unless, ..rule });
        }
        compiled.needs = reader.needs(compiled.rules.iter().flat_map(KeyRule::values));
        mistakes.or(compiled)
    }

    /// The position of the family with this name.
    pub fn family(&self, name: &str) -> Result<usize, Mistake> {
        let known = self.rules[..self.families].iter().map(|rule| rule.name.as_str());
        let at = known.clone().position(|known| names::same(known, name));
        at.ok_or_else(|| Mistake::unknown("family", name, known))
    }

    /// The values that the families are made of.
    pub fn family_values(&self) -> impl Iterator<Item = ValueId> {
        self.rules[..self.families].iter().flat_map(KeyRule::values)
    }

    pub fn kind(&self, key: MatchKey) -> KeyKind {
        self.rules.get(key.position()).map_or(KeyKind::Match { limit: 0 }, |rule| rule.kind)
    }

    /// The name of one of a record's `families` that keeps it from using the key.
    pub fn barring_family(&self, key: MatchKey, families: Families) -> Option<&str> {
        let position = self.rules.get(key.position())?.unless.first_shared(families)?;
        Some(&self.rules[position].name)
    }

    pub fn keys(&self, level: Level, values: &Values) -> Keys {
        if values.is_excluded[level as usize] {
            return Keys { is_excluded: true, ..Keys::default() };
        }
        let mut keys = Vec::with_capacity(8);
        self.each(self.families..self.rules.len(), values, |key, _, _| keys.push(key));
        keys.sort_unstable();
        keys.dedup();
        Keys { keys, family_keys: self.family_keys(values), is_excluded: false }
    }

    pub fn family_keys(&self, values: &Values) -> Vec<FamilyKey> {
        let mut keys = Vec::new();
        self.each(0..self.families, values, |key, rule, _| {
            let variant = rule.counted.and_then(|value| values.items(value).first());
            keys.extend(variant.map(|variant| FamilyKey::new(key, variant.hash)));
        });
        keys.sort_unstable();
        keys.dedup();
        keys
    }

    /// The rule's name and the texts that one of the record's keys was made of.
    pub fn describe(&self, values: &Values, wanted: MatchKey) -> Option<(String, String)> {
        let mut found = None;
        self.each(self.families..self.rules.len(), values, |key, rule, choice| {
            if key == wanted {
                let texts = rule.picks(values, choice).flatten().map(|item| values.text(item));
                let mut texts = Vec::from_iter(texts);
                texts.dedup();
                found = Some((rule.name.clone(), texts.join(" / ")));
            }
        });
        found
    }

    /// A rule gives a key for each way of choosing one text from each of its parts.
    fn each(
        &self,
        positions: Range<usize>,
        values: &Values,
        mut take: impl FnMut(MatchKey, &KeyRule, usize),
    ) {
        for (position, rule) in positions.clone().zip(&self.rules[positions]) {
            let counts =
                rule.parts.iter().enumerate().map(|(at, &part)| {
                    values.items(part).len().max(usize::from(at >= rule.required))
                });
            for choice in 0..counts.fold(1, usize::saturating_mul).min(MAX_KEYS_PER_RULE) {
                let hash = rule.picks(values, choice).fold(position as u64, |hash, item| {
                    let both =
                        u128::from(hash) << 64 | u128::from(item.map_or(0, |item| item.hash));
                    xxh3_64(&both.to_le_bytes())
                });
                take(MatchKey(hash - hash % MAX_RULES as u64 + position as u64), rule, choice);
            }
        }
    }
}

impl KeyRule {
    fn new(
        name: &Located<Arc<str>>,
        [parts, with]: [&[Located<String>]; 2],
        kind: KeyKind,
        reader: &Extractors,
        mistakes: &mut Mistakes,
    ) -> Self {
        if parts.is_empty() {
            mistakes.add(name.place.mistake("a key needs at least one value in `parts`"));
        }
        let all = parts.iter().chain(with);
        Self {
            name: name.to_string(),
            parts: all.filter_map(|name| mistakes.keep(reader.find(name))).collect(),
            required: parts.len(),
            kind,
            counted: None,
            unless: Families::default(),
        }
    }

    fn values(&self) -> impl Iterator<Item = ValueId> {
        self.parts.iter().copied().chain(self.counted)
    }

    fn picks<'a>(
        &'a self,
        values: &'a Values,
        mut choice: usize,
    ) -> impl Iterator<Item = Option<&'a Item>> {
        self.parts.iter().map(move |&part| {
            let items = values.items(part);
            if items.len() < 2 {
                return items.first();
            }
            let item = items.get(choice % items.len());
            choice /= items.len();
            item
        })
    }
}
