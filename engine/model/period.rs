//! A length of time, as a setting.

use std::{borrow::Cow, time::Duration};

use jiff::{Span, SpanRelativeTo};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, de};

/// A length of time: seconds, or a number with its unit.
#[derive(Clone, Copy, Debug)]
pub struct Period(pub Duration);

impl<'de> Deserialize<'de> for Period {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        const LONGEST: Duration = Duration::from_hours(366 * 24);
        let text = String::deserialize(from)?;
        let typed = text.trim().to_lowercase();
        let span = typed.parse::<Span>().or_else(|_| format!("{typed}s").parse());
        let length = span.and_then(|span| span.to_duration(SpanRelativeTo::days_are_24_hours()));
        let length = length.and_then(Duration::try_from).ok().filter(|length| *length <= LONGEST);
        length.map(Self).ok_or_else(|| {
            de::Error::custom(format!(
                "{text:?} is not a length of time up to a year; write it as 30s, 5m, 2h or 1d"
            ))
        })
    }
}

impl JsonSchema for Period {
    fn schema_name() -> Cow<'static, str> {
        "Period".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": ["string", "number"], "examples": ["30s", "5m"]})
    }
}
