//! Searches the merged catalog.

use std::str::FromStr;

use axum::{
    Json,
    extract::{Query, State},
};
use serde::Serialize;

use super::{ApiResult, App, Problem, access::Caller};
use crate::{
    catalog::status::chosen_sources,
    model::Mistake,
    publish::search::{FACET_VALUES, SearchQuery, SearchResults},
};

const MAX_LISTED: usize = 1000;
const MAX_PARAMETERS: usize = 100;

#[derive(Serialize)]
pub struct SearchResponse {
    #[serde(flatten)]
    results: SearchResults,
    index_is_behind: bool,
}

pub async fn search(
    State(app): State<App>,
    caller: Caller,
    Query(parameters): Query<Vec<(String, String)>>,
) -> ApiResult<Json<SearchResponse>> {
    caller.needs_whole_site()?;
    let (mut query, sources) = read(parameters)?;
    let service = app.service.clone();
    let response = app.blocking(move |site, store| {
        if !sources.is_empty() {
            query.sources = Some(chosen_sources(&sources, site, store).map_err(as_bad_request)?);
        }
        let index = service.search()?;
        let index_is_behind = index.is_behind(store)?;
        Ok(SearchResponse {
            results: index.search(&query).map_err(as_bad_request)?,
            index_is_behind,
        })
    });
    Ok(Json(response.await?))
}

/// The search, and the names of the sources that it is limited to.
fn read(parameters: Vec<(String, String)>) -> ApiResult<(SearchQuery, Vec<String>)> {
    if parameters.len() > MAX_PARAMETERS {
        return Err(Problem::bad_request(format!("send {MAX_PARAMETERS} parameters at most")));
    }
    let mut query = SearchQuery { limit: 10, facet_limit: FACET_VALUES, ..SearchQuery::default() };
    let (mut sources, mut counts_facets) = (Vec::new(), false);
    for (name, value) in parameters {
        let listed = || match parsed(&name, &value, "a number")? {
            count @ 0..=MAX_LISTED => Ok(count),
            _ => Err(Problem::bad_request(format!("`{name}` may be {MAX_LISTED} at most"))),
        };
        match name.as_str() {
            "q" => query.words = value,
            "exact" => query.is_exact = parsed(&name, &value, "true or false")?,
            "sort" => {
                query.sort = parsed(&name, &value, "relevance, date, oldest, title or author")?
            }
            "limit" => query.limit = listed()?,
            "offset" => query.offset = parsed(&name, &value, "a number")?,
            "facets" => counts_facets = parsed(&name, &value, "true or false")?,
            "facet_limit" => query.facet_limit = listed()?,
            "source" => sources.push(value),
            _ => {
                let cause = format!("unknown parameter {name:?}; /api/openapi.json lists them");
                query.facets.push((name.parse().map_err(|_| Problem::bad_request(cause))?, value));
            }
        }
    }
    if !counts_facets {
        query.facet_limit = 0;
    }
    Ok((query, sources))
}

fn parsed<T: FromStr>(name: &str, value: &str, expected: &str) -> ApiResult<T> {
    value.parse().map_err(|_| Problem::bad_request(format!("`{name}` must be {expected}")))
}

/// A mistake in a search is the caller's, and not one in the site's YAML.
fn as_bad_request(error: anyhow::Error) -> anyhow::Error {
    if error.is::<Mistake>() { Problem::bad_request(error).into() } else { error }
}
