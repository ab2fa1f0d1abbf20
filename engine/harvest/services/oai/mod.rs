//! The `oai` method: OAI-PMH 2.0's ListRecords, for each set in turn.

mod choices;
mod page;
mod repository;

use std::collections::HashSet;

use page::OaiResponse;
use repository::Repository;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    paged::{Checkpoint, PageOutcome, Paged, PagedApi, WarningSink},
    pending_page::Page,
};
use crate::{
    harvest::{
        config::Harvest,
        delivery::HarvestError,
        method::{CONNECTION_KEYS, HTTP_KEYS, MethodSpec, PAGING_KEYS},
    },
    model::{Fingerprint, Mistake, Warning, names},
};

/// Pages in a row that bring only records already seen, or the same token and nothing else.
const MAX_REPEATS: u32 = 10;
/// Pages in a row with a new token and no records, as servers send that filter after paging.
const MAX_EMPTY_PAGES: u32 = 10_000;
const MAX_NAMES_SHOWN: usize = 30;

pub const METHOD: MethodSpec = MethodSpec {
    shared_keys: &[&["server"], CONNECTION_KEYS, HTTP_KEYS, PAGING_KEYS],
    own_keys: OaiSettings::json_schema,
    required_keys: &[&["server"]],
    check: |harvest| {
        harvest.own_settings::<OaiSettings>()?;
        Ok(harvest.check_server(Repository::base)?)
    },
    open: |harvest| Ok(Box::new(Paged::new(harvest, Oai::new(harvest)?))),
};

#[derive(Deserialize, JsonSchema)]
struct OaiSettings {
    /// The OAI-PMH metadata prefix. `oai_dc` by default.
    metadata_format: Option<String>,
    /// One OAI-PMH set, or a list of them. The whole repository by default.
    #[serde(default)]
    set: Vec<String>,
    /// Set it to `false` for a server whose tokens are percent-encoded already.
    encode_resumption_token: Option<bool>,
}

#[derive(Clone)]
pub struct Oai {
    repository: Repository,
    format: String,
    sets: Vec<String>,
    supports_seconds: Option<bool>,
    /// The ids of the current list, seen by this process.
    seen: HashSet<Fingerprint>,
    repeats: u32,
    empty_pages: u32,
    /// While it is, GetRecord is not retried for each of many deletions.
    is_check_failing: bool,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Cursor {
    /// Which of the pipe's sets.
    set: usize,
    token: Option<String>,
    distinct_ids: u64,
    repeated_ids: u64,
    first_size: Option<u64>,
    last_size: Option<u64>,
}

impl Oai {
    pub fn new(harvest: &Harvest) -> Result<Self, Mistake> {
        let own: OaiSettings = harvest.own_settings()?;
        let sets = own.set.iter().map(|set| set.trim().to_owned());
        Ok(Self {
            repository: Repository::new(harvest, own.encode_resumption_token.unwrap_or(true))?,
            format: own.metadata_format.as_deref().map_or("oai_dc", str::trim).into(),
            sets: sets.filter(|set| !set.is_empty()).collect(),
            supports_seconds: None,
            seen: HashSet::new(),
            repeats: 0,
            empty_pages: 0,
            is_check_failing: false,
        })
    }

    fn set(&self, state: &Checkpoint<Cursor>) -> Option<&str> {
        self.sets.get(state.cursor.set).map(String::as_str)
    }

    /// As in `format "marc21", set "books"`.
    fn describe(&self, state: &Checkpoint<Cursor>) -> String {
        let set = self.set(state).map(|set| format!(", set {set:?}")).unwrap_or_default();
        format!("format {:?}{set}", self.format)
    }

