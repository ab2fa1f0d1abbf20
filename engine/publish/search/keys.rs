//! Values that are matched whole: identifiers, call numbers, codes, years and complete titles.

use std::sync::LazyLock;

use regex::Regex;

use super::{
    Facet,
    words::{indexed_spellings, tokenized},
};
use crate::{
    model::Fingerprint,
    publish::Title,
    record::{Pnx, fold::fold, identifiers},
};

/// Longer texts are no standard number or call number.
const MAX_NUMBER_BYTES: usize = 60;

/// Where a subtitle, a parallel title or an alternative title begins.
static AFTER_TITLE_PROPER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r" ?: | [=;] |[,;] [oO]r[, ]").expect("a regex"));

/// The identifiers, and the year, that a record can be searched by. Another order needs a new
/// `DOCUMENT_VERSION`.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString, strum::VariantArray,
)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Identifier {
    Isbn,
    Issn,
    Lccn,
    Oclc,
    Doi,
    Id,
    CallNumber,
    /// Any other standard number, such as an ISMN or a report's number.
    Other,
    Year,
}

impl Identifier {
    /// The one spelling under which it is indexed. One that is not valid is taken as it stands.
    pub fn key(self, text: &str) -> String {
        let text = text.trim().to_lowercase();
        let standard = match self {
            Self::Isbn => identifiers::isbn13(&text).ok(),
            Self::Lccn => identifiers::lccn(&text).ok(),
            Self::Oclc => identifiers::oclc(&text).ok(),
            Self::Doi => text.find("10.").map(|start| text[start..].to_owned()),
            Self::Id => Some(text.clone()),
            Self::CallNumber => Some(compact_call_number(&text)),
            Self::Issn | Self::Other | Self::Year => None,
        };
        let mut key = String::with_capacity(text.len() + 1);
        key.push(char::from(b'A' + self as u8));
        match standard {
            Some(standard) => key.push_str(&standard),
            None => key.extend(text.chars().filter(|c| c.is_alphanumeric())),
        }
        key
    }
}

/// Without spaces or punctuation, but for a decimal point: QA7.6 is not QA76.
fn compact_call_number(text: &str) -> String {
    let mut compact = String::with_capacity(text.len());
    let mut characters = text.chars().filter(|c| !c.is_whitespace()).peekable();
    while let Some(c) = characters.next() {
        let is_decimal_point = c == '.'
            && compact.ends_with(|c: char| c.is_ascii_digit())
            && characters.peek().is_some_and(char::is_ascii_digit);
        if c.is_alphanumeric() || is_decimal_point {
            compact.push(c);
        }
    }
    compact
}

/// The key of a title, from its [`tokenized`] words. Spaces and "and" don't count. It is a hash,
/// as long terms make the index slow to write.
pub fn title_key(words: &[&str]) -> String {
    let mut letters = String::with_capacity(words.iter().map(|word| word.len()).sum());
    letters.extend(words.iter().copied().filter(|word| !matches!(*word, "and" | "und" | "et")));
    let hash = Fingerprint::of(letters).0.to_le_bytes();
    std::iter::once('#').chain(hash.map(|byte| char::from(byte & 0x7F))).collect()
}

/// The key of a library's or a location's code. Their facets hold names.
pub fn code_key(facet: Facet, code: &str) -> String {
    format!("{facet} {}", code.trim().to_lowercase())
}

pub fn without_article<'a, 'b>(words: &'a [&'b str]) -> Option<&'a [&'b str]> {
    match words {
        ["the" | "a" | "an", rest @ ..] if !rest.is_empty() => Some(rest),
        _ => None,
    }
}

