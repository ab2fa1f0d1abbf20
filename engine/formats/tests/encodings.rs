use unicode_normalization::UnicodeNormalization;

use super::*;

fn titled(codes: &str, title: &[u8]) -> Vec<u8> {
    binary(codes, &[("245", &[b"00\x1Fa", title].concat())])
}

fn title(loaded: &Loaded) -> &str {
    loaded.marc()[0].field(0).unwrap().subfield('a').unwrap()
}

#[test]
fn marc8_decodes_in_every_script() {
    for (bytes, expected) in [
        (&b"Caf\xE2e"[..], "Café"),
        (b"\xA1\xE2od\xE2z", "Łódź"),
        (b"\xE3\xF2a", "\u{1EAD}"),
        (b"\xE3\xE2e", "\u{1EBF}"),
        (b"\xE2\xE3e", "é\u{302}"),
        (b"\xC7\xC8", "ß€"),
        (b"CO\x1Bb2\x1Bs x\x1Bp2\x1Bs \x1Bga\x1Bs", "CO₂ x² α"),
        (b"\x1B(NmIR\x1B(B", "Мир"),
        (b"\x1B$1!0d\x1B(B", "人"),
        (b"\x1B)N\xED\xC9\xD2\x1B)!E\xE2e", "Мирé"),
        (b"\x1B$1!0d !0d\x1B(B", "人 人"),
        (b"\x1B(2`a\x1B(3GH\x1B(Sab\x1B(B", "אבابαβ"),
        (b"\xEBt\xECs", "t\u{361}s"),
        (b"&#x2019; &#x26;#x41; & co", "’ &#x41; & co"),
    ] {
        let loaded = load(titled("nam  ", bytes)).clean();
        assert_eq!((title(&loaded), &loaded.warnings.0), (expected, &Vec::new()));
    }
}

#[test]
fn damaged_marc8_is_kept_visible_and_stays_in_its_field() {
    for (bytes, expected) in
        [(&b"a\xAFb"[..], "a\u{FFFD}b"), (b"ax\xE2", "ax\u{301}"), (b"a\xE2e\x1B", "aé\u{FFFD}")]
    {
        let loaded = load(titled("nam  ", bytes)).clean();
        assert_eq!((title(&loaded), loaded.warns("`encoding`")), (expected, true));
    }
    let unclosed = binary("nam  ", &[("245", b"00\x1Fa\x1B(NmIR\x1FbmIR"), ("500", b"  \x1FamIR")]);
    assert_eq!(load(unclosed).fields(), ["=245  00$aМир$bМир\n=500  \\\\$amIR"]);
}

#[test]
fn the_bytes_outrank_the_leader() {
    let loaded = load(titled("nam  ", "Café".as_bytes()));
    assert_eq!((title(&loaded), loaded.warns("the text is UTF-8")), ("Café", true));
    let loaded = load(titled("nam a", b"Caf\xE2e"));
    assert_eq!((title(&loaded), loaded.warns("the text is MARC-8")), ("Café", true));
    assert_eq!(title(&load(titled("nam a", b"\x1B(NmIR\x1B(B"))), "Мир");
}

#[test]
fn a_code_page_is_refused_until_it_is_named() {
    for (name, bytes, expected) in [
        ("Latin-1", &b"B\xF8ger p\xE5 dansk f\xFCr caf\xE9"[..], "Bøger på dansk für café"),
        ("cp1251", b"\xC2\xEE\xE9\xED\xE0 \xE8 \xEC\xE8\xF0", "Война и мир"),
    ] {
        let file = titled("nam  ", bytes);
        assert!(load(&file).failures[0].contains("`encoding`"));
        assert_eq!(title(&load_with(&file, &encoded(name, marc21())).clean()), expected);
    }
    let unimarc = titled("nam  ", b"\xC2Ecole \xEAuvre");
    assert_eq!(
        title(&load_with(unimarc, &encoded("ISO 5426", ReadSettings::default()))),
        "École Œuvre"
    );
    assert!("klingon".parse::<TextEncoding>().unwrap_err().contains("windows-1251"));
}

#[test]
fn xml_is_read_in_its_declared_encoding() {
    let expected = load(xml_book("a")).fields();
    let declared = |name: &str| format!("<?xml version='1.0' encoding='{name}'?>{}", xml_book("a"));
    let latin = |text: String| encoding_rs::WINDOWS_1252.encode(&text).0.into_owned();
    let wide: Vec<u8> = format!("\u{FEFF}{}", declared("UTF-16"))
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    assert_eq!(load(wide).clean().fields(), expected);
    assert_eq!(load(latin(declared("ISO-8859-1"))).clean().fields(), expected);
    assert!(load(latin(declared("UTF-8"))).failures[0].contains("`encoding`"));
    assert_eq!(
        load_with(latin(declared("UTF-8")), &encoded("latin1", marc21())).fields(),
        expected
    );
}

#[test]
fn the_short_cut_to_nfc_agrees_with_the_library() {
    let alphabet: Vec<char> =
        "ae <é\u{301}\u{323}\u{338}\u{212B}\u{1100}\u{1161}\u{11A8}人и\u{306}ˆ".chars().collect();
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..5_000 {
        let text: String =
            (0..random.usize(..10)).filter_map(|_| random.choice(&alphabet)).collect();
        assert_eq!(nfc::composed(text.clone()), text.nfc().collect::<String>());
    }
}
