//! Lists, starts and stops runs.

use std::{cmp::Reverse, time::Duration};

use anyhow::{Result, ensure};
use axum::{
    Json,
    body::Bytes,
    extract::{Path, Query, State},
    http::StatusCode,
};
use serde::{Deserialize, de::DeserializeOwned};

use super::{
    ApiResult, App, Problem,
    access::{Caller, forbidden},
};
use crate::{
    catalog::report::{self, Report},
    model::{LastStage, Moment, Run, RunId, RunOptions, RunType},
    run::{self, Observer, queue},
    service::schedule_warning,
    site::{Permission, Site},
};

const MAX_LISTED: u32 = 1000;
/// How long an answer waits for a run to reach its next checkpoint.
const STOP_TIMEOUT: Duration = Duration::from_secs(20);

type RunResponse = ApiResult<(StatusCode, Json<Run>)>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct HistoryParams {
    pipe: Option<String>,
    limit: Option<u32>,
}

pub async fn history(
    State(app): State<App>,
    caller: Caller,
    Query(params): Query<HistoryParams>,
) -> ApiResult<Json<Vec<Run>>> {
    let limit = params.limit.unwrap_or(50);
    if limit > MAX_LISTED {
        return Err(Problem::bad_request(format!("`limit` may be {MAX_LISTED} at most")));
    }
    let runs = app.blocking(move |site, store| {
        let pipes = match (&params.pipe, caller.own_pipes()) {
            (Some(name), _) => vec![caller.pipe(Permission::Read, name, site)?],
            (None, Some(own)) => own.iter().filter_map(|name| name.parse().ok()).collect(),
            (None, None) => return report::history(None, limit, store),
        };
        let mut runs = Vec::new();
        for pipe in pipes {
            runs.extend(caller.access.runs(&pipe, limit, store)?);
        }
        runs.sort_by_key(|run| Reverse(run.id));
        runs.truncate(limit as usize);
        Ok(runs)
    });
    Ok(Json(runs.await?))
}

pub async fn queue(State(app): State<App>, caller: Caller) -> ApiResult<Json<Vec<Run>>> {
    let runs = app.blocking(move |_, store| {
        let own = queue::waiting(store)?.into_iter().filter(|run| caller.access.owns_run(run));
        own.map(|run| run::current_status(run, store)).collect()
    });
    Ok(Json(runs.await?))
}

pub async fn report(
    State(app): State<App>,
    caller: Caller,
    Path(id): Path<RunId>,
) -> ApiResult<Json<Report>> {
    let report = app.blocking(move |_, store| {
        caller.run(Permission::Read, id, store)?;
        report::report(id, store)
    });
    Ok(Json(report.await?))
}

