//! Copies SQLite's log into its file on another core, while the writer goes on.

use std::thread::Scope;

use anyhow::Result;
use crossbeam_channel::{Sender, bounded};
use diesel::connection::SimpleConnection;

use super::{Connection, Store};

/// Checkpoints when it is told to. Its thread and its connection wait until the first time.
pub struct Checkpointer<'scope, 'env> {
    scope: &'scope Scope<'scope, 'env>,
    commits: Option<Sender<()>>,
}

impl<'scope, 'env> Checkpointer<'scope, 'env> {
    pub fn new(scope: &'scope Scope<'scope, 'env>) -> Self {
        Self { scope, commits: None }
    }

    /// Worth calling after a large commit that more will follow.
    pub fn committed(&mut self, store: &Store) -> Result<()> {
        if self.commits.is_none() && matches!(store.connection, Connection::Sqlite(_)) {
            let (mut other, (commits, commits_out)) = (store.another()?, bounded(1));
            self.scope.spawn(move || {
                for () in commits_out {
                    // The writer's own checkpoints do what is left, and report any error.
                    let _ =
                        db!(other, conn => conn.batch_execute("PRAGMA wal_checkpoint(PASSIVE)"));
                }
            });
            self.commits = Some(commits);
        }
        self.commits.iter().for_each(|commits| _ = commits.try_send(()));
        Ok(())
    }
}
