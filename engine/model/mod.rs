//! The words that every other folder shares: ids, counts, warnings and located mistakes.

mod attention;
mod audit;
mod counts;
mod field_changes;
mod fingerprint;
#[cfg(test)]
pub mod fuzzing;
mod holdings_counts;
mod ids;
mod ledger;
mod level;
mod method;
mod mistake;
mod moment;
pub mod names;
mod owner;
mod period;
mod reason;
mod remark;
mod run;
mod run_detail;
mod secret;
mod site_files;
pub mod spreadsheet;
mod stages;
mod stop;
mod topic;
mod warning;
pub mod yaml;

pub use attention::{AttentionKind, RunWarning};
pub use audit::{Actor, AuditAction, AuditEntry, Interface};
pub use counts::{Counts, Outcome};
pub use field_changes::{ChangeKind, FIELD_EXAMPLES, FieldChanges, FieldExample};
pub use fingerprint::{Fingerprint, digest};
pub use holdings_counts::HoldingsCounts;
pub use ids::{
    DedupId, HOLDINGS_PREFIX, Name, PipeName, RecordId, RecordKey, RunId, SourceCode, WorkId,
};
pub use ledger::{HarvestPosition, LedgerEntry, Validators};
pub use level::Level;
pub use method::MethodVersion;
pub use mistake::{Located, Mistake, Mistakes, Place};
pub use moment::{Moment, month_named};
pub use owner::Owner;
pub use period::Period;
pub use reason::Reason;
pub use remark::{PartnerOutcome, Remark};
pub use run::{LastStage, Priority, Run, RunOptions, RunStatus, RunType, Stage};
pub use run_detail::{FileReport, Findings, RunDetail};
pub use secret::{PASSWORD_KEYS, SECRETS_FOLDER, Secret};
pub use site_files::{SiteFile, SiteFiles};
pub use stages::{StageState, StageTime};
pub use stop::Stop;
pub use topic::{RecordLinks, Topic};
pub use warning::{Warning, Warnings};
