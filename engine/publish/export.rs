//! Writes the catalog, as it is at one moment, in order of id.

use std::io::Write;

use anyhow::{Context, Result};
use foldhash::HashSet;
use rayon::prelude::*;
use serde::Deserialize;

use super::{CatalogRecord, Title, pnx_xml::write_pnx, source_record};
use crate::{
    formats,
    matching::Matching,
    model::{DedupId, Findings, RecordKey, SourceCode, Warnings, WorkId, spreadsheet},
    record::{Pnx, SourceRecord},
    store::Store,
};

const XML_DECLARATION: &str = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ExportFormat {
    Jsonl,
    Pnx,
    Marc,
    Marcxml,
    Csv,
}

pub struct Export {
    pub format: ExportFormat,
    pub sources: Vec<SourceCode>,
    /// Given, each group of duplicates is written once, merged.
    pub merged_by: Option<Matching>,
    /// The PNX fields that are the columns of CSV.
    pub fields: Vec<String>,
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

    fn key(&self) -> RecordKey {
        match self {
            Self::Record(record) => record.key,
            Self::Title(title) => title.preferred,
        }
    }

    fn content(&self) -> (&Pnx, Option<DedupId>, Option<WorkId>) {
        match self {
            Self::Record(record) => (&record.pnx, record.dedup_id, record.work_id),
            Self::Title(title) => (&title.pnx, title.dedup_id, title.work_id),
        }
    }
}

/// What an export couldn't write as it is.
#[derive(Default)]
pub struct Shortfall {
    pub warnings: Findings,
    pub left_out: Findings,
}

impl Export {
    pub fn write(&self, store: &mut Store, out: &mut dyn Write) -> Result<Shortfall> {
        let (opening, closing) = self.wrapper()?;
        let mut shortfall = Shortfall::default();
        let mut given = HashSet::default();
        out.write_all(&opening)?;
        store.read(|store| {
            for source in &self.sources {
                store.each_page(source, |store, page| {
                    let records = CatalogRecord::load(&page, store)?;
                    let lines: Vec<Line> = match &self.merged_by {
                        Some(matching) => Title::of(records, &mut given, matching, store)?
                            .into_iter()
                            .map(Line::Title)
                            .collect(),
                        None => records.into_iter().map(Line::Record).collect(),
                    };
                    let written = match self.format {
                        ExportFormat::Marc | ExportFormat::Marcxml => {
                            self.as_marc(&lines, store, &mut shortfall)?
                        }
                        _ => lines
                            .par_iter()
                            .map(|line| self.as_text(line))
                            .collect::<Result<_>>()?,
                    };
                    Ok(out.write_all(&written.concat())?)
                })?;
            }
            Ok(())
        })?;
        out.write_all(closing.as_bytes())?;
        out.flush()?;
        Ok(shortfall)
    }

    fn wrapper(&self) -> Result<(Vec<u8>, &'static str)> {
        let xml = |root: &str| format!("{XML_DECLARATION}{root}\n").into_bytes();
        Ok(match self.format {
            ExportFormat::Jsonl | ExportFormat::Marc => (Vec::new(), ""),
            ExportFormat::Pnx => (xml("<records>"), "</records>\n"),
            ExportFormat::Marcxml => {
                (xml(r#"<collection xmlns="http://www.loc.gov/MARC21/slim">"#), "</collection>\n")
            }
            ExportFormat::Csv => {
                let mut header = Vec::new();
                let fields = self.fields.iter().map(String::as_str);
                spreadsheet::write_row(
                    &mut header,
                    ["id", "dedup_id", "work_id"].into_iter().chain(fields),
                )?;
                (header, "")
            }
        })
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
                spreadsheet::write_row(
                    &mut out,
                    ids.into_iter().map(Option::unwrap_or_default).chain(values),
                )?;
            }
            (_, Line::Record(record)) => serde_json::to_writer(&mut out, record)?,
            (_, Line::Title(title)) => serde_json::to_writer(&mut out, title)?,
        }
        if self.format == ExportFormat::Jsonl {
            out.push(b'\n');
        }
        Ok(out)
    }

    fn as_marc(
        &self,
        lines: &[Line],
        store: &mut Store,
        shortfall: &mut Shortfall,
    ) -> Result<Vec<Vec<u8>>> {
        let keys = Vec::from_iter(lines.iter().map(Line::key));
        let (sources, results, unpacker) =
            (store.sources(&keys)?, store.results(&keys)?, store.unpacker()?);
        let write = |line: &Line| -> Result<(Result<Vec<u8>, String>, Warnings)> {
            let source = sources
                .get(&line.key())
                .context("the catalog has lost a record's source; run `bibpipe check`")?;
            let (mut out, mut warnings) = (Vec::new(), Warnings::default());
            let written = match source_record(source, results.get(&line.key()), &unpacker)? {
                SourceRecord::Marc(marc) if self.format == ExportFormat::Marc => {
                    formats::write_marc(&marc, &mut out, &mut warnings)
                }
                SourceRecord::Marc(marc) => {
                    formats::write_marcxml(&marc, &mut out, &mut warnings);
                    Ok(())
                }
                _ => {
                    Err("its source is not MARC; `--source` picks the sources that are".to_owned())
                }
            };
            Ok((written.map(|()| out), warnings))
        };
        let mut all = Vec::new();
        for (line, (written, warnings)) in
            lines.iter().zip(lines.par_iter().map(write).collect::<Result<Vec<_>>>()?)
        {
            let id = || line.id().to_owned();
            warnings
                .0
                .iter()
                .for_each(|warning| shortfall.warnings.add(&warning.kind.0, id, &warning.example));
            match written {
                Ok(bytes) => all.push(bytes),
                Err(reason) => shortfall.left_out.add(&reason, id, ""),
            }
        }
        Ok(all)
    }
}
