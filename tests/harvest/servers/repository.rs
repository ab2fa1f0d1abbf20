//! The replies of an OAI-PMH repository.

use std::ops::RangeInclusive;

use super::web::{Answer, Asked, Web};
use crate::harvest::{Pipe, marcxml};

pub const FIRST_DATE: &str = "2026-03-10T12:00:00Z";

pub fn reply(content: &str) -> String {
    format!(
        "<?xml version='1.0' encoding='UTF-8'?><OAI-PMH xmlns='http://www.openarchives.org/OAI/2.0/'>\
         <responseDate>{FIRST_DATE}</responseDate><request>x</request>{content}</OAI-PMH>"
    )
}

pub fn error(code: &str) -> Answer {
    Answer::ok(reply(&format!("<error code='{code}'>sorry</error>")))
}

pub fn record(id: impl std::fmt::Display, date: &str, title: &str) -> String {
    let header =
        format!("<header><identifier>{id}</identifier><datestamp>{date}</datestamp></header>");
    format!("<record>{header}<metadata>{}</metadata></record>", marcxml("x", title))
}

pub fn deleted(id: u32) -> String {
    let inside = format!("<identifier>{id}</identifier><datestamp>2026-03-09</datestamp>");
    format!("<record><header status='deleted'>{inside}</header></record>")
}

pub fn records(ids: RangeInclusive<u32>) -> String {
    ids.map(|id| record(id, "2026-03-01", &format!("Atlas {id}"))).collect()
}

pub fn token(text: impl std::fmt::Display) -> String {
    format!("<resumptionToken>{text}</resumptionToken>")
}

pub fn list(records: &str, token: &str) -> Answer {
    Answer::ok(reply(&format!("<ListRecords>{records}{token}</ListRecords>")))
}

/// The number of the page asked for, where a token is that number.
pub fn page_number(asked: &Asked) -> u32 {
    asked.argument("resumptionToken").parse().unwrap_or(1)
}

/// One of four pages of three records.
pub fn page(asked: &Asked) -> Answer {
    let number = page_number(asked);
    let next = if number < 4 { token(number + 1) } else { token("") };
    list(&records(number * 3 - 2..=number * 3), &next)
}

/// Answers Identify, ListSets and ListMetadataFormats, and leaves the rest to `others`.
pub fn repository(others: impl Fn(&Asked) -> Answer + Send + Sync + 'static) -> Web {
    Web::start(move |asked| {
        let verb = asked.argument("verb");
        let content = match verb.as_str() {
            "Identify" => "<granularity>YYYY-MM-DDThh:mm:ssZ</granularity>",
            "ListSets" => {
                "<set><setSpec>books</setSpec></set><set><setSpec>maps:old</setSpec></set>"
            }
            "ListMetadataFormats" => "<metadataPrefix>marc21</metadataPrefix>",
            _ => return others(asked),
        };
        Answer::ok(reply(&format!("<{verb}>{content}</{verb}>")))
    })
}

pub fn settings(web: &Web, more: &str) -> String {
    format!(
        "method: oai\nserver: {}/oai\nmetadata_format: marc21\nretry_wait: 0.01\n{more}",
        web.url
    )
}

pub fn pipe(web: &Web, more: &str) -> Pipe {
    Pipe::new(&settings(web, more))
}
