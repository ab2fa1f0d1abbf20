//! Merges holdings records into the bib record that they follow.

use memchr::memmem;

use super::{parse, registry::Parser};
use crate::{
    model::{Reason, Warnings},
    record::{Field, MarcRecord, RawRecord, SUBFIELD_MARK, SourceRecord, Tag},
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum RecordKind {
    Bib,
    Holdings,
    /// Never joined to another record: an authority record, a non-MARC record, or one with an
    /// OAI-PMH header.
    Standalone,
}

impl RecordKind {
    /// Looks only for leader/06, since this runs on the one thread that splits.
    pub fn of(raw: &RawRecord) -> Self {
        match raw.format.spec().parser {
            Parser::Marc { leader, .. } if raw.envelope.is_none() => {
                Self::of_leader(leader(&raw.bytes).unwrap_or_default())
            }
            _ => Self::Standalone,
        }
    }

    fn of_leader(leader: &[u8]) -> Self {
        match leader.get(6) {
            Some(b'u' | b'v' | b'x' | b'y') => Self::Holdings,
            Some(b'z') => Self::Standalone,
            _ => Self::Bib,
        }
    }
}

fn marc(raw: &RawRecord) -> Option<MarcRecord> {
    match parse(raw, &mut Warnings::default()) {
        Ok(SourceRecord::Marc(record)) => Some(record),
        _ => None,
    }
}

fn id(record: &MarcRecord) -> Option<String> {
    Some(record.control(Tag::of(b"001"))?.trim().to_owned())
}

/// What a holdings record is to the bib that it follows.
pub enum Follower {
    /// It has a 004 and this 001 of its own, so a later file can change or delete it.
    Separate(String),
    /// It can be known only by its place.
    Dependent,
}

impl Follower {
    /// `last_id` is that of the last separate record after the same bib.
    pub fn of(holdings: &RawRecord, bib: &RawRecord, last_id: Option<&str>) -> Self {
        let Some(holdings) = marc(holdings) else { return Self::Dependent };
        let link = holdings.control(Tag::of(b"004")).map(str::trim).filter(|link| !link.is_empty());
        let Some((own, link)) = id(&holdings).zip(link) else { return Self::Dependent };
        // Symphony repeats the bib's 001, and has the number from the bib's 035 in 004.
        let is_in_bib = |text: &str| memmem::find(&bib.bytes, text.as_bytes()).is_some();
        let is_bibs_id = |bib: MarcRecord| {
            let mut numbers = bib.tagged(Tag::of(b"035")).filter_map(|field| field.subfield('a'));
            id(&bib).as_ref() == Some(&own) && numbers.any(|number| number.trim().ends_with(link))
        };
        let is_shared = (own != link
            && is_in_bib(&own)
            && is_in_bib(link)
            && marc(bib).is_some_and(is_bibs_id))
            || (own == link && last_id == Some(&own));
        if is_shared { Self::Dependent } else { Self::Separate(own) }
    }
}

/// Whether the holdings link to the bib, which is the first `length` bytes, or share its 001.
///
/// Symphony gives holdings their bib's 001. Loaded separately, they would overwrite the bib.
pub fn belongs_to(holdings: &RawRecord, bib: &RawRecord, length: usize) -> bool {
    let Some(holdings) = marc(holdings).filter(MarcRecord::is_holdings) else { return false };
    is_linked(&holdings, &bib.bytes[..length])
        || id(&holdings).is_some_and(|own| marc(bib).and_then(|bib| id(&bib)) == Some(own))
}

/// Whether the number in the holdings' 004, if it has one, occurs in the bib.
///
/// Systems prefix and pad that number, and keep it in 001, 035 or a local field.
fn is_linked(holdings: &MarcRecord, bib: &[u8]) -> bool {
    let link = holdings.control(Tag::of(b"004")).unwrap_or_default().trim();
    let number = link.trim_start_matches(|c: char| !matches!(c, '1'..='9'));
    let number = if number.is_empty() { link } else { number };
    let is_digit = |byte: Option<&u8>| byte.is_some_and(u8::is_ascii_digit);
    // In ISO 2709 the directory, all digits, would hold any short number.
    let data = &bib[memchr::memchr(0x1E, bib).unwrap_or(0)..];
    number.is_empty()
        || memmem::find_iter(data, number).any(|at| {
            let before = data[..at].iter().rfind(|byte| **byte != b'0');
            !is_digit(before) && !is_digit(data.get(at + number.len()))
        })
}

/// The first record, with the fields of the holdings records after it.
pub fn merge_into_bib(
    records: Vec<MarcRecord>,
    warnings: &mut Warnings,
) -> Result<MarcRecord, Reason> {
    let mut records = records.into_iter();
    let mut bib = records.next().ok_or("there is no MARC record here")?;
    for holdings in records {
        let id = holdings.control(Tag::of(b"001")).unwrap_or_default().trim();
        if RecordKind::of_leader(holdings.leader().as_bytes()) != RecordKind::Holdings {
            warnings.add("an extra record in the same OAI-PMH record was left out", id);
        } else if !holdings.is_deleted() {
            holdings.fields().filter(is_holdings_data).for_each(|field| embed(&mut bib, field, id));
        }
    }
    Ok(bib)
}

/// Leaves out the holdings record's own numbers and codes, which would be mistaken for the bib's.
fn is_holdings_data(field: &Field<'_>) -> bool {
    field.indicators.is_some() && field.tag >= Tag::of(b"500")
}

/// Adds a field to a bib. Those of location, enumeration and items get the holdings id as $0.
pub fn embed(bib: &mut MarcRecord, field: Field<'_>, holdings_id: &str) {
    let is_linked = (Tag::of(b"852")..=Tag::of(b"878")).contains(&field.tag)
        && field.tag != Tag::of(b"856")
        && field.indicators.is_some();
    if is_linked && !holdings_id.is_empty() && field.subfield('0').is_none() {
        let text = format!("{SUBFIELD_MARK}0{holdings_id}{}", field.text);
        bib.push(Field { text: &text, ..field });
    } else {
        bib.push(field);
    }
}
