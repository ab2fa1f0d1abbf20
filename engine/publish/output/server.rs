//! Calls a search engine's JSON interface.

use std::{sync::atomic::AtomicBool, time::Duration};

use anyhow::{Result, anyhow};
use serde::de::DeserializeOwned;
use ureq::http::Method;
use url::Url;

use crate::{
    model::{Mistake, Secret, Stop},
    net::{HttpClient, HttpOptions, HttpRequest, HttpResponse, Monitor, RetryPolicy, base_url},
    publish::change_feed::fail_if_stopping,
    site::{OutputSettings, Site},
};

const TIMEOUT: Duration = Duration::from_mins(2);

pub struct Server<'a> {
    client: HttpClient,
    url: Url,
    stop: &'a AtomicBool,
}

impl Monitor for &Server<'_> {
    fn check_stop(&mut self) -> Result<(), Stop> {
        fail_if_stopping(self.stop).map_err(|_| Stop::Suspend)
    }
}

impl<'a> Server<'a> {
    /// Reads the `${NAME}` variables. The first request connects.
    pub fn connect(
        settings: &OutputSettings,
        site: &Site,
        stop: &'a AtomicBool,
    ) -> Result<Self, Mistake> {
        let reveal = |secret: &Option<Secret>| secret.as_ref().map(Secret::reveal).transpose();
        let password = reveal(&settings.password)?.unwrap_or_default();
        let headers = settings.headers.iter().map(|(name, it)| Ok((name.clone(), it.reveal()?)));
        let default = RetryPolicy::default();
        let retries = settings.retries.unwrap_or(default.retries);
        let options = HttpOptions {
            retry_policy: RetryPolicy { retries, timeout: TIMEOUT, ..default },
            ca_file: settings.ca_file.as_ref().map(|file| site.root.join(file)),
            proxy: None,
            headers: headers.collect::<Result<_, Mistake>>()?,
            login: reveal(&settings.username)?.map(|username| (username, password)),
        };
        let url = base_url(&settings.server)?;
        let mut client = HttpClient::new(&options).map_err(|it| it.at(settings.server.place()))?;
        client.hide_secrets_of(&url);
        Ok(Self { client, url, stop })
    }

    /// A request to a path below the server's address.
    pub fn request<'b>(
        &self,
        method: Method,
        path: &[&str],
        query: &[(&str, &str)],
    ) -> HttpRequest<'b> {
        let mut url = self.url.clone();
        if let Ok(mut segments) = url.path_segments_mut() {
            segments.pop_if_empty().extend(path);
        }
        if !query.is_empty() {
            url.query_pairs_mut().extend_pairs(query);
        }
        HttpRequest::new(method, url).header("content-type", "application/json")
    }

    /// Retries until there is a response that a retry would not change, which may be a refusal.
    pub fn send(&self, request: &HttpRequest) -> Result<HttpResponse> {
        let sent = self.client.send(request, &mut &*self);
        fail_if_stopping(self.stop)?;
        sent.map_err(|error| anyhow!("{error}"))
    }

    pub fn send_for_json<T: DeserializeOwned>(&self, request: &HttpRequest) -> Result<T> {
        self.read(&self.send(request)?)
    }

    /// Any response but a success in JSON is an error.
    pub fn read<T: DeserializeOwned>(&self, response: &HttpResponse) -> Result<T> {
        let (place, quoted) = (self.url.origin().ascii_serialization(), self.quote(&response.body));
        match response.status.as_u16() {
            200..300 => serde_json::from_slice(&response.body).map_err(|_| {
                anyhow!("{place} did not reply as a search engine of this `type` would; check `server` and `type`. It says \"{quoted}\"")
            }),
            401 | 403 => Err(anyhow!(
                "{place} refused access; check `username` and `password`. It says \"{quoted}\""
            )),
            _ => Err(anyhow!("{place} answered HTTP {}, saying \"{quoted}\"", response.status)),
        }
    }

    /// What the server said, briefly and without secrets.
    pub fn quote(&self, bytes: impl AsRef<[u8]>) -> String {
        self.client.secrets.quote(bytes)
    }

    /// Waits before the next try, if another is allowed after `tries`.
    pub fn wait_to_retry(&self, tries: u16, cause: &str) -> Result<bool> {
        let RetryPolicy { retries, first_wait, .. } = self.client.retry_policy;
        if tries <= retries {
            let server = self.url.origin().ascii_serialization();
            let purpose = format!("to retry {server} (retry {tries} of {retries}): {cause}");
            let waited = (&mut &*self).wait(&purpose, first_wait * (1 << (tries - 1).min(6)));
            waited.or_else(|_| fail_if_stopping(self.stop))?;
        }
        Ok(tries <= retries)
    }
}
