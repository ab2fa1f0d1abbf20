//! Samples of merges, scores against labels, and tuning. They need a token for the whole site.

use axum::{
    Json,
    body::Bytes,
    extract::{Query, State},
    http::header,
    response::{IntoResponse, Response},
};
use serde::Deserialize;

use super::{ApiResult, App, Problem, access::Caller};
use crate::{
    catalog::{
        evaluate::{
            self, Evaluation, LabelFile,
            tune::{self, Tuning},
        },
        review::sample::{self, MAX_SAMPLE, USUAL_SAMPLE},
        status::chosen_sources,
    },
    model::{Level, Name, SourceCode},
    site::{Permission, Site},
    store::Store,
};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SampleParams {
    size: Option<usize>,
    source: Option<String>,
    seed: Option<u64>,
}

pub async fn sample(
    State(app): State<App>,
    caller: Caller,
    Query(params): Query<SampleParams>,
) -> ApiResult<Response> {
    caller.needs_whole_site()?;
    let size = params.size.unwrap_or(USUAL_SAMPLE);
    if !(1..=MAX_SAMPLE).contains(&size) {
        return Err(Problem::bad_request(format!("`size` may be 1 to {MAX_SAMPLE}")));
    }
    let csv = app.blocking(move |site, store| {
        let sources = sources(params.source, site, store)?;
        sample::sample(size, Some(&sources), params.seed, &*site.matching()?, store)?.csv()
    });
    Ok(([(header::CONTENT_TYPE, "text/csv; charset=utf-8")], csv.await?).into_response())
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct EvaluateParams {
    level: Option<Level>,
    source: Option<String>,
}

pub async fn evaluate(
    State(app): State<App>,
    caller: Caller,
    Query(params): Query<EvaluateParams>,
    body: Bytes,
) -> ApiResult<Json<Evaluation>> {
    caller.needs_whole_site()?;
    let level = params.level.unwrap_or(Level::Dedup);
    let found = app.blocking(move |site, store| {
        let sources = sources(params.source, site, store)?;
        evaluate::evaluate(LabelFile::sent(&body), level, &sources, site, store).map_err(refusal)
    });
    Ok(Json(found.await?))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TuneParams {
    source: Option<String>,
    /// Without it, no profile is written.
    name: Option<String>,
}

pub async fn tune(
    State(app): State<App>,
    caller: Caller,
    Query(params): Query<TuneParams>,
    body: Bytes,
) -> ApiResult<Json<Tuning>> {
    caller.needs_whole_site()?;
    if params.name.is_some() {
        caller.may(Permission::Decide)?;
    }
    let name = params.name.map(|name| name.parse::<Name>()).transpose();
    let name = name.map_err(Problem::bad_request)?;
    let found = app.blocking(move |site, store| {
        let sources = sources(params.source, site, store)?;
        let mut found =
            tune::tune(LabelFile::sent(&body), &sources, site, store).map_err(refusal)?;
        if name.is_some() {
            found.write_profile(name, &caller.acting_on(site), store)?;
        }
        Ok(found)
    });
    Ok(Json(found.await?))
}

fn sources(named: Option<String>, site: &Site, store: &mut Store) -> ApiResult<Vec<SourceCode>> {
    chosen_sources(named.as_slice(), site, store).map_err(Problem::bad_request)
}

/// Labels that can't be used are the caller's mistake.
fn refusal(error: anyhow::Error) -> anyhow::Error {
    match error.is::<evaluate::UnusableLabels>() {
        true => Problem::bad_request(error).into(),
        false => error,
    }
}
