//! Small named values and counters that the catalog keeps about itself.

use anyhow::Result;
use diesel::prelude::*;

use super::{
    Counter, Setting, Store,
    schema::{counters, settings},
};

impl Store {
    pub fn setting(&mut self, setting: Setting) -> Result<Option<String>> {
        let name = &setting.to_string();
        let query = settings::table.find(name).select(settings::value);
        Ok(db!(self, conn => query.first(conn)).optional()?)
    }

    pub fn set_setting(&mut self, setting: Setting, value: &str) -> Result<()> {
        let name = &setting.to_string();
        db!(self, conn => diesel::insert_into(settings::table)
            .values((settings::name.eq(name), settings::value.eq(value)))
            .on_conflict(settings::name)
            .do_update()
            .set(settings::value.eq(value))
            .execute(conn))?;
        Ok(())
    }

    /// Takes the next `count` numbers of a counter, which starts at 1, and gives the first.
    pub fn take_numbers(&mut self, counter: Counter, count: usize) -> Result<i64> {
        let counter = &counter.to_string();
        let count = i64::try_from(count)?;
        let last: i64 = db!(self, conn => diesel::insert_into(counters::table)
            .values((counters::name.eq(counter), counters::value.eq(count)))
            .on_conflict(counters::name)
            .do_update()
            .set(counters::value.eq(counters::value + count))
            .returning(counters::value)
            .get_result(conn))?;
        Ok(last - count + 1)
    }

    pub(super) fn set_counter(&mut self, counter: Counter, value: i64) -> Result<()> {
        self.take_numbers(counter, 0)?;
        let row = diesel::update(counters::table.find(counter.to_string()));
        db!(self, conn => row.set(counters::value.eq(value)).execute(conn))?;
        Ok(())
    }

    /// The last number taken, or 0.
    pub fn counter(&mut self, counter: Counter) -> Result<i64> {
        let counter = &counter.to_string();
        let query = counters::table.find(counter).select(counters::value);
        Ok(db!(self, conn => query.first(conn)).optional()?.unwrap_or(0))
    }
}
