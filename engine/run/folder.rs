//! A run's folder. With `run_files` it is in the bucket, and the local one only has copies.
//!
//! Another machine may have replaced a file since it was copied, as when a harvest began again. So
//! a copy is used only while the bucket still has the version that it was made from.

use std::{
    collections::{HashMap, hash_map::Entry},
    fs::{self, File},
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result};
use jiff::Timestamp;

use super::{RunMonitor, delivery::FILES_FOLDER};
use crate::{
    disk,
    harvest::{Bucket, BucketFile, BucketListing, Harvested},
    model::{Fingerprint, RunId, Stop},
    net::{Monitor, NetError},
    site::Site,
};

/// In the bucket, it has a folder for each run.
const RUNS: &str = "runs";
/// In a local folder, it says of each copy which version it is.
const VERSIONS: &str = ".versions";

/// Files are named by their paths in it, as in `files/00001-a.mrc`.
pub struct RunFolder<'a> {
    run: RunId,
    path: PathBuf,
    bucket: Option<&'a Bucket>,
    watcher: Watcher<'a>,
    /// Each of the bucket's folders is listed once, so don't keep this value for long.
    listings: HashMap<String, BucketListing>,
}

#[derive(Clone, Copy, Default)]
struct Watcher<'a>(Option<&'a RunMonitor>);

impl Monitor for Watcher<'_> {
    fn check_stop(&mut self) -> Result<(), Stop> {
        self.0.map_or(Ok(()), RunMonitor::check)
    }

    fn waiting(&mut self, reason: &str, length: Duration) {
        self.0.iter().for_each(|monitor| monitor.wait_listener().tell(reason, length));
    }
}

fn failed(error: NetError) -> anyhow::Error {
    match error {
        NetError::Stopped(stop) => stop.into(),
        error => anyhow::Error::new(error).context("`run_files` can't be used"),
    }
}

/// The name of a harvested file in its run's folder.
pub fn harvested_name(kept_as: &str) -> String {
    format!("{FILES_FOLDER}/{kept_as}")
}

fn numbers<T: AsRef<str>>(names: impl Iterator<Item = T>) -> Vec<RunId> {
    let numbers = names.filter_map(|name| name.as_ref().parse::<u32>().ok());
    let mut numbers = Vec::from_iter(numbers.map(|number| RunId(number.into())));
    numbers.sort_unstable();
    numbers
}

/// The runs that have a folder on this machine, in order.
pub(super) fn local_numbers(site: &Site) -> Vec<RunId> {
    let folders = fs::read_dir(site.runs_folder()).into_iter().flatten().flatten();
    numbers(folders.filter_map(|folder| folder.file_name().into_string().ok()))
}

/// The runs that have a folder in the bucket, in order.
pub(super) fn bucket_numbers(site: &Site) -> Result<Vec<RunId>> {
    let Some(bucket) = site.bucket()? else { return Ok(Vec::new()) };
    Ok(numbers(bucket.list(RUNS, &mut Watcher::default()).map_err(failed)?.folders.iter()))
}

/// Whether a local folder has copies of what is in the bucket.
pub(super) fn has_copies(folder: &Path) -> bool {
    folder.join(VERSIONS).exists()
}

impl<'a> RunFolder<'a> {
    pub fn of(site: &'a Site, run: RunId) -> Result<Self> {
        let (path, bucket) = (site.run_folder(run), site.bucket()?);
        Ok(Self { run, path, bucket, watcher: Watcher::default(), listings: HashMap::new() })
    }

    /// Its transfers then end when the run is asked to stop.
    pub(super) fn watched_by(self, monitor: &'a RunMonitor) -> Self {
        Self { watcher: Watcher(Some(monitor)), ..self }
    }

    /// The folder on this machine.
    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn is_in_bucket(&self) -> bool {
        self.bucket.is_some()
    }

