//! What a rule runs on: a record, and what is known about it.

use super::paths::{MarcIndex, TagSet};
use crate::record::{RawRecord, SourceRecord};

/// The settings of a pipe that a rule may read.
#[derive(Clone, Debug, Default)]
pub struct PipeInfo {
    pub name: String,
    pub source: String,
    pub owner: Option<String>,
    pub description: Option<String>,
}

/// The input of a rule: a record, its id, and its pipe's settings.
#[derive(Clone, Copy)]
pub struct RuleInput<'a> {
    pub record: &'a SourceRecord,
    /// Gives the format and the envelope.
    pub raw: Option<&'a RawRecord>,
    pub pipe: &'a PipeInfo,
    /// Empty until it is known.
    pub source_id: &'a str,
}

impl<'a> RuleInput<'a> {
    pub(super) fn index(&self, tags: &TagSet) -> Option<MarcIndex<'a>> {
        match self.record {
            SourceRecord::Marc(record) if !tags.is_empty() => Some(MarcIndex::new(record, tags)),
            _ => None,
        }
    }
}
