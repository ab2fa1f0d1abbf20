//! The form that defines a new pipe or edits one.

use anyhow::Result;
use axum::http::StatusCode;
use maud::{Markup, html};
use serde_json::Value as Json;

use super::{
    feedback::FormFeedback,
    fields::{FIELDS, Field, FormSection, InputKind, METHOD, written_password},
    inputs::FormState,
    problems::{Editor, FieldError, Input},
    saved_text,
    submission::{Outcome, Submission, is_save, one_save_at_a_time, saved_reply},
    version,
};
use crate::{
    model::{Mistake, Owner, PipeName, Secret, yaml::Node},
    site::PipeText,
    web::console::{
        context::RequestContext,
        layout::{Page, Section},
        markup::heading,
        reply::Reply,
    },
};

/// Stands in for a name that can't be used, so that the other fields are still checked.
const NO_NAME: &str = "new_pipe";

pub fn show(context: &mut RequestContext) -> Result<Reply> {
    if !context.has_path_param("pipe") {
        // The site's own limits must not be overridden unasked.
        let limits = context.site.settings.hold_when;
        let holds =
            [("deleted", limits.deleted), ("shrunk", limits.shrunk), ("older", limits.older)];
        let holds = holds.into_iter().filter(|(_, of_site)| of_site.is_none());
        let holds = serde_json::Map::from_iter(holds.map(|(key, _)| (key.to_owned(), 25.into())));
        let defaults = serde_json::json!({
            "owner": context.user.owner.as_deref().unwrap_or_default(),
            "harvest": {"method": "copy"},
            "normalization": "marc21",
            "enrichment": "standard",
            "hold_when": holds,
        });
        let defaults = Node::parse("", defaults.to_string().as_bytes())?;
        return Ok(page(
            context,
            None,
            "",
            &|field| field.shown(&defaults),
            FormFeedback::default(),
        ));
    }
    let name = context.pipe()?;
    let text = saved_text(context, &name)?;
    // The form can't show what is inherited, or fix YAML that can't be parsed.
    let is_plain = context.site.pipe_settings(&name).is_ok_and(|(_, pipe)| pipe.extends.is_none());
    if !is_plain {
        return Ok(Reply::Redirect(format!("/pipes/{name}/yaml")));
    }
    let file = text.without_passwords().file().yaml()?;
    Ok(page(
        context,
        Some(&name),
        &version(&text),
        &|field| field.shown(&file),
        FormFeedback::default(),
    ))
}

pub fn submit(context: &mut RequestContext) -> Result<Reply> {
    one_save_at_a_time(context, |context| {
        let existing = context.has_path_param("pipe").then(|| context.pipe()).transpose()?;
        let submission = match &existing {
            Some(name) => edited(context, name),
            None => defined(context),
        };
        let file = submission.as_ref().ok().and_then(|it| it.text.file().yaml().ok());
        let outcome = match submission {
            Ok(submission) if existing.is_none() && is_repeated(context, &submission) => {
                return Ok(saved_reply(&context.field("name").parse().map_err(Mistake::new)?));
            }
            Ok(submission) => submission.carry_out(context),
            Err(error) => Outcome::NotSaved(FormFeedback::error(&error)),
        };
        let value = |field: &Field| match field.kind {
            InputKind::Secret => file.as_ref().map_or(Some(String::new()), |it| field.shown(it)),
            _ => typed(context, field),
        };
        Ok(match outcome {
            Outcome::Saved(reply) => reply,
            Outcome::NotSaved(feedback) => {
                page(context, existing.as_ref(), context.field("version"), &value, feedback)
            }
        })
    })
}

/// `None` if the field was not sent. A list of checkboxes sends a value for each.
fn typed(context: &RequestContext, field: &Field) -> Option<String> {
    let name = field.name();
    let values = context.request.all(&name).filter(|value| !value.is_empty());
    context.raw_field(&name).map(|_| Vec::from_iter(values).join("\n"))
}

/// A password's field comes back empty unless it was typed in.
fn typed_password(context: &RequestContext, field: &Field, shown: &str) -> Option<String> {
    let beside = |what: &str| context.raw_field(&format!("{}.{what}", field.name()));
    let stored = beside("stored").unwrap_or(shown);
    Some(match typed(context, field)? {
        typed if typed.is_empty() => {
            let is_kept = beside("remove").is_none() && Secret::stored_id(stored).is_some();
            if is_kept { stored.to_owned() } else { typed }
        }
        typed if typed == shown => typed,
        typed => written_password(&typed),
    })
}

