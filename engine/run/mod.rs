//! Runs a pipe through its stages: [`harvest`], [`persistence`], then [`dedup_frbr`].
//!
//! [`start`] and [`queue`] decide which run to work on, and [`executor`] takes it through the
//! stages. Each stage commits its progress with its work, so a run can be killed anywhere and
//! resumed.

pub mod alerts;
pub mod authorities;
mod context;
mod control;
pub mod dedup_frbr;
mod delivery;
mod dry_run;
mod ending;
mod executor;
mod folder;
mod harvest;
pub mod holdings;
pub mod kept_files;
mod lookups;
mod monitor;
mod notes;
pub mod notices;
mod persistence;
mod priority;
pub mod queue;
mod refused;
mod renames;
mod retention;
mod start;
pub mod submission;
pub mod undo;
mod unfinished;

pub use control::{current_status, suspend, terminate};
pub use delivery::{Backlog, backlogs, waiting_files};
pub use dry_run::{dry_run, preview_harvest};
pub use folder::{RunFolder, harvested_name};
pub use lookups::SiteLookups;
pub use monitor::{Activity, Observer, Progress, RunMonitor, current_wait};
pub use persistence::{OutcomeRow, Outcomes, identify, refused_failures};
pub use priority::lower_thread_priority;
pub use refused::{RefusedDelivery, refused_deliveries};
pub use start::{Busy, recover, resume, run, with_source_locked};
