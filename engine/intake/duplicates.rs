//! A pipe's `duplicates`.

use schemars::JsonSchema;
use serde::Deserialize;

use super::identifiers::{self, Identifier, IdentifierKind};
use crate::{
    model::{Located, Mistake},
    record::MarcRecord,
    rules::RuleSet,
};

/// How to recognize a record that is already stored under another id, and what to do with it.
#[derive(Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Duplicates {
    /// The identifiers to compare. One in common makes a duplicate.
    match_on: Located<Vec<IdentifierKind>>,
    /// Compare cancelled numbers too: 010 $z, 019 $a, 022 $z and 035 $z.
    #[serde(default, alias = "canceled")]
    cancelled: bool,
    #[serde(default)]
    pub action: DuplicateAction,
    #[serde(default)]
    pub scope: DuplicateScope,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum DuplicateAction {
    /// Leave it out, and name the record that it matched.
    #[default]
    Skip,
    /// Keep it among the failed records.
    Fail,
    /// Let it update the record that it matched, whose id stays.
    Update,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum DuplicateScope {
    /// The delivery's earlier records.
    Delivery,
    /// Those, and the source's stored records.
    #[default]
    Source,
    /// Those, and the stored MARC records of every source.
    Catalog,
}

impl Duplicates {
    pub fn checked(&self, rules: &RuleSet) -> Result<Self, Mistake> {
        let place = &self.match_on.place;
        if self.match_on.is_empty() {
            return Err(place.mistake("`match_on` is empty").fix("write one such as [oclc, isbn]"));
        }
        if !rules.is_marc21() {
            let mistake = place.mistake("`duplicates` needs MARC 21 records");
            return Err(mistake.fix("for other records, make the identifier the `record_id`"));
        }
        Ok(self.clone())
    }

    /// In the order of `match_on`, each once.
    pub fn identifiers(&self, record: &MarcRecord, source: &str) -> Vec<Identifier> {
        identifiers::of(record, &self.match_on, self.cancelled, source)
    }

    /// Describes the settings that decide a record's identifiers, so that a stale index can be
    /// detected.
    pub fn scheme(&self) -> String {
        let mut kinds = Vec::from_iter(self.match_on.iter().map(|kind| kind.label()));
        kinds.sort_unstable();
        kinds.extend(self.cancelled.then_some("cancelled"));
        kinds.join(", ")
    }
}
