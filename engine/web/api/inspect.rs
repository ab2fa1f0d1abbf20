//! What a posted file, a run's files or a stored source hold, and what is wrong with them.

use anyhow::{Context, Result, ensure};
use axum::{
    Json,
    body::Body,
    extract::{Path, Query, State},
    http::{HeaderMap, StatusCode, header},
    response::{IntoResponse, Response},
};
use serde::Deserialize;
use tempfile::NamedTempFile;

use super::{ApiResult, App, Problem, access::Caller, reports::Format, submissions::receive_file};
use crate::{
    catalog::inspect::{DEFAULT_VALUES, Input, InputFile, Inspection, NoRecords, ReadOptions},
    formats::TextEncoding,
    model::{RunId, SourceCode},
    site::{Permission, Site},
    store::Store,
    web::upload,
};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Params {
    values: Option<usize>,
    #[serde(default)]
    format: Format,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FileParams {
    name: Option<String>,
    pipe: Option<String>,
    normalization: Option<String>,
    encoding: Option<TextEncoding>,
    record_path: Option<String>,
    values: Option<usize>,
    #[serde(default)]
    format: Format,
}

pub async fn file(
    State(app): State<App>,
    caller: Caller,
    Query(params): Query<FileParams>,
    headers: HeaderMap,
    body: Body,
) -> ApiResult<Response> {
    let FileParams { name, pipe, normalization, encoding, record_path, values, format } = params;
    let site = app.service.site();
    let pipe = pipe.map(|name| caller.pipe(Permission::Read, &name, &site)).transpose()?;
    if pipe.is_some() && (normalization.is_some() || encoding.is_some() || record_path.is_some()) {
        let cause = "with `pipe`, leave out `normalization`, `encoding` and `record_path`";
        return Err(Problem::bad_request(cause));
    }
    let mut file =
        NamedTempFile::new_in(upload::scratch_folder(&site)?).context("no file can be made")?;
    receive_file(body, &headers, &mut file, &site).await?;
    let response = app.blocking(move |site, store| {
        let pipe = pipe.map(|name| site.pipe(&name)).transpose()?;
        let name = name.as_deref().unwrap_or("the file").into();
        let options = ReadOptions { normalization, encoding, record_path, ..Default::default() };
        let files = vec![InputFile { path: file.path().into(), name }];
        let input = Input::files(site, files, pipe, &options)?;
        answer(&input, Params { values, format }, &caller, site, store)
    });
    Ok(response.await?)
}

pub async fn run(
    State(app): State<App>,
    caller: Caller,
    Path(id): Path<RunId>,
    Query(params): Query<Params>,
) -> ApiResult<Response> {
    let response = app.blocking(move |site, store| {
        let input = Input::run(site, caller.run(Permission::Read, id, store)?.id, store)?;
        answer(&input, params, &caller, site, store)
    });
    Ok(response.await?)
}

pub async fn source(
    State(app): State<App>,
    caller: Caller,
    Path(source): Path<String>,
    Query(params): Query<Params>,
) -> ApiResult<Response> {
    let response = app.blocking(move |site, store| {
        let unknown = || Problem::not_found("there is no such source");
        let source: SourceCode = source.parse().map_err(|_| unknown())?;
        let has_pipe = !site.pipes_of(&source).is_empty();
        ensure!(has_pipe && caller.has_whole_source(&source, site), unknown());
        answer(&Input::source(site, &source, store)?, params, &caller, site, store)
    });
    Ok(response.await?)
}

fn answer(
    input: &Input,
    Params { values, format }: Params,
    caller: &Caller,
    site: &Site,
    store: &mut Store,
) -> Result<Response> {
    // What the catalog has spans sources, as groups and search do.
    let catalog = caller.needs_whole_site().is_ok().then_some(store);
    let found = Inspection::of(site, input, catalog, values.unwrap_or(DEFAULT_VALUES));
    let found = found.map_err(|error| match error.is::<NoRecords>() {
        true => Problem::new(StatusCode::UNPROCESSABLE_ENTITY, error).into(),
        false => error,
    })?;
    if format == Format::Json {
        return Ok(Json(found).into_response());
    }
    let headers = [
        (header::CONTENT_TYPE, "text/csv; charset=utf-8"),
        (header::CONTENT_DISPOSITION, "attachment; filename=\"inspection.csv\""),
    ];
    Ok((headers, found.csv()?).into_response())
}
