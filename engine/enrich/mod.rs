//! Enrichment: steps that add to a record, before its rules run (MARC) or after (PNX).

mod lookup;
mod repeats;
mod set;

use std::time::Duration;

use anyhow::Result;

pub use self::set::{EnrichmentSet, EnrichmentSettings};
use crate::{
    model::{Fingerprint, HoldingsCounts, Reason, RecordKey, RecordLinks, SourceCode, Warnings},
    record::{Holding, Pnx, SourceRecord, Tag},
    rules::{PipeInfo, RuleInput},
};

/// A record on its way through enrichment.
pub struct Draft {
    pub record: SourceRecord,
    pub source_id: String,
    /// Whether the record differs from what its bytes say.
    pub edited: bool,
    pub pnx: Pnx,
    pub warnings: Warnings,
    /// Why the record fails. Steps skip a record that has failed.
    pub failure: Option<Reason>,
    /// A holdings record is stored for its bibs, and has no PNX of its own.
    pub is_holdings: bool,
    /// An authority record is stored for its bibs too, and is no title.
    pub is_authority: bool,
    pub is_suppressed: bool,
    /// Those that are to be published.
    pub holdings: Vec<Holding>,
    pub holdings_counts: HoldingsCounts,
    /// The tags of the fields that lost their unlisted subfields, which `edited` doesn't cover.
    pub trimmed: Vec<Tag>,
    pub links: RecordLinks,
}

impl Draft {
    pub fn new(record: SourceRecord, source_id: String, edited: bool) -> Self {
        Self {
            is_holdings: record.is_holdings(),
            record,
            source_id,
            edited,
            pnx: Pnx::default(),
            warnings: Warnings::default(),
            failure: None,
            is_authority: false,
            is_suppressed: false,
            holdings: Vec::new(),
            holdings_counts: HoldingsCounts::default(),
            trimmed: Vec::new(),
            links: RecordLinks::default(),
        }
    }

    /// Whether rules and enrichment are to run on it.
    pub fn is_mapped(&self) -> bool {
        self.failure.is_none() && !self.is_holdings
    }
}

/// The database and network access that look-ups need. Each call serves a whole chunk of records.
pub trait Lookups: Sync {
    /// A source's live and suppressed records that have these ids.
    fn by_id(&self, source: &SourceCode, ids: &[&str]) -> Result<Vec<(String, SourceRecord)>>;

    /// Those for which the rule gives one of these keys, and perhaps a few more, in order of id.
    fn by_key(
        &self,
        source: &SourceCode,
        rule: KeyRule,
        keys: &[String],
    ) -> Result<Vec<(RecordKey, SourceRecord)>>;

    /// What a service last answered for each key that it was ever asked for.
    fn cached(&self, service: Fingerprint, keys: &[String]) -> Result<Vec<(String, CachedAnswer)>>;

    fn cache(&self, service: Fingerprint, answers: &[(String, Vec<u8>)]) -> Result<()>;

    /// The reply's body, or `None` for "not found", or why there is no reply.
    fn get(&self, request: &WebRequest) -> Result<Option<Vec<u8>>, String>;
}

#[derive(Clone, Copy)]
pub struct KeyRule<'a> {
    /// The same for the same rule, so that a source is indexed only once.
    pub name: Fingerprint,
    pub keys: &'a dyn Fn(&SourceRecord) -> Vec<String>,
}

pub struct CachedAnswer {
    pub bytes: Vec<u8>,
    pub age: Duration,
}

/// Its URLs and headers may hold secrets.
pub struct WebRequest {
    pub service: Fingerprint,
    pub url: url::Url,
    pub url_without_keys: url::Url,
    pub headers: Vec<(String, String)>,
    /// Relative to the site.
    pub ca_file: Option<std::path::PathBuf>,
    pub timeout: Duration,
    pub retries: u16,
}

fn subject<'a>(record: &'a SourceRecord, source_id: &'a str, pipe: &'a PipeInfo) -> RuleInput<'a> {
    RuleInput { record, raw: None, pipe, source_id }
}
