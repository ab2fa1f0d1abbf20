//! Says why two records are, or are not, duplicates and one work.

mod pair_context;
mod reasons;

use anyhow::{Result, bail};
use serde::Serialize;

use self::pair_context::PairContext;
pub use self::reasons::Reason;
use super::{review, show::not_found};
use crate::{
    matching::{Finding, Matching, Outcome},
    model::{DedupId, Level, RecordId, RecordKey, WorkId},
    publish::CatalogRecord,
    run::dedup_frbr,
    store::Store,
};

#[derive(Serialize)]
pub struct Explanation {
    pub a: RecordSummary,
    pub b: RecordSummary,
    pub profile: String,
    /// Why the stored groups may differ from what the current records and settings give.
    pub notes: Vec<String>,
    pub dedup: Verdict,
    pub comparisons: Vec<Finding>,
    pub points: i32,
    pub threshold: i32,
    /// The comparisons that forbid a merge.
    pub vetoes: Vec<String>,
    pub frbr: Verdict,
}

/// The fields that identify a record to a reader.
#[derive(Clone, Serialize)]
pub struct RecordSummary {
    #[serde(skip)]
    pub key: RecordKey,
    pub id: RecordId,
    pub title: String,
    pub date: String,
    pub dedup_id: Option<DedupId>,
    pub work_id: Option<WorkId>,
}

#[derive(Serialize)]
pub struct Verdict {
    /// As the catalog has them now.
    pub together: bool,
    pub reason: Reason,
    /// The reason, as a sentence.
    pub because: String,
    /// The other records that decided it.
    pub decided_by: Vec<RecordId>,
    pub shared_keys: Vec<KeyDetail>,
    /// The keys that only the first, or only the second, has.
    pub own_keys: [Vec<KeyDetail>; 2],
}

#[derive(Serialize)]
pub struct KeyDetail {
    pub name: String,
    pub text: String,
    /// How many records have it.
    pub records: usize,
    pub too_common: bool,
}

impl RecordSummary {
    pub fn of(record: &CatalogRecord) -> Self {
        let field = |name| record.pnx.first(name).unwrap_or_default().to_owned();
        Self {
            key: record.key,
            id: record.id.clone(),
            title: field("display.title"),
            date: field("display.creationdate"),
            dedup_id: record.dedup_id,
            work_id: record.work_id,
        }
    }

    /// A live record, by the id that a user gave.
    pub fn find(id: &str, store: &mut Store) -> Result<Self> {
        let id = id.trim();
        let stored = id.parse().ok().map(|id| store.record(&id)).transpose()?.flatten();
        let Some(stored) = stored else { return Err(not_found(id, store)?) };
        match CatalogRecord::by_keys(&[stored.key], store)?.first() {
            Some(record) => Ok(Self::of(record)),
            None => bail!("{id} is {}, so it takes no part in matching", stored.state),
        }
    }
}

pub fn explain(a: &str, b: &str, matching: &Matching, store: &mut Store) -> Result<Explanation> {
    store.read(|store| {
        let [a, b] = review::record_ids([a, b], matching, store)?;
        let (a, b) = (RecordSummary::find(&a, store)?, RecordSummary::find(&b, store)?);
        if a.key == b.key {
            bail!("both ids are {}; name two different records", a.id);
        }
        let duplicates = PairContext::of([&a, &b], Level::Dedup, matching, store)?;
        let works = PairContext::of([&a, &b], Level::Frbr, matching, store)?;
        let [ours, theirs] = duplicates.pair();
        let comparisons = matching.findings(&ours.values, &theirs.values);
        let (mut points, mut vetoes) = (0, Vec::new());
        for finding in &comparisons {
            match finding.outcome {
                Outcome::Points(given) => points += given,
                Outcome::Veto => vetoes.push(finding.comparison.clone()),
            }
        }
        Ok(Explanation {
            notes: notes([&a, &b], matching, store)?,
            profile: matching.profile.clone(),
            dedup: duplicates.verdict(duplicates.dedup_reason(points, &vetoes)),
            frbr: works.verdict(works.work_reason()),
            threshold: matching.threshold,
            comparisons,
            points,
            vetoes,
            a,
            b,
        })
    })
}

fn notes(pair: [&RecordSummary; 2], matching: &Matching, store: &mut Store) -> Result<Vec<String>> {
    let mut notes = Vec::new();
    for level in Level::BOTH {
        if !dedup_frbr::is_current(store, matching, level)? {
            notes.push(format!("the profile or the overrides have changed since {level} last ran"));
        }
        for record in pair {
            if !store.previous_vectors(level, &[record.key])?.is_empty() {
                notes.push(format!("{} is waiting for {level}", record.id));
            }
        }
    }
    Ok(notes)
}
