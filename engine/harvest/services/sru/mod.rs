//! The `sru` method: all the records that a query finds, by SRU 1.1, 1.2 or 2.0.

mod response;

use jiff::Timestamp;
use response::{Diagnostic, ResponseError, SruResponse};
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
        web_client::WebClient,
    },
    model::{Located, Mistake, Secret, Warning},
    net::{AttemptError, RetryPolicy, base_url, with_query},
};

pub const METHOD: MethodSpec = MethodSpec {
    shared_keys: &[&["server", "page_size"], CONNECTION_KEYS, HTTP_KEYS, TOKEN_KEYS, PAGING_KEYS],
    own_keys: SruSettings::json_schema,
    required_keys: &[&["server"], &["query"]],
    check: |harvest| {
        let own: SruSettings = harvest.own_settings()?;
        own.version()?;
        own.query()?.iter().try_for_each(|query| harvest.check_from(query, "query"))?;
        Ok(harvest.check_server(base)?)
    },
    open: |harvest| Ok(Box::new(Paged::new(harvest, Sru::new(harvest)?))),
};

const DEFAULT_PAGE_SIZE: u16 = 100;

// Numbers from the standard list of diagnostics.
const SYSTEM_ERRORS: [u16; 2] = [1, 2];
const AUTHENTICATION_ERROR: u16 = 3;
const PARTIAL_RESULTS: [u16; 2] = [58, 59];
const POSITION_OUT_OF_RANGE: u16 = 61;

#[derive(Deserialize, JsonSchema)]
struct SruSettings {
    /// The SRU search, in CQL, such as `cql.allRecords=1`. `{since}` is the time of the last run.
    query: Option<Located<String>>,
    /// The format to ask an SRU server for. `marcxml` by default.
    record_schema: Option<String>,
    /// The version of SRU: 1.2 (the default), 1.1 or 2.0.
    version: Option<Located<String>>,
}

impl SruSettings {
    fn query(&self) -> Result<Option<Template>, Mistake> {
        let read = |it: &Located<String>| Template::new(it, &it.place, &[Placeholder::Since]);
        self.query.as_ref().map(read).transpose()
    }

    /// The version, and its name for the argument that asks for records as XML.
    fn version(&self) -> Result<(&'static str, &'static str), Mistake> {
        let Some(version) = &self.version else { return Ok(("1.2", "recordPacking")) };
        match version.trim() {
            "1.1" => Ok(("1.1", "recordPacking")),
            "1.2" => Ok(("1.2", "recordPacking")),
            "2" | "2.0" => Ok(("2.0", "recordXMLEscaping")),
            other => Err(Mistake::new(format!("unknown SRU version {other:?}"))
                .at(&version.place)
                .fix("write 1.1, 1.2 or 2.0")),
        }
    }
}

/// People paste the address that they tried in a browser.
fn base(server: &Secret) -> Result<Url, Mistake> {
    let base = base_url(server)?;
    let own = ["query", "version", "operation", "recordSchema", "startRecord", "maximumRecords"];
    if let Some((name, _)) = base.query_pairs().find(|(name, _)| own.contains(&&**name)) {
        let mistake = server.place().mistake(format!("`server` contains {name}=…"));
        return Err(mistake.fix("give the base URL alone, with `query` and `record_schema`"));
    }
    Ok(base)
}

#[derive(Clone)]
struct Sru {
    client: WebClient,
    retry_policy: RetryPolicy,
    /// With all arguments but the query and the position.
    url: Url,
    name: String,
    query: Template,
    seen: SeenRecords,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Cursor {
    /// How many positions of the list are behind.
    passed: u64,
    tally: Tally,
}

impl Sru {
    fn new(harvest: &Harvest) -> Result<Self, Mistake> {
        let (settings, own) = (&harvest.settings, harvest.own_settings::<SruSettings>()?);
        let base = base(settings.server()?)?;
        let (version, packing) = own.version()?;
        let size = settings.page_size.as_ref().map_or(DEFAULT_PAGE_SIZE, |it| it.value).to_string();
        let arguments = [
            ("version", version),
            ("operation", "searchRetrieve"),
            ("recordSchema", own.record_schema.as_deref().map_or("marcxml", str::trim)),
            (packing, "xml"),
            ("maximumRecords", size.as_str()),
        ];
        Ok(Self {
            url: with_query(&base, &arguments),
            client: WebClient::new(harvest, &[(settings.server()?, base)])?,
            retry_policy: settings.retry_policy(),
            name: harvest.server(),
            query: own.query()?.ok_or_else(|| Mistake::new("`query` is missing"))?,
            seen: SeenRecords::new(),
        })
    }

