//! A catalog that a release stored opens, whole, in this version.
//!
//! Each folder of `tests/released` is a site as that release left it, with the catalog and what
//! `export` gave compressed beside it. They are never made again.

use std::{
    fs,
    io::Read,
    path::{Path, PathBuf},
};

use diesel::{connection::SimpleConnection, prelude::*, sql_types::Text};
use flate2::read::GzDecoder;

use super::{crashes::crash, scenario::query, *};

fn unpacked(path: &Path) -> Vec<u8> {
    let mut bytes = Vec::new();
    GzDecoder::new(fs::File::open(path).unwrap()).read_to_end(&mut bytes).unwrap();
    bytes
}

fn release(version: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/released").join(version)
}

pub fn lay_out_0_1_0(site: &Site) -> String {
    lay_out("0.1.0", site)
}

/// Gives what `export` gave then.
fn lay_out(version: &str, site: &Site) -> String {
    let release = release(version);
    site.write("var/catalog.sqlite", unpacked(&release.join("catalog.sqlite.gz")));
    for folder in ["pipes", "normalization-rules"] {
        for file in fs::read_dir(release.join(folder)).into_iter().flatten().map(Result::unwrap) {
            let name = format!("{folder}/{}", file.file_name().display());
            site.write(&name, fs::read(file.path()).unwrap());
        }
    }
    String::from_utf8(unpacked(&release.join("export.jsonl.gz"))).unwrap()
}

/// Puts the released SQLite catalog's rows into the released PostgreSQL tables.
pub fn copy_to_postgres(site: &Site) {
    let url = crate::support::empty_postgres();
    let mut postgres = PgConnection::establish(&url).unwrap();
    let versions = query(site, "SELECT version AS value FROM __diesel_schema_migrations");
    let folders = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("migrations/postgres"));
    let mut folders = Vec::from_iter(folders.unwrap().map(|folder| folder.unwrap().path()));
    folders.sort();
    for folder in &folders[..versions.len()] {
        postgres.batch_execute(&fs::read_to_string(folder.join("up.sql")).unwrap()).unwrap();
    }
    let applied = "CREATE TABLE __diesel_schema_migrations (version VARCHAR(50) PRIMARY KEY,
        run_on TIMESTAMP NOT NULL DEFAULT CURRENT_TIMESTAMP)";
    postgres.batch_execute(applied).unwrap();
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
fn the_catalog_of_0_2_0_opens_whole() {
    opens_with_its_history(|_| {});
}

#[test]
#[ignore = "needs PostgreSQL"]
fn the_catalog_of_0_2_0_opens_whole_on_postgres() {
    opens_with_its_history(copy_to_postgres);
}

/// It has holdings and authority records. Run 6 changed one record and deleted another, and run 7
/// stored a small change of rules as patches.
fn opens_with_its_history(choose_database: fn(&Site)) {
    let site = Site::new();
    let export = lay_out("0.2.0", &site);
    choose_database(&site);
    assert!(exported(&site) == export);
    site.line("check").exits(0).says("154 records");
    site.line("history gifts.5").exits(0).says("+ 245  10$aRevised atlas");
    site.line("failed gifts").exits(0).says("it has no id");

    site.line("undo 6 --yes").exits(0);
    let titles = |export: &[u8]| {
        let lines = serde_json::Deserializer::from_slice(export).into_iter::<Value>();
        Vec::from_iter(lines.map(Result::unwrap).map(|record| {
            let title = &record["pnx"]["display"]["title"];
            serde_json::json!([record["id"], record["dedup_id"], record["work_id"], title])
        }))
    };
    let earlier = unpacked(&release("0.2.0").join("export-before-run-6.jsonl.gz"));
    assert_eq!(titles(exported(&site).as_bytes()), titles(&earlier));

    // The stored dependencies lead from a changed authority record to its bibs.
    let heading = "=LDR  00000nz\\\\a2200000n\\\\4500\n=001  s1\n=008  860211n|\\anannaabn\n\
                   =150  \\\\$aWatercourses\n=450  \\\\$aStreams\n";
    site.write("in/names/2.mrk", heading);
    site.run("names");
    site.line("show gifts.1").exits(0).says("Watercourses").says("MAIN, stacks");
    site.line("check").exits(0).says("grouped as a rebuild");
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
