//! Inspects an uploaded file, a run's files or a stored source. An upload can then be previewed
//! through a pipe, and submitted to it.

mod findings;
mod uploads;

use std::fs::File;

use anyhow::{Result, ensure};
use axum::http::StatusCode;
use maud::{Markup, html};

use self::uploads::Upload;
use super::{
    context::RequestContext,
    control,
    layout::{Page, Section},
    markup::*,
    reply::{HttpError, Reply, not_found, status_of},
    rules,
};
use crate::{
    catalog::{
        inspect::{DEFAULT_VALUES, Input, InputFile, Inspection, NoRecords, ReadOptions},
        preview::{self, Selection},
    },
    formats::TextEncoding,
    model::{Mistake, PipeName, Run},
    run::submission::{self, Submission, TooManyWaiting},
    site::{Pipe, Role},
};

const PREVIEWS: usize = 3;
const ABOUT: &str = "See what a file holds, and what is wrong with it, before it is loaded.";

pub fn show(context: &mut RequestContext) -> Result<Reply> {
    uploads::remove_old(context.site, context.user)?;
    match context.field("upload") {
        "" => Ok(form(context)),
        id => show_upload(&Upload::find(id, context.site, context.user)?, context),
    }
}

fn form(context: &RequestContext) -> Reply {
    let main = html! {
        .narrow {
            (heading(&[], "Inspect a file", ABOUT, html! {}))
            form.card method="post" action="/inspect" enctype="multipart/form-data" {
                (context.user.token())
                .row {
                    .field {
                        label for="file" { "File" }
                        input #file type="file" name="file" required aria-describedby="limits";
                    }
                    (pipe_choice(context))
                    button.primary data-busy="Reading…" { "Inspect" }
                }
                p #limits .hint {
                    "MARC in any form, PICA, XML, JSON or a table, compressed or not, of up to "
                    (context.site.settings.max_submission_mb) " MB. Nothing is loaded until you submit it."
                }
            }
        }
    };
    Page::new("Inspect a file", Section::Inspect, main).into()
}

fn pipe_choice(context: &RequestContext) -> Markup {
    let pipes = context.site.all_pipe_settings().filter_map(|(_, read)| read.ok());
    let pipes = pipes.filter(|(_, settings)| settings.normalization.is_some());
    let pipes = pipes.filter_map(|(name, _)| context.own_pipe(name).ok());
    html! {
        .field {
            label for="pipe" { "Preview through pipe" }
            select #pipe name="pipe" {
                option value="" { "None" }
                @for name in pipes { option selected[*name == *context.field("pipe")] { (name) } }
            }
        }
    }
}

fn chosen_pipe(context: &RequestContext) -> Result<Option<Pipe>> {
    let Some(name) = Some(context.field("pipe")).filter(|name| !name.is_empty()) else {
        return Ok(None);
    };
    let name: PipeName = name.parse().map_err(|_| not_found("there is no such pipe"))?;
    Ok(Some(context.site.pipe(&context.own_pipe(name)?)?))
}

pub fn upload(context: &mut RequestContext) -> Result<Reply> {
    let sent = context.request.file.as_ref().ok_or_else(|| Mistake::new("no file was chosen"))?;
    let id = Upload::keep(sent, context.site, context.user)?;
    Ok(Reply::Redirect(address("/inspect", [("upload", &*id), ("pipe", context.field("pipe"))])))
}

fn show_upload(upload: &Upload, context: &mut RequestContext) -> Result<Reply> {
    let (site, pipe) = (context.site, chosen_pipe(context)?);
    let encoding = Some(context.field("encoding")).filter(|name| !name.is_empty());
    let encoding =
        encoding.map(|name| name.parse::<TextEncoding>().map_err(Mistake::new)).transpose()?;
    let files = vec![InputFile { path: upload.path.clone(), name: upload.name.as_str().into() }];
    let options = ReadOptions { encoding, ..ReadOptions::default() };
    let input = Input::files(site, files, chosen_pipe(context)?, &options)?;
    let found = inspect(&input, context);
    let mut through = html! {};
    if let Some(pipe) = &pipe
        && context.field("format").is_empty()
        && found.as_ref().is_ok_and(|found| found.damage().is_none() && found.records > 0)
    {
        through = through_pipe(upload, pipe, context)?;
    }
    let query = ["upload", "pipe", "encoding"].map(|name| (name, context.field(name)));
    let choices = html! {
        form.card.row method="get" action="/inspect" {
            input type="hidden" name="upload" value=(upload.id);
            (pipe_choice(context))
            @if pipe.is_none() {
                .field {
                    label for="encoding" { "Encoding" }
                    input #encoding name="encoding" value=(context.field("encoding")) placeholder="Recognized; or one such as latin-1";
                }
            }
            button data-busy="Reading…" { "Preview" }
        }
        (through)
    };
    let csv = address("/inspect", query.into_iter().chain([("format", "csv")]));
    answer(found, (&upload.name, &[("/inspect", "Inspect")]), &csv, choices, context)
}

