//! The staged executor: harvest, persistence (prepare, judge, apply), dedup, FRBR.
//!
//! Each stage commits its progress with its work, so a run can be killed anywhere and taken up.

mod apply;
mod control;
mod delivery;
mod dry_run;
mod entry;
mod execution;
pub mod grouping;
mod harvesting;
mod judge;
mod lookups;
mod manifest;
pub mod notices;
mod outcomes;
mod partner_reports;
mod persistence;
mod prepare;
pub mod queue;
mod refusal;
mod retention;
mod settlement;
mod spool;
mod start;
pub mod submission;
mod versions;
mod watch;

pub use control::{current_status, suspend, terminate};
pub use delivery::files_folder;
pub use dry_run::{dry_run, preview_harvest};
pub use lookups::SiteLookups;
pub use manifest::{Backlog, backlog, refused_failures};
pub use outcomes::{OutcomeRow, Outcomes};
pub use prepare::identify;
pub use start::{Busy, resume, run};
pub use watch::{Activity, Observer, Progress, Watch};

pub use crate::model::Stop;
