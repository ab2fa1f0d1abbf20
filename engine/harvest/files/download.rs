//! Writes a download into the run's folder, and hashes it on the way.

use std::{
    fs::{self, File},
    io::{self, Read, Seek, Write},
    path::{Path, PathBuf},
    time::Duration,
};

use xxhash_rust::xxh3::Xxh3;

use crate::{
    disk::sync_folder_of,
    model::{Fingerprint, Stop},
    net::{AttemptError, Monitor, NetError, connection_error},
};

const BUFFER: usize = 256 << 10;

pub enum DownloadEvent<'a> {
    /// The length so far.
    Bytes(u64),
    /// The reason for a wait before a retry, and its length.
    Waiting(&'a str, Duration),
}

/// An error stops the transfer.
type OnProgress<'a> = &'a mut dyn FnMut(DownloadEvent<'_>) -> Result<(), Stop>;

pub struct Download<'a> {
    /// `None` when only the hash is wanted.
    part: Option<(File, PathBuf)>,
    hasher: Xxh3,
    length: u64,

    progress: OnProgress<'a>,
}

impl<'a> Download<'a> {
    pub fn discarding(progress: OnProgress<'a>) -> Self {
        Self { part: None, hasher: Xxh3::new(), length: 0, progress }
    }

    /// Resumes from whatever an interrupted run left at `path`.
    pub fn at(path: PathBuf, progress: OnProgress<'a>) -> Result<Self, NetError> {
        let mut download = Self::discarding(progress);
        let opened =
            File::options().read(true).write(true).create(true).truncate(false).open(&path);
        let mut file = opened.map_err(NetError::disk(&path))?;
        download.append(&mut file).map_err(|error| match error {
            AttemptError::Permanent(error) => error,
            AttemptError::Transient(cause) | AttemptError::RetryAfter(_, cause) => {
                NetError::disk(&path)(io::Error::other(cause))
            }
        })?;
        download.part = Some((file, path));
        Ok(download)
    }

    pub fn length(&self) -> u64 {
        self.length
    }

    pub fn hash(&self) -> Fingerprint {
        Fingerprint(self.hasher.digest().cast_signed())
    }

    pub fn restart(&mut self) -> Result<(), NetError> {
        (self.hasher, self.length) = (Xxh3::new(), 0);
        let Some((file, path)) = &mut self.part else { return Ok(()) };
        file.set_len(0).and_then(|()| file.rewind()).map_err(NetError::disk(path))
    }

    /// Reads the source to its end.
    pub fn append(&mut self, source: &mut dyn Read) -> Result<(), AttemptError> {
        let mut buffer = vec![0; BUFFER];
        loop {
            let bytes = match source.read(&mut buffer) {
                Ok(0) => return Ok(()),
                Ok(length) => &buffer[..length],
                Err(error) if error.kind() == io::ErrorKind::Interrupted => &[],
                Err(error) => return Err(connection_error(&error)),
            };
            if let Some((file, path)) = &mut self.part {
                file.write_all(bytes).map_err(NetError::disk(path))?;
            }
            self.hasher.update(bytes);
            self.length += bytes.len() as u64;
            self.check_stop()?;
        }
    }

    /// Syncs the finished file, and renames it to `target`.
    pub fn keep(self, target: &Path) -> Result<(), NetError> {
        let Some((file, path)) = self.part else { return Ok(()) };
        let kept = file.sync_all().and_then(|()| fs::rename(path, target));
        kept.and_then(|()| sync_folder_of(target)).map_err(NetError::disk(target))
    }

    pub fn discard(self) -> Result<(), NetError> {
        let Some((_, path)) = self.part else { return Ok(()) };
        fs::remove_file(&path).map_err(NetError::disk(&path))
    }
}

impl Monitor for Download<'_> {
    fn check_stop(&mut self) -> Result<(), Stop> {
        (self.progress)(DownloadEvent::Bytes(self.length))
    }

    fn waiting(&mut self, reason: &str, length: Duration) {
        // A request to stop is noticed during the wait.
        let _ = (self.progress)(DownloadEvent::Waiting(reason, length));
    }
}
