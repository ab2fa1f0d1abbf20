//! The list of pipes, and one pipe with its history.

use anyhow::Result;
use maud::{Markup, html};

use super::{
    attention::{self, is_busy, state},
    chart,
    context::{CurrentUser, RequestContext},
    control,
    layout::{Page, Section},
    markup::*,
    reply::{Reply, not_found},
};
use crate::{
    catalog::status::{PipeStatus, SourceStatus},
    model::{AttentionKind, Run, RunType},
    service::next_scheduled_run,
    site::{Role, Site},
};

const RUNS_PER_PAGE: usize = 10;

fn source_of<'a>(pipe: &PipeStatus, sources: &'a [SourceStatus]) -> Option<&'a SourceStatus> {
    sources.iter().find(|source| pipe.source.as_ref() == Some(&source.source))
}

fn next_run(pipe: &PipeStatus, context: &mut RequestContext) -> Result<Markup> {
    let settings = pipe.settings.as_ref().filter(|_| pipe.mistakes.is_empty());
    let next = (pipe.pipe.parse().ok().zip(settings))
        .map(|(name, settings)| next_scheduled_run(context.site, &name, settings, context.store));
    Ok(html! {
        @match (next.transpose()?.flatten(), pipe.paused_by) {
            (Some(_), Some(run)) => a href={ "/runs/" (run) } { "Waits for run " (run) },
            (Some(next), None) => (time(next, context.site)),
            _ if pipe.enabled || !pipe.mistakes.is_empty() => span.muted { "Not scheduled" },
            _ => span.muted { "Disabled" },
        }
    })
}

/// A `delete_source` pipe is started only from its own page, which asks for confirmation.
fn can_start(pipe: &PipeStatus, user: &CurrentUser) -> bool {
    user.is(Role::Operator)
        && pipe.mistakes.is_empty()
        && !is_busy(pipe)
        && pipe.run_type != RunType::DeleteSource
}

pub fn list(context: &mut RequestContext) -> Result<Reply> {
    let (user, mut status) = (context.user, context.access.status(context.site, context.store)?);
    status.pipes.sort_by_cached_key(|pipe| state(pipe).0);
    let mut rows = Vec::new();
    for pipe in &status.pipes {
        let runs = pipe
            .pipe
            .parse()
            .ok()
            .map(|name| context.access.runs(&name, chart::RUNS as u32, context.store));
        rows.push(row(
            pipe,
            &runs.transpose()?.unwrap_or_default(),
            &next_run(pipe, context)?,
            context,
        ));
    }
    let need_attention = status.pipes.iter().filter(|pipe| !pipe.attention.is_empty()).count();
    let busy = status.pipes.iter().filter(|pipe| is_busy(pipe)).count();
    let (live, failed) = status
        .sources
        .iter()
        .fold((0, 0), |sum, source| (sum.0 + source.live, sum.1 + source.failed));
    let define = html! { @if user.is(Role::Administrator) { a.button.primary href="/define" { "Define a pipe" } } };
    let main = html! {
        (heading(&[], "Pipes", "Each pipe brings one source's records into the catalog. Those that need attention come first.", define))
        #pipes data-live {
            (invalid_settings_notice(context))
            @if let Some(any) = status.pipes.first() { (attention::notices(any, AttentionKind::concerns_the_site)) }
            @if rows.is_empty() {
                (empty("No pipes yet", "A pipe says where a source's records are, and which rules map them. An administrator defines one here, or as a file in the site's pipes folder."))
            } @else {
                dl.figures {
                    div.bad[need_attention > 0] { dt { "Need attention" } dd { (need_attention) } }
                    div { dt { "Running or queued" } dd { (busy) } }
                    div { dt { "Live records" } dd { (number(live)) } }
                    div.warning[failed > 0] { dt { "Failed records" } dd { (number(failed)) } }
                }
                ul.card.pipes aria-label="Pipes" { @for row in rows { (row) } }
            }
        }
    };
    Ok(Page::new("Pipes", Section::Pipes, main).live(busy > 0).into())
}

/// The service goes on with its last good settings, so a changed user or role would go unnoticed.
fn invalid_settings_notice(context: &RequestContext) -> Markup {
    html! {
        @if context.user.is(Role::Administrator) && let Err(error) = Site::open(&context.site.root) {
            (notice(Severity::Bad, html! {
                p { strong { "The site's settings have an error, so the last valid ones are still in use." } }
                @for line in error.to_string().lines() { p { (sentence(line)) } }
            }))
        }
    }
}

fn row(pipe: &PipeStatus, runs: &[Run], next_run: &Markup, context: &RequestContext) -> Markup {
    let user = context.user;
    let address =
        format!("/pipes/{}", percent_encoding::utf8_percent_encode(&pipe.pipe, NOT_IN_A_NAME));
    html! {
        li {
            .name {
                h2 { a href=(address) { (pipe.pipe) } }
                p.muted { (pipe.description.as_ref().or(pipe.harvest.as_ref()).map_or("", String::as_str)) }
            }
            .state {
                (attention::badges(pipe))
                @if let Some(progress) = pipe.progress { (super::stages::progress_bar(progress)) }
            }
            dl.when {
                dt { "Last" }
                dd { @match &pipe.last_run {
                    Some(run) => a href={ "/runs/" (run.id) } { (time(run.started, context.site)) },
                    None => span.muted { "None" },
                } }
                dt { "Next" } dd { (next_run) }
            }
            (chart::history(runs))
            .start {
                @if can_start(pipe, user) {
                    form method="post" action={ (address) "/run" } {
                        (user.token())
                        button aria-label={ "Run " (pipe.pipe) } { "Run" }
                    }
                }
            }
            (attention::lines(pipe))
        }
    }
}

