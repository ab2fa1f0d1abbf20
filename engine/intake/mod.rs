//! What a pipe's `duplicates` and `updates` ask of MARC records. The catalog is the caller's to read.

mod choice;
mod duplicates;
mod identifiers;
mod items;
mod protection;
#[cfg(test)]
mod tests;
mod updates;

pub use choice::Version;
pub use duplicates::{DuplicateAction, DuplicateScope, Duplicates};
pub use identifiers::Identifier;
pub use items::{Elsewhere, Items};
pub use updates::{Decision, Known, UpdateSettings, Updates};
