//! The catalog as it is shown: live records with their groups, and merged titles.

use anyhow::{Context, Result};
use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use serde::Serialize;

use crate::{
    formats,
    matching::{Matching, set_work_fields},
    model::{DedupId, RecordId, RecordKey, Warnings, WorkId},
    record::{Holding, Pnx, SourceRecord},
    store::{Packed, PackedSource, RecordState, Store, StoredRecord, Unpacker},
};

#[derive(Clone, Debug, Serialize)]
pub struct CatalogRecord {
    #[serde(skip)]
    pub key: RecordKey,
    pub id: RecordId,
    pub source: String,
    pub source_id: String,
    pub dedup_id: Option<DedupId>,
    pub work_id: Option<WorkId>,
    #[serde(skip)]
    work_is_grouped: bool,
    pub pnx: Pnx,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub holdings: Vec<Holding>,
}

/// What a patron finds: a group of duplicates merged into one, or a lone record.
#[derive(Clone, Debug, Serialize)]
pub struct Title {
    pub id: String,
    pub dedup_id: Option<DedupId>,
    pub work_id: Option<WorkId>,
    pub members: Vec<RecordId>,
    /// The member whose description the merged record takes.
    #[serde(skip)]
    pub preferred: RecordKey,
    /// A group's members, in order of preference. Empty for a lone record.
    #[serde(skip)]
    records: Vec<CatalogRecord>,
    pub pnx: Pnx,
    /// Those of all its members, in their order.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub holdings: Vec<Holding>,
}

/// One of a title's records.
#[derive(Clone, Copy)]
pub struct Member<'a> {
    pub key: RecordKey,
    pub id: &'a RecordId,
    pub pnx: &'a Pnx,
    pub holdings: &'a [Holding],
}

/// What an output makes a document from: a title, or a record taken alone.
pub struct TitleView<'a> {
    pub id: &'a str,
    pub pnx: &'a Pnx,
    /// The preferred one first.
    pub members: Vec<Member<'a>>,
}

impl<'a> Member<'a> {
    pub fn alone(self) -> TitleView<'a> {
        TitleView { id: self.id.as_str(), pnx: self.pnx, members: vec![self] }
    }
}

impl CatalogRecord {
    pub fn as_member(&self) -> Member<'_> {
        Member { key: self.key, id: &self.id, pnx: &self.pnx, holdings: &self.holdings }
    }

    /// The live ones among `records`, in the same order.
    pub fn load(records: &[StoredRecord], store: &mut Store) -> Result<Vec<Self>> {
        Self::load_in(&[RecordState::Live], records, store)
    }

    pub fn load_in(
        states: &[RecordState],
        records: &[StoredRecord],
        store: &mut Store,
    ) -> Result<Vec<Self>> {
        let live = Vec::from_iter(records.iter().filter(|record| states.contains(&record.state)));
        let keys = Vec::from_iter(live.iter().map(|record| record.key));
        let (results, placements) = (store.results(&keys)?, store.placements(&keys)?);
        let unpacker = store.unpacker()?;
        // A page's worth stays on this thread, and so doesn't wait behind a run's work.
        let loaded =
            live.into_par_iter().with_min_len(128).map(|StoredRecord { key, id, .. }| {
                let placement = placements.get(key);
                let result = results.get(key).with_context(|| {
                    format!("the catalog has lost the PNX of {id}; run `bibpipe check`")
                })?;
                let pnx = result.pnx(&unpacker)?;
                let mut record = Self {
                    key: *key,
                    id: id.clone(),
                    source: id.source().to_owned(),
                    source_id: id.source_id().to_owned(),
                    dedup_id: placement.and_then(|placement| placement.dedup),
                    work_id: placement.and_then(|placement| placement.work),
                    work_is_grouped: placement.is_some_and(|placement| placement.work_is_grouped),
                    holdings: pnx
                        .holdings()
                        .with_context(|| format!("{id} has damaged holdings"))?,
                    pnx,
                };
                if let Some(work) = record.work_id {
                    set_work_fields(&mut record.pnx, work, record.work_is_grouped);
                }
                Ok(record)
            });
        loaded.collect()
    }

    /// In order of id.
    pub fn by_keys(keys: &[RecordKey], store: &mut Store) -> Result<Vec<Self>> {
        let mut records = store.records_by_key(keys)?;
        records.sort_by(|a, b| a.id.cmp(&b.id));
        Self::load(&records, store)
    }
}