/// A file in `pipes` can be called anything.
const NOT_IN_A_NAME: &percent_encoding::AsciiSet = &percent_encoding::NON_ALPHANUMERIC.remove(b'_');

pub fn one(context: &mut RequestContext) -> Result<Reply> {
    if let Some(page) = super::define::misnamed::page(context) {
        return Ok(page.into());
    }
    let (name, user, page) = (context.pipe()?, context.user, context.page_number());
    let status = context.access.status(context.site, context.store)?;
    let pipe = status
        .pipes
        .iter()
        .find(|pipe| pipe.pipe == *name)
        .ok_or_else(|| not_found("there is no such pipe"))?;
    let runs = context.access.runs(
        &name,
        (page * RUNS_PER_PAGE + 1).max(chart::RUNS) as u32,
        context.store,
    )?;
    let source = source_of(pipe, &status.sources);
    let link = |page: usize| format!("/pipes/{name}?page={page}");
    let actions = html! {
        @if user.is(Role::Administrator) {
            a.button href={ "/pipes/" (name) "/edit" } { "Edit" }
            a.button href={ "/pipes/" (name) "/delete" } { "Delete…" }
        }
        #start data-live {
            @if can_start(pipe, user) { (user.button("Run now", "primary", &format!("/pipes/{name}/run"), &[])) }
        }
    };
    let main = html! {
        (heading(&[("/", "Pipes")], &pipe.pipe, pipe.description.as_deref().unwrap_or_default(), actions))
        #pipe data-live data-announce=(state(pipe).1) {
            (attention::notices(pipe, |_| true))
            dl.card.facts {
                div { dt { "State" } dd { (attention::badges(pipe)) } }
                div { dt { "Next run" } dd { (next_run(pipe, context)?) } }
                (facts(pipe, source, context))
            }
            .subheading { h2 { "History" } @if !runs.is_empty() { (chart::history(&runs)) } }
            @if runs.is_empty() {
                (empty("No runs yet", "Each run is listed here with its counts, its report and its harvested files."))
            } @else {
                (history_table(runs.chunks(RUNS_PER_PAGE).nth(page - 1).unwrap_or_default(), context))
                (pager((page > 1).then(|| link(page - 1)), "", (runs.len() > page * RUNS_PER_PAGE).then(|| link(page + 1))))
            }
        }
        @if user.is(Role::Operator) && let Ok(pipe) = context.site.pipe(&name) { (control::maintenance(&pipe, context)) }
    };
    Ok(Page::new(&pipe.pipe, Section::Pipes, main).live(is_busy(pipe)).into())
}

fn facts(pipe: &PipeStatus, source: Option<&SourceStatus>, context: &RequestContext) -> Markup {
    let settings = pipe.settings.as_ref();
    let schedule = settings.and_then(|it| Some(it.schedule.as_ref()?.to_string()));
    let rules = settings.and_then(|it| it.normalization.as_deref().cloned());
    html! {
        div { dt { "Last success" } dd { @match pipe.last_success { Some(at) => (time(at, context.site)), None => span.muted { "None" } } } }
        @for (label, text) in [("Schedule", &schedule), ("Owner", &pipe.owner), ("Harvest", &pipe.harvest), ("Harvested up to", &pipe.harvest_position), ("Rules", &rules)] {
            @if let Some(text) = text { div { dt { (label) } dd { (text) } } }
        }
        @if let Some(source) = source {
            div {
                dt { "Source " (source.source) }
                dd {
                    @let live = counted(source.live, "live record");
                    @if context.access.owns_source(&source.source) { a href={ "/sources/" (source.source) } { (live) } } @else { (live) }
                }
            }
            div {
                dt { "Failures" }
                dd { @if pipe.failed == 0 { span.muted { "None" } } @else { a href={ "/pipes/" (pipe.pipe) "/failed" } { (counted(pipe.failed, "failed record")) } } }
            }
            @if source.awaiting_ingest.files > 0 {
                div { dt { "Awaiting ingest" } dd { (counted(source.awaiting_ingest.files, "file")) } }
            }
        }
    }
}

fn history_table(runs: &[Run], context: &RequestContext) -> Markup {
    let headings = [
        "Run", "Status", "Type", "Started", "#Time", "#Read", "#Added", "#Updated", "#Deleted",
        "#Failed",
    ];
    let rows = html! {
        @for run in runs {
            @let own = run.counts;
            @let counts = [own.read, own.added, own.updated, own.deleted + own.removed, own.failed];
            tr {
                th scope="row" { a href={ "/runs/" (run.id) } { "Run " (run.id) } }
                td { (run_badge(run)) }
                td { (run_kind(run)) }
                td { (time(run.started, context.site)) }
                td.count { (duration(run.seconds())) }
                @for (label, count) in headings[headings.len() - counts.len()..].iter().zip(counts) { (count_cell(label, count)) }
            }
        }
    };
    table("History", &headings, rows)
}
