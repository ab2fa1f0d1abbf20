//! What a decision on one record needs to know of the rest of its delivery, later files included.
//!
//! That takes a further reading, which is made only once a record has matched another stored one.

use anyhow::Result;
use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::marc::as_sent;
use crate::{
    intake::Identifier,
    model::Fingerprint,
    run::persistence::{
        entry::Action,
        prepare::{
            chunks::{Chunker, Incoming, Part},
            identify::{find_stored, identify},
            mappings::Mappings,
        },
    },
    store::{Store, StoredRecord},
};

#[derive(Default)]
pub struct Lookahead {
    /// The ids whose last word in the delivery is a deletion.
    deleted: HashSet<String>,
    /// For each item, the ids of the records that bring it.
    items: HashMap<Fingerprint, Vec<String>>,
}

impl Lookahead {
    /// A record that is about to go must not keep its successor out.
    pub fn outlasts(&self, record: &StoredRecord, source: &str) -> bool {
        record.id.source() != source || !self.deleted.contains(record.id.source_id())
    }

    pub fn sent_under(&self, item: &Identifier) -> &[String] {
        self.items.get(&item.hash).map_or(&[], Vec::as_slice)
    }

    pub fn read(parts: &[Part], mappings: &Mappings, store: &mut Store) -> Result<Self> {
        let (mut lookahead, mut reading) = (Lookahead::default(), store.another()?);
        for part in parts.iter().filter(|part| !matches!(part, Part::StoredRecords | Part::Undo(_)))
        {
            let mut added = Ok(());
            let mut visit = |records, _| {
                added = lookahead.add(records, mappings, store);
                added.is_ok()
            };
            Chunker::new(0, &mut visit).read(part, mappings.source, mappings.own, &mut reading)?;
            added?;
        }
        for ids in lookahead.items.values_mut() {
            ids.sort_unstable();
            ids.dedup();
        }
        Ok(lookahead)
    }

    fn add(
        &mut self,
        records: Vec<Incoming>,
        mappings: &Mappings,
        store: &mut Store,
    ) -> Result<()> {
        let unpacker = store.unpacker()?;
        let read = records.into_par_iter().map(|incoming| {
            let (record, draft) = identify(incoming, mappings, &unpacker)?;
            let updates = mappings.of(&record.entry).updates.as_ref();
            let keys = updates.and_then(|updates| {
                let items = updates.items.as_ref()?;
                Some(items.identifiers(&*as_sent(&record, &draft)?, mappings.source))
            });
            Ok((record, draft.is_some(), keys))
        });
        for (mut record, is_kept, keys) in read.collect::<Result<Vec<_>>>()? {
            let is_deletion = !is_kept && matches!(record.entry.action, Action::Delete);
            if is_deletion && record.entry.id.is_none() {
                find_stored(std::slice::from_mut(&mut record), mappings.source, store)?;
            }
            let Some(id) = record.entry.id else { continue };
            for key in keys.into_iter().flatten() {
                self.items.entry(key.hash).or_default().push(id.clone());
            }
            if is_deletion {
                self.deleted.insert(id);
            } else if is_kept {
                self.deleted.remove(&id);
            }
        }
        Ok(())
    }
}
