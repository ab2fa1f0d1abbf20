//! Reads an HTML page into `html`, with a `head` and a `body`, however loosely it is written.

use html5gum::{DefaultEmitter, StartTag, Token, Tokenizer};

use crate::{
    formats::{
        TextEncoding,
        limits::{self, MemoryLimit},
        nfc,
    },
    model::Reason,
    record::{Content, Element},
};

const NEVER_CLOSED: &str = "area base br col embed hr img input link meta param source track wbr";
/// Elements that end at the next of their kind.
const NEVER_NESTED: &str = "p li dt dd tr td th option";
/// Elements inside a line of text. Any other separates words.
const INLINE: &str = "a abbr b cite code em font i mark q s small span strong sub sup time u";
const NOT_TEXT: &str = "script style noscript template iframe";

fn is_listed(names: &str, name: &str) -> bool {
    names.split(' ').any(|known| known == name)
}

/// The encoding named by a media type, or near the start of a page.
pub fn charset(bytes: &[u8]) -> Option<TextEncoding> {
    let text = String::from_utf8_lossy(&bytes[..bytes.len().min(2048)]).to_ascii_lowercase();
    let value = text.split_once("charset")?.1.trim_start_matches([' ', '=', '"', '\'']);
    let name = value.split(['"', '\'', ';', ' ', '>', '/']).next()?;
    name.parse().ok().filter(|encoding: &TextEncoding| encoding.wide().is_none())
}

pub fn parse(text: &str) -> Result<Element, Reason> {
    // The tokenizer gathers a tag's attributes without limit, and any word could be one.
    let words = text.as_bytes().split(|byte| matches!(byte, 0..=b' ' | b'/' | b'"' | b'\''));
    let words = words.filter(|word| !word.is_empty()).count();
    MemoryLimit::default().add(words * limits::attribute_bytes("a", ""))?;
    let mut memory = MemoryLimit::default();
    let mut emitter = DefaultEmitter::default();
    emitter.naively_switch_states(true);
    let named = |name: &str| Element { name: name.into(), ..Element::default() };
    let mut page = Page { html: named("html"), head: named("head"), open: vec![named("body")] };
    for Ok(token) in Tokenizer::new_with_emitter(text, emitter) {
        match token {
            Token::StartTag(tag) => {
                // The element, and the texts before and inside it.
                let attributes = tag.attributes.len() * limits::attribute_bytes("a", "b");
                memory.add(3 * limits::text_bytes(" ") + attributes)?;
                page.start(tag);
            }
            Token::EndTag(tag) => page.end(&String::from_utf8_lossy(&tag.name)),
            Token::String(text) => page.text(&String::from_utf8_lossy(&text)),
            _ => {}
        }
    }
    page.close_to(1);
    page.html.content = [page.head].into_iter().chain(page.open).map(Content::Element).collect();
    Ok(page.html)
}

struct Page {
    html: Element,
    head: Element,
    /// The body, and the elements open inside it.
    open: Vec<Element>,
}

impl Page {
    fn start(&mut self, tag: StartTag<()>) {
        let text = |bytes: &[u8]| nfc::composed(String::from_utf8_lossy(bytes).into_owned());
        let name = text(&tag.name);
        let attributes =
            tag.attributes.iter().map(|(name, value)| (text(name), text(value))).collect();
        match name.as_str() {
            "html" => self.html.attributes = attributes,
            "head" | "body" => self.close_to(1),
            _ => {
                if is_listed(NEVER_NESTED, &name)
                    && self.open.last().is_some_and(|open| open.name == name)
                {
                    self.end(&name);
                }
                if !is_listed(INLINE, &name) {
                    self.text(" ");
                }
                // Past the limit elements hold nothing, and their text goes to the one outside.
                let depth = self.open.len();
                let is_empty =
                    tag.self_closing || is_listed(NEVER_CLOSED, &name) || depth >= limits::DEPTH;
                self.open.push(Element { name, attributes, ..Element::default() });
                if is_empty {
                    self.close_to(depth);
                }
            }
        }
    }

    fn end(&mut self, name: &str) {
        if let Some(depth) = self.open.iter().rposition(|open| open.name == name) {
            self.close_to(depth.max(1));
            if !is_listed(INLINE, name) {
                self.text(" ");
            }
        }
    }

    fn close_to(&mut self, depth: usize) {
        while self.open.len() > depth
            && let Some(element) = self.open.pop()
        {
            let belongs_in_head = matches!(element.name.as_str(), "meta" | "link" | "base")
                || (element.name == "title" && self.open.iter().all(|open| open.name != "svg"));
            let parent = if belongs_in_head { Some(&mut self.head) } else { self.open.last_mut() };
            if let Some(parent) = parent.filter(|_| !is_listed(NOT_TEXT, &element.name)) {
                parent.push(Content::Element(element));
            }
        }
    }

    /// Adds text as a browser shows it, with each run of white space as one space.
    fn text(&mut self, part: &str) {
        let Some(element) = self.open.last_mut() else { return };
        let mut text = match element.content.pop_if(|last| matches!(last, Content::Text(_))) {
            Some(Content::Text(text)) => text,
            _ => String::new(),
        };
        for (index, word) in part.split(|c: char| c.is_ascii_whitespace()).enumerate() {
            if index > 0 && !text.ends_with(' ') {
                text.push(' ');
            }
            nfc::push(&mut text, word);
        }
        element.push(Content::Text(text));
    }
}
