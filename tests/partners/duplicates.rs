use std::io::Read;

use super::*;
use crate::support::shared;

fn oclc(id: &str, number: u32) -> String {
    record(id, &format!("035 $a(OCoLC){number}"))
}

fn site_with(settings: &str) -> Site {
    let site = Site::new();
    pipe(&site, "v", &format!("duplicates: {{match_on: [oclc, isbn], {settings}}}"));
    site
}

fn turned_on_for_a_loaded_source(site: &Site) {
    pipe(site, "v", "");
    load(site, "v", &[record("ocm00054321", ""), record("b", "020 $a0306406152")]);
    pipe(site, "v", "duplicates: {match_on: [oclc, isbn]}");
    let again = [
        oclc("c", 54321),
        record("d", "035 $a(Vendor)54321"),
        record("e", "020 $a978-0-306-40615-7"),
        oclc("f", 7),
        oclc("g", 7),
        record("b", "020 $a0306406152|500 $aAn update"),
    ];
    put(site, "v", &again);
    assert_eq!(counts(site, "run v --dry-run"), "2 added, 1 updated, 3 skipped");
    assert_eq!(counts(site, "run v"), "2 added, 1 updated, 3 skipped");
    assert_eq!(
        outcomes(site),
        [
            "c rejection: a duplicate: matches v.ocm00054321 by OCLC number 54321",
            "d success: ",
            "e rejection: a duplicate: matches v.b by ISBN 9780306406157",
            "f success: ",
            "g rejection: a duplicate: matches v.f by OCLC number 7",
            "b success: ",
        ]
    );
    assert_eq!(load(site, "v", &[oclc("h", 7)]), "1 skipped");
}

#[test]
fn it_needs_no_reload_and_each_skip_names_its_match() {
    turned_on_for_a_loaded_source(&Site::new());
}

#[test]
#[ignore = "needs PostgreSQL"]
fn it_works_the_same_on_postgres() {
    turned_on_for_a_loaded_source(&Site::on_postgres());
}

#[test]
fn a_number_that_its_record_has_lost_keeps_nothing_out() {
    let site = site_with("action: skip");
    load(&site, "v", &[oclc("a", 1), oclc("b", 2)]);
    load(&site, "v", &[oclc("a", 3), deletion("b")]);
    assert_eq!(load(&site, "v", &[oclc("c", 1), oclc("d", 2), oclc("e", 3)]), "2 added, 1 skipped");
}

#[test]
fn a_record_that_the_delivery_deletes_gives_way_to_its_successor() {
    let site = site_with("action: skip");
    load(&site, "v", &[oclc("a", 1)]);
    put(&site, "v", &[oclc("b", 1), oclc("c", 2), deletion("c"), oclc("d", 2)]);
    load(&site, "v", &[deletion("a")]);
    assert_eq!(ids(&site), ["v.b", "v.d"]);
}

#[test]
fn a_failed_duplicate_can_be_retried_and_several_matches_always_fail() {
    let site = site_with("action: fail");
    assert_eq!(load(&site, "v", &[oclc("a", 1), oclc("b", 2), oclc("c", 1)]), "2 added, 1 failed");
    site.line("failed v").says("matches v.a by OCLC number 1");
    load(&site, "v", &[deletion("a")]);
    assert_eq!(counts(&site, "retry v"), "1 added");

    pipe(&site, "v", "duplicates: {match_on: oclc, action: update}");
    let both = record("d", "035 $a(OCoLC)1|035 $a(OCoLC)2");
    assert_eq!(load(&site, "v", &[both, oclc("e", 3)]), "1 added, 1 failed");
    has(&outcomes(&site)[0], "several records: matches v.b by OCLC number 2, v.c by OCLC number 1");
}

#[test]
fn an_update_keeps_the_stored_id() {
    let site = site_with("action: update");
    assert_eq!(load(&site, "v", &[oclc("a", 1), oclc("b", 1)]), "1 added, 1 skipped");
    has(&marc(&site), "Title of b");
    assert_eq!(load(&site, "v", &[oclc("c", 1)]), "1 updated");
    assert_eq!(outcomes(&site), ["c success: matches v.a by OCLC number 1"]);
    assert_eq!(load(&site, "v", &[oclc("c", 1), oclc("d", 2)]), "1 added, 1 unchanged");
    assert_eq!(counts(&site, "run v --type no_harvest"), "2 unchanged");
    assert_eq!(ids(&site), ["v.a", "v.d"]);
    assert_eq!(site.export()[0]["pnx"]["control"]["recordid"][0], "v.a");
    site.line("check").exits(0);
}

