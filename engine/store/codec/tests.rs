use super::*;
use crate::model::{Fingerprint, fuzzing};

const MARC: &[u8] =
    b"00066nam a2200049 a 4500001000300000245001300003\x1eb1\x1e10\x1faRed owl.\x1e\x1d";
const PNX: &[u8] = b"\x1d[]\x1eaddata.btitle\x1fRed owl\x1edisplay.lds07\x1fRed owl\x1e\
    display.title\x1fRed owl\x1esearch.title\x1fRed owl\x1fOwl\x1esort.title\x1fRed owl\x1e";

fn packed(packing: Packing, bytes: &[u8]) -> Packed {
    Packer { packing, dictionary: None }.pack(bytes).unwrap()
}

#[test]
fn the_short_forms_never_change() {
    let mut short = Vec::new();
    marc::shorten(MARC, &mut short).unwrap();
    assert_eq!(short, b"nam a22 a 4500001b1\x1e24510\x1faRed owl.\x1e");
    short.clear();
    pnx::shorten(PNX, &mut short).unwrap();
    let expected = b"\xff\x1d[]\x1e\x06Red owl\x1e\xffdisplay.lds07\x1fRed owl\x1e\
        \x77\xfe\x06\xafRed owl\x1fOwl\x1e\xb3\xfe\x77";
    assert_eq!(short, expected);
    let first_names = Vec::from_iter(include_str!("field_names.txt").lines().take(180));
    assert_eq!(Fingerprint::of(first_names.join(" ")).0, -111_423_840_057_678_702);
}

#[test]
fn mutations_of_a_value_come_back_exactly() {
    fuzzing::fuzz(3000, |random| {
        let (packing, value) =
            random.choice([(Packing::Source, MARC), (Packing::Pnx, PNX)]).unwrap();
        let mut value = value.to_vec();
        for _ in 0..random.usize(..3) {
            let at = random.usize(..value.len());
            let byte = *random.choice(b"019 a\x1d\x1e\x1f\xfe\xff").unwrap();
            match random.usize(..3) {
                0 => value[at] = byte,
                1 => value.insert(at, byte),
                _ => drop(value.remove(at)),
            }
        }
        assert_eq!(Unpacker::default().unpack(&packed(packing, &value)).unwrap(), value);
        // As a damaged short form, it must not panic either.
        let _ = (marc::restore(&value), pnx::restore(&value, 1000));
    });
}
