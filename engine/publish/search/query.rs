//! Reads what a searcher typed. No text is an error of syntax: what is not an operator is a word.

use std::{ops::Bound, sync::LazyLock};

use regex::{Captures, Regex};
use strum::VariantArray;
use tantivy::{
    Term,
    query::{
        AllQuery, BooleanQuery, BoostQuery, ConstScoreQuery, DisjunctionMaxQuery, EmptyQuery,
        Occur, PhrasePrefixQuery, PhraseQuery, Query, RangeQuery, TermQuery, TermSetQuery,
    },
    schema::{Field, IndexRecordOption},
};

use super::{
    Facet, SearchQuery,
    document::{Fields, SearchArea},
    words::{Identifier, title_key, tokenized},
};
use crate::{model::Mistake, record::identifiers};

const MAX_CHARACTERS: usize = 1000;
/// An identifier, or an exact title, outweighs any words.
const KEY_SCORE: f32 = 50.0;
/// How much a word's matches count outside the area where it scores highest.
const OTHER_AREAS_WEIGHT: f32 = 0.2;
const HYPHENS: [char; 5] = ['\u{2010}', '\u{2011}', '\u{2012}', '\u{2013}', '\u{2212}'];

static SPELLED_ISBN: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?i)\b(isbn(?:-?1[03]\b)?:?\s*)?((?:97[89][ -]?)?(?:[0-9][ -]?){9}[0-9x])\b(?:\s*\([^)]*\))?";
    Regex::new(pattern).expect("a regex")
});

