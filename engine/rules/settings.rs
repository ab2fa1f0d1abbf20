//! A rule set as it is written.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{
    example::Example,
    schema::{AnyCondition, AnyEdit, AnyRule, FieldRules, Steps, Text, Texts},
};
use crate::model::{Located, yaml::Node};

/// A set of normalization rules, which maps one kind of source record to PNX.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SetSettings {
    /// What the set is for.
    #[serde(rename = "description")]
    pub _description: Option<String>,
    /// The sets that this one starts from. A later one overrides an earlier one.
    #[serde(default)]
    #[schemars(with = "Option<Texts>")]
    pub extends: Vec<Located<String>>,
    /// The kind of record that the set maps, which decides how paths are written.
    pub reads: Option<Located<Reads>>,
    /// The rule that gives a record's id, unless the pipe has its own.
    #[schemars(with = "Option<AnyRule>")]
    pub record_id: Option<Node>,
    /// Whether rows of a table that have the same id make one record.
    pub combine_rows: Option<bool>,
    /// Sections of a PNX source record whose fields are copied, except those that have rules.
    #[schemars(with = "Option<Texts>")]
    pub copy_sections: Option<Vec<Located<String>>>,
    /// Fields without which a record fails.
    #[schemars(with = "Option<Texts>")]
    pub required: Option<Vec<Located<String>>>,
    /// Fields without which a record is loaded with a warning.
    #[schemars(with = "Option<Texts>")]
    pub expected: Option<Vec<Located<String>>>,
    /// A place for YAML anchors that the rules below use.
    #[serde(rename = "define")]
    pub _define: Option<Node>,
    /// Changes to the MARC record, made in order before its fields are mapped.
    #[serde(default)]
    #[schemars(with = "Vec<AnyEdit>")]
    pub edits: Vec<Node>,
    /// The rule for each PNX field. It replaces an inherited one; left empty, it removes it.
    #[schemars(with = "Option<FieldRules>")]
    pub fields: Option<Node>,
    /// Rules whose values are added to those of inherited fields.
    #[schemars(with = "Option<FieldRules>")]
    pub add_to: Option<Node>,
    /// Records, each with the values that it must give. `bibpipe test` runs them.
    #[serde(default)]
    pub tests: Vec<Located<Example>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Reads {
    Marc21,
    Unimarc,
    Xml,
    Json,
    Html,
    /// Rows of a CSV, TSV or xlsx file.
    Table,
}

impl Reads {
    pub fn is_marc(self) -> bool {
        matches!(self, Self::Marc21 | Self::Unimarc)
    }
}

/// A rule. It has one of `from`, `value`, `all_of`, `first_of`, `merge` and `parts`.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RuleSettings {
    /// The path to read, or a list of paths.
    #[schemars(with = "Option<Texts>")]
    pub from: Option<Node>,
    /// A fixed text.
    #[schemars(with = "Option<Text>")]
    pub value: Option<String>,
    /// Rules whose values are all taken.
    #[schemars(with = "Option<AnyRule>")]
    pub all_of: Option<Node>,
    /// Rules of which the first that gives any value is taken.
    #[schemars(with = "Option<AnyRule>")]
    pub first_of: Option<Node>,
    /// Rules whose values are joined into one.
    #[schemars(with = "Option<AnyRule>")]
    pub merge: Option<Node>,
    /// A rule for each `$$` subfield of one value, as `U` and `D` for a link and its label.
    pub parts: Option<Node>,
    /// Runs the rule once for each occurrence of this path, which the paths inside then read.
    #[schemars(with = "Option<Texts>")]
    pub for_each: Option<Node>,
    /// A condition on the record.
    #[schemars(with = "Option<AnyCondition>")]
    pub when: Option<Node>,
    /// A condition on each occurrence.
    #[serde(rename = "where")]
    #[schemars(with = "Option<AnyCondition>")]
    pub filter: Option<Node>,
    /// Also, or only, reads the 880 fields that are linked to these tags.
    pub original_script: Option<Located<Script>>,
    /// Subfields to leave out, as in `$e$4`.
    pub except: Option<Located<String>>,
    /// Leaves out what comes before this subfield.
    pub start_at: Option<Located<String>>,
    /// Leaves out this subfield and all that follows it.
    pub stop_at: Option<Located<String>>,
    /// Makes a value of each subfield.
    pub separately: Option<Located<bool>>,
    /// Steps for each subfield, before they are joined.
    #[schemars(with = "Option<Steps>")]
    pub each: Option<Node>,
    /// What goes between subfields or merged values; or, by subfield code, what goes before each.
    pub join: Option<Node>,
    /// By subfield code, what goes before a subfield if the record has no punctuation there.
    pub punctuate: Option<Node>,
    /// Subfields of which only the closing punctuation is kept, as for 245 `$h`.
    pub punctuation_of: Option<Located<String>>,
    /// Within `merge`: what goes before this rule's values, in place of the `join`.
    pub joined_by: Option<Located<String>>,
    /// Steps for each value.
    #[schemars(with = "Option<Steps>")]
    pub then: Option<Node>,
    /// Keeps only the `first` value, the `last`, or this many from the start.
    #[schemars(with = "Option<Text>")]
    pub take: Option<Located<String>>,
    /// Whether values that a step rejects are counted in the run's report. They are by default.
    pub warn: Option<bool>,
}

/// Where the values of linked 880 fields go, beside those of their partners.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Script {
    After,
    Before,
    Only,
}
