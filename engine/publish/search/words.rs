//! Normalizes indexed text and queries in the same way.

use crate::record::{fold::fold, identifiers};

/// Folded, with a space between any two things that can be searched for.
///
/// In scripts that are written without spaces, or with endings joined on, each character is a token.
/// A word in them is then searched as a phrase, which finds it wherever it is.
pub fn tokenized(text: &str) -> String {
    let folded = fold(text);
    if folded.is_ascii() {
        return folded;
    }
    let mut out = String::with_capacity(folded.len() * 2);
    for c in folded.chars() {
        if is_own_token(c) { out.extend([' ', c, ' ']) } else { out.push(c) }
    }
    Vec::from_iter(out.split_ascii_whitespace()).join(" ")
}

fn is_own_token(c: char) -> bool {
    matches!(c,
        '\u{E00}'..='\u{109F}' // Thai, Lao, Tibetan and Myanmar
        | '\u{1780}'..='\u{17FF}' // Khmer
        | '\u{2E80}'..='\u{9FFF}' // Han, kana and bopomofo
        | '\u{AC00}'..='\u{D7AF}' // Hangul
        | '\u{F900}'..='\u{FAFF}'
        | '\u{20000}'..='\u{3FFFF}')
}

/// The identifiers, and the year, that a record can be searched by.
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
            Self::Issn | Self::Year => None,
        };
        format!(
            "{self} {}",
            standard.unwrap_or_else(|| text.replace(|c: char| !c.is_alphanumeric(), ""))
        )
    }
}

/// The key of a title proper, which ranks an exact match above titles that only contain it.
pub fn title_key(title: &str) -> String {
    format!("title {}", fold(title.split(" : ").next().unwrap_or(title)))
}
