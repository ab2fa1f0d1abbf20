//! The form that defines a new pipe or edits one.

use anyhow::{Result, ensure};
use maud::{Markup, html};
use serde_json::Value as Json;

use super::{
    FormFeedback, buttons,
    fields::{FIELDS, Field, FormSection},
    saved_text, test_or_save, text_if_unchanged, version,
};
use crate::{
    model::{Mistake, PipeName, yaml::Node},
    site::PipeText,
    web::console::{
        context::RequestContext,
        layout::{Page, Section},
        markup::heading,
        reply::{Reply, conflict},
    },
};

const METHOD: &str = "harvest.method";

pub fn show(context: &mut RequestContext) -> Result<Reply> {
    if !context.has_path_param("pipe") {
        let defaults = serde_json::json!({
            "owner": context.user.owner.as_deref().unwrap_or_default(),
            "harvest": {"method": "copy"},
            "normalization": "marc21",
            "enrichment": "standard",
            "hold_when": {"deleted": 25, "shrunk": 25, "older": 25},
        });
        let defaults = Node::parse("", defaults.to_string().as_bytes())?;
        return Ok(page(context, None, "", &|field| field.shown(&defaults), FormFeedback::none()));
    }
    let name = context.pipe()?;
    let text = saved_text(context, &name)?;
    // The form can't show what is inherited, or fix YAML that can't be parsed.
    let is_plain = context.site.pipe_settings(&name).is_ok_and(|(_, pipe)| pipe.extends.is_none());
    if !is_plain {
        return Ok(Reply::Redirect(format!("/pipes/{name}/yaml")));
    }
    let file = text.file().yaml()?;
    Ok(page(
        context,
        Some(&name),
        &version(&text),
        &|field| field.shown(&file),
        FormFeedback::none(),
    ))
}

pub fn submit(context: &mut RequestContext) -> Result<Reply> {
    let existing = context.has_path_param("pipe").then(|| context.pipe()).transpose()?;
    let outcome = match edited(context, existing.as_ref()) {
        Ok((name, text)) => match test_or_save(context, &name, &text) {
            Ok(Ok(reply)) => return Ok(reply),
            Ok(Err(outcome)) => outcome,
            Err(error) => FormFeedback::of_fields(&error, &text),
        },
        Err(error) => FormFeedback::error(&error),
    };
    let typed = |field: &Field| context.raw_field(&field.name()).map(str::to_owned);
    Ok(page(context, existing.as_ref(), context.field("version"), &typed, outcome))
}

/// The file with those fields changed that were changed in the form, and no others.
fn edited(context: &RequestContext, existing: Option<&PipeName>) -> Result<(PipeName, PipeText)> {
    let (name, mut text) = match existing {
        Some(name) => (name.clone(), text_if_unchanged(context, name)?),
        None => {
            let name: PipeName = context.field("name").parse().map_err(Mistake::new)?;
            // Some file systems don't tell north.yaml from North.yaml.
            let is_taken =
                context.site.pipe_names().iter().any(|known| known.eq_ignore_ascii_case(&name));
            ensure!(!is_taken, conflict(format!("there is a pipe called {name} already")));
            (name.clone(), PipeText::empty(&name))
        }
    };
    let before = text.file().yaml()?;
    let method = context.field(METHOD);
    let old_method =
        FIELDS.iter().find(|field| field.name() == METHOD).and_then(|field| field.shown(&before));
    let is_new_method =
        context.raw_field(METHOD).is_some() && old_method.as_deref() != Some(method);
    let mut fields = Vec::from_iter(FIELDS.iter());
    fields.sort_by_key(|field| field.part as u8);
    for field in fields {
        let is_unused = field.block == Some("harvest")
            && is_new_method
            && (method.is_empty() || !field.applies_to(method));
        let value = match (context.raw_field(&field.name()), field.shown(&before)) {
            _ if is_unused => field.node(&before).map(|_| Json::Null),
            (Some(typed), Some(shown)) => {
                Some(field.value(typed)).filter(|value| *value != field.value(&shown))
            }
            _ => None,
        };
        if let Some(value) = value {
            text.set(field.block, &field.key, &value)?;
        }
    }
    Ok((name, text))
}

fn page(
    context: &RequestContext,
    name: Option<&PipeName>,
    version: &str,
    value: &dyn Fn(&Field) -> Option<String>,
    outcome: FormFeedback,
) -> Reply {
    let files = context.site.files();
    let method =
        FIELDS.iter().find(|field| field.name() == METHOD).and_then(value).unwrap_or_default();
    let of = |part: FormSection| FIELDS.iter().filter(move |field| field.part == part);
    let problem = |field: &Field| {
        let mut problems = outcome.problems.iter();
        let own = problems.find(|it| it.field.is_some_and(|own| own.name() == field.name()));
        own.map(|problem| problem.text.as_str())
    };
    let fields = |part| html! { @for field in of(part) { (field.render(value(field).as_deref(), problem(field), &method, &files)) } };
    let section = |legend: &str, about: &str, main_fields: Markup, more: Option<FormSection>| {
        html! {
            fieldset.card {
                legend { (legend) }
                p.muted { (about) }
                .fields { (main_fields) }
                @if let Some(part) = more {
                    details open[of(part).any(|field| problem(field).is_some() || value(field).is_some_and(|value| !value.is_empty()))] {
                        summary { "More settings" span.unseen { ": " (legend) } }
                        .fields { (fields(part)) }
                    }
                }
            }
        }
    };
    let about = html! {
        @if name.is_none() {
            .field {
                label for="name" { "Name" }
                input #name name="name" value=(context.field("name")) required pattern="\\w+" maxlength="100" autocomplete="off" aria-describedby="name-hint";
                p.hint #name-hint { "Letters, digits and underscores. It also names the pipe's file." }
            }
        }
        (fields(FormSection::About))
    };
    let (title, top) = match name {
        Some(name) => {
            let (title, pipe) = (format!("Edit {name}"), format!("/pipes/{name}"));
            let as_text = html! { a.button href={ (pipe) "/yaml" } { "Edit as text" } };
            (
                title.clone(),
                heading(
                    &[("/", "Pipes"), (&pipe, name)],
                    title,
                    "Only what you change is rewritten. The file keeps its comments.",
                    as_text,
                ),
            )
        }
        None => (
            "Define a pipe".into(),
            heading(
                &[("/", "Pipes")],
                "Define a pipe",
                "It is saved as a plain YAML file in the site's pipes folder.",
                html! {},
            ),
        ),
    };
    let main = html! {
        .narrow {
            (top)
            (outcome.message)
            form method="post" {
                (context.user.token())
                input type="hidden" name="version" value=(version);
                (section("The pipe", "What it is called, and whose records it brings.", about, None))
                (section("Harvest", "Where the records come from.", fields(FormSection::Harvest), Some(FormSection::MoreHarvest)))
                (section("Records", "How they are read and mapped to PNX.", fields(FormSection::Records), Some(FormSection::MoreRecords)))
                (section("Runs", "When it runs, how many records may fail, and which deliveries wait for your approval.", fields(FormSection::Runs), Some(FormSection::MoreRuns)))
                (buttons())
            }
        }
    };
    Page::new(title, Section::Pipes, main).status(outcome.status).into()
}
