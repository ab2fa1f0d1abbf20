//! What the catalog keeps under a pipe's name, and has to move when the pipe is renamed.

use std::collections::BTreeSet;

use anyhow::Result;
use diesel::prelude::*;

use super::{
    Setting, Store,
    schema::{failures, ledger, positions, records},
};
use crate::model::{Fingerprint, PipeName, SourceCode};

/// No pipe can have this name.
const TEMPORARY: &str = "-";

impl Store {
    /// The pipes that have a ledger or a harvest position in a source.
    pub fn pipes_that_harvested(&mut self, source: &SourceCode) -> Result<Vec<PipeName>> {
        let files = ledger::table.filter(ledger::source.eq(&**source)).select(ledger::pipe);
        let pages = positions::table.filter(positions::source.eq(&**source));
        let mut names = BTreeSet::<String>::new();
        db!(self, conn => {
            names.extend(files.distinct().load::<String>(conn)?);
            names.extend(pages.select(positions::pipe).load::<String>(conn)?);
        });
        names.iter().map(|name| name.parse().map_err(anyhow::Error::msg)).collect()
    }

    /// The folder or set that a pipe last loaded from. The first release didn't note it.
    pub fn last_origin(
        &mut self,
        source: &SourceCode,
        pipe: &PipeName,
    ) -> Result<Option<Fingerprint>> {
        let noted = self.setting(Setting::PipeOrigin(source, pipe))?;
        Ok(noted.map(|origin| origin.parse()).transpose()?.map(Fingerprint))
    }

    pub fn set_last_origin(
        &mut self,
        source: &SourceCode,
        pipe: &PipeName,
        origin: Fingerprint,
    ) -> Result<()> {
        self.set_setting(Setting::PipeOrigin(source, pipe), &origin.0.to_string())
    }

    /// The folders or sets that a pipe's records came from. It reads the whole source.
    pub fn record_origins(
        &mut self,
        source: &SourceCode,
        pipe: &PipeName,
    ) -> Result<Vec<Fingerprint>> {
        let own =
            records::table.filter(records::source.eq(&**source).and(records::pipe.eq(&**pipe)));
        let origins: Vec<i64> =
            db!(self, conn => own.select(records::origin).distinct().load(conn))?;
        Ok(origins.into_iter().map(Fingerprint).collect())
    }

    /// An exchange, so that two pipes that swap their names lose nothing either.
    pub fn exchange_pipe_names(
        &mut self,
        source: &SourceCode,
        a: &PipeName,
        b: &PipeName,
    ) -> Result<()> {
        macro_rules! rename {
            ($from:expr, $to:expr, $($table:ident),*) => {$(
                let rows = $table::table.filter($table::source.eq(&**source).and($table::pipe.eq($from)));
                db!(self, conn => diesel::update(rows).set($table::pipe.eq($to)).execute(conn))?;
            )*};
        }
        for (from, to) in [(&**a, TEMPORARY), (&**b, &**a), (TEMPORARY, &**b)] {
            rename!(from, to, ledger, positions, failures, records);
        }
        for (origin, pipe) in [(self.last_origin(source, a)?, b), (self.last_origin(source, b)?, a)]
        {
            self.set_last_origin(source, pipe, origin.unwrap_or_default())?;
        }
        Ok(())
    }
}
