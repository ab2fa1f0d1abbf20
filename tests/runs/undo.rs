//! History, undo, and the ids that come back.

use super::{crashes::crash, *};

pub fn brief(id: usize) -> String {
    format!("=LDR  00000nam\\a2200000\\a\\4500\n=001  {id}\n=245  00$aBrief.\n\n")
}

/// Two sources that share their first books, so that there are groups as well as works.
fn two_sources(site: Site) -> Site {
    for (pipe, count) in [("north", 12), ("south", 8)] {
        site.pipe(pipe, "");
        site.write(&format!("in/{pipe}/1.mrk"), books(0..count));
        site.run(pipe);
    }
    site
}

fn a_bad_delivery_is_taken_back(site: Site) {
    let site = two_sources(site);
    let good = exported(&site);
    let harm = (0..3).map(brief).chain((3..10).map(|id| deleted(&id.to_string())));
    site.write("in/north/2.mrk", String::from_iter(harm) + &books(20..22) + &nameless(0..1));
    site.run("north");
    let bad = exported(&site);

    let expected = [("updated", 3), ("added", 7), ("deleted", 2)];
    site.line("undo 3").exits(2).says("--yes");
    assert_counts(&counts(&site, "undo 3 --dry-run"), &expected);
    assert!(exported(&site) == bad);
    let undo = site.line("undo 3 --yes --json").exits(0).json();
    assert_counts(&undo["counts"], &expected);
    assert_eq!((&undo["type"], &undo["undoes"]), (&"undo".into(), &3.into()));
    assert_eq!(exported(&site), good);
    assert_eq!(source_status(&site)["failed"], 0);
    site.line("check").exits(0).says("grouped as a rebuild");
    site.line("undo 3 --yes").exits(2).says("undone already").says("bibpipe undo 4");

    site.line("undo 4 --yes").exits(0);
    assert_eq!(exported(&site), bad);
    site.line("undo 3 --yes").exits(0);
    assert_eq!(exported(&site), good);
    assert_counts(&site.run("north"), &[]);
    site.line("run north --type delete_and_reload").exits(0);
    assert_eq!(exported(&site), good);
    site.write("in/north/2.mrk", books(20..21));
    assert_counts(&site.run("north"), &[("added", 1)]);
}

#[test]
fn an_undo_restores_the_export_with_its_ids_and_can_be_undone() {
    a_bad_delivery_is_taken_back(Site::new());
}

#[test]
#[ignore = "needs PostgreSQL"]
fn an_undo_restores_the_export_on_postgres() {
    a_bad_delivery_is_taken_back(Site::on_postgres());
}

#[test]
fn a_deleted_source_comes_back_with_its_ledger() {
    let site = two_sources(Site::new());
    let good = exported(&site);
    site.line("run north --type delete_source --yes").exits(0);
    let pipe = std::fs::read(site.path("pipes/north.yaml")).unwrap();
    remove(&site, "pipes/north.yaml");
    site.line("undo 3 --yes").exits(2).says("put its pipe's file back");
    site.write("pipes/north.yaml", pipe);
    assert_counts(&counts(&site, "undo 3 --yes"), &[("added", 12)]);
    assert_eq!(exported(&site), good);
    assert_counts(&site.run("north"), &[]);
}

#[test]
fn records_that_are_delivered_again_get_their_ids_back() {
    let site = two_sources(Site::new());
    let good = exported(&site);
    let (group, work) = (site.export()[0]["dedup_id"].clone(), site.export()[0]["work_id"].clone());
    let show = |id: &Value| site.line(&format!("show {}", id.as_str().unwrap())).exits(0);
    site.line("run north --type delete_source --yes").exits(0);
    show(&group).says("no longer in use").says("south.0");
    site.line("run south --type delete_source --yes").exits(0);
    show(&work).says("north.0: removed");
    site.line("run north south --last-stage persistence").exits(0);
    site.line("run north --type dedup_frbr").exits(0);
    assert_eq!(exported(&site), good);
}

