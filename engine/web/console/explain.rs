//! Why two records are or are not together, and the ways to override that.

use anyhow::Result;
use axum::http::StatusCode;
use maud::{Markup, html};

use super::{
    context::RequestContext,
    layout::{Page, Section},
    markup::*,
    reply::Reply,
    review::{
        comparison,
        decisions::{may_decide, preview_address},
    },
};
use crate::{
    catalog::{
        explain::{self, Explanation, KeyDetail, Reason, RecordSummary, Verdict},
        review::{
            comparison::{Row, side_by_side},
            decisions::Action,
        },
    },
    matching::{DecisionKind, Finding, Outcome},
    model::Level,
};

pub fn show(context: &mut RequestContext) -> Result<Reply> {
    let [a, b] = ["a", "b"].map(|name| context.field(name));
    let found = match a.is_empty() || b.is_empty() {
        true => None,
        false => Some(explain::explain(a, b, &*context.site.matching()?, context.store)),
    };
    let main = html! {
        (heading(&[("/catalog", "Catalog")], "Compare two records", "Why they are, or are not, duplicates and one work. A group stands for its preferred record.", html! {}))
        form.card.row action="/explain" {
            .field { label for="a" { "Record A" } input #a name="a" value=(a) placeholder="north.123" required; }
            .field { label for="b" { "Record B" } input #b name="b" value=(b) placeholder="south.456 or dedupmrg41" required autofocus[!a.is_empty() && b.is_empty()]; }
            button.primary { "Compare" }
        }
        @match &found {
            Some(Ok(found)) => {
                @let may_decide = [may_decide(&[found.a.id.to_string()], context)?, may_decide(&[found.b.id.to_string()], context)?];
                (explanation(found, &side_by_side([&found.a, &found.b], context.store)?, may_decide))
            }
            Some(Err(error)) => (error_notice(error)),
            None => {}
        }
    };
    let page = Page::new("Compare two records", Section::Catalog, main);
    Ok(match found {
        Some(Ok(found)) => page.live(!found.notes.is_empty()),
        Some(Err(_)) => page.status(StatusCode::NOT_FOUND),
        None => page,
    }
    .into())
}

/// `may_decide` is for each of the two records.
fn explanation(found: &Explanation, rows: &[Row], may_decide: [bool; 2]) -> Markup {
    let levels = [(Level::Dedup, &found.dedup), (Level::Frbr, &found.frbr)];
    html! {
        #verdicts data-live data-announce=(levels.map(|(level, verdict)| headline(level, verdict)).join(". ")) {
            @if !found.notes.is_empty() {
                (notice(Severity::Warning, html! { @for note in &found.notes { p { "Note: " (note) "." } } }))
            }
            .card.pair { (brief("A", &found.a)) (brief("B", &found.b)) }
            .side-by-side {
                @for (level, verdict) in levels {
                    section.card.verdict.(if verdict.together { Severity::Good } else { Severity::Quiet }) {
                        h2 { (headline(level, verdict)) }
                        p { "Because " (verdict.because) "." }
                        @if !verdict.decided_by.is_empty() { p { "Decided by " @for id in &verdict.decided_by { (record_link(id)) " " } } }
                        @if verdict.shared_keys.is_empty() {
                            (keys("A's keys", &verdict.own_keys[0])) (keys("B's keys", &verdict.own_keys[1]))
                        } @else { (keys("Keys that they share", &verdict.shared_keys)) }
                        @if may_decide.contains(&true) { (choices(found, level, verdict, may_decide)) }
                    }
                }
            }
        }
        h2 { "The records" }
        (comparison([&found.a.id, &found.b.id], rows))
        h2 { "Points for being duplicates" }
        p.muted { "Values are shown in the simplified form in which they are compared." }
        (points(found))
    }
}

fn headline(level: Level, verdict: &Verdict) -> &'static str {
    match (level, verdict.together) {
        (Level::Dedup, true) => "Merged as duplicates",
        (Level::Dedup, false) => "Not merged",
        (Level::Frbr, true) => "One work",
        (Level::Frbr, false) => "Different works",
    }
}

