//! Groups one level in steps. Each is one transaction, and other runs get their turn between two.
//!
//! A run first takes in its own changes. Where those are too many for a step, or the profile has
//! changed, it makes the key index again and puts every record in the *backlog*, which is then
//! matched batch by batch. Only the holder of [`LockName::Regrouping`] does such long work, or
//! changes the basis, so a small run neither inherits the backlog nor pulls the rules from under it.

use std::time::{Duration, Instant};

use anyhow::Result;

use super::{
    EarlyKeys, GroupingReport,
    basis::Basis,
    batches::Batches,
    fresh_keys::FreshKeys,
    has_current_profile,
    index::KeyIndex,
    keys_of,
    numbering::Numbering,
    review_queue::QueueUpdate,
    widening::{Clusters, Widening},
};
use crate::{
    model::{Level, RecordKey, SourceCode},
    run::RunMonitor,
    store::{Counter, CrashPoint, LockMode, LockName, Store, batch_size},
};

/// Bounds a step's memory. Changed records are not divided among steps, since a group whose
/// members changed in different steps would part and lose its id.
const NEW_RECORDS_IN_A_STEP: usize = if cfg!(test) { 5 } else { 250_000 };
/// Changes to more than one in so many records are cheaper to take in by matching them all.
const SHARE_FOR_A_NEW_INDEX: usize = if cfg!(test) { 2 } else { 8 };
/// Long enough for those who wait for the lock to try it again.
const PAUSE_BETWEEN_STEPS: Duration = Duration::from_millis(25);

pub(super) enum Next {
    Step,
    /// The step was not made, and needs [`LockName::Regrouping`].
    WaitForTurn,
    /// The same, unless the run that holds it takes up this profile and these overrides.
    WaitForBasis,
    End,
}

pub(super) struct Steps<'a> {
    keys: &'a EarlyKeys<'a>,
    level: Level,
    source: Option<&'a SourceCode>,
    monitor: &'a RunMonitor,
    basis: Basis,
    index: KeyIndex,
    /// The stored index that `index` was read from.
    index_version: i64,
    /// Set once the run's own changes are in.
    backlog: Option<Batches>,
    done: usize,
    pub report: GroupingReport,
}

impl<'a> Steps<'a> {
    pub fn new(
        keys: &'a EarlyKeys<'a>,
        level: Level,
        source: Option<&'a SourceCode>,
        monitor: &'a RunMonitor,
    ) -> Self {
        let matching = keys.matching;
        Self {
            keys,
            level,
            source,
            monitor,
            basis: Basis::of(matching, level),
            index: KeyIndex::for_grouping(matching, level),
            index_version: 0,
            backlog: None,
            done: 0,
            report: GroupingReport::new(level),
        }
    }

    pub fn repeat(
        mut self,
        step: fn(&mut Self, &mut Store) -> Result<Next>,
        store: &mut Store,
    ) -> Result<GroupingReport> {
        let Self { level, monitor, .. } = self;
        let keep_waiting = || Ok(monitor.check()?);
        loop {
            let (start, step) = (Instant::now(), |store: &mut Store| step(&mut self, store));
            match store.locked(&LockName::Groups, LockMode::Exclusive, &keep_waiting, step)? {
                Next::Step => std::thread::sleep(PAUSE_BETWEEN_STEPS.min(start.elapsed() / 8)),
                Next::WaitForTurn => super::wait_for_turn(store, monitor)?,
                Next::WaitForBasis => {
                    store.lock_unless(&LockName::Regrouping, LockMode::Exclusive, |store| {
                        keep_waiting()?;
                        Ok(Basis::stored(store, level)?.as_ref() == Some(&self.basis))
                    })?;
                }
                Next::End => return Ok(self.report),
            }
        }
    }

    /// As `step`, if that would make the index under a new profile.
    pub fn take_up_profile(&mut self, store: &mut Store) -> Result<Next> {
        match has_current_profile(store, self.keys.matching, self.level)? {
            true => Ok(Next::End),
            false => self.take_in_changes(store),
        }
    }

    /// The caller holds [`LockName::Groups`].
    pub fn step(&mut self, store: &mut Store) -> Result<Next> {
        let version = store.counter(Counter::KeyIndex(self.level))?;
        if std::mem::replace(&mut self.index_version, version) != version {
            self.index.forget_outdated(store)?;
            self.backlog.iter_mut().for_each(Batches::forget_loners);
        }
        if let Some(backlog) = self.backlog.take() {
            return self.match_backlog(backlog, store);
        }
        let next = self.take_in_changes(store)?;
        if matches!(next, Next::End) && store.has_backlog(self.level)? && has_turn(store)? {
            let records = store.backlog(self.level)?;
            self.index.watch(store)?;
            self.backlog = Some(Batches::new(records, &mut self.index, store)?);
            return Ok(Next::Step);
        }
        Ok(next)
    }

