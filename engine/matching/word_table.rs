//! A profile's word lists, with a prefilter, because most words that are looked up are not in them.

use foldhash::HashMap;

#[derive(Debug)]
pub(super) struct WordTable {
    /// Each word, with what it becomes.
    words: HashMap<String, String>,
    /// For a pair of first and last bytes, the lengths that words have, as bits.
    lengths: Vec<u16>,
}

impl WordTable {
    pub fn is_empty(&self) -> bool {
        self.words.is_empty()
    }

    pub fn get(&self, word: &str) -> Option<&str> {
        let (slot, bit) = prefilter_slot(word);
        (self.lengths.get(slot)? & bit != 0).then(|| self.words.get(word))?.map(String::as_str)
    }

    pub fn has(&self, word: &str) -> bool {
        self.get(word).is_some()
    }
}

impl FromIterator<(String, String)> for WordTable {
    fn from_iter<I: IntoIterator<Item = (String, String)>>(words: I) -> Self {
        let words: HashMap<String, String> = words.into_iter().collect();
        let mut lengths = vec![0; if words.is_empty() { 0 } else { 32 * 32 }];
        for (slot, bit) in words.keys().map(|word| prefilter_slot(word)) {
            lengths[slot] |= bit;
        }
        Self { words, lengths }
    }
}

fn prefilter_slot(word: &str) -> (usize, u16) {
    let end = |byte: Option<u8>| usize::from(byte.unwrap_or(0) % 32);
    (end(word.bytes().next()) * 32 + end(word.bytes().next_back()), 1 << (word.len() % 16))
}
