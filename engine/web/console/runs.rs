//! One run: its stages as they go, its counts, and its report file by file.

use std::fs::File;

use anyhow::Result;
use maud::{Markup, html};
use strum::VariantArray;

use super::{
    context::RequestContext,
    control,
    layout::{Page, Section},
    markup::*,
    reply::{Reply, not_found},
};
use crate::{
    catalog::report::{self, Report},
    model::{Counts, FieldChanges, Findings, Run, RunStatus, RunType, Stage},
    run::{Activity, Progress, current_wait},
    site::Role,
};

const FILES_PER_PAGE: usize = 50;

fn report_of(context: &mut RequestContext) -> Result<Report> {
    report::report(context.run()?.id, context.store)
}

pub fn show(context: &mut RequestContext) -> Result<Reply> {
    let report = report_of(context)?;
    let Report { run, detail } = &report;
    let progress = Progress::read(&context.site.run_folder(run.id))
        .filter(|_| run.status == RunStatus::Running);
    let wait =
        current_wait(&context.site.run_folder(run.id)).filter(|_| run.status == RunStatus::Running);
    let (title, pipe) = (format!("Run {}", run.id), format!("/pipes/{}", run.pipe));
    let state = progress
        .map_or_else(|| run_state(run), |progress| format!("Running: {}", progress.activity));
    let about =
        html! { (run_kind(run)) " run of " (&*run.pipe) ", " (time(run.started, context.site)) };
    let actions = html! {
        #controls .actions data-live { @if context.user.is(Role::Operator) { (control::run_controls(run, context.user)) } }
    };
    let mut trail = vec![("/", "Pipes")];
    if context.own_pipe(run.pipe.clone()).is_ok() {
        trail.push((&pipe, &run.pipe));
    }
    let has_counts = run.status == RunStatus::Completed || run.counts != Counts::default();
    let main = html! {
        (heading(&trail, html! { (title) " " span #status data-live data-announce=(state) { (run_badge(run)) } }, about, actions))
        #ending data-live { (ending(&report, context)) }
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
            (findings(&report))
            (files(&report, context))
            (field_changes(&detail.fields))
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

pub fn field_changes(FieldChanges(fields): &FieldChanges) -> Markup {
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
            h2 { "Fields of the updated records" }
            (table("Changed fields", &["Field", "#Gained", "#Lost", "#Altered", "Before and after"], rows))
        }
    }
}

fn ending(report: &Report, context: &RequestContext) -> Markup {
    let run = &report.run;
    let is_refused =
        is_refused(run) || report.detail.files.iter().any(|file| file.damage.is_some());
    html! {
        @if let Some(cause) = &run.cause {
            (notice(run_severity(run), html! {
                p { strong { (sentence(cause)) } }
                @if is_refused { p { "The delivery was refused, so the catalog is as it was. The counts are what it would have done." } }
                @if !run.next_steps.is_empty() { ul { @for line in &run.next_steps { li { (next_step(line, report)) } } } }
                @if context.user.is(Role::Operator) { (control::resume_options(report, context.user)) }
            }))
        }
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

pub fn progress_bar(progress: Progress) -> Markup {
    let known = (progress.total > 0).then_some(progress);
    html! { progress aria-label=(humanize(progress.activity)) value=[known.map(|it| it.done)] max=[known.map(|it| it.total)] {} }
}

fn stages(run: &Run, progress: Option<Progress>) -> Markup {
    let stage_of = |progress: &Progress| match progress.activity {
        Activity::Harvesting => Stage::Harvest,
        Activity::Preparing | Activity::Storing | Activity::Removing => Stage::Persistence,
        Activity::Dedup => Stage::Dedup,
        Activity::Frbr => Stage::Frbr,
    };
    let amount = |progress: Progress, count: u64| match progress.activity {
        Activity::Harvesting => indicatif::DecimalBytes(count).to_string(),
        _ => number(count),
    };
    html! {
        ol.stages aria-label="Stages" {
            @for stage in Stage::VARIANTS {
                @let current = progress.filter(|progress| stage_of(progress) == *stage);
                @let timed = run.stages.iter().find(|time| time.name == *stage);
                @let is_done = run.stages_done.contains(stage) || timed.is_some() && run.status == RunStatus::Completed;
                @let is_not_needed = *stage == Stage::Harvest && !run.run_type.harvests();
                @let severity = if current.is_some() { Severity::Busy } else if is_not_needed { Severity::Quiet } else if is_done { Severity::Good } else if timed.is_some() { run_severity(run) } else { Severity::Quiet };
                li.(severity) aria-current=[current.map(|_| "step")] {
                    strong { (humanize(stage)) }
                    @if let Some(progress) = current {
                        span {
                            (humanize(progress.activity))
                            @if progress.done > 0 { ": " (amount(progress, progress.done)) }
                            @if progress.done > 0 && progress.total > 0 { " of " (amount(progress, progress.total)) }
                        }
                        (progress_bar(progress))
                    } @else if is_not_needed {
                        span { "Not needed" }
                    } @else if let Some(time) = timed {
                        span { (if is_done { "Done in " } else { "Stopped after " }) (duration(time.seconds)) }
                    } @else {
                        span { (if is_done { "Done" } else if run_severity(run) == Severity::Busy { "Waiting" } else { "Not run" }) }
                    }
                }
            }
        }
    }
}

pub fn findings(Report { run, detail }: &Report) -> Markup {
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
                @if run.counts.failed > 0 { a href={ "/pipes/" (run.pipe) "/failed" } { "See the failed records" } }
            }
            (table("Findings", &["Kind", "What", "#Times", "Examples"], rows))
        }
    }
}

fn files(Report { run, detail }: &Report, context: &RequestContext) -> Markup {
    let page = context.page_number();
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
                    @if report::kept_file(context.site, file).is_some() {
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
    let path = report::kept_file(context.site, file)
        .filter(|_| is_own)
        .ok_or_else(|| not_found("the file is no longer kept"))?;
    Ok(Reply::file(file.name.clone(), File::open(path)?))
}
