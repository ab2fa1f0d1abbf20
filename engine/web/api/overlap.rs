//! Which libraries hold the same titles or works.

use axum::{
    Json,
    extract::{RawQuery, State},
    http::header,
    response::{IntoResponse, Response},
};

use super::{ApiResult, App, Problem, access::Caller};
use crate::{
    catalog::overlap::{Overlap, Question},
    model::Mistake,
};

pub async fn overlap(
    State(app): State<App>,
    caller: Caller,
    RawQuery(query): RawQuery,
) -> ApiResult<Response> {
    caller.needs_whole_site()?;
    let query = query.unwrap_or_default();
    let mut fields = Vec::from_iter(url::form_urlencoded::parse(query.as_bytes()).into_owned());
    let format = fields.extract_if(.., |(name, _)| name == "format").last();
    let is_csv = match format.as_ref().map(|(_, format)| format.as_str()) {
        Some("csv") => true,
        Some("json") | None => false,
        Some(other) => {
            return Err(Problem::bad_request(Mistake::unknown("format", other, ["json", "csv"])));
        }
    };
    let question = Question::from_fields(&fields).map_err(Problem::bad_request)?;
    if !is_csv && question.filter.is_set() {
        return Err(Problem::bad_request("a list of titles needs format=csv"));
    }
    let response = app.blocking(move |site, store| {
        let answer = store.read(|store| {
            let overlap = Overlap::read(&question, site, store)?;
            if !is_csv {
                return Ok(Json(overlap.summary()).into_response());
            }
            let mut csv = Vec::new();
            overlap.write_csv(&question.filter, store, &mut csv)?;
            let headers = [
                (header::CONTENT_TYPE, "text/csv; charset=utf-8"),
                (header::CONTENT_DISPOSITION, "attachment; filename=\"overlap.csv\""),
            ];
            Ok((headers, csv).into_response())
        });
        // Here a mistake is a name in the request, and not one in the site's files.
        answer.map_err(|error| match error.downcast::<Mistake>() {
            Ok(mistake) => Problem::bad_request(mistake).into(),
            Err(error) => error,
        })
    });
    Ok(response.await?)
}
