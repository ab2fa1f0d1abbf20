//! What a record's fate needs to know of the rest of its delivery, later files included.
//!
//! That takes a further reading, which is made only once a record has met another stored one.

use std::sync::{Arc, PoisonError};

use anyhow::Result;
use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::as_sent;
use crate::{
    intake::Identifier,
    model::Fingerprint,
    run::{
        entry::Action,
        prepare::{
            Part, Preparation,
            arrivals::{Arrival, Chunker},
        },
    },
    store::{Store, StoredRecord},
};

#[derive(Default)]
pub struct Survey {
    /// The ids whose last word in the delivery is a deletion.
    deleted: HashSet<String>,
    /// For each item, the ids of the records that bring it.
    items: HashMap<Fingerprint, Vec<String>>,
}

impl Survey {
    /// A record that is about to go must not keep its successor out.
    pub fn outlasts(&self, record: &StoredRecord, source: &str) -> bool {
        record.id.source() != source || !self.deleted.contains(record.id.source_id())
    }

    pub fn sent_under(&self, item: &Identifier) -> &[String] {
        self.items.get(&item.hash).map_or(&[], Vec::as_slice)
    }
}

impl Preparation<'_> {
    pub(super) fn survey(&self, store: &mut Store) -> Result<Arc<Survey>> {
        let mut made = self.door.survey.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(survey) = &*made {
            return Ok(survey.clone());
        }
        let (mut survey, mut reading) = (Survey::default(), store.another()?);
        for part in self.door.parts.iter().filter(|part| !matches!(part, Part::StoredRecords)) {
            let mut surveyed = Ok(());
            let mut visit = |arrivals, _| {
                surveyed = self.survey_chunk(arrivals, &mut survey, store);
                surveyed.is_ok()
            };
            Chunker::new(0, &mut visit).read(part, self.source, self.mapping, &mut reading)?;
            surveyed?;
        }
        for ids in survey.items.values_mut() {
            ids.sort_unstable();
            ids.dedup();
        }
        Ok(made.insert(Arc::new(survey)).clone())
    }

    fn survey_chunk(
        &self,
        arrivals: Vec<Arrival>,
        survey: &mut Survey,
        store: &mut Store,
    ) -> Result<()> {
        let unpacker = store.unpacker()?;
        let read = arrivals.into_par_iter().map(|arrival| {
            let (record, draft) = self.identify(arrival, &unpacker)?;
            let updates = self.mapping_for(&record.entry).updates.as_ref();
            let keys = updates.and_then(|updates| {
                let items = updates.items.as_ref()?;
                Some(items.identifiers(&*as_sent(&record, &draft)?, self.source))
            });
            Ok((record, draft.is_some(), keys))
        });
        for (mut record, is_kept, keys) in read.collect::<Result<Vec<_>>>()? {
            let is_deletion = !is_kept && matches!(record.entry.action, Action::Delete);
            if is_deletion && record.entry.id.is_none() {
                self.look_up(std::slice::from_mut(&mut record), store)?;
            }
            let Some(id) = record.entry.id else { continue };
            for key in keys.into_iter().flatten() {
                survey.items.entry(key.hash).or_default().push(id.clone());
            }
            if is_deletion {
                survey.deleted.insert(id);
            } else if is_kept {
                survey.deleted.remove(&id);
            }
        }
        Ok(())
    }
}
