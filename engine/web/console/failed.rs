//! A pipe's failed records, to read and to download.

use anyhow::{Result, ensure};
use maud::{Markup, html};

use super::{
    context::RequestContext,
    control,
    layout::{Page, Section},
    markup::*,
    reply::{Reply, not_found},
};
use crate::{
    catalog::failed::{self, Dismissal, FailedRecord},
    formats,
    record::{Format, RawRecord, SourceRecord},
    site::Role,
    store::FailureId,
};

const RECORDS_PER_PAGE: usize = 50;
const BYTES_SHOWN: usize = 4000;

pub fn list(context: &mut RequestContext) -> Result<Reply> {
    let (name, page) = (context.pipe()?, context.page_number());
    let records = context.access.failed_records(context.site, &name, context.store)?;
    let mut formats = Vec::from_iter(records.iter().map(|record| record.format.to_string()));
    formats.sort();
    formats.dedup();
    let pipe = format!("/pipes/{name}");
    let dismiss_button = |label: &str, number: &str| {
        let fields = [("number", number), ("confirm", "yes")];
        context.user.button(label, "danger", &format!("{pipe}/failed/dismiss"), &fields)
    };
    let dismiss = |record: &FailedRecord| {
        html! {
            @if let Some(number) = record.number && context.user.is(Role::Operator) {
                (control::confirm_button("Dismiss", "This failed record is dropped for good. Any earlier version stays live.", dismiss_button("Drop it", &number.0.to_string())))
            }
        }
    };
    let actions = html! {
        @for format in &formats {
            a.button href={ (pipe) "/failed/download?format=" (format) } { "Download" @if formats.len() > 1 { " " (format) } }
        }
        @if context.user.is(Role::Operator) && records.iter().any(|record| !record.refused) {
            (control::confirm_button("Dismiss all", "The failed records are dropped for good, so download those that you may need. Those of a refused delivery stay.", dismiss_button("Drop them", "all")))
            (context.user.button("Retry", "primary", &format!("{pipe}/retry"), &[]))
        }
    };
    let about = html! {
        @if !records.is_empty() { "Each is kept as it was delivered." }
        @if records.iter().any(|record| !record.refused) {
            " Fix the rules and retry, or download the records, fix them and deliver them again."
        }
    };
    let main = html! {
        (heading(&[("/", "Pipes"), (&pipe, &name)], counted(records.len() as u64, "failed record"), about, actions))
        @if let Some(refused) = records.iter().find(|record| record.refused) {
            (notice(Severity::Warning, html! {
                p { strong { "The delivery was refused, so its good records are not loaded either." } }
                p {
                    "The whole file is needed, not only the records below. Fix them in it and deliver it again, or fix the rules and "
                    a href={ "/runs/" (refused.run) } { "resume run " (refused.run) } ", whose page has the file."
                }
            }))
        }
        @if records.is_empty() {
            (empty("Nothing has failed", "A record that can't be read, identified or mapped would be listed here with its reason."))
        } @else {
            ul.card.failures { @for record in records.chunks(RECORDS_PER_PAGE).nth(page - 1).unwrap_or_default() { (entry(record, dismiss(record))) } }
            (numbered_pager(page, records.len().div_ceil(RECORDS_PER_PAGE), |page| format!("{pipe}/failed?page={page}")))
        }
    };
    Ok(Page::new(format!("Failed records of {name}"), Section::Pipes, main).into())
}

/// Binary MARC keeps its tags apart from its fields, so it is shown in MarcEdit's notation if it
/// parses.
fn readable(raw: &RawRecord) -> String {
    if raw.format == Format::Marc
        && let Ok(SourceRecord::Marc(marc)) = formats::parse(raw, &mut Default::default())
    {
        return formats::write_mrk(&marc);
    }
    // ISO 2709's separators, as cataloguers write them.
    String::from_utf8_lossy(&raw.bytes).replace('\x1F', "$").replace(['\x1E', '\x1D'], "\n")
}

fn entry(record: &FailedRecord, dismiss: Markup) -> Markup {
    let (detail, text) = (&record.detail, readable(&record.raw));
    let shown = &text[..text.floor_char_boundary(BYTES_SHOWN)];
    html! {
        li {
            h2 { (sentence(&detail.reason)) }
            p.muted {
                @if let Some(id) = &detail.id { span.id { (id) } " · " }
                (detail.file) ", " (detail.position) " · " a href={ "/runs/" (record.run) } { "run " (record.run) }
                @if record.refused { " " (badge(Severity::Warning, "Its delivery was refused")) }
            }
            details { summary { "The record" } pre { (shown) @if text.len() > BYTES_SHOWN { "…" } } }
            (dismiss)
        }
    }
}

pub fn dismiss(context: &mut RequestContext) -> Result<Reply> {
    let name = context.pipe()?;
    control::confirm(context)?;
    let which = match context.field("number") {
        "all" => Dismissal::All,
        number => {
            let number = number.parse().map_err(|_| not_found("there is no such failed record"))?;
            Dismissal::Numbers(vec![FailureId(number)])
        }
    };
    failed::dismiss(context.site, &name, which, context.access, context.store)?;
    Ok(Reply::Redirect(format!("/pipes/{name}/failed")))
}

pub fn download(context: &mut RequestContext) -> Result<Reply> {
    let (name, format) = (context.pipe()?, context.field("format"));
    let mut records = context.access.failed_records(context.site, &name, context.store)?;
    records.retain(|record| format.is_empty() || record.format.to_string() == format);
    ensure!(!records.is_empty(), not_found("there are no such failed records"));
    let ending = match records[0].format {
        Format::Marc => "mrc",
        Format::Marcxml | Format::Scsbxml | Format::Xml | Format::PicaXml => "xml",
        Format::MarcJson | Format::Json => "json",
        Format::Mrk => "mrk",
        Format::Aleph => "seq",
        Format::Csv | Format::Xlsx => "csv",
        Format::Pica => "pp",
        Format::Warc => "warc",
    };
    Ok(Reply::Download {
        name: format!("{name}-failed.{ending}"),
        body: failed::as_file(records)?.into(),
    })
}
