//! Where an export of changes starts.

use std::{fmt, str::FromStr};

use anyhow::{Result, ensure};
use jiff::Timestamp;

use crate::{
    model::{Fingerprint, Mistake, Moment},
    store::{FeedPosition, Store},
};

const PREFIX: &str = "change-";

#[derive(Clone, Copy, Debug)]
pub enum Since {
    Time(Timestamp),
    /// A place in the change feed, which no clock affects, and the hash of the entry there.
    Position(FeedPosition, Fingerprint),
}

impl Since {
    /// Every change that can't be seen yet comes after this.
    pub fn now(store: &mut Store) -> Result<Self> {
        let end = store.feed_end()?;
        Ok(Self::Position(end, store.feed_fingerprint(end)?.unwrap_or_default()))
    }

    pub(super) fn position(self, store: &mut Store) -> Result<FeedPosition> {
        match self {
            Self::Time(time) => store.feed_before(time),
            Self::Position(position, entry) => {
                ensure!(
                    store.feed_fingerprint(position)?.unwrap_or_default() == entry,
                    Mistake::new(format!(
                        "{self} is from another catalog, or from before this one was restored"
                    ))
                    .fix("empty the receiver, and start again with --since 1970-01-01")
                );
                Ok(position)
            }
        }
    }
}

impl FromStr for Since {
    type Err = Mistake;

    fn from_str(text: &str) -> Result<Self, Mistake> {
        let Some(rest) = text.trim().strip_prefix(PREFIX) else {
            return text.parse().map(|Moment(time)| Self::Time(time));
        };
        let read = || {
            let (position, entry) = rest.split_once('-').filter(|(_, entry)| entry.len() == 16)?;
            let entry = Fingerprint(u64::from_str_radix(entry, 16).ok()?.cast_signed());
            Some(Self::Position(FeedPosition(position.parse().ok()?), entry))
        };
        read().ok_or_else(|| {
            Mistake::new(format!("{text:?} is not a position"))
                .fix("copy the whole of what the last export printed")
        })
    }
}

impl fmt::Display for Since {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Time(time) => time.fmt(f),
            Self::Position(position, entry) => write!(f, "{PREFIX}{}-{:016x}", position.0, entry.0),
        }
    }
}
