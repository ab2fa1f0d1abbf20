//! Word stems. Each is marked with its language, so that one language's rules don't match another's.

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

/// For a record's word. English is always among them, as subjects are often English in any record.
pub fn indexed_stems<'a>(word: &'a str, language: &'a str) -> impl Iterator<Item = String> + 'a {
    stems(word, move |code| code == "eng" || code == language)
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
