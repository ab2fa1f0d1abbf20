//! Normalizes indexed text and queries in the same way.

use unicode_normalization::UnicodeNormalization;

use super::variants::standard_form;
use crate::record::fold::fold;

pub const HYPHENS: [char; 6] = ['-', '\u{2010}', '\u{2011}', '\u{2012}', '\u{2013}', '\u{2212}'];

/// Folded, with a space between any two things that can be searched for.
///
/// In scripts that are written without spaces, or with endings joined on, each character is a token.
/// A word in them is then searched as a phrase, which finds it wherever it is.
pub fn tokenized(text: &str) -> String {
    let folded = if text.contains('&') { fold(&text.replace('&', " and ")) } else { fold(text) };
    if folded.is_ascii() {
        return folded;
    }
    let mut out = String::with_capacity(folded.len() * 2);
    for c in folded.chars().map(standard_form) {
        if is_own_token(c) { out.extend([' ', c, ' ']) } else { out.push(c) }
    }
    Vec::from_iter(out.split_ascii_whitespace()).join(" ")
}

fn is_own_token(c: char) -> bool {
    is_han(c)
        || matches!(c,
            '\u{E00}'..='\u{109F}' // Thai, Lao, Tibetan and Myanmar
            | '\u{1780}'..='\u{17FF}' // Khmer
            | '\u{2E80}'..='\u{33FF}' // Kana and bopomofo
            | '\u{AC00}'..='\u{D7AF}') // Hangul
}

pub fn is_han(c: char) -> bool {
    matches!(c, '\u{3400}'..='\u{9FFF}' | '\u{F900}'..='\u{FAFF}' | '\u{20000}'..='\u{3FFFF}')
}

/// The text [`tokenized`], and then the other ways to spell it: ü as ue, and e-mail as email.
///
/// They are added, and not folded into one form, which would make "poet" find "pot".
pub fn spellings(text: &str) -> Vec<String> {
    let mut spellings = vec![tokenized(text)];
    let spelled_out = with_umlauts_spelled_out(text);
    let solid = [Some(text), spelled_out.as_deref()].map(|text| without_hyphens(text?));
    for other in [spelled_out].into_iter().chain(solid).flatten() {
        let other = tokenized(&other);
        if !spellings.contains(&other) {
            spellings.push(other);
        }
    }
    spellings
}

/// As [`spellings`], with those that only a record needs. `language` is its MARC code.
pub fn indexed_spellings(text: &str, language: &str) -> Vec<String> {
    if !has_other_spellings(text) {
        return vec![fold(text)];
    }
    let mut spellings = spellings(text);
    // Folding joins "l'étranger" into one word, which "étranger" must find too.
    if text.contains(['\'', '’']) {
        spellings.push(tokenized(&text.replace(['\'', '’'], " ")));
    }
    if text.contains('&') {
        let words = [""].into_iter().chain(word_for_and(language));
        spellings.extend(words.map(|and| tokenized(&text.replace('&', &format!(" {and} ")))));
    }
    spellings
}

/// A quick test, which is false only if [`indexed_spellings`] would give one spelling.
pub fn has_other_spellings(text: &str) -> bool {
    let bytes = text.as_bytes();
    // Subject headings are full of dashes that stand between spaces.
    let may_matter =
        |at: usize| bytes[at] != b'-' || bytes.get(at + 1).is_some_and(u8::is_ascii_alphanumeric);
    !text.is_ascii() || memchr::memchr3_iter(b'-', b'\'', b'&', bytes).any(may_matter)
}

fn word_for_and(language: &str) -> Option<&'static str> {
    Some(match language {
        "ger" => "und",
        "fre" | "lat" => "et",
        "spa" => "y",
        "ita" | "por" => "e",
        "dut" => "en",
        "dan" | "nor" => "og",
        "swe" => "och",
        _ => return None,
    })
}

fn with_umlauts_spelled_out(text: &str) -> Option<String> {
    let is_affected = |c: char| "äöüåøÄÖÜÅØ\u{308}\u{30A}".contains(c);
    if text.is_ascii() || !text.chars().any(is_affected) {
        return None;
    }
    let mut out = String::with_capacity(text.len());
    for c in text.nfc() {
        match c {
            'ä' | 'Ä' => out.push_str("ae"),
            'ö' | 'Ö' | 'ø' | 'Ø' => out.push_str("oe"),
            'ü' | 'Ü' => out.push_str("ue"),
            'å' | 'Å' => out.push_str("aa"),
            _ => out.push(c),
        }
    }
    Some(out)
}

/// A hyphen between two digits stays, as 1914-1918 is no word.
fn without_hyphens(text: &str) -> Option<String> {
    let (mut out, mut copied) = (String::new(), 0);
    for (at, hyphen) in text.match_indices(HYPHENS) {
        let end = at + hyphen.len();
        let sides = text[..at].chars().next_back().zip(text[end..].chars().next());
        let is_in_word = |(a, b): (char, char)| {
            a.is_alphanumeric() && b.is_alphanumeric() && (a.is_alphabetic() || b.is_alphabetic())
        };
        if sides.is_some_and(is_in_word) {
            out.push_str(&text[copied..at]);
            copied = end;
        }
    }
    (copied > 0).then(|| out + &text[copied..])
}

/// Articles, initials and the like, which people add or leave out. `word` is [`tokenized`].
pub fn is_small_word(word: &str) -> bool {
    const SMALL_WORDS: &str = "the an and of by der die das ein eine und von le la les un une et \
                               de du des par el los las una por il lo di het een";
    (word.len() == 1 && word.as_bytes()[0].is_ascii_alphabetic())
        || SMALL_WORDS.split(' ').any(|small| small == word)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_is_in_normal_form() {
        let mut random = fastrand::Rng::with_seed(5);
        let letters = Vec::from_iter("aU9 -‐&'üÅ\u{308}運图図یى۴".chars());
        for _ in 0..3000 {
            let text = String::from_iter((0..7).map(|_| letters[random.usize(..letters.len())]));
            let spellings = indexed_spellings(&text, "ger");
            assert!(has_other_spellings(&text) || spellings == super::spellings(&text), "{text:?}");
            for spelling in spellings {
                assert_eq!(tokenized(&spelling), spelling, "{text:?}");
            }
        }
    }
}
