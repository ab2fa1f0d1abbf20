//! The normalized record: fields named `section.field`, each a list of strings.

use serde::{Serialize, Serializer};

use crate::model::ChangeKind;

use super::Holding;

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
    /// A byte made from each field's name, which is quicker to search than the names.
    name_hashes: Vec<u8>,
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
    pub fn with_capacity(fields: usize, bytes: usize) -> Self {
        let (starts, name_hashes) = (Vec::with_capacity(fields), Vec::with_capacity(fields));
        Self { text: String::with_capacity(bytes), starts, name_hashes }
    }

    /// The inverse of [`Pnx::as_stored`].
    pub fn from_stored(text: String) -> Self {
        let ends = memchr::memchr_iter(FIELD_END as u8, text.as_bytes());
        let mut starts = Vec::with_capacity(128);
        starts.extend(std::iter::once(0).chain(ends.map(|end| end + 1)));
        starts.pop();
        if text.starts_with(HOLDINGS_MARK) && !starts.is_empty() {
            starts.remove(0);
        }
        let name_hashes = starts.iter().map(|&start| name_hash(name_of(&text[start..]))).collect();
        Self { text, starts, name_hashes }
    }

    pub fn as_stored(&self) -> &str {
        &self.text
    }

    pub fn has_holdings(&self) -> bool {
        self.text.starts_with(HOLDINGS_MARK)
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
        let candidates = memchr::memchr_iter(name_hash(name), &self.name_hashes);
        let mut found = candidates.filter_map(|at| self.field(at).strip_prefix(name));
        Values(found.find(|values| values.starts_with(VALUE_MARK)).unwrap_or_default())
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
        let texts = |pnx: &'a Self| (0..pnx.starts.len()).map(|at| pnx.field(at)).peekable();
        let (mut old, mut changes) = (texts(self), Vec::new());
        for text in texts(later) {
            if old.next_if_eq(&text).is_some() {
                continue;
            }
            let name = name_of(text);
            while let Some(lost) = old.next_if(|other| name_of(other) < name) {
                changes.push((name_of(lost), ChangeKind::Lost));
            }
            match old.next_if(|other| name_of(other) == name) {
                None => changes.push((name, ChangeKind::Gained)),
                Some(before) if before != text => changes.push((name, ChangeKind::Altered)),
                Some(_) => {}
            }
        }
        changes.extend(old.map(|lost| (name_of(lost), ChangeKind::Lost)));
        changes
    }

    /// A section's fields, named without the section.
    pub fn section<'a>(&'a self, section: &'a str) -> impl Iterator<Item = (&'a str, Values<'a>)> {
        let first = self.starts.partition_point(|&start| self.name_at(start) < section);
        (first..self.starts.len()).map_while(move |at| {
            let (name, values) = self.name_and_values(at);
            Some((name.strip_prefix(section)?.strip_prefix('.')?, values))
        })
    }

    /// The sections that have fields, in the order of output.
    pub fn sections(&self) -> Vec<&str> {
        let names = self.starts.iter().map(|&start| self.name_at(start));
        let mut sections: Vec<&str> = names.filter_map(|name| name.split('.').next()).collect();
        sections.dedup();
        sections.sort_by_key(|name| SECTIONS.iter().position(|s| s == name).unwrap_or(usize::MAX));
        sections
    }

    /// Replaces a field's values; with none, the field goes. Quickest in order of name.
    pub fn set<V: AsRef<str>>(&mut self, name: &str, values: impl IntoIterator<Item = V>) {
        let end = self.text.len();
        if self.starts.last().is_none_or(|&last| self.name_at(last) < name) {
            if write_field(&mut self.text, name, values) {
                self.starts.push(end);
                self.name_hashes.push(name_hash(name));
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
        self.name_hashes.splice(old, written.then(|| name_hash(name)));
    }

    /// Quicker than setting each field. They come in order of name, and no value is empty.
    pub fn from_sorted<'a, V: Iterator<Item = &'a str>>(
        fields: impl Iterator<Item = (&'a str, V)> + Clone,
        bytes: usize,
    ) -> Self {
        let (mut pnx, mut marks) = (Self::with_capacity(128, bytes), 0);
        for (name, values) in fields.clone() {
            pnx.starts.push(pnx.text.len());
            pnx.name_hashes.push(name_hash(name));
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
            fields.for_each(|(name, values)| pnx.set(name, values));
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

    fn position(&self, name: &str) -> Result<usize, usize> {
        self.starts.binary_search_by(|&start| self.name_at(start).cmp(name))
    }

    /// Its name and values.
    fn field(&self, at: usize) -> &str {
        let next = self.starts.get(at + 1).copied().unwrap_or(self.text.len());
        self.text.get(self.starts[at]..next - 1).unwrap_or_default()
    }

    fn name_and_values(&self, at: usize) -> (&str, Values<'_>) {
        let field = self.field(at);
        let (name, values) = field.split_at(name_of(field).len());
        (name, Values(values))
    }

    fn name_at(&self, start: usize) -> &str {
        name_of(&self.text[start..])
    }
}

/// The name that a field's text starts with.
fn name_of(text: &str) -> &str {
    &text[..memchr::memchr(VALUE_MARK as u8, text.as_bytes()).unwrap_or(0)]
}

fn name_hash(name: &str) -> u8 {
    let ends = name.as_bytes().first_chunk().zip(name.as_bytes().last_chunk());
    let (first, last) =
        ends.map_or((0, 0), |(a, b)| (u64::from_le_bytes(*a), u64::from_le_bytes(*b)));
    ((first ^ last.rotate_left(29) ^ name.len() as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 56)
        as u8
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

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    #[test]
    fn behaves_as_a_sorted_map_through_random_changes() {
        let names = ["a.x", "a.xy", "ab.x", "b.a", "b.z"];
        let mut random = fastrand::Rng::with_seed(2);
        let mut pnx = Pnx::default();
        let mut model: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
        for _ in 0..2000 {
            let name = random.choice(names).unwrap();
            let values = &["é", "two words", "3"][random.usize(..=3)..];
            let holding = Holding { notes: vec!["\u{1E}é".into()], ..Holding::default() };
            let holdings = vec![holding; random.usize(..3)];
            pnx.set_holdings(&holdings).unwrap();
            pnx.set(name, values);
            assert_eq!(pnx.holdings().unwrap(), holdings);
            model.insert(name, values.to_vec());
            model.retain(|_, values| !values.is_empty());
            let fields: Vec<(&str, Vec<&str>)> =
                pnx.fields().map(|(n, v)| (n, v.collect())).collect();
            assert_eq!(fields, model.clone().into_iter().collect::<Vec<_>>());
            assert_eq!(pnx.get(name).collect::<Vec<_>>(), values);
            assert_eq!(
                pnx.section("a").count(),
                model.keys().filter(|n| n.starts_with("a.")).count()
            );
            assert_eq!(Pnx::from_stored(pnx.as_stored().to_owned()), pnx);
        }
    }

    #[test]
    fn a_value_cannot_forge_a_field() {
        let mut pnx = Pnx::default();
        pnx.set("display.title", ["a\u{1E}control.recordid\u{1F}b"]);
        let field = ("display.title", ["a\u{1E}control.recordid\u{1F}b"].into_iter());
        assert_eq!(Pnx::from_sorted([field].into_iter(), 0), pnx);
        let json = serde_json::to_string(&pnx).unwrap();
        assert_eq!(json, r#"{"display":{"title":["a control.recordid b"]}}"#);
    }
}
