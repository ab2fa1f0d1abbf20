//! The checks that conditions, and the steps `keep` and `drop`, make on one value.

use regex::Regex;

use super::{table::Table, text::composed};
use crate::model::{
    Mistake, SiteFiles, names,
    yaml::{Node, Value},
};

/// Text comparisons ignore letter case. A pattern is case-sensitive unless it says otherwise.
pub enum Check {
    NotBlank,
    Text(TextPosition, Texts),
    Matches(Vec<Regex>),
    Length(usize),
    AtLeast(f64),
    AtMost(f64),
    InTable(Table),
}

#[derive(Clone, Copy)]
pub enum TextPosition {
    Whole,
    Start,
    End,
    Anywhere,
}

/// In lower case.
pub struct Texts {
    all: Vec<String>,
    /// For each byte, the lengths of the texts that start with it in either case, as bits. That
    /// rules out most values at a glance.
    lengths: Box<[u8; 256]>,
    has_empty: bool,
}

impl FromIterator<String> for Texts {
    fn from_iter<I: IntoIterator<Item = String>>(texts: I) -> Self {
        let (all, mut lengths) = (Vec::from_iter(texts), Box::new([0; 256]));
        for text in &all {
            for first in text.bytes().take(1).flat_map(|byte| [byte, byte.to_ascii_uppercase()]) {
                lengths[usize::from(first)] |= length_bit(text.len());
            }
        }
        Self { has_empty: all.iter().any(String::is_empty), all, lengths }
    }
}

fn length_bit(length: usize) -> u8 {
    1 << length.min(7)
}

pub const CHECKS: [&str; 9] = [
    "equals",
    "starts_with",
    "ends_with",
    "contains",
    "matches",
    "length",
    "at_least",
    "at_most",
    "in_table",
];

impl Check {
    /// `name` is one of [`CHECKS`].
    pub fn read(name: &str, node: &Node, files: &dyn SiteFiles) -> Result<Self, Mistake> {
        if node.items().is_empty() {
            let fix = "put a blank indicator or position in quotes, as in \"#\"";
            return Err(node.expected("a value to compare with").fix(fix));
        }
        let texts = |place| {
            let texts: Vec<String> = node.read()?;
            Ok(Self::Text(place, texts.iter().map(|text| composed(text).to_lowercase()).collect()))
        };
        match name {
            "starts_with" => texts(TextPosition::Start),
            "ends_with" => texts(TextPosition::End),
            "contains" => texts(TextPosition::Anywhere),
            "matches" => {
                node.items().iter().map(pattern).collect::<Result<_, _>>().map(Self::Matches)
            }
            "length" => node.read().map(Self::Length),
            "at_least" => node.read().map(Self::AtLeast),
            "at_most" => node.read().map(Self::AtMost),
            "in_table" => Table::load(node, None, None, files).map(Self::InTable),
            _ => texts(TextPosition::Whole),
        }
    }

    /// A value or list to equal, or checks by name.
    pub fn read_all(node: &Node, files: &dyn SiteFiles) -> Result<Vec<Self>, Mistake> {
        let Value::Map(entries) = &node.value else {
            return Ok(vec![Self::read("equals", node, files)?]);
        };
        let check = |(key, node): &crate::model::yaml::Entry| match names::find(key, &CHECKS) {
            Some(name) => Self::read(name, node, files),
            None => Err(Mistake::unknown("check", key, CHECKS).at(&key.place)),
        };
        entries.iter().map(check).collect()
    }

    /// In an indicator or a fixed position, cataloguers write a blank in several ways.
    pub fn normalize_blanks(&mut self) {
        if let Self::Text(_, texts) = self {
            let normalized = texts.all.iter().map(|text| match text.as_str() {
                "blank" | "" => " ".into(),
                _ => text.replace(['#', '\\', '_', '^'], " "),
            });
            *texts = normalized.collect();
        }
    }

    #[inline]
    pub fn passes(&self, value: &str) -> bool {
        match (self, value.as_bytes()) {
            (Self::NotBlank, [b'!'..=b'~', ..]) => true,
            // A code or an indicator.
            (Self::Text(TextPosition::Whole, texts), [byte]) => {
                texts.lengths[usize::from(*byte)] & length_bit(1) != 0
            }
            _ => self.passes_in_full(value),
        }
    }

    fn passes_in_full(&self, value: &str) -> bool {
        let number = || value.trim().parse::<f64>().ok();
        match self {
            Self::NotBlank => !value.trim().is_empty(),
            Self::Text(place, texts) if value.is_ascii() => place.finds(value, texts),
            Self::Text(place, texts) => place.finds(&value.to_lowercase(), texts),
            Self::Matches(patterns) => patterns.iter().any(|pattern| pattern.is_match(value)),
            Self::Length(length) => value.chars().count() == *length,
            Self::AtLeast(least) => number().is_some_and(|number| number >= *least),
            Self::AtMost(most) => number().is_some_and(|number| number <= *most),
            Self::InTable(table) => table.get(value).is_some(),
        }
    }
}

impl TextPosition {
    fn finds(self, value: &str, texts: &Texts) -> bool {
        let (value, all) = (value.as_bytes(), || texts.all.iter().map(String::as_bytes));
        let lengths_at = |at: usize| value.get(at).map_or(0, |&b| texts.lengths[usize::from(b)]);
        let is_at = |at: usize, text: &[u8]| {
            let own = &value[at..];
            own.len() >= text.len()
                && text.iter().zip(own).all(|(a, b)| *a == b.to_ascii_lowercase())
        };
        let starts_at = |at: usize| lengths_at(at) != 0 && all().any(|text| is_at(at, text));
        match self {
            Self::Whole if value.is_empty() => texts.has_empty,
            Self::Whole => {
                lengths_at(0) & length_bit(value.len()) != 0
                    && all().any(|text| text.len() == value.len() && is_at(0, text))
            }
            Self::Start => texts.has_empty || starts_at(0),
            Self::End => all().any(|text| is_at(value.len().saturating_sub(text.len()), text)),
            Self::Anywhere => texts.has_empty || (0..value.len()).any(starts_at),
        }
    }
}

pub fn pattern(node: &Node) -> Result<Regex, Mistake> {
    Regex::new(&composed(node.text()?)).map_err(|error| {
        let text = error.to_string();
        let cause = text.lines().last().unwrap_or_default().trim_start_matches("error: ");
        node.place.mistake(format!("this pattern can't be used: {cause}")).fix(
            "put a backslash before a special character to match it literally, as in \\( or \\[",
        )
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn texts_are_found_as_by_comparing_in_lower_case() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut text = |most| {
            String::from_iter(
                (0..random.usize(..=most)).map(|_| ['a', 'A', 'b', 'É'][random.usize(..4)]),
            )
        };
        type Model = fn(&str, &str) -> bool;
        let models: [(TextPosition, Model); 4] = [
            (TextPosition::Whole, |value, text| value == text),
            (TextPosition::Start, |value, text| value.starts_with(text)),
            (TextPosition::End, |value, text| value.ends_with(text)),
            (TextPosition::Anywhere, |value, text| value.contains(text)),
        ];
        for (position, model) in models.into_iter().cycle().take(20_000) {
            let (value, texts) = (text(5), [text(2), text(9)].map(|it| it.to_lowercase()));
            let expected = texts.iter().any(|text| model(&value.to_lowercase(), text));
            let check = Check::Text(position, texts.iter().cloned().collect());
            assert_eq!(check.passes(&value), expected, "{value:?} and {texts:?}");
        }
    }
}
