//! Reads the protocol's own elements from an OAI-PMH response, with the XML scanner.
//!
//! It reads only what comes before the first record and after the last, and the headers. Parsing
//! the records too would let one that is ill-formed cost the rest of the list.

use std::ops::Range;

use jiff::Timestamp;

use crate::{
    formats::{Markup, MarkupKind},
    harvest::services::xml_scan::{elements, is_tag, tags_named, text, texts},
    model::Moment,
    net::Secrets,
};

#[derive(Debug, PartialEq)]
pub enum PageError {
    NotOai,
    Truncated,
}

#[derive(Debug)]
pub struct Header {
    pub id: String,
    pub is_deleted: bool,
    pub sets: Vec<String>,
    /// Where the whole record is in the response.
    pub record: Range<usize>,
}

#[derive(Debug)]
pub struct OaiResponse {
    pub bytes: Vec<u8>,
    pub headers: Vec<Header>,
    /// Also true of records that have no header to read.
    pub has_records: bool,
    /// The response without its records.
    envelope: Vec<u8>,
}

fn attribute(tag: &Markup, name: &str) -> Option<String> {
    tag.attribute(name).map(|value| value.trim().into())
}

/// A response repeats the URL of its request, and so any key in it.
pub fn hide_secrets(page: &mut Vec<u8>, secrets: &Secrets) {
    let head = &page[..tags_named(page, "record").next().map_or(0, |first| first.start)];
    let Some(start) = elements(head, "request").next().map(|tag| tag.end()) else { return };
    let url = start..Markup::next_tag(head, start).map_or(head.len(), |tag| tag.start);
    let hidden = secrets.hide(&String::from_utf8_lossy(&page[url.clone()]));
    page.splice(url, hidden.into_bytes());
}

/// The header of each record in `xml[records]`. A record reaches to the start of the next.
fn headers(xml: &[u8], records: &Range<usize>) -> Vec<Header> {
    let xml = &xml[..records.end];
    let starts = tags_named(xml, "record")
        .filter(|tag| tag.kind == MarkupKind::Start && tag.start >= records.start);
    let found = Vec::from_iter(starts.filter_map(|record| {
        let header =
            record.following(xml).filter(|tag| is_tag(tag, MarkupKind::Start, "header"))?;
        Some((record.start, header))
    }));
    let ends = found.iter().skip(1).map(|(start, _)| *start).chain([records.end]);
    let read = |((start, header), end): (&(usize, Markup), usize)| {
        let rest = xml.get(header.end()..end)?;
        let closing = Markup::tags(rest).find(|tag| is_tag(tag, MarkupKind::End, "header"))?;
        let content = &rest[..closing.end()];
        Some(Header {
            id: texts(content, "identifier").into_iter().next().unwrap_or_default(),
            is_deleted: attribute(header, "status").as_deref() == Some("deleted"),
            sets: texts(content, "setSpec"),
            record: *start..end,
        })
    };
    found.iter().zip(ends).filter_map(read).collect()
}

impl OaiResponse {
    pub fn read(bytes: &[u8]) -> Result<Self, PageError> {
        let root = Markup::tags(bytes).find(|tag| is_tag(tag, MarkupKind::Start, "OAI-PMH"));
        let root = root.ok_or(PageError::NotOai)?;
        let mut tags = tags_named(bytes, "record").filter(|tag| tag.start >= root.end());
        let records = match tags.find(|tag| tag.kind == MarkupKind::Start) {
            Some(first) => {
                let last = tags.filter(|tag| tag.kind == MarkupKind::End).last();
                first.start..last.map_or(first.start, |last| last.end())
            }
            None => root.end()..root.end(),
        };
        let envelope = [&bytes[root.start..records.start], &bytes[records.end..]].concat();
        let has = |kind, name| Markup::tags(&envelope).any(|tag| is_tag(&tag, kind, name));
        if !has(MarkupKind::End, "OAI-PMH") || has(MarkupKind::Start, "record") {
            return Err(PageError::Truncated);
        }
        let (headers, has_records) = (headers(bytes, &records), !records.is_empty());
        Ok(Self { bytes: bytes.to_vec(), headers, has_records, envelope })
    }

