//! Extracts a profile's values from a match vector.

use std::{cell::RefCell, fmt::Write, mem};

use memchr::memmem::Finder;
use regex::Regex;

use super::{
    settings::{Form, ProfileFile, ValueSettings, entries},
    values::{ValueId, Values},
    vector::{Fields, ParsedVector},
    word_table::WordTable,
};
use crate::{
    model::{Located, Mistake, Mistakes, names, yaml::Value},
    record::fold::{fold, fold_into},
};

/// Limits the texts of one value: keys use every combination of them, and comparisons every pair.
const MAX_TEXTS: usize = 50;

#[derive(Clone, Copy, Debug)]
enum Source {
    Field(usize),
    Value(ValueId),
}

#[derive(Debug)]
struct ValueExtractor {
    if_has: Vec<ValueId>,
    if_lacks: Vec<ValueId>,
    sources: Vec<Source>,
    is_first_of: bool,
    /// Whether an earlier value's texts are only chosen among, and not altered.
    keeps_texts: bool,
    up_to: Vec<Finder<'static>>,
    /// A word's other spelling, or nothing for a word that is left out.
    changes: WordTable,
    minus: Vec<ValueId>,
    keep: WordTable,
    extract: Option<Regex>,
    unless: WordTable,
    only: WordTable,
    after: WordTable,
    before: WordTable,
    settings: ValueSettings,
}

#[derive(Debug)]
pub(super) struct Extractors {
    fields: Fields,
    exclusions: [usize; 2],
    names: Vec<String>,
    extractors: Vec<ValueExtractor>,
}

/// Which of a profile's values must be extracted.
#[derive(Debug)]
pub(super) struct NeededValues(Vec<bool>);

impl NeededValues {
    pub fn has(&self, value: ValueId) -> bool {
        self.0[value.0]
    }

    pub fn with(&self, other: &Self) -> Self {
        Self(self.0.iter().zip(&other.0).map(|(a, b)| a | b).collect())
    }
}

#[derive(Default)]
struct Buffers {
    text: String,
    next: String,
    joined: String,
    spaceless: Vec<u8>,
}

thread_local! {
    static SCRATCH: RefCell<(Values, Buffers)> = RefCell::default();
}

impl Extractors {
    /// `as_physical` lists the carriers that count as print.
    pub fn compile(profile: &ProfileFile, as_physical: &[&str]) -> Result<Self, Mistakes> {
        let mut fields = Fields::default();
        let exclusions = ["dedup.exclude", "frbr.exclude"].map(|name| fields.slot(name));
        let mut reader = Self { fields, exclusions, names: Vec::new(), extractors: Vec::new() };
        let mut mistakes = Mistakes::default();
        for (name, node) in entries(profile.values.as_ref())? {
            let settings = match node.value {
                Value::Map(_) => node.read(),
                _ => node.read().map(|from| ValueSettings { from, ..ValueSettings::default() }),
            };
            let settings = settings?;
            if settings.from.is_empty() == settings.first_of.is_empty() {
                mistakes.add(name.place.mistake("a value needs either `from` or `first_of`"));
            }
            let extractor = reader.extractor(settings, profile, as_physical, &mut mistakes);
            reader.names.push(name.to_string());
            reader.extractors.push(extractor);
        }
        mistakes.or(reader)
    }

    fn extractor(
        &mut self,
        settings: ValueSettings,
        profile: &ProfileFile,
        as_physical: &[&str],
        mistakes: &mut Mistakes,
    ) -> ValueExtractor {
        let mut changes: Vec<(String, String)> = Vec::new();
        let mut sources = Vec::new();
        for name in settings.from.iter().chain(&settings.first_of) {
            sources.extend(mistakes.keep(self.source(name)));
            if name.value == "dedup.carrier" {
                changes.extend(as_physical.iter().map(|&name| (name.into(), "physical".into())));
            }
        }
        for name in &settings.respell {
            let table = mistakes.keep(named("table of spellings", name, &profile.spellings));
            for (word, others) in table.into_iter().flatten() {
                changes.extend(words_of(others).map(|other| (other, fold(word))));
            }
        }
        let [if_has, if_lacks, minus] = [&settings.if_has, &settings.if_lacks, &settings.minus]
            .map(|names| {
                Vec::from_iter(names.iter().filter_map(|name| mistakes.keep(self.find(name))))
            });
        let extract = settings.extract.as_ref().and_then(|text| mistakes.keep(pattern(text)));
        let mut words = |lists: &[Located<String>]| -> Vec<(String, String)> {
            let found = |name| mistakes.keep(named("list of words", name, &profile.words));
            let words = lists.iter().filter_map(found).flat_map(|list| words_of(list));
            words.map(|word| (word, String::new())).collect()
        };
        changes.extend(words(&settings.without));
        let is_altered = settings.form != Form::Text || settings.letters.is_some() || settings.join;
        let loses_words = !minus.is_empty() || !settings.keep.is_empty() || extract.is_some();
        ValueExtractor {
            if_has,
            if_lacks,
            sources,
            is_first_of: !settings.first_of.is_empty(),
            keeps_texts: changes.is_empty() && !is_altered && !loses_words,
            up_to: settings
                .up_to
                .iter()
                .map(|delimiter| Finder::new(delimiter).into_owned())
                .collect(),
            changes: changes.into_iter().collect(),
            minus,
            keep: words(&settings.keep).into_iter().collect(),
            extract,
            unless: words(&settings.unless).into_iter().collect(),
            only: words(&settings.only).into_iter().collect(),
            after: words(&settings.after).into_iter().collect(),
            before: words(&settings.before).into_iter().collect(),
            settings,
        }
    }

