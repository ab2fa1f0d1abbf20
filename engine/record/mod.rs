//! A record in each of its forms: as received, parsed, and normalized to PNX.

mod blanks;
pub mod call_number;
mod element;
pub mod fold;
mod holdings;
pub mod identifiers;
mod marc;
mod pica;
mod pnx;
mod raw;
mod row;

pub use blanks::{is_blank, trim_blanks};
pub use element::{Content, Element};
pub use holdings::{Availability, HOLDINGS_TAGS, Holding, Item, ItemStatus};
pub use marc::{Field, MarcRecord, SUBFIELD_MARK, Tag};
pub use pica::{PicaField, PicaLevel, PicaLibrary, PicaRecord, PicaTag};
pub use pnx::{FieldCode, Pnx, SECTIONS};
pub use raw::{ComponentId, Envelope, Format, RawRecord};
pub use row::{Row, is_rounded_number};

/// A parsed source record. All of its text is in NFC.
#[derive(Clone, Debug, PartialEq)]
pub enum SourceRecord {
    Marc(MarcRecord),
    Pica(PicaRecord),
    /// XML, JSON or an HTML page.
    Tree(Element),
    /// A table's row, followed by any rows joined to it.
    Rows(Vec<Row>),
}
