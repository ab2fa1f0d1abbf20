//! Samples merges, scores matching against labels, and tunes the profile to them.

use anyhow::{Result, ensure};
use axum::http::StatusCode;
use maud::{Markup, html};
use serde::Deserialize;

use super::{Tab, compare_address, named};
use crate::{
    catalog::{
        evaluate::{
            self, Evaluation, LabelFile, Score,
            tune::{self, Tuning},
        },
        review::sample::{self, MAX_SAMPLE, USUAL_SAMPLE},
        status::chosen_sources,
    },
    model::{Level, Mistake},
    site::Role,
    web::console::{
        context::RequestContext,
        markup::*,
        reply::{Reply, forbidden},
    },
};

const ROWS_SHOWN: usize = 20;

#[derive(Clone, Copy, PartialEq, Eq, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
enum Task {
    Evaluate,
    EvaluateWorks,
    Tune,
    SaveProfile,
}

pub fn download_sample(context: &mut RequestContext) -> Result<Reply> {
    let size = context.raw_field("size").map_or(Some(USUAL_SAMPLE), |size| size.parse().ok());
    let size = size.filter(|size| (1..=MAX_SAMPLE).contains(size));
    let size =
        size.ok_or_else(|| Mistake::new(format!("a sample has 1 to {MAX_SAMPLE} merges")))?;
    let sample = sample::sample(size, None, None, &*context.site.matching()?, context.store)?;
    Ok(Reply::Download { name: "sample.csv".into(), body: sample.csv()?.into() })
}

pub fn show(context: &mut RequestContext) -> Result<Reply> {
    Ok(page(None, context))
}

pub fn measure(context: &mut RequestContext) -> Result<Reply> {
    let task = named(context, "task")?;
    ensure!(
        task != Task::SaveProfile || may_save(context),
        forbidden("only an administrator of the whole site may write a profile")
    );
    let result = carry_out(task, context);
    Ok(page(Some(result), context))
}

fn may_save(context: &RequestContext) -> bool {
    context.user.is(Role::Administrator) && context.user.owner.is_none()
}

fn carry_out(task: Task, context: &mut RequestContext) -> Result<Markup> {
    let file = LabelFile::sent(context.raw_field("labels").unwrap_or_default().as_bytes());
    let sources = chosen_sources(&[], context.site, context.store)?;
    if let Task::Tune | Task::SaveProfile = task {
        let mut found = tune::tune(file, &sources, context.site, context.store)?;
        if task == Task::SaveProfile {
            found.write_profile(None, context.site, context.store)?;
        }
        return Ok(tuning(&found, context));
    }
    let level = if task == Task::EvaluateWorks { Level::Frbr } else { Level::Dedup };
    Ok(evaluation(&evaluate::evaluate(file, level, &sources, context.site, context.store)?))
}

fn page(result: Option<Result<Markup>>, context: &RequestContext) -> Reply {
    let content = html! {
        @match &result {
            Some(Ok(result)) => { (result) }
            Some(Err(error)) => { (error_notice(error)) }
            None => {}
        }
        h2 { "Draw a sample" }
        form.card.row action="/review/sample.csv" {
            .field { label for="size" { "Random merges, to label in a spreadsheet" } input #size name="size" type="number" min="1" max=(MAX_SAMPLE) value=(USUAL_SAMPLE) required; }
            button { "Download" }
        }
        h2 { "Measure and tune" }
        form #measure .card.labels method="post" action="/review/accuracy" {
            (context.user.token())
            .field {
                label for="labels" { "Labels" }
                textarea #labels .code name="labels" rows="6" aria-describedby="labels-hint" placeholder="id_a,id_b,same" { (context.raw_field("labels").unwrap_or_default()) }
                p #labels-hint .hint { (with_code("Paste the columns `id_a`, `id_b` and `same` (yes or no) with their headings. If you leave this empty, your decisions are the labels.")) }
            }
            .actions {
                button.primary name="task" value=(Task::Evaluate) { "Score duplicates" }
                button name="task" value=(Task::EvaluateWorks) { "Score works" }
                button name="task" value=(Task::Tune) { "Tune the points" }
            }
        }
    };
    let page = Tab::Accuracy.page("How well matching does on your own catalog.", html! {}, content);
    match result {
        Some(Err(_)) => page.status(StatusCode::UNPROCESSABLE_ENTITY).into(),
        _ => page.into(),
    }
}

