//! Reads the protocol's own elements from an SRU response, of version 1 or 2.
//!
//! The records are only cut out, so that one which is ill-formed doesn't cost the others.

use std::{borrow::Cow, sync::LazyLock};

use regex::bytes::{Captures, Regex};

use crate::{
    formats::{Markup, MarkupKind},
    harvest::services::xml_scan::{elements, is_tag, tags_named, text, texts},
};

/// Servers answer a request that they don't understand under any of these.
const ROOTS: [&str; 3] = ["searchRetrieveResponse", "explainResponse", "diagnostics"];

#[derive(Debug, PartialEq)]
pub enum ResponseError {
    NotSru,
    Truncated,
}

/// SRU's word for an error or a warning.
#[derive(Debug)]
pub struct Diagnostic {
    /// Its number in the standard list, if it is from there.
    pub number: Option<u16>,
    pub text: String,
}

#[derive(Default)]
pub struct SruResponse {
    pub total: Option<u64>,
    /// The content of each record, as XML.
    pub records: Vec<Vec<u8>>,
    /// What came in place of a record.
    pub surrogates: Vec<Diagnostic>,
    pub diagnostics: Vec<Diagnostic>,
    pub last_position: Option<u64>,
    /// The records as a file. It leaves out the request, which servers repeat with any key in it.
    pub page: Vec<u8>,
}

fn diagnostics(xml: &[u8]) -> Vec<Diagnostic> {
    let starts =
        Vec::from_iter(elements(xml, "diagnostic").map(|tag| tag.start).chain([xml.len()]));
    let read = |bounds: &[usize]| {
        let first = |name| texts(&xml[bounds[0]..bounds[1]], name).into_iter().next();
        let uri = first("uri").unwrap_or_default();
        let number = uri.strip_prefix("info:srw/diagnostic/1/").and_then(|it| it.parse().ok());
        let name = number.map_or(uri, |number: u16| format!("diagnostic {number}"));
        let parts = [Some(name), first("message"), first("details")].into_iter().flatten();
        Diagnostic { number, text: Vec::from_iter(parts.filter(|it| !it.is_empty())).join(": ") }
    };
    starts.windows(2).map(read).collect()
}

/// Some servers send a record as a string, whatever they are asked. Its encoding is not known here.
fn as_xml(content: &[u8]) -> Cow<'_, [u8]> {
    static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new("&(?:(lt|#60|#x3[cC])|(gt|#62|#x3[eE])|(amp|#38|#x26)|(quot|#34|#x22)|(apos|#39|#x27));")
            .expect("a regex")
    });
    let character = |found: &Captures| {
        Vec::from_iter((1..).zip(*b"<>&\"'").filter_map(|(at, it)| found.get(at).map(|_| it)))
    };
    let mut xml = match content.strip_prefix(b"<![CDATA[").and_then(|it| it.strip_suffix(b"]]>")) {
        Some(inner) => Cow::Borrowed(inner.trim_ascii()),
        None if content.starts_with(b"&") => ESCAPE.replace_all(content, character),
        None => Cow::Borrowed(content),
    };
    if let Some(end) = Markup::next(&xml, 0).filter(is_declaration).map(|it| it.end()) {
        xml.to_mut().drain(..end);
    }
    xml
}

fn is_declaration(markup: &Markup) -> bool {
    markup.text.starts_with(b"<?xml ")
}

/// A tag's namespace declarations, which the records inside it may rely on.
fn namespaces(tag: Option<Markup>) -> String {
    let attributes = tag.iter().flat_map(Markup::attributes);
    let declared = attributes.filter(|(name, uri)| name.starts_with("xmlns") && !uri.contains('"'));
    declared.map(|(name, uri)| format!(" {name}=\"{uri}\"")).collect()
}

