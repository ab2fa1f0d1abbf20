//! The values computed for one record: a stack kept in one string, so that a value needs no
//! allocation.

use std::ops::Range;

use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};

/// Up to this many values, comparing each with all the others is quicker than hashing.
const LINEAR_SEARCH_LIMIT: usize = 24;

/// MARC's marks around an initial article, in both their old and their present codes.
pub const NONSORT_MARKS: [char; 4] = ['\u{88}', '\u{89}', '\u{98}', '\u{9C}'];

#[derive(Default)]
pub struct Values {
    text: String,
    spans: Vec<Range<usize>>,
    /// Values that start before here in the text are finished already.
    finished: usize,
}

impl Values {
    pub fn with_capacity(values: usize, bytes: usize) -> Self {
        Self { text: String::with_capacity(bytes), spans: Vec::with_capacity(values), finished: 0 }
    }

    pub fn len(&self) -> usize {
        self.spans.len()
    }

    pub fn bytes(&self) -> usize {
        self.spans.iter().map(|span| span.len() + 1).sum()
    }

    pub fn push(&mut self, value: &str) {
        let start = self.text.len();
        self.text.push_str(value);
        self.spans.push(start..self.text.len());
    }

    /// Pushes finished values again, without copying their text.
    pub fn repeat(&mut self, positions: Range<usize>) {
        self.spans.extend_from_within(positions);
    }

    pub fn get(&self, position: usize) -> &str {
        &self.text[self.spans[position].clone()]
    }

    pub fn range(&self, range: Range<usize>) -> impl Iterator<Item = &str> {
        self.spans[range].iter().map(|span| &self.text[span.clone()])
    }

    pub fn since(&self, mark: usize) -> impl Iterator<Item = &str> {
        self.range(mark..self.len())
    }

    /// Drops the values from `mark` on. Their text stays until the record is done.
    pub fn truncate(&mut self, mark: usize) {
        self.spans.truncate(mark);
    }

    pub fn remove(&mut self, range: Range<usize>) {
        self.spans.drain(range);
    }

    /// Cleans the values from `mark` on: trims them, converts them to NFC, and drops empty and
    /// repeated ones.
    pub fn finish(&mut self, mark: usize) {
        if mark == self.len() {
            return;
        }
        let is_ascii = self.text.as_bytes()[self.finished..].is_ascii();
        for position in mark..self.len() {
            if self.spans[position].start >= self.finished {
                self.clean(position, is_ascii);
            }
        }
        self.finished = self.text.len();
        if self.len() - mark == 1 && !self.spans[mark].is_empty() {
            return;
        }
        let (text, spans) = (&self.text, &mut self.spans);
        let mut seen = (spans.len() - mark > LINEAR_SEARCH_LIMIT).then(foldhash::HashSet::default);
        let mut kept = mark;
        for position in mark..spans.len() {
            let value = &text.as_bytes()[spans[position].clone()];
            let is_new = match &mut seen {
                Some(seen) => seen.insert(value),
                None => !spans[mark..kept].iter().any(|old| &text.as_bytes()[old.clone()] == value),
            };
            if is_new && !value.is_empty() {
                spans.swap(kept, position);
                kept += 1;
            }
        }
        spans.truncate(kept);
    }

    fn clean(&mut self, position: usize, is_all_ascii: bool) {
        let value = self.get(position);
        let is_ascii = is_all_ascii || value.is_ascii();
        if is_ascii && value.trim_ascii().len() == value.len() {
            return;
        }
        let is_clean = is_ascii
            || (!value.contains(NONSORT_MARKS) && is_nfc_quick(value.chars()) == IsNormalized::Yes);
        if is_clean {
            let rest = value.trim_start();
            let start = self.spans[position].start + value.len() - rest.len();
            self.spans[position] = start..start + rest.trim_end().len();
        } else {
            let composed: String =
                value.chars().filter(|c| !NONSORT_MARKS.contains(c)).nfc().collect();
            self.push(composed.trim());
            self.spans.swap_remove(position);
        }
    }
}
