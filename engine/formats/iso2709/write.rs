//! Writes a record in UTF-8.

use super::{ENTRY, FIELD_END, LEADER, MAX_RECORD_BYTES, RECORD_END};
use crate::{
    formats::builder::is_local,
    model::Warnings,
    record::{Field, MarcRecord},
};

const MAX_FIELD_BYTES: usize = 9_999;

/// Appends the record. One that ISO 2709 can't hold is refused whole, never cut.
pub fn write_marc(
    record: &MarcRecord,
    out: &mut Vec<u8>,
    warnings: &mut Warnings,
) -> Result<(), String> {
    let base = LEADER + record.fields().len() * ENTRY + 1;
    let length = base + record.fields().map(length_of).sum::<usize>() + 1;
    if let Some(field) = record.fields().find(|field| length_of(*field) > MAX_FIELD_BYTES) {
        return Err(too_long(&format!("field {}", field.tag), length_of(field), MAX_FIELD_BYTES));
    }
    if length > MAX_RECORD_BYTES {
        return Err(too_long("the record", length, MAX_RECORD_BYTES));
    }
    out.reserve(length);
    let leader = record.leader().as_bytes();
    push_number::<5>(out, length);
    out.extend(&leader[5..9]);
    out.extend(b"a22");
    push_number::<5>(out, base);
    out.extend(&leader[17..20]);
    // UNIMARC leaves the last position blank.
    out.extend(if leader.ends_with(b"450 ") { b"450 " } else { b"4500" });
    let mut start = 0;
    for field in record.fields() {
        out.extend(field.tag.bytes());
        push_number::<4>(out, length_of(field));
        push_number::<5>(out, start);
        start += length_of(field);
    }
    out.push(FIELD_END);
    for field in record.fields() {
        if field.indicators.is_none() && !field.tag.is_control() && !is_local(field.tag) {
            let kind = "a control field with a tag above 009 will be read as a data field";
            warnings.add(kind, field.tag.as_str());
        }
        out.extend(field.indicators.iter().flatten());
        if memchr::memchr2(FIELD_END, RECORD_END, field.text.as_bytes()).is_some() {
            warnings.add("a terminator inside a field was written as a space", field.tag.as_str());
            out.extend(field.text.replace(['\u{1D}', '\u{1E}'], " ").as_bytes());
        } else {
            out.extend(field.text.as_bytes());
        }
        out.push(FIELD_END);
    }
    out.push(RECORD_END);
    Ok(())
}

fn length_of(field: Field<'_>) -> usize {
    field.indicators.map_or(0, |_| 2) + field.text.len() + 1
}

fn too_long(what: &str, length: usize, limit: usize) -> String {
    format!(
        "{what} has {length} bytes, and binary MARC holds at most {limit}; MARCXML has no limit"
    )
}

fn push_number<const DIGITS: usize>(out: &mut Vec<u8>, mut number: usize) {
    let mut digits = [b'0'; DIGITS];
    for digit in digits.iter_mut().rev() {
        *digit += (number % 10) as u8;
        number /= 10;
    }
    out.extend(digits);
}
