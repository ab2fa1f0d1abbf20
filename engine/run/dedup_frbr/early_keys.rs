//! Match keys that are made while a large delivery is stored, on a core that would be idle.
//!
//! They only save time. Any that are missing, or were made of another vector, are made when needed.

use std::{
    fs::File,
    io::{BufReader, Read, Seek, SeekFrom, Write},
    num::NonZero,
    path::Path,
    sync::{Mutex, MutexGuard, PoisonError},
};

use anyhow::Result;
use rayon::prelude::*;

use crate::{
    matching::{Keys, Matching},
    model::{Fingerprint, Level, RecordKey},
    store::StoredVector,
};

/// Each entry starts at a multiple of this, so that its place fits in four bytes.
const UNIT: usize = 8;
/// A vector's fingerprint, and its keys at each level. In the file, its length comes first.
type Entry = (Fingerprint, [Keys; 2]);

pub struct EarlyKeys<'a> {
    pub(super) matching: &'a Matching,
    made: Mutex<Option<KeyFile>>,
}

struct KeyFile {
    file: File,
    /// By record key, the unit at which its entry starts, from 1.
    starts: Vec<Option<NonZero<u32>>>,
}

impl<'a> EarlyKeys<'a> {
    pub fn new(matching: &'a Matching) -> Self {
        Self { matching, made: Mutex::default() }
    }

    fn made(&self) -> MutexGuard<'_, Option<KeyFile>> {
        self.made.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// They go in a temporary file in `folder`.
    pub fn make(&self, vectors: &[(RecordKey, &[u8])], folder: &Path) -> Result<()> {
        let mut made = self.made();
        let KeyFile { file, starts } = match &mut *made {
            Some(made) => made,
            none => none.insert(KeyFile { file: tempfile::tempfile_in(folder)?, starts: vec![] }),
        };
        let end = usize::try_from(file.seek(SeekFrom::End(0))?)?;
        let (mut bytes, mut units) = (Vec::new(), Vec::new());
        for (_, vector) in vectors {
            let entry: Entry = (Fingerprint::of(vector), self.matching.all_keys(vector));
            let entry = postcard::to_extend(&entry, Vec::with_capacity(512))?;
            let start = (end + bytes.len()).next_multiple_of(UNIT);
            bytes.resize(start - end, 0);
            bytes.extend(u32::try_from(entry.len())?.to_le_bytes());
            bytes.extend(entry);
            units.push(NonZero::new(u32::try_from(start / UNIT + 1)?));
        }
        file.write_all(&bytes)?;
        for (&(RecordKey(key), _), unit) in vectors.iter().zip(units) {
            starts.resize(starts.len().max(key as usize + 1), None);
            starts[key as usize] = unit;
        }
        Ok(())
    }

    /// Each vector's keys. `is_loner` tells those that are known to share none that can be used.
    pub(super) fn keys(
        &self,
        level: Level,
        vectors: &[StoredVector],
        is_loner: impl Fn(RecordKey) -> bool + Sync,
    ) -> Vec<Keys> {
        let entries = self.made().as_ref().and_then(|made| made.read(vectors, &is_loner).ok());
        let keys = |(at, StoredVector { key, vector, .. }): (usize, &StoredVector)| {
            if is_loner(*key) {
                return self.matching.no_keys(level, vector);
            }
            let entry =
                entries.as_ref().and_then(|all| postcard::from_bytes::<Entry>(&all[at]).ok());
            let early = entry.filter(|(made_of, _)| *made_of == Fingerprint::of(vector));
            let early = early.and_then(|(_, keys)| keys.into_iter().nth(level as usize));
            early.unwrap_or_else(|| self.matching.keys(level, vector))
        };
        vectors.par_iter().enumerate().map(keys).collect()
    }
}

impl KeyFile {
    /// Each record's entry, which is empty if it has none or is skipped.
    fn read(
        &self,
        vectors: &[StoredVector],
        skips: impl Fn(RecordKey) -> bool,
    ) -> Result<Vec<Vec<u8>>> {
        let (mut file, mut at) = (BufReader::new(&self.file), 0);
        file.rewind()?;
        let entry = |vector: &StoredVector| {
            let Some(Some(unit)) =
                self.starts.get(vector.key.0 as usize).filter(|_| !skips(vector.key))
            else {
                return Ok(Vec::new());
            };
            let (start, mut length) = (i64::from(unit.get() - 1) * UNIT as i64, [0; 4]);
            file.seek_relative(start - at)?;
            file.read_exact(&mut length)?;
            let mut entry = vec![0; u32::from_le_bytes(length) as usize];
            file.read_exact(&mut entry)?;
            at = start + (length.len() + entry.len()) as i64;
            Ok(entry)
        };
        vectors.iter().map(entry).collect()
    }
}
