//! Passes each record that a splitter finds to the caller. It numbers the records, and joins
//! holdings records to their bib.

use std::{ops::ControlFlow, sync::Arc};

use super::{
    holdings::{self, Follower, RecordKind},
    limits,
    outcome::{Position, ReadItem, ReadResult, ReadStop},
};
use crate::{
    model::{Reason, Warning},
    record::RawRecord,
};

/// After this many separate holdings records, the bib above them is waited on no longer.
const MOST_FOLLOWERS: usize = 1000;

pub struct Emitter<'a> {
    sink: &'a mut dyn FnMut(ReadItem) -> ControlFlow<()>,
    member: Option<Arc<str>>,
    number: u64,
    /// The last bib, which waits in case holdings follow it.
    bib: Option<PendingBib>,
    separate_holdings: bool,
}

struct PendingBib {
    raw: RawRecord,
    position: Position,
    own_length: usize,
    joined: u32,
    /// The separate holdings records after it, each with its id.
    followers: Vec<(String, RawRecord, Position)>,
}

impl<'a> Emitter<'a> {
    pub fn new(sink: &'a mut dyn FnMut(ReadItem) -> ControlFlow<()>) -> Self {
        Self { sink, member: None, number: 0, bib: None, separate_holdings: false }
    }

    /// See [`ReadSettings::separate_holdings`](super::ReadSettings).
    pub fn with_separate_holdings(self, separate_holdings: bool) -> Self {
        Self { separate_holdings, ..self }
    }

    pub fn member(&self) -> Option<Arc<str>> {
        self.member.clone()
    }

    /// How many records have been found in this archive member.
    pub fn count(&self) -> u64 {
        self.number
    }

    /// Reads an archive member. After an error it stays the current member, so the message can name
    /// it.
    pub fn within(&mut self, name: &str, read: impl FnOnce(&mut Self) -> ReadResult) -> ReadResult {
        let path = self.member.as_ref().map_or(name.into(), |outer| format!("{outer}/{name}"));
        let outer = self.member.replace(path.into());
        self.number = 0;
        read(self)?;
        self.flush()?;
        self.member = outer;
        Ok(())
    }

    pub fn record(&mut self, raw: RawRecord, offset: u64) -> ReadResult {
        let position = self.next_position(offset);
        let kind = RecordKind::of(&raw);
        if kind == RecordKind::Holdings
            && self.separate_holdings
            && let Some(bib) = &mut self.bib
            && let last_id = bib.followers.last().map(|(id, ..)| id.as_str())
            && let Follower::Separate(id) = Follower::of(&raw, &bib.raw, last_id)
        {
            bib.followers.push((id, raw, position));
            return if bib.followers.len() < MOST_FOLLOWERS { Ok(()) } else { self.flush() };
        }
        if kind == RecordKind::Holdings
            && let Some(bib) = &mut self.bib
            && (bib.raw.format, &bib.raw.encoding) == (raw.format, &raw.encoding)
            && bib.raw.bytes.len() + raw.bytes.len() <= limits::RECORD_BYTES
            && holdings::belongs_to(&raw, &bib.raw, bib.own_length)
        {
            bib.raw.bytes.extend(raw.bytes);
            bib.joined += 1;
            return Ok(());
        }
        self.flush()?;
        if kind == RecordKind::Bib {
            self.bib = Some(PendingBib {
                own_length: raw.bytes.len(),
                raw,
                position,
                joined: 0,
                followers: Vec::new(),
            });
            return Ok(());
        }
        self.emit(ReadItem::Record { raw, position, joined: 0 })
    }

    pub fn broken(&mut self, raw: RawRecord, offset: u64, reason: impl Into<Reason>) -> ReadResult {
        let position = self.next_position(offset);
        self.flush()?;
        self.emit(ReadItem::Broken { raw, position, reason: reason.into() })
    }

    pub fn warn(&mut self, kind: &'static str, example: impl Into<String>) -> ReadResult {
        self.pass_on(Warning::new(kind, example))
    }

    pub fn pass_on(&mut self, Warning { kind, example }: Warning) -> ReadResult {
        let example = match &self.member {
            Some(member) if example.is_empty() => member.to_string(),
            Some(member) => format!("{member}: {example}"),
            None => example,
        };
        self.emit(ReadItem::Warning(Warning { kind, example }))
    }

    pub fn flush(&mut self) -> ReadResult {
        let Some(PendingBib { raw, position, joined, followers, .. }) = self.bib.take() else {
            return Ok(());
        };
        self.emit(ReadItem::Record { raw, position, joined })?;
        followers.into_iter().try_for_each(|(_, raw, position)| {
            self.emit(ReadItem::Record { raw, position, joined: 0 })
        })
    }

    fn next_position(&mut self, offset: u64) -> Position {
        self.number += 1;
        Position { member: self.member(), number: self.number, offset }
    }

    fn emit(&mut self, piece: ReadItem) -> ReadResult {
        if (self.sink)(piece).is_break() {
            self.bib = None;
            return Err(ReadStop::Cancelled);
        }
        Ok(())
    }
}
