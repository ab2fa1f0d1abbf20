//! Normalizes again the records whose holdings, authority or looked-up records have changed.
//!
//! Each source that has such records follows the change feed from a position of its own. That
//! moves only under the source's lock, and only once the work is done, so neither a kill nor
//! another source's run can make it miss a change.

use std::{
    collections::{BTreeMap, BTreeSet},
    time::{Duration, Instant},
};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{
    apply::store_renormalized,
    entry::{Action, Entry, Payload},
    prepare::{Mappings, renormalize},
};
use crate::{
    model::{Fingerprint, Mistakes, Outcome, RecordKey, SourceCode, Topic, Warning},
    run::{
        Activity,
        context::{RunContext, RunReport},
        delivery::{Delivery, DeliveryKind},
        lookups::parse_stored,
    },
    site::Pipe,
    store::{FeedKind, FeedPosition, Hashes, LockMode, LockName, Setting, Store},
};

const FEED_ENTRIES_AT_ONCE: i64 = 100;
const RECORDS_AT_ONCE: usize = 2000;
/// Two sources may look each other up, so neither can wait for the other's run to end.
const LONGEST_WAIT: Duration = Duration::from_secs(2);
const EXAMPLES: usize = 3;

/// A source whose records depend on others. Stored as JSON.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Follower {
    position: i64,
    /// The sources that it looks up, or takes its authority records from.
    looks_up: BTreeSet<SourceCode>,
}

type Followers = BTreeMap<SourceCode, Follower>;

fn followers(store: &mut Store) -> Result<Followers> {
    let stored = store.setting(Setting::Followers)?;
    Ok(stored.as_deref().map(serde_json::from_str).transpose()?.unwrap_or_default())
}

/// Call it inside a write.
fn change_followers(store: &mut Store, change: impl FnOnce(&mut Followers)) -> Result<()> {
    let mut all = followers(store)?;
    change(&mut all);
    store.set_setting(Setting::Followers, &serde_json::to_string(&all)?)
}

/// Has the pipe's source follow the change feed, if it needs to. Call it before any record is
/// prepared.
pub fn follow_changes(RunContext { site, pipe, .. }: RunContext, store: &mut Store) -> Result<()> {
    let (Some(source), Some(mapping)) = (&pipe.source, &pipe.mapping) else { return Ok(()) };
    let sources = mapping.enrichment.iter().flat_map(|set| set.sources());
    let mut looks_up = BTreeSet::from_iter(sources.cloned());
    looks_up.extend(site.pipes_of(source).iter().flat_map(|(_, pipe)| pipe.authority_sources()));
    let known = followers(store)?.remove(source);
    let is_noted = match &known {
        Some(known) => known.looks_up == looks_up,
        None => looks_up.is_empty() && !site.has_holdings(source),
    };
    if is_noted {
        return Ok(());
    }
    let position = known.map_or(store.feed_end()?.0, |known| known.position);
    let follower = Follower { position, looks_up };
    store.write(|store| change_followers(store, |all| drop(all.insert(source.clone(), follower))))
}

/// Brings the run's own source up to date, and those that look it up.
pub fn update_dependents(
    context: RunContext,
    report: &mut RunReport,
    store: &mut Store,
) -> Result<()> {
    let own = context.pipe.source()?;
    for (source, follower) in followers(store)? {
        if source == *own {
            catch_up(&source, context, report, store)?;
            if context.site.has_holdings(own) {
                count_waiting(own, report, store)?;
            }
        } else if follower.looks_up.contains(own) && follower.position < store.feed_end()?.0 {
            let lock = LockName::Source(source.clone());
            if !lock_soon(&lock, store)? {
                report.warn(&put_off(&source, "it has a run of its own going"));
                continue;
            }
            let result = catch_up(&source, context, report, store);
            store.unlock(&lock)?;
            result?;
        }
    }
    Ok(())
}

