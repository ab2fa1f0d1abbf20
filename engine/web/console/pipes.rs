//! The list of pipes, and one pipe with its history.

use anyhow::Result;
use maud::{Markup, html};

use super::{
    chart, control,
    layout::{Page, Section},
    markup::*,
    reply::{Reply, not_found},
    visit::{Visit, Visitor},
};
use crate::{
    catalog::{
        report::history,
        status::{self, PipeStatus, SourceStatus},
    },
    model::{Counts, Run, RunType},
    service::next_turn,
    site::{Role, Site},
};

const RUNS_A_PAGE: usize = 10;

/// A pipe's state in a word or two. Open failures count even after a later run went well.
fn state(pipe: &PipeStatus, sources: &[SourceStatus]) -> (Tone, String) {
    let failed = source_of(pipe, sources).map_or(0, |source| source.failed);
    match &pipe.last_run {
        _ if !pipe.mistakes.is_empty() => (Tone::Bad, "Mistake in its YAML".into()),
        None => (Tone::Quiet, "Never run".into()),
        Some(run) if run_tone(run) == Tone::Good && failed > 0 => {
            (Tone::Warning, counted(failed, "failed record"))
        }
        Some(run) => (run_tone(run), run_state(run)),
    }
}

fn source_of<'a>(pipe: &PipeStatus, sources: &'a [SourceStatus]) -> Option<&'a SourceStatus> {
    sources.iter().find(|source| pipe.source.as_ref() == Some(&source.source))
}

fn next_run(pipe: &PipeStatus, visit: &mut Visit) -> Result<Markup> {
    let settings = visit.site.pipe_settings(&pipe.pipe).ok().filter(|_| pipe.mistakes.is_empty());
    let next =
        settings.map(|(name, settings)| next_turn(visit.site, &name, &settings, visit.store));
    Ok(html! {
        @match next.transpose()?.flatten() {
            Some(next) => (time(next, visit.site)),
            None if pipe.enabled || !pipe.mistakes.is_empty() => span.muted { "Not scheduled" },
            None => span.muted { "Disabled" },
        }
    })
}

/// Such a pipe is started from its own page, where it asks first.
fn can_start(pipe: &PipeStatus, visitor: &Visitor) -> bool {
    let is_busy = pipe.last_run.as_ref().is_some_and(|run| run_tone(run) == Tone::Busy);
    visitor.is(Role::Operator)
        && pipe.mistakes.is_empty()
        && !is_busy
        && pipe.run_type != RunType::DeleteSource
}

