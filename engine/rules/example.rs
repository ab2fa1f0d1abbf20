//! A rule set's own tests.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use super::{shapes::Texts, text::composed};
use crate::{
    model::{Located, Mistake, Place, Warnings},
    record::Pnx,
};

/// One of a set's own tests.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Example {
    /// What the test shows.
    pub name: String,
    /// The record as text: MarcEdit's lines, XML, JSON, HTML, or a table's header and rows.
    pub record: Located<String>,
    /// All the values that each of these fields must have, in order. `[]` is none.
    #[serde(default)]
    #[schemars(with = "BTreeMap<String, Texts>")]
    pub expect: BTreeMap<String, Located<Vec<String>>>,
    /// Words that one of the record's warnings must contain.
    pub warns: Option<Located<String>>,
    /// Words of the reason for which the record must fail.
    pub fails: Option<Located<String>>,
    /// Whether the set's `delete_when` must hold for the record.
    #[serde(default)]
    pub deletes: bool,
}

impl Example {
    /// Refuses a test that could never fail. `fields` are those that the set makes, if known.
    pub fn validate(&self, place: &Place, fields: Option<&[String]>) -> Result<(), Mistake> {
        if self.expect.is_empty() && self.warns.is_none() && self.fails.is_none() && !self.deletes {
            return Err(place
                .mistake("this test checks nothing")
                .fix("add `expect`, `warns` or `fails`"));
        }
        for (name, values) in &self.expect {
            let known = fields.map(|fields| {
                fields.iter().map(String::as_str).filter(|field| !field.starts_with("temp."))
            });
            if let Some(known) =
                known.filter(|known| !known.clone().any(|field| field == plain(name)))
            {
                let section = name.split(['.', '/']).next();
                let similar = known.filter(|field| field.split('.').next() == section);
                return Err(Mistake::unknown("field", name, similar).at(&values.place));
            }
        }
        Ok(())
    }

    /// The difference, if the record is a deletion and shouldn't be, or the other way round.
    pub fn deletion_difference(&self, is_deletion: bool) -> Option<Mistake> {
        let cause = match (is_deletion, self.deletes) {
            (true, false) => "the record is a deletion, as `delete_when` holds for it",
            (false, true) => "the record is not a deletion",
            _ => return None,
        };
        Some(self.record.place.mistake(cause))
    }

    /// Each difference between the outcome and what the test expects.
    pub fn differences(&self, outcome: &Result<Pnx, String>, warnings: &Warnings) -> Vec<Mistake> {
        let mut differences = Vec::new();
        match (outcome, &self.fails) {
            (Err(reason), Some(words)) if reason.contains(&words.value) => {}
            (Err(reason), _) => {
                differences.push(self.record.place.mistake(format!("the record fails: {reason}")))
            }
            (Ok(_), Some(words)) => {
                differences.push(words.place.mistake("the record does not fail"))
            }
            (Ok(pnx), None) => {
                for (name, expected) in &self.expect {
                    let found: Vec<&str> = pnx.get(&plain(name)).collect();
                    let wanted: Vec<String> =
                        expected.iter().map(|value| composed(value.trim())).collect();
                    if found != wanted {
                        differences.push(expected.place.mistake(format!(
                            "{name} should be {}, but is {}",
                            listed(&wanted),
                            listed(&found)
                        )));
                    }
                }
            }
        }
        let kinds: Vec<&str> = warnings.0.iter().map(|warning| &*warning.kind.0).collect();
        if let Some(words) = self
            .warns
            .as_ref()
            .filter(|words| !kinds.iter().any(|kind| kind.contains(&words.value)))
        {
            differences.push(words.place.mistake(format!(
                "no warning says {:?}; the warnings are {}",
                words.value,
                listed(&kinds)
            )));
        }
        differences
    }
}

fn plain(name: &str) -> String {
    name.trim().to_lowercase().replace('/', ".")
}

fn listed(values: &[impl AsRef<str>]) -> String {
    let quoted: Vec<String> =
        values.iter().map(|value| format!("\"{}\"", value.as_ref())).collect();
    if quoted.is_empty() { "empty".into() } else { quoted.join(", ") }
}
