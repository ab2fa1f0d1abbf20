//! Writes the catalog as it is at one moment: all of it in order of id, or what has changed.

use std::{
    io::{BufWriter, Write},
    sync::atomic::AtomicBool,
};

use anyhow::Result;
use foldhash::HashSet;
use rayon::prelude::*;
use serde::Deserialize;
use serde_json::json;

use super::{
    CatalogRecord, OutputMapping, Since, Title, TitleView,
    change_feed::{ChangedIds, Changes, FeedReader},
    marc_export::{MarcOptions, MarcWriter},
    pnx_xml::write_pnx,
};
use crate::{
    matching::Matching,
    model::{DedupId, Findings, Fingerprint, RecordId, SourceCode, WorkId, spreadsheet},
    record::Pnx,
    store::{RecordState, Store},
};

const XML_DECLARATION: &str = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n";
const BUFFER_BYTES: usize = 256 << 10;
const PAGE_SIZE: usize = 2000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ExportFormat {
    Jsonl,
    Pnx,
    Marc,
    Marcxml,
    Csv,
    Solr,
}

impl ExportFormat {
    pub fn is_marc(self) -> bool {
        matches!(self, Self::Marc | Self::Marcxml)
    }
}

pub struct Export {
    pub format: ExportFormat,
    pub sources: Vec<SourceCode>,
    /// Authority records are no titles, so they are written only for a source that was named.
    pub with_authorities: bool,
    /// If set, each group of duplicates is written once, merged.
    pub merged_by: Option<Matching>,
    /// The PNX fields that are the columns of CSV.
    pub fields: Vec<String>,
    /// The mapping for Solr's documents.
    pub mapping: OutputMapping,
    pub marc: MarcOptions,
    /// If set, only what has changed or been deleted since then is written.
    pub since: Option<Since>,
}

/// A record or a merged title, as one line of an export.
enum Line {
    Record(CatalogRecord),
    Title(Title),
}

impl Line {
    fn id(&self) -> &str {
        match self {
            Self::Record(record) => record.id.as_str(),
            Self::Title(title) => &title.id,
        }
    }

    fn view(&self) -> TitleView<'_> {
        match self {
            Self::Record(record) => record.as_member().alone(),
            Self::Title(title) => title.view(),
        }
    }

    fn content(&self) -> (&Pnx, Option<DedupId>, Option<WorkId>) {
        match self {
            Self::Record(record) => (&record.pnx, record.dedup_id, record.work_id),
            Self::Title(title) => (&title.pnx, title.dedup_id, title.work_id),
        }
    }
}

/// Takes a page of lines, and the ids that have gone.
type PageWriter<'a> = dyn FnMut(Vec<Line>, Vec<String>, &mut Store) -> Result<()> + 'a;

/// What an export had to alter or leave out.
#[derive(Default)]
pub struct ExportProblems {
    pub warnings: Findings,
    pub left_out: Findings,
    /// Those of `fields` that no line has.
    pub empty_fields: Vec<String>,
}

impl Export {
    pub fn write(&self, store: &mut Store, out: &mut dyn Write) -> Result<ExportProblems> {
        let mut out = BufWriter::with_capacity(BUFFER_BYTES, out);
        let (opening, closing) = self.header_and_footer()?;
        let between: &[u8] = if self.format == ExportFormat::Solr { b",\n" } else { b"" };
        let (mut problems, mut is_first) = (ExportProblems::default(), true);
        problems.empty_fields.clone_from(&self.fields);
        out.write_all(&opening)?;
        let mut marc = self.marc_writer();
        let mut page = |lines: Vec<Line>, gone: Vec<String>, store: &mut Store| {
            let has = |field: &str| lines.iter().any(|it| it.content().0.first(field).is_some());
            problems.empty_fields.retain(|field| !has(field));
            let mut written = match self.format {
                format if format.is_marc() => {
                    marc.write(&Vec::from_iter(lines.iter().map(Line::view)), store, &mut problems)?
                }
                ExportFormat::Solr => self.as_solr(&lines, store)?,
                _ => lines.par_iter().map(|line| self.as_text(line)).collect::<Result<_>>()?,
            };
            for id in &self.mapping.removals(gone, store)? {
                written.push(self.deletion(id)?);
            }
            for bytes in written {
                if !std::mem::take(&mut is_first) {
                    out.write_all(between)?;
                }
                out.write_all(&bytes)?;
            }
            Ok(())
        };
        store.read(|store| match self.since {
            Some(since) => self.changes(since, store, &mut page),
            None => self.everything(store, &mut page),
        })?;
        out.write_all(closing.as_bytes())?;
        out.flush()?;
        Ok(problems)
    }

