//! Paths: where a rule finds its values, in a record or in its metadata.

mod column;
mod marc;
mod marc_index;
mod pica;
mod tag_set;
mod tree;

pub use column::Column;
pub use marc::{Codes, MarcPath, MarcPaths, Part, Positions, Script, code_bit, read_codes};
pub use marc_index::{IndexedField, MarcIndex, TagFilter};
pub use pica::PicaPath;
pub use tag_set::TagSet;
pub use tree::{TreePath, element_text};

use crate::record;

/// The sections of a PNX record, and `temp`, which is for working values and is not stored.
pub const SECTIONS: [&str; record::SECTIONS.len() + 1] = {
    let mut sections = ["temp"; _];
    sections.split_at_mut(record::SECTIONS.len()).0.copy_from_slice(&record::SECTIONS);
    sections
};

pub enum Path {
    Marc(MarcPaths),
    /// Paths that are read together, so that their values come in the record's order.
    Pica(Vec<PicaPath>),
    /// A part of the current MARC or PICA field, as in `$a` or `ind2`.
    Within(Part),
    Tree(TreePath),
    Column(Column),
    /// Each of a table record's rows, for `for_each`.
    Rows,
    /// Another field of the set, by its position there.
    SetField(usize),
    /// A field of a finished PNX record.
    Pnx(String),
    Metadata(Metadata),
}

impl Path {
    /// Whether blanks in its values carry meaning.
    pub fn is_coded(&self) -> bool {
        match self {
            Self::Marc(marc) => marc.paths.iter().all(|path| path.part.is_coded()),
            Self::Pica(paths) => paths.iter().all(|path| path.part.is_coded()),
            Self::Within(part) => part.is_coded(),
            _ => false,
        }
    }
}

/// What is known about a record apart from its content.
#[derive(Clone, Copy, strum::EnumString, strum::VariantNames)]
pub enum Metadata {
    #[strum(serialize = "pipe.name")]
    PipeName,
    #[strum(serialize = "pipe.source")]
    Source,
    #[strum(serialize = "pipe.owner")]
    Owner,
    #[strum(serialize = "pipe.description")]
    Description,
    #[strum(serialize = "record.id")]
    RecordId,
    #[strum(serialize = "record.source_id")]
    SourceId,
    #[strum(serialize = "record.format")]
    Format,
    #[strum(serialize = "header.identifier")]
    Identifier,
    #[strum(serialize = "header.datestamp")]
    Datestamp,
    #[strum(serialize = "header.sets")]
    Sets,
}
