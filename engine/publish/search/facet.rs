//! The facets, and the values that they are known to take.

use std::{collections::BTreeMap, sync::LazyLock};

use serde::{Deserialize, Serialize};

use super::keys::year;
use crate::{model::Fingerprint, publish::Title, record::fold::fold};

type Table = LazyLock<BTreeMap<String, String>>;

static LANGUAGES: Table =
    LazyLock::new(|| table(include_str!("../../../normalization-rules/tables/languages.yaml")));
static TYPES: Table =
    LazyLock::new(|| table(include_str!("../../../normalization-rules/tables/type_facets.yaml")));

fn table(yaml: &str) -> BTreeMap<String, String> {
    serde_yaml::from_str(yaml).expect("a built-in table")
}

/// The English name for a MARC language code, or else the code.
pub fn language_name(code: &str) -> &str {
    LANGUAGES.get(code).map_or(code, String::as_str)
}

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::VariantArray,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Facet {
    Type,
    Language,
    Source,
    Library,
    Location,
    Topic,
    Creator,
    /// As in `1990s`.
    Decade,
}

impl Facet {
    pub(super) fn values(self, title: &Title) -> Vec<String> {
        let of = |field| title.pnx.get(field).map(str::to_owned).collect();
        let mut values: Vec<String> = match self {
            Self::Type => of("display.type"),
            Self::Language => of("facets.language"),
            Self::Source => title.members.iter().map(|id| id.source().to_owned()).collect(),
            Self::Library => of("facets.library"),
            Self::Location => of("facets.location"),
            Self::Topic => of("facets.topic"),
            Self::Creator => of("facets.creatorcontrib"),
            Self::Decade => Vec::from_iter(year(&title.pnx).map(|year| format!("{}0s", year / 10))),
        };
        values.dedup();
        values
    }

    /// Values are counted by number, which is the same in every part of the index. Headings that
    /// differ only in case or punctuation count as one.
    pub(super) fn number(self, value: &str) -> u64 {
        let hash = match self {
            Self::Source => Fingerprint::of(value),
            _ => Fingerprint::of(fold(value)),
        };
        hash.0.cast_unsigned()
    }

    /// The values that a searcher may mean: `fre` by "French", and `1990s` by "1990".
    pub(super) fn meanings(self, typed: &str) -> Vec<String> {
        let mut values = vec![typed.to_owned()];
        match self {
            Self::Decade => values.push(format!("{typed}s")),
            Self::Language => {
                let named = LANGUAGES.iter().filter(|(_, name)| name.eq_ignore_ascii_case(typed));
                values.extend(named.map(|(code, _)| code.clone()));
            }
            _ => {}
        }
        values
    }

    /// Whether the built-in rules can give this value, even if no title has it.
    pub(super) fn is_standard(self, value: &str) -> bool {
        match self {
            Self::Type => TYPES.contains_key(&value.to_lowercase()),
            Self::Language => LANGUAGES.contains_key(&value.to_lowercase()),
            Self::Decade => value.trim_end_matches('s').parse::<u16>().is_ok(),
            _ => false,
        }
    }
}
