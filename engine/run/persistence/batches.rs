//! The threads beside apply's own: one reads its next batch, and one makes match keys of its last.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use anyhow::Result;
use crossbeam_channel::{Receiver, Sender};

use super::{
    entry::{Entry, Payload},
    spool::{Frame, Spool},
};
use crate::{
    model::RecordKey,
    run::{dedup_frbr::EarlyKeys, lower_thread_priority},
    store::batch_size,
};

pub const BATCH_RECORDS: usize = 5000;
const BATCH_BYTES: u64 = 32 << 20;
const KEYS_AT_ONCE: usize = 250;

#[derive(Default)]
pub struct Batch {
    pub items: Vec<Item>,
    /// How many of the spool's chunks are done once this batch is.
    pub chunks_done: u64,
}

pub struct Item {
    pub number: u64,
    pub file: usize,
    pub entry: Entry,
    pub payload: Payload,
}

/// A batch that is in the catalog, with the keys of the records that it gave new match vectors.
pub struct StoredBatch {
    pub items: Vec<Item>,
    /// Each with its item's number.
    pub matched: Vec<(RecordKey, u64)>,
}

/// It takes only idle time, and ends on `is_done` wherever it is.
pub fn make_keys(
    batches: &Receiver<StoredBatch>,
    keys: &EarlyKeys,
    spool: &Spool,
    is_done: &AtomicBool,
) {
    let Some(folder) = spool.path().parent() else { return };
    lower_thread_priority();
    for StoredBatch { items, matched } in batches {
        let vectors = matched.iter().filter_map(|&(key, number)| {
            let (vector, _) = items[(number - items[0].number) as usize].payload.vector.as_ref()?;
            Some((key, &vector[..]))
        });
        for vectors in Vec::from_iter(vectors).chunks(KEYS_AT_ONCE) {
            if is_done.load(Relaxed) || keys.make(vectors, folder).is_err() {
                return;
            }
        }
    }
}

pub fn read_batches(spool: &Spool, chunks_to_skip: u64, batches: &Sender<Batch>) -> Result<()> {
    let mut reader = spool.read()?;
    let mut batch = Batch::default();
    let (mut number, mut chunks, mut start) = (0, 0, 0);
    while let Some(frame) = reader.frame()? {
        let Frame::Chunk { file, entries } = frame else { continue };
        let numbers = number..;
        number += entries.len() as u64;
        chunks += 1;
        if chunks <= chunks_to_skip {
            start = reader.offset();
            continue;
        }
        let items = entries.into_iter().zip(reader.payloads()?).zip(numbers);
        batch.items.extend(items.map(|((entry, payload), number)| Item {
            number,
            file,
            entry,
            payload,
        }));
        batch.chunks_done = chunks;
        if batch.items.len() >= batch_size(BATCH_RECORDS) || reader.offset() - start >= BATCH_BYTES
        {
            start = reader.offset();
            if batches.send(std::mem::take(&mut batch)).is_err() {
                return Ok(());
            }
        }
    }
    if !batch.items.is_empty() {
        let _ = batches.send(batch);
    }
    Ok(())
}
