//! A catalog that a release stored opens, whole, in this version.
//!
//! Each folder of `tests/released` is a site as that release left it, with the catalog and what
//! `export` gave compressed beside it. They are never made again.

use std::{fs, io::Read, path::Path};

use diesel::{connection::SimpleConnection, prelude::*, sql_types::Text};
use flate2::read::GzDecoder;

use super::{crashes::crash, scenario::query, *};

fn unpacked(path: &Path) -> Vec<u8> {
    let mut bytes = Vec::new();
    GzDecoder::new(fs::File::open(path).unwrap()).read_to_end(&mut bytes).unwrap();
    bytes
}

/// Gives what `export` gave then.
pub fn lay_out_0_1_0(site: &Site) -> String {
    let release = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/released/0.1.0");
    site.write("var/catalog.sqlite", unpacked(&release.join("catalog.sqlite.gz")));
    for pipe in fs::read_dir(release.join("pipes")).unwrap().map(Result::unwrap) {
        site.write(
            &format!("pipes/{}", pipe.file_name().display()),
            fs::read(pipe.path()).unwrap(),
        );
    }
    String::from_utf8(unpacked(&release.join("export.jsonl.gz"))).unwrap()
}

/// Puts the released SQLite catalog's rows into the released PostgreSQL tables.
pub fn copy_to_postgres(site: &Site) {
    let url = crate::support::empty_postgres();
    let mut postgres = PgConnection::establish(&url).unwrap();
    let tables = concat!(
        include_str!("../../migrations/postgres/0001_catalog/up.sql"),
        include_str!("../../migrations/postgres/0002_groups/up.sql"),
        "CREATE TABLE __diesel_schema_migrations (version VARCHAR(50) PRIMARY KEY,
            run_on TIMESTAMP NOT NULL DEFAULT CURRENT_TIMESTAMP)"
    );
    postgres.batch_execute(tables).unwrap();
    for table in query(site, "SELECT name AS value FROM sqlite_schema WHERE type = 'table'") {
        let value = r#"'iif(typeof("' || name || '") = ''blob'', ''\x'' || hex("' || name || '"), "' || name || '")'"#;
        let pairs = format!(
            "SELECT quote(name) || ', ' || {value} AS value FROM pragma_table_info('{table}')"
        );
        let pairs = query(site, &pairs).join(", ");
        let rows = query(
            site,
            &format!("SELECT json_group_array(json_object({pairs})) AS value FROM {table}"),
        );
        let insert = format!(
            "INSERT INTO {table} SELECT * FROM json_populate_recordset(NULL::{table}, $1::json)"
        );
        diesel::sql_query(insert).bind::<Text, _>(&rows[0]).execute(&mut postgres).unwrap();
    }
    site.write("bibpipe.yaml", format!("database: {url}\n"));
}

#[test]
fn the_catalog_of_0_1_0_opens_whole() {
    opens_whole(|_| {});
}

#[test]
#[ignore = "needs PostgreSQL"]
fn the_catalog_of_0_1_0_opens_whole_on_postgres() {
    opens_whole(copy_to_postgres);
}

fn opens_whole(choose_database: fn(&Site)) {
    let site = Site::new();
    let export = lay_out_0_1_0(&site);
    choose_database(&site);
    crash(&site, "status", "migrated:1", None);
    assert!(exported(&site) == export);
    site.line("undo 1 --yes").exits(2).says("an earlier release");
    site.line("history gifts.1").exits(0).says("Version 1");
    let status = source_status(&site);
    for (name, count) in [("live", 118), ("suppressed", 1), ("deleted", 1), ("failed", 1)] {
        assert_eq!(status[name], count, "{name}");
    }
    assert_eq!(site.line("runs --json").exits(0).json_lines().len(), 4);
    site.line("report 1").exits(0).says("120 read");
    site.line("failed gifts").exits(0).says("it has no id");
    site.line("show gifts.0").exits(0).says("As delivered");

    site.line("review").exits(0).says("run a pipe first");

    let before = ids(&site);
    site.line("run --all --type no_harvest").exits(0);
    site.line("check").exits(0).says("grouped as a rebuild");
    assert_eq!(ids(&site), before);
}

#[test]
fn the_catalog_of_0_1_0_regroups_in_its_next_run_and_keeps_its_ids() {
    let site = Site::new();
    lay_out_0_1_0(&site);
    let groups = || {
        let ids = |record: &Value| ["id", "dedup_id", "work_id"].map(|key| record[key].clone());
        Vec::from_iter(site.export().iter().map(ids))
    };
    let before = groups();
    let explain = || site.line("explain north.101 south.b2001").exits(0).says("Merged as");
    explain().says("have changed since");

    site.pipe("gifts", "");
    assert_eq!(site.run("gifts")["read"], 0);
    assert!(!explain().stdout.contains("have changed since"));
    site.line("check").exits(0).says("grouped as a rebuild");
    assert_eq!(groups(), before);
}

#[test]
fn the_catalog_of_0_1_0_gets_its_review_queue_from_its_next_run() {
    let site = Site::new();
    lay_out_0_1_0(&site);
    // At this threshold, duplicates that agree in everything are still in doubt.
    let profile = "extends: default\ndedup: {threshold: 90}";
    site.write("normalization-rules/matching/default.yaml", profile);
    let total = || site.line("review --json").exits(0).json()["total"].as_u64().unwrap();
    assert_eq!(total(), 0);
    site.line("run gifts --type dedup_frbr").exits(0);
    assert!(total() > 0);
}
