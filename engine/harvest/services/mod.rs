//! The methods that ask a service for what has changed, a page at a time.

mod envelope;
mod item_record;
pub mod json_api;
pub mod oai;
mod paged;
mod pending_page;
pub mod polaris;
pub mod sierra;
mod sierra_items;
pub mod sru;
mod tally;
mod xml_scan;
