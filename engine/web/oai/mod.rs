//! The OAI-PMH 2.0 provider: each source's own records, with deletions kept for ever.

mod metadata;
mod offers;
mod repository;
mod request;
mod xml;

use std::io::Write;

use anyhow::Result;
use axum::{
    Router,
    body::Bytes,
    extract::{DefaultBodyLimit, RawQuery, State},
    http::{HeaderMap, StatusCode, header},
    response::{IntoResponse, Response},
    routing::get,
};
use flate2::{Compression, write::GzEncoder};
use jiff::Timestamp;
pub use offers::Offers;

use self::{
    metadata::PNX_NAMESPACE,
    repository::Repository,
    request::{DATESTAMP_FORMAT, ErrorCode, OaiError, Request},
    xml::escaped,
};
use super::App;
use crate::{site::OaiSettings, store::Store};

const XML: &str = "text/xml; charset=utf-8";
const MAX_BODY_BYTES: usize = 16 << 10;
const OPENING: &str = concat!(
    "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n",
    r#"<OAI-PMH xmlns="http://www.openarchives.org/OAI/2.0/""#,
    r#" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance""#,
    r#" xsi:schemaLocation="http://www.openarchives.org/OAI/2.0/"#,
    r#" http://www.openarchives.org/OAI/2.0/OAI-PMH.xsd">"#,
);

pub fn routes() -> Router<App> {
    let by_get = |app, headers, RawQuery(query): RawQuery| {
        respond(app, headers, Bytes::from(query.unwrap_or_default()))
    };
    Router::new()
        .route("/oai", get(by_get).post(respond))
        .route("/oai/", get(by_get).post(respond))
        .route("/oai/pnx.xsd", get(async || ([(header::CONTENT_TYPE, XML)], pnx_schema())))
        .layer(DefaultBodyLimit::max(MAX_BODY_BYTES))
}

async fn respond(State(app): State<App>, headers: HeaderMap, form: Bytes) -> Response {
    let text = |name| headers.get(name).and_then(|value| value.to_str().ok());
    let as_called = format!("http://{}/oai", text(header::HOST).unwrap_or("localhost"));
    let codings = text(header::ACCEPT_ENCODING).unwrap_or_default().replace(' ', "");
    let use_gzip =
        codings.split(',').any(|coding| matches!(coding, "gzip" | "gzip;q=1" | "gzip;q=1.0"));
    let replied = app.blocking(move |site, store| {
        let settings = site.settings.oai.clone().unwrap_or_default();
        let arguments = Vec::from_iter(url::form_urlencoded::parse(&form).into_owned());
        let xml =
            reply(&arguments, settings.base_url.as_ref().unwrap_or(&as_called), &settings, store)?;
        if !use_gzip {
            return Ok(xml.into_bytes());
        }
        let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
        encoder.write_all(xml.as_bytes())?;
        Ok(encoder.finish()?)
    });
    match replied.await {
        Ok(body) => {
            let always = [(header::CONTENT_TYPE, XML), (header::VARY, "accept-encoding")];
            (always, use_gzip.then_some([(header::CONTENT_ENCODING, "gzip")]), body).into_response()
        }
        Err(error) => {
            tracing::error!(cause = format!("{error:#}"), "a harvester got no answer");
            let why = "The catalog can't be read just now.\n";
            (StatusCode::SERVICE_UNAVAILABLE, [(header::RETRY_AFTER, "60")], why).into_response()
        }
    }
}

fn reply(
    arguments: &[(String, String)],
    base_url: &str,
    settings: &OaiSettings,
    store: &mut Store,
) -> Result<String> {
    let request = Request::read(arguments);
    let offers = &Offers::settle(settings, store)?;
    // A harvester goes on from the date of a list's first page, so that date must miss nothing.
    let date = match &request {
        Ok(Request::ListRecords(list) | Request::ListIdentifiers(list)) if list.cursor == 0 => {
            store.settled_time()?
        }
        _ => Timestamp::now(),
    };
    let answer =
        store.read(|store| Repository { settings, offers, base_url, store }.answer(&request?));
    let (content, is_understood) = match answer.map_err(anyhow::Error::downcast) {
        Ok(content) => (content, true),
        Err(Ok(OaiError(code, why))) => (
            format!(r#"<error code="{code}">{}</error>"#, escaped(&why)),
            !matches!(code, ErrorCode::BadVerb | ErrorCode::BadArgument),
        ),
        Err(Err(error)) => return Err(error),
    };
    // Only the protocol's own names get this far, and it forbids repeating any that are wrong.
    let repeated = arguments.iter().filter(|_| is_understood);
    let repeated =
        String::from_iter(repeated.map(|(name, it)| format!(r#" {name}="{}""#, escaped(it))));
    Ok(format!(
        "{OPENING}\n<responseDate>{}</responseDate>\n<request{repeated}>{}</request>\n{content}\n</OAI-PMH>\n",
        date.strftime(DATESTAMP_FORMAT),
        escaped(base_url),
    ))
}

/// The protocol wants a schema for each format, and a site may give PNX any fields.
fn pnx_schema() -> String {
    format!(
        r#"<?xml version="1.0" encoding="UTF-8"?>
<schema xmlns="http://www.w3.org/2001/XMLSchema" targetNamespace="{PNX_NAMESPACE}">
  <element name="record">
    <complexType>
      <sequence><any processContents="skip" minOccurs="0" maxOccurs="unbounded"/></sequence>
    </complexType>
  </element>
</schema>
"#
    )
}
