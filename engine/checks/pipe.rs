//! A pipe's `checks`: the problems that it warns of, and those that make a record fail.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;
use strum::VariantNames;

use super::{
    CheckTable, Problem, ProblemKind,
    notation::{self, TagPattern},
};
use crate::{
    model::{Located, Mistake, Mistakes, Reason, Warnings, names},
    record::{SourceRecord, Tag},
};

const ALL: &str = "all";

/// Which problems of MARC 21 records matter. Name each by its kind (`repeated_field`), its place
/// (`020$a`), both (`repeated_field 245`), or `all`. The narrowest choice that fits decides.
#[derive(Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PipeCheckSettings {
    /// The table of checks in `normalization-rules/checks`, by default `marc21`.
    pub table: Option<Located<String>>,
    /// Problems that the run's report lists as warnings.
    #[serde(default)]
    #[schemars(with = "Vec<String>")]
    warn: Vec<Located<String>>,
    /// Problems that make a record fail.
    #[serde(default)]
    #[schemars(with = "Vec<String>")]
    fail: Vec<Located<String>>,
    /// Exceptions to `warn` and `fail`.
    #[serde(default)]
    #[schemars(with = "Vec<String>")]
    ignore: Vec<Located<String>>,
}

/// Of two equally narrow choices, the later here prevails.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Action {
    Warn,
    Fail,
    Ignore,
}

struct Choice {
    kind: Option<ProblemKind>,
    /// The tag, and what follows it in the path.
    place: Option<(TagPattern, String)>,
    action: Action,
}

pub struct PipeChecks {
    pub table: Arc<CheckTable>,
    choices: Vec<Choice>,
}

impl PipeCheckSettings {
    /// The choices as written, for a fingerprint.
    pub fn choices(&self) -> [Vec<&str>; 3] {
        [&self.warn, &self.fail, &self.ignore]
            .map(|list| list.iter().map(|choice| choice.as_str()).collect())
    }
}

impl Choice {
    fn parse(text: &Located<String>, action: Action) -> Result<Self, Mistake> {
        let is_place = |word: &&str| {
            word.starts_with(|c: char| c.is_ascii_digit() || c == 'X')
                || word.get(..3).is_some_and(|start| start.eq_ignore_ascii_case("LDR"))
                || word.contains(['$', '^', '/'])
        };
        let (places, words): (Vec<_>, Vec<_>) = text.split_whitespace().partition(is_place);
        let place = match places[..] {
            [] => None,
            [path] => {
                let (tag, rest) = path.split_at(path.find(['$', '^', '/']).unwrap_or(path.len()));
                Some((TagPattern(notation::tag(tag, &text.place)?), rest.to_owned()))
            }
            _ => {
                let mistake = text.place.mistake(format!("{:?} names several fields", text.value));
                return Err(mistake.fix("make a list, with one in each entry"));
            }
        };
        let name = words.join(" ");
        let is_any = names::same(&name, ALL) || (name.is_empty() && place.is_some());
        let kind = names::find(&name, ProblemKind::VARIANTS).and_then(|name| name.parse().ok());
        if kind.is_none() && !is_any {
            let known = ProblemKind::VARIANTS.iter().copied().chain([ALL]);
            return Err(Mistake::unknown("kind of problem", &name, known).at(&text.place));
        }
        Ok(Self { kind, place, action })
    }

    fn fits(&self, problem: &Problem) -> bool {
        let is_at = |(pattern, part): &(TagPattern, String)| {
            let (tag, rest) = problem.path.split_at_checked(3).unwrap_or_default();
            Tag::parse(tag.as_bytes()).is_some_and(|tag| pattern.fits(tag))
                && rest.starts_with(part.as_str())
        };
        self.kind.is_none_or(|kind| kind == problem.kind) && self.place.as_ref().is_none_or(is_at)
    }

    fn narrowness(&self) -> (Option<(usize, usize)>, bool) {
        let place = self.place.as_ref().map(|(pattern, part)| {
            (pattern.0.bytes().iter().filter(|byte| **byte != b'X').count(), part.len())
        });
        (place, self.kind.is_some())
    }
}

impl PipeChecks {
    pub fn compile(settings: &PipeCheckSettings, table: Arc<CheckTable>) -> Result<Self, Mistakes> {
        let (mut mistakes, mut choices) = (Mistakes::default(), Vec::<Choice>::new());
        let lists = [
            (&settings.warn, Action::Warn),
            (&settings.fail, Action::Fail),
            (&settings.ignore, Action::Ignore),
        ];
        for (list, action) in lists {
            choices
                .extend(list.iter().filter_map(|text| mistakes.keep(Choice::parse(text, action))));
        }
        choices.sort_by_key(|choice| (choice.narrowness(), choice.action));
        mistakes.or(Self { table, choices })
    }

    /// Adds the record's warnings, and gives the first problem that makes it fail.
    pub fn apply(&self, record: &SourceRecord, warnings: &mut Warnings) -> Option<Reason> {
        let SourceRecord::Marc(marc) = record else { return None };
        let mut failure = None;
        for problem in self.table.problems(marc) {
            let choice = self.choices.iter().rfind(|choice| choice.fits(&problem));
            match choice.map_or(Action::Ignore, |choice| choice.action) {
                Action::Fail if failure.is_none() => {
                    failure = Some(Reason::new(problem.text(), &problem.value));
                }
                Action::Fail | Action::Warn => warnings.add(problem.text(), problem.value),
                Action::Ignore => {}
            }
        }
        failure
    }
}
