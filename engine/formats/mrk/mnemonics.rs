//! The names in braces by which MARCMaker and MarcEdit write characters, such as `{acute}`.

use std::borrow::Cow;

use crate::{formats::TextEncoding, model::Warnings};

/// Each name's MARC-8 bytes.
#[rustfmt::skip]
const NAMES: &[(&str, &[u8])] = &[
    ("dollar", b"$"), ("lcub", b"{"), ("rcub", b"}"), ("bsol", b"\\"), ("esc", b"\x1B"),
    ("amp", b"&"), ("lt", b"<"), ("gt", b">"), ("quot", b"\""), ("joiner", b"\x8D"),
    ("nonjoin", b"\x8E"), ("Lstrok", b"\xA1"), ("Ostrok", b"\xA2"), ("Dstrok", b"\xA3"),
    ("THORN", b"\xA4"), ("AElig", b"\xA5"), ("OElig", b"\xA6"), ("softsign", b"\xA7"),
    ("middot", b"\xA8"), ("flat", b"\xA9"), ("reg", b"\xAA"), ("plusmn", b"\xAB"),
    ("Ohorn", b"\xAC"), ("Uhorn", b"\xAD"), ("mlrhring", b"\xAE"), ("mllhring", b"\xB0"),
    ("lstrok", b"\xB1"), ("ostrok", b"\xB2"), ("dstrok", b"\xB3"), ("thorn", b"\xB4"),
    ("aelig", b"\xB5"), ("oelig", b"\xB6"), ("hardsign", b"\xB7"), ("inodot", b"\xB8"),
    ("pound", b"\xB9"), ("eth", b"\xBA"), ("ohorn", b"\xBC"), ("uhorn", b"\xBD"),
    ("deg", b"\xC0"), ("scriptl", b"\xC1"), ("phono", b"\xC2"), ("copy", b"\xC3"),
    ("sharp", b"\xC4"), ("iquest", b"\xC5"), ("iexcl", b"\xC6"), ("eszett", b"\xC7"),
    ("euro", b"\xC8"), ("hooka", b"\xE0"), ("grave", b"\xE1"), ("acute", b"\xE2"),
    ("circ", b"\xE3"), ("tilde", b"\xE4"), ("macr", b"\xE5"), ("breve", b"\xE6"),
    ("dot", b"\xE7"), ("uml", b"\xE8"), ("diaer", b"\xE8"), ("caron", b"\xE9"),
    ("ring", b"\xEA"), ("llig", b"\xEB"), ("rlig", b"\xEC"), ("rcommaa", b"\xED"),
    ("dblac", b"\xEE"), ("candra", b"\xEF"), ("cedil", b"\xF0"), ("ogon", b"\xF1"),
    ("dotb", b"\xF2"), ("dbldotb", b"\xF3"), ("ringb", b"\xF4"), ("dblunder", b"\xF5"),
    ("under", b"\xF6"), ("commab", b"\xF7"), ("rcedil", b"\xF8"), ("breveb", b"\xF9"),
    ("ldbltil", b"\xFA"), ("rdbltil", b"\xFB"), ("commaa", b"\xFE"),
];

/// Replaces the names in a field. Braces around anything else are text.
pub fn expand<'a>(field: &'a str, warnings: &mut Warnings) -> Cow<'a, str> {
    if !field.contains('{') {
        return field.into();
    }
    let mut marc8 = Vec::with_capacity(field.len());
    let mut rest = field;
    while let Some(first) = rest.chars().next() {
        let end = rest.bytes().take(10).position(|byte| byte == b'}').filter(|_| first == '{');
        if let Some(end) = end.filter(|end| push_named(&rest[1..*end], &mut marc8)) {
            rest = &rest[end + 1..];
            continue;
        }
        if first.is_ascii() {
            marc8.push(first as u8);
        } else {
            marc8.extend(format!("&#x{:04X};", u32::from(first)).bytes());
        }
        rest = &rest[first.len_utf8()..];
    }
    TextEncoding::MARC_8.decode(&marc8, warnings).into_owned().into()
}

fn push_named(name: &str, marc8: &mut Vec<u8>) -> bool {
    let named =
        |name: &str| NAMES.iter().find(|(known, _)| *known == name).map(|(_, bytes)| *bytes);
    let is_accent = |bytes: &&[u8]| bytes[0] >= 0xE0;
    if let Some(bytes) = named(name) {
        marc8.extend(bytes);
    } else if let Some(accent) = name.get(1..).and_then(named).filter(is_accent) {
        // As in `{eacute}`.
        marc8.extend([accent[0], name.as_bytes()[0]]);
    } else if let (2, Ok(byte)) = (name.len(), u8::from_str_radix(name, 16)) {
        marc8.push(byte);
    } else if let Some(point) = name.strip_prefix("U+") {
        marc8.extend(format!("&#x{point};").bytes());
    } else {
        return false;
    }
    true
}
