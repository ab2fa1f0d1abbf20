//! What a dedup or FRBR stage did.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::model::Warning;

pub(super) const COMMON_KEYS_NAMED: usize = 5;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct GroupingReport {
    /// The records that waited, and their neighbours.
    pub records: u64,
    /// Pairs that were given points.
    pub comparisons: u64,
    /// Groups of duplicates, or works with several versions, that are new.
    pub new_groups: u64,
    /// Records that came into a group.
    pub joined: u64,
    /// Records that were in a group and are now alone.
    pub left: u64,
    /// The profile had changed, so every record was matched again.
    pub is_under_new_profile: bool,
    pub warnings: Vec<Warning>,
}

impl GroupingReport {
    pub(super) fn note_common_key(&mut self, name: &str, text: &str, records: usize, limit: usize) {
        let key = format!("{name} {text:?}");
        let example = format!("{key} is in {records} records, and its limit is {limit}");
        // A later step knows the key's later size.
        self.warnings.retain(|warning| !warning.example.starts_with(&key));
        if self.warnings.len() < COMMON_KEYS_NAMED {
            self.warnings.push(Warning::new("a key is too common to match on", example));
        }
    }
}

impl fmt::Display for GroupingReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let some =
            |count: u64, thing| format!("{count} {thing}{}", if count == 1 { "" } else { "s" });
        if self.is_under_new_profile {
            f.write_str("the matching profile changed; ")?;
        }
        if self.records == 0 {
            return f.write_str("nothing to match");
        }
        let (records, groups) = (some(self.records, "record"), some(self.new_groups, "new group"));
        write!(f, "{records} looked at, {} put in groups, {groups}", self.joined)?;
        if self.left > 0 {
            write!(f, ", {} now alone", self.left)?;
        }
        Ok(())
    }
}
