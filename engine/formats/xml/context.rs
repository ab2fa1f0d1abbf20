//! Tracks the open elements around records, to decide which elements are records and which
//! namespaces they inherit.

use std::collections::BTreeMap;

use super::{
    marcxml::is_field,
    oai_record, pica,
    record_paths::RecordPaths,
    scan::{Markup, MarkupKind, Nesting, local},
};
use crate::{
    formats::{
        ReadSettings, TextEncoding, limits,
        outcome::{ReadResult, ReadStop, damaged, excerpt},
    },
    record::{Envelope, Format, RawRecord},
};

/// Prefixes, as in `xmlns:dc`, and their URIs.
type Namespaces = BTreeMap<String, String>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// An element around or between the records.
    Container,
    Record(Nesting),
    Envelope,
    /// A MARC field outside any record.
    StrayField,
}

struct OpenElement {
    name: Vec<u8>,
    namespaces: Namespaces,
}

pub struct XmlContext<'a> {
    settings: &'a ReadSettings,
    paths: RecordPaths<'a>,
    encoding: Option<TextEncoding>,
    open: Vec<OpenElement>,
    /// The depth and count of each element seen before the first record, used to suggest a
    /// `record_path`.
    unknown_elements: BTreeMap<Vec<u8>, (usize, usize)>,
    has_root: bool,
    /// The rule set's paths name the root, so a file without records is an empty delivery.
    has_known_root: bool,
}

impl<'a> XmlContext<'a> {
    pub fn new(settings: &'a ReadSettings) -> Self {
        Self {
            settings,
            paths: RecordPaths::new(settings),
            encoding: settings.encoding,
            open: Vec::new(),
            unknown_elements: BTreeMap::new(),
            has_root: false,
            has_known_root: false,
        }
    }

    /// Whether the pipe or its rule set says which elements are records.
    pub fn has_paths(&self) -> bool {
        !self.paths.is_empty()
    }

    /// The name of the innermost open element.
    pub fn parent(&self) -> Option<&[u8]> {
        self.open.last().map(|open| open.name.as_slice())
    }

    /// Closes an element, and any left open inside it.
    pub fn leave(&mut self, tag: Markup<'_>) {
        let known = self.open.iter().rposition(|open| open.name == tag.name());
        self.open.truncate(known.unwrap_or(self.open.len()));
    }

    pub fn declare(&mut self, markup: Markup<'_>) -> ReadResult {
        if markup.text.starts_with(b"<?xml ") && self.settings.encoding.is_none() {
            let declared = markup.attribute("encoding").map(|name| name.parse::<TextEncoding>());
            let declared = declared.transpose().map_err(|error| {
                ReadStop::Damaged(format!("declares an {error}, as the pipe's `encoding`"))
            })?;
            // Text that could be read this far is not UTF-16, whatever it says.
            self.encoding = declared.filter(|declared| declared.wide().is_none());
        }
        Ok(())
    }

    pub fn role(&self, tag: Markup<'_>, window: &[u8]) -> Role {
        let child = tag.following(window);
        let child = child.filter(|child| tag.kind == MarkupKind::Start && child.opens());
        let child_name = child.map_or(&[][..], |child| child.name());
        let nesting = match is_field(local(child_name)) {
            true => Nesting::Forbidden,
            false => Nesting::Allowed,
        };
        let is_record = match (tag.local_name(), local(child_name)) {
            (b"record", b"header") => return Role::Envelope,
            (b"record", child) if self.paths.are_of_set && is_of_sru(child) => false,
            _ if !self.paths.is_empty() => self.is_on_path(tag),
            (name, _) if is_field(name) => return Role::StrayField,
            (b"record", child) if is_of_sru(child) => false,
            (b"record" | b"bibRecord" | b"mods" | b"mets" | b"dc" | b"qualifieddc", _) => true,
            (b"collection", _) => false,
            _ if child_name.starts_with(b"dc:") || child_name.starts_with(b"dcterms:") => {
                self.open.len() <= 1
            }
            _ => self.open.last().is_some_and(|parent| local(&parent.name) == b"recordData"),
        };
        if is_record { Role::Record(nesting) } else { Role::Container }
    }

