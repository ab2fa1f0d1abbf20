//! The API's errors: a status, and `{"error": "…"}`.

use std::fmt::Display;

use axum::{
    Json,
    body::to_bytes,
    http::{HeaderValue, StatusCode, header},
    response::{IntoResponse, Response},
};
use serde_json::json;

use crate::{
    model::{Mistake, Mistakes},
    run::{Busy, submission::TooManyWaiting},
    web::upload::UploadError,
};

pub type ApiResult<T> = Result<T, Problem>;

#[derive(Debug, thiserror::Error)]
#[error("{cause}")]
pub struct Problem {
    status: StatusCode,
    cause: String,
}

impl Problem {
    pub fn new(status: StatusCode, cause: impl Display) -> Self {
        Self { status, cause: cause.to_string() }
    }

    pub fn bad_request(cause: impl Display) -> Self {
        Self::new(StatusCode::BAD_REQUEST, cause)
    }

    pub fn not_found(cause: impl Display) -> Self {
        Self::new(StatusCode::NOT_FOUND, cause)
    }
}

impl From<anyhow::Error> for Problem {
    fn from(error: anyhow::Error) -> Self {
        match error.downcast() {
            Ok(problem) => problem,
            Err(error) if error.is::<Mistake>() || error.is::<Mistakes>() || error.is::<Busy>() => {
                Self::new(StatusCode::CONFLICT, error)
            }
            Err(error) if error.is::<TooManyWaiting>() => {
                Self::new(StatusCode::TOO_MANY_REQUESTS, error)
            }
            Err(error) => {
                tracing::error!(cause = format!("{error:#}"), "request failed");
                Self::new(
                    StatusCode::INTERNAL_SERVER_ERROR,
                    "internal error; see the service's log",
                )
            }
        }
    }
}

impl From<UploadError> for Problem {
    fn from(error: UploadError) -> Self {
        match error {
            UploadError::Refused(status, cause) => Self::new(status, cause),
            UploadError::Storage(error) => error.into(),
        }
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let mut response = (self.status, Json(json!({"error": self.cause}))).into_response();
        let (name, value) = match self.status {
            StatusCode::UNAUTHORIZED => (header::WWW_AUTHENTICATE, "Bearer"),
            StatusCode::TOO_MANY_REQUESTS => (header::RETRY_AFTER, "30"),
            _ => return response,
        };
        response.headers_mut().insert(name, HeaderValue::from_static(value));
        response
    }
}

/// axum reports a malformed path or query in plain text.
pub async fn all_as_json(response: Response) -> Response {
    let status = response.status();
    let content_type = response.headers().get(header::CONTENT_TYPE);
    if !status.is_client_error() || content_type.is_some_and(|kind| kind == "application/json") {
        return response;
    }
    let said = to_bytes(response.into_body(), 64 << 10).await.unwrap_or_default();
    let cause = match said.is_empty() {
        true => status.canonical_reason().unwrap_or_default().to_lowercase(),
        false => String::from_utf8_lossy(&said).into_owned(),
    };
    Problem::new(status, cause).into_response()
}
