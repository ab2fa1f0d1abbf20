//! Starts, stops and resumes runs. Actions that can't be undone need confirmation.

use std::{sync::mpsc, thread, time::Duration};

use anyhow::{Result, ensure};
use maud::{Markup, html};

use super::{
    context::{CurrentUser, RequestContext},
    layout::FormResult,
    reply::{Reply, conflict, forbidden},
};
use crate::{
    catalog::report::Report,
    model::{
        FileReport, LastStage, Mistake, Place, Run, RunId, RunOptions, RunStatus, RunType,
        SourceCode, yaml::Node,
    },
    run::{self, Observer},
    service::schedule_warning,
    site::{Ownership, Pipe, Site},
};

/// A run stops at its next checkpoint. The request waits this long for that, then redirects to the
/// run's page.
const STOP_TIMEOUT: Duration = Duration::from_secs(2);

pub fn queue(context: &mut RequestContext, pipe: &Pipe, options: RunOptions) -> Result<RunId> {
    let run = run::queue::enqueue(context.site, pipe, options, context.store)?;
    context.service.wake_workers();
    Ok(run.id)
}

pub fn to_run(id: RunId) -> Reply {
    Reply::Redirect(format!("/runs/{id}"))
}

pub fn regroup_options() -> RunOptions {
    RunOptions {
        run_type: Some(RunType::DedupFrbr),
        last_stage: Some(LastStage::Frbr),
        ..RunOptions::default()
    }
}

pub fn start(context: &mut RequestContext) -> Result<Reply> {
    let pipe = context.site.pipe(&context.pipe()?)?;
    let asked = Some(context.field("type")).filter(|text| !text.is_empty());
    let run_type =
        asked.map(|text| Node::from_text(text, Place::whole("type")).read()).transpose()?;
    match (run_type, pipe.settings.run_type) {
        (Some(RunType::DeleteAndReload | RunType::DeleteSource), _)
        | (None, RunType::DeleteSource) => {
            confirm_source(context, pipe.source()?)?;
        }
        _ => {}
    }
    let options = match run_type {
        Some(RunType::DedupFrbr) => regroup_options(),
        _ => RunOptions { run_type, ..RunOptions::default() },
    };
    queue(context, &pipe, options).map(to_run)
}

pub fn retry(context: &mut RequestContext) -> Result<Reply> {
    let pipe = context.site.pipe(&context.pipe()?)?;
    let options = RunOptions {
        run_type: Some(RunType::NoHarvest),
        failed_only: true,
        ..RunOptions::default()
    };
    queue(context, &pipe, options).map(to_run)
}

/// For a source that has no pipe left.
pub fn delete_source(context: &mut RequestContext) -> Result<Reply> {
    let source = context.source()?;
    ensure!(
        Ownership::read(context.site, context.store)?.pipes_of(&source).next().is_none(),
        conflict("the source has a pipe; delete it from that pipe's page")
    );
    confirm_source(context, &source)?;
    queue(context, &Pipe::without_file(&source, &source)?, RunOptions::default()).map(to_run)
}

pub fn confirm_source(context: &RequestContext, source: &SourceCode) -> Result<()> {
    ensure!(
        context.access.owns_source(source),
        forbidden(format!("the source {source} has another owner too"))
    );
    let mistake =
        Mistake::new("this was not confirmed").fix(format!("type the source's code, {source}"));
    ensure!(context.field("confirm") == &**source, mistake);
    Ok(())
}

pub fn confirm(context: &RequestContext) -> Result<()> {
    ensure!(context.field("confirm") == "yes", Mistake::new("this was not confirmed"));
    Ok(())
}

pub fn resume(context: &mut RequestContext) -> Result<Reply> {
    let Run { id, pipe, run_type, .. } = context.run()?;
    let may_use_pipe = run_type == RunType::DeleteSource || context.access.owns_pipe(&pipe);
    ensure!(may_use_pipe, conflict(format!("you no longer have a pipe called {pipe}")));
    let more = RunOptions {
        allow_deletions: !context.field("allow_deletions").is_empty(),
        allow_changes: !context.field("allow_changes").is_empty(),
        skip_files: context.request.all("skip_file").map(str::to_owned).collect(),
        ..RunOptions::default()
    };
    if more != RunOptions::default() {
        confirm(context)?;
    }
    run::queue::resume(context.site, id, &more, context.store)?;
    context.service.wake_workers();
    Ok(to_run(id))
}

pub fn suspend(context: &mut RequestContext) -> Result<Reply> {
    let id = context.run()?.id;
    stop(context, id, run::suspend)
}

pub fn terminate(context: &mut RequestContext) -> Result<Reply> {
    let id = context.run()?.id;
    confirm(context)?;
    stop(context, id, |site, id| run::terminate(site, id, &Observer::default()))
}

pub fn dismiss(context: &mut RequestContext) -> Result<Reply> {
    let id = context.run()?.id;
    run::alerts::dismiss(context.site, id, context.store).map(|_| to_run(id))
}

fn stop(
    context: &RequestContext,
    id: RunId,
    how: fn(&Site, RunId) -> Result<Run>,
) -> Result<Reply> {
    let (site, (tell, told)) = (context.site.clone(), mpsc::channel());
    thread::spawn(move || tell.send(how(&site, id)).is_ok());
    match told.recv_timeout(STOP_TIMEOUT) {
        Ok(stopped) => stopped.map(|_| to_run(id)),
        Err(_) => Ok(Reply::Redirect(format!("/runs/{id}?done={}", FormResult::Stopping))),
    }
}

