//! Normalization rules: a set is read and checked once, then maps each record to PNX.
//!
//! `settings` is what people write, `compile` turns it into the types of `block` and `condition`,
//! and `mapper` runs those on one record. `docs/rules.md` describes the language.

mod block;
pub mod compile;
pub mod condition;
mod edits;
mod example;
mod inherit;
pub mod mapper;
pub mod paths;
mod rule;
pub mod schema;
mod set;
mod settings;
mod sheet;
mod steps;
mod table;
#[cfg(test)]
mod tests;
mod values;

pub use edits::NewField;
pub use inherit::{field_name, find_set};
pub use mapper::TraceLine;
pub use rule::{Condition, PipeFacts, Rule, Subject};
pub use set::RuleSet;
pub use settings::{Reads, SetSettings};
pub use sheet::Sheet;
pub use table::find_table;

/// The site's folder of rule sets.
pub const FOLDER: &str = "normalization-rules";

/// What follows the name of a built-in file in messages.
pub const BUILT_IN_MARK: &str = " (built in)";
