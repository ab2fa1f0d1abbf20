//! A pipe's file as text, for what the form doesn't cover.

use anyhow::Result;
use maud::html;

use super::{
    feedback::FormFeedback,
    problems::Editor,
    saved_text,
    submission::{Outcome, Submission, one_save_at_a_time},
    version,
};
use crate::{
    model::PipeName,
    web::console::{
        context::RequestContext,
        layout::{Page, Section},
        markup::heading,
        reply::Reply,
    },
};

pub fn show(context: &mut RequestContext) -> Result<Reply> {
    let name = context.pipe()?;
    let text = saved_text(context, &name)?;
    let message = context
        .site
        .pipe(&name)
        .err()
        .map(|mistakes| FormFeedback::error(&mistakes.into()).message);
    let outcome = FormFeedback { message: message.unwrap_or_default(), ..FormFeedback::default() };
    Ok(page(context, &name, &version(&text), &text.without_passwords().text(), outcome))
}

pub fn submit(context: &mut RequestContext) -> Result<Reply> {
    one_save_at_a_time(context, |context| {
        let (name, typed) = (context.pipe()?, context.raw_field("yaml").unwrap_or_default());
        let submission = saved_text(context, &name).and_then(|saved| {
            let text = saved.clone().replaced(typed)?;
            Submission::of_change(context, Editor::Text, &name, text, saved)
        });
        let (text, outcome) = match submission {
            Ok(submission) => (submission.text.text(), submission.carry_out(context)),
            Err(error) => (typed.to_owned(), Outcome::NotSaved(FormFeedback::error(&error))),
        };
        Ok(match outcome {
            Outcome::Saved(reply) => reply,
            Outcome::NotSaved(it) => page(context, &name, context.field("version"), &text, it),
        })
    })
}

fn page(
    context: &RequestContext,
    name: &PipeName,
    version: &str,
    text: &str,
    outcome: FormFeedback,
) -> Reply {
    let title = format!("Edit {name} as text");
    let main = html! {
        .narrow {
            (heading(&[("/", "Pipes"), (&format!("/pipes/{name}"), name)], &title, "The file is checked before it is saved. A password is stored apart from it.", html! {}))
            (outcome.message)
            form method="post" {
                (context.user.token())
                input type="hidden" name="version" value=(version);
                .field {
                    label for="yaml" { "The pipe's YAML" }
                    .numbered {
                        // Browsers drop a text area's first line break.
                        textarea #yaml .code name="yaml" rows=(text.lines().count().clamp(12, 36) + 4) spellcheck="false" wrap="off" { "\n" (text) }
                    }
                }
                (outcome.buttons())
            }
        }
    };
    Page::new(title, Section::Pipes, main).status(outcome.status).into()
}
