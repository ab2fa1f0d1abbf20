//! A record's bytes as received, with all that is needed to parse them again.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::model::Fingerprint;

/// The format of a source record. Each has a row in `formats/registry.rs`.
///
/// Catalogs store both the names and the positions, so a new format goes at the end.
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
    strum::VariantNames,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Format {
    /// Binary MARC (ISO 2709), usually named `.mrc`.
    Marc,
    /// MARCXML, bare or inside OAI-PMH or SRU responses.
    Marcxml,
    /// MARC-in-JSON: an array of records, or one record after another.
    MarcJson,
    /// MarcEdit's mnemonic text.
    Mrk,
    /// Aleph sequential.
    Aleph,
    /// ReCAP's SCSBXML, with holdings and items.
    Scsbxml,
    /// Any other XML, such as Dublin Core or MODS. See `record_path`.
    Xml,
    /// Any other JSON. See `record_path`.
    Json,
    /// A table separated by commas, semicolons or tabs.
    Csv,
    /// An Excel workbook.
    Xlsx,
    /// A web archive, in which each HTML page is a record.
    Warc,
    /// PICA+, plain or normalized.
    Pica,
    /// PICA XML, or the DNB's PicaPlus-xml, bare or inside OAI-PMH or SRU responses.
    PicaXml,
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
    /// Set for a component of a finding aid. The other fields then describe the whole.
    pub component: Option<ComponentId>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ComponentId {
    pub own: String,
    pub collection: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RawRecord {
    pub format: Format,
    /// The label of the bytes' character encoding, if the bytes don't declare it.
    pub encoding: Option<String>,
    pub envelope: Option<Box<Envelope>>,
    /// Includes any holdings records or rows joined to this record. Empty for a bare deletion.
    #[serde(with = "serde_bytes")]
    pub bytes: Vec<u8>,
}

impl RawRecord {
    pub fn component(&self) -> Option<&ComponentId> {
        self.envelope.as_ref()?.component.as_ref()
    }

    /// Covers everything but the datestamp, which servers may update when nothing has changed. It
    /// is stored.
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
