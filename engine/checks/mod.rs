//! Checks MARC 21 records against a table of what the standard, or a site, allows.
//!
//! `settings` is what people write, `table` is its compiled form, and `record` applies that to one
//! record. `pipe` turns the problems that a pipe has chosen into warnings or failures.

mod notation;
mod pipe;
mod positions;
mod problem;
mod record;
mod settings;
mod table;

pub use pipe::{PipeCheckSettings, PipeChecks};
pub use problem::{Problem, ProblemKind};
pub use settings::CheckSettings;
pub use table::{CheckTable, DEFAULT_TABLE};
