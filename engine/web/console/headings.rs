//! A source's headings, by what authority control made of them.

use std::fmt::Display;

use anyhow::{Result, ensure};
use maud::{Markup, html};
use strum::VariantArray;

use super::{
    context::RequestContext,
    layout::{Page, Section},
    markup::*,
    reply::{Reply, not_found},
};
use crate::catalog::headings::{
    CheckedHeading, Filter, HeadingKind, HeadingLine, HeadingReport, HeadingStatus, is_controlled,
};

const LINES_PER_PAGE: usize = 100;

fn chosen<T: VariantArray + Display + Copy>(name: &str) -> Option<T> {
    T::VARIANTS.iter().copied().find(|known| known.to_string() == name)
}

fn report(context: &mut RequestContext) -> Result<(Filter, HeadingReport)> {
    let source = context.source()?;
    ensure!(is_controlled(context.site, &source), not_found("this source has no `authorities`"));
    let filter = Filter {
        status: chosen(context.field("status")),
        kind: chosen(context.field("kind")),
        vocabulary: Some(context.field("vocabulary").to_owned()).filter(|code| !code.is_empty()),
    };
    let report = HeadingReport::of(context.site, &source, &filter, context.store)?;
    Ok((filter, report))
}

fn link(path: &str, Filter { status, kind, vocabulary }: &Filter, page: Option<&str>) -> String {
    let (status, kind) = (status.map(|it| it.to_string()), kind.map(|it| it.to_string()));
    let fields = [
        ("status", status.as_deref()),
        ("kind", kind.as_deref()),
        ("vocabulary", vocabulary.as_deref()),
        ("page", page),
    ];
    address(path, fields.into_iter().filter_map(|(name, value)| Some((name, value?))))
}

pub fn show(context: &mut RequestContext) -> Result<Reply> {
    let ((filter, report), page) = (report(context)?, context.page_number());
    let HeadingReport { source, totals, headings } = &report;
    let (parent, path) = (format!("/sources/{source}"), format!("/sources/{source}/headings"));
    let to = |filter: Filter| link(&path, &filter, None);
    let lines = headings.chunks(LINES_PER_PAGE).nth(page - 1).unwrap_or_default();
    let about = "What authority control made of the headings, the most frequent first.";
    let download =
        html! { a.button href=(link(&format!("{path}.csv"), &filter, None)) { "Download as CSV" } };
    let row = |HeadingLine { records, checked, examples }: &HeadingLine| {
        html! {
            tr {
                th.prose scope="row" { bdi { (checked.heading) } }
                (count_cell("Records", *records))
                td { (status_badge(checked.status)) }
                td {
                    (humanize(checked.kind))
                    @if let Some(code) = &checked.vocabulary { " " a href=(to(Filter { vocabulary: Some(code.clone()), ..filter.clone() })) { (code) } }
                }
                td.prose { (authorized_forms(checked)) }
                td { @for id in examples.iter().take(1) { (record_link(id)) } }
            }
        }
    };
    let main = html! {
        (heading(&[("/sources", "Sources"), (&parent, source)], "Headings", about, download))
        .choices {
            nav.tabs aria-label="Status" {
                a href=(to(Filter { status: None, ..filter.clone() })) aria-current=[filter.status.is_none().then_some("page")] { "To review" }
                @for (&status, &count) in totals.iter().rev() {
                    a href=(to(Filter { status: Some(status), ..filter.clone() })) aria-current=[(filter.status == Some(status)).then_some("page")] { (humanize(status)) " " small { (number(count)) } }
                }
            }
            nav.tabs aria-label="Kind" {
                a href=(to(Filter { kind: None, ..filter.clone() })) aria-current=[filter.kind.is_none().then_some("page")] { "All kinds" }
                @for &kind in HeadingKind::VARIANTS {
                    a href=(to(Filter { kind: Some(kind), ..filter.clone() })) aria-current=[(filter.kind == Some(kind)).then_some("page")] { (humanize(kind)) }
                }
            }
        }
        @if let Some(code) = &filter.vocabulary {
            p.muted { "Only headings from " bdi { (code) } ". " a href=(to(Filter { vocabulary: None, ..filter.clone() })) { "Show all vocabularies" } }
        }
        @if lines.is_empty() { (empty("None", "No live record has such a heading.")) } @else {
            (table("Headings", &["Heading", "#Records", "Status", "Kind", "Authorized form", "Example"], html! { @for line in lines { (row(line)) } }))
        }
        (numbered_pager(page, headings.len().div_ceil(LINES_PER_PAGE), |page| link(&path, &filter, Some(page))))
    };
    Ok(Page::new(format!("Headings of {source}"), Section::Sources, main).into())
}

pub fn download(context: &mut RequestContext) -> Result<Reply> {
    let mut csv = Vec::new();
    report(context)?.1.write_csv(&mut csv)?;
    Ok(Reply::Download { name: "headings.csv".into(), body: csv.into() })
}

/// One record's headings, in a preview.
pub fn of_record(headings: &[CheckedHeading]) -> Markup {
    let rows = html! {
        @for checked in headings {
            tr {
                th.prose scope="row" { bdi { (checked.heading) } }
                td { (status_badge(checked.status)) }
                td.prose { (authorized_forms(checked)) }
            }
        }
    };
    html! {
        @if !headings.is_empty() {
            h2 { "Headings" }
            (table("Headings", &["Heading", "Status", "Authorized form"], rows))
        }
    }
}

fn authorized_forms(checked: &CheckedHeading) -> Markup {
    html! { @for form in &checked.authorities { div { a href=(record_address(&form.id)) { bdi { (form.heading) } } } } }
}

fn status_badge(status: HeadingStatus) -> Markup {
    let severity = match status {
        HeadingStatus::Authorized | HeadingStatus::Changed => Severity::Good,
        HeadingStatus::Ambiguous => Severity::Warning,
        HeadingStatus::Unmatched => Severity::Quiet,
    };
    badge(severity, humanize(status))
}