/// The other sources whose records depend on this one's.
pub fn dependent_sources(own: &SourceCode, store: &mut Store) -> Result<Vec<SourceCode>> {
    let mut all = followers(store)?;
    all.retain(|source, follower| source != own && follower.looks_up.contains(own));
    Ok(all.into_keys().collect())
}

fn lock_soon(lock: &LockName, store: &mut Store) -> Result<bool> {
    let start = Instant::now();
    while !store.try_lock(lock, LockMode::Exclusive)? {
        if start.elapsed() > LONGEST_WAIT {
            return Ok(false);
        }
        std::thread::sleep(LONGEST_WAIT / 50);
    }
    Ok(true)
}

fn count_waiting(source: &SourceCode, report: &mut RunReport, store: &mut Store) -> Result<()> {
    let keys = store.waiting_holdings(source)?;
    let mut first = store.records_by_key(&keys[..EXAMPLES.min(keys.len())])?;
    first.sort_by_key(|record| record.key);
    report.detail.waiting_holdings = Some(keys.len() as u64);
    report.detail.waiting_examples = first.into_iter().map(|record| record.id).collect();
    Ok(())
}

fn put_off(source: &SourceCode, why: &str) -> Warning {
    let kind = "records that depend on changed ones will be updated by their source's next run";
    Warning::new(kind, format!("{source}: {why}"))
}

/// The store must hold the source's lock.
fn catch_up(
    source: &SourceCode,
    context: RunContext,
    report: &mut RunReport,
    store: &mut Store,
) -> Result<()> {
    let Some(Follower { position, .. }) = followers(store)?.remove(source) else { return Ok(()) };
    let mut position = FeedPosition(position);
    if position == store.feed_end()? {
        return Ok(());
    }
    if store.deliveries::<Delivery>(source)?.iter().any(Delivery::is_applying) {
        report.warn(&put_off(source, "its last run was interrupted"));
        return Ok(());
    }
    let others = match other_pipes(source, context) {
        Ok(others) => others,
        Err(mistakes) => {
            report.warn(&put_off(source, &mistakes.to_string()));
            return Ok(());
        }
    };
    let has_rules = |pipe: &&Pipe| pipe.source.as_ref() == Some(source) && pipe.mapping.is_some();
    let Some(pipe) = [context.pipe].into_iter().chain(&others).find(has_rules) else {
        return Ok(());
    };
    let mappings = Mappings::new(source, pipe.mapping()?, &others, true);
    // What it stores is in the feed too, and is passed over by the next round.
    loop {
        let (changed, end) = changed_records(position, store)?;
        position = end;
        if update(&changed, &mappings, RunContext { pipe, ..context }, report, store)? == 0 {
            break;
        }
    }
    store.write(|store| {
        store.settle_attachments(source)?;
        change_followers(store, |all| {
            all.entry(source.clone()).and_modify(|follower| follower.position = position.0);
        })
    })
}

/// The source's pipes that have rules, apart from the one that is running.
fn other_pipes(source: &SourceCode, context: RunContext) -> Result<Vec<Pipe>, Mistakes> {
    let mut pipes = context.site.pipes_of(source);
    pipes.retain(|(name, settings)| *name != context.pipe.name && settings.normalization.is_some());
    pipes.iter().map(|(name, _)| context.site.pipe(name)).collect()
}

/// The records of all sources that changed after a position, and the feed's end.
fn changed_records(
    mut position: FeedPosition,
    store: &mut Store,
) -> Result<(Vec<RecordKey>, FeedPosition)> {
    let (mut keys, end) = (Vec::new(), store.feed_end()?);
    while position < end {
        let entries = store.feed_after(position, FEED_ENTRIES_AT_ONCE)?;
        position = entries.last().map_or(end, |last| last.position);
        let of_records = entries.into_iter().filter(|entry| entry.kind == FeedKind::Record);
        keys.extend(of_records.flat_map(|entry| entry.ids).map(RecordKey));
    }
    keys.sort_unstable();
    keys.dedup();
    Ok((keys, position))
}

