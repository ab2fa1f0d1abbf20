//! Files to records, and records to files.
//!
//! Reading has two halves. [`read_file`] streams through a file on one thread and only finds
//! where each record begins and ends. [`parse`] does the rest, from the [`RawRecord`] alone, so it
//! can run on every core, and again when the file is long gone.

mod aleph;
mod archive;
mod builder;
mod compression;
mod detect;
mod emitter;
mod encoding;
mod holdings;
mod input;
mod iso2709;
mod json;
mod limits;
mod marc8;
mod mrk;
mod nfc;
mod outcome;
mod packed;
mod pica;
mod registry;
mod settings;
mod survey;
mod table;
#[cfg(test)]
mod tests;
mod unsupported;
mod warc;
mod write_back;
mod xml;

use std::{io::Cursor, ops::ControlFlow, path::Path};

pub use encoding::TextEncoding;
pub use holdings::embed;
pub use iso2709::{restore_marc, shorten_marc, write_marc};
pub use json::json_path;
pub use limits::{DEPTH as MAX_DEPTH, cells_bytes, parsed_bytes};
pub use mrk::write_mrk;
pub use outcome::{DamagedFile, Position, ReadItem};
pub use packed::{pack_marc, pack_patch, unpack_edited, unpack_marc};
pub use settings::{FindingAidSettings, FormatChoice, ReadSettings};
pub use survey::{Opening, encoding_of, parse_each};
pub use table::{ListRow, join_rows, read_id_list};
pub use write_back::write_records;
pub use xml::{Markup, MarkupKind, write_marcxml, write_marcxml_as_json};

use self::registry::Parser;
use crate::{
    model::{Reason, Warnings},
    record::{RawRecord, SourceRecord},
};

/// Hands each record of a file to `sink`, until the file ends or `sink` breaks.
pub fn read_file(
    path: &Path,
    settings: &ReadSettings,
    sink: &mut dyn FnMut(ReadItem) -> ControlFlow<()>,
) -> Result<(), DamagedFile> {
    read_file_with_progress(path, settings, &mut |piece, _| sink(piece))
}

/// As `read_file`, but `sink` can also ask how many of the file's bytes have been read.
pub fn read_file_with_progress(
    path: &Path,
    settings: &ReadSettings,
    sink: &mut dyn FnMut(ReadItem, BytesRead<'_>) -> ControlFlow<()>,
) -> Result<(), DamagedFile> {
    let file = archive::open(path)?;
    let bytes_read = || std::io::Seek::stream_position(&mut &file).unwrap_or(0);
    archive::walk(&file, settings, detect::split, &mut |piece| sink(piece, &bytes_read))
}

pub type BytesRead<'a> = &'a dyn Fn() -> u64;

/// [`read_file`] for a file that is already in memory.
pub fn read_bytes(
    bytes: &[u8],
    settings: &ReadSettings,
    sink: &mut dyn FnMut(ReadItem) -> ControlFlow<()>,
) -> Result<(), DamagedFile> {
    archive::walk(Cursor::new(bytes), settings, detect::split, sink)
}

/// Parses a record, or gives the reason why it fails.
pub fn parse(raw: &RawRecord, warnings: &mut Warnings) -> Result<SourceRecord, Reason> {
    let earlier = warnings.0.len();
    let parsed = parse_by_format(raw, warnings);
    warnings.limit_each_kind(earlier, limits::WARNINGS);
    parsed
}

/// Parses a record whose encoding is unknown. Only the values that are all ASCII can be trusted.
pub fn parse_ascii(raw: &RawRecord) -> Option<SourceRecord> {
    encoding::as_utf8(&raw.bytes).is_none().then_some(())?;
    let raw = RawRecord { encoding: Some(TextEncoding::LATIN_1.into()), ..raw.clone() };
    parse(&raw, &mut Warnings::default()).ok()
}

fn parse_by_format(raw: &RawRecord, warnings: &mut Warnings) -> Result<SourceRecord, Reason> {
    match raw.format.spec().parser {
        Parser::Marc { parse, .. } => {
            holdings::merge_into_bib(parse(raw, warnings)?, warnings).map(SourceRecord::Marc)
        }
        Parser::MarcWithHoldings(parse) => parse(raw, warnings).map(SourceRecord::Marc),
        Parser::Pica(parse) => parse(raw, warnings).map(SourceRecord::Pica),
        Parser::Tree(parse) => parse(raw, warnings).map(SourceRecord::Tree),
        Parser::Rows(parse) => parse(raw, warnings).map(SourceRecord::Rows),
    }
}
