//! Two records' descriptions side by side, with the words that differ marked.

use anyhow::{Context, Result};
use foldhash::HashSet;

use crate::{
    catalog::explain::RecordSummary,
    record::{Pnx, fold::fold},
    store::Store,
};

const FIELDS: [(&str, &[&str]); 21] = [
    ("Title", &["display.title", "display.vertitle"]),
    ("Responsibility", &["dedup.responsibility"]),
    ("Author", &["display.creator"]),
    ("Contributors", &["display.contributor"]),
    ("Uniform title", &["display.unititle"]),
    ("Edition", &["display.edition"]),
    ("Publisher", &["display.publisher"]),
    ("Date", &["display.creationdate"]),
    ("Extent", &["display.format"]),
    ("Scale", &["dedup.scale"]),
    ("Series", &["dedup.series", "dedup.series_number"]),
    ("Part of", &["dedup.host"]),
    ("Language", &["display.language"]),
    ("Type", &["display.type"]),
    ("Carrier", &["dedup.carrier", "dedup.medium"]),
    ("ISBN", &["dedup.isbn"]),
    ("ISSN", &["dedup.issn"]),
    ("LCCN", &["dedup.lccn"]),
    ("OCLC number", &["dedup.oclc"]),
    ("Document number", &["dedup.document_number", "dedup.report_number"]),
    ("Other numbers", &["dedup.standard_number", "dedup.publisher_number"]),
];

pub struct Row {
    pub label: &'static str,
    pub sides: [Vec<Phrase>; 2],
}

/// Words that stand together, and that the other record has or lacks.
pub struct Phrase {
    pub text: String,
    pub differs: bool,
}

impl Row {
    pub fn differs(&self) -> bool {
        self.sides.iter().flatten().any(|phrase| phrase.differs)
    }
}

/// A row for each field that either record has.
pub fn side_by_side(pair: [&RecordSummary; 2], store: &mut Store) -> Result<Vec<Row>> {
    let all = store.pnx(&pair.map(|record| record.key))?;
    let [a, b] = pair.map(|record| all.get(&record.key));
    let (a, b) = a.zip(b).context("one of the records has just left the catalog")?;
    let rows = FIELDS.into_iter().filter_map(|(label, fields)| {
        let text =
            |pnx: &Pnx| Vec::from_iter(fields.iter().flat_map(|name| pnx.get(name))).join(" ; ");
        let (a, b) = (text(a), text(b));
        let sides = [phrases(&a, &b), phrases(&b, &a)];
        sides.iter().any(|side| !side.is_empty()).then_some(Row { label, sides })
    });
    Ok(rows.collect())
}

/// Letter case, accents and punctuation are no difference, as in matching.
fn phrases(text: &str, other: &str) -> Vec<Phrase> {
    let other = fold(other);
    let other: HashSet<&str> = other.split_whitespace().collect();
    let mut phrases: Vec<Phrase> = Vec::new();
    for word in text.split_whitespace() {
        let differs = fold(word).split_whitespace().any(|part| !other.contains(part));
        match phrases.last_mut().filter(|last| last.differs == differs) {
            Some(last) => last.text.extend([" ", word]),
            None => phrases.push(Phrase { text: word.to_owned(), differs }),
        }
    }
    phrases
}
