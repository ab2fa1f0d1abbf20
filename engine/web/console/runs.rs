//! One run: its stages as they go, its counts, and its report file by file.

use std::fs::File;

use anyhow::Result;
use maud::{Markup, html};

use super::{
    context::RequestContext,
    control,
    layout::{Page, Section},
    markup::*,
    reply::{Reply, not_found},
    stages::stages,
};
use crate::{
    catalog::{
        attention::open_alerts,
        failed::has_listed_failures,
        inspect::Input,
        report::{self, KeptFiles, Report},
        status::status,
    },
    model::{Counts, FieldChanges, Findings, RunId, RunStatus, RunType},
    run::{Progress, RunFolder, current_wait},
    site::Role,
};

const FILES_PER_PAGE: usize = 50;

fn report_of(context: &mut RequestContext) -> Result<Report> {
    report::report(context.run()?.id, context.store)
}

pub fn show(context: &mut RequestContext) -> Result<Reply> {
    let report = report_of(context)?;
    let Report { run, detail } = &report;
    if context.path_param::<RunId>("run")? != run.id {
        return Ok(control::to_run(run.id));
    }
    let can_be_dismissed = open_alerts(context.store)?.iter().any(|(open, _)| open.id == run.id);
    let has_failures = has_listed_failures(&report, context.store)?;
    let is_pausing = pauses_schedule(&report, context)?;
    let progress = Progress::read(context.site, run.id, context.store)
        .filter(|_| run.status == RunStatus::Running);
    let wait = current_wait(context.site, run.id, context.store)
        .filter(|_| run.status == RunStatus::Running);
    let (title, pipe) = (format!("Run {}", run.id), format!("/pipes/{}", run.pipe));
    let state = progress
        .map_or_else(|| run_state(run), |progress| format!("Running: {}", progress.activity));
    let about =
        html! { (run_kind(run)) " run of " (&*run.pipe) ", " (time(run.started, context.site)) };
    let is_kept = || RunFolder::of(context.site, run.id)?.has_harvested_files();
    // Files in a bucket would have to be fetched to see whether they can be inspected.
    let has_files = run.run_type.harvests()
        && is_kept().unwrap_or(false)
        && (context.site.has_bucket() || Input::run(context.site, run.id, context.store).is_ok());
    let actions = html! {
        @if has_files { a.button href={ "/runs/" (run.id) "/inspect" } { "Inspect the files" } }
        #controls .actions data-live {
            @if context.user.is(Role::Operator) {
                @if can_be_dismissed { (context.user.button("Dismiss", "", &format!("/runs/{}/dismiss", run.id), &[])) }
                (control::run_controls(run, context.user))
            }
        }
    };
    let mut trail = vec![("/", "Pipes")];
    if context.own_pipe(run.pipe.clone()).is_ok() {
        trail.push((&pipe, &run.pipe));
    }
    let has_counts = run.status == RunStatus::Completed || run.counts != Counts::default();
    let main = html! {
        (heading(&trail, html! { (title) " " span #status data-live data-announce=(state) { (run_badge(run)) } }, about, actions))
        #ending data-live { (ending(&report, is_pausing, context)) }
        #stages data-live {
            (stages(run, progress))
            @if let Some(wait) = wait { p role="status" { (capitalized(&wait)) } }
        }
        #report data-live {
            @if has_counts {
                (figures(run.counts))
            }
            @let lines = detail.lines();
            @if !lines.is_empty() { ul.lines { @for line in &lines { li { (capitalized(line)) } } } }
            (findings(&report, has_failures))
            (files(&report, context))
            (field_changes(&detail.fields, run.would_have.is_none() && run.still_to_store.is_none()))
            (super::audit::of_run(run.id, context)?)
        }
    };
    Ok(Page::new(title, Section::Pipes, main).live(run_severity(run) == Severity::Busy).into())
}

pub fn figures(counts: Counts) -> Markup {
    html! {
        dl.figures.nine {
            @for (name, count) in counts.named() {
                div.zero[count == 0].warning[name == "failed" && count > 0] { dt { (capitalized(if name == "swept" { "removed" } else { name })) } dd { (number(count)) } }
            }
        }
    }
}

