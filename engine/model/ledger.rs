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
    /// For a file on the web, its validators' version.
    pub modified: Option<i64>,
    pub hash: Fingerprint,
    #[serde(default)]
    pub validators: Validators,
}

/// The HTTP headers that name a file's version, as the server wrote them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Validators {
    pub etag: Option<String>,
    pub last_modified: Option<String>,
}

impl Validators {
    /// A number that changes with them. `None` if there are none.
    pub fn version(&self) -> Option<i64> {
        let headers = self.etag.iter().chain(&self.last_modified);
        (*self != Self::default()).then(|| headers.fold(Fingerprint::default(), Fingerprint::and).0)
    }
}

/// Where a service's next harvest starts. Only the method that wrote it reads it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct HarvestPosition(pub String);

impl fmt::Display for HarvestPosition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