static CLAUSE: LazyLock<Regex> = LazyLock::new(|| {
    let fields = "title|author|creator|subject|publisher|type|language|source|topic|decade|year|\
                  isbn|issn|lccn|oclc|doi|id";
    let pattern = format!(r#"(-)?(?:((?i-u:{fields})):\s*)?(?:["“„]([^"“”]*)["“”]?|([^\s"“”„]+))"#);
    Regex::new(&pattern).expect("a regex")
});

type BoxedQuery = Box<dyn Query>;

pub fn compile(query: &SearchQuery, fields: &Fields) -> Result<BoxedQuery, Mistake> {
    if query.words.chars().count() > MAX_CHARACTERS {
        let mistake = Mistake::new(format!("a search may have up to {MAX_CHARACTERS} characters"));
        return Err(mistake.fix("keep the words that matter most"));
    }
    let words = with_isbns_joined(&query.words);
    let (mut wanted, mut clauses) = (Vec::<Vec<BoxedQuery>>::new(), Vec::new());
    let (mut is_alternative, mut is_unwanted) = (false, false);
    for clause in CLAUSE.captures_iter(&words) {
        if matches!(&clause[0], "OR" | "AND" | "NOT") && !wanted.is_empty() {
            (is_alternative, is_unwanted) = (&clause[0] == "OR", &clause[0] == "NOT");
            continue;
        }
        let Some(found) = clause_query(&clause, fields) else { continue };
        match wanted.last_mut() {
            _ if is_unwanted || clause.get(1).is_some() => clauses.push((Occur::MustNot, found)),
            Some(alternatives) if is_alternative => alternatives.push(found),
            _ => wanted.push(vec![found]),
        }
        (is_alternative, is_unwanted) = (false, false);
    }
    if wanted.is_empty() {
        let is_only_punctuation = clauses.is_empty() && !words.trim().trim_matches('*').is_empty();
        let all: BoxedQuery =
            if is_only_punctuation { Box::new(EmptyQuery) } else { Box::new(AllQuery) };
        clauses.push((Occur::Must, all));
    } else {
        clauses.push((Occur::Should, keys([title_key(&words)], fields)));
        let in_order = phrase(fields.part(SearchArea::Title), &tokenized(&words), false);
        clauses.extend(in_order.map(|in_order| (Occur::Should, in_order)));
    }
    clauses.extend(
        wanted
            .into_iter()
            .map(|any| (Occur::Must, Box::new(BooleanQuery::union(any)) as BoxedQuery)),
    );
    for (facet, value) in &query.facets {
        clauses.push((Occur::Must, any_of([fields.facet_term(*facet, value)], 0.0)));
    }
    if let Some(sources) = &query.sources {
        let terms = sources.iter().map(|source| fields.facet_term(Facet::Source, source));
        clauses.push((Occur::Must, any_of(terms, 0.0)));
    }
    Ok(Box::new(BooleanQuery::new(clauses)))
}

/// `ISBN 0 306 40615 2 (pbk.)` would be seven words.
fn with_isbns_joined(words: &str) -> String {
    let words = words.replace(HYPHENS, "-");
    let joined = SPELLED_ISBN.replace_all(&words, |found: &Captures| {
        let digits = found[2].replace([' ', '-'], "");
        match found.get(1) {
            Some(_) => format!("isbn:{digits}"),
            None if identifiers::isbn13(&digits).is_ok() => digits,
            None => found[0].to_owned(),
        }
    });
    joined.into_owned()
}

/// `None` if the clause has no searchable word.
fn clause_query(clause: &Captures, fields: &Fields) -> Option<BoxedQuery> {
    let text = clause.get(3).or(clause.get(4))?.as_str();
    let field = clause.get(2).map(|name| name.as_str().to_lowercase());
    let parts: &[SearchArea] = match field.as_deref() {
        None => SearchArea::VARIANTS,
        Some("title") => &[SearchArea::Title, SearchArea::OtherTitles],
        Some("author" | "creator") => &[SearchArea::Names],
        Some("subject" | "topic") => &[SearchArea::Subjects],
        Some("publisher") => &[SearchArea::Publisher],
        Some(name) => return exact(name, text, fields),
    };
    let (words, is_prefix) = (tokenized(text), text.ends_with('*'));
    let in_part = |part: &SearchArea| {
        let found = phrase(fields.part(*part), &words, is_prefix)?;
        Some(Box::new(BoostQuery::new(found, part.weight())) as BoxedQuery)
    };
    let mut anywhere = parts.iter().map(in_part).collect::<Option<Vec<_>>>()?;
    if field.is_none() && text.contains(|c: char| c.is_ascii_digit() || c == '.') {
        // A year is among the words already, and a short number is seldom meant as an id.
        let numbers = Identifier::VARIANTS.iter().filter(|_| text.len() > 4);
        anywhere.push(keys(numbers.map(|number| number.key(text)), fields));
    }
    Some(Box::new(DisjunctionMaxQuery::with_tie_breaker(anywhere, OTHER_AREAS_WEIGHT)))
}

/// A field whose values must match exactly.
fn exact(name: &str, text: &str, fields: &Fields) -> Option<BoxedQuery> {
    Some(match (name.parse::<Identifier>(), text.split_once('-')) {
        (Ok(Identifier::Year), Some((from, to))) => {
            let years = from.parse().unwrap_or(0)..=to.parse().unwrap_or(u16::MAX).min(2200);
            keys(years.map(|year| Identifier::Year.key(&year.to_string())), fields)
        }
        (Ok(number), _) => keys([number.key(text)], fields),
        (Err(_), _) => match name.parse().ok()? {
            Facet::Decade => {
                let decade = format!("{}s", text.trim_end_matches('s'));
                any_of([fields.facet_term(Facet::Decade, &decade)], 0.0)
            }
            facet => any_of([fields.facet_term(facet, text)], 0.0),
        },
    })
}

fn phrase(field: Field, words: &str, is_prefix: bool) -> Option<BoxedQuery> {
    let term = |word: &str| Term::from_field_text(field, word);
    let mut terms = Vec::from_iter(words.split_ascii_whitespace().map(term));
    Some(match (terms.len(), is_prefix) {
        (0, _) => return None,
        (1, false) => Box::new(TermQuery::new(terms.pop()?, IndexRecordOption::WithFreqs)),
        (1, true) => {
            let last = term(&format!("{words}{}", char::MAX));
            Box::new(RangeQuery::new(Bound::Included(terms.pop()?), Bound::Excluded(last)))
        }
        (_, false) => Box::new(PhraseQuery::new(terms)),
        (_, true) => {
            let mut query = PhrasePrefixQuery::new(terms);
            query.set_max_expansions(1000);
            Box::new(query)
        }
    })
}

fn keys(keys: impl IntoIterator<Item = String>, fields: &Fields) -> BoxedQuery {
    any_of(keys.into_iter().map(|key| Term::from_field_text(fields.keys, &key)), KEY_SCORE)
}

fn any_of(terms: impl IntoIterator<Item = Term>, score: f32) -> BoxedQuery {
    Box::new(ConstScoreQuery::new(Box::new(TermSetQuery::new(terms)), score))
}
