//! The traps that the default profile must not fall into.

use super::{atlas, duplicates, load, record, works};
use crate::support::Site;

fn site_with(records: &[String]) -> Site {
    let site = Site::new();
    load(&site, "north", records);
    site
}

#[test]
fn one_book_catalogued_differently_merges() {
    let site = site_with(&[
        atlas("a", &["250 __$a2nd ed."]),
        atlas(
            "b",
            &["100 1_$aReed, A. J.,$d1961-", "245 10$aRiver atlas", "250 __$aSecond edition"],
        ),
        atlas("c", &["100", "250 __$a2. Aufl.", "300 __$a298 S.", "700 1_$aReed, Alma"]),
    ]);
    assert_eq!(duplicates(&site), ["a b c"]);
}

#[test]
fn editions_volumes_and_carriers_stay_apart_despite_one_isbn() {
    let isbn = "020 __$a0306406152";
    let site = site_with(&[
        atlas("a", &[isbn, "250 __$a2nd ed."]),
        atlas("b", &[isbn, "250 __$a3rd ed."]),
        atlas("c", &[isbn, "250 __$a2nd ed.", "300 __$a1 online resource (298 p.)"]),
        atlas("d", &[isbn, "250 __$a2nd ed.", "300 __$a4 microfiches (298 p.)"]),
        atlas("e", &[isbn, "245 10$aTide tables.$nVolume 1"]),
        atlas("f", &[isbn, "245 10$aTide tables.$nVolume II"]),
    ]);
    assert_eq!(duplicates(&site), [""; 0]);
    assert_eq!(works(&site), ["a b c d"]);
}

#[test]
fn another_author_is_another_book_but_a_pseudonym_is_not() {
    let title = "245 14$aThe river atlas :$bmaps of inland waters /$cby Alma Reed.";
    let site = site_with(&[
        atlas("a", &[]),
        atlas("b", &["100 1_$aOkafor, Alma."]),
        atlas("c", &["100 1_$aLindqvist, Ingrid.", title]),
    ]);
    assert_eq!(duplicates(&site), ["a c"]);
}

#[test]
fn a_link_does_not_make_a_book_online() {
    let site = site_with(&[atlas("a", &[]), atlas("b", &["856 41$uhttps://books.example/1"])]);
    assert_eq!(duplicates(&site), ["a b"]);
}

#[test]
fn a_sparse_record_does_not_bridge_two_editions() {
    let site = site_with(&[
        atlas("a", &["250 __$a1st ed."]),
        atlas("b", &[]),
        atlas("c", &["250 __$a2nd ed."]),
    ]);
    assert_eq!(duplicates(&site), ["a b"]);
    let explained = site.bibpipe(&["explain", "north.b", "north.c", "--json"]).exits(0).json();
    assert_eq!(explained["dedup"]["reason"]["kind"], "blocked");
    assert_eq!(explained["dedup"]["decided_by"][0], "north.a");
}

#[test]
fn map_sheets_and_look_alike_reports_stay_apart() {
    let imprint = "260 __$aReston :$bSurvey,$c1990";
    let sheet = |id, title| {
        record(id, "em", &["035 __$a(OCoLC)77", title, imprint, "300 __$a1 map ;$c58 cm."])
    };
    let report = |id, number| {
        let title = "245 10$aNew deferrals :$bmessage from the Governor";
        record(
            id,
            "am",
            &[
                number,
                "110 1_$aOhio.$bGovernor.",
                title,
                imprint,
                "300 __$a7 p.",
                &format!("490 0_$aDocument ;$v94-{id}"),
            ],
        )
    };
    let site = site_with(&[
        sheet("a", "245 00$aTopographic series, Montana, Ramsay quadrangle"),
        sheet("b", "245 00$aTopographic series, Montana, Toston quadrangle"),
        report("103", "086 0_$a94-1:S.DOC.103"),
        report("105", "086 0_$a94-1:S.DOC.105"),
    ]);
    assert_eq!(works(&site), [""; 0]);
}