    /// Whether the element and those around it end in the steps of `record_path`.
    fn is_on_path(&self, tag: Markup<'_>) -> bool {
        let outer = self.open.iter().rev().map(|open| local(&open.name));
        self.paths.lead_to(std::iter::once(tag.local_name()).chain(outer))
    }

    pub fn enter(&mut self, tag: Markup<'_>, window: &[u8], found: u64) -> ReadResult {
        self.has_root = true;
        let name = tag.local_name();
        let parent = self.open.last().map(|open| local(&open.name));
        let is_response = |name: &[u8]| matches!(name, b"OAI-PMH" | b"searchRetrieveResponse");
        let is_of_set = self.paths.are_of_set;
        self.has_known_root |= is_of_set && parent.is_none() && self.paths.have_step(name);
        match (parent, name) {
            (None, _)
                if name.eq_ignore_ascii_case(b"html") && (is_of_set || self.paths.is_empty()) =>
            {
                return damaged(
                    "holds no records: it is a web page, perhaps a server's error page",
                );
            }
            (Some(b"OAI-PMH"), b"error") => {
                let code = tag.attribute("code").unwrap_or_default();
                if code != "noRecordsMatch" {
                    let text = window[tag.end()..].split(|byte| *byte == b'<').next();
                    let text = excerpt(text.unwrap_or_default().trim_ascii());
                    return damaged(format!(
                        "holds the OAI-PMH error {code} ({text}), not records"
                    ));
                }
            }
            (
                Some(b"OAI-PMH"),
                b"Identify" | b"ListSets" | b"ListIdentifiers" | b"ListMetadataFormats",
            ) => {
                let verb = excerpt(name);
                return damaged(format!("holds no records: it is an OAI-PMH {verb} response"));
            }
            (Some(b"diagnostics"), b"diagnostic") if found == 0 => {
                return damaged("holds an SRU diagnostic, not records");
            }
            _ => {}
        }
        let lower = name.to_ascii_lowercase();
        let is_expected = is_response(name)
            || (!matches!(parent, Some(b"recordData"))
                && self.open.iter().any(|open| is_response(local(&open.name))))
            || self.paths.have_step(name)
            || (parent.is_none()
                && (lower.ends_with(b"collection") || lower.ends_with(b"records")));
        let is_bare_root = parent.is_none() && !self.paths.is_empty() && is_bare(tag, window);
        if found == 0 && !is_expected && !is_bare_root && self.unknown_elements.len() < 1_000 {
            self.unknown_elements.entry(name.to_vec()).or_insert((self.open.len(), 0)).1 += 1;
        }
        if tag.kind == MarkupKind::Start {
            if self.open.len() == limits::DEPTH {
                return damaged(format!("the XML is {}", limits::too_deep()));
            }
            self.open.push(OpenElement { name: tag.name().to_vec(), namespaces: namespaces(tag) });
        }
        Ok(())
    }

    /// The record inside an envelope, with the reason if it is broken.
    pub fn unwrap(&self, bytes: &[u8]) -> (RawRecord, Option<String>) {
        let opened = match oai_record::parse(bytes, &self.paths, self.encoding) {
            Ok(opened) => opened,
            Err(reason) => return (self.raw(bytes, None, &[]), Some(reason)),
        };
        let (mut envelope, mut payload) = (opened.envelope, &bytes[opened.payload]);
        if envelope.identifier.is_none()
            && !self.open.iter().any(|open| local(&open.name) == b"OAI-PMH")
        {
            // Other XML may have a <header> too.
            if opened.outer.len() == 1 && !envelope.deleted {
                return (self.raw(bytes, None, &[]), None);
            }
        }
        // A suppressed record with no metadata can't be stored, so it counts as deleted.
        envelope.deleted |= envelope.suppressed && payload.is_empty();
        if envelope.deleted && envelope.identifier.is_some() {
            payload = b"";
        }
        let error = if envelope.deleted {
            None
        } else if payload.is_empty() {
            Some("the OAI-PMH record has no metadata".into())
        } else {
            (self.paths.are_of_set && !opened.is_wanted).then(|| {
                let names = self.paths.names();
                format!("the OAI-PMH record has no {names}; check the metadata prefix")
            })
        };
        (self.raw(payload, Some(envelope), &opened.outer), error)
    }

