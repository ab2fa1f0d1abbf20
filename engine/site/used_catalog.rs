//! Opens a site's catalog, and refuses to put an empty one in the place of one that is lost.

use std::{fs, path::PathBuf};

use anyhow::{Context, Result};

use super::Site;
use crate::{
    model::{Fingerprint, Mistake},
    store::{Counter, Database, Store},
};

impl Site {
    pub fn store(&self) -> Result<Store> {
        let (database, limit) = (self.database()?, self.settings.connections()?.limit);
        let marks = self.marks_folder(&database);
        let mut names = fs::read_dir(&marks).into_iter().flatten().flatten();
        if !names.any(|mark| mark.file_name().to_string_lossy().starts_with("source-")) {
            return Store::open_within(&database, limit);
        }
        let is_missing = matches!(&database, Database::Sqlite(file) if !file.exists());
        if !is_missing {
            let mut store = Store::open_within(&database, limit)?;
            if store.counter(Counter::Run)? > 0 || !marks.join(USED).exists() {
                return Ok(store);
            }
        }
        let shown = marks.strip_prefix(&self.root).unwrap_or(&marks).display();
        let mistake =
            Mistake::new("this site has loaded records, but its catalog is missing or empty");
        Err(mistake
            .fix(format!(
                "restore a backup or correct `database`; to start with an empty catalog, remove the folder {shown}"
            ))
            .into())
    }

    /// Call it once the catalog holds a run.
    pub fn mark_catalog_used(&self) -> Result<()> {
        let folder = self.marks_folder(&self.database()?);
        fs::create_dir_all(&folder)
            .and_then(|()| fs::write(folder.join(USED), ""))
            .with_context(|| format!("{} can't be written", folder.display()))
    }

    /// For SQLite it is the folder of locks, where the first release left one for each source.
    fn marks_folder(&self, database: &Database) -> PathBuf {
        match database {
            Database::Sqlite(file) => file.with_extension("locks"),
            Database::Postgres(url) => {
                let without_login = url.rsplit('@').next().unwrap_or_default();
                self.root.join(format!("var/postgres-{:x}", Fingerprint::of(without_login).0))
            }
        }
    }
}

/// No source has this name.
const USED: &str = "source-";
