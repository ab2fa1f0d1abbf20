//! `no_harvest`, `delete_and_reload` and `delete_source`.

use super::*;

#[test]
fn no_harvest_updates_just_the_records_that_a_rule_affects() {
    let site = Site::new();
    site.pipe("north", "");
    site.write(
        "in/north/1.mrk",
        books(0..5) + &book("gift", "Given", "=590  \\\\$aA gift.\n") + &books(9..10),
    );
    site.run("north");
    site.write("in/north/2.mrk", deleted("9"));
    site.run("north");
    std::fs::remove_dir_all(site.path("in")).unwrap();
    site.write(
        "normalization-rules/local.yaml",
        "extends: marc21\nfields:\n  display.lds01: 590$a",
    );
    site.write(
        "pipes/north.yaml",
        "harvest: {method: copy, directory: in/north}\nnormalization: local",
    );
    assert_eq!(source_status(&site)["older_rules"], 6);

    assert_counts(
        &counts(&site, "run north --type no_harvest"),
        &[("updated", 1), ("unchanged", 5)],
    );
    assert_eq!(site.export()[5]["pnx"]["display"]["lds01"][0], "A gift.");
    assert_eq!(source_status(&site)["older_rules"], 0);
    site.line("check").exits(0);
}

#[test]
fn a_reload_of_the_same_data_changes_nothing_and_keeps_every_id() {
    let site = loaded(6, "");
    site.pipe("south", "");
    site.write("in/south/1.mrk", books(3..9));
    site.run("south");
    let before = exported(&site);
    assert_counts(&counts(&site, "run north --type delete_and_reload"), &[("unchanged", 6)]);
    remove(&site, "in/north/1.mrk");
    site.line("run north --type delete_and_reload").exits(0).says("offers nothing");
    assert_eq!(exported(&site), before);
}

#[test]
fn delete_source_asks_first_and_works_without_the_yaml() {
    let site = loaded(3, "");
    site.write("in/north/2.mrk", books(3..4) + &nameless(0..1));
    site.run("north");
    site.write("in/north/3.mrk", books(4..5));
    site.line("run north --last-stage harvest").exits(0);
    site.pipe("south", "");
    site.write("in/south/1.mrk", books(0..1));
    site.run("south");

    remove(&site, "pipes/north.yaml");
    site.line("run north --type delete_source").exits(2).says("--yes");
    assert_counts(&counts(&site, "run north --type delete_source --yes"), &[("swept", 4)]);
    assert_eq!(ids(&site), ["south.0"]);
    assert!(site.export()[0]["dedup_id"].is_null());
    site.line("check").exits(0).says("grouped as a rebuild");

    site.pipe("north", "");
    let status = source_status(&site);
    assert!(status["harvested"] == 0 && status["awaiting_ingest"]["files"] == 0, "{status}");
    assert_counts(&site.run("north"), &[("added", 5), ("failed", 1)]);
}

#[test]
fn a_stored_record_keeps_to_the_settings_of_the_pipe_that_brought_it() {
    let site = loaded(2, "");
    site.pipe("staff", "source: north\nsuppress_when: {LDR/06: a}");
    site.write("in/staff/1.mrk", books(2..3));
    assert_counts(&site.run("staff"), &[("suppressed", 1)]);
    for pipe in ["north", "staff"] {
        assert_counts(
            &counts(&site, &format!("run {pipe} --type no_harvest")),
            &[("unchanged", 3)],
        );
    }
}
