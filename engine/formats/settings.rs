//! What a pipe says about its files.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::TextEncoding;

/// What a record is. Archives and compression are always recognized by their content.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum FormatChoice {
    /// Tell from each file's content.
    #[default]
    Auto,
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
}

#[derive(Clone, Debug, Default)]
pub struct ReadSettings {
    pub format: FormatChoice,
    pub encoding: Option<TextEncoding>,
    /// The element or key that holds a record of plain XML or JSON.
    pub record_path: Option<String>,
    /// The columns that the rules read. They find a table's header under any preamble.
    pub columns: Vec<String>,
    /// Those of them whose absence from a header is worth a warning.
    pub expected_columns: Vec<String>,
    /// False for UNIMARC and the like, where leader/09 doesn't tell the encoding.
    pub marc21: bool,
}

impl ReadSettings {
    /// The pipe's `encoding`, as a record stores it.
    pub(super) fn label(&self) -> Option<String> {
        self.encoding.map(|encoding| encoding.to_string())
    }

    /// The same for MARC, which is taken for MARC-8 only if it is MARC 21.
    pub(super) fn marc_label(&self) -> Option<String> {
        self.label().or_else(|| (!self.marc21).then(|| TextEncoding::UTF_8.to_string()))
    }
}