/// What loading the file would do, and its first records.
fn through_pipe(upload: &Upload, pipe: &Pipe, context: &RequestContext) -> Result<Markup> {
    let first = |limit| Selection { file: Some(upload.path.clone()), ids: Vec::new(), limit };
    let change = preview::difference(context.site, pipe, &first(usize::MAX))?;
    let previews = preview::preview(context.site, pipe, &first(PREVIEWS), true)?;
    let counts = [
        ("Would be new", change.new),
        ("Would change", change.changed),
        ("Would be deleted", change.deleted.count),
        ("Would fail", change.failed.count),
    ];
    let fields = [("upload", upload.id.as_str()), ("pipe", &*pipe.name)];
    Ok(html! {
        h2 { "Through the pipe " (pipe.name) }
        dl.figures { @for (label, count) in counts { div.zero[count == 0] { dt { (label) } dd { (number(count)) } } } }
        @if !change.failed.examples.is_empty() {
            (notice(Severity::Warning, html! { @for failure in &change.failed.examples { p { (with_code(failure)) } } }))
        }
        @for (at, preview) in previews.iter().enumerate() {
            details.more {
                summary { "Record " (at + 1) @if let Some(title) = preview.pnx.first("display.title") { ": " bdi { (title) } } }
                (rules::result(preview))
            }
        }
        @if context.user.is(Role::Operator) {
            .actions { (context.user.button(&format!("Submit to {}", pipe.name), "primary", "/inspect/submit", &fields)) }
        }
    })
}

pub fn submit(context: &mut RequestContext) -> Result<Reply> {
    let upload = Upload::find(context.field("upload"), context.site, context.user)?;
    let pipe = chosen_pipe(context)?.ok_or_else(|| Mistake::new("no pipe was chosen"))?;
    let body = &File::open(&upload.path)?;
    let sent = Submission { name: &upload.name, is_deletion_list: false, body };
    let run = submission::submit(context.site, &pipe, &sent, context.store).map_err(|error| {
        let is_busy = error.is::<TooManyWaiting>();
        if is_busy {
            HttpError(StatusCode::TOO_MANY_REQUESTS, error.to_string()).into()
        } else {
            error
        }
    })?;
    upload.remove();
    context.service.wake_workers();
    Ok(control::to_run(run.id))
}

pub fn source(context: &mut RequestContext) -> Result<Reply> {
    let source = context.source()?;
    let is_known = !context.site.pipes_of(&source).is_empty();
    ensure!(is_known, not_found("there is no such source with a pipe"));
    let found = inspect(&Input::source(context.site, &source, context.store)?, context);
    let page = format!("/sources/{source}");
    let place = ("Stored records", &[("/sources", "Sources"), (page.as_str(), &*source)][..]);
    answer(found, place, &format!("{page}/inspect?format=csv"), html! {}, context)
}

pub fn run(context: &mut RequestContext) -> Result<Reply> {
    let Run { id, pipe, .. } = context.run()?;
    // The files are read as today's pipe of that name reads them.
    context.own_pipe(pipe)?;
    let found = inspect(&Input::run(context.site, id, context.store)?, context);
    let (page, label) = (format!("/runs/{id}"), format!("Run {id}"));
    let place = ("Delivered files", &[("/", "Pipes"), (page.as_str(), label.as_str())][..]);
    answer(found, place, &format!("{page}/inspect?format=csv"), html! {}, context)
}

fn inspect(input: &Input, context: &mut RequestContext) -> Result<Inspection> {
    Inspection::of(context.site, input, Some(context.store), DEFAULT_VALUES)
}

/// The page with this title and trail, or else the CSV that is at the address `csv`.
fn answer(
    found: Result<Inspection>,
    (title, trail): (&str, &[(&str, &str)]),
    csv: &str,
    above: Markup,
    context: &RequestContext,
) -> Result<Reply> {
    let (status, about, actions, content) = match found {
        Ok(found) if context.field("format") == "csv" => {
            return Ok(Reply::Download {
                name: "inspection.csv".into(),
                body: found.csv()?.into(),
            });
        }
        Ok(found) => {
            let download = html! { a.button href=(csv) { "Download as CSV" } };
            (StatusCode::OK, findings::about(&found), download, findings::findings(&found))
        }
        Err(error) if error.is::<NoRecords>() => {
            (StatusCode::UNPROCESSABLE_ENTITY, String::new(), html! {}, error_notice(&error))
        }
        Err(error) => (status_of(&error), String::new(), html! {}, error_notice(&error)),
    };
    let main = html! { (heading(trail, title, about, actions)) (above) (content) };
    Ok(Page::new(title, Section::Inspect, main).status(status).into())
}