/// The user's own pipe that already has the name that was typed.
fn namesake(context: &RequestContext) -> Option<PipeText> {
    // `context.access` may be older than the pipe.
    let (name, settings) = context.site.pipe_settings(context.field("name")).ok()?;
    let owner = Owner::of_pipe(settings.owner.as_deref());
    let is_own = context.user.owner().is_none_or(|own| Some(own) == owner);
    saved_text(context, &name).ok().filter(|_| is_own)
}

/// The second click of a double click finds the pipe that the first one made.
fn is_repeated(context: &RequestContext, submission: &Submission) -> bool {
    is_save(context) && namesake(context).is_some_and(|it| it.text() == submission.text.text())
}

fn defined(context: &RequestContext) -> Result<Submission> {
    let typed = context.field("name");
    // Some file systems don't tell north.yaml from North.yaml.
    let is_taken = context.site.pipe_names().iter().any(|known| known.eq_ignore_ascii_case(typed));
    let (checked, refusal) = match is_taken {
        true => (Err(format!("there is a pipe called {typed} already")), StatusCode::CONFLICT),
        false => (typed.parse::<PipeName>(), StatusCode::UNPROCESSABLE_ENTITY),
    };
    let name = checked.clone().or_else(|_| NO_NAME.parse()).map_err(Mistake::new)?;
    let problem = checked.err().map(|text| FieldError { inputs: vec![Input::Name], text });
    let mut text = with_typed(context, PipeText::empty(&name))?;
    context.site.store_passwords(&name, &mut text, namesake(context).as_ref())?;
    let problems = Vec::from_iter(problem);
    Ok(Submission { editor: Editor::Form, name, text, saved: None, problems, refusal })
}

fn edited(context: &RequestContext, name: &PipeName) -> Result<Submission> {
    let saved = saved_text(context, name)?;
    let text = with_typed(context, saved.without_passwords())?;
    Submission::of_change(context, Editor::Form, name, text, saved)
}

/// The text with those fields changed that were changed in the form, and no others.
fn with_typed(context: &RequestContext, mut text: PipeText) -> Result<PipeText> {
    let before = text.file().yaml()?;
    let method = context.raw_field(METHOD).map(str::trim);
    let mut fields = Vec::from_iter(FIELDS.iter());
    fields.sort_by_key(|field| field.part as u8);
    for field in fields {
        // The form hides these, so a mistake in one could not be fixed there.
        let is_unused = field.block == Some("harvest")
            && method.is_some_and(|method| method.is_empty() || !field.applies_to(method));
        let value = match field.shown(&before) {
            _ if is_unused => field.node(&before).map(|_| Json::Null),
            Some(shown) => {
                let typed = match field.kind {
                    InputKind::Secret => typed_password(context, field, &shown),
                    _ => typed(context, field),
                };
                typed.map(|typed| field.value(&typed)).filter(|it| *it != field.value(&shown))
            }
            None => None,
        };
        if let Some(value) = value {
            text.set(field.block, &field.key, &value)?;
        }
    }
    Ok(text)
}

fn page(
    context: &RequestContext,
    name: Option<&PipeName>,
    version: &str,
    value: &dyn Fn(&Field) -> Option<String>,
    outcome: FormFeedback,
) -> Reply {
    let files = context.site.files();
    let method = Field::named(METHOD).and_then(value).unwrap_or_default();
    let state = FormState { method: &method, files: &files, feedback: &outcome };
    let of = |part: FormSection| FIELDS.iter().filter(move |field| field.part == part);
    let fields =
        |part| html! { @for field in of(part) { (state.field(field, value(field).as_deref())) } };
    let name_problems = outcome.problems_at(Input::Name);
    let section = |legend: &str, about: &str, main_fields: Markup, more: Option<FormSection>| {
        html! {
            fieldset.card {
                legend { (legend) }
                p.muted { (about) }
                .fields { (main_fields) }
                @if let Some(part) = more {
                    details open[of(part).any(|field| !state.problems(field).is_empty() || value(field).is_some_and(|value| !value.is_empty()))] {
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
                input #name name="name" value=(context.field("name")) required pattern="\\w+" maxlength="100" autocomplete="off" aria-describedby="name-hint" aria-invalid=[(!name_problems.is_empty()).then_some("true")];
                p.hint #name-hint { (state.causes(&name_problems)) "Letters, digits and underscores. It also names the pipe's file." }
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
                (outcome.buttons())
            }
        }
    };
    Page::new(title, Section::Pipes, main).status(outcome.status).into()
}
