//! Divides separated text into rows and cells.
//!
//! The `csv` crate lets one stray quote swallow the rest of a file, and gives no row's own bytes.
//! Here a quote counts only if it is closed where a cell can end, so a stray quote affects only one
//! row.

use std::ops::Range;

use memchr::{memchr, memchr2, memchr3};

use crate::formats::limits;

pub struct Cell<'a> {
    text: &'a [u8],
    is_quoted: bool,
}

pub struct RowExtent {
    /// Without the line break.
    pub length: usize,
    pub cells: usize,
    pub has_open_quote: bool,
}

/// Reads the row that `bytes` begin with. `None` if it needs more bytes and there may be some.
pub fn scan<'a>(
    bytes: &'a [u8],
    separator: u8,
    at_end: bool,
    mut each: impl FnMut(Cell<'a>),
) -> Option<RowExtent> {
    let mut extent = RowExtent { length: 0, cells: 0, has_open_quote: false };
    loop {
        let rest = &bytes[extent.length..];
        let indent = rest.iter().take_while(|byte| **byte == b' ').count();
        let mut quoted = None;
        if rest.get(indent) == Some(&b'"') {
            let inner = &rest[indent + 1..];
            match closing_quote(inner, separator, at_end)? {
                Quote::Closed { text, length } => {
                    quoted = Some((&inner[..text], indent + 1 + length))
                }
                Quote::Text => {}
                Quote::Open => extent.has_open_quote |= separator != b'\t',
            }
        }
        let (text, length) = match quoted {
            Some(quoted) => quoted,
            None => {
                let length =
                    memchr3(separator, b'\n', b'\r', rest).or(at_end.then_some(rest.len()))?;
                (&rest[..length], length)
            }
        };
        each(Cell { text, is_quoted: quoted.is_some() });
        extent.cells += 1;
        extent.length += length;
        if rest.get(length) != Some(&separator) {
            return Some(extent);
        }
        extent.length += 1;
    }
}

enum Quote {
    /// The length of the text inside, and of all that is left of the cell.
    Closed {
        text: usize,
        length: usize,
    },
    /// The quotes belong to the text, as in `"Heroes" and villains`.
    Text,
    Open,
}

/// No spreadsheet holds a cell so long, so a quote still open after it is a stray one.
const MAX_QUOTED_BYTES: usize = 1 << 20;

fn closing_quote(inner: &[u8], separator: u8, at_end: bool) -> Option<Quote> {
    let near = &inner[..inner.len().min(MAX_QUOTED_BYTES)];
    let mut from = 0;
    loop {
        let rest = near.get(from..).unwrap_or_default();
        // A cell of tab-separated text never holds a tab.
        let found = match separator {
            b'\t' => memchr2(b'"', b'\t', rest),
            _ => memchr(b'"', rest),
        };
        let Some(at) = found.map(|at| from + at) else {
            return (at_end || near.len() < inner.len()).then_some(Quote::Open);
        };
        if inner[at] == b'\t' {
            return Some(Quote::Text);
        }
        if inner.get(at + 1) == Some(&b'"') {
            from = at + 2;
            continue;
        }
        let length = at + 1 + inner[at + 1..].iter().take_while(|byte| **byte == b' ').count();
        return match inner.get(length) {
            None if !at_end => None,
            Some(byte) if ![separator, b'\n', b'\r'].contains(byte) => {
                let is_one_line = memchr2(b'\n', b'\r', &inner[..at]).is_none();
                Some(if is_one_line { Quote::Text } else { Quote::Open })
            }
            _ => Some(Quote::Closed { text: at, length }),
        };
    }
}

pub struct Line {
    pub place: Range<usize>,
    /// Without quotes, or spaces at either end.
    pub cells: Vec<String>,
    pub has_open_quote: bool,
    /// It has more cells than the limit, and `cells` lacks those.
    pub is_too_wide: bool,
}

impl Line {
    pub fn filled(&self) -> impl Iterator<Item = &String> {
        self.cells.iter().filter(|cell| !cell.is_empty())
    }
}

/// The rows of UTF-8 text that have anything in them.
pub fn rows(bytes: &[u8], separator: u8) -> impl Iterator<Item = Line> {
    let mut start = 0;
    let lines = std::iter::from_fn(move || {
        let mut cells = Vec::new();
        let rest = bytes.get(start..).filter(|rest| !rest.is_empty())?;
        let extent = scan(rest, separator, true, |cell| {
            if cells.len() == limits::COLUMNS {
                return;
            }
            let text = String::from_utf8_lossy(cell.text);
            let text =
                text.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\0' | '\u{FEFF}'));
            cells.push(match cell.is_quoted {
                true => text.replace("\"\"", "\"").replace("\r\n", "\n"),
                false => text.to_owned(),
            });
        })?;
        let place = start..start + extent.length;
        start = place.end + 1;
        Some(Line {
            place,
            cells,
            has_open_quote: extent.has_open_quote,
            is_too_wide: extent.cells > limits::COLUMNS,
        })
    });
    lines.filter(|line| line.is_too_wide || line.filled().next().is_some())
}
