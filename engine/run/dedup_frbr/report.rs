//! What a dedup or FRBR stage did.

use std::fmt;

use indicatif::HumanCount;

use crate::model::{Level, Warning};

#[derive(Clone, Debug)]
pub struct GroupingReport {
    level: Level,
    /// The records that waited, and their neighbours.
    pub(super) records: u64,
    /// Groups of duplicates, or works with several versions, that are new.
    pub(super) new_groups: u64,
    /// Records that came into a group.
    pub(super) joined: u64,
    /// Records that were in a group and are now alone.
    pub(super) left: u64,
    /// The profile had changed, so every record was matched again.
    pub(super) is_under_new_profile: bool,
    pub(super) commonest_key: Option<CommonKey>,
}

/// A key over its limit. The fields are in order of weight.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct CommonKey {
    pub records: usize,
    pub name: String,
    pub text: String,
}

impl GroupingReport {
    pub(super) fn new(level: Level) -> Self {
        Self {
            level,
            records: 0,
            new_groups: 0,
            joined: 0,
            left: 0,
            is_under_new_profile: false,
            commonest_key: None,
        }
    }

    /// Adds what was done ahead of the stage.
    pub fn after(mut self, ahead: &Self) -> Self {
        self.is_under_new_profile |= ahead.is_under_new_profile && ahead.level == self.level;
        self
    }

    pub fn warning(&self) -> Option<Warning> {
        let CommonKey { records, name, text } = self.commonest_key.as_ref()?;
        let kind = match self.level {
            Level::Dedup => {
                "a value is shared by too many records, so it was not used to find duplicates"
            }
            Level::Frbr => {
                "a value is shared by too many records, so it was not used to group works"
            }
        };
        let (text, records) = (format!("{text:.40}"), HumanCount(*records as u64));
        Some(Warning::new(kind, format!("{records} records share the {name} {text:?}")))
    }
}

impl fmt::Display for GroupingReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (stage, joined, group, partner) = match self.level {
            Level::Dedup => ("dedup", "merged", "new group", "a duplicate"),
            Level::Frbr => ("works", "joined to other versions", "new work", "another version"),
        };
        let some = |count, thing| {
            format!("{} {thing}{}", HumanCount(count), if count == 1 { "" } else { "s" })
        };
        write!(f, "{stage}: ")?;
        if self.is_under_new_profile {
            f.write_str("the matching profile changed; ")?;
        }
        if self.records == 0 {
            return f.write_str("nothing to match");
        }
        write!(
            f,
            "{} checked, {} {joined}",
            some(self.records, "record"),
            HumanCount(self.joined)
        )?;
        if self.new_groups > 0 {
            write!(f, " ({})", some(self.new_groups, group))?;
        }
        if self.left > 0 {
            let has = if self.left == 1 { "has" } else { "have" };
            write!(f, "; {} no longer {has} {partner}", some(self.left, "record"))?;
        }
        Ok(())
    }
}
