//! All that matching reads of a record: its `dedup` and `frbr` sections.

use std::sync::LazyLock;

use crate::record::{FieldCode, Pnx};

const VALUE_MARK: char = '\u{1F}';
const FIELD_END: char = '\u{1E}';

/// Computing similarity is quadratic in a text's length, so a vector keeps no more than this of a
/// field.
const MAX_VALUES: usize = 50;
const MAX_VALUE_BYTES: usize = 1000;

/// These are stored as one character, by position, so new ones go at the end.
const STANDARD_FIELDS: [&str; 39] = [
    "dedup.exclude",
    "dedup.title",
    "dedup.main_title",
    "dedup.part",
    "dedup.responsibility",
    "dedup.author",
    "dedup.contributor",
    "dedup.corporate_author",
    "dedup.organization",
    "dedup.edition",
    "dedup.year",
    "dedup.date",
    "dedup.publisher",
    "dedup.place",
    "dedup.country",
    "dedup.language",
    "dedup.extent",
    "dedup.size",
    "dedup.scale",
    "dedup.series",
    "dedup.series_number",
    "dedup.host",
    "dedup.isbn",
    "dedup.issn",
    "dedup.lccn",
    "dedup.oclc",
    "dedup.standard_number",
    "dedup.publisher_number",
    "dedup.report_number",
    "dedup.document_number",
    "dedup.type",
    "dedup.level",
    "dedup.carrier",
    "dedup.medium",
    "frbr.exclude",
    "frbr.class",
    "frbr.uniform_title",
    "frbr.title_entry",
    "frbr.other_title",
];
const FIRST_CODE: u8 = b'A';

/// By [`FieldCode`]. Every standard field has one.
static CODES: LazyLock<[Option<u8>; 256]> = LazyLock::new(|| {
    let mut codes = [None; 256];
    for (name, code) in STANDARD_FIELDS.iter().zip(FIRST_CODE..) {
        codes[FieldCode::of(name).index()] = Some(code);
    }
    codes
});

/// For each field: its code or name, each value behind `VALUE_MARK`, then `FIELD_END`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct MatchVector(pub Vec<u8>);

impl MatchVector {
    pub fn of(pnx: &Pnx) -> Self {
        let mut text = String::with_capacity(1024);
        let codes = &*CODES;
        for section in ["dedup", "frbr"] {
            for (code, field, values) in pnx.coded_section(section) {
                match codes[code.index()] {
                    Some(code) => text.push(char::from(code)),
                    None => text.extend([section, ".", field]),
                }
                // A value takes two bytes at least, so a short field is within both limits.
                if values.as_stored().len() <= MAX_VALUES * 2 {
                    text.push_str(values.as_stored());
                } else {
                    for value in values.take(MAX_VALUES) {
                        text.push(VALUE_MARK);
                        text.push_str(&value[..value.floor_char_boundary(MAX_VALUE_BYTES)]);
                    }
                }
                text.push(FIELD_END);
            }
        }
        Self(text.into_bytes())
    }
}

/// The fields that a profile reads, each with a slot. The standard ones come first.
#[derive(Debug, Default)]
pub(super) struct Fields {
    others: Vec<String>,
}

impl Fields {
    /// The standard field that this name is probably a misspelling of.
    pub fn likely_misspelling_of(name: &str) -> Option<&'static str> {
        let is_one_edit_away = |field: &&str| {
            field.len().abs_diff(name.len()) <= 1 && strsim::osa_distance(field, name) == 1
        };
        if STANDARD_FIELDS.contains(&name) {
            None
        } else {
            STANDARD_FIELDS.into_iter().find(is_one_edit_away)
        }
    }

    pub fn slot(&mut self, name: &str) -> usize {
        let standard = STANDARD_FIELDS.iter().position(|field| *field == name);
        standard.or_else(|| self.other_slot(name)).unwrap_or_else(|| {
            self.others.push(name.to_owned());
            STANDARD_FIELDS.len() + self.others.len() - 1
        })
    }

    fn other_slot(&self, name: &str) -> Option<usize> {
        self.others.iter().position(|other| other == name).map(|at| STANDARD_FIELDS.len() + at)
    }

    pub fn open<'a>(&self, vector: &'a [u8]) -> ParsedVector<'a> {
        let mut slots = vec![""; STANDARD_FIELDS.len() + self.others.len()];
        let text = str::from_utf8(vector).unwrap_or_default();
        let mut start = 0;
        for end in memchr::memchr_iter(FIELD_END as u8, text.as_bytes()) {
            let field = &text[start..end];
            start = end + 1;
            let name_end = field.bytes().position(|byte| byte == VALUE_MARK as u8);
            let (name, values) = field.split_at(name_end.unwrap_or(0));
            let slot = match name.as_bytes() {
                [code] => Some(usize::from(code.wrapping_sub(FIRST_CODE))),
                _ => self.other_slot(name),
            };
            if let Some(slot) = slot.and_then(|slot| slots.get_mut(slot)) {
                *slot = &values[values.len().min(1)..];
            }
        }
        ParsedVector(slots)
    }
}

pub(super) struct ParsedVector<'a>(Vec<&'a str>);

impl<'a> ParsedVector<'a> {
    pub fn values(&self, slot: usize) -> impl Iterator<Item = &'a str> + use<'a> {
        let mut rest = self.0[slot];
        std::iter::from_fn(move || {
            let text = Some(rest).filter(|rest| !rest.is_empty())?;
            let end = memchr::memchr(VALUE_MARK as u8, text.as_bytes()).unwrap_or(text.len());
            rest = text.get(end + 1..).unwrap_or("");
            Some(&text[..end])
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_standard_field_has_a_code_of_its_own() {
        assert_eq!(CODES[FieldCode::of("dedup.shelf").index()], None);
    }

    #[test]
    fn holds_standard_and_local_fields_and_nothing_else() {
        let mut pnx = Pnx::default();
        pnx.set("dedup.title", ["Atlas", "Атлас"]);
        pnx.set("dedup.shelf", ["é".repeat(900)]);
        pnx.set("frbr.class", ["text"]);
        let vector = MatchVector::of(&pnx);
        pnx.set("display.title", ["Atlas"]);
        assert_eq!(MatchVector::of(&pnx), vector);

        let mut fields = Fields::default();
        let slots = ["dedup.title", "dedup.shelf", "frbr.class", "dedup.main_title"];
        let slots = slots.map(|name| fields.slot(name));
        let open = fields.open(&vector.0);
        let found = slots.map(|slot| open.values(slot).collect::<Vec<_>>().join("|"));
        assert_eq!(found, ["Atlas|Атлас", &"é".repeat(500), "text", ""]);
    }
}
