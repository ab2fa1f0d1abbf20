//! Sends the catalog out: exports, the search index and discovery layers.

mod export;
mod follow;
mod mapping;
mod output;
mod pnx_xml;
pub mod search;
mod view;

pub use export::{Export, ExportFormat};
pub use mapping::{OutputMapping, OutputMappingSettings, USUAL_MAPPING};
pub use output::{Effort, Output, Published};
pub use pnx_xml::{is_xml_char, write_pnx};
pub use view::{CatalogRecord, Title, marc21_records, source_record};
