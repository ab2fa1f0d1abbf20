//! Where the records to look at are, and reads them in batches.

use std::{
    collections::BTreeSet,
    ops::ControlFlow,
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, Result, ensure};

use super::{ReadOptions, Reading, reading::check_is_file};
use crate::{
    catalog::status::chosen_sources,
    formats::{self, Position, ReadItem, ReadSettings},
    harvest::{Harvested, Kind},
    model::{Mistake, Reason, RunId, SourceCode, Warning},
    record::RawRecord,
    run::{self, RunFolder, harvested_name, kept_files},
    site::{Pipe, Site},
    store::Store,
};

const BATCH_RECORDS: usize = 500;
const BATCH_BYTES: usize = 2 << 20;

pub struct InputFile {
    pub path: PathBuf,
    /// What reports call it.
    pub name: Arc<str>,
}

/// Records, and how to read them.
pub struct Input {
    pub origin: Origin,
    pub reading: Reading,
}

pub enum Origin {
    Files(Vec<InputFile>),
    Source(SourceCode),
}

pub enum Item {
    Record(Box<Incoming>),
    Warning(Arc<str>, Warning),
    /// The rest of this file can't be read.
    Damage(Arc<str>, String),
}

pub struct Incoming {
    pub raw: RawRecord,
    pub whereabouts: Whereabouts,
    pub broken: Option<Reason>,
}

pub enum Whereabouts {
    /// The file is named only if there are several.
    File(Option<Arc<str>>, Position),
    Stored(String),
}

impl std::fmt::Display for Whereabouts {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::File(Some(name), position) => write!(f, "{name}, {position}"),
            Self::File(None, position) => position.fmt(f),
            Self::Stored(id) => f.write_str(id),
        }
    }
}

impl InputFile {
    pub fn at(path: &Path) -> Result<Self, Mistake> {
        check_is_file(path)?;
        let name = path.file_name().unwrap_or_default().to_string_lossy().into();
        Ok(Self { path: path.to_owned(), name })
    }
}

impl Input {
    /// Without a pipe, all are read as the first one suggests.
    pub fn files(
        site: &Site,
        files: Vec<InputFile>,
        pipe: Option<Pipe>,
        options: &ReadOptions,
    ) -> Result<Self> {
        let reading = match (pipe, files.first()) {
            (Some(pipe), _) => Reading::of_pipe(pipe)?,
            (None, Some(first)) => Reading::of_file(site, &first.path, &first.name, options)?,
            (None, None) => return Err(Mistake::new("no file was named").into()),
        };
        Ok(Self { origin: Origin::Files(files), reading })
    }

    /// A source's stored records, as they were delivered.
    pub fn source(site: &Site, name: &str, store: &mut Store) -> Result<Self> {
        let source = chosen_sources(&[name.to_owned()], site, store)?.remove(0);
        let reading = Reading::of_pipe(site.pipe_with_rules(&source)?)?;
        Ok(Self { origin: Origin::Source(source), reading })
    }

    /// What a pipe has harvested and not loaded, refused deliveries included.
    pub fn waiting(site: &Site, pipe: Pipe, store: &mut Store) -> Result<Self> {
        let files = of_records(site, run::waiting_files(&pipe, store)?)?;
        let mistake = Mistake::new(format!("the pipe {} has no delivery waiting", pipe.name));
        let fix = "name a file, or harvest one with `--last-stage harvest`";
        ensure!(!files.is_empty(), mistake.fix(fix));
        Self::files(site, files, Some(pipe), &ReadOptions::default())
    }

    /// The files that a run harvested or read, whatever became of them.
    pub fn run(site: &Site, id: RunId, store: &mut Store) -> Result<Self> {
        let pipe = site.pipe(&store.known_run(id)?.pipe)?;
        let mut files = run::waiting_files(&pipe, store)?;
        files.retain(|(by, _)| *by == id);
        if files.is_empty() {
            // A run may have loaded what earlier ones harvested.
            let read = store.run_detail(id)?.files.into_iter().map(|file| file.harvested_by);
            for by in BTreeSet::from_iter(read.chain([id])) {
                files
                    .extend(kept_files::harvested_by(site, by)?.into_iter().map(|file| (by, file)));
            }
        }
        let files = of_records(site, files)?;
        let mistake = Mistake::new(format!("run {id} has no files of records that are still kept"));
        ensure!(!files.is_empty(), mistake);
        Self::files(site, files, Some(pipe), &ReadOptions::default())
    }

