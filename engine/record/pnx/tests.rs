use std::collections::BTreeMap;

use super::*;
use crate::model::{Fingerprint, fuzzing};

const SHORT: &[u8] = b"\xff\x1d[]\x1e\x06Red owl\x1e\xffdisplay.lds07\x1fRed owl\x1e\
    \x77\xfe\x06\xafRed owl\x1fOwl\x1e\xb3\xfe\x77";

fn short(pnx: &Pnx) -> Vec<u8> {
    let mut short = Vec::new();
    pnx.shorten(&mut short);
    short
}

#[test]
fn behaves_as_a_sorted_map_through_random_changes() {
    let names = ["a.x", "a.xy", "ab.x", "addata.au", "addata.aucorp", "b.a", "sort.title"];
    let mut random = fastrand::Rng::with_seed(2);
    let mut pnx = Pnx::default();
    let mut model: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for _ in 0..2000 {
        let name = random.choice(names).unwrap();
        let values = &["é", "two words", "3"][random.usize(..=3)..];
        let holding = Holding { notes: vec!["\u{1E}é".into()], ..Holding::default() };
        let holdings = vec![holding; random.usize(..3)];
        pnx.set_holdings(&holdings).unwrap();
        pnx.set(name, values);
        assert_eq!(pnx.holdings().unwrap(), holdings);
        model.insert(name, values.to_vec());
        model.retain(|_, values| !values.is_empty());
        let fields: Vec<(&str, Vec<&str>)> = pnx.fields().map(|(n, v)| (n, v.collect())).collect();
        assert_eq!(fields, model.clone().into_iter().collect::<Vec<_>>());
        assert_eq!(pnx.get(name).collect::<Vec<_>>(), values);
        assert_eq!(pnx.section("a").count(), model.keys().filter(|n| n.starts_with("a.")).count());
        assert_eq!(Pnx::from_stored(pnx.as_stored().to_owned()), pnx);
        assert_eq!(Pnx::from_short(&short(&pnx), 1000).as_ref(), Some(&pnx));
    }
}

#[test]
fn a_value_cannot_forge_a_field() {
    let mut pnx = Pnx::default();
    pnx.set("display.title", ["a\u{1E}control.recordid\u{1F}b"]);
    let field = (
        "display.title",
        FieldCode::of("display.title"),
        ["a\u{1E}control.recordid\u{1F}b"].into_iter(),
    );
    assert_eq!(Pnx::from_sorted([field].into_iter(), 0), pnx);
    let json = serde_json::to_string(&pnx).unwrap();
    assert_eq!(json, r#"{"display":{"title":["a control.recordid b"]}}"#);
}

#[test]
fn the_short_form_never_changes() {
    let text = "\x1d[]\x1eaddata.btitle\x1fRed owl\x1edisplay.lds07\x1fRed owl\x1e\
        display.title\x1fRed owl\x1esearch.title\x1fRed owl\x1fOwl\x1esort.title\x1fRed owl\x1e";
    assert_eq!(short(&Pnx::from_stored(text.into())), SHORT);
    let first_names = Vec::from_iter(include_str!("field_names.txt").lines().take(180));
    assert_eq!(Fingerprint::of(first_names.join(" ")).0, -111_423_840_057_678_702);
}

#[test]
fn a_name_stored_before_it_had_a_code_is_found() {
    let pnx = Pnx::from_short(b"\xffsort.title\x1fOwl\x1e", 100).unwrap();
    assert_eq!(pnx.first("sort.title"), Some("Owl"));
}

#[test]
fn mutations_of_a_short_form_are_refused_or_can_be_used() {
    fuzzing::fuzz(3000, |random| {
        let mut bytes = SHORT.to_vec();
        let marks: [&[u8]; _] = [b"\x06", b"\x1d", b"\x1e", b"\x1f", b"\xc3\xa9", b"\xfe", b"\xff"];
        fuzzing::damage(&mut bytes, &marks, random);
        let Some(pnx) = Pnx::from_short(&bytes, 1000) else { return };
        assert_eq!(Pnx::from_short(&short(&pnx), 1000).as_ref(), Some(&pnx));
        serde_json::to_string(&pnx).unwrap();
        assert_eq!(pnx.changes(&Pnx::default()).len(), pnx.fields().count());
    });
}
