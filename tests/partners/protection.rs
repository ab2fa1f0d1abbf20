use super::*;

const ITEMS: &str = "updates: {items: {key: 876$p, ids: $a, create: true}, protect: 876$x}";

fn protected() -> Site {
    let site = Site::new();
    pipe(&site, "v", "updates: {protect: 590}");
    load(&site, "v", &[record("a", "590 $aOurs")]);
    assert_eq!(load(&site, "v", &[record("a", "500 $aNew|590 $aTheirs")]), "1 updated");
    assert_eq!(outcomes(&site), ["a success: kept the stored 590"]);
    site
}

#[track_caller]
fn is_ours(site: &Site) {
    let marc = marc(site);
    assert!(marc.contains("$aNew") && marc.contains("Ours") && !marc.contains("Theirs"), "{marc}");
    site.line("check").exits(0);
}

fn use_rules(site: &Site, rules: &str) {
    site.write("normalization-rules/marc21.yaml", format!("extends: marc21\n{rules}"));
}

#[test]
fn values_survive_a_repeat_new_rules_a_reload_and_a_deletion() {
    let site = protected();
    let sent = record("a", "500 $aNew|590 $aTheirs");
    assert_eq!(load(&site, "v", &[sent.clone(), record("b", "")]), "1 added, 1 unchanged");
    use_rules(&site, "fields: {display.lds01: 590$a}");
    assert_eq!(counts(&site, "run v --type no_harvest"), "1 updated, 1 unchanged");
    assert_eq!(site.export()[0]["pnx"]["display"]["lds01"][0], "Ours");
    site.write("in/v/01.mrk", &sent);
    assert_eq!(counts(&site, "run v --type delete_and_reload"), "2 unchanged, 2 skipped");
    is_ours(&site);
    load(&site, "v", &[deletion("a")]);
    assert_eq!(load(&site, "v", &[sent + &record("c", "")]), "2 added");
    is_ours(&site);
}

#[test]
fn the_same_bytes_are_taken_whole_once_the_protection_is_lifted() {
    let site = protected();
    pipe(&site, "v", "");
    let sent = [record("a", "500 $aNew|590 $aTheirs"), record("b", "")];
    assert_eq!(load(&site, "v", &sent), "1 added, 1 updated");
    has(&marc(&site), "Theirs");
}

#[test]
fn edits_come_after_protection_and_are_made_once() {
    let site = protected();
    use_rules(&site, "edits: [{prefix: 590$a, with: Note-}]");
    load(&site, "v", &[record("a", "500 $aNew|500 $aMore")]);
    load(&site, "v", &[record("a", "500 $aNew|500 $aYet more")]);
    has(&marc(&site), "$aNote-Ours");
}

#[test]
fn values_survive_a_failure_under_wrong_rules() {
    let site = protected();
    load(&site, "v", &[record("b", "591 $aHere")]);
    use_rules(&site, "fields: {display.lds01: 591$a}\nrequired: [display.lds01]");
    assert_eq!(counts(&site, "run v --type no_harvest"), "1 updated, 1 failed");
    use_rules(&site, "fields: {display.lds01: 590$a}");
    assert_eq!(counts(&site, "retry v"), "1 updated");
    assert_eq!(site.export()[0]["pnx"]["display"]["lds01"][0], "Ours");
}

#[test]
fn a_pipe_that_only_updates_creates_nothing() {
    let site = protected();
    pipe(&site, "v", "updates: {create: false}");
    assert_eq!(load(&site, "v", &[record("a", ""), record("b", "")]), "1 updated, 1 skipped");
    assert_eq!(outcomes(&site)[1], "b exception: not in the catalog, and the pipe only updates");
}

#[test]
fn a_bib_that_comes_twice_keeps_the_items_of_both() {
    let site = Site::new();
    pipe(&site, "v", ITEMS);
    let dated =
        |stamp: &str, items| record("a", items).replace("=245", &format!("=005  {stamp}\n=245"));
    put(&site, "v", &[dated("20240202000000.0", "876 $ai1$p1$xOpen")]);
    let later = [dated("20240101000000.0", "876 $ai2$p2"), record("a", "876 $ai1$p1$xShared$t2")];
    assert_eq!(load(&site, "v", &later), "1 added, 2 skipped");
    has(&marc(&site), "$ai1$p1$xOpen$t2|  $ai2$p2|");
    let stays = r#"a 1 success: 876 $x stays "Open", not "Shared""#;
    assert_eq!(outcomes(&site), ["a 1 success: a new item", "a 2 success: a new item", stays]);
    site.line("check").exits(0);
}

#[test]
fn one_bad_item_costs_only_that_item_and_is_warned_of() {
    let site = Site::new();
    pipe(&site, "v", ITEMS);
    load(&site, "v", &[record("a", "876 $ai1$p1|876 $ai2$p2")]);
    put(&site, "v", &[record("a", "876 $ai9$p1$t2|876 $ai2$p2$t2")]);
    site.line("run v").exits(0).says("an item was left out");
    has(&marc(&site), "$ai1$p1|  $ai2$p2$t2|");
}

#[test]
fn mistakes_name_their_line_and_a_fix() {
    let site = Site::new();
    for (settings, expected) in [
        ("duplicates: {match_on: ocn}", "v.yaml:3:24: unknown value \"ocn\""),
        ("duplicates: {match_on: []}", "`match_on` is empty"),
        ("duplicates: {action: skip}", "`match_on` is missing"),
        ("updates: {protect: 008/23}", "name a whole field or its subfields"),
        ("updates: {protect: {field: 590, unles: NA}}", "did you mean \"unless\""),
        ("updates: {items: {key: 876}}", "write one such as 876$p"),
        ("updates: {items: {key: 876$p, ids: 876$a}}", "as in $a$0"),
        ("updates: {items: {key: 876$p}, protect: 876}", "as in 876$x"),
        ("max_records_per_file: 0", "can't be 0"),
        ("partner_reports: in/v/", "would be harvested as records"),
        ("partner_reports: sftp://127.0.0.1/out", "write {method: sftp, server: HOST"),
        ("partner_reports: {method: ftp, server: 127.0.0.1}", "only the methods s3 and sftp"),
        ("partner_reports: {method: sftp, server: 127.0.0.1}", "needs `username`"),
        ("partner_reports: {method: s3, bucket: b, move_to: done}", "unknown key \"move_to\""),
    ] {
        pipe(&site, "v", settings);
        site.line("validate v").exits(2).says("pipes/v.yaml:3:").says(expected);
    }
}
