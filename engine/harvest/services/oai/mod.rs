//! The `oai` method: OAI-PMH 2.0's ListRecords, for each set in turn.

mod page;
mod repository;

use std::collections::HashSet;

use page::OaiReply;
pub use repository::Repository;
use serde::{Deserialize, Serialize};

use super::{
    paged::{Listener, Service, Step, Walk},
    pending_page::Page,
};
use crate::{
    harvest::{config::Harvest, delivery::HarvestError},
    model::{Fingerprint, Mistake, Warning, names},
};

/// Pages in a row that bring only records already seen, or the same token and nothing else.
const MOST_REPEATS: u32 = 10;
/// Pages in a row with a new token and no records, as servers send that filter after paging.
const MOST_EMPTY_PAGES: u32 = 10_000;
const MOST_NAMES_SHOWN: usize = 30;

#[derive(Clone)]
pub struct Oai {
    repository: Repository,
    format: String,
    sets: Vec<String>,
    takes_seconds: Option<bool>,
    /// The ids of the current list, since this process took it up.
    seen: HashSet<Fingerprint>,
    repeats: u32,
    empty_pages: u32,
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
        let sets = harvest.settings.set.iter().map(|set| set.trim().to_owned());
        Ok(Self {
            repository: Repository::new(harvest)?,
            format: harvest.settings.metadata_format().into(),
            sets: sets.filter(|set| !set.is_empty()).collect(),
            takes_seconds: None,
            seen: HashSet::new(),
            repeats: 0,
            empty_pages: 0,
        })
    }

    fn set(&self, walk: &Walk<Cursor>) -> Option<&str> {
        self.sets.get(walk.cursor.set).map(String::as_str)
    }

    /// As in `format "marc21", set "books"`.
    fn describe(&self, walk: &Walk<Cursor>) -> String {
        let set = self.set(walk).map(|set| format!(", set {set:?}")).unwrap_or_default();
        format!("format {:?}{set}", self.format)
    }

    fn first_page(
        &mut self,
        walk: &Walk<Cursor>,
        listener: &mut dyn Listener,
    ) -> Result<OaiReply, HarvestError> {
        let in_seconds = walk.since.is_some()
            && *self.takes_seconds.get_or_insert_with(|| self.repository.takes_seconds(listener));
        let form = if in_seconds { "%Y-%m-%dT%H:%M:%SZ" } else { "%Y-%m-%d" };
        let since = walk.since.map(|since| since.strftime(form).to_string());
        let mut arguments = vec![("metadataPrefix", self.format.as_str())];
        arguments.extend(since.as_deref().map(|since| ("from", since)));
        arguments.extend(self.set(walk).map(|set| ("set", set)));
        let reply = self.repository.ask("ListRecords", &arguments, listener)?;
        if in_seconds && reply.error().is_some_and(|(code, _)| code == "badArgument") {
            self.takes_seconds = Some(false);
            return self.first_page(walk, listener);
        }
        Ok(reply)
    }

    fn refusal(
        &self,
        error: &(String, String),
        walk: &Walk<Cursor>,
        listener: &mut dyn Listener,
    ) -> HarvestError {
        let (asked, said) = (self.describe(walk), self.repository.explain(error));
        let advice = match error.0.as_str() {
            "badVerb" => "check that `server` is the repository's base URL".into(),
            "noSetHierarchy" => "it has no sets, so remove `set`".into(),
            "cannotDisseminateFormat" => {
                let formats = listed(&self.repository.formats(listener));
                format!("check `metadata_format`; formats on offer: {formats}")
            }
            _ => self.on_offer(self.repository.sets(listener).as_deref(), listener),
        };
        HarvestError::Failed(format!("asked for {asked}, {said}; {advice}"))
    }

    fn on_offer(&self, sets: Option<&[String]>, listener: &mut dyn Listener) -> String {
        let sets = sets.map_or("not known".into(), listed);
        let formats = listed(&self.repository.formats(listener));
        format!("sets on offer: {sets}; formats on offer: {formats}")
    }

    /// The protocol has no error for an unknown set: it is just empty, for ever.
    fn explain_empty_list(&self, walk: &mut Walk<Cursor>, listener: &mut dyn Listener) {
        let is_first = walk.position.is_none() || walk.since.is_none();
        let day = |time: Option<jiff::Timestamp>| time.map(|time| time.as_second() / 86_400);
        let is_daily_check = self.set(walk).is_some() && day(walk.position) != day(walk.started);
        if !is_first && !is_daily_check {
            return;
        }
        let sets = self.repository.sets(listener);
        let known: Vec<&str> = sets.iter().flatten().map(String::as_str).collect();
        let is_known = |set: &str| sets.is_none() || known.iter().any(|it| is_within(it, set));
        let (kind, hint) = match self.set(walk).filter(|set| !is_known(set)) {
            Some(set) => {
                walk.gaps.push(format!("the unknown set {set:?}"));
                let closest = names::closest(set, &known);
                (
                    "the repository has no such set",
                    closest.map(|it| format!("did you mean {it:?}? ")),
                )
            }
            None if is_first => ("the harvest found no records", None),
            None => return,
        };
        // With nothing harvested there is nothing to go on from, and the next run will warn again.
        walk.keeps_position |= self.sets.len() <= 1;
        let (asked, offer) = (self.describe(walk), self.on_offer(sets.as_deref(), listener));
        listener.warn(Warning::new(kind, format!("{asked}: {}{offer}", hint.unwrap_or_default())));
    }

    /// Progress is judged by ids, as some servers send the same token with every page.
    fn count(&mut self, reply: &OaiReply, cursor: &mut Cursor) -> Result<(), HarvestError> {
        let ids = reply.headers.iter().map(|header| Fingerprint::of(&header.id));
        let new = ids.filter(|id| self.seen.insert(*id)).count() as u64;
        cursor.distinct_ids += new;
        cursor.repeated_ids += reply.headers.len() as u64 - new;
        cursor.last_size = reply.list_size().or(cursor.last_size);
        cursor.first_size = cursor.first_size.or(cursor.last_size);
        let previous = std::mem::replace(&mut cursor.token, reply.token());
        if new > 0 || cursor.token.is_none() {
            (self.repeats, self.empty_pages) = (0, 0);
        } else if reply.has_records || previous == cursor.token {
            self.repeats += 1;
        } else {
            self.empty_pages += 1;
        }
        if self.repeats < MOST_REPEATS && self.empty_pages < MOST_EMPTY_PAGES {
            return Ok(());
        }
        let (server, pages) = (&self.repository.name, self.repeats + self.empty_pages);
        Err(HarvestError::Failed(format!(
            "gave up on {server}: the list makes no progress, with no new record in {pages} pages"
        )))
    }

    fn end_list(&mut self, walk: &mut Walk<Cursor>, listener: &mut dyn Listener) {
        let Cursor { distinct_ids: came, repeated_ids, first_size, last_size, .. } = walk.cursor;
        let announced = first_size.max(last_size);
        let missing = announced.unwrap_or(0).saturating_sub(came);
        let asked = self.describe(walk);
        if let Some(announced) = announced.filter(|_| missing > 0) {
            // The size may be an estimate, so a small difference is only worth a word.
            let is_large = missing > announced / 10;
            let kind = match is_large {
                true => "the list ended far short of its size, so the next run asks for it again",
                false => "the list ended short of its announced size",
            };
            listener.warn(Warning::new(kind, format!("{came} of {announced} records, {asked}")));
            walk.keeps_position |= is_large;
            if missing > announced / 100 || repeated_ids > 0 {
                walk.gaps.push(format!("{missing} of the {announced} records announced"));
            }
        } else if came == 0 {
            self.explain_empty_list(walk, listener);
        }
        if repeated_ids > 0 {
            let kind = "the list repeated records, so its paging may also have skipped some";
            listener.warn(Warning::new(kind, format!("{repeated_ids} repeated, {asked}")));
            if announced.is_none() {
                walk.gaps.push("records that the server's unstable paging skipped".into());
            }
        }
        self.seen.clear();
        walk.cursor = Cursor { set: walk.cursor.set + 1, ..Cursor::default() };
        walk.is_over = walk.cursor.set >= self.sets.len();
    }

    /// A server may call a record deleted that has only left one set. Such a delete is taken out
    /// of the page while the record is live in another of the pipe's sets.
    fn drop_false_deletes(
        &self,
        reply: OaiReply,
        listener: &mut dyn Listener,
    ) -> Result<(Vec<u8>, usize), HarvestError> {
        let OaiReply { mut bytes, headers, .. } = reply;
        let mut dropped = 0;
        for header in headers.iter().rev().filter(|it| it.is_deleted && self.sets.len() > 1) {
            let arguments = [("metadataPrefix", self.format.as_str()), ("identifier", &header.id)];
            let now = match self.repository.hurried().ask("GetRecord", &arguments, listener) {
                Err(HarvestError::Failed(_)) => continue,
                other => other?,
            };
            let is_ours = |set: &String| self.sets.iter().any(|ours| is_within(set, ours));
            if now.headers.iter().any(|it| !it.is_deleted && it.sets.iter().any(is_ours)) {
                bytes.drain(header.record.clone());
                dropped += 1;
            }
        }
        Ok((bytes, dropped))
    }
}

