//! One rule as it is written.

use schemars::{JsonSchema, json_schema};
use serde::Deserialize;

use super::{
    paths::{SECTIONS, Script},
    shapes::{AnyCondition, Steps, Text, Texts, shapes},
};
use crate::model::{Located, yaml::Node};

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

shapes! {
    AnyRule |generator| json_schema!({"anyOf": [
        {"type": ["string", "number", "null"], "description": "A path, such as 245$a$b."},
        {"type": "array", "items": generator.subschema_for::<AnyRule>()},
        generator.subschema_for::<RuleSettings>(),
    ]});
    FieldRules |generator| json_schema!({
        "type": ["object", "null"],
        "propertyNames": {"pattern": format!("^({})[./][A-Za-z][A-Za-z0-9_]*$", SECTIONS.join("|"))},
        "additionalProperties": generator.subschema_for::<AnyRule>(),
    });
}