/// An empty body means no options, and `curl -d` needn't name the type.
pub(super) fn options<T: DeserializeOwned>(body: &[u8]) -> ApiResult<T> {
    serde_json::from_slice(if body.trim_ascii().is_empty() { b"{}" } else { body })
        .map_err(|error| Problem::bad_request(format!("invalid JSON body: {error}")))
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct StartRequest {
    #[serde(rename = "type")]
    run_type: Option<RunType>,
    last_stage: Option<LastStage>,
    from: Option<Moment>,
    force_dedup: bool,
    force_frbr: bool,
    allow_deletions: bool,
    allow_changes: bool,
    skip_files: Vec<String>,
    failed_only: bool,
    /// The source's code, before it is deleted.
    confirm: Option<String>,
}

/// Options belong in the body, and one in the query must not pass unnoticed.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NoQuery {}

pub async fn start(
    State(app): State<App>,
    caller: Caller,
    Path(pipe): Path<String>,
    _: Query<NoQuery>,
    body: Bytes,
) -> RunResponse {
    let params: StartRequest = options(&body)?;
    let run = app.blocking(move |site, store| {
        let pipe = site.pipe(&caller.pipe(Permission::Run, &pipe, site)?)?;
        let run_type = params.run_type.unwrap_or(pipe.settings.run_type);
        ensure!(
            !params.failed_only || run_type == RunType::NoHarvest,
            Problem::bad_request("`failed_only` is for the type no_harvest")
        );
        if run_type == RunType::DeleteSource || params.run_type == Some(RunType::DeleteAndReload) {
            let source = pipe.source()?;
            let cause = format!("the source {source} has another owner too");
            ensure!(caller.access.owns_source(source), forbidden(cause));
        }
        if run_type == RunType::DeleteSource {
            let source = pipe.source()?;
            let schedule = schedule_warning(site, source).map(|text| format!(". {text}"));
            let cause = format!(
                "this removes every record of the source; add \"confirm\": \"{source}\"{}",
                schedule.unwrap_or_default()
            );
            ensure!(params.confirm.as_deref() == Some(&**source), Problem::bad_request(cause));
        }
        let options = RunOptions {
            run_type: params.run_type,
            last_stage: params.last_stage,
            from: params.from.map(|from| from.0),
            force_dedup: params.force_dedup,
            force_frbr: params.force_frbr,
            allow_deletions: params.allow_deletions,
            allow_changes: params.allow_changes,
            skip_files: params.skip_files,
            failed_only: params.failed_only,
            ..RunOptions::default()
        };
        queue::enqueue(&caller.acting_on(site), &pipe, options, store)
    });
    queued(&app, run.await?)
}

fn queued(app: &App, run: Run) -> RunResponse {
    app.service.wake_workers();
    Ok((StatusCode::ACCEPTED, Json(run)))
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct ResumeRequest {
    allow_deletions: bool,
    allow_changes: bool,
    skip_files: Vec<String>,
}

pub async fn resume(
    State(app): State<App>,
    caller: Caller,
    Path(id): Path<RunId>,
    _: Query<NoQuery>,
    body: Bytes,
) -> RunResponse {
    let ResumeRequest { allow_deletions, allow_changes, skip_files } = options(&body)?;
    let more = RunOptions { allow_deletions, allow_changes, skip_files, ..RunOptions::default() };
    let run = app.blocking(move |site, store| {
        caller.run(Permission::Run, id, store)?;
        queue::resume(&caller.acting_on(site), id, &more, store)
    });
    queued(&app, run.await?)
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct UndoRequest {
    dry_run: bool,
}

pub async fn undo(
    State(app): State<App>,
    caller: Caller,
    Path(id): Path<RunId>,
    _: Query<NoQuery>,
    body: Bytes,
) -> RunResponse {
    let UndoRequest { dry_run } = options(&body)?;
    let run = app.blocking(move |site, store| {
        caller.run(Permission::Run, id, store)?;
        let (pipe, options) = run::undo::plan(site, id, store)?;
        caller.pipe(Permission::Run, &pipe.name, site)?;
        match dry_run {
            true => Ok(run::dry_run(site, &pipe, options, &Observer::default())?.0),
            false => queue::enqueue(&caller.acting_on(site), &pipe, options, store),
        }
    });
    if dry_run { Ok((StatusCode::OK, Json(run.await?))) } else { queued(&app, run.await?) }
}

pub async fn dismiss(
    State(app): State<App>,
    caller: Caller,
    Path(id): Path<RunId>,
) -> ApiResult<Json<Run>> {
    let run = app.blocking(move |site, store| {
        caller.run(Permission::Run, id, store)?;
        run::alerts::dismiss(&caller.acting_on(site), id, store)
    });
    Ok(Json(run.await?))
}

pub async fn suspend(State(app): State<App>, caller: Caller, Path(id): Path<RunId>) -> RunResponse {
    stop(app, caller, id, move |site| run::suspend(site, id)).await
}

pub async fn terminate(
    State(app): State<App>,
    caller: Caller,
    Path(id): Path<RunId>,
) -> RunResponse {
    let observer = Observer { suspend: app.service.stop_flag().clone(), show: None };
    stop(app, caller, id, move |site| run::terminate(site, id, &observer)).await
}

async fn stop(
    app: App,
    caller: Caller,
    id: RunId,
    how: impl FnOnce(&Site) -> Result<Run> + Send + 'static,
) -> RunResponse {
    let site = caller.acting_on(&app.service.site());
    let before = app.blocking(move |_, store| caller.run(Permission::Run, id, store)).await?;
    let stopping = tokio::task::spawn_blocking(move || how(&site));
    Ok(match tokio::time::timeout(STOP_TIMEOUT, stopping).await {
        Ok(stopped) => (StatusCode::OK, Json(stopped.map_err(anyhow::Error::from)??)),
        Err(_) => (StatusCode::ACCEPTED, Json(before)),
    })
}
