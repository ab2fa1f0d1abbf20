//! Finds a record, a group of duplicates or a work by its id.

use anyhow::{Result, anyhow};
use foldhash::HashSet;
use jiff::Timestamp;
use serde::Serialize;

use super::status::stored_sources;
use crate::{
    formats,
    matching::Matching,
    model::{DedupId, Level, PipeName, RecordId, RecordKey, RunId, WorkId},
    publish::{CatalogRecord, Title, source_record},
    record::{Format, Holding, Pnx, RawRecord, SourceRecord},
    store::{GroupNumber, RecordState, Store, StoredRecord},
};

#[derive(Serialize)]
#[serde(untagged)]
pub enum ShowResult {
    Record(Box<RecordView>),
    Group(Title),
    Work(WorkView),
}

#[derive(Serialize)]
pub struct RecordView {
    pub id: RecordId,
    pub source: String,
    pub source_id: String,
    pub state: RecordState,
    pub pipe: PipeName,
    /// The run that delivered this version.
    pub run: RunId,
    pub changed: Timestamp,
    pub dedup_id: Option<DedupId>,
    pub work_id: Option<WorkId>,
    pub format: Option<Format>,
    /// The record as it was delivered; MARC in MarcEdit's notation.
    pub original: Option<String>,
    /// The same after protection, edits and enrichment, where they changed it.
    pub edited: Option<String>,
    pub pnx: Pnx,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub holdings: Vec<Holding>,
}

#[derive(Serialize)]
pub struct WorkView {
    pub work_id: WorkId,
    pub titles: Vec<Title>,
}

/// A retired group's or work's id leads to its successor, or else to one of its records.
pub fn find(id: &str, matching: &Matching, store: &mut Store) -> Result<ShowResult> {
    let id = id.trim();
    store.read(|store| match look_up(id, matching, store)? {
        Some(found) => Ok(found),
        None => match former_members(id, store)?.into_iter().next() {
            Some(deleted) => Ok(ShowResult::Record(Box::new(view(deleted, store)?))),
            None => Err(not_found(id, store)?),
        },
    })
}

/// The records of a group or work that no longer exists under this id, live ones first.
pub fn former_members(id: &str, store: &mut Store) -> Result<Vec<StoredRecord>> {
    let (level, number) = match (DedupId::parse(id), WorkId::parse(id)) {
        (Some(group), _) => (Level::Dedup, GroupNumber(group.0)),
        (_, Some(work)) if work.to_string() == id => (Level::Frbr, GroupNumber(work.0)),
        _ => return Ok(Vec::new()),
    };
    let heir = store.heir(level, number)?;
    if heir.is_some_and(|heir| heir.group == number && (heir.is_shared || level == Level::Frbr)) {
        return Ok(Vec::new());
    }
    let mut keys = store.former_members(level, number)?;
    keys.extend(heir.map(|heir| heir.key).filter(|key| !keys.contains(key)));
    let mut records = store.records_by_key(&keys)?;
    records.sort_by_key(|record| (record.state != RecordState::Live, record.id.clone()));
    Ok(records)
}

fn live_former_member(id: &str, store: &mut Store) -> Result<Option<RecordKey>> {
    let members = former_members(id, store)?;
    Ok(members.iter().find(|record| record.state == RecordState::Live).map(|record| record.key))
}

pub fn look_up(id: &str, matching: &Matching, store: &mut Store) -> Result<Option<ShowResult>> {
    let titles = |keys: &[_], store: &mut Store| {
        Title::of(CatalogRecord::by_keys(keys, store)?, &mut HashSet::default(), matching, store)
    };
    if let Some(group) = DedupId::parse(id) {
        let keys = match store.current_group(group)? {
            Some(group) => store.group_members(&[group])?.remove(&group).unwrap_or_default(),
            None => Vec::from_iter(live_former_member(id, store)?),
        };
        return Ok(titles(&keys, store)?.pop().map(ShowResult::Group));
    }
    if let Some(work) = WorkId::parse(id).filter(|work| work.to_string() == id) {
        let mut work_id = store.current_work(work)?;
        if work_id.is_none()
            && let Some(key) = live_former_member(id, store)?
        {
            work_id = store.placements(&[key])?.get(&key).and_then(|placement| placement.work);
        }
        let Some(work_id) = work_id else { return Ok(None) };
        let keys = store.work_members(work_id)?;
        return Ok(Some(ShowResult::Work(WorkView { work_id, titles: titles(&keys, store)? })));
    }
    let Ok(id) = id.parse() else { return Ok(None) };
    store
        .record(&id)?
        .map(|record| Ok(ShowResult::Record(Box::new(view(record, store)?))))
        .transpose()
}

pub(super) fn not_found(id: &str, store: &mut Store) -> Result<anyhow::Error> {
    for source in stored_sources(store)? {
        if let Some(record) = store.records_by_id(&source, &[id])?.pop() {
            return Ok(anyhow!(
                "no record, group or work has the id {id:?}; did you mean {:?}?",
                record.id.as_str()
            ));
        }
    }
    Ok(anyhow!(
        "no record, group or work has the id {id:?}; a record's id looks like north.123, a group's like dedupmrg41, and a work's like 17"
    ))
}

/// MARC in MarcEdit's notation, plain PICA, and anything else as it was delivered.
pub fn original_text(raw: &RawRecord) -> String {
    match formats::parse(raw, &mut Default::default()) {
        Ok(SourceRecord::Marc(marc)) => formats::write_mrk(&marc),
        Ok(SourceRecord::Pica(pica)) => pica.to_string(),
        _ => String::from_utf8_lossy(&formats::write_records(std::slice::from_ref(raw))).into(),
    }
}

fn view(record: StoredRecord, store: &mut Store) -> Result<RecordView> {
    let key = record.key;
    let (source, result) =
        (store.sources(&[key])?.remove(&key), store.results(&[key])?.remove(&key));
    let unpacker = store.unpacker()?;
    let (mut original, mut edited) = (None, None);
    if let Some(source) = &source {
        original = Some(original_text(&source.raw(&unpacker)?));
        let edits = result.as_ref().and_then(|result| result.edited.as_ref());
        if let Ok(SourceRecord::Marc(marc)) = source_record(source, edits, &unpacker) {
            edited =
                Some(formats::write_mrk(&marc)).filter(|edited| Some(edited) != original.as_ref());
        }
    }
    let (pnx, dedup_id, work_id) =
        match CatalogRecord::load(std::slice::from_ref(&record), store)?.pop() {
            Some(live) => (live.pnx, live.dedup_id, live.work_id),
            None => (
                result.map(|result| result.pnx(&unpacker)).transpose()?.unwrap_or_default(),
                None,
                None,
            ),
        };
    Ok(RecordView {
        source: record.id.source().to_owned(),
        source_id: record.id.source_id().to_owned(),
        id: record.id,
        state: record.state,
        pipe: record.pipe,
        run: record.run,
        changed: Timestamp::from_second(record.changed)?,
        dedup_id,
        work_id,
        format: source.map(|source| source.format),
        original,
        edited,
        holdings: pnx.holdings()?,
        pnx,
    })
}
