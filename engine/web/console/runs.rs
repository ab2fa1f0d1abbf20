//! One run: its stages as they go, its counts, and its report file by file.

use std::fs::File;

use anyhow::Result;
use maud::{Markup, html};
use strum::VariantArray;

use super::{
    control,
    layout::{Page, Section},
    markup::*,
    reply::{Reply, not_found},
    visit::Visit,
};
use crate::{
    catalog::report::{self, Report},
    model::{Counts, Findings, Run, RunStatus, Stage},
    run::{Activity, Progress},
    site::Role,
};

const FILES_A_PAGE: usize = 50;

fn report_of(visit: &mut Visit) -> Result<Report> {
    report::report(visit.run()?.id, visit.store)
}

pub fn show(visit: &mut Visit) -> Result<Reply> {
    let report = report_of(visit)?;
    let Report { run, detail } = &report;
    let progress =
        Progress::read(&visit.site.run_folder(run.id)).filter(|_| run.status == RunStatus::Running);
    let (title, pipe) = (format!("Run {}", run.id), format!("/pipes/{}", run.pipe));
    let state = progress
        .map_or_else(|| run_state(run), |progress| format!("Running: {}", progress.activity));
    let about =
        html! { (run_kind(run)) " run of " (&*run.pipe) ", " (time(run.started, visit.site)) };
    let actions = html! {
        #controls .actions data-live { @if visit.visitor.is(Role::Operator) { (control::run_controls(run, visit.visitor)) } }
    };
    let mut trail = vec![("/", "Pipes")];
    if visit.own_pipe(run.pipe.clone()).is_ok() {
        trail.push((&pipe, &run.pipe));
    }
    let has_counts = run.status == RunStatus::Completed || run.counts != Counts::default();
    let main = html! {
        (heading(&trail, html! { (title) " " span #status data-live data-announce=(state) { (run_badge(run)) } }, about, actions))
        #ending data-live { (ending(&report, visit)) }
        #stages data-live { (stages(run, progress)) }
        #report data-live {
            @if has_counts {
                dl.figures.nine {
                    @for (name, count) in run.counts.named() {
                        div.zero[count == 0].warning[name == "failed" && count > 0] { dt { (capitalized(name)) } dd { (number(count)) } }
                    }
                }
            }
            @if !detail.grouping.is_empty() { ul.lines { @for line in &detail.grouping { li { (capitalized(line)) } } } }
            (findings(&report))
            (files(&report, visit))
        }
    };
    Ok(Page::new(title, Section::Pipes, main).live(run_tone(run) == Tone::Busy).into())
}

fn ending(report: &Report, visit: &Visit) -> Markup {
    let run = &report.run;
    let is_refused =
        is_refused(run) || report.detail.files.iter().any(|file| file.damage.is_some());
    html! {
        @if let Some(cause) = &run.cause {
            (notice(run_tone(run), html! {
                p { strong { (sentence(cause)) } }
                @if is_refused { p { "The delivery was refused, so the catalog is as it was. The counts are what it would have done." } }
                @if !run.way_out.is_empty() { ul { @for line in &run.way_out { li { (way_out(line, report)) } } } }
                @if visit.visitor.is(Role::Operator) { (control::ways_out(report, visit.visitor)) }
            }))
        }
        @if let Some(later) = run.replaced_by {
            (notice(Tone::Quiet, html! { a href={ "/runs/" (later) } { "Run " (later) } " has taken its place." }))
        }
    }
}

/// A run's advice ends in a command. Where the console can do the same, it says that instead.
fn way_out(advice: &str, Report { run, detail }: &Report) -> Markup {
    let Some((advice, command)) = advice.split_once(": bibpipe ") else { return with_code(advice) };
    let pipe = format!("/pipes/{}", run.pipe);
    let can_skip = detail.files.iter().any(control::is_useless);
    let step = match Vec::from_iter(command.split(' '))[..] {
        ["failed", _] => return html! { a href={ (pipe) "/failed" } { (with_code(advice)) } },
        ["run", _] => html! { a href=(pipe) { "run the pipe again" } },
        ["run", _, "--type", "delete_and_reload"] => {
            html! { a href={ (pipe) "#maintenance" } { "reload the source" } }
        }
        ["resume", _] => html! { b { "Resume" } },
        ["resume", _, "--allow-deletions"] => html! { b { "Allow the deletions" } },
        ["resume", _, flag, ..] if can_skip && flag.starts_with("--skip-file") => {
            html! { b { "Skip" } }
        }
        _ => html! { code { "bibpipe " (command) } },
    };
    html! { (with_code(advice)) ": " (step) }
}

pub fn progress_bar(progress: Progress) -> Markup {
    let known = (progress.total > 0).then_some(progress);
    html! { progress aria-label=(in_words(progress.activity)) value=[known.map(|it| it.done)] max=[known.map(|it| it.total)] {} }
}

fn stages(run: &Run, progress: Option<Progress>) -> Markup {
    let stage_of = |progress: &Progress| match progress.activity {
        Activity::Harvesting => Stage::Harvest,
        Activity::Preparing | Activity::Storing | Activity::Sweeping => Stage::Persistence,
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
                @let is_needless = *stage == Stage::Harvest && !run.run_type.harvests();
                @let tone = if current.is_some() { Tone::Busy } else if is_needless { Tone::Quiet } else if is_done { Tone::Good } else if timed.is_some() { run_tone(run) } else { Tone::Quiet };
                li.(tone) aria-current=[current.map(|_| "step")] {
                    strong { (in_words(stage)) }
                    @if let Some(progress) = current {
                        span {
                            (in_words(progress.activity))
                            @if progress.done > 0 { ": " (amount(progress, progress.done)) }
                            @if progress.done > 0 && progress.total > 0 { " of " (amount(progress, progress.total)) }
                        }
                        (progress_bar(progress))
                    } @else if is_needless {
                        span { "Not needed" }
                    } @else if let Some(time) = timed {
                        span { (if is_done { "Done in " } else { "Stopped after " }) (duration(time.seconds)) }
                    } @else {
                        span { (if is_done { "Done" } else if run_tone(run) == Tone::Busy { "Waiting" } else { "Not run" }) }
                    }
                }
            }
        }
    }
}

