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
    follow::{Altered, Bookmark, Changes, Destination, Follower},
    mapping::USUAL_MAPPING,
};
use crate::{
    matching::Matching,
    model::{Fingerprint, Located, Mistake, Mistakes, Name, RecordKey},
    site::{EngineKind, OutputSettings, Site},
    store::{LockName, Setting, Store},
};

/// Raise this when the same title comes to give another document, so that sites send all again.
const LAYOUT: &str = "1";
/// More than this means a mistake in the set-up, and not in some records.
const MOST_REJECTED: usize = 100;
/// Well within what hosted engines take in one call.
const BYTES_IN_A_CALL: usize = 4 << 20;

/// A title's id, and its document as JSON.
type Outgoing<'a> = (&'a str, Vec<u8>);
/// The ids of documents that an engine would not take, with its reasons.
type Rejections = Vec<(String, String)>;

/// A *load* is one sending of the whole catalog, with the changes that follow it. Each has a name.
trait Engine {
    /// Whether searches still see that load. An index may have been deleted or replaced.
    fn shows(&self, server: &Server, load: &str) -> Result<bool>;

    /// Prepares for a new load, and names it.
    fn begin(&self, server: &Server, number: i64) -> Result<String>;

    fn put(&self, server: &Server, load: Load, documents: &[Outgoing]) -> Result<Rejections>;

    fn remove(&self, server: &Server, ids: &[String]) -> Result<()>;

    /// Shows all that was sent. A new load takes the place of any before it.
    fn settle(&self, server: &Server, load: Load) -> Result<()>;
}

#[derive(Clone, Copy)]
struct Load<'a> {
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

/// What the catalog keeps about an output.
#[derive(Default, Serialize, Deserialize)]
struct Progress {
    bookmark: Option<Bookmark>,
    load: String,
    /// By title's id: one of its records, and the engine's reason.
    rejected: BTreeMap<String, (RecordKey, String)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effort {
    /// Calls the engine only if something has changed.
    Changes,
    /// Also looks whether the engine has lost its index, and sends rejected titles again.
    Thorough,
    Rebuild,
}

#[derive(Debug, Default, Serialize)]
pub struct Published {
    pub rebuilt: bool,
    pub sent: u64,
    /// Ids that name no title now, whether or not the engine had them.
    pub withdrawn: u64,
    /// All that the engine has refused and not taken since, with its reasons.
    pub rejected: BTreeMap<String, String>,
}

impl Output {
    pub fn load(name: &str, site: &Site) -> Result<Self, Mistakes> {
        let outputs = &site.settings.outputs;
        let found = outputs.iter().find(|(known, _)| ***known == *name);
        let (name, settings) = found
            .ok_or_else(|| Mistake::unknown("output", name, outputs.keys().map(|name| &**name)))?;
        let (files, place) = (site.files(), settings.server.place());
        let (engine, usual): (Box<dyn Engine>, _) = match settings.engine {
            EngineKind::Solr => (Box::new(Solr::new(name, settings)?), Some(USUAL_MAPPING)),
            EngineKind::Opensearch | EngineKind::Elasticsearch => {
                (Box::new(OpenSearch::new(settings, &files)?), None)
            }
        };
        let usual = usual.map(|name| Located { value: name.into(), place: place.clone() });
        let mapping = settings.mapping.clone().or(usual);
        let mapping = mapping.map(|name| OutputMapping::load(&name, &files)).transpose()?;
        let index = settings.index.as_ref().map_or("", |index| index);
        Ok(Self {
            name: name.clone(),
            settings: settings.clone(),
            engine,
            mapping,
            matching: site.matching()?,
            fingerprint: files.fingerprint().and(LAYOUT).and(settings.server.written()).and(index),
        })
    }

    /// Whoever publishes holds this, so that two processes never feed one output.
    pub fn lock(&self) -> LockName {
        LockName::Output(self.name.clone())
    }

