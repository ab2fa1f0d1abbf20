//! Damages small files at random. Reading must never panic, and what it accepts must be valid.

use std::panic::{AssertUnwindSafe, catch_unwind};

use unicode_normalization::is_nfc;

use super::*;
use crate::model::fuzzing;

type Sample = (Vec<u8>, ReadSettings);

#[rustfmt::skip]
const FRAGMENTS: &[&[u8]] = &[
    b"\x1D", b"\x1E", b"\x1F", b"\x1B", b"\x1B$1", b"\x1B)N", b"\xE2", b"\xC3\xA9", b"\xCC\x81", b"\xEF\xBB\xBF",
    b"\0", b"\n", b"\r", b"\t", b" ", b"\"", b"'", b",", b"\\", b"$", b"$$9^^", b"{", b"}", b"[", b"]", b"{esc}",
    b"<", b">", b"/>", b"</", b"<!--", b"<![CDATA[", b"<record>", b"</record>", b"<header>", b"&", b"&#x", b";",
    b"00000", b"99999", b"=LDR  ", b"\r\n\r\n", b"WARC/",
];

fn iso2709() -> Vec<Sample> {
    let holdings = binary("nx  a", &[("001", b"h"), ("004", b"7"), ("852", b"0 \x1FbMAIN")]);
    vec![([book("7"), holdings, book("b")].concat(), marc21())]
}

fn marc8() -> Vec<Sample> {
    let title = b"10\x1FaCaf\xE2e \xEBt\xECs \x1B$1!0d !0d\x1B(B&#x2019;\x1Fb\x1B)N\xED\xC9\x1B)!E\x1Bb2\x1Bs";
    let file = binary("nam  ", &[("001", b"a"), ("245", title)]);
    vec![(file.clone(), marc21()), (file, encoded("shift_jis", marc21()))]
}

fn mnemonic() -> Vec<Sample> {
    let record = "=LDR  00000nam\\a2200000\\a\\4500\r\n=001  a\r\n=245  10$aCaf{acute}e é {dollar}\r\nmore$b{U+2019}\r\n\r\n";
    vec![(record.repeat(2).into(), marc21())]
}

fn aleph() -> Vec<Sample> {
    let file = "000000001 FMT   L BK\n000000001 LDR   L 00000nam^a2200000^a^4500\n000000001 500   L $$aCafé\n\
                000000001 500   L $$9^^$$amore\n000000002 DEL   L $$aY\n";
    vec![(file.into(), marc21())]
}

fn pica() -> Vec<Sample> {
    let plain = "003@ $01\n021A $aCafé $$5$Ax\n\n101@ $a2\n203@/01 $03\n\nSET: 2\n003@ ƒ02\n";
    let normalized = "1 \x1E003@ \x1F01\x1E028C/01 \x1FaCafé\x1E\n003@ \x1F02\x1E\x1D";
    let xml = "<record><datafield tag='028C' occurrence='01'><subfield code='a'>Café</subfield></datafield></record>";
    let ppxml = "<record><owner><copy><tag id='203@' occ='1'><subf id='0'>3</subf></tag></copy></owner></record>";
    [plain, normalized, xml, ppxml].map(|file| (file.into(), marc21())).into()
}

fn markup() -> Vec<Sample> {
    let dublin_core = "<dc><dc:title a='b'>Café &amp; <![CDATA[<tea>]]></dc:title><!-- c --></dc>";
    let deleted = "<record><header status='deleted'><identifier>3</identifier></header></record>";
    let scsb = format!(
        "<bibRecords><bibRecord><bib><content>{0}</content></bib><holdings><holding>\
         <content>{0}</content><items><content>{0}</content></items></holding></holdings></bibRecord></bibRecords>",
        xml_book("a").replace("245", "876")
    );
    vec![
        (
            format!("<collection>{}{}</collection>", xml_book("a &amp; b"), xml_book("b")).into(),
            marc21(),
        ),
        (oai_page(&(oai_record("1", &xml_book("a")) + deleted)).into(), marc21()),
        (oai_page(&oai_record("1", dublin_core).repeat(2)).into(), at_path("dc")),
        (
            b"<shop xmlns:s='urn:s'><s:item><s:item>1</s:item></s:item><s:item/></shop>".to_vec(),
            at_path("item"),
        ),
        (scsb.into(), marc21()),
    ]
}

fn finding_aids() -> Vec<Sample> {
    let ead = "<ead xmlns:x='urn:x'><eadheader><eadid>m</eadid></eadheader><archdesc level='a\"b'>\
               <did><unittitle>Café</unittitle></did><descgrp><userestrict>No</userestrict></descgrp>\
               <dsc><c01 id='s'><did><unitid>1</unitid></did><c02/><c02/></c01><c id='s'/></dsc>\
               </archdesc></ead>";
    let collection_id = std::sync::Arc::new(|_: &SourceRecord, _: &RawRecord| Some("m".into()));
    let finding_aids = FindingAidSettings { inherit: vec!["userestrict".into()], collection_id };
    let settings = ReadSettings {
        set_record_paths: vec!["ead".into()],
        finding_aids: Some(finding_aids),
        ..ReadSettings::default()
    };
    vec![(ead.into(), settings.clone()), (oai_page(&oai_record("1", ead)).into(), settings)]
}

fn json() -> Vec<Sample> {
    let marc = r#"{"leader":"00000nam a2200000 a 4500","fields":[{"001":"a"},{"245":{"ind1":"1","ind2":" ","subfields":[{"a":"Café \""}]}}]}"#;
    let plain = r#"[{"id":1,"tags":["a",{"b":null}]},{"id":2.5}]"#;
    vec![(format!("{marc}\n{marc}\n").into(), marc21()), (plain.into(), ReadSettings::default())]
}

