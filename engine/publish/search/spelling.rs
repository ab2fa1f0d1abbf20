//! Finds what a mistyped word may stand for, among the words of the index.

use std::cmp::Reverse;

use anyhow::Result;
use foldhash::HashMap;
use tantivy::{Term, query::FuzzyTermQuery};

use super::{
    document::SearchArea,
    query::Compiler,
    reading::Reading,
    syntax::{Clause, Form, Target},
    words::tokenized,
};

const DICTIONARY: [SearchArea; 4] =
    [SearchArea::Title, SearchArea::OtherTitles, SearchArea::Names, SearchArea::Subjects];
const NEAR_WORDS: usize = 12;
const MAX_LETTERS: usize = 60;
/// These bound the work for a long search.
const MAX_CORRECTED_WORDS: usize = 16;
const MAX_TEXTS: usize = 16;
/// A word of this many letters may have two slips.
const LONG_WORD: usize = 7;

/// Which words of a search are taken for mistyped.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Suspects {
    /// Those that no title has.
    Unknown,
    All,
}

/// The reading with near spellings as alternatives to its words.
pub fn corrected(reading: &Reading, suspects: Suspects, index: Compiler) -> Result<Reading> {
    let mut corrected = reading.clone();
    let words = Vec::from_iter(reading.wanted.iter().map(|group| word_of(group)));
    let mut budget = MAX_CORRECTED_WORDS;
    for (at, word) in words.iter().enumerate() {
        let Some((clause, word)) = word else { continue };
        let correction = |text: &str| Clause::new(clause.target, Form::Correction, text);
        if let Some(Some((_, next))) = words.get(at + 1) {
            let joined = format!("{word}{next}");
            if frequency(&joined, &DICTIONARY, index) > 0 {
                corrected.wanted[at].push(correction(&joined));
                corrected.wanted[at + 1].push(correction(&joined));
            }
        }
        let is_unknown = !index.finds_any(&*index.clause(clause))?;
        let is_suspect = is_unknown || suspects == Suspects::All;
        // Another number is no near spelling.
        if !is_suspect || clause.has_digits() || budget == 0 {
            continue;
        }
        budget -= 1;
        let mut guesses = near_words(word, 1, index)?;
        guesses.extend(separated(word, index));
        if is_unknown
            && word.chars().count() >= LONG_WORD
            && guesses.iter().all(|it| it.contains(' '))
        {
            guesses.extend(near_words(word, 2, index)?);
        }
        corrected.wanted[at].extend(guesses.iter().map(|guess| correction(guess)));
        if is_unknown {
            corrected.texts = with_each(&corrected.texts, word, &guesses);
        }
    }
    Ok(corrected)
}

/// The group's clause and its word, if it is a single word.
fn word_of(group: &[Clause]) -> Option<(&Clause, String)> {
    let [clause @ Clause { target: Target::Words(_), .. }] = group else { return None };
    let word = tokenized(&clause.text);
    let is_word =
        !word.contains(' ') && !clause.text.ends_with('*') && word.chars().count() <= MAX_LETTERS;
    is_word.then_some((clause, word))
}

fn with_each(texts: &[String], word: &str, guesses: &[String]) -> Vec<String> {
    let replaced = |text: &str, guess: &str| {
        let text = tokenized(text);
        Vec::from_iter(text.split(' ').map(|it| if it == word { guess } else { it })).join(" ")
    };
    let others = guesses.iter().flat_map(|guess| texts.iter().map(|text| replaced(text, guess)));
    others.chain(texts.iter().cloned()).take(MAX_TEXTS).collect()
}

fn frequency(word: &str, areas: &[SearchArea], index: Compiler) -> u64 {
    let term = |area: &SearchArea| Term::from_field_text(index.fields.part(*area), word);
    areas.iter().map(|area| index.frequency(&term(area))).sum()
}

/// The commonest words within so many slips. Swapping two letters is one slip.
fn near_words(word: &str, slips: u8, index: Compiler) -> Result<Vec<String>> {
    if word.chars().count() < 3 {
        return Ok(Vec::new());
    }
    let term = Term::from_field_text(index.fields.part(SearchArea::Title), word);
    let automaton = FuzzyTermQuery::new(term, slips, true).automaton()?;
    let mut counts = HashMap::<String, u32>::default();
    for segment in index.searcher.segment_readers() {
        for area in DICTIONARY {
            let words = segment.inverted_index(index.fields.part(area))?;
            let mut near = words.terms().search(&automaton).into_stream()?;
            while let Some((found, info)) = near.next() {
                *counts.entry(String::from_utf8_lossy(found).into_owned()).or_default() +=
                    info.doc_freq;
            }
        }
    }
    counts.remove(word);
    let mut near = Vec::from_iter(counts.into_iter().map(|(word, count)| (Reverse(count), word)));
    near.sort_unstable();
    Ok(near.into_iter().take(NEAR_WORDS).map(|(_, word)| word).collect())
}

/// The word as words that were run together: any two, and the likeliest longer series.
fn separated(word: &str, index: Compiler) -> Vec<String> {
    let count = |piece: &str| frequency(piece, &[SearchArea::Title, SearchArea::Names], index);
    let cuts = Vec::from_iter(word.char_indices().map(|(at, _)| at).chain([word.len()]));
    let halves = cuts.iter().map(|cut| word.split_at(*cut));
    let pairs = halves.filter(|(first, second)| count(first) > 0 && count(second) > 0);
    let mut found = Vec::from_iter(pairs.map(|(first, second)| format!("{first} {second}")));

    // For each cut, the least unlikely words that lead up to it.
    let titles = 2.0 * index.searcher.num_docs() as f64 + 1.0;
    let mut best: Vec<Option<(f64, Vec<&str>)>> = vec![Some((0.0, Vec::new()))];
    for &end in cuts.iter().skip(1) {
        let ways = best.iter().zip(&cuts).filter_map(|(before, &start)| {
            let (cost, pieces) = before.as_ref()?;
            let piece = &word[start..end];
            let count = Some(count(piece)).filter(|count| *count > 0)?;
            Some((cost + (titles / count as f64).ln(), [&pieces[..], &[piece]].concat()))
        });
        let way = ways.min_by(|a, b| a.0.total_cmp(&b.0));
        best.push(way);
    }
    let series = best.pop().flatten().map(|(_, pieces)| pieces).filter(|pieces| pieces.len() > 2);
    found.extend(series.map(|pieces| pieces.join(" ")));
    found
}
