//! What a running run and other machines tell each other.
//!
//! Write them outside [`Store::write`], so that they never wait for the catalog's one writer.

use anyhow::Result;
use diesel::prelude::*;

use super::Store;
use crate::model::RunId;

diesel::table! {
    run_notes (run, name) {
        run -> BigInt,
        name -> Text,
        text -> Text,
    }
}

impl Store {
    pub fn run_note(&mut self, run: RunId, name: &str) -> Result<Option<String>> {
        let query = run_notes::table.find((run.0, name)).select(run_notes::text);
        Ok(db!(self, conn => query.first(conn)).optional()?)
    }

    pub fn save_run_note(&mut self, run: RunId, name: &str, text: &str) -> Result<()> {
        let text = run_notes::text.eq(text);
        db!(self, conn => diesel::insert_into(run_notes::table)
            .values((run_notes::run.eq(run.0), run_notes::name.eq(name), text))
            .on_conflict((run_notes::run, run_notes::name))
            .do_update()
            .set(text)
            .execute(conn))?;
        Ok(())
    }

    pub fn remove_run_note(&mut self, run: RunId, name: &str) -> Result<()> {
        db!(self, conn => diesel::delete(run_notes::table.find((run.0, name))).execute(conn))?;
        Ok(())
    }
}
