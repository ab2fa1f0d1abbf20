//! Records, groups, works and failed records.

use axum::{
    Json,
    body::Bytes,
    extract::{Path, Query, State},
};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{ApiResult, App, Problem, access::Caller, runs::options};
use crate::{
    catalog::{
        failed::{self, Dismissal, FailedRecord},
        history::{self, Version},
        show::{self, ShowResult},
    },
    model::{DedupId, RecordId, WorkId},
    site::Permission,
    store::FailureId,
};

pub async fn record(
    State(app): State<App>,
    caller: Caller,
    Path(id): Path<String>,
) -> ApiResult<Json<ShowResult>> {
    let id = own_record(&app, &caller, &id).await?;
    find(app, "record", id.to_string()).await
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Between {
    from: Option<usize>,
    to: Option<usize>,
}

/// With `from` and `to`, only the later of the two, with its changes from the other.
pub async fn history(
    State(app): State<App>,
    caller: Caller,
    Path(id): Path<String>,
    Query(between): Query<Between>,
) -> ApiResult<Json<Vec<Version>>> {
    let id = own_record(&app, &caller, &id).await?;
    let mut versions = versions(&app, id).await?;
    match (between.from, between.to) {
        (None, None) => {}
        (Some(from), Some(to)) => {
            let changes =
                history::changes_between(&versions, from, to).map_err(Problem::bad_request)?;
            versions = vec![versions.swap_remove(to - 1)];
            versions[0].changes = changes;
        }
        _ => return Err(Problem::bad_request("give both `from` and `to`, or neither")),
    }
    Ok(Json(versions))
}

pub async fn purge_history(
    State(app): State<App>,
    caller: Caller,
    Path(id): Path<String>,
) -> ApiResult<Json<Vec<Version>>> {
    caller.may(Permission::Run)?;
    let id = own_record(&app, &caller, &id).await?;
    versions(&app, id.clone()).await?;
    let id = app
        .blocking(move |site, store| history::purge(id.as_str(), &caller.acting_on(site), store))
        .await?;
    Ok(Json(versions(&app, id).await?))
}

async fn versions(app: &App, id: RecordId) -> ApiResult<Vec<Version>> {
    let missing = Problem::not_found(format!("no record has the id {:?}", id.as_str()));
    let versions = app.blocking(move |_, store| {
        store.record(&id)?.map(|_| history::history(id.as_str(), store)).transpose()
    });
    versions.await?.ok_or(missing)
}

/// The id of a record in one of the caller's sources, of which no other owner brought a version.
async fn own_record(app: &App, caller: &Caller, id: &str) -> ApiResult<RecordId> {
    let id: RecordId = id.parse().map_err(Problem::bad_request)?;
    let access = &caller.access;
    if access.owns_source(id.source()) {
        return Ok(id);
    }
    let is_own = access.loads_source(id.source())
        && (versions(app, id.clone()).await?.iter())
            .all(|version| access.owns_records(id.source(), &version.pipe));
    if !is_own {
        caller.needs_whole_site()?;
    }
    Ok(id)
}

pub async fn group(
    State(app): State<App>,
    caller: Caller,
    Path(id): Path<String>,
) -> ApiResult<Json<ShowResult>> {
    caller.needs_whole_site()?;
    let id =
        DedupId::parse(&id).ok_or(Problem::bad_request("a group's id looks like dedupmrg41"))?;
    find(app, "group", id.to_string()).await
}

pub async fn work(
    State(app): State<App>,
    caller: Caller,
    Path(id): Path<String>,
) -> ApiResult<Json<ShowResult>> {
    caller.needs_whole_site()?;
    let id = WorkId::parse(&id).ok_or(Problem::bad_request("a work's id looks like 17"))?;
    find(app, "work", id.to_string()).await
}

async fn find(app: App, what: &str, id: String) -> ApiResult<Json<ShowResult>> {
    let mut cause = format!("no {what} has the id {id:?}");
    let found = app.blocking(move |site, store| {
        let matching = site.matching_without_overrides()?;
        if let Some(found) = store.read(|store| show::look_up(&id, &matching, store))? {
            return Ok(found);
        }
        if let Some(record) = show::former_members(&id, store)?.first() {
            cause += &format!(" any more; its records, such as {}, are deleted", record.id);
        }
        Err(Problem::not_found(cause).into())
    });
    Ok(Json(found.await?))
}

pub async fn failed(
    State(app): State<App>,
    caller: Caller,
    Path(pipe): Path<String>,
) -> ApiResult<Json<Vec<FailedRecord>>> {
    let failed = app.blocking(move |site, store| {
        caller.access.failed_records(site, &caller.pipe(Permission::Read, &pipe, site)?, store)
    });
    Ok(Json(failed.await?))
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct DismissRequest {
    numbers: Vec<FailureId>,
    all: bool,
}

pub async fn dismiss_failed(
    State(app): State<App>,
    caller: Caller,
    Path(pipe): Path<String>,
    body: Bytes,
) -> ApiResult<Json<Value>> {
    let DismissRequest { numbers, all } = options(&body)?;
    let count = app.blocking(move |site, store| {
        let pipe = caller.pipe(Permission::Run, &pipe, site)?;
        let which = match (all, numbers.is_empty()) {
            (true, true) => Dismissal::All,
            (false, false) => Dismissal::Numbers(numbers),
            _ => return Err(Problem::bad_request("give either `numbers` or `all`").into()),
        };
        failed::dismiss(&caller.acting_on(site), &pipe, which, &caller.access, store)
    });
    Ok(Json(json!({"dismissed": count.await?})))
}
