//! Copies SQLite's log into its file on another core, while the writer goes on.

use anyhow::Result;
use diesel::connection::SimpleConnection;

use super::{Connection, Store};

impl Store {
    /// Worth it for `work` that commits many large batches. It calls its argument after each.
    pub fn checkpointing<T>(
        &mut self,
        work: impl FnOnce(&mut Self, &dyn Fn()) -> Result<T>,
    ) -> Result<T> {
        if matches!(self.connection, Connection::Postgres(_)) {
            return work(self, &|| {});
        }
        let mut other = self.another()?;
        std::thread::scope(|scope| {
            let (committed, commits) = crossbeam_channel::bounded(1);
            scope.spawn(move || {
                for () in commits {
                    // The writer's own checkpoints do what is left, and report any error.
                    let _ =
                        db!(other, conn => conn.batch_execute("PRAGMA wal_checkpoint(PASSIVE)"));
                }
            });
            work(self, &|| _ = committed.try_send(()))
        })
    }
}
