//! The audit log's entries: who did what. Stored as JSON, so new fields need defaults.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Owner, PipeName, RunId};

/// Whoever gave a command or sent a request.
#[derive(Clone, Debug)]
pub struct Actor {
    /// The console user, the token or the system account. None on a site without access control.
    pub name: Option<String>,
    pub via: Interface,
    pub owner: Option<Owner>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
pub enum Interface {
    #[strum(to_string = "command line")]
    CommandLine,
    #[strum(to_string = "API")]
    Api,
    #[strum(to_string = "console")]
    Console,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AuditAction {
    Run,
    Submit,
    Undo,
    Resume,
    Suspend,
    Terminate,
    Dismiss,
    DefinePipe,
    EditPipe,
    DeletePipe,
    Transfer,
    Decide,
    Withdraw,
    Purge,
    Tune,
    Share,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct AuditEntry {
    pub number: i64,
    pub time: Timestamp,
    pub user: Option<String>,
    pub via: Interface,
    pub action: AuditAction,
    pub pipe: Option<PipeName>,
    pub run: Option<RunId>,
    /// What was done, worded to follow the user's name.
    pub text: String,
}
