//! Match keys, which find a record's possible duplicates and the other records of its work.

use xxhash_rust::xxh3::xxh3_64;

use super::{
    extraction::{Extractors, NeededValues},
    settings::{KeySettings, entries},
    values::{Item, ValueId, Values},
};
use crate::model::{Located, Mistakes, yaml::Node};

const MAX_RULES: usize = 32;
const MAX_KEYS_PER_RULE: usize = 100;

/// A hash of the key's texts, with its rule's position in the lowest bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct MatchKey(pub u64);

#[derive(Debug)]
struct KeyRule {
    name: String,
    parts: Vec<ValueId>,
    /// How many of the parts, from the first, a record must have.
    required: usize,
    limit: usize,
}

#[derive(Debug)]
pub(super) struct KeyRules {
    rules: Vec<KeyRule>,
    pub needs: NeededValues,
}

impl KeyRules {
    pub fn compile(
        node: Option<&Node>,
        reader: &Extractors,
        max_limit: u32,
    ) -> Result<Self, Mistakes> {
        let mut mistakes = Mistakes::default();
        let mut rules = Vec::new();
        for (name, node) in entries(node)? {
            let Some(key) = mistakes.keep(node.read::<KeySettings>()) else { continue };
            if key.parts.is_empty() {
                mistakes.add(name.place.mistake("a key needs at least one value in `parts`"));
            }
            if !(2..=max_limit).contains(&key.limit) {
                let cause = format!("a key's limit is from 2 to {max_limit}");
                mistakes.add(key.limit.place.mistake(cause));
            }
            if rules.len() == MAX_RULES {
                mistakes.add(name.place.mistake(format!("there are over {MAX_RULES} keys")));
            }
            let id = |name: &Located<String>| reader.id(name).map_err(|m| m.at(&name.place));
            let parts = key.parts.iter().chain(&key.with);
            rules.push(KeyRule {
                name: name.to_string(),
                parts: parts.filter_map(|name| mistakes.keep(id(name))).collect(),
                required: key.parts.len(),
                limit: key.limit.value as usize,
            });
        }
        let needs = reader.needs(rules.iter().flat_map(|rule| rule.parts.iter().copied()));
        mistakes.or(Self { rules, needs })
    }

    fn rule(&self, key: MatchKey) -> Option<&KeyRule> {
        self.rules.get(key.0 as usize % MAX_RULES)
    }

    pub fn limit(&self, key: MatchKey) -> usize {
        self.rule(key).map_or(0, |rule| rule.limit)
    }

    /// Sorted, without repeats.
    pub fn keys(&self, values: &Values) -> Vec<MatchKey> {
        let mut keys = Vec::with_capacity(8);
        self.each(values, |key, _, _| keys.push(key));
        keys.sort_unstable();
        keys.dedup();
        keys
    }

    /// The rule's name and the texts that one of the record's keys was made of.
    pub fn describe(&self, values: &Values, wanted: MatchKey) -> Option<(String, String)> {
        let mut found = None;
        self.each(values, |key, rule, choice| {
            if key == wanted {
                let texts = rule.picks(values, choice).flatten().map(|item| values.text(item));
                found = Some((rule.name.clone(), texts.collect::<Vec<_>>().join(" / ")));
            }
        });
        found
    }

    /// A rule gives a key for each way of choosing one text from each of its parts.
    fn each(&self, values: &Values, mut take: impl FnMut(MatchKey, &KeyRule, usize)) {
        for (position, rule) in self.rules.iter().enumerate() {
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
