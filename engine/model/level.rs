//! The two kinds of group.

use serde::{Deserialize, Serialize};

/// Duplicates, or works. The numbers are stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Level {
    Dedup = 0,
    Frbr = 1,
}

impl Level {
    pub const BOTH: [Self; 2] = [Self::Dedup, Self::Frbr];
}
