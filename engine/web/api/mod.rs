//! The HTTP API, with the health and Prometheus routes. `openapi.yaml` describes them all.

mod access;
mod accuracy;
mod audit;
mod headings;
mod inspect;
mod metrics;
mod overlap;
mod problem;
mod records;
mod reports;
mod review;
mod runs;
mod search;
mod status;
mod submissions;
mod transfer;

pub use access::check_tokens;
use axum::{
    Json, Router,
    http::StatusCode,
    middleware::map_response,
    routing::{any, delete, get, post},
};
use problem::{ApiResult, Problem};
use serde_json::Value;

use super::App;

pub fn routes() -> Router<App> {
    let unknown =
        async || Problem::new(StatusCode::NOT_FOUND, "no such route; /api/openapi.json lists them");
    Router::new()
        .route("/health", get(status::health))
        .route("/metrics", get(metrics::metrics))
        .route("/api", get(description))
        .route("/api/", get(description))
        .route("/api/openapi.json", get(description))
        .route("/api/status", get(status::status))
        .route("/api/queue", get(runs::queue))
        .route("/api/runs", get(runs::history))
        .route("/api/runs/{run}", get(runs::report))
        .route("/api/runs/{run}/outcomes", get(reports::outcomes))
        .route("/api/runs/{run}/suspend", post(runs::suspend))
        .route("/api/runs/{run}/resume", post(runs::resume))
        .route("/api/runs/{run}/terminate", post(runs::terminate))
        .route("/api/runs/{run}/dismiss", post(runs::dismiss))
        .route("/api/runs/{run}/undo", post(runs::undo))
        .route("/api/pipes/{pipe}/runs", post(runs::start))
        .route("/api/pipes/{pipe}/submissions", post(submissions::submit))
        .route("/api/pipes/{pipe}/days/{day}", get(reports::day))
        .route("/api/pipes/{pipe}/failed", get(records::failed))
        .route("/api/pipes/{pipe}/failed/dismiss", post(records::dismiss_failed))
        .route("/api/search", get(search::search))
        .route("/api/records/{*id}", get(records::record))
        .route("/api/history/{*id}", get(records::history).delete(records::purge_history))
        .route("/api/groups/{id}", get(records::group))
        .route("/api/works/{id}", get(records::work))
        .route("/api/sources/{source}/headings", get(headings::headings))
        .route("/api/sources/{source}/transfer", post(transfer::transfer))
        .route("/api/audit", get(audit::log))
        .route("/api/inspect", post(inspect::file))
        .route("/api/runs/{run}/inspect", get(inspect::run))
        .route("/api/sources/{source}/inspect", get(inspect::source))
        .route("/api/overlap", get(overlap::overlap))
        .route("/api/review", get(review::queue))
        .route("/api/review/sample", get(accuracy::sample))
        .route("/api/decisions", get(review::list).post(review::decide))
        .route("/api/decisions/{id}", delete(review::withdraw))
        .route("/api/evaluate", post(accuracy::evaluate))
        .route("/api/tune", post(accuracy::tune))
        .route("/api/{*unknown}", any(unknown))
        .route_layer(map_response(problem::all_as_json))
}

async fn description() -> ApiResult<Json<Value>> {
    let mut description: Value =
        serde_yaml::from_str(include_str!("openapi.yaml")).map_err(anyhow::Error::from)?;
    description["info"]["version"] = env!("CARGO_PKG_VERSION").into();
    Ok(Json(description))
}
