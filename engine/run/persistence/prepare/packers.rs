//! Gives a source its compression dictionaries. They are learned from its first sizeable chunk, and
//! again as a first load goes on, since a file's first records are often unlike the rest.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::Result;

use crate::{
    model::SourceCode,
    record::{Pnx, RawRecord},
    store::{Packer, Packing, Store},
};

const MIN_SAMPLES: usize = 80;
const SAMPLES: usize = 200;
/// After so many records, and each time that they have grown by `GROWTH`, they are learned again.
const RECORDS_BEFORE_LEARNING_AGAIN: usize = 40_000;
const GROWTH: usize = 8;

pub struct Packers {
    pub source: Packer,
    pub pnx: Packer,
}

pub struct SourcePackers {
    source: SourceCode,
    state: Mutex<(Arc<Packers>, Option<Learning>)>,
}

#[derive(Default)]
struct Learning {
    records: usize,
    /// The number of records at which to learn next. The first time is at once.
    due: usize,
    /// Of source records and of their PNX, spread evenly over the records so far.
    samples: Vec<[Vec<u8>; 2]>,
}

impl Learning {
    /// Gives the samples when it is time to learn from them.
    fn add(&mut self, records: &[(&RawRecord, &Pnx)]) -> Option<Vec<[Vec<u8>; 2]>> {
        if self.due == 0 && records.len() < MIN_SAMPLES {
            return None;
        }
        let step = (self.due.max(records.len()) / SAMPLES).max(1);
        for (raw, pnx) in records {
            self.records += 1;
            if self.records.is_multiple_of(step) {
                self.samples.push(Packer::samples(&raw.bytes, pnx));
            }
        }
        (self.records >= self.due).then(|| {
            self.due = RECORDS_BEFORE_LEARNING_AGAIN.max(self.due * GROWTH);
            std::mem::take(&mut self.samples)
        })
    }
}

fn load(source: &SourceCode, store: &mut Store) -> Result<Arc<Packers>> {
    Ok(Arc::new(Packers {
        source: store.packer(source, Packing::Source)?,
        pnx: store.packer(source, Packing::Pnx)?,
    }))
}

impl SourcePackers {
    pub fn new(source: &SourceCode, may_learn: bool, store: &mut Store) -> Result<Self> {
        let packers = load(source, store)?;
        let learning = (may_learn && !packers.pnx.has_dictionary()).then(Learning::default);
        Ok(Self { source: source.clone(), state: Mutex::new((packers, learning)) })
    }

    fn state(&self) -> MutexGuard<'_, (Arc<Packers>, Option<Learning>)> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Other threads go on with the old ones while this one learns.
    pub fn for_records(
        &self,
        records: &[(&RawRecord, &Pnx)],
        store: &mut Store,
    ) -> Result<Arc<Packers>> {
        let samples = self.state().1.as_mut().and_then(|learning| learning.add(records));
        if let Some(samples) = samples {
            for (at, packing) in [Packing::Source, Packing::Pnx].into_iter().enumerate() {
                // The latest come first, as there may not be room for all.
                let samples = samples.iter().rev().map(|both| &both[at][..]);
                if let Some(dictionary) = Packer::train(samples) {
                    store.add_dictionary(&self.source, packing, &dictionary)?;
                }
            }
            let packers = load(&self.source, store)?;
            self.state().0 = packers;
        }
        Ok(self.state().0.clone())
    }
}
