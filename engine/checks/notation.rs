//! How a table of checks writes codes, tags and positions.

use std::ops::Range;

use crate::{
    model::{Located, Mistake, Place},
    record::Tag,
};

/// A set of ASCII characters.
#[derive(Clone, Copy, Default)]
pub struct Codes(u128);

impl Codes {
    /// Reads `#a-d|`, where `#` is a blank. Spaces and commas only set codes apart.
    pub fn parse(text: &Located<String>) -> Result<Self, Mistake> {
        let wrong = |cause: String| text.place.mistake(cause).fix("write codes such as \"#a-d01\"");
        if let Some(other) = text.chars().find(|c| !c.is_ascii()) {
            return Err(wrong(format!("{other:?} can't be a code")));
        }
        let (mut codes, mut rest) = (0_u128, text.as_bytes());
        loop {
            match rest {
                [] => return Ok(Self(codes)),
                [first, b'-', last, after @ ..] if first.is_ascii_alphanumeric() => {
                    if first > last || first.is_ascii_digit() != last.is_ascii_digit() {
                        let [first, last] = [*first, *last].map(char::from);
                        return Err(wrong(format!("{first}-{last} is not a range")));
                    }
                    (*first..=*last).for_each(|code| codes |= 1_u128 << code);
                    rest = after;
                }
                [code, after @ ..] => {
                    codes |= match code {
                        b' ' | b',' | b'$' if !text.trim().is_empty() => 0,
                        b'#' | b'\\' | b'_' => 1 << b' ',
                        code => 1_u128 << *code,
                    };
                    rest = after;
                }
            }
        }
    }

    pub fn has(self, code: u8) -> bool {
        code < 128 && (self.0 >> code) & 1 == 1
    }

    pub fn add(&mut self, code: u8) {
        self.0 |= 1 << (code & 127);
    }

    pub fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn iter(self) -> impl Iterator<Item = char> {
        (0..128).filter(move |code| self.has(*code)).map(char::from)
    }
}

pub fn tag(text: &str, place: &Place) -> Result<Tag, Mistake> {
    let tag = Tag::parse(text.trim().to_ascii_uppercase().as_bytes());
    tag.filter(|tag| tag.bytes().iter().all(u8::is_ascii_alphanumeric)).ok_or_else(|| {
        place.mistake(format!("{text:?} is not a tag")).fix("write three characters, as in 020")
    })
}

/// A tag in which `X` stands for any character, as in `1XX`.
#[derive(Clone, Copy)]
pub struct TagPattern(pub Tag);

impl TagPattern {
    pub fn list(texts: &[Located<String>]) -> Result<Vec<Self>, Mistake> {
        texts.iter().map(|text| tag(text, &text.place).map(Self)).collect()
    }

    pub fn fits(self, tag: Tag) -> bool {
        let mut pairs = self.0.bytes().into_iter().zip(tag.bytes());
        pairs.all(|(wanted, found)| wanted == b'X' || wanted == found)
    }
}

/// Reads `06` or `35-37`.
pub fn positions(text: &str, place: &Place) -> Result<Range<usize>, Mistake> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    match [first, last].map(|number| number.trim().parse::<u8>().map(usize::from)) {
        [Ok(first), Ok(last)] if first <= last => Ok(first..last + 1),
        _ => Err(place
            .mistake(format!("{text:?} is not a position"))
            .fix("write one such as 06, or a range such as 35-37")),
    }
}
