//! Finds one record's problems.

use super::{
    CheckTable, Problem, ProblemKind,
    notation::Codes,
    positions::{self, LEADER},
    settings::NumberKind,
    table::{FieldChecks, FormatChecks},
};
use crate::record::{Field, MarcRecord, SUBFIELD_MARK, Tag, identifiers};

const OTHER_SCRIPT: Tag = Tag::of(b"880");
/// A record can have a problem in each of a million subfields.
const MAX_PROBLEMS: usize = 1000;
const MAX_VALUE_BYTES: usize = 100;

impl CheckTable {
    pub fn problems(&self, record: &MarcRecord) -> Vec<Problem> {
        let (format, leader, mut found) = (self.format_of(record), record.leader(), Vec::new());
        positions::check(&format.positions, LEADER, leader, leader.as_bytes(), &mut found);
        // A deletion needs to bring no more than its number.
        for pattern in format.required.iter().filter(|_| !record.is_deleted()) {
            if !record.tags().any(|tag| pattern.fits(tag)) {
                found.push(problem(ProblemKind::MissingField, pattern.0.to_string(), ""));
            }
        }
        for pattern in &format.at_most_one {
            let mut tags = record.tags().filter(|tag| pattern.fits(*tag) && !self.is_local(*tag));
            if let Some(first) = tags.next()
                && let Some(other) = tags.find(|tag| *tag != first)
            {
                let value = format!("{first} and {other}");
                found.push(problem(ProblemKind::RepeatedField, pattern.0.to_string(), &value));
            }
        }
        let mut unique = Vec::with_capacity(16);
        for field in record.fields() {
            if found.len() >= MAX_PROBLEMS {
                break;
            }
            let checks = format.fields.get(&field.tag);
            if checks.is_none() && self.is_local(field.tag) {
                continue;
            }
            let mut add = |kind| found.push(problem(kind, field.tag.to_string(), field.text));
            let Some(checks) = checks else {
                add(ProblemKind::UndefinedField);
                continue;
            };
            if checks.is_unique && unique.contains(&field.tag) {
                add(ProblemKind::RepeatedField);
            } else if checks.is_unique {
                unique.push(field.tag);
            }
            if field.text.is_empty() {
                add(ProblemKind::EmptyField);
            } else if field.indicators.is_none() {
                let leader = leader.as_bytes();
                positions::check(&format.positions, field.tag, field.text, leader, &mut found);
            } else {
                self.check_data(field, checks, format, &mut found);
            }
        }
        found
    }

    /// Library systems also add fields whose tags have letters.
    fn is_local(&self, tag: Tag) -> bool {
        !tag.bytes().iter().all(u8::is_ascii_digit)
            || self.local_fields.iter().any(|pattern| pattern.fits(tag))
    }

    fn check_data(
        &self,
        field: Field<'_>,
        own: &FieldChecks,
        format: &FormatChecks,
        found: &mut Vec<Problem>,
    ) {
        let tag = field.tag;
        let linked = || format.fields.get(&Tag::parse(field.subfield('6')?.as_bytes().get(..3)?)?);
        let checks = if tag == OTHER_SCRIPT { linked().unwrap_or(own) } else { own };
        let indicators = field.indicators.unwrap_or_default();
        for ((number, allowed), given) in (1..).zip(checks.indicators).zip(indicators) {
            if allowed.is_some_and(|allowed| !allowed.with(self.local_indicators).has(given)) {
                let value = char::from(if given == b' ' { b'#' } else { given }).to_string();
                let path = format!("{tag}^{number}");
                found.push(problem(ProblemKind::InvalidIndicator, path, &value));
            }
        }
        let listed = checks.once.with(checks.many);
        let mut seen = Codes::default();
        for (code, value) in field.subfields() {
            let byte = u8::try_from(code).ok().filter(u8::is_ascii).unwrap_or(0);
            // MARC 21 leaves punctuation marks, as codes, to local use.
            let is_defined = listed.is_empty()
                || listed.with(self.subfields_anywhere).has(byte)
                || byte.is_ascii_punctuation()
                || (code == '6' && tag == OTHER_SCRIPT);
            let fault = if !is_defined {
                Some((ProblemKind::UndefinedSubfield, value.into()))
            } else if value.trim_ascii().is_empty() {
                Some((ProblemKind::EmptySubfield, String::new()))
            } else if seen.has(byte) && checks.once.has(byte) {
                Some((ProblemKind::RepeatedSubfield, value.into()))
            } else {
                let kind = checks.numbers.iter().find(|(numbered, _)| *numbered == code);
                let why = kind.and_then(|(_, kind)| number_fault(*kind, value, indicators[0]));
                why.map(|why| (ProblemKind::InvalidNumber, format!("{}: {why}", value.trim())))
            };
            if let Some((kind, value)) = fault.filter(|_| found.len() < MAX_PROBLEMS) {
                let code = if code == ' ' { '#' } else { code };
                found.push(problem(kind, format!("{tag}${code}"), &value));
            }
            seen.add(byte);
        }
        let missing = own.needs.without(seen);
        if !missing.is_empty() {
            found.extend(missing.iter().map(|code| {
                problem(ProblemKind::MissingSubfield, format!("{tag}${code}"), field.text)
            }));
        }
    }
}

fn problem(kind: ProblemKind, path: String, value: &str) -> Problem {
    let value = value[..value.floor_char_boundary(MAX_VALUE_BYTES)].replace(SUBFIELD_MARK, "$");
    Problem { kind, path, value }
}

fn number_fault(kind: NumberKind, value: &str, first_indicator: u8) -> Option<&'static str> {
    match kind {
        // Before 020 had a $q, a qualifier such as "(pbk.)" could stand alone in $a.
        NumberKind::Isbn if value.starts_with('(') => None,
        NumberKind::Isbn => identifiers::isbn13(value).err(),
        NumberKind::Issn => identifiers::issn(value).err(),
        NumberKind::Lccn => identifiers::lccn(value).err(),
        NumberKind::ByIndicator if matches!(first_indicator, b'1'..=b'3') => {
            let number = value.split('(').next().unwrap_or(value).to_ascii_uppercase();
            identifiers::ean(&number.replace(|c: char| !c.is_ascii_alphanumeric(), "")).err()
        }
        NumberKind::ByIndicator => None,
    }
}
