//! Applies a pipe's `duplicates` and `updates` settings to incoming MARC records. It does no I/O:
//! the caller supplies the stored records.

mod duplicates;
mod identifiers;
mod items;
mod protection;
#[cfg(test)]
mod tests;
mod updates;
mod version;

pub use duplicates::{DuplicateAction, DuplicateScope, Duplicates};
pub use identifiers::Identifier;
pub use items::{ItemHolders, ItemTable, Items};
pub use updates::{Decision, Known, UpdateSettings, Updates};
pub use version::Version;