pub fn list(visit: &mut Visit) -> Result<Reply> {
    let (visitor, mut status) = (visit.visitor, status::status(visit.site, visit.store)?);
    status.pipes.retain(|pipe| visitor.owns(pipe.owner.as_deref()));
    let tone = |pipe: &PipeStatus| state(pipe, &status.sources).0;
    status.pipes.sort_by_key(tone);
    let mut rows = Vec::new();
    for pipe in &status.pipes {
        let runs = pipe
            .pipe
            .parse()
            .ok()
            .map(|name| history(Some(&name), chart::RUNS as u32, visit.store));
        rows.push(row(
            pipe,
            &runs.transpose()?.unwrap_or_default(),
            &next_run(pipe, visit)?,
            &status.sources,
            visit,
        ));
    }
    let troubled = status.pipes.iter().filter(|pipe| tone(pipe) <= Tone::Warning).count();
    let busy = status.pipes.iter().filter(|pipe| tone(pipe) == Tone::Busy).count();
    let own = status.sources.iter().filter(|source| {
        visitor.owner.is_none()
            || status.pipes.iter().any(|pipe| pipe.source.as_ref() == Some(&source.source))
    });
    let (live, failed) =
        own.fold((0, 0), |sum, source| (sum.0 + source.live, sum.1 + source.failed));
    let define = html! { @if visitor.is(Role::Administrator) { a.button.primary href="/define" { "Define a pipe" } } };
    let main = html! {
        (heading(&[], "Pipes", "Each pipe brings one source's records into the catalog. Those in trouble come first.", define))
        #pipes data-live {
            (unread_settings(visit))
            @if rows.is_empty() {
                (empty("No pipes yet", "A pipe says where a source's records are, and which rules map them. An administrator defines one here, or as a file in the site's pipes folder."))
            } @else {
                dl.figures {
                    div.bad[troubled > 0] { dt { "Need attention" } dd { (troubled) } }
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
fn unread_settings(visit: &Visit) -> Markup {
    html! {
        @if visit.visitor.is(Role::Administrator) && let Err(error) = Site::open(&visit.site.root) {
            (notice(Tone::Bad, html! {
                p { strong { "The site's settings have a mistake, so the last good ones still hold." } }
                @for line in error.to_string().lines() { p { (sentence(line)) } }
            }))
        }
    }
}

fn row(
    pipe: &PipeStatus,
    runs: &[Run],
    next_run: &Markup,
    sources: &[SourceStatus],
    visit: &Visit,
) -> Markup {
    let visitor = visit.visitor;
    let (tone, state) = state(pipe, sources);
    let address =
        format!("/pipes/{}", percent_encoding::utf8_percent_encode(&pipe.pipe, NOT_IN_A_NAME));
    let cause = pipe.mistakes.first().or(pipe.last_run.as_ref().and_then(|run| run.cause.as_ref()));
    html! {
        li {
            .name {
                h2 { a href=(address) { (pipe.pipe) } }
                p.muted { (pipe.description.as_ref().or(pipe.harvest.as_ref()).map_or("", String::as_str)) }
            }
            .state {
                (badge(tone, state))
                @if let Some(progress) = pipe.progress { (super::runs::progress_bar(progress)) }
            }
            dl.when {
                dt { "Last" }
                dd { @match &pipe.last_run {
                    Some(run) => a href={ "/runs/" (run.id) } { (time(run.started, visit.site)) },
                    None => span.muted { "None" },
                } }
                dt { "Next" } dd { (next_run) }
            }
            (chart::history(runs))
            .start {
                @if can_start(pipe, visitor) {
                    form method="post" action={ (address) "/run" } {
                        (visitor.token())
                        button aria-label={ "Run " (pipe.pipe) } { "Run" }
                    }
                }
            }
            @if let Some(cause) = cause { p.cause.(tone) { (sentence(cause)) } }
        }
    }
}

/// A file in `pipes` can be called anything.
const NOT_IN_A_NAME: &percent_encoding::AsciiSet = &percent_encoding::NON_ALPHANUMERIC.remove(b'_');

pub fn one(visit: &mut Visit) -> Result<Reply> {
    let (name, visitor, page) = (visit.pipe()?, visit.visitor, visit.page_number());
    let status = status::status(visit.site, visit.store)?;
    let pipe = status
        .pipes
        .iter()
        .find(|pipe| pipe.pipe == *name)
        .ok_or_else(|| not_found("there is no such pipe"))?;
    let runs = history(Some(&name), (page * RUNS_A_PAGE + 1).max(chart::RUNS) as u32, visit.store)?;
    let (tone, state) = state(pipe, &status.sources);
    let source = source_of(pipe, &status.sources);
    let link = |page: usize| format!("/pipes/{name}?page={page}");
    let actions = html! {
        @if visitor.is(Role::Administrator) {
            a.button href={ "/pipes/" (name) "/edit" } { "Edit" }
            a.button href={ "/pipes/" (name) "/delete" } { "Delete…" }
        }
        #start data-live {
            @if can_start(pipe, visitor) { (visitor.button("Run now", "primary", &format!("/pipes/{name}/run"), &[])) }
        }
    };
    let main = html! {
        (heading(&[("/", "Pipes")], &pipe.pipe, pipe.description.as_deref().unwrap_or_default(), actions))
        #pipe data-live data-announce=(state) {
            @if !pipe.mistakes.is_empty() {
                (notice(Tone::Bad, html! { @for mistake in &pipe.mistakes { p { (sentence(mistake)) } } }))
            } @else if let Some(Run { id, cause: Some(cause), .. }) = &pipe.last_run {
                (notice(tone, html! { p { (sentence(cause)) } p { a href={ "/runs/" (id) } { "See run " (id) " for the way out" } } }))
            }
            dl.card.facts {
                div { dt { "State" } dd { (badge(tone, &state)) } }
                div { dt { "Next run" } dd { (next_run(pipe, visit)?) } }
                (facts(pipe, source, visit))
            }
            .subheading { h2 { "History" } @if !runs.is_empty() { (chart::history(&runs)) } }
            @if runs.is_empty() {
                (empty("No runs yet", "Each run is listed here with its counts, its report and its harvested files."))
            } @else {
                (history_table(runs.chunks(RUNS_A_PAGE).nth(page - 1).unwrap_or_default(), visit))
                (pager((page > 1).then(|| link(page - 1)), "", (runs.len() > page * RUNS_A_PAGE).then(|| link(page + 1))))
            }
        }
        @if visitor.is(Role::Operator) && let Ok(pipe) = visit.site.pipe(&name) { (control::maintenance(&pipe, visit)) }
    };
    Ok(Page::new(&pipe.pipe, Section::Pipes, main).live(tone == Tone::Busy).into())
}

fn facts(pipe: &PipeStatus, source: Option<&SourceStatus>, visit: &Visit) -> Markup {
    let settings = visit.site.pipe_settings(&pipe.pipe).ok().map(|(_, settings)| settings);
    let schedule = settings.as_ref().and_then(|it| Some(it.schedule.as_ref()?.to_string()));
    let rules = settings.and_then(|it| Some(it.normalization?.value));
    let refused =
        pipe.last_run.as_ref().filter(|run| is_refused(run)).map_or(0, |run| run.counts.failed);
    html! {
        div { dt { "Last success" } dd { @match pipe.last_success { Some(at) => (time(at, visit.site)), None => span.muted { "None" } } } }
        @for (label, text) in [("Schedule", &schedule), ("Owner", &pipe.owner), ("Harvest", &pipe.harvest), ("Harvested up to", &pipe.harvest_position), ("Rules", &rules)] {
            @if let Some(text) = text { div { dt { (label) } dd { (text) } } }
        }
        @if let Some(source) = source {
            div {
                dt { "Source " (source.source) }
                dd {
                    @let live = counted(source.live, "live record");
                    @if visit.owns_source(&source.source) { a href={ "/sources/" (source.source) } { (live) } } @else { (live) }
                }
            }
            div { dt { "Failures" } dd { a href={ "/pipes/" (pipe.pipe) "/failed" } { (counted(source.failed + refused, "failed record")) } } }
            @if source.awaiting_ingest.files > 0 {
                div { dt { "Awaiting ingest" } dd { (counted(source.awaiting_ingest.files, "file")) } }
            }
        }
    }
}

fn history_table(runs: &[Run], visit: &Visit) -> Markup {
    let headings = [
        "Run", "Status", "Type", "Started", "#Time", "#Read", "#Added", "#Updated", "#Deleted",
        "#Failed",
    ];
    let rows = html! {
        @for run in runs {
            @let stored = if is_refused(run) { Counts::default() } else { run.counts };
            @let counts = [run.counts.read, stored.added, stored.updated, stored.deleted + stored.swept, run.counts.failed];
            tr {
                th scope="row" { a href={ "/runs/" (run.id) } { "Run " (run.id) } }
                td { (run_badge(run)) }
                td { (run_kind(run)) }
                td { (time(run.started, visit.site)) }
                td.count { (duration(run.seconds())) }
                @for (label, count) in headings[headings.len() - counts.len()..].iter().zip(counts) { (count_cell(label, count)) }
            }
        }
    };
    table("History", &headings, rows)
}
