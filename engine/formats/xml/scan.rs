//! Finds tags without parsing what lies between them. Bad XML inside one record therefore can't
//! affect the records that follow.

use memchr::{memchr, memmem};

/// How far ahead an element's first child is looked for.
pub const CHILD_LOOK_AHEAD: usize = 8 << 10;

/// Whether the text opens with a tag, a declaration or a comment.
pub fn starts_markup(bytes: &[u8]) -> bool {
    matches!(bytes, [b'<', b'?' | b'!' | b'_' | b'a'..=b'z' | b'A'..=b'Z' | 0x80.., ..])
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MarkupKind {
    Start,
    End,
    /// Both at once, as in `<record/>`.
    Empty,
    /// A comment, a declaration, a CDATA section or a bare `<`.
    Other,
}

#[derive(Clone, Copy)]
pub struct Markup<'a> {
    pub kind: MarkupKind,
    /// From `<` to `>`.
    pub text: &'a [u8],
    pub start: usize,
}

impl<'a> Markup<'a> {
    /// The next markup from a position on. `None` if the bytes end first.
    pub fn next(bytes: &'a [u8], from: usize) -> Option<Self> {
        let start = from + memchr(b'<', bytes.get(from..)?)?;
        let rest = &bytes[start..];
        let through = |end: &[u8]| Some(memmem::find(rest, end)? + end.len());
        let (kind, length) = match &rest[1..] {
            [] => return None,
            [b'!', b'-', ..] => (MarkupKind::Other, through(b"-->")?),
            [b'!', b'[', ..] => (MarkupKind::Other, through(b"]]>")?),
            [b'?', ..] => (MarkupKind::Other, through(b">")?),
            // A document type's inner declarations are skipped one by one, and never used.
            [b'!', inner @ ..] => (MarkupKind::Other, memchr::memchr2(b'>', b'[', inner)? + 3),
            [b'/', ..] => (MarkupKind::End, tag_length(rest)?),
            _ if starts_markup(rest) => {
                let length = tag_length(rest)?;
                (
                    if rest[..length].ends_with(b"/>") {
                        MarkupKind::Empty
                    } else {
                        MarkupKind::Start
                    },
                    length,
                )
            }
            _ => (MarkupKind::Other, 1),
        };
        Some(Self { kind, text: &rest[..length], start })
    }

    /// The next start or end tag.
    pub fn next_tag(bytes: &'a [u8], mut from: usize) -> Option<Self> {
        loop {
            let markup = Self::next(bytes, from)?;
            if markup.kind != MarkupKind::Other {
                return Some(markup);
            }
            from = markup.end();
        }
    }

    /// The first tag after this one, if it is no further off than [`CHILD_LOOK_AHEAD`].
    pub fn following(&self, bytes: &'a [u8]) -> Option<Self> {
        Self::next_tag(&bytes[..bytes.len().min(self.end() + CHILD_LOOK_AHEAD)], self.end())
    }

    pub fn tags(bytes: &'a [u8]) -> impl Iterator<Item = Self> {
        std::iter::successors(Self::next_tag(bytes, 0), |tag| Self::next_tag(bytes, tag.end()))
    }

    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    pub fn opens(&self) -> bool {
        matches!(self.kind, MarkupKind::Start | MarkupKind::Empty)
    }

    /// With its prefix.
    pub fn name(&self) -> &'a [u8] {
        let rest = &self.text[if self.kind == MarkupKind::End { 2 } else { 1 }..];
        &rest[..rest.iter().position(ends_name).unwrap_or(rest.len())]
    }

    pub fn local_name(&self) -> &'a [u8] {
        local(self.name())
    }

    /// Each attribute's name and its value, still escaped.
    pub fn attributes(&self) -> Vec<(String, String)> {
        let text = String::from_utf8_lossy(self.text);
        let inner = text.trim_start_matches(['<', '?']).trim_end_matches(['>', '/', '?']);
        let name_length = inner.find(char::is_whitespace).unwrap_or(inner.len());
        let mut attributes = quick_xml::events::attributes::Attributes::new(inner, name_length);
        let attributes = attributes.with_checks(false).map_while(Result::ok).take(MAX_ATTRIBUTES);
        attributes.map(|found| (found.key.0.into(), found.value.into_owned())).collect()
    }

    pub fn attribute(&self, name: &str) -> Option<String> {
        self.attributes().into_iter().find(|(found, _)| found == name).map(|(_, value)| value)
    }
}

