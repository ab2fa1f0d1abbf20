//! The runs whose ending still needs attention.

use anyhow::Result;
use diesel::prelude::*;

use super::{
    Store,
    runs::read_runs,
    schema::{alerts, runs},
};
use crate::model::{AttentionKind, Run, RunId};

impl Store {
    /// Oldest first.
    pub fn alerts(&mut self) -> Result<Vec<(AttentionKind, Run)>> {
        let query = alerts::table.inner_join(runs::table.on(runs::id.eq(alerts::run)));
        let query = query.order(alerts::run).select((alerts::kind, runs::report));
        let rows: Vec<(String, String)> = db!(self, conn => query.load(conn))?;
        let (kinds, reports): (Vec<_>, Vec<_>) = rows.into_iter().unzip();
        kinds.iter().zip(read_runs(reports)?).map(|(kind, run)| Ok((kind.parse()?, run))).collect()
    }

    pub fn open_alert(&mut self, run: RunId, kind: AttentionKind) -> Result<()> {
        let row = (alerts::run.eq(run.0), alerts::kind.eq(kind.to_string()));
        db!(self, conn => diesel::insert_into(alerts::table).values(&row).on_conflict_do_nothing().execute(conn))?;
        Ok(())
    }

    pub fn close_alert(&mut self, run: RunId, kind: AttentionKind) -> Result<()> {
        let row = alerts::table.find((run.0, kind.to_string()));
        db!(self, conn => diesel::delete(row).execute(conn))?;
        Ok(())
    }

    /// Says whether the run had any.
    pub fn close_alerts(&mut self, run: RunId) -> Result<bool> {
        let rows = alerts::table.filter(alerts::run.eq(run.0));
        Ok(db!(self, conn => diesel::delete(rows).execute(conn))? > 0)
    }
}
