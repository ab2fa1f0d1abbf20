//! The outcome of reading a file: records with their positions, or an error for the whole file.

use std::{fmt, io, sync::Arc};

use serde::{Deserialize, Serialize};

use crate::{
    model::{Reason, Warning},
    record::RawRecord,
};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Position {
    /// The path inside the archive, or a workbook's sheet.
    pub member: Option<Arc<str>>,
    /// Counts records from 1, in each file or member.
    pub number: u64,
    /// Counts bytes from 0, after unpacking.
    pub offset: u64,
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(member) = &self.member {
            write!(f, "{member}, ")?;
        }
        write!(f, "record {} at byte {}", self.number, self.offset)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ReadItem {
    Record {
        raw: RawRecord,
        position: Position,
        /// How many holdings records were merged into this one.
        joined: u32,
    },
    /// Bytes that should be a record but can't be read as one. They are kept so that they can be
    /// fixed.
    Broken {
        raw: RawRecord,
        position: Position,
        reason: Reason,
    },
    Warning(Warning),
}

/// Why a file can't be trusted as a whole: it is cut short, can't be opened, holds something
/// other than records, or is past a limit.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct DamagedFile {
    pub member: Option<Arc<str>>,
    pub cause: String,
    /// It is of a kind that bibpipe recognizes and doesn't read, so it may well be intact.
    pub is_unsupported: bool,
}

impl DamagedFile {
    pub fn new(member: Option<Arc<str>>, cause: impl Into<String>) -> Self {
        Self { member, cause: cause.into(), is_unsupported: false }
    }
}

impl fmt::Display for DamagedFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(member) = &self.member {
            write!(f, "member {member}: ")?;
        }
        f.write_str(&self.cause)
    }
}

/// Why reading ends early.
#[derive(Debug)]
pub enum ReadStop {
    /// The caller asked to stop.
    Cancelled,
    Damaged(String),
    Unsupported(&'static str),
}

pub type ReadResult<T = ()> = Result<T, ReadStop>;

pub fn damaged<T>(cause: impl Into<String>) -> ReadResult<T> {
    Err(ReadStop::Damaged(cause.into()))
}

impl From<io::Error> for ReadStop {
    fn from(error: io::Error) -> Self {
        Self::Damaged(match error.kind() {
            io::ErrorKind::UnexpectedEof => format!("cut short: {error}"),
            io::ErrorKind::FileTooLarge => error.to_string(),
            _ => format!("can't be read: {error}"),
        })
    }
}

/// The first 60 characters of some text, for quoting in a message.
pub fn excerpt(bytes: &[u8]) -> String {
    let text = String::from_utf8_lossy(&bytes[..bytes.len().min(240)]);
    text.chars().take(60).map(|c| if c.is_control() { ' ' } else { c }).collect()
}
