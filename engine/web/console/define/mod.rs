//! Defining, editing and deleting a pipe. Its YAML file stays the only place where it is kept.

pub mod delete;
mod fields;
pub mod form;
mod problems;
pub mod text;

use anyhow::{Result, ensure};
use axum::http::StatusCode;
use maud::{Markup, html};

use self::problems::Problem;
use super::{
    layout::Done,
    markup::{Tone, error_notice, notice},
    reply::{Reply, conflict, forbidden, status_of},
    visit::Visit,
};
use crate::{
    catalog::status::stored_sources,
    model::{Fingerprint, PipeName, RunStatus},
    run,
    site::{Pipe, PipeText},
};

const LINES_SHOWN: usize = 25;

/// What came of a form that was sent and not saved.
struct Outcome {
    status: StatusCode,
    message: Markup,
    problems: Vec<Problem>,
}

impl Outcome {
    fn none() -> Self {
        Self { status: StatusCode::OK, message: html! {}, problems: Vec::new() }
    }

    fn error(error: &anyhow::Error) -> Self {
        Self { status: status_of(error), message: error_notice(error), ..Self::none() }
    }

    /// An error in the text that the form's fields made.
    fn of_fields(error: &anyhow::Error, text: &PipeText) -> Self {
        match problems::problems(error, text) {
            Some(problems) => {
                Self { status: status_of(error), message: problems::summary(&problems), problems }
            }
            None => Self::error(error),
        }
    }
}

fn saved_text(visit: &Visit, name: &PipeName) -> Result<PipeText> {
    Ok(PipeText::of(&visit.site.pipe_file(name)?.1)?)
}

/// Goes out with a form and comes back with it, so that nobody overwrites a change they never saw.
fn version(text: &PipeText) -> String {
    format!("{:x}", Fingerprint::of(text.text()).0)
}

fn unchanged_text(visit: &Visit, name: &PipeName) -> Result<PipeText> {
    let text = saved_text(visit, name)?;
    let why = "the pipe's file has changed since this page was opened; open it again, and repeat your change";
    ensure!(visit.field("version") == version(&text), conflict(why));
    Ok(text)
}

fn ensure_idle(visit: &mut Visit, name: &PipeName) -> Result<()> {
    for run in visit.store.runs_with_status(&[RunStatus::Running])? {
        let run = run::current_status(run, visit.store)?;
        let why = format!(
            "the pipe {name} can't be changed while run {} is going; wait for it, or suspend it",
            run.id
        );
        ensure!(run.pipe != *name || run.status != RunStatus::Running, conflict(why));
    }
    Ok(())
}

/// An administrator of one owner can't hand a pipe away, or reach another's settings or records.
fn ensure_own(visit: &mut Visit, pipe: &Pipe) -> Result<()> {
    let Some(owner) = &visit.visitor.owner else { return Ok(()) };
    let settings = &pipe.settings;
    ensure!(
        visit.visitor.owns(settings.owner.as_deref()),
        forbidden(format!("your pipes must have the owner {owner}"))
    );
    if let Some(base) = &settings.extends {
        ensure!(
            visit.owns_pipe(base),
            forbidden(format!("the pipe {} is another owner's", base.value))
        );
    }
    let before =
        visit.site.pipe_settings(&pipe.name).ok().and_then(|(name, saved)| saved.source_of(&name));
    if let Some(source) = pipe.source.as_ref().filter(|source| before.as_ref() != Some(source)) {
        let is_free = visit.site.pipes_of(source).is_empty()
            && !stored_sources(visit.store)?.contains(source);
        ensure!(
            is_free || visit.owns_source(source),
            forbidden(format!("the source {source} is another owner's"))
        );
    }
    Ok(())
}

/// Checks the text, then tests its connection or saves it, as the button that was pressed says.
fn carry_out(
    visit: &mut Visit,
    name: &PipeName,
    text: &PipeText,
) -> Result<Result<Reply, Outcome>> {
    let pipe = visit.site.compile_pipe(name.clone(), &text.file())?;
    ensure_own(visit, &pipe)?;
    if visit.field("action") != "save" {
        return Ok(Err(test_connection(visit, &pipe)));
    }
    ensure_idle(visit, name)?;
    visit.site.save_pipe(text)?;
    Ok(Ok(Reply::Redirect(format!("/pipes/{name}?done={}", Done::Saved))))
}

fn test_connection(visit: &Visit, pipe: &Pipe) -> Outcome {
    let lines = match run::preview_harvest(visit.site, pipe) {
        Ok(lines) => lines,
        Err(error) => {
            return Outcome { status: StatusCode::UNPROCESSABLE_ENTITY, ..Outcome::error(&error) };
        }
    };
    let verdict = if pipe.settings.run_type.harvests() {
        "The connection works."
    } else {
        "The settings are in order."
    };
    let message = html! {
        p { strong { (verdict) } " Nothing is saved yet." }
        ul {
            @for line in lines.iter().take(LINES_SHOWN) { li { (line) } }
            @if lines.len() > LINES_SHOWN { li { "and " (lines.len() - LINES_SHOWN) " more" } }
        }
    };
    Outcome { message: notice(Tone::Good, message), ..Outcome::none() }
}

/// The first button is the one that Enter presses, so it is the harmless one.
fn buttons() -> Markup {
    html! {
        .actions.foot {
            button name="action" value="test" data-busy="Testing…" { "Test connection" }
            button.primary name="action" value="save" { "Save" }
        }
    }
}
