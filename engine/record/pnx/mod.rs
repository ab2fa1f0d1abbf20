//! The normalized record: fields named `section.field`, each a list of strings.

mod code;
mod short;
#[cfg(test)]
mod tests;

use std::ops::Range;

pub use code::FieldCode;
use serde::{Serialize, Serializer};

use super::Holding;
use crate::model::ChangeKind;

const HOLDINGS_MARK: char = '\u{1D}';
const VALUE_MARK: char = '\u{1F}';
const FIELD_END: char = '\u{1E}';

/// The order in which Primo writes sections. Any others follow.
pub const SECTIONS: [&str; 13] = [
    "control",
    "display",
    "links",
    "search",
    "sort",
    "facets",
    "dedup",
    "frbr",
    "delivery",
    "ranking",
    "enrichment",
    "addata",
    "browse",
];

/// One flat text, sorted by field name, so that it is hashed and stored as it stands.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Pnx {
    /// For each field: its name, each value behind `VALUE_MARK`, then `FIELD_END`. Any holdings
    /// come first, as JSON between `HOLDINGS_MARK` and `FIELD_END`.
    text: String,
    /// Where each field starts in `text`.
    starts: Vec<usize>,
    /// Each field's [`FieldCode`].
    codes: Vec<u8>,
}

/// A field's values, each behind `VALUE_MARK`.
#[derive(Clone, Debug)]
pub struct Values<'a>(&'a str);

impl<'a> Values<'a> {
    /// The values that are left, each behind U+001F.
    pub fn as_stored(&self) -> &'a str {
        self.0
    }
}

impl<'a> Iterator for Values<'a> {
    type Item = &'a str;

    #[inline]
    fn next(&mut self) -> Option<&'a str> {
        let (rest, value) = (self.0.get(1..)?, &mut self.0);
        let end = memchr::memchr(VALUE_MARK as u8, rest.as_bytes()).unwrap_or(rest.len());
        *value = &rest[end..];
        Some(&rest[..end])
    }
}

impl Pnx {
    /// The inverse of [`Pnx::as_stored`].
    pub fn from_stored(text: String) -> Self {
        let (mut pnx, mut start) = (Self::default(), 0);
        for end in memchr::memchr_iter(FIELD_END as u8, text.as_bytes()) {
            if start > 0 || !text.starts_with(HOLDINGS_MARK) {
                pnx.starts.push(start);
                pnx.codes.push(FieldCode::of(name_of(&text[start..end])).0);
            }
            start = end + 1;
        }
        Self { text, ..pnx }
    }

    pub fn as_stored(&self) -> &str {
        &self.text
    }

    pub fn has_holdings(&self) -> bool {
        self.text.starts_with(HOLDINGS_MARK)
    }

    pub fn has_same_holdings(&self, other: &Self) -> bool {
        self.text[..self.first_field()] == other.text[..other.first_field()]
    }

    /// Parses the record's holdings, which are no field of it.
    pub fn holdings(&self) -> serde_json::Result<Vec<Holding>> {
        match self.text[..self.first_field()].strip_prefix(HOLDINGS_MARK) {
            Some(json) => serde_json::from_str(json.trim_end_matches(FIELD_END)),
            None => Ok(Vec::new()),
        }
    }

    pub fn set_holdings(&mut self, holdings: &[Holding]) -> serde_json::Result<()> {
        let stored = match holdings {
            [] => String::new(),
            _ => format!("{HOLDINGS_MARK}{}{FIELD_END}", serde_json::to_string(holdings)?),
        };
        let old = self.first_field();
        self.text.replace_range(..old, &stored);
        self.starts.iter_mut().for_each(|start| *start = *start + stored.len() - old);
        Ok(())
    }

    fn first_field(&self) -> usize {
        self.starts.first().copied().unwrap_or(self.text.len())
    }

