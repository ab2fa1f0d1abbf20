//! Chooses how to read a search: strictly if that finds anything, and else more and more loosely.
//!
//! Facets and sources play no part in the choice, so that narrowing a result never changes it.

use anyhow::Result;
use serde::Serialize;
use tantivy::query::{BooleanQuery, ConstScoreQuery, EmptyQuery};

use super::{
    SearchQuery,
    keys::Identifier,
    query::{BoxedQuery, Compiler, best_of},
    reading::Reading,
    spelling::{Suspects, corrected},
    syntax::{Clause, Form, Role, Target},
    words::is_small_word,
};
use crate::record::{fold::fold, identifiers};

/// With this many words beside an identifier, a search is a pasted citation.
const CITATION_WORDS: usize = 6;
/// Puts the heading "Smith, John, -1718" above the other Smiths and Johns, and below exact titles.
const HEADING_SCORE: f32 = 200.0;

/// What was done because the search as typed found nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Fallback {
    PlainWords,
    NearSpellings,
    MostWords,
}

impl Fallback {
    pub fn explanation(self) -> &'static str {
        match self {
            Self::PlainWords => "Nothing matched as typed, so it was searched as plain words",
            Self::NearSpellings => "Nothing matched as typed, so near spellings were searched too",
            Self::MostWords => "No title has all of the words, so these have most of the words",
        }
    }
}

pub struct Interpretation {
    pub query: BoxedQuery,
    pub fallback: Option<Fallback>,
    /// A search with only filters is a list, and has no ranking.
    pub has_words: bool,
}

pub fn interpret(
    clauses: &[Clause],
    query: &SearchQuery,
    index: Compiler,
) -> Result<Interpretation> {
    let chosen = |matching, reading: &Reading, fallback| Interpretation {
        query: index.ranked(matching, reading, query),
        fallback,
        has_words: !reading.wanted.is_empty(),
    };
    let mut strict = Reading::strict(clauses);
    if clauses.is_empty() && !query.words.trim().trim_matches('*').is_empty() {
        return Ok(chosen(Box::new(EmptyQuery), &strict, None));
    }
    let typed = Vec::from_iter(clauses.iter().map(|clause| clause.typed.as_str())).join(" ");
    let mut matching = vec![index.matching(&strict)];
    matching.extend(spaced_number(clauses, index));
    let as_typed = best_of(matching, 1.0);
    if query.is_exact {
        return Ok(chosen(as_typed, &strict, None));
    }
    let named = named_titles(clauses, &typed, index);
    if is_identifier_search(clauses) || index.finds_any(&*as_typed)? {
        if clauses.iter().any(|clause| clause.has_doubtful_operator || clause.is_spaced) {
            strict.texts.push(typed);
        }
        return Ok(chosen(best_of([as_typed].into_iter().chain(named), 0.0), &strict, None));
    }
    Ok(match loosened(clauses, index)? {
        Some((fallback, reading)) => {
            // Words that are spaced otherwise than in the title are still that title.
            let matching = best_of([index.matching(&reading)].into_iter().chain(named), 0.0);
            chosen(matching, &reading, Some(fallback))
        }
        None => {
            let named = best_of(named.into_iter().chain([index.titled(&typed)]), 0.0);
            let fallback = index.finds_any(&*named)?.then_some(Fallback::PlainWords);
            chosen(named, &Reading { texts: vec![typed], ..strict }, fallback)
        }
    })
}

/// The first looser reading that finds anything.
fn loosened(clauses: &[Clause], index: Compiler) -> Result<Option<(Fallback, Reading)>> {
    let finds_any = |reading: &Reading| index.finds_any(&*index.matching(reading));
    let plain = Reading::plain(clauses, |at, _| is_text(clauses, at, index));
    let attempts = [
        (Fallback::PlainWords, None),
        (Fallback::NearSpellings, Some(Suspects::Unknown)),
        (Fallback::NearSpellings, Some(Suspects::All)),
        (Fallback::MostWords, Some(Suspects::Unknown)),
    ];
    for (fallback, suspects) in attempts {
        let mut reading = suspects.map_or(Ok(plain.clone()), |it| corrected(&plain, it, index))?;
        if fallback == Fallback::MostWords {
            // A citation's years and pages are often not the record's, so they don't raise the bar.
            let words = reading.wanted.iter().filter(|any| !any[0].has_digits()).count();
            reading.may_lack = reading.wanted.len().saturating_sub((words / 2 + 1).max(2));
        }
        if finds_any(&reading)? {
            return Ok(Some((fallback, reading)));
        }
        // If the words are found and a filter leaves nothing, then nothing is the right answer.
        let is_filtered = !reading.filters.is_empty() || !reading.unwanted.is_empty();
        if is_filtered && finds_any(&reading.without_filters())? {
            break;
        }
    }
    Ok(None)
}

