//! Sends the catalog out: exports, the search index and discovery layers.

mod change_feed;
mod export;
mod mapping;
mod marc;
mod marc_export;
mod output;
mod pnx_xml;
pub mod search;
mod since;
mod view;

pub use export::{Export, ExportFormat};
pub use mapping::{DEFAULT_MAPPING, OutputMapping, OutputMappingSettings};
pub use marc::{CrosswalkSettings, Crosswalks, is_unimarc, own_records, title_records};
pub use marc_export::MarcOptions;
pub use output::{Consent, Output, PublishMode, PublishReport};
pub use pnx_xml::{is_xml_char, write_pnx};
pub use since::Since;
pub use view::{CatalogRecord, Member, Title, TitleView, source_record};
