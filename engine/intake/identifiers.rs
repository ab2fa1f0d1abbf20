//! The typed identifiers of a MARC 21 record, each in its normal form.

use std::fmt;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::{
    model::Fingerprint,
    record::{Field, MarcRecord, Tag, identifiers as normal},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum IdentifierKind {
    /// 035 $a, or the 001, where it is marked as OCLC's.
    Oclc,
    /// 010 $a.
    Lccn,
    /// 020 $a, in ten digits or thirteen.
    Isbn,
    /// 022 $a.
    Issn,
    /// 035 $a, and the 001 with its 003.
    SystemNumber,
    /// 028 $a with its $b.
    PublisherNumber,
    /// 024 $a with its type.
    StandardNumber,
}

impl IdentifierKind {
    pub(super) fn label(self) -> &'static str {
        match self {
            Self::Oclc => "OCLC number",
            Self::Lccn => "LCCN",
            Self::Isbn => "ISBN",
            Self::Issn => "ISSN",
            Self::SystemNumber => "system number",
            Self::PublisherNumber => "publisher number",
            Self::StandardNumber => "standard number",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Identifier {
    /// Covers its type, its value, and its scope (the class of record and, for a local number, the
    /// source).
    pub hash: Fingerprint,
    label: &'static str,
    pub value: String,
}

impl Identifier {
    pub(super) fn new(scope: Fingerprint, label: &'static str, value: String) -> Self {
        Self { hash: scope.and(label).and(&value), label, value }
    }
}

impl fmt::Display for Identifier {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.label, self.value)
    }
}

pub fn of(
    record: &MarcRecord,
    kinds: &[IdentifierKind],
    cancelled: bool,
    source: &str,
) -> Vec<Identifier> {
    use IdentifierKind::*;

    let class = match record.leader().as_bytes().get(6) {
        Some(b'z') => "authority",
        Some(b'u' | b'v' | b'x' | b'y') => "holdings",
        _ => "bibliographic",
    };
    let scope = Fingerprint::of(class);
    let current = |tag| values(record, tag, "a");
    let any = |tag| values(record, tag, if cancelled { "az" } else { "a" });
    let merged = || {
        let numbers = values(record, b"019", if cancelled { "a" } else { "" });
        numbers.filter_map(|number| oclc(&format!("(OCoLC){}", number.trim())))
    };
    let mut found = Vec::new();
    // A holdings record's other numbers are its title's, which all the title's holdings share.
    let is_own =
        |kind: &&IdentifierKind| class != "holdings" || matches!(kind, Oclc | SystemNumber);
    for kind in kinds.iter().filter(is_own) {
        let mut add = |value: String| {
            // With no organization's code, a number says nothing of another source's records.
            let is_local = *kind == SystemNumber && !value.starts_with('(');
            let scope = if is_local { scope.and(source) } else { scope };
            found.push(Identifier::new(scope, kind.label(), value));
        };
        match kind {
            Oclc => {
                let own = own_number(record).and_then(|number| oclc(&number));
                any(b"035").filter_map(oclc).chain(own).chain(merged()).for_each(add);
            }
            Lccn => any(b"010").filter_map(|text| normal::lccn(text).ok()).for_each(add),
            // 020 $z is as often the number of another edition as a cancelled one.
            Isbn => current(b"020").filter_map(|text| normal::isbn13(text).ok()).for_each(add),
            Issn => any(b"022").filter_map(|text| normal::issn(text).ok()).for_each(add),
            SystemNumber => {
                let own = own_number(record).and_then(|number| system_number(&number));
                any(b"035").filter_map(system_number).chain(own).for_each(&mut add);
                merged().for_each(|number| add(format!("(OCoLC){number}")));
            }
            PublisherNumber => {
                record.tagged(Tag::of(b"028")).filter_map(publisher_number).for_each(add);
            }
            StandardNumber => {
                record.tagged(Tag::of(b"024")).filter_map(standard_number).for_each(add);
            }
        }
    }
    if found.len() > 1 {
        let mut seen = foldhash::HashSet::default();
        found.retain(|identifier| seen.insert(identifier.hash));
    }
    found
}

fn values<'a>(
    record: &'a MarcRecord,
    tag: &[u8; 3],
    codes: &'static str,
) -> impl Iterator<Item = &'a str> + use<'a> {
    let subfields = record.tagged(Tag::of(tag)).flat_map(|field| field.subfields());
    subfields.filter(move |(code, _)| codes.contains(*code)).map(|(_, value)| value)
}

/// OCLC gives the prefix `on` only to numbers of ten digits or more; a shorter one is a vendor's.
fn oclc(text: &str) -> Option<String> {
    let text = text.trim();
    let is_short_on = text.len() < 12 && text.get(..2)?.eq_ignore_ascii_case("on");
    normal::oclc(text).ok().filter(|_| !is_short_on)
}

/// The 001 in the form of an 035, if the organization that assigned it is known.
fn own_number(record: &MarcRecord) -> Option<String> {
    let number = record.control(Tag::of(b"001"))?.trim();
    if oclc(number).is_some() {
        return Some(number.to_owned());
    }
    let owner = record.control(Tag::of(b"003")).map(str::trim).filter(|code| !code.is_empty())?;
    // Systems that move OCLC's number to 035 often leave its 003 beside a 001 of their own.
    let is_left_over = owner.eq_ignore_ascii_case("OCoLC")
        && values(record, b"035", "a").any(|text| oclc(text).is_some());
    (!is_left_over).then(|| format!("({owner}){number}"))
}

fn has_number(text: &str) -> bool {
    text.contains(|c| matches!(c, '1'..='9'))
}

fn system_number(text: &str) -> Option<String> {
    if let Some(number) = oclc(text) {
        return Some(format!("(OCoLC){number}"));
    }
    // The code's letter case varies. The number's may tell two records apart.
    let text: String = text.split_whitespace().collect();
    match text.strip_prefix('(').and_then(|rest| rest.split_once(')')) {
        Some((owner, number)) => {
            has_number(number).then(|| format!("({}){number}", owner.to_uppercase()))
        }
        None => has_number(&text).then_some(text),
    }
}

fn letters_and_digits(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_uppercase).collect()
}

/// Many publishers have a number 1001, so one without its publisher is not used.
fn publisher_number(field: Field<'_>) -> Option<String> {
    let number = letters_and_digits(field.subfield('a')?);
    let publisher = letters_and_digits(field.subfield('b')?);
    (has_number(&number) && !publisher.is_empty()).then(|| format!("{number} ({publisher})"))
}

fn standard_number(field: Field<'_>) -> Option<String> {
    let text = field.subfield('a')?.trim();
    let number = || letters_and_digits(text.split('(').next().unwrap_or(text));
    let (scheme, number) = match field.indicators?[0] {
        b'0' => ("isrc".to_owned(), number()),
        // A UPC, an ISMN and an EAN are one series of thirteen digits.
        b'1'..=b'3' => ("ean".to_owned(), normal::ean(&number()).ok()?),
        b'7' => {
            let scheme = field.subfield('2')?.trim().trim_end_matches('.').to_lowercase();
            let text = text.to_lowercase();
            let start = text.find("10.").filter(|_| scheme == "doi").unwrap_or(0);
            (scheme, text[start..].split_whitespace().collect())
        }
        b'4' => ("sici".to_owned(), letters_and_digits(text)),
        _ => ("unspecified".to_owned(), letters_and_digits(text)),
    };
    has_number(&number).then(|| format!("{number} ({scheme})"))
}
