//! Web archives. Each whole, successful HTML page is a record, identified by its address.

mod html;
mod http;

use std::io::{self, Read};

use http::Headers;
use memchr::memmem::{self, Finder};

use super::{
    ReadSettings, TextEncoding,
    emitter::Emitter,
    input::Input,
    limits,
    outcome::{ReadResult, ReadStop, damaged},
};
use crate::{
    model::{Reason, Warnings},
    record::{Element, Envelope, Format, RawRecord},
};

/// Enough of a block to hold its HTTP header.
const HTTP_HEAD: usize = 64 << 10;
/// How far from a block's stated end the next record is looked for.
const LENGTH_TOLERANCE: usize = 16;
const WRONG_LENGTH: &str = "a WARC record's length is wrong";

pub fn split(
    input: &mut Input<'_>,
    settings: &ReadSettings,
    emitter: &mut Emitter<'_>,
) -> ReadResult {
    let version = Finder::new(b"\nWARC/");
    while input.skip_padding()?.is_some() {
        let offset = input.offset();
        let cut_short =
            || ReadStop::Damaged(format!("cut short: it ends inside the record at byte {offset}"));
        if !b"WARC/".starts_with(input.peek(5)?) {
            emitter.warn(WRONG_LENGTH, format!("before byte {offset}"))?;
            let next = input.find(0, &version)?.unwrap_or(input.window().len());
            input.advance(next);
            continue;
        }
        let head = input.measure(|window, _| Headers::read(window))?.ok_or_else(cut_short)?;
        let Some(length) =
            head.get("content-length").and_then(|length| length.parse::<usize>().ok())
        else {
            return damaged(format!(
                "the WARC record at byte {offset} has no usable Content-Length"
            ));
        };
        let length = head.length.saturating_add(length);
        let block = &input.peek(length.min(head.length + HTTP_HEAD))?[head.length..];
        let address = address(&head);
        let verdict = check_is_page(&head, block).and(match length > limits::RECORD_BYTES {
            true => Err(Some("skipped a page that is over the limit on a record's size")),
            false => Ok(()),
        });
        if let Err(kind) = verdict {
            let most = length.saturating_sub(LENGTH_TOLERANCE);
            io::copy(&mut input.by_ref().take(most as u64), &mut io::sink())?;
            let rest = true_length(input, length - most, emitter)?.ok_or_else(cut_short)?;
            input.advance(rest);
            kind.map_or(Ok(()), |kind| emitter.warn(kind, address.unwrap_or_default()))?;
            continue;
        }
        let length = true_length(input, length, emitter)?.ok_or_else(cut_short)?;
        let datestamp = head.get("warc-date").map(String::from);
        let envelope =
            Some(Box::new(Envelope { identifier: address, datestamp, ..Envelope::default() }));
        let (bytes, encoding) = (input.cut(length), settings.label());
        emitter.record(RawRecord { format: Format::Warc, encoding, envelope, bytes }, offset)?;
    }
    Ok(())
}

/// The stated length, unless the next record shows it to be a little off. `None` past the end.
fn true_length(
    input: &mut Input<'_>,
    stated: usize,
    emitter: &mut Emitter<'_>,
) -> ReadResult<Option<usize>> {
    let offset = input.offset();
    let bytes = input.peek(stated + 2 * LENGTH_TOLERANCE)?;
    let Some(after) = bytes.get(stated..) else { return Ok(None) };
    let near = stated.saturating_sub(LENGTH_TOLERANCE);
    let next = memmem::find(&bytes[near..], b"\r\n\r\nWARC/").map(|at| near + at);
    match next.filter(|_| !after.starts_with(b"\r\n\r\nWARC/")) {
        Some(length) => emitter
            .warn(WRONG_LENGTH, format!("near byte {}", offset + length as u64))
            .map(|()| Some(length)),
        None => Ok(Some(stated)),
    }
}

fn address(head: &Headers) -> Option<String> {
    head.get("warc-target-uri").map(|address| address.trim_matches(['<', '>']).to_owned())
}

/// Accepts a complete HTML page. Anything else is skipped, with a warning unless it is the
/// crawler's own metadata.
fn check_is_page(head: &Headers, block: &[u8]) -> Result<(), Option<&'static str>> {
    match head.get("warc-type").unwrap_or_default().to_ascii_lowercase().as_str() {
        "response" | "resource" | "conversion" => {}
        "revisit" => return Err(Some("skipped a revisit of an unchanged page")),
        _ => return Err(None),
    }
    if head.get("warc-truncated").or(head.get("warc-segment-number")).is_some() {
        return Err(Some("skipped a page that was captured only in part"));
    }
    let response = Headers::of_response(block);
    if response.as_ref().is_some_and(|response| !response.is_success()) {
        return Err(Some("skipped a redirect or an error page"));
    }
    let media_type = response.as_ref().unwrap_or(head).get("content-type").unwrap_or_default();
    match media_type.to_ascii_lowercase().contains("html") {
        true => Ok(()),
        false => Err(Some("skipped a capture that is not an HTML page")),
    }
}

/// The page as `html`, with its address and time of capture as the attributes `url` and `date`.
pub fn parse(raw: &RawRecord, warnings: &mut Warnings) -> Result<Element, Reason> {
    let head = Headers::read(&raw.bytes).ok_or("the WARC record has no header")?;
    let block = &raw.bytes[head.length..];
    let response = Headers::of_response(block);
    let body = match &response {
        Some(response) => response.body(&block[response.length..])?,
        None => block.into(),
    };
    let media_type = response.as_ref().unwrap_or(&head).get("content-type").unwrap_or_default();
    let declared = || html::charset(media_type.as_bytes()).or_else(|| html::charset(&body));
    let encoding = TextEncoding::of(raw)?.or_else(declared);
    let text = super::encoding::decode_text(&body, encoding, warnings)?;
    let mut page = html::parse(text.trim_start_matches('\u{FEFF}'))?;
    let known = [("url", address(&head)), ("date", head.get("warc-date").map(String::from))];
    let known = known.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?)));
    page.attributes.splice(0..0, known);
    Ok(page)
}
