//! A record with many items, held so that an update of a few needn't touch the rest.

use foldhash::{HashMap, HashSet};

use super::Items;
use crate::record::{Field, MarcRecord, Tag};

#[derive(Clone, PartialEq, Eq, Hash)]
enum Key {
    Item(String),
    Holdings(String),
}

struct OwnedField {
    tag: Tag,
    indicators: Option<[u8; 2]>,
    text: String,
}

impl From<Field<'_>> for OwnedField {
    fn from(Field { tag, indicators, text }: Field) -> Self {
        Self { tag, indicators, text: text.into() }
    }
}

pub struct ItemTable {
    /// The fields that are neither items nor holdings.
    bib: MarcRecord,
    /// The others, in order. Holdings that replace stored ones all go into the first one's row.
    rows: Vec<Vec<OwnedField>>,
    rows_by_key: HashMap<Key, Vec<usize>>,
}

impl ItemTable {
    /// Whether a record is large enough to be worth a table.
    pub fn suits(record: &MarcRecord) -> bool {
        record.fields().len() > 100
    }

    pub fn new(items: &Items, record: &MarcRecord) -> Self {
        let (mut rows, mut rows_by_key) = (Vec::new(), HashMap::<_, Vec<_>>::default());
        for field in record.fields().filter(|field| items.is_copy(*field)) {
            if let Some(key) = key(items, field) {
                let own = rows_by_key.entry(key).or_default();
                // An update replaces only the first of the items that share a key.
                if own.is_empty() || field.tag != items.tag {
                    own.push(rows.len());
                }
            }
            rows.push(vec![field.into()]);
        }
        Self { bib: bib_of(items, record), rows, rows_by_key }
    }

    /// The record with only those items and holdings that an update has too.
    pub fn part_for(&self, items: &Items, update: &MarcRecord) -> MarcRecord {
        let keys = update.fields().filter_map(|field| key(items, field));
        let keys = HashSet::from_iter(keys);
        let rows = keys.iter().filter_map(|key| self.rows_by_key.get(key));
        let mut rows = Vec::from_iter(rows.flatten().copied());
        rows.sort_unstable();
        self.with_rows(rows)
    }

    /// Takes in the result of merging an update with its part.
    pub fn absorb(&mut self, items: &Items, merged: &MarcRecord) {
        self.bib = bib_of(items, merged);
        let mut replaced = HashSet::default();
        for field in merged.fields() {
            let Some(key) = key(items, field) else { continue };
            let own = self.rows_by_key.entry(key.clone()).or_insert_with(|| {
                self.rows.push(Vec::new());
                vec![self.rows.len() - 1]
            });
            if replaced.insert(key) {
                own.iter().for_each(|row| self.rows[*row].clear());
                own.truncate(1);
            }
            self.rows[own[0]].push(field.into());
        }
    }

    pub fn whole(&self) -> MarcRecord {
        self.with_rows(0..self.rows.len())
    }

    fn with_rows(&self, rows: impl IntoIterator<Item = usize>) -> MarcRecord {
        let mut record = self.bib.clone();
        for OwnedField { tag, indicators, text } in rows.into_iter().flat_map(|at| &self.rows[at]) {
            record.push(Field { tag: *tag, indicators: *indicators, text });
        }
        record
    }
}

fn key(items: &Items, field: Field) -> Option<Key> {
    match field.tag == items.tag {
        true => items.key_of(field).map(Key::Item),
        false => items.holdings_id(field).map(Key::Holdings),
    }
}

fn bib_of(items: &Items, record: &MarcRecord) -> MarcRecord {
    let mut bib = MarcRecord::new(record.leader().as_bytes());
    record.fields().filter(|field| !items.is_copy(*field)).for_each(|field| bib.push(field));
    bib
}