/// How many attributes are looked at in a tag outside the records.
const MAX_ATTRIBUTES: usize = 1_000;

pub fn local(name: &[u8]) -> &[u8] {
    name.rsplit(|byte| *byte == b':').next().unwrap_or(name)
}

/// How many start tags have this name, those in comments included.
pub fn count_starts(bytes: &[u8], name: &[u8]) -> usize {
    let start = [b"<", name].concat();
    let found = memmem::find_iter(bytes, &start);
    found.filter(|at| bytes.get(at + start.len()).is_some_and(ends_name)).count()
}

fn ends_name(byte: &u8) -> bool {
    matches!(byte, b'>' | b'/' | ..=b' ')
}

/// A tag ends at a `>` outside quotes, or, if it is broken, where the next begins.
fn tag_length(bytes: &[u8]) -> Option<usize> {
    let mut quote = None;
    for (at, byte) in bytes.iter().enumerate().skip(1) {
        match (*byte, quote) {
            (b'<', _) => return Some(at),
            (b'>', None) => return Some(at + 1),
            (b'"' | b'\'', None) => quote = Some(*byte),
            (byte, Some(open)) if byte == open => quote = None,
            _ => {}
        }
    }
    None
}

/// What it means when a record's own name opens again inside it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Nesting {
    /// An inner element, as in any XML.
    Allowed,
    /// The next record, so this one was never closed.
    Forbidden,
    /// The next record if a `<header>` follows, else the MARC `<record>` inside an OAI one.
    UnlessHeader,
}

pub enum RecordEnd {
    /// Just after the end tag.
    Closed(usize),
    /// Where the next record starts.
    Unclosed(usize),
}

/// Searches for the end tags of one name.
pub struct EndFinder {
    name: memmem::Finder<'static>,
    special: memmem::Finder<'static>,
    /// Whether tags count inside comments and CDATA too, since one of those was never closed.
    pub searches_comments: bool,
}

impl EndFinder {
    pub fn new(name: &[u8]) -> Self {
        let name = memmem::Finder::new(name).into_owned();
        Self { name, special: memmem::Finder::new(b"<!"), searches_comments: false }
    }

    pub fn set_name(&mut self, name: &[u8]) {
        if self.name() != name {
            self.name = memmem::Finder::new(name).into_owned();
        }
    }

    pub fn name(&self) -> &[u8] {
        self.name.needle()
    }

    /// The end of the element whose content starts at `from`. `None` if the bytes end first.
    pub fn find(&self, bytes: &[u8], mut from: usize, nesting: Nesting) -> Option<RecordEnd> {
        let mut depth = 1;
        let mut hit = 0;
        loop {
            if hit <= from {
                hit = from + self.name.find(bytes.get(from..)?)?;
            }
            if let Some(at) =
                self.special.find(&bytes[from..hit]).filter(|_| !self.searches_comments)
            {
                from = Markup::next(bytes, from + at)?.end();
                continue;
            }
            from = hit + self.name().len();
            let start = match bytes[..hit] {
                _ if !ends_name(bytes.get(from)?) => continue,
                [.., b'<'] => hit - 1,
                [.., b'<', b'/'] => hit - 2,
                _ => continue,
            };
            let tag = Markup::next(bytes, start)?;
            from = from.max(tag.end());
            match (tag.kind, nesting) {
                (MarkupKind::End, _) if depth == 1 => return Some(RecordEnd::Closed(from)),
                (MarkupKind::End, _) => depth -= 1,
                (MarkupKind::Start, Nesting::Forbidden) => return Some(RecordEnd::Unclosed(start)),
                (MarkupKind::Start, Nesting::UnlessHeader)
                    if tag.following(bytes).is_some_and(|next| next.local_name() == b"header") =>
                {
                    return Some(RecordEnd::Unclosed(start));
                }
                (MarkupKind::Start, _) => depth += 1,
                _ => {}
            }
        }
    }
}
