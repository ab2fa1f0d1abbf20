//! Shows what undoing a run would do, and starts the undo once that is confirmed.

use anyhow::Result;
use maud::html;

use super::{
    context::RequestContext,
    control,
    layout::{Page, Section},
    markup::*,
    reply::Reply,
    runs,
};
use crate::{
    catalog::report::Report,
    model::{RunId, RunOptions},
    run::{self, Observer},
    site::Pipe,
};

/// A dry run over more records than this would keep the page waiting.
const MOST_RECORDS_TRIED: u64 = 200_000;

fn plan(context: &mut RequestContext, id: RunId) -> Result<(Pipe, RunOptions)> {
    let (pipe, options) = run::undo::plan(context.site, id, context.store)?;
    context.own_pipe(pipe.name.clone())?;
    Ok((pipe, options))
}

pub fn ask(context: &mut RequestContext) -> Result<Reply> {
    let undone = context.run()?;
    let (pipe, options) = plan(context, undone.id)?;
    let is_small = undone.counts.changed() <= MOST_RECORDS_TRIED;
    let tried = is_small.then(|| run::dry_run(context.site, &pipe, options, &Observer::default()));
    let tried = tried.transpose()?.map(|(run, detail)| Report { run, detail });
    let (title, back) = (format!("Undo run {}", undone.id), format!("/runs/{}", undone.id));
    let about = "The records go back to what they were before the run, under today's rules. \
                 Those that a later run changed are left as they are. The undo can be undone too.";
    let confirm = context.user.button(
        "Undo the run",
        "danger",
        &format!("{back}/undo"),
        &[("confirm", "yes")],
    );
    let main = html! {
        (heading(&[("/", "Pipes"), (&back, &format!("Run {}", undone.id))], &title, about, confirm))
        @match &tried {
            Some(report) => {
                h2 { "What the undo would do" }
                (runs::figures(report.run.counts))
                (runs::findings(report, false))
                (runs::field_changes(&report.detail.fields, false))
            }
            None => {
                h2 { "What the run did" }
                (runs::figures(undone.counts))
            }
        }
    };
    Ok(Page::new(title, Section::Pipes, main).into())
}

pub fn undo(context: &mut RequestContext) -> Result<Reply> {
    let id = context.run()?.id;
    control::confirm(context)?;
    let (pipe, options) = plan(context, id)?;
    control::queue(context, &pipe, options).map(control::to_run)
}
