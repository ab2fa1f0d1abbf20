//! A record beside its source, a group with its members, and a work with its editions.
//!
//! A record's text is only ever text here: not even its URLs become links.

use anyhow::{Result, ensure};
use maud::{Markup, html};

use super::{
    context::RequestContext,
    history,
    holdings::holdings,
    layout::{Page, Section},
    markup::*,
    reply::{Reply, not_found},
    review::decisions::{may_decide, preview_address},
};
use crate::{
    catalog::{
        review::decisions::Action,
        show::{self, RecordView, ShowResult, WorkView},
    },
    model::{Level, RecordId},
    publish::{CatalogRecord, Title},
    record::Pnx,
    store::RecordState,
};

const TRAIL: &[(&str, &str)] = &[("/catalog", "Catalog")];
const TITLES_PER_PAGE: usize = 50;

pub fn show(context: &mut RequestContext) -> Result<Reply> {
    let found =
        show::find(context.field("id"), &context.site.matching_without_overrides()?, context.store)
            .map_err(not_found)?;
    let (title, main) = match &found {
        ShowResult::Record(view) => (record_title(view), record(view, context)?),
        ShowResult::Group(title) => (title_of(&title.pnx).to_owned(), group(title, context)?),
        ShowResult::Work(view) => (format!("Work {}", view.work_id), work(view, context)?),
    };
    let id = context.field("id").to_owned();
    let mut former = show::former_members(&id, context.store)?;
    former.retain(|record| {
        record.state == RecordState::Live
            || context.access.owns_records(record.id.source(), &record.pipe)
    });
    let main = html! {
        @if !former.is_empty() {
            (notice(Severity::Quiet, html! {
                (id) " is no longer in use. Its records were:"
                @for record in &former { " " (record_link(&record.id)) }
            }))
        }
        (main)
        @if let ShowResult::Record(view) = &found { (history::section(&view.id, context)?) }
    };
    Ok(Page::new(title, Section::Catalog, main).into())
}

pub fn title_of(pnx: &Pnx) -> &str {
    pnx.first("display.title").unwrap_or("(No title)")
}

/// A deleted record has no PNX to take a title from, and nor has a holdings record.
fn record_title(view: &RecordView) -> String {
    match view.pnx.first("display.title") {
        None if view.state != RecordState::Live => {
            format!("{} record {}", humanize(view.state), view.id)
        }
        _ => title_of(&view.pnx).to_owned(),
    }
}

/// What tells one edition from another.
pub fn imprint(pnx: &Pnx) -> String {
    let fields = [
        "display.edition",
        "display.publisher",
        "display.creationdate",
        "display.format",
        "display.language",
    ];
    Vec::from_iter(fields.into_iter().filter_map(|field| pnx.first(field))).join(" · ")
}

pub fn state_badge(state: RecordState) -> Markup {
    let severity = match state {
        RecordState::Live => Severity::Good,
        RecordState::Suppressed => Severity::Warning,
        RecordState::Holdings
        | RecordState::Authority
        | RecordState::Deleted
        | RecordState::Removed => Severity::Quiet,
    };
    badge(severity, humanize(state))
}

fn title_heading(title: &str, pnx: &Pnx, actions: Markup) -> Markup {
    let about = html! { bdi { (pnx.first("display.creator").unwrap_or_default()) } };
    heading(TRAIL, html! { bdi.title { (title) } }, about, actions)
}

fn why_link(a: &str, b: &str) -> Markup {
    html! { a href=(address("/explain", [("a", a), ("b", b)])) { "Why?" span.unseen { " Compare " (b) " with " (a) } } }
}

/// Empty for a user who may not decide about the record.
fn take_out_link(level: Level, id: &RecordId, context: &mut RequestContext) -> Result<Markup> {
    let group = if level == Level::Dedup { "group" } else { "work" };
    Ok(html! {
        @if may_decide(&[id.to_string()], context)? {
            a href=(preview_address(level, Action::Out, &[id])) { "Take " span.unseen { (id) " " } "out of the " (group) "…" }
        }
    })
}

fn record(view: &RecordView, context: &mut RequestContext) -> Result<Markup> {
    // Every user may see live records; only the owner may see suppressed or deleted ones.
    let is_own = context.access.owns_records(view.id.source(), &view.pipe);
    ensure!(is_own || view.state == RecordState::Live, not_found("there is no such record"));
    let id = view.id.as_str();
    let actions = html! {
        @if view.state == RecordState::Live { a.button href=(address("/explain", [("a", id)])) { "Compare with…" } }
        @if is_own && view.state.is_present() { a.button href=(address("/rules", [("pipe", &*view.pipe), ("id", id)])) { "Trace its rules" } }
    };
    Ok(html! {
        (title_heading(&record_title(view), &view.pnx, actions))
        dl.card.facts {
            div { dt { "Record" } dd { span.id { (id) } " " (state_badge(view.state)) } }
            div { dt { "Changed" } dd { (time(view.changed, context.site)) @if is_own { ", " a href={ "/runs/" (view.run) } { "run " (view.run) } } } }
            div { dt { "Duplicates" } dd { @match view.dedup_id { Some(group) => { (record_link(group)) br; (take_out_link(Level::Dedup, &view.id, context)?) }, None => span.muted { "None" } } } }
            div { dt { "Work" } dd { @match view.work_id { Some(work) => a href=(record_address(work)) { "Work " (work) }, None => span.muted { "None" } } } }
        }
        (holdings(&view.holdings))
        .side-by-side {
            section {
                h2 { "Source record" }
                @match &view.original {
                    Some(_) if !is_own => (empty("Another owner's record", "Only its PNX is shared.")),
                    Some(text) => (source_text(text)),
                    None => (empty("Not kept", "It was removed when its source was deleted.")),
                }
                @if let Some(text) = view.edited.as_ref().filter(|_| is_own) { h2 { "After edits and enrichment" } (source_text(text)) }
            }
            section { h2 { "PNX" } (pnx_sections(&view.pnx)) }
        }
    })
}

