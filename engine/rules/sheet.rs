//! A small CSV or TSV file that a site keeps beside its rules, read whole.

use super::text::composed;
use crate::{
    model::{Located, Mistake, Place, SiteFile, names},
    record::is_rounded_number,
};

pub struct Sheet {
    place: Place,
    /// Without empty rows; cells are trimmed.
    rows: Vec<Vec<String>>,
}

impl Sheet {
    pub fn read(file: &SiteFile) -> Result<Self, Mistake> {
        let place = Place::whole(file.name.clone());
        let (text, _, malformed) = encoding_rs::UTF_8.decode(&file.bytes);
        if malformed {
            return Err(place
                .mistake("this table is not in UTF-8")
                .fix("save it as \"CSV UTF-8\""));
        }
        // The separator is the one that divides the most rows; a tab or semicolon wins a tie.
        let readings = [b',', b';', b'\t'].map(|separator| rows(&text, separator));
        let divided = |rows: &Vec<(u64, Vec<String>)>| {
            rows.iter().filter(|(_, cells)| cells.len() > 1).count()
        };
        let rows = readings.into_iter().max_by_key(divided).unwrap_or_default();
        if let Some((line, _)) =
            rows.iter().find(|(_, cells)| cells.iter().any(|cell| cell.contains('\n')))
            && text.matches('"').count() % 2 == 1
        {
            let place = Place { line: *line as usize, column: 1, ..place };
            return Err(place
                .mistake("a quote opens here and is never closed")
                .fix("close it, or remove it"));
        }
        if let Some(line) = overlong_row(&rows) {
            let place = Place { line: line as usize, column: 1, ..place };
            return Err(place.mistake("this row has more cells than the table has columns").fix(
                "put quotes around a cell that holds the separator, or give the column a heading",
            ));
        }
        Ok(Self { place, rows: rows.into_iter().map(|(_, cells)| cells).collect() })
    }

    pub fn rows(&self) -> &[Vec<String>] {
        &self.rows
    }

    /// The first row that has all these column names, and the rows below it.
    pub fn under_header(
        &self,
        columns: &[&Located<String>],
    ) -> Result<(&[String], &[Vec<String>]), Mistake> {
        let has = |row: &[String], column: &str| row.iter().any(|cell| names::same(cell, column));
        if let Some(at) =
            self.rows.iter().position(|row| columns.iter().all(|column| has(row, column)))
        {
            let (header, rows) = (&self.rows[at], &self.rows[at + 1..]);
            let is_read = |name: &str| columns.iter().any(|column| names::same(name, column));
            let mut cells = rows.iter().flat_map(|row| header.iter().zip(row));
            return match cells.find(|(name, cell)| is_rounded_number(cell) && is_read(name)) {
                Some((name, cell)) => Err(self
                    .place
                    .mistake(format!("a spreadsheet has rounded a number in {name:?} to {cell}"))
                    .fix("format that column as text, and fill it in again")),
                None => Ok((header, rows)),
            };
        }
        let score = |row: &&Vec<String>| {
            (
                columns.iter().filter(|column| has(row, column)).count(),
                row.iter().filter(|cell| !cell.is_empty()).count(),
            )
        };
        let header =
            self.rows.iter().take(20).rev().max_by_key(score).map_or(&[][..], Vec::as_slice);
        Err(match columns.iter().find(|column| !has(header, column)) {
            Some(column) => {
                let mistake = Mistake::unknown("column", column, header.iter().map(String::as_str));
                Mistake {
                    cause: format!("{} has no column {:?}", self.place, column.value),
                    ..mistake
                }
                .at(&column.place)
            }
            None => self.place.mistake("this table is empty"),
        })
    }
}

/// The line of a row that is wider than both the header and most rows, as `mus,Music, east` is.
fn overlong_row(rows: &[(u64, Vec<String>)]) -> Option<u64> {
    let rows = || rows.iter().filter(|(_, cells)| cells.len() > 1 && !cells[0].starts_with("# "));
    let mut widths = Vec::from_iter(rows().map(|(_, cells)| cells.len()));
    let first = *widths.first()?;
    widths.sort_unstable();
    let width = widths[(widths.len() - 1) / 2].max(first);
    let is_overlong = |cells: &[String]| cells.iter().skip(width).any(|cell| !cell.is_empty());
    rows().find(|(_, cells)| is_overlong(cells)).map(|(line, _)| *line)
}

/// Each row that is not empty, with its line.
fn rows(text: &str, separator: u8) -> Vec<(u64, Vec<String>)> {
    let reader = csv::ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes());
    let rows = reader.into_records().flatten().map(|row| {
        let cells: Vec<String> = row.iter().map(|cell| composed(cell.trim())).collect();
        (row.position().map_or(0, csv::Position::line), cells)
    });
    rows.filter(|(_, cells)| cells.iter().any(|cell| !cell.is_empty())).collect()
}
