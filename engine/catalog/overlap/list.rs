//! The titles or works behind a count, as a library needs them to weed or to keep.

use std::collections::BTreeSet;

use anyhow::Result;
use foldhash::HashMap;
use serde::Serialize;

use super::{Chosen, Filter, Overlap, UnitId};
use crate::{
    model::{RecordId, spreadsheet},
    publish::CatalogRecord,
    store::Store,
};

const LIST_PAGE_SIZE: usize = 1000;

/// A line of a list.
#[derive(Serialize)]
pub struct Listed {
    pub id: String,
    pub libraries: Vec<String>,
    pub title: String,
    pub creator: String,
    pub publisher: String,
    pub date: String,
    pub isbn: BTreeSet<String>,
    pub issn: BTreeSet<String>,
    pub oclc: BTreeSet<String>,
    /// Each holding's source, library, location and call number.
    pub shelves: Vec<String>,
    pub items: usize,
    pub records: Vec<RecordId>,
}

impl Overlap {
    /// Calls `visit` with the line of each, in the same order.
    pub fn describe(
        &self,
        chosen: &[Chosen],
        store: &mut Store,
        mut visit: impl FnMut(Listed) -> Result<()>,
    ) -> Result<()> {
        for page in chosen.chunks(LIST_PAGE_SIZE) {
            let keys = Vec::from_iter(page.iter().flat_map(|unit| unit.records()));
            let records = CatalogRecord::by_keys(&keys, store)?;
            let records = HashMap::from_iter(records.iter().map(|record| (record.key, record)));
            for unit in page {
                let own = unit.records().into_iter().filter_map(|key| records.get(&key).copied());
                let mut own = Vec::from_iter(own);
                own.sort_by_key(|record| &record.id);
                visit(self.line(*unit, &own))?;
            }
        }
        Ok(())
    }

    fn line(&self, unit: Chosen, records: &[&CatalogRecord]) -> Listed {
        let values = |field| records.iter().flat_map(move |record| record.pnx.get(field));
        let first = |field| values(field).next().unwrap_or_default().to_owned();
        let all = |field| values(field).map(str::to_owned).collect();
        let holdings = || records.iter().flat_map(|record| &record.holdings);
        let shelves = holdings().map(|holding| {
            let (source, call_number) = (holding.source.as_str(), holding.call_number.as_deref());
            let parts =
                [Some(source), holding.library_label(), holding.location_label(), call_number];
            Vec::from_iter(parts.into_iter().flatten()).join(", ")
        });
        Listed {
            id: match unit.0[0].unit {
                UnitId::Work(id) => id.to_string(),
                UnitId::Group(id) => id.to_string(),
                UnitId::Lone(_) => records.iter().map(|record| record.id.as_str()).collect(),
            },
            libraries: unit.libraries().map(|library| self.libraries[library].clone()).collect(),
            title: first("display.title"),
            creator: first("display.creator"),
            publisher: first("display.publisher"),
            date: first("display.creationdate"),
            isbn: all("addata.isbn"),
            issn: all("addata.issn"),
            oclc: all("addata.oclcid"),
            shelves: shelves.collect(),
            items: holdings().map(|holding| holding.items.len()).sum(),
            records: records.iter().map(|record| record.id.clone()).collect(),
        }
    }

    pub fn write_csv(
        &self,
        filter: &Filter,
        store: &mut Store,
        out: &mut dyn std::io::Write,
    ) -> Result<()> {
        let (chosen, mut row) = (self.choose(filter)?, Vec::new());
        let header = "id,held_by,libraries,title,creator,publisher,date,isbn,issn,oclc,shelves,items,records";
        writeln!(out, "{header}")?;
        self.describe(&chosen, store, |line| {
            row.clear();
            spreadsheet::write_row(&mut row, line.cells())?;
            Ok(out.write_all(&row)?)
        })?;
        Ok(out.flush()?)
    }
}

impl Listed {
    fn cells(self) -> [String; 13] {
        fn joined(values: impl IntoIterator<Item = impl ToString>) -> String {
            Vec::from_iter(values.into_iter().map(|value| value.to_string())).join(" | ")
        }
        [
            self.id,
            self.libraries.len().to_string(),
            joined(self.libraries),
            self.title,
            self.creator,
            self.publisher,
            self.date,
            joined(self.isbn),
            joined(self.issn),
            joined(self.oclc),
            joined(self.shelves),
            self.items.to_string(),
            joined(self.records),
        ]
    }
}
