//! `check`, `backup`, and catalogs on both databases.

use diesel::{Connection, SqliteConnection, connection::SimpleConnection};

use super::*;
use crate::support::empty_postgres;

fn tamper(site: &Site, sql: &str) {
    let path = site.path("var/catalog.sqlite");
    SqliteConnection::establish(path.to_str().unwrap()).unwrap().batch_execute(sql).unwrap();
}

#[test]
fn check_finds_each_kind_of_fault() {
    let faults = [
        ("DELETE FROM record_sources WHERE key = 1", "north.0: its source record is missing"),
        (
            "UPDATE record_results SET pnx = (SELECT pnx FROM record_results WHERE key = 2)",
            "north.0: its PNX doesn't match its checksum",
        ),
        ("UPDATE record_counts SET total = 9", "totals"),
        ("DELETE FROM match_vectors WHERE key = 1", "match vector"),
    ];
    for (sql, message) in faults {
        let site = loaded(3, "");
        tamper(&site, sql);
        site.line("check").exits(1).says(message);
    }
}

#[test]
fn a_catalog_from_a_later_version_is_left_alone() {
    let site = loaded(1, "");
    tamper(&site, "INSERT INTO __diesel_schema_migrations (version) VALUES ('9999')");
    site.line("run north").exits(1).says("written by a later bibpipe");
}

fn backs_up_and_restores(site: &Site) -> String {
    site.pipe("north", "");
    site.write("in/north/1.mrk", books(0..120) + &book("twin", &title(0), "") + &nameless(0..1));
    site.run("north");
    let before = exported(site);
    site.line("backup copy.sqlite").exits(0);
    site.line("backup copy.sqlite").exits(2).says("exists already");
    site.write("bibpipe.yaml", "database: copy.sqlite");
    assert_whole(site, &before);
    before
}

fn assert_whole(site: &Site, export: &str) {
    assert_eq!(exported(site), export);
    assert_eq!(source_status(site)["failed"], 1);
    assert_counts(&site.run("north"), &[]);
    site.line("check").exits(0);
}

#[test]
fn a_backup_is_a_whole_catalog() {
    backs_up_and_restores(&Site::new());
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_catalog_crosses_between_the_databases_whole() {
    let site = Site::on_postgres();
    let export = backs_up_and_restores(&site);
    assert_eq!(export, backs_up_and_restores(&Site::new()));
    let url = empty_postgres();
    site.bibpipe(&["move-catalog", &url]).exits(0);
    site.bibpipe(&["move-catalog", &url]).exits(1).says("holds a catalog already");
    site.write("bibpipe.yaml", format!("database: {url}"));
    assert_whole(&site, &export);
}

#[test]
fn a_database_password_is_never_shown() {
    let site = Site::new();
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    std::thread::spawn(move || listener.incoming().for_each(drop));
    for password in ["hush", "hush%zz"] {
        site.write(
            "bibpipe.yaml",
            format!("database: postgres://me:{password}@127.0.0.1:{port}/x"),
        );
        let output = site.line("status").exits(1);
        assert!(!output.stderr.contains("hush"), "{output:?}");
    }
}

/// Small changes are stored as patches, and a large one in the place of them all.
fn any_series_of_rules_ends_as_a_first_load(site: &Site) {
    let mut random = fastrand::Rng::with_seed(1);
    let rules = ["'001'", "245$a", "{value: é}", "", "[display.title, sort.title, LDR, '008']"];
    let fields = ["display.lds01", "display.creator", "search.title", "dedup.edition"];
    let load = |site: &Site| {
        site.pipe_with_set("north", "local", "");
        site.write("in/north/1.mrk", books(0..4));
        site.run("north");
    };
    site.write("normalization-rules/local.yaml", "extends: marc21");
    load(site);
    for _ in 0..6 {
        let (field, rule) = (random.choice(fields).unwrap(), random.choice(rules).unwrap());
        let set = format!("extends: marc21\nfields:\n  {field}: {rule}");
        let fresh = Site::new();
        for site in [site, &fresh] {
            site.write("normalization-rules/local.yaml", &set);
        }
        load(&fresh);
        site.line("run north --type no_harvest").exits(0);
        assert_eq!(exported(site), exported(&fresh), "{set}");
    }
    site.line("check").exits(0);
}

#[test]
fn renormalizing_again_and_again_leaves_what_a_first_load_would() {
    any_series_of_rules_ends_as_a_first_load(&Site::new());
}

#[test]
#[ignore = "needs PostgreSQL"]
fn renormalizing_again_and_again_leaves_what_a_first_load_would_on_postgres() {
    any_series_of_rules_ends_as_a_first_load(&Site::on_postgres());
}

#[test]
fn no_harvest_goes_through_the_records_as_they_are_stored() {
    let site = Site::new();
    site.pipe("north", "");
    site.write("in/north/1.mrk", books(7..9) + &books(2..4));
    site.run("north");
    site.line("run north --type no_harvest").exits(0);
    let rows = site.line("report 2 --records --json").exits(0).json_lines();
    assert_eq!(Vec::from_iter(rows.iter().map(|row| &row["record"])), ["7", "8", "2", "3"]);
}
