//! A used site whose catalog has gone is not taken for an empty one.

use std::fs;

use diesel::{Connection, PgConnection, connection::SimpleConnection};

use super::*;

fn refuses_everything(site: &Site) {
    for line in ["check", "backup copy.sqlite", "run north", "export", "status"] {
        site.line(line).exits(2).says("its catalog is missing or empty");
    }
    assert!(!site.path("copy.sqlite").exists());
}

#[test]
fn a_missing_or_emptied_catalog_is_refused_until_the_user_starts_afresh() {
    let site = loaded(3, "");
    remove(&site, "var/catalog.sqlite");
    refuses_everything(&site);
    assert!(!site.path("var/catalog.sqlite").exists());
    site.write("var/catalog.sqlite", "");
    refuses_everything(&site);
    fs::remove_dir_all(site.path("var/catalog.locks")).unwrap();
    assert_counts(&site.run("north"), &[("added", 3)]);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_dropped_schema_is_refused() {
    let site = Site::on_postgres();
    site.pipe("north", "");
    site.run("north");
    let settings = fs::read_to_string(site.path("bibpipe.yaml")).unwrap();
    let url = settings["database: ".len()..].trim();
    let schema = url.rsplit("%3D").next().unwrap();
    let empty = format!("DROP SCHEMA {schema} CASCADE; CREATE SCHEMA {schema}");
    PgConnection::establish(url).unwrap().batch_execute(&empty).unwrap();
    refuses_everything(&site);
}
