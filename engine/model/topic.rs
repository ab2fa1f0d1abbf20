//! How a record depends on others: it asks for topics, and their changes touch topics.

use serde::{Deserialize, Serialize};

use super::{Fingerprint, HOLDINGS_PREFIX, RecordKey};

/// Something that a record can ask for while it is normalized, whether or not it is found.
///
/// Topics are stored, so the way that they are made never changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Topic(pub i64);

impl Topic {
    /// A record that was found. Asking for it covers the keys that it may lose.
    pub fn record(key: RecordKey) -> Self {
        Self(key.0)
    }

    /// A source's record with this id, which may be a holdings record.
    pub fn id(source: &str, id: &str) -> Self {
        Self::of(source, Fingerprint::of("id"), id.strip_prefix(HOLDINGS_PREFIX).unwrap_or(id))
    }

    /// A source's records for which a look-up's rule gives this key.
    pub fn key(source: &str, rule: Fingerprint, key: &str) -> Self {
        Self::of(source, rule, key)
    }

    /// The holdings records of a source's bib. Systems pad its number in one place and not another.
    pub fn holdings(source: &str, bib_number: &str) -> Self {
        let bib_number = bib_number.trim();
        let unpadded = Some(bib_number.trim_start_matches('0')).filter(|rest| !rest.is_empty());
        Self::of(source, Fingerprint::of("holdings"), unpadded.unwrap_or(bib_number))
    }

    /// The authority records, of any source, that have this heading, variant or control number.
    pub fn authority(key: &str) -> Self {
        Self::of("", Fingerprint::of("authority"), key)
    }

    fn of(source: &str, kind: Fingerprint, key: &str) -> Self {
        Self(kind.and(source).and(key).0)
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct RecordLinks {
    /// What its normalization asked for.
    pub asks: Vec<Topic>,
    /// What it is found under, as a holdings record is under its bibs.
    pub answers: Vec<Topic>,
}