    pub fn publish(
        &self,
        effort: Effort,
        site: &Site,
        store: &mut Store,
        stop: &AtomicBool,
    ) -> Result<Published> {
        let follower = Follower { matching: &self.matching, settings: self.fingerprint, stop };
        let kept = store.setting(Setting::OutputProgress(&self.name))?;
        let progress: Progress =
            kept.map_or(Ok(Progress::default()), |it| serde_json::from_str(&it))?;
        let mut bookmark = progress.bookmark.filter(|_| effort != Effort::Rebuild);
        if effort == Effort::Changes && follower.is_up_to_date(bookmark, store)? {
            return Ok(Published::default().with(progress));
        }
        let server = Server::connect(&self.settings, site, stop)?;
        if bookmark.is_some() && !self.engine.shows(&server, &progress.load)? {
            bookmark = None;
        }
        let mut again = progress.rejected.clone();
        let mut sending =
            Sending { output: self, server, progress, is_new: false, done: Published::default() };
        follower.catch_up(bookmark, &mut sending, store)?;
        // Some have been mended or withdrawn just now.
        again.retain(|id, _| sending.progress.rejected.contains_key(id));
        if let Some(bookmark) = sending.progress.bookmark
            && effort == Effort::Thorough
            && !sending.done.rebuilt
            && !again.is_empty()
        {
            let again = Altered::of_records(again.into_values().map(|(key, _)| key));
            follower.changes(again, store, &mut |changes, store| sending.take(changes, store))?;
            sending.settle(bookmark, store)?;
        }
        Ok(sending.done.with(sending.progress))
    }

    fn documents<'a>(&self, titles: &'a [Title], store: &mut Store) -> Result<Vec<Outgoing<'a>>> {
        let written: Result<Vec<_>, _> = match &self.mapping {
            Some(mapping) => {
                let described = titles.iter().map(|it| (it.id.as_str(), &it.pnx, it.preferred));
                let documents = mapping.documents(&Vec::from_iter(described), store)?;
                documents.par_iter().map(serde_json::to_vec).collect()
            }
            None => titles.par_iter().map(serde_json::to_vec).collect(),
        };
        Ok(titles.iter().map(|title| title.id.as_str()).zip(written?).collect())
    }
}

impl Published {
    fn with(self, progress: Progress) -> Self {
        let rejected = progress.rejected.into_iter().map(|(id, (_, reason))| (id, reason));
        Self { rejected: rejected.collect(), ..self }
    }
}

struct Sending<'a> {
    output: &'a Output,
    server: Server<'a>,
    progress: Progress,
    is_new: bool,
    done: Published,
}

impl Sending<'_> {
    fn load(&self) -> Load<'_> {
        Load { name: &self.progress.load, is_new: self.is_new }
    }

    fn give_up(&self) -> Result<()> {
        let Some((id, (_, reason))) = self.progress.rejected.first_key_value() else {
            return Ok(());
        };
        bail!(
            "gave up, as the engine rejects title after title; mend the mapping or the engine's \
             schema. It says of {id}: {reason}"
        )
    }
}

impl Destination for Sending<'_> {
    fn start_over(&mut self) -> Result<()> {
        let load = self.output.engine.begin(&self.server, Timestamp::now().as_millisecond())?;
        tracing::debug!(output = %self.output.name, load, "sending the whole catalog");
        self.progress = Progress { load, ..Progress::default() };
        (self.is_new, self.done.rebuilt) = (true, true);
        Ok(())
    }

    fn take(&mut self, Changes { put, remove }: Changes, store: &mut Store) -> Result<()> {
        let engine = &self.output.engine;
        for id in remove.iter().chain(put.iter().map(|title| &title.id)) {
            self.progress.rejected.remove(id);
        }
        // A search in between then finds a title twice, which is better than not at all.
        let documents = self.output.documents(&put, store)?;
        let mut bytes = 0;
        let calls = documents.split_inclusive(|(_, document)| {
            bytes += document.len();
            bytes >= BYTES_IN_A_CALL && std::mem::take(&mut bytes) > 0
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
            if self.progress.rejected.len() > MOST_REJECTED {
                self.give_up()?;
            }
        }
        if !remove.is_empty() {
            engine.remove(&self.server, &remove)?;
            self.done.withdrawn += remove.len() as u64;
        }
        Ok(())
    }

    fn settle(&mut self, bookmark: Bookmark, store: &mut Store) -> Result<()> {
        // In a small catalog too, a load that is mostly rejected must not replace a good one.
        if self.is_new && self.progress.rejected.len() as u64 > self.done.sent {
            self.give_up()?;
        }
        self.output.engine.settle(&self.server, self.load())?;
        (self.is_new, self.progress.bookmark) = (false, Some(bookmark));
        let progress = serde_json::to_string(&self.progress)?;
        store
            .write(|store| store.set_setting(Setting::OutputProgress(&self.output.name), &progress))
    }
}
