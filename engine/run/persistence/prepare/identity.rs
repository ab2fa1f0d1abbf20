//! Which record a source record is, and which version of it.

use crate::{
    model::{Fingerprint, HOLDINGS_PREFIX, Reason},
    record::{MarcRecord, RawRecord, SourceRecord, Tag},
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

/// The pipe's own rule, else the OAI identifier, else the rule set's, else the holdings set's.
pub fn record_id(
    mapping: &Mapping,
    record: &SourceRecord,
    raw: &RawRecord,
) -> Result<String, Reason> {
    if let Some(component) = raw.component() {
        return checked_id(&component.own);
    }
    let subject = RuleInput { record, raw: Some(raw), pipe: &mapping.facts, source_id: "" };
    if let SourceRecord::Marc(marc) = record
        && marc.is_holdings()
        && (mapping.record_id.is_some() || oai_identifier(raw).is_none())
    {
        return checked_id(&format!(
            "{HOLDINGS_PREFIX}{}",
            holdings_number(mapping, marc, subject)
        ));
    }
    let id = match &mapping.record_id {
        Some(rule) => rule.first(subject),
        None => oai_identifier(raw)
            .or_else(|| mapping.rules.record_id()?.first(subject))
            .or_else(|| mapping.holdings.as_ref()?.fallback_id()?.first(subject)),
    };
    checked_id(&id.unwrap_or_default())
}

/// Under a holdings set, the pipe's `record_id` is about bibs.
fn holdings_number(mapping: &Mapping, marc: &MarcRecord, input: RuleInput) -> String {
    let rule = match &mapping.holdings {
        Some(set) => set.holdings_id(),
        None => mapping.record_id.as_deref().or(mapping.rules.record_id()),
    };
    let control = |tag| marc.control(Tag::of(tag)).map(str::trim).filter(|text| !text.is_empty());
    rule.and_then(|rule| rule.first(input)).or(control(b"001").map(str::to_owned)).unwrap_or_else(
        || {
            // With no number, it is known by its bib and its location.
            let location = Fingerprint::of(marc.control(Tag::of(b"852")).unwrap_or_default());
            format!("{}-{:x}", control(b"004").unwrap_or("unlinked"), location.0)
        },
    )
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
