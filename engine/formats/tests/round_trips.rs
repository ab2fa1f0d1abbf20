use super::*;
use crate::record::Field;

fn random_record(random: &mut fastrand::Rng) -> MarcRecord {
    let words = [
        "a", "Salt", " ", "é", "人", "$", "{acute}", "}", "\\", "&amp;", "<", "\"", "\n", "\t",
        "\r",
    ];
    let value = |random: &mut fastrand::Rng| -> String {
        (0..random.usize(..6)).filter_map(|_| random.choice(words)).collect()
    };
    let mut record = MarcRecord::new(b"00000nam a2200000 a 4500");
    record.push(Field { tag: Tag::of(b"001"), indicators: None, text: &value(random) });
    for _ in 0..random.usize(..8) {
        let text: String = (0..random.usize(1..4))
            .map(|_| format!("\x1F{}{}", random.alphanumeric(), value(random)))
            .collect();
        let tag = Tag::of(random.choice([b"245", b"880", b"AVA", b"500"]).unwrap());
        let indicators = Some([(); 2].map(|()| random.choice(*b"01 a").unwrap()));
        record.push(Field { tag, indicators, text: &text });
    }
    record
}

#[test]
fn what_is_written_reads_back_equal() {
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..500 {
        let record = random_record(&mut random);
        let (mut binary, mut xml, mut warnings) = (Vec::new(), Vec::new(), Warnings::default());
        write_marc(&record, &mut binary, &mut warnings).unwrap();
        write_marcxml(&record, &mut xml, &mut warnings);
        for file in [binary, xml, write_mrk(&record).into()] {
            let loaded = load(&file).clean();
            let expected: Vec<_> = record.fields().collect();
            assert_eq!(
                loaded.marc()[0].fields().collect::<Vec<_>>(),
                expected,
                "{}",
                String::from_utf8_lossy(&file)
            );
            warnings.0.extend(loaded.warnings.0);
        }
        assert_eq!(warnings.0, []);
        assert_eq!(unpack_marc(&pack_marc(&record)), Ok(record));
    }
}

#[test]
fn the_writer_agrees_with_the_standard_byte_for_byte() {
    let mut out = Vec::new();
    write_marc(load(xml_book("a")).marc()[0], &mut out, &mut Warnings::default()).unwrap();
    assert_eq!(out, book("a"));
}

#[test]
fn a_character_that_xml_lacks_is_written_with_a_warning() {
    let (mut out, mut warnings) = (Vec::new(), Warnings::default());
    write_marcxml(load(book("a\x07")).marc()[0], &mut out, &mut warnings);
    assert_eq!((load(out).ids(), warnings.0[0].example.as_str()), (vec!["a\u{FFFD}"], "U+0007"));
}

#[test]
fn the_stored_form_does_not_change() {
    let stored = b"\x01\x1800000nam a2200000 a 4500\x02001\x00\x01a245\x0110\x03\x1FaX";
    let record = unpack_marc(stored).unwrap();
    assert_eq!(
        (fields(&record).as_str(), pack_marc(&record)),
        ("=001  a\n=245  10$aX", stored.to_vec())
    );
    assert!(unpack_marc(&stored[..30]).is_err());
}

#[test]
fn stored_records_make_a_file_that_gives_them_again() {
    for (file, settings) in mutations::samples() {
        let first = load_with(&file, &settings).clean();
        let again = load_with(write_records(&first.raws), &settings).clean();
        assert!(!first.records.is_empty());
        assert_eq!(first.records, again.records);
        let ids = |loaded: &Loaded| -> Vec<_> {
            loaded
                .raws
                .iter()
                .map(|raw| raw.envelope.as_ref().and_then(|it| it.identifier.clone()))
                .collect()
        };
        assert_eq!(ids(&first), ids(&again));
    }
}

#[test]
fn a_failed_record_can_be_fixed_and_delivered_again() {
    let failed =
        load(oai_page(&oai_record("oai:x:1", &xml_book("a").replace("atlas", "<atlas")))).failed;
    let fixed =
        load(String::from_utf8(write_records(&failed)).unwrap().replace("<atlas", "atlas")).clean();
    assert_eq!(fixed.fields(), load(book("a")).fields());
    assert_eq!(fixed.raws[0].envelope, failed[0].envelope);
}
