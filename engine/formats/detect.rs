//! Tells a file's format from its first bytes.

use encoding_rs::{Encoding, UTF_8};
use quick_xml::encoding::DecodingReader;

use super::{
    FormatChoice, ReadSettings, aleph,
    archive::Splitter,
    input::{BYTE_ORDER_MARK, Input},
    iso2709, json, mrk,
    outlet::Outlet,
    piece::{Reading, damaged, excerpt},
    table, warc, xml,
};

const SAMPLE: usize = 16 << 10;

/// Files that people send by mistake, by their first bytes.
const STRANGERS: [(&[u8], &str); 7] = [
    (b"%PDF-", "is a PDF document, not records"),
    (b"BZh9", "is packed with bzip2; unpack it, or pack it with gzip or zip"),
    (b"\xFD7zXZ", "is packed with xz; unpack it, or pack it with gzip or zip"),
    (b"\x28\xB5\x2F\xFD", "is packed with zstd; unpack it, or pack it with gzip or zip"),
    (b"7z\xBC\xAF", "is packed with 7-Zip; unpack it, or pack it with gzip or zip"),
    (b"Rar!\x1A", "is packed with RAR; unpack it, or pack it with gzip or zip"),
    (b"\xD0\xCF\x11\xE0", "is an old or password-protected Office file; save it as xlsx or CSV"),
];

/// The formats that share a splitter.
#[derive(Clone, Copy, PartialEq, Eq, strum::Display)]
pub enum Family {
    #[strum(to_string = "binary MARC")]
    Marc,
    #[strum(to_string = "XML")]
    Xml,
    #[strum(to_string = "JSON")]
    Json,
    #[strum(to_string = "MarcEdit text")]
    Mrk,
    #[strum(to_string = "Aleph sequential")]
    Aleph,
    #[strum(to_string = "a web archive")]
    Warc,
    #[strum(to_string = "a table")]
    Table,
}

impl Family {
    fn chosen(format: FormatChoice) -> Option<Self> {
        Some(match format {
            FormatChoice::Auto => return None,
            FormatChoice::Marc => Self::Marc,
            FormatChoice::Marcxml | FormatChoice::Scsbxml | FormatChoice::Xml => Self::Xml,
            FormatChoice::MarcJson | FormatChoice::Json => Self::Json,
            FormatChoice::Mrk => Self::Mrk,
            FormatChoice::Aleph => Self::Aleph,
            FormatChoice::Csv | FormatChoice::Xlsx => Self::Table,
            FormatChoice::Warc => Self::Warc,
        })
    }

    /// Any text may be a table, so that is never the answer.
    pub fn seen_in(sample: &[u8]) -> Option<Self> {
        let mut lines = sample.split(|byte| matches!(byte, b'\n' | b'\r')).take(10);
        Some(if sample.starts_with(b"WARC/") {
            Self::Warc
        } else if xml::starts_markup(sample) {
            Self::Xml
        } else if json::starts_records(sample) {
            Self::Json
        } else if iso2709::resembles(sample) {
            Self::Marc
        } else if lines.clone().any(mrk::is_field_line) {
            Self::Mrk
        } else if lines.clone().any(aleph::is_field_line) {
            Self::Aleph
        } else if lines.any(|line| line.starts_with(b"<?xml ")) {
            Self::Xml
        } else {
            return None;
        })
    }
}

pub fn split(input: &mut Input<'_>, settings: &ReadSettings, outlet: &mut Outlet<'_>) -> Reading {
    after_byte_order_mark(input, settings, outlet, split_by_family)
}

/// Runs a splitter on text in which ASCII is ASCII, after any byte order mark.
pub fn after_byte_order_mark(
    input: &mut Input<'_>,
    settings: &ReadSettings,
    outlet: &mut Outlet<'_>,
    splitter: Splitter,
) -> Reading {
    let start = input.peek(8)?;
    if let Some((_, cause)) = STRANGERS.iter().find(|(magic, _)| start.starts_with(magic)) {
        return damaged(*cause);
    }
    let marked = Encoding::for_bom(start).map(|(encoding, _)| encoding);
    let wide = settings.encoding.and_then(|encoding| encoding.wide());
    let Some(encoding) = marked.or(wide) else { return splitter(input, settings, outlet) };
    // The mark outranks the pipe's setting and an XML declaration.
    let settings = ReadSettings { encoding: Some(super::TextEncoding::UTF_8), ..settings.clone() };
    if encoding == UTF_8 {
        input.advance(BYTE_ORDER_MARK.len());
        return splitter(input, &settings, outlet);
    }
    let mut decoded = DecodingReader::new(input);
    decoded.set_encoding(encoding);
    splitter(&mut Input::new(&mut decoded), &settings, outlet)
}

fn split_by_family(
    input: &mut Input<'_>,
    settings: &ReadSettings,
    outlet: &mut Outlet<'_>,
) -> Reading {
    let chosen = Family::chosen(settings.format);
    // Spaces and tabs may open a leader or a row.
    input.skip(|byte| matches!(byte, b'\n' | b'\r'))?;
    let sample = input.peek(SAMPLE)?;
    if sample.len() < SAMPLE && sample.trim_ascii().is_empty() {
        return outlet.warn("the file is empty", "");
    }
    let seen = Family::seen_in(sample.trim_ascii_start());
    let family = match (chosen, seen) {
        (Some(chosen), Some(seen)) if chosen != seen => {
            return damaged(format!(
                "holds {seen}, but the pipe's `format` asks for {chosen}; change or remove `format`"
            ));
        }
        (_, Some(seen)) => seen,
        (Some(Family::Table), None) => Family::Table,
        (None, None) if !settings.columns.is_empty() => Family::Table,
        (_, None) => return damaged(not_records(sample)),
    };
    match family {
        Family::Marc => iso2709::split(input, settings, outlet),
        Family::Xml => xml::split(input, settings, outlet),
        Family::Json => json::split(input, settings, outlet),
        Family::Mrk => mrk::split(input, settings, outlet),
        Family::Aleph => aleph::split(input, settings, outlet),
        Family::Warc => warc::split(input, settings, outlet),
        Family::Table => table::split(input, settings, outlet),
    }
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
