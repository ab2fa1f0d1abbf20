//! Finds what the protocol needs in an OAI-PMH reply.
//!
//! It looks only before the first record, after the last, and at the headers. An XML parser would
//! have to read the records too, and one that is ill-formed would then cost the rest of the list.

use std::{ops::Range, sync::LazyLock};

use jiff::Timestamp;
use regex::bytes::Regex;

use crate::{model::Moment, net::Secrets};

/// In a pattern, `<:` and `</:` open a tag with any namespace prefix or none.
fn pattern(text: &str) -> Regex {
    let text = text.replace("<:", r"<(?:[\w.-]+:)?").replace("</:", r"</(?:[\w.-]+:)?");
    Regex::new(&format!("(?s-u){text}")).expect("a regex")
}

static ROOT: LazyLock<Regex> = LazyLock::new(|| pattern(r"<:OAI-PMH[\s>]"));
static ROOT_END: LazyLock<Regex> = LazyLock::new(|| pattern(r"</:OAI-PMH\s*>"));
static LIST: LazyLock<Regex> = LazyLock::new(|| pattern(r"</:ListRecords\s*>|<:ListRecords\s*/>"));
static RECORD: LazyLock<Regex> = LazyLock::new(|| pattern(r"<:record[\s>]"));
static RECORD_END: LazyLock<Regex> = LazyLock::new(|| pattern(r"</:record\s*>"));
static HEADER: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"<:record(?:\s[^>]*)?>\s*<:header(\s[^>]*)?>(.*?)</:header\s*>"));
static REQUEST: LazyLock<Regex> = LazyLock::new(|| pattern(r"<:request(?:\s[^>]*)?>([^<]*)"));
static COMMENT: LazyLock<Regex> = LazyLock::new(|| pattern(r"<!--.*?-->"));
static ELEMENT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"<:(\w+)((?:\s+[\w:.-]+\s*=\s*(?:"[^"]*"|'[^']*'))*)\s*(?:/>|>(\s*<!\[CDATA\[.*?\]\]>|[^<]*))"#,
    )
});
static ATTRIBUTE: LazyLock<Regex> = LazyLock::new(|| pattern(r#"(\w+)\s*=\s*["']([^"']*)"#));

#[derive(Debug, PartialEq)]
pub enum Flaw {
    NotOai,
    CutShort,
}

#[derive(Debug)]
pub struct Header {
    pub id: String,
    pub is_deleted: bool,
    pub sets: Vec<String>,
    /// The whole record's place in the reply.
    pub record: Range<usize>,
}

#[derive(Debug)]
pub struct OaiReply {
    pub bytes: Vec<u8>,
    pub headers: Vec<Header>,
    /// Also true of records that have no header to read.
    pub has_records: bool,
    /// The reply without its records.
    frame: Vec<u8>,
}

struct Element {
    attributes: Vec<u8>,
    text: String,
}

fn elements<'a>(xml: &'a [u8], name: &'a str) -> impl Iterator<Item = Element> + 'a {
    ELEMENT.captures_iter(xml).filter(move |found| &found[1] == name.as_bytes()).map(|found| {
        let raw = String::from_utf8_lossy(found.get(3).map_or(&[], |text| text.as_bytes()));
        let text = match raw.trim().strip_prefix("<![CDATA[") {
            Some(verbatim) => verbatim.trim_end_matches("]]>").into(),
            // Some servers leave a token's ampersands bare.
            None => quick_xml::escape::unescape(&raw).unwrap_or_else(|_| raw.clone()),
        };
        Element { attributes: found[2].to_vec(), text: text.trim().into() }
    })
}

fn attribute(attributes: &[u8], name: &str) -> Option<String> {
    let found = ATTRIBUTE.captures_iter(attributes).find(|found| &found[1] == name.as_bytes())?;
    Some(String::from_utf8_lossy(&found[2]).trim().into())
}

/// A reply repeats the address that was called, and with it any key.
pub fn hide_secrets(page: &mut Vec<u8>, secrets: &Secrets) {
    let head = &page[..RECORD.find(page).map_or(0, |first| first.start())];
    if let Some(address) = REQUEST.captures(head).and_then(|found| found.get(1)) {
        let hidden = secrets.hide(&String::from_utf8_lossy(address.as_bytes()));
        page.splice(address.range(), hidden.into_bytes());
    }
}

impl OaiReply {
    pub fn read(bytes: &[u8]) -> Result<Self, Flaw> {
        let root = ROOT.find(bytes).ok_or(Flaw::NotOai)?;
        let records = RECORD.find_at(bytes, root.end()).map(|first| {
            let last_end = RECORD_END.find_iter(&bytes[first.start()..]).last();
            first.start()..first.start() + last_end.map_or(0, |end| end.end())
        });
        let records = records.unwrap_or(root.end()..root.end());
        let frame = [&bytes[root.start()..records.start], &bytes[records.end..]].concat();
        let frame = COMMENT.replace_all(&frame, &b""[..]).into_owned();
        if !ROOT_END.is_match(&frame) || RECORD.is_match(&frame) {
            return Err(Flaw::CutShort);
        }
        let mut headers: Vec<Header> = Vec::new();
        for found in HEADER.captures_iter(&bytes[..records.end]) {
            let start = found.get(0).map_or(0, |whole| whole.start());
            if let Some(previous) = headers.last_mut() {
                previous.record.end = start;
            }
            let status = found.get(1).and_then(|it| attribute(it.as_bytes(), "status"));
            headers.push(Header {
                id: elements(&found[2], "identifier").next().map(|id| id.text).unwrap_or_default(),
                is_deleted: status.as_deref() == Some("deleted"),
                sets: elements(&found[2], "setSpec").map(|set| set.text).collect(),
                record: start..records.end,
            });
        }
        Ok(Self { bytes: bytes.to_vec(), headers, has_records: !records.is_empty(), frame })
    }

    /// The text of each element of this name outside the records.
    pub fn values(&self, name: &str) -> Vec<String> {
        elements(&self.frame, name).map(|element| element.text).collect()
    }

    pub fn is_list(&self) -> bool {
        LIST.is_match(&self.frame)
    }

    pub fn date(&self) -> Option<Timestamp> {
        self.values("responseDate").first()?.parse::<Moment>().ok().map(|date| date.0)
    }

    /// The code and text of an error, preferring one that is more than an empty result.
    pub fn error(&self) -> Option<(String, String)> {
        let errors = elements(&self.frame, "error");
        let errors =
            errors.map(|it| (attribute(&it.attributes, "code").unwrap_or_default(), it.text));
        errors.min_by_key(|(code, _)| code == "noRecordsMatch")
    }

    pub fn token(&self) -> Option<String> {
        self.values("resumptionToken").pop().filter(|token| !token.is_empty())
    }

    pub fn list_size(&self) -> Option<u64> {
        let token = elements(&self.frame, "resumptionToken").last()?;
        attribute(&token.attributes, "completeListSize")?.parse().ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PAGE: &str = "<?xml version='1.0'?><o:OAI-PMH xmlns:o='x'>\
        <o:responseDate> 2026-03-31T10:00:00.5+02:00 </o:responseDate><o:ListRecords>\
        <o:record><o:header status = 'deleted'><o:identifier>a&amp;b</o:identifier></o:header></o:record>\
        <o:record>\n<o:header><o:identifier>c</o:identifier><o:setSpec>s:t</o:setSpec></o:header>\
        <o:metadata><record>A & B <i \u{1} <error code='x'/><resumptionToken>no</resumptionToken>\
        </record></o:metadata></o:record><!-- <resumptionToken>old</resumptionToken> -->\
        <o:resumptionToken completeListSize=\"7\">\n a&amp;b+c \n</o:resumptionToken>\
        </o:ListRecords></o:OAI-PMH>";

    #[test]
    fn an_ill_formed_record_hides_nothing_of_the_protocol() {
        let page = OaiReply::read(PAGE.as_bytes()).unwrap();
        let headers: Vec<_> = page.headers.iter().map(|it| (&*it.id, it.is_deleted)).collect();
        assert_eq!(headers, [("a&b", true), ("c", false)]);
        assert_eq!(page.headers[1].sets, ["s:t"]);
        assert_eq!((page.token().unwrap().as_str(), page.list_size()), ("a&b+c", Some(7)));
        assert_eq!((page.error(), page.is_list()), (None, true));
        assert_eq!(page.date().unwrap().to_string(), "2026-03-31T08:00:00.5Z");
    }

    #[test]
    fn a_page_cut_anywhere_is_never_whole() {
        for length in 0..PAGE.len() {
            assert!(OaiReply::read(&PAGE.as_bytes()[..length]).is_err(), "{length}");
        }
    }

    #[test]
    fn damage_never_panics() {
        let mut random = fastrand::Rng::with_seed(7);
        for _ in 0..500 {
            let mut bytes = PAGE.as_bytes().to_vec();
            let [from, to] = [(); 2].map(|()| random.usize(..PAGE.len() - 40));
            bytes.copy_within(from..from + random.usize(..40), to);
            if let Ok(page) = OaiReply::read(&bytes) {
                assert!(page.headers.iter().all(|it| bytes.get(it.record.clone()).is_some()));
            }
        }
    }
}
