//! Calls a pipe's own addresses with its login or token, and any other server without them.

use base64::{Engine, prelude::BASE64_STANDARD};
use percent_encoding::percent_decode_str;
use serde_json::Value;
use ureq::{Body, http::Response};
use url::Url;

use super::{
    config::Harvest,
    settings::{Settings, reveal},
};
use crate::{
    model::{Mistake, Secret},
    net::{
        AttemptError, HttpClient, HttpRequest, HttpResponse, NetError, Secrets, encode,
        is_same_server, web_address,
    },
};

pub type Headers = [(&'static str, String)];

#[derive(Clone)]
pub struct WebClient {
    own: HttpClient,
    anonymous: HttpClient,
    /// The addresses that the pipe names.
    trusted: Vec<Url>,
    token: Option<String>,
    oauth: Option<ClientCredentials>,
}

/// OAuth 2's grant of that name (RFC 6749, 4.4).
#[derive(Clone)]
struct ClientCredentials {
    url: Url,
    /// For basic authentication, which every token server must accept.
    basic: String,
    form: String,
}

impl ClientCredentials {
    fn new(settings: &Settings, secrets: &mut Secrets) -> Result<Option<Self>, Mistake> {
        let Some(address) = &settings.token_url else { return Ok(None) };
        let url = web_address(&address.reveal()?)
            .ok_or_else(|| address.place().mistake("`token_url` is not a web address"))?;
        let id = reveal(&settings.client_id)?.unwrap_or_default();
        let secret = reveal(&settings.client_secret)?.unwrap_or_default();
        let basic = BASE64_STANDARD.encode(format!("{}:{}", encode(&id), encode(&secret)));
        secrets.add(&secret);
        secrets.add(&basic);
        let scope = reveal(&settings.scope)?.map(|scope| format!("&scope={}", encode(&scope)));
        let form = format!("grant_type=client_credentials{}", scope.unwrap_or_default());
        Ok(Some(Self { url, basic, form }))
    }
}

impl WebClient {
    /// Takes each of the pipe's addresses as it is written, and as it is called.
    pub fn new(harvest: &Harvest, addresses: &[(&Secret, Url)]) -> Result<Self, Mistake> {
        let decoded = |part: &str| percent_decode_str(part).decode_utf8_lossy().into_owned();
        // A login in an address is needed for its links too.
        let in_address = match addresses {
            [(_, url)] => url.password().map(|it| (decoded(url.username()), decoded(it))),
            _ => None,
        };
        let mut own = harvest.http_client(harvest.login()?.or(in_address))?;
        for (setting, url) in addresses {
            own.hide_secrets_of(url);
            for value in setting.variables() {
                let parts = url.path().split('/').filter(|part| value.contains(part));
                parts.chain([value.as_str()]).for_each(|part| own.secrets.add(part));
            }
        }
        let token = reveal(&harvest.settings.token)?;
        let token = token.map(|token| token.trim().trim_start_matches("Bearer ").to_owned());
        token.iter().for_each(|token| own.secrets.add(token));
        let oauth = ClientCredentials::new(&harvest.settings, &mut own.secrets)?;
        let trusted = addresses.iter().map(|(_, url)| url.clone()).collect();
        Ok(Self { anonymous: own.without_credentials(), own, trusted, token, oauth })
    }

    pub fn secrets(&self) -> &Secrets {
        &self.own.secrets
    }

    /// One attempt. Any status counts as a response.
    pub fn get(&mut self, url: &Url, headers: &Headers) -> Result<HttpResponse, AttemptError> {
        self.send(url, headers, HttpClient::try_once, |response| response.status.as_u16())
    }

    /// As `get`, but the caller streams the body.
    pub fn stream(&mut self, url: &Url, headers: &Headers) -> Result<Response<Body>, AttemptError> {
        self.send(url, headers, HttpClient::stream, |response| response.status().as_u16())
    }

    /// The error for a response whose status is not a success.
    pub fn error_for(&self, response: &HttpResponse) -> AttemptError {
        let advice = match response.url.as_ref().filter(|url| !self.is_trusted(url)) {
            _ if !is_refusal(response.status.as_u16()) => return self.own.error_for(response),
            Some(other) => format!(
                "it is at {}, and credentials go only to the server that the pipe names",
                other.origin().ascii_serialization()
            ),
            None if self.oauth.is_some() => "check the client's rights, and `scope`".into(),
            None if self.token.is_some() => "check `token`, which may have expired".into(),
            None => return self.own.error_for(response),
        };
        let status = response.status;
        AttemptError::permanent(format!("the server refused access (HTTP {status}); {advice}"))
    }

    fn is_trusted(&self, url: &Url) -> bool {
        self.trusted.iter().any(|trusted| is_same_server(trusted, url))
    }

    /// A token that was fetched earlier may have expired, so a refused one is renewed once.
    fn send<T>(
        &mut self,
        url: &Url,
        headers: &Headers,
        call: fn(&HttpClient, &HttpRequest) -> Result<T, AttemptError>,
        status: fn(&T) -> u16,
    ) -> Result<T, AttemptError> {
        let mut request =
            HttpRequest { headers: headers.to_vec(), ..HttpRequest::get(url.clone()) };
        if !self.is_trusted(url) {
            return call(&self.anonymous, &request);
        }
        let may_have_expired = self.oauth.is_some() && self.token.is_some();
        if let Some(oauth) = self.oauth.clone().filter(|_| self.token.is_none()) {
            self.token = Some(self.fetch_token(&oauth)?);
        }
        if let Some(token) = &self.token {
            request = request.header("authorization", format!("Bearer {token}"));
        }
        let response = call(&self.own, &request)?;
        if may_have_expired && is_refusal(status(&response)) {
            self.token = None;
            return self.send(url, headers, call, status);
        }
        Ok(response)
    }

    fn fetch_token(&mut self, oauth: &ClientCredentials) -> Result<String, AttemptError> {
        let form = "application/x-www-form-urlencoded";
        let request = HttpRequest::post(oauth.url.clone(), form, oauth.form.as_bytes())
            .header("authorization", format!("Basic {}", oauth.basic))
            .header("accept", "application/json");
        let client = if self.is_trusted(&oauth.url) { &self.own } else { &self.anonymous };
        let response = client.try_once(&request)?;
        let json: Value = serde_json::from_slice(&response.body).unwrap_or_default();
        if response.status.is_client_error() && !response.is_transient_error() {
            let code =
                json["error"].as_str().map(|code| format!(", {}", self.secrets().quote(code)));
            return Err(AttemptError::permanent(format!(
                "no token was granted (HTTP {}{}); check `token_url`, `client_id`, \
                 `client_secret` and `scope`",
                response.status,
                code.unwrap_or_default()
            )));
        } else if !response.status.is_success() {
            return Err(self.own.error_for(&response));
        }
        // The response is not quoted, as part of a token may be in it.
        let token = json["access_token"].as_str().ok_or_else(|| {
            AttemptError::Transient("the login response has no token; check `token_url`".into())
        })?;
        self.own.secrets.add(token);
        Ok(token.into())
    }
}

fn is_refusal(status: u16) -> bool {
    matches!(status, 401 | 403)
}

/// Where a link on this page leads, if that is on the web. It never leads from HTTPS to HTTP: a
/// server behind a proxy often writes its own address that way.
pub fn resolve_link(page: &Url, link: &str) -> Option<Result<Url, NetError>> {
    let mut url =
        page.join(link.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"))?;
    url.set_fragment(None);
    if (page.scheme(), url.scheme()) == ("https", "http") {
        if url.host() != page.host() {
            let place = url.origin().ascii_serialization();
            return Some(Err(NetError::Failed(format!("a link leads to {place}, without TLS"))));
        }
        url.set_scheme("https").and_then(|()| url.set_port(page.port())).ok()?;
    }
    Some(Ok(url))
}
