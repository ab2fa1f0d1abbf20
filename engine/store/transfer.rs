//! Copies a whole catalog: to a backup file, or from one database to the other.
//!
//! The tables are read from the SQLite side's own schema, so a new one can't be forgotten. Rows
//! cross as JSON, with bytes in PostgreSQL's hex form.

use std::{collections::BTreeMap, path::Path};

use anyhow::{Context, Result, bail, ensure};
use diesel::{
    Connection as _,
    connection::{DefaultLoadingMode, SimpleConnection},
    prelude::*,
    sql_query,
    sql_types::{Bool, Text},
};

use super::{Connection, Counter, Database, Store};

const BATCH_BYTES: usize = 8 << 20;

#[derive(QueryableByName)]
struct Column {
    #[diesel(sql_type = Text)]
    owner: String,
    #[diesel(sql_type = Text)]
    name: String,
    #[diesel(sql_type = Bool)]
    is_bytes: bool,
}

#[derive(QueryableByName)]
struct Line {
    #[diesel(sql_type = Text)]
    line: String,
}

fn tables(conn: &mut SqliteConnection) -> Result<BTreeMap<String, Vec<Column>>> {
    let columns = sql_query(
        "SELECT t.name AS owner, c.name AS name, c.type = 'BLOB' AS is_bytes
         FROM sqlite_schema t, pragma_table_info(t.name) c
         WHERE t.type = 'table' AND t.name NOT GLOB '__*' AND t.name NOT GLOB 'sqlite_*'
         ORDER BY c.cid",
    );
    let mut tables: BTreeMap<String, Vec<Column>> = BTreeMap::new();
    for column in columns.load::<Column>(conn)? {
        tables.entry(column.owner.clone()).or_default().push(column);
    }
    Ok(tables)
}

fn listed(columns: &[Column], each: impl Fn(&str, bool) -> String) -> String {
    Vec::from_iter(columns.iter().map(|column| each(&column.name, column.is_bytes))).join(", ")
}

fn to_postgres(from: &mut SqliteConnection, to: &mut PgConnection) -> Result<()> {
    for (table, columns) in tables(from)? {
        to.batch_execute(&format!("DELETE FROM {table}"))?;
        let pairs = listed(&columns, |name, is_bytes| match is_bytes {
            true => format!(r#"'{name}', iif("{name}" IS NULL, NULL, '\x' || hex("{name}"))"#),
            false => format!(r#"'{name}', "{name}""#),
        });
        let insert = format!(
            "INSERT INTO {table} SELECT * FROM json_populate_recordset(NULL::{table}, $1::json)"
        );
        let mut lines = sql_query(format!("SELECT json_object({pairs}) AS line FROM {table}"))
            .load_iter::<Line, DefaultLoadingMode>(from)?
            .peekable();
        while lines.peek().is_some() {
            let (mut batch, mut bytes) = (Vec::new(), 0);
            while let Some(row) = lines.next_if(|_| bytes < BATCH_BYTES) {
                bytes += batch.push_mut(row?.line).len();
            }
            sql_query(&insert).bind::<Text, _>(format!("[{}]", batch.join(","))).execute(to)?;
        }
    }
    Ok(to.batch_execute("ANALYZE")?)
}

fn to_sqlite(from: &mut PgConnection, to: &mut SqliteConnection) -> Result<()> {
    for (table, columns) in tables(to)? {
        to.batch_execute(&format!("DELETE FROM {table}"))?;
        let values = listed(&columns, |name, is_bytes| match is_bytes {
            true => format!("unhex(substr(value ->> '{name}', 3))"),
            false => format!("value ->> '{name}'"),
        });
        let insert = format!("INSERT INTO {table} SELECT {values} FROM json_each(?)");
        from.batch_execute(&format!(
            "SET LOCAL bytea_output = hex; DECLARE lines CURSOR FOR SELECT row_to_json(t)::text AS line FROM {table} t"
        ))?;
        loop {
            let batch = Vec::from_iter(
                sql_query("FETCH 200 FROM lines")
                    .load::<Line>(from)?
                    .into_iter()
                    .map(|row| row.line),
            );
            if batch.is_empty() {
                break;
            }
            sql_query(&insert).bind::<Text, _>(format!("[{}]", batch.join(","))).execute(to)?;
        }
        from.batch_execute("CLOSE lines")?;
    }
    Ok(())
}

impl Store {
    /// Writes the catalog as it is at one moment into a new SQLite file. Sessions are left out, so
    /// that restoring it revives none that have ended.
    pub fn back_up(&mut self, file: &Path) -> Result<()> {
        self.copy_to_file(file)?;
        Self::open(&Database::Sqlite(file.into()))?.end_all_sessions()
    }

    fn copy_to_file(&mut self, file: &Path) -> Result<()> {
        match &mut self.connection {
            Connection::Sqlite(conn) => {
                let name = file.to_str().context("the file's path is not UTF-8")?;
                sql_query("VACUUM INTO ?").bind::<Text, _>(name).execute(conn)?;
                // So that the copy, put in the catalog's place, lets readers work beside a run.
                Ok(SqliteConnection::establish(name)?.batch_execute("PRAGMA journal_mode = WAL")?)
            }
            Connection::Postgres(_) => {
                self.copy_into(&mut Self::open(&Database::Sqlite(file.into()))?)
            }
        }
    }

    /// Replaces a catalog that has no runs, on the other kind of database, wholly or not at all.
    pub fn copy_into(&mut self, other: &mut Self) -> Result<()> {
        self.read(|from| {
            other.write(|to| {
                ensure!(to.counter(Counter::Run)? == 0, "the other database holds a catalog already");
                match (&mut from.connection, &mut to.connection) {
                    (Connection::Sqlite(from), Connection::Postgres(to)) => to_postgres(from, to),
                    (Connection::Postgres(from), Connection::Sqlite(to)) => to_sqlite(from, to),
                    _ => bail!("a catalog moves between SQLite and PostgreSQL, and these two are of one kind; change `database` only after the move"),
                }
            })
        })
    }

    /// What the database itself finds wrong with its file. PostgreSQL has no such check built in.
    pub fn file_faults(&mut self) -> Result<Vec<String>> {
        let Connection::Sqlite(conn) = &mut self.connection else { return Ok(Vec::new()) };
        let lines = sql_query("SELECT integrity_check AS line FROM pragma_integrity_check")
            .load::<Line>(conn)?;
        Ok(lines.into_iter().map(|row| row.line).filter(|line| line != "ok").collect())
    }
}
