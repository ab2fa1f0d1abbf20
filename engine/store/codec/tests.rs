use super::*;
use crate::model::fuzzing;

const MARC: &[u8] =
    b"00066nam a2200049 a 4500001000300000245001300003\x1eb1\x1e10\x1faRed owl.\x1e\x1d";

#[test]
fn the_short_form_of_marc_never_changes() {
    let [short, _] = Packer::samples(MARC, &Pnx::default());
    assert_eq!(short, b"nam a22 a 4500001b1\x1e24510\x1faRed owl.\x1e");
}

#[test]
fn mutations_of_a_source_record_come_back_exactly() {
    fuzzing::fuzz(3000, |random| {
        let mut value = MARC.to_vec();
        let marks: [&[u8]; _] = [b"0", b"9", b" ", b"\x1d", b"\x1e", b"\x1f", b"\xfe", b"\xff"];
        fuzzing::damage(&mut value, &marks, random);
        let packed = Packer { dictionary: None }.pack(&value).unwrap();
        assert_eq!(Unpacker::default().unpack(&packed).unwrap(), value);
        // As a damaged short form, it must not panic either.
        let _ = formats::restore_marc(&value);
    });
}

#[test]
fn patches_on_patches_come_back_exactly_and_stay_small() {
    let (mut random, packer) = (fastrand::Rng::with_seed(1), Packer { dictionary: None });
    let mut pnx = Pnx::default();
    pnx.set("display.note", [String::from_iter((0..300).map(|_| random.alphanumeric()))]);
    let (mut packed, mut patches) = (packer.pack_pnx(&pnx).unwrap(), 0);
    for _ in 0..500 {
        let name = random.choice(["addata.au", "display.lds07", "sort.title", "z.z"]).unwrap();
        pnx.set(name, vec!["é".repeat(random.usize(1..9)); random.usize(..3)]);
        let whole = packer.pack_pnx(&pnx).unwrap();
        let patched = packed.patched(&pnx, [name].into_iter()).unwrap();
        patches += usize::from(patched.is_some());
        packed = patched.unwrap_or(whole.clone());
        assert_eq!(Unpacker::default().unpack_pnx(&packed).unwrap(), pnx);
        assert!(packed.0.len() < whole.0.len() * 3 / 2);
    }
    assert!((100..500).contains(&patches), "{patches}");
}

#[test]
fn the_form_of_a_patch_never_changes() {
    let (mut pnx, base) = (Pnx::default(), [0; 100]);
    pnx.set("a.b", ["x", "yz"]);
    let patched = Packed(base.into()).patched(&pnx, ["c.d", "a.b"].into_iter()).unwrap().unwrap();
    assert_eq!(patched.0, [b"\x23\x02\x03a.b\x02\x01x\x02yz\x03c.d\x00", &base[..]].concat());
}
