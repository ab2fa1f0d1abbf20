//! The table of formats. A new format needs a variant of [`Format`], a row here, and a reader.

use memchr::memmem;
use strum::VariantNames;

use super::{aleph, archive::Splitter, iso2709, json, mrk, pica, table, warc, xml};
use crate::{
    model::{Reason, Warnings},
    record::{Element, Format, MarcRecord, PicaRecord, RawRecord, Row},
};

/// One row for each format, in the order in which detection tries them.
static FORMATS: [FormatSpec; Format::VARIANTS.len()] = [
    FormatSpec {
        format: Format::Warc,
        syntax: Syntax {
            name: "a web archive",
            detect: |sample| sample.starts_with(b"WARC/"),
            split: warc::split,
        },
        parser: Parser::Tree(warc::parse),
        file_layout: FileLayout::Sequence { terminator: None, separator: b"\r\n\r\n" },
    },
    FormatSpec {
        format: Format::Marcxml,
        syntax: XML,
        parser: Parser::Marc {
            parse: xml::parse_marcxml,
            leader: |bytes| after(bytes, b"leader>"),
        },
        file_layout: FileLayout::XmlDocument,
    },
    FormatSpec {
        format: Format::Scsbxml,
        syntax: XML,
        parser: Parser::MarcWithHoldings(xml::parse_scsb),
        file_layout: FileLayout::XmlDocument,
    },
    FormatSpec {
        format: Format::Xml,
        syntax: XML,
        parser: Parser::Tree(xml::parse_tree),
        file_layout: FileLayout::XmlDocument,
    },
    FormatSpec {
        format: Format::MarcJson,
        syntax: JSON,
        parser: Parser::Marc {
            parse: json::parse_marc,
            leader: |bytes| after(bytes, b"\"leader\"")?.splitn(2, |byte| *byte == b'"').nth(1),
        },
        file_layout: FileLayout::Sequence { terminator: None, separator: b"\n" },
    },
    FormatSpec {
        format: Format::Json,
        syntax: JSON,
        parser: Parser::Tree(json::parse_tree),
        file_layout: FileLayout::Sequence { terminator: None, separator: b"\n" },
    },
    FormatSpec {
        format: Format::PicaXml,
        syntax: XML,
        parser: Parser::Pica(xml::parse_pica),
        file_layout: FileLayout::XmlDocument,
    },
    FormatSpec {
        format: Format::Pica,
        syntax: Syntax { name: "PICA+", detect: pica::starts_records, split: pica::split },
        parser: Parser::Pica(pica::parse),
        file_layout: FileLayout::Sequence { terminator: Some(b'\n'), separator: b"\n" },
    },
    FormatSpec {
        format: Format::Marc,
        syntax: Syntax {
            name: "binary MARC",
            detect: iso2709::looks_like_marc,
            split: iso2709::split,
        },
        parser: Parser::Marc { parse: iso2709::parse, leader: |bytes| Some(bytes) },
        file_layout: FileLayout::Sequence { terminator: Some(0x1D), separator: b"" },
    },
    FormatSpec {
        format: Format::Mrk,
        syntax: Syntax {
            name: "MarcEdit text",
            detect: |sample| first_lines(sample).any(mrk::is_field_line),
            split: mrk::split,
        },
        parser: Parser::Marc { parse: mrk::parse, leader: |bytes| after(bytes, b"=LDR  ") },
        file_layout: FileLayout::Sequence { terminator: Some(b'\n'), separator: b"\n" },
    },
    FormatSpec {
        format: Format::Aleph,
        syntax: Syntax {
            name: "Aleph sequential",
            detect: |sample| first_lines(sample).any(aleph::is_field_line),
            split: aleph::split,
        },
        parser: Parser::Marc { parse: aleph::parse, leader: |bytes| after(bytes, b" LDR   L ") },
        file_layout: FileLayout::Sequence { terminator: Some(b'\n'), separator: b"" },
    },
    FormatSpec {
        format: Format::Csv,
        syntax: TABLE,
        parser: Parser::Rows(table::parse),
        file_layout: FileLayout::Table,
    },
    FormatSpec {
        format: Format::Xlsx,
        syntax: TABLE,
        parser: Parser::Rows(table::parse),
        file_layout: FileLayout::Table,
    },
];

const XML: Syntax = Syntax { name: "XML", detect: xml::starts_markup, split: xml::split };
const JSON: Syntax = Syntax { name: "JSON", detect: json::starts_records, split: json::split };
/// Any text could be a table, so a table is never detected: the pipe or its rules must ask for one.
pub const TABLE: Syntax = Syntax { name: "a table", detect: |_| false, split: table::split };

/// How one format is recognized, read and written back.
pub struct FormatSpec {
    format: Format,
    pub syntax: Syntax,
    pub parser: Parser,
    pub file_layout: FileLayout,
}

/// A kind of file, which several formats may share. Its splitter sets each record's format.
#[derive(Clone, Copy)]
pub struct Syntax {
    /// For messages, as in "holds binary MARC". No two syntaxes have the same name.
    pub name: &'static str,
    /// Whether a file that starts with these bytes is of this kind.
    detect: fn(&[u8]) -> bool,
    pub split: Splitter,
}

type Parse<T> = fn(&RawRecord, &mut Warnings) -> Result<T, Reason>;

pub enum Parser {
    /// MARC in which holdings records may follow their bib.
    Marc {
        parse: Parse<Vec<MarcRecord>>,
        /// Finds the start of the leader without parsing the record.
        leader: fn(&[u8]) -> Option<&[u8]>,
    },
    /// MARC in which each record contains its own holdings.
    MarcWithHoldings(Parse<MarcRecord>),
    Pica(Parse<PicaRecord>),
    Tree(Parse<Element>),
    Rows(Parse<Vec<Row>>),
}

/// How stored records are put back into a file.
pub enum FileLayout {
    /// One after another. The terminator is added to a record that lacks it.
    Sequence { terminator: Option<u8>, separator: &'static [u8] },
    /// Inside a root element.
    XmlDocument,
    /// One on each line, under the header row.
    Table,
}

/// Each format's row, by the format's position. A missing row stops the build.
static BY_FORMAT: [&FormatSpec; FORMATS.len()] = {
    let mut rows = [&FORMATS[0]; _];
    let mut position = 0;
    while position < rows.len() {
        let mut row = 0;
        while FORMATS[row].format as usize != position {
            row += 1;
        }
        rows[position] = &FORMATS[row];
        position += 1;
    }
    rows
};

impl Format {
    pub(super) fn spec(self) -> &'static FormatSpec {
        BY_FORMAT[self as usize]
    }

    /// Whether its records are rows.
    pub(super) fn is_table(self) -> bool {
        matches!(self.spec().parser, Parser::Rows(_))
    }
}

impl Syntax {
    /// The syntax of a file that starts with these bytes.
    pub fn detect(sample: &[u8]) -> Option<Self> {
        let found = FORMATS.iter().map(|row| row.syntax).find(|syntax| (syntax.detect)(sample));
        // Some exports print a few lines of their own above the XML declaration.
        found.or_else(|| first_lines(sample).any(|line| line.starts_with(b"<?xml ")).then_some(XML))
    }
}

fn first_lines(sample: &[u8]) -> impl Iterator<Item = &[u8]> {
    sample.split(|byte| matches!(byte, b'\n' | b'\r')).take(10)
}

fn after<'a>(bytes: &'a [u8], marker: &[u8]) -> Option<&'a [u8]> {
    memmem::find(bytes, marker).map(|at| &bytes[at + marker.len()..])
}