fn tables() -> Vec<Sample> {
    vec![
        ("List\nid;title\n1;\"Café;\n\"\"tea\"\"\"\n2;x\n".into(), columns(&["id"])),
        (b"id\tann\xE9e\n1\t\"Caf\xE9\n2\tx\n".to_vec(), encoded("latin-1", columns(&["id"]))),
        ("Salt,17\nSea,18\n".into(), columns(&["1"])),
    ]
}

fn web_archives() -> Vec<Sample> {
    let page = "HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nTransfer-Encoding: chunked\r\n\r\n\
                1b\r\n<title>Café</title><p>a<b>\r\n0\r\n\r\n";
    vec![(warc("response", "http://maps.example/", page).repeat(2), marc21())]
}

pub fn samples() -> Vec<Sample> {
    let marc = [iso2709(), marc8(), mnemonic(), aleph()].concat();
    [marc, pica(), markup(), json(), tables(), web_archives()].concat()
}

fn check(file: &[u8], settings: &ReadSettings) {
    let loaded = load_with(file, settings);
    write_records(&loaded.failed);
    for record in &loaded.records {
        let SourceRecord::Pica(pica) = record else { continue };
        let libraries = pica.libraries();
        let parts = libraries.iter().flat_map(|it| it.copies.iter().chain([&it.own]));
        let below_title = pica.fields.iter().filter(|field| !field.name().starts_with('0'));
        assert_eq!(parts.map(|part| part.fields.len()).sum::<usize>(), below_title.count());
        assert!(pica.fields.iter().flat_map(|it| &it.subfields).all(|(_, value)| is_nfc(value)));
    }
    for record in loaded.marc() {
        for field in record.fields() {
            assert!(field.subfields().all(|(_, value)| is_nfc(value)));
        }
        let mut out = Vec::new();
        write_marcxml(record, &mut out, &mut Warnings::default());
        let mut json = Vec::new();
        write_marcxml_as_json(record, &mut json);
        assert_eq!(serde_json::from_slice::<String>(&json).unwrap().as_bytes(), out);
        assert_eq!(load(out).clean().records.len(), 1);
    }
    for raw in
        loaded.raws.iter().filter(|raw| raw.format == Format::Marcxml && !raw.bytes.is_empty())
    {
        // A comment sends a record past the fast path, to the full parser.
        let commented = RawRecord { bytes: [b"<!---->", &raw.bytes[..]].concat(), ..raw.clone() };
        assert_eq!(
            parse(raw, &mut Warnings::default()),
            parse(&commented, &mut Warnings::default())
        );
    }
}

fn fuzz(samples: &[Sample]) {
    fuzz_inside(samples, |file| file);
}

/// `pack` wraps the damaged bytes in a valid file, whose checksums would otherwise stop them.
fn fuzz_inside(samples: &[Sample], pack: fn(Vec<u8>) -> Vec<u8>) {
    fuzzing::fuzz(1_500, |random| {
        let (mut file, settings) = random.choice(samples).unwrap().clone();
        fuzzing::damage(&mut file, FRAGMENTS, random);
        let result = catch_unwind(AssertUnwindSafe(|| check(&pack(file.clone()), &settings)));
        assert!(result.is_ok(), "b\"{}\" with {settings:?}", file.escape_ascii());
    });
}

#[test]
fn of_iso2709() {
    fuzz(&iso2709());
}

#[test]
fn of_marc8() {
    fuzz(&marc8());
}

#[test]
fn of_mnemonic_text() {
    fuzz(&mnemonic());
}

#[test]
fn of_aleph_sequential() {
    fuzz(&aleph());
}

#[test]
fn of_pica() {
    fuzz(&pica());
}

#[test]
fn of_bzip2_xz_and_zstd() {
    let mut bzip2 = bzip2::write::BzEncoder::new(Vec::new(), bzip2::Compression::fast());
    bzip2.write_all(&book("a")).unwrap();
    let xz = include_bytes!("../../../tests/formats/record.mrk.xz").to_vec();
    let files = [bzip2.finish().unwrap(), xz, zstd::encode_all(&book("a")[..], 1).unwrap()];
    fuzz(&files.map(|file| (file, marc21())));
}

#[test]
fn of_xml() {
    fuzz(&markup());
}

#[test]
fn of_finding_aids() {
    let samples = finding_aids();
    assert_eq!(load_with(&samples[0].0, &samples[0].1).clean().records.len(), 5);
    fuzz(&samples);
}

#[test]
fn of_json() {
    let nested = (br#"{"a":"}","b":{"c":[{"id":1},{"id":2}]}}"#.to_vec(), at_path("b.c"));
    fuzz(&[json(), vec![nested]].concat());
}

#[test]
fn of_tables() {
    fuzz(&tables());
}

#[test]
fn of_web_archives() {
    fuzz(&web_archives());
}

#[test]
fn of_archives() {
    let tar = tarred(&[("a", &book("a"))]);
    let files = [gzip(&tar), zipped(&[("a", &book("a"))]), tar];
    fuzz(&files.map(|file| (file, marc21())));
}

#[test]
fn of_workbooks() {
    let numbers = "<c r='A2' s='1'><v>17</v></c><c r='B2' t='s'><v></v></c><c t='b'><v>1</v></c>";
    let sheet = format!("<row r='1'>{}</row><row r='2'>{numbers}</row>", text_cell("A1", "id"));
    fuzz_inside(&[(sheet.into(), columns(&["id"]))], |sheet| {
        workbook(&[("One", &String::from_utf8_lossy(&sheet))])
    });
}
