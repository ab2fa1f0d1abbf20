//! Detects a file's format from its first bytes.

use encoding_rs::{Encoding, UTF_8};
use quick_xml::encoding::DecodingReader;

use super::{
    ReadSettings,
    archive::Splitter,
    emitter::Emitter,
    input::{BYTE_ORDER_MARK, Input},
    outcome::{ReadResult, ReadStop, damaged, excerpt},
    registry::{self, Syntax},
    unsupported,
};

const SAMPLE: usize = 16 << 10;

pub fn split(
    input: &mut Input<'_>,
    settings: &ReadSettings,
    emitter: &mut Emitter<'_>,
) -> ReadResult {
    after_byte_order_mark(input, settings, emitter, split_by_syntax)
}

/// Skips any byte order mark, converts UTF-16 to UTF-8, and then runs the splitter.
pub fn after_byte_order_mark(
    input: &mut Input<'_>,
    settings: &ReadSettings,
    emitter: &mut Emitter<'_>,
    splitter: Splitter,
) -> ReadResult {
    let start = input.peek(8)?;
    if let Some(cause) = unsupported::file_type(start) {
        return Err(ReadStop::Unsupported(cause));
    }
    let marked = Encoding::for_bom(start).map(|(encoding, _)| encoding);
    let wide = settings.encoding.and_then(|encoding| encoding.wide());
    let Some(encoding) = marked.or(wide) else { return splitter(input, settings, emitter) };
    // The byte order mark overrides the pipe's setting and an XML declaration.
    let settings = ReadSettings { encoding: Some(super::TextEncoding::UTF_8), ..settings.clone() };
    if encoding == UTF_8 {
        input.advance(BYTE_ORDER_MARK.len());
        return splitter(input, &settings, emitter);
    }
    let mut decoded = DecodingReader::new(input);
    decoded.set_encoding(encoding);
    splitter(&mut Input::new(&mut decoded), &settings, emitter)
}

fn split_by_syntax(
    input: &mut Input<'_>,
    settings: &ReadSettings,
    emitter: &mut Emitter<'_>,
) -> ReadResult {
    let chosen = settings.format.named().map(|format| format.spec().syntax);
    // Spaces and tabs may open a leader or a row.
    input.skip(|byte| matches!(byte, b'\n' | b'\r'))?;
    let sample = input.peek(SAMPLE)?;
    if sample.len() < SAMPLE && sample.trim_ascii().is_empty() {
        return emitter.warn("the file is empty", "");
    }
    let found = Syntax::detect(sample.trim_ascii_start());
    if let Some(cause) = unsupported::records(sample.trim_ascii_start(), found.is_some(), settings)
    {
        return Err(ReadStop::Unsupported(cause));
    }
    let syntax = match (chosen, found) {
        (Some(chosen), Some(found)) if chosen.name != found.name => {
            return damaged(format!(
                "holds {}, but the pipe's `format` asks for {}; change or remove `format`",
                found.name, chosen.name
            ));
        }
        (_, Some(found)) => found,
        (Some(chosen), None) if settings.format.is_table() => chosen,
        (None, None) if !settings.columns.is_empty() => registry::TABLE,
        (_, None) => return damaged(not_records(sample)),
    };
    (syntax.split)(input, settings, emitter)
}

pub fn is_binary(sample: &[u8]) -> bool {
    sample.iter().take(1024).filter(|byte| **byte < b'\t').count() > 8
}

pub fn not_records(sample: &[u8]) -> String {
    if is_binary(sample) {
        return "holds no records: it is binary data of an unknown kind \
                (if it is UTF-16 text, set `encoding: utf-16`)"
            .into();
    }
    format!(
        "holds no records: it is text that begins {:?} \
         (for a table, add `format: csv` to the pipe, and name a rule set with `reads: table`)",
        excerpt(sample.trim_ascii_start())
    )
}
