//! The methods that ask a service for what has changed, a page at a time.

mod envelope;
mod item_record;
mod oai;
mod paged;
mod pending_page;
mod polaris;
mod polaris_items;
mod sierra;
mod sierra_items;

pub use oai::{Oai, Repository};
pub use paged::Paged;
pub use polaris::Polaris;
pub use sierra::Sierra;
