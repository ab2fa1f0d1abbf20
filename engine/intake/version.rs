//! One version of a record.

use crate::record::MarcRecord;

/// A record as it is stored or as it was sent, before any edits.
#[derive(Clone, Copy)]
pub struct Version<'a> {
    pub id: &'a str,
    pub marc: &'a MarcRecord,
}
