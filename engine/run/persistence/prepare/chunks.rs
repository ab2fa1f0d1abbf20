//! Reads a delivery's records, from its files or from the catalog, in chunks for the workers.

use std::{ops::ControlFlow, path::PathBuf};

use anyhow::Result;

use super::restore::{Restoration, each_restoration};
use crate::{
    formats::{self, DamagedFile, ListRow, Position, ReadItem, ReadSettings},
    model::{Reason, SourceCode, Warning},
    record::RawRecord,
    site::Mapping,
    store::{Failure, FailureId, FailureKind, Load, PackedSource, Store, StoredRecord, batch_size},
};

const CHUNK_RECORDS: usize = 400;
const CHUNK_BYTES: usize = 4 << 20;
const MAX_FILE_WARNINGS: usize = 10_000;

/// One part of a delivery. Reports call each a file.
#[derive(Clone, Debug)]
pub enum Part {
    Records(PathBuf),
    DeletionList(PathBuf),
    StoredRecords,
    /// Failures of stored records are left out where the stored records are read anyway.
    Failures {
        of_stored: bool,
    },
    /// The versions that these loads replaced.
    Undo(Vec<Load>),
}

impl Part {
    pub fn is_file(&self) -> bool {
        matches!(self, Self::Records(_) | Self::DeletionList(_))
    }
}

/// A record as it is read, before it is parsed.
pub enum Incoming {
    Delivered { raw: RawRecord, position: Position, joined: u32 },
    Broken { raw: RawRecord, position: Position, reason: Reason },
    Listed(ListRow),
    Stored { record: StoredRecord, source: PackedSource },
    Failed(Box<Failure>),
    Restored { record: StoredRecord, restoration: Restoration },
}

#[derive(Default)]
pub struct PartEnd {
    pub damage: Option<DamagedFile>,
    pub warnings: Vec<Warning>,
}

/// Gathers records into chunks, passing over those that an interrupted run has prepared.
pub struct Chunker<'a> {
    to_skip: u64,
    chunk: Vec<Incoming>,
    bytes: usize,
    /// How much of the part's file was read when the current chunk began.
    file_bytes: u64,
    /// Takes a chunk and its `file_bytes`, and returns false once nobody listens.
    send: &'a mut dyn FnMut(Vec<Incoming>, u64) -> bool,
    is_open: bool,
}

impl<'a> Chunker<'a> {
    pub fn new(to_skip: u64, send: &'a mut dyn FnMut(Vec<Incoming>, u64) -> bool) -> Self {
        Self { to_skip, chunk: Vec::new(), bytes: 0, file_bytes: 0, send, is_open: true }
    }

    fn add(&mut self, incoming: Incoming) -> ControlFlow<()> {
        if self.to_skip > 0 {
            self.to_skip -= 1;
            return ControlFlow::Continue(());
        }
        self.bytes += match &incoming {
            Incoming::Delivered { raw, .. } | Incoming::Broken { raw, .. } => {
                let context = raw.envelope.as_ref().and_then(|envelope| envelope.context.as_ref());
                raw.bytes.len() + context.map_or(0, String::len)
            }
            Incoming::Failed(failure) => failure.raw.bytes.len(),
            Incoming::Listed(listed) => {
                formats::cells_bytes(&listed.row.header) + formats::cells_bytes(&listed.row.cells)
            }
            Incoming::Stored { .. } | Incoming::Restored { .. } => 0,
        };
        self.chunk.push(incoming);
        if self.chunk.len() >= batch_size(CHUNK_RECORDS) || self.bytes >= CHUNK_BYTES {
            self.flush();
        }
        if self.is_open { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    }

    fn flush(&mut self) {
        let chunk = std::mem::take(&mut self.chunk);
        self.bytes = 0;
        self.is_open = self.is_open && (chunk.is_empty() || (self.send)(chunk, self.file_bytes));
    }

    /// Reads a part to its end, or gives `None` if the chunks were no longer wanted.
    pub fn read(
        mut self,
        part: &Part,
        source: &SourceCode,
        mapping: &Mapping,
        store: &mut Store,
    ) -> Result<Option<PartEnd>> {
        let mut warnings = Vec::new();
        let damage = match part {
            Part::Records(path) => {
                let mut records = 0;
                formats::read_file_with_progress(
                    path,
                    &mapping.read,
                    &mut |piece, read| match piece {
                        // One too many is all that validation needs to see.
                        _ if mapping.max_records_per_file.is_some_and(|most| records > most) => {
                            ControlFlow::Break(())
                        }
                        ReadItem::Record { raw, position, joined } => {
                            records += 1;
                            if self.chunk.is_empty() {
                                self.file_bytes = read();
                            }
                            self.add(Incoming::Delivered { raw, position, joined })
                        }
                        ReadItem::Broken { raw, position, reason } => {
                            records += 1;
                            self.add(Incoming::Broken { raw, position, reason })
                        }
                        ReadItem::Warning(warning) => {
                            if warnings.len() < MAX_FILE_WARNINGS {
                                warnings.push(warning);
                            }
                            ControlFlow::Continue(())
                        }
                    },
                )
                .err()
            }
            Part::DeletionList(path) => {
                let settings = ReadSettings {
                    columns: mapping.listed_id.columns(),
                    encoding: mapping.read.encoding,
                    ..ReadSettings::default()
                };
                formats::read_id_list(path, &settings, &mut |listed| {
                    let _ = self.add(Incoming::Listed(listed));
                })
                .err()
            }
            Part::Undo(loads) => {
                let add =
                    |record, restoration| self.add(Incoming::Restored { record, restoration });
                each_restoration(loads, source, store, add).map(|()| None)?
            }
            Part::StoredRecords => self.stored_records(source, store).map(|()| None)?,
            Part::Failures { of_stored } => {
                self.failures(source, *of_stored, store).map(|()| None)?
            }
        };
        self.flush();
        Ok(self.is_open.then_some(PartEnd { damage, warnings }))
    }

    fn stored_records(&mut self, source: &SourceCode, store: &mut Store) -> Result<()> {
        // As they are stored, so that each of the catalog's pages is read and written once.
        for keys in store.source_keys(source)?.chunks(CHUNK_RECORDS) {
            if !self.is_open {
                break;
            }
            let mut page = store.page_of_records(keys)?;
            page.retain(|record| record.state.is_present());
            let mut sources =
                store.sources(&Vec::from_iter(page.iter().map(|record| record.key)))?;
            for record in page {
                let Some(source) = sources.remove(&record.key) else {
                    anyhow::bail!(
                        "the catalog has lost the source of {}; run `bibpipe check`",
                        record.id
                    );
                };
                let _ = self.add(Incoming::Stored { record, source });
            }
        }
        Ok(())
    }

    fn failures(&mut self, source: &SourceCode, of_stored: bool, store: &mut Store) -> Result<()> {
        let mut after = FailureId::default();
        while self.is_open {
            let page = store.failures_after(source, after, CHUNK_RECORDS as i64)?;
            let Some(last) = page.last() else { break };
            after = last.id;
            for failure in page {
                if of_stored || failure.detail.kind != FailureKind::Stored {
                    let _ = self.add(Incoming::Failed(Box::new(failure)));
                }
            }
        }
        Ok(())
    }
}
