//! Puts requests to an OAI-PMH repository.

use url::Url;

use super::page::{OaiReply, PageError};
use crate::{
    harvest::{config::Harvest, delivery::HarvestError},
    model::{Mistake, Secret},
    net::{AttemptError, HttpClient, HttpRequest, Monitor, base_url, with_query},
};

/// ListSets is read only this far, as it serves nothing but a message.
const MOST_PAGES_OF_SETS: usize = 50;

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
                let mistake = server.place().mistake(format!("`server` holds {argument}=…"));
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

    pub fn new(harvest: &Harvest) -> Result<Self, Mistake> {
        let base = Self::base(harvest.settings.server()?)?;
        let mut client = harvest.http_client(harvest.login()?)?;
        client.hide_secrets_of(&base);
        // FOLIO takes its key in the path too. A part that came from a variable may be one.
        let parts = base.path().split('/').filter(|part| !harvest.written("server").contains(part));
        parts.for_each(|part| client.secrets.add(part));
        let encodes_tokens = harvest.settings.encode_resumption_token.unwrap_or(true);
        Ok(Self { client, base, name: harvest.server(), encodes_tokens })
    }

    pub fn ask(
        &self,
        verb: &str,
        arguments: &[(&str, &str)],
        monitor: &mut dyn Monitor,
    ) -> Result<OaiReply, HarvestError> {
        let url = with_query(&with_query(&self.base, &[("verb", verb)]), arguments);
        self.fetch(verb, url, monitor)
    }

    /// A token goes with nothing but the verb.
    pub fn resume_list(
        &self,
        verb: &str,
        token: &str,
        monitor: &mut dyn Monitor,
    ) -> Result<OaiReply, HarvestError> {
        if self.encodes_tokens {
            return self.ask(verb, &[("resumptionToken", token)], monitor);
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
    ) -> Result<OaiReply, HarvestError> {
        let call = HttpRequest::get(url);
        let response = self.client.retry_policy.retry(&self.name, monitor, |_| {
            let reply = self.client.try_once(&call)?;
            let flawed = |flaw: &str| {
                let start = self.client.secrets.quote(&reply.body);
                Err(AttemptError::Transient(format!(
                    "{flaw} (HTTP {}, starting \"{start}\")",
                    reply.status
                )))
            };
            let is_refusal = matches!(reply.status.as_u16(), 401 | 403 | 429 | 503);
            match OaiReply::read(&reply.body) {
                // Some servers send the protocol's errors under an HTTP error.
                Ok(page)
                    if page.error().is_some_and(|(code, _)| is_known(&code)) && !is_refusal =>
                {
                    Ok(page)
                }
                _ if !reply.status.is_success() => Err(self.client.error_for(&reply)),
                Err(PageError::NotOai) => flawed("the reply is not OAI-PMH; check `server`"),
                Err(PageError::Truncated) => Err(AttemptError::Transient(format!(
                    "the page was cut off after {} bytes",
                    reply.body.len()
                ))),
                Ok(page) => match page.error() {
                    Some(error) => Err(AttemptError::Transient(self.explain(&error))),
                    None if verb == "ListRecords" && !page.is_list() => {
                        flawed("the reply is not a list of records")
                    }
                    None => Ok(page),
                },
            }
        });
        Ok(response?)
    }

    pub fn explain(&self, (code, text): &(String, String)) -> String {
        let said = self.client.secrets.quote(format!("{code}: {text}").trim_matches([':', ' ']));
        format!("the server reported an error ({said})")
    }

    /// Days are always understood, so they are the answer when Identify isn't.
    pub fn takes_seconds(&self, monitor: &mut dyn Monitor) -> bool {
        let identity = self.hurried().ask("Identify", &[], monitor);
        identity.is_ok_and(|it| it.values("granularity").concat().contains("hh:mm:ss"))
    }

    pub fn formats(&self, monitor: &mut dyn Monitor) -> Vec<String> {
        let reply = self.hurried().ask("ListMetadataFormats", &[], monitor);
        reply.map(|reply| reply.values("metadataPrefix")).unwrap_or_default()
    }

    /// `None` if they can't all be had.
    pub fn sets(&self, monitor: &mut dyn Monitor) -> Option<Vec<String>> {
        let hurried = self.hurried();
        let mut reply = hurried.ask("ListSets", &[], monitor).ok()?;
        let mut sets = Vec::new();
        for _ in 0..MOST_PAGES_OF_SETS {
            if reply.error().is_some_and(|(code, _)| code != "noSetHierarchy") {
                break;
            }
            sets.extend(reply.values("setSpec"));
            let Some(token) = reply.token() else { return Some(sets) };
            reply = hurried.resume_list("ListSets", &token, monitor).ok()?;
        }
        None
    }

    /// For questions that a harvest can do without.
    pub fn hurried(&self) -> Self {
        let mut hurried = self.clone();
        hurried.client.retry_policy.retries = 0;
        hurried
    }
}

fn is_known(code: &str) -> bool {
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
