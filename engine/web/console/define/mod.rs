//! Defining, editing and deleting a pipe. Its YAML file stays the only place where it is kept.

pub mod delete;
mod feedback;
mod fields;
pub mod form;
mod inputs;
pub mod misnamed;
mod problems;
mod submission;
pub mod text;

use anyhow::{Result, ensure};

use super::{context::RequestContext, reply::conflict};
use crate::{
    model::{Fingerprint, PipeName, RunStatus},
    run,
    site::PipeText,
};

fn saved_text(context: &RequestContext, name: &PipeName) -> Result<PipeText> {
    Ok(PipeText::of(&context.site.pipe_file(name)?.1)?)
}

/// A hash of the file, sent with the form so that a concurrent edit is not overwritten.
fn version(text: &PipeText) -> String {
    format!("{:x}", Fingerprint::of(text.without_passwords().text()).0)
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