#[test]
fn the_scope_says_how_far_to_look() {
    for (scope, expected) in [
        ("delivery", "3 added, 1 skipped"),
        ("source", "2 added, 2 skipped"),
        ("catalog", "1 added, 3 skipped"),
    ] {
        let site = site_with(&format!("scope: {scope}"));
        pipe(&site, "w", "");
        load(&site, "v", &[oclc("a", 1)]);
        load(&site, "w", &[oclc("a", 2)]);
        let sent = [oclc("b", 1), oclc("c", 2), oclc("d", 3), oclc("e", 3)];
        assert_eq!(load(&site, "v", &sent), expected, "{scope}");
    }
}

#[test]
fn a_reload_under_new_ids_sweeps_only_what_it_lacks() {
    let site = site_with("action: skip");
    load(&site, "v", &[oclc("a", 1), oclc("b", 2)]);
    site.write("in/v/01.mrk", oclc("c", 1));
    assert_eq!(counts(&site, "run v --type delete_and_reload"), "1 skipped, 1 swept");
    assert_eq!(ids(&site), ["v.a"]);
}

#[test]
fn the_vendor_example_never_doubles_the_catalog() {
    let site = Site::new();
    use_examples(&site);
    site.write("drop/vendor/1.mrk", record("a", "035 $a(OCoLC)1|590 $aOurs"));
    site.run("vendor_ebooks");
    site.write("drop/vendor/2.mrk", record("b", "019 $a1|035 $a(OCoLC)2"));
    assert_eq!(counts(&site, "run vendor_ebooks"), "1 updated");
    has(&marc(&site), "$aTitle of b|");
    has(&marc(&site), "$aOurs");
}

#[test]
#[ignore = "needs the shared GPO records"]
fn real_records_under_new_ids_are_added_only_if_they_have_no_identifier() {
    let mut bytes = Vec::new();
    let file = fs::File::open(shared("data/catalog/gpo-01.mrc.gz")).unwrap();
    flate2::read::MultiGzDecoder::new(file).read_to_end(&mut bytes).unwrap();
    let site = Site::new();
    pipe(&site, "gpo", "last_stage: persistence");
    site.write("in/gpo/1.mrc", &bytes);
    assert_eq!(counts(&site, "run gpo"), "10000 added");

    let (mut unnumbered, marked) = (
        0,
        regex::bytes::Regex::new(
            r"(?i)\x1fa\s*(\(OCoLC\)\s*(oc[mn]|on)?|oc[mn])\s*\d+\s*[\x1e\x1f]",
        )
        .unwrap(),
    );
    for record in bytes.split_inclusive_mut(|byte| *byte == 0x1D) {
        let number = |at: usize, width: usize| -> usize {
            str::from_utf8(&record[at..at + width]).unwrap().parse().unwrap()
        };
        let base = number(12, 5);
        let mut numbers = (24..base - 1).step_by(12).filter(|at| record[*at..].starts_with(b"035"));
        let has_number = numbers
            .any(|at| marked.is_match(&record[base + number(at + 7, 5)..][..number(at + 3, 4)]));
        unnumbered += usize::from(!has_number);
        assert_eq!(&record[24..27], b"001");
        record[base] = b'x';
    }
    pipe(&site, "gpo", "last_stage: persistence\nduplicates: {match_on: oclc}");
    site.write("in/gpo/2.mrc", &bytes);
    let counts = site.run("gpo");
    println!("{counts}");
    assert_eq!(counts["added"], unnumbered, "{counts}");
    for outcome in outcomes(&site).iter().filter(|outcome| !outcome.contains(" success: ")) {
        let (id, _) = outcome.split_once(' ').unwrap();
        // Some of these records share one OCLC number, and a reason names only the first ten.
        let own = if outcome.ends_with("and more") { "" } else { &id[1..] };
        has(outcome, &format!("{own} by OCLC number "));
    }
}
