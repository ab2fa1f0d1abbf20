//! A record's bytes as they came, with all that is needed to parse them again.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::model::Fingerprint;

/// What a record is. The names are stored in catalogs.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    JsonSchema,
    strum::Display,
    strum::EnumString,
    strum::IntoStaticStr,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Format {
    /// ISO 2709.
    Marc,
    Marcxml,
    MarcJson,
    /// MarcEdit's mnemonic text.
    Mrk,
    /// Aleph sequential.
    Aleph,
    Scsbxml,
    Xml,
    Json,
    /// Separated by commas, semicolons or tabs.
    Csv,
    Xlsx,
    Warc,
}

/// What OAI-PMH, or another service, said about a record. Stored as JSON.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Envelope {
    pub identifier: Option<String>,
    pub datestamp: Option<String>,
    pub sets: Vec<String>,
    pub deleted: bool,
    /// The source hides this record from its own public catalog.
    pub suppressed: bool,
    /// What the bytes need from their file: a table's header row, or XML namespaces in scope.
    pub context: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RawRecord {
    pub format: Format,
    /// The label of the bytes' character encoding, where they can't tell it themselves.
    pub encoding: Option<String>,
    pub envelope: Option<Box<Envelope>>,
    /// Includes any holdings records or rows joined to this record. Empty for a bare deletion.
    #[serde(with = "serde_bytes")]
    pub bytes: Vec<u8>,
}

impl RawRecord {
    /// Covers all but the datestamp, which servers move without a change. It is stored.
    pub fn fingerprint(&self) -> Fingerprint {
        let mut hash = Fingerprint::of(&self.bytes).and(<&str>::from(self.format));
        if let Some(encoding) = &self.encoding {
            hash = hash.and(encoding);
        }
        if let Some(envelope) = &self.envelope {
            let parts = envelope.identifier.iter().chain(&envelope.sets).chain(&envelope.context);
            hash = parts.fold(hash.and([u8::from(envelope.suppressed)]), Fingerprint::and);
        }
        hash
    }
}
