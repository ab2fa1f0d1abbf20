//! The folded texts and numbers that a profile reads from one record.

use std::{ops::Range, sync::OnceLock};

use xxhash_rust::xxh3::xxh3_64;

use super::families::{Families, FamilyKey};

/// A value's position in its profile.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct ValueId(pub usize);

/// A bit for each value. In a long profile, several share one.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct ValueSet(u128);

impl FromIterator<ValueId> for ValueSet {
    fn from_iter<I: IntoIterator<Item = ValueId>>(values: I) -> Self {
        Self(values.into_iter().fold(0, |bits, value| bits | 1 << (value.0 % 128)))
    }
}

/// One of a value's texts.
#[derive(Clone, Copy, Debug)]
pub(super) struct Item {
    start: u32,
    end: u32,
    /// Of the text without its spaces, since cataloguers divide words and numbers differently.
    pub hash: u64,
}

#[derive(Clone, Debug, Default)]
pub struct Values {
    text: String,
    items: Vec<Item>,
    /// Where each value's items end.
    ends: Vec<u32>,
    /// Those that have any.
    filled: ValueSet,
    /// Whether a rule keeps the record out of dedup, or of works.
    pub(super) is_excluded: [bool; 2],
    /// What to look up in the key index, to learn the record's `families`.
    pub family_keys: Vec<FamilyKey>,
    /// The families of look-alikes that the record is in. None, until the key index has been asked.
    pub families: Families,
    /// These values and the rest, which only a pair that may still match needs.
    pub(super) completed: OnceLock<Box<Values>>,
}

impl Values {
    /// No values yet, but ready to be given this record's items.
    pub(super) fn without_items(&self) -> Self {
        Self { text: self.text.clone(), families: self.families, ..Self::default() }
    }

    pub(super) fn clear(&mut self) {
        self.text.clear();
        self.items.clear();
        self.ends.clear();
        self.filled = ValueSet::default();
    }

    /// False only if one of them is empty.
    pub(super) fn has_all(&self, values: ValueSet) -> bool {
        self.filled.0 & values.0 == values.0
    }

    pub(super) fn items(&self, value: ValueId) -> &[Item] {
        &self.items[self.range(value)]
    }

    pub(super) fn text(&self, item: &Item) -> &str {
        &self.text[item.start as usize..item.end as usize]
    }

    pub(super) fn texts(&self, value: ValueId) -> impl Iterator<Item = &str> + Clone {
        self.items(value).iter().map(|item| self.text(item))
    }

    fn range(&self, ValueId(at): ValueId) -> Range<usize> {
        at.checked_sub(1).map_or(0, |before| self.ends[before] as usize)..self.ends[at] as usize
    }

    /// The items of the value that is being read.
    pub(super) fn open_items(&self) -> &[Item] {
        &self.items[self.ends.last().map_or(0, |&end| end as usize)..]
    }

    /// Adds a text to the value that is being read, unless it is empty or there already.
    pub(super) fn push(&mut self, text: &str, spaceless: &mut Vec<u8>) {
        if text.is_empty() {
            return;
        }
        spaceless.resize(spaceless.len().max(text.len()), 0);
        let mut length = 0;
        for byte in text.bytes() {
            spaceless[length] = byte;
            length += usize::from(byte != b' ');
        }
        let (start, end) = (self.text.len() as u32, (self.text.len() + text.len()) as u32);
        self.text.push_str(text);
        self.push_item(Item { start, end, hash: xxh3_64(&spaceless[..length]) });
    }

    /// Adds an earlier value's text as it is.
    pub(super) fn push_item(&mut self, item: Item) {
        if self.open_items().iter().all(|other| other.hash != item.hash) {
            self.items.push(item);
            self.filled.0 |= ValueSet::from_iter([ValueId(self.ends.len())]).0;
        }
    }

    pub(super) fn end_value(&mut self) {
        self.ends.push(self.items.len() as u32);
    }
}
