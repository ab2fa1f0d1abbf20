//! Sends requests to an OAI-PMH repository.

use url::Url;

use super::page::{OaiResponse, PageError};
use crate::{
    harvest::{config::Harvest, delivery::HarvestError},
    model::{Mistake, Secret},
    net::{AttemptError, HttpClient, HttpRequest, Monitor, base_url, with_query},
};

/// ListSets is read only this far, as it is only used for messages and choices.
const MAX_PAGES_OF_SETS: usize = 50;

#[derive(Clone)]
pub struct Repository {
    pub client: HttpClient,
    base: Url,
    /// For messages.
    pub name: String,
    encodes_tokens: bool,
}

impl Repository {
    pub fn base(server: &Secret) -> Result<Url, Mistake> {
        let mut base = base_url(server)?;
        for argument in ["metadataPrefix", "set", "from", "until", "resumptionToken"] {
            if base.query_pairs().any(|(name, _)| name == argument) {
                let mistake = server.place().mistake(format!("`server` contains {argument}=…"));
                return Err(mistake
                    .fix("give the base URL alone, with `metadata_format`, `set` and `from`"));
            }
        }
        // People paste the address that they tried in a browser.
        let own = base.query().unwrap_or_default().split('&').filter(|it| !it.starts_with("verb="));
        let own = own.collect::<Vec<_>>().join("&");
        base.set_query(Some(&own));
        Ok(base)
    }

    pub fn new(harvest: &Harvest, encodes_tokens: bool) -> Result<Self, Mistake> {
        let base = Self::base(harvest.settings.server()?)?;
        let mut client = harvest.http_client(harvest.login()?)?;
        client.hide_secrets_of(&base);
        // FOLIO takes its key in the path too. A part that came from a variable may be one.
        let parts = base.path().split('/').filter(|part| !harvest.written("server").contains(part));
        parts.for_each(|part| client.secrets.add(part));
        Ok(Self { client, base, name: harvest.server(), encodes_tokens })
    }

    pub fn request(
        &self,
        verb: &str,
        arguments: &[(&str, &str)],
        monitor: &mut dyn Monitor,
    ) -> Result<OaiResponse, HarvestError> {
        let url = with_query(&with_query(&self.base, &[("verb", verb)]), arguments);
        self.fetch(verb, url, monitor)
    }

    /// A token goes with nothing but the verb.
    pub fn resume_list(
        &self,
        verb: &str,
        token: &str,
        monitor: &mut dyn Monitor,
    ) -> Result<OaiResponse, HarvestError> {
        if self.encodes_tokens {
            return self.request(verb, &[("resumptionToken", token)], monitor);
        }
        let mut url = with_query(&self.base, &[("verb", verb)]);
        let query = format!("{}&resumptionToken={token}", url.query().unwrap_or_default());
        url.set_query(Some(&query));
        self.fetch(verb, url, monitor)
    }

    fn fetch(
        &self,
        verb: &str,
        url: Url,
        monitor: &mut dyn Monitor,
    ) -> Result<OaiResponse, HarvestError> {
        let call = HttpRequest::get(url);
        let response = self.client.retry_policy.retry(&self.name, monitor, |_| {
            let response = self.client.try_once(&call)?;
            let invalid = |problem: &str| {
                let start = self.client.secrets.quote(&response.body);
                Err(AttemptError::Transient(format!(
                    "{problem} (HTTP {}, starting \"{start}\")",
                    response.status
                )))
            };
            let is_refusal = matches!(response.status.as_u16(), 401 | 403 | 429 | 503);
            match OaiResponse::read(&response.body) {
                // Some servers send the protocol's errors under an HTTP error.
                Ok(page)
                    if page.error().is_some_and(|(code, _)| is_standard_error(&code))
                        && !is_refusal =>
                {
                    Ok(page)
                }
                _ if !response.status.is_success() => Err(self.client.error_for(&response)),
                Err(PageError::NotOai) => invalid("the response is not OAI-PMH; check `server`"),
                Err(PageError::Truncated) => Err(AttemptError::Transient(format!(
                    "the page was cut off after {} bytes",
                    response.body.len()
                ))),
                Ok(page) => match page.error() {
                    Some(error) => Err(AttemptError::Transient(self.explain(&error))),
                    None if verb == "ListRecords" && !page.is_list() => {
                        invalid("the response is not a list of records")
                    }
                    None if verb == "GetRecord" && page.headers.is_empty() => {
                        invalid("the response is not a record")
                    }
                    None => Ok(page),
                },
            }
        });
        Ok(response?)
    }

    pub fn explain(&self, (code, text): &(String, String)) -> String {
        let quoted = self.client.secrets.quote(format!("{code}: {text}").trim_matches([':', ' ']));
        format!("the server reported an error ({quoted})")
    }

    /// False if Identify fails, since every repository supports dates in days.
    pub fn supports_seconds(&self, monitor: &mut dyn Monitor) -> bool {
        let identity = self.without_retries().request("Identify", &[], monitor);
        identity.is_ok_and(|it| it.values("granularity").concat().contains("hh:mm:ss"))
    }

    pub fn formats(&self, monitor: &mut dyn Monitor) -> Vec<String> {
        let response = self.without_retries().request("ListMetadataFormats", &[], monitor);
        response.map(|response| response.values("metadataPrefix")).unwrap_or_default()
    }

    /// `None` if the complete list can't be fetched.
    pub fn sets(&self, monitor: &mut dyn Monitor) -> Option<Vec<String>> {
        Some(self.named_sets(monitor)?.into_iter().map(|(set, _)| set).collect())
    }

    /// The same, each with its name.
    pub fn named_sets(&self, monitor: &mut dyn Monitor) -> Option<Vec<(String, String)>> {
        let repository = self.without_retries();
        let mut response = repository.request("ListSets", &[], monitor).ok()?;
        let mut sets = Vec::new();
        for _ in 0..MAX_PAGES_OF_SETS {
            if response.error().is_some_and(|(code, _)| code != "noSetHierarchy") {
                break;
            }
            let (specs, mut names) = (response.values("setSpec"), response.values("setName"));
            if names.len() != specs.len() {
                names = vec![String::new(); specs.len()];
            }
            sets.extend(specs.into_iter().zip(names));
            let Some(token) = response.token() else { return Some(sets) };
            response = repository.resume_list("ListSets", &token, monitor).ok()?;
        }
        None
    }

    /// For optional requests.
    pub fn without_retries(&self) -> Self {
        let mut repository = self.clone();
        repository.client.retry_policy.retries = 0;
        repository
    }
}

fn is_standard_error(code: &str) -> bool {
    [
        "badArgument",
        "badResumptionToken",
        "badVerb",
        "cannotDisseminateFormat",
        "idDoesNotExist",
        "noMetadataFormats",
        "noRecordsMatch",
        "noSetHierarchy",
    ]
    .contains(&code)
}
