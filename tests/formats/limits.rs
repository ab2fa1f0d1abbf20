//! Small files that would take great memory or time.

use std::io::{Cursor, Write};

use super::gzip;
use crate::support::Site;

/// A site that has been sent a file, for a pipe whose rules read its kind of record.
fn sent(reads: &str, file: impl AsRef<[u8]>) -> Site {
    let site = Site::new();
    let rules = format!("reads: {reads}\nrecord_id: id\nfields: {{display.title: title}}");
    site.write("normalization-rules/own.yaml", rules);
    let harvest = "harvest: {method: copy, directory: in, settle: 0s}";
    let path = if reads == "xml" { "record_path: item" } else { "" };
    site.write("pipes/north.yaml", format!("{harvest}\nnormalization: own\n{path}"));
    site.write("in/delivery", file);
    site
}

#[test]
fn a_json_record_of_millions_of_values_fails() {
    let record = format!(r#"{{"id":"1","title":"T","x":[{}0]}}"#, "0,".repeat(5_000_000));
    sent("json", gzip(&record)).line("run north").exits(1).says("limit of 150 MB in memory");
}

#[test]
fn an_xml_record_of_millions_of_elements_fails() {
    let record = format!("<item><id>1</id><title>T</title>{}</item>", "<a/>".repeat(1_500_000));
    sent("xml", record).line("run north").exits(1).says("limit of 150 MB in memory");
}

#[test]
fn a_row_of_more_cells_than_a_spreadsheet_has_fails() {
    let table = format!("id,title\n1,T{}\n", ",".repeat(20_000));
    sent("table", table).line("run north").exits(1).says("limit of 16384 cells");
}

#[test]
fn a_workbook_of_millions_of_empty_strings_is_refused() {
    let mut workbook = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let strings = format!("<sst>{}</sst>", "<si/>".repeat(5_500_000));
    for (name, text) in [("xl/workbook.xml", "<workbook/>"), ("xl/sharedStrings.xml", &strings)] {
        workbook.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        workbook.write_all(text.as_bytes()).unwrap();
    }
    let site = sent("table", workbook.finish().unwrap().into_inner());
    site.line("run north").exits(1).says("strings and styles would take more than");
}

#[test]
fn a_hopeless_file_is_not_read_to_its_end_and_can_be_skipped() {
    let site = Site::new();
    site.pipe("north", "");
    site.write(
        "in/north/a.xml",
        format!("<collection>{}</collection>", "<record/>".repeat(500_000)),
    );
    site.write("in/north/b.mrk", super::RECORDS);
    let run = site.line("run north --json").exits(1).says("of a.xml failed, so no more were read");
    assert_eq!(run.json()["status"], "threshold_exceeded");
    assert_eq!(run.json()["counts"]["failed"], 50_000);
    site.line("resume 1 --skip-file a.xml").exits(0);
    assert_eq!(site.export().len(), 2);
}
