//! What the index holds of a title.

use anyhow::Result;
use serde::{Deserialize, Serialize};
use strum::VariantArray;
use tantivy::{
    TantivyDocument, Term,
    schema::{
        FAST, Field, INDEXED, IndexRecordOption, STORED, STRING, Schema, TextFieldIndexing,
        TextOptions,
    },
};

use super::words::{Identifier, title_key, tokenized};
use crate::{
    model::{Fingerprint, RecordId, WorkId},
    publish::Title,
    record::{Pnx, fold::fold},
};

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::VariantArray,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Facet {
    Type,
    Language,
    Source,
    Topic,
    Creator,
    /// As in `1990s`.
    Decade,
}

impl Facet {
    fn values(self, title: &Title) -> Vec<String> {
        let of = |field| title.pnx.get(field).map(str::to_owned).collect();
        let mut values: Vec<String> = match self {
            Self::Type => of("display.type"),
            Self::Language => of("facets.language"),
            Self::Source => title.members.iter().map(|id| id.source().to_owned()).collect(),
            Self::Topic => of("facets.topic"),
            Self::Creator => of("facets.creatorcontrib"),
            Self::Decade => Vec::from_iter(year(&title.pnx).map(|year| format!("{}0s", year / 10))),
        };
        values.dedup();
        values
    }

    /// Values are counted by number, which is the same in every part of the index. Headings that
    /// differ only in case or punctuation count as one.
    pub(super) fn number(self, value: &str) -> u64 {
        let hash = match self {
            Self::Source => Fingerprint::of(value),
            _ => Fingerprint::of(fold(value)),
        };
        hash.0.cast_unsigned()
    }
}

/// The parts of a title that can be searched for words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::VariantArray)]
pub enum SearchArea {
    Title,
    OtherTitles,
    Names,
    Subjects,
    Publisher,
    Rest,
}

impl SearchArea {
    fn of(field: &str) -> Option<Self> {
        match field {
            "title" => Some(Self::Title),
            "alttitle" | "addtitle" => Some(Self::OtherTitles),
            "creatorcontrib" => Some(Self::Names),
            "subject" => Some(Self::Subjects),
            "isbn" | "issn" | "recordid" | "sourceid" | "rsrctype" | "scope" | "searchscope"
            | "startdate" | "enddate" => None,
            _ => Some(Self::Rest),
        }
    }

    pub fn weight(self) -> f32 {
        match self {
            Self::Title => 3.0,
            Self::Names => 2.0,
            Self::OtherTitles | Self::Subjects => 1.5,
            Self::Publisher | Self::Rest => 0.5,
        }
    }
}

/// A title as a list of results shows it. What it lacks is empty.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TitleHit {
    /// A record's id, or a group's.
    pub id: String,
    pub title: String,
    pub creator: String,
    pub date: String,
    pub publisher: String,
    pub r#type: String,
    pub language: String,
    pub members: Vec<RecordId>,
}

#[derive(Serialize, Deserialize)]
pub struct StoredTitle {
    pub hit: TitleHit,
    /// In the order of `Facet::VARIANTS`.
    pub facets: Vec<Vec<String>>,
}

pub const WORK: &str = "work";
pub const ORDER: &str = "order";

pub struct Fields {
    id: Field,
    /// Identifiers and complete titles.
    pub keys: Field,
    parts: Vec<Field>,
    facets: Vec<Field>,
    /// The work's number. A title that is in none yet has a negative one of its own.
    work: Field,
    /// Breaks ties: the newest first, and then the first loaded.
    order: Field,
    pub stored: Field,
}

impl Fields {
    pub fn new() -> (Schema, Self) {
        let mut schema = Schema::builder();
        let words = TextFieldIndexing::default()
            .set_tokenizer("whitespace")
            .set_index_option(IndexRecordOption::WithFreqsAndPositions);
        let words = TextOptions::default().set_indexing_options(words);
        let fields = Self {
            id: schema.add_text_field("id", STRING),
            keys: schema.add_text_field("keys", STRING),
            parts: Vec::from_iter(
                SearchArea::VARIANTS
                    .iter()
                    .map(|it| schema.add_text_field(&it.to_string(), words.clone())),
            ),
            facets: Vec::from_iter(
                Facet::VARIANTS
                    .iter()
                    .map(|it| schema.add_u64_field(&it.to_string(), INDEXED | FAST)),
            ),
            work: schema.add_i64_field(WORK, FAST),
            order: schema.add_u64_field(ORDER, FAST),
            stored: schema.add_bytes_field("stored", STORED),
        };
        (schema.build(), fields)
    }

