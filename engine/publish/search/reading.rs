//! One way to understand a search: strictly, or as plain words.

use super::{
    document::SearchArea,
    syntax::{Clause, Form, Role, Target},
    words::{is_han, is_small_word, tokenized},
};

/// What a citation has and a record lacks.
const CITATION_WORDS: [&str; 13] = [
    "ed",
    "eds",
    "edited",
    "trans",
    "al",
    "vol",
    "pp",
    "print",
    "web",
    "retrieved",
    "accessed",
    "nd",
    "isbn",
];

/// Clauses joined by OR.
pub type AnyOf = Vec<Clause>;

#[derive(Clone, Debug, Default)]
pub struct Reading {
    pub wanted: Vec<AnyOf>,
    /// How many of `wanted` a title may lack.
    pub may_lack: usize,
    /// These only raise the rank.
    pub optional: Vec<Clause>,
    pub filters: Vec<AnyOf>,
    pub unwanted: Vec<Clause>,
    /// The words in order, in each spelling that is searched, to compare with whole titles.
    pub texts: Vec<String>,
}

impl Reading {
    pub fn strict(clauses: &[Clause]) -> Self {
        let (mut groups, mut unwanted) = (Vec::<AnyOf>::new(), Vec::new());
        for clause in clauses.iter().cloned() {
            match (clause.role, groups.last_mut()) {
                (Role::Unwanted, _) => unwanted.push(clause),
                (Role::Alternative, Some(alternatives)) => alternatives.push(clause),
                _ => groups.push(vec![clause]),
            }
        }
        let (filters, wanted): (Vec<_>, Vec<_>) =
            groups.into_iter().partition(|group| group.iter().all(|it| it.target.is_filter()));
        let in_titles = wanted.iter().flatten().filter(|clause| {
            matches!(clause.target, Target::Words(areas) if areas.contains(&SearchArea::Title))
        });
        let text = Vec::from_iter(in_titles.map(|clause| clause.text.as_str())).join(" ");
        Self { wanted, filters, unwanted, texts: vec![text], ..Self::default() }
    }

    /// Phrases and punctuation are broken up, and small words become optional. A clause for which
    /// `is_text` holds loses its operator and its field, which are then words like the others.
    pub fn plain(clauses: &[Clause], is_text: impl Fn(usize, &Clause) -> bool) -> Self {
        let (mut plain, mut links) = (Vec::new(), Vec::new());
        for (at, clause) in clauses.iter().enumerate() {
            let (role, target, text) = match is_text(at, clause) {
                true => (Role::Wanted, Target::ANYWHERE, &clause.typed),
                false => (clause.role, clause.target, &clause.text),
            };
            if role != Role::Wanted || !matches!(target, Target::Words(_)) {
                plain.push(clause.clone());
            } else if text.contains("://") || text.to_lowercase().starts_with("doi:") {
                links.push(clause.clone());
            } else {
                plain.extend(split(text).iter().map(|word| Clause::new(target, Form::Word, word)));
            }
        }
        let mut reading = Self::strict(&plain);
        let is_small = |group: &AnyOf| match group.as_slice() {
            [clause] if matches!(clause.target, Target::Words(_)) => {
                let word = tokenized(&clause.text);
                is_small_word(&word) || CITATION_WORDS.contains(&word.as_str())
            }
            _ => false,
        };
        if reading.wanted.is_empty() {
            reading.wanted.extend(links.drain(..).map(|link| vec![link]));
        } else if !reading.wanted.iter().all(is_small) {
            let small = reading.wanted.extract_if(.., |group| is_small(group)).flatten();
            let target = Target::Words(&[SearchArea::Title, SearchArea::Names]);
            reading.optional.extend(small.map(|it| Clause::new(target, Form::Quoted, &it.text)));
        }
        reading.optional.extend(links);
        reading
    }

    pub fn without_filters(&self) -> Self {
        Self { filters: Vec::new(), unwanted: Vec::new(), ..self.clone() }
    }
}

fn split(text: &str) -> Vec<String> {
    let separates = |c: char| {
        c.is_whitespace()
            || "—，、：。".contains(c)
            || (c.is_ascii_punctuation() && !"'`[]+#*".contains(c))
    };
    let mut words = Vec::new();
    for word in text.split(separates).filter(|word| !tokenized(word).is_empty()) {
        let characters = Vec::from_iter(word.chars());
        // Most Chinese and Japanese words have two characters.
        match characters.len() >= 4 && characters.iter().copied().all(is_han) {
            true => words.extend(characters.chunks(2).map(String::from_iter)),
            false => words.push(word.to_owned()),
        }
    }
    words
}
