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
    Text(TextPosition, Vec<String>),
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
            for text in texts {
                *text = match text.as_str() {
                    "blank" | "" => " ".into(),
                    _ => text.replace(['#', '\\', '_', '^'], " "),
                };
            }
        }
    }

    pub fn passes(&self, value: &str) -> bool {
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
    fn finds(self, value: &str, texts: &[String]) -> bool {
        let value = value.as_bytes();
        texts.iter().map(String::as_bytes).any(|text| {
            let Some(last) = value.len().checked_sub(text.len()) else {
                return false;
            };
            let is_at = |at: usize| value[at..at + text.len()].eq_ignore_ascii_case(text);
            match self {
                Self::Whole => last == 0 && is_at(0),
                Self::Start => is_at(0),
                Self::End => is_at(last),
                Self::Anywhere => (0..=last).any(is_at),
            }
        })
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
