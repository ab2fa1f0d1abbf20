//! What a pipe remembers of its harvests, so that the next one takes only what is new.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::Fingerprint;

/// A file that a pipe has taken.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LedgerEntry {
    /// The path below the harvested directory.
    pub name: String,
    pub size: u64,
    /// Nanoseconds since the epoch, as precise as the source is. `None` when the source gave no
    /// time, or one too recent to rely on: the content is then compared at the next harvest.
    pub modified: Option<i64>,
    pub hash: Fingerprint,
}

/// Where a service's next harvest starts. Only the method that wrote it reads it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct HarvestPosition(pub String);

impl fmt::Display for HarvestPosition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
