//! Word stems. All but English are marked, so that one language's rules don't match another's.

use std::cell::RefCell;

use foldhash::HashMap;
use frostem::{Algorithm, Stemmer};

const LANGUAGES: [(&str, Algorithm); 9] = [
    ("ara", Algorithm::Arabic),
    ("dut", Algorithm::Dutch),
    ("fre", Algorithm::French),
    ("ger", Algorithm::German),
    ("ita", Algorithm::Italian),
    ("por", Algorithm::Portuguese),
    ("rus", Algorithm::Russian),
    ("spa", Algorithm::Spanish),
    ("swe", Algorithm::Swedish),
];
const MAX_WORD_BYTES: usize = 80;

/// Bounds the memory that remembered stems take.
const WORDS_REMEMBERED: usize = 50_000;

thread_local! {
    /// Stemming is slow, and most words of a catalog are among a few thousand.
    static ENGLISH_STEMS: RefCell<HashMap<Box<str>, Box<str>>> = RefCell::default();
}

/// Appends the stems of a record's word, each with a space. English is always among them, as
/// subjects are often English in any record. Where the word `is_indexed` beside them, it stands for
/// an English stem that is the same, as half of them are.
pub fn add_indexed_stems(word: &str, is_indexed: bool, language: &str, out: &mut String) {
    let mut add = |stem: &str| {
        let is_needless = stem.is_empty() || (is_indexed && stem == word);
        if !is_needless {
            out.extend([stem, " "]);
        }
    };
    ENGLISH_STEMS.with_borrow_mut(|known| match known.get(word) {
        Some(stem) => add(stem),
        None => {
            let stem = english_stem(word).unwrap_or_default();
            add(&stem);
            if known.len() >= WORDS_REMEMBERED {
                known.clear();
            }
            known.extend((word.len() <= MAX_WORD_BYTES).then(|| (word.into(), stem.into())));
        }
    });
    if language != "eng" {
        marked_stems(word, |code| code == language).for_each(|stem| add(&stem));
    }
}

/// What a searcher's word may be indexed as. Its language is not known.
pub fn possible_stems(word: &str) -> impl Iterator<Item = Stem> {
    let english = english_stem(word).map(|text| {
        let is_word = english_stem(&text).as_ref() == Some(&text);
        Stem { text, is_word }
    });
    english
        .into_iter()
        .chain(marked_stems(word, |_| true).map(|text| Stem { text, is_word: false }))
}

pub struct Stem {
    pub text: String,
    /// It is also a word with this stem, which is indexed only as a word.
    pub is_word: bool,
}

fn has_stem(word: &str) -> bool {
    word.len() <= MAX_WORD_BYTES
        && word.chars().count() > 2
        && word.chars().all(char::is_alphabetic)
}

fn english_stem(word: &str) -> Option<String> {
    has_stem(word).then(|| Stemmer::new(Algorithm::English).stem(word).into_owned())
}

fn marked_stems(word: &str, is_used: impl Fn(&str) -> bool) -> impl Iterator<Item = String> {
    let used = LANGUAGES.iter().filter(move |(code, _)| is_used(code) && has_stem(word));
    used.map(move |(code, algorithm)| [code, ":", &*Stemmer::new(*algorithm).stem(word)].concat())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_finds_exactly_those_with_its_english_stem() {
        // The stem of "agreed" has another stem of its own, and that of "uses" is itself a word.
        let words = "river rivers agree agreed agre agr use uses using us dying die news new 1990s";
        for (typed, held) in words.split(' ').flat_map(|a| words.split(' ').map(move |b| (a, b))) {
            for is_indexed in [true, false] {
                let mut stems = String::new();
                add_indexed_stems(held, is_indexed, "eng", &mut stems);
                let is_found = possible_stems(typed).any(|Stem { text, is_word }| {
                    stems.split(' ').any(|stem| stem == text)
                        || (is_word && is_indexed && text == held)
                });
                let is_same = english_stem(typed).is_some_and(|it| english_stem(held) == Some(it));
                assert_eq!(is_found, is_same, "{typed} and {held}");
            }
        }
    }
}
