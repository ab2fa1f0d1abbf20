//! Takes posted records through a pipe, and answers for each.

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

use super::{Answer, App, Problem, access::Caller, reports::RunOutcomes};
use crate::{
    model::{Mistake, Run, RunId, RunStatus},
    run::{
        queue,
        submission::{self, Submission},
    },
    site::Permission,
};

const LONGEST_UPLOAD: Duration = Duration::from_mins(5);
const LONGEST_WAIT: u16 = 600;
const LONGEST_NAME: usize = 200;

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Asked {
    name: String,
    deletions: bool,
    /// Seconds to wait for the outcomes.
    wait: u16,
}

impl Default for Asked {
    fn default() -> Self {
        Self { name: "submission".into(), deletions: false, wait: 50 }
    }
}

pub async fn submit(
    State(app): State<App>,
    caller: Caller,
    Path(pipe): Path<String>,
    Query(asked): Query<Asked>,
    headers: HeaderMap,
    body: Body,
) -> Answer<Response> {
    let site = app.service.site();
    let pipe = caller.pipe(Permission::Submit, &pipe, &site)?;
    let Asked { name, deletions, wait } = asked;
    if wait > LONGEST_WAIT {
        return Err(Problem::bad_request(format!("`wait` may be {LONGEST_WAIT} seconds at most")));
    }
    if !(1..=LONGEST_NAME).contains(&name.chars().count()) || name.contains(char::is_control) {
        return Err(Problem::bad_request(format!(
            "`name` takes 1 to {LONGEST_NAME} printable characters"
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

async fn receive(body: Body, megabytes: u16) -> Answer<Bytes> {
    let limit = usize::from(megabytes) << 20;
    let too_large = || {
        let cause = format!(
            "the body is over {megabytes} MB (`max_submission_mb`); send it in parts, or packed with gzip"
        );
        Problem::new(StatusCode::PAYLOAD_TOO_LARGE, cause)
    };
    let stated = body.size_hint().exact();
    if stated.is_some_and(|length| length > limit as u64) {
        return Err(too_large());
    }
    match tokio::time::timeout(LONGEST_UPLOAD, to_bytes(body, limit)).await {
        Ok(Ok(body)) if body.is_empty() => {
            Err(Problem::bad_request("the body is empty; send the records in it"))
        }
        Ok(Ok(body)) => Ok(body),
        Ok(Err(_)) if stated.is_none() => Err(too_large()),
        Ok(Err(_)) => Err(Problem::bad_request("the body broke off")),
        Err(_) => {
            Err(Problem::new(StatusCode::REQUEST_TIMEOUT, "the body took over 5 minutes to come"))
        }
    }
}

/// Any service on the catalog may be the one that works on the run.
async fn wait_for(app: &App, id: RunId, longest: Duration) -> Answer<Run> {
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
