//! Who each pipe ran for, which outlasts the pipe's file.

use anyhow::Result;
use diesel::prelude::*;

use super::Store;
use crate::model::{Owner, PipeName, RunId, SourceCode};

diesel::table! {
    claims (first_run) {
        first_run -> BigInt,
        pipe -> Text,
        source -> Nullable<Text>,
        owner -> Nullable<Text>,
        is_current -> Bool,
    }
}

/// Covers the runs of a pipe and source from `first_run` until their next claim, and all that
/// those runs stored.
#[derive(Clone)]
pub struct Claim {
    pub first_run: RunId,
    pub pipe: PipeName,
    /// None for runs that only group.
    pub source: Option<SourceCode>,
    pub owner: Option<Owner>,
    /// False once the pipe is deleted or changes hands: a file of its name is then another pipe.
    pub is_current: bool,
}

impl Store {
    /// Oldest first.
    pub fn claims(&mut self) -> Result<Vec<Claim>> {
        type Row = (i64, String, Option<String>, Option<String>, bool);
        let rows: Vec<Row> = db!(self, conn => claims::table.order(claims::first_run).load(conn))?;
        let name = |text: String| PipeName::try_from(text).map_err(anyhow::Error::msg);
        let claim = |(first_run, pipe, source, owner, is_current): Row| {
            Ok(Claim {
                first_run: RunId(first_run),
                pipe: name(pipe)?,
                source: source.map(name).transpose()?,
                owner: owner.as_deref().map(Owner::new),
                is_current,
            })
        };
        rows.into_iter().map(claim).collect()
    }

    pub fn save_claim(&mut self, claim: &Claim) -> Result<()> {
        let values = (
            claims::pipe.eq(&*claim.pipe),
            claims::source.eq(claim.source.as_deref()),
            claims::owner.eq(claim.owner.as_ref().map(Owner::as_str)),
            claims::is_current.eq(claim.is_current),
        );
        db!(self, conn => diesel::insert_into(claims::table)
            .values((claims::first_run.eq(claim.first_run.0), values))
            .on_conflict(claims::first_run)
            .do_update()
            .set(values)
            .execute(conn))?;
        Ok(())
    }
}