    fn take_in_changes(&mut self, store: &mut Store) -> Result<Next> {
        let level = self.level;
        let (mut new, mut known) = (Vec::new(), Vec::new());
        for change in store.changes(level, self.source)? {
            if change.is_new { new.push(change.key) } else { known.push(change.key) }
        }
        let mut unchanged = store.requeued(level)?;
        let old = Basis::stored(store, level)?.filter(|old| *old != self.basis);
        if new.is_empty() && known.is_empty() && unchanged.is_empty() && old.is_none() {
            return Ok(Next::End);
        }
        let (changes, most) = (new.len() + known.len(), batch_size(NEW_RECORDS_IN_A_STEP));
        if (old.is_some() || changes.max(unchanged.len()) > most) && !has_turn(store)? {
            return Ok(if old.is_some() { Next::WaitForBasis } else { Next::WaitForTurn });
        }
        let is_new_profile = old.as_ref().is_some_and(|old| old.profile != self.basis.profile);
        self.report.is_under_new_profile |= is_new_profile;
        let is_large = changes > most
            && changes * SHARE_FOR_A_NEW_INDEX > store.counter(Counter::Record)? as usize;
        if is_new_profile || is_large {
            return self.make_index(sorted(new, &known), store).map(|()| Next::End);
        }
        let postponed =
            if unchanged.len() > most { std::mem::take(&mut unchanged) } else { vec![] };
        if let Some(old) = &old {
            unchanged.extend(keys_of(store, self.basis.overruled_since(old))?);
        }
        let later = new.len().saturating_sub(most);
        new.truncate(most);
        let changed = sorted(new, &known);
        let step =
            Step { changed: &changed, known: &known, unchanged: &unchanged, later, loners: &[] };
        let (_, numbering, review_queue) = self.cluster(step, &changed, store)?;
        self.commit(store, |steps, store| {
            if steps.index.save(store)? {
                steps.index_version = store.take_numbers(Counter::KeyIndex(level), 1)?;
            }
            let moved = numbering.save(store, &mut steps.report)?;
            if level == Level::Dedup {
                store.requeue(Level::Frbr, &moved)?;
            }
            review_queue.save(store)?;
            store.dequeue(level, &changed)?;
            store.add_to_backlog(level, &postponed)?;
            steps.basis.save(store, level)
        })?;
        Ok(if later > 0 { Next::Step } else { Next::End })
    }

    fn make_index(&mut self, changed: Vec<RecordKey>, store: &mut Store) -> Result<()> {
        let (matching, level, monitor) = (self.keys.matching, self.level, self.monitor);
        let progress = |_| {
            monitor.progress(0, changed.len() as u64);
            Ok(monitor.check()?)
        };
        let mut keys =
            store.read(|store| FreshKeys::new(store, self.keys, level, &changed, &progress))?;
        // Those that are gone may still have pairs for review.
        let records = sorted(std::mem::take(&mut keys.records), &changed);
        self.index = KeyIndex::for_grouping(matching, level);
        self.commit(store, |steps, store| {
            keys.save(store)?;
            steps.index_version = store.take_numbers(Counter::KeyIndex(level), 1)?;
            store.dequeue(level, &changed)?;
            store.add_to_backlog(level, &records)?;
            steps.basis.save(store, level)
        })
    }

    fn match_backlog(&mut self, mut backlog: Batches, store: &mut Store) -> Result<Next> {
        let (level, batch) = (self.level, backlog.next_batch());
        if batch.is_empty() {
            return Ok(Next::End);
        }
        let step = Step {
            changed: &[],
            known: &[],
            unchanged: &batch,
            later: backlog.remaining(),
            loners: backlog.loners(),
        };
        let (clusters, numbering, review_queue) = self.cluster(step, &batch, store)?;
        let mut reached = sorted(clusters.members.iter().map(|it| it.key).collect(), &batch);
        reached.retain(|&key| backlog.reach(key));
        self.commit(store, |steps, store| {
            let moved = numbering.save(store, &mut steps.report)?;
            if level == Level::Dedup {
                // In the queue, the next small run would inherit them.
                store.add_to_backlog(Level::Frbr, &moved)?;
            }
            review_queue.save(store)?;
            store.remove_from_backlog(level, &reached)
        })?;
        let next = if backlog.remaining() > 0 { Next::Step } else { Next::End };
        self.backlog = Some(backlog);
        Ok(next)
    }

    /// `perhaps_gone` are records whose pairs for review go too if they are not reached.
    fn cluster(
        &mut self,
        Step { changed, known, unchanged, later, loners }: Step,
        perhaps_gone: &[RecordKey],
        store: &mut Store,
    ) -> Result<(Clusters, Numbering, QueueUpdate)> {
        let Self { keys, level, monitor, done, .. } = *self;
        let size = changed.len() + unchanged.len();
        self.done += size;
        let progress = |reached: usize| {
            monitor.progress((done + size.min(reached)) as u64, (done + size + later) as u64);
            Ok(monitor.check()?)
        };
        store.read(|store| {
            let mut widening = Widening::new(store, keys, level, &mut self.index, changed);
            widening.loners = loners;
            widening.add_changes(known, unchanged, &progress)?;
            let clusters = widening.cluster(&progress, &mut self.report)?;
            let review_queue = match level {
                Level::Dedup => QueueUpdate::new(&clusters, perhaps_gone, keys.matching, store)?,
                Level::Frbr => QueueUpdate::default(),
            };
            let numbering = Numbering::new(level, &clusters, store)?;
            Ok((clusters, numbering, review_queue))
        })
    }

    fn commit(
        &mut self,
        store: &mut Store,
        work: impl FnOnce(&mut Self, &mut Store) -> Result<()>,
    ) -> Result<()> {
        store.write(|store| work(self, store))?;
        CrashPoint::GroupsStored.pass();
        tracing::debug!(done = self.done, "groups committed");
        Ok(())
    }
}

/// The records that a step starts from.
struct Step<'a> {
    /// Sorted.
    changed: &'a [RecordKey],
    /// Those of the changed that have keys in the index.
    known: &'a [RecordKey],
    unchanged: &'a [RecordKey],
    /// How many are left for later steps.
    later: usize,
    /// See [`Batches::loners`].
    loners: &'a [bool],
}

fn has_turn(store: &mut Store) -> Result<bool> {
    store.try_lock(&LockName::Regrouping, LockMode::Exclusive)
}

fn sorted(mut keys: Vec<RecordKey>, more: &[RecordKey]) -> Vec<RecordKey> {
    keys.extend(more);
    keys.sort();
    keys.dedup();
    keys
}
