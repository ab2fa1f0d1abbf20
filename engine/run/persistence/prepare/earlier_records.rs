//! Compares each record with the earlier ones of its delivery, as if those were stored already.

use std::{
    fs::File,
    io::{Read, Seek, SeekFrom, Write},
    ops::Range,
    sync::Arc,
};

use anyhow::Result;
use foldhash::{HashMap, HashSet};

use super::{
    intake::{Matches, settle_duplicate, stored_marc},
    prepared::Prepared,
    worker::Worker,
};
use crate::{
    intake::{ItemTable, Updates},
    model::{Fingerprint, Reason, RecordId},
    record::MarcRecord,
    run::persistence::entry::{Action, Entry, Provenance},
    store::{PackedSource, Store, StoredRecord},
};

#[derive(Default)]
pub struct EarlierRecords {
    /// The ids that the delivery keeps so far.
    kept: HashSet<Arc<str>>,
    /// The first of them to bring each identifier.
    claims: HashMap<Fingerprint, Arc<str>>,
    versions: HashMap<String, LastVersion>,
    /// Holds those versions, which may be too many for memory.
    scratch: Option<File>,
    /// The large records that the current chunk repeats. Each is ahead of its entry in `versions`
    /// until the chunk ends, and is then normalized and packed once.
    tables: HashMap<String, ItemTable>,
}

#[derive(Clone)]
struct LastVersion {
    stamp: Option<i64>,
    /// Where it is in the scratch file, unless it is the same as the stored one.
    place: Option<Range<u64>>,
}

impl EarlierRecords {
    pub fn remember(&mut self, entry: &Entry) {
        let Some(id) = entry.id.as_deref() else { return };
        match (&entry.action, &entry.intake) {
            (Action::Keep { .. }, Some(intake)) => {
                let id: Arc<str> = id.into();
                self.kept.insert(id.clone());
                for hash in &intake.identifiers {
                    let claimant = self.claims.entry(*hash).or_insert_with(|| id.clone());
                    if *claimant != id && !self.kept.contains(claimant) {
                        *claimant = id.clone();
                    }
                }
            }
            (Action::Delete, _) => drop(self.kept.remove(id)),
            _ => {}
        }
    }

    pub fn follow(
        &mut self,
        record: &mut Prepared,
        worker: &Worker,
        store: &mut Store,
    ) -> Result<()> {
        let mapping = worker.mappings.of(&record.entry);
        let mut is_renamed = false;
        if let Some(duplicates) = &mapping.duplicates {
            let matches = self.matches(record, worker.mappings.source);
            if !matches.is_empty() {
                is_renamed = settle_duplicate(duplicates, worker.mappings.source, record, &matches);
                if !is_renamed {
                    // Whatever was made of its items, none is stored.
                    record.entry.intake = None;
                    return Ok(());
                }
            }
        }
        match mapping.updates.as_ref().filter(|updates| updates.merges() && record.was_merged) {
            Some(updates) => self.merge(updates, record, is_renamed, worker, store),
            None if is_renamed => worker.prepare_again(record, None, store),
            None => Ok(()),
        }
    }

    fn matches(&self, record: &Prepared, source: &str) -> Matches {
        let (entry, mut matches) = (&record.entry, Matches::new());
        let is_new = matches!(entry.action, Action::Keep { .. } | Action::Undecided)
            && entry.present().is_none()
            && entry.id.as_deref().is_some_and(|id| !self.kept.contains(id));
        for identifier in record.identifiers.iter().filter(|_| is_new) {
            if let Some(id) = self.claims.get(&identifier.hash).filter(|id| self.kept.contains(*id))
            {
                matches.entry(RecordId::new(source, id)).or_insert_with(|| identifier.clone());
            }
        }
        matches
    }

