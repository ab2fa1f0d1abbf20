//! Reads a form that brings a file.

use anyhow::{Context, Result};
use axum::{
    body::Body,
    http::{StatusCode, header},
};
use multer::{Constraints, Multipart, SizeLimit};
use tempfile::NamedTempFile;

use super::{context::Request, reply::HttpError};
use crate::{
    site::Site,
    web::upload::{self, UploadError},
};

const FILE_FIELD: &str = "file";
/// For all of the form but its file.
const OTHER_BYTES: u64 = 64 << 10;
const MAX_NAME_LENGTH: usize = 200;

pub struct SentFile {
    pub name: String,
    pub file: NamedTempFile,
}

/// What separates the parts of the request's form, if it is sent in parts.
pub fn boundary(request: &Request) -> Option<String> {
    multer::parse_boundary(request.header(header::CONTENT_TYPE)?).ok()
}

/// Fills in the request's fields and file.
pub async fn read(request: &mut Request, boundary: String, body: Body, site: &Site) -> Result<()> {
    read_parts(request, boundary, body, site).await.map_err(|error| match error {
        UploadError::Refused(status, cause) => HttpError(status, cause).into(),
        UploadError::Storage(error) => error,
    })
}

async fn read_parts(
    request: &mut Request,
    boundary: String,
    body: Body,
    site: &Site,
) -> Result<(), UploadError> {
    upload::check_size(upload::stated_size(&request.headers).saturating_sub(OTHER_BYTES), site)?;
    let most = (u64::from(site.settings.max_submission_mb) << 20) + OTHER_BYTES;
    let limit = SizeLimit::new().whole_stream(most).per_field(1024).for_field(FILE_FIELD, most);
    let constraints = Constraints::new().size_limit(limit);
    let mut form = Multipart::with_constraints(body.into_data_stream(), boundary, constraints);
    while let Some(field) = form.next_field().await.map_err(upload::unreadable)? {
        let name = field.name().unwrap_or_default().to_owned();
        if request.fields.len() >= 20 {
            let cause = "the form has too many fields".into();
            return Err(UploadError::Refused(StatusCode::PAYLOAD_TOO_LARGE, cause));
        } else if name != FILE_FIELD {
            request.fields.push((name, field.text().await.map_err(upload::unreadable)?));
            continue;
        }
        let name = field.file_name().unwrap_or_default().chars().filter(|c| !c.is_control());
        let name = String::from_iter(name.take(MAX_NAME_LENGTH));
        let folder = upload::scratch_folder(site)?;
        let mut file = NamedTempFile::new_in(folder).context("the upload can't be kept")?;
        upload::receive(field, &mut file, site).await?;
        // A browser sends a part with no name when no file was chosen.
        request.file = (!name.is_empty()).then_some(SentFile { name, file });
    }
    Ok(())
}
