//! Stopping early, and what waits.

use super::*;

#[test]
fn waiting_deliveries_apply_oldest_first() {
    let site = Site::new();
    site.pipe("north", "last_stage: harvest");
    for (file, title) in [("1", "First"), ("2", "Second")] {
        site.write(&format!("in/north/{file}.mrk"), book("a", title, ""));
        assert_counts(&site.run("north"), &[]);
        remove(&site, &format!("in/north/{file}.mrk"));
    }
    assert_eq!(source_status(&site)["awaiting_ingest"]["files"], 2);
    assert_eq!(exported(&site), "");
    assert_counts(&counts(&site, "run north --last-stage frbr"), &[("added", 1), ("updated", 1)]);
    assert_eq!(site.export()[0]["pnx"]["display"]["title"][0], "Second");
}

#[test]
fn a_refused_delivery_holds_back_those_behind_it() {
    let site = Site::new();
    site.pipe("north", "");
    site.write("in/north/1.mrk", nameless(0..20));
    site.line("run north --last-stage harvest").exits(0);
    site.write("in/north/2.mrk", books(0..2));
    site.line("run north --last-stage harvest").exits(0);
    site.line("run north").exits(1);
    site.line("run north --type no_harvest").exits(0);
    assert_eq!(exported(&site), "");
    assert_counts(&counts(&site, "resume 3 --skip-file 1.mrk"), &[("added", 2)]);
    assert_counts(&site.run("north"), &[]);
}

#[test]
fn records_wait_for_a_run_that_goes_further() {
    let site = loaded(1, "last_stage: persistence");
    site.pipe("south", "last_stage: persistence");
    site.write("in/south/1.mrk", books(0..1));
    site.run("south");
    let placed = || {
        Vec::from_iter(
            site.export().iter().map(|r| (r["dedup_id"].is_string(), r["work_id"].is_string())),
        )
    };
    assert_eq!(placed(), [(false, false); 2]);
    assert_eq!(source_status(&site)["awaiting_dedup"], 1);
    site.line("run north --type dedup_frbr --last-stage dedup").exits(0);
    assert_eq!(placed(), [(true, false); 2]);
    site.write("pipes/group.yaml", "type: dedup_frbr");
    site.run("group");
    assert_eq!(placed(), [(true, true); 2]);
}

#[test]
fn frbr_without_dedup_keeps_records_out_of_dedup_alone() {
    let site = loaded(1, "last_stage: frbr_without_dedup");
    site.pipe("south", "");
    site.write("in/south/1.mrk", books(0..1));
    site.run("south");
    let records = site.export();
    assert!(records[0]["dedup_id"].is_null() && records[1]["dedup_id"].is_null());
    assert_eq!(records[0]["work_id"], records[1]["work_id"]);

    site.pipe("north", "");
    assert_eq!(source_status(&site)["older_rules"], 1);
    site.line("run north --type no_harvest").exits(0);
    assert!(site.export()[0]["dedup_id"].is_string());
    let before = exported(&site);
    site.line("run north --force-dedup --force-frbr").exits(0);
    assert_eq!(exported(&site), before);
}

#[test]
fn the_later_stamp_wins_within_a_delivery_and_an_older_one_warns() {
    let site = Site::new();
    site.pipe("north", "");
    let version = |title, year: u32| book("a", title, &format!("=005  {year}0101120000.0\n"));
    site.write("in/north/1.mrk", version("Newer", 2024) + &version("Older", 2020));
    assert_counts(&site.run("north"), &[("added", 1), ("skipped", 1)]);
    assert_eq!(site.export()[0]["pnx"]["display"]["title"][0], "Newer");
    site.write("in/north/2.mrk", version("Older", 2020));
    site.line("run north").exits(0).says("an older version replaces a newer one");
}

#[test]
fn a_dry_run_gives_the_real_counts_and_leaves_no_trace() {
    let site = loaded(5, "");
    site.write(
        "in/north/2.mrk",
        books(3..7) + &deleted("0") + &nameless(0..1) + &book("1", "Changed", ""),
    );
    for line in [
        "run north",
        "run north --type no_harvest",
        "run north --type delete_and_reload",
        "run north --type delete_source --yes",
    ] {
        let before = (exported(&site), site.line("runs --json").stdout);
        let foreseen = counts(&site, &format!("{line} --dry-run"));
        assert_eq!((exported(&site), site.line("runs --json").stdout), before);
        assert_eq!(counts(&site, line), foreseen, "{line}");
        assert!(foreseen["read"] != 0 || foreseen["swept"] != 0);
    }
}
