//! The status and health routes.

use std::time::Duration;

use anyhow::Result;
use axum::{Json, extract::State, http::StatusCode};
use jiff::Timestamp;
use serde::Serialize;
use serde_json::{Value, json};

use super::{ApiResult, App, Problem, access::Caller};
use crate::{
    catalog::{
        access::Access,
        status::{self, PipeStatus, SourceStatus},
    },
    service,
    site::Site,
    store::Counter,
    store::Store,
};

const HEALTH_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Serialize)]
pub struct Status {
    pub scheduler_enabled: bool,
    pub pipes: Vec<ScheduledPipe>,
    pub sources: Vec<SourceStatus>,
}

#[derive(Serialize)]
pub struct ScheduledPipe {
    #[serde(flatten)]
    pub status: PipeStatus,
    pub schedule: Option<String>,
    pub next_run: Option<Timestamp>,
}

pub fn of_site(access: &Access, site: &Site, store: &mut Store) -> Result<Status> {
    let status::Status { pipes, sources } = access.status(site, store)?;
    let pipes = pipes.into_iter().map(|status| {
        let (Ok(name), Some(settings)) = (status.pipe.parse(), &status.settings) else {
            return Ok(ScheduledPipe { status, schedule: None, next_run: None });
        };
        let next_run = service::next_scheduled_run(site, &name, settings, store)?;
        let schedule = settings.schedule.as_ref().map(ToString::to_string);
        Ok(ScheduledPipe { status, schedule, next_run })
    });
    let pipes = pipes.collect::<Result<_>>()?;
    Ok(Status { scheduler_enabled: site.settings.scheduler.enabled, pipes, sources })
}

pub async fn status(State(app): State<App>, caller: Caller) -> ApiResult<Json<Status>> {
    Ok(Json(app.blocking(move |site, store| of_site(&caller.access, site, store)).await?))
}

/// Needs no token, and so tells no more than it must.
pub async fn health(State(app): State<App>) -> ApiResult<Json<Value>> {
    let params = app.blocking(|_, store| store.counter(Counter::Run));
    match tokio::time::timeout(HEALTH_TIMEOUT, params).await {
        Ok(Ok(_)) => Ok(Json(json!({"status": "ok"}))),
        _ => Err(Problem::new(StatusCode::SERVICE_UNAVAILABLE, "the database is not responding")),
    }
}
