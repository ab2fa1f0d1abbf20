//! A pipe's `duplicates` and `updates`, between looking a record up and normalizing it.
//!
//! Workers compare each chunk with the catalog. What depends on the delivery's own earlier records
//! is then settled in order, by [`Earlier`].

mod duplicates;
mod earlier;
mod index;
mod survey;
mod updates;

use std::{
    borrow::Cow,
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
};

use anyhow::Result;
pub use earlier::Earlier;
use index::{Index, Scheme};
use survey::Survey;

use super::{Part, Preparation, worker::Prepared};
use crate::{
    enrich::Draft,
    formats,
    intake::Updates,
    model::Warnings,
    record::{MarcRecord, RawRecord, SourceRecord},
    run::Watch,
    site::Mapping,
    store::{PackedSource, Store, Unpacker},
};

/// What the workers share. It stays empty for a pipe that has neither setting.
#[derive(Default)]
pub struct Door {
    parts: Vec<Part>,
    folder: PathBuf,
    index: Index,
    survey: Mutex<Option<Arc<Survey>>>,
}

impl Preparation<'_> {
    fn mappings(&self) -> impl Iterator<Item = &Mapping> {
        self.siblings.values().copied().chain([self.mapping])
    }

    /// Whether records are merged with their last versions, which the spool's entries don't hold.
    pub(super) fn merges(&self) -> bool {
        self.mappings().any(|mapping| mapping.updates.as_ref().is_some_and(Updates::merges))
    }

    /// Brings the index of identifiers up to date, for the pipes that will consult it.
    pub fn open_door(
        &mut self,
        parts: &[Part],
        folder: &Path,
        is_dry_run: bool,
        store: &mut Store,
        watch: &Watch,
    ) -> Result<()> {
        let mut index = Index::default();
        for mapping in self.mappings() {
            let items = mapping.updates.as_ref().and_then(|updates| updates.items.as_ref());
            let duplicates = mapping.duplicates.as_ref().and_then(Scheme::of_duplicates);
            for scheme in duplicates.into_iter().chain(items.map(Scheme::Items)) {
                index.catch_up(scheme, self.source, is_dry_run, store, watch)?;
            }
        }
        self.door = Door { parts: parts.into(), folder: folder.into(), index, ..Door::default() };
        Ok(())
    }

    /// Takes the draft of a record that may not come in, and replaces that of one that is merged.
    pub(super) fn admit(
        &self,
        chunk: &mut [Prepared],
        drafts: &mut [Option<Draft>],
        store: &mut Store,
    ) -> Result<()> {
        self.restore_protected(chunk, drafts, store)?;
        // Retried records keep to the settings of the pipes that brought them.
        let mut drafts = drafts;
        let is_same = |a: &Prepared, b: &Prepared| {
            std::ptr::eq(self.mapping_for(&a.entry), self.mapping_for(&b.entry))
        };
        for records in chunk.chunk_by_mut(is_same) {
            let mapping = self.mapping_for(&records[0].entry);
            let own = drafts.split_off_mut(..records.len()).unwrap_or_default();
            if let Some(duplicates) = &mapping.duplicates {
                self.find_duplicates(duplicates, records, own, store)?;
            }
            if let Some(updates) = &mapping.updates {
                self.update(updates, records, own, None, store)?;
            }
        }
        Ok(())
    }

    /// A stored record that failed under some rules was kept with its delivered bytes alone.
    fn restore_protected(
        &self,
        chunk: &mut [Prepared],
        drafts: &mut [Option<Draft>],
        store: &mut Store,
    ) -> Result<()> {
        for (record, draft) in chunk.iter_mut().zip(drafts) {
            let is_retried = record.entry.is_retried() && record.is_stored() && draft.is_some();
            let Some(key) = record.entry.present().filter(|_| is_retried).map(|own| own.key) else {
                continue;
            };
            let Some(source) = store.sources(&[key])?.remove(&key) else { continue };
            if source.protected.is_some()
                && let Some(marc) = stored_marc(&source, &store.unpacker()?)?
            {
                *draft = Some(self.draft_of(record, marc));
            }
        }
        Ok(())
    }

    /// Edits come after protection, so a merged record is edited afresh.
    fn draft_of(&self, record: &mut Prepared, marc: MarcRecord) -> Draft {
        let Mapping { rules, facts, .. } = self.mapping_for(&record.entry);
        let (mut parsed, mut warnings) = (SourceRecord::Marc(marc), Warnings::default());
        let edited = rules.edit(&mut parsed, facts, &mut warnings);
        warnings.0.retain(|warning| !record.entry.warnings.0.contains(warning));
        record.entry.warnings.0.append(&mut warnings.0);
        Draft::new(parsed, record.entry.id.clone().unwrap_or_default(), edited)
    }
}

fn parse_marc(raw: &RawRecord) -> Option<MarcRecord> {
    match formats::parse(raw, &mut Warnings::default()) {
        Ok(SourceRecord::Marc(marc)) => Some(marc),
        _ => None,
    }
}

/// A delivered record as it was before the rule set's edits.
fn as_sent<'a>(record: &Prepared, draft: &'a Option<Draft>) -> Option<Cow<'a, MarcRecord>> {
    match draft.as_ref().filter(|_| !record.is_stored())? {
        Draft { edited: true, .. } => parse_marc(&record.raw).map(Cow::Owned),
        Draft { record: SourceRecord::Marc(marc), .. } => Some(Cow::Borrowed(marc)),
        _ => None,
    }
}

/// A stored record before edits, with its protected values.
fn stored_marc(source: &PackedSource, unpacker: &Unpacker) -> Result<Option<MarcRecord>> {
    Ok(match &source.protected {
        Some(packed) => {
            Some(formats::unpack_marc(&unpacker.unpack(packed)?).map_err(anyhow::Error::msg)?)
        }
        None => parse_marc(&source.raw(unpacker)?),
    })
}
