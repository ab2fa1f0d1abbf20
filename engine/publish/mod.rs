//! Sends the catalog out: exports, the search index and discovery layers.

mod export;
mod pnx_xml;
mod view;

pub use export::{Export, ExportFormat};
pub use view::{CatalogRecord, Title, source_record};
