//! The audit log: who did what.

use anyhow::Result;
use maud::{Markup, html};

use super::{
    context::RequestContext,
    layout::{Page, Section},
    markup::*,
    reply::Reply,
};
use crate::{
    model::{AuditEntry, RunId},
    site::{Role, Site},
    store::AuditFilter,
};

const ENTRIES_PER_PAGE: u32 = 50;

pub fn show(context: &mut RequestContext) -> Result<Reply> {
    let (owner, before) = (context.user.owner(), context.field("before").parse().ok());
    let filter = AuditFilter { owner: owner.as_ref(), run: None, before };
    let mut entries = context.store.audit_entries(&filter, ENTRIES_PER_PAGE + 1)?;
    let has_more = entries.len() > ENTRIES_PER_PAGE as usize;
    entries.truncate(ENTRIES_PER_PAGE as usize);
    let older = entries.last().filter(|_| has_more);
    let older = older.map(|last| format!("/audit?before={}", last.number));
    let about = "Who did what, in the console, through the API or on the command line. \
                 Scheduled runs, and files that were edited by hand, are not listed.";
    let main = html! {
        (heading(&[], "Audit log", about, html! {}))
        @if entries.is_empty() {
            (empty("No entries", "Runs, undos, changes to pipes and decisions about matching are listed here."))
        } @else {
            (table("Audit log", &["Who", "What", "When"], html! { @for entry in &entries { (row(entry, context.site)) } }))
        }
        (pager(None, html! { @if before.is_some() { a href="/audit" { "Back to the newest" } } }, older))
    };
    Ok(Page::new("Audit log", Section::Audit, main).into())
}

/// Who started, stopped and resumed a run. Empty but for administrators.
pub fn of_run(run: RunId, context: &mut RequestContext) -> Result<Markup> {
    let filter = AuditFilter { run: Some(run), ..AuditFilter::default() };
    let entries = match context.user.is(Role::Administrator) {
        true => context.store.audit_entries(&filter, ENTRIES_PER_PAGE)?,
        false => Vec::new(),
    };
    Ok(html! {
        @for entry in entries.iter().rev() {
            p.footnote { (time(entry.time, context.site)) ": " (user(entry)) " (" (entry.via) ") " (entry.text) "." }
        }
    })
}

fn user(entry: &AuditEntry) -> Markup {
    html! { bdi { (entry.user.as_deref().unwrap_or("Someone")) } }
}

fn row(entry: &AuditEntry, site: &Site) -> Markup {
    html! {
        tr {
            th scope="row" { (user(entry)) " " small.muted { (entry.via) } }
            td.prose {
                (capitalized(&entry.text))
                @if let Some(run) = entry.run { " · " a href={ "/runs/" (run) } { "Run\u{A0}" (run) } }
            }
            td { (time(entry.time, site)) }
        }
    }
}