    /// Reads on a thread of its own, a little ahead of `take`.
    pub fn each_batch(
        &self,
        site: &Site,
        mut take: impl FnMut(Vec<Item>) -> Result<ControlFlow<()>>,
    ) -> Result<()> {
        let (sender, receiver) = crossbeam_channel::bounded(2);
        let (origin, settings) = (&self.origin, &self.reading.settings);
        std::thread::scope(|scope| {
            let reader = scope.spawn(move || {
                let mut batches = Batches { sender, batch: Vec::new(), bytes: 0 };
                match origin {
                    Origin::Files(files) => _ = batches.read_files(files, settings),
                    Origin::Source(source) => batches.read_source(source, &mut site.store()?)?,
                }
                let _ = batches.sender.send(batches.batch);
                Ok(())
            });
            for batch in receiver {
                if take(batch)?.is_break() {
                    break;
                }
            }
            reader.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    }
}

/// Leaves out lists of deletions.
fn of_records(site: &Site, mut files: Vec<(RunId, Harvested)>) -> Result<Vec<InputFile>> {
    files.retain(|(_, file)| file.kind == Kind::Records);
    let mut inputs = Vec::new();
    for of_run in files.chunk_by(|a, b| a.0 == b.0) {
        let mut folder = RunFolder::of(site, of_run[0].0)?;
        for (_, file) in of_run {
            let name = harvested_name(&file.file);
            let path = folder.fetch(&name)?;
            let path =
                path.with_context(|| format!("{} is no longer kept", folder.describe(&name)))?;
            inputs.push(InputFile { path, name: file.name.as_str().into() });
        }
    }
    Ok(inputs)
}

struct Batches {
    sender: crossbeam_channel::Sender<Vec<Item>>,
    batch: Vec<Item>,
    bytes: usize,
}

impl Batches {
    fn add(&mut self, item: Item) -> ControlFlow<()> {
        if let Item::Record(incoming) = &item {
            let RawRecord { bytes, envelope, .. } = &incoming.raw;
            let context = envelope.as_ref().and_then(|envelope| envelope.context.as_ref());
            self.bytes += bytes.len() + context.map_or(0, String::len);
        }
        self.batch.push(item);
        if self.batch.len() >= BATCH_RECORDS || self.bytes >= BATCH_BYTES {
            self.bytes = 0;
            if self.sender.send(std::mem::take(&mut self.batch)).is_err() {
                return ControlFlow::Break(());
            }
        }
        ControlFlow::Continue(())
    }

    fn read_files(&mut self, files: &[InputFile], settings: &ReadSettings) -> ControlFlow<()> {
        for InputFile { path, name } in files {
            let record = |raw, position, broken| {
                let whereabouts =
                    Whereabouts::File((files.len() > 1).then(|| name.clone()), position);
                Item::Record(Box::new(Incoming { raw, whereabouts, broken }))
            };
            let mut flow = ControlFlow::Continue(());
            let ending = formats::read_file(path, settings, &mut |item| {
                flow = self.add(match item {
                    ReadItem::Record { raw, position, .. } => record(raw, position, None),
                    ReadItem::Broken { raw, position, reason } => {
                        record(raw, position, Some(reason))
                    }
                    ReadItem::Warning(warning) => Item::Warning(name.clone(), warning),
                });
                flow
            });
            flow?;
            if let Err(damage) = ending {
                self.add(Item::Damage(name.clone(), damage.to_string()))?;
            }
        }
        ControlFlow::Continue(())
    }

    fn read_source(&mut self, source: &SourceCode, store: &mut Store) -> Result<()> {
        store.each_page_by_id(source, |store, mut page| {
            page.retain(|record| record.state.is_present());
            let packed = store.sources(&Vec::from_iter(page.iter().map(|record| record.key)))?;
            let unpacker = store.unpacker()?;
            for record in page {
                let Some(packed) = packed.get(&record.key) else { continue };
                let whereabouts = Whereabouts::Stored(record.id.source_id().to_owned());
                let incoming = Incoming { raw: packed.raw(&unpacker)?, whereabouts, broken: None };
                ensure!(
                    self.add(Item::Record(Box::new(incoming))).is_continue(),
                    "reading was stopped"
                );
            }
            Ok(())
        })
    }
}
