//! The OAI-PMH 2.0 provider: each source's own records, and the merged titles. Deletions are kept
//! for ever.

mod collection;
mod metadata;
mod offers;
mod records;
mod repository;
mod request;
mod title_dates;
mod titles;
mod xml;

use std::{
    io::Write,
    sync::{Arc, PoisonError, RwLock},
};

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
    collection::Collection,
    metadata::PNX_NAMESPACE,
    records::Records,
    repository::Repository,
    request::{DATESTAMP_FORMAT, ErrorCode, OaiError, Request},
    title_dates::TitleDates,
    titles::Titles,
    xml::escaped,
};
use super::App;
use crate::{publish::Crosswalks, site::Site, store::Store};

const XML: &str = "text/xml; charset=utf-8";
const MAX_BODY_BYTES: usize = 16 << 10;
const OPENING: &str = concat!(
    "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n",
    r#"<OAI-PMH xmlns="http://www.openarchives.org/OAI/2.0/""#,
    r#" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance""#,
    r#" xsi:schemaLocation="http://www.openarchives.org/OAI/2.0/"#,
    r#" http://www.openarchives.org/OAI/2.0/OAI-PMH.xsd">"#,
);

/// Each is a repository of its own, with its own base URL.
#[derive(Clone)]
enum Endpoint {
    Records,
    Titles(Arc<RwLock<TitleDates>>),
}

impl Endpoint {
    /// What follows `/oai`.
    fn suffix(&self) -> &'static str {
        match self {
            Self::Records => "",
            Self::Titles(_) => "/merged",
        }
    }
}

pub fn routes() -> Router<App> {
    let mut router = Router::new()
        .route("/oai/pnx.xsd", get(async || ([(header::CONTENT_TYPE, XML)], pnx_schema())));
    for endpoint in [Endpoint::Records, Endpoint::Titles(Arc::default())] {
        let (path, posted) = (format!("/oai{}", endpoint.suffix()), endpoint.clone());
        let methods = get(move |app, headers, RawQuery(query): RawQuery| {
            respond(endpoint, app, headers, Bytes::from(query.unwrap_or_default()))
        })
        .post(move |app, headers, form| respond(posted, app, headers, form));
        router = router.route(&path, methods.clone()).route(&format!("{path}/"), methods);
    }
    router.layer(DefaultBodyLimit::max(MAX_BODY_BYTES))
}

async fn respond(
    endpoint: Endpoint,
    State(app): State<App>,
    headers: HeaderMap,
    form: Bytes,
) -> Response {
    let text = |name| headers.get(name).and_then(|value| value.to_str().ok());
    let as_called = format!("http://{}/oai", text(header::HOST).unwrap_or("localhost"));
    let codings = text(header::ACCEPT_ENCODING).unwrap_or_default().replace(' ', "");
    let use_gzip =
        codings.split(',').any(|coding| matches!(coding, "gzip" | "gzip;q=1" | "gzip;q=1.0"));
    let replied = app.blocking(move |site, store| {
        let arguments = Vec::from_iter(url::form_urlencoded::parse(&form).into_owned());
        let xml = reply(&arguments, &endpoint, &as_called, site, store)?;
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
    endpoint: &Endpoint,
    as_called: &str,
    site: &Site,
    store: &mut Store,
) -> Result<String> {
    let settings = &site.settings.oai.clone().unwrap_or_default();
    let oai_url = settings.base_url.as_deref().unwrap_or(as_called);
    let base_url = &format!("{oai_url}{}", endpoint.suffix());
    let request = Request::read(arguments);
    let offers = &Offers::settle(settings, store)?;
    // A harvester goes on from the date of a list's first page, so that date must miss nothing.
    let date = match &request {
        Ok(Request::ListRecords(list) | Request::ListIdentifiers(list)) if list.cursor == 0 => {
            store.settled_time()?
        }
        _ => Timestamp::now(),
    };
    let answer_from = |collection: &dyn Collection, store: &mut Store| {
        store.read(|store| {
            Repository { settings, collection, base_url, oai_url, store }.answer(&request?)
        })
    };
    let answer = match endpoint {
        Endpoint::Records => answer_from(&Records { offers, oai_url }, store),
        Endpoint::Titles(dates) => {
            let (matching, crosswalks) =
                (site.matching_without_overrides()?, Crosswalks::load(&site.files())?);
            let mut behind = dates.write().unwrap_or_else(PoisonError::into_inner);
            store.read(|store| behind.catch_up(store))?;
            drop(behind);
            let dates = &dates.read().unwrap_or_else(PoisonError::into_inner);
            answer_from(&Titles { offers, oai_url, dates, matching, crosswalks }, store)
        }
    };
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
