//! Paths in PICA's notation: `021A$a`, `021A.a`, `028C/01$a`, `028C/*`, `04..`, `002@$0/0`.

use std::ops::RangeInclusive;

use super::marc::{Codes, Part, Positions, read_codes};
use crate::record::PicaField;

const ANY_OCCURRENCE: RangeInclusive<u16> = 0..=u16::MAX;

pub struct PicaPath {
    /// `None` stands for any character.
    pattern: [Option<u8>; 4],
    occurrences: RangeInclusive<u16>,
    pub part: Part,
}

impl PicaPath {
    pub fn parse(text: &str) -> Result<Self, &'static str> {
        const HOW: &str = "a PICA path starts with a tag of four characters, as in 021A$a or \
                           028C/01$a; for a fixed text, write {value: …}";
        let (tag, rest) = text.split_at_checked(4).ok_or(HOW)?;
        let tag: [u8; 4] = tag.to_ascii_uppercase().as_bytes().try_into().map_err(|_| HOW)?;
        let is_digit = |byte: &u8| matches!(byte, b'0'..=b'9' | b'.');
        if !tag[..3].iter().all(is_digit) || !matches!(tag[3], b'@'..=b'Z' | b'.') {
            return Err(HOW);
        }
        let (occurrences, rest) = match rest.strip_prefix('/') {
            Some(rest) => {
                let (range, rest) = rest.split_at(rest.find(['$', '.']).unwrap_or(rest.len()));
                (read_occurrences(range.trim())?, rest)
            }
            // On level 2 the occurrence only numbers the copy. Elsewhere it is part of the field's name.
            None if matches!(tag[0], b'2' | b'.') => (ANY_OCCURRENCE, rest),
            None => (0..=0, rest),
        };
        let part = match rest.trim() {
            "" => Part::Subfields(Codes::MAX, None),
            rest => read_subfields(rest.strip_prefix('.').unwrap_or(rest))?,
        };
        Ok(Self { pattern: tag.map(|byte| (byte != b'.').then_some(byte)), occurrences, part })
    }

    /// A path that has no tag, and so reads the current field.
    pub fn parse_part(text: &str) -> Option<Result<Part, &'static str>> {
        match text {
            "." => Some(Ok(Part::Subfields(Codes::MAX, None))),
            _ if text.eq_ignore_ascii_case("tag") => Some(Ok(Part::Tag)),
            _ => text.starts_with('$').then(|| read_subfields(text)),
        }
    }

    pub fn matches(&self, field: &PicaField) -> bool {
        let mut pairs = self.pattern.iter().zip(field.tag.as_str().bytes());
        self.occurrences.contains(&field.occurrence)
            && pairs.all(|(wanted, byte)| wanted.is_none_or(|wanted| wanted == byte))
    }
}

fn read_occurrences(text: &str) -> Result<RangeInclusive<u16>, &'static str> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    match (first.parse(), last.parse()) {
        _ if text == "*" => Ok(ANY_OCCURRENCE),
        (Ok(first), Ok(last)) if first <= last => Ok(first..=last),
        _ => Err("write occurrences as in 028C/01, 028C/01-09 or 028C/*"),
    }
}

fn read_subfields(text: &str) -> Result<Part, &'static str> {
    Ok(match text.split_once('/') {
        Some((codes, at)) => Part::Subfields(read_codes(codes)?, Some(Positions::parse(at)?)),
        None => Part::Subfields(read_codes(text)?, None),
    })
}