    pub fn raw(
        &self,
        bytes: &[u8],
        mut envelope: Option<Envelope>,
        outer: &[Markup<'_>],
    ) -> RawRecord {
        let format = self.settings.format.named().unwrap_or_else(|| match format_of(bytes) {
            Format::PicaXml if self.settings.reads_elements => Format::Xml,
            found => found,
        });
        if format == Format::Xml && !bytes.is_empty() {
            let mut all: Namespaces =
                self.open.iter().flat_map(|open| open.namespaces.clone()).collect();
            all.extend(outer.iter().flat_map(|tag| namespaces(*tag)));
            // Unused ones would make a record differ with the file that it came in.
            all.retain(|name, _| {
                name.strip_prefix("xmlns:").is_none_or(|prefix| {
                    memchr::memmem::find(bytes, format!("{prefix}:").as_bytes()).is_some()
                })
            });
            if !all.is_empty() {
                let declarations = all.iter().map(|(name, uri)| format!(" {name}=\"{uri}\""));
                envelope.get_or_insert_default().context = Some(declarations.collect());
            }
        }
        let encoding = self.encoding.filter(|encoding| *encoding != TextEncoding::UTF_8);
        RawRecord {
            format,
            encoding: encoding.map(String::from),
            envelope: envelope.map(Box::new),
            bytes: bytes.to_vec(),
        }
    }

    pub fn finish(self, found: u64) -> ReadResult {
        if let Some(open) = self.open.first() {
            return damaged(format!("cut short: <{}> is never closed", excerpt(&open.name)));
        }
        if !self.has_root && found == 0 {
            return damaged("cut short: the XML has no elements");
        }
        // The likeliest record is the outermost element that outnumbers those beside and above it.
        let at_depth = |depth: usize| -> usize {
            self.unknown_elements.values().filter(|seen| seen.0 == depth).map(|seen| seen.1).sum()
        };
        let is_most = |(depth, count): (usize, usize)| {
            depth > 0 && count > at_depth(depth - 1) && count * 2 > at_depth(depth)
        };
        let likeliest =
            self.unknown_elements.iter().min_by_key(|(_, seen)| (!is_most(**seen), seen.0));
        match likeliest.filter(|_| found == 0 && !self.has_known_root) {
            Some((name, _)) if self.paths.are_of_set => damaged(format!(
                "no records were found in this XML: the rule set reads {}, but it has <{}>; \
                 check the pipe's `normalization`",
                self.paths.names(),
                excerpt(name)
            )),
            Some((name, _)) => damaged(format!(
                "no records were found in this XML; name the record's element in the pipe's \
                 `record_path`, such as `record_path: {}`",
                excerpt(name)
            )),
            None => Ok(()),
        }
    }
}

/// Whether a `<record>` that starts with this child is the wrapper of SRU.
fn is_of_sru(child: &[u8]) -> bool {
    matches!(
        child,
        b"recordSchema"
            | b"recordPacking"
            | b"recordData"
            | b"recordPosition"
            | b"recordXMLEscaping"
    )
}

/// Whether an element has neither text nor children.
fn is_bare(tag: Markup<'_>, window: &[u8]) -> bool {
    tag.kind == MarkupKind::Empty || window[tag.end()..].trim_ascii_start().starts_with(b"</")
}

fn format_of(record: &[u8]) -> Format {
    let mut depth = 0;
    for (index, tag) in Markup::tags(record).take(24).enumerate() {
        match tag.local_name() {
            b"bibRecord" if index == 0 => return Format::Scsbxml,
            _ if depth <= 2 && pica::is_field(tag) => return Format::PicaXml,
            name if is_field(name) && depth <= 2 => return Format::Marcxml,
            _ => {
                depth += i32::from(tag.kind == MarkupKind::Start)
                    - i32::from(tag.kind == MarkupKind::End)
            }
        }
    }
    if record.is_empty() { Format::Marcxml } else { Format::Xml }
}

/// The tag's namespace declarations, limited in number and length because each record gets a copy.
fn namespaces(tag: Markup<'_>) -> Namespaces {
    if memchr::memmem::find(tag.text, b"xmlns").is_none() {
        return Namespaces::new();
    }
    let declarations = tag.attributes().into_iter().filter(|(name, uri)| {
        (name == "xmlns" || name.starts_with("xmlns:"))
            && name.len() + uri.len() < 500
            && !uri.contains('"')
    });
    declarations.take(100).collect()
}
