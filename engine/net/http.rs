//! The HTTP client, for harvests and for anything else that calls a web service.

use std::{
    io::Read,
    path::PathBuf,
    time::{Duration, Instant},
};

use base64::{Engine, prelude::BASE64_STANDARD};
use jiff::Timestamp;
use percent_encoding::percent_decode_str;
use ureq::{
    Agent, Body,
    http::{self, HeaderMap, HeaderName, HeaderValue, Method, StatusCode, header},
    unversioned::{
        resolver::DefaultResolver,
        transport::{ConnectProxyConnector, Connector, TcpConnector},
    },
};
use url::Url;

use super::{
    AttemptError, Monitor, NetError, RetryPolicy, Secrets, connection_error,
    proxy::{ForwardingConnector, Proxies},
    tls, tls_config,
};
use crate::model::{Mistake, Moment};

/// Headers that only say what is wanted, and so follow a redirect to any server.
const PUBLIC_HEADERS: [&str; 5] =
    ["accept", "range", "if-range", "if-none-match", "if-modified-since"];
const MAX_REDIRECTS: usize = 5;
/// The limit for a response that is read into memory, before and after decompression.
const MAX_RESPONSE_BYTES: u64 = 256 << 20;

#[derive(Clone, Default)]
pub struct HttpOptions {
    pub retry_policy: RetryPolicy,
    pub ca_file: Option<PathBuf>,
    /// Without one, the usual environment variables apply.
    pub proxy: Option<String>,
    /// Sent with every request. Their values count as secrets.
    pub headers: Vec<(String, String)>,
    /// A username and password for basic authentication. A request's URL may contain them instead.
    pub login: Option<(String, String)>,
}

/// Cheap to clone, and keeps connections open. Its messages never contain a URL's path or query.
#[derive(Clone)]
pub struct HttpClient {
    agent: Agent,
    proxies: Proxies,
    headers: HeaderMap,
    pub retry_policy: RetryPolicy,
    pub secrets: Secrets,
}

pub struct HttpRequest<'a> {
    pub method: Method,
    pub url: Url,
    pub headers: Vec<(&'static str, String)>,
    pub body: &'a [u8],
}

impl<'a> HttpRequest<'a> {
    pub fn new(method: Method, url: Url) -> Self {
        Self { method, url, headers: Vec::new(), body: &[] }
    }

    pub fn get(url: Url) -> Self {
        Self::new(Method::GET, url)
    }

    pub fn post(url: Url, content_type: &str, body: &'a [u8]) -> Self {
        Self { body, ..Self::new(Method::POST, url) }.header("content-type", content_type)
    }

    pub fn header(mut self, name: &'static str, value: impl Into<String>) -> Self {
        self.headers.push((name, value.into()));
        self
    }
}

pub struct HttpResponse {
    /// Where it came from, after any redirects.
    pub url: Option<Url>,
    pub status: StatusCode,
    pub headers: HeaderMap,
    /// Decompressed.
    pub body: Vec<u8>,
}

impl HttpResponse {
    /// Reads the whole body, and undoes gzip whether or not it was announced.
    pub fn read(response: http::Response<Body>) -> Result<Self, AttemptError> {
        let (head, body) = response.into_parts();
        let mut body = read_within_limit(body.into_reader())?;
        for _ in 0..3 {
            if body.starts_with(&[0x1F, 0x8B]) {
                body = read_within_limit(flate2::read::MultiGzDecoder::new(body.as_slice()))?;
            }
        }
        Ok(Self {
            url: head.extensions.get().cloned(),
            status: head.status,
            headers: head.headers,
            body,
        })
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok().map(str::trim)
    }

    /// The server's clock.
    pub fn date(&self) -> Option<Timestamp> {
        self.header("date")?.parse::<Moment>().ok().map(|date| date.0)
    }

    fn retry_after(&self) -> Option<Duration> {
        let asked = self.header("retry-after")?;
        asked.parse().map(Duration::from_secs).ok().or_else(|| {
            let now = self.date().unwrap_or_else(Timestamp::now);
            Some(asked.parse::<Moment>().ok()?.0.duration_since(now).try_into().unwrap_or_default())
        })
    }

    /// Whether the status means that a retry may succeed.
    pub fn is_transient_error(&self) -> bool {
        matches!(self.status.as_u16(), 408 | 425 | 429 | 500 | 502..)
    }
}

fn read_within_limit(source: impl Read) -> Result<Vec<u8>, AttemptError> {
    let mut bytes = Vec::new();
    match source.take(MAX_RESPONSE_BYTES + 1).read_to_end(&mut bytes) {
        Ok(length) if length as u64 > MAX_RESPONSE_BYTES => Err(AttemptError::permanent(format!(
            "a response is over the limit of {} MB",
            MAX_RESPONSE_BYTES >> 20
        ))),
        Ok(_) => Ok(bytes),
        Err(error) => {
            Err(AttemptError::Transient(format!("the response was interrupted: {error}")))
        }
    }
}