#[test]
fn an_undo_uses_todays_rules_and_leaves_later_changes_alone() {
    let site = loaded(3, "");
    site.write("in/north/2.mrk", brief(0) + &brief(1));
    site.run("north");
    site.write("in/north/3.mrk", book("1", "Later title", ""));
    site.run("north");
    site.write("normalization-rules/local.yaml", "extends: marc21\nfields: {display.lds01: 300$c}");
    let pipe = std::fs::read_to_string(site.path("pipes/north.yaml")).unwrap();
    site.write("pipes/north.yaml", pipe.replace("marc21", "local"));
    site.line("undo 2 --yes").exits(0).says("1 updated, 1 skipped").says("changed it: 1 (run 3)");
    site.line("show north.0").says(&title(0)).says("lds01");
    site.line("show north.1").says("Later title");
    site.line("report 4 --records").says("a later run changed it");
}

#[test]
fn what_cannot_be_undone_says_why() {
    let site = loaded(9, "").with_batches_of(2);
    site.line("run north --type no_harvest").exits(0);
    site.line("undo 2 --yes").exits(2).says("put the old rules back");
    site.run("north");
    site.line("undo 3 --yes").exits(2).says("it stored nothing");
    site.line("run north --type undo").exits(2).says("bibpipe undo");
    site.write("in/north/2.mrk", String::from_iter((0..9).map(brief)));
    crash(&site, "run north", "batch_stored:1", None);
    site.line("undo 4 --yes").exits(2).says("bibpipe resume 4");
    site.run("north");
    site.write("bibpipe.yaml", "keep_history_days: 0");
    crash(&site, "run north", "history_pruned:4", None);
    site.line("undo 4 --yes").exits(2).says("keep_history_days");
    site.run("north");
    assert_eq!(site.line("history north.8 --json").exits(0).json_lines().len(), 1);
}

#[test]
fn history_lists_versions_and_their_changes_until_it_is_purged() {
    let site = loaded(2, "");
    for (name, text) in
        [("2.mrk", book("1", "New title", "=500  \\\\$aA note.\n")), ("3.mrk", deleted("1"))]
    {
        site.write(&format!("in/north/{name}"), text);
        site.run("north");
    }
    let versions = site.line("history north.1 --json").exits(0).json_lines();
    let told = versions.iter().map(|it| format!("{} {} {}", it["run"], it["file"], it["state"]));
    assert_eq!(
        Vec::from_iter(told),
        [r#"1 "1.mrk" "live""#, r#"2 "2.mrk" "live""#, r#"3 "3.mrk" "deleted""#]
    );
    let fields = versions[1]["changes"].as_array().unwrap().iter().map(|change| &change["field"]);
    assert_eq!(Vec::from_iter(fields), ["100", "245", "500"]);
    site.line("history north.1 --diff 2 1").exits(0).says("- 245  10$aNew title.");
    site.line("history north.1 --diff 1 9").exits(2).says("choose from 1 to 3");

    site.line("history north.1 --purge").exits(2).says("--yes");
    assert!(!site.line("history north.1 --purge --yes").exits(0).stdout.contains("title"));
    assert!(!site.line("show north.1").exits(0).stdout.contains("New title"));
    site.line("undo 3 --yes").exits(0).says("its history was purged");
    site.write("in/north/4.mrk", book("1", "New title", "=500  \\\\$aA note.\n") + "\n");
    assert_counts(&site.run("north"), &[("added", 1)]);
    site.line("check").exits(0);
}

#[test]
fn a_report_and_a_dry_run_give_the_fields_that_change() {
    let site = loaded(3, "");
    site.write("in/north/2.mrk", brief(0) + &brief(1));
    site.line("run north --dry-run").exits(0).says("display.creator").says("would be: nothing");
    let tried = site.line("run north --dry-run --json").exits(0).json();
    site.run("north");
    let fields = site.line("report 2 --json").exits(0).json()["fields"].take();
    assert_eq!(fields, tried["fields"]);
    assert_eq!([&fields["display.creator"]["lost"], &fields["display.title"]["altered"]], [2, 2]);
    assert_eq!(fields["display.title"]["examples"][0]["after"][0], "Brief");
}
