//! Brings a record's text and a searcher's to the same spelling.

use crate::record::{fold::fold, identifiers};

/// Folded, with a space between any two things that can be searched for.
///
/// In scripts that are written without spaces, or with endings joined on, each sign stands alone.
/// A word in them is then sought as a phrase, which finds it wherever it is.
pub fn spaced(text: &str) -> String {
    let folded = fold(text);
    if folded.is_ascii() {
        return folded;
    }
    let mut out = String::with_capacity(folded.len() * 2);
    for c in folded.chars() {
        if stands_alone(c) { out.extend([' ', c, ' ']) } else { out.push(c) }
    }
    Vec::from_iter(out.split_ascii_whitespace()).join(" ")
}

fn stands_alone(c: char) -> bool {
    matches!(c,
        '\u{E00}'..='\u{109F}' // Thai, Lao, Tibetan and Myanmar
        | '\u{1780}'..='\u{17FF}' // Khmer
        | '\u{2E80}'..='\u{9FFF}' // Han, kana and bopomofo
        | '\u{AC00}'..='\u{D7AF}' // Hangul
        | '\u{F900}'..='\u{FAFF}'
        | '\u{20000}'..='\u{3FFFF}')
}

/// What a record may be asked for by, besides its words.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString, strum::VariantArray,
)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Number {
    Isbn,
    Issn,
    Lccn,
    Oclc,
    Doi,
    Id,
    Year,
}

impl Number {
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

/// The key of a title proper, which lifts a title that is typed whole above those that contain it.
pub fn whole_title(title: &str) -> String {
    format!("title {}", fold(title.split(" : ").next().unwrap_or(title)))
}
