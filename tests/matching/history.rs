//! Groups as records come, change and go.

use super::{atlas, duplicates, groups_by_id, load, works};
use crate::support::Site;

const OTHER: &str = "245 10$aTide tables for the northern coast";

fn deleted(id: &str) -> String {
    atlas(id, &[]).replacen("00000n", "00000d", 1)
}

fn ids_outlive_their_members(site: &Site) {
    load(
        site,
        "north",
        &[atlas("a", &[]), atlas("b", &[]), atlas("x", &[OTHER]), atlas("y", &[OTHER])],
    );
    let before = groups_by_id(site, "dedup_id");
    assert_eq!(Vec::from_iter(before.values()), ["a b", "x y"]);

    load(site, "south", &[atlas("c", &[])]);
    load(site, "north", &[deleted("a"), atlas("b", &[OTHER]), atlas("d", &[])]);
    let after = groups_by_id(site, "dedup_id");
    assert_eq!(Vec::from_iter(after.values()), ["c d", "b x y"]);
    assert!(after.keys().eq(before.keys()));

    let works = groups_by_id(site, "work_id");
    site.bibpipe(&["run", "north", "--force-dedup", "--force-frbr"]).exits(0);
    assert_eq!((groups_by_id(site, "dedup_id"), groups_by_id(site, "work_id")), (after, works));

    load(site, "north", &[atlas("d", &[OTHER])]);
    load(site, "south", &[atlas("c", &[OTHER])]);
    let heir = site.bibpipe(&["show", "dedupmrg1", "--json"]).exits(0).json();
    assert_eq!(heir["id"], "dedupmrg2");
    site.bibpipe(&["check"]).exits(0);
}

#[test]
fn a_group_keeps_its_id_and_a_retired_id_leads_on() {
    ids_outlive_their_members(&Site::new());
}

#[test]
#[ignore = "needs a PostgreSQL server"]
fn a_group_keeps_its_id_on_postgres() {
    ids_outlive_their_members(&Site::on_postgres());
}

#[test]
fn a_record_that_was_held_off_joins_when_the_obstacle_goes() {
    let site = Site::new();
    load(&site, "north", &[atlas("a", &["250 __$a1st ed."]), atlas("b", &[])]);
    load(&site, "south", &[atlas("c", &["250 __$a2nd ed."])]);
    assert_eq!(duplicates(&site), ["a b"]);
    load(&site, "north", &[deleted("a")]);
    assert_eq!(duplicates(&site), ["b c"]);
}

#[test]
fn records_that_wait_are_not_grouped_by_another_sources_run() {
    let site = Site::new();
    site.pipe("north", "last_stage: persistence");
    load(&site, "north", &[atlas("a", &[])]);
    load(&site, "south", &[atlas("b", &[])]);
    assert_eq!(works(&site), [""; 0]);
    site.bibpipe(&["explain", "north.a", "south.b"]).exits(0).says("north.a is waiting for dedup");
    site.bibpipe(&["run", "north", "--last-stage", "frbr"]).exits(0);
    assert_eq!(duplicates(&site), ["a b"]);
}

#[test]
fn a_rule_that_keeps_a_record_out_undoes_its_merge() {
    let site = Site::new();
    load(&site, "north", &[atlas("a", &[]), atlas("b", &[]), atlas("c", &["590 __$aSigned copy"])]);
    assert_eq!(duplicates(&site), ["a b c"]);
    for (fields, expected) in
        [("dedup.exclude: 590$a", "a b c"), ("dedup.exclude: 590$a, frbr.exclude: 590$a", "a b")]
    {
        site.write(
            "normalization-rules/marc21.yaml",
            format!("extends: marc21\nfields: {{{fields}}}"),
        );
        site.bibpipe(&["run", "north", "--type", "no_harvest"]).exits(0);
        assert_eq!((duplicates(&site), works(&site)), (vec!["a b".into()], vec![expected.into()]));
    }
    site.bibpipe(&["explain", "north.a", "north.c"]).says("a rule sets dedup.exclude for north.c");
}

#[test]
fn a_key_that_is_too_common_is_reported_and_compares_nothing() {
    let site = Site::new();
    let records = (1000..1400).map(|n| {
        let fields =
            ["020 __$a0306406152", "100", "245 00$aTide tables", &format!("300 __$a{n} p.")];
        atlas(&n.to_string(), &fields)
    });
    load(&site, "north", &Vec::from_iter(records))
        .says("shared by too many records")
        .says("400 records share");
    assert_eq!(duplicates(&site), [""; 0]);
}
