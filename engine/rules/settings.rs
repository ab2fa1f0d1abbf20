//! A rule set as it is written.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{
    edits::AnyEdit,
    example::Example,
    reads::Reads,
    rule_settings::{AnyRule, FieldRules},
    shapes::{AnyCondition, Texts},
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
    /// The element that holds a record, or a list of such, unless the pipe has its own.
    #[schemars(with = "Option<Texts>")]
    pub record_path: Option<Vec<Located<String>>>,
    /// A condition on the source record: such a record deletes the one with its id.
    #[schemars(with = "Option<AnyCondition>")]
    pub delete_when: Option<Node>,
    /// The rule that gives a record's id, unless the pipe has its own.
    #[schemars(with = "Option<AnyRule>")]
    pub record_id: Option<Node>,
    /// A table of new names for XML elements or JSON keys, which all rules then use.
    #[schemars(with = "Option<serde_json::Value>")]
    pub element_names: Option<Node>,
    /// Makes a record of each component of an EAD finding aid, as well as of its collection.
    pub components: Option<ComponentSettings>,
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

/// What the components of a finding aid take from the levels above them.
#[derive(Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ComponentSettings {
    /// Elements that a component takes from its nearest ancestor, if it has none of its own.
    #[serde(default)]
    #[schemars(with = "Option<Texts>")]
    pub inherit: Vec<String>,
}
