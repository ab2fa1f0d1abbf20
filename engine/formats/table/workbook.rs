//! Excel workbooks. Each sheet is turned into comma-separated text, and read as that.

use std::io::{Read, Seek};

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx};

use super::{SAMPLE, layout::Layout};
use crate::{
    formats::{
        FormatChoice, ReadSettings, TextEncoding,
        archive::Splitter,
        emitter::Emitter,
        input::Input,
        limits::UnpackLimit,
        outcome::{ReadResult, ReadStop, damaged},
    },
    record::Format,
};

/// Excel's own limit.
const COLUMNS: u32 = 16_384;

/// Reads every visible sheet that has the rules' columns, or else the first that has anything.
pub fn split_workbook(
    file: impl Read + Seek,
    settings: &ReadSettings,
    splitter: Splitter,
    unpack_limit: &UnpackLimit,
    emitter: &mut Emitter<'_>,
) -> ReadResult {
    if settings.format != FormatChoice::Auto && !settings.format.is_table() {
        return damaged("is an Excel workbook; change or remove the pipe's `format`");
    }
    let encoding = Some(TextEncoding::UTF_8);
    let settings =
        ReadSettings { format: FormatChoice::Named(Format::Xlsx), encoding, ..settings.clone() };
    let mut workbook = Xlsx::new(file).map_err(unopenable)?;
    let mut sheets = Vec::new();
    for sheet in workbook.sheets_metadata().to_vec() {
        if sheet.visible == SheetVisible::Visible && sheet.typ == SheetType::WorkSheet {
            let text = text_of(&mut workbook, &sheet.name, unpack_limit)?;
            let has_columns =
                Layout::by_names(&text[..text.len().min(SAMPLE)], &settings).is_some();
            sheets.extend((!text.is_empty()).then_some((sheet.name, text, has_columns)));
        }
    }
    let any_has_columns = sheets.iter().any(|(.., has_columns)| *has_columns);
    for (index, (name, text, has_columns)) in sheets.into_iter().enumerate() {
        if has_columns || (index == 0 && !any_has_columns) {
            let mut text = text.as_slice();
            emitter.within(&name, |emitter| {
                splitter(&mut Input::new(&mut text), &settings, emitter)
            })?;
        } else {
            emitter.warn("a sheet without the rules' columns was left out", name)?;
        }
    }
    Ok(())
}

fn unopenable(error: calamine::XlsxError) -> ReadStop {
    ReadStop::Damaged(format!("can't be opened as a workbook: {error}"))
}

fn text_of<R: Read + Seek>(
    workbook: &mut Xlsx<R>,
    sheet: &str,
    unpack_limit: &UnpackLimit,
) -> ReadResult<Vec<u8>> {
    let mut cells = workbook.worksheet_cells_reader(sheet).map_err(unopenable)?;
    let mut text = Vec::new();
    let mut last = None;
    while let Some(cell) = cells.next_cell().map_err(unopenable)? {
        let (row, column) = cell.get_position();
        let value = value_of(cell.get_value());
        if value.is_empty() || column >= COLUMNS {
            continue;
        }
        let before = text.len();
        let commas = match last.replace((row, column)) {
            Some((last_row, last_column)) if last_row == row => {
                column.saturating_sub(last_column).max(1)
            }
            Some(_) => {
                text.push(b'\n');
                column
            }
            None => column,
        };
        text.resize(text.len() + commas as usize, b',');
        text.extend(format!("\"{}\"", value.replace('"', "\"\"")).bytes());
        // A shared string or a distant column is far longer here than in the file.
        unpack_limit.add_unpacked(text.len() - before)?;
    }
    if !text.is_empty() {
        text.push(b'\n');
    }
    Ok(text)
}

/// Numbers in full, and dates as year, month and day.
fn value_of(cell: &DataRef<'_>) -> String {
    match cell {
        DataRef::Empty => String::new(),
        DataRef::Int(number) => number.to_string(),
        DataRef::Float(number) => number.to_string(),
        DataRef::Bool(truth) => truth.to_string(),
        DataRef::SharedString(text) => (*text).to_owned(),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            text.clone()
        }
        DataRef::Error(error) => error.to_string(),
        // Excel's dates end with the year 9999.
        DataRef::DateTime(date)
            if date.is_duration() || !(1.0..2_958_466.0).contains(&date.as_f64()) =>
        {
            date.as_f64().to_string()
        }
        DataRef::DateTime(date) => match date.to_ymd_hms_milli() {
            (year, month, day, 0, 0, 0, _) => format!("{year:04}-{month:02}-{day:02}"),
            (year, month, day, hour, minute, second, _) => {
                format!("{year:04}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}")
            }
        },
    }
}
