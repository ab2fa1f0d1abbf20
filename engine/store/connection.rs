//! Opens and migrates a catalog, and runs transactions on it.

use std::{fs, path::PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use diesel::{
    Connection as _, PgConnection, SqliteConnection,
    backend::Backend,
    connection::{AnsiTransactionManager as Transactions, SimpleConnection, TransactionManager},
    migration::MigrationSource,
};
use diesel_migrations::{EmbeddedMigrations, MigrationHarness, embed_migrations};

use super::{
    ConnectionLimit, CrashPoint, LockMode, LockName, Unpacker, WaitListener,
    connection_limit::Permit, locks::HeldLocks,
};

const SQLITE_MIGRATIONS: EmbeddedMigrations = embed_migrations!("migrations/sqlite");
const POSTGRES_MIGRATIONS: EmbeddedMigrations = embed_migrations!("migrations/postgres");

/// Where a catalog is. It has no `Debug`, as a URL may hold a password.
#[derive(Clone, PartialEq, Eq)]
pub enum Database {
    Sqlite(PathBuf),
    Postgres(String),
}

pub(super) enum Connection {
    Sqlite(SqliteConnection),
    Postgres(PgConnection),
}

pub struct Store {
    pub(super) connection: Connection,
    pub(super) database: Database,
    pub(super) locks: HeldLocks,
    pub(super) unpacker: Unpacker,
    pub(super) waits: WaitListener,
    transaction: Transaction,
    limit: ConnectionLimit,
    /// Last, so that the connection is closed first.
    _permit: Option<Permit>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Transaction {
    None,
    /// It reads, or it is the one that writes.
    Open,
    /// It writes rows that no other can, and has not had its turn for the rest.
    SideBySide,
}

/// One writer at a time is what makes the feed's positions become visible in order.
const TAKE_TURN: &str = "SELECT pg_advisory_xact_lock(hashtext(current_schema()), 0)";
const OTHER_WRITER: &str = "another writer of the catalog";

impl Store {
    /// Opens a catalog, creating it or bringing it up to date as needed.
    pub fn open(database: &Database) -> Result<Self> {
        Self::open_within(database, ConnectionLimit::default())
    }

    /// The limit counts on PostgreSQL only.
    pub fn open_within(database: &Database, limit: ConnectionLimit) -> Result<Self> {
        let mut store = Self::connect(database, limit)?;
        if store.lacks_migrations()? {
            tracing::debug!("creating or upgrading the catalog");
            store.lock_waiting(&LockName::Migration, LockMode::Exclusive, &|| Ok(()))?;
            match &mut store.connection {
                Connection::Sqlite(conn) => {
                    conn.batch_execute("PRAGMA journal_mode = WAL")?;
                    migrate(conn, SQLITE_MIGRATIONS)
                }
                Connection::Postgres(conn) => migrate(conn, POSTGRES_MIGRATIONS),
            }
            .map_err(|error| anyhow!("the catalog can't be set up: {error}"))?;
            store.unlock(&LockName::Migration)?;
        }
        Ok(store)
    }

    /// A second connection to the same catalog, for another thread.
    pub fn another(&self) -> Result<Self> {
        Ok(Self { waits: self.wait_listener(), ..Self::connect(&self.database, self.limit)? })
    }

    /// How many threads, each with `another` store, should share a run's work.
    pub fn threads(&self) -> usize {
        self.limit.threads
    }

    fn connect(database: &Database, limit: ConnectionLimit) -> Result<Self> {
        let (limit, _permit) = match database {
            Database::Sqlite(_) => (ConnectionLimit::default(), None),
            Database::Postgres(_) => (limit, Some(limit.permit()?)),
        };
        let connection = match database {
            Database::Sqlite(path) => Connection::Sqlite(
                sqlite(path).with_context(|| format!("{} can't be opened", path.display()))?,
            ),
            Database::Postgres(url) => Connection::Postgres(postgres(url)?),
        };
        Ok(Self {
            connection,
            database: database.clone(),
            locks: HeldLocks::default(),
            unpacker: Unpacker::default(),
            waits: WaitListener::default(),
            transaction: Transaction::None,
            limit,
            _permit,
        })
    }

    fn lacks_migrations(&mut self) -> Result<bool> {
        diesel::table! { __diesel_schema_migrations (version) { version -> Text } }
        use diesel::{QueryDsl, RunQueryDsl};

        fn versions<B: Backend>(source: impl MigrationSource<B>) -> Vec<String> {
            let migrations = source.migrations().unwrap_or_default();
            migrations.iter().map(|migration| migration.name().version().to_string()).collect()
        }

        let query = __diesel_schema_migrations::table.select(__diesel_schema_migrations::version);
        // A new database has no such table; any other fault shows when it is migrated.
        let applied: Vec<String> = db!(self, conn => query.load(conn)).unwrap_or_default();
        let known = versions::<diesel::sqlite::Sqlite>(SQLITE_MIGRATIONS);
        if applied.iter().any(|version| !known.contains(version)) {
            bail!("this catalog was written by a later bibpipe; upgrade bibpipe to open it");
        }
        Ok(applied.len() < known.len())
    }

    /// Does `work` wholly or not at all. Inside another transaction, it is part of that one.
    pub fn write<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        match (self.transaction, &self.connection) {
            (Transaction::Open, _) => return work(self),
            (Transaction::SideBySide, _) => {
                let waits = self.wait_listener();
                waits.during(OTHER_WRITER, || db!(self, conn => conn.batch_execute(TAKE_TURN)))?;
                self.transaction = Transaction::Open;
                return work(self);
            }
            (Transaction::None, Connection::Sqlite(_)) => {
                self.wait_listener().during(OTHER_WRITER, || self.begin("BEGIN IMMEDIATE"))?;
            }
            (Transaction::None, Connection::Postgres(_)) => {
                let begin = format!("BEGIN; {TAKE_TURN}");
                self.wait_listener().during(OTHER_WRITER, || self.begin(&begin))?;
            }
        }
        self.finish(work)
    }

    /// As `write`, but on PostgreSQL `work` runs beside other writers until it calls `write`. Up to
    /// there it must change only rows of a source whose lock it holds. The numbers that it needs are
    /// taken by `reserve`, and are lost there if it fails.
    pub fn write_side_by_side<N, T>(
        &mut self,
        reserve: impl FnOnce(&mut Self) -> Result<N>,
        work: impl FnOnce(&mut Self, N) -> Result<T>,
    ) -> Result<T> {
        if matches!(self.connection, Connection::Sqlite(_)) || self.transaction != Transaction::None
        {
            return self.write(|store| reserve(store).and_then(|numbers| work(store, numbers)));
        }
        let numbers = self.write(reserve)?;
        self.begin("BEGIN")?;
        self.transaction = Transaction::SideBySide;
        self.finish(|store| work(store, numbers))
    }

    /// Lets `work` see the catalog as it is now, whatever others write meanwhile.
    pub fn read<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let begin = match self.connection {
            Connection::Sqlite(_) => "BEGIN",
            Connection::Postgres(_) => "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY",
        };
        if self.transaction != Transaction::None {
            return work(self);
        }
        self.begin(begin)?;
        self.finish(work)
    }

    fn begin(&mut self, sql: &str) -> Result<()> {
        db!(self, conn => Transactions::begin_transaction_sql(conn, sql))?;
        self.transaction = Transaction::Open;
        Ok(())
    }

    /// Commits `work` in the transaction that has begun, or rolls it back.
    fn finish<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let result = work(self).and_then(|value| {
            db!(self, conn => Transactions::commit_transaction(conn))?;
            Ok(value)
        });
        self.transaction = Transaction::None;
        if result.is_err() {
            // SQLite has already rolled back after a full disk, and the first error says more.
            let _ = db!(self, conn => Transactions::rollback_transaction(conn));
        }
        result
    }
}

