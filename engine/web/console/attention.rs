//! Shows what needs attention about a pipe, with a link to where each thing is dealt with.

use maud::{Markup, html};

use super::markup::*;
use crate::{
    catalog::{attention::Attention, status::PipeStatus},
    model::{AttentionKind, RunStatus},
};

fn severity(attention: &Attention) -> Severity {
    if attention.kind.is_error() { Severity::Bad } else { Severity::Warning }
}

pub fn is_busy(pipe: &PipeStatus) -> bool {
    pipe.last_run.as_ref().is_some_and(|run| run_severity(run) == Severity::Busy)
}

/// A pipe's state in a word or two. How its last run ended counts only when nothing is open.
pub fn state(pipe: &PipeStatus) -> (Severity, String) {
    match (pipe.attention.first(), &pipe.last_run) {
        (Some(worst), _) if worst.kind == AttentionKind::FailedRecords => {
            (severity(worst), counted(pipe.failed, "failed record"))
        }
        (Some(worst), _) => (severity(worst), capitalized(worst.kind.label())),
        (None, None) => (Severity::Quiet, "Never run".into()),
        (None, Some(run)) if run.status == RunStatus::Completed && run.undone_by.is_none() => {
            (Severity::Good, "Completed".into())
        }
        (None, Some(run)) if is_busy(pipe) => (Severity::Busy, run_state(run)),
        (None, Some(run)) => (Severity::Quiet, run_state(run)),
    }
}

pub fn badges(pipe: &PipeStatus) -> Markup {
    let (severity, state) = state(pipe);
    html! {
        (badge(severity, state))
        @if let Some(run) = &pipe.last_run && is_busy(pipe) && severity != Severity::Busy { " " (run_badge(run)) }
    }
}

fn link(attention: &Attention, pipe: &PipeStatus) -> Markup {
    let own = format!("/pipes/{}", pipe.pipe);
    html! {
        @match (attention.run, attention.kind) {
            (Some(run), _) => a href={ "/runs/" (run) } { "See run " (run) },
            (_, AttentionKind::FailedRecords) => a href={ (own) "/failed" } { "See why" },
            (_, AttentionKind::OlderRules) => a href={ (own) "#maintenance" } { "Renormalize" },
            (_, AttentionKind::Ungrouped) => a href={ (own) "#maintenance" } { "Group now" },
            _ => {},
        }
    }
}

fn text(attention: &Attention, pipe: &PipeStatus) -> Markup {
    let stop = if attention.text.ends_with(['.', '?']) { " " } else { ". " };
    html! { (sentence(&attention.text)) (stop) (link(attention, pipe)) }
}

/// For a row in the list of pipes: one of each kind, but for what the list says once for all.
pub fn lines(pipe: &PipeStatus) -> Markup {
    let firsts = pipe.attention.chunk_by(|a, b| a.kind == b.kind).map(|same| &same[0]);
    html! {
        @for attention in firsts.filter(|it| !it.kind.concerns_the_site()) {
            p.cause.(severity(attention)) { (text(attention, pipe)) }
        }
    }
}

pub fn notices(pipe: &PipeStatus, is_wanted: fn(AttentionKind) -> bool) -> Markup {
    let kinds = pipe.attention.chunk_by(|a, b| a.kind == b.kind);
    html! {
        @for same in kinds.filter(|same| is_wanted(same[0].kind)) {
            (notice(severity(&same[0]), html! {
                @if same[0].kind == AttentionKind::InvalidMatching {
                    p { strong { "No pipe can run until the error in the matching profile or the overrides is fixed." } }
                }
                @for attention in same { p { (text(attention, pipe)) } }
            }))
        }
    }
}
