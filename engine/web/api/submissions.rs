//! Loads posted records through a pipe, and returns each record's outcome.

use std::time::{Duration, Instant};

use anyhow::ensure;
use axum::{
    Json,
    body::{Body, Bytes, HttpBody, to_bytes},
    extract::{Path, Query, State},
    http::{HeaderMap, StatusCode, header},
    response::{IntoResponse, Response},
};
use serde::Deserialize;

use super::{ApiResult, App, Problem, access::Caller, reports::RunOutcomes};
use crate::{
    model::{Mistake, Run, RunId, RunStatus},
    run::{
        queue,
        submission::{self, Submission},
    },
    site::Permission,
};

const UPLOAD_TIMEOUT: Duration = Duration::from_mins(5);
const MAX_WAIT_SECONDS: u16 = 600;
const MAX_NAME_LENGTH: usize = 200;

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Params {
    name: String,
    deletions: bool,
    /// Seconds to wait for the outcomes.
    wait: u16,
}

impl Default for Params {
    fn default() -> Self {
        Self { name: "submission".into(), deletions: false, wait: 50 }
    }
}

pub async fn submit(
    State(app): State<App>,
    caller: Caller,
    Path(pipe): Path<String>,
    Query(params): Query<Params>,
    headers: HeaderMap,
    body: Body,
) -> ApiResult<Response> {
    let site = app.service.site();
    let pipe = caller.pipe(Permission::Submit, &pipe, &site)?;
    let Params { name, deletions, wait } = params;
    if wait > MAX_WAIT_SECONDS {
        return Err(Problem::bad_request(format!(
            "`wait` may be {MAX_WAIT_SECONDS} seconds at most"
        )));
    }
    if !(1..=MAX_NAME_LENGTH).contains(&name.chars().count()) || name.contains(char::is_control) {
        return Err(Problem::bad_request(format!(
            "`name` takes 1 to {MAX_NAME_LENGTH} printable characters"
        )));
    }
    if headers
        .get(header::CONTENT_TYPE)
        .is_some_and(|kind| kind.as_bytes().starts_with(b"multipart/"))
    {
        let cause = "send the file itself as the body, not a form: curl --data-binary @FILE";
        return Err(Problem::new(StatusCode::UNSUPPORTED_MEDIA_TYPE, cause));
    }
    let body = receive(body, site.settings.max_submission_mb).await?;
    let run = app.blocking(move |site, store| {
        let pipe = site.pipe(&pipe)?;
        ensure!(pipe.settings.enabled, Mistake::new(format!("pipe {} is disabled", pipe.name)));
        let sent = Submission { name: &name, is_deletion_list: deletions, body: &body };
        submission::submit(site, &pipe, &sent, store)
    });
    let id = run.await?.id;
    app.service.wake_workers();
    let run = wait_for(&app, id, Duration::from_secs(wait.into())).await?;
    let answer = app.blocking(move |site, store| {
        let is_damaged = store.run_detail(id)?.files.iter().any(|file| file.damage.is_some());
        let status = match run.status {
            RunStatus::Completed => StatusCode::OK,
            status if queue::UNFINISHED.contains(&status) => StatusCode::ACCEPTED,
            RunStatus::StoppedError if !is_damaged => StatusCode::INTERNAL_SERVER_ERROR,
            _ => StatusCode::UNPROCESSABLE_ENTITY,
        };
        Ok((status, RunOutcomes::of(site, run, store)?))
    });
    let (status, outcomes) = answer.await?;
    Ok((status, [(header::LOCATION, format!("/api/runs/{id}/outcomes"))], Json(outcomes))
        .into_response())
}

async fn receive(body: Body, megabytes: u16) -> ApiResult<Bytes> {
    let limit = usize::from(megabytes) << 20;
    let too_large = || {
        let cause = format!(
            "the body is over {megabytes} MB (`max_submission_mb`); send it in parts, or compress it with gzip"
        );
        Problem::new(StatusCode::PAYLOAD_TOO_LARGE, cause)
    };
    let stated = body.size_hint().exact();
    if stated.is_some_and(|length| length > limit as u64) {
        return Err(too_large());
    }
    match tokio::time::timeout(UPLOAD_TIMEOUT, to_bytes(body, limit)).await {
        Ok(Ok(body)) if body.is_empty() => {
            Err(Problem::bad_request("the body is empty; send the records in it"))
        }
        Ok(Ok(body)) => Ok(body),
        Ok(Err(_)) if stated.is_none() => Err(too_large()),
        Ok(Err(_)) => Err(Problem::bad_request("the upload was cut off")),
        Err(_) => Err(Problem::new(StatusCode::REQUEST_TIMEOUT, "the upload took over 5 minutes")),
    }
}

/// Any service on the catalog may be the one that works on the run.
async fn wait_for(app: &App, id: RunId, longest: Duration) -> ApiResult<Run> {
    let start = Instant::now();
    loop {
        let run = app.blocking(move |_, store| store.known_run(id)).await?;
        let is_under_way = run.options.served && queue::UNFINISHED.contains(&run.status);
        if !is_under_way || start.elapsed() >= longest || app.service.is_stopping() {
            return Ok(run);
        }
        let pause =
            (start.elapsed() / 10).clamp(Duration::from_millis(5), Duration::from_millis(500));
        tokio::time::sleep(pause).await;
    }
}
