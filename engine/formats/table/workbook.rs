//! Excel workbooks. Each sheet is turned into comma-separated text, and read as that.

use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, Write};

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx};
use zip::ZipArchive;

use super::{SAMPLE, layout::Layout};
use crate::{
    formats::{
        FormatChoice, ReadSettings, TextEncoding,
        archive::Splitter,
        emitter::Emitter,
        input::Input,
        limits::{self, UnpackLimit},
        outcome::{ReadResult, ReadStop, damaged},
    },
    record::Format,
};

/// How much of a sheet's text stays in memory. The rest waits in a temporary file.
const SHEET_BYTES_IN_MEMORY: usize = 1 << 20;
/// A large workbook may take this many times its size in memory.
const MEMORY_RATIO: u64 = 10;

/// Measures the parts, since the workbook's reader unpacks them without limit, and holds all the
/// shared strings and styles in memory.
pub fn check_workbook(
    archive: &mut ZipArchive<impl Read + Seek>,
    unpack_limit: &UnpackLimit,
) -> ReadResult {
    let most = (limits::PARSED_BYTES as u64).max(unpack_limit.file_bytes() * MEMORY_RATIO);
    let mut held = 0;
    for index in 0..archive.len() {
        let part = archive.by_index(index).map_err(unopenable)?;
        let name = part.name().map_err(unopenable)?.to_ascii_lowercase();
        let (is_strings, is_xml) = (name.ends_with("sharedstrings.xml"), name.ends_with(".xml"));
        let is_held = ["styles.xml", "workbook.xml", ".rels"].iter().any(|end| name.ends_with(end));
        let mut part = BufReader::new(unpack_limit.unpacked(part));
        if !is_xml && !is_held {
            io::copy(&mut part, &mut io::sink())?;
            continue;
        }
        // A style takes some 400 bytes, and has its own copy of any font name or format.
        let mut style_bytes = 400;
        loop {
            let mut next_tag = part.by_ref().take(limits::RECORD_BYTES as u64);
            let length = next_tag.skip_until(b'<')? as u64;
            if length == 0 {
                break;
            } else if is_strings {
                held += length + size_of::<String>() as u64;
            } else if is_held {
                style_bytes = style_bytes.max(length);
                held += style_bytes;
            }
            if next_tag.limit() == 0 {
                let most = limits::RECORD_BYTES >> 20;
                return damaged(format!("the workbook has a text over the limit of {most} MB"));
            }
            if held > most {
                return damaged(format!(
                    "the workbook's strings and styles would take more than the limit of {} MB \
                     in memory; save it as CSV",
                    most >> 20
                ));
            }
        }
    }
    Ok(())
}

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
    let (mut sheets, mut texts) = (Vec::new(), tempfile::spooled_tempfile(SHEET_BYTES_IN_MEMORY));
    for sheet in workbook.sheets_metadata().to_vec() {
        if sheet.visible == SheetVisible::Visible && sheet.typ == SheetType::WorkSheet {
            let start = texts.seek(io::SeekFrom::End(0))?;
            write_text(&mut workbook, &sheet.name, unpack_limit, BufWriter::new(&mut texts))?;
            let (place, mut sample) = (start..texts.stream_position()?, Vec::new());
            texts.seek(io::SeekFrom::Start(start))?;
            Read::take(&mut texts, SAMPLE as u64).read_to_end(&mut sample)?;
            let has_columns = Layout::by_names(&sample, &settings).is_some();
            sheets.extend((!place.is_empty()).then_some((sheet.name, place, has_columns)));
        }
    }
    drop(workbook);
    let any_has_columns = sheets.iter().any(|(.., has_columns)| *has_columns);
    for (index, (name, place, has_columns)) in sheets.into_iter().enumerate() {
        if has_columns || (index == 0 && !any_has_columns) {
            texts.seek(io::SeekFrom::Start(place.start))?;
            let mut text = Read::take(&mut texts, place.end - place.start);
            emitter.within(&name, |emitter| {
                splitter(&mut Input::new(&mut text), &settings, emitter)
            })?;
        } else {
            emitter.warn("a sheet without the rules' columns was left out", name)?;
        }
    }
    Ok(())
}

fn unopenable(error: impl std::fmt::Display) -> ReadStop {
    ReadStop::Damaged(format!("can't be opened as a workbook: {error}"))
}

fn write_text<R: Read + Seek>(
    workbook: &mut Xlsx<R>,
    sheet: &str,
    unpack_limit: &UnpackLimit,
    mut out: impl Write,
) -> ReadResult {
    let mut cells = workbook.worksheet_cells_reader(sheet).map_err(unopenable)?;
    let mut text = Vec::new();
    let mut last = None;
    while let Some(cell) = cells.next_cell().map_err(unopenable)? {
        let (row, column) = cell.get_position();
        let value = value_of(cell.get_value());
        if value.is_empty() || column as usize >= limits::COLUMNS {
            continue;
        }
        text.clear();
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
        unpack_limit.add_unpacked(text.len())?;
        out.write_all(&text)?;
    }
    if last.is_some() {
        out.write_all(b"\n")?;
    }
    Ok(out.flush()?)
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
