//! A MARC record's fields by tag, split into subfields once for all the rules that read them.

use std::ops::Range;

use super::{
    marc::{Codes, MarcPath, MarcPaths, Occurrence, Part, Script, code_bit},
    tag_set::{LEADER, ORIGINAL_SCRIPT, SLOTS, TagSet, slot},
};
use crate::record::{Field, MarcRecord, SUBFIELD_MARK, Tag};

const NONE: u32 = u32::MAX;
/// In a set of positions, it stands for all later ones too.
const LAST_BIT: usize = 127;

/// A 128-bit Bloom filter of tags. A rule is skipped if its filter shares no bit with the record's.
#[derive(Clone, Copy, Default)]
pub struct TagFilter(u128);

impl TagFilter {
    /// Every record has this bit, so a rule with it always runs.
    pub const ALWAYS: Self = Self(1 << 127);

    fn of(tag: Tag) -> Self {
        Self(1 << (slot(tag) % 127))
    }

    pub fn of_paths(paths: &MarcPaths) -> Self {
        paths.paths.iter().flat_map(MarcPath::tags).map(Self::of).fold(Self::default(), Self::with)
    }

    pub fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

pub struct IndexedField<'a> {
    /// An 880 has the linked field's tag here when it is read through that tag.
    pub field: Field<'a>,
    /// Among the record's fields. The leader has none.
    pub position: Option<usize>,
    pub codes: Codes,
    subfields: Range<usize>,
    /// The next field in the same slot.
    next: u32,
    /// A bit for its own position and for each later one in its slot.
    of_same_slot: u128,
}

pub struct MarcIndex<'a> {
    fields: Vec<IndexedField<'a>>,
    linked: Vec<IndexedField<'a>>,
    subfields: Vec<(u8, &'a str)>,
    present: [u64; SLOTS / 64],
    first: [u32; SLOTS],
    pub tag_filter: TagFilter,
}

impl<'a> MarcIndex<'a> {
    pub fn new(record: &'a MarcRecord, wanted: &TagSet) -> Self {
        let mut is_wanted = [0; SLOTS / 64];
        wanted.0.iter().for_each(|&(word, bits)| is_wanted[word] = bits);
        let count = record.fields().len() + 1;
        let mut index = Self {
            fields: Vec::with_capacity(count),
            linked: Vec::new(),
            subfields: Vec::with_capacity(count * 4),
            present: [0; SLOTS / 64],
            first: [NONE; SLOTS],
            tag_filter: TagFilter::ALWAYS,
        };
        let leader = Field { tag: LEADER, indicators: None, text: record.leader() };
        for (number, field) in std::iter::once(leader).chain(record.fields()).enumerate() {
            let slot = slot(field.tag);
            if is_wanted[slot / 64] & (1 << (slot % 64)) != 0 {
                index.add(field, number.checked_sub(1));
            }
        }
        for position in (0..index.fields.len()).rev() {
            let slot = slot(index.fields[position].field.tag);
            let next = std::mem::replace(&mut index.first[slot], position as u32);
            let later = index.fields.get(next as usize).map_or(0, |next| next.of_same_slot);
            let indexed = &mut index.fields[position];
            (indexed.next, indexed.of_same_slot) = (next, later | 1 << position.min(LAST_BIT));
            index.present[slot / 64] |= 1 << (slot % 64);
        }
        index
    }

    fn add(&mut self, field: Field<'a>, position: Option<usize>) {
        let (first, mut codes) = (self.subfields.len(), 0);
        let text = field.text;
        let mut marks = memchr::memchr_iter(SUBFIELD_MARK as u8, text.as_bytes()).peekable();
        while let Some(mark) = marks.next() {
            let end = marks.peek().copied().unwrap_or(text.len());
            // A code outside ASCII leaves no character boundary here, and no path can name it.
            if let Some(value) = text.get(mark + 2..end) {
                let code = text.as_bytes()[mark + 1];
                codes |= code_bit(code);
                self.subfields.push((code, value));
            }
        }
        let subfields = first..self.subfields.len();
        self.tag_filter = self.tag_filter.with(TagFilter::of(field.tag));
        if field.tag == ORIGINAL_SCRIPT
            && let Some(tag) =
                field.subfield('6').and_then(|link| Tag::parse(link.trim().as_bytes().get(..3)?))
        {
            let field = Field { tag, ..field };
            self.tag_filter = self.tag_filter.with(TagFilter::of(tag));
            self.linked.push(IndexedField {
                field,
                position,
                codes,
                subfields: subfields.clone(),
                next: NONE,
                of_same_slot: 0,
            });
        }
        self.fields.push(IndexedField {
            field,
            position,
            codes,
            subfields,
            next: NONE,
            of_same_slot: 0,
        });
    }

    /// The wanted fields, in the record's order.
    pub fn fields(&self) -> &[IndexedField<'a>] {
        &self.fields
    }

    pub fn subfields(&self, field: &IndexedField<'a>) -> &[(u8, &'a str)] {
        &self.subfields[field.subfields.clone()]
    }

    pub fn tagged(&self, tag: Tag) -> impl Iterator<Item = &Field<'a>> {
        let first = self.fields.get(self.first[slot(tag)] as usize);
        let in_slot =
            std::iter::successors(first, |indexed| self.fields.get(indexed.next as usize));
        in_slot.map(|indexed| &indexed.field).filter(move |field| field.tag == tag)
    }

    #[inline]
    pub fn may_have(&self, paths: &MarcPaths) -> bool {
        paths.tags.0.iter().any(|&(word, bits)| self.present[word] & bits != 0)
            || (paths.script.is_some() && !self.linked.is_empty())
    }

    /// Visits each field that a path matches, in the record's order, with the part to read.
    pub fn visit<'s>(
        &'s self,
        paths: &MarcPaths,
        mut visit: impl FnMut(&'s IndexedField<'a>, Part),
    ) {
        let mut offer = |field: &'s IndexedField<'a>, among: &'s [IndexedField<'a>]| {
            for path in &paths.paths {
                if path.matches(field.field.tag)
                    && (path.occurrence.is_none() || is_occurrence(path, field, among))
                {
                    visit(field, path.part);
                }
            }
        };
        if matches!(paths.script, Some(Script::Before | Script::Only)) {
            self.linked.iter().for_each(|field| offer(field, &self.linked));
        }
        if paths.script == Some(Script::Only) {
            return;
        }
        let mut positions = 0_u128;
        for &(word, bits) in &paths.tags.0 {
            let mut bits = self.present[word] & bits;
            while bits != 0 {
                let first = self.first[word * 64 + bits.trailing_zeros() as usize];
                positions |= self.fields[first as usize].of_same_slot;
                bits &= bits - 1;
            }
        }
        while positions != 0 {
            let at = positions.trailing_zeros() as usize;
            let end = if at == LAST_BIT { self.fields.len() } else { at + 1 };
            self.fields[at..end].iter().for_each(|field| offer(field, &self.fields));
            positions &= positions - 1;
        }
        if paths.script == Some(Script::After) {
            self.linked.iter().for_each(|field| offer(field, &self.linked));
        }
    }
}

fn is_occurrence<'a>(
    path: &MarcPath,
    field: &IndexedField<'a>,
    among: &[IndexedField<'a>],
) -> bool {
    let mut matching = among.iter().filter(|other| path.matches(other.field.tag));
    let chosen = match path.occurrence {
        None => return true,
        Some(Occurrence::Number(number)) => matching.nth(number),
        Some(Occurrence::Last) => matching.next_back(),
    };
    chosen.is_some_and(|chosen| std::ptr::eq(chosen, field))
}
