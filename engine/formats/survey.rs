//! What can be told about a file and its records without a pipe.

use std::{ops::ControlFlow, path::Path};

use encoding_rs::Encoding;

use super::{
    DamagedFile, Markup, MarkupKind, ReadItem, ReadSettings, TextEncoding, archive,
    emitter::Emitter, encoding::as_utf8, input::Input, limits, marc8, outcome::ReadResult,
    registry::Parser,
};
use crate::{
    model::{Reason, Warnings},
    record::{Format, RawRecord, SourceRecord},
};

const OPENING_BYTES: usize = 256 << 10;

/// The start of a file, or of its first member, after unpacking.
pub struct Opening {
    /// In UTF-8, if the file is in UTF-16.
    bytes: Vec<u8>,
    /// The encoding that a byte order mark names.
    pub marked_encoding: Option<&'static str>,
}

impl Opening {
    pub fn of(path: &Path) -> Result<Self, DamagedFile> {
        fn take(input: &mut Input<'_>, _: &ReadSettings, emitter: &mut Emitter<'_>) -> ReadResult {
            let bytes = input.peek(OPENING_BYTES)?.to_vec();
            let raw = RawRecord { format: Format::Csv, encoding: None, envelope: None, bytes };
            emitter.record(raw, 0)
        }
        let mut bytes = Vec::new();
        archive::walk(archive::open(path)?, &ReadSettings::default(), take, &mut |item| {
            if let ReadItem::Record { raw, .. } = item {
                bytes = raw.bytes;
            }
            if bytes.is_empty() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        })?;
        let marked = Encoding::for_bom(&bytes).map(|(encoding, _)| encoding);
        let decoded = marked.map(|encoding| encoding.decode(&bytes).0.into_owned().into_bytes());
        Ok(Self { bytes: decoded.unwrap_or(bytes), marked_encoding: marked.map(Encoding::name) })
    }

    pub fn is_xml(&self) -> bool {
        super::xml::starts_markup(self.bytes.trim_ascii_start())
    }

    /// The name and depth of each XML element, in order.
    pub fn elements(&self) -> impl Iterator<Item = (String, usize)> {
        let mut depth = 0_usize;
        Markup::tags(&self.bytes).filter_map(move |tag| {
            let element = (String::from_utf8_lossy(tag.local_name()).into_owned(), depth);
            depth += usize::from(tag.kind == MarkupKind::Start);
            depth = depth.saturating_sub(usize::from(tag.kind == MarkupKind::End));
            tag.opens().then_some(element)
        })
    }
}

/// As [`parse`](super::parse), but holdings records that were joined to a bib stay apart from it.
pub fn parse_each(raw: &RawRecord, warnings: &mut Warnings) -> Result<Vec<SourceRecord>, Reason> {
    let Parser::Marc { parse, .. } = raw.format.spec().parser else {
        return super::parse(raw, warnings).map(|record| vec![record]);
    };
    let records = parse(raw, warnings);
    warnings.limit_each_kind(0, limits::WARNINGS);
    match records? {
        records if records.is_empty() => Err("there is no MARC record here".into()),
        records => Ok(records.into_iter().map(SourceRecord::Marc).collect()),
    }
}

/// The encoding that a record is read in, if one fits.
pub fn encoding_of(raw: &RawRecord) -> Option<TextEncoding> {
    let stated = TextEncoding::of(raw).ok()?;
    if raw.format != Format::Marc {
        return stated.or_else(|| as_utf8(&raw.bytes).map(|_| TextEncoding::UTF_8));
    }
    let says_unicode = raw.bytes.get(9) == Some(&b'a');
    let is_code_page =
        stated.is_some_and(|stated| ![TextEncoding::UTF_8, TextEncoding::MARC_8].contains(&stated));
    match as_utf8(&raw.bytes).filter(|_| says_unicode || !is_code_page) {
        None => {
            TextEncoding::for_marc(&raw.bytes, stated, says_unicode, &mut Warnings::default()).ok()
        }
        Some(text) if text.is_ascii() && marc8::has_escape(&raw.bytes) => {
            Some(TextEncoding::MARC_8)
        }
        Some(text) if text.is_ascii() && !says_unicode => stated.or(Some(TextEncoding::MARC_8)),
        Some(_) => Some(TextEncoding::UTF_8),
    }
}
