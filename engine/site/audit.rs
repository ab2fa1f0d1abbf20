//! Writes the audit log. The code that does a thing records it, so every interface is covered alike.

use anyhow::Result;
use jiff::Timestamp;

use super::{Difference, Pipe, Site, ownership::owner_of_run};
use crate::{
    matching::Override,
    model::{
        Actor, AuditAction, AuditEntry, Owner, PipeName, RecordId, Run, RunOptions, RunType,
        SourceCode,
    },
    store::{Counter, Store},
};

#[derive(Clone, Copy)]
pub enum AuditEvent<'a> {
    Started(&'a Run),
    /// With the options that were added.
    Resumed(&'a Run, &'a RunOptions),
    Suspended(&'a Run),
    Terminated(&'a Run),
    /// Its error or warning.
    Dismissed(&'a Run),
    /// With their number, and the pipe's owner.
    DismissedFailures(&'a PipeName, u64, Option<&'a Owner>),
    PipeSaved {
        pipe: &'a Pipe,
        is_new: bool,
    },
    PipeDeleted(&'a PipeName, Option<&'a Owner>),
    Transferred {
        source: &'a SourceCode,
        to: &'a str,
    },
    Decided(&'a Override),
    Withdrew(&'a Override),
    Purged(&'a RecordId),
    /// With the profile's file.
    Tuned(&'a str),
    Shared(&'a [Difference]),
}

impl AuditEvent<'_> {
    fn describe(self) -> (AuditAction, String) {
        use AuditAction as Action;
        match self {
            Self::Started(run) => started(run),
            Self::Resumed(run, more) => {
                (Action::Resume, format!("resumed a run of {}{}", run.pipe, allowed(more)))
            }
            Self::Suspended(run) => (Action::Suspend, format!("suspended a run of {}", run.pipe)),
            Self::Terminated(run) => {
                (Action::Terminate, format!("terminated a run of {}", run.pipe))
            }
            Self::Dismissed(run) => (
                Action::Dismiss,
                format!("dismissed the error or warning of a run of {}", run.pipe),
            ),
            Self::DismissedFailures(pipe, count, _) => {
                (Action::Dismiss, format!("dismissed {count} of the failed records of {pipe}"))
            }
            Self::PipeSaved { pipe, is_new: true } => {
                (Action::DefinePipe, format!("defined the pipe {}", pipe.name))
            }
            Self::PipeSaved { pipe, .. } => {
                (Action::EditPipe, format!("edited the pipe {}", pipe.name))
            }
            Self::PipeDeleted(pipe, _) => (Action::DeletePipe, format!("deleted the pipe {pipe}")),
            Self::Transferred { source, to } => {
                (Action::Transfer, format!("transferred the source {source} to {to}"))
            }
            Self::Decided(decision) => (Action::Decide, format!("decided to keep {decision}")),
            Self::Withdrew(decision) => {
                (Action::Withdraw, format!("withdrew the decision to keep {decision}"))
            }
            Self::Purged(id) => (Action::Purge, format!("purged the history of {id}")),
            Self::Tuned(file) => (Action::Tune, format!("wrote the tuned profile {file}")),
            Self::Shared(files) => {
                let files = Vec::from_iter(files.iter().map(ToString::to_string));
                (Action::Share, format!("shared {}", files.join(", ")))
            }
        }
    }
}

fn started(run: &Run) -> (AuditAction, String) {
    let pipe = &run.pipe;
    let source = run.source.as_ref().unwrap_or(pipe);
    if let Some(undone) = run.undoes {
        return (AuditAction::Undo, format!("asked to undo run {undone} of {pipe}"));
    }
    let text = match run.run_type {
        _ if run.options.submitted => {
            return (AuditAction::Submit, format!("submitted records to {pipe}"));
        }
        _ if run.options.failed_only => format!("retried the failed records of {pipe}"),
        RunType::Regular | RunType::Undo => format!("ran {pipe}"),
        RunType::NoHarvest => format!("renormalized {pipe}"),
        RunType::DeleteAndReload => format!("reloaded {pipe}"),
        RunType::DeleteSource => format!("deleted the records of source {source}"),
        RunType::DedupFrbr => format!("ran dedup and FRBR from {pipe}"),
    };
    (AuditAction::Run, text + &allowed(&run.options))
}

/// The safeguards that were set aside.
fn allowed(options: &RunOptions) -> String {
    let allowed = [(options.allow_deletions, "deletions"), (options.allow_changes, "changes")];
    let allowed = allowed.iter().filter(|(is_allowed, _)| *is_allowed);
    allowed
        .map(|(_, what)| format!(", allowing its {what}"))
        .chain(options.skip_files.iter().map(|file| format!(", skipping {file}")))
        .collect()
}

impl Site {
    /// The same site, with what is done through it recorded under this name.
    pub fn acting_as(&self, actor: Actor) -> Self {
        Self { actor: Some(actor), ..self.clone() }
    }

    /// Records nothing of what the service does by itself, such as a scheduled run.
    pub fn audit(&self, event: AuditEvent, store: &mut Store) -> Result<()> {
        use AuditEvent::*;
        let Some(actor) = &self.actor else { return Ok(()) };
        // The owner whose administrators may read the entry.
        let (pipe, run, owner) = match event {
            Started(run) | Resumed(run, _) | Suspended(run) | Terminated(run) | Dismissed(run) => {
                (Some(&run.pipe), Some(run.id), owner_of_run(run, store)?)
            }
            PipeSaved { pipe, .. } => (Some(&pipe.name), None, pipe.owner()),
            PipeDeleted(pipe, owner) | DismissedFailures(pipe, _, owner) => {
                (Some(pipe), None, owner.cloned())
            }
            Transferred { .. } | Decided(_) | Withdrew(_) | Purged(_) | Tuned(_) | Shared(_) => {
                (None, None, actor.owner.clone())
            }
        };
        let (action, text) = event.describe();
        store.write(|store| {
            let entry = AuditEntry {
                number: store.take_numbers(Counter::AuditEntry, 1)?,
                time: Timestamp::now(),
                user: actor.name.clone(),
                via: actor.via,
                action,
                pipe: pipe.cloned(),
                run,
                text,
            };
            store.add_audit_entry(&entry, owner.as_ref())
        })
    }
}
