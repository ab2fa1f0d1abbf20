//! What became of the records of a run or of one file.

use std::ops::AddAssign;

use indicatif::HumanCount;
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

/// `read` is the sum of the outcomes, which every method keeps true.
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

    /// As in `added 50, removed 1,000`.
    pub fn changes_text(&self) -> String {
        let changes = [
            ("added", self.added),
            ("updated", self.updated),
            ("deleted", self.deleted),
            ("suppressed", self.suppressed),
            ("removed", self.removed),
        ];
        let made = changes.into_iter().filter(|(_, count)| *count > 0);
        Vec::from_iter(made.map(|(name, count)| format!("{name} {}", HumanCount(count)))).join(", ")
    }

    /// The counts of the same records when their delivery is refused.
    pub fn refused(self) -> Self {
        let Self { read, failed, .. } = self;
        Self { read, failed, skipped: read - failed, ..Self::default() }
    }

    /// Takes as much of each wanted count out of these as they have, and gives what was taken.
    pub fn take_up_to(&mut self, wanted: Self) -> Self {
        let take = |own: &mut u64, wanted: u64| {
            let taken = wanted.min(*own);
            *own -= taken;
            taken
        };
        let outcomes = [
            take(&mut self.added, wanted.added),
            take(&mut self.updated, wanted.updated),
            take(&mut self.unchanged, wanted.unchanged),
            take(&mut self.deleted, wanted.deleted),
            take(&mut self.suppressed, wanted.suppressed),
            take(&mut self.skipped, wanted.skipped),
            take(&mut self.failed, wanted.failed),
        ];
        let [added, updated, unchanged, deleted, suppressed, skipped, failed] = outcomes;
        let read = take(&mut self.read, outcomes.iter().sum());
        let removed = take(&mut self.removed, wanted.removed);
        Self { read, added, updated, unchanged, deleted, suppressed, skipped, failed, removed }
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
