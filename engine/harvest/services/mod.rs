//! The methods that ask a service for what has changed, a page at a time.

mod envelope;
mod oai;
mod paged;
mod pending_page;
mod polaris;
mod sierra;

pub use oai::{Oai, Repository};
pub use paged::Paged;
pub use polaris::Polaris;
pub use sierra::Sierra;