fn findings(Report { run, detail }: &Report) -> Markup {
    let kinds: [(Tone, &str, Findings); 3] = [
        (Tone::Bad, "Failed", detail.total(|file| &file.failed)),
        (Tone::Quiet, "Skipped", detail.total(|file| &file.skipped)),
        (Tone::Warning, "Warning", detail.all_warnings()),
    ];
    let rows = html! {
        @for (tone, label, findings) in &kinds {
            @for finding in &findings.0 {
                tr {
                    td { (badge(*tone, label)) }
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

fn files(Report { run, detail }: &Report, visit: &Visit) -> Markup {
    let page = visit.page_number();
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
        @for (at, file) in detail.files.iter().enumerate().skip((page - 1) * FILES_A_PAGE).take(FILES_A_PAGE) {
            tr {
                th.prose scope="row" {
                    @if report::kept_file(visit.site, file).is_some() {
                        a href={ "/runs/" (run.id) "/files/" (at) } { (file.name) }
                    } @else { (file.name) }
                    @if let Some(damage) = &file.damage { p.cause { "Damaged: " (damage) } }
                }
                @for (label, (_, count)) in headings[1..].iter().zip(file.counts.named()) { (count_cell(label, count)) }
            }
        }
    };
    html! {
        @if !detail.files.is_empty() {
            .subheading { h2 { "Files" } a href={ "/runs/" (run.id) "/report.csv" } { "Download the report as CSV" } }
            (table("Files", &headings, rows))
            (numbered_pager(page, detail.files.len().div_ceil(FILES_A_PAGE), |page| format!("/runs/{}?page={page}", run.id)))
        }
    }
}

pub fn report_csv(visit: &mut Visit) -> Result<Reply> {
    let report = report_of(visit)?;
    Ok(Reply::Download {
        name: format!("run-{}.csv", report.run.id),
        body: report.to_csv()?.into(),
    })
}

/// A file goes by its number in the report, so no name from outside reaches the disk.
pub fn harvested_file(visit: &mut Visit) -> Result<Reply> {
    let report = report_of(visit)?;
    let file = report
        .detail
        .files
        .get(visit.part::<usize>("file")?)
        .ok_or_else(|| not_found("there is no such file"))?;
    let path = report::kept_file(visit.site, file)
        .ok_or_else(|| not_found("the file is no longer kept"))?;
    Ok(Reply::file(file.name.clone(), File::open(path)?))
}