#[test]
fn translations_join_their_work_and_a_film_does_not() {
    let french = |id, uniform: &str| {
        let imprint = format!("260 __$aParis :$bHéron,$c202{id}");
        atlas(id, &[uniform, "245 12$aL'atlas des fleuves", &imprint])
    };
    let site = site_with(&[
        atlas("1", &[]),
        french("2", "240 10$aRiver atlas.$lFrench"),
        french("3", "240"),
        record("4", "im", &["100 1_$aReed, Alma.", "245 14$aThe river atlas"]),
        record(
            "5",
            "gm",
            &["245 04$aThe river atlas :$bmaps of inland waters", "700 1_$aReed, Alma."],
        ),
        record("6", "am", &["130 0_$aBeowulf.$lGerman.", "245 10$aDas Beowulflied"]),
        record("7", "am", &["130 0_$aBeowulf.$lFrench.", "245 10$aLe poème de Beowulf"]),
    ]);
    assert_eq!(works(&site), ["1 2 3 4", "6 7"]);
}

#[test]
fn generic_titles_group_nothing_alone() {
    let symphony =
        |id, uniform| record(id, "cm", &["100 1_$aLind, Per.", uniform, "245 10$aSymphonies"]);
    let report = |id, body, extent| {
        record(id, "as", &[body, "245 10$aAnnual report.", "260 __$c1990", extent])
    };
    let site = site_with(&[
        atlas("a", &["245 10$aPoems.", "260 __$c1950", "300 __$a80 p."]),
        atlas("b", &["245 10$aPoems."]),
        atlas("c", &["100 1_$aOkafor, Ben.", "245 10$aPoems.", "260 __$aLagos :$bKola,$c2019"]),
        atlas("d", &["240 10$aPoems.$kSelections", "245 10$aLow water", "300 __$a61 p."]),
        atlas("e", &["240 10$aPoems.$kSelections", "245 10$aThe far bank", "300 __$a90 p."]),
        symphony("f", "240 10$aSymphonies,$nno. 1"),
        symphony("g", "240 10$aSymphonies,$nno. 2"),
        report("h", "110 2_$aHeron Society.", "300 __$av."),
        report("i", "110 2_$aOtter Trust.", "300 __$av."),
        report("j", "110 2_$aOtter Trust.", "300 __$a1 online resource"),
        record("k", "as", &["245 00$aBulletin.", "260 __$c1990"]),
        record("l", "as", &["245 00$aBulletin.", "260 __$c1990"]),
    ]);
    assert_eq!(works(&site), ["i j"]);
}

#[test]
fn titles_in_any_script_match_and_differ() {
    let author = "100 1_$a林, 川子";
    let site = site_with(&[
        atlas("a", &[author, "245 10$a河の地図"]),
        atlas("b", &[author, "245 10$a河の地図."]),
        atlas("c", &[author, "245 10$a山の歴史"]),
        atlas("d", &["245 10$6880-01$aAtlas rek", "880 10$6245-01$aАтлас рек"]),
        atlas("e", &["245 10$aАТЛАС РЕК"]),
        atlas("f", &["245 10$aАтлас рек", "260 __$c1980", "300 __$a90 p."]),
    ]);
    assert_eq!(duplicates(&site), ["a b", "d e"]);
    assert_eq!(works(&site), ["a b", "d e f"]);
}

#[test]
fn articles_of_one_title_in_different_issues_stay_apart() {
    let article = |id, place: &str| {
        let host = format!("773 0_$tEstuary notes$g{place}");
        record(
            id,
            "ab",
            &["100 1_$aReed, Alma.", "245 10$aNotes from the lower river", "260 __$c2019", &host],
        )
    };
    let site = site_with(&[
        article("a", "no. 3, p. 5"),
        article("b", "3, 5"),
        article("c", "no. 4, p. 9"),
    ]);
    assert_eq!(duplicates(&site), ["a b"]);
}
