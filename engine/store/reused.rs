//! Lets SQLite keep an insert or an update prepared. Diesel would write and parse its text for each use.

use std::marker::PhantomData;

use diesel::{
    QueryResult, SqliteConnection,
    query_builder::{AstPass, QueryFragment, QueryId},
    query_dsl::methods::ExecuteDsl,
    sql_types::BigInt,
    sqlite::Sqlite,
};

struct Reused<Id, Query>(PhantomData<Id>, Query);

impl<Id: 'static, Query> QueryId for Reused<Id, Query> {
    type QueryId = Id;
    const HAS_STATIC_QUERY_ID: bool = true;
}

impl<Id, Query: QueryFragment<Sqlite>> QueryFragment<Sqlite> for Reused<Id, Query> {
    fn walk_ast<'b>(&'b self, out: AstPass<'_, 'b, Sqlite>) -> QueryResult<()> {
        self.1.walk_ast(out)
    }
}

/// `UPDATE table SET changes WHERE key = key`. Diesel's own refuses to be kept prepared.
pub(super) struct Update<Changes> {
    pub table: &'static str,
    pub changes: Changes,
    pub key: i64,
}

impl<Changes: QueryFragment<Sqlite>> QueryFragment<Sqlite> for Update<Changes> {
    fn walk_ast<'b>(&'b self, mut out: AstPass<'_, 'b, Sqlite>) -> QueryResult<()> {
        out.push_sql("UPDATE ");
        out.push_identifier(self.table)?;
        out.push_sql(" SET ");
        self.changes.walk_ast(out.reborrow())?;
        out.push_sql(" WHERE key = ");
        out.push_bind_param::<BigInt, _>(&self.key)
    }
}

/// All the queries that are run under one `Id` must have the same text.
pub(super) fn execute<Id: 'static>(
    query: impl QueryFragment<Sqlite>,
    conn: &mut SqliteConnection,
) -> QueryResult<()> {
    ExecuteDsl::execute(Reused(PhantomData::<Id>, query), conn).map(drop)
}