/// MARC in MarcEdit's notation gets its tags and subfield codes marked. Anything else stays as it is.
pub fn source_text(text: &str) -> Markup {
    let fields = text
        .lines()
        .filter(|line| !line.is_empty())
        .map(|line| line.strip_prefix('=')?.split_once("  "));
    let Some(fields) = fields.collect::<Option<Vec<_>>>() else {
        return html! { pre.card { (text) } };
    };
    html! {
        dl.card.marc {
            @for (tag, content) in fields {
                dt { (tag) }
                dd { (subfields(content, "$")) }
            }
        }
    }
}

/// PNX has subfields of its own, as in `$$CISBN$$V9781999900014`.
pub fn pnx_value(value: &str) -> Markup {
    html! { @if value.starts_with("$$") { (subfields(value, "$$")) } @else { bdi { (value) } } }
}

fn subfields(content: &str, sign: &str) -> Markup {
    html! {
        @for (at, piece) in content.split(sign).enumerate() {
            @match piece.split_at_checked(1).filter(|_| at > 0) {
                Some((code, value)) => { wbr; b.subfield { (sign) (code) } bdi { (value) } },
                None if at == 0 && piece.is_empty() => {},
                None => span.fixed { @if at > 0 { (sign) } (piece) },
            }
        }
    }
}

pub fn pnx_sections(pnx: &Pnx) -> Markup {
    html! {
        @if pnx.sections().is_empty() { (empty("No PNX", "Only live and suppressed records have one.")) } @else {
            .card.pnx {
                @for section in pnx.sections() {
                    h3 { (section) }
                    dl { @for (name, values) in pnx.section(section) { dt { (name) } @for value in values { dd { (pnx_value(value)) } } } }
                }
            }
        }
    }
}

fn group(title: &Title, context: &mut RequestContext) -> Result<Markup> {
    let stored = title
        .members
        .iter()
        .filter_map(|id| context.store.record(id).transpose())
        .collect::<Result<Vec<_>>>()?;
    let members = CatalogRecord::load(&stored, context.store)?;
    let preferred = members
        .iter()
        .find(|member| member.key == title.preferred)
        .map_or("", |member| member.id.as_str());
    let rows = html! {
        @for member in &members {
            tr {
                th scope="row" { (record_link(&member.id)) }
                td.prose { bdi { (title_of(&member.pnx)) } }
                td.prose.muted { bdi { (imprint(&member.pnx)) } }
                td { @if member.key == title.preferred { (badge(Severity::Busy, "Preferred")) } @else { (why_link(preferred, member.id.as_str())) } }
                td { (take_out_link(Level::Dedup, &member.id, context)?) }
            }
        }
    };
    let work = html! { @if let Some(work) = title.work_id { a.button href=(record_address(work)) { "All editions" } } };
    Ok(html! {
        (title_heading(title_of(&title.pnx), &title.pnx, work))
        h2 { (counted(members.len() as u64, "record")) " merged as " span.id { (title.id) } }
        (table("Members", &["Record", "Title", "Edition", "Match", "Action"], rows))
        (holdings(&title.holdings))
        h2 { "Merged PNX" }
        (pnx_sections(&title.pnx))
    })
}

fn work(WorkView { work_id, titles }: &WorkView, context: &mut RequestContext) -> Result<Markup> {
    let page = context.page_number();
    let Some(first) = titles.first() else {
        return Ok(empty("No editions", "The work's records have just left the catalog."));
    };
    let rows = html! {
        @for title in titles.chunks(TITLES_PER_PAGE).nth(page - 1).unwrap_or_default() {
            tr {
                th.prose scope="row" { a href=(record_address(&title.id)) { bdi { (title_of(&title.pnx)) } } }
                td.prose.muted { bdi { (imprint(&title.pnx)) } }
                td.prose { @for member in &title.members { (record_link(member)) " " } }
                td { @if title.id != first.id && let (Some(a), Some(b)) = (first.members.first(), title.members.first()) { (why_link(a.as_str(), b.as_str())) } }
                td { @if titles.len() > 1 && let Some(id) = title.members.first() { (take_out_link(Level::Frbr, id, context)?) } }
            }
        }
    };
    Ok(html! {
        (title_heading(title_of(&first.pnx), &first.pnx, html! {}))
        h2 { (counted(titles.len() as u64, "edition")) " of work " (work_id) }
        (table("Editions", &["Title", "Edition", "Records", "Match", "Action"], rows))
        (numbered_pager(page, titles.len().div_ceil(TITLES_PER_PAGE), |page| format!("{}&page={page}", record_address(work_id))))
    })
}
