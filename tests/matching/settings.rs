//! Profiles, plain settings and overrides.

use super::{atlas, duplicates, load, works};
use crate::support::Site;

const ONLINE: &str = "300 __$a1 online resource (298 p.)";

#[track_caller]
fn rerun_with(site: &Site, file: &str, text: &str) {
    site.write(file, text);
    site.bibpipe(&["run", "north"]).exits(0);
    site.bibpipe(&["check"]).exits(0).says("as a rebuild would");
}

#[test]
fn the_next_run_follows_changed_settings() {
    let site = Site::new();
    load(&site, "north", &[atlas("a", &[]), atlas("b", &[]), atlas("c", &[ONLINE])]);
    load(&site, "south", &[atlas("d", &["260 __$aBoston :$bHeron Press,$c2021"])]);
    site.write(
        "normalization-rules/matching/ours.yaml",
        "extends: default\ndedup:\n  comparisons:\n    year: {year different: veto}",
    );
    for (settings, expected) in [
        ("default", "a b d"),
        ("strict", "a b"),
        ("ours", "a b"),
        ("Primo", "a b c d"),
        ("{print_with_online: yes, profile: ours}", "a b c"),
        ("{within_source: no}", "a d"),
    ] {
        rerun_with(&site, "bibpipe.yaml", &format!("matching: {settings}"));
        assert_eq!(duplicates(&site), [expected], "{settings}");
    }
}

#[test]
fn overrides_overrule_and_can_be_withdrawn() {
    let site = Site::new();
    let other = ["100 1_$aOkafor, Ben.", "245 10$aTide tables"];
    load(
        &site,
        "north",
        &[atlas("a", &[]), atlas("b", &[]), atlas("c", &[ONLINE]), atlas("d", &other)],
    );
    for (overrides, merged, joined) in [
        (
            "duplicates: [{together: [north.a, north.c, north.gone]}]",
            &["a b c"][..],
            &["a b c"][..],
        ),
        ("duplicates: [{apart: [north.a, north.b]}]", &[], &["a b c"]),
        ("duplicates: [{alone: north.a}]", &[], &["a b c"]),
        (
            "works: [{together: [north.a, north.d]}, {apart: [north.b, north.c]}]",
            &["a b"],
            &["a b d"],
        ),
        ("works: [{apart: [north.a, north.b]}]", &[], &["a c"]),
        ("works: [{alone: north.b}]", &["a b"], &["a b"]),
        ("# Nothing now.", &["a b"], &["a b c"]),
    ] {
        rerun_with(&site, "matching-overrides.yaml", overrides);
        assert_eq!(duplicates(&site), merged, "{overrides}");
        assert_eq!(works(&site), joined, "{overrides}");
    }
}

#[test]
fn mistakes_stop_a_run_and_say_where() {
    let profile = "normalization-rules/matching/default.yaml";
    let comparison =
        |line| format!("extends: default\ndedup:\n  comparisons:\n    year:\n      {line}");
    for (file, text, expected) in [
        ("bibpipe.yaml", "matching: strikt".into(), r#"bibpipe.yaml:1:11: unknown matching profile "strikt"; did you mean "strict"?"#),
        ("bibpipe.yaml", "matching: {overrides: ours.yaml}".into(), r#"there is no file "ours.yaml""#),
        (profile, comparison("yaer equal: 5"), r#"default.yaml:5:7: unknown value "yaer"; did you mean "year"?"#),
        (profile, comparison("year equals: 5"), r#"unknown test "equals"; did you mean "equal"?"#),
        (profile, comparison("year equal: many"), "give points, or `veto`"),
        (profile, "extends: default\ndedup: {comparisons: {yaer: ~}}".into(), r#"did you mean "year"?"#),
        (profile, "extends: default\nvalues: {t: display.title}".into(), "matching can't read"),
        (profile, "extends: default\nvalues: {t: dedup.titel}".into(), r#"did you mean "dedup.title"?"#),
        (profile, "extends: default\ndedup: {keys: {k: {parts: year, limit: 5000}}}".into(), "from 2 to 1000"),
        (profile, comparison("in family same endng: 5"), r#"did you mean "same ending"?"#),
        (profile, "extends: default\nvalues: {t: {from: title, extract: (}}".into(), "not a regular expression"),
        (profile, "extends: default\nworks: {families: {f: {parts: year, count: title, at_least: 0}}}".into(), "from 2 to 100"),
        ("matching-overrides.yaml", "works:\n- apart: [12, 13]".into(), "matching-overrides.yaml:2:11: \"12\" is not a record id"),
        ("matching-overrides.yaml", "works:\n- apart: north.1, north.2".into(), "needs two records or more"),
        (
            "matching-overrides.yaml",
            "duplicates: [{together: [n.1, n.2]}, {together: [n.2, n.3]}]\nworks: [{apart: [n.1, n.3]}]".into(),
            "n.1 and n.3 are to be both apart and together",
        ),
    ] {
        let site = Site::new();
        site.pipe("north", "");
        site.write(file, text);
        site.bibpipe(&["run", "north"]).exits(2).says(expected);
    }
}
