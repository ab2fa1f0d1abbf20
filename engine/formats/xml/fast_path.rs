//! A fast path for well-formed, machine-written MARCXML, several times faster than building a tree.
//!
//! It gives up at anything unusual, and then the full parser reads the record or reports the error.

use super::text::push_unescaped;
use crate::{
    formats::builder::Builder,
    model::Warnings,
    record::{MarcRecord, SUBFIELD_MARK, Tag},
};

pub fn read(text: &str, warnings: &mut Warnings) -> Option<Vec<MarcRecord>> {
    let mut cursor = Cursor { text, at: 0, prefix: b"" };
    let mut records = Vec::with_capacity(1);
    while cursor.at < text.len() {
        records.push(cursor.record(warnings)?);
        cursor.skip_spaces();
    }
    Some(records)
}

struct Cursor<'a> {
    text: &'a str,
    at: usize,
    /// The record's namespace prefix, with its colon.
    prefix: &'a [u8],
}

impl<'a> Cursor<'a> {
    fn record(&mut self, warnings: &mut Warnings) -> Option<MarcRecord> {
        let is_first = self.at == 0;
        self.expect(b"<")?;
        let length = self.rest().iter().position(|byte| matches!(byte, b'>' | ..=b' '))?;
        self.prefix = self.rest()[..length].strip_suffix(b"record")?;
        if let [name @ .., last] = self.prefix {
            (*last == b':' && name.iter().all(u8::is_ascii_alphanumeric)).then_some(())?;
        }
        self.at += length;
        self.attributes(|_, _| {})?;
        // The holdings joined to a record may be many and tiny, so they reserve no room.
        let size = if is_first { self.rest().len().min(16 << 10) } else { 0 };
        let mut builder = Builder::new(size / 100, size / 3, warnings);
        let mut text = String::with_capacity(512);
        loop {
            self.skip_spaces();
            text.clear();
            if self.opens(b"datafield") {
                let (tag, indicators) = self.datafield(&mut text, builder.warnings)?;
                builder.data(tag, indicators, &text);
            } else if self.opens(b"controlfield") {
                self.expect(b" tag=\"")?;
                let tag = self.rest().get(..3).filter(|tag| tag.iter().all(is_plain))?;
                self.at += 3;
                self.expect(b"\">")?;
                self.value(b"controlfield", &mut text, builder.warnings)?;
                builder.control(Tag::parse(tag)?, &text);
            } else if self.opens(b"leader") {
                self.expect(b">")?;
                self.value(b"leader", &mut text, builder.warnings)?;
                builder.leader(text.trim_matches(['\n', '\t']).as_bytes());
            } else {
                self.closes(b"record")?;
                return builder.finish().ok();
            }
        }
    }

    fn datafield(&mut self, text: &mut String, warnings: &mut Warnings) -> Option<(Tag, [u8; 2])> {
        let (mut tag, mut first, mut second) = (None, None, None);
        self.attributes(|name, value| match name {
            b"tag" => _ = tag.get_or_insert(value),
            b"ind1" => _ = first.get_or_insert(value),
            b"ind2" => _ = second.get_or_insert(value),
            _ => tag = Some(b""),
        })?;
        let (tag, &[first], &[second]) = (Tag::parse(tag?)?, first?, second?) else { return None };
        loop {
            self.skip_spaces();
            if !self.opens(b"subfield") {
                self.closes(b"datafield")?;
                return Some((tag, [first, second]));
            }
            self.expect(b" code=\"")?;
            let [code, b'"', b'>', ..] = self.rest() else { return None };
            is_plain(code).then_some(())?;
            self.at += 3;
            text.push(SUBFIELD_MARK);
            text.push(char::from(*code));
            self.value(b"subfield", text, warnings)?;
        }
    }

    /// Reads to the end of a start tag.
    #[inline]
    fn attributes(&mut self, mut each: impl FnMut(&'a [u8], &'a [u8])) -> Option<()> {
        loop {
            let before = self.at;
            self.skip_spaces();
            if self.expect(b">").is_some() {
                return Some(());
            }
            let rest = self.rest();
            let is_name = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b':';
            let name = rest.iter().position(|byte| !is_name(byte))?;
            let value =
                rest[name..].strip_prefix(b"=\"").filter(|_| name > 0 && self.at > before)?;
            let length = value.iter().position(|byte| matches!(byte, b'"' | b'&' | b'<'))?;
            (value[length] == b'"').then_some(())?;
            each(&rest[..name], &value[..length]);
            self.at += name + length + 3;
        }
    }

    /// Reads an element's text and its end tag.
    #[inline]
    fn value<const N: usize>(
        &mut self,
        name: &[u8; N],
        out: &mut String,
        warnings: &mut Warnings,
    ) -> Option<()> {
        let rest = self.rest();
        let mut length = memchr::memchr3(b'<', b'&', b'\r', rest)?;
        if rest[length] == b'<' {
            out.push_str(self.text.get(self.at..self.at + length)?);
        } else {
            length = memchr::memchr(b'<', rest)?;
            push_unescaped(out, self.text.get(self.at..self.at + length)?, warnings);
        }
        self.at += length;
        self.closes(name)
    }

    #[inline]
    fn opens<const N: usize>(&mut self, name: &[u8; N]) -> bool {
        let before = self.at;
        let is_open = self.expect(b"<").and_then(|()| self.name(name)).is_some();
        if !is_open {
            self.at = before;
        }
        is_open
    }

    #[inline]
    fn closes<const N: usize>(&mut self, name: &[u8; N]) -> Option<()> {
        self.expect(b"</")?;
        self.name(name)?;
        self.expect(b">")
    }

    #[inline]
    fn name<const N: usize>(&mut self, name: &[u8; N]) -> Option<()> {
        if !self.prefix.is_empty() {
            self.rest().starts_with(self.prefix).then(|| self.at += self.prefix.len())?;
        }
        self.expect(name)
    }

    #[inline]
    fn expect<const N: usize>(&mut self, bytes: &[u8; N]) -> Option<()> {
        (self.rest().first_chunk() == Some(bytes)).then(|| self.at += N)
    }

    #[inline]
    fn skip_spaces(&mut self) {
        self.at += self.rest().iter().take_while(|byte| **byte <= b' ').count();
    }

    #[inline]
    fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.at..]
    }
}

/// Whether a byte needs no escaping in an attribute's value.
fn is_plain(byte: &u8) -> bool {
    matches!(byte, b' '..=b'~') && !matches!(byte, b'"' | b'&' | b'<')
}
