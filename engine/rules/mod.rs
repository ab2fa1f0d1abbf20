//! Normalization rules: a set is read and checked once, then maps each record to PNX.
//!
//! `settings` is what people write, `compile` turns it into the types of `block` and `condition`,
//! and `mapper` runs those on one record. `docs/rules.md` describes the language.

mod block;
mod check;
mod compile;
mod condition;
mod edits;
mod example;
mod field_rules;
mod field_selector;
mod files;
mod inherit;
mod mapper;
mod paths;
mod properties;
mod reads;
mod rule;
mod rule_settings;
mod set;
mod settings;
mod shapes;
mod sheet;
mod steps;
mod subject;
mod subset;
mod table;
#[cfg(test)]
mod tests;
mod text;
mod values;

pub use edits::NewField;
pub use example::Example;
pub use field_rules::{
    FieldCompiler, FieldCondition, FieldReader, FieldRule, FieldTags, IndexedRecord, Subfields,
};
pub use field_selector::{FieldPath, FieldSelector, SubfieldCodes};
pub use files::{BUILT_IN_MARK, FOLDER, find_set};
pub use inherit::field_name;
pub use mapper::TraceLine;
pub use reads::Reads;
pub use rule::{Condition, Rule, RuleRunner};
pub use set::RuleSet;
pub use settings::SetSettings;
pub use sheet::Sheet;
pub use steps::{browse_call_number, browse_heading, trim_punctuation};
pub use subject::{PipeInfo, RuleInput};
pub use subset::FieldSubset;
pub use table::{Table, find_table};
pub use text::write_part;

/// JSON Schemas of the rule language, for other settings that use it.
pub mod schema {
    pub use super::{
        rule_settings::{AnyRule, FieldRules},
        shapes::{AnyCondition, Texts},
    };
}