    fn source(&mut self, name: &Located<String>) -> Result<Source, Mistake> {
        if let Some(field) = Fields::likely_misspelling_of(name) {
            return Err(Mistake::unknown("field", name, [field]).at(&name.place));
        }
        match name.split_once('.') {
            Some(("dedup" | "frbr", _)) => Ok(Source::Field(self.fields.slot(name))),
            Some(_) => Err(name
                .place
                .mistake(format!("matching can't read {:?}", name.value))
                .fix("copy it to a dedup or frbr field with a rule, and name that here")),
            None => self.find(name).map(Source::Value),
        }
    }

    pub fn find(&self, name: &Located<String>) -> Result<ValueId, Mistake> {
        self.id(name).map_err(|mistake| mistake.at(&name.place))
    }

    pub fn id(&self, name: &str) -> Result<ValueId, Mistake> {
        let at = self.names.iter().position(|known| names::same(known, name));
        let known = self.names.iter().map(String::as_str);
        at.map(ValueId).ok_or_else(|| Mistake::unknown("value", name, known))
    }

    pub fn name(&self, value: ValueId) -> &str {
        &self.names[value.0]
    }

    /// These values, and those that they are read from.
    pub fn needs(&self, values: impl IntoIterator<Item = ValueId>) -> NeededValues {
        let mut needed = vec![false; self.extractors.len()];
        values.into_iter().for_each(|value| needed[value.0] = true);
        for (at, extractor) in self.extractors.iter().enumerate().rev() {
            for source in &extractor.sources {
                if let Source::Value(value) = source {
                    needed[value.0] |= needed[at];
                }
            }
            for value in extractor.if_has.iter().chain(&extractor.if_lacks).chain(&extractor.minus)
            {
                needed[value.0] |= needed[at];
            }
        }
        NeededValues(needed)
    }

    /// Those of the values that are read from a field, and not from other values alone.
    pub fn read_from_fields(&self, needs: &NeededValues) -> impl Iterator<Item = ValueId> {
        let is_field = |source: &Source| matches!(source, Source::Field(_));
        let values = (0..self.extractors.len()).map(ValueId);
        values
            .filter(move |&id| needs.has(id) && self.extractors[id.0].sources.iter().any(is_field))
    }

    /// Adds the rest of `all` to the values that were read `first`, which include all that need a
    /// field.
    pub fn complete(&self, known: &Values, first: &NeededValues, all: &NeededValues) -> Values {
        let (no_fields, mut buffers) = (self.fields.open(&[]), Buffers::default());
        let mut values = known.without_items();
        for (id, extractor) in (0..).map(ValueId).zip(&self.extractors) {
            if first.has(id) {
                known.items(id).iter().for_each(|&item| values.push_item(item));
            } else if all.has(id) && extractor.applies_to(&values) {
                extractor.read(&no_fields, &mut values, &mut buffers);
            }
            values.end_value();
        }
        values
    }

    /// Whether a rule keeps the record out of dedup, and out of works.
    pub fn exclusions(&self, vector: &[u8]) -> [bool; 2] {
        self.exclusions_in(&self.fields.open(vector))
    }

    fn exclusions_in(&self, vector: &ParsedVector) -> [bool; 2] {
        self.exclusions.map(|slot| vector.values(slot).next().is_some())
    }

