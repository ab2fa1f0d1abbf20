//! The built-in search of the merged catalog: an index under `var/` that follows the change feed.
//!
//! A search goes from `syntax` to a `reading`, which `fallback` chooses and `query` compiles, and
//! then through `matches` to `results`. `document` is the other side; both normalize text with
//! `words` and `keys`.
//!
//! It only reads the catalog. Its bookmark is committed with its documents, so they can't disagree.

mod document;
mod facet;
mod fallback;
mod keys;
mod matches;
mod order;
mod query;
mod reading;
mod results;
mod spelling;
mod stems;
mod syntax;
mod variants;
mod words;

use std::{
    fs,
    path::Path,
    sync::{Mutex, PoisonError, atomic::AtomicBool},
};

use anyhow::{Context, Result};
pub use document::TitleHit;
pub use facet::{Facet, language_name};
pub use fallback::Fallback;
pub use order::Sort;
use rayon::prelude::*;
pub use results::{FacetCounts, SearchResults, WorkHit};
use tantivy::{
    Index, IndexReader, IndexWriter, ReloadPolicy,
    directory::MmapDirectory,
    indexer::{IndexWriterOptions, LogMergePolicy},
    query::{AllQuery, TermSetQuery},
    schema::Schema,
};
pub(super) use variants::character_variants;

use self::{document::Fields, query::Compiler};
use super::change_feed::{Bookmark, Changes, Destination, FeedReader, Stopped, fail_if_stopping};
use crate::{
    model::{Fingerprint, SourceCode},
    site::Site,
    store::{LockMode, LockName, Store},
};

/// Raise this when the document made from a title changes, so that sites index again.
const DOCUMENT_VERSION: &str = "4";
/// How many values of each facet are listed, unless more are asked for.
pub const FACET_VALUES: usize = 12;
/// A writer with more is slower, as its tables no longer fit the processor's cache.
const WRITER_MEMORY_BYTES: usize = 32 << 20;
/// So that one merge makes a part that is not merged again.
const PARTS_MERGED_AT_ONCE: usize = 16;
const MAX_WRITERS: usize = 4;
/// Larger parts of the index are not merged further, which bounds a merge's memory.
const MOST_TITLES_TO_MERGE: usize = 100_000;

#[derive(Clone, Debug, Default)]
pub struct SearchQuery {
    /// As typed. With none, everything is listed, newest first.
    pub words: String,
    /// A title must have every one of these values.
    pub facets: Vec<(Facet, String)>,
    /// If set, a title must have a record from one of these.
    pub sources: Option<Vec<SourceCode>>,
    /// Turns off the fallbacks for a search that finds nothing.
    pub is_exact: bool,
    pub sort: Sort,
    /// How many values of each facet to list. With 0, facets are not counted.
    pub facet_limit: usize,
    /// `offset` and `limit` count works.
    pub offset: usize,
    pub limit: usize,
}

impl SearchQuery {
    /// How many works there are up to the end of the page.
    fn end(&self) -> usize {
        self.offset.saturating_add(self.limit)
    }
}

pub struct SearchIndex {
    index: Index,
    reader: IndexReader,
    fields: Fields,
    /// The feed position that `reader` reflects.
    shown: Mutex<Option<Bookmark>>,
}

impl SearchIndex {
    /// Opens the site's index as it stands. One that is damaged, or another version's, starts empty.
    pub fn open(site: &Site) -> Result<Self> {
        let folder = site.root.join("var/search");
        let (schema, fields) = Fields::new();
        let opened = open_in(&folder, &schema).or_else(|error| {
            fs::remove_dir_all(&folder).map_err(|_| error)?;
            open_in(&folder, &schema)
        });
        let (index, reader) =
            opened.with_context(|| format!("{} can't be opened", folder.display()))?;
        let search = Self { index, reader, fields, shown: Mutex::default() };
        search.reload()?;
        Ok(search)
    }

    /// Indexes what has changed, waiting if another process is doing so. It ends early on `stop`.
    pub fn catch_up(&self, site: &Site, store: &mut Store, stop: &AtomicBool) -> Result<()> {
        self.update(false, site, store, stop)
    }

    /// Indexes every title again. Until that is done, searches see the index as it was.
    pub fn rebuild(&self, site: &Site, store: &mut Store, stop: &AtomicBool) -> Result<()> {
        self.update(true, site, store, stop)
    }

    /// Whether the catalog has changes that searches don't show yet.
    pub fn is_behind(&self, store: &mut Store) -> Result<bool> {
        let shown = *self.shown.lock().unwrap_or_else(PoisonError::into_inner);
        match shown {
            Some(bookmark) => bookmark.is_behind(store),
            None => Ok(store.feed_end()?.0 > 0),
        }
    }

