//! Steps that write entries of the PNX `browse` section: `$$D` is shown, and `$$E` is sorted by.

use super::definition::{StepDefinition, StepResult, plain};
use crate::{
    record::{call_number::shelf_key, fold::fold_into},
    rules::text::write_part,
};

pub const STEPS: &[StepDefinition] = &[
    plain("browse_heading", |value, out| {
        browse_heading(value, out);
        StepResult::Written
    }),
    plain("browse_call_number", |value, out| {
        browse_call_number(value, out);
        StepResult::Written
    }),
];

/// Writes nothing for a text without words.
pub fn browse_heading(text: &str, out: &mut String) {
    let start = out.len();
    write_part(out, 'D', text);
    write_part(out, 'E', "");
    // A folded text has no `$` to alter.
    let key = out.len();
    fold_into(text, out);
    if out.len() == key {
        out.truncate(start);
    }
}

pub fn browse_call_number(text: &str, out: &mut String) {
    if text.contains(char::is_alphanumeric) {
        let (scheme, key) = shelf_key(text);
        write_part(out, 'D', text);
        write_part(out, 'E', &key);
        write_part(out, 'T', &(scheme as u8).to_string());
    }
}
