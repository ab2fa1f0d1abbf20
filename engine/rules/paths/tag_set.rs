//! A set of MARC tags, as a sparse bit set.

use crate::record::Tag;

pub const LEADER: Tag = Tag::of(b"LDR");
pub const ORIGINAL_SCRIPT: Tag = Tag::of(b"880");
pub const SLOTS: usize = 1024;

/// A tag's number. The leader has a slot to itself, and other lettered tags share one.
pub fn slot(tag: Tag) -> usize {
    match tag.bytes().map(|byte| usize::from(byte.wrapping_sub(b'0'))) {
        [a @ 0..10, b @ 0..10, c @ 0..10] => a * 100 + b * 10 + c,
        _ if tag == LEADER => 1000,
        _ => 1001,
    }
}

/// One bit for each [`slot`]. Only the non-zero 64-bit words are kept, with their indexes.
#[derive(Clone, Default)]
pub struct TagSet(pub(super) Vec<(usize, u64)>);

impl TagSet {
    pub fn all() -> Self {
        Self((0..SLOTS / 64).map(|word| (word, u64::MAX)).collect())
    }

    pub fn insert(&mut self, tag: Tag) {
        self.add(slot(tag) / 64, 1 << (slot(tag) % 64));
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn extend(&mut self, other: &Self) {
        other.0.iter().for_each(|&(word, bits)| self.add(word, bits));
    }

    fn add(&mut self, word: usize, bits: u64) {
        match self.0.iter_mut().find(|(known, _)| *known == word) {
            Some((_, known)) => *known |= bits,
            None => self.0.push((word, bits)),
        }
    }
}
