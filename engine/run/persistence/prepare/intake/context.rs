//! What the workers share for a pipe's `duplicates` and `updates`.

use std::{
    path::Path,
    sync::{Arc, Mutex, PoisonError},
};

use anyhow::Result;

use super::{
    index::{Index, Scheme},
    lookahead::Lookahead,
};
use crate::{
    intake::Updates,
    run::{
        RunMonitor,
        persistence::prepare::{chunks::Part, mappings::Mappings},
    },
    store::Store,
};

pub struct IntakeContext<'a> {
    pub mappings: &'a Mappings<'a>,
    /// For temporary files.
    pub folder: &'a Path,
    pub(super) index: Index,
    parts: &'a [Part],
    lookahead: Mutex<Option<Arc<Lookahead>>>,
}

impl<'a> IntakeContext<'a> {
    /// Brings the index of identifiers up to date, for the pipes that will consult it.
    pub fn new(
        mappings: &'a Mappings,
        parts: &'a [Part],
        folder: &'a Path,
        is_dry_run: bool,
        store: &mut Store,
        monitor: &RunMonitor,
    ) -> Result<Self> {
        let mut index = Index::default();
        for mapping in mappings.all() {
            let items = mapping.updates.as_ref().and_then(|updates| updates.items.as_ref());
            let duplicates = mapping.duplicates.as_ref().and_then(Scheme::of_duplicates);
            for scheme in duplicates.into_iter().chain(items.map(Scheme::Items)) {
                index.catch_up(scheme, mappings.source, is_dry_run, store, monitor)?;
            }
        }
        Ok(Self { mappings, folder, index, parts, lookahead: Mutex::default() })
    }

    /// Whether records are merged with their last versions, which the spool's entries don't hold.
    pub fn merges(&self) -> bool {
        self.mappings.all().any(|mapping| mapping.updates.as_ref().is_some_and(Updates::merges))
    }

    /// Reads the whole delivery, the first time that it is asked for.
    pub(super) fn lookahead(&self, store: &mut Store) -> Result<Arc<Lookahead>> {
        let mut made = self.lookahead.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(lookahead) = &*made {
            return Ok(lookahead.clone());
        }
        Ok(made.insert(Arc::new(Lookahead::read(self.parts, self.mappings, store)?)).clone())
    }
}