    /// Words that can't be searched, such as too many, give a `Mistake`.
    pub fn search(&self, query: &SearchQuery) -> Result<SearchResults> {
        let clauses = syntax::parse(&query.words)?;
        let index = Compiler { fields: &self.fields, searcher: &self.reader.searcher() };
        fallback::interpret(&clauses, query, index)
            .and_then(|interpreted| results::find(&interpreted, query, index))
            .context("the search index can't be read; run `bibpipe search --rebuild`")
    }

    fn update(
        &self,
        is_rebuild: bool,
        site: &Site,
        store: &mut Store,
        stop: &AtomicBool,
    ) -> Result<()> {
        let matching = site.matching_without_overrides()?;
        let feed =
            FeedReader { matching: &matching, settings: Fingerprint::of(DOCUMENT_VERSION), stop };
        let lock = LockName::SearchIndex;
        let followed =
            store.locked(&lock, LockMode::Exclusive, &|| fail_if_stopping(stop), |store| {
                let mut indexing = Indexing { search: self, writer: None, is_empty: false };
                feed.catch_up(self.bookmark()?.filter(|_| !is_rebuild), &mut indexing, store)?;
                self.reload()?;
                Ok(indexing.writer.map_or(Ok(()), IndexWriter::wait_merging_threads)?)
            });
        followed.or_else(|error| if error.is::<Stopped>() { Ok(()) } else { Err(error) })
    }

    fn bookmark(&self) -> Result<Option<Bookmark>> {
        Ok(self.index.load_metas()?.payload.and_then(|json| serde_json::from_str(&json).ok()))
    }

    fn reload(&self) -> Result<()> {
        let bookmark = self.bookmark()?;
        self.reader.reload()?;
        *self.shown.lock().unwrap_or_else(PoisonError::into_inner) = bookmark;
        Ok(())
    }
}

fn open_in(folder: &Path, schema: &Schema) -> Result<(Index, IndexReader)> {
    fs::create_dir_all(folder)?;
    let index = Index::open_or_create(MmapDirectory::open(folder)?, schema.clone())?;
    let reader = index.reader_builder().reload_policy(ReloadPolicy::Manual).try_into()?;
    Ok((index, reader))
}

struct Indexing<'a> {
    search: &'a SearchIndex,
    /// Made when there is something to write, as it starts threads.
    writer: Option<IndexWriter>,
    /// It was emptied since the last commit, so there is nothing to replace.
    is_empty: bool,
}

impl Indexing<'_> {
    fn writer(&mut self) -> Result<&mut IndexWriter> {
        let writer = match self.writer.take() {
            Some(writer) => writer,
            None => {
                let options = IndexWriterOptions::builder()
                    .memory_budget_per_thread(WRITER_MEMORY_BYTES)
                    .num_worker_threads(if self.is_empty {
                        rayon::current_num_threads().min(MAX_WRITERS)
                    } else {
                        1
                    })
                    .num_merge_threads(1);
                let writer = self.search.index.writer_with_options(options.build())?;
                let mut policy = LogMergePolicy::default();
                policy.set_max_docs_before_merge(MOST_TITLES_TO_MERGE);
                policy.set_min_num_segments(PARTS_MERGED_AT_ONCE);
                writer.set_merge_policy(Box::new(policy));
                writer
            }
        };
        Ok(self.writer.insert(writer))
    }
}

impl Destination for Indexing<'_> {
    fn begin_full_load(&mut self, _: &mut Store) -> Result<()> {
        self.is_empty = true;
        self.writer()?.delete_query(Box::new(AllQuery))?;
        Ok(())
    }

    fn apply(&mut self, Changes { put, remove }: Changes, _: &mut Store) -> Result<()> {
        let fields = &self.search.fields;
        let documents = put.par_iter().map(|title| fields.document(title));
        let documents = documents.collect::<Result<Vec<_>>>()?;
        let ids = remove.iter().chain(put.iter().map(|title| &title.id));
        if !self.is_empty {
            let replaced = TermSetQuery::new(ids.map(|id| fields.id_term(id)));
            self.writer()?.delete_query(Box::new(replaced))?;
        }
        let writer = self.writer()?;
        for document in documents {
            writer.add_document(document)?;
        }
        Ok(())
    }

    fn commit(&mut self, bookmark: Bookmark, _: &mut Store) -> Result<()> {
        let mut prepared = self.writer()?.prepare_commit()?;
        prepared.set_payload(&serde_json::to_string(&bookmark)?);
        prepared.commit()?;
        self.is_empty = false;
        Ok(())
    }
}
