//! A stream with as much look-ahead as one record may need.

use std::io::{self, BufRead, Read};

use memchr::memmem::Finder;

use super::{
    limits,
    outcome::{ReadResult, damaged},
};

const CHUNK: usize = 64 << 10;

/// Positions are relative to the first byte not yet consumed.
pub struct Input<'a> {
    reader: &'a mut dyn Read,
    buffer: Vec<u8>,
    start: usize,
    end: usize,
    offset: u64,
    ended: bool,
}

impl<'a> Input<'a> {
    pub fn new(reader: &'a mut dyn Read) -> Self {
        Self { reader, buffer: Vec::new(), start: 0, end: 0, offset: 0, ended: false }
    }

    /// How many bytes have been consumed.
    pub fn offset(&self) -> u64 {
        self.offset
    }

    /// The bytes that are read and not yet consumed.
    pub fn window(&self) -> &[u8] {
        &self.buffer[self.start..self.end]
    }

    /// The next `count` bytes, or fewer at the end of the stream.
    pub fn peek(&mut self, count: usize) -> io::Result<&[u8]> {
        while self.end - self.start < count && self.read_more()? {}
        Ok(&self.buffer[self.start..self.end.min(self.start + count)])
    }

    pub fn byte(&mut self, at: usize) -> io::Result<Option<u8>> {
        Ok(self.peek(at + 1)?.get(at).copied())
    }

    /// Doubles the window, so that searching it again and again stays linear. False at the end.
    pub fn widen(&mut self) -> ReadResult<bool> {
        let known = self.window().len();
        if known > limits::RECORD_BYTES {
            return damaged(limits::record_too_long(self.offset));
        }
        Ok(self.peek((known * 2).clamp(1, limits::RECORD_BYTES + 1))?.len() > known)
    }

    /// Widens the window until `measure` returns a value. Its second argument is true at the end of
    /// the stream.
    pub fn measure<T>(
        &mut self,
        mut measure: impl FnMut(&[u8], bool) -> Option<T>,
    ) -> ReadResult<Option<T>> {
        loop {
            if let Some(found) = measure(self.window(), false) {
                return Ok(Some(found));
            }
            if !self.widen()? {
                return Ok(measure(self.window(), true));
            }
        }
    }

    pub fn find(&mut self, from: usize, needle: &Finder<'_>) -> ReadResult<Option<usize>> {
        self.measure(|window, _| Some(from + needle.find(window.get(from..)?)?))
    }

    /// Where the line that holds `from` ends, after its CR, LF or both.
    pub fn line_end(&mut self, from: usize) -> ReadResult<usize> {
        let found = self.measure(|window, _| {
            Some(from + memchr::memchr2(b'\n', b'\r', window.get(from..)?)?)
        })?;
        let Some(at) = found else { return Ok(self.window().len()) };
        Ok(if self.peek(at + 2)?[at..] == *b"\r\n" { at + 2 } else { at + 1 })
    }

    pub fn advance(&mut self, count: usize) {
        self.start += count;
        self.offset += count as u64;
    }

    pub fn cut(&mut self, count: usize) -> Vec<u8> {
        let bytes = self.window()[..count].to_vec();
        self.advance(count);
        bytes
    }

    /// Consumes bytes while they pass the test, and gives the first that doesn't.
    pub fn skip(&mut self, test: impl Fn(u8) -> bool) -> io::Result<Option<u8>> {
        loop {
            if let Some(at) = self.window().iter().position(|byte| !test(*byte)) {
                self.advance(at);
                return Ok(Some(self.window()[0]));
            }
            self.advance(self.window().len());
            if !self.read_more()? {
                return Ok(None);
            }
        }
    }

    /// Consumes what comes between records, and gives the byte after it.
    pub fn skip_padding(&mut self) -> io::Result<Option<u8>> {
        loop {
            let next = self.skip(is_padding)?;
            if next != Some(BYTE_ORDER_MARK[0]) || self.peek(3)? != BYTE_ORDER_MARK {
                return Ok(next);
            }
            self.advance(3);
        }
    }

    fn read_more(&mut self) -> io::Result<bool> {
        if self.ended {
            return Ok(false);
        }
        if self.buffer.len() - self.end < CHUNK / 4 {
            let kept = self.end - self.start;
            if self.start >= kept {
                self.buffer.copy_within(self.start..self.end, 0);
                (self.start, self.end) = (0, kept);
            }
            self.buffer.resize(self.buffer.len().max(self.end + CHUNK), 0);
        }
        let count = loop {
            match self.reader.read(&mut self.buffer[self.end..]) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                other => break other?,
            }
        };
        self.end += count;
        self.ended = count == 0;
        Ok(count > 0)
    }
}

pub const BYTE_ORDER_MARK: &[u8] = "\u{FEFF}".as_bytes();

/// White space, NUL, and the end-of-file mark of DOS.
pub fn is_padding(byte: u8) -> bool {
    byte.is_ascii_whitespace() || byte == 0 || byte == 0x1A
}

impl Read for Input<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.fill_buf()?.read(buffer)?;
        self.advance(count);
        Ok(count)
    }
}

impl BufRead for Input<'_> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        self.peek(1)?;
        Ok(self.window())
    }

    fn consume(&mut self, count: usize) {
        self.advance(count);
    }
}
