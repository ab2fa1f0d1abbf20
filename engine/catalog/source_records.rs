//! Lists the records behind one of a source's counts.

use anyhow::Result;
use jiff::Timestamp;

use crate::{
    model::{Level, RecordKey, SourceCode},
    site::Site,
    store::{Counted, RecordState, Store, StoredRecord},
};

/// The counts of `status`, as far as they are of stored records.
#[derive(Clone, Copy, PartialEq, Eq, strum::Display, strum::EnumString, strum::VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum CountKind {
    Live,
    Suppressed,
    Deleted,
    Ingested,
    /// Suppressed or deleted.
    Difference,
    OlderRules,
    AwaitingDedup,
    AwaitingFrbr,
}

pub struct ListedRecord {
    pub record: StoredRecord,
    /// A deleted record has none.
    pub title: Option<String>,
    pub changed: Timestamp,
}

pub fn source_records(
    site: &Site,
    source: &SourceCode,
    count: CountKind,
    after: RecordKey,
    limit: i64,
    store: &mut Store,
) -> Result<Vec<ListedRecord>> {
    use RecordState::{Authority, Deleted, Holdings, Live, Suppressed};
    let mut rules = Vec::new();
    let counted = match count {
        CountKind::Live => Counted::InStates(&[Live, Authority]),
        CountKind::Suppressed => Counted::InStates(&[Suppressed]),
        CountKind::Deleted => Counted::InStates(&[Deleted]),
        CountKind::Ingested => Counted::InStates(&[Live, Suppressed, Deleted, Holdings, Authority]),
        CountKind::Difference => Counted::InStates(&[Suppressed, Deleted]),
        CountKind::AwaitingDedup => Counted::Awaiting(Level::Dedup),
        CountKind::AwaitingFrbr => Counted::Awaiting(Level::Frbr),
        CountKind::OlderRules => {
            let pipes = site.pipes_of(source).into_iter();
            rules.extend(
                pipes.filter_map(|(name, _)| Some(site.pipe(&name).ok()?.mapping?.fingerprint)),
            );
            if rules.is_empty() { Counted::InStates(&[]) } else { Counted::OtherRules(&rules) }
        }
    };
    store.read(|store| {
        let records = store.counted_records(source, counted, after, limit)?;
        let pnx = store.pnx(&Vec::from_iter(records.iter().map(|record| record.key)))?;
        let listed = records.into_iter().map(|record| {
            let title = pnx.get(&record.key).and_then(|pnx| pnx.first("display.title"));
            Ok(ListedRecord {
                title: title.map(str::to_owned),
                changed: Timestamp::from_second(record.changed)?,
                record,
            })
        });
        listed.collect()
    })
}
