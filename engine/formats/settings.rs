//! What a pipe says about its files.

use std::{borrow::Cow, fmt, sync::Arc};

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{
    Deserialize, Deserializer, Serialize, Serializer,
    de::{self, VariantAccess},
};
use serde_json::{Value, json};
use strum::VariantNames;

use super::TextEncoding;
use crate::record::{Format, RawRecord, SourceRecord};

const AUTO: &str = "auto";

/// A pipe's `format`: `auto`, or the name of a [`Format`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum FormatChoice {
    #[default]
    Auto,
    Named(Format),
}

impl FormatChoice {
    const NAMES: [&str; Format::VARIANTS.len() + 1] = {
        let mut names = [AUTO; _];
        names.split_at_mut(1).1.copy_from_slice(Format::VARIANTS);
        names
    };

    pub fn named(self) -> Option<Format> {
        match self {
            Self::Auto => None,
            Self::Named(format) => Some(format),
        }
    }

    /// Whether it names a format whose records are rows.
    pub fn is_table(self) -> bool {
        self.named().is_some_and(Format::is_table)
    }
}

impl Serialize for FormatChoice {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.named().map_or(AUTO, Into::into))
    }
}

/// Read as a flat enum, so that a misspelled name gets a suggestion.
impl<'de> Deserialize<'de> for FormatChoice {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Name;
        impl<'de> de::Visitor<'de> for Name {
            type Value = FormatChoice;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("the name of a format")
            }

            fn visit_enum<A: de::EnumAccess<'de>>(self, data: A) -> Result<FormatChoice, A::Error> {
                let (name, variant) = data.variant::<String>()?;
                variant.unit_variant()?;
                match name.parse() {
                    Ok(format) => Ok(FormatChoice::Named(format)),
                    Err(_) if name == AUTO => Ok(FormatChoice::Auto),
                    Err(_) => Err(de::Error::unknown_variant(&name, &FormatChoice::NAMES)),
                }
            }
        }
        deserializer.deserialize_enum("FormatChoice", &Self::NAMES, Name)
    }
}

impl JsonSchema for FormatChoice {
    fn schema_name() -> Cow<'static, str> {
        "FormatChoice".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let mut schema = Format::json_schema(generator);
        let about =
            "What a record is. Archives and compression are always recognized by their content.";
        schema.insert("description".into(), about.into());
        if let Some(Value::Array(choices)) = schema.get_mut("oneOf") {
            let about = "Tell from each file's content.";
            choices.insert(0, json!({"description": about, "type": "string", "const": AUTO}));
        }
        schema
    }
}

#[derive(Clone, Debug, Default)]
pub struct ReadSettings {
    pub format: FormatChoice,
    pub encoding: Option<TextEncoding>,
    /// The element or key that holds a record of plain XML or JSON.
    pub record_path: Option<String>,
    /// The XML elements that the rule set names as records. `record_path` overrides them.
    pub set_record_paths: Vec<String>,
    /// Set where each record is a finding aid, to be split into its components.
    pub finding_aids: Option<FindingAidSettings>,
    /// The columns that the rules read. They are used to find the header row below any title lines.
    pub columns: Vec<String>,
    /// The columns that cause a warning if the header lacks them.
    pub expected_columns: Vec<String>,
    /// False for UNIMARC and the like, where leader/09 doesn't tell the encoding.
    pub marc21: bool,
    /// Whether the rules read XML or JSON as elements, even that of a format such as PICA XML.
    pub reads_elements: bool,
    /// Whether a holdings record with an id of its own stays apart from the bib that it follows.
    pub separate_holdings: bool,
}

type IdRule = dyn Fn(&SourceRecord, &RawRecord) -> Option<String> + Send + Sync;

#[derive(Clone)]
pub struct FindingAidSettings {
    /// The elements that a component takes from its nearest ancestor, if it has none of its own.
    pub inherit: Vec<String>,
    /// Gives the collection's id, with which the ids of its components start.
    pub collection_id: Arc<IdRule>,
}

impl fmt::Debug for FindingAidSettings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("FindingAidSettings").field("inherit", &self.inherit).finish_non_exhaustive()
    }
}

impl ReadSettings {
    /// The name of the pipe's `encoding`, which is stored with each record.
    pub(super) fn label(&self) -> Option<String> {
        self.encoding.map(|encoding| encoding.to_string())
    }

    /// The same for MARC. Only MARC 21 can be detected as MARC-8, so the others default to UTF-8.
    pub(super) fn marc_label(&self) -> Option<String> {
        self.label().or_else(|| (!self.marc21).then(|| TextEncoding::UTF_8.to_string()))
    }
}
