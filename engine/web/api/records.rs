//! Records, groups, works and failed records.

use axum::{
    Json,
    extract::{Path, State},
};

use super::{ApiResult, App, Problem, access::Caller};
use crate::{
    catalog::{
        failed::{self, FailedRecord},
        show::{self, ShowResult},
    },
    model::{DedupId, RecordId, WorkId},
    site::Permission,
};

pub async fn record(
    State(app): State<App>,
    caller: Caller,
    Path(id): Path<String>,
) -> ApiResult<Json<ShowResult>> {
    let id: RecordId = id.parse().map_err(Problem::bad_request)?;
    let site = app.service.site();
    let loads_it = |pipe: &String| {
        let source = site.pipe_settings(pipe).ok().and_then(|(name, pipe)| pipe.source_of(&name));
        source.as_deref() == Some(id.source())
    };
    if !caller.own_pipes().is_some_and(|own| own.iter().any(loads_it)) {
        caller.needs_whole_site()?;
    }
    find(app, "record", id.to_string()).await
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
    let missing = Problem::not_found(format!("no {what} has the id {id:?}"));
    let found = app.blocking(move |site, store| {
        let matching = site.matching()?;
        store.read(|store| show::look_up(&id, &matching, store))
    });
    found.await?.map(Json).ok_or(missing)
}

pub async fn failed(
    State(app): State<App>,
    caller: Caller,
    Path(pipe): Path<String>,
) -> ApiResult<Json<Vec<FailedRecord>>> {
    let failed = app.blocking(move |site, store| {
        failed::failed_records(site, &caller.pipe(Permission::Read, &pipe, site)?, store)
    });
    Ok(Json(failed.await?))
}
