//! Keeps a search engine equal to the merged catalog.

mod index_definition;
mod opensearch;
mod owner;
mod server;
mod solr;
mod state;

use std::{collections::BTreeMap, sync::atomic::AtomicBool};

use anyhow::{Result, bail};
use jiff::Timestamp;
use rayon::prelude::*;
use serde::Serialize;

use self::{opensearch::OpenSearch, owner::Claim, server::Server, solr::Solr, state::OutputState};
use super::{
    OutputMapping, Title,
    change_feed::{Bookmark, ChangedIds, Changes, Destination, FeedReader, TitleIds},
    mapping::DEFAULT_MAPPING,
    mapping::JsonDocument,
};
use crate::{
    matching::Matching,
    model::{Fingerprint, Located, Mistake, Mistakes, Name, RecordId},
    site::{EngineKind, OutputSettings, Site},
    store::{LockName, Store},
};

/// Raise this when the document made from a title changes, so that sites send all again.
const DOCUMENT_VERSION: &str = "2";
/// More than this means a mistake in the set-up, and not in some records.
const MAX_REJECTED: usize = 100;
/// Well within the request size that hosted engines accept.
const BYTES_PER_REQUEST: usize = 4 << 20;
const TOO_LARGE: &str = "its document is too large for the engine (HTTP 413)";

/// The ids of documents that an engine would not take, with its reasons.
type Rejections = Vec<(String, String)>;

/// A search engine. A *load* is a named copy of the whole catalog in it, kept up to date afterwards.
trait Engine {
    /// Whether searches still see that load. An index may have been deleted or replaced.
    fn is_live(&self, server: &Server, load: &str) -> Result<bool>;

    /// How many documents a new load would replace: in all, or of those with the given ids.
    fn count(&self, server: &Server, claim: Claim, ids: Option<&[String]>) -> Result<u64>;

    /// Prepares for a new load, and names it.
    fn begin(&self, server: &Server, claim: Claim, number: i64) -> Result<String>;

    fn put(
        &self,
        server: &Server,
        load: FullLoad,
        documents: &[JsonDocument],
    ) -> Result<Rejections>;

    fn remove(&self, server: &Server, claim: Claim, ids: &[String]) -> Result<()>;

    /// Makes all that was sent searchable. A new load replaces those that its claim covers.
    fn commit(&self, server: &Server, load: FullLoad) -> Result<()>;
}

#[derive(Clone, Copy)]
struct FullLoad<'a> {
    name: &'a str,
    is_new: bool,
    claim: Claim<'a>,
}

/// An output's checked settings.
pub struct Output {
    name: Name,
    settings: OutputSettings,
    engine: Box<dyn Engine>,
    mapping: Option<OutputMapping>,
    matching: Matching,
    fingerprint: Fingerprint,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PublishMode {
    /// Calls the engine only if something has changed.
    Changes,
    /// Also checks whether the engine has lost its index, and sends rejected titles again.
    Verify,
    Rebuild,
}

/// What a rebuild does only when the user says so.
#[derive(Clone, Copy, Debug, Default)]
pub struct Consent {
    /// To remove over half of what the output holds.
    pub allow_deletions: bool,
    /// To replace what other catalogs sent to the output.
    pub take_over: bool,
}

#[derive(Debug, Default, Serialize)]
pub struct PublishReport {
    pub rebuilt: bool,
    pub sent: u64,
    /// Ids of titles that no longer exist, whether or not the engine had them.
    pub withdrawn: u64,
    /// The titles that the engine still rejects, with its reasons.
    pub rejected: BTreeMap<String, String>,
}

impl Output {
    pub fn load(name: &str, site: &Site) -> Result<Self, Mistakes> {
        let outputs = &site.settings.outputs;
        let found = outputs.iter().find(|(known, _)| ***known == *name);
        let (name, settings) = found
            .ok_or_else(|| Mistake::unknown("output", name, outputs.keys().map(|name| &**name)))?;
        let (files, place) = (site.files(), settings.server.place());
        let (engine, default): (Box<dyn Engine>, _) = match settings.engine {
            EngineKind::Solr => (Box::new(Solr::new(name, settings)?), Some(DEFAULT_MAPPING)),
            EngineKind::Opensearch | EngineKind::Elasticsearch => {
                (Box::new(OpenSearch::new(settings, &files)?), None)
            }
        };
        let default = default.map(|name| Located { value: name.into(), place: place.clone() });
        let mapping = settings.mapping.clone().or(default);
        let mapping = mapping.map(|name| OutputMapping::load(&name, &files)).transpose()?;
        let index = settings.index.as_ref().map_or("", |index| index);
        Ok(Self {
            name: name.clone(),
            settings: settings.clone(),
            engine,
            mapping,
            matching: site.matching_without_overrides()?,
            fingerprint: files
                .fingerprint()
                .and(DOCUMENT_VERSION)
                .and(settings.server.written())
                .and(index),
        })
    }

