//! Writes the lines of an export as binary MARC or MARCXML.

use anyhow::Result;
use foldhash::HashMap;
use rayon::prelude::*;

use super::{
    Crosswalks, ExportFormat, TitleView,
    export::ExportProblems,
    marc::{CONTROL_NUMBER, own_records, remove_items, set_control_number, title_records},
};
use crate::{
    formats,
    model::{Fingerprint, Warnings},
    record::MarcRecord,
    store::Store,
};

const NOT_MARC: &str =
    "its source is not MARC; `--merged` converts it, and `--source` picks the sources that are";
const SAME_NUMBER: &str = "its 001 is also that of a title from another source, so a system that \
                           loads both may keep only one; `--id-in-001` gives each its own";
const ITEMS_LEFT_OUT: &str =
    "its items were left out, as binary MARC holds at most 99,999 bytes; MARCXML has no limit";

#[derive(Default)]
pub struct MarcOptions {
    /// For merged titles.
    pub crosswalks: Crosswalks,
    /// Whether the 001 is the id in the catalog, and not the one in the source.
    pub id_in_001: bool,
}

pub struct MarcWriter<'a> {
    format: ExportFormat,
    is_merged: bool,
    options: &'a MarcOptions,
    /// Each 001 so far, with the source that it came from.
    numbers: HashMap<i64, Fingerprint>,
}

impl<'a> MarcWriter<'a> {
    pub fn new(format: ExportFormat, is_merged: bool, options: &'a MarcOptions) -> Self {
        Self { format, is_merged, options, numbers: HashMap::default() }
    }

    pub fn write(
        &mut self,
        titles: &[TitleView],
        store: &mut Store,
        problems: &mut ExportProblems,
    ) -> Result<Vec<Vec<u8>>> {
        let records = match self.is_merged {
            true => {
                let merged = title_records(titles, &self.options.crosswalks, store)?;
                merged.into_iter().map(Some).collect()
            }
            false => own_records(titles, store)?,
        };
        if self.is_merged && !self.options.id_in_001 {
            for (title, record) in titles.iter().zip(&records) {
                let number = record.as_ref().and_then(|record| record.control(CONTROL_NUMBER));
                if let Some(number) = number.filter(|number| self.is_taken(number, title)) {
                    problems.warnings.add(SAME_NUMBER, || title.id.to_owned(), number);
                }
            }
        }
        let written = titles.par_iter().zip(records).map(|(title, record)| {
            let mut warnings = Warnings::default();
            let record = record.ok_or_else(|| NOT_MARC.to_owned());
            (record.and_then(|record| self.bytes(title.id, record, &mut warnings)), warnings)
        });
        let mut all = Vec::new();
        for (title, (written, warnings)) in titles.iter().zip(written.collect::<Vec<_>>()) {
            let id = || title.id.to_owned();
            for warning in &warnings.0 {
                problems.warnings.add(&warning.kind.0, id, &warning.example);
            }
            match written {
                Ok(bytes) => all.push(bytes),
                Err(reason) => problems.left_out.add(&reason, id, ""),
            }
        }
        Ok(all)
    }

    fn is_taken(&mut self, number: &str, title: &TitleView) -> bool {
        let source = Fingerprint::of(title.members.first().map_or("", |it| it.id.source()));
        *self.numbers.entry(Fingerprint::of(number.trim()).0).or_insert(source) != source
    }

    pub fn deletion(&self, id: &str) -> Result<Vec<u8>> {
        let mut record = MarcRecord::new(b"00000dam a2200000   4500");
        set_control_number(&mut record, id.split_once('.').map_or(id, |(_, source_id)| source_id));
        self.bytes(id, record, &mut Warnings::default()).map_err(anyhow::Error::msg)
    }

    fn bytes(
        &self,
        id: &str,
        mut record: MarcRecord,
        warnings: &mut Warnings,
    ) -> Result<Vec<u8>, String> {
        let mut out = Vec::new();
        if self.options.id_in_001 {
            set_control_number(&mut record, id);
        }
        if self.format == ExportFormat::Marcxml {
            formats::write_marcxml(&record, &mut out, warnings);
        } else if let Err(too_long) = formats::write_marc(&record, &mut out, warnings) {
            // Every library's items together may be too much, and the 852s still say who has it.
            if !(self.is_merged && remove_items(&mut record)) {
                return Err(too_long);
            }
            formats::write_marc(&record, &mut out, warnings)?;
            warnings.add(ITEMS_LEFT_OUT, "");
        }
        Ok(out)
    }
}