impl Service for Oai {
    type Cursor = Cursor;

    fn step(
        &mut self,
        walk: &mut Walk<Cursor>,
        listener: &mut dyn Listener,
    ) -> Result<Step, HarvestError> {
        let reply = match &walk.cursor.token {
            Some(token) => self.repository.resume_list("ListRecords", token, listener)?,
            None => self.first_page(walk, listener)?,
        };
        let is_going_on = walk.cursor.token.is_some();
        match reply.error() {
            Some((code, _)) if code == "noRecordsMatch" && !reply.has_records => {}
            Some(error) if is_going_on => {
                let said = self.repository.explain(&error);
                let advice = "if it always does, try the other value of `encode_resumption_token`";
                return Ok(Step::Lost(format!("given its own token, {said}; {advice}")));
            }
            Some(error) => return Err(self.refusal(&error, walk, listener)),
            None => {}
        }
        if !is_going_on && walk.cursor.set == 0 {
            walk.started = reply.date();
            if walk.started.is_none() {
                let kind =
                    "the server gave no responseDate, so the next run asks for the same again";
                listener.warn(Warning::new(kind, &self.repository.name));
            }
        }
        self.count(&reply, &mut walk.cursor)?;
        let list = self.set(walk).filter(|_| self.sets.len() > 1).unwrap_or_default().to_owned();
        if walk.cursor.token.is_none() {
            self.end_list(walk, listener);
        }
        let (has_records, records) = (reply.has_records, reply.headers.len());
        let (mut bytes, dropped) = self.drop_false_deletes(reply, listener)?;
        if !has_records || (dropped > 0 && dropped == records) {
            return Ok(Step::Empty);
        }
        page::hide_secrets(&mut bytes, &self.repository.client.secrets);
        Ok(Step::Page(Page { list, bytes, records: records - dropped }))
    }
}

/// A set holds those whose names go on from its own with a colon.
fn is_within(set: &str, outer: &str) -> bool {
    set.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with(':'))
}

fn listed(names: &[String]) -> String {
    let shown = names.iter().take(MOST_NAMES_SHOWN).map(|name| name.escape_debug().to_string());
    let shown = shown.collect::<Vec<_>>().join(", ");
    match names.len() {
        0 => "none named".into(),
        1..=MOST_NAMES_SHOWN => shown,
        all => format!("{shown} and {} more", all - MOST_NAMES_SHOWN),
    }
}