/// Gives the number of the source's records that depend on the changed ones.
fn update(
    changed: &[RecordKey],
    mappings: &Mappings,
    RunContext { site, pipe, monitor }: RunContext,
    report: &mut RunReport,
    store: &mut Store,
) -> Result<u64> {
    let source = mappings.source;
    let mut topics = store.answered_by(changed)?;
    topics.extend(changed.iter().copied().map(Topic::record));
    let looked_up = looked_up_topics(changed, mappings, store)?;
    if !looked_up.is_empty() || has_authority_records(changed, mappings, store)? {
        // A delivery that was prepared before these changes must be prepared again.
        store.write(|store| store.next_generation(source))?;
    }
    topics.extend(looked_up);
    let (stale, mut done) = (store.dependents(&topics)?, 0);
    if !stale.is_empty() {
        monitor.begin(Activity::Preparing);
        let delivery = Delivery::new(&report.run, DeliveryKind::Renormalization, pipe)?;
        renormalize(&site.root, &stale, mappings, store, &mut |mut records, store| {
            monitor.check()?;
            for (entry, payload) in &mut records {
                keep_if_failed(entry, payload, report);
            }
            let is_changed = |(entry, _): &&(Entry, _)| entry.outcome(false) != Outcome::Unchanged;
            let updated = records.iter().filter(is_changed).count() as u64;
            done += records.len() as u64;
            store_renormalized(records, &delivery, monitor, store)?;
            if updated > 0 {
                *report.detail.dependents.entry(source.to_string()).or_default() += updated;
            }
            monitor.progress(done, stale.len() as u64);
            Ok(())
        })?;
    }
    Ok(done)
}

fn has_authority_records(
    changed: &[RecordKey],
    mappings: &Mappings,
    store: &mut Store,
) -> Result<bool> {
    let sources = Vec::from_iter(mappings.all().flat_map(|it| &it.authorities).map(|it| &**it));
    for keys in changed.chunks(RECORDS_AT_ONCE).filter(|_| !sources.is_empty()) {
        if store.records_by_key(keys)?.iter().any(|it| sources.contains(&it.id.source())) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// The topics under which the source's look-ups would find the changed records now.
fn looked_up_topics(
    changed: &[RecordKey],
    mappings: &Mappings,
    store: &mut Store,
) -> Result<Vec<Topic>> {
    let Some(set) = mappings.own.enrichment.as_ref().filter(|set| set.sources().next().is_some())
    else {
        return Ok(Vec::new());
    };
    let mut topics = Vec::new();
    for keys in changed.chunks(RECORDS_AT_ONCE) {
        let mut records = store.records_by_key(keys)?;
        records.retain(|record| set.sources().any(|source| **source == *record.id.source()));
        topics.extend(records.iter().map(|it| Topic::id(it.id.source(), it.id.source_id())));
        records.retain(|record| set.matches_records_of(record.id.source()));
        for (stored, record) in parse_stored(store, records)? {
            topics.extend(set.topics_of(stored.id.source(), &record));
        }
    }
    Ok(topics)
}

/// A record that fails now keeps its last result, and counts as made under older rules. It gets no
/// failure of its own, which would replace that of a version that was delivered since.
fn keep_if_failed(entry: &mut Entry, payload: &mut Payload, report: &mut RunReport) {
    let (Action::Fail { reason, .. }, Some(stored)) = (&entry.action, &entry.stored) else {
        return;
    };
    let kind =
        "a record that depends on a changed one can't be updated; run its pipe as no_harvest";
    report.detail.warnings.add(kind, || stored.id.to_string(), &reason.to_string());
    let hashes = Hashes { rules: Fingerprint::default(), ..stored.hashes };
    (entry.action, *payload) = (Action::Keep { state: stored.state, hashes }, Payload::default());
}
