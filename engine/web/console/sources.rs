//! Each source's counts, and the records behind each count.

use anyhow::Result;
use maud::{Markup, html};
use strum::VariantArray;

use super::{
    context::RequestContext,
    control,
    layout::{Page, Section},
    markup::*,
    records::state_badge,
    reply::{Reply, not_found},
    transfer,
};
use crate::{
    catalog::{
        headings::is_controlled,
        source_records::{CountKind, ListedRecord, source_records},
        status::{PipeStatus, SourceStatus, Status},
    },
    model::{RecordKey, RunType},
    site::{Role, Site},
};

const RECORDS_PER_PAGE: usize = 50;

fn total(source: &SourceStatus, count: CountKind) -> u64 {
    match count {
        CountKind::Live => source.live,
        CountKind::Suppressed => source.suppressed,
        CountKind::Deleted => source.deleted,
        CountKind::Ingested => source.ingested,
        CountKind::Difference => source.difference,
        CountKind::OlderRules => source.older_rules,
        CountKind::AwaitingDedup => source.awaiting_dedup,
        CountKind::AwaitingFrbr => source.awaiting_frbr,
    }
}

fn meaning(count: CountKind) -> &'static str {
    match count {
        CountKind::Live => "records that are in the catalog, as titles or as authority records.",
        CountKind::Suppressed => "records that are stored, and kept out of the catalog.",
        CountKind::Deleted => "records that the source has deleted, or that a reload removed.",
        CountKind::Ingested => {
            "live, suppressed, deleted and holdings records. With the failed ones, they are all that was harvested."
        }
        CountKind::Difference => {
            "suppressed and deleted records. With the failed ones, they are all that was harvested and is not in use."
        }
        CountKind::OlderRules => {
            "records that were mapped under earlier rules. Renormalizing brings them up to date."
        }
        CountKind::AwaitingDedup => "records that are stored, and not yet compared with others.",
        CountKind::AwaitingFrbr => "records that are stored, and not yet grouped into works.",
    }
}

pub fn list(context: &mut RequestContext) -> Result<Reply> {
    let Status { pipes, mut sources } = context.access.status(context.site, context.store)?;
    sources.retain(|source| context.access.owns_source(&source.source));
    let headings = [
        "Source",
        "Harvest",
        "#Harvested",
        "#Files waiting",
        "#Failed",
        "#Ingested",
        "#Live",
        "#Suppressed",
        "#Deleted",
        "#Difference",
        "#Older rules",
        "#Awaiting dedup",
        "#Awaiting FRBR",
    ];
    let about =
        "What each source has sent, and what became of it. Each count leads to its records.";
    let main = html! {
        (heading(&[], "Sources", about, html! {}))
        (transfer::notices(sources.iter().map(|source| &source.source), context)?)
        #sources data-live {
            @if sources.is_empty() {
                (empty("No sources yet", "A source appears here once it has a pipe, unless another owner shares it."))
            } @else {
                (table("Sources", &headings, html! { @for source in &sources { (row(source, &pipes, context.site)) } }))
                p.footnote { "Under a source is the time of its last successful run. Harvested is ingested plus failed. Ingested is live, suppressed, deleted and holdings records. Difference is suppressed, deleted and failed." }
            }
        }
    };
    Ok(Page::new("Sources", Section::Sources, main).live(false).into())
}

/// The source's pipes that list failed records.
fn failing<'a>(source: &SourceStatus, pipes: &'a [PipeStatus]) -> Vec<&'a PipeStatus> {
    Vec::from_iter(pipes.iter().filter(|pipe| pipe.failed > 0 && source.pipes.contains(&pipe.pipe)))
}

