//! The few steps that depend on a delivery's earlier records, and so are taken in order.

use anyhow::Result;
use foldhash::{HashMap, HashSet};

use super::{
    chunks::{Incoming, Part},
    earlier_records::EarlierRecords,
    identify::find_stored,
    prepared::Prepared,
    worker::Worker,
};
use crate::{
    formats,
    model::Fingerprint,
    record::RawRecord,
    run::persistence::entry::{Action, Entry, Provenance},
    store::{ComponentOf, Store},
};

/// Each further row has the title normalized again, so their number is bounded.
const MAX_ROWS_OF_A_TITLE: u32 = 500;

#[derive(Default)]
pub struct OrderedPass {
    /// The id that each OAI identifier last came with, where the two differ.
    ids: HashMap<String, String>,
    /// The current file's rows so far for each id, and their number.
    titles: HashMap<String, (RawRecord, u32)>,
    /// The ids of the records that the delivery keeps. Only a deletion list needs them.
    kept: Option<HashSet<Fingerprint>>,
    earlier: EarlierRecords,
}

impl OrderedPass {
    pub fn new(parts: &[Part]) -> Self {
        let has_list = parts.iter().any(|part| matches!(part, Part::DeletionList(_)));
        Self { kept: has_list.then(HashSet::default), ..Self::default() }
    }

    /// Whether a file's entries can't be followed up from the spool alone.
    pub fn needs_whole_file(part: &Part, worker: &Worker) -> bool {
        // A list's headings leave no entries, so the entries don't tell how far it was read.
        matches!(part, Part::DeletionList(_)) || worker.mappings.own.rules.combines_rows()
    }

    pub fn remember(&mut self, entry: &Entry) {
        self.earlier.remember(entry);
        if let (Action::Keep { .. }, Some(kept)) = (&entry.action, &mut self.kept) {
            kept.extend(entry.id.as_deref().map(Fingerprint::of));
        }
        if let (Some(identifier), Some(id)) = (&entry.envelope_id, &entry.id)
            && ComponentOf::read(Some(identifier)).is_none()
        {
            self.ids.insert(identifier.clone(), id.clone());
        }
    }

    pub fn end_file(&mut self) {
        self.titles.clear();
    }

    pub fn follow(
        &mut self,
        chunk: &mut Vec<Prepared>,
        worker: &Worker,
        store: &mut Store,
    ) -> Result<()> {
        chunk.retain(|record| !record.may_be_heading || self.is_known(&record.entry));
        for record in chunk.iter_mut() {
            self.name_deletion(record, worker, store)?;
            if worker.mappings.own.rules.combines_rows() {
                self.combine_rows(record, worker, store)?;
            }
            self.earlier.follow(record, worker, store)?;
            self.remember(&record.entry);
        }
        self.earlier.end_chunk(chunk, worker, store)
    }

    fn is_known(&self, entry: &Entry) -> bool {
        let kept = entry.id.as_deref().zip(self.kept.as_ref());
        entry.stored.is_some() || kept.is_some_and(|(id, kept)| kept.contains(&Fingerprint::of(id)))
    }

    /// A deletion that brings only an OAI identifier may mean a record of this same delivery.
    fn name_deletion(
        &self,
        record: &mut Prepared,
        worker: &Worker,
        store: &mut Store,
    ) -> Result<()> {
        let entry = &mut record.entry;
        let earlier = entry.envelope_id.as_ref().and_then(|identifier| self.ids.get(identifier));
        if matches!(entry.action, Action::Delete)
            && earlier.is_some()
            && earlier != entry.id.as_ref()
        {
            (entry.id, entry.stored) = (earlier.cloned(), None);
            find_stored(std::slice::from_mut(record), worker.mappings.source, store)?;
        }
        Ok(())
    }

    /// A title's later row takes in its earlier ones, and then supersedes them.
    fn combine_rows(
        &mut self,
        record: &mut Prepared,
        worker: &Worker,
        store: &mut Store,
    ) -> Result<()> {
        let Entry {
            provenance: Provenance::File(position),
            action: Action::Keep { .. },
            id: Some(id),
            ..
        } = &record.entry
        else {
            return Ok(());
        };
        let Some((rows, count)) = self.titles.get_mut(id) else {
            self.titles.insert(id.clone(), (record.raw.clone(), 1));
            return Ok(());
        };
        *count += 1;
        if *count > MAX_ROWS_OF_A_TITLE {
            record.fail(format!(
                "over {MAX_ROWS_OF_A_TITLE} rows have one id; check the pipe's `record_id`"
            ));
        } else if formats::join_rows(rows, &record.raw) {
            let incoming = Incoming::Delivered {
                raw: rows.clone(),
                position: position.clone(),
                joined: record.entry.joined,
            };
            if let Some(combined) = worker.prepare_chunk(vec![incoming], store)?.pop() {
                *record = combined;
            }
        }
        Ok(())
    }
}
