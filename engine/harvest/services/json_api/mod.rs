//! The `json_api` method: any JSON interface that lists its records a page at a time.

mod paging;
mod reply;

use std::{
    borrow::Cow,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
};

use jiff::Timestamp;
use paging::{Paging, PagingSettings, SavedLink, argument, link_header, with_argument};
use reply::{Reply, page_of};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use url::Url;

use super::{
    paged::{Checkpoint, PageOutcome, Paged, PagedApi, WarningSink},
    pending_page::Page,
    tally::{SeenRecords, Tally},
};
use crate::{
    harvest::{
        config::Harvest,
        delivery::HarvestError,
        method::{CONNECTION_KEYS, HTTP_KEYS, MethodSpec, PAGING_KEYS, TOKEN_KEYS},
        template::{Placeholder, Template},
        web_client::{WebClient, resolve_link},
    },
    model::{Mistake, Warning, names},
    net::{AttemptError, HttpResponse, NetError, RetryPolicy, is_same_server},
};

pub const METHOD: MethodSpec = MethodSpec {
    shared_keys: &[&["url"], CONNECTION_KEYS, HTTP_KEYS, TOKEN_KEYS, PAGING_KEYS],
    own_keys: PagingSettings::json_schema,
    required_keys: &[&["url"]],
    check: |harvest| {
        harvest.own_settings::<PagingSettings>()?.paging()?;
        if let Some(second) = harvest.settings.url.get(1) {
            let mistake = second.place().mistake("the json_api method takes one `url`");
            return Err(mistake.fix("give each a pipe, with the same `source`").into());
        }
        let urls = harvest.check_urls(&[Placeholder::Since])?;
        Ok(urls.iter().try_for_each(|url| harvest.check_from(url, "url"))?)
    },
    open: |harvest| Ok(Box::new(Paged::new(harvest, JsonApi::new(harvest)?))),
};

/// Pages in a row with a new link and no records, as servers send that filter after paging.
const MAX_EMPTY_PAGES: u32 = 1000;
/// By default, Elasticsearch and OpenSearch neither list nor count any further.
const SEARCH_ENGINE_LIMIT: u64 = 10_000;

