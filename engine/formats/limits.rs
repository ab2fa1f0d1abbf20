//! The limits on input, set far above anything real. `docs/formats.md` states them.

use std::{
    cell::Cell,
    io::{self, Read, Seek, SeekFrom},
};

pub const RECORD_BYTES: usize = 32 << 20;
/// Levels of XML elements or JSON values.
pub const DEPTH: usize = 100;
/// Layers of compression and archives. A tar.gz has two.
pub const LAYERS: usize = 6;
/// How many times its own size a file may unpack to, once it is past `FREE_BYTES`.
const RATIO: u64 = 400;
const FREE_BYTES: u64 = 128 << 20;

pub fn record_too_long(offset: u64) -> String {
    format!("the record at byte {offset} has no end within the limit of {} MB", RECORD_BYTES >> 20)
}

pub fn too_deep() -> String {
    format!("nested deeper than the limit of {DEPTH} levels")
}

/// Compares what a file has unpacked to with how much of it has been read.
pub struct UnpackLimit {
    size: u64,
    packed: Cell<u64>,
    unpacked: Cell<u64>,
}

impl UnpackLimit {
    pub fn new(size: u64) -> Self {
        Self { size, packed: Cell::new(0), unpacked: Cell::new(0) }
    }

    pub fn packed<R>(&self, reader: R) -> Packed<'_, R> {
        Packed(reader, self)
    }

    pub fn unpacked<R>(&self, reader: R) -> Unpacked<'_, R> {
        Unpacked(reader, self)
    }

    pub fn add_unpacked(&self, bytes: usize) -> io::Result<()> {
        self.unpacked.set(self.unpacked.get() + bytes as u64);
        // The members of a zip can overlap, so more may be read than the file holds.
        let packed = self.packed.get().min(self.size);
        if self.unpacked.get() > FREE_BYTES.max(packed.saturating_mul(RATIO)) {
            let cause = format!("unpacks to more than the limit of {RATIO} times its size");
            return Err(io::Error::new(io::ErrorKind::FileTooLarge, cause));
        }
        Ok(())
    }
}

pub struct Packed<'a, R>(R, &'a UnpackLimit);

impl<R: Read> Read for Packed<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.0.read(buffer)?;
        self.1.packed.set(self.1.packed.get() + count as u64);
        Ok(count)
    }
}

impl<R: Seek> Seek for Packed<'_, R> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.0.seek(to)
    }
}

pub struct Unpacked<'a, R>(R, &'a UnpackLimit);

impl<R: Read> Read for Unpacked<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.0.read(buffer)?;
        self.1.add_unpacked(count)?;
        Ok(count)
    }
}