impl Title {
    /// The titles that `records` belong to, leaving out the groups in `seen_groups` and adding to it.
    pub fn of(
        mut records: Vec<CatalogRecord>,
        seen_groups: &mut HashSet<DedupId>,
        matching: &Matching,
        store: &mut Store,
    ) -> Result<Vec<Self>> {
        records.retain(|record| record.dedup_id.is_none_or(|group| seen_groups.insert(group)));
        let groups = Vec::from_iter(records.iter().filter_map(|record| record.dedup_id));
        let keys = Vec::from_iter(store.group_members(&groups)?.into_values().flatten());
        let mut members: HashMap<Option<DedupId>, Vec<CatalogRecord>> = HashMap::default();
        for member in CatalogRecord::by_keys(&keys, store)? {
            members.entry(member.dedup_id).or_default().push(member);
        }
        let with_members = |record: CatalogRecord| (members.remove(&record.dedup_id), record);
        let title = |(members, record): (Option<_>, CatalogRecord)| {
            let merged = members.and_then(|members| Self::merged(members, matching));
            merged.unwrap_or_else(|| Self::lone(record))
        };
        let records = Vec::from_iter(records.into_iter().map(with_members));
        Ok(records.into_par_iter().with_min_len(128).map(title).collect())
    }

    pub fn view(&self) -> TitleView<'_> {
        let lone =
            |id| Member { key: self.preferred, id, pnx: &self.pnx, holdings: &self.holdings };
        let members = match self.dedup_id {
            Some(_) => self.records.iter().map(CatalogRecord::as_member).collect(),
            None => self.members.iter().map(lone).collect(),
        };
        TitleView { id: &self.id, pnx: &self.pnx, members }
    }

    pub fn lone(record: CatalogRecord) -> Self {
        let CatalogRecord { key, id, work_id, pnx, holdings, .. } = record;
        Self {
            id: id.to_string(),
            dedup_id: None,
            work_id,
            members: vec![id],
            preferred: key,
            records: Vec::new(),
            pnx,
            holdings,
        }
    }

    /// Merges members of one group, given in order of id. Without any there is no title.
    pub fn merged(mut records: Vec<CatalogRecord>, matching: &Matching) -> Option<Self> {
        let group = records.first()?.dedup_id?;
        let inputs = Vec::from_iter(records.iter().map(|member| (&member.id, &member.pnx)));
        let mut pnx = matching.merge(group, &inputs);
        let ranked = matching.by_preference(&inputs).into_iter().map(|(id, _)| id.clone());
        let ranks = HashMap::from_iter(ranked.zip(0usize..));
        let members = records.iter().map(|member| member.id.clone()).collect();
        let holdings = records.iter().flat_map(|member| member.holdings.clone()).collect();
        records.sort_by_key(|member| ranks.get(&member.id));
        let &CatalogRecord { key: preferred, work_id, work_is_grouped, .. } = records.first()?;
        if let Some(work) = work_id {
            set_work_fields(&mut pnx, work, work_is_grouped);
        }
        let (id, dedup_id) = (group.to_string(), Some(group));
        Some(Self { id, dedup_id, work_id, members, preferred, records, pnx, holdings })
    }
}

/// A stored record as it stands after protection and, given its result's `edited`, after edits.
pub fn source_record(
    source: &PackedSource,
    edited: Option<&Packed>,
    unpacker: &Unpacker,
) -> Result<SourceRecord> {
    let unedited = || {
        let record = match &source.protected {
            Some(marc) => formats::unpack_marc(&unpacker.unpack(marc)?).map(SourceRecord::Marc),
            None => formats::parse(&source.raw(unpacker)?, &mut Warnings::default()),
        };
        record.map_err(anyhow::Error::msg)
    };
    match edited {
        Some(marc) => {
            formats::unpack_edited(&unpacker.unpack(marc)?, unedited).map(SourceRecord::Marc)
        }
        None => unedited(),
    }
}