fn unknown(ids: &[String]) -> Markup {
    html! {
        @if let [first, ..] = ids {
            (notice(Severity::Warning, html! { p { (counted(ids.len() as u64, "id")) " left out, as no live record has them, such as " code { (first) } "." } }))
        }
    }
}

fn evaluation(found: &Evaluation) -> Markup {
    let (score, [precision, recall, f1]) = (found.score, found.score.shown());
    let errors = [
        ("Wrongly together", score.wrong, &found.wrong_pairs),
        ("Missed", score.missed, &found.missed_pairs),
    ];
    html! {
        (unknown(&found.unknown_ids))
        @if !found.is_current { (notice(Severity::Warning, "These groups are older than the profile or the decisions. Run a pipe first.")) }
        dl.figures {
            div { dt { "Precision" } dd { (precision) } }
            @if !found.is_sample_of_merges {
                div { dt { "Recall" } dd { (recall) } }
                div { dt { "F1" } dd { (f1) } }
            }
            div { dt { "Pairs rightly together" } dd { (number(score.found)) } }
        }
        p.muted {
            @if found.without_overrides {
                "Scored with the decisions switched off. They are hard cases, so the whole catalog scores higher. "
            } @else if let Some([low, high]) = found.precision_interval {
                "If the pairs were drawn at random, the catalog's precision is from " (format!("{low:.3} to {high:.3}")) ", with 95% confidence. "
            }
            @if found.unlabelled > 0 { (counted(found.unlabelled, "row")) " had no label." }
        }
        @for (label, count, pairs) in errors.into_iter().filter(|(_, count, _)| *count > 0) {
            h2 { (label) ": " (number(count)) }
            (table(label, &["A", "B", "Match"], html! {
                @for [a, b] in pairs.iter().take(ROWS_SHOWN) {
                    tr { th scope="row" { (record_link(a)) } td { (record_link(b)) } td { a href=(compare_address(a, b)) { "Why?" } } }
                }
            }))
        }
    }
}

fn tuning(found: &Tuning, context: &RequestContext) -> Markup {
    let scores = |label: &str, score: Score| {
        html! {
            tr {
                th scope="row" { (label) }
                @for (name, share) in ["Precision", "Recall", "F1"].iter().zip(score.shown()) { td.count data-label=(name) { (share) } }
                (count_cell("Wrong", score.wrong)) (count_cell("Missed", score.missed))
            }
        }
    };
    let changes = html! {
        @for change in found.changes.iter().take(ROWS_SHOWN) {
            tr {
                th scope="row" { (humanize(&change.comparison)) }
                td.prose { (change.because) }
                td.count data-label="Before" { (format!("{:+}", change.before)) }
                td.count data-label="After" { (format!("{:+}", change.after)) }
                (count_cell("Pairs", change.pairs))
            }
        }
    };
    html! {
        (unknown(&found.unknown_ids))
        @if let Some((profile, file)) = found.profile.as_ref().zip(found.file.as_ref()) {
            (notice(Severity::Good, html! { p { (with_code(&format!("Wrote `{file}`. To use it, set `profile: {profile}` under `matching` in bibpipe.yaml, and run a pipe."))) } }))
        }
        h2 { "Cross-validated on " (counted(found.pairs, "labelled pair")) }
        (table("Scores", &["Points", "#Precision", "#Recall", "#F1", "#Wrong", "#Missed"], html! { (scores("Before", found.before)) (scores("After", found.after)) }))
        @if !found.is_better() { (notice(Severity::Warning, "The fitted points score no better. Keep your profile, or label more pairs.")) }
        @if !found.changes.is_empty() {
            h2 { "The largest of " (counted(found.changes.len() as u64, "change")) }
            (table("Changes", &["Comparison", "Line", "#Before", "#After", "#Pairs"], changes))
            @if found.file.is_none() && may_save(context) {
                button form="measure" name="task" value=(Task::SaveProfile) { "Write this as a new profile" }
            }
        }
    }
}
