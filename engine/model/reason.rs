//! Why a record failed.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reason {
    /// What reports group failures by, so it never quotes the record.
    pub kind: String,
    /// What is particular to this record. May be empty.
    pub detail: String,
}

impl Reason {
    pub fn new(kind: impl Into<String>, detail: impl fmt::Display) -> Self {
        Self { kind: kind.into(), detail: detail.to_string() }
    }
}

impl From<String> for Reason {
    fn from(kind: String) -> Self {
        Self { kind, detail: String::new() }
    }
}

impl From<&str> for Reason {
    fn from(kind: &str) -> Self {
        kind.to_owned().into()
    }
}

impl From<Reason> for String {
    fn from(reason: Reason) -> Self {
        reason.to_string()
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.detail.as_str() {
            "" => f.write_str(&self.kind),
            detail => write!(f, "{}: {detail}", self.kind),
        }
    }
}

impl std::error::Error for Reason {}