#[derive(Clone)]
struct JsonApi {
    client: WebClient,
    retry_policy: RetryPolicy,
    name: String,
    url: Template,
    headers: Vec<(&'static str, String)>,
    /// The arguments of `url` that come from variables. Servers leave a key out of their links.
    key_arguments: Vec<String>,
    paging: Paging,
    record_path: String,
    total_path: Option<String>,
    seen: SeenRecords,
    /// The page to ask for next. `None` until this process has fetched one.
    next: Option<Url>,
    empty_pages: u32,
    /// After how many records the server last refused its own link. Outlives a restart.
    refused_after: Arc<AtomicU64>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Cursor {
    pages: u64,
    /// `None` at the start, and where it would have held a secret.
    next: Option<SavedLink>,
    tally: Tally,
    /// Whether each page has the same address, as with Crossref, so that none can be had twice.
    server_keeps_place: bool,
    /// Whether a page that the server sent may not have arrived.
    was_interrupted: bool,
}

enum Answer {
    Page(Reply, Box<HttpResponse>),
    /// The server refuses a page after the first, for this reason.
    NoSuchPage(String),
}

impl JsonApi {
    fn new(harvest: &Harvest) -> Result<Self, Mistake> {
        let (settings, own) = (&harvest.settings, harvest.own_settings::<PagingSettings>()?);
        let setting = settings.url.first().ok_or_else(|| Mistake::new("`url` is missing"))?;
        let url = Template::new(&setting.reveal()?, setting.place(), &[Placeholder::Since])?;
        let written =
            setting.written().split(['?', '&']).skip(1).filter_map(|it| it.split_once('='));
        let keys =
            written.filter(|(_, value)| value.starts_with("${")).map(|(name, _)| name.into());
        let sets_accept = settings.headers.keys().any(|name| names::same(name, "accept"));
        Ok(Self {
            client: WebClient::new(harvest, &[(setting, url.url(None, Timestamp::UNIX_EPOCH)?)])?,
            retry_policy: settings.retry_policy(),
            name: harvest.server(),
            url,
            headers: Vec::from_iter((!sets_accept).then(|| ("accept", "application/json".into()))),
            key_arguments: keys.collect(),
            paging: own.paging()?,
            record_path: harvest.record_path.clone().unwrap_or_default(),
            total_path: own.total,
            seen: SeenRecords::new(),
            next: None,
            empty_pages: 0,
            refused_after: Arc::default(),
        })
    }

    fn first_url(&self, since: Option<Timestamp>) -> Result<Url, Mistake> {
        let url = self.url.url(since, Timestamp::UNIX_EPOCH)?;
        Ok(match self.paging.parameter().zip(self.paging.first_number()) {
            Some((name, first)) if argument(&url, name).is_none() => {
                with_argument(&url, name, &first.to_string())
            }
            _ => url,
        })
    }

    /// One attempt.
    fn fetch(
        &mut self,
        url: &Url,
        is_first: bool,
        sink: &mut dyn WarningSink,
    ) -> Result<Answer, AttemptError> {
        let response = self.client.get(url, &self.headers)?;
        if !response.status.is_success() {
            return match (response.status.as_u16(), self.client.error_for(&response)) {
                (400 | 404 | 410 | 416 | 422, AttemptError::Permanent(cause)) if !is_first => {
                    Ok(Answer::NoSuchPage(cause.to_string()))
                }
                (_, error) => Err(error),
            };
        }
        let text =
            String::from_utf8_lossy(if response.status == 204 { b"[]" } else { &response.body });
        let reply = Reply::read(&text).ok_or_else(|| {
            let start = self.client.secrets().quote(&response.body);
            AttemptError::Transient(format!("the reply is cut off, or is not JSON: \"{start}\""))
        })?;
        if matches!(text, Cow::Owned(_)) {
            sink.warn(Warning::new(
                "a reply has bytes that are not UTF-8, which became �",
                &self.name,
            ));
        }
        Ok(Answer::Page(reply, Box::new(response)))
    }

    fn no_records(&self, reply: &Reply, response: &HttpResponse) -> HarvestError {
        let secrets = self.client.secrets();
        let cause = match self.record_path.as_str() {
            "" => "the reply is not a list".into(),
            path => format!("nothing is at {path:?} in the reply"),
        };
        HarvestError::Failed(match reply.likely_records() {
            Some(path) => {
                format!("{cause}; try `record_path: {}` in the pipe", secrets.quote(path))
            }
            None => format!("{cause}, which says \"{}\"", secrets.quote(&response.body)),
        })
    }

    /// The address after `url`, whose page had so many records.
    fn following(
        &self,
        url: &Url,
        first: &Url,
        records: usize,
        reply: &Reply,
        response: &HttpResponse,
    ) -> Result<Option<Url>, NetError> {
        let counted = |name: &str, step: usize| {
            let number = argument(url, name).and_then(|number| number.parse::<u64>().ok());
            let number = number
                .ok_or_else(|| NetError::Failed(format!("{name} in `url` is not a number")))?;
            let next = number.saturating_add(step as u64).to_string();
            Ok((records > 0).then(|| with_argument(url, name, &next)))
        };
        let link = match &self.paging {
            Paging::Offset(name) => return counted(name, records),
            Paging::PageNumber(name) => return counted(name, 1),
            Paging::Cursor { path, parameter } => {
                return Ok(reply.next(path).map(|cursor| with_argument(first, parameter, &cursor)));
            }
            Paging::Link(Some(path)) => reply.next(path),
            Paging::Link(None) => link_header(response),
        };
        let Some(link) = link else { return Ok(None) };
        let is_link = link.contains('?')
            || link.contains("://")
            || link.starts_with('/')
            || link.ends_with(".json");
        let page = response.url.as_ref().unwrap_or(url);
        let mut next = resolve_link(page, &link).filter(|_| is_link).ok_or_else(|| {
            NetError::Failed("`next` is not a link; for a cursor, add `cursor_parameter`".into())
        })??;
        for name in &self.key_arguments {
            if let Some(key) = argument(first, name)
                && is_same_server(first, &next)
                && argument(&next, name).is_none()
            {
                next = with_argument(&next, name, &key);
            }
        }
        Ok(Some(next))
    }

    /// A link or cursor may have expired, so the list is started again. If it is then refused at
    /// the same depth, that is the server's limit.
    fn refused(
        &self,
        cause: String,
        state: &mut Checkpoint<Cursor>,
        sink: &mut dyn WarningSink,
    ) -> PageOutcome {
        let Cursor { tally, pages, .. } = state.cursor;
        let is_limit = self.refused_after.swap(tally.distinct, Ordering::Relaxed) == tally.distinct;
        if self.paging.first_number().is_none() && !tally.is_complete() && !(is_limit && pages > 1)
        {
            return PageOutcome::TokenRejected(format!("asked for page {}, {cause}", pages + 1));
        }
        end_list(Some(cause), state, sink);
        PageOutcome::Empty
    }
}

fn end_list(mut doubt: Option<String>, state: &mut Checkpoint<Cursor>, sink: &mut dyn WarningSink) {
    let mut tally = state.cursor.tally;
    if tally.distinct == SEARCH_ENGINE_LIMIT && tally.announced <= Some(SEARCH_ENGINE_LIMIT) {
        (tally.announced, doubt) = (None, Some("that is where many servers stop".into()));
    }
    tally.end_list(doubt, state, sink);
}

impl PagedApi for JsonApi {
    type Cursor = Cursor;

    fn next_page(
        &mut self,
        state: &mut Checkpoint<Cursor>,
        sink: &mut dyn WarningSink,
    ) -> Result<PageOutcome, HarvestError> {
        let (first, is_first) = (self.first_url(state.since)?, state.cursor.pages == 0);
        state.cursor.was_interrupted |= !is_first && self.next.is_none();
        let saved = || state.cursor.next.as_ref()?.url(&first);
        let Some(url) = self.next.clone().or_else(saved).or(is_first.then(|| first.clone())) else {
            return Ok(PageOutcome::TokenRejected(
                "the next page's link was secret, and not kept".into(),
            ));
        };
        let (retry_policy, name, asked_at) =
            (self.retry_policy, self.name.clone(), Timestamp::now());
        let answer = retry_policy.retry(&name, sink, |sink| {
            let answer = self.fetch(&url, is_first, sink);
            state.cursor.was_interrupted |= !is_first && answer.is_err();
            answer
        })?;
        let (reply, response) = match answer {
            Answer::Page(reply, response) => (reply, response),
            Answer::NoSuchPage(cause) => return Ok(self.refused(cause, state, sink)),
        };
        if self.url.uses(Placeholder::Since) {
            state.note_start(asked_at, response.date());
        }

        let total = self.total_path.as_ref().and_then(|path| reply.number(path));
        let cursor = &mut state.cursor;
        // Some servers leave an empty list out.
        let records = match reply.records(&self.record_path) {
            None if total == Some(0) || cursor.tally.is_complete() => Vec::new(),
            records => records.ok_or_else(|| self.no_records(&reply, &response))?,
        };
        if let Some(path) = &self.total_path
            && total.is_none()
            && is_first
            && !records.is_empty()
        {
            return Err(HarvestError::Failed(format!(
                "no number is at {path:?} in the reply; check `total`"
            )));
        }
        let new = cursor.tally.add(&records, total, &mut self.seen);
        self.next = self.following(&url, &first, records.len(), &reply, &response)?;
        self.empty_pages = if records.is_empty() { self.empty_pages + 1 } else { 0 };
        let is_same_address = self.next.as_ref() == Some(&url);
        cursor.server_keeps_place |= is_same_address;
        cursor.next =
            self.next.as_ref().and_then(|it| SavedLink::new(it, &first, self.client.secrets()));
        cursor.pages += 1;

        let tally = cursor.tally;
        let is_last =
            self.next.is_none() || (records.is_empty() && (is_same_address || tally.is_complete()));
        let doubt = if is_last {
            let unfollowed = reply.likely_next().filter(|_| is_first && !records.is_empty());
            unfollowed.map(|path| {
                format!("for more pages, try `next: {}`", self.client.secrets().quote(path))
            })
        } else if self.empty_pages == MAX_EMPTY_PAGES {
            Some(format!("the last {MAX_EMPTY_PAGES} pages were empty"))
        } else {
            (new == 0 && !records.is_empty()).then(|| "the server repeats a page".into())
        };
        if is_last || doubt.is_some() {
            if cursor.server_keeps_place && cursor.was_interrupted && !tally.is_complete() {
                return Ok(PageOutcome::TokenRejected(
                    "a page was lost, and the server can't repeat one".into(),
                ));
            }
            end_list(doubt, state, sink);
        }
        Ok(match new {
            0 => PageOutcome::Empty,
            _ => PageOutcome::Page(Page {
                list: String::new(),
                bytes: page_of(&records, &self.record_path),
                records: records.len(),
            }),
        })
    }
}
