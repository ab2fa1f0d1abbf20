//! Receives a file from a request's body, within the site's limit.

use std::{fs, io::Write};

use anyhow::Context;
use axum::{
    body::Bytes,
    http::{HeaderMap, StatusCode, header},
};
use futures_util::{Stream, StreamExt};
use tokio::task::block_in_place;

use super::connections::{self, BODY_TIMEOUT, READ_TIMEOUT};
use crate::site::Site;

const CANT_BE_KEPT: &str = "the upload can't be kept";

#[derive(Debug, thiserror::Error)]
pub enum UploadError {
    #[error("{1}")]
    Refused(StatusCode, String),
    #[error(transparent)]
    Storage(#[from] anyhow::Error),
}

/// Beside the run folders, as the system's own folder may be too small.
pub fn scratch_folder(site: &Site) -> anyhow::Result<std::path::PathBuf> {
    let folder = site.root.join("var/uploads");
    fs::create_dir_all(&folder).context(CANT_BE_KEPT)?;
    Ok(folder)
}

pub fn check_size(bytes: u64, site: &Site) -> Result<(), UploadError> {
    let megabytes = site.settings.max_submission_mb;
    if bytes <= u64::from(megabytes) << 20 {
        return Ok(());
    }
    let cause = format!(
        "the file is over {megabytes} MB (`max_submission_mb`); send it in parts, or compress it with gzip"
    );
    Err(UploadError::Refused(StatusCode::PAYLOAD_TOO_LARGE, cause))
}

pub fn stated_size(headers: &HeaderMap) -> u64 {
    let stated = headers.get(header::CONTENT_LENGTH);
    stated.and_then(|length| length.to_str().ok()?.parse().ok()).unwrap_or(0)
}

/// Gives the number of bytes written.
pub async fn receive<E: std::error::Error + Send + Sync + 'static>(
    mut parts: impl Stream<Item = Result<Bytes, E>> + Unpin,
    file: &mut impl Write,
    site: &Site,
) -> Result<u64, UploadError> {
    let mut size = 0;
    while let Some(part) = parts.next().await {
        let part = part.map_err(unreadable)?;
        size += part.len() as u64;
        check_size(size, site)?;
        block_in_place(|| file.write_all(&part)).context(CANT_BE_KEPT)?;
    }
    Ok(size)
}

pub fn unreadable(error: impl std::error::Error + Send + Sync + 'static) -> UploadError {
    if !connections::is_timeout(axum::Error::new(error)) {
        return UploadError::Refused(StatusCode::BAD_REQUEST, "the upload was cut off".into());
    }
    let (seconds, minutes) = (READ_TIMEOUT.as_secs(), BODY_TIMEOUT.as_secs() / 60);
    let cause = format!("the upload stalled for {seconds} seconds, or took over {minutes} minutes");
    UploadError::Refused(StatusCode::REQUEST_TIMEOUT, cause)
}
