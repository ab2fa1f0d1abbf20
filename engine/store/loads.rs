//! The deliveries that have changed the catalog, with what an undo needs to know of each.

use anyhow::{Context, Result};
use diesel::prelude::*;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{HarvestMemory, Store, schema::loads};
use crate::model::{LedgerEntry, RecordKey, RunId, SourceCode};

#[derive(Clone, Debug)]
pub struct Load {
    /// The run that harvested it.
    pub delivery: RunId,
    pub applied_by: RunId,
    pub history: HistoryState,
    pub detail: LoadDetail,
}

/// Of the versions that a load replaced. The numbers are stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::FromRepr)]
#[repr(i32)]
pub enum HistoryState {
    Kept = 0,
    BeingPruned = 1,
    Pruned = 2,
}

/// Stored as JSON, so new fields need defaults.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LoadDetail {
    pub source: SourceCode,
    /// The name of each part, as a record's `file` counts them.
    pub files: Vec<String>,
    /// The source's records with keys after the first, up to the second, are those that it added.
    /// `None` if an earlier release began to apply it.
    pub added_keys: Option<(RecordKey, RecordKey)>,
    /// The files whose content its pipe had not loaded before.
    pub new_content: Vec<LedgerEntry>,
    /// What a `delete_source` made the pipes forget.
    pub forgotten: Option<HarvestMemory>,
}

type Row = (i64, i64, i64, i32, String);

fn read(rows: Vec<Row>) -> Result<Vec<Load>> {
    let load = |(delivery, applied_by, _, history, detail): Row| {
        Ok(Load {
            delivery: RunId(delivery),
            applied_by: RunId(applied_by),
            history: HistoryState::from_repr(history).context("a stored load is damaged")?,
            detail: serde_json::from_str(&detail)?,
        })
    };
    rows.into_iter().map(load).collect()
}

impl Store {
    /// Replaces any earlier load of the same delivery, whose files were lost and harvested again.
    pub fn add_load(&mut self, load: &Load) -> Result<()> {
        let row = (
            loads::delivery.eq(load.delivery.0),
            loads::applied_by.eq(load.applied_by.0),
            loads::applied_at.eq(Timestamp::now().as_microsecond()),
            loads::history.eq(load.history as i32),
            loads::detail.eq(serde_json::to_string(&load.detail)?),
        );
        db!(self, conn => {
            diesel::delete(loads::table.find(load.delivery.0)).execute(conn)?;
            diesel::insert_into(loads::table).values(&row).execute(conn)?;
        });
        Ok(())
    }

    /// Those that a run harvested or applied, in the order of applying.
    pub fn loads_of(&mut self, run: RunId) -> Result<Vec<Load>> {
        let own = loads::table.filter(loads::delivery.eq(run.0).or(loads::applied_by.eq(run.0)));
        read(db!(self, conn => own.order(loads::applied_at).load(conn))?)
    }

    /// Those applied before a time that still have versions to prune, oldest first.
    pub fn loads_to_prune(&mut self, before: Timestamp, limit: i64) -> Result<Vec<Load>> {
        let states = [HistoryState::Kept as i32, HistoryState::BeingPruned as i32];
        let old = loads::table
            .filter(loads::history.eq_any(states))
            .filter(loads::applied_at.le(before.as_microsecond()))
            .order(loads::applied_at)
            .limit(limit);
        read(db!(self, conn => old.load(conn))?)
    }

    pub fn set_history_state(&mut self, delivery: RunId, state: HistoryState) -> Result<()> {
        let row = diesel::update(loads::table.find(delivery.0));
        db!(self, conn => row.set(loads::history.eq(state as i32)).execute(conn))?;
        Ok(())
    }
}
