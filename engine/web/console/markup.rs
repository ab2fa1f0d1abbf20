//! The small pieces that pages share. maud escapes all text, and nothing here goes around it.

use std::fmt::Display;

use indicatif::HumanCount;
use jiff::Timestamp;
use maud::{Markup, Render, html};

use crate::{
    model::{Run, RunStatus, RunType},
    site::Site,
};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
#[strum(serialize_all = "snake_case")]
pub enum Severity {
    Bad,
    Warning,
    Busy,
    Good,
    Quiet,
}

pub fn address<'a>(path: &str, query: impl IntoIterator<Item = (&'a str, &'a str)>) -> String {
    let query = url::form_urlencoded::Serializer::new(String::new()).extend_pairs(query).finish();
    if query.is_empty() { path.to_owned() } else { format!("{path}?{query}") }
}

/// Of a record, group or work. An id can hold anything, `..` too, so it is never part of a path.
pub fn record_address(id: impl Display) -> String {
    address("/record", [("id", id.to_string().as_str())])
}

pub fn record_link(id: impl Display) -> Markup {
    html! { a.id href=(record_address(&id)) { (id) } }
}

pub fn number(count: u64) -> String {
    HumanCount(count).to_string()
}

pub fn counted(count: u64, thing: &str) -> String {
    format!("{} {thing}{}", number(count), if count == 1 { "" } else { "s" })
}

/// `threshold_exceeded` as `Threshold exceeded`.
pub fn humanize(name: impl Display) -> String {
    capitalized(&name.to_string().replace('_', " ").replace("frbr", "FRBR"))
}

