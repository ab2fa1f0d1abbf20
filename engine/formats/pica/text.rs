//! PICA+ as text. Plain PICA has a field on each line, as in `021A $aThe @river atlas`, and an empty
//! line after each record. Normalized PICA has a record on each line, with ISO 2709's separators.

use super::{add_subfield, field, record};
use crate::{
    formats::{
        ReadSettings,
        emitter::Emitter,
        encoding::text_of,
        input::{Input, is_padding},
        limits,
        outcome::{ReadResult, damaged, excerpt},
    },
    model::{Reason, Warnings},
    record::{Format, PicaField, PicaLevel, PicaRecord, PicaTag, RawRecord, SUBFIELD_MARK},
};

const FIELD_END: u8 = 0x1E;
const RECORD_END: u8 = 0x1D;
/// The subfield mark of WinIBW, the cataloguing client.
const FLORIN: char = 'ƒ';
/// How far into a file its first field is looked for.
const OPENING_BYTES: usize = 16 << 10;

pub fn starts_records(sample: &[u8]) -> bool {
    let pieces = sample.split(|byte| matches!(*byte, b'\n' | b'\r' | FIELD_END));
    pieces.take(20).any(|piece| level_of(piece).is_some())
}

/// The level of the field that a line starts with, if it does.
fn level_of(line: &[u8]) -> Option<PicaLevel> {
    let (tag, rest) = line.trim_ascii_start().split_at_checked(4)?;
    let mark = rest.iter().position(|byte| !matches!(byte, b'/' | b'0'..=b'9' | b' ' | b'\t'))?;
    // The florin sign, in UTF-8 and in Windows' code page.
    let is_mark = matches!(rest[mark..], [b'$' | 0x1F | 0x83, ..] | [0xC6, 0x92, ..]);
    PicaTag::parse(tag).filter(|_| is_mark).map(PicaTag::level)
}

/// A comment, or one of the lines that WinIBW prints around the records that it downloads.
fn is_remark(line: &[u8]) -> bool {
    ["#", "[", "SET:", "Eingabe:", "Warnung:"]
        .iter()
        .any(|start| line.starts_with(start.as_bytes()))
}

pub fn split(
    input: &mut Input<'_>,
    settings: &ReadSettings,
    emitter: &mut Emitter<'_>,
) -> ReadResult {
    let is_normalized = input.peek(OPENING_BYTES)?.contains(&FIELD_END);
    while input.skip_padding()?.is_some() {
        if is_remark(input.peek(10)?) {
            let end = input.line_end(0)?;
            input.advance(end);
            continue;
        }
        let offset = input.offset();
        let end = if is_normalized { normalized_end(input)? } else { plain_end(input)? };
        let (bytes, encoding) = (input.cut(end), settings.label());
        input.skip(|byte| byte == RECORD_END)?;
        if !bytes.is_empty() {
            let raw = RawRecord { format: Format::Pica, encoding, envelope: None, bytes };
            emitter.record(raw, offset)?;
        }
    }
    Ok(())
}

fn normalized_end(input: &mut Input<'_>) -> ReadResult<usize> {
    let end = input.measure(|window, _| memchr::memchr3(b'\n', b'\r', RECORD_END, window))?;
    match end {
        Some(end) => Ok(end),
        None if input.window().ends_with(&[FIELD_END]) => Ok(input.window().len()),
        None => damaged(format!("cut short: it ends inside the record at byte {}", input.offset())),
    }
}

/// An empty line ends a record, unless a library's or a copy's fields follow it.
fn plain_end(input: &mut Input<'_>) -> ReadResult<usize> {
    let mut end = input.line_end(0)?;
    let mut next = end;
    loop {
        let start = next;
        next = input.line_end(start)?;
        let line = &input.window()[start..next];
        if line.is_empty() || line.starts_with(b"SET:") {
            return Ok(end);
        }
        if line.iter().all(|byte| is_padding(*byte)) || is_remark(line) {
            continue;
        }
        let mut between = input.window()[end..start].split_inclusive(|byte| *byte == b'\n');
        let follows_gap = between.any(|line| line.iter().all(|byte| is_padding(*byte)));
        if follows_gap && !matches!(level_of(line), Some(PicaLevel::Library | PicaLevel::Copy)) {
            return Ok(end);
        }
        end = next;
    }
}

pub fn parse(raw: &RawRecord, warnings: &mut Warnings) -> Result<PicaRecord, Reason> {
    limits::check_marc_parts(&raw.bytes, b"\r\n$\x1E\x1F\x83\x92")?;
    let text = text_of(raw, warnings)?;
    let field_end = char::from(FIELD_END);
    let mut lines = text.split(['\n', '\r', field_end]).map(str::trim_start).peekable();
    if text.contains(field_end) {
        if !text.trim_end().ends_with(field_end) {
            return Err("its last field has no end, so it is cut short or has a line break".into());
        }
        // The DNB's exports put the record's number in front of its first field.
        lines.next_if(|first| first.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'X' | b' ')));
    }
    let lines = lines.filter(|line| !line.is_empty() && !is_remark(line.as_bytes()));
    record(lines.map(read_field).collect::<Result<_, _>>()?)
}

fn read_field(line: &str) -> Result<PicaField, Reason> {
    let marks = ['$', SUBFIELD_MARK, FLORIN];
    let Some((at, mark)) = line.char_indices().find(|(_, c)| marks.contains(c)) else {
        let line = format!("{:?}", excerpt(line.as_bytes()));
        return Err(Reason::new("a line is not a PICA field, such as 021A $aTitle", line));
    };
    let name = line[..at].trim_end();
    let (tag, occurrence) = name.split_once('/').unwrap_or((name, ""));
    let mut field = field(tag, occurrence)?;
    let mut rest = &line[at..];
    while let Some(subfield) = rest.strip_prefix(mark) {
        let code = &subfield[..subfield.ceil_char_boundary(1)];
        let mut value = String::new();
        rest = &subfield[code.len()..];
        loop {
            let (part, after) = rest.split_at(rest.find(mark).unwrap_or(rest.len()));
            value.push_str(part);
            rest = after;
            let Some(more) = after.strip_prefix("$$") else { break };
            value.push('$');
            rest = more;
        }
        add_subfield(&mut field, code, value)?;
    }
    Ok(field)
}
