//! One request for a file, which may be conditional or for a part of it.

use std::io::{Cursor, Read};

use jiff::{SignedDuration, Timestamp};
use url::Url;

use super::links::is_web_page;
use crate::{
    harvest::web_client::{Headers, WebClient},
    model::{Moment, Validators},
    net::{AttemptError, HttpResponse, connection_error},
};

/// Enough to tell a web page from a file.
pub const START_BYTES: u64 = 8 << 10;
const MAX_VALIDATOR_BYTES: usize = 1000;
/// A file that was changed within this time may still be being written.
const RECENT: SignedDuration = SignedDuration::from_mins(1);

pub enum Answer {
    Missing,
    NotModified,
    Content(Box<Content>),
}

/// A response whose body is still to be read.
pub struct Content {
    /// After any redirects.
    pub url: Url,
    pub validators: Validators,
    /// Of the whole file.
    pub size: Option<u64>,
    /// Where in the file the body starts.
    pub offset: u64,
    pub is_web_page: bool,
    /// Whether it is a file on the server's disk that has only just been changed.
    pub is_recent: bool,
    pub body: Box<dyn Read>,
}

/// The headers that ask for a file only if it is no longer this version.
pub fn unless_unchanged(known: &Validators) -> Vec<(&'static str, String)> {
    let headers = [("if-none-match", &known.etag), ("if-modified-since", &known.last_modified)];
    headers.into_iter().filter_map(|(name, value)| Some((name, value.clone()?))).collect()
}

/// The headers that ask for the rest of this version, or else the whole of a new one.
pub fn rest_of(known: &Validators, offset: u64) -> Vec<(&'static str, String)> {
    // RFC 9110, 13.1.5: a weak tag may not be used, nor a date where there is a tag.
    let version = known.etag.as_ref().or(known.last_modified.as_ref());
    match version.filter(|version| offset > 0 && !version.starts_with("W/")) {
        Some(version) => vec![("range", format!("bytes={offset}-")), ("if-range", version.clone())],
        None => Vec::new(),
    }
}

pub fn parse_time(text: &str) -> Option<Timestamp> {
    text.parse::<Moment>().ok().map(|time| time.0)
}

/// The offset and the whole size in `bytes 100-199/200`.
fn parse_range(header: &str) -> Option<(u64, Option<u64>)> {
    let (range, size) = header.trim_start_matches("bytes").split_once('/')?;
    Some((range.split_once('-')?.0.trim().parse().ok()?, size.parse().ok()))
}

/// One attempt.
pub fn request(
    client: &mut WebClient,
    url: &Url,
    headers: &Headers,
) -> Result<Answer, AttemptError> {
    let response = client.stream(url, headers)?;
    let header = |name: &str| Some(response.headers().get(name)?.to_str().ok()?.trim());
    let is_range = |name: &str| name.ends_with("range");
    let (offset, size) = match response.status().as_u16() {
        304 => return Ok(Answer::NotModified),
        404 | 410 => return Ok(Answer::Missing),
        416 if headers.iter().any(|(name, _)| is_range(name)) => {
            let others = headers.iter().filter(|(name, _)| !is_range(name)).cloned();
            return request(client, url, &Vec::from_iter(others));
        }
        206 => header("content-range").and_then(parse_range).ok_or_else(|| {
            AttemptError::permanent("the server sent a part of a file, without saying which")
        })?,
        200 | 203 | 204 => (0, header("content-length").and_then(|length| length.parse().ok())),
        _ => return Err(client.error_for(&HttpResponse::read(response)?)),
    };
    let validator = |name| header(name).filter(|it| (1..=MAX_VALIDATOR_BYTES).contains(&it.len()));
    let now = header("date").and_then(parse_time).unwrap_or_else(Timestamp::now);
    let age = header("last-modified").and_then(parse_time).map(|time| now.duration_since(time));
    let etag = validator("etag").map(String::from);
    // A second change within the same second would have the same date.
    let is_reliable = etag.is_some() || age.is_some_and(|age| age.as_secs() > 0);
    let last_modified = validator("last-modified").filter(|_| is_reliable).map(String::from);
    let validators = Validators { etag, last_modified };
    let is_recent = validators.etag.is_some() && age.is_some_and(|age| age < RECENT);
    let media_type = header("content-type").unwrap_or_default().to_lowercase();
    let url = response.extensions().get::<Url>().unwrap_or(url).clone();
    let (mut body, mut start) = (response.into_body().into_reader(), Vec::new());
    body.by_ref().take(START_BYTES).read_to_end(&mut start).map_err(|it| connection_error(&it))?;
    let is_web_page = offset == 0 && is_web_page(&start, &media_type);
    let body = Box::new(Cursor::new(start).chain(body));
    Ok(Answer::Content(Box::new(Content {
        url,
        validators,
        size,
        offset,
        is_web_page,
        is_recent,
        body,
    })))
}

/// The error for a web page that came in place of a file.
pub fn not_a_file(name: &str) -> AttemptError {
    AttemptError::permanent(format!(
        "{name} is a web page, perhaps a login page; check `url` and the login, or set `files` to \
         take the page's links"
    ))
}
