//! What a web page links to, and whether a response is a web page at all.

use html5gum::{DefaultEmitter, Token, Tokenizer};

use crate::formats::Markup;

/// What a page begins with that leaves out `<html>`.
const FIRST_TAGS: &str =
    "head body meta title script style link form div p h1 h2 pre a br center table ul";

/// Goes by the content, as servers also call a file of records `text/html`.
pub fn is_web_page(start: &[u8], media_type: &str) -> bool {
    let start = start
        .strip_prefix(b"\xEF\xBB\xBF")
        .unwrap_or(start)
        .trim_ascii_start()
        .to_ascii_lowercase();
    let first = Markup::tags(&start).next().map_or(&[][..], |tag| tag.name());
    let is_usual = || FIRST_TAGS.split(' ').any(|name| name.as_bytes() == first);
    start.starts_with(b"<!doctype html")
        || (start.starts_with(b"<")
            && (first == b"html" || (media_type.contains("html") && is_usual())))
}

#[derive(Default)]
pub struct WebPage {
    pub links: Vec<String>,
    /// Where relative links start, if not at the page.
    pub base: Option<String>,
    pub has_form: bool,
}

impl WebPage {
    pub fn read(html: &[u8]) -> Self {
        let (mut page, mut emitter) = (Self::default(), DefaultEmitter::default());
        emitter.naively_switch_states(true);
        for Ok(token) in Tokenizer::new_with_emitter(html, emitter) {
            let Token::StartTag(tag) = token else { continue };
            let href = tag.attributes.iter().find(|(name, _)| name.as_slice() == b"href");
            let href = href.map(|(_, value)| String::from_utf8_lossy(value).into_owned());
            match tag.name.as_slice() {
                b"a" | b"area" => page.links.extend(href),
                b"base" => page.base = page.base.or(href),
                b"form" | b"input" => page.has_form = true,
                _ => {}
            }
        }
        page
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::fuzzing;

    const PAGE: &str = "\u{FEFF}\r\n<!-- index --><HTML><BASE HREF=/out/><A HREF=a.mrc>a</A>\
        <!-- <a href='old.mrc'> --><script>'<a href=no.mrc>'</script><a name=x><a href='b?c=1&amp;d=2'>";

    #[test]
    fn links_are_read_as_a_browser_reads_them() {
        let page = WebPage::read(PAGE.as_bytes());
        assert_eq!(
            (page.links.join(" "), page.base),
            ("a.mrc b?c=1&d=2".into(), Some("/out/".into()))
        );
    }

    #[test]
    fn records_are_no_web_page_whatever_they_are_called() {
        assert!(is_web_page(PAGE.as_bytes(), "application/marc"));
        assert!(is_web_page(b"<pre><a href=a.mrc>", "text/html; charset=utf-8"));
        assert!(!is_web_page(b"<table><row>", "text/xml"));
        for records in
            ["<?xml version='1.0'?><collection>", "00026nam <html>", "{\"a\": \"<p>\"}", ""]
        {
            assert!(!is_web_page(records.as_bytes(), "text/html"), "{records}");
        }
    }

    #[test]
    fn mutations_never_panic() {
        let fragments: &[&[u8]] = &[b"<", b">", b"<a href=", b"'", b"<!--", b"&#x", b"\xC3"];
        fuzzing::fuzz(2000, |random| {
            let bytes = &mut PAGE.as_bytes().to_vec();
            fuzzing::damage(bytes, fragments, random);
            is_web_page(bytes, "text/html");
            assert!(WebPage::read(bytes).links.len() <= bytes.len() / "<a href>".len());
        });
    }
}