pub fn field_changes(FieldChanges(fields): &FieldChanges, is_stored: bool) -> Markup {
    let values = |values: &[String]| html! { @if values.is_empty() { span.muted { "nothing" } } @else { bdi { (values.join("; ")) } } };
    let rows = html! {
        @for (name, field) in fields {
            tr {
                th scope="row" { code { (name) } }
                (count_cell("#Gained", field.gained)) (count_cell("#Lost", field.lost)) (count_cell("#Altered", field.altered))
                td.prose {
                    details {
                        summary { "Examples" }
                        @for example in &field.examples {
                            p.values { (record_link(&example.id)) br; (values(&example.before)) " → " (values(&example.after)) }
                        }
                    }
                }
            }
        }
    };
    html! {
        @if !fields.is_empty() {
            h2 { @if is_stored { "Fields of the updated records" } @else { "Fields that it would change" } }
            (table("Changed fields", &["Field", "#Gained", "#Lost", "#Altered", "Before and after"], rows))
        }
    }
}

fn pauses_schedule(Report { run, .. }: &Report, context: &mut RequestContext) -> Result<bool> {
    let may_pause = run.status == RunStatus::Suspended || run.status.is_held();
    Ok(may_pause
        && status(context.site, context.store)?.pipes.iter().any(|it| it.paused_by == Some(run.id)))
}

fn ending(report: &Report, is_pausing: bool, context: &RequestContext) -> Markup {
    let (run, note) = (&report.run, report.run.delivery_note());
    html! {
        @if let Some(cause) = &run.cause {
            (notice(run_severity(run), html! {
                p { strong { (sentence(cause)) } }
                @if let Some(note) = &note { p { (note) } }
                @if !run.next_steps.is_empty() { ul { @for line in &run.next_steps { li { (next_step(line, report)) } } } }
                @if context.user.is(Role::Operator) { (control::resume_options(report, context.user)) }
            }))
        } @else if let Some(note) = &note {
            (notice(run_severity(run), note))
        }
        @if is_pausing {
            (notice(Severity::Warning, "The schedule is paused. It waits until this run is resumed or terminated."))
        }
        @if let Some(warning) = &run.warning { (notice(Severity::Warning, html! { p { strong { (sentence(&warning.text)) } } })) }
        @if let Some(change) = run.large_change.as_ref().filter(|_| run.undone_by.is_none()) {
            (notice(Severity::Warning, html! {
                p { strong { (sentence(change)) } }
                @if run.run_type != RunType::NoHarvest { p { "If that was not meant, " b { "Undo" } " takes it back." } }
            }))
        }
        @if let Some(target) = run.undoes {
            (notice(Severity::Quiet, html! { "This run takes back " a href={ "/runs/" (target) } { "run " (target) } "." }))
        }
        @if let Some(undo) = run.undone_by {
            (notice(Severity::Quiet, html! { a href={ "/runs/" (undo) } { "Run " (undo) } " took this run back." }))
        }
        @if let Some(later) = run.replaced_by {
            (notice(Severity::Quiet, html! { a href={ "/runs/" (later) } { "Run " (later) } " replaced this run." }))
        }
    }
}

/// A run's advice ends in a command. Where the console can do the same, it says that instead.
fn next_step(advice: &str, Report { run, detail }: &Report) -> Markup {
    let Some((advice, command)) = advice.split_once(": bibpipe ") else { return with_code(advice) };
    let pipe = format!("/pipes/{}", run.pipe);
    let can_skip = detail.files.iter().any(control::can_be_skipped);
    let step = match Vec::from_iter(command.split(' '))[..] {
        ["failed", _] => return html! { a href={ (pipe) "/failed" } { (with_code(advice)) } },
        ["run", _] => html! { a href=(pipe) { "run the pipe again" } },
        ["run", _, "--type", "delete_and_reload"] => {
            html! { a href={ (pipe) "#maintenance" } { "reload the source" } }
        }
        ["resume", _] => html! { b { "Resume" } },
        ["resume", _, "--allow-deletions"] => html! { b { "Allow the deletions" } },
        ["resume", _, "--allow-changes"] => html! { b { "Allow the changes" } },
        ["resume", _, flag, ..] if can_skip && flag.starts_with("--skip-file") => {
            html! { b { "Skip" } }
        }
        _ => html! { code { "bibpipe " (command) } },
    };
    html! { (with_code(advice)) ": " (step) }
}

