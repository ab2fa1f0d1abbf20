//! Deliveries that are not applied yet, with their files. Their details are the executor's, as JSON.

use anyhow::Result;
use diesel::prelude::*;
use serde::{Serialize, de::DeserializeOwned};

use super::{
    Counter, Store,
    schema::{delivered_files, deliveries},
};
use crate::model::{RunId, SourceCode};

pub(super) fn from_json<T: DeserializeOwned>(rows: Vec<String>) -> Result<Vec<T>> {
    rows.iter().map(|row| Ok(serde_json::from_str(row)?)).collect()
}

impl Store {
    /// Oldest first.
    pub fn deliveries<T: DeserializeOwned>(&mut self, source: &SourceCode) -> Result<Vec<T>> {
        let query =
            deliveries::table.filter(deliveries::source.eq(&**source)).order(deliveries::run);
        from_json(db!(self, conn => query.select(deliveries::detail).load(conn))?)
    }

    /// Those of every source, oldest first.
    pub fn all_deliveries<T: DeserializeOwned>(&mut self) -> Result<Vec<T>> {
        let query = deliveries::table.order(deliveries::run).select(deliveries::detail);
        from_json(db!(self, conn => query.load(conn))?)
    }

    pub fn delivery<T: DeserializeOwned>(&mut self, run: RunId) -> Result<Option<T>> {
        let query = deliveries::table.find(run.0).select(deliveries::detail);
        Ok(from_json(db!(self, conn => query.load(conn))?)?.pop())
    }

    pub fn save_delivery(
        &mut self,
        run: RunId,
        source: &SourceCode,
        delivery: &impl Serialize,
    ) -> Result<()> {
        let detail = serde_json::to_string(delivery)?;
        db!(self, conn => diesel::insert_into(deliveries::table)
            .values((deliveries::run.eq(run.0), deliveries::source.eq(&**source), deliveries::detail.eq(&detail)))
            .on_conflict(deliveries::run)
            .do_update()
            .set(deliveries::detail.eq(&detail))
            .execute(conn))?;
        Ok(())
    }

    pub fn close_delivery(&mut self, run: RunId) -> Result<()> {
        db!(self, conn => diesel::delete(deliveries::table.find(run.0)).execute(conn))?;
        self.forget_delivered_files(run)
    }

    pub fn delivered_files<T: DeserializeOwned>(&mut self, run: RunId) -> Result<Vec<T>> {
        let query = delivered_files::table
            .filter(delivered_files::run.eq(run.0))
            .order(delivered_files::number);
        from_json(db!(self, conn => query.select(delivered_files::detail).load(conn))?)
    }

    pub fn add_delivered_file(
        &mut self,
        run: RunId,
        number: usize,
        file: &impl Serialize,
    ) -> Result<()> {
        let row = (
            delivered_files::run.eq(run.0),
            delivered_files::number.eq(i64::try_from(number)?),
            delivered_files::detail.eq(serde_json::to_string(file)?),
        );
        db!(self, conn => diesel::insert_into(delivered_files::table).values(&row).execute(conn))?;
        Ok(())
    }

    pub fn forget_delivered_files(&mut self, run: RunId) -> Result<()> {
        let rows = delivered_files::table.filter(delivered_files::run.eq(run.0));
        db!(self, conn => diesel::delete(rows).execute(conn))?;
        Ok(())
    }

    /// Rises whenever a delivery starts to be applied, which outdates what others have prepared.
    pub fn generation(&mut self, source: &SourceCode) -> Result<i64> {
        self.counter(Counter::Generation(source))
    }

    pub fn next_generation(&mut self, source: &SourceCode) -> Result<()> {
        self.take_numbers(Counter::Generation(source), 1).map(drop)
    }
}