fn basic(username: &str, password: &str) -> String {
    BASE64_STANDARD.encode(format!("{username}:{password}"))
}

fn add_header(headers: &mut HeaderMap, name: &str, value: &str) -> Result<(), Mistake> {
    let parsed =
        HeaderName::try_from(name.trim()).ok().zip(HeaderValue::try_from(value.trim()).ok());
    let (name, value) = parsed.ok_or_else(|| {
        Mistake::new(format!("the header {name:?} contains a character that HTTP doesn't allow"))
    })?;
    headers.insert(name, value);
    Ok(())
}

impl HttpClient {
    pub fn new(options: &HttpOptions) -> Result<Self, Mistake> {
        let (mut headers, mut secrets) = (HeaderMap::new(), Secrets::default());
        if let Some((username, password)) = &options.login {
            let credentials = basic(username, password);
            add_header(&mut headers, "authorization", &format!("Basic {credentials}"))?;
            secrets.add(password);
            secrets.add(&credentials);
        }
        for (name, value) in &options.headers {
            add_header(&mut headers, name, value)?;
            secrets.add(value.split_whitespace().next_back().unwrap_or_default());
        }
        let retry_policy = options.retry_policy;
        let config = Agent::config_builder()
            .user_agent(concat!("bibpipe/", env!("CARGO_PKG_VERSION")))
            .http_status_as_error(false)
            .max_redirects(0)
            .proxy(None)
            .timeout_connect(Some(retry_policy.connect_timeout()))
            .timeout_per_read(Some(retry_policy.timeout))
            .timeout_per_write(Some(retry_policy.timeout))
            .build();
        let connector = ForwardingConnector(config.clone())
            .chain(ConnectProxyConnector::default())
            .chain(TcpConnector::default())
            .chain(tls::TlsConnector(tls_config(options.ca_file.as_deref())?));
        let agent = Agent::with_parts(config, connector, DefaultResolver::default());
        Ok(Self {
            agent,
            proxies: Proxies::new(options.proxy.as_deref())?,
            headers,
            retry_policy,
            secrets,
        })
    }

    /// For other servers than the one that the login and the headers are meant for.
    pub fn without_credentials(&self) -> Self {
        Self { headers: HeaderMap::new(), ..self.clone() }
    }

    /// Counts the URL's password and the values of its query as secrets.
    pub fn hide_secrets_of(&mut self, url: &Url) {
        let password = percent_decode_str(url.password().unwrap_or_default()).decode_utf8_lossy();
        self.secrets.add(&password);
        url.query_pairs().for_each(|(_, value)| self.secrets.add(&value));
    }

    /// Retries until there is a response that a retry would not change, which may be a 404.
    pub fn send(
        &self,
        outgoing: &HttpRequest,
        monitor: &mut dyn Monitor,
    ) -> Result<HttpResponse, NetError> {
        self.retry_policy.retry(&outgoing.url.origin().ascii_serialization(), monitor, |_| {
            let response = self.try_once(outgoing)?;
            if response.is_transient_error() {
                Err(self.error_for(&response))
            } else {
                Ok(response)
            }
        })
    }

    /// One attempt. Any status counts as a response.
    pub fn try_once(&self, outgoing: &HttpRequest) -> Result<HttpResponse, AttemptError> {
        // A server could send a response so slowly that it never ends, yet never times out.
        let whole = self.retry_policy.timeout.saturating_mul(10);
        HttpResponse::read(self.follow_redirects(outgoing, "gzip, identity", Some(whole))?)
    }

    /// One attempt. The caller streams the body, which is not decompressed. The response's
    /// extensions have the `Url` that it came from.
    pub fn stream(&self, outgoing: &HttpRequest) -> Result<http::Response<Body>, AttemptError> {
        self.follow_redirects(outgoing, "identity", None)
    }

    /// The error for a response whose status is not a success.
    pub fn error_for(&self, response: &HttpResponse) -> AttemptError {
        let quoted = match self.secrets.quote(&response.body) {
            quoted if quoted.is_empty() => "with an empty response".into(),
            quoted => format!("saying \"{quoted}\""),
        };
        let cause = format!("the server answered HTTP {}, {quoted}", response.status);
        match (response.status.as_u16(), response.retry_after()) {
            (401 | 403, _) => AttemptError::permanent(format!(
                "the server refused access (HTTP {}); check `username` and `password`, or the key",
                response.status
            )),
            (429 | 503, Some(wait)) => AttemptError::RetryAfter(wait, cause),
            _ if response.is_transient_error() => AttemptError::Transient(cause),
            _ => AttemptError::permanent(cause),
        }
    }

