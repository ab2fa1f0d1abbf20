//! Loads posted records through a pipe, and returns each record's outcome.

use std::{
    io::{Seek, Write},
    time::{Duration, Instant},
};

use anyhow::Context;
use axum::{
    Json,
    body::Body,
    extract::{Path, Query, State},
    http::{HeaderMap, StatusCode, header},
    response::{IntoResponse, Response},
};
use serde::Deserialize;
use tokio::task::block_in_place;

use super::{ApiResult, App, Problem, access::Caller, reports::RunOutcomes};
use crate::{
    model::{Run, RunId, RunStatus},
    run::{
        queue,
        submission::{self, Submission},
    },
    site::{Permission, Site},
    web::upload,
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
    // A file with no name can't be left behind by a kill.
    let create = || tempfile::tempfile_in(upload::scratch_folder(&site)?).context(CANT_BE_KEPT);
    let mut file = block_in_place(create)?;
    receive_file(body, &headers, &mut file, &site).await?;
    file.rewind().context(CANT_BE_KEPT)?;
    let run = app.blocking(move |site, store| {
        let pipe = site.pipe(&pipe)?;
        let sent = Submission { name: &name, is_deletion_list: deletions, body: &file };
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

/// Streams a body that is one file.
pub async fn receive_file(
    body: Body,
    headers: &HeaderMap,
    file: &mut impl Write,
    site: &Site,
) -> ApiResult<()> {
    if headers
        .get(header::CONTENT_TYPE)
        .is_some_and(|kind| kind.as_bytes().starts_with(b"multipart/"))
    {
        let cause = "send the file itself as the body, not a form: curl --data-binary @FILE";
        return Err(Problem::new(StatusCode::UNSUPPORTED_MEDIA_TYPE, cause));
    }
    upload::check_size(upload::stated_size(headers), site)?;
    match upload::receive(body.into_data_stream(), file, site).await? {
        0 => Err(Problem::bad_request("the body is empty; send the records in it")),
        _ => Ok(()),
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