pub fn keys_of(title: &Title, language: &str) -> Vec<String> {
    let pnx = &title.pnx;
    let numbers = [
        (Identifier::Isbn, "search.isbn"),
        (Identifier::Isbn, "addata.isbn"),
        (Identifier::Issn, "search.issn"),
        (Identifier::Issn, "addata.issn"),
        (Identifier::Issn, "addata.eissn"),
        (Identifier::Lccn, "addata.lccn"),
        (Identifier::Oclc, "addata.oclcid"),
        (Identifier::Doi, "addata.doi"),
    ];
    let mut keys = Vec::from_iter(
        numbers.into_iter().flat_map(|(kind, field)| pnx.get(field).map(move |it| kind.key(it))),
    );
    let ids = title.members.iter().flat_map(|id| [id.as_str(), id.source_id()]);
    keys.extend(ids.chain([title.id.as_str()]).map(|id| Identifier::Id.key(id)));
    let shown = pnx.get("display.identifier").filter_map(|value| value.rsplit("$$V").next());
    let others = shown.chain(pnx.get("search.general")).filter(|value| is_number(value));
    keys.extend(others.map(|number| Identifier::Other.key(number)));
    for call_number in pnx.get("search.callnumber") {
        keys.extend(beginnings(call_number).map(|start| Identifier::CallNumber.key(start)));
    }
    for holding in &title.holdings {
        keys.extend(holding.library.iter().map(|code| code_key(Facet::Library, code)));
        keys.extend(holding.location.iter().map(|code| code_key(Facet::Location, code)));
    }
    keys.extend(year(pnx).map(|year| Identifier::Year.key(&year.to_string())));
    add_title_keys(pnx, language, &mut keys);
    keys.sort_unstable();
    keys.dedup();
    keys
}

fn is_number(text: &str) -> bool {
    text.len() <= MAX_NUMBER_BYTES && text.contains(|c: char| c.is_ascii_digit())
}

/// A call number up to the end of each of its parts, so that a class finds what is shelved in it.
fn beginnings(call_number: &str) -> impl Iterator<Item = &str> {
    let pairs = call_number.char_indices().skip(1).zip(call_number.chars());
    let ends = pairs.take(MAX_NUMBER_BYTES).filter(|((_, next), last)| {
        last.is_alphanumeric()
            && (!next.is_alphanumeric() || next.is_alphabetic() != last.is_alphabetic())
    });
    ends.map(|((end, _), _)| &call_number[..end]).chain([call_number])
}

/// The title with and without its subtitle, and with and without its article.
fn add_title_keys(pnx: &Pnx, language: &str, keys: &mut Vec<String>) {
    let article = pnx
        .first("display.title")
        .zip(pnx.first("sort.title"))
        .and_then(|(shown, filed)| Some(tokenized(fold(shown).strip_suffix(filed)?)));
    for title in pnx.get("display.title").chain(pnx.get("display.vertitle")) {
        let ends = AFTER_TITLE_PROPER.find_iter(title).map(|found| found.start()).take(3);
        let forms = ends.chain([title.len()]).map(|end| &title[..end]);
        for spelling in forms.flat_map(|form| indexed_spellings(form, language)) {
            let words = Vec::from_iter(spelling.split_ascii_whitespace());
            keys.push(title_key(&words));
            keys.extend(without_article(&words).map(title_key));
            if let Some(rest) = article.as_deref().and_then(|it| spelling.strip_prefix(it)) {
                keys.push(title_key(&Vec::from_iter(rest.split_ascii_whitespace())));
            }
        }
    }
    let empty = title_key(&[]);
    keys.retain(|key| *key != empty);
}

pub fn year(pnx: &Pnx) -> Option<u16> {
    // A displayed date with words in it, such as "1850 B.C.", may not be a year of our era.
    let shown = pnx.first("display.creationdate").filter(|it| !it.contains(char::is_alphabetic));
    let dates = [pnx.first("sort.creationdate"), pnx.first("facets.creationdate"), shown];
    let years = dates.into_iter().filter_map(|date| date?.get(..4)?.parse().ok());
    // 9999 means "still going", and other calendars' years would crowd out the newest.
    years.into_iter().find(|year| (1..2200).contains(year))
}
