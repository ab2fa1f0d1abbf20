//! The institution that pipes, runs and records belong to.

use std::fmt;

/// Names that differ only in letter case are the same owner.
#[derive(Clone, Debug, Eq)]
pub struct Owner(String);

impl Owner {
    pub fn new(name: &str) -> Self {
        Self(name.trim().to_owned())
    }

    /// A pipe's `owner`, where a blank one is none.
    pub fn of_pipe(name: Option<&str>) -> Option<Self> {
        name.map(Self::new).filter(|owner| !owner.0.is_empty())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn lowercase(&self) -> String {
        self.0.to_lowercase()
    }
}

impl PartialEq for Owner {
    fn eq(&self, other: &Self) -> bool {
        self.lowercase() == other.lowercase()
    }
}

impl fmt::Display for Owner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}
