//! Fields that an edit or a look-up adds to a MARC record.

use std::sync::Arc;

use super::changes::{Changes, OwnedField};
use crate::{
    model::{Located, Mistake},
    record::{MarcRecord, SUBFIELD_MARK, Tag},
    rules::paths::{MarcPath, Part},
};

/// The tag and indicators of fields that are to be added.
#[derive(Clone, Copy)]
pub struct NewField {
    pub(super) tag: Tag,
    pub(super) indicators: Option<[u8; 2]>,
}

pub(super) fn indicator(written: char) -> u8 {
    if written.is_ascii_alphanumeric() { written as u8 } else { b' ' }
}

pub(super) fn indicators(written: Option<&Located<String>>) -> Result<Option<[u8; 2]>, Mistake> {
    let read = |text: &Located<String>| match text.chars().collect::<Vec<_>>()[..] {
        [first, second] => Ok([indicator(first), indicator(second)]),
        _ => Err(text
            .place
            .mistake("indicators are two characters")
            .fix("write # for a blank, in quotes, as in \"#4\"")),
    };
    written.map(read).transpose()
}

pub(super) fn marc_path(text: &Located<String>) -> Result<MarcPath, Mistake> {
    MarcPath::parse(text.trim())
        .map_err(|fix| text.place.mistake(format!("{:?} is not a path", text.value)).fix(fix))
}

impl NewField {
    pub fn read(
        path: &Located<String>,
        written: Option<&Located<String>>,
    ) -> Result<Self, Mistake> {
        let tag = marc_path(path)?.tag.ok_or_else(|| {
            path.place.mistake("a field that is written needs a tag without wildcards")
        })?;
        let is_control = tag.is_control() || tag == Tag::of(b"LDR");
        Ok(Self {
            tag,
            indicators: (!is_control).then_some(indicators(written)?.unwrap_or(*b"  ")),
        })
    }

    /// The subfield that takes a value. A control field needs none.
    pub fn one_code(self, path: &Located<String>) -> Result<char, Mistake> {
        match (marc_path(path)?.part, self.indicators) {
            (Part::Whole, None) => Ok(' '),
            (Part::Subfields(codes, None), Some(_)) if codes.is_power_of_two() => {
                Ok(first_code(codes))
            }
            _ => Err(path
                .place
                .mistake("a value goes in a control field or in one subfield")
                .fix("write a path such as 001 or 590$a")),
        }
    }

    /// Reads `subfields`, whose keys are codes.
    pub fn code(key: &Located<Arc<str>>) -> Result<char, Mistake> {
        match key.trim_start_matches('$').as_bytes() {
            [code] if code.is_ascii_graphic() => Ok(char::from(*code)),
            _ => Err(key
                .place
                .mistake(format!("{:?} is not a subfield code", key.value))
                .fix("write one letter or digit, as in a")),
        }
    }

    pub(super) fn with_subfields(
        &self,
        subfields: impl IntoIterator<Item = (char, String)>,
    ) -> OwnedField {
        let mut text = String::new();
        for (code, value) in subfields {
            match self.indicators {
                Some(_) => push_subfield(&mut text, code, &value),
                None => text.push_str(&value.replace(|c: char| c.is_ascii_control(), " ")),
            }
        }
        OwnedField { tag: self.tag, indicators: self.indicators, text }
    }

    /// Adds a field for each list of subfields, unless the record has it. Says whether any was new.
    pub fn add_to(&self, record: &mut MarcRecord, fields: Vec<Vec<(char, String)>>) -> bool {
        let added = fields.into_iter().map(|subfields| self.with_subfields(subfields)).collect();
        Changes { added, ..Changes::default() }.apply_to(record)
    }
}

pub(super) fn first_code(codes: u128) -> char {
    char::from(codes.trailing_zeros() as u8)
}

pub(super) fn push_subfield(text: &mut String, code: char, value: &str) {
    if !value.is_empty() {
        text.extend([SUBFIELD_MARK, code]);
        text.extend(value.chars().map(|c| if c.is_ascii_control() { ' ' } else { c }));
    }
}
