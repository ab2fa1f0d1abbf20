//! Well-behaved answers of a web server with files, an SRU server and a JSON interface.

use std::ops::Range;

use serde_json::{Value, json};

use super::web::{Answer, Asked};
use crate::harvest::{LEADER, marcxml};

pub const MODIFIED: &str = "Tue, 31 Mar 2020 10:00:00 GMT";

/// Obeys `If-None-Match`, `Range` and `If-Range`. The tag changes with the length.
pub fn file(asked: &Asked, content: &[u8]) -> Answer {
    let (size, tag) = (content.len(), format!("\"{}\"", content.len()));
    let range = asked.header("range").trim_start_matches("bytes=").split_once('-');
    let answer = match range.filter(|_| ["", &tag].contains(&asked.header("if-range"))) {
        _ if asked.header("if-none-match") == tag => return Answer::new(304, ""),
        Some((first, last)) => {
            let first: usize = first.parse().unwrap();
            let last = last.parse().unwrap_or(usize::MAX).min(size - 1);
            let range = format!("bytes {first}-{last}/{size}");
            Answer::new(206, &content[first..=last]).header("Content-Range", &range)
        }
        None => Answer::ok(content),
    };
    answer.header("ETag", &tag).header("Last-Modified", MODIFIED)
}

/// `content` follows the number of records.
pub fn sru_response(total: usize, content: &str) -> Answer {
    Answer::ok(format!(
        "<?xml version='1.0'?><s:searchRetrieveResponse xmlns:s='http://www.loc.gov/zing/srw/'>\
         <s:numberOfRecords>{total}</s:numberOfRecords>{content}</s:searchRetrieveResponse>"
    ))
}

pub fn sru_records(contents: impl IntoIterator<Item = String>) -> String {
    let wrap = |content| format!("<s:record><s:recordData>{content}</s:recordData></s:record>");
    format!("<s:records>{}</s:records>", String::from_iter(contents.into_iter().map(wrap)))
}

pub fn diagnostic(number: u16, message: &str) -> String {
    format!(
        "<diagnostic xmlns='http://www.loc.gov/zing/srw/diagnostic/'>\
         <uri>info:srw/diagnostic/1/{number}</uri><message>{message}</message></diagnostic>"
    )
}

pub fn start_record(asked: &Asked) -> usize {
    asked.argument("startRecord").parse().unwrap()
}

/// Two records a page, however many are asked for. It repeats the request, as servers do.
pub fn sru_page(asked: &Asked, total: usize) -> Answer {
    let start = start_record(asked);
    let records = sru_records((start..=total).take(2).map(|n| marcxml(&n.to_string(), "Atlas")));
    let next = start + asked.argument("maximumRecords").parse::<usize>().unwrap();
    let echo = asked.target.replace('&', "&amp;");
    sru_response(
        total,
        &format!(
            "{records}<s:nextRecordPosition>{next}</s:nextRecordPosition>\
             <s:echoedSearchRetrieveRequest>{echo}</s:echoedSearchRetrieveRequest>"
        ),
    )
}

/// MARC-in-JSON, with these numbers as ids.
pub fn json_records(ids: Range<usize>) -> Value {
    let title = json!({"245": {"ind1": "0", "ind2": "0", "subfields": [{"a": "Atlas"}]}});
    ids.map(|id| json!({"leader": LEADER, "fields": [{"001": id.to_string()}, title]})).collect()
}

pub fn json_reply(reply: Value) -> Answer {
    Answer::ok(reply.to_string())
}

/// Two records from the argument `at` on, with a link that repeats the argument `key`.
pub fn json_page(asked: &Asked, total: usize) -> Answer {
    let at: usize = asked.argument("at").parse().unwrap_or(0);
    let mut query = url::form_urlencoded::Serializer::new(String::new());
    query.append_pair("at", &(at + 2).to_string()).append_pair("key", &asked.argument("key"));
    let next = (at + 2 < total).then(|| format!("/list?{}", query.finish()));
    json_reply(json!({"items": json_records(at..total.min(at + 2)), "total": total, "next": next}))
}
