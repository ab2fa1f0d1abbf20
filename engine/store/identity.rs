//! Tells a database from a copy of it.

use anyhow::Result;
use diesel::{RunQueryDsl, dsl::sql, sql_types::Text};

use super::{Connection, Store};

impl Store {
    /// The same on every machine that shares a PostgreSQL catalog. A SQLite catalog has none.
    pub fn shared_identity(&mut self) -> Result<Option<String>> {
        let Connection::Postgres(conn) = &mut self.connection else { return Ok(None) };
        let identity = sql::<Text>(
            "concat_ws(' ', (pg_control_system()).system_identifier, current_database(), current_schema())",
        );
        Ok(Some(diesel::select(identity).get_result(conn)?))
    }
}
