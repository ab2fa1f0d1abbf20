//! Starts, stops and resumes runs. Whatever can't be undone is asked for twice.

use std::{sync::mpsc, thread, time::Duration};

use anyhow::{Result, ensure};
use maud::{Markup, html};

use super::{
    layout::Done,
    reply::{Reply, conflict, forbidden},
    visit::{Visit, Visitor},
};
use crate::{
    catalog::report::Report,
    model::{
        FileReport, LastStage, Mistake, Place, Run, RunId, RunOptions, RunStatus, RunType,
        SourceCode, yaml::Node,
    },
    run::{self, Observer},
    site::{Pipe, Site},
};

/// A run stops at its next checkpoint. If that is further off than this, its page shows the rest.
const STOP_PATIENCE: Duration = Duration::from_secs(2);

pub fn queue(visit: &mut Visit, pipe: &Pipe, options: RunOptions) -> Result<RunId> {
    let run = run::queue::enqueue(pipe, options, visit.store)?;
    visit.service.wake_workers();
    Ok(run.id)
}

fn to_run(id: RunId) -> Reply {
    Reply::Redirect(format!("/runs/{id}"))
}

pub fn regrouping() -> RunOptions {
    RunOptions {
        run_type: Some(RunType::DedupFrbr),
        last_stage: Some(LastStage::Frbr),
        ..RunOptions::default()
    }
}

pub fn start(visit: &mut Visit) -> Result<Reply> {
    let pipe = visit.site.pipe(&visit.pipe()?)?;
    let asked = Some(visit.field("type")).filter(|text| !text.is_empty());
    let run_type =
        asked.map(|text| Node::from_text(text, Place::whole("type")).read()).transpose()?;
    match (run_type, pipe.settings.run_type) {
        (Some(RunType::DeleteAndReload | RunType::DeleteSource), _)
        | (None, RunType::DeleteSource) => {
            confirm_source(visit, pipe.source()?)?;
        }
        _ => {}
    }
    let options = match run_type {
        Some(RunType::DedupFrbr) => regrouping(),
        _ => RunOptions { run_type, ..RunOptions::default() },
    };
    queue(visit, &pipe, options).map(to_run)
}

pub fn retry(visit: &mut Visit) -> Result<Reply> {
    let pipe = visit.site.pipe(&visit.pipe()?)?;
    let options = RunOptions {
        run_type: Some(RunType::NoHarvest),
        failed_only: true,
        ..RunOptions::default()
    };
    queue(visit, &pipe, options).map(to_run)
}

/// For a source that has no pipe left.
pub fn delete_source(visit: &mut Visit) -> Result<Reply> {
    let source = visit.source()?;
    ensure!(
        visit.site.pipes_of(&source).is_empty(),
        conflict("the source has a pipe; delete it from that pipe's page")
    );
    confirm_source(visit, &source)?;
    queue(visit, &Pipe::without_file(&source, &source)?, RunOptions::default()).map(to_run)
}

pub fn confirm_source(visit: &Visit, source: &SourceCode) -> Result<()> {
    ensure!(
        visit.owns_source(source),
        forbidden(format!("another owner's pipe loads the source {source} too"))
    );
    let mistake =
        Mistake::new("this was not confirmed").fix(format!("type the source's code, {source}"));
    ensure!(visit.field("confirm") == &**source, mistake);
    Ok(())
}

fn confirm(visit: &Visit) -> Result<()> {
    ensure!(visit.field("confirm") == "yes", Mistake::new("this was not confirmed"));
    Ok(())
}

pub fn resume(visit: &mut Visit) -> Result<Reply> {
    let id = visit.run()?.id;
    let more = RunOptions {
        allow_deletions: !visit.field("allow_deletions").is_empty(),
        skip_files: visit.request.all("skip_file").map(str::to_owned).collect(),
        ..RunOptions::default()
    };
    if more != RunOptions::default() {
        confirm(visit)?;
    }
    run::queue::resume(visit.site, id, &more, visit.store)?;
    visit.service.wake_workers();
    Ok(to_run(id))
}

pub fn suspend(visit: &mut Visit) -> Result<Reply> {
    let id = visit.run()?.id;
    stop(visit, id, run::suspend)
}

pub fn terminate(visit: &mut Visit) -> Result<Reply> {
    let id = visit.run()?.id;
    confirm(visit)?;
    stop(visit, id, |site, id| run::terminate(site, id, &Observer::default()))
}

