//! Turns a reading of a search into the index's queries, and decides what ranks first.

use std::ops::Bound;

use anyhow::Result;
use foldhash::HashMap;
use strum::VariantArray;
use tantivy::{
    DocSet, Searcher, TERMINATED, Term,
    query::{
        AllQuery, BooleanQuery, BoostQuery, ConstScoreQuery, DisjunctionMaxQuery, EnableScoring,
        Occur, PhrasePrefixQuery, PhraseQuery, Query, RangeQuery, TermQuery, TermSetQuery,
    },
    schema::{Field, IndexRecordOption},
};

use super::{
    Facet, SearchQuery,
    document::{Fields, SearchArea},
    keys::{Identifier, code_key, title_key, without_article},
    reading::Reading,
    stems::{Stem, possible_stems},
    syntax::{Clause, Form, Role, Target},
    words::{is_small_word, spellings, tokenized},
};

/// An identifier, or an exact title, outweighs any words.
const KEY_SCORE: f32 = 1000.0;
/// For a title that is only a part of the search, as when a name follows it, times its share.
const PART_SCORE: f32 = 60.0;
/// Titles are looked for among this many words at the start of a search.
const MAX_TITLE_WORDS: usize = 40;
/// How much a word's matches count outside the area where it scores highest.
const OTHER_AREAS_WEIGHT: f32 = 0.2;
const STEM_WEIGHT: f32 = 0.4;
const CORRECTION_WEIGHT: f32 = 0.7;

pub type BoxedQuery = Box<dyn Query>;

/// The index as one search sees it.
#[derive(Clone, Copy)]
pub struct Compiler<'a> {
    pub fields: &'a Fields,
    pub searcher: &'a Searcher,
}

