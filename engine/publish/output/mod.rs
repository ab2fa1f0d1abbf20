//! Keeps a search engine equal to the merged catalog.

mod opensearch;
mod server;
mod solr;

use std::{collections::BTreeMap, sync::atomic::AtomicBool};

use anyhow::{Result, bail};
use jiff::Timestamp;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use self::{opensearch::OpenSearch, server::Server, solr::Solr};
use super::{
    OutputMapping, Title,
    change_feed::{Bookmark, ChangedIds, Changes, Destination, FeedReader},
    mapping::DEFAULT_MAPPING,
};
use crate::{
    matching::Matching,
    model::{Fingerprint, Located, Mistake, Mistakes, Name, RecordKey},
    site::{EngineKind, OutputSettings, Site},
    store::{LockName, Setting, Store},
};

/// Raise this when the document made from a title changes, so that sites send all again.
const DOCUMENT_VERSION: &str = "1";
/// More than this means a mistake in the set-up, and not in some records.
const MAX_REJECTED: usize = 100;
/// Well within the request size that hosted engines accept.
const BYTES_PER_REQUEST: usize = 4 << 20;

/// A title's id, and its document as JSON.
type JsonDocument<'a> = (&'a str, Vec<u8>);
/// The ids of documents that an engine would not take, with its reasons.
type Rejections = Vec<(String, String)>;

/// A search engine. A *load* is a named copy of the whole catalog in it, kept up to date afterwards.
trait Engine {
    /// Whether searches still see that load. An index may have been deleted or replaced.
    fn is_live(&self, server: &Server, load: &str) -> Result<bool>;

    /// Prepares for a new load, and names it.
    fn begin(&self, server: &Server, number: i64) -> Result<String>;

    fn put(
        &self,
        server: &Server,
        load: FullLoad,
        documents: &[JsonDocument],
    ) -> Result<Rejections>;

    fn remove(&self, server: &Server, ids: &[String]) -> Result<()>;

    /// Makes all that was sent searchable. A new load replaces any earlier one.
    fn commit(&self, server: &Server, load: FullLoad) -> Result<()>;
}

#[derive(Clone, Copy)]
struct FullLoad<'a> {
    name: &'a str,
    is_new: bool,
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

/// What the catalog stores about an output.
#[derive(Default, Serialize, Deserialize)]
struct OutputState {
    bookmark: Option<Bookmark>,
    load: String,
    /// By title's id: one of its records, and the engine's reason.
    rejected: BTreeMap<String, (RecordKey, String)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PublishMode {
    /// Calls the engine only if something has changed.
    Changes,
    /// Also checks whether the engine has lost its index, and sends rejected titles again.
    Verify,
    Rebuild,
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
            matching: site.matching()?,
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
        site: &Site,
        store: &mut Store,
        stop: &AtomicBool,
    ) -> Result<PublishReport> {
        let feed = FeedReader { matching: &self.matching, settings: self.fingerprint, stop };
        let kept = store.setting(Setting::OutputProgress(&self.name))?;
        let progress: OutputState =
            kept.map_or(Ok(OutputState::default()), |it| serde_json::from_str(&it))?;
        let mut bookmark = progress.bookmark.filter(|_| mode != PublishMode::Rebuild);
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
        let written: Result<Vec<_>, _> = match &self.mapping {
            Some(mapping) => {
                let inputs = titles.iter().map(|it| (it.id.as_str(), &it.pnx, it.preferred));
                let documents = mapping.documents(&Vec::from_iter(inputs), store)?;
                documents.par_iter().map(serde_json::to_vec).collect()
            }
            None => titles.par_iter().map(serde_json::to_vec).collect(),
        };
        Ok(titles.iter().map(|title| title.id.as_str()).zip(written?).collect())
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
    server: Server<'a>,
    progress: OutputState,
    is_new: bool,
    done: PublishReport,
}

impl Sender<'_> {
    fn load(&self) -> FullLoad<'_> {
        FullLoad { name: &self.progress.load, is_new: self.is_new }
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
    fn begin_full_load(&mut self) -> Result<()> {
        let load = self.output.engine.begin(&self.server, Timestamp::now().as_millisecond())?;
        tracing::debug!(output = %self.output.name, load, "sending the whole catalog");
        self.progress = OutputState { load, ..OutputState::default() };
        (self.is_new, self.done.rebuilt) = (true, true);
        Ok(())
    }

    fn apply(&mut self, Changes { put, remove }: Changes, store: &mut Store) -> Result<()> {
        let engine = &self.output.engine;
        for id in remove.iter().chain(put.iter().map(|title| &title.id)) {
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
                let title = put.iter().find(|title| title.id == id);
                self.progress.rejected.extend(title.map(|title| (id, (title.preferred, reason))));
            }
            if self.progress.rejected.len() > MAX_REJECTED {
                self.fail_on_rejections()?;
            }
        }
        if !remove.is_empty() {
            engine.remove(&self.server, &remove)?;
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
        (self.is_new, self.progress.bookmark) = (false, Some(bookmark));
        let progress = serde_json::to_string(&self.progress)?;
        store
            .write(|store| store.set_setting(Setting::OutputProgress(&self.output.name), &progress))
    }
}
