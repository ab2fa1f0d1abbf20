//! A look-up as it is written.

use std::{collections::BTreeMap, path::PathBuf};

use schemars::JsonSchema;
use serde::Deserialize;

use crate::{
    formats::FormatChoice,
    model::{Located, Period, Secret, SourceCode, yaml::Node},
    rules::{
        Reads,
        schema::{AnyRule, FieldRules},
    },
};

/// Finds other records by a key, and adds what they say. It has one of `table`, `source` and
/// `service`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LookupSettings {
    /// The rule that gives a record's keys.
    #[schemars(with = "AnyRule")]
    pub key: Node,
    /// A CSV file in `enrichment/tables/`, whose rows are looked up.
    pub table: Option<Located<String>>,
    /// A source of this catalog, whose records are looked up.
    pub source: Option<SourceCode>,
    /// A web service that is asked for records.
    pub service: Option<Located<ServiceSettings>>,
    /// The kind of record that a source or service has. The default is marc21 for a source, and
    /// json for a service.
    pub reads: Option<Reads>,
    /// The rule that gives the keys of a record that is looked up. For a source, the default is
    /// the record's id.
    #[serde(rename = "match")]
    #[schemars(with = "Option<AnyRule>")]
    pub matching: Option<Node>,
    /// For each PNX field, a rule that reads the records found.
    #[schemars(with = "Option<FieldRules>")]
    pub add: Option<Node>,
    /// For a tag, a rule for each subfield; or for a path such as `900$a`, one rule.
    pub add_marc: Option<Node>,
    /// Whether keys that find nothing are counted in the run's report. They are by default.
    pub warn: Option<bool>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ServiceSettings {
    /// Has `{keys}` where a batch of keys goes, or `{key}` if the service takes one at a time.
    pub url: Secret,
    /// Sent with each call, as for an API key.
    #[serde(default)]
    pub headers: BTreeMap<String, Secret>,
    /// A PEM file with the server's own certificate, or that of the authority that signed it.
    pub ca_file: Option<PathBuf>,
    /// The most keys in one call. The default is 50.
    pub batch: Option<std::num::NonZeroU16>,
    /// What goes between the keys. The default is a comma.
    pub separator: Option<String>,
    /// The format of the replies, if it can't be detected.
    #[serde(default)]
    pub format: FormatChoice,
    /// The element or key that holds each record in a reply.
    pub record_path: Option<String>,
    /// How long an answer is used before the service is asked again. The default is `30 days`.
    pub cache: Option<Period>,
    /// What happens to a record when the service is down.
    #[serde(default)]
    pub when_down: WhenDown,
    /// How long to wait for the service to respond. The default is `30s`.
    pub timeout: Option<Period>,
    /// How many times to retry after a temporary error. The default is 2.
    pub retries: Option<u16>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum WhenDown {
    /// Use cached answers of any age. A record that has none is loaded unenriched, with a warning.
    #[default]
    UseCache,
    /// A record fails, unless its cached answers have not expired.
    Fail,
}