impl SruResponse {
    pub fn read(xml: &[u8]) -> Result<Self, ResponseError> {
        let is_root = |tag: &Markup| ROOTS.iter().any(|name| is_tag(tag, MarkupKind::Start, name));
        let root = Markup::tags(xml).find(is_root).ok_or(ResponseError::NotSru)?;
        let mut response = Self::default();
        let (mut envelope, mut items, mut from) = (Vec::<u8>::new(), Vec::<u8>::new(), root.end());
        let mut tags = tags_named(xml, "recordData");
        while let Some(start) = tags.find(|tag| tag.opens() && tag.start >= from) {
            let before = &xml[from..start.start];
            envelope.extend(before);
            let content = if start.kind == MarkupKind::Empty {
                from = start.end();
                &[][..]
            } else {
                let end = tags.find(|tag| tag.start >= start.end());
                let end = end.filter(|tag| tag.kind == MarkupKind::End);
                let end = end.ok_or(ResponseError::Truncated)?;
                from = end.end();
                xml[start.end()..end.start].trim_ascii()
            };
            let record = as_xml(content);
            match Markup::tags(&record).next().map(|tag| tag.local_name()) {
                Some(name) if !name.starts_with(b"diagnostic") => {}
                _ => {
                    let empty = || Diagnostic { number: None, text: "it is empty".into() };
                    response.surrogates.push(diagnostics(&record).pop().unwrap_or_else(empty));
                    continue;
                }
            }
            let outer = namespaces(elements(before, "record").last());
            items.extend(format!("<result{outer}><recordData{}>", namespaces(Some(start))).bytes());
            items.extend(record.iter().chain(b"</recordData></result>\n"));
            response.records.push(record.into_owned());
        }
        envelope.extend(&xml[from..]);
        let closes_root = |tag: Markup| tag.kind == MarkupKind::End && tag.name() == root.name();
        if !Markup::tags(&envelope).any(closes_root) {
            return Err(ResponseError::Truncated);
        }
        let number = |tag: Markup| text(&envelope, &tag).parse::<u64>().ok();
        response.total = elements(&envelope, "numberOfRecords").next().and_then(number);
        response.last_position = elements(&envelope, "recordPosition").last().and_then(number);
        response.diagnostics = diagnostics(&envelope);
        let declaration = Markup::next(xml, 0).filter(is_declaration).map(|it| it.text);
        let list = namespaces(elements(&envelope, "records").next());
        let opening =
            format!("<searchRetrieveResponse{}><records{list}>\n", namespaces(Some(root)));
        let closing = b"</records></searchRetrieveResponse>\n";
        response.page =
            [declaration.unwrap_or_default(), opening.as_bytes(), &items, closing].concat();
        Ok(response)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::fuzzing;

    const RESPONSE: &str = "<?xml version='1.0'?><s:searchRetrieveResponse xmlns:s='x'>\
        <s:numberOfRecords> 9 </s:numberOfRecords><s:records>\
        <s:record xmlns:m='y'><s:recordData><m:record>A & <!-- <i</m:record></s:recordData></s:record>\
        <s:record><s:recordData>&lt;?xml version='1.0'?>&#60;dc&gt;&amp;lt;&lt;/dc></s:recordData></s:record>\
        <s:record><s:recordData><![CDATA[<dc>&lt;b</dc>]]></s:recordData></s:record>\
        <s:record><s:recordData><diagnostic><uri>info:srw/diagnostic/1/64</uri></diagnostic></s:recordData></s:record>\
        <s:record><s:recordData/><s:recordPosition>7</s:recordPosition></s:record></s:records>\
        <s:diagnostics><diagnostic><uri>own:5</uri><message>Slow</message></diagnostic></s:diagnostics>\
        </s:searchRetrieveResponse>";

    #[test]
    fn records_are_cut_out_however_they_are_packed() {
        let response = SruResponse::read(RESPONSE.as_bytes()).unwrap();
        let records = ["<m:record>A & <!-- <i</m:record>", "<dc>&lt;</dc>", "<dc>&lt;b</dc>"];
        assert_eq!(response.records, records.map(str::as_bytes));
        assert_eq!((response.total, response.last_position), (Some(9), Some(7)));
        assert_eq!(
            Vec::from_iter(response.surrogates.iter().map(|it| it.number)),
            [Some(64), None]
        );
        assert_eq!(response.diagnostics[0].text, "own:5: Slow");
    }

    #[test]
    fn a_response_cut_anywhere_is_never_whole() {
        for length in 0..RESPONSE.len() {
            assert!(SruResponse::read(&RESPONSE.as_bytes()[..length]).is_err(), "{length}");
        }
    }

    #[test]
    fn mutations_never_panic() {
        let fragments: &[&[u8]] = &[
            b"<",
            b">",
            b"&lt;",
            b"<recordData>",
            b"</recordData>",
            b"<!--",
            b"<diagnostic>",
            b"\xC3",
        ];
        fuzzing::fuzz(2000, |random| {
            let bytes = &mut RESPONSE.as_bytes().to_vec();
            fuzzing::damage(bytes, fragments, random);
            if let Ok(response) = SruResponse::read(bytes) {
                assert!(response.records.iter().map(Vec::len).sum::<usize>() < response.page.len());
            }
        });
    }
}
