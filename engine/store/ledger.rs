//! How far each pipe has harvested: the files taken or skipped, and a service's position.

use anyhow::Result;
use diesel::{prelude::*, upsert::excluded};
use serde::{Deserialize, Serialize};

use super::{
    Store,
    schema::{ledger, positions, skipped_files},
};
use crate::model::{Fingerprint, HarvestPosition, LedgerEntry, PipeName, SourceCode, Validators};

/// All that a source's pipes remember of their harvests.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct HarvestMemory {
    ledgers: Vec<(PipeName, Vec<LedgerEntry>)>,
    positions: Vec<(PipeName, Fingerprint, HarvestPosition)>,
    skipped: Vec<(Fingerprint, String)>,
}

impl Store {
    pub fn ledger(&mut self, source: &SourceCode, pipe: &PipeName) -> Result<Vec<LedgerEntry>> {
        let query = ledger::table
            .filter(ledger::source.eq(&**source))
            .filter(ledger::pipe.eq(&**pipe))
            .select((
                ledger::name,
                ledger::size,
                ledger::modified,
                ledger::hash,
                (ledger::etag, ledger::last_modified),
            ));
        type Row = (String, i64, Option<i64>, i64, (Option<String>, Option<String>));
        let rows: Vec<Row> = db!(self, conn => query.load(conn))?;
        let entries =
            rows.into_iter().map(|(name, size, modified, hash, (etag, last_modified))| {
                LedgerEntry {
                    name,
                    size: size.cast_unsigned(),
                    modified,
                    hash: Fingerprint(hash),
                    validators: Validators { etag, last_modified },
                }
            });
        Ok(entries.collect())
    }

    /// The name of the newest file that a pipe has taken.
    pub fn newest_file(&mut self, source: &SourceCode, pipe: &PipeName) -> Result<Option<String>> {
        let query = ledger::table
            .filter(ledger::source.eq(&**source))
            .filter(ledger::pipe.eq(&**pipe))
            // The two databases sort nulls to opposite ends.
            .order((ledger::modified.is_null(), ledger::modified.desc(), ledger::name.desc()))
            .select(ledger::name);
        Ok(db!(self, conn => query.first(conn)).optional()?)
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
                    ledger::etag.eq(entry.validators.etag.as_deref()),
                    ledger::last_modified.eq(entry.validators.last_modified.as_deref()),
                ))
                .on_conflict((ledger::source, ledger::pipe, ledger::name))
                .do_update()
                .set((
                    ledger::size.eq(excluded(ledger::size)),
                    ledger::modified.eq(excluded(ledger::modified)),
                    ledger::hash.eq(excluded(ledger::hash)),
                    ledger::etag.eq(excluded(ledger::etag)),
                    ledger::last_modified.eq(excluded(ledger::last_modified)),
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

    pub fn skip_content(
        &mut self,
        source: &SourceCode,
        hash: Fingerprint,
        name: &str,
    ) -> Result<()> {
        let row = (
            skipped_files::source.eq(&**source),
            skipped_files::hash.eq(hash.0),
            skipped_files::name.eq(name),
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

    pub fn stop_skipping(&mut self, source: &SourceCode, hash: Fingerprint) -> Result<()> {
        let row = skipped_files::table.find((&**source, hash.0));
        db!(self, conn => diesel::delete(row).execute(conn))?;
        Ok(())
    }

    /// Puts back what `forget_harvests` gave, for the pipes that have not harvested since.
    pub fn remember_harvests(&mut self, source: &SourceCode, memory: &HarvestMemory) -> Result<()> {
        let since = self.pipes_that_harvested(source)?;
        for (pipe, entries) in memory.ledgers.iter().filter(|(pipe, _)| !since.contains(pipe)) {
            self.add_to_ledger(source, pipe, entries)?;
        }
        for (pipe, origin, position) in &memory.positions {
            if !since.contains(pipe) {
                self.set_harvest_position(source, pipe, *origin, position)?;
            }
        }
        memory.skipped.iter().try_for_each(|(hash, name)| self.skip_content(source, *hash, name))
    }

    /// Makes the source's next harvest a first one.
    pub fn forget_harvests(&mut self, source: &SourceCode) -> Result<HarvestMemory> {
        let mut memory = HarvestMemory::default();
        for pipe in self.pipes_that_harvested(source)? {
            let own = positions::table.find((&**source, &*pipe));
            let own = own.select((positions::origin, positions::position));
            for (origin, position) in db!(self, conn => own.load::<(i64, String)>(conn))? {
                memory.positions.push((
                    pipe.clone(),
                    Fingerprint(origin),
                    HarvestPosition(position),
                ));
            }
            memory.ledgers.push((pipe.clone(), self.ledger(source, &pipe)?));
        }
        let source = &**source;
        let skipped = skipped_files::table.filter(skipped_files::source.eq(source));
        let skipped = skipped.select((skipped_files::hash, skipped_files::name));
        for (hash, name) in db!(self, conn => skipped.load::<(i64, String)>(conn))? {
            memory.skipped.push((Fingerprint(hash), name));
        }
        db!(self, conn => {
            diesel::delete(ledger::table.filter(ledger::source.eq(source))).execute(conn)?;
            diesel::delete(skipped_files::table.filter(skipped_files::source.eq(source))).execute(conn)?;
            diesel::delete(positions::table.filter(positions::source.eq(source))).execute(conn)?;
        });
        Ok(memory)
    }
}
