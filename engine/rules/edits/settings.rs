//! An edit as it is written.

use schemars::{JsonSchema, json_schema};
use serde::Deserialize;

use crate::{
    model::{Located, yaml::Node},
    rules::{
        rule_settings::AnyRule,
        shapes::{AnyCondition, Steps, Text, shapes},
    },
};

/// One change to the MARC record. It has one of `copy`, `move`, `set`, `add`, `remove`, `prefix`,
/// `replace` and `change`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct EditSettings {
    /// A path or rule whose values are copied `to` a control field or to new fields.
    #[schemars(with = "Option<AnyRule>")]
    pub copy: Option<Node>,
    /// A tag whose fields get the tag named by `to`.
    #[serde(rename = "move")]
    #[schemars(with = "Option<Text>")]
    pub retag: Option<Located<String>>,
    /// A control field, subfield, position or indicator that is set from `value` or `from`.
    #[schemars(with = "Option<Text>")]
    pub set: Option<Located<String>>,
    /// The tag of a new field, made of `subfields`; or a tag and subfield, with `value` or `from`.
    #[schemars(with = "Option<Text>")]
    pub add: Option<Located<String>>,
    /// The fields or subfields to remove.
    #[schemars(with = "Option<Text>")]
    pub remove: Option<Located<String>>,
    /// The values that get the text of `with` before them.
    #[schemars(with = "Option<Text>")]
    pub prefix: Option<Located<String>>,
    /// The values in which `pattern` or `text` is replaced by `with`.
    #[schemars(with = "Option<Text>")]
    pub replace: Option<Located<String>>,
    /// The values that go through the steps of `then`.
    #[schemars(with = "Option<Text>")]
    pub change: Option<Located<String>>,
    #[schemars(with = "Option<Text>")]
    pub to: Option<Located<String>>,
    #[schemars(with = "Option<Text>")]
    pub value: Option<String>,
    #[schemars(with = "Option<AnyRule>")]
    pub from: Option<Node>,
    /// Each code with its text, or with a rule such as `{from: 001}`.
    pub subfields: Option<Node>,
    /// Two characters, with `#` for a blank.
    #[schemars(with = "Option<Text>")]
    pub indicators: Option<Located<String>>,
    pub with: Option<Node>,
    pub pattern: Option<Node>,
    pub text: Option<Node>,
    #[schemars(with = "Option<Steps>")]
    pub then: Option<Node>,
    /// A condition on the record.
    #[schemars(with = "Option<AnyCondition>")]
    pub when: Option<Node>,
    /// A condition on each field.
    #[serde(rename = "where")]
    #[schemars(with = "Option<AnyCondition>")]
    pub filter: Option<Node>,
}

shapes! {
    AnyEdit |generator| json_schema!({"anyOf": [{"const": "move_001_to_035"}, generator.subschema_for::<EditSettings>()]});
}
