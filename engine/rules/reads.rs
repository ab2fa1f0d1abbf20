//! A set's `reads`: the kind of source record that its paths are written for.

use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Reads {
    Marc21,
    Unimarc,
    /// PICA+, in any of its forms.
    Pica,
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

    pub fn has_subfields(self) -> bool {
        self.is_marc() || self == Self::Pica
    }
}
