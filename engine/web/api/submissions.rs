//! Loads posted records through a pipe, and returns each record's outcome.

use std::{
    fs::{self, File},
    io::{Seek, Write},
    time::{Duration, Instant},
};

use anyhow::{Context, ensure};
use axum::{
    Json,
    body::Body,
    extract::{Path, Query, State},
    http::{HeaderMap, StatusCode, header},
    response::{IntoResponse, Response},
};
use futures_util::StreamExt;
use serde::Deserialize;
use tokio::task::block_in_place;

use super::{ApiResult, App, Problem, access::Caller, reports::RunOutcomes};
use crate::{
    model::{Mistake, Run, RunId, RunStatus},
    run::{
        queue,
        submission::{self, Submission},
    },
    site::{Permission, Site},
    web::connections::{self, BODY_TIMEOUT, READ_TIMEOUT},
};

const CANT_BE_KEPT: &str = "the submission can't be kept";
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
    let body = receive(body, &headers, &site).await?;
    let run = app.blocking(move |site, store| {
        let pipe = site.pipe(&pipe)?;
        ensure!(pipe.settings.enabled, Mistake::new(format!("pipe {} is disabled", pipe.name)));
        let sent = Submission { name: &name, is_deletion_list: deletions, body: &body };
        submission::submit(&caller.acting_on(site), &pipe, &sent, store)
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

/// Streams the body to a file with no name, which a kill can't leave behind.
async fn receive(body: Body, headers: &HeaderMap, site: &Site) -> ApiResult<File> {
    let megabytes = site.settings.max_submission_mb;
    let check_size = |bytes: u64| match bytes > u64::from(megabytes) << 20 {
        true => Err(Problem::new(
            StatusCode::PAYLOAD_TOO_LARGE,
            format!(
                "the body is over {megabytes} MB (`max_submission_mb`); send it in parts, or compress it with gzip"
            ),
        )),
        false => Ok(()),
    };
    let stated = headers.get(header::CONTENT_LENGTH);
    check_size(stated.and_then(|length| length.to_str().ok()?.parse().ok()).unwrap_or(0))?;
    let folder = site.runs_folder();
    let create = || fs::create_dir_all(&folder).and_then(|()| tempfile::tempfile_in(&folder));
    let mut file = block_in_place(create).context(CANT_BE_KEPT)?;
    let (mut parts, mut size) = (body.into_data_stream(), 0);
    while let Some(part) = parts.next().await {
        let part = part.map_err(unreadable)?;
        size += part.len() as u64;
        check_size(size)?;
        block_in_place(|| file.write_all(&part)).context(CANT_BE_KEPT)?;
    }
    if size == 0 {
        return Err(Problem::bad_request("the body is empty; send the records in it"));
    }
    file.rewind().context(CANT_BE_KEPT)?;
    Ok(file)
}

fn unreadable(error: axum::Error) -> Problem {
    if !connections::is_timeout(error) {
        return Problem::bad_request("the upload was cut off");
    }
    let (seconds, minutes) = (READ_TIMEOUT.as_secs(), BODY_TIMEOUT.as_secs() / 60);
    let cause = format!("the upload stalled for {seconds} seconds, or took over {minutes} minutes");
    Problem::new(StatusCode::REQUEST_TIMEOUT, cause)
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
