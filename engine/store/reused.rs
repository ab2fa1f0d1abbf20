//! Lets SQLite keep an insert prepared. Diesel would write and parse its text for each use.

use std::marker::PhantomData;

use diesel::{
    QueryResult, SqliteConnection,
    query_builder::{AstPass, QueryFragment, QueryId},
    query_dsl::methods::ExecuteDsl,
    sqlite::Sqlite,
};

struct Reused<Id, Query>(PhantomData<Id>, Query, &'static str);

impl<Id: 'static, Query> QueryId for Reused<Id, Query> {
    type QueryId = Id;
    const HAS_STATIC_QUERY_ID: bool = true;
}

impl<Id, Query: QueryFragment<Sqlite>> QueryFragment<Sqlite> for Reused<Id, Query> {
    fn walk_ast<'b>(&'b self, mut out: AstPass<'_, 'b, Sqlite>) -> QueryResult<()> {
        self.1.walk_ast(out.reborrow())?;
        out.push_sql(self.2);
        Ok(())
    }
}

/// Runs `query` with `ending` after it. All that are run under one `Id` must have the same text.
pub(super) fn execute<Id: 'static>(
    query: impl QueryFragment<Sqlite>,
    ending: &'static str,
    conn: &mut SqliteConnection,
) -> QueryResult<()> {
    ExecuteDsl::execute(Reused(PhantomData::<Id>, query, ending), conn).map(drop)
}