    /// A record's later version takes in its earlier one, and then supersedes it.
    fn merge(
        &mut self,
        updates: &Updates,
        record: &mut Prepared,
        is_renamed: bool,
        worker: &Worker,
        store: &mut Store,
    ) -> Result<()> {
        let id = record.entry.id.clone().unwrap_or_default();
        let last = self.versions.get(&id).cloned();
        let is_undecided = matches!(record.entry.action, Action::Undecided);
        let is_delivered = matches!(record.entry.provenance, Provenance::File(_));
        let items = updates.independent_items().filter(|_| is_delivered);
        if !self.tables.contains_key(&id) {
            let earlier = match last.as_ref().map(|last| last.place.clone()) {
                Some(Some(place)) => self.read(place, store)?,
                Some(None) => stored_version(record.entry.stored.as_ref(), store)?,
                None if is_undecided => stored_version(record.entry.present(), store)?,
                None => None,
            };
            if let (Some(items), Some(large)) = (items, earlier.as_ref())
                && ItemTable::suits(large)
            {
                self.tables.insert(id.clone(), ItemTable::new(items, large));
            } else if earlier.is_some() || is_renamed || is_undecided {
                worker.prepare_again(record, earlier.as_ref(), store)?;
            }
        }
        if let Some((items, table)) = items.zip(self.tables.get_mut(&id)) {
            worker.prepare_part(record, items, table, store)?;
        }
        if !matches!(record.entry.action, Action::Keep { .. }) {
            return Ok(());
        }
        let stamps = last.as_ref().and_then(|last| last.stamp).zip(record.entry.stamp);
        if let Some((theirs, _)) = stamps.filter(|(theirs, ours)| ours < theirs) {
            if updates.items.is_none() {
                return Ok(());
            }
            // A bib's 005 doesn't date its items, and only this version has them all.
            record.entry.stamp = Some(theirs);
        }
        if record.is_partial {
            let (stamp, place) = (record.entry.stamp, last.and_then(|last| last.place));
            self.versions.insert(id, LastVersion { stamp, place });
            return Ok(());
        }
        self.keep_version(id, record, worker)
    }

    /// Makes the last partial version of each record whole. It supersedes the others.
    pub fn end_chunk(
        &mut self,
        chunk: &mut [Prepared],
        worker: &Worker,
        store: &mut Store,
    ) -> Result<()> {
        let mut failed = HashMap::default();
        for record in chunk.iter_mut().rev().filter(|record| record.is_partial) {
            let id = record.entry.id.clone().unwrap_or_default();
            if let Some(table) = self.tables.remove(&id) {
                worker.complete_part(record, table.whole(), store)?;
                match &record.entry.action {
                    Action::Fail { reason, .. } => drop(failed.insert(id, reason.clone())),
                    _ => self.keep_version(id, record, worker)?,
                }
            } else if let Some(reason) = failed.get(&id) {
                record.fail(Reason::clone(reason));
            }
        }
        self.tables.clear();
        Ok(())
    }

    fn keep_version(&mut self, id: String, record: &Prepared, worker: &Worker) -> Result<()> {
        let place = record.payload.source.as_ref().map(|source| self.write(source, worker));
        self.versions
            .insert(id, LastVersion { stamp: record.entry.stamp, place: place.transpose()? });
        Ok(())
    }

    fn write(&mut self, source: &PackedSource, worker: &Worker) -> Result<Range<u64>> {
        let scratch = match &mut self.scratch {
            Some(scratch) => scratch,
            none => none.insert(tempfile::tempfile_in(worker.intake.folder)?),
        };
        let (start, bytes) = (scratch.seek(SeekFrom::End(0))?, postcard::to_stdvec(source)?);
        scratch.write_all(&bytes)?;
        Ok(start..start + bytes.len() as u64)
    }

    fn read(&mut self, place: Range<u64>, store: &mut Store) -> Result<Option<MarcRecord>> {
        let Some(scratch) = &mut self.scratch else { return Ok(None) };
        let mut bytes = vec![0; usize::try_from(place.end - place.start)?];
        scratch.seek(SeekFrom::Start(place.start))?;
        scratch.read_exact(&mut bytes)?;
        stored_marc(&postcard::from_bytes(&bytes)?, &store.unpacker()?)
    }
}

fn stored_version(stored: Option<&StoredRecord>, store: &mut Store) -> Result<Option<MarcRecord>> {
    let Some(key) = stored.map(|stored| stored.key) else { return Ok(None) };
    let Some(source) = store.sources(&[key])?.remove(&key) else { return Ok(None) };
    stored_marc(&source, &store.unpacker()?)
}
