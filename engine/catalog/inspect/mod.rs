//! Tells what a file, a delivery or a stored source holds, and what is wrong with it.
//!
//! One thread reads batches of records. Each batch is examined on every core, and then counted.
//! No counter grows with the number of records beyond a fixed limit.

mod examine;
mod fields;
mod in_catalog;
mod input;
mod reading;
mod recognize;
mod report;
mod totals;
mod values;

use std::{collections::BTreeSet, ops::ControlFlow};

use anyhow::Result;
use rayon::prelude::*;

use self::{
    examine::{Examined, Examiner},
    fields::FieldCounter,
    in_catalog::CatalogSearch,
    input::Origin,
    totals::Totals,
};
pub use self::{
    input::{Incoming, Input, InputFile, Item},
    reading::{ReadOptions, Reading},
    report::{FieldReport, Inspection, ValueCount, percent},
};
use crate::{formats::Opening, rules::Reads, site::Site, store::Store};

pub const DEFAULT_VALUES: usize = 5;
const ID_CANDIDATES: usize = 5;

/// Why not one record could be read.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct NoRecords(String);

impl Inspection {
    /// The kind of problem that keeps the rest of a file from being read.
    pub const DAMAGED: &str = "damaged_file";

    /// `catalog` is the store to look for the records in. Each field gets its `values` commonest.
    pub fn of(
        site: &Site,
        input: &Input,
        catalog: Option<&mut Store>,
        values: usize,
    ) -> Result<Self> {
        let (reading, mapping) = (&input.reading, input.reading.mapping.as_ref());
        let table = match mapping.and_then(|mapping| mapping.checks.as_ref()) {
            Some(checks) => Some(checks.table.clone()),
            None => (reading.reads == Reads::Marc21).then(|| site.check_table()).transpose()?,
        };
        let search = catalog.map(|store| CatalogSearch::new(site, input, store));
        let mut search = search.transpose()?.flatten();
        let examiner = Examiner::new(reading, table.as_deref(), search.is_some());
        let mut counters = FieldCounter::all(table.as_deref());
        let combines_rows = mapping.is_some_and(|mapping| mapping.rules.combines_rows());
        let mut totals = Totals::new(mapping.is_some(), combines_rows);
        input.each_batch(site, |items| {
            let examine = |item: &Item| match item {
                Item::Record(incoming) => examiner.examine(incoming),
                _ => Examined::default(),
            };
            let batch: Vec<Examined> = items.par_iter().map(examine).collect();
            let count_fields = |counter: &mut FieldCounter| {
                for (at, (record, _)) in batch.iter().flat_map(|it| it.records.iter().enumerate()) {
                    counter.count(record, at == 0);
                }
            };
            rayon::join(
                || counters.par_iter_mut().for_each(count_fields),
                || items.iter().zip(&batch).for_each(|(item, found)| totals.count(item, found)),
            );
            search.iter_mut().try_for_each(|search| search.look_for(&batch))?;
            Ok(ControlFlow::Continue(()))
        })?;
        let mut found = totals.finish();
        if let Some(damage) = found.damage().filter(|_| found.records == 0) {
            return Err(NoRecords(damage).into());
        }
        found.add_fields(&counters, values, reading.reads);
        found.note_wide_encoding(&input.origin);
        if mapping.is_some_and(|mapping| mapping.rules.components().is_some()) {
            (found.makes_ids, found.ids) = (true, Vec::new());
        }
        Ok(Self {
            normalization: reading.normalization.clone(),
            record_path: reading.settings.record_path.clone(),
            catalog: search.map(CatalogSearch::finish),
            ..found
        })
    }

    /// The name of a file that could not be read to its end, and why.
    pub fn damage(&self) -> Option<String> {
        let problem = self.problems.iter().find(|problem| problem.kind == Self::DAMAGED)?;
        Some(format!("{}: {}", problem.examples.first()?.id, problem.text))
    }

    fn add_fields(&mut self, counters: &[FieldCounter], values: usize, reads: Reads) {
        let mut fields = Vec::from_iter(counters.iter().flat_map(|it| it.reports(values)));
        fields.sort_by_cached_key(|(column, field)| {
            // The leader comes first, and indicators before subfields.
            let path = if reads.has_subfields() {
                field.path.replace('^', " ")
            } else {
                field.path.replace('/', "\0")
            };
            (*column, !field.path.starts_with("LDR/"), path)
        });
        // Files of one delivery may have a column in different places.
        let mut seen = BTreeSet::new();
        for (_, field) in fields {
            if seen.insert(field.path.clone()) {
                self.fields.push(field);
            } else if let Some(first) = self.fields.iter_mut().find(|it| it.path == field.path) {
                first.records += field.records;
                first.occurrences += field.occurrences;
                first.distinct = None;
            }
        }
        self.fields_left_out = counters.iter().any(|counter| counter.is_incomplete);
        let mut ids = Vec::from_iter(counters.iter().flat_map(FieldCounter::id_candidates));
        ids.retain(|id| could_be_id(&id.path, &id.example, reads));
        ids.sort_by_cached_key(|id| {
            (!is_named_as_id(&id.path), id.missing + id.repeated, id.path.len(), id.path.clone())
        });
        self.ids.append(&mut ids);
        self.ids.truncate(ID_CANDIDATES);
    }

    /// UTF-16 has become UTF-8 by the time that there are records.
    fn note_wide_encoding(&mut self, origin: &Origin) {
        if let Origin::Files(files) = origin
            && let ([file], [only]) = (&files[..], &mut self.encodings[..])
            && let Some(name) = Opening::of(&file.path).ok().and_then(|it| it.marked_encoding)
        {
            only.value = name.into();
        }
    }
}

fn is_named_as_id(path: &str) -> bool {
    let last = path.rsplit('/').next().unwrap_or_default().to_lowercase();
    ["001", "003@$0", "a001", "doi"].contains(&&*last)
        || last.ends_with("id")
        || ["identifier", "number", "reference"].iter().any(|word| last.contains(word))
}

/// In a small file, titles and dates are all different too, but they change or come again.
fn could_be_id(path: &str, example: &str, reads: Reads) -> bool {
    let (name, has_digit) = (path.to_lowercase(), example.contains(|c: char| c.is_ascii_digit()));
    if is_named_as_id(path) {
        true
    } else if reads.is_marc() {
        let is_number = path.starts_with(['0', '9']) && !("003".."010").contains(&path);
        has_digit && (is_number || path == "856$u")
    } else {
        (has_digit || example.contains("://"))
            && example.split_whitespace().count() <= 2
            && !["date", "year", "time"].iter().any(|word| name.contains(word))
    }
}
