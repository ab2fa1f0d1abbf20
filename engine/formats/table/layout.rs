//! Finds a table's separator and header, under whatever title or notes come first.

use std::{cmp::Reverse, ops::Range};

use super::cells::{Line, rows};
use crate::{
    formats::{FormatChoice, ReadSettings, outcome::excerpt},
    model::names,
    record::Format,
};

/// How far down the header may be.
const ROWS: usize = 200;

pub struct Layout {
    pub separator: u8,
    pub header: Option<Range<usize>>,
    /// Where the rows of data begin.
    pub start: usize,
    pub width: usize,
}

impl Layout {
    pub fn of_records(sample: &[u8], settings: &ReadSettings) -> Result<Self, String> {
        let names = named_columns(settings);
        if let Some(layout) = Self::by_names(sample, settings) {
            return Ok(layout);
        }
        let (separator, lines) = likeliest_rows(sample, settings);
        // A title or a note fills fewer cells than the table under it.
        let mut filled: Vec<_> = lines.iter().map(|line| line.filled().count()).collect();
        filled.sort_unstable();
        let usual = filled.get(filled.len() / 2).copied().unwrap_or(0);
        let first = lines.iter().position(|line| line.filled().count() * 2 > usual);
        let Some((first, below)) = lines[first.unwrap_or(0)..].split_first() else {
            return Ok(Self { separator, header: None, start: 0, width: 0 });
        };
        if !names.is_empty() {
            let wanted: Vec<_> = names.into_iter().take(6).collect();
            return Err(format!(
                "no row names a column that the rules read ({}); the table begins {:?}",
                wanted.join(", "),
                excerpt(&sample[first.place.clone()])
            ));
        }
        // Rules that name columns by number may be for a table with no header.
        let is_header = first.filled().all(|cell| !is_value(cell))
            && (settings.columns.is_empty()
                || below.iter().flat_map(Line::filled).any(|cell| is_value(cell)));
        Ok(if is_header {
            Self::under(first, separator)
        } else {
            Self { separator, header: None, start: first.place.start, width: first.cells.len() }
        })
    }

    /// Chooses as the header the first row that has the most of the rules' columns.
    pub fn by_names(sample: &[u8], settings: &ReadSettings) -> Option<Self> {
        let wanted = named_columns(settings);
        if wanted.is_empty() {
            return None;
        }
        let ignored = &mut Default::default();
        let candidates = separators(settings).iter().flat_map(|&separator| {
            rows(sample, separator).take(ROWS).map(move |line| (separator, line))
        });
        let scored = candidates.map(|(separator, line)| {
            let bytes = &sample[line.place.clone()];
            let text = settings.encoding.map(|encoding| encoding.decode(bytes, ignored));
            let decoded = text.and_then(|text| rows(text.as_bytes(), separator).next());
            let cells = &decoded.as_ref().unwrap_or(&line).cells;
            let is_there =
                |name: &&&str| cells.iter().take(1_000).any(|cell| names::same(cell, name));
            (wanted.iter().filter(is_there).count(), separator, line)
        });
        // A header of one column is the same with every separator, and tabs split the least.
        let best = scored.min_by_key(|(score, _, line)| {
            (Reverse(*score), line.place.start, Reverse(line.cells.len()))
        });
        best.filter(|(score, ..)| *score > 0)
            .map(|(_, separator, line)| Self::under(&line, separator))
    }

    pub fn under(header: &Line, separator: u8) -> Self {
        let width =
            header.cells.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1);
        Self { separator, header: Some(header.place.clone()), start: header.place.end, width }
    }
}

fn separators(settings: &ReadSettings) -> &'static [u8] {
    if settings.format == FormatChoice::Named(Format::Xlsx) { b"," } else { b"\t,;" }
}

fn named_columns(settings: &ReadSettings) -> Vec<&str> {
    let is_name = |column: &&str| column.starts_with('0') || column.parse::<usize>().is_err();
    settings.columns.iter().map(String::as_str).filter(is_name).collect()
}

/// Whether a cell is a number, a date, an identifier or a link, rather than a column's name.
fn is_value(cell: &str) -> bool {
    cell.contains("://") || cell.bytes().filter(u8::is_ascii_digit).count() * 2 >= cell.len()
}

/// The separator that gives the most rows the same number of cells, and the first rows by it.
pub fn likeliest_rows(sample: &[u8], settings: &ReadSettings) -> (u8, Vec<Line>) {
    let candidates = separators(settings)
        .iter()
        .map(|&separator| (separator, rows(sample, separator).take(ROWS).collect::<Vec<_>>()));
    let agreement = |lines: &[Line]| {
        let mut widths: Vec<_> =
            lines.iter().map(|line| line.cells.len()).filter(|width| *width > 1).collect();
        widths.sort_unstable();
        let commonest = widths.chunk_by(usize::eq).map(|same| (same.len(), same[0])).max();
        commonest.filter(|_| widths.len() * 2 >= lines.len())
    };
    let best = candidates.min_by_key(|(_, lines)| Reverse(agreement(lines)));
    best.unwrap_or((b',', Vec::new()))
}