    /// One attempt. Gives the server's time too.
    fn search(&mut self, url: &Url) -> Result<(SruResponse, Option<Timestamp>), AttemptError> {
        let response = self.client.get(url, &[])?;
        let is_refusal = matches!(response.status.as_u16(), 401 | 403 | 429 | 503);
        let invalid = |problem: &str| {
            let start = self.client.secrets().quote(&response.body);
            Err(AttemptError::Transient(format!("{problem} (starting \"{start}\")")))
        };
        let page = match SruResponse::read(&response.body) {
            // Some servers send diagnostics under an HTTP error.
            Ok(page) if !page.diagnostics.is_empty() && !is_refusal => page,
            _ if !response.status.is_success() => return Err(self.client.error_for(&response)),
            Ok(page) if page.total.is_some() || !page.records.is_empty() => page,
            Ok(_) => return invalid("the response is not the result of a search; check `version`"),
            Err(ResponseError::NotSru) => {
                return invalid("the response is not SRU; check `server`");
            }
            Err(ResponseError::Truncated) => {
                let cause = format!("the page was cut off after {} bytes", response.body.len());
                return Err(AttemptError::Transient(cause));
            }
        };
        match page.diagnostics.iter().find(|it| it.is_one_of(&SYSTEM_ERRORS)) {
            Some(error) if page.records.is_empty() => {
                Err(AttemptError::Transient(self.explain(error)))
            }
            _ => Ok((page, response.date())),
        }
    }

    fn explain(&self, diagnostic: &Diagnostic) -> String {
        format!("the server reported {}", self.client.secrets().quote(&diagnostic.text))
    }

    fn refusal(&self, diagnostic: &Diagnostic) -> HarvestError {
        let advice = match diagnostic.number {
            Some(AUTHENTICATION_ERROR) => "check `username` and `password`, or the key",
            Some(4 | 5 | 8 | 71) => "check `version`",
            Some(10..=49) => "check `query`",
            Some(60 | 62) => "lower `page_size`",
            Some(66 | 67) => "check `record_schema`",
            Some(235) => "check the database's name in `server`",
            _ => "check `server`, `query` and `record_schema`",
        };
        HarvestError::Failed(format!("{}; {advice}", self.explain(diagnostic)))
    }
}

impl Diagnostic {
    fn is_one_of(&self, numbers: &[u16]) -> bool {
        self.number.is_some_and(|number| numbers.contains(&number))
    }
}

impl PagedApi for Sru {
    type Cursor = Cursor;

    fn next_page(
        &mut self,
        state: &mut Checkpoint<Cursor>,
        sink: &mut dyn WarningSink,
    ) -> Result<PageOutcome, HarvestError> {
        let passed = state.cursor.passed;
        let (query, start) = (self.query.text(state.since), passed.saturating_add(1).to_string());
        let url = with_query(&self.url, &[("query", &query), ("startRecord", &start)]);
        let (retry_policy, name, asked_at) =
            (self.retry_policy, self.name.clone(), Timestamp::now());
        let (page, server_time) = retry_policy.retry(&name, sink, |_| self.search(&url))?;
        if self.query.uses(Placeholder::Since) {
            state.note_start(asked_at, server_time);
        }

        let positions = (page.records.len() + page.surrogates.len()) as u64;
        // Past the first page, an error is the server's limit on the depth of a list.
        let error = page.diagnostics.first().filter(|_| positions == 0);
        if let Some(error) = error
            && (error.is_one_of(&[AUTHENTICATION_ERROR])
                || (passed == 0 && !error.is_one_of(&[POSITION_OUT_OF_RANGE])))
        {
            return Err(self.refusal(error));
        }
        for diagnostic in page.diagnostics.iter().filter(|_| positions > 0) {
            sink.warn(Warning::new("the server sent a warning", self.explain(diagnostic)));
            if diagnostic.is_one_of(&PARTIAL_RESULTS) && state.gaps.is_empty() {
                state.gaps.push("the part of the search that the server left undone".into());
                state.keeps_position = true;
            }
        }
        for surrogate in &page.surrogates {
            sink.warn(Warning::new("the server could not send a record", self.explain(surrogate)));
        }

        let new = state.cursor.tally.add(&page.records, page.total, &mut self.seen);
        // Servers send fewer records than asked for, and still give the next position as if not.
        state.cursor.passed = passed.saturating_add(positions).max(page.last_position.unwrap_or(0));
        let Cursor { passed, tally } = state.cursor;
        let is_stuck = new == 0 && (!page.records.is_empty() || tally.announced.is_none());
        if positions == 0 || is_stuck || tally.announced.is_some_and(|total| passed >= total) {
            let doubt = match error {
                _ if passed == 0 => None,
                Some(error) => Some(self.explain(error)),
                None if tally.announced.is_none() => Some("the server gave no total".into()),
                None => is_stuck.then(|| "the server repeats a page".into()),
            };
            tally.end_list(doubt, state, sink);
        }
        Ok(match new {
            0 => PageOutcome::Empty,
            _ => PageOutcome::Page(Page {
                list: String::new(),
                records: page.records.len(),
                bytes: page.page,
            }),
        })
    }
}
