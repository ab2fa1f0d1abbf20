//! What the index holds of a title.

use anyhow::Result;
use foldhash::{HashSet, HashSetExt};
use serde::{Deserialize, Serialize};
use strum::VariantArray;
use tantivy::{
    TantivyDocument, Term,
    schema::{
        FAST, Field, IndexRecordOption, NumericOptions, STORED, Schema, TextFieldIndexing,
        TextOptions,
    },
};

use super::{
    Facet,
    keys::{keys_of, year},
    stems::add_indexed_stems,
    words::{has_other_spellings, indexed_spellings, tokenized},
};
use crate::{
    matching::shares_work,
    model::{RecordId, WorkId},
    publish::Title,
    record::{Pnx, fold::fold},
};

/// The parts of a title that can be searched for words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::VariantArray)]
pub enum SearchArea {
    Title,
    OtherTitles,
    Names,
    Subjects,
    Genres,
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
            "genre" => Some(Self::Genres),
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
            Self::Genres => 1.0,
            Self::Publisher | Self::Rest => 0.5,
        }
    }

    fn is_stemmed(self) -> bool {
        matches!(self, Self::Title | Self::OtherTitles | Self::Subjects | Self::Genres)
    }
}

/// A title as a list of results shows it. What it lacks is empty.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TitleHit {
    /// A record's id, or a group's.
    pub id: String,
    pub title: String,
    /// The title in its original script, where `title` is romanized.
    pub original_title: String,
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
    pub work: Option<i64>,
    /// In the order of `Facet::VARIANTS`.
    pub facets: Vec<Vec<String>>,
}

pub const WORK: &str = "work";
pub const ORDER: &str = "order";
pub const TITLE_ORDER: &str = "title_order";
pub const AUTHOR_ORDER: &str = "author_order";
const SORTED_CHARACTERS: usize = 200;
/// In `ORDER`, the bits below the title's age.
const KEY_BITS: u32 = 48;

/// The year in a value of `ORDER`.
pub fn year_in(order: u64) -> Option<u16> {
    Some(u16::MAX - (order >> KEY_BITS) as u16).filter(|year| *year > 0)
}

pub struct Fields {
    id: Field,
    keys: Field,
    parts: Vec<Field>,
    stems: Vec<Option<Field>>,
    facets: Vec<Field>,
    /// The work's number. A title that shares no work has a negative one of its own.
    work: Field,
    /// Breaks ties: the newest first, and then the first loaded.
    order: Field,
    title_order: Field,
    author_order: Field,
    pub stored: Field,
}

impl Fields {
    pub fn new() -> (Schema, Self) {
        let mut schema = Schema::builder();
        let indexed = |tokenizer, detail: IndexRecordOption| {
            let indexing = TextFieldIndexing::default().set_tokenizer(tokenizer);
            // A field's length counts only where its words' frequencies do.
            let indexing = indexing.set_index_option(detail).set_fieldnorms(detail.has_freq());
            TextOptions::default().set_indexing_options(indexing)
        };
        let split = |detail| indexed("whitespace", detail);
        let whole = indexed("raw", IndexRecordOption::Basic);
        let counted = NumericOptions::default().set_indexed().set_fast();
        let fields = Self {
            id: schema.add_text_field("id", whole.clone()),
            keys: schema.add_text_field("keys", whole),
            parts: Vec::from_iter(SearchArea::VARIANTS.iter().map(|area| {
                let words = split(IndexRecordOption::WithFreqsAndPositions);
                schema.add_text_field(&area.to_string(), words)
            })),
            stems: Vec::from_iter(SearchArea::VARIANTS.iter().map(|area| {
                let (name, stems) = (format!("{area}Stems"), split(IndexRecordOption::Basic));
                area.is_stemmed().then(|| schema.add_text_field(&name, stems))
            })),
            facets: Vec::from_iter(
                Facet::VARIANTS
                    .iter()
                    .map(|it| schema.add_u64_field(&it.to_string(), counted.clone())),
            ),
            work: schema.add_i64_field(WORK, FAST),
            order: schema.add_u64_field(ORDER, FAST),
            title_order: schema.add_text_field(TITLE_ORDER, FAST),
            author_order: schema.add_text_field(AUTHOR_ORDER, FAST),
            stored: schema.add_bytes_field("stored", STORED),
        };
        (schema.build(), fields)
    }

    pub fn part(&self, part: SearchArea) -> Field {
        self.parts[part as usize]
    }

    pub fn stems(&self, part: SearchArea) -> Option<Field> {
        self.stems[part as usize]
    }

    pub fn id_term(&self, id: &str) -> Term {
        Term::from_field_text(self.id, id)
    }

    pub fn key_term(&self, key: &str) -> Term {
        Term::from_field_text(self.keys, key)
    }

