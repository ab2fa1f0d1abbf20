//! A table of checks as it is written.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::model::Located;

type Text = Located<String>;

/// An empty entry takes the inherited one away.
pub type Entries<T> = BTreeMap<String, Located<Option<T>>>;

/// What MARC 21 records may hold. In codes, `#` is a blank and `a-d` is `abcd`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CheckSettings {
    /// The table that this one starts from, such as `marc21`.
    pub extends: Option<Text>,
    /// Tags that need no definition, such as `9XX`.
    pub local_fields: Option<Vec<Text>>,
    /// Indicators that any field may have.
    pub local_indicators: Option<Text>,
    /// Subfields that any field may have.
    pub subfields_anywhere: Option<Text>,
    pub bibliographic: Option<FormatSettings>,
    pub authority: Option<FormatSettings>,
    pub holdings: Option<FormatSettings>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FormatSettings {
    /// The fields that every record must have. `1XX` asks for any one of those.
    pub required: Option<Vec<Text>>,
    /// Groups of fields, such as `1XX`, of which a record may have only one.
    pub at_most_one: Option<Vec<Text>>,
    /// The leader and the fixed fields. A name starts with the tag, as in `008 books`.
    #[serde(default)]
    pub positions: Entries<PositionSettings>,
    /// By tag. A field that is left empty is accepted as it comes.
    #[serde(default)]
    pub fields: Entries<FieldSettings>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PositionSettings {
    /// The codes that positions of the field (`00`) or of the leader (`LDR/06`) must have for these
    /// checks to apply.
    pub when: Option<BTreeMap<String, Text>>,
    /// These positions of the 008 are checked too in each 006 that starts with one of these codes.
    pub in_006: Option<Text>,
    /// The number of characters, or the fewest and the most.
    #[schemars(with = "Option<crate::rules::schema::Texts>")]
    pub length: Option<Located<Vec<u8>>>,
    /// The codes that each character at these positions may be.
    #[serde(default)]
    pub codes: Entries<String>,
    /// The table that has the values of these positions as its keys.
    #[serde(default)]
    pub tables: Entries<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FieldSettings {
    /// What reports call the field.
    pub name: Option<String>,
    /// Whether a record may have it more than once. By default it may.
    pub repeats: Option<bool>,
    /// The values of the first indicator.
    pub ind1: Option<Text>,
    /// The values of the second indicator.
    pub ind2: Option<Text>,
    /// Subfields that don't repeat. With neither this nor `many`, subfields are not checked.
    pub once: Option<Text>,
    /// Subfields that may repeat.
    pub many: Option<Text>,
    /// Subfields that the field must have.
    pub needs: Option<Text>,
    /// The kind of standard number in a subfield, by its code.
    #[serde(default)]
    pub numbers: Entries<NumberKind>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum NumberKind {
    Isbn,
    Issn,
    Lccn,
    /// A UPC, an ISMN or an EAN, as the first indicator of a 024 says.
    ByIndicator,
}
