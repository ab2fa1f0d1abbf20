//! A file on its way into the run's folder, hashed as it comes.

use std::{
    fs::{self, File},
    io::{self, Read, Seek, Write},
    path::{Path, PathBuf},
};

use xxhash_rust::xxh3::Xxh3;

use crate::net::{Fault, Watch, connection_fault};
use crate::{harvest::HarvestError, model::Fingerprint};

const BUFFER: usize = 256 << 10;

pub struct Download<'a> {
    /// `None` when only the hash is wanted.
    part: Option<(File, PathBuf)>,
    hasher: Xxh3,
    length: u64,
    /// Hears the length so far, and may stop the transfer.
    progress: &'a mut dyn FnMut(u64) -> anyhow::Result<()>,
}

impl<'a> Download<'a> {
    pub fn discarding(progress: &'a mut dyn FnMut(u64) -> anyhow::Result<()>) -> Self {
        Self { part: None, hasher: Xxh3::new(), length: 0, progress }
    }

    /// Goes on from whatever an interrupted run left at `path`.
    pub fn at(
        path: PathBuf,
        progress: &'a mut dyn FnMut(u64) -> anyhow::Result<()>,
    ) -> Result<Self, HarvestError> {
        let mut download = Self::discarding(progress);
        let opened =
            File::options().read(true).write(true).create(true).truncate(false).open(&path);
        let mut file = opened.map_err(HarvestError::disk(&path))?;
        download.take(&mut file).map_err(|fault| match fault {
            Fault::Final(error) => error,
            Fault::Passing(cause) | Fault::Busy(_, cause) => anyhow::anyhow!(cause).into(),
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

    pub fn start_over(&mut self) -> Result<(), HarvestError> {
        (self.hasher, self.length) = (Xxh3::new(), 0);
        let Some((file, path)) = &mut self.part else { return Ok(()) };
        file.set_len(0).and_then(|()| file.rewind()).map_err(HarvestError::disk(path))
    }

    /// Adds all that the source gives.
    pub fn take(&mut self, source: &mut dyn Read) -> Result<(), Fault> {
        let mut buffer = vec![0; BUFFER];
        loop {
            let bytes = match source.read(&mut buffer) {
                Ok(0) => return Ok(()),
                Ok(length) => &buffer[..length],
                Err(error) if error.kind() == io::ErrorKind::Interrupted => &[],
                Err(error) => return Err(connection_fault(&error)),
            };
            if let Some((file, path)) = &mut self.part {
                file.write_all(bytes).map_err(HarvestError::disk(path))?;
            }
            self.hasher.update(bytes);
            self.length += bytes.len() as u64;
            self.go_on().map_err(HarvestError::Stopped)?;
        }
    }

    /// Gives the whole file its name, durably.
    pub fn keep(self, target: &Path) -> Result<(), HarvestError> {
        let Some((file, path)) = self.part else { return Ok(()) };
        let kept = file.sync_all().and_then(|()| fs::rename(path, target));
        kept.and_then(|()| sync_folder_of(target)).map_err(HarvestError::disk(target))
    }

    pub fn discard(self) -> Result<(), HarvestError> {
        let Some((_, path)) = self.part else { return Ok(()) };
        fs::remove_file(&path).map_err(HarvestError::disk(&path))
    }
}

impl Watch for Download<'_> {
    fn go_on(&mut self) -> anyhow::Result<()> {
        (self.progress)(self.length)
    }
}

/// Makes a new name survive a power cut. Only Unix lets a folder be synced.
pub fn sync_folder_of(file: &Path) -> io::Result<()> {
    match file.parent() {
        Some(folder) if cfg!(unix) => File::open(folder)?.sync_all(),
        _ => Ok(()),
    }
}
