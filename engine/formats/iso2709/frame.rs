//! Finds where each record ends, even if its length is wrong or its terminator is missing.

use memchr::{memchr, memchr_iter};

use super::{ENTRY, FIELD_END, LEADER, MAX_RECORD_BYTES, RECORD_END, number, stated_length};
use crate::{
    formats::{
        ReadSettings,
        emitter::Emitter,
        input::{Input, is_padding},
        outcome::{ReadResult, damaged, excerpt},
    },
    model::Reason,
    record::{Format, RawRecord},
};

/// Enough to see a line break, a leader and a directory entry.
const LOOK_AHEAD: usize = 2 + LEADER + ENTRY;

pub fn split(
    input: &mut Input<'_>,
    settings: &ReadSettings,
    emitter: &mut Emitter<'_>,
) -> ReadResult {
    let encoding = settings.marc_label();
    loop {
        // Some systems leave the length blank, so spaces before a leader may be part of it.
        input.skip(|byte| byte != b' ' && (is_padding(byte) || byte == RECORD_END))?;
        if !starts_record(input.peek(LOOK_AHEAD)?) && input.skip_padding()?.is_none() {
            return Ok(());
        }
        let offset = input.offset();
        let length = match input.measure(frame)? {
            Some(length) => length,
            None if input.window()[0].is_ascii_digit() => {
                let number = emitter.count() + 1;
                return damaged(format!(
                    "cut short: it ends inside record {number}, at byte {offset}"
                ));
            }
            None => input.window().len(),
        };
        let bytes = input.cut(length);
        let reason = memchr(FIELD_END, &bytes)
            .is_none()
            .then(|| Reason::new("not a whole MARC record", format!("{:?}", excerpt(&bytes))));
        let raw =
            RawRecord { format: Format::Marc, encoding: encoding.clone(), envelope: None, bytes };
        match reason {
            Some(reason) => emitter.broken(raw, offset, reason)?,
            None => emitter.record(raw, offset)?,
        }
    }
}

/// The length of the record that `bytes` begin with. `None` when more bytes are needed.
pub fn frame(bytes: &[u8], at_end: bool) -> Option<usize> {
    let stated = stated_length(bytes).filter(|length| *length > LEADER);
    let is_followed = |end: usize| {
        let rest = &bytes[end.min(bytes.len())..];
        let gap = rest.iter().take(2).take_while(|byte| matches!(byte, b'\r' | b'\n')).count();
        starts_record(&rest[gap..]) || (at_end && rest.len() == gap)
    };
    if let Some(length) = stated {
        if !at_end && bytes.len() < length + LOOK_AHEAD {
            return None;
        }
        let body = &bytes[..bytes.len().min(length - 1)];
        // A terminator inside the stated length is a stray one, unless a leader follows it.
        if let Some(end) = memchr_iter(RECORD_END, body).take(16).find(|end| is_followed(end + 1)) {
            return Some(length_before_next_record(&bytes[..=end]));
        }
        if bytes.get(length - 1) == Some(&RECORD_END) {
            return Some(length);
        }
        // The terminator is missing, or something has taken its place.
        let has_last_field = bytes.get(length - 2) == Some(&FIELD_END);
        let ends = [length - 1, length].into_iter();
        if let Some(end) = ends.filter(|_| has_last_field).find(|end| is_followed(*end)) {
            return Some(end);
        }
    }
    Some(length_before_next_record(&bytes[..=memchr(RECORD_END, bytes)?]))
}

/// A record that is cut off runs into the next, whose length then leads exactly to the terminator.
fn length_before_next_record(bytes: &[u8]) -> usize {
    let mut starts = bytes.len().saturating_sub(MAX_RECORD_BYTES).max(1)..bytes.len();
    let is_whole = |rest: &[u8]| stated_length(rest) == Some(rest.len()) && starts_record(rest);
    starts.find(|start| is_whole(&bytes[*start..])).unwrap_or(bytes.len())
}

/// Whether a leader and a directory entry come first. A directory alone must not pass.
fn starts_record(bytes: &[u8]) -> bool {
    bytes.len() >= LEADER + ENTRY
        && (stated_length(bytes).is_some() || bytes.starts_with(b"     "))
        && bytes[5..8].iter().any(u8::is_ascii_alphabetic)
        && number(&bytes[12..17]).is_some()
        && number(&bytes[LEADER + 3..LEADER + ENTRY]).is_some()
}

/// Whether the start of a file is binary MARC, perhaps with a damaged first record.
pub fn looks_like_marc(sample: &[u8]) -> bool {
    let has_subfield = |at: usize| sample.get(at + 3) == Some(&0x1F);
    let base = sample.get(12..17).and_then(number).filter(|base| *base > LEADER);
    starts_record(sample)
        || base.is_some_and(|base| sample.get(base - 1) == Some(&FIELD_END))
        || memchr_iter(RECORD_END, sample).any(|at| starts_record(&sample[at + 1..]))
        || (stated_length(sample).is_some() && memchr_iter(FIELD_END, sample).any(has_subfield))
        || memchr_iter(FIELD_END, sample).filter(|at| has_subfield(*at)).count() > 4
}
