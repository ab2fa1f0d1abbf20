//! The audit log.

use axum::{
    Json,
    extract::{Query, State},
};
use serde::Deserialize;

use super::{ApiResult, App, Problem, access::Caller};
use crate::{
    model::{AuditEntry, RunId},
    site::Permission,
    store::AuditFilter,
};

const MAX_LISTED: u32 = 1000;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Params {
    run: Option<RunId>,
    before: Option<i64>,
    limit: Option<u32>,
}

pub async fn log(
    State(app): State<App>,
    caller: Caller,
    Query(Params { run, before, limit }): Query<Params>,
) -> ApiResult<Json<Vec<AuditEntry>>> {
    caller.needs_whole_site()?;
    caller.may(Permission::Administer)?;
    let limit = limit.unwrap_or(50);
    if limit > MAX_LISTED {
        return Err(Problem::bad_request(format!("`limit` may be {MAX_LISTED} at most")));
    }
    let filter = AuditFilter { owner: None, run, before };
    Ok(Json(app.blocking(move |_, store| store.audit_entries(&filter, limit)).await?))
}
