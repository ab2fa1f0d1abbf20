//! XML: MARCXML, SCSBXML and any other kind, bare or inside OAI-PMH and SRU responses.

mod context;
mod fast_path;
mod finding_aid;
mod marcxml;
mod oai_record;
mod pica;
mod record_paths;
mod scan;
mod scsb;
mod split;
mod text;
mod tree;
mod write;

pub use marcxml::parse_marcxml;
pub use pica::parse_pica;
pub use scan::{Markup, MarkupKind, starts_markup};
pub use scsb::parse_scsb;
pub use split::split;
pub use tree::parse_tree;
pub use write::{write_document, write_marcxml, write_marcxml_as_json};
