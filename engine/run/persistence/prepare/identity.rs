//! Which record a source record is, and which version of it.

use crate::{
    model::Reason,
    record::{RawRecord, SourceRecord, Tag},
    rules::RuleInput,
    site::Mapping,
};

/// PostgreSQL can't index a much longer value.
const MAX_ID_BYTES: usize = 2000;

pub fn checked_id(id: &str) -> Result<String, Reason> {
    match id.trim() {
        "" => Err("it has no id; the pipe's `record_id` says where to find one".into()),
        id if id.len() > MAX_ID_BYTES => {
            Err(format!("its id is over {MAX_ID_BYTES} bytes long").into())
        }
        id if id.contains(char::is_control) => Err("its id holds a control character".into()),
        id => Ok(id.to_owned()),
    }
}

pub fn oai_identifier(raw: &RawRecord) -> Option<String> {
    checked_id(raw.envelope.as_ref()?.identifier.as_ref()?).ok()
}

/// The pipe's own rule, else the OAI identifier, else the rule set's.
pub fn record_id(
    mapping: &Mapping,
    record: &SourceRecord,
    raw: &RawRecord,
) -> Result<String, Reason> {
    let subject = RuleInput { record, raw: Some(raw), pipe: &mapping.facts, source_id: "" };
    let id = match &mapping.record_id {
        Some(rule) => rule.first(subject),
        None => oai_identifier(raw).or_else(|| mapping.rules.record_id()?.first(subject)),
    };
    checked_id(&id.unwrap_or_default())
}

/// The datestamp, else the 005, as the digits `yyyymmddhhmmssf`.
pub fn stamp(raw: &RawRecord, record: Option<&SourceRecord>) -> Option<i64> {
    let text =
        match (raw.envelope.as_ref().and_then(|envelope| envelope.datestamp.as_ref()), record) {
            (Some(datestamp), _) => datestamp,
            (None, Some(SourceRecord::Marc(marc))) => marc.control(Tag::of(b"005"))?,
            (None, _) => return None,
        };
    let digits = text.bytes().filter(u8::is_ascii_digit).map(|digit| i64::from(digit - b'0'));
    let stamp =
        digits.chain(std::iter::repeat(0)).take(15).fold(0, |number, digit| number * 10 + digit);
    let (year, month) = (stamp / 100_000_000_000, stamp / 1_000_000_000 % 100);
    // Zeros and two-digit years are common in 005, and say nothing about which version is later.
    ((1960..2200).contains(&year) && (1..=12).contains(&month)).then_some(stamp)
}
