//! Tables: text separated by commas, semicolons or tabs, and workbooks.
//!
//! A stored row's context is its separator, followed by the header row if there is one.

mod cells;
mod id_list;
mod layout;
mod workbook;

pub use id_list::{ListRow, read_id_list};
use layout::Layout;
pub use workbook::{check_workbook, split_workbook};

use super::{
    FormatChoice, ReadSettings, TextEncoding, detect,
    emitter::Emitter,
    encoding::{decode_text, text_of},
    input::{Input, is_padding},
    limits, nfc,
    outcome::{ReadResult, ReadStop, damaged, excerpt},
};
use crate::{
    model::{Reason, Warnings, names},
    record::{Envelope, Format, RawRecord, Row, is_rounded_number},
};

/// How much of a table is looked at to find its separator and header.
const SAMPLE: usize = 128 << 10;

pub fn split(
    input: &mut Input<'_>,
    settings: &ReadSettings,
    emitter: &mut Emitter<'_>,
) -> ReadResult {
    let sample = input.peek(SAMPLE)?;
    if detect::is_binary(sample) {
        return damaged(detect::not_records(sample));
    }
    let layout = Layout::of_records(sample, settings).map_err(ReadStop::Damaged)?;
    if layout.width < 2 && layout.header.is_none() && settings.format == FormatChoice::Auto {
        return damaged(detect::not_records(sample));
    }
    if layout.header.is_none() && layout.start > 0 {
        emitter.warn("lines above the table were left out", excerpt(sample))?;
    }
    split_rows(input, &layout, settings, emitter)
}

fn split_rows(
    input: &mut Input<'_>,
    layout: &Layout,
    settings: &ReadSettings,
    emitter: &mut Emitter<'_>,
) -> ReadResult {
    let header =
        layout.header.clone().map(|range| input.window()[range].to_vec()).unwrap_or_default();
    let names = decode_text(&header, settings.encoding, &mut Warnings::default())
        .map_err(ReadStop::Damaged)?;
    warn_of_missing_columns(&names, layout.separator, settings, emitter)?;
    input.advance(layout.start);
    while input.skip(|byte| matches!(byte, b'\n' | b'\r'))?.is_some() {
        let offset = input.offset();
        let measure = |window: &[u8], at_end| cells::scan(window, layout.separator, at_end, |_| {});
        let Some(row) = input.measure(measure)? else { break };
        let bytes = input.cut(row.length);
        let is_blank = |byte: &u8| is_padding(*byte) || [layout.separator, b'"'].contains(byte);
        // Concatenated files repeat their header.
        if bytes.iter().all(is_blank) || bytes.trim_ascii() == header.trim_ascii() {
            continue;
        }
        let raw = raw_row(bytes, layout.separator, &names, settings);
        if layout.header.is_some() && row.cells < layout.width && input.byte(0)?.is_none() {
            emitter.broken(raw, offset, "the last row is cut off")?;
        } else {
            emitter.record(raw, offset)?;
        }
    }
    Ok(())
}

fn raw_row(bytes: Vec<u8>, separator: u8, header: &str, settings: &ReadSettings) -> RawRecord {
    let context = Some(format!("{}{header}", char::from(separator)));
    let encoding = settings.encoding.filter(|encoding| *encoding != TextEncoding::UTF_8);
    RawRecord {
        format: settings.format.named().unwrap_or(Format::Csv),
        encoding: encoding.map(String::from),
        envelope: Some(Box::new(Envelope { context, ..Envelope::default() })),
        bytes,
    }
}

fn warn_of_missing_columns(
    header: &str,
    separator: u8,
    settings: &ReadSettings,
    emitter: &mut Emitter<'_>,
) -> ReadResult {
    let Some(header) = cells::rows(header.as_bytes(), separator).next() else { return Ok(()) };
    let headings = Vec::from_iter(header.filled().map(|heading| nfc::composed(heading.clone())));
    let headings = Vec::from_iter(headings.iter().map(String::as_str));
    for column in &settings.expected_columns {
        if names::find(column, &headings).is_none() {
            let example = match names::closest(column, &headings) {
                Some(heading) => format!("{column:?}; did you mean {heading:?}?"),
                None => format!("{column:?}"),
            };
            emitter.warn("the table lacks a column that the rules read", example)?;
        }
    }
    Ok(())
}

/// The separator and the header row of a stored row.
pub fn context(raw: &RawRecord) -> (u8, &str) {
    let context = raw.envelope.as_ref().and_then(|envelope| envelope.context.as_deref());
    match context.and_then(|context| context.split_at_checked(1)) {
        Some((separator, header)) => (separator.as_bytes()[0], header),
        None => (b',', ""),
    }
}

/// The row, and the rows joined to it.
pub fn parse(raw: &RawRecord, warnings: &mut Warnings) -> Result<Vec<Row>, Reason> {
    let (separator, header) = context(raw);
    let clean =
        |cells: Vec<String>| -> Vec<String> { cells.into_iter().map(nfc::composed).collect() };
    let header = cells::rows(header.as_bytes(), separator).next();
    let header = header.map(|row| clean(row.cells)).unwrap_or_default();
    let text = text_of(raw, warnings)?;
    let (mut rows, mut memory) = (Vec::new(), limits::MemoryLimit::default());
    for row in cells::rows(text.as_bytes(), separator) {
        if row.is_too_wide {
            return Err(
                format!("the row has more than the limit of {} cells", limits::COLUMNS).into()
            );
        }
        if row.has_open_quote {
            return Err("a quote opens a cell and is never closed".into());
        }
        let mut cells = clean(row.cells);
        // In a workbook no cell can slip into another column.
        if !header.is_empty() && raw.format == Format::Csv {
            let counts = || format!("{} cells for {} columns", cells.len(), header.len());
            if cells.iter().skip(header.len()).any(|cell| !cell.is_empty()) {
                let rule = match separator {
                    b'\t' => "a cell can't hold a tab, even in quotes",
                    _ => "a cell that holds the separator needs quotes",
                };
                return Err(format!("the row has {}; {rule}", counts()).into());
            }
            if header.iter().skip(cells.len()).any(|name| !name.is_empty()) {
                warnings.add("a row has fewer cells than the header", counts());
            }
        }
        if let Some(cell) = cells.iter().find(|cell| is_rounded_number(cell)) {
            warnings.add("a spreadsheet has rounded a long number, such as an ISBN", cell);
        }
        cells.resize(cells.len().max(header.len()), String::new());
        memory.add(limits::cells_bytes(&header) + limits::cells_bytes(&cells))?;
        rows.push(Row { header: header.clone(), cells });
    }
    if rows.is_empty() { Err("the row is empty".into()) } else { Ok(rows) }
}

/// Adds `next` to `first` as a further row. Returns false unless both have the same format,
/// encoding and header.
pub fn join_rows(first: &mut RawRecord, next: &RawRecord) -> bool {
    let is_joinable = first.format.is_table()
        && (first.format, &first.encoding) == (next.format, &next.encoding)
        && context(first) == context(next)
        && first.bytes.len() + next.bytes.len() < limits::RECORD_BYTES;
    if is_joinable {
        first.bytes.push(b'\n');
        first.bytes.extend(&next.bytes);
    }
    is_joinable
}
