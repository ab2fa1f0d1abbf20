//! A run's stages, and how far it has come in the present one.

use maud::{Markup, html};
use strum::VariantArray;

use super::markup::*;
use crate::{
    model::{Run, Stage, StageState},
    run::{Activity, Progress},
};

pub fn progress_bar(progress: Progress) -> Markup {
    let known = (progress.total > 0).then_some(progress);
    html! { progress aria-label=(humanize(progress.activity)) value=[known.map(|it| it.done)] max=[known.map(|it| it.total)] {} }
}

fn stage_of(activity: Activity) -> Stage {
    match activity {
        Activity::Harvesting => Stage::Harvest,
        Activity::Preparing | Activity::Storing | Activity::Removing => Stage::Persistence,
        Activity::Dedup => Stage::Dedup,
        Activity::Frbr => Stage::Frbr,
    }
}

/// As in `Preparing: 31,200 of about 120,000`.
fn progress_text(Progress { activity, done, total, estimated }: Progress) -> String {
    let amount = |count: u64| match activity {
        Activity::Harvesting => indicatif::DecimalBytes(count).to_string(),
        _ => number(count),
    };
    let about = if estimated { "about " } else { "" };
    match (done, total) {
        (0, _) => humanize(activity),
        (_, 0) => format!("{}: {}", humanize(activity), amount(done)),
        _ => format!("{}: {} of {about}{}", humanize(activity), amount(done), amount(total)),
    }
}

fn state(run: &Run, stage: Stage) -> (Severity, String) {
    let (state, time) = (run.stage_state(stage), run.stage_time(stage));
    let severity = match state {
        StageState::NotNeeded | StageState::NotRun | StageState::Waiting => Severity::Quiet,
        StageState::Done => Severity::Good,
        _ => run_severity(run),
    };
    let text = match (state, time.map(|time| duration(time.seconds))) {
        (StageState::Done, Some(time)) => format!("Done in {time}"),
        (StageState::Stopped, Some(time)) => format!("Stopped after {time}"),
        _ => humanize(state),
    };
    (severity, text)
}

pub fn stages(run: &Run, progress: Option<Progress>) -> Markup {
    html! {
        ol.stages aria-label="Stages" {
            @for stage in Stage::VARIANTS {
                @let current = progress.filter(|progress| stage_of(progress.activity) == *stage);
                @let (severity, text) = current.map_or_else(|| state(run, *stage), |progress| (Severity::Busy, progress_text(progress)));
                li.(severity) aria-current=[current.map(|_| "step")] {
                    strong { (humanize(stage)) }
                    span { (text) }
                    @if let Some(progress) = current { (progress_bar(progress)) }
                }
            }
        }
    }
}
