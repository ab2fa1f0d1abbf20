//! Locks that a crash releases: file locks beside SQLite, advisory locks in PostgreSQL.

use std::{
    collections::HashMap,
    fs::{self, File, TryLockError},
    time::Duration,
};

use anyhow::{Context, Result};
use diesel::{
    RunQueryDsl,
    dsl::sql,
    sql_types::{Bool, Text},
};

use super::{Connection, Database, LockName, Store};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LockMode {
    Shared,
    Exclusive,
}

#[derive(Default)]
pub(super) struct HeldLocks(HashMap<LockName, (LockMode, Option<File>)>);

impl Store {
    /// Takes a lock if it is free. It is held until `unlock`, or until this store is dropped.
    pub fn try_lock(&mut self, name: &LockName, mode: LockMode) -> Result<bool> {
        if self.locks.0.contains_key(name) {
            return Ok(true);
        }
        let file = match &self.database {
            Database::Postgres(_) => match self.advisory("pg_try_advisory_lock", name, mode)? {
                true => None,
                false => return Ok(false),
            },
            Database::Sqlite(path) => {
                let folder = path.with_extension("locks");
                let file = fs::create_dir_all(&folder)
                    .and_then(|()| File::create(folder.join(name.key())))
                    .with_context(|| format!("{} can't be written", folder.display()))?;
                let taken = match mode {
                    LockMode::Shared => file.try_lock_shared(),
                    LockMode::Exclusive => file.try_lock(),
                };
                match taken {
                    Ok(()) => Some(file),
                    Err(TryLockError::WouldBlock) => return Ok(false),
                    Err(TryLockError::Error(error)) => return Err(error.into()),
                }
            }
        };
        self.locks.0.insert(name.clone(), (mode, file));
        Ok(true)
    }

    /// Waits for a lock for as long as `keep_waiting` allows.
    pub fn lock_waiting(
        &mut self,
        name: &LockName,
        mode: LockMode,
        keep_waiting: &dyn Fn() -> Result<()>,
    ) -> Result<()> {
        self.lock_unless(name, mode, |_| keep_waiting().map(|()| false))
    }

    /// Waits until it has the lock, or until `is_needless`.
    pub fn lock_unless(
        &mut self,
        name: &LockName,
        mode: LockMode,
        is_needless: impl Fn(&mut Self) -> Result<bool>,
    ) -> Result<()> {
        if self.try_lock(name, mode)? {
            return Ok(());
        }
        self.wait_listener().during(&name.holder(), || {
            while !self.try_lock(name, mode)? && !is_needless(self)? {
                std::thread::sleep(Duration::from_millis(10));
            }
            Ok(())
        })
    }

    pub fn unlock(&mut self, name: &LockName) -> Result<()> {
        if let Some((mode, None)) = self.locks.0.remove(name) {
            self.advisory("pg_advisory_unlock", name, mode)?;
        }
        Ok(())
    }

    /// Does `work` under a lock, waiting for it as long as `keep_waiting` allows.
    pub fn locked<T>(
        &mut self,
        name: &LockName,
        mode: LockMode,
        keep_waiting: &dyn Fn() -> Result<()>,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        self.lock_waiting(name, mode, keep_waiting)?;
        let result = work(self);
        let unlocked = self.unlock(name);
        result.and_then(|value| unlocked.map(|()| value))
    }

    /// Whether anyone holds the lock exclusively. Asking takes it, shared, for an instant.
    pub fn is_locked(&mut self, name: &LockName) -> Result<bool> {
        if self.locks.0.contains_key(name) || !self.try_lock(name, LockMode::Shared)? {
            return Ok(true);
        }
        self.unlock(name).map(|()| false)
    }

    fn advisory(&mut self, function: &str, name: &LockName, mode: LockMode) -> Result<bool> {
        let Connection::Postgres(conn) = &mut self.connection else {
            return Ok(false);
        };
        let suffix = if mode == LockMode::Shared { "_shared" } else { "" };
        let call = sql::<Bool>(&format!(
            "{function}{suffix}(hashtextextended(current_schema() || ' ' || "
        ))
        .bind::<Text, _>(name.key())
        .sql(", 0))");
        Ok(diesel::select(call).get_result(conn)?)
    }
}