/// Whether a clause's operator or field is likely part of a title or a heading.
fn is_text(clauses: &[Clause], at: usize, index: Compiler) -> bool {
    let clause = &clauses[at];
    clause.has_doubtful_operator
        || match clause.target {
            Target::Key(Identifier::Year) | Target::Facet(_) => {
                let phrase = Clause::new(Target::TITLES, Form::Quoted, &clause.typed);
                // Many words are valid values too, as in "Body language: art and science".
                match (clause.is_spaced, is_valid(clause, index)) {
                    (true, false) => true,
                    (false, true) => false,
                    _ => is_found(&phrase, index),
                }
            }
            // A search for an identifier never gets this far, so it is in a citation.
            Target::Key(_) => clause.role == Role::Wanted,
            Target::Words(_) => clause.is_spaced && at > 0 && clauses[at - 1].is_bare(),
        }
}

/// A damaged index is reported when it is searched.
fn is_found(clause: &Clause, index: Compiler) -> bool {
    index.finds_any(&*index.clause(clause)).unwrap_or(false)
}

fn is_valid(filter: &Clause, index: Compiler) -> bool {
    let is_standard = match filter.target {
        Target::Facet(facet) => facet.meanings(&filter.text).iter().any(|it| facet.is_standard(it)),
        _ => filter.text.chars().all(|c| c.is_ascii_digit() || c == '-'),
    };
    is_standard || is_found(filter, index)
}

/// A number that is not found is not in the catalog, and a similar one would mislead.
fn is_identifier_search(clauses: &[Clause]) -> bool {
    let wanted = || clauses.iter().filter(|it| it.role != Role::Unwanted && !it.target.is_filter());
    let is_identifier = |clause: &Clause| match clause.target {
        Target::Key(_) => clause.has_digits() || !clause.is_spaced,
        _ => clause.text.len() >= 10 && identifiers::isbn13(&clause.text).is_ok(),
    };
    // The letters of a call number, as in "QA 76.73 .R87", are not words.
    let is_word = |clause: &&Clause| {
        let is_code = clause.has_digits() && clause.form != Form::Quoted;
        !is_identifier(clause) && !is_code && fold(&clause.text).len() > 2
    };
    let words =
        wanted().filter(is_word).map(|it| it.text.split_whitespace().count()).sum::<usize>();
    let is_number = words == 0 && wanted().any(|clause| clause.has_digits() && !clause.is_spaced);
    is_number || (words < CITATION_WORDS && wanted().any(is_identifier))
}

/// The words together as one call number or standard number, which may be spaced in any way.
fn spaced_number(clauses: &[Clause], index: Compiler) -> Option<BoxedQuery> {
    let reading = Reading::strict(clauses);
    let parts = Vec::from_iter(reading.wanted.iter().flatten());
    let (first, rest) = parts.split_first()?;
    if first.form != Form::Word || rest.is_empty() || !rest.iter().all(|part| part.is_bare()) {
        return None;
    }
    let text = Vec::from_iter(parts.iter().map(|part| part.text.as_str())).join(" ");
    let number = match first.target {
        Target::Key(_) => index.clause(&Clause::new(first.target, Form::Word, &text)),
        _ if first.is_bare() => index.numbered(&text),
        _ => return None,
    };
    let filters = index.matching(&Reading { wanted: Vec::new(), ..reading.clone() });
    // An ISBN is found in any text, where the words beside it would be ignored.
    let is_isbn = identifiers::isbn13(&text).is_ok();
    (!is_isbn).then(|| Box::new(BooleanQuery::intersection(vec![number, filters])) as BoxedQuery)
}

/// What the search plainly names, and its strict reading may miss while finding other things:
/// "The Walden", "Walden by Thoreau", "MAN SHALL NOT LIVE" and "Bayly, Lewis, -1631".
fn named_titles(clauses: &[Clause], typed: &str, index: Compiler) -> Vec<BoxedQuery> {
    let may_be_text = |it: &Clause| it.is_bare() || it.has_doubtful_operator || it.is_spaced;
    if clauses.is_empty() || !clauses.iter().all(may_be_text) {
        return Vec::new();
    }
    let mut named = vec![index.titled(typed)];
    if !clauses.iter().all(Clause::is_bare) {
        if clauses[0].is_bare() {
            let phrase = index.clause(&Clause::new(Target::ANYWHERE, Form::Quoted, typed));
            named.push(Box::new(ConstScoreQuery::new(phrase, HEADING_SCORE)));
        }
        return named;
    }
    if let Some(by) = clauses.iter().rposition(|clause| clause.text.eq_ignore_ascii_case("by")) {
        let within = |words: &[Clause], target| {
            let words = words.iter().filter(|word| !is_small_word(&fold(&word.text)));
            Vec::from_iter(words.map(|it| index.clause(&Clause::new(target, it.form, &it.text))))
        };
        let mut words = within(&clauses[..by], Target::TITLES);
        let names = within(&clauses[by + 1..], Target::NAMES);
        if !words.is_empty() && !names.is_empty() {
            words.extend(names);
            named.push(Box::new(BooleanQuery::intersection(words)));
        }
    }
    named
}
