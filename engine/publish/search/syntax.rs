//! Reads what a searcher typed. No text is an error of syntax: what is not an operator is a word.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use strum::VariantArray;

use super::{Facet, document::SearchArea, keys::Identifier, words::HYPHENS};
use crate::{
    model::Mistake,
    record::{fold::fold, identifiers},
};

const MAX_CHARACTERS: usize = 1000;

static SPELLED_ISBN: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?i)\b(isbn(?:-?1[03]\b)?:?\s*)?((?:97[89][ -]?)?(?:[0-9][ -]?){9}[0-9x])\b(?:\s*\([^)]*\))?";
    Regex::new(pattern).expect("a regex")
});

/// A number after its name with no colon, as in `ISSN 0317-8471`.
static NAMED_NUMBER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i-u)(^| )(issn|lccn|oclc|doi) +([0-9][0-9./-]{4})").expect("a regex")
});

static CLAUSE: LazyLock<Regex> = LazyLock::new(|| {
    let fields = "title|author|creator|subject|publisher|type|language|source|library|location|\
                  topic|genre|decade|year|isbn|issn|lccn|oclc|doi|id|callnumber";
    let pattern =
        format!(r#"(-)?(?:((?i-u:{fields})):(\s*))?(?:["“„]([^"“”]*)["“”]?|([^\s"“”„]+))"#);
    Regex::new(&pattern).expect("a regex")
});

/// Where a clause is looked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    Words(&'static [SearchArea]),
    Key(Identifier),
    Facet(Facet),
}

impl Target {
    pub const ANYWHERE: Self = Self::Words(SearchArea::VARIANTS);
    pub const TITLES: Self = Self::Words(&[SearchArea::Title, SearchArea::OtherTitles]);
    pub const NAMES: Self = Self::Words(&[SearchArea::Names]);

    fn named(name: &str) -> Self {
        match name.to_lowercase().as_str() {
            "title" => Self::TITLES,
            "author" | "creator" => Self::NAMES,
            "subject" | "topic" => Self::Words(&[SearchArea::Subjects]),
            "genre" => Self::Words(&[SearchArea::Genres]),
            "publisher" => Self::Words(&[SearchArea::Publisher]),
            name => (name.parse().map(Self::Key).or(name.parse().map(Self::Facet)))
                .unwrap_or(Self::ANYWHERE),
        }
    }

    pub fn is_filter(self) -> bool {
        matches!(self, Self::Facet(_) | Self::Key(Identifier::Year))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Wanted,
    /// Instead of the clause before it.
    Alternative,
    Unwanted,
}

/// How a clause's words are matched.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// In any inflection.
    Word,
    Quoted,
    /// A near spelling of what was typed.
    Correction,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Clause {
    pub role: Role,
    pub target: Target,
    pub form: Form,
    pub text: String,
    /// With its operators and its field's name.
    pub typed: String,
    /// Its operator reads as text: the NOT in a title in capitals, or the dash of a year of death.
    pub has_doubtful_operator: bool,
    /// A space follows the field's colon, as it does before a subtitle.
    pub is_spaced: bool,
}

impl Clause {
    pub fn new(target: Target, form: Form, text: &str) -> Self {
        Self {
            role: Role::Wanted,
            target,
            form,
            text: text.to_owned(),
            typed: text.to_owned(),
            has_doubtful_operator: false,
            is_spaced: false,
        }
    }

    /// A word with no field, quotes or operator.
    pub fn is_bare(&self) -> bool {
        self.typed == self.text
    }

    pub fn has_digits(&self) -> bool {
        self.text.contains(|c: char| c.is_ascii_digit())
    }
}

/// The clauses that have something to search for.
pub fn parse(typed: &str) -> Result<Vec<Clause>, Mistake> {
    if typed.chars().count() > MAX_CHARACTERS {
        let mistake = Mistake::new(format!("a search may have up to {MAX_CHARACTERS} characters"));
        return Err(mistake.fix("keep the words that matter most"));
    }
    let typed = with_numbers_joined(typed);
    let (mut clauses, mut operator) = (Vec::<Clause>::new(), None);
    for found in CLAUSE.captures_iter(&typed) {
        let whole = found.get_match();
        let follows_wanted = clauses.iter().any(|clause| clause.role != Role::Unwanted);
        if matches!(whole.as_str(), "OR" | "AND" | "NOT") && follows_wanted {
            let start = operator.map_or(whole.start(), |(start, _)| start);
            operator = Some((start, whole.as_str()));
            continue;
        }
        let Some(text) = found.get(4).or(found.get(5)).map(|text| text.as_str()) else { continue };
        let target = found.get(2).map_or(Target::ANYWHERE, |name| Target::named(name.as_str()));
        if matches!(target, Target::Words(_)) && fold(text).is_empty() {
            continue;
        }
        let (start, word) = operator.take().unwrap_or((whole.start(), ""));
        let has_dash = found.get(1).is_some();
        let is_in_capitals = !word.is_empty()
            && clauses
                .last()
                .is_some_and(|last| is_upper_case(&[&last.text, whole.as_str()].concat()));
        let is_death_date = typed[..start].trim_end().ends_with(',')
            && text.starts_with(|c: char| c.is_ascii_digit());
        clauses.push(Clause {
            role: match word {
                _ if has_dash => Role::Unwanted,
                "NOT" => Role::Unwanted,
                "OR" => Role::Alternative,
                _ => Role::Wanted,
            },
            typed: typed[start..whole.end()].to_owned(),
            has_doubtful_operator: is_in_capitals
                || (has_dash && (is_death_date || text.starts_with('-'))),
            is_spaced: found.get(3).is_some_and(|space| !space.is_empty()),
            ..Clause::new(
                target,
                if found.get(4).is_some() { Form::Quoted } else { Form::Word },
                text,
            )
        });
    }
    Ok(clauses)
}

fn is_upper_case(text: &str) -> bool {
    text.contains(char::is_uppercase) && !text.contains(char::is_lowercase)
}

/// `ISBN 0 306 40615 2 (pbk.)` would be seven words.
fn with_numbers_joined(words: &str) -> String {
    let words = words.replace(HYPHENS, "-");
    let joined = SPELLED_ISBN.replace_all(&words, |found: &Captures| {
        let digits = found[2].replace([' ', '-'], "");
        match found.get(1) {
            Some(_) => format!("isbn:{digits}"),
            None if identifiers::isbn13(&digits).is_ok() => digits,
            None => found[0].to_owned(),
        }
    });
    NAMED_NUMBER.replace_all(&joined, "$1$2:$3").into_owned()
}
