//! Compressed files, and those that are recognized and not read.

use std::io::Write;

use super::{loaded, with_set};

const RECORD: &[u8] = b"=LDR  00000nam\\a2200000\\a\\4500\n=001  r1\n=245  00$aMud.\n\n";
/// `RECORD`, as `xz -0` packs it.
const XZ: &[u8] = include_bytes!("record.mrk.xz");

fn packed() -> [Vec<u8>; 3] {
    let mut bzip2 = bzip2::write::BzEncoder::new(Vec::new(), bzip2::Compression::fast());
    bzip2.write_all(RECORD).unwrap();
    [bzip2.finish().unwrap(), XZ.to_vec(), zstd::encode_all(RECORD, 1).unwrap()]
}

#[test]
fn bzip2_xz_and_zstd_are_read_to_their_last_stream_and_refused_when_cut() {
    for file in packed() {
        assert_eq!(loaded(&file, "").export()[0]["id"], "north.r1");
        let twice = file.repeat(2);
        assert_eq!(with_set("marc21", &twice).run("north")["read"], 2);
        with_set("marc21", &twice[..twice.len() - 3]).line("run north").exits(1).says("cut short");
    }
}

#[test]
fn a_format_that_is_not_read_is_named_and_not_called_damaged() {
    let vocabulary = "http://id.loc.gov/ontologies/bibframe/";
    for (file, name) in [
        ("\u{FEFF}Provider: X\r\n\r\nTY  - BOOK\r\nTI  - Mud\r\nER  - \r\n".into(), "holds RIS"),
        ("% Mine\n@Book {reed,\n  title = {Mud}\n}\n".into(), "holds BibTeX"),
        (format!("<rdf:RDF xmlns:bf='{vocabulary}'><bf:Work/></rdf:RDF>"), "holds BIBFRAME"),
        (format!("@prefix bf: <{vocabulary}> .\n<w> a bf:Work .\n"), "holds BIBFRAME"),
        (format!("<http://x.example/w> <{vocabulary}title> _:t .\n"), "holds BIBFRAME"),
        (format!(r#"[{{"@id": "w", "@type": ["{vocabulary}Work"]}}]"#), "holds BIBFRAME"),
        ("%PDF-1.7".into(), "is a PDF"),
    ] {
        let site = with_set("marc21", file);
        for (command, code) in [("run north", 1), ("report 1", 0)] {
            let output = site.line(command).exits(code).says(name);
            assert!(!(output.stdout + &output.stderr).contains("damaged"), "{name}");
        }
    }
    let cites_it = format!(
        "<record><leader>00000nam a2200000 a 4500</leader><controlfield tag='001'>1</controlfield>\
         <datafield tag='758'><subfield code='4'>{vocabulary}instanceOf</subfield></datafield></record>"
    );
    assert_eq!(loaded(cites_it, "").export().len(), 1);
}