    /// Calls `job` with the record's values. Those not needed are empty.
    pub fn read<T>(
        &self,
        vector: &[u8],
        needs: &NeededValues,
        job: impl FnOnce(&Values) -> T,
    ) -> T {
        let vector = self.fields.open(vector);
        SCRATCH.with_borrow_mut(|(values, buffers)| {
            values.clear();
            values.is_excluded = self.exclusions_in(&vector);
            for (extractor, &is_needed) in self.extractors.iter().zip(&needs.0) {
                if is_needed && extractor.applies_to(values) {
                    extractor.read(&vector, values, buffers);
                }
                values.end_value();
            }
            job(values)
        })
    }
}

fn named<'a, T>(
    what: &str,
    name: &Located<String>,
    all: &'a std::collections::BTreeMap<String, T>,
) -> Result<&'a T, Mistake> {
    let found = all.iter().find(|(known, _)| names::same(known, name)).map(|(_, entry)| entry);
    let known = all.keys().map(String::as_str);
    found.ok_or_else(|| Mistake::unknown(what, name, known).at(&name.place))
}

fn pattern(text: &Located<String>) -> Result<Regex, Mistake> {
    Regex::new(text).map_err(|error| {
        let error = error.to_string();
        let cause = error.lines().last().unwrap_or_default().trim_start_matches("error: ");
        text.place.mistake(format!("this is not a regular expression: {cause}"))
    })
}

fn words_of(list: &[String]) -> impl Iterator<Item = String> {
    list.iter().flat_map(|line| fold(line).split(' ').map(str::to_owned).collect::<Vec<_>>())
}

impl ValueExtractor {
    fn applies_to(&self, values: &Values) -> bool {
        let has = |value: &ValueId| !values.items(*value).is_empty();
        self.if_has.iter().all(has) && !self.if_lacks.iter().any(has)
    }

    fn read(&self, vector: &ParsedVector, values: &mut Values, buffers: &mut Buffers) {
        buffers.joined.clear();
        for &source in &self.sources {
            match source {
                Source::Field(slot) => {
                    for text in vector.values(slot) {
                        self.fold(text, &mut buffers.text);
                        self.apply_settings(values, buffers);
                    }
                }
                Source::Value(value) => {
                    for at in 0..values.items(value).len() {
                        let item = values.items(value)[at];
                        if !self.keeps_texts {
                            buffers.text.clear();
                            buffers.text.push_str(values.text(&item));
                            self.apply_settings(values, buffers);
                        } else if self.passes_word_lists(values.text(&item))
                            && self.has_room(values)
                        {
                            values.push_item(item);
                        }
                    }
                }
            }
            if self.is_first_of && !(values.open_items().is_empty() && buffers.joined.is_empty()) {
                break;
            }
        }
        if !buffers.joined.is_empty() {
            values.push(buffers.joined.trim_end(), &mut buffers.spaceless);
        }
    }

    fn fold(&self, mut text: &str, out: &mut String) {
        out.clear();
        for delimiter in &self.up_to {
            text = delimiter.find(text.as_bytes()).map_or(text, |at| &text[..at]);
        }
        match self.settings.form {
            Form::Name | Form::Surname => {
                let (surname, forenames) = split_name(text);
                fold_into(surname, out);
                if self.settings.form == Form::Name && !out.is_empty() {
                    let end = out.len();
                    out.push(' ');
                    fold_into(forenames, out);
                    let initial = out[end + 1..].chars().next().filter(|c| c.is_alphabetic());
                    out.truncate(initial.map_or(end, |c| end + 1 + c.len_utf8()));
                }
            }
            _ => fold_splitting_elisions(text, out),
        }
    }

    /// Applies the remaining settings to `buffers.text`, and adds the result to the current value.
    fn apply_settings(&self, values: &mut Values, buffers: &mut Buffers) {
        let Buffers { text, next, joined, spaceless } = buffers;
        if !self.changes.is_empty() {
            self.change_words(text, next);
            mem::swap(text, next);
        }
        if !self.minus.is_empty() || !self.keep.is_empty() {
            let others = self.minus.iter().flat_map(|&value| values.texts(value));
            let is_kept = |word: &&str| {
                (self.keep.is_empty() || self.keep.has(word))
                    && !others.clone().flat_map(words).any(|other| other == *word)
            };
            join_into(words(text).filter(is_kept), next);
            mem::swap(text, next);
        }
        if let Some(pattern) = &self.extract {
            join_into(pattern.find_iter(text).flat_map(|found| words(found.as_str())), next);
            mem::swap(text, next);
        }
        if text.is_empty() || !self.passes_word_lists(text) {
            return;
        }
        let mut keep = |text: &str| {
            if self.settings.join && !text.is_empty() {
                joined.extend([text, " "]);
            } else if self.has_room(values) {
                values.push(text, spaceless);
            }
        };
        let is_year = |number: &&str| number.len() == 4 && ("1000".."2200").contains(number);
        match self.settings.form {
            Form::Words => words(text).for_each(keep),
            Form::Numbers => self.numbers(text).for_each(keep),
            Form::Years => self.numbers(text).filter(is_year).for_each(keep),
            Form::LargestNumber => {
                self.numbers(text).max_by_key(|n| (n.len(), *n)).into_iter().for_each(keep);
            }
            Form::Text | Form::Name | Form::Surname => keep(self.shorten(text, next)),
        }
    }

