//! Tries a pipe's rules on one pasted or stored record, and shows how each field came about.

use anyhow::{Result, ensure};
use axum::http::StatusCode;
use maud::{Markup, html};

use super::{
    context::RequestContext,
    headings,
    layout::{Page, Section},
    markup::*,
    records::{pnx_value, source_text},
    reply::{Reply, not_found},
};
use crate::{
    catalog::{
        preview::{self, Preview, PreviewState, Selection},
        source_records::{CountKind, source_records},
    },
    model::{Mistake, RecordId, RecordKey},
    rules::TraceLine,
};

const SUGGESTIONS: i64 = 20;

pub fn try_rules(context: &mut RequestContext) -> Result<Reply> {
    let settings = context
        .site
        .pipe_names()
        .into_iter()
        .filter_map(|name| context.site.pipe_settings(&name).ok());
    let pipes = Vec::from_iter(
        settings
            .filter(|(name, pipe)| pipe.normalization.is_some() && context.access.owns_pipe(name)),
    );
    let (chosen, id, pasted) = (
        context.field("pipe"),
        context.field("id"),
        context.raw_field("record").unwrap_or_default(),
    );
    let mut stored = Vec::new();
    let current = pipes.iter().find(|(name, _)| **name == *chosen).or(pipes.first());
    if let Some(source) = current.and_then(|(name, pipe)| pipe.source_of(name)) {
        stored = source_records(
            context.site,
            &source,
            CountKind::Live,
            RecordKey(-1),
            SUGGESTIONS,
            context.store,
        )?;
    }
    let id = if id.is_empty() {
        stored.first().map_or("", |first| first.record.id.as_str())
    } else {
        id
    };
    let tried = (!chosen.is_empty()).then(|| tried(context, id, pasted));
    let main = html! {
        (heading(&[], "Try rules", "See how a pipe's rules map a record, step by step. Nothing is stored.", html! {}))
        @if pipes.is_empty() { (empty("No pipe has rules yet", "Once a pipe is defined, its rules can be tried here.")) } @else {
            form.card.trial method="post" action="/rules#result" {
                (context.user.token())
                div {
                    .field {
                        label for="pipe" { "The rules of pipe" }
                        select #pipe name="pipe" { @for (name, _) in &pipes { option selected[**name == *chosen] { (name) } } }
                    }
                    .field {
                        label for="id" { "Pick a stored record" }
                        input #id name="id" value=(context.field("id")) list="stored" placeholder="Its id; by default the first" autocomplete="off";
                        datalist #stored { @for entry in &stored { option value=(entry.record.id) { (entry.title.as_deref().unwrap_or_default()) } } }
                    }
                }
                .field {
                    label for="record" { "Or paste one, in any text format that the pipe reads" }
                    textarea #record .code name="record" rows="8" spellcheck="false" placeholder="=LDR  00000nam\\a2200000\\a\\4500\n=001  1\n=245  14$aThe river atlas /$cA. Reed." { (pasted) }
                }
                button.primary { "Try" }
            }
        }
        #result { @match &tried {
            Some(Ok(preview)) => (result(preview)),
            Some(Err(error)) => (error_notice(error)),
            None => {}
        } }
    };
    let status = if matches!(tried, Some(Err(_))) {
        StatusCode::UNPROCESSABLE_ENTITY
    } else {
        StatusCode::OK
    };
    Ok(Page::new("Try rules", Section::Rules, main).status(status).into())
}

/// Always names an id, as without one the preview would contact the source.
fn tried(context: &mut RequestContext, id: &str, pasted: &str) -> Result<Preview> {
    let name = context.own_pipe(context.field("pipe").parse().map_err(not_found)?)?;
    let pipe = context.site.pipe(&name)?;
    if !pasted.trim().is_empty() {
        return preview::of_pasted(context.site, pipe, pasted);
    }
    ensure!(
        !id.is_empty(),
        Mistake::new(format!("the pipe {name} has no stored records")).fix("paste one")
    );
    let source = pipe.source()?;
    let stored = context
        .store
        .record(&RecordId::new(source, id.strip_prefix(&format!("{source}.")).unwrap_or(id)))?;
    let is_own = stored.is_some_and(|record| context.access.owns_records(source, &record.pipe));
    ensure!(is_own, not_found(format!("the pipe {name} has no record {id:?}")));
    let wanted = Selection { file: None, ids: vec![id.to_owned()], limit: 1 };
    Ok(preview::preview(context.site, &pipe, &wanted, true)?
        .pop()
        .ok_or_else(|| not_found("there is no record to try"))?)
}