    /// Where a file is kept, or with no name the folder, for messages.
    pub fn describe(&self, name: &str) -> String {
        let key = self.key(name);
        self.bucket.map_or_else(|| format!("var/{key}"), |bucket| bucket.describe(&key))
    }

    fn key(&self, name: &str) -> String {
        format!("{RUNS}/{}/{name}", self.run).trim_end_matches('/').to_owned()
    }

    fn listing(&mut self, bucket: &Bucket, folder: &str) -> Result<&BucketListing> {
        let key = self.key(folder);
        Ok(match self.listings.entry(folder.to_owned()) {
            Entry::Occupied(listed) => listed.into_mut(),
            Entry::Vacant(new) => new.insert(bucket.list(&key, &mut self.watcher).map_err(failed)?),
        })
    }

    fn listed(&mut self, bucket: &Bucket, name: &str) -> Result<Option<BucketFile>> {
        let (folder, file) = name.rsplit_once('/').unwrap_or(("", name));
        Ok(self.listing(bucket, folder)?.files.get(file).cloned())
    }

    /// False once its files have expired.
    pub fn exists(&mut self) -> Result<bool> {
        let Some(bucket) = self.bucket else { return Ok(self.path.exists()) };
        Ok(!self.listing(bucket, "")?.files.is_empty() || self.has_harvested_files()?)
    }

    pub fn has_harvested_files(&mut self) -> Result<bool> {
        let Some(bucket) = self.bucket else { return Ok(self.path.join(FILES_FOLDER).is_dir()) };
        Ok(!self.listing(bucket, FILES_FOLDER)?.files.is_empty())
    }

    pub fn has(&mut self, name: &str) -> Result<bool> {
        let Some(bucket) = self.bucket else { return Ok(self.path.join(name).exists()) };
        Ok(self.listed(bucket, name)?.is_some())
    }