fn brief(letter: &str, record: &RecordSummary) -> Markup {
    html! {
        .brief {
            span.letter { (letter) }
            p {
                a.title href=(record_address(&record.id)) { bdi { (record.title) } } br;
                span.muted { span.id { (record.id) } @if !record.date.is_empty() { " · " (record.date) } }
            }
        }
    }
}

fn keys(label: &str, keys: &[KeyDetail]) -> Markup {
    html! {
        @if !keys.is_empty() {
            details {
                summary { (label) " (" (keys.len()) ")" }
                dl.keys {
                    @for key in keys {
                        dt { (humanize(&key.name)) }
                        dd { code { bdi { (key.text) } } " " span.muted { @if key.records == 0 { "not counted yet" } @else { "in " (counted(key.records as u64, "record")) } @if key.too_common { ", too common to be used for matching" } } }
                    }
                }
            }
        }
    }
}

/// Duplicates are always one work, so they get no choice for works.
fn choices(found: &Explanation, level: Level, verdict: &Verdict, may_decide: [bool; 2]) -> Markup {
    let (a, b) = (&found.a.id, &found.b.id);
    let (action, label) = match (level, verdict.together) {
        (Level::Dedup, true) => (Action::Apart, "Keep apart…"),
        (Level::Dedup, false) => (Action::Together, "Merge…"),
        (Level::Frbr, true) => (Action::Apart, "Make separate works…"),
        (Level::Frbr, false) => (Action::Together, "Make one work…"),
    };
    let group = if level == Level::Dedup { "group" } else { "work" };
    html! {
        @if let Reason::Override(decision) = &verdict.reason && decision.ruling != DecisionKind::Alone {
            p { a href=(address("/review/decisions", [("record", decision.records[0].as_str())])) { "See or withdraw this decision" } }
        } @else if level == Level::Dedup || !found.dedup.together {
            .actions {
                @if verdict.together {
                    @for ((letter, id), _) in [("A", a), ("B", b)].into_iter().zip(may_decide).filter(|(_, may)| *may) {
                        a.button href=(preview_address(level, Action::Out, &[id])) { "Take " (letter) " out of the " (group) "…" }
                    }
                }
                a.button href=(preview_address(level, action, &[a, b])) { (label) }
            }
        }
    }
}

pub fn points(found: &Explanation) -> Markup {
    let headings = ["Comparison", "A", "B", "#Points", "Because"];
    let (scoring, mut others): (Vec<_>, Vec<_>) =
        found.comparisons.iter().partition(|finding| finding.outcome != Outcome::Points(0));
    others.retain(|finding| compared(finding).is_some());
    let rows = html! {
        @for finding in scoring { (point(finding)) }
        tr.total {
            th scope="row" colspan="3" { "Total" }
            td.count { (Outcome::Points(found.points)) }
            td { (found.threshold) " needed by the " code { (found.profile) } " profile" }
        }
    };
    html! {
        (table("Points", &headings, rows))
        @if !others.is_empty() {
            details.more {
                summary { (counted(others.len() as u64, "comparison")) " that gave no points" }
                (table("Comparisons that gave no points", &headings, html! { @for finding in others { (point(finding)) } }))
            }
        }
    }
}

/// The first value that either record has: its name, and its text in each.
fn compared(finding: &Finding) -> Option<(&str, [String; 2])> {
    let value = finding.values.iter().find(|value| !value.a.is_empty() || !value.b.is_empty())?;
    Some((value.name.as_str(), [value.a.join("; "), value.b.join("; ")]))
}

fn point(finding: &Finding) -> Markup {
    let (name, [a, b]) = compared(finding).unwrap_or_default();
    let severity = match finding.outcome {
        Outcome::Points(1..) => Severity::Good,
        Outcome::Points(0) => Severity::Quiet,
        _ => Severity::Bad,
    };
    html! {
        tr {
            th scope="row" {
                (humanize(&finding.comparison))
                @if !name.is_empty() && name != finding.comparison { " " span.muted { "(" (name.replace('_', " ")) ")" } }
            }
            td.prose data-label="A" { bdi { (a) } }
            td.prose data-label="B" { bdi { (b) } }
            td.count data-label="Points" { span.points.(severity) { (finding.outcome) } }
            td.prose.muted { (finding.because.as_deref().unwrap_or_default()) }
        }
    }
}
