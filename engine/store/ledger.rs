//! How far each pipe has harvested: the files taken or skipped, and a service's position.

use anyhow::Result;
use diesel::{prelude::*, upsert::excluded};

use super::{
    Store,
    schema::{ledger, positions, skipped_files},
};
use crate::model::{Fingerprint, HarvestPosition, LedgerEntry, PipeName, SourceCode};

impl Store {
    pub fn ledger(&mut self, source: &SourceCode, pipe: &PipeName) -> Result<Vec<LedgerEntry>> {
        let query = ledger::table
            .filter(ledger::source.eq(&**source))
            .filter(ledger::pipe.eq(&**pipe))
            .select((ledger::name, ledger::size, ledger::modified, ledger::hash));
        let rows: Vec<(String, i64, Option<i64>, i64)> = db!(self, conn => query.load(conn))?;
        let entries = rows.into_iter().map(|(name, size, modified, hash)| LedgerEntry {
            name,
            size: size.cast_unsigned(),
            modified,
            hash: Fingerprint(hash),
        });
        Ok(entries.collect())
    }

    /// Each entry replaces any earlier one of its name.
    pub fn add_to_ledger(
        &mut self,
        source: &SourceCode,
        pipe: &PipeName,
        entries: &[LedgerEntry],
    ) -> Result<()> {
        for entry in entries {
            db!(self, conn => diesel::insert_into(ledger::table)
                .values((
                    ledger::source.eq(&**source),
                    ledger::pipe.eq(&**pipe),
                    ledger::name.eq(&entry.name),
                    ledger::size.eq(entry.size.cast_signed()),
                    ledger::modified.eq(entry.modified),
                    ledger::hash.eq(entry.hash.0),
                ))
                .on_conflict((ledger::source, ledger::pipe, ledger::name))
                .do_update()
                .set((
                    ledger::size.eq(excluded(ledger::size)),
                    ledger::modified.eq(excluded(ledger::modified)),
                    ledger::hash.eq(excluded(ledger::hash)),
                ))
                .execute(conn))?;
        }
        Ok(())
    }

    pub fn skipped_content(&mut self, source: &SourceCode) -> Result<Vec<Fingerprint>> {
        let query = skipped_files::table
            .filter(skipped_files::source.eq(&**source))
            .select(skipped_files::hash);
        Ok(db!(self, conn => query.load::<i64>(conn))?.into_iter().map(Fingerprint).collect())
    }

    pub fn skip_content(&mut self, source: &SourceCode, entry: &LedgerEntry) -> Result<()> {
        let row = (
            skipped_files::source.eq(&**source),
            skipped_files::hash.eq(entry.hash.0),
            skipped_files::name.eq(&entry.name),
        );
        db!(self, conn => diesel::insert_into(skipped_files::table).values(&row).on_conflict_do_nothing().execute(conn))?;
        Ok(())
    }

    /// A position reached in another folder or set doesn't count.
    pub fn harvest_position(
        &mut self,
        source: &SourceCode,
        pipe: &PipeName,
        origin: Fingerprint,
    ) -> Result<Option<HarvestPosition>> {
        let query =
            positions::table.find((&**source, &**pipe)).filter(positions::origin.eq(origin.0));
        Ok(db!(self, conn => query.select(positions::position).first(conn))
            .optional()?
            .map(HarvestPosition))
    }

    pub fn set_harvest_position(
        &mut self,
        source: &SourceCode,
        pipe: &PipeName,
        origin: Fingerprint,
        position: &HarvestPosition,
    ) -> Result<()> {
        let values = (positions::origin.eq(origin.0), positions::position.eq(&position.0));
        db!(self, conn => diesel::insert_into(positions::table)
            .values((positions::source.eq(&**source), positions::pipe.eq(&**pipe), values))
            .on_conflict((positions::source, positions::pipe))
            .do_update()
            .set(values)
            .execute(conn))?;
        Ok(())
    }

    /// Makes the source's next harvest a first one.
    pub fn forget_harvests(&mut self, source: &SourceCode) -> Result<()> {
        let source = &**source;
        db!(self, conn => {
            diesel::delete(ledger::table.filter(ledger::source.eq(source))).execute(conn)?;
            diesel::delete(skipped_files::table.filter(skipped_files::source.eq(source))).execute(conn)?;
            diesel::delete(positions::table.filter(positions::source.eq(source))).execute(conn)?;
        });
        Ok(())
    }
}