    fn first_page(
        &mut self,
        state: &Checkpoint<Cursor>,
        sink: &mut dyn WarningSink,
    ) -> Result<OaiResponse, HarvestError> {
        let in_seconds = state.since.is_some()
            && *self.supports_seconds.get_or_insert_with(|| self.repository.supports_seconds(sink));
        let form = if in_seconds { "%Y-%m-%dT%H:%M:%SZ" } else { "%Y-%m-%d" };
        let since = state.since.map(|since| since.strftime(form).to_string());
        let mut arguments = vec![("metadataPrefix", self.format.as_str())];
        arguments.extend(since.as_deref().map(|since| ("from", since)));
        arguments.extend(self.set(state).map(|set| ("set", set)));
        let response = self.repository.request("ListRecords", &arguments, sink)?;
        if in_seconds && response.error().is_some_and(|(code, _)| code == "badArgument") {
            self.supports_seconds = Some(false);
            return self.first_page(state, sink);
        }
        Ok(response)
    }

    fn refusal(
        &self,
        error: &(String, String),
        state: &Checkpoint<Cursor>,
        sink: &mut dyn WarningSink,
    ) -> HarvestError {
        let (asked, quoted) = (self.describe(state), self.repository.explain(error));
        let advice = match error.0.as_str() {
            "badVerb" => "check that `server` is the repository's base URL".into(),
            "noSetHierarchy" => "it has no sets, so remove `set`".into(),
            "cannotDisseminateFormat" => {
                let formats = listed(&self.repository.formats(sink));
                format!("check `metadata_format`; available formats: {formats}")
            }
            _ => self.describe_available(self.repository.sets(sink).as_deref(), sink),
        };
        HarvestError::Failed(format!("asked for {asked}, {quoted}; {advice}"))
    }

    fn describe_available(&self, sets: Option<&[String]>, sink: &mut dyn WarningSink) -> String {
        let sets = sets.map_or("not known".into(), listed);
        let formats = listed(&self.repository.formats(sink));
        format!("available sets: {sets}; available formats: {formats}")
    }

    /// The protocol has no error for an unknown set: it is just empty, for ever.
    fn explain_empty_list(&self, state: &mut Checkpoint<Cursor>, sink: &mut dyn WarningSink) {
        let is_first = state.position.is_none() || state.since.is_none();
        let day = |time: Option<jiff::Timestamp>| time.map(|time| time.as_second() / 86_400);
        let is_daily_check = self.set(state).is_some() && day(state.position) != day(state.started);
        if !is_first && !is_daily_check {
            return;
        }
        let sets = self.repository.sets(sink);
        let known: Vec<&str> = sets.iter().flatten().map(String::as_str).collect();
        let is_known = |set: &str| sets.is_none() || known.iter().any(|it| is_within(it, set));
        let (kind, hint) = match self.set(state).filter(|set| !is_known(set)) {
            Some(set) => {
                state.gaps.push(format!("the unknown set {set:?}"));
                let closest = names::closest(set, &known);
                (
                    "the repository has no such set",
                    closest.map(|it| format!("did you mean {it:?}? ")),
                )
            }
            None if is_first => ("the harvest found no records", None),
            None => return,
        };
        // With nothing harvested the position must not move, and the next run will warn again.
        state.keeps_position |= self.sets.len() <= 1;
        let (asked, available) =
            (self.describe(state), self.describe_available(sets.as_deref(), sink));
        sink.warn(Warning::new(kind, format!("{asked}: {}{available}", hint.unwrap_or_default())));
    }

