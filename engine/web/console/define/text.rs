//! A pipe's file as text, for what the form doesn't cover.

use anyhow::Result;
use maud::html;

use super::{FormFeedback, buttons, saved_text, test_or_save, text_if_unchanged, version};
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
    let outcome = FormFeedback { message: message.unwrap_or_default(), ..FormFeedback::none() };
    Ok(page(context, &name, &version(&text), &text.text(), outcome))
}

pub fn submit(context: &mut RequestContext) -> Result<Reply> {
    let (name, typed) = (context.pipe()?, context.raw_field("yaml").unwrap_or_default());
    let done = text_if_unchanged(context, &name)
        .and_then(|text| test_or_save(context, &name, &text.replaced(typed)?));
    let outcome = match done {
        Ok(Ok(reply)) => return Ok(reply),
        Ok(Err(outcome)) => outcome,
        Err(error) => FormFeedback::error(&error),
    };
    Ok(page(context, &name, context.field("version"), typed, outcome))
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
            (heading(&[("/", "Pipes"), (&format!("/pipes/{name}"), name)], &title, "The file is checked before it is saved.", html! {}))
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
                (buttons())
            }
        }
    };
    Page::new(title, Section::Pipes, main).status(outcome.status).into()
}