    fn change_words(&self, text: &str, out: &mut String) {
        out.clear();
        let (mut copied, mut start) = (0, 0);
        for end in memchr::memchr_iter(b' ', text.as_bytes()).chain([text.len()]) {
            if let Some(other) = self.changes.get(&text[start..end]) {
                out.push_str(&text[copied..start]);
                out.push_str(other);
                copied = text.len().min(end + usize::from(other.is_empty()));
            }
            start = end + 1;
        }
        out.push_str(&text[copied..]);
        out.truncate(out.trim_ascii_end().len());
    }

    fn passes_word_lists(&self, text: &str) -> bool {
        let is_all_in = |list: &WordTable| words(text).all(|word| list.has(word));
        (self.unless.is_empty() || !is_all_in(&self.unless))
            && (self.only.is_empty() || is_all_in(&self.only))
    }

    fn has_room(&self, values: &Values) -> bool {
        values.open_items().len()
            < self.settings.take.map_or(MAX_TEXTS, |take| MAX_TEXTS.min(take.into()))
    }

    /// The numbers in a folded text, without leading zeros.
    fn numbers<'a>(&'a self, text: &'a str) -> impl Iterator<Item = &'a str> {
        let is_digit = |c: char| c.is_ascii_digit();
        let is_end = move |c: char| c == ' ' || is_digit(c);
        let mut at = 0;
        let runs = std::iter::from_fn(move || {
            let start = at + text.as_bytes()[at..].iter().position(u8::is_ascii_digit)?;
            at = text.len() - text[start..].trim_start_matches(is_digit).len();
            Some(start..at)
        });
        runs.filter_map(move |run| {
            let word_before = || text[..run.start].trim_end().rsplit(is_end).next();
            let word_after = || text[run.end..].trim_start().split(is_end).next();
            let fits = (self.after.is_empty() && self.before.is_empty())
                || word_before().is_some_and(|word| self.after.has(word))
                || word_after().is_some_and(|word| self.before.has(word));
            fits.then(|| text[run].trim_start_matches('0'))
        })
    }

    fn shorten<'a>(&self, text: &'a str, out: &'a mut String) -> &'a str {
        let Some(first) = self.settings.letters.map(usize::from) else { return text };
        let last = usize::from(self.settings.last_letters);
        let letters = || text.char_indices().filter(|&(_, c)| c != ' ');
        let Some((cut, _)) = letters().nth(first) else { return text };
        let Some(back) = last.checked_sub(1) else { return text[..cut].trim_end() };
        let tail = letters().nth_back(back).map_or(cut, |(at, _)| at.max(cut));
        out.clear();
        let _ = write!(out, "{}{}", &text[..cut], &text[tail..]);
        out
    }
}

/// The words of a folded text.
pub(super) fn words(text: &str) -> std::str::SplitAsciiWhitespace<'_> {
    text.split_ascii_whitespace()
}

fn join_into<'a>(words: impl Iterator<Item = &'a str>, out: &mut String) {
    out.clear();
    words.for_each(|word| out.extend([word, " "]));
    out.pop();
}

/// "Reed, Ann, 1950-" or "Ann Reed", as surname and forenames.
fn split_name(name: &str) -> (&str, &str) {
    let name = name.split('(').next().unwrap_or(name).trim_end_matches([' ', ',', '.']);
    let direct = || name.rsplit_once(' ').map(|(forenames, surname)| (surname, forenames));
    name.split_once(',').or_else(direct).unwrap_or((name, ""))
}

/// Folds "L'eau" to "l eau", so that the article can be left out like any other.
fn fold_splitting_elisions(text: &str, out: &mut String) {
    let mut start = 0;
    // The other byte begins the typographer's apostrophe.
    if memchr::memchr2(b'\'', 0xE2, text.as_bytes()).is_some() {
        for (at, _) in text.match_indices(['\'', '’']) {
            let word = text[..at].rsplit(|c: char| !c.is_alphabetic()).next();
            if matches!(word, Some("l" | "L" | "d" | "D")) {
                fold_into(&text[start..at], out);
                out.push(' ');
                start = at;
            }
        }
    }
    fold_into(&text[start..], out);
    out.truncate(out.trim_ascii_end().len());
}
