//! Aleph sequential: one field a line, as in `000000002 24510 L $$aThe river atlas`.

use super::{
    ReadSettings,
    builder::{Builder, is_local},
    emitter::Emitter,
    encoding::text_of,
    input::{Input, is_padding},
    limits,
    outcome::{ReadResult, excerpt},
};
use crate::{
    model::{Reason, Warnings},
    record::{Format, MarcRecord, RawRecord, Tag},
};

/// The digits of the system number that opens each line.
const NUMBER: usize = 9;
/// Where a line's value starts, after the tag, the indicators and the script code.
const VALUE: usize = 18;

pub fn is_field_line(line: &[u8]) -> bool {
    system_number(line).is_some()
        && matches!(line.get(15..), Some([b' ', b'A'..=b'Z'] | [b' ', b'A'..=b'Z', b' ', ..]))
}

fn system_number(line: &[u8]) -> Option<[u8; NUMBER]> {
    let (number, rest) = line.split_first_chunk()?;
    (number.iter().all(u8::is_ascii_digit) && rest.starts_with(b" ")).then_some(*number)
}

/// A record ends where the system number changes, or at a second leader.
pub fn split(
    input: &mut Input<'_>,
    settings: &ReadSettings,
    emitter: &mut Emitter<'_>,
) -> ReadResult {
    while input.skip_padding()?.is_some() {
        let offset = input.offset();
        let mut end = input.line_end(0)?;
        let number = system_number(input.window());
        let opening = input.window().get(10..13).map(<[u8]>::to_vec);
        let mut next = end;
        loop {
            let start = next;
            next = input.line_end(start)?;
            let line = &input.window()[start..next];
            // Records that are not yet in Aleph may all have the same number.
            let starts_again = line.get(10..13).is_some_and(|tag| {
                matches!(tag, b"FMT" | b"LDR") && Some(tag) == opening.as_deref()
            });
            let is_next =
                system_number(line).is_some_and(|own| Some(own) != number || starts_again);
            if line.is_empty() || is_next {
                break;
            }
            if !line.iter().all(|byte| is_padding(*byte)) {
                end = next;
            }
        }
        let (bytes, encoding) = (input.cut(end), settings.label());
        emitter
            .record(RawRecord { format: Format::Aleph, encoding, envelope: None, bytes }, offset)?;
    }
    Ok(())
}

struct Line<'a> {
    number: &'a str,
    tag: Tag,
    indicators: [u8; 2],
    value: String,
}

/// The record, and the holdings records joined to it.
pub fn parse(raw: &RawRecord, warnings: &mut Warnings) -> Result<Vec<MarcRecord>, Reason> {
    limits::check_marc_parts(&raw.bytes, b"\r\n$\x1F")?;
    let text = text_of(raw, warnings)?;
    let mut lines: Vec<Line<'_>> = Vec::new();
    for line in text.split(['\n', '\r']).filter(|line| !line.trim().is_empty()) {
        let line = read_line(line).ok_or_else(|| {
            let line = excerpt(line.as_bytes());
            format!("{line:?} is not a field, such as \"000000001 24510 L $$aTitle\"")
        })?;
        // Aleph breaks a long field: `$$9^` goes on with a new subfield, `$$9^^` inside the last.
        match (line.value.strip_prefix("\u{1F}9^"), lines.last_mut()) {
            (Some(rest), Some(last)) if last.tag == line.tag => {
                match rest.strip_prefix("^\u{1F}") {
                    Some(rest) => last.value.extend([" ", rest.get(1..).unwrap_or(rest)]),
                    None => last.value.push_str(rest),
                }
            }
            _ => lines.push(line),
        }
    }
    lines.chunk_by(|a, b| a.number == b.number).map(|lines| build(lines, warnings)).collect()
}

fn read_line(line: &str) -> Option<Line<'_>> {
    let bytes = line.as_bytes();
    is_field_line(bytes).then_some(())?;
    Some(Line {
        number: &line[..NUMBER],
        tag: Tag::parse(&bytes[10..13])?,
        indicators: [bytes[13], bytes[14]],
        value: line.get(VALUE..).unwrap_or_default().replace("$$", "\u{1F}"),
    })
}

fn build(lines: &[Line<'_>], warnings: &mut Warnings) -> Result<MarcRecord, Reason> {
    let mut builder = Builder::new(lines.len(), 0, warnings);
    let id = Tag::of(b"001");
    if let Some(first) = lines.first().filter(|_| lines.iter().all(|line| line.tag != id)) {
        builder.control(id, first.number);
    }
    for Line { tag, indicators, value, .. } in lines {
        if value.starts_with('\u{1F}') {
            builder.data(*tag, *indicators, value);
        } else if tag.is_control() || is_local(*tag) {
            builder.control(*tag, value);
        } else {
            builder.field(*tag, &format!("{}{value}", String::from_utf8_lossy(indicators)));
        }
    }
    let mut record = builder.finish()?;
    if record.tagged(Tag::of(b"DEL")).any(|field| field.subfield('a') == Some("Y")) {
        let leader = record.leader();
        record.set_leader(format!("{}d{}", &leader[..5], &leader[6..]).as_bytes());
    }
    Ok(record)
}
