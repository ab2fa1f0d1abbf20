//! WARC and HTTP headers, which share a syntax, and the body of a captured response.

use crate::model::Reason;
use std::{borrow::Cow, io::Read};

use flate2::read::{MultiGzDecoder, ZlibDecoder};

use crate::formats::limits;

const MAX_HEADER_LINES: usize = 1_000;

pub struct Headers {
    first_line: String,
    fields: Vec<(String, String)>,
    /// Up to the end of the empty line.
    pub length: usize,
}

impl Headers {
    /// `None` if the bytes end before the empty line.
    pub fn read(bytes: &[u8]) -> Option<Self> {
        let length = memchr::memchr_iter(b'\n', bytes).find_map(|at| match bytes[at + 1..] {
            [b'\n', ..] => Some(at + 2),
            [b'\r', b'\n', ..] => Some(at + 3),
            _ => None,
        })?;
        let text = String::from_utf8_lossy(&bytes[..length]);
        let mut lines = text.lines();
        let mut head = Self { first_line: lines.next()?.into(), fields: Vec::new(), length };
        for line in lines.take(MAX_HEADER_LINES) {
            match (head.fields.last_mut(), line.split_once(':')) {
                (Some((_, value)), _) if line.starts_with([' ', '\t']) => value.push_str(line),
                (_, Some((name, value))) => head.fields.push((name.trim().into(), value.into())),
                _ => {}
            }
        }
        Some(head)
    }

    pub fn of_response(block: &[u8]) -> Option<Self> {
        block.starts_with(b"HTTP/").then(|| Self::read(block))?
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        let found = self.fields.iter().find(|(known, _)| known.eq_ignore_ascii_case(name));
        found.map(|(_, value)| value.trim())
    }

    pub fn is_success(&self) -> bool {
        matches!(self.first_line.split_whitespace().nth(1), Some("200" | "203"))
    }

    /// Undoes chunking and compression. Crawlers may have done so and kept the labels.
    pub fn body<'a>(&self, bytes: &'a [u8]) -> Result<Cow<'a, [u8]>, Reason> {
        let label = |name| self.get(name).unwrap_or_default().to_ascii_lowercase();
        let joined = label("transfer-encoding").contains("chunked").then(|| join_chunks(bytes));
        let body = joined.flatten().map_or(Cow::Borrowed(bytes), Cow::Owned);
        let packing = label("content-encoding");
        let decoder: Box<dyn Read> = match (packing.as_str(), &*body) {
            ("gzip" | "x-gzip", [0x1F, 0x8B, ..]) => Box::new(MultiGzDecoder::new(&*body)),
            ("deflate", [0x78, ..]) => Box::new(ZlibDecoder::new(&*body)),
            ("br" | "zstd" | "deflate", _) if !body.trim_ascii_start().starts_with(b"<") => {
                return Err(format!(
                    "the page is compressed as {packing}, which can't be unpacked"
                )
                .into());
            }
            _ => return Ok(body),
        };
        let mut page = Vec::new();
        let read = decoder.take(limits::RECORD_BYTES as u64 + 1).read_to_end(&mut page);
        match read.map_err(|error| Reason::new("the page can't be unpacked", error))? {
            ..=limits::RECORD_BYTES => Ok(page.into()),
            _ => Err(format!(
                "the page unpacks to over the limit of {} MB",
                limits::RECORD_BYTES >> 20
            )
            .into()),
        }
    }
}

fn join_chunks(mut bytes: &[u8]) -> Option<Vec<u8>> {
    let mut body = Vec::with_capacity(bytes.len());
    loop {
        let (line, rest) = bytes.split_at(memchr::memchr(b'\n', bytes)? + 1);
        let size = std::str::from_utf8(line).ok()?.split(';').next()?.trim();
        let (chunk, rest) = rest.split_at_checked(usize::from_str_radix(size, 16).ok()?)?;
        if chunk.is_empty() {
            return Some(body);
        }
        body.extend(chunk);
        bytes = rest.trim_ascii_start();
    }
}
