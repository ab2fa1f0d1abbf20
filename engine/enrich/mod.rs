//! Enrichment: steps that add to a record, before its rules run (MARC) or after (PNX).

mod repeats;
mod set;

pub use set::EnrichmentSet;

use crate::{
    model::Warnings,
    record::{Pnx, SourceRecord},
    rules::{PipeFacts, Subject},
};

/// A record on its way through enrichment.
pub struct Draft {
    pub record: SourceRecord,
    /// Whether the record differs from what its bytes say.
    pub edited: bool,
    pub pnx: Pnx,
    pub warnings: Warnings,
    /// Why the record fails. Steps pass over a record that has failed.
    pub failure: Option<String>,
}

/// What look-ups need from outside.
pub trait Lookups: Sync {}

fn subject<'a>(record: &'a SourceRecord, pnx: &'a Pnx, pipe: &'a PipeFacts) -> Subject<'a> {
    Subject {
        record,
        raw: None,
        pipe,
        source_id: pnx.first("control.sourcerecordid").unwrap_or_default(),
    }
}
