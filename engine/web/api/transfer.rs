//! Gives a source to the owner that its pipes now name.

use axum::{
    Json,
    extract::{Path, State},
};
use serde_json::{Value, json};

use super::{ApiResult, App, Problem, access::Caller};
use crate::{
    model::SourceCode,
    site::{Ownership, Permission},
};

pub async fn transfer(
    State(app): State<App>,
    caller: Caller,
    Path(source): Path<String>,
) -> ApiResult<Json<Value>> {
    caller.needs_whole_site()?;
    caller.may(Permission::Administer)?;
    let source: SourceCode = source.parse().map_err(Problem::bad_request)?;
    let done = app.blocking(move |site, store| {
        let to = Ownership::transfer(&caller.acting_on(site), &source, store)?;
        Ok(json!({"source": source, "to": to}))
    });
    Ok(Json(done.await?))
}
