//! JSON Schemas for the parts of a rule set that may be written in more than one shape.

use schemars::json_schema;
use serde_json::{Map, Value, json};

use super::{check::CHECKS, steps};

/// Declares a type for each shape, for use in `#[schemars(with = "…")]`.
macro_rules! shapes {
    ($($(#[$doc:meta])* $name:ident |$generator:pat_param| $schema:expr;)*) => {$(
        $(#[$doc])*
        pub enum $name {}

        impl schemars::JsonSchema for $name {
            fn schema_name() -> std::borrow::Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema($generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
                $schema
            }
        }
    )*};
}

pub(super) use shapes;

shapes! {
    /// Editors read `020` as a number, while bibpipe takes it as written.
    Text |_| json_schema!({"type": ["string", "number", "boolean"]});
    Texts |generator| {
        let text = generator.subschema_for::<Text>();
        json_schema!({"anyOf": [text, {"type": "array", "items": text}, {"type": "null"}]})
    };
    AnyCondition |generator| {
        let (condition, texts) = (generator.subschema_for::<AnyCondition>(), generator.subschema_for::<Texts>());
        let mut checks: Map<String, Value> = CHECKS.iter().chain(&["exists", "not"]).map(|name| (name.to_string(), true.into())).collect();
        checks.insert("then".into(), generator.subschema_for::<Steps>().into());
        json_schema!({"anyOf": [
            {"type": ["string", "number"], "description": "A path that must have a value."},
            {"type": "array", "items": condition},
            {
                "type": "object",
                "properties": {"all": condition, "any": condition, "none": condition, "not": condition},
                "additionalProperties": {"anyOf": [texts, {"type": "object", "properties": checks, "additionalProperties": false}]},
            },
        ]})
    };
    Steps |generator| {
        let described = |kind: &steps::StepDefinition| (kind.name.to_owned(), json!({"description": format!("As in {{{}: {}}}", kind.name, kind.example)}));
        let with_argument: Map<String, Value> = steps::kinds().filter(|kind| !kind.example.is_empty()).map(described).collect();
        json_schema!({"anyOf": [
            {"enum": steps::kinds().map(|kind| kind.name).collect::<Vec<_>>()},
            {"type": "object", "properties": with_argument, "additionalProperties": false, "maxProperties": 1},
            {"type": "array", "items": generator.subschema_for::<Steps>()},
        ]})
    };
}
