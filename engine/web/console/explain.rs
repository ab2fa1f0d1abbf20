//! Why two records are or are not together, and the form that overrides it.

use anyhow::{Result, ensure};
use axum::http::StatusCode;
use maud::{Markup, html};

use super::{
    context::RequestContext,
    control,
    layout::{FormResult, Page, Section},
    markup::*,
    reply::{Reply, forbidden, not_found},
};
use crate::{
    catalog::{
        explain::{self, Explanation, KeyDetail, Reason, RecordSummary, Verdict},
        review,
    },
    matching::{DecisionKind, Finding, Outcome},
    model::{Level, Mistake, PipeName, Place, yaml::Node},
    site::Role,
};

pub fn show(context: &mut RequestContext) -> Result<Reply> {
    let [a, b] = ["a", "b"].map(|name| context.field(name));
    let found = match a.is_empty() || b.is_empty() {
        true => None,
        false => Some(explain::explain(a, b, &context.site.matching()?, context.store)),
    };
    let may_decide = context.user.is(Role::Administrator) && own_pipe(context)?.is_some();
    let main = html! {
        (heading(&[("/catalog", "Catalog")], "Compare two records", "Why they are, or are not, duplicates and one work.", html! {}))
        form.card.row action="/explain" {
            .field { label for="a" { "Record A" } input #a name="a" value=(a) placeholder="north.123" required; }
            .field { label for="b" { "Record B" } input #b name="b" value=(b) placeholder="south.456" required autofocus[!a.is_empty() && b.is_empty()]; }
            button.primary { "Compare" }
        }
        @match &found {
            Some(Ok(found)) => (explanation(found, may_decide, context)),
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

/// The pipe of one of the two records that the user owns, if any.
fn own_pipe(context: &mut RequestContext) -> Result<Option<PipeName>> {
    let mut pipes = Vec::new();
    for id in ["a", "b"]
        .into_iter()
        .filter_map(|name| context.field(name).parse().ok())
        .collect::<Vec<_>>()
    {
        pipes.extend(context.store.record(&id)?.map(|record| record.pipe));
    }
    Ok(pipes.into_iter().find(|pipe| context.owns_pipe(pipe)))
}

fn explanation(found: &Explanation, may_decide: bool, context: &RequestContext) -> Markup {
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
                        @if may_decide { (decision_form(found, level, verdict, context)) }
                    }
                }
            }
        }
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
                        dd { code { bdi { (key.text) } } " " span.muted { "in " (counted(key.records as u64, "record")) @if key.too_common { ", too common to be used for matching" } } }
                    }
                }
            }
        }
    }
}

/// Duplicates are always one work, so they get no form for works.
fn decision_form(
    found: &Explanation,
    level: Level,
    verdict: &Verdict,
    context: &RequestContext,
) -> Markup {
    let (ruling, label) = match (level, verdict.together) {
        (Level::Dedup, true) => (DecisionKind::Apart, "Keep apart"),
        (Level::Dedup, false) => (DecisionKind::Together, "Merge"),
        (Level::Frbr, true) => (DecisionKind::Apart, "Make separate works"),
        (Level::Frbr, false) => (DecisionKind::Together, "Make one work"),
    };
    html! {
        @if matches!(&verdict.reason, Reason::Override(decision) if decision.ruling != DecisionKind::Alone) {
            p.muted { "To undo this override, remove it from the overrides file." }
        } @else if level == Level::Dedup || !found.dedup.together {
            form.row method="post" action="/overrule" {
                (context.user.token())
                input type="hidden" name="a" value=(found.a.id);
                input type="hidden" name="b" value=(found.b.id);
                input type="hidden" name="level" value=(level);
                input type="hidden" name="ruling" value=(ruling);
                .field { label for={ "note-" (level) } { "Your reason, for the overrides file" } input id={ "note-" (level) } name="note" maxlength="500"; }
                button { (label) }
            }
        }
    }
}

fn points(found: &Explanation) -> Markup {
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

pub fn overrule(context: &mut RequestContext) -> Result<Reply> {
    let ids = ["a", "b"].map(|name| context.field(name).to_owned());
    for id in &ids {
        RecordSummary::find(id, context.store).map_err(not_found)?;
    }
    let own = own_pipe(context)?
        .ok_or_else(|| forbidden("neither record comes from one of your pipes"))?;
    let named = |name: &'static str| Node::from_text(context.field(name), Place::whole(name));
    let (level, ruling) = (named("level").read()?, named("ruling").read()?);
    ensure!(ruling != DecisionKind::Alone, Mistake::new("two records are kept together or apart"));
    // Any pipe can run dedup and FRBR, so use another if the record's own was deleted.
    let others = context.site.pipe_names().into_iter().filter(|name| context.owns_pipe(name));
    let pipe = context.site.pipe(&own).or_else(|mistakes| {
        others.into_iter().find_map(|name| context.site.pipe(&name).ok()).ok_or(mistakes)
    })?;
    let note = [
        Some(context.field("note").to_owned()),
        context.user.name.as_ref().map(|name| format!("(by {name})")),
    ];
    let note = Vec::from_iter(note.into_iter().flatten()).join(" ");
    review::decide(
        context.site,
        level,
        ruling,
        &ids,
        Some(note.trim()).filter(|note| !note.is_empty()),
    )?;
    control::queue(context, &pipe, control::regroup_options())?;
    let done = FormResult::Overruled.to_string();
    Ok(Reply::Redirect(address(
        "/explain",
        [("a", ids[0].as_str()), ("b", &ids[1]), ("done", &done)],
    )))
}