    pub fn part(&self, part: SearchArea) -> Field {
        self.parts[part as usize]
    }

    pub fn id_term(&self, id: &str) -> Term {
        Term::from_field_text(self.id, id)
    }

    pub fn facet_term(&self, facet: Facet, value: &str) -> Term {
        Term::from_field_u64(self.facets[facet as usize], facet.number(value))
    }

    pub fn document(&self, title: &Title) -> Result<TantivyDocument> {
        let mut document = TantivyDocument::new();
        document.add_text(self.id, &title.id);
        self.add_words(&title.pnx, &mut document);
        keys(title).for_each(|key| document.add_text(self.keys, key));
        let facets = Vec::from_iter(Facet::VARIANTS.iter().map(|facet| facet.values(title)));
        for ((facet, field), values) in Facet::VARIANTS.iter().zip(&self.facets).zip(&facets) {
            values.iter().for_each(|value| document.add_u64(*field, facet.number(value)));
        }
        let key = title.preferred.0;
        document.add_i64(self.work, title.work_id.map_or(-key, |WorkId(work)| work));
        let age = u64::from(u16::MAX - year(&title.pnx).unwrap_or(0));
        document.add_u64(self.order, age << 48 | key.cast_unsigned());
        document.add_bytes(
            self.stored,
            &postcard::to_stdvec(&StoredTitle { hit: hit(title), facets })?,
        );
        Ok(document)
    }

    fn add_words(&self, pnx: &Pnx, document: &mut TantivyDocument) {
        let searched =
            pnx.section("search").filter_map(|(name, all)| Some((SearchArea::of(name)?, all)));
        let mut parts = Vec::from_iter(searched);
        parts.push((SearchArea::Publisher, pnx.get("display.publisher")));
        // A small rule set may fill only what is displayed.
        for (part, field) in [
            (SearchArea::Title, "display.title"),
            (SearchArea::Names, "display.creator"),
            (SearchArea::Subjects, "display.subject"),
        ] {
            if parts.iter().all(|(filled, _)| *filled != part) {
                parts.push((part, pnx.get(field)));
            }
        }
        for (part, values) in parts {
            for value in values {
                document.add_text(self.part(part), tokenized(value));
                // Folding joins "l'étranger" into one word, which "étranger" must find too.
                if value.contains(['\'', '’']) {
                    let part =
                        if part == SearchArea::Title { SearchArea::OtherTitles } else { part };
                    document.add_text(self.part(part), tokenized(&value.replace(['\'', '’'], " ")));
                }
            }
        }
    }
}

fn keys(title: &Title) -> impl Iterator<Item = String> {
    let numbers = [
        (Identifier::Isbn, "search.isbn"),
        (Identifier::Isbn, "addata.isbn"),
        (Identifier::Issn, "search.issn"),
        (Identifier::Issn, "addata.issn"),
        (Identifier::Issn, "addata.eissn"),
        (Identifier::Lccn, "addata.lccn"),
        (Identifier::Oclc, "addata.oclcid"),
        (Identifier::Doi, "addata.doi"),
    ];
    let numbers = numbers
        .into_iter()
        .flat_map(|(number, field)| title.pnx.get(field).map(move |value| number.key(value)));
    let ids = title.members.iter().flat_map(|id| [id.as_str(), id.source_id()]);
    numbers
        .chain(ids.chain([title.id.as_str()]).map(|id| Identifier::Id.key(id)))
        .chain(year(&title.pnx).map(|year| Identifier::Year.key(&year.to_string())))
        .chain(title.pnx.get("display.title").map(title_key))
}

fn year(pnx: &Pnx) -> Option<u16> {
    let fields = ["sort.creationdate", "facets.creationdate", "display.creationdate"];
    let years = fields.into_iter().filter_map(|field| pnx.first(field)?.get(..4)?.parse().ok());
    // 9999 means "still going", and other calendars' years would crowd out the newest.
    years.into_iter().find(|year| (1..2200).contains(year))
}

fn hit(title: &Title) -> TitleHit {
    let shown = |field| Vec::from_iter(title.pnx.get(field)).join("; ");
    TitleHit {
        id: title.id.clone(),
        title: shown("display.title"),
        creator: shown("display.creator"),
        date: shown("display.creationdate"),
        publisher: shown("display.publisher"),
        r#type: shown("display.type"),
        language: shown("display.language"),
        members: title.members.clone(),
    }
}
