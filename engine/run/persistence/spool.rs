//! The file in which a prepared delivery waits to be validated and applied.
//!
//! It only grows, by frames that each carry their lengths and checksums, so it is its own
//! checkpoint: after a crash, whatever is whole is kept.

use std::{
    fs::File,
    io::{BufReader, Read, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
    thread,
};

use anyhow::{Context, Result, ensure};
use crossbeam_channel::bounded;
use serde::{Deserialize, Serialize};

use super::entry::{Action, Entry, Payload};
use crate::model::{Fingerprint, Warning};

/// Raise it when a frame's contents or their order change, so that an older spool is prepared again.
const LAYOUT: &str = "spool 7";
/// A frame starts with the length and the checksum of its head, and then of its payloads.
const PREFIX: usize = 32;
const FRAMES_READ_AHEAD: usize = 8;

#[derive(Debug, Serialize, Deserialize)]
pub enum Frame {
    /// Stands for everything that the entries depend on.
    Start(Fingerprint),
    Chunk {
        file: usize,
        entries: Vec<Entry>,
    },
    FileEnd {
        file: usize,
        damage: Option<String>,
        is_unsupported: bool,
        warnings: Vec<Warning>,
    },
}

pub struct Spool {
    path: PathBuf,
}

impl Spool {
    pub fn in_folder(folder: &Path) -> Self {
        Self { path: folder.join("spool") }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn read(&self) -> Result<SpoolReader> {
        let file = File::open(&self.path)
            .with_context(|| format!("{} can't be read", self.path.display()))?;
        Ok(SpoolReader {
            length: file.metadata()?.len(),
            file: BufReader::new(file),
            end: 0,
            payloads: (0, 0),
            buffer: Vec::new(),
        })
    }

    /// Calls `visit` with each frame in turn, while the next ones are read.
    pub fn each_frame(&self, mut visit: impl FnMut(Frame) -> Result<()>) -> Result<()> {
        let mut reader = self.read()?;
        thread::scope(|scope| {
            let (frames, frames_out) = bounded(FRAMES_READ_AHEAD);
            scope.spawn(move || {
                while let Some(frame) = reader.frame().transpose() {
                    let is_last = frame.is_err();
                    if frames.send(frame).is_err() || is_last {
                        break;
                    }
                }
            });
            frames_out.into_iter().try_for_each(|frame| visit(frame?))
        })
    }

    /// Calls `visit` with each whole frame of a spool that starts with `basis`, and gives the
    /// offset after the last one for which it returned true.
    pub fn recover(&self, basis: Fingerprint, mut visit: impl FnMut(Frame) -> bool) -> u64 {
        let Ok(mut reader) = self.read() else { return 0 };
        if !matches!(reader.frame(), Ok(Some(Frame::Start(found))) if found == basis.and(LAYOUT)) {
            return 0;
        }
        let mut kept = reader.end;
        while let Ok(Some(frame)) = reader.frame() {
            if reader.payload_bytes().is_err() {
                break;
            }
            if visit(frame) {
                kept = reader.end;
            }
        }
        kept
    }

    /// Opens the spool to write after `offset`, which `recover` gave.
    pub fn append(&self, basis: Fingerprint, offset: u64) -> Result<SpoolWriter> {
        let mut file = File::options()
            .create(true)
            .write(true)
            .truncate(false)
            .open(&self.path)
            .with_context(|| format!("{} can't be written", self.path.display()))?;
        file.set_len(offset)?;
        file.seek(SeekFrom::End(0))?;
        let mut writer = SpoolWriter { file, buffer: Vec::new() };
        if offset == 0 {
            writer.write(&Frame::Start(basis.and(LAYOUT)), &[])?;
        }
        Ok(writer)
    }

    pub fn remove(&self) {
        // Left behind, it goes with its folder when the run's files expire.
        let _ = std::fs::remove_file(&self.path);
    }
}

pub struct SpoolWriter {
    file: File,
    buffer: Vec<u8>,
}

impl SpoolWriter {
    pub fn write(&mut self, frame: &Frame, payloads: &[Payload]) -> Result<()> {
        if let Frame::Chunk { entries, .. } = frame {
            let is_undecided = |entry: &Entry| matches!(entry.action, Action::Undecided);
            ensure!(
                !entries.iter().any(is_undecided),
                "a record was left unprepared; this is a bug"
            );
        }
        let bytes = &mut self.buffer;
        bytes.clear();
        bytes.resize(PREFIX, 0);
        postcard::to_io(frame, &mut *bytes)?;
        let head_end = bytes.len();
        postcard::to_io(payloads, &mut *bytes)?;
        let prefix = [&bytes[PREFIX..head_end], &bytes[head_end..]]
            .map(|part| [(part.len() as u64).to_le_bytes(), Fingerprint::of(part).0.to_le_bytes()]);
        bytes[..PREFIX].copy_from_slice(prefix.as_flattened().as_flattened());
        self.file.write_all(bytes).context("the prepared records can't be written")
    }
}

pub struct SpoolReader {
    file: BufReader<File>,
    length: u64,
    /// Where the current frame ends.
    end: u64,
    /// The length and checksum of the current frame's payloads.
    payloads: (u64, u64),
    buffer: Vec<u8>,
}

impl SpoolReader {
    pub fn frame(&mut self) -> Result<Option<Frame>> {
        if self.end == self.length {
            return Ok(None);
        }
        self.file.seek(SeekFrom::Start(self.end))?;
        let mut prefix = [[0; 8]; 4];
        self.file.read_exact(prefix.as_flattened_mut())?;
        let [head_length, head_sum, loads_length, loads_sum] = prefix.map(u64::from_le_bytes);
        let end =
            (self.end + PREFIX as u64).saturating_add(head_length).saturating_add(loads_length);
        ensure!(
            end <= self.length,
            "the run's temporary file of records is incomplete; run the pipe again"
        );
        (self.end, self.payloads) = (end, (loads_length, loads_sum));
        Ok(Some(postcard::from_bytes(self.checked(head_length, head_sum)?)?))
    }

    /// Where the frame just read ends.
    pub fn offset(&self) -> u64 {
        self.end
    }

    /// The payloads of the frame just read, one for each of its entries.
    pub fn payloads(&mut self) -> Result<Vec<Payload>> {
        Ok(postcard::from_bytes(self.payload_bytes()?)?)
    }

    fn payload_bytes(&mut self) -> Result<&[u8]> {
        self.checked(self.payloads.0, self.payloads.1)
    }

    fn checked(&mut self, length: u64, sum: u64) -> Result<&[u8]> {
        let length = usize::try_from(length)?;
        self.buffer.resize(self.buffer.len().max(length), 0);
        let bytes = &mut self.buffer[..length];
        self.file.read_exact(bytes)?;
        ensure!(
            Fingerprint::of(&bytes).0.cast_unsigned() == sum,
            "the run's temporary file of records is damaged; run the pipe again"
        );
        Ok(bytes)
    }
}