    pub fn get(&self, name: &str) -> Values<'_> {
        let found = match FieldCode::of(name) {
            FieldCode::OTHER => self.position(name).ok(),
            FieldCode(code) => memchr::memchr(code, &self.codes),
        };
        Values(found.and_then(|at| self.field(at).get(name.len()..)).unwrap_or_default())
    }

    pub fn first(&self, name: &str) -> Option<&str> {
        self.get(name).next()
    }

    /// Every field that has values, sorted by name.
    pub fn fields(&self) -> impl Iterator<Item = (&str, Values<'_>)> {
        (0..self.starts.len()).map(|at| self.name_and_values(at))
    }

    /// The fields that differ in a later version of the record, sorted by name.
    pub fn changes<'a>(&'a self, later: &'a Self) -> Vec<(&'a str, ChangeKind)> {
        let (mut old, mut changes) = ((0..self.starts.len()).peekable(), Vec::new());
        let bytes = |pnx: &'a Self, at| &pnx.text.as_bytes()[pnx.place(at)];
        for at in 0..later.starts.len() {
            if old.next_if(|&own| bytes(self, own) == bytes(later, at)).is_some() {
                continue;
            }
            let name = later.name(at);
            while let Some(lost) = old.next_if(|&own| self.name(own) < name) {
                changes.push((self.name(lost), ChangeKind::Lost));
            }
            match old.next_if(|&own| self.name(own) == name) {
                None => changes.push((name, ChangeKind::Gained)),
                Some(own) if bytes(self, own) != bytes(later, at) => {
                    changes.push((name, ChangeKind::Altered));
                }
                Some(_) => {}
            }
        }
        changes.extend(old.map(|lost| (self.name(lost), ChangeKind::Lost)));
        changes
    }

    /// A section's fields, named without the section.
    pub fn section<'a>(&'a self, section: &'a str) -> impl Iterator<Item = (&'a str, Values<'a>)> {
        self.coded_section(section).map(|(_, name, values)| (name, values))
    }

    /// As `section`, with each field's code.
    pub fn coded_section<'a>(
        &'a self,
        section: &'a str,
    ) -> impl Iterator<Item = (FieldCode, &'a str, Values<'a>)> {
        let (Ok(first) | Err(first)) = self.position(section);
        (first..self.starts.len()).map_while(move |at| {
            let (name, values) = self.name_and_values(at);
            Some((
                FieldCode(self.codes[at]),
                name.strip_prefix(section)?.strip_prefix('.')?,
                values,
            ))
        })
    }

    /// The sections that have fields, in the order of output.
    pub fn sections(&self) -> Vec<&str> {
        let names = (0..self.starts.len()).map(|at| self.name(at));
        let mut sections: Vec<&str> = names.filter_map(|name| name.split('.').next()).collect();
        sections.dedup();
        sections.sort_by_key(|name| SECTIONS.iter().position(|s| s == name).unwrap_or(usize::MAX));
        sections
    }

    /// Replaces a field's values; with none, the field goes. Quickest in order of name.
    pub fn set<V: AsRef<str>>(&mut self, name: &str, values: impl IntoIterator<Item = V>) {
        let end = self.text.len();
        if self.starts.len().checked_sub(1).is_none_or(|last| self.name(last) < name) {
            if write_field(&mut self.text, name, values) {
                self.starts.push(end);
                self.codes.push(FieldCode::of(name).0);
            }
            return;
        }
        let (at, old) = match self.position(name) {
            Ok(at) => (at, at..at + 1),
            Err(at) => (at, at..at),
        };
        let offset = |position: usize| self.starts.get(position).copied().unwrap_or(end);
        let (from, to) = (offset(at), offset(old.end));
        let mut field = String::new();
        let written = write_field(&mut field, name, values);
        self.text.replace_range(from..to, &field);
        for start in &mut self.starts[old.end..] {
            *start = *start + field.len() - (to - from);
        }
        self.starts.splice(old.clone(), written.then_some(from));
        self.codes.splice(old, written.then(|| FieldCode::of(name).0));
    }

    /// Quicker than setting each field. They come in order of name, and no value is empty.
    pub fn from_sorted<'a, V: Iterator<Item = &'a str>>(
        fields: impl Iterator<Item = (&'a str, FieldCode, V)> + Clone,
        bytes: usize,
    ) -> Self {
        let (starts, codes) = (Vec::with_capacity(128), Vec::with_capacity(128));
        let (mut pnx, mut marks) = (Self { text: String::with_capacity(bytes), starts, codes }, 0);
        for (name, code, values) in fields.clone() {
            pnx.starts.push(pnx.text.len());
            pnx.codes.push(code.0);
            pnx.text.push_str(name);
            for value in values {
                pnx.text.push(VALUE_MARK);
                pnx.text.push_str(value);
                marks += 1;
            }
            pnx.text.push(FIELD_END);
        }
        let count = |mark: char| memchr::memchr_iter(mark as u8, pnx.text.as_bytes()).count();
        if count(VALUE_MARK) != marks || count(FIELD_END) != pnx.starts.len() {
            pnx = Self::default();
            fields.for_each(|(name, _, values)| pnx.set(name, values));
        }
        pnx
    }

    /// Adds the values that the field doesn't have yet.
    pub fn add<V: AsRef<str>>(&mut self, name: &str, values: impl IntoIterator<Item = V>) {
        let values: Vec<V> = values.into_iter().collect();
        let mut seen: foldhash::HashSet<&str> = self.get(name).collect();
        let new = values.iter().map(V::as_ref).filter(|value| seen.insert(value));
        let all: Vec<String> = self.get(name).chain(new).map(str::to_owned).collect();
        self.set(name, all);
    }

    /// Where the field is, or would be.
    fn position(&self, name: &str) -> Result<usize, usize> {
        // Names of two sections differ early, so this is quicker than comparing them whole.
        let order = |&start: &usize| {
            let own =
                self.text.as_bytes()[start..].iter().take_while(|&&it| it != VALUE_MARK as u8);
            own.cmp(name.as_bytes())
        };
        self.starts.binary_search_by(order)
    }

    /// Where a field is in the text, with its end.
    fn place(&self, at: usize) -> Range<usize> {
        self.starts[at]..self.starts.get(at + 1).copied().unwrap_or(self.text.len())
    }

    /// Its name and values.
    fn field(&self, at: usize) -> &str {
        let Range { start, end } = self.place(at);
        self.text.get(start..end - 1).unwrap_or_default()
    }

    fn name(&self, at: usize) -> &str {
        FieldCode(self.codes[at]).name().unwrap_or_else(|| name_of(self.field(at)))
    }

    fn name_and_values(&self, at: usize) -> (&str, Values<'_>) {
        let name = self.name(at);
        (name, Values(self.field(at).get(name.len()..).unwrap_or_default()))
    }
}