/// Each migration is a transaction of its own.
fn migrate<B: Backend>(
    conn: &mut impl MigrationHarness<B>,
    migrations: EmbeddedMigrations,
) -> diesel::migration::Result<()> {
    for migration in conn.pending_migrations(migrations)? {
        conn.run_migration(&migration)?;
        CrashPoint::Migrated.pass();
    }
    Ok(())
}

fn sqlite(path: &std::path::Path) -> Result<SqliteConnection> {
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder)?;
    }
    let mut conn = SqliteConnection::establish(path.to_str().context("its path is not UTF-8")?)?;
    // Rows of 1 to 3 KB waste much of a smaller page. Its size is set first, as the cache's is
    // computed from it. Every commit is synced, since files are deleted and senders are answered on
    // the strength of it.
    conn.batch_execute(
        "PRAGMA page_size = 16384; PRAGMA busy_timeout = 3600000;
         PRAGMA synchronous = FULL; PRAGMA cache_size = -65536;
         PRAGMA wal_autocheckpoint = 4096; PRAGMA journal_size_limit = 67108864",
    )?;
    Ok(conn)
}

fn postgres(url: &str) -> Result<PgConnection> {
    let mut conn = PgConnection::establish(url).map_err(|error| {
        let cause = error.to_string();
        // libpq quotes parts of a URL that it can't take apart, and they may be the password's.
        if url::Url::parse(url).is_err() && !url.contains("@/") || url.matches('@').count() > 1 || cause.contains("URI") || cause.contains("percent-encoded") {
            return anyhow!("the database URL is malformed; write special characters in a password as %40 (@), %2F (/), %25 (%)");
        }
        anyhow!("PostgreSQL can't be reached: {}", cause.split_whitespace().collect::<Vec<_>>().join(" "))
    })?;
    // Keepalives free a dead machine's locks within a minute or so. A run holds its locks through
    // slow harvests and waits for other writers, so the server's time limits must not end it.
    conn.batch_execute(
        "SET client_min_messages = error; SET jit = off; SET tcp_keepalives_idle = 30;
         SET tcp_keepalives_interval = 10; SET tcp_keepalives_count = 3;
         SELECT set_config('synchronous_commit', 'on', false)
         WHERE current_setting('synchronous_commit') = 'off';
         SELECT set_config(name, '0', false) FROM pg_settings WHERE name IN (
             'idle_session_timeout', 'idle_in_transaction_session_timeout',
             'lock_timeout', 'statement_timeout', 'transaction_timeout')",
    )?;
    Ok(conn)
}