impl Compiler<'_> {
    /// What the reading finds.
    pub fn matching(self, reading: &Reading) -> BoxedQuery {
        let any = |group: &Vec<Clause>| best_of(group.iter().map(|it| self.clause(it)), 0.0);
        let wanted = Vec::from_iter(distinct(&reading.wanted).map(any));
        let needed = wanted.len().min(reading.wanted.len() - reading.may_lack);
        let wanted: BoxedQuery = match wanted.len() {
            0 => Box::new(AllQuery),
            _ if reading.may_lack == 0 => Box::new(BooleanQuery::intersection(wanted)),
            _ => {
                let cited = self.cited(reading, wanted.iter().map(|it| it.box_clone()).collect());
                let most = BooleanQuery::union_with_minimum_required_clauses(wanted, needed);
                best_of([Box::new(most), cited], 0.0)
            }
        };
        let mut clauses = vec![(Occur::Must, wanted)];
        clauses.extend(distinct(&reading.filters).map(|it| (Occur::Must, scoring(any(it), 0.0))));
        clauses.extend(distinct(&reading.unwanted).map(|it| (Occur::MustNot, self.clause(it))));
        Box::new(BooleanQuery::new(clauses))
    }

    /// Narrows `matching` to the chosen facets and sources, and adds what raises a title's rank.
    pub fn ranked(
        self,
        matching: BoxedQuery,
        reading: &Reading,
        query: &SearchQuery,
    ) -> BoxedQuery {
        let mut clauses = vec![(Occur::Must, matching)];
        for (facet, value) in &query.facets {
            clauses.push((Occur::Must, self.having(*facet, value)));
        }
        if let Some(sources) = &query.sources {
            let terms = sources.iter().map(|source| self.fields.facet_term(Facet::Source, source));
            clauses.push((Occur::Must, any_of(terms, 0.0)));
        }
        let in_order = reading.texts.iter().filter_map(|text| {
            phrase(self.fields.part(SearchArea::Title), &tokenized(text), false)
        });
        let raising = [self.whole_titles(&reading.texts), best_of(in_order, 0.0)];
        let optional = distinct(&reading.optional).map(|clause| self.clause(clause));
        clauses.extend(raising.into_iter().chain(optional).map(|it| (Occur::Should, it)));
        Box::new(BooleanQuery::new(clauses))
    }

    pub fn finds_any(self, query: &dyn Query) -> Result<bool> {
        let weight = query.weight(EnableScoring::disabled_from_searcher(self.searcher))?;
        for segment in self.searcher.segment_readers() {
            let mut scorer = weight.scorer(segment, 1.0)?;
            while scorer.doc() != TERMINATED {
                if !segment.is_deleted(scorer.doc()) {
                    return Ok(true);
                }
                scorer.advance();
            }
        }
        Ok(false)
    }

    /// How many titles have the term. A damaged index is reported when it is searched.
    pub fn frequency(self, term: &Term) -> u64 {
        self.searcher.doc_freq(term).unwrap_or(0)
    }

    pub fn clause(self, clause: &Clause) -> BoxedQuery {
        match (clause.target, clause.text.split_once('-')) {
            (Target::Words(areas), _) => self.words(clause, areas),
            (Target::Key(Identifier::Year), Some((from, to))) => {
                let years = from.parse().unwrap_or(0)..=to.parse().unwrap_or(u16::MAX).min(2200);
                let keys = years.map(|year| Identifier::Year.key(&year.to_string()));
                let terms = TermSetQuery::new(keys.map(|key| self.fields.key_term(&key)));
                scoring(Box::new(terms), KEY_SCORE)
            }
            (Target::Key(kind), _) => self.keys([kind.key(&clause.text)]),
            (Target::Facet(facet), _) => {
                let values = facet.meanings(&clause.text);
                best_of(values.iter().map(|value| self.having(facet, value)), 0.0)
            }
        }
    }

    fn having(self, facet: Facet, value: &str) -> BoxedQuery {
        let mut terms = vec![self.fields.facet_term(facet, value)];
        if matches!(facet, Facet::Library | Facet::Location) {
            terms.push(self.fields.key_term(&code_key(facet, value)));
        }
        any_of(terms, 0.0)
    }

    /// Titles that the search has whole, with a word of their author: a citation of another edition.
    fn cited(self, reading: &Reading, words: Vec<BoxedQuery>) -> BoxedQuery {
        let names = reading.wanted.iter().flatten().filter(|it| !it.has_digits());
        let names =
            names.map(|name| self.clause(&Clause::new(Target::NAMES, name.form, &name.text)));
        Box::new(BooleanQuery::intersection(vec![
            scoring(self.whole_titles(&reading.texts), 0.0),
            scoring(best_of(names, 0.0), 0.0),
            Box::new(BooleanQuery::union(words)),
        ]))
    }

    /// Titles that are the text, whatever their article and spacing.
    pub fn titled(self, text: &str) -> BoxedQuery {
        let mut terms = Vec::new();
        for spelling in spellings(text) {
            let words = Vec::from_iter(spelling.split_ascii_whitespace());
            let forms = [words.as_slice()].into_iter().chain(without_article(&words));
            terms.extend(forms.map(|words| self.fields.key_term(&title_key(words))));
        }
        any_of(terms, 0.0)
    }

    /// The text as an identifier of any kind.
    pub fn numbered(self, text: &str) -> BoxedQuery {
        // A year is among the words already, and a short number is seldom meant as an id.
        let is_long = text.chars().filter(|c| c.is_alphanumeric()).count() > 4;
        let has_digits = text.contains(|c: char| c.is_ascii_digit());
        self.keys(Identifier::VARIANTS.iter().filter_map(|kind| {
            let may_be = match kind {
                Identifier::Year => false,
                Identifier::Id => text.len() > 4 && (has_digits || text.contains('.')),
                Identifier::CallNumber => {
                    has_digits && (is_long || text.contains(char::is_alphabetic))
                }
                _ => is_long && has_digits,
            };
            may_be.then(|| kind.key(text))
        }))
    }

    fn words(self, clause: &Clause, areas: &[SearchArea]) -> BoxedQuery {
        let is_prefix = clause.text.ends_with('*');
        let is_stemmed = clause.form == Form::Word && clause.role != Role::Unwanted && !is_prefix;
        let spellings = spellings(&clause.text);
        let stems = spellings.iter().filter(|_| is_stemmed).flat_map(|word| possible_stems(word));
        let stems = Vec::from_iter(stems);
        let weight = if clause.form == Form::Correction { CORRECTION_WEIGHT } else { 1.0 };
        let mut anywhere = Vec::new();
        for &area in areas {
            let (field, weight) = (self.fields.part(area), weight * area.weight());
            let written = spellings.iter().filter_map(|words| phrase(field, words, is_prefix));
            anywhere.extend(written.map(|it| Box::new(BoostQuery::new(it, weight)) as BoxedQuery));
            anywhere.extend(self.stemmed(&stems, area));
        }
        if clause.target == Target::ANYWHERE {
            anywhere.push(self.numbered(&clause.text));
        }
        best_of(anywhere, OTHER_AREAS_WEIGHT)
    }

    /// The commonest stem sets the score, or a word would count as rare in a rare language.
    fn stemmed(self, stems: &[Stem], area: SearchArea) -> Option<BoxedQuery> {
        let (field, mut terms, mut most) = (self.fields.stems(area)?, Vec::new(), 0);
        for Stem { text, is_word } in stems {
            let mut titles = 0;
            for field in [field].into_iter().chain(is_word.then(|| self.fields.part(area))) {
                let term = Term::from_field_text(field, text);
                let count = self.frequency(&term);
                titles += count;
                terms.extend((count > 0).then_some(term));
            }
            most = titles.max(most);
        }
        let (count, all) = ((most > 0).then_some(most)? as f32, self.searcher.num_docs() as f32);
        let rarity = ((all.max(count) - count + 0.5) / (count + 0.5)).ln_1p();
        Some(any_of(terms, rarity * STEM_WEIGHT * area.weight()))
    }

    /// Scores the titles that are one of the texts, or a run of its words.
    fn whole_titles(self, texts: &[String]) -> BoxedQuery {
        let mut scores = HashMap::<String, f32>::default();
        let mut offer = |words: &[&str], score: f32| {
            let best = scores.entry(title_key(words)).or_default();
            *best = best.max(score);
        };
        let length = |words: &[&str]| words.iter().map(|word| word.len()).sum::<usize>() as f32;
        for text in texts.iter().flat_map(|text| spellings(text)) {
            let words = Vec::from_iter(text.split_ascii_whitespace());
            offer(&words, KEY_SCORE);
            if let Some(rest) = without_article(&words) {
                offer(rest, KEY_SCORE / 2.0);
            }
            let first = &words[..words.len().min(MAX_TITLE_WORDS)];
            for run in (1..=first.len()).flat_map(|count| first.windows(count)) {
                if !run.iter().all(|word| is_small_word(word)) {
                    offer(run, PART_SCORE * (length(run) / length(&words)).powf(1.5));
                }
            }
        }
        let terms = scores.into_iter().map(|(key, score)| (self.fields.key_term(&key), score));
        let present = terms.filter(|(term, _)| self.frequency(term) > 0);
        best_of(present.map(|(term, score)| any_of([term], score)), 0.0)
    }

    fn keys(self, keys: impl IntoIterator<Item = String>) -> BoxedQuery {
        any_of(keys.into_iter().map(|key| self.fields.key_term(&key)), KEY_SCORE)
    }
}

/// What is typed twice is searched once.
fn distinct<T: PartialEq>(all: &[T]) -> impl Iterator<Item = &T> {
    all.iter().enumerate().filter(|(at, it)| !all[..*at].contains(it)).map(|(_, it)| it)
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

/// The best score among the queries, plus `others_weight` times the others.
pub fn best_of(queries: impl IntoIterator<Item = BoxedQuery>, others_weight: f32) -> BoxedQuery {
    Box::new(DisjunctionMaxQuery::with_tie_breaker(Vec::from_iter(queries), others_weight))
}

fn any_of(terms: impl IntoIterator<Item = Term>, score: f32) -> BoxedQuery {
    let query = |term| Box::new(TermQuery::new(term, IndexRecordOption::Basic)) as BoxedQuery;
    scoring(Box::new(BooleanQuery::union(terms.into_iter().map(query).collect())), score)
}

fn scoring(query: BoxedQuery, score: f32) -> BoxedQuery {
    Box::new(ConstScoreQuery::new(query, score))
}
