//! XML: MARCXML, SCSBXML and any other kind, bare or inside OAI-PMH and SRU responses.

mod envelope;
mod marcxml;
mod regular;
mod scan;
mod scsb;
mod split;
mod surroundings;
mod text;
mod tree;
mod write;

pub use marcxml::parse_marcxml;
pub use scan::{Kind as MarkupKind, Markup, starts_markup};
pub use scsb::parse_scsb;
pub use split::split;
pub use tree::parse_tree;
pub use write::{write_document, write_marcxml};
