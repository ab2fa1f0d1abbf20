//! The readers and writers, through the functions that the rest of the engine calls.

mod archives;
mod binary_marc;
mod encodings;
mod limits;
mod mutations;
mod other_formats;
mod real_files;
mod round_trips;
mod tables;
mod xml;

use std::{io::Write, ops::ControlFlow};

use super::*;
use crate::record::{Element, Format, MarcRecord, Row, Tag};

/// Everything that a file gave.
#[derive(Debug, Default)]
struct Loaded {
    records: Vec<SourceRecord>,
    /// The records' own, and those of deletions.
    raws: Vec<RawRecord>,
    positions: Vec<Position>,
    joined: u32,
    failures: Vec<String>,
    failed: Vec<RawRecord>,
    warnings: Warnings,
    damage: Option<String>,
}

impl Loaded {
    fn marc(&self) -> Vec<&MarcRecord> {
        let records = self.records.iter().filter_map(|record| match record {
            SourceRecord::Marc(record) => Some(record),
            _ => None,
        });
        records.collect()
    }

    fn ids(&self) -> Vec<&str> {
        self.marc()
            .iter()
            .map(|record| record.control(Tag::of(b"001")).unwrap_or_default())
            .collect()
    }

    /// Each record's fields as mnemonic text, without the leader.
    fn fields(&self) -> Vec<String> {
        self.marc().iter().map(|record| fields(record)).collect()
    }

    #[track_caller]
    fn tree(&self, index: usize) -> &Element {
        match &self.records[index] {
            SourceRecord::Tree(tree) => tree,
            other => panic!("not a tree: {other:?}"),
        }
    }

    fn rows(&self) -> Vec<&Row> {
        let rows = self.records.iter().flat_map(|record| match record {
            SourceRecord::Rows(rows) => rows.as_slice(),
            _ => &[],
        });
        rows.collect()
    }

    fn warns(&self, text: &str) -> bool {
        self.warnings.0.iter().any(|warning| warning.kind.0.contains(text))
    }

    #[track_caller]
    fn clean(self) -> Self {
        assert_eq!((&self.damage, &self.failures), (&None, &Vec::new()));
        self
    }

    #[track_caller]
    fn is_damaged(&self, text: &str) {
        assert!(
            self.damage.as_ref().is_some_and(|damage| damage.contains(text)),
            "{:?}",
            self.damage
        );
    }
}

fn fields(record: &MarcRecord) -> String {
    write_mrk(record).split_once('\n').unwrap().1.trim_end().to_owned()
}

fn marc21() -> ReadSettings {
    ReadSettings { marc21: true, ..ReadSettings::default() }
}

fn columns(names: &[&str]) -> ReadSettings {
    ReadSettings {
        columns: names.iter().map(|name| name.to_string()).collect(),
        ..ReadSettings::default()
    }
}

fn encoded(name: &str, settings: ReadSettings) -> ReadSettings {
    ReadSettings { encoding: Some(name.parse().unwrap()), ..settings }
}

fn at_path(path: &str) -> ReadSettings {
    ReadSettings { record_path: Some(path.into()), ..ReadSettings::default() }
}

fn load(file: impl AsRef<[u8]>) -> Loaded {
    load_with(file, &marc21())
}

fn load_with(file: impl AsRef<[u8]>, settings: &ReadSettings) -> Loaded {
    let mut loaded = Loaded::default();
    let result = read_bytes(file.as_ref(), settings, &mut |piece| {
        match piece {
            ReadItem::Record { raw, .. } if raw.bytes.is_empty() => loaded.raws.push(raw),
            ReadItem::Record { raw, position, joined } => match parse(&raw, &mut loaded.warnings) {
                Ok(record) => {
                    loaded.records.push(record);
                    loaded.raws.push(raw);
                    loaded.positions.push(position);
                    loaded.joined += joined;
                }
                Err(reason) => {
                    loaded.failures.push(reason.into());
                    loaded.failed.push(raw);
                }
            },
            ReadItem::Broken { raw, reason, .. } => {
                loaded.failures.push(reason.into());
                loaded.failed.push(raw);
            }
            ReadItem::Warning(warning) => loaded.warnings.0.push(warning),
        }
        ControlFlow::Continue(())
    });
    Loaded { damage: result.err().map(|damage| damage.to_string()), ..loaded }
}

fn text(element: &Element) -> String {
    let mut text = String::new();
    element.write_text(&mut text);
    text
}

