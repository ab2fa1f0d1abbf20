//! Counts a field's values in bounded memory.

use foldhash::{HashMap, HashSet};
use xxhash_rust::xxh3::xxh3_64;

use super::report::ValueCount;

const MAX_TEXT_BYTES: usize = 80;

/// Exact while the values fit. After that the rarer half is dropped whenever it is full, as in
/// lossy counting: a common value survives, and its count is never too high.
pub struct CommonValues {
    capacity: usize,
    entries: HashMap<u64, Entry>,
    /// The entries' texts, so that a new value needs no allocation.
    texts: String,
    /// The most that a dropped value can have been seen.
    floor: u32,
}

struct Entry {
    records: u32,
    /// The floor when it came in.
    missed: u32,
    last_record: u32,
    start: u32,
    length: u8,
    is_cut: bool,
}

impl Entry {
    fn text<'a>(&self, texts: &'a str) -> &'a str {
        &texts[self.start as usize..][..usize::from(self.length)]
    }
}

pub fn hash(value: &str) -> u64 {
    xxh3_64(value.as_bytes())
}

impl CommonValues {
    pub fn new(capacity: usize) -> Self {
        Self { capacity, entries: HashMap::default(), texts: String::new(), floor: 0 }
    }

    /// A value counts once for each record.
    pub fn add(&mut self, value: &str, record: u64) {
        let (hash, last_record) = (hash(value), record as u32);
        if let Some(entry) = self.entries.get_mut(&hash) {
            entry.records = entry.records.saturating_add((entry.last_record != last_record).into());
            entry.last_record = last_record;
            return;
        }
        if self.entries.len() >= self.capacity {
            self.drop_rarer_half();
        }
        let text = &value[..value.floor_char_boundary(MAX_TEXT_BYTES)];
        let entry = Entry {
            records: 1,
            missed: self.floor,
            last_record,
            start: self.texts.len() as u32,
            length: text.len() as u8,
            is_cut: text.len() < value.len(),
        };
        self.texts.push_str(text);
        self.entries.insert(hash, entry);
    }

    fn drop_rarer_half(&mut self) {
        let most = |entry: &Entry| entry.records.saturating_add(entry.missed);
        let mut counts = Vec::from_iter(self.entries.values().map(most));
        self.floor = *counts.select_nth_unstable(self.entries.len() / 2).1;
        let old = std::mem::replace(&mut self.texts, String::with_capacity(self.capacity * 16));
        // Filled anew, as removing entries would leave marks that slow every later search.
        let kept =
            Vec::from_iter(self.entries.drain().filter(|(_, entry)| most(entry) > self.floor));
        for (hash, entry) in kept {
            let start = self.texts.len() as u32;
            self.texts.push_str(entry.text(&old));
            self.entries.insert(hash, Entry { start, ..entry });
        }
    }

    /// The number of different values, unless there were too many to keep.
    pub fn distinct(&self) -> Option<usize> {
        (self.floor == 0).then_some(self.entries.len())
    }

    /// Once values have been dropped, only those are given that are sure to outnumber them all.
    pub fn commonest(&self, limit: usize) -> Vec<ValueCount> {
        let counted = self.entries.values().filter(|entry| entry.records > self.floor);
        let mut all = Vec::from_iter(counted.map(|entry| ValueCount {
            value: [entry.text(&self.texts), if entry.is_cut { "…" } else { "" }].concat(),
            records: entry.records.into(),
        }));
        all.sort_unstable_by(|a, b| b.records.cmp(&a.records).then_with(|| a.value.cmp(&b.value)));
        all.truncate(limit);
        all
    }
}

/// Finds values that came before.
#[derive(Default)]
pub struct SeenValues(HashSet<u64>);

impl SeenValues {
    /// Remembers a new value only while there is `room`, which several of these may share.
    pub fn is_repeat(&mut self, value: &str, room: &mut usize) -> bool {
        if *room == 0 {
            return self.0.contains(&hash(value));
        }
        let is_new = self.0.insert(hash(value));
        *room -= usize::from(is_new);
        !is_new
    }

    pub fn remembered(&self) -> usize {
        self.0.len()
    }
}