pub fn findings(Report { run, detail }: &Report, has_listed_failures: bool) -> Markup {
    let kinds: [(Severity, &str, Findings); 4] = [
        (Severity::Warning, "Large change", detail.harmed.clone()),
        (Severity::Bad, "Failed", detail.total(|file| &file.failed)),
        (Severity::Quiet, "Skipped", detail.total(|file| &file.skipped)),
        (Severity::Warning, "Warning", detail.all_warnings()),
    ];
    let rows = html! {
        @for (severity, label, findings) in &kinds {
            @for finding in &findings.0 {
                tr {
                    td { (badge(*severity, label)) }
                    th.prose scope="row" { (sentence(&finding.kind)) }
                    td.count data-label="Times" { (number(finding.count)) }
                    td.prose.muted { (finding.examples_text()) }
                }
            }
        }
    };
    html! {
        @if kinds.iter().any(|(.., findings)| !findings.0.is_empty()) {
            .subheading {
                h2 { "Findings" }
                @if has_listed_failures { a href={ "/pipes/" (run.pipe) "/failed" } { "See the failed records" } }
            }
            (table("Findings", &["Kind", "What", "#Times", "Examples"], rows))
        }
    }
}

fn files(Report { run, detail }: &Report, context: &RequestContext) -> Markup {
    let (page, mut kept) = (context.page_number(), KeptFiles::of(context.site));
    let headings = [
        "File",
        "#Read",
        "#Added",
        "#Updated",
        "#Unchanged",
        "#Deleted",
        "#Suppressed",
        "#Skipped",
        "#Failed",
    ];
    let rows = html! {
        @for (at, file) in detail.files.iter().enumerate().skip((page - 1) * FILES_PER_PAGE).take(FILES_PER_PAGE) {
            tr {
                th.prose scope="row" {
                    @if kept.place(file).is_some() {
                        a href={ "/runs/" (run.id) "/files/" (at) } { (file.name) }
                    } @else { (file.name) }
                    @if let Some(damage) = &file.damage { p.cause { (if file.unsupported { "Unsupported: " } else { "Damaged: " }) (damage) } }
                }
                @for (label, (_, count)) in headings[1..].iter().zip(file.counts.named()) { (count_cell(label, count)) }
            }
        }
    };
    html! {
        @if !detail.files.is_empty() {
            .subheading { h2 { "Files" } a href={ "/runs/" (run.id) "/report.csv" } { "Download the report as CSV" } }
            (table("Files", &headings, rows))
            (numbered_pager(page, detail.files.len().div_ceil(FILES_PER_PAGE), |page| format!("/runs/{}?page={page}", run.id)))
        }
    }
}

pub fn report_csv(context: &mut RequestContext) -> Result<Reply> {
    let report = report_of(context)?;
    Ok(Reply::Download {
        name: format!("run-{}.csv", report.run.id),
        body: report.to_csv()?.into(),
    })
}

/// The URL has the file's index in the report, so user input never becomes a path.
pub fn harvested_file(context: &mut RequestContext) -> Result<Reply> {
    let report = report_of(context)?;
    let file = report
        .detail
        .files
        .get(context.path_param::<usize>("file")?)
        .ok_or_else(|| not_found("there is no such file"))?;
    // A run also loads the deliveries that its source's other pipes left waiting.
    let harvest = context.store.run(file.harvested_by)?;
    let is_own =
        harvest.map_or(context.access.is_whole_site(), |run| context.access.owns_run(&run));
    let path = if is_own { KeptFiles::of(context.site).fetch(file)? } else { None };
    let path = path.ok_or_else(|| not_found("the file is no longer kept"))?;
    Ok(Reply::file(file.name.clone(), File::open(path)?))
}