    /// The text of each element of this name outside the records.
    pub fn values(&self, name: &str) -> Vec<String> {
        texts(&self.envelope, name)
    }

    pub fn is_list(&self) -> bool {
        let ends_list = |tag: Markup| {
            [MarkupKind::End, MarkupKind::Empty]
                .into_iter()
                .any(|kind| is_tag(&tag, kind, "ListRecords"))
        };
        Markup::tags(&self.envelope).any(ends_list)
    }

    pub fn date(&self) -> Option<Timestamp> {
        self.values("responseDate").first()?.parse::<Moment>().ok().map(|date| date.0)
    }

    /// The code and text of an error. `noRecordsMatch` is returned only if there is no other.
    pub fn error(&self) -> Option<(String, String)> {
        let read = |tag| (attribute(&tag, "code").unwrap_or_default(), text(&self.envelope, &tag));
        elements(&self.envelope, "error").map(read).min_by_key(|(code, _)| code == "noRecordsMatch")
    }

    pub fn token(&self) -> Option<String> {
        self.values("resumptionToken").pop().filter(|token| !token.is_empty())
    }

    pub fn list_size(&self) -> Option<u64> {
        let token = elements(&self.envelope, "resumptionToken").last()?;
        attribute(&token, "completeListSize")?.parse().ok()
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
        let page = OaiResponse::read(PAGE.as_bytes()).unwrap();
        let headers: Vec<_> = page.headers.iter().map(|it| (&*it.id, it.is_deleted)).collect();
        assert_eq!(headers, [("a&b", true), ("c", false)]);
        assert_eq!(page.headers[1].sets, ["s:t"]);
        assert_eq!((page.token().unwrap().as_str(), page.list_size()), ("a&b+c", Some(7)));
        assert_eq!((page.error(), page.is_list()), (None, true));
        assert_eq!(page.date().unwrap().to_string(), "2026-03-31T08:00:00.5Z");
    }

    #[test]
    fn an_unclosed_comment_or_cdata_in_a_record_hides_no_later_record() {
        for opening in ["<!-- ", "<![CDATA[", "<a b='", "<record>"] {
            let page = OaiResponse::read(
                PAGE.replace("</o:header></", &format!("</o:header>{opening}</")).as_bytes(),
            )
            .unwrap();
            assert_eq!(
                (page.headers.len(), page.token().unwrap().as_str()),
                (2, "a&b+c"),
                "{opening}"
            );
        }
    }

    #[test]
    fn a_token_is_read_however_it_is_written() {
        for written in ["a&b+c", "a&#38;b+c", "<![CDATA[a&b+c]]>", "a&amp;<!-- x -->b+c"] {
            let page = OaiResponse::read(PAGE.replace("a&amp;b+c", written).as_bytes()).unwrap();
            assert_eq!(page.token().unwrap(), "a&b+c", "{written}");
        }
    }

    #[test]
    fn a_page_cut_anywhere_is_never_whole() {
        for length in 0..PAGE.len() {
            assert!(OaiResponse::read(&PAGE.as_bytes()[..length]).is_err(), "{length}");
        }
    }

    #[test]
    fn damage_never_panics() {
        let mut random = fastrand::Rng::with_seed(7);
        for _ in 0..500 {
            let mut bytes = PAGE.as_bytes().to_vec();
            let [from, to] = [(); 2].map(|()| random.usize(..PAGE.len() - 40));
            bytes.copy_within(from..from + random.usize(..40), to);
            if let Ok(page) = OaiResponse::read(&bytes) {
                assert!(page.headers.iter().all(|it| bytes.get(it.record.clone()).is_some()));
            }
        }
    }
}
