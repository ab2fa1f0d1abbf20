//! Defining, editing and deleting a pipe. Its YAML file stays the only place where it is kept.

pub mod delete;
mod fields;
pub mod form;
mod problems;
pub mod text;

use anyhow::{Result, ensure};
use axum::http::StatusCode;
use maud::{Markup, html};

use self::problems::FieldError;
use super::{
    context::RequestContext,
    layout::FormResult,
    markup::{Severity, error_notice, notice},
    reply::{Reply, conflict, forbidden, status_of},
};
use crate::{
    model::{Fingerprint, PipeName, RunStatus},
    run,
    site::{AuditEvent, Pipe, PipeText},
};

const LINES_SHOWN: usize = 25;

/// What to show on a form that was submitted and not saved: errors, or a connection test.
struct FormFeedback {
    status: StatusCode,
    message: Markup,
    problems: Vec<FieldError>,
}

impl FormFeedback {
    fn none() -> Self {
        Self { status: StatusCode::OK, message: html! {}, problems: Vec::new() }
    }

    fn error(error: &anyhow::Error) -> Self {
        Self { status: status_of(error), message: error_notice(error), ..Self::none() }
    }

    /// An error in the YAML that was generated from the form.
    fn of_fields(error: &anyhow::Error, text: &PipeText) -> Self {
        match problems::problems(error, text) {
            Some(problems) => {
                Self { status: status_of(error), message: problems::summary(&problems), problems }
            }
            None => Self::error(error),
        }
    }
}

fn saved_text(context: &RequestContext, name: &PipeName) -> Result<PipeText> {
    Ok(PipeText::of(&context.site.pipe_file(name)?.1)?)
}

/// A hash of the file, sent with the form so that a concurrent edit is not overwritten.
fn version(text: &PipeText) -> String {
    format!("{:x}", Fingerprint::of(text.text()).0)
}

fn text_if_unchanged(context: &RequestContext, name: &PipeName) -> Result<PipeText> {
    let text = saved_text(context, name)?;
    let why = "the pipe's file has changed since this page was opened; open it again, and repeat your change";
    ensure!(context.field("version") == version(&text), conflict(why));
    Ok(text)
}

fn ensure_idle(context: &mut RequestContext, name: &PipeName) -> Result<()> {
    for run in context.store.runs_with_status(&[RunStatus::Running])? {
        let run = run::current_status(run, context.store)?;
        let why = format!(
            "the pipe {name} can't be changed while run {} is in progress; wait for it, or suspend it",
            run.id
        );
        ensure!(run.pipe != *name || run.status != RunStatus::Running, conflict(why));
    }
    Ok(())
}

/// An administrator of one owner can't give a pipe to another owner, or use another's settings or
/// records.
fn ensure_own(context: &RequestContext, pipe: &Pipe) -> Result<()> {
    context.access.objection_to(pipe).map_or(Ok(()), |why| Err(forbidden(why).into()))
}

/// Checks the text, then tests its connection or saves it, as the button that was pressed says.
fn test_or_save(
    context: &mut RequestContext,
    name: &PipeName,
    text: &PipeText,
) -> Result<Result<Reply, FormFeedback>> {
    let pipe = context.site.compile_pipe(name.clone(), &text.file())?;
    ensure_own(context, &pipe)?;
    if context.field("action") != "save" {
        return Ok(Err(test_connection(context, &pipe)));
    }
    ensure_idle(context, name)?;
    let is_new = context.site.pipe_file(name).is_err();
    context.site.save_pipe(text)?;
    context.site.audit(AuditEvent::PipeSaved { pipe: &pipe, is_new }, context.store)?;
    Ok(Ok(Reply::Redirect(format!("/pipes/{name}?done={}", FormResult::Saved))))
}

fn test_connection(context: &RequestContext, pipe: &Pipe) -> FormFeedback {
    let lines = match run::preview_harvest(context.site, pipe) {
        Ok(lines) => lines,
        Err(error) => {
            return FormFeedback {
                status: StatusCode::UNPROCESSABLE_ENTITY,
                ..FormFeedback::error(&error)
            };
        }
    };
    let verdict = if pipe.settings.run_type.harvests() {
        "The connection works."
    } else {
        "The settings are valid."
    };
    let message = html! {
        p { strong { (verdict) } " Nothing is saved yet." }
        ul {
            @for line in lines.iter().take(LINES_SHOWN) { li { (line) } }
            @if lines.len() > LINES_SHOWN { li { "and " (lines.len() - LINES_SHOWN) " more" } }
        }
    };
    FormFeedback { message: notice(Severity::Good, message), ..FormFeedback::none() }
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
