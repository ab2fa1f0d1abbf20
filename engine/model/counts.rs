//! What became of the records of a run or of one file.

use std::ops::AddAssign;

use serde::{Deserialize, Serialize};

/// What became of one record that was read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Outcome {
    Added,
    Updated,
    Unchanged,
    Deleted,
    Suppressed,
    Skipped,
    Failed,
}

/// `read` is the sum of the outcomes, as [`Counts::count`] is the only way that either grows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Counts {
    pub read: u64,
    pub added: u64,
    pub updated: u64,
    pub unchanged: u64,
    pub deleted: u64,
    pub suppressed: u64,
    pub skipped: u64,
    pub failed: u64,
    /// Records that a reload or `delete_source` left out, and placeholders that were replaced.
    #[serde(rename = "swept")]
    pub removed: u64,
}

impl Counts {
    pub fn count(&mut self, outcome: Outcome) {
        self.read += 1;
        *match outcome {
            Outcome::Added => &mut self.added,
            Outcome::Updated => &mut self.updated,
            Outcome::Unchanged => &mut self.unchanged,
            Outcome::Deleted => &mut self.deleted,
            Outcome::Suppressed => &mut self.suppressed,
            Outcome::Skipped => &mut self.skipped,
            Outcome::Failed => &mut self.failed,
        } += 1;
    }

    /// How many records were changed in any way.
    pub fn changed(&self) -> u64 {
        self.added + self.updated + self.deleted + self.suppressed + self.removed
    }

    /// Every count with its name, in the order of reports.
    pub fn named(&self) -> [(&'static str, u64); 9] {
        [
            ("read", self.read),
            ("added", self.added),
            ("updated", self.updated),
            ("unchanged", self.unchanged),
            ("deleted", self.deleted),
            ("suppressed", self.suppressed),
            ("skipped", self.skipped),
            ("failed", self.failed),
            ("swept", self.removed),
        ]
    }
}

impl AddAssign for Counts {
    fn add_assign(&mut self, other: Self) {
        self.read += other.read;
        self.added += other.added;
        self.updated += other.updated;
        self.unchanged += other.unchanged;
        self.deleted += other.deleted;
        self.suppressed += other.suppressed;
        self.skipped += other.skipped;
        self.failed += other.failed;
        self.removed += other.removed;
    }
}
