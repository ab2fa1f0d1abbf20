use super::*;

fn between_good_ones(middle: &[u8]) -> Loaded {
    let loaded = load([&book("a"), middle, &book("z")].concat());
    assert_eq!(loaded.damage, None);
    loaded
}

fn with(mut record: Vec<u8>, at: usize, bytes: &[u8]) -> Vec<u8> {
    record[at..at + bytes.len()].copy_from_slice(bytes);
    record
}

#[test]
fn framing_errors_are_repaired_with_a_warning() {
    let good = book("m");
    let to_next_end = format!("{:05}", good.len() * 2);
    for (middle, warning) in [
        (with(good.clone(), 0, b"00050"), "wrong length"),
        (with(good.clone(), 0, b"09999"), "wrong length"),
        (with(good.clone(), 0, b"     "), "wrong length"),
        (with(good.clone(), 0, to_next_end.as_bytes()), "wrong length"),
        (with(good.clone(), 39, b"0007"), "directory is wrong"),
        (good[..good.len() - 1].to_vec(), "terminator is missing"),
    ] {
        let loaded = between_good_ones(&middle).clean();
        assert_eq!(loaded.fields()[1], load(&good).fields()[0]);
        assert_eq!(loaded.ids(), ["a", "m", "z"]);
        assert!(loaded.warns(warning), "{warning}: {:?}", loaded.warnings);
    }
}

#[test]
fn a_record_cut_anywhere_costs_only_itself() {
    let good = book("m");
    for length in 1..good.len() - 1 {
        let loaded = between_good_ones(&good[..length]);
        assert_eq!((loaded.ids(), loaded.failures.len()), (vec!["a", "z"], 1), "{length}");
        load([&book("a"), &good[..length]].concat()).is_damaged("cut short");
    }
}

#[test]
fn any_one_byte_changed_costs_no_neighbour() {
    for at in 0..book("m").len() {
        for byte in [0, b' ', b'9', b'x', 0x1D, 0x1E, 0x1F, 0xFF] {
            let loaded = between_good_ones(&with(book("m"), at, &[byte]));
            let ids = loaded.ids();
            assert_eq!((ids[0], ids[ids.len() - 1]), ("a", "z"), "{byte} at {at}");
        }
    }
}

#[test]
fn padding_between_records_is_no_record() {
    let loaded = between_good_ones("\r\n\0\x1A \u{FEFF}".as_bytes()).clean();
    assert_eq!((loaded.ids(), loaded.warnings.0.len()), (vec!["a", "z"], 0));
}

#[test]
fn a_record_too_long_for_the_format_is_read_and_not_written() {
    let note = [b"  \x1Fa", &[b'x'; 12_000][..]].concat();
    let long = binary("nam a", &[vec![("001", &b"m"[..])], vec![("500", &note[..]); 10]].concat());
    let loaded = between_good_ones(&long).clean();
    assert_eq!(loaded.marc()[1].tagged(Tag::of(b"500")).count(), 10);
    let mut out = Vec::new();
    let refusal = write_marc(loaded.marc()[1], &mut out, &mut Warnings::default()).unwrap_err();
    assert!(refusal.contains("field 500") && out.is_empty());
}

#[test]
fn odd_fields_keep_their_text() {
    for (tag, given, expected) in [
        ("245", &b"1\x1FaTitle"[..], r"=245  1\$aTitle"),
        ("245", b"10 \x1FaTitle", "=245  10$aTitle"),
        ("500", b"  A note\x1F5X", r"=500  \\$aA note$5X"),
        ("500", b"A note", r"=500  \\$aA note"),
        ("500", b"  \x1FaOne\x1E  \x1FbTwo", r"=500  \\$aOne$bTwo"),
        ("FMT", b"BK", "=FMT  BK"),
        ("008", b" 26##^ ", r"=008  \26\\\\"),
        ("245", "10\x1Fa\u{301}x\x1Fbe\u{301}".as_bytes(), "=245  10$a\u{301}x$bé"),
    ] {
        assert_eq!(load(binary("nam a", &[(tag, given)])).clean().fields(), [expected]);
    }
}

#[test]
fn holdings_join_the_bib_that_they_follow_and_name() {
    let holdings = |status: &str, id: &str, bib: &str| {
        let fields = [("001", id.as_bytes()), ("004", bib.as_bytes()), ("852", b"0 \x1FbMAIN")];
        binary(&format!("{status}x  a"), &fields)
    };
    let file = [
        holdings("n", "h0", "7"),
        book("b0012"),
        holdings("n", "h1", "12"),
        holdings("d", "h2", "12"),
        book("b120"),
        holdings("n", "h3", "12"),
    ];
    let loaded = load(file.concat()).clean();
    assert_eq!((loaded.ids(), loaded.joined), (vec!["h0", "b0012", "b120", "h3"], 2));
    assert!(loaded.fields()[1].ends_with("A. Reed.\n=852  0\\$0h1$bMAIN"));
}

#[test]
fn holdings_with_their_bibs_001_join_it_whatever_their_004() {
    let holdings = |link: &str| {
        binary("cy  a", &[("001", &b"41"[..]), ("004", link.as_bytes()), ("852", b"0 \x1FbMAIN")])
    };
    let loaded = load([book("41"), holdings("OLD977"), holdings("OLD978")].concat()).clean();
    assert_eq!((loaded.ids(), loaded.joined), (vec!["41"], 2));
}