/// A button that opens to show a warning and the form that confirms the action.
pub fn confirm_button(label: &str, warning: &str, form: Markup) -> Markup {
    html! { details.ask { summary.button { (label) "…" } .question { p { (warning) } (form) } } }
}

pub fn code_field(id: &str, source: &str, is_required: bool) -> Markup {
    html! {
        label for=(id) { "Type " code { (source) } " to confirm" }
        input id=(id) name="confirm" autocomplete="off" autocapitalize="none" spellcheck="false" pattern=(source) required[is_required];
    }
}

pub fn confirm_with_source_code(
    label: &str,
    warning: &str,
    action: &str,
    run_type: RunType,
    source: &str,
    user: &CurrentUser,
) -> Markup {
    let form = html! {
        form method="post" action=(action) {
            (user.token())
            input type="hidden" name="type" value=(run_type);
            .field { (code_field(&format!("confirm-{run_type}"), source, true)) }
            button.danger { (label) }
        }
    };
    confirm_button(label, warning, form)
}

fn can_resume(run: &Run) -> bool {
    use RunStatus::{Completed, Queued, Running, Terminated};
    run.replaced_by.is_none() && !matches!(run.status, Queued | Running | Completed | Terminated)
}

/// The page that it leads to says why, if the run can't be undone after all.
fn may_offer_undo(run: &Run) -> bool {
    matches!(run.status, RunStatus::Completed | RunStatus::Terminated)
        && !matches!(run.run_type, RunType::NoHarvest | RunType::DedupFrbr)
        && run.undone_by.is_none()
        && run.counts.changed() > 0
}

pub fn run_controls(run: &Run, user: &CurrentUser) -> Markup {
    let action = |verb: &str| format!("/runs/{}/{verb}", run.id);
    let is_active = matches!(run.status, RunStatus::Queued | RunStatus::Running);
    // A held run is only held again, unless its settings have changed.
    let resume_style = if run.status.is_held() { "" } else { "primary" };
    let warning = "This cancels the run permanently, and discards what it harvested. A delivery that is being stored is finished first.";
    html! {
        @if is_active { (user.button("Suspend", "", &action("suspend"), &[])) }
        @if can_resume(run) { (user.button("Resume", resume_style, &action("resume"), &[])) }
        @if may_offer_undo(run) { a.button href=(action("undo")) { "Undo…" } }
        @if is_active || can_resume(run) {
            (confirm_button("Terminate", warning, user.button("Terminate the run", "danger", &action("terminate"), &[("confirm", "yes")])))
        }
    }
}

pub fn can_be_skipped(file: &FileReport) -> bool {
    file.damage.is_some() || file.counts.read > 0 && file.counts.failed == file.counts.read
}

/// Buttons that resume a refused run, allowing its deletions or skipping a file.
pub fn resume_options(Report { run, detail }: &Report, user: &CurrentUser) -> Markup {
    let resume = |label, with| {
        user.button(
            label,
            "danger",
            &format!("/runs/{}/resume", run.id),
            &[with, ("confirm", "yes")],
        )
    };
    html! {
        @if can_resume(run) {
            .actions {
                @if run.status == RunStatus::DeletionsHeld {
                    (confirm_button("Allow the deletions", "Every record that was not in the reload will be removed from the catalog.", resume("Delete them and resume", ("allow_deletions", "yes"))))
                }
                @if run.status == RunStatus::ChangesHeld {
                    (confirm_button("Allow the changes", "The delivery will be loaded as it is. The run can be undone afterwards.", resume("Load it", ("allow_changes", "yes"))))
                }
                @for file in detail.files.iter().filter(|file| can_be_skipped(file)).take(10) {
                    (confirm_button(&format!("Skip {}", file.name), "The other files are loaded. This file is skipped from now on, unless its content changes.", resume("Skip it and resume", ("skip_file", &file.name))))
                }
            }
        }
    }
}

pub fn maintenance(pipe: &Pipe, context: &RequestContext) -> Markup {
    let action = format!("/pipes/{}/run", pipe.name);
    let runs = [
        (
            RunType::NoHarvest,
            "Renormalize",
            "Maps the stored records again with the current rules. Nothing is harvested.",
            None,
        ),
        (
            RunType::DedupFrbr,
            "Group now",
            "Runs dedup and FRBR on the records that are waiting for them, in every source.",
            None,
        ),
        (
            RunType::DeleteAndReload,
            "Reload",
            "Harvests the whole source again, then removes the records that it no longer has.",
            Some("Records that the source no longer has will be removed from the catalog."),
        ),
        (
            RunType::DeleteSource,
            "Delete the records",
            "Removes the source from the catalog. The pipe stays.",
            Some(
                "All the source's records, including the failed ones, are removed, and its next run starts from the beginning.",
            ),
        ),
    ];
    let source = pipe.source.as_ref().filter(|source| context.access.owns_source(source));
    let schedule = source.and_then(|source| schedule_warning(context.site, source));
    let schedule = schedule.map(|text| format!(" {text}")).unwrap_or_default();
    html! {
        h2 #maintenance { "Maintenance" }
        ul.card.tasks {
            @for (run_type, label, about, warning) in runs {
                @if pipe.can_run(run_type).is_ok() && (warning.is_none() || source.is_some()) {
                    li {
                        p { strong { (label) } " " code.muted { (run_type) } br; (about) }
                        @match warning.zip(source) {
                            Some((warning, source)) => (confirm_with_source_code(label, &format!("{warning}{}", if run_type == RunType::DeleteSource { schedule.as_str() } else { "" }), &action, run_type, source, context.user)),
                            None => (context.user.button(label, "", &action, &[("type", &run_type.to_string())])),
                        }
                    }
                }
            }
        }
    }
}
