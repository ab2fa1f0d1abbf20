//! Writes an accepted delivery into the catalog, in batches that each commit with their checkpoint.

use std::{
    sync::atomic::{AtomicBool, Ordering::Relaxed},
    thread,
};

use anyhow::{Context, Result};
use crossbeam_channel::bounded;
use jiff::Timestamp;

use super::{
    batches::{BATCH_RECORDS, Batch, Item, StoredBatch, make_keys, read_batches},
    entry::{Action, Entry, Payload, Provenance},
    spool::Spool,
    winners::Winners,
};
use crate::{
    model::{Counts, Outcome, RecordId, RecordKey, Run},
    run::{
        Activity, RunMonitor,
        dedup_frbr::EarlyKeys,
        delivery::{Delivery, DeliveryKind, DeliveryState},
    },
    store::{
        Checkpointer, CrashPoint, Failure, FailureDetail, FailureId, FailureKind, LockMode,
        LockName, RecordChange, RecordState, Store, StoredRecord, VectorChange, VersionNumber,
        batch_size,
    },
};

pub struct Apply<'a> {
    pub winners: &'a Winners,
    /// The name of each part of the delivery.
    pub names: &'a [String],
    pub monitor: &'a RunMonitor,
}

/// Does `write` at a moment when nobody is grouping.
fn between_groupings<T>(
    store: &mut Store,
    monitor: &RunMonitor,
    write: impl FnOnce(&mut Store) -> Result<T>,
) -> Result<T> {
    monitor.check_suspend()?;
    store.locked(&LockName::Groups, LockMode::Shared, &|| Ok(monitor.check_suspend()?), write)
}

/// Changes the run that accepted a delivery, which may not be the one that is storing it.
pub fn update_run(
    delivery: &Delivery,
    store: &mut Store,
    change: impl FnOnce(&mut Run),
) -> Result<()> {
    let id = delivery.accepted.map_or(delivery.run, |accepted| accepted.by);
    let Some(mut run) = store.run(id)? else { return Ok(()) };
    change(&mut run);
    store.save_run(&run)
}

/// Stores records that were normalized again apart from any spool. Their failures stay as they are.
pub fn store_renormalized(
    records: Vec<(Entry, Payload)>,
    delivery: &Delivery,
    monitor: &RunMonitor,
    store: &mut Store,
) -> Result<()> {
    let items =
        records.into_iter().map(|(entry, payload)| Item { number: 0, file: 0, entry, payload });
    let (items, apply) =
        (Vec::from_iter(items), Apply { winners: &Winners::default(), names: &[], monitor });
    apply.commit(&items, delivery, store, |store| store.next_generation(&delivery.source))?;
    CrashPoint::BatchStored.pass();
    Ok(())
}

