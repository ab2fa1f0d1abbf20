//! The headings of a source, by what authority control made of them.

use anyhow::ensure;
use axum::{
    Json,
    extract::{Path, Query, State},
    http::header,
    response::{IntoResponse, Response},
};
use serde::Deserialize;

use super::{ApiResult, App, Problem, access::Caller, reports::Format};
use crate::{
    catalog::headings::{Filter, HeadingKind, HeadingReport, HeadingStatus, is_controlled},
    model::SourceCode,
};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Params {
    status: Option<HeadingStatus>,
    kind: Option<HeadingKind>,
    vocabulary: Option<String>,
    limit: Option<usize>,
    #[serde(default)]
    format: Format,
}

pub async fn headings(
    State(app): State<App>,
    caller: Caller,
    Path(source): Path<String>,
    Query(Params { status, kind, vocabulary, limit, format }): Query<Params>,
) -> ApiResult<Response> {
    let response = app.blocking(move |site, store| {
        let unknown = || Problem::not_found("there is no such source with `authorities`");
        let source: SourceCode = source.parse().map_err(|_| unknown())?;
        let is_own = caller.has_whole_source(&source, site);
        ensure!(is_own && is_controlled(site, &source), unknown());
        let filter = Filter { status, kind, vocabulary };
        let mut report = HeadingReport::of(site, &source, &filter, store)?;
        report.headings.truncate(limit.unwrap_or(usize::MAX));
        if format == Format::Json {
            return Ok(Json(report).into_response());
        }
        let mut csv = Vec::new();
        report.write_csv(&mut csv)?;
        let headers = [
            (header::CONTENT_TYPE, "text/csv; charset=utf-8"),
            (header::CONTENT_DISPOSITION, "attachment; filename=\"headings.csv\""),
        ];
        Ok((headers, csv).into_response())
    });
    Ok(response.await?)
}
