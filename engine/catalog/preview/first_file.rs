//! Fetches the first file or page that a pipe's source has, whatever was harvested before.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::Result;

use crate::{
    harvest::{HarvestError, Harvested, Kind, Receiver, Request},
    model::{Stop, Warning},
    site::Pipe,
};

pub enum FirstFile {
    Whole {
        path: PathBuf,
        name: String,
    },
    /// The start of one that is over the limit.
    Start(PathBuf),
    /// The harvest's warnings may say why.
    None(Vec<Warning>),
}

struct FirstFileOnly {
    file: Option<Harvested>,
    warnings: Vec<Warning>,
    max_bytes: u64,
}

impl Receiver for FirstFileOnly {
    fn received(&mut self, item: Harvested, _: Option<String>) -> Result<(), HarvestError> {
        if item.kind == Kind::Records {
            self.file = Some(item);
            return Err(Stop::Terminate.into());
        }
        Ok(())
    }

    fn restart(&mut self) -> Result<()> {
        Ok(())
    }

    fn warn(&mut self, warning: Warning) {
        self.warnings.push(warning);
    }

    fn progress(&mut self, bytes_done: u64, _: Option<u64>) -> Result<(), Stop> {
        if bytes_done > self.max_bytes { Err(Stop::Terminate) } else { Ok(()) }
    }
}

/// Stops once it has fetched `max_bytes` into `folder`. Nothing is removed from the source.
pub fn first_file(pipe: &Pipe, folder: &Path, max_bytes: u64) -> Result<FirstFile> {
    let request = Request {
        folder,
        ledger: &[],
        skipped: &[],
        position: None,
        from: None,
        everything: false,
        done: &[],
        checkpoint: None,
    };
    let mut first = FirstFileOnly { file: None, warnings: Vec::new(), max_bytes };
    let outcome =
        pipe.harvest()?.open().and_then(|mut harvester| harvester.harvest(&request, &mut first));
    match (first.file, outcome) {
        (Some(item), _) => Ok(FirstFile::Whole { path: folder.join(item.file), name: item.name }),
        (None, Ok(_)) => Ok(FirstFile::None(first.warnings)),
        (None, Err(HarvestError::Stopped(stop))) => {
            let files = fs::read_dir(folder)?.flatten();
            let largest = files.max_by_key(|file| file.metadata().map_or(0, |it| it.len()));
            Ok(FirstFile::Start(largest.ok_or(stop)?.path()))
        }
        (None, Err(HarvestError::Mistake(mistake))) => Err(mistake.into()),
        (None, Err(error)) => Err(error.into()),
    }
}
