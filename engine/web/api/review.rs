//! The review queue and the decisions. They span sources, so they need the whole site.

use axum::{
    Json,
    body::Bytes,
    extract::{Path, Query, State},
    http::StatusCode,
};
use serde::Deserialize;

use super::{ApiResult, App, Problem, access::Caller, runs::NoQuery};
use crate::{
    catalog::{
        explain::RecordSummary,
        review::{
            self,
            decisions::{self, Action, Proposal, Request, SavedDecision},
            queue::{self, Kind, Queue},
        },
    },
    matching::Override,
    model::Level,
    site::Permission,
};

const MAX_LISTED: u16 = 1000;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct QueueParams {
    source: Option<String>,
    since: Option<String>,
    kind: Option<Kind>,
    skip: Option<u16>,
    limit: Option<u16>,
}

pub async fn queue(
    State(app): State<App>,
    caller: Caller,
    Query(params): Query<QueueParams>,
) -> ApiResult<Json<Queue>> {
    caller.needs_whole_site()?;
    let (skip, limit) = (params.skip.unwrap_or(0), params.limit.unwrap_or(50));
    if limit > MAX_LISTED {
        return Err(Problem::bad_request(format!("`limit` may be {MAX_LISTED} at most")));
    }
    let found = app.blocking(move |site, store| {
        let sources = Vec::from_iter(params.source);
        let filter = queue::filter(&sources, params.since.as_deref(), params.kind, site, store)
            .map_err(Problem::bad_request)?;
        queue::queue(&filter, skip.into(), limit.into(), &*site.matching()?, store)
    });
    Ok(Json(found.await?))
}

pub async fn list(State(app): State<App>, caller: Caller) -> ApiResult<Json<Vec<SavedDecision>>> {
    caller.needs_whole_site()?;
    Ok(Json(app.blocking(decisions::list).await?))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct DecisionBody {
    ruling: Action,
    records: Vec<String>,
    level: Option<Level>,
    note: Option<String>,
    #[serde(default)]
    dry_run: bool,
}

pub async fn decide(
    State(app): State<App>,
    caller: Caller,
    _: Query<NoQuery>,
    body: Bytes,
) -> ApiResult<(StatusCode, Json<Proposal>)> {
    caller.needs_whole_site()?;
    caller.may(Permission::Decide)?;
    let DecisionBody { ruling, records, level, note, dry_run } = serde_json::from_slice(&body)
        .map_err(|error| Problem::bad_request(format!("invalid JSON body: {error}")))?;
    if records.is_empty() {
        return Err(Problem::bad_request("`records` is empty; name them by id, as in north.123"));
    }
    let request =
        Request { level: level.unwrap_or(Level::Dedup), action: ruling, ids: records, note };
    let decided = app.blocking(move |site, store| {
        let matching = site.matching()?;
        for id in &request.ids {
            review::record_ids([id.as_str()], &matching, store)
                .and_then(|[id]| RecordSummary::find(&id, store))
                .map_err(Problem::not_found)?;
        }
        let proposal = decisions::propose(&request, site, store)?;
        if dry_run || !proposal.is_new {
            return Ok((StatusCode::OK, Json(proposal)));
        }
        decisions::save(&proposal.decision, &caller.acting_on(site), store)?;
        Ok((StatusCode::CREATED, Json(proposal)))
    });
    Ok(decided.await?)
}

pub async fn withdraw(
    State(app): State<App>,
    caller: Caller,
    Path(id): Path<String>,
) -> ApiResult<Json<Override>> {
    caller.needs_whole_site()?;
    caller.may(Permission::Decide)?;
    let withdrawn = app.blocking(move |site, store| {
        let saved = decisions::list(site, store)?.into_iter().find(|saved| saved.decision.id == id);
        let saved = saved.ok_or(Problem::not_found(format!("no decision has the id {id:?}")))?;
        decisions::withdraw(&saved.decision, &caller.acting_on(site), store)
            .map(|()| saved.decision)
    });
    Ok(Json(withdrawn.await?))
}
