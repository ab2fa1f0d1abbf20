//! Finds the records of a JSON array, of JSON Lines, or under `record_path`, without parsing them.

use memchr::memmem;

use crate::{
    formats::{
        FormatChoice, ReadSettings,
        emitter::Emitter,
        input::{Input, is_padding},
        limits,
        outcome::{ReadResult, ReadStop, damaged, excerpt},
    },
    model::Reason,
    record::{Format, RawRecord},
};

pub fn starts_records(sample: &[u8]) -> bool {
    let mut marks = sample.iter().filter(|byte| !byte.is_ascii_whitespace());
    matches!(
        (marks.next(), marks.next()),
        (Some(b'{'), Some(b'"' | b'}') | None) | (Some(b'['), Some(b'{' | b'[' | b']') | None)
    )
}

struct Splitter<'a, 'i, 'o> {
    input: &'a mut Input<'i>,
    settings: &'a ReadSettings,
    emitter: &'a mut Emitter<'o>,
    /// The last outermost value took one line, so this is JSON Lines.
    is_json_lines: bool,
    found_path: bool,
}

/// The keys in a path such as `data.items`, `data/items` or `$.data.items[*]`.
pub fn json_path(written: &str) -> Vec<&str> {
    let steps = written.split(['/', '.']).map(|step| step.trim().trim_end_matches(['[', '*', ']']));
    steps.filter(|step| !matches!(*step, "" | "$")).collect()
}

pub fn split(
    input: &mut Input<'_>,
    settings: &ReadSettings,
    emitter: &mut Emitter<'_>,
) -> ReadResult {
    let written = settings.record_path.as_deref().unwrap_or_default();
    let path = json_path(written);
    let mut splitter =
        Splitter { input, settings, emitter, is_json_lines: false, found_path: false };
    while splitter.input.skip_padding()?.is_some() {
        splitter.value(&path, 0)?;
        splitter.input.skip(|byte| byte == b',')?;
    }
    if !splitter.found_path {
        return damaged(format!("nothing is at {written:?} in this JSON; check `record_path`"));
    }
    Ok(())
}

impl Splitter<'_, '_, '_> {
    fn value(&mut self, path: &[&str], depth: usize) -> ReadResult {
        if depth > limits::DEPTH {
            return damaged(format!("the JSON is {}", limits::too_deep()));
        }
        self.found_path |= path.is_empty();
        match (self.next()?, path.split_first()) {
            (b'[', _) => {
                self.input.advance(1);
                while self.next()? != b']' {
                    self.value(path, depth + 1)?;
                }
                self.input.advance(1);
            }
            (b'{', Some((step, rest))) => {
                self.input.advance(1);
                while self.next()? != b'}' {
                    let length = self.length(false)?;
                    let key = serde_json::from_slice::<String>(&self.input.cut(length));
                    if key.is_ok_and(|key| *step == "*" || key.eq_ignore_ascii_case(step)) {
                        self.value(rest, depth + 1)?;
                    } else {
                        self.next()?;
                        let length = self.length(false)?;
                        self.input.advance(length);
                    }
                }
                self.input.advance(1);
            }
            (_, Some(_)) => {
                let length = self.length(false)?;
                self.input.advance(length);
            }
            (_, None) => self.record(depth == 0)?,
        }
        Ok(())
    }

    fn record(&mut self, is_outermost: bool) -> ReadResult {
        let offset = self.input.offset();
        let length = self.length(is_outermost)?;
        let bytes = self.input.cut(length);
        self.is_json_lines = is_outermost && !bytes.contains(&b'\n');
        if bytes == b"null" {
            return Ok(());
        }
        let has = |key: &[u8]| memmem::find(&bytes, key).is_some();
        let is_marc = match self.settings.format {
            FormatChoice::Auto => {
                has(b"\"fields\"") && (has(b"\"leader\"") || has(b"\"subfields\""))
            }
            FormatChoice::Named(format) => format == Format::MarcJson,
        };
        let format = if is_marc { Format::MarcJson } else { Format::Json };
        let error = (bytes[0] != b'{')
            .then(|| Reason::new("not a JSON object", format!("{:?}", excerpt(&bytes))));
        let raw = RawRecord { format, encoding: self.settings.label(), envelope: None, bytes };
        match error {
            Some(reason) => self.emitter.broken(raw, offset, reason),
            None => self.emitter.record(raw, offset),
        }
    }

    /// The first byte of the next value or closing bracket.
    fn next(&mut self) -> ReadResult<u8> {
        let next = self.input.skip(|byte| is_padding(byte) || matches!(byte, b',' | b':'))?;
        next.ok_or_else(|| self.cut_short())
    }

    fn length(&mut self, is_outermost: bool) -> ReadResult<usize> {
        let lines = is_outermost.then_some(self.is_json_lines);
        let length = self.input.measure(|window, at_end| value_length(window, at_end, lines))?;
        length.ok_or_else(|| self.cut_short())
    }

    fn cut_short(&self) -> ReadStop {
        ReadStop::Damaged(format!(
            "cut short: the JSON is still open after byte {}",
            self.input.offset()
        ))
    }
}

/// `lines` is given for an outermost value, and says whether the one before took a single line.
fn value_length(bytes: &[u8], at_end: bool, mut lines: Option<bool>) -> Option<usize> {
    if !matches!(bytes.first()?, b'{' | b'[' | b'"') {
        let ends = |byte: &u8| match lines {
            Some(_) => *byte == b'\n',
            None => matches!(byte, b',' | b']' | b'}' | ..=b' '),
        };
        return bytes[1..].iter().position(ends).map(|at| at + 1).or(at_end.then_some(bytes.len()));
    }
    let (mut depth, mut in_string, mut at) = (0_usize, false, 0);
    loop {
        match (*bytes.get(at)?, in_string) {
            (b'\n', _) => {
                // In JSON Lines, a broken record ends with its line.
                let may_go_on =
                    || matches!(bytes[..at].trim_ascii_end().last(), Some(b'[' | b',' | b':'));
                if lines.take().is_some_and(|is_known| is_known || !may_go_on())
                    && *bytes.get(at + 1)? == b'{'
                {
                    return Some(at);
                }
                // No string holds a line break, so a missing quote affects only this line.
                in_string = false;
            }
            (b'\\', true) if bytes.get(at + 1) != Some(&b'\n') => at += 1,
            (b'"', _) => in_string = !in_string,
            (b'{' | b'[', false) => depth += 1,
            (b'}' | b']', false) => depth = depth.saturating_sub(1),
            _ => {}
        }
        at += 1;
        if depth == 0 && !in_string {
            return Some(at);
        }
    }
}