    pub fn facet_term(&self, facet: Facet, value: &str) -> Term {
        Term::from_field_u64(self.facets[facet as usize], facet.number(value))
    }

    pub fn document(&self, title: &Title) -> Result<TantivyDocument> {
        let (mut document, pnx) = (TantivyDocument::with_capacity(4096), &title.pnx);
        let language = pnx.first("facets.language").unwrap_or_default();
        document.add_text(self.id, &title.id);
        self.add_words(pnx, language, &mut document);
        keys_of(title, language).iter().for_each(|key| document.add_text(self.keys, key));
        let facets = Vec::from_iter(Facet::VARIANTS.iter().map(|facet| facet.values(title)));
        for ((facet, field), values) in Facet::VARIANTS.iter().zip(&self.facets).zip(&facets) {
            values.iter().for_each(|value| document.add_u64(*field, facet.number(value)));
        }
        let key = title.preferred.0;
        let work = title.work_id.map(|WorkId(work)| work);
        document.add_i64(self.work, work.filter(|_| shares_work(pnx)).unwrap_or(-key));
        let age = u64::from(u16::MAX - year(pnx).unwrap_or(0));
        document.add_u64(self.order, age << KEY_BITS | key.cast_unsigned());
        let filed = |fields: [&str; 2]| {
            let value = fold(fields.into_iter().find_map(|field| pnx.first(field))?);
            Some(String::from_iter(value.chars().take(SORTED_CHARACTERS)))
        };
        let by_title = filed(["sort.title", "display.title"]);
        if let Some(author) = filed(["sort.author", "display.creator"]) {
            // An author's titles are in order too. A tab sorts before a longer name's space.
            let by_title = by_title.as_deref().unwrap_or_default();
            document.add_text(self.author_order, format!("{author}\t{by_title}"));
        }
        if let Some(by_title) = by_title {
            document.add_text(self.title_order, by_title);
        }
        document.add_bytes(
            self.stored,
            &postcard::to_extend(
                &StoredTitle { hit: hit(title), work, facets },
                Vec::with_capacity(1024),
            )?,
        );
        Ok(document)
    }

    fn add_words(&self, pnx: &Pnx, language: &str, document: &mut TantivyDocument) {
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
        // Rules often repeat the publisher and the call number among the rest.
        let mut notes = HashSet::with_capacity(32);
        notes.extend(pnx.get("display.publisher"));
        for (part, values) in parts {
            if part == SearchArea::Rest {
                let new = values.filter(|note| notes.insert(note));
                new.for_each(|note| self.add_note(note, language, document));
                continue;
            }
            let spellings = Vec::from_iter(values.map(|it| indexed_spellings(it, language)));
            for (at, spelling) in spellings.iter().flat_map(|all| all.iter().enumerate()) {
                // The spelling that the title really has ranks first.
                let is_other_title = part == SearchArea::Title && at > 0;
                let part = if is_other_title { SearchArea::OtherTitles } else { part };
                document.add_text(self.part(part), spelling);
            }
            if let Some(field) = self.stems(part) {
                let (mut seen, mut stems) =
                    (HashSet::with_capacity(64), String::with_capacity(512));
                let own = spellings.iter().flat_map(|all| all.first()).map(|it| (it, true));
                let others = spellings.iter().flat_map(|all| all.iter().skip(1));
                for (text, is_here) in own.chain(others.map(|it| (it, part != SearchArea::Title))) {
                    for word in text.split_ascii_whitespace().filter(|word| seen.insert(*word)) {
                        add_indexed_stems(word, is_here, language, &mut stems);
                    }
                }
                document.add_text(field, stems);
            }
        }
    }

    /// Notes are long, so their other spellings are added word by word.
    fn add_note(&self, note: &str, language: &str, document: &mut TantivyDocument) {
        let field = self.part(SearchArea::Rest);
        document.add_text(field, tokenized(note));
        if !has_other_spellings(note) {
            return;
        }
        for word in note.split_ascii_whitespace().filter(|word| has_other_spellings(word)) {
            let spellings = indexed_spellings(word, language);
            spellings.iter().skip(1).for_each(|other| document.add_text(field, other));
        }
    }
}

fn hit(title: &Title) -> TitleHit {
    let shown = |field| Vec::from_iter(title.pnx.get(field)).join("; ");
    let (romanized, original) = (shown("display.title"), shown("display.vertitle"));
    TitleHit {
        id: title.id.clone(),
        original_title: if original == romanized { String::new() } else { original },
        title: romanized,
        creator: shown("display.creator"),
        date: shown("display.creationdate"),
        publisher: shown("display.publisher"),
        r#type: shown("display.type"),
        language: shown("display.language"),
        members: title.members.clone(),
    }
}