    /// Progress is measured in new ids, as some servers send the same token with every page.
    fn count(&mut self, response: &OaiResponse, cursor: &mut Cursor) -> Result<(), HarvestError> {
        let ids = response.headers.iter().map(|header| Fingerprint::of(&header.id));
        let new = ids.filter(|id| self.seen.insert(*id)).count() as u64;
        cursor.distinct_ids += new;
        cursor.repeated_ids += response.headers.len() as u64 - new;
        cursor.last_size = response.list_size().or(cursor.last_size);
        cursor.first_size = cursor.first_size.or(cursor.last_size);
        let previous = std::mem::replace(&mut cursor.token, response.token());
        if new > 0 || cursor.token.is_none() {
            (self.repeats, self.empty_pages) = (0, 0);
        } else if response.has_records || previous == cursor.token {
            self.repeats += 1;
        } else {
            self.empty_pages += 1;
        }
        if self.repeats < MAX_REPEATS && self.empty_pages < MAX_EMPTY_PAGES {
            return Ok(());
        }
        let (server, pages) = (&self.repository.name, self.repeats + self.empty_pages);
        Err(HarvestError::Failed(format!(
            "gave up on {server}: the list makes no progress, with no new record in {pages} pages"
        )))
    }

    fn end_list(&mut self, state: &mut Checkpoint<Cursor>, sink: &mut dyn WarningSink) {
        let Cursor { distinct_ids: received, repeated_ids, first_size, last_size, .. } =
            state.cursor;
        let announced = first_size.max(last_size);
        let missing = announced.unwrap_or(0).saturating_sub(received);
        let asked = self.describe(state);
        if let Some(announced) = announced.filter(|_| missing > 0) {
            // The size may be an estimate, so a small difference gets only a warning.
            let is_large = missing > announced / 10;
            let kind = match is_large {
                true => "far fewer records arrived than announced, so the next run asks again",
                false => "fewer records arrived than the server announced",
            };
            sink.warn(Warning::new(kind, format!("{received} of {announced} records, {asked}")));
            state.keeps_position |= is_large;
            if missing > announced / 100 || repeated_ids > 0 {
                state.gaps.push(format!("{missing} of the {announced} records announced"));
            }
        } else if received == 0 {
            self.explain_empty_list(state, sink);
        }
        if repeated_ids > 0 {
            let kind = "the list repeated records, so its paging may also have skipped some";
            sink.warn(Warning::new(kind, format!("{repeated_ids} repeated, {asked}")));
            if announced.is_none() {
                state.gaps.push("records that the server's unstable paging skipped".into());
            }
        }
        self.seen.clear();
        state.cursor = Cursor { set: state.cursor.set + 1, ..Cursor::default() };
        state.is_over = state.cursor.set >= self.sets.len();
    }

    /// A server may call a record deleted that has only left one set. Such a delete is taken out
    /// of the page while the record is live in another of the pipe's sets, or may be.
    fn drop_false_deletes(
        &mut self,
        response: OaiResponse,
        state: &mut Checkpoint<Cursor>,
        sink: &mut dyn WarningSink,
    ) -> Result<(Vec<u8>, usize), HarvestError> {
        let OaiResponse { mut bytes, headers, .. } = response;
        let mut dropped = 0;
        for header in headers.iter().rev().filter(|it| it.is_deleted && self.sets.len() > 1) {
            let is_gone = self.has_left_all_sets(&header.id, sink);
            self.is_check_failing = is_gone.is_err();
            match is_gone {
                Ok(true) => continue,
                Ok(false) => {}
                Err(HarvestError::Failed(cause)) => {
                    let kind = "a deletion could not be checked with GetRecord, so the record \
                                stays and the next run asks again";
                    sink.warn(Warning::new(kind, format!("{}: {cause}", header.id)));
                    state.keeps_position = true;
                }
                Err(other) => return Err(other),
            }
            bytes.drain(header.record.clone());
            dropped += 1;
        }
        Ok((bytes, dropped))
    }

    fn has_left_all_sets(
        &self,
        id: &str,
        sink: &mut dyn WarningSink,
    ) -> Result<bool, HarvestError> {
        let arguments = [("metadataPrefix", self.format.as_str()), ("identifier", id)];
        let now = match self.is_check_failing {
            true => self.repository.without_retries().request("GetRecord", &arguments, sink)?,
            false => self.repository.request("GetRecord", &arguments, sink)?,
        };
        let is_ours = |set: &String| self.sets.iter().any(|ours| is_within(set, ours));
        match now.error() {
            Some((code, _)) if code == "idDoesNotExist" || code == "cannotDisseminateFormat" => {
                Ok(true)
            }
            Some(error) => Err(HarvestError::Failed(self.repository.explain(&error))),
            None => Ok(now.headers.iter().all(|it| it.is_deleted || !it.sets.iter().any(is_ours))),
        }
    }

