//! Parses XML into elements.

use quick_xml::{
    Reader,
    events::{BytesStart, Event},
};

use super::text;
use crate::{
    formats::{
        limits::{self, MemoryLimit},
        nfc,
        outcome::excerpt,
    },
    model::{Reason, Warnings},
    record::{Content, Element, RawRecord},
};

/// Namespace declarations in scope at once. More would make each look-up slow.
const NAMESPACES: usize = 1_000;

pub fn parse_tree(raw: &RawRecord, warnings: &mut Warnings) -> Result<Element, Reason> {
    let context = raw.envelope.as_ref().and_then(|envelope| envelope.context.as_deref());
    let text = text::document(raw, warnings)?;
    let mut roots = read(&text, context.unwrap_or_default(), warnings)?;
    let mut root = match roots.len() {
        0 => return Err("there is no XML element here".into()),
        1 => roots.remove(0),
        // An envelope may hold a record's fields with nothing around them.
        _ => {
            let content = roots.into_iter().map(Content::Element).collect();
            Element { name: "metadata".into(), content, ..Element::default() }
        }
    };
    compose(&mut root);
    Ok(root)
}

fn compose(element: &mut Element) {
    for (_, value) in &mut element.attributes {
        *value = nfc::composed(std::mem::take(value));
    }
    for content in &mut element.content {
        match content {
            Content::Text(text) => *text = nfc::composed(std::mem::take(text)),
            Content::Element(child) => compose(child),
        }
    }
}

/// The outermost elements of `text`. `context` has the namespace declarations from outside it.
pub fn read(text: &str, context: &str, warnings: &mut Warnings) -> Result<Vec<Element>, Reason> {
    let mut tree =
        Tree { open: Vec::new(), namespaces: Vec::new(), memory: MemoryLimit::default(), warnings };
    tree.open(&BytesStart::from_content(format!("x{context}"), 1))?;
    let mut reader = Reader::from_str(text);
    reader.config_mut().allow_dangling_amp = true;
    // Text and references come as separate events, and are unescaped together.
    let mut text_start = 0;
    loop {
        let before = reader.buffer_position() as usize;
        let near = || excerpt(text.as_bytes().get(before..).unwrap_or_default());
        let event = reader
            .read_event()
            .map_err(|error| Reason::new("bad XML", format!("{error}, at {:?}", near())))?;
        if matches!(event, Event::Text(_) | Event::GeneralRef(_)) {
            continue;
        }
        tree.text(text.get(text_start..before).unwrap_or_default(), true)?;
        text_start = reader.buffer_position() as usize;
        match event {
            Event::Start(tag) => tree.open(&tag)?,
            Event::Empty(tag) => {
                tree.open(&tag)?;
                tree.close();
            }
            Event::End(_) => tree.close(),
            Event::CData(data) => tree.text(&data.xml10_content(), false)?,
            Event::Eof => break,
            _ => {}
        }
    }
    match tree.open.pop() {
        Some((outer, _)) if tree.open.is_empty() => {
            let elements = outer.content.into_iter().filter_map(|content| match content {
                Content::Element(element) => Some(element),
                Content::Text(_) => None,
            });
            Ok(elements.collect())
        }
        inner => {
            Err(format!("bad XML: <{}> is never closed", inner.unwrap_or_default().0.name).into())
        }
    }
}

struct Tree<'a> {
    /// Each open element, with how many namespaces were declared outside it.
    open: Vec<(Element, usize)>,
    /// Prefixes and their URIs, the innermost last.
    namespaces: Vec<(String, String)>,
    memory: MemoryLimit,
    warnings: &'a mut Warnings,
}

impl Tree<'_> {
    fn open(&mut self, tag: &BytesStart<'_>) -> Result<(), Reason> {
        if self.open.len() > limits::DEPTH {
            return Err(format!("the XML is {}", limits::too_deep()).into());
        }
        let outside = self.namespaces.len();
        let mut attributes = Vec::new();
        for attribute in tag.attributes().with_checks(false) {
            let attribute = attribute.map_err(|error| {
                Reason::new("bad XML", format!("{error}, in <{}>", excerpt(tag.as_bytes())))
            })?;
            let mut value = String::new();
            text::push_unescaped(&mut value, &attribute.value, self.warnings);
            self.memory.add(limits::attribute_bytes(attribute.key.0, &value))?;
            match attribute.key.0.split_once(':').unwrap_or((attribute.key.0, "")) {
                ("xmlns", prefix) => self.namespaces.push((prefix.into(), value)),
                _ => {
                    // One is the commonest number, and a plain `push` would reserve room for four.
                    attributes.reserve_exact(usize::from(attributes.is_empty()));
                    attributes.push((attribute.key.0.into(), value));
                }
            }
        }
        if self.namespaces.len() > NAMESPACES {
            return Err(
                format!("the XML declares more than the limit of {NAMESPACES} namespaces").into()
            );
        }
        let name = tag.name().0;
        let (prefix, name) = name.split_once(':').unwrap_or(("", name));
        let declared = self.namespaces.iter().rfind(|(known, _)| known == prefix);
        let namespace = declared.map(|(_, uri)| uri.clone()).unwrap_or_default();
        let element = Element { name: name.into(), namespace, ..Element::default() };
        self.memory.add(limits::element_bytes(&element))?;
        self.open.push((Element { attributes, ..element }, outside));
        Ok(())
    }

    fn close(&mut self) {
        if let Some((element, outside)) = self.open.pop()
            && let Some((parent, _)) = self.open.last_mut()
        {
            self.namespaces.truncate(outside);
            parent.push(Content::Element(element));
        }
    }

    fn text(&mut self, part: &str, is_escaped: bool) -> Result<(), Reason> {
        let Some((element, _)) = self.open.last_mut().filter(|_| !part.is_empty()) else {
            return Ok(());
        };
        if !matches!(element.content.last(), Some(Content::Text(_))) {
            self.memory.add(limits::text_bytes(part))?;
            element.push(Content::Text(String::new()));
        }
        if let Some(Content::Text(text)) = element.content.last_mut() {
            if is_escaped {
                text::push_unescaped(text, part, self.warnings);
            } else {
                text.push_str(part);
            }
        }
        Ok(())
    }
}
