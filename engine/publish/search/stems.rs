//! Word stems. Each is marked with its language, so that one language's rules don't match another's.

use std::cell::RefCell;

use foldhash::HashMap;
use frostem::{Algorithm, Stemmer};

const LANGUAGES: [(&str, Algorithm); 10] = [
    ("eng", Algorithm::English),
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
/// subjects are often English in any record.
pub fn add_indexed_stems(word: &str, language: &str, out: &mut String) {
    let spaced = |stem: String| stem + " ";
    ENGLISH_STEMS.with_borrow_mut(|known| match known.get(word) {
        Some(stem) => out.push_str(stem),
        None => {
            let stem = String::from_iter(stems(word, |code| code == "eng").map(spaced));
            out.push_str(&stem);
            if known.len() >= WORDS_REMEMBERED {
                known.clear();
            }
            known.extend((word.len() <= MAX_WORD_BYTES).then(|| (word.into(), stem.into())));
        }
    });
    if language != "eng" {
        out.extend(stems(word, |code| code == language).map(spaced));
    }
}

/// For a searcher's word, whose language is not known.
pub fn possible_stems(word: &str) -> impl Iterator<Item = String> {
    stems(word, |_| true)
}

fn stems(word: &str, is_used: impl Fn(&str) -> bool) -> impl Iterator<Item = String> {
    let is_word = word.len() <= MAX_WORD_BYTES
        && word.chars().count() > 2
        && word.chars().all(char::is_alphabetic);
    let used = LANGUAGES.iter().filter(move |(code, _)| is_word && is_used(code));
    used.map(move |(code, algorithm)| [code, ":", &*Stemmer::new(*algorithm).stem(word)].concat())
}