    /// The first of these files that is no longer kept.
    pub(super) fn first_lost<'f>(
        &mut self,
        files: &'f [Harvested],
    ) -> Result<Option<&'f Harvested>> {
        for file in files {
            let name = harvested_name(&file.file);
            let is_kept = match self.bucket {
                Some(bucket) => self.listed(bucket, &name)?.is_some_and(|it| it.size == file.size),
                None => self.has(&name)?,
            };
            if !is_kept {
                return Ok(Some(file));
            }
        }
        Ok(None)
    }

    /// Where a file can be read on this machine, if it is still kept.
    pub fn fetch(&mut self, name: &str) -> Result<Option<PathBuf>> {
        let path = self.path.join(name);
        let Some(bucket) = self.bucket else { return Ok(path.exists().then_some(path)) };
        let Some(file) = self.listed(bucket, name)? else { return Ok(None) };
        let noted = fs::read_to_string(self.version_file(name)).ok();
        let is_current =
            path.metadata().is_ok_and(|copy| noted == Some(version(&file.etag, &copy)));
        if !is_current || file.etag.is_empty() {
            tracing::debug!(file = name, bytes = file.size, "fetching from the bucket");
            bucket
                .download(&self.key(name), file.size, &path, &mut self.watcher)
                .map_err(failed)?;
            self.note_version(name, &file.etag, &path.metadata()?);
        }
        Ok(Some(path))
    }

    /// Makes sure that what the local folder has under these names is what the bucket has.
    pub(super) fn fetch_all(&mut self, files: &[Harvested]) -> Result<()> {
        for file in files {
            let name = harvested_name(&file.file);
            if self.is_in_bucket() && self.fetch(&name)?.is_none() {
                anyhow::bail!("{} is no longer kept", self.describe(&name));
            }
        }
        Ok(())
    }

    fn version_file(&self, name: &str) -> PathBuf {
        self.path.join(VERSIONS).join(format!("{:016x}", Fingerprint::of(name).0))
    }

    /// If this fails, the file is only fetched again.
    fn note_version(&self, name: &str, etag: &str, copy: &fs::Metadata) {
        let _ = fs::create_dir_all(self.path.join(VERSIONS))
            .and_then(|()| fs::write(self.version_file(name), version(etag, copy)));
    }

    /// Puts a file of the local folder in the bucket. Call it before the catalog names the file.
    pub(super) fn keep(&mut self, name: &str) -> Result<()> {
        if self.is_in_bucket() {
            let file = self.open(name)?;
            let etag = self.upload(name, &file)?;
            self.note_version(name, &etag, &file.metadata()?);
        }
        Ok(())
    }

    fn open(&self, name: &str) -> Result<File> {
        let path = self.path.join(name);
        File::open(&path).with_context(|| format!("{} can't be read", path.display()))
    }

    /// Puts any file in the bucket, and leaves no copy. Gives its ETag.
    pub(super) fn upload(&mut self, name: &str, file: &File) -> Result<String> {
        let bucket = self.bucket.context("the site has no `run_files`")?;
        self.listings.clear();
        bucket.upload(&self.key(name), file, &mut self.watcher).map_err(failed)
    }

    /// A small file, which is never copied.
    pub(super) fn read(&mut self, name: &str) -> Result<Option<Vec<u8>>> {
        let Some(bucket) = self.bucket else { return Ok(fs::read(self.path.join(name)).ok()) };
        bucket.read(&self.key(name), &mut self.watcher).map_err(failed)
    }

    /// A small file, which is safe from a power cut when this returns.
    pub(super) fn write(&mut self, name: &str, content: &[u8]) -> Result<()> {
        self.listings.clear();
        let Some(bucket) = self.bucket else {
            let path = self.path.join(name);
            fs::write(&path, content)
                .with_context(|| format!("{} can't be written", path.display()))?;
            return sync_up_to(&path, &self.path);
        };
        bucket.write(&self.key(name), content, &mut self.watcher).map(drop).map_err(failed)
    }

    pub(super) fn remove(&mut self, name: &str) -> Result<()> {
        self.listings.clear();
        let _ = fs::remove_file(self.path.join(name));
        let Some(bucket) = self.bucket else { return Ok(()) };
        bucket.remove(&self.key(name), &mut self.watcher).map_err(failed)
    }

    /// Each file in the bucket, by name.
    pub(super) fn all_listed(&mut self) -> Result<Vec<(String, BucketFile)>> {
        let Some(bucket) = self.bucket else { return Ok(Vec::new()) };
        let (mut all, mut folders) = (Vec::new(), vec![String::new()]);
        while let Some(folder) = folders.pop() {
            let path =
                |name: &String| format!("{folder}/{name}").trim_start_matches('/').to_owned();
            let listing = self.listing(bucket, &folder)?;
            folders.extend(listing.folders.iter().map(path));
            all.extend(listing.files.iter().map(|(name, file)| (path(name), file.clone())));
        }
        Ok(all)
    }

    /// When the bucket last got a file for it.
    pub(super) fn last_upload(&mut self) -> Result<Option<Timestamp>> {
        Ok(self.all_listed()?.into_iter().filter_map(|(_, file)| file.modified).max())
    }

    pub(super) fn remove_all(mut self) -> Result<()> {
        self.all_listed()?.iter().try_for_each(|(name, _)| self.remove(name))?;
        let _ = fs::remove_dir_all(&self.path);
        Ok(())
    }
}

/// Covers the copy's own size and time too, as a harvest may have written over it.
fn version(etag: &str, copy: &fs::Metadata) -> String {
    format!("{etag} {}", disk::stamp(copy).0)
}

/// Syncs a file or folder, and then each folder above it, up to and including `top`.
pub(super) fn sync_up_to(path: &Path, top: &Path) -> Result<()> {
    let mut paths = path.ancestors().take_while(|path| path.starts_with(top));
    paths
        .try_for_each(|path| File::open(path)?.sync_all())
        .with_context(|| format!("{} can't be written", path.display()))
}