    /// The protocol ends a list with an empty token. Servers also send `noRecordsMatch` when they
    /// have lost their place, and only the announced size can tell that the list was whole.
    fn doubt_end(&self, state: &mut Checkpoint<Cursor>, sink: &mut dyn WarningSink) {
        let Cursor { distinct_ids: received, first_size, last_size, .. } = state.cursor;
        if first_size.max(last_size).is_none_or(|announced| received < announced) {
            let kind = "the server answered its own token with noRecordsMatch, so the list may be \
                        incomplete and the next run asks again";
            let asked = self.describe(state);
            sink.warn(Warning::new(kind, format!("after {received} records, {asked}")));
            state.gaps.push(format!("any records after the first {received} of {asked}"));
            state.keeps_position = true;
        }
    }
}

impl PagedApi for Oai {
    type Cursor = Cursor;

    fn next_page(
        &mut self,
        state: &mut Checkpoint<Cursor>,
        sink: &mut dyn WarningSink,
    ) -> Result<PageOutcome, HarvestError> {
        let response = match &state.cursor.token {
            Some(token) => self.repository.resume_list("ListRecords", token, sink)?,
            None => self.first_page(state, sink)?,
        };
        let is_resumed = state.cursor.token.is_some();
        let is_empty_list = |code: &str| code == "noRecordsMatch" && !response.has_records;
        match response.error() {
            Some((code, _)) if is_empty_list(&code) && is_resumed => self.doubt_end(state, sink),
            Some((code, _)) if is_empty_list(&code) => {}
            Some(error) if is_resumed => {
                let quoted = self.repository.explain(&error);
                let advice = "if it always does, try the other value of `encode_resumption_token`";
                return Ok(PageOutcome::TokenRejected(format!(
                    "given its own token, {quoted}; {advice}"
                )));
            }
            Some(error) => return Err(self.refusal(&error, state, sink)),
            None => {}
        }
        if !is_resumed && state.cursor.set == 0 {
            state.started = response.date();
            if state.started.is_none() {
                let kind =
                    "the server gave no responseDate, so the next run asks for the same again";
                sink.warn(Warning::new(kind, &self.repository.name));
            }
        }
        self.count(&response, &mut state.cursor)?;
        let list = self.set(state).filter(|_| self.sets.len() > 1).unwrap_or_default().to_owned();
        if state.cursor.token.is_none() {
            self.end_list(state, sink);
        }
        let (has_records, records) = (response.has_records, response.headers.len());
        let (mut bytes, dropped) = self.drop_false_deletes(response, state, sink)?;
        if !has_records || (dropped > 0 && dropped == records) {
            return Ok(PageOutcome::Empty);
        }
        page::hide_secrets(&mut bytes, &self.repository.client.secrets);
        Ok(PageOutcome::Page(Page { list, bytes, records: records - dropped }))
    }
}

/// OAI-PMH sets nest by name: `maps:old` is within `maps`.
fn is_within(set: &str, outer: &str) -> bool {
    set.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with(':'))
}

fn listed(names: &[String]) -> String {
    let shown = names.iter().take(MAX_NAMES_SHOWN).map(|name| name.escape_debug().to_string());
    let shown = shown.collect::<Vec<_>>().join(", ");
    match names.len() {
        0 => "none named".into(),
        1..=MAX_NAMES_SHOWN => shown,
        all => format!("{shown} and {} more", all - MAX_NAMES_SHOWN),
    }
}