    /// Held while publishing, so that two processes never write to one output.
    pub fn lock(&self) -> LockName {
        LockName::Output(self.name.clone())
    }

    pub fn publish(
        &self,
        mode: PublishMode,
        consent: Consent,
        site: &Site,
        store: &mut Store,
        stop: &AtomicBool,
    ) -> Result<PublishReport> {
        let feed = FeedReader { matching: &self.matching, settings: self.fingerprint, stop };
        let (progress, owner) = OutputState::load(&self.name, site, store)?;
        let is_rebuild = mode == PublishMode::Rebuild || consent.take_over;
        let mut bookmark = progress.bookmark.filter(|_| !is_rebuild);
        if mode == PublishMode::Changes && feed.is_up_to_date(bookmark, store)? {
            return Ok(PublishReport::default().with(progress));
        }
        let server = Server::connect(&self.settings, site, stop)?;
        if bookmark.is_some() && !self.engine.is_live(&server, &progress.load)? {
            bookmark = None;
        }
        let mut to_retry = progress.rejected.clone();
        let mut sender = Sender {
            output: self,
            site,
            claim: if consent.take_over { Claim::All(&owner) } else { Claim::Own(&owner) },
            allow_deletions: consent.allow_deletions,
            server,
            progress,
            is_new: false,
            done: PublishReport::default(),
        };
        feed.catch_up(bookmark, &mut sender, store)?;
        // Some have just been fixed or removed.
        to_retry.retain(|id, _| sender.progress.rejected.contains_key(id));
        if let Some(bookmark) = sender.progress.bookmark
            && mode == PublishMode::Verify
            && !sender.done.rebuilt
            && !to_retry.is_empty()
        {
            let to_retry = ChangedIds::of_records(to_retry.into_values().map(|(key, _)| key));
            feed.changes(to_retry, store, &mut |changes, store| sender.apply(changes, store))?;
            sender.commit(bookmark, store)?;
        }
        Ok(sender.done.with(sender.progress))
    }

    fn documents<'a>(
        &self,
        titles: &'a [Title],
        store: &mut Store,
    ) -> Result<Vec<JsonDocument<'a>>> {
        let Some(mapping) = &self.mapping else {
            return titles.par_iter().map(|it| Ok((&*it.id, serde_json::to_vec(it)?))).collect();
        };
        mapping.documents(&Vec::from_iter(titles.iter().map(Title::view)), store)
    }
}

impl PublishReport {
    fn with(self, progress: OutputState) -> Self {
        let rejected = progress.rejected.into_iter().map(|(id, (_, reason))| (id, reason));
        Self { rejected: rejected.collect(), ..self }
    }
}

struct Sender<'a> {
    output: &'a Output,
    site: &'a Site,
    claim: Claim<'a>,
    allow_deletions: bool,
    server: Server<'a>,
    progress: OutputState,
    is_new: bool,
    done: PublishReport,
}

