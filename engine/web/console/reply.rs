//! What a route answers with, and how it goes to the browser.

use std::{fmt::Display, fs::File, io::Read};

use axum::{
    body::Body,
    http::{StatusCode, header},
    response::{Html, IntoResponse, Redirect, Response},
};
use maud::html;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

use super::{
    layout::{Layout, Page},
    markup::error_notice,
};
use crate::model::{Mistake, Mistakes};

pub enum Reply {
    Page(Page),
    Redirect(String),
    Cookie { cookie: String, to: String },
    Download { name: String, body: Body },
}

/// An error with the HTTP status to answer it with.
#[derive(Debug, thiserror::Error)]
#[error("{1}")]
pub struct HttpError(pub StatusCode, pub String);

pub fn forbidden(why: impl Display) -> HttpError {
    HttpError(StatusCode::FORBIDDEN, why.to_string())
}

pub fn not_found(why: impl Display) -> HttpError {
    HttpError(StatusCode::NOT_FOUND, why.to_string())
}

pub fn conflict(why: impl Display) -> HttpError {
    HttpError(StatusCode::CONFLICT, why.to_string())
}

pub fn status_of(error: &anyhow::Error) -> StatusCode {
    match error.downcast_ref() {
        Some(HttpError(status, _)) => *status,
        None if error.is::<Mistake>() || error.is::<Mistakes>() => StatusCode::UNPROCESSABLE_ENTITY,
        None if error.is::<crate::run::Busy>() => StatusCode::CONFLICT,
        None => StatusCode::INTERNAL_SERVER_ERROR,
    }
}

impl From<Page> for Reply {
    fn from(page: Page) -> Self {
        Self::Page(page)
    }
}

impl Reply {
    pub fn error(error: &anyhow::Error) -> Self {
        let status = status_of(error);
        let title = match status {
            StatusCode::NOT_FOUND => "Not found",
            StatusCode::FORBIDDEN => "Not allowed",
            StatusCode::INTERNAL_SERVER_ERROR => "Something went wrong",
            _ => "Nothing was done",
        };
        let main = html! {
            .narrow { h1 { (title) } (error_notice(error)) p { a href="/" { "Back to the pipes" } } }
        };
        Page::new(title, None, main).status(status).into()
    }

    /// Sent piece by piece, as a harvested file may be larger than memory.
    pub fn file(name: String, file: File) -> Self {
        let pieces = futures_util::stream::try_unfold(file, |file| async {
            let read = tokio::task::spawn_blocking(move || {
                let mut piece = Vec::new();
                (&file).take(256 * 1024).read_to_end(&mut piece)?;
                std::io::Result::Ok((!piece.is_empty()).then_some((piece, file)))
            });
            read.await?
        });
        Self::Download { name, body: Body::from_stream(pieces) }
    }

    pub fn into_response(self, layout: &Layout) -> Response {
        match self {
            Self::Page(page) => {
                (page.status, Html(layout.around(&page).into_string())).into_response()
            }
            Self::Redirect(to) => Redirect::to(&to).into_response(),
            Self::Cookie { cookie, to } => {
                ([(header::SET_COOKIE, cookie)], Redirect::to(&to)).into_response()
            }
            Self::Download { name, body } => {
                let name =
                    utf8_percent_encode(name.rsplit('/').next().unwrap_or(&name), NON_ALPHANUMERIC);
                let headers = [
                    (header::CONTENT_TYPE, "application/octet-stream".to_owned()),
                    (header::CONTENT_DISPOSITION, format!("attachment; filename*=UTF-8''{name}")),
                ];
                (headers, body).into_response()
            }
        }
    }
}