    fn states(&self) -> &'static [RecordState] {
        match self.with_authorities && self.merged_by.is_none() {
            true => &[RecordState::Live, RecordState::Authority],
            false => &[RecordState::Live],
        }
    }

    fn marc_writer(&self) -> MarcWriter<'_> {
        MarcWriter::new(self.format, self.merged_by.is_some(), &self.marc)
    }

    fn everything(&self, store: &mut Store, write: &mut PageWriter) -> Result<()> {
        let mut seen_groups = HashSet::default();
        self.sources.iter().try_for_each(|source| {
            store.each_page_by_id(source, |store, page| {
                let records = CatalogRecord::load_in(self.states(), &page, store)?;
                let lines = match &self.merged_by {
                    Some(matching) => Title::of(records, &mut seen_groups, matching, store)?
                        .into_iter()
                        .map(Line::Title)
                        .collect(),
                    None => records.into_iter().map(Line::Record).collect(),
                };
                write(lines, Vec::new(), store)
            })
        })
    }

    fn changes(&self, since: Since, store: &mut Store, write: &mut PageWriter) -> Result<()> {
        let changed = ChangedIds::after(since.position(store)?, i64::MAX, store)?;
        let is_chosen = |id: &RecordId| self.sources.iter().any(|it| **it == *id.source());
        let Some(matching) = &self.merged_by else {
            for keys in Vec::from_iter(changed.records).chunks(PAGE_SIZE) {
                let mut page = store.records_by_key(keys)?;
                page.retain(|record| is_chosen(&record.id) && !record.id.is_of_holdings());
                page.sort_unstable_by_key(|record| record.key);
                let lines = CatalogRecord::load_in(self.states(), &page, store)?
                    .into_iter()
                    .map(Line::Record);
                let gone = page.iter().filter(|record| !self.states().contains(&record.state));
                write(lines.collect(), gone.map(|record| record.id.to_string()).collect(), store)?;
            }
            return Ok(());
        };
        let (settings, stop) = (Fingerprint::default(), &AtomicBool::new(false));
        FeedReader { matching, settings, stop }.changes(changed, store, &mut |changes, store| {
            let Changes { put, mut remove } = changes;
            let (put, others): (Vec<_>, Vec<_>) =
                put.into_iter().partition(|title| title.members.iter().any(is_chosen));
            // A group may have lost its last member from the chosen sources.
            remove.extend(others.into_iter().map(|title| title.id));
            remove.retain(|id| id.parse().ok().is_none_or(|id| is_chosen(&id)));
            write(put.into_iter().map(Line::Title).collect(), remove, store)
        })
    }

    fn header_and_footer(&self) -> Result<(Vec<u8>, &'static str)> {
        let xml = |root: &str| format!("{XML_DECLARATION}{root}\n").into_bytes();
        Ok(match self.format {
            ExportFormat::Jsonl | ExportFormat::Marc => (Vec::new(), ""),
            ExportFormat::Pnx => (xml("<records>"), "</records>\n"),
            ExportFormat::Marcxml => {
                (xml(r#"<collection xmlns="http://www.loc.gov/MARC21/slim">"#), "</collection>\n")
            }
            ExportFormat::Csv => {
                let fields = self.fields.iter().cloned();
                let ids = ["id", "dedup_id", "work_id"].map(str::to_owned);
                (self.row(ids.into_iter().chain(fields), "deleted")?, "")
            }
            // A list of documents can't hold deletions, and Solr's commands repeat their keys.
            ExportFormat::Solr if self.since.is_some() => (b"{\n".into(), "\n}\n"),
            ExportFormat::Solr => (b"[\n".into(), "\n]\n"),
        })
    }

    fn row(&self, cells: impl Iterator<Item = String>, deleted: &str) -> Result<Vec<u8>> {
        let mut out = Vec::new();
        spreadsheet::write_row(&mut out, cells.chain(self.since.map(|_| deleted.to_owned())))?;
        Ok(out)
    }

    fn as_text(&self, line: &Line) -> Result<Vec<u8>> {
        let mut out = Vec::new();
        let (pnx, group, work) = line.content();
        match (self.format, line) {
            (ExportFormat::Pnx, _) => write_pnx(pnx, &mut out)?,
            (ExportFormat::Csv, _) => {
                let ids = [
                    Some(line.id().to_owned()),
                    group.map(|id| id.to_string()),
                    work.map(|id| id.to_string()),
                ];
                let values =
                    self.fields.iter().map(|field| Vec::from_iter(pnx.get(field)).join(" | "));
                out = self.row(ids.into_iter().map(Option::unwrap_or_default).chain(values), "")?;
            }
            (_, Line::Record(record)) => serde_json::to_writer(&mut out, record)?,
            (_, Line::Title(title)) => serde_json::to_writer(&mut out, title)?,
        }
        if self.format == ExportFormat::Jsonl {
            out.push(b'\n');
        }
        Ok(out)
    }

    fn as_solr(&self, lines: &[Line], store: &mut Store) -> Result<Vec<Vec<u8>>> {
        let views = Vec::from_iter(lines.iter().map(Line::view));
        let documents = self.mapping.documents(&views, store)?;
        let write = |(_, json): (_, Vec<u8>)| match self.since {
            Some(_) => [b"\"add\":{\"doc\":", &json[..], b"}"].concat(),
            None => json,
        };
        Ok(documents.into_iter().map(write).collect())
    }

    /// Each format's own way to say that a record has gone.
    fn deletion(&self, id: &str) -> Result<Vec<u8>> {
        let mut out = Vec::new();
        match self.format {
            ExportFormat::Jsonl => writeln!(out, "{}", json!({"id": id, "deleted": true}))?,
            ExportFormat::Solr => write!(out, "\"delete\":{}", json!({"id": id}))?,
            ExportFormat::Csv => {
                let blanks = std::iter::repeat_n(String::new(), 2 + self.fields.len());
                out = self.row([id.to_owned()].into_iter().chain(blanks), "yes")?;
            }
            ExportFormat::Pnx => {
                let mut pnx = Pnx::default();
                pnx.set("control.deleted", ["true"]);
                pnx.set("control.recordid", [id]);
                write_pnx(&pnx, &mut out)?;
            }
            ExportFormat::Marc | ExportFormat::Marcxml => {
                out = self.marc_writer().deletion(id)?;
            }
        }
        Ok(out)
    }
}