impl Sender<'_> {
    fn load(&self) -> FullLoad<'_> {
        FullLoad { name: &self.progress.load, is_new: self.is_new, claim: self.claim }
    }

    /// An empty or outdated catalog must not empty the index that patrons search.
    fn check_deletions(&self, store: &mut Store) -> Result<()> {
        let count =
            |ids: Option<&[String]>| self.output.engine.count(&self.server, self.claim, ids);
        let (held, mut kept, mut titles) = (count(None)?, 0, TitleIds::default());
        titles.has_members = self.output.mapping.as_ref().is_some_and(OutputMapping::has_members);
        while kept * 2 < held {
            let Some(ids) = titles.next_page(store)? else {
                bail!(
                    "the rebuild would remove {} of the {held} titles in the engine, so nothing was \
                     sent; if that is right, run `bibpipe publish {} --allow-deletions{}`",
                    held - kept,
                    self.output.name,
                    if matches!(self.claim, Claim::All(_)) { " --take-over" } else { "" },
                );
            };
            kept += count(Some(&ids))?;
        }
        Ok(())
    }

    fn fail_on_rejections(&self) -> Result<()> {
        let Some((id, (_, reason))) = self.progress.rejected.first_key_value() else {
            return Ok(());
        };
        bail!(
            "gave up, as the engine rejects too many titles; fix the mapping or the engine's \
             schema. Its reason for {id}: {reason}"
        )
    }
}

impl Destination for Sender<'_> {
    fn begin_full_load(&mut self, store: &mut Store) -> Result<()> {
        if !self.allow_deletions {
            self.check_deletions(store)?;
        }
        let number = Timestamp::now().as_millisecond();
        let load = self.output.engine.begin(&self.server, self.claim, number)?;
        tracing::debug!(output = %self.output.name, load, "sending the whole catalog");
        let owner = self.progress.owner.take();
        self.progress = OutputState { load, owner, ..OutputState::default() };
        (self.is_new, self.done.rebuilt) = (true, true);
        Ok(())
    }

    fn apply(&mut self, Changes { put, remove }: Changes, store: &mut Store) -> Result<()> {
        let engine = &self.output.engine;
        let members = put.iter().flat_map(|title| &title.members).map(RecordId::as_str);
        let titles = remove.iter().chain(put.iter().map(|title| &title.id)).map(String::as_str);
        for id in titles.chain(members) {
            self.progress.rejected.remove(id);
        }
        // A search in between then finds a title twice, which is better than not at all.
        let documents = self.output.documents(&put, store)?;
        let mut bytes = 0;
        let calls = documents.split_inclusive(|(_, document)| {
            bytes += document.len();
            bytes >= BYTES_PER_REQUEST && std::mem::take(&mut bytes) > 0
        });
        for documents in calls {
            let rejections = engine.put(&self.server, self.load(), documents)?;
            let (titles, rejected) = (documents.len(), rejections.len());
            tracing::debug!(output = %self.output.name, titles, rejected, "titles sent");
            self.done.sent += documents.len().saturating_sub(rejections.len()) as u64;
            for (id, reason) in rejections {
                let title = put.iter().find(|title| {
                    title.id == id || title.members.iter().any(|it| it.as_str() == id)
                });
                self.progress.rejected.extend(title.map(|title| (id, (title.preferred, reason))));
            }
            if self.progress.rejected.len() > MAX_REJECTED {
                self.fail_on_rejections()?;
            }
        }
        let remove = match &self.output.mapping {
            Some(mapping) => mapping.removals(remove, store)?,
            None => remove,
        };
        if !remove.is_empty() {
            engine.remove(&self.server, self.claim, &remove)?;
            self.done.withdrawn += remove.len() as u64;
        }
        Ok(())
    }

    fn commit(&mut self, bookmark: Bookmark, store: &mut Store) -> Result<()> {
        // In a small catalog too, a load that is mostly rejected must not replace a good one.
        if self.is_new && self.progress.rejected.len() as u64 > self.done.sent {
            self.fail_on_rejections()?;
        }
        self.output.engine.commit(&self.server, self.load())?;
        if let Some(owner) = &mut self.progress.owner {
            // The first load with a mark has replaced them.
            owner.has_unmarked = false;
        }
        (self.is_new, self.progress.bookmark) = (false, Some(bookmark));
        self.progress.save(&self.output.name, self.site, store)
    }
}