pub fn capitalized(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// Renders text between backticks as code.
pub fn with_code(text: &str) -> Markup {
    html! { @for (at, piece) in text.split('`').enumerate() { @if at % 2 == 1 { code { (piece) } } @else { (piece) } } }
}

/// A message that was worded to follow `error:`. A file's name at its start keeps its case.
pub fn sentence(text: &str) -> Markup {
    let starts_with_a_word =
        text.split(' ').next().is_some_and(|word| word.chars().all(char::is_alphabetic));
    if starts_with_a_word { with_code(&capitalized(text)) } else { with_code(text) }
}

/// In the zone of the site's schedules.
pub fn time(time: Timestamp, site: &Site) -> Markup {
    let zoned = time.to_zoned_datetime(site.settings.scheduler.zone());
    html! {
        time datetime=(time.strftime("%FT%TZ")) title=(zoned.strftime("%F %T %Z")) { (zoned.strftime("%-d %b %Y, %H:%M %Z")) }
    }
}

pub fn duration(seconds: f64) -> String {
    match seconds as u64 {
        0..60 => format!("{seconds:.1}\u{A0}s"),
        whole @ 60..3600 => format!("{}\u{A0}min {}\u{A0}s", whole / 60, whole % 60),
        whole => format!("{}\u{A0}h {}\u{A0}min", whole / 3600, whole % 3600 / 60),
    }
}

pub fn badge(severity: Severity, text: impl Render) -> Markup {
    html! { span.badge.(severity) { (text) } }
}

pub fn notice(severity: Severity, content: impl Render) -> Markup {
    html! { .notice.(severity) role=(if severity == Severity::Bad { "alert" } else { "status" }) { (content) } }
}

pub fn error_notice(error: &anyhow::Error) -> Markup {
    notice(
        Severity::Bad,
        html! { @for line in format!("{error:#}").lines() { p { (sentence(line)) } } },
    )
}

pub fn empty(heading: &str, advice: impl Render) -> Markup {
    html! { .card.empty { h2 { (heading) } p { (advice) } } }
}

/// A page's heading, under the links that lead to it and beside what can be done there.
pub fn heading(
    trail: &[(&str, &str)],
    title: impl Render,
    about: impl Render,
    actions: Markup,
) -> Markup {
    html! {
        .heading {
            div {
                @if !trail.is_empty() {
                    nav.trail aria-label="Breadcrumb" { @for (address, label) in trail { a href=(address) { (label) } } }
                }
                h1 { (title) }
                p.about { (about) }
            }
            .actions { (actions) }
        }
    }
}

/// A heading that starts with `#` is that of a column of numbers.
pub fn table(label: &str, headings: &[&str], rows: Markup) -> Markup {
    html! {
        .card.scroll role="region" aria-label=(label) tabindex="0" {
            table {
                thead { tr {
                    @for heading in headings {
                        th.count[heading.starts_with('#')] scope="col" { (heading.trim_start_matches('#')) }
                    }
                } }
                tbody { (rows) }
            }
        }
    }
}

/// The label is shown on a narrow screen, where a table has no headings.
pub fn count_cell(label: &str, count: u64) -> Markup {
    html! { td.count.zero[count == 0] data-label=(label.trim_start_matches('#')) { (number(count)) } }
}

pub fn pager(previous: Option<String>, position: impl Render, next: Option<String>) -> Markup {
    html! {
        @if previous.is_some() || next.is_some() {
            nav.pager aria-label="Pages" {
                @if let Some(previous) = previous { a.button rel="prev" href=(previous) { "Previous" } }
                span { (position) }
                @if let Some(next) = next { a.button rel="next" href=(next) { "Next" } }
            }
        }
    }
}

pub fn numbered_pager(page: usize, pages: usize, address: impl Fn(&str) -> String) -> Markup {
    let link = |page: usize| (1..=pages).contains(&page).then(|| address(&page.to_string()));
    if page > pages.max(1) {
        let last = address(&pages.max(1).to_string());
        return html! { p.pager { "This is past the end of the list." a.button href=(last) { "Go to the last page" } } };
    }
    pager(link(page - 1), format!("Page {page} of {}", number(pages as u64)), link(page + 1))
}

pub fn run_severity(run: &Run) -> Severity {
    match run.status {
        RunStatus::Queued | RunStatus::Running => Severity::Busy,
        RunStatus::Completed if run.undone_by.is_some() => Severity::Quiet,
        RunStatus::Completed
            if run.counts.failed > 0 || run.large_change.is_some() || run.warning.is_some() =>
        {
            Severity::Warning
        }
        RunStatus::Completed => Severity::Good,
        RunStatus::Terminated => Severity::Quiet,
        RunStatus::Interrupted
        | RunStatus::Suspended
        | RunStatus::DeletionsHeld
        | RunStatus::ChangesHeld => Severity::Warning,
        RunStatus::ThresholdExceeded | RunStatus::StoppedHarvestError | RunStatus::StoppedError => {
            Severity::Bad
        }
    }
}

pub fn run_state(run: &Run) -> String {
    match run.status {
        RunStatus::Completed if run.undone_by.is_some() => "Undone".into(),
        RunStatus::Completed if run.large_change.is_some() => "Completed, large change".into(),
        RunStatus::Completed if run.warning.is_some() => "Completed, with a warning".into(),
        RunStatus::Completed if run.counts.failed > 0 => {
            format!("Completed, {} failed", number(run.counts.failed))
        }
        RunStatus::StoppedHarvestError => "Harvest error".into(),
        RunStatus::StoppedError => "Stopped by an error".into(),
        status => humanize(status),
    }
}

pub fn run_badge(run: &Run) -> Markup {
    badge(run_severity(run), run_state(run))
}

pub fn run_kind(run: &Run) -> &'static str {
    match run.run_type {
        _ if run.options.failed_only => "Retry",
        _ if run.options.submitted => "Submission",
        RunType::Regular => "Regular",
        RunType::NoHarvest => "Renormalize",
        RunType::DeleteAndReload => "Reload",
        RunType::DeleteSource => "Delete source",
        RunType::Undo => "Undo",
        RunType::DedupFrbr => "Dedup and FRBR",
    }
}
