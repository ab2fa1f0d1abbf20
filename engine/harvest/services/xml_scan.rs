//! Finds a protocol's own elements in a response, without parsing the records in it.

use memchr::{memmem, memrchr};

use crate::formats::{Markup, MarkupKind};

/// Of the `</prefix:` before an element's name.
const MAX_PREFIX_BYTES: usize = 64;

pub fn is_tag(tag: &Markup, kind: MarkupKind, name: &str) -> bool {
    tag.kind == kind && tag.local_name() == name.as_bytes()
}

/// The start tags of this name, with any namespace prefix or none.
pub fn elements<'a>(xml: &'a [u8], name: &'a str) -> impl Iterator<Item = Markup<'a>> {
    Markup::tags(xml).filter(move |tag| tag.opens() && tag.local_name() == name.as_bytes())
}

/// The start and end tags of this name. Those in comments and CDATA count too, since
/// an ill-formed record may never close them.
pub fn tags_named<'a>(xml: &'a [u8], name: &'a str) -> impl Iterator<Item = Markup<'a>> {
    let name = name.as_bytes();
    memmem::find_iter(xml, name).filter_map(move |name_at| {
        let earliest = name_at.saturating_sub(MAX_PREFIX_BYTES);
        let start = earliest + memrchr(b'<', &xml[earliest..name_at])?;
        if matches!(xml[start + 1], b'!' | b'?') {
            return None;
        }
        let tag = Markup::next(xml, start)?;
        let name_end = start + 1 + usize::from(tag.kind == MarkupKind::End) + tag.name().len();
        (tag.local_name() == name && name_end == name_at + name.len()).then_some(tag)
    })
}

/// The text from a start tag to the next tag, unescaped and trimmed.
pub fn text(xml: &[u8], tag: &Markup) -> String {
    let (mut text, mut from) = (String::new(), tag.end());
    while let Some(next) = Markup::next(xml, from).filter(|_| tag.kind == MarkupKind::Start) {
        let written = String::from_utf8_lossy(&xml[from..next.start]);
        // Some servers leave a token's ampersands unescaped.
        text += &quick_xml::escape::unescape(&written).unwrap_or_else(|_| written.clone());
        if next.kind != MarkupKind::Other {
            break;
        }
        let cdata = next.text.strip_prefix(b"<![CDATA[").and_then(|it| it.strip_suffix(b"]]>"));
        text += &String::from_utf8_lossy(cdata.unwrap_or_default());
        from = next.end();
    }
    text.trim().into()
}

pub fn texts(xml: &[u8], name: &str) -> Vec<String> {
    elements(xml, name).map(|tag| text(xml, &tag)).collect()
}
