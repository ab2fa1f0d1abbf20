//! Why a request to a server failed, and whether a retry could help.

use std::{
    io,
    path::{Path, PathBuf},
    time::Duration,
};

use crate::model::{Mistake, Stop};

/// A failure that is not retried, or not any more.
#[derive(Debug, thiserror::Error)]
pub enum NetError {
    /// The settings are wrong.
    #[error(transparent)]
    Mistake(#[from] Mistake),
    /// The server refused, or the retries ran out. One line that names the cause, without secrets.
    #[error("{0}")]
    Failed(String),
    /// A download could not be saved.
    #[error("could not write {}", path.display())]
    Disk { path: PathBuf, source: io::Error },
    #[error(transparent)]
    Stopped(#[from] Stop),
}

impl NetError {
    pub fn disk(path: &Path) -> impl Fn(io::Error) -> Self {
        move |source| Self::Disk { path: path.into(), source }
    }
}

/// Why one attempt failed.
#[derive(Debug)]
pub enum AttemptError {
    /// Worth retrying: a lost connection, a busy server.
    Transient(String),
    /// The server said how long to wait before retrying.
    RetryAfter(Duration, String),
    Permanent(NetError),
}

impl AttemptError {
    pub fn permanent(cause: impl Into<String>) -> Self {
        Self::Permanent(NetError::Failed(cause.into()))
    }
}

impl<E: Into<NetError>> From<E> for AttemptError {
    fn from(error: E) -> Self {
        Self::Permanent(error.into())
    }
}
