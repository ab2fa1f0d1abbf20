//! The catalog's database. All SQL is here, written once for SQLite and PostgreSQL.
//!
//! A [`Store`] is one connection; each thread opens its own. Changes are made inside
//! [`Store::write`], which lets one writer in at a time, or [`Store::write_side_by_side`].

/// Runs one diesel expression on whichever database the store has.
macro_rules! db {
    ($store:expr, $conn:ident => $query:expr) => {
        match &mut $store.connection {
            $crate::store::Connection::Sqlite($conn) => $query,
            $crate::store::Connection::Postgres($conn) => $query,
        }
    };
}

/// Inserts new rows in the quickest way that each database has. The row type needs
/// `treat_none_as_default_value = false`.
macro_rules! insert_all {
    ($store:expr, $table:expr, $rows:expr) => {
        match &mut $store.connection {
            _ if $rows.is_empty() => Ok(()),
            $crate::store::Connection::Sqlite(conn) => {
                struct ThisInsert;
                $rows.iter().try_for_each(|row| {
                    let insert = diesel::insert_into($table).values(row);
                    $crate::store::reused::execute::<ThisInsert>(insert, conn)
                })
            }
            $crate::store::Connection::Postgres(conn) => {
                let copy = diesel::copy_from($table).from_insertable(&$rows[..]);
                diesel::prelude::ExecuteCopyFromDsl::execute(copy, conn).map(drop)
            }
        }
    };
}

#[macro_use]
mod key_lists;

mod alerts;
mod audit_log;
mod claims;
mod codec;
mod connection;
mod connection_limit;
mod contents;
mod counted;
mod counts;
mod deliveries;
mod failures;
mod feed;
mod groups;
mod history;
mod identifiers;
mod identity;
mod keys;
mod ledger;
mod links;
mod listing;
mod loads;
mod locks;
mod lookup_cache;
mod notices;
mod pipe_names;
mod records;
mod reused;
mod run_notes;
mod runs;
mod schema;
mod sessions;
mod settings;
mod shared_files;
mod test_hooks;
#[cfg(test)]
pub mod testing;
mod transfer;
mod waits;
mod wal;

pub use audit_log::AuditFilter;
pub use claims::Claim;
pub use codec::{Packed, Packer, Packing, Unpacker};
use connection::Connection;
pub use connection::{Database, Store};
pub use connection_limit::ConnectionLimit;
pub use contents::{PackedResult, PackedSource};
pub use counted::Counted;
pub use counts::RecordCount;
pub use failures::{Failure, FailureCount, FailureDetail, FailureId, FailureKind};
pub use feed::{FeedKind, FeedPosition};
#[cfg(test)]
pub use groups::Placement;
pub use groups::{
    GroupNumber, IndexState, KeyEntry, Membership, QueueFilter, QueueOrder, QueuedPair,
    SHARDS_AT_ONCE, Shard, Sharding, StoredVector, VectorChange, members_hash,
};
pub use history::{RecordVersion, VersionDetail, VersionNumber};
pub use identifiers::IdentifierEntry;
pub use keys::{Counter, LockName, Setting};
pub use ledger::HarvestMemory;
pub use listing::Listing;
pub use loads::{HistoryState, Load, LoadDetail};
pub use locks::LockMode;
pub use notices::NoticeId;
pub use records::{ComponentOf, Hashes, RecordChange, RecordState, StoredRecord};
pub use sessions::Login;
pub use shared_files::FileVersion;
pub use test_hooks::{CrashPoint, batch_size};
pub use waits::WaitListener;
pub use wal::Checkpointer;

/// Keeps a statement of up to 60 columns within SQLite's 32,766 bound values.
const ROWS_AT_ONCE: usize = 500;
/// The most values in one `IN (…)` list.
const KEYS_AT_ONCE: usize = 2000;
