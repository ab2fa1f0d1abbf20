//! The `<record>` of OAI-PMH, which Aleph and Alma also publish in: a header, then the metadata.

use std::ops::Range;

use super::{
    marcxml::text_of,
    record_paths::RecordPaths,
    scan::{EndFinder, Markup, MarkupKind, Nesting, RecordEnd},
    tree,
};
use crate::{
    formats::{TextEncoding, encoding::decode_text, limits},
    model::Warnings,
    record::Envelope,
};

pub struct OaiRecord<'a> {
    pub envelope: Envelope,
    /// The place of the record itself. Empty if there is none.
    pub payload: Range<usize>,
    /// The start tags around the payload, for their namespaces.
    pub outer: Vec<Markup<'a>>,
    /// Whether the payload is an element that was asked for.
    pub is_wanted: bool,
}

/// `wanted` names an element to take from deeper in the metadata, such as `mods` in METS.
pub fn parse<'a>(
    record: &'a [u8],
    wanted: &RecordPaths<'_>,
    encoding: Option<TextEncoding>,
) -> Result<OaiRecord<'a>, String> {
    let broken = || "bad XML: the OAI-PMH <header> is never closed".to_owned();
    let mut tags = Markup::tags(record);
    let (start, header) = tags.next().zip(tags.next()).ok_or_else(broken)?;
    let header_end = match header.kind {
        MarkupKind::Empty => header.end(),
        _ => tags
            .find(|tag| tag.kind == MarkupKind::End && tag.name() == header.name())
            .ok_or_else(broken)?
            .end(),
    };
    let envelope = read_header(&record[header.start..header_end], encoding)?;
    let mut outer = vec![start];
    let mut payload = 0..0;
    if let Some(first) =
        Markup::next_tag(record, header_end).filter(|tag| tag.kind == MarkupKind::Start)
    {
        if first.local_name() == b"metadata" {
            outer.push(first);
            let closing = [b"</", first.name()].concat();
            let end = memchr::memmem::rfind(record, &closing).filter(|end| *end >= first.end());
            let end = end.ok_or("bad XML: <metadata> is never closed")?;
            if let Some(inner) = Markup::next_tag(&record[..end], first.end()) {
                payload = inner.start..record[..end].trim_ascii_end().len();
            }
        } else if first.local_name() != b"about" {
            payload = element(record, first).unwrap_or(first.start..record.len());
        }
    }
    let mut is_wanted = false;
    if !wanted.is_empty() {
        let mut ancestors = Vec::new();
        let inside = Markup::tags(&record[..payload.end]).filter(|tag| tag.start >= payload.start);
        for tag in inside {
            if tag.opens() && wanted.end_in(tag.local_name()) {
                is_wanted = true;
                payload = element(record, tag).unwrap_or(payload);
                outer.append(&mut ancestors);
                break;
            } else if tag.kind == MarkupKind::Start {
                if ancestors.len() == limits::DEPTH {
                    return Err(format!("the XML is {}", limits::too_deep()));
                }
                ancestors.push(tag);
            } else if tag.kind == MarkupKind::End {
                ancestors.pop();
            }
        }
    }
    Ok(OaiRecord { envelope, payload, outer, is_wanted })
}

fn element(bytes: &[u8], tag: Markup<'_>) -> Option<Range<usize>> {
    if tag.kind == MarkupKind::Empty {
        return Some(tag.start..tag.end());
    }
    match EndFinder::new(tag.name()).find(bytes, tag.end(), Nesting::Allowed)? {
        RecordEnd::Closed(end) | RecordEnd::Unclosed(end) => Some(tag.start..end),
    }
}

fn read_header(bytes: &[u8], encoding: Option<TextEncoding>) -> Result<Envelope, String> {
    let ignored = &mut Warnings::default();
    let roots = tree::read(&decode_text(bytes, encoding, ignored)?, "", ignored)?;
    let mut envelope = Envelope::default();
    for header in &roots {
        let status = header.attribute("status").unwrap_or_default().trim();
        envelope.deleted = status.eq_ignore_ascii_case("deleted");
        envelope.suppressed = status.eq_ignore_ascii_case("suppressed");
        for child in header.children() {
            let value = Some(text_of(child).trim().to_owned()).filter(|value| !value.is_empty());
            match child.name.as_str() {
                "identifier" => envelope.identifier = value,
                "datestamp" => envelope.datestamp = value,
                "setSpec" => envelope.sets.extend(value),
                _ => {}
            }
        }
    }
    Ok(envelope)
}
