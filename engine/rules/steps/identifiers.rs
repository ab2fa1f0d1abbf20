//! Steps that check a standard number and give its normal form. A bad one is never repaired.

use std::borrow::Cow;

use super::definition::{StepDefinition, StepResult, plain, written};
use crate::record::identifiers;

pub const STEPS: &[StepDefinition] = &[
    plain("isbn13", |value, out| checked(identifiers::isbn13(value), out)),
    plain("isbn10", |value, out| checked(identifiers::isbn10(value), out)),
    plain("issn", |value, out| checked(identifiers::issn(value), out)),
    plain("lccn", |value, out| checked(identifiers::lccn(&without_carets(value)), out)),
    plain("oclc", |value, out| checked(identifiers::oclc(value), out)),
    plain("doi", |value, _| doi(value).map_or(StepResult::Rejected("not a DOI"), StepResult::Part)),
];

fn checked<'v>(result: Result<String, &'static str>, out: &mut String) -> StepResult<'v> {
    result.map_or_else(StepResult::Rejected, |number| written(out, [number.as_str()]))
}

/// Aleph writes a caret for each blank.
fn without_carets(value: &str) -> Cow<'_, str> {
    if value.contains('^') { value.replace('^', " ").into() } else { value.into() }
}

/// `10.`, a registrant's number, a slash and a suffix, wherever it stands in a URL or a note.
fn doi(value: &str) -> Option<&str> {
    value.match_indices("10.").take(8).find_map(|(at, _)| {
        let doi = value[at..].split_whitespace().next()?;
        let (prefix, suffix) = doi.split_once('/')?;
        let is_number =
            prefix.len() >= 7 && prefix.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.');
        let starts_word = !value[..at].ends_with(|c: char| c.is_alphanumeric() || c == '.');
        (is_number && starts_word && !suffix.is_empty())
            .then_some(doi.trim_end_matches(['.', ',', ';']))
    })
}
