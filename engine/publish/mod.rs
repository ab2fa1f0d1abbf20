//! Sends the catalog out: exports, the search index and discovery layers.

mod export;
mod follow;
mod pnx_xml;
pub mod search;
mod view;

pub use export::{Export, ExportFormat};
pub use view::{CatalogRecord, Title, source_record};
