//! Deletes a pipe's file, and with it its schedule, after asking what becomes of its
//! records.

use anyhow::{Result, bail, ensure};
use maud::html;

use super::{ensure_idle, saved_text};
use crate::{
    model::{Mistake, RunOptions, RunStatus},
    run::{self, Observer},
    site::{AuditEvent, Ownership, Pipe},
    web::console::{
        context::RequestContext,
        control,
        layout::{FormResult, Page, Section},
        markup::{counted, heading},
        reply::{Reply, conflict},
    },
};

pub fn ask(context: &mut RequestContext) -> Result<Reply> {
    let name = context.pipe()?;
    let source = Ownership::update(context.site, context.store)?.source_of_its_own(&name).cloned();
    let counts = context.store.record_counts()?.into_iter();
    let records = counts
        .filter(|count| Some(&count.source) == source.as_ref() && count.state.is_present())
        .map(|count| count.total)
        .sum();
    let (title, pipe) = (format!("Delete {name}"), format!("/pipes/{name}"));
    let main = html! {
        .narrow {
            (heading(&[("/", "Pipes"), (&pipe, &name)], &title, "This removes the pipe's file and ends its schedule. Its history stays.", html! {}))
            form method="post" {
                (context.user.token())
                fieldset.card {
                    legend { "What should happen to its records?" }
                    label.choice {
                        input type="radio" name="records" value="keep" required checked[source.is_none()];
                        span { strong { "Keep them in the catalog" } br; "They stay as they are, and can be deleted later under Sources." }
                    }
                    @if let Some(source) = &source {
                        label.choice {
                            input type="radio" name="records" value="delete";
                            span { strong { "Delete them too" } br; "The source's " (counted(records, "record")) " will leave the catalog." }
                        }
                        .field.if-deleting { (control::code_field("confirm", source, false)) }
                    } @else {
                        p.muted { "They can't be deleted with it, because the pipe has no source, shares it with another pipe or owner, or has invalid YAML." }
                    }
                }
                .actions { button.danger { "Delete the pipe" } a.button href=(pipe) { "Cancel" } }
            }
        }
    };
    Ok(Page::new(title, Section::Pipes, main).into())
}

pub fn delete(context: &mut RequestContext) -> Result<Reply> {
    let name = context.pipe()?;
    let ownership = Ownership::update(context.site, context.store)?;
    let source_to_delete = match (context.field("records"), ownership.source_of_its_own(&name)) {
        ("keep", _) => None,
        ("delete", Some(source)) => {
            control::confirm_source(context, source).map(|()| Some(source))?
        }
        ("delete", None) => {
            bail!(conflict(
                "the pipe has no source, shares it with another pipe or owner, or has invalid YAML"
            ))
        }
        _ => bail!(Mistake::new("choose whether to keep or delete the pipe's records")),
    };
    for (other, settings) in
        context.site.pipe_names().iter().filter_map(|other| context.site.pipe_settings(other).ok())
    {
        let extends_it = settings.extends.is_some_and(|base| base.value == name);
        ensure!(
            !extends_it,
            conflict(format!("the pipe {other} extends {name}; change or delete that one first"))
        );
    }
    ensure_idle(context, &name)?;
    let text = saved_text(context, &name)?;
    for waiting in context.store.runs_with_status(&[
        RunStatus::Queued,
        RunStatus::Suspended,
        RunStatus::Interrupted,
    ])? {
        if waiting.pipe == name && context.access.owns_run(&waiting) {
            run::terminate(context.site, waiting.id, &Observer::default())?;
        }
    }
    context.site.remove_pipe(&text, context.store)?;
    let owner = ownership.pipe(&name).and_then(|pipe| pipe.owner.as_ref());
    context.site.audit(AuditEvent::PipeDeleted(&name, owner), context.store)?;
    if let Some(source) = source_to_delete {
        control::queue(context, &Pipe::without_file(&name, source)?, RunOptions::default())?;
    }
    Ownership::update(context.site, context.store)?;
    Ok(Reply::Redirect(format!("/?done={}", FormResult::Deleted)))
}