pub fn result(preview: &Preview) -> Markup {
    let severity = match preview.state {
        PreviewState::Live | PreviewState::Authority => Severity::Good,
        PreviewState::Suppressed | PreviewState::Holdings | PreviewState::Deleted => {
            Severity::Warning
        }
        PreviewState::Failed => Severity::Bad,
    };
    let trace = preview.trace.as_deref().unwrap_or_default();
    let (mut given, sections) =
        (Vec::from_iter(preview.pnx.fields().map(|(name, _)| name)), preview.pnx.sections());
    given.sort_by_key(|name| {
        sections.iter().position(|section| name.split('.').next() == Some(section))
    });
    let mut others = Vec::from_iter(
        trace.iter().map(|line| line.field.as_str()).filter(|name| !given.contains(name)),
    );
    others.sort_unstable();
    others.dedup();
    let field = |name: &str| {
        field(
            name,
            preview.pnx.get(name),
            &Vec::from_iter(trace.iter().filter(|line| line.field == name)),
        )
    };
    html! {
        h2 { "The record " @if let Some(id) = &preview.id { span.id { (id) } " " } "would be " (badge(severity, humanize(preview.state))) }
        @if let Some(reason) = &preview.reason { (notice(severity, html! { p { (sentence(reason)) } })) }
        @if !preview.warnings.0.is_empty() {
            (notice(Severity::Warning, html! { @for warning in &preview.warnings.0 { p { (sentence(&warning.kind.0)) ": " code { (warning.example) } } } }))
        }
        @if let Some(set) = &preview.suggested_holdings {
            (notice(Severity::Quiet, html! { p { "This record has holdings. To publish them, give the pipe " code { "holdings: " (set) } "." } }))
        }
        .side-by-side.traced {
            section {
                @if !given.is_empty() {
                    h2 { "PNX " small.muted { "Open a field to see each rule and step behind it." } }
                    .card.traces { @for name in &given { (field(name)) } }
                }
                @if !others.is_empty() {
                    h2 { "Empty and temporary fields" }
                    .card.traces { @for name in others { (field(name)) } }
                }
            }
            @if let Some(original) = &preview.original {
                section.original role="region" aria-label="Source record" tabindex="0" { h2 { "Source record" } (source_text(original)) }
            }
        }
        (super::holdings::holdings(&preview.holdings))
        (headings::of_record(&preview.headings))
        @if let Some(marc) = &preview.edited { h2 { "After edits and enrichment" } (source_text(marc)) }
    }
}

fn field<'a>(name: &str, values: impl Iterator<Item = &'a str>, trace: &[&TraceLine]) -> Markup {
    html! {
        details {
            summary { code { (name) } span.values { @for value in values { span { (pnx_value(value)) } } } }
            @if trace.is_empty() { p.rule { "Filled in by bibpipe itself." } }
            @for rule in trace.chunk_by(|a, b| a.is_of_same_rule(b)) {
                .rule {
                    @if !rule[0].text.is_empty() { code { (rule[0].text) } }
                    @for condition in &rule[0].conditions { code { (condition) } }
                    span { (rule[0].rule) }
                }
                dl {
                    @for line in rule {
                        @if let Some(field) = &line.source_field { dt { "field" } dd.values { bdi.fixed { (field) } } }
                        dt { (line.action) }
                        dd.values {
                            @if let Some(note) = line.note { em { (note) } }
                            @else if line.values.is_empty() { em { "nothing" } }
                            @else { @for value in &line.values { bdi { (value) } } }
                        }
                    }
                }
            }
        }
    }
}
