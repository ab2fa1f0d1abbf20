//! A pipe's file as text, for what the form doesn't cover.

use anyhow::Result;
use maud::html;

use super::{Outcome, buttons, carry_out, saved_text, unchanged_text, version};
use crate::{
    model::PipeName,
    web::console::{
        layout::{Page, Section},
        markup::heading,
        reply::Reply,
        visit::Visit,
    },
};

pub fn show(visit: &mut Visit) -> Result<Reply> {
    let name = visit.pipe()?;
    let text = saved_text(visit, &name)?;
    let message =
        visit.site.pipe(&name).err().map(|mistakes| Outcome::error(&mistakes.into()).message);
    let outcome = Outcome { message: message.unwrap_or_default(), ..Outcome::none() };
    Ok(page(visit, &name, &version(&text), &text.text(), outcome))
}

pub fn submit(visit: &mut Visit) -> Result<Reply> {
    let (name, typed) = (visit.pipe()?, visit.typed("yaml").unwrap_or_default());
    let done = unchanged_text(visit, &name)
        .and_then(|text| carry_out(visit, &name, &text.replaced(typed)?));
    let outcome = match done {
        Ok(Ok(reply)) => return Ok(reply),
        Ok(Err(outcome)) => outcome,
        Err(error) => Outcome::error(&error),
    };
    Ok(page(visit, &name, visit.field("version"), typed, outcome))
}

fn page(visit: &Visit, name: &PipeName, version: &str, text: &str, outcome: Outcome) -> Reply {
    let title = format!("Edit {name} as text");
    let main = html! {
        .narrow {
            (heading(&[("/", "Pipes"), (&format!("/pipes/{name}"), name)], &title, "The file is checked before it is saved.", html! {}))
            (outcome.message)
            form method="post" {
                (visit.visitor.token())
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