impl Apply<'_> {
    pub fn entries(
        &self,
        delivery: &mut Delivery,
        spool: &Spool,
        keys: Option<&EarlyKeys>,
        store: &mut Store,
    ) -> Result<()> {
        let DeliveryState::Applying { basis, chunks_done } = delivery.state else {
            return Ok(());
        };
        self.monitor.begin(Activity::Storing);
        let is_done = &AtomicBool::new(false);
        thread::scope(|scope| {
            let ((batches, batches_out), (stored, stored_out)) = (bounded(1), bounded(2));
            let reader = scope.spawn(move || read_batches(spool, chunks_done, &batches));
            let keys = keys.filter(|_| self.winners.entries > batch_size(BATCH_RECORDS) as u64);
            keys.map(|keys| scope.spawn(move || make_keys(&stored_out, keys, spool, is_done)));
            let mut checkpointer = Checkpointer::new(scope);
            for Batch { items, chunks_done } in batches_out {
                delivery.state = DeliveryState::Applying { basis, chunks_done };
                let delivery = &*delivery;
                let matched = self.commit(&items, delivery, store, |store| {
                    self.failures(&items, delivery, store)?;
                    update_run(delivery, store, |run| run.credit(self.counts(&items)))?;
                    delivery.save(store)
                })?;
                CrashPoint::BatchStored.pass();
                tracing::debug!(records = items.len(), "batch committed");
                let done = items.last().map_or(0, |item| item.number + 1);
                self.monitor.progress(done, self.winners.entries);
                if done < self.winners.entries {
                    checkpointer.committed(store)?;
                    // If that thread is behind, grouping makes these keys.
                    let _ = stored.try_send(StoredBatch { items, matched });
                }
            }
            is_done.store(true, Relaxed);
            reader.join().ok().context("the reader ended without its result")?
        })
    }

    fn counts(&self, items: &[Item]) -> Counts {
        let mut counts = Counts::default();
        for Item { number, entry, .. } in items {
            counts.count(entry.outcome(self.winners.is_superseded(*number)));
            (0..entry.joined).for_each(|_| counts.count(Outcome::Skipped));
        }
        counts
    }

    /// Stores the items' records, and does `also` in the same transaction. Gives
    /// [`StoredBatch::matched`].
    fn commit(
        &self,
        items: &[Item],
        delivery: &Delivery,
        store: &mut Store,
        also: impl FnOnce(&mut Store) -> Result<()>,
    ) -> Result<Vec<(RecordKey, u64)>> {
        let items =
            Vec::from_iter(items.iter().filter(|it| !self.winners.is_superseded(it.number)));
        let is_new =
            |entry: &Entry| matches!(entry.action, Action::Keep { .. }) && entry.stored.is_none();
        let new = items.iter().filter(|item| is_new(&item.entry)).count();
        let reserve = |store: &mut Store| {
            Ok((store.take_record_keys(new)?, store.take_version_numbers(items.len() - new)?))
        };
        between_groupings(store, self.monitor, |store| {
            store.write_side_by_side(reserve, |store, numbers| {
                let matched = Self::records(&items, numbers, delivery, store)?;
                store.write(also).map(|()| matched)
            })
        })
    }

    fn records(
        items: &[&Item],
        (first_key, first_version): (i64, VersionNumber),
        delivery: &Delivery,
        store: &mut Store,
    ) -> Result<Vec<(RecordKey, u64)>> {
        let mut new_keys = (first_key..).map(RecordKey);
        let (mut altered, mut matched) = (Vec::new(), Vec::new());
        let (mut changes, mut vectors, mut leaving) = (Vec::new(), Vec::new(), Vec::new());
        let (mut links, mut relinked) = (Vec::new(), Vec::new());
        for Item { entry, payload, file, number } in items {
            let before = entry.stored.as_ref();
            let Some(after) = next_version(entry, *file, delivery, || new_keys.next()) else {
                continue;
            };
            if let Some(own) = &payload.links {
                links.push((after.key, own));
                relinked.extend(entry.present().map(|old| old.key));
            }
            if entry.outcome(false) != Outcome::Unchanged {
                altered.push(changes.len());
            } else if before == Some(&after) {
                continue;
            }
            if before.is_some_and(|old| old.state == RecordState::Live)
                && after.state != RecordState::Live
            {
                leaving.push(after.key);
            }
            vectors.extend(payload.vector.as_ref().map(|vector| (changes.len(), vector)));
            matched.extend(payload.vector.as_ref().map(|_| (after.key, *number)));
            changes.push(RecordChange {
                before,
                after,
                source: payload.source.as_ref(),
                result: payload.result.as_ref(),
            });
        }
        store.change_contents(&changes, delivery.run, first_version)?;
        let vectors = vectors.into_iter().map(|(position, (vector, in_dedup))| {
            let RecordChange { before, after, .. } = &changes[position];
            VectorChange {
                key: after.key,
                id: &after.id,
                vector,
                in_dedup: *in_dedup,
                is_new: before.is_none_or(|old| old.state != RecordState::Live),
            }
        });
        store.queue_vectors(&Vec::from_iter(vectors))?;
        store.write(|store| {
            // Dated in the writer's turn, as `Store::settled_time` needs.
            let now = Timestamp::now().as_second();
            altered.iter().for_each(|&position| changes[position].after.changed = now);
            store.change_rows(&changes)?;
            store.remove_links(&relinked)?;
            store.add_links(&delivery.source, &links)?;
            store.leave_groups(&leaving).map(|()| matched)
        })
    }

    fn failures(&self, items: &[Item], delivery: &Delivery, store: &mut Store) -> Result<()> {
        let (mut fixed, mut retried, mut failed) = (Vec::new(), Vec::new(), Vec::new());
        for Item { number, file, entry, payload } in items {
            if let Provenance::Retried(failure) = &entry.provenance {
                retried.push(failure.id);
            }
            match &entry.action {
                Action::Keep { .. } | Action::Delete if !self.winners.is_superseded(*number) => {
                    fixed.extend(entry.id.as_deref());
                }
                Action::Fail { .. } if !self.winners.is_outlived(*number, entry) => {
                    failed.extend(failure(entry, payload, &self.names[*file], delivery));
                }
                _ => {}
            }
        }
        store.close_failures(&retried)?;
        store.close_failures_of(&delivery.source, &fixed)?;
        store.add_failures(&delivery.source, &failed)
    }

    /// Deletes replaced placeholders, dropped components and what a reload left out, or removes all
    /// that a source has. Safe to do twice.
    pub fn removals(&self, delivery: &Delivery, store: &mut Store) -> Result<()> {
        let replaced = Vec::from_iter(self.winners.placeholders.iter().map(String::as_str));
        let replaced = store.records_by_id(&delivery.source, &replaced)?;
        let present = replaced.iter().filter(|record| record.state.is_present());
        self.remove(present, RecordState::Deleted, delivery, store)?;

        let dropped = self.winners.dropped_components(&delivery.source, store)?;
        if !dropped.is_empty() {
            // A retry must not bring them back.
            let ids = Vec::from_iter(dropped.iter().map(|record| record.id.source_id()));
            store.write(|store| store.close_failures_of(&delivery.source, &ids))?;
            self.remove(dropped.iter(), RecordState::Deleted, delivery, store)?;
        }

        let state = match delivery.kind {
            DeliveryKind::Reload => RecordState::Deleted,
            DeliveryKind::Removal => RecordState::Removed,
            _ => return Ok(()),
        };
        let goes = |record: &&StoredRecord| match state {
            RecordState::Removed => record.state != state,
            _ => record.state.is_present() && self.winners.leaves_out(record, &delivery.pipe),
        };
        self.monitor.begin(Activity::Removing);
        let mut done = 0;
        store.each_page(&delivery.source, |store, page| {
            done += self.remove(page.iter().filter(goes), state, delivery, store)?;
            self.monitor.progress(done, 0);
            Ok(())
        })
    }

    fn remove<'r>(
        &self,
        going: impl Iterator<Item = &'r StoredRecord>,
        state: RecordState,
        delivery: &Delivery,
        store: &mut Store,
    ) -> Result<u64> {
        let going = Vec::from_iter(going);
        for going in going.chunks(batch_size(BATCH_RECORDS)) {
            let live = going.iter().filter(|record| record.state == RecordState::Live);
            let remove = |store: &mut Store| {
                // Dated inside the transaction, as `Store::settled_time` needs.
                let (run, changed) = (delivery.run, Timestamp::now().as_second());
                let changes = going.iter().map(|&before| RecordChange {
                    before: Some(before),
                    after: StoredRecord { state, run, file: None, changed, ..before.clone() },
                    source: None,
                    result: None,
                });
                store.change_records(&Vec::from_iter(changes), run)?;
                let removed =
                    going.iter().filter(|record| record.state.is_present()).count() as u64;
                update_run(delivery, store, |run| {
                    run.credit(Counts { removed, ..Counts::default() })
                })?;
                store.leave_groups(&Vec::from_iter(live.map(|record| record.key)))
            };
            between_groupings(store, self.monitor, |store| store.write(remove))?;
            CrashPoint::RemovalsStored.pass();
        }
        Ok(going.len() as u64)
    }
}

