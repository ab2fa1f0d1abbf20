//! The parts of `bibpipe.yaml` that only `bibpipe serve` acts on.

use jiff::tz::TimeZone;
use schemars::JsonSchema;
use serde::Deserialize;

use super::schedule::Zone;
use crate::model::{Name, Secret};

/// How the service runs pipes.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct SchedulerSettings {
    /// Whether schedules start runs. Runs that are started by hand are not affected.
    pub enabled: bool,
    /// The zone of schedules and of daily reports. By default, the machine's.
    pub time_zone: Option<Zone>,
    /// How many runs each `bibpipe serve` works on at once. It is read at the start.
    pub workers: u8,
}

impl Default for SchedulerSettings {
    fn default() -> Self {
        Self { enabled: true, time_zone: None, workers: 2 }
    }
}

impl SchedulerSettings {
    pub fn zone(&self) -> TimeZone {
        self.time_zone.as_ref().map_or_else(TimeZone::system, |zone| zone.0.clone())
    }
}

/// A key to the HTTP API.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Token {
    /// Who holds it, for the log.
    pub name: Name,
    /// At least 16 characters, best taken from the environment: `${PARTNER_TOKEN}`.
    pub secret: Secret,
    /// The pipes that it gives access to, or `"*"` for the whole site.
    pub pipes: Vec<String>,
    /// What it may do besides reading.
    #[serde(default)]
    pub may: Vec<Permission>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Permission {
    /// Read status, reports and records. Every token has this permission.
    Read,
    /// Start, suspend, resume and terminate runs.
    Run,
    /// Post records.
    Submit,
    /// Save and withdraw decisions about matching, and write a tuned profile.
    Decide,
    /// Read the audit log, and transfer a source to another owner.
    Administer,
}
