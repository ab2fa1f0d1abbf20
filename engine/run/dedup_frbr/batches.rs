//! Divides many records into batches to match again, each of which takes little time and memory.

use anyhow::Result;
use rayon::prelude::*;

use super::index::KeyIndex;
use crate::{
    model::{Level, RecordKey},
    store::{KeyEntry, Store, batch_size},
};

/// About a second's work, which is how long other runs wait for their turn.
const RECORDS_IN_A_BATCH: usize = if cfg!(test) { 8 } else { 32_768 };
const RECORD_BITS: usize = KeyEntry::RECORD_BITS;

pub(super) struct Batches {
    order: std::vec::IntoIter<RecordKey>,
    /// By record key. A batch reaches records of later ones, which then need no turn.
    is_reached: Vec<bool>,
    loners: Vec<bool>,
}

impl Batches {
    /// The order depends on the index alone, so a resumed run makes the same batches.
    pub fn new(
        mut records: Vec<RecordKey>,
        index: &mut KeyIndex,
        store: &mut Store,
    ) -> Result<Self> {
        records.par_sort_unstable();
        let (end, mut loners) = (records.last().map_or(0, |last| last.0 as usize + 1), Vec::new());
        if records.len() > batch_size(RECORDS_IN_A_BATCH) {
            index.load_all(store)?;
            let mut largest_block = vec![0; end];
            for block in index.usable_blocks() {
                let rank = (block.len() as u64) << RECORD_BITS | block[0].record.0 as u64;
                for entry in block {
                    if let Some(largest) = largest_block.get_mut(entry.record.0 as usize) {
                        *largest = rank.max(*largest);
                    }
                }
            }
            // Records that have the same candidates go together, so that those are read once. Going
            // by a block's first record keeps a batch's reads near each other, as loading left them.
            if index.level == Level::Dedup {
                let first = |key: &RecordKey| largest_block[key.0 as usize] % (1 << RECORD_BITS);
                records.par_sort_unstable_by_key(|key| (first(key), *key));
            }
            loners = Vec::from_iter(largest_block.iter().map(|rank| *rank == 0));
            // The report learns of the commonest key from a record that has it.
            if let Some(is_loner) =
                index.commonest().and_then(|it| loners.get_mut(it.example.0 as usize))
            {
                *is_loner = false;
            }
        }
        Ok(Self { order: records.into_iter(), is_reached: vec![false; end], loners })
    }

    /// By record key, some of those that share no usable key. Their keys needn't be made again.
    pub fn loners(&self) -> &[bool] {
        &self.loners
    }

    /// Call it when the index has changed.
    pub fn forget_loners(&mut self) {
        self.loners = Vec::new();
    }

    /// Sorted, and empty at the end.
    pub fn next_batch(&mut self) -> Vec<RecordKey> {
        let waiting = self.order.by_ref().filter(|key| !self.is_reached[key.0 as usize]);
        let mut batch = Vec::from_iter(waiting.take(batch_size(RECORDS_IN_A_BATCH)));
        batch.sort_unstable();
        batch
    }

    /// At most so many records are in later batches.
    pub fn remaining(&self) -> usize {
        self.order.len()
    }

    /// Whether it is one of the records, and reached for the first time.
    pub fn reach(&mut self, key: RecordKey) -> bool {
        self.is_reached.get_mut(key.0 as usize).is_some_and(|was| !std::mem::replace(was, true))
    }
}