fn row(source: &SourceStatus, pipes: &[PipeStatus], site: &Site) -> Markup {
    let own = format!("/sources/{}", source.source);
    let cell = |label: &str, count: u64, address: &str| match count {
        0 => count_cell(label, 0),
        _ => html! { td.count data-label=(label) { a href=(address) { (number(count)) } } },
    };
    // With several pipes, the source's page offers each.
    let waiting = match &source.pipes[..] {
        [only] => format!("/pipes/{only}"),
        _ => own.clone(),
    };
    let failed = match failing(source, pipes)[..] {
        [only] => format!("/pipes/{}/failed", only.pipe),
        _ => own.clone(),
    };
    let listed =
        |count| cell(&humanize(count), total(source, count), &format!("{own}?show={count}"));
    // These counts take in the failed records, which may be all that there is to list.
    let with_failed = |label: &str, count: u64, list: CountKind| match count == source.failed {
        true => cell(label, count, &failed),
        false => cell(label, count, &format!("{own}?show={list}")),
    };
    html! {
        tr {
            th.source scope="row" {
                a href=(own) { (source.source) }
                @if let Some(at) = source.last_success { br; small.muted { (time(at, site)) } }
            }
            td {
                @if source.pipes.is_empty() { (badge(Severity::Warning, "No pipe")) }
                @else if source.harvest_enabled { (badge(Severity::Good, "On")) }
                @else { (badge(Severity::Quiet, "Off")) }
            }
            (with_failed("Harvested", source.harvested, CountKind::Ingested))
            (cell("Files waiting", source.awaiting_ingest.files, &waiting))
            (cell("Failed", source.failed, &failed))
            @for count in [CountKind::Ingested, CountKind::Live, CountKind::Suppressed, CountKind::Deleted] { (listed(count)) }
            (with_failed("Difference", source.difference, CountKind::Difference))
            @for count in [CountKind::OlderRules, CountKind::AwaitingDedup, CountKind::AwaitingFrbr] { (listed(count)) }
        }
    }
}

pub fn records(context: &mut RequestContext) -> Result<Reply> {
    let code = context.source()?;
    let Status { pipes, sources } = context.access.status(context.site, context.store)?;
    let source = sources
        .iter()
        .find(|source| source.source == code)
        .ok_or_else(|| not_found("there is no such source"))?;
    let shown = context.field("show").parse().unwrap_or(CountKind::Live);
    let after = RecordKey(context.field("after").parse().unwrap_or(-1));
    let mut listed = source_records(
        context.site,
        &code,
        shown,
        after,
        RECORDS_PER_PAGE as i64 + 1,
        context.store,
    )?;
    let has_more = listed.split_off(listed.len().min(RECORDS_PER_PAGE)).len() == 1;
    let link = |count: CountKind| format!("/sources/{code}?show={count}");
    let next = listed
        .last()
        .filter(|_| has_more)
        .map(|last| format!("{}&after={}", link(shown), last.record.key.0));
    let about = html! {
        @if source.pipes.is_empty() { "No pipe loads this source any more." } @else { "Loaded by " }
        @for (at, pipe) in source.pipes.iter().enumerate() { @if at > 0 { ", " } a href={ "/pipes/" (pipe) } { (pipe) } }
    };
    let actions = html! {
        @if !source.pipes.is_empty() { a.button href={ "/sources/" (code) "/inspect" } { "Inspect" } }
        @if is_controlled(context.site, &code) { a.button href={ "/sources/" (code) "/headings" } { "Headings" } }
        @if source.pipes.is_empty() && context.user.is(Role::Operator) {
            (control::confirm_with_source_code("Delete the records", "All the source's records will be removed from the catalog.", &format!("/sources/{code}/delete"), RunType::DeleteSource, &code, context.user))
        }
    };
    let main = html! {
        (heading(&[("/sources", "Sources")], &*code, about, actions))
        (transfer::notices([&code], context)?)
        nav.tabs aria-label="Counts" {
            @for count in CountKind::VARIANTS.iter().filter(|count| **count != CountKind::Difference || shown == **count) {
                a href=(link(*count)) aria-current=[(*count == shown).then_some("page")] { (humanize(count)) " " small { (number(total(source, *count))) } }
            }
            @for pipe in failing(source, &pipes) {
                a href={ "/pipes/" (pipe.pipe) "/failed" } {
                    "Failed " @if source.pipes.len() > 1 { "in " (pipe.pipe) " " } small { (number(pipe.failed)) }
                }
            }
        }
        @if listed.is_empty() { (empty("None at present", format!("This list is for {}", meaning(shown)))) } @else {
            p.muted { (capitalized(meaning(shown))) }
            (table("Records", &["Record", "Title", "State", "Changed", "Run"], html! { @for entry in &listed { (record_row(entry, context.site)) } }))
            (pager(None, html! { @if after.0 >= 0 { a href=(link(shown)) { "Back to the first" } } }, next))
        }
    };
    Ok(Page::new(format!("Source {code}"), Section::Sources, main).into())
}

fn record_row(ListedRecord { record, title, changed }: &ListedRecord, site: &Site) -> Markup {
    html! {
        tr {
            th scope="row" { (record_link(&record.id)) }
            td.prose dir="auto" { (title.as_deref().unwrap_or_default()) }
            td { (state_badge(record.state)) }
            td { (time(*changed, site)) }
            td { a href={ "/runs/" (record.run) } { "Run " (record.run) } }
        }
    }
}
