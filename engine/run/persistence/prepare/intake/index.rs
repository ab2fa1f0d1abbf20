//! Finds stored records by their identifiers or their items' keys.
//!
//! The index follows the change feed, and only when a pipe is about to use it. So other pipes pay
//! nothing for it, and turning a setting on needs no reload.

use std::collections::BTreeMap;

use anyhow::Result;
use foldhash::HashMap;
use rayon::prelude::*;

use super::marc::stored_marc;
use crate::{
    intake::{DuplicateScope, Duplicates, Identifier, Items},
    model::{Fingerprint, MethodVersion, RecordKey, SourceCode},
    record::MarcRecord,
    run::RunMonitor,
    store::{FeedKind, FeedPosition, IdentifierEntry, Setting, Store, StoredRecord},
};

/// Raise it when identifiers are read differently, so that the index is built again.
const METHOD: MethodVersion = MethodVersion(1);
const PAGE: usize = 2000;
/// So many are sorted and written together.
const ENTRIES_AT_ONCE: usize = 500_000;
/// Of the records that share an identifier, only so many are read.
const MAX_HOLDERS: usize = 200;

#[derive(Clone, Copy)]
pub enum Scheme<'a> {
    Identifiers(&'a Duplicates),
    Items(&'a Items),
}

impl<'a> Scheme<'a> {
    pub fn of_duplicates(duplicates: &'a Duplicates) -> Option<Self> {
        (duplicates.scope != DuplicateScope::Delivery).then_some(Self::Identifiers(duplicates))
    }

    fn name(self) -> String {
        match self {
            Self::Identifiers(duplicates) => duplicates.scheme(),
            Self::Items(items) => items.scheme(),
        }
    }

    fn spans_catalog(self) -> bool {
        matches!(self, Self::Identifiers(own) if own.scope == DuplicateScope::Catalog)
    }

    fn covers(self, record: &StoredRecord, source: &SourceCode) -> bool {
        record.state.is_present() && (self.spans_catalog() || record.id.source() == &**source)
    }

    fn identifiers(self, record: &StoredRecord, marc: &MarcRecord) -> Vec<Identifier> {
        match self {
            Self::Identifiers(duplicates) => duplicates.identifiers(marc, record.id.source()),
            Self::Items(items) => items.identifiers(marc, record.id.source()),
        }
    }
}

#[derive(Default)]
pub struct Index {
    /// Entries that are not in the catalog. A dry run keeps all of its own here, sorted.
    unwritten: Vec<IdentifierEntry>,
}

/// Stored records, and which of them have each identifier now.
#[derive(Default)]
pub struct Holders {
    records: Vec<(StoredRecord, MarcRecord)>,
    by_hash: HashMap<Fingerprint, Vec<usize>>,
}

impl Holders {
    /// In order of id.
    pub fn of(&self, identifier: &Identifier) -> impl Iterator<Item = &(StoredRecord, MarcRecord)> {
        self.by_hash.get(&identifier.hash).into_iter().flatten().map(|at| &self.records[*at])
    }
}

impl Index {
    pub fn catch_up(
        &mut self,
        scheme: Scheme,
        source: &SourceCode,
        is_dry_run: bool,
        store: &mut Store,
        monitor: &RunMonitor,
    ) -> Result<()> {
        let name = Setting::IdentifierIndex {
            method: METHOD,
            source: (!scheme.spans_catalog()).then_some(source),
            scheme: &scheme.name(),
        };
        let end = store.feed_end()?;
        let mut add = |store: &mut Store, mut page: Vec<StoredRecord>| {
            monitor.check()?;
            page.retain(|record| scheme.covers(record, source));
            self.read(scheme, &page, store)?;
            match self.unwritten.len() >= ENTRIES_AT_ONCE && !is_dry_run {
                true => self.write(store),
                false => Ok(()),
            }
        };
        match store.setting(name)?.and_then(|position| position.parse().ok()) {
            Some(position) => {
                for keys in changed_since(FeedPosition(position), store)?.chunks(PAGE) {
                    let page = store.records_by_key(keys)?;
                    add(store, page)?;
                }
            }
            None => {
                let counts = store.record_counts()?.into_iter();
                let mut sources = Vec::from_iter(counts.map(|count| count.source));
                sources.dedup();
                sources.retain(|other| scheme.spans_catalog() || other == source);
                sources.iter().try_for_each(|source| store.each_page(source, &mut add))?;
            }
        }
        if is_dry_run {
            self.unwritten.par_sort_unstable();
            return Ok(());
        }
        store.write(|store| {
            self.write(store)?;
            store.set_setting(name, &end.0.to_string())
        })
    }

    fn read(&mut self, scheme: Scheme, records: &[StoredRecord], store: &mut Store) -> Result<()> {
        let sources = store.sources(&Vec::from_iter(records.iter().map(|record| record.key)))?;
        let unpacker = store.unpacker()?;
        let entries = records.par_iter().map(|record| {
            let marc = sources.get(&record.key).map(|source| stored_marc(source, &unpacker));
            let found = marc.transpose()?.flatten().map(|marc| scheme.identifiers(record, &marc));
            Ok(Vec::from_iter(found.iter().flatten().map(|found| (found.hash, record.key))))
        });
        self.unwritten.extend(entries.collect::<Result<Vec<_>>>()?.into_iter().flatten());
        Ok(())
    }

    fn write(&mut self, store: &mut Store) -> Result<()> {
        let mut entries = std::mem::take(&mut self.unwritten);
        entries.par_sort_unstable();
        store.write(|store| store.add_identifiers(&entries))
    }

    /// Looks up a chunk's identifiers together. Each comes with the stored version of the record
    /// that brings it, which is not worth reading for this.
    pub fn holders(
        &self,
        scheme: Scheme,
        source: &SourceCode,
        wanted: &[(Fingerprint, Option<RecordKey>)],
        store: &mut Store,
    ) -> Result<Holders> {
        let mut askers: HashMap<Fingerprint, Option<RecordKey>> = HashMap::default();
        for (hash, own) in wanted {
            let sole = askers.entry(*hash).or_insert(*own);
            *sole = sole.filter(|_| sole == own);
        }
        let hashes = Vec::from_iter(askers.keys().copied());
        let mut entries = store.identifier_entries(&hashes)?;
        for hash in &hashes {
            let from = self.unwritten.partition_point(|(other, _)| other < hash);
            entries.extend(self.unwritten[from..].iter().take_while(|(other, _)| other == hash));
        }
        entries.retain(|(hash, key)| askers.get(hash) != Some(&Some(*key)));
        if entries.is_empty() {
            return Ok(Holders::default());
        }
        entries.sort_unstable();
        entries.dedup();

        let stored = store.records_by_key(&Vec::from_iter(entries.iter().map(|(_, key)| *key)))?;
        let covered = stored.iter().filter(|record| scheme.covers(record, source));
        let by_key: HashMap<RecordKey, &StoredRecord> = covered.map(|own| (own.key, own)).collect();
        let candidates = entries.chunk_by(|a, b| a.0 == b.0).flat_map(|sharing| {
            sharing.iter().rev().filter_map(|(_, key)| by_key.get(key)).take(MAX_HOLDERS)
        });
        let candidates = BTreeMap::from_iter(candidates.map(|record| (&record.id, *record)));
        let sources = store.sources(&Vec::from_iter(candidates.values().map(|own| own.key)))?;
        let unpacker = store.unpacker()?;
        let mut holders = Holders::default();
        for record in candidates.into_values() {
            let Some(packed) = sources.get(&record.key) else { continue };
            let Some(marc) = stored_marc(packed, &unpacker)? else { continue };
            for identifier in scheme.identifiers(record, &marc) {
                let sharing = holders.by_hash.entry(identifier.hash).or_default();
                if sharing.last() != Some(&holders.records.len()) {
                    sharing.push(holders.records.len());
                }
            }
            holders.records.push((record.clone(), marc));
        }
        Ok(holders)
    }
}

fn changed_since(mut position: FeedPosition, store: &mut Store) -> Result<Vec<RecordKey>> {
    let mut keys = Vec::new();
    loop {
        let entries = store.feed_after(position, 100)?;
        let Some(last) = entries.last() else { break };
        position = last.position;
        let of_records = entries.into_iter().filter(|entry| entry.kind == FeedKind::Record);
        keys.extend(of_records.flat_map(|entry| entry.ids).map(RecordKey));
    }
    keys.sort_unstable();
    keys.dedup();
    Ok(keys)
}
