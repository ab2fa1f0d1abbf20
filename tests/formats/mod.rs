//! Files of each format through a whole run, and back out through the MARC exports.

mod archives_and_museums;
mod finding_aids;
mod limits;
mod onix;
mod packing;
mod pica;
mod real_files;
mod record_elements;

use std::io::Write;

use serde_json::Value;

use crate::support::Site;

const RECORDS: &str = "\
=LDR  00000nam\\a2200000\\a\\4500
=001  r1
=008  260102s2026\\\\\\\\fr\\\\\\\\\\\\\\\\\\\\\\\\000\\0\\fre\\d
=100  1\\$aRivi{grave}ere, Anne.
=245  10$aSel & mer <atlas> /$cAnne Rivière.

=LDR  00000nam\\a2200000\\a\\4500
=001  r2
=245  00$aКарты рек.
";

/// A site that has loaded this one file, with any further settings of its pipe.
fn loaded(file: impl AsRef<[u8]>, more: &str) -> Site {
    let site = Site::new();
    site.pipe("north", more);
    site.write("in/north/delivery", file);
    assert_eq!(site.run("north")["failed"], 0);
    site
}

/// A site with this one file waiting, for a pipe with this rule set.
fn with_set(set: &str, file: impl AsRef<[u8]>) -> Site {
    let site = Site::new();
    let harvest = "harvest: {method: copy, directory: in/north, settle: 0s}";
    site.write("pipes/north.yaml", format!("{harvest}\nnormalization: {set}"));
    site.write("in/north/delivery", file);
    site
}

fn pnx(site: &Site) -> Vec<Value> {
    site.export().into_iter().map(|mut record| record["pnx"].take()).collect()
}

fn exported(site: &Site, format: &str) -> String {
    site.bibpipe(&["export", "--format", format]).exits(0).stdout
}

fn gzip(text: &str) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn marc_exports_load_again_as_the_same_records() {
    let site = loaded(RECORDS, "");
    let expected = pnx(&site);
    assert_eq!(expected[1]["display"]["title"][0], "Карты рек");
    for format in ["marc", "marcxml"] {
        assert_eq!(pnx(&loaded(gzip(&exported(&site, format)), "")), expected, "{format}");
    }
}

#[test]
fn the_encoding_that_a_failure_asks_for_loads_the_file() {
    let file = encoding_rs::WINDOWS_1251.encode(RECORDS.split("\n\n").nth(1).unwrap()).0;
    let site = Site::new();
    site.pipe("north", "");
    site.write("in/north/delivery", &file);
    site.bibpipe(&["run", "north"]).exits(1).says("`encoding`");
    assert_eq!(
        pnx(&loaded(&file, "encoding: Windows-1251"))[0]["display"]["title"][0],
        "Карты рек"
    );
    site.pipe("north", "encoding: cyrilic");
    site.bibpipe(&["validate"]).exits(2).says("north.yaml:3").says("unknown encoding");
    site.pipe("north", "encoding: ANSI");
    site.bibpipe(&["validate"]).exits(2).says("use windows-1252");
}

#[test]
fn a_file_that_is_cut_short_is_refused_whole() {
    let site = Site::new();
    site.pipe("north", "");
    let file = gzip(RECORDS);
    site.write("in/north/delivery.gz", &file[..file.len() - 4]);
    site.bibpipe(&["run", "north"]).exits(1).says("delivery.gz").says("cut short");
    assert!(site.export().is_empty());
}

#[test]
fn exports_of_odd_records_are_valid_or_warn() {
    let leader = "<leader>-----nam a22----- a 4500</leader>";
    let fields =
        r#"<controlfield tag="001">1</controlfield><controlfield tag="030">az</controlfield>"#;
    let site = loaded(format!("<record>{leader}{fields}</record>"), "");
    assert!(exported(&site, "marcxml").contains("<leader>00000nam a2200000 a 4500</leader>"));
    site.line("export --format marc").exits(0).says("will be read as a data field");
}

#[test]
fn an_exports_file_name_chooses_its_format() {
    let site = loaded("=LDR  00000nam\\a2200000\\a\\4500\n=001  1\n=245  00$aMud.\n", "");
    for (file, format) in
        [("a.MRC", "marc"), ("a.xml", "marcxml"), ("a.csv", "csv"), ("a", "jsonl")]
    {
        site.bibpipe(&["export", "-o", site.path(file).to_str().unwrap()]).exits(0);
        assert_eq!(std::fs::read_to_string(site.path(file)).unwrap(), exported(&site, format));
    }
}

#[test]
fn ids_to_delete_on_one_line_are_refused_and_not_cut_to_the_first() {
    let site = Site::new();
    site.pipe("north", "deletions: {files: gone.txt}");
    site.write("in/north/gone.txt", "000101,000102,000103\n");
    site.line("run north").exits(1).says("put each on a line of its own");
    site.write("in/north/gone.txt", "000101,Tides,2026-03-01\n");
    site.line("run north").exits(0);
}

#[test]
fn a_pipe_may_name_any_format_and_a_misspelled_one_gets_a_suggestion() {
    let site = Site::new();
    for name in "auto marc marcxml marc_json mrk aleph scsbxml xml json warc pica pica_xml MARCXML"
        .split(' ')
    {
        site.pipe("north", &format!("format: {name}"));
        site.line("validate").exits(0);
    }
    for name in ["csv", "xlsx"] {
        site.pipe("north", &format!("format: {name}"));
        site.line("validate").exits(2).says("`format` names a table");
    }
    site.pipe("north", "format: marcxm");
    site.line("validate").exits(2).says("did you mean \"marcxml\"");
}

/// An ISO 2709 record whose leader says MARC-8.
fn marc8(id: &str, title: &[u8]) -> Vec<u8> {
    let (id, title) = (format!("{id}\x1E"), [b"00\x1Fa", title, b"\x1E"].concat());
    let directory = format!("001{0:04}00000245{1:04}{0:05}\x1E", id.len(), title.len());
    let length = 49 + id.len() + title.len() + 1;
    [format!("{length:05}nam  2200049 a 4500{directory}{id}").as_bytes(), &title, b"\x1D"].concat()
}

#[test]
fn marc8_with_grave_accents_for_apostrophes_loads_with_a_warning() {
    let site = Site::new();
    site.pipe("north", "");
    let title = b"The king\xE1s men\xE1s wives\xE1 tales, and the queen\xE1s maid\xE1s";
    site.write("in/north/1.mrc", marc8("r1", title));
    site.line("run north").exits(0).says("accent");
    assert!(pnx(&site)[0]["display"]["title"][0].as_str().unwrap().starts_with("The king"));
}

#[test]
fn a_record_in_an_unknown_encoding_is_listed_under_its_id() {
    let site = Site::new();
    site.pipe("north", "");
    let title = encoding_rs::WINDOWS_1251.encode("Карты рек и озёр северной России").0;
    site.write("in/north/1.mrc", [marc8("r1", b"Maps"), marc8("ru-77", &title)].concat());
    assert_eq!(site.run("north")["failed"], 1);
    site.line("failed north").exits(0).says("ru-77").says("`encoding`");
}