    fn follow_redirects(
        &self,
        outgoing: &HttpRequest,
        encoding: &str,
        timeout: Option<Duration>,
    ) -> Result<http::Response<Body>, AttemptError> {
        let mut url = outgoing.url.clone();
        for _ in 0..=MAX_REDIRECTS {
            let mut request = self.request(outgoing, &url)?;
            add_header(request.headers_mut(), header::ACCEPT_ENCODING.as_str(), encoding)?;
            let mut response = if outgoing.method == Method::GET {
                self.run(request.map(|_| ()), &url, timeout)?
            } else {
                self.run(request, &url, timeout)?
            };
            let location = response.headers().get(header::LOCATION);
            let next = location.and_then(|to| url.join(to.to_str().ok()?).ok());
            let is_redirect = matches!(response.status().as_u16(), 301 | 302 | 307 | 308)
                || (response.status() == 303 && outgoing.method == Method::GET);
            let Some(mut next) = next.filter(|_| is_redirect) else {
                response.extensions_mut().insert(url);
                return Ok(response);
            };
            let place = next.origin().ascii_serialization();
            if next.scheme() != "https" && (url.scheme(), next.scheme()) != ("http", "http") {
                return Err(AttemptError::permanent(format!(
                    "the server redirects to {place}, without TLS"
                )));
            }
            if !is_same_server(&outgoing.url, &next) && !outgoing.body.is_empty() {
                return Err(AttemptError::permanent(format!(
                    "the server redirects to another server, {place}"
                )));
            }
            if next.query().is_none() && is_same_server(&outgoing.url, &next) {
                next.set_query(url.query());
            }
            url = next;
        }
        Err(AttemptError::permanent(format!(
            "the server redirects more than {MAX_REDIRECTS} times"
        )))
    }

    /// Credentials, and headers that may hold some, go only to the server that was called.
    fn request<'a>(
        &self,
        outgoing: &HttpRequest<'a>,
        url: &Url,
    ) -> Result<http::Request<&'a [u8]>, AttemptError> {
        let mut request = http::Request::new(outgoing.body);
        *request.method_mut() = outgoing.method.clone();
        let address = format!(
            "{}://{}",
            url.scheme(),
            &url[url::Position::BeforeHost..url::Position::AfterQuery]
        );
        *request.uri_mut() = address.parse().map_err(|error| {
            AttemptError::permanent(format!("the address can't be sent to the server: {error}"))
        })?;
        if is_same_server(&outgoing.url, url) {
            let headers = request.headers_mut();
            headers.clone_from(&self.headers);
            if let Some(password) = outgoing.url.password() {
                let [username, password] = [outgoing.url.username(), password]
                    .map(|part| percent_decode_str(part).decode_utf8_lossy());
                let credentials = format!("Basic {}", basic(&username, &password));
                add_header(headers, "authorization", &credentials)?;
            }
        }
        for (name, value) in &outgoing.headers {
            if is_same_server(&outgoing.url, url) || PUBLIC_HEADERS.contains(name) {
                add_header(request.headers_mut(), name, value)?;
            }
        }
        Ok(request)
    }

    fn run(
        &self,
        request: http::Request<impl ureq::AsSendBody>,
        url: &Url,
        timeout: Option<Duration>,
    ) -> Result<http::Response<Body>, AttemptError> {
        let request = self.agent.configure_request(request).timeout_global(timeout);
        let request = request.proxy(self.proxies.for_url(url));
        let (request, start) = (request.build(), Instant::now());
        // A path or a query may contain a key, so only the origin is logged.
        let (method, server) = (request.method().clone(), url.origin().ascii_serialization());
        tracing::debug!(%method, server, "HTTP request");
        let response = self.agent.run(request).inspect(|response| {
            let (status, milliseconds) =
                (response.status().as_u16(), start.elapsed().as_millis() as u64);
            tracing::debug!(%method, server, status, milliseconds, "HTTP response");
        });
        response.map_err(|error| match error {
            ureq::Error::Io(error) => connection_error(&error),
            ureq::Error::Timeout(_) => connection_error(&std::io::ErrorKind::TimedOut.into()),
            ureq::Error::BadUri(_) => {
                AttemptError::permanent("the address can't be sent to the server")
            }
            other => AttemptError::Transient(self.secrets.quote(other.to_string())),
        })
    }
}

/// The same host and port, or the same host after a move to HTTPS.
pub fn is_same_server(first: &Url, next: &Url) -> bool {
    let is_upgrade = (first.scheme(), next.scheme()) == ("http", "https");
    first.origin() == next.origin() || (is_upgrade && first.host() == next.host())
}
