//! Holdings records of their own.

use super::*;

#[test]
fn holdings_wait_for_their_bibs_and_their_changes_reach_them_in_the_same_run() {
    let site = with_two_pipes(Site::new());
    site.write(
        "in/shelves/1.mrk",
        holdings("1", &["2"], "a") + &holdings("2", &["1", "0003"], "b"),
    );
    site.line("run shelves")
        .exits(0)
        .says("2 added")
        .says("waiting for their bib: 2, such as north.holdings:1");
    assert!(site.export().is_empty());

    site.write("in/north/1.mrk", bib("1", "") + &holdings("7", &["1"], "c") + &bib("3", ""));
    site.run("north");
    assert_eq!((shelves(&site), waiting(&site)), (vec!["1 b c".into(), "3 b".into()], 1));

    site.write("in/shelves/2.mrk", holdings("1", &["3"], "d") + &deleted(&holdings("7", &[], "")));
    site.line("run shelves")
        .exits(0)
        .says("2 read: 1 updated, 1 deleted")
        .says("look-ups: 2 of north");
    assert_eq!((shelves(&site), waiting(&site)), (vec!["1 b".into(), "3 d b".into()], 0));

    // The list is of holdings, as its pipe brings nothing else: bib 1 and bib 3 stay.
    site.write("in/shelves/3.csv", "1\n3\n");
    site.run("shelves");
    assert_eq!(shelves(&site), ["1 b", "3 b"]);
    let changes = site.line("export --since 1970-01-01").exits(0).says("north.3").stdout;
    assert!(!changes.contains("holdings:"), "{changes}");

    site.write("in/north/2.mrk", deleted(&bib("3", "")));
    site.line("run north").exits(0).says("waiting for their bib: 1, such as north.holdings:2");
    site.line("check").exits(0);
}

#[test]
fn a_reload_of_the_bibs_spares_the_other_pipes_holdings() {
    let site = with_two_pipes(Site::new());
    site.write("in/north/1.mrk", bib("1", ""));
    site.write("in/shelves/1.mrk", holdings("1", &["1"], "a"));
    site.line("run --all").exits(0);
    for pipe in ["north", "shelves"] {
        site.line(&format!("run {pipe} --type delete_and_reload")).exits(0);
        assert_eq!(shelves(&site), ["1 a"]);
    }
}

#[test]
fn holdings_with_no_number_of_their_own_stay_with_the_bib_above_them() {
    let site = Site::new();
    site.pipe("north", "holdings: marc21");
    let by_old_number = holdings("2", &["OLD2"], "c") + &holdings("2", &["OLD2"], "d");
    let first = bib("1", "") + &holdings("1", &[], "a") + &holdings("1", &[], "b");
    site.write("in/north/1.mrk", first + &bib("2", "=035  \\\\$aOLD2") + &by_old_number);
    site.run("north");
    assert_eq!(shelves(&site), ["1 a b", "2 c d"]);
}

#[test]
fn without_a_set_a_holdings_record_is_no_title_and_replaces_no_bib() {
    let site = Site::new();
    site.pipe("north", "");
    site.write("in/north/1.mrk", bib("1", ""));
    site.write("in/north/2.mrk", holdings("1", &["5"], "a") + &holdings("2", &["1"], "b"));
    assert_eq!(site.run("north")["added"], 3);
    assert_eq!(shelves(&site), ["1"]);
    assert_eq!(site.export()[0]["pnx"]["display"]["title"][0], "Book 1");

    site.pipe("north", "holdings: marc21");
    site.line("run north --type no_harvest").exits(0);
    assert_eq!((shelves(&site), waiting(&site)), (vec!["1 b".into()], 1));
}

#[test]
fn symphonys_holdings_change_with_their_bib_whatever_their_004() {
    let site = Site::new();
    site.pipe("north", "holdings: symphony");
    for location in ["a", "b"] {
        let delivery = bib("1", "") + &holdings("1", &["OLD9"], location);
        site.write(&format!("in/north/{location}.mrk"), delivery);
        site.run("north");
        assert_eq!(shelves(&site), [format!("1 {location}")]);
    }
}
