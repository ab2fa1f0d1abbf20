//! A MARC record, held as one text and an index of its fields.

use std::{fmt, ops::Range};

/// Opens each subfield of a data field's text, as in ISO 2709.
pub const SUBFIELD_MARK: char = '\u{1F}';

/// Three printable ASCII characters. Local systems use letters too, as in `FMT` and `AVA`.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Tag([u8; 3]);

impl Tag {
    /// For tags written in the code, as in `Tag::of(b"245")`.
    pub const fn of(tag: &[u8; 3]) -> Self {
        Self(*tag)
    }

    pub fn parse(bytes: &[u8]) -> Option<Self> {
        let tag: [u8; 3] = bytes.try_into().ok()?;
        tag.iter().all(|byte| (b' '..=b'~').contains(byte)).then_some(Self(tag))
    }

    pub fn bytes(self) -> [u8; 3] {
        self.0
    }

    pub fn as_str(&self) -> &str {
        std::str::from_utf8(&self.0).unwrap_or("???")
    }

    /// Whether the standard gives this tag no indicators or subfields.
    pub fn is_control(self) -> bool {
        self.0.starts_with(b"00")
    }
}

impl fmt::Display for Tag {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

impl fmt::Debug for Tag {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Field<'a> {
    pub tag: Tag,
    /// ASCII, blank as a space. `None` in a control field.
    pub indicators: Option<[u8; 2]>,
    /// A control field's value, or each subfield as [`SUBFIELD_MARK`], its code and its value.
    pub text: &'a str,
}

impl<'a> Field<'a> {
    pub fn subfields(&self) -> impl Iterator<Item = (char, &'a str)> + use<'a> {
        let text = self.text;
        let mut marks = memchr::memchr_iter(SUBFIELD_MARK as u8, text.as_bytes()).peekable();
        let subfields = std::iter::from_fn(move || {
            Some(&text[marks.next()? + 1..marks.peek().copied().unwrap_or(text.len())])
        });
        subfields.filter_map(|subfield| {
            let mut rest = subfield.chars();
            Some((rest.next()?, rest.as_str()))
        })
    }

    pub fn subfield(&self, code: char) -> Option<&'a str> {
        self.subfields().find(|(found, _)| *found == code).map(|(_, value)| value)
    }
}

#[derive(Clone)]
struct Entry {
    tag: Tag,
    indicators: Option<[u8; 2]>,
    range: Range<usize>,
}

#[derive(Clone)]
pub struct MarcRecord {
    leader: [u8; 24],
    text: String,
    entries: Vec<Entry>,
}

impl MarcRecord {
    /// A short leader is padded with blanks, and a byte that isn't printable becomes one.
    pub fn new(leader: &[u8]) -> Self {
        Self::with_capacity(leader, 0, 0)
    }

    pub fn with_capacity(leader: &[u8], fields: usize, bytes: usize) -> Self {
        let mut record = Self {
            leader: [b' '; 24],
            text: String::with_capacity(bytes),
            entries: Vec::with_capacity(fields),
        };
        record.set_leader(leader);
        record
    }

    pub fn leader(&self) -> &str {
        std::str::from_utf8(&self.leader).unwrap_or_default()
    }

    pub fn set_leader(&mut self, leader: &[u8]) {
        let printable = |at| leader.get(at).copied().filter(u8::is_ascii_graphic);
        self.leader = std::array::from_fn(|at| printable(at).unwrap_or(b' '));
    }

    /// Leader/05 `d`. An authority record may also have `s` (its heading was split) or `x` (it was
    /// replaced).
    pub fn is_deleted(&self) -> bool {
        matches!(self.leader[5..7], [b'd', _] | [b's' | b'x', b'z'])
    }

    /// The bytes of text that it holds.
    pub fn text_length(&self) -> usize {
        self.text.len()
    }

    /// Leader/06 `z`.
    pub fn is_authority(&self) -> bool {
        self.leader[6] == b'z'
    }

    pub fn fields(&self) -> impl ExactSizeIterator<Item = Field<'_>> + Clone {
        self.entries.iter().map(|entry| self.view(entry))
    }

    pub fn tags(&self) -> impl Iterator<Item = Tag> {
        self.entries.iter().map(|entry| entry.tag)
    }

    /// The field at a position among [`MarcRecord::fields`].
    pub fn field(&self, position: usize) -> Option<Field<'_>> {
        self.entries.get(position).map(|entry| self.view(entry))
    }

    pub fn tagged(&self, tag: Tag) -> impl Iterator<Item = Field<'_>> {
        let entries = self.entries.iter().filter(move |entry| entry.tag == tag);
        entries.map(|entry| self.view(entry))
    }

    /// The text of the first field with this tag.
    pub fn control(&self, tag: Tag) -> Option<&str> {
        self.tagged(tag).next().map(|field| field.text)
    }

    pub fn push(&mut self, field: Field<'_>) {
        let entry = self.append_text(field);
        self.entries.push(entry);
    }

    /// Adds a field after the last one whose tag is not higher.
    pub fn insert(&mut self, field: Field<'_>) {
        let after = self.entries.iter().rposition(|entry| entry.tag <= field.tag);
        let entry = self.append_text(field);
        self.entries.insert(after.map_or(0, |position| position + 1), entry);
    }

    pub fn replace(&mut self, position: usize, field: Field<'_>) {
        let entry = self.append_text(field);
        if let Some(old) = self.entries.get_mut(position) {
            *old = entry;
        }
    }

    pub fn retain(&mut self, mut keep: impl FnMut(Field<'_>) -> bool) {
        let mut entries = std::mem::take(&mut self.entries);
        entries.retain(|entry| keep(self.view(entry)));
        self.entries = entries;
    }

    fn append_text(&mut self, field: Field<'_>) -> Entry {
        let start = self.text.len();
        self.text.push_str(field.text);
        Entry { tag: field.tag, indicators: field.indicators, range: start..self.text.len() }
    }

    fn view(&self, entry: &Entry) -> Field<'_> {
        Field {
            tag: entry.tag,
            indicators: entry.indicators,
            text: &self.text[entry.range.clone()],
        }
    }
}

impl PartialEq for MarcRecord {
    fn eq(&self, other: &Self) -> bool {
        self.leader == other.leader && self.fields().eq(other.fields())
    }
}

impl fmt::Debug for MarcRecord {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entry(&self.leader()).entries(self.fields()).finish()
    }
}