/// ISO 2709, put together without the writer under test. `codes` is leader/05 to 09.
fn binary(codes: &str, fields: &[(&str, &[u8])]) -> Vec<u8> {
    let (mut directory, mut data) = (String::new(), Vec::new());
    for (tag, bytes) in fields {
        directory += &format!("{tag}{:04}{:05}", (bytes.len() + 1) % 10_000, data.len() % 100_000);
        data.extend(bytes.iter().chain(b"\x1E"));
    }
    let base = 25 + directory.len();
    let length = (base + data.len() + 1).min(99_999);
    [format!("{length:05}{codes}22{base:05} a 4500{directory}\x1E").as_bytes(), &data, b"\x1D"]
        .concat()
}

fn book(id: &str) -> Vec<u8> {
    binary(
        "nam a",
        &[("001", id.as_bytes()), ("245", "10\x1FaRivière atlas /\x1FcA. Reed.".as_bytes())],
    )
}

fn xml_book(id: &str) -> String {
    format!(
        "<record><leader>00000nam a2200000 a 4500</leader><controlfield tag=\"001\">{id}</controlfield>\
         <datafield tag=\"245\" ind1=\"1\" ind2=\"0\"><subfield code=\"a\">Rivière atlas /</subfield>\
         <subfield code=\"c\">A. Reed.</subfield></datafield></record>"
    )
}

fn oai_record(id: &str, metadata: &str) -> String {
    format!(
        "<record><header><identifier>{id}</identifier><datestamp>2026-01-02</datestamp>\
         <setSpec>maps</setSpec></header><metadata>{metadata}</metadata></record>"
    )
}

fn oai_page(records: &str) -> String {
    format!(
        "<?xml version=\"1.0\"?><OAI-PMH xmlns=\"http://www.openarchives.org/OAI/2.0/\" \
         xmlns:dc=\"http://purl.org/dc/elements/1.1/\"><responseDate>2026-01-03</responseDate>\
         <ListRecords>{records}<resumptionToken>2</resumptionToken></ListRecords></OAI-PMH>"
    )
}

fn warc(kind: &str, address: &str, block: impl AsRef<[u8]>) -> Vec<u8> {
    let head = format!(
        "WARC/1.1\r\nWARC-Type: {kind}\r\nWARC-Target-URI: <{address}>\r\n\
         WARC-Date: 2026-01-02T03:04:05Z\r\nContent-Length: {}\r\n\r\n",
        block.as_ref().len()
    );
    [head.as_bytes(), block.as_ref(), b"\r\n\r\n"].concat()
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn tarred(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    for (name, bytes) in members {
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.len() as u64);
        archive.append_data(&mut header, name, *bytes).unwrap();
    }
    archive.into_inner().unwrap()
}

fn zipped(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in members {
        archive.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// A workbook with the named sheets, each given as its `<row>` elements. Style 1 is a date.
fn workbook(sheets: &[(&str, &str)]) -> Vec<u8> {
    const SCHEMAS: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let (mut list, mut links, mut parts) = (String::new(), String::new(), Vec::new());
    for (number, (name, rows)) in (1..).zip(sheets) {
        let part = format!("worksheets/sheet{number}.xml");
        list += &format!(r#"<sheet name="{name}" sheetId="{number}" r:id="r{number}"/>"#);
        links += &format!(
            r#"<Relationship Id="r{number}" Type="{SCHEMAS}/worksheet" Target="{part}"/>"#
        );
        parts.push((
            format!("xl/{part}"),
            format!("<worksheet><sheetData>{rows}</sheetData></worksheet>"),
        ));
    }
    let root = format!(
        r#"<Relationship Id="r1" Type="{SCHEMAS}/officeDocument" Target="xl/workbook.xml"/>"#
    );
    let styles =
        r#"<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/></cellXfs></styleSheet>"#;
    parts.extend([
        ("_rels/.rels".into(), format!("<Relationships>{root}</Relationships>")),
        (
            "xl/workbook.xml".into(),
            format!(r#"<workbook xmlns:r="{SCHEMAS}"><sheets>{list}</sheets></workbook>"#),
        ),
        ("xl/_rels/workbook.xml.rels".into(), format!("<Relationships>{links}</Relationships>")),
        ("xl/styles.xml".into(), styles.into()),
    ]);
    zipped(&parts.iter().map(|(name, text)| (name.as_str(), text.as_bytes())).collect::<Vec<_>>())
}

fn text_cell(place: &str, text: &str) -> String {
    format!(r#"<c r="{place}" t="inlineStr"><is><t>{text}</t></is></c>"#)
}