/// The row that an entry leaves in the catalog, if it touches one.
fn next_version(
    entry: &Entry,
    file: usize,
    delivery: &Delivery,
    new_key: impl FnOnce() -> Option<RecordKey>,
) -> Option<StoredRecord> {
    let (state, hashes) = match entry.action {
        Action::Keep { state, hashes } => (state, hashes),
        Action::Delete => (RecordState::Deleted, entry.present()?.hashes),
        Action::Skip { .. } | Action::Fail { .. } | Action::Undecided => return None,
    };
    let before = entry.stored.as_ref();
    let (file, origin) = (u32::try_from(file).ok(), delivery.origin);
    let (pipe, origin, run, file) = match (&entry.provenance, before) {
        (Provenance::Stored, Some(before)) => {
            return Some(StoredRecord { state, hashes, ..before.clone() });
        }
        (Provenance::Retried(failure), _) => (&failure.pipe, origin, failure.run, None),
        (Provenance::Restored(Some(old)), _) => (&old.pipe, old.origin, delivery.run, file),
        _ => (&delivery.pipe, origin, delivery.run, file),
    };
    if let Some(before) = before.filter(|_| entry.outcome(false) == Outcome::Unchanged) {
        return Some(StoredRecord { hashes, pipe: pipe.clone(), origin, ..before.clone() });
    }
    Some(StoredRecord {
        key: before.map(|before| before.key).or_else(new_key)?,
        id: RecordId::new(&delivery.source, entry.id.as_ref()?),
        state,
        pipe: pipe.clone(),
        origin,
        envelope_id: entry.envelope_id.clone(),
        stamp: entry
            .stamp
            .or(before.and_then(|before| before.stamp).filter(|_| !state.is_present())),
        hashes,
        run,
        file,
        changed: 0,
    })
}

/// The failure to keep for an entry, if it failed.
pub fn failure(
    entry: &Entry,
    payload: &Payload,
    file: &str,
    delivery: &Delivery,
) -> Option<Failure> {
    let Action::Fail { kind, reason } = &entry.action else { return None };
    let (pipe, run, file) = match (&entry.provenance, &entry.stored) {
        (Provenance::Retried(first), _) => (&first.pipe, first.run, first.detail.file.as_str()),
        (Provenance::Stored, Some(stored)) => (&stored.pipe, delivery.run, file),
        _ => (&delivery.pipe, delivery.run, file),
    };
    let reason = match &entry.provenance {
        Provenance::Retried(first) if *kind == FailureKind::Broken => first.detail.reason.clone(),
        _ => reason.to_string(),
    };
    let (id, position) = (entry.id.clone(), entry.position());
    let detail = FailureDetail { kind: *kind, file: file.to_owned(), position, id, reason };
    Some(Failure {
        id: FailureId::default(),
        pipe: pipe.clone(),
        run,
        detail,
        raw: payload.failed.clone()?,
    })
}
