//! A record's versions, on its page.

use anyhow::{Result, ensure};
use maud::{Markup, html};

use super::{
    context::RequestContext,
    control,
    markup::*,
    reply::{Reply, not_found},
};
use crate::{
    catalog::history::{self, FieldChange, Version},
    model::RecordId,
    site::Role,
};

/// Newest first. It is empty if another owner's pipe brought any of the versions.
pub fn section(id: &RecordId, context: &mut RequestContext) -> Result<Markup> {
    let versions = history::history(id.as_str(), context.store)?;
    if !versions.iter().all(|version| context.access.owns_records(id.source(), &version.pipe)) {
        return Ok(html! {});
    }
    let chosen = ["from", "to"].map(|name| context.field(name).parse().ok());
    let compared = match chosen {
        [Some(from), Some(to)] => Some(history::changes_between(&versions, from, to)?),
        _ => None,
    };
    let rows = html! { @for version in versions.iter().rev() { (row(version, context)) } };
    let choice = |name: &str, label: &str, selected: usize| {
        html! {
            label { (label) " " select name=(name) {
                @for Version { version, .. } in versions.iter().filter(|version| !version.purged) { option selected[*version == selected] { (version) } }
            } }
        }
    };
    let purge = context.user.button(
        "Purge them",
        "danger",
        "/record/purge",
        &[("id", id.as_str()), ("confirm", "yes")],
    );
    Ok(html! {
        h2 #history { "History" }
        (table("Versions", &["Version", "Stored", "From", "Changes"], rows))
        @if versions.len() > 1 {
            .actions {
                form.actions action="/record#history" {
                    input type="hidden" name="id" value=(id);
                    (choice("from", "Compare version", chosen[0].unwrap_or(1)))
                    (choice("to", "with", chosen[1].unwrap_or(versions.len())))
                    button { "Compare" }
                }
                @if context.user.is(Role::Administrator) {
                    (control::confirm_button("Purge the history", "The earlier versions are removed for good, and no undo can bring them back.", purge))
                }
            }
        }
        @if let Some(compared) = compared {
            .card.pnx { @if compared.is_empty() { "The two have the same fields." } @else { (changes(&compared)) } }
        }
    })
}

fn row(version: &Version, context: &RequestContext) -> Markup {
    html! {
        tr {
            th scope="row" { (version.version) " " (badge(Severity::Quiet, if version.purged { "Purged".into() } else { humanize(version.state) })) }
            td { (time(version.time, context.site)) }
            td.prose { a href={ "/runs/" (version.run) } { "Run " (version.run) } @if let Some(file) = &version.file { ", " (file) } }
            td.prose {
                @if !version.changes.is_empty() {
                    details { summary { (counted(version.changes.len() as u64, "field")) } (changes(&version.changes)) }
                }
            }
        }
    }
}

fn changes(changes: &[FieldChange]) -> Markup {
    html! {
        ul.changes {
            @for FieldChange { field, removed, added } in changes {
                @for value in removed { li.bad { del { "− " b { (field) } " " bdi { (value) } } } }
                @for value in added { li.good { ins { "+ " b { (field) } " " bdi { (value) } } } }
            }
        }
    }
}

pub fn purge(context: &mut RequestContext) -> Result<Reply> {
    control::confirm(context)?;
    let id = context.field("id").to_owned();
    let versions = history::history(&id, context.store).map_err(not_found)?;
    let is_own = versions
        .iter()
        .all(|version| context.access.owns_records(version.id.source(), &version.pipe));
    ensure!(is_own, not_found("there is no such record"));
    Ok(Reply::Redirect(record_address(history::purge(&id, context.site, context.store)?)))
}
