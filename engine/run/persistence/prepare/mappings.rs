//! Which pipe's settings each record of a delivery is prepared under.

use foldhash::HashMap;

use crate::{
    model::{Fingerprint, PipeName, SourceCode},
    run::persistence::entry::{Entry, Provenance},
    site::{Mapping, Pipe},
};

pub struct Mappings<'a> {
    pub source: &'a SourceCode,
    /// That of the delivery's own pipe.
    pub own: &'a Mapping,
    /// The source's other pipes, as a stored record keeps to the settings of the one that brought it.
    siblings: HashMap<&'a PipeName, &'a Mapping>,
    /// False when the run itself was told to keep its records out of dedup.
    allows_dedup: bool,
}

impl<'a> Mappings<'a> {
    pub fn new(
        source: &'a SourceCode,
        own: &'a Mapping,
        siblings: &'a [Pipe],
        allows_dedup: bool,
    ) -> Self {
        let siblings =
            siblings.iter().filter_map(|pipe| Some((&pipe.name, pipe.mapping.as_ref()?)));
        Self { source, own, siblings: siblings.collect(), allows_dedup }
    }

    pub fn of(&self, entry: &Entry) -> &'a Mapping {
        let pipe = match &entry.provenance {
            Provenance::File(_) => None,
            Provenance::Stored => entry.stored.as_ref().map(|stored| &stored.pipe),
            Provenance::Restored(version) => version.as_ref().map(|version| &version.pipe),
            Provenance::Retried(retried) => Some(&retried.pipe),
        };
        pipe.and_then(|pipe| self.siblings.get(pipe)).unwrap_or(&self.own)
    }

    pub fn all(&self) -> impl Iterator<Item = &'a Mapping> {
        self.siblings.values().copied().chain([self.own])
    }

    pub fn in_dedup(&self, mapping: &Mapping) -> bool {
        mapping.in_dedup && self.allows_dedup
    }

    pub fn rules_hash(&self, mapping: &Mapping) -> Fingerprint {
        match self.in_dedup(mapping) == mapping.in_dedup {
            true => mapping.fingerprint,
            false => mapping.fingerprint.and("without dedup"),
        }
    }
}