/// The name that a field's text starts with.
fn name_of(text: &str) -> &str {
    &text[..memchr::memchr(VALUE_MARK as u8, text.as_bytes()).unwrap_or(0)]
}

/// Writes nothing, and returns false, if all the values are empty.
fn write_field<V: AsRef<str>>(
    text: &mut String,
    name: &str,
    values: impl IntoIterator<Item = V>,
) -> bool {
    let mut written = false;
    for value in values {
        let value = value.as_ref();
        if value.is_empty() {
            continue;
        }
        if !written {
            text.push_str(name);
            written = true;
        }
        text.push(VALUE_MARK);
        match memchr::memchr2(VALUE_MARK as u8, FIELD_END as u8, value.as_bytes()) {
            None => text.push_str(value),
            Some(_) => text.push_str(&value.replace([VALUE_MARK, FIELD_END], " ")),
        }
    }
    if written {
        text.push(FIELD_END);
    }
    written
}

/// `{"display": {"title": ["The river atlas"]}}`
impl Serialize for Pnx {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        struct Section<'a>(&'a Pnx, &'a str);
        struct List<'a>(Values<'a>);

        impl Serialize for Section<'_> {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_map(self.0.section(self.1).map(|(name, v)| (name, List(v))))
            }
        }
        impl Serialize for List<'_> {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_seq(self.0.clone())
            }
        }
        serializer.collect_map(self.sections().into_iter().map(|name| (name, Section(self, name))))
    }
}
