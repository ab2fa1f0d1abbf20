//! Empty catalogs for tests, on either database.

use diesel::{Connection, PgConnection, connection::SimpleConnection};

use super::{Database, Store};

/// The store lasts as long as the folder.
pub fn sqlite() -> (Store, tempfile::TempDir) {
    let folder = tempfile::tempdir().unwrap();
    (Store::open(&Database::Sqlite(folder.path().join("catalog.sqlite"))).unwrap(), folder)
}

/// A schema of its own on the server that `BIBPIPE_TEST_POSTGRES` names.
pub fn postgres() -> Store {
    let url = std::env::var("BIBPIPE_TEST_POSTGRES")
        .expect("BIBPIPE_TEST_POSTGRES must be a postgres:// URL");
    let schema = format!("test_{}", fastrand::u64(..));
    PgConnection::establish(&url)
        .unwrap()
        .batch_execute(&format!("CREATE SCHEMA {schema}"))
        .unwrap();
    Store::open(&Database::Postgres(format!("{url}?options=-csearch_path%3D{schema}"))).unwrap()
}