fn stop(visit: &Visit, id: RunId, how: fn(&Site, RunId) -> Result<Run>) -> Result<Reply> {
    let (site, (tell, told)) = (Site::open(&visit.site.root)?, mpsc::channel());
    thread::spawn(move || tell.send(how(&site, id)).is_ok());
    match told.recv_timeout(STOP_PATIENCE) {
        Ok(stopped) => stopped.map(|_| to_run(id)),
        Err(_) => Ok(Reply::Redirect(format!("/runs/{id}?done={}", Done::Stopping))),
    }
}

/// A button that first unfolds its warning, and the form that acts.
fn asking(label: &str, warning: &str, form: Markup) -> Markup {
    html! { details.ask { summary.button { (label) "…" } .question { p { (warning) } (form) } } }
}

pub fn code_field(id: &str, source: &str, is_required: bool) -> Markup {
    html! {
        label for=(id) { "Type " code { (source) } " to confirm" }
        input id=(id) name="confirm" autocomplete="off" autocapitalize="none" spellcheck="false" pattern=(source) required[is_required];
    }
}

pub fn asking_for_code(
    label: &str,
    warning: &str,
    action: &str,
    run_type: RunType,
    source: &str,
    visitor: &Visitor,
) -> Markup {
    let form = html! {
        form method="post" action=(action) {
            (visitor.token())
            input type="hidden" name="type" value=(run_type);
            .field { (code_field(&format!("confirm-{run_type}"), source, true)) }
            button.danger { (label) }
        }
    };
    asking(label, warning, form)
}

fn can_resume(run: &Run) -> bool {
    use RunStatus::{Completed, Queued, Running, Terminated};
    run.replaced_by.is_none() && !matches!(run.status, Queued | Running | Completed | Terminated)
}

pub fn run_controls(run: &Run, visitor: &Visitor) -> Markup {
    let action = |verb: &str| format!("/runs/{}/{verb}", run.id);
    let is_going = matches!(run.status, RunStatus::Queued | RunStatus::Running);
    let warning = "This ends the run for good, and drops what it harvested. A delivery that is being stored is finished first.";
    html! {
        @if is_going { (visitor.button("Suspend", "", &action("suspend"), &[])) }
        @if can_resume(run) { (visitor.button("Resume", "primary", &action("resume"), &[])) }
        @if is_going || can_resume(run) {
            (asking("Terminate", warning, visitor.button("Terminate the run", "danger", &action("terminate"), &[("confirm", "yes")])))
        }
    }
}

pub fn is_useless(file: &FileReport) -> bool {
    file.damage.is_some() || file.counts.read > 0 && file.counts.failed == file.counts.read
}

/// What a refused run can be resumed with.
pub fn ways_out(Report { run, detail }: &Report, visitor: &Visitor) -> Markup {
    let resume = |label, with| {
        visitor.button(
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
                    (asking("Allow the deletions", "Every record that the reload left out leaves the catalog.", resume("Delete them and resume", ("allow_deletions", "yes"))))
                }
                @for file in detail.files.iter().filter(|file| is_useless(file)).take(10) {
                    (asking(&format!("Skip {}", file.name), "The rest is loaded, and this file's content is passed over for good.", resume("Skip it and resume", ("skip_file", &file.name))))
                }
            }
        }
    }
}

pub fn maintenance(pipe: &Pipe, visit: &Visit) -> Markup {
    let action = format!("/pipes/{}/run", pipe.name);
    let runs = [
        (
            RunType::NoHarvest,
            "Renormalize",
            "Maps the stored records again under today's rules. It contacts no source.",
            None,
        ),
        (
            RunType::DedupFrbr,
            "Group now",
            "Runs dedup and FRBR on whatever waits for them, in every source.",
            None,
        ),
        (
            RunType::DeleteAndReload,
            "Reload",
            "Takes all that the source offers now, then sweeps away the rest.",
            Some("Records that the source no longer offers leave the catalog."),
        ),
        (
            RunType::DeleteSource,
            "Delete the records",
            "Removes the source from the catalog. The pipe stays.",
            Some(
                "All the source's records and failures go, and its next run starts from the beginning.",
            ),
        ),
    ];
    let source = pipe.source.as_ref().filter(|source| visit.owns_source(source));
    html! {
        h2 #maintenance { "Maintenance" }
        ul.card.tasks {
            @for (run_type, label, about, warning) in runs {
                @if pipe.can_run(run_type).is_ok() && (warning.is_none() || source.is_some()) {
                    li {
                        p { strong { (label) } " " code.muted { (run_type) } br; (about) }
                        @match warning.zip(source) {
                            Some((warning, source)) => (asking_for_code(label, warning, &action, run_type, source, visit.visitor)),
                            None => (visit.visitor.button(label, "", &action, &[("type", &run_type.to_string())])),
                        }
                    }
                }
            }
        }
    }
}
