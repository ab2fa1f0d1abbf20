//! The limits on input, set far above anything real. `docs/formats.md` states them.

use std::{
    cell::Cell,
    io::{self, Read, Seek, SeekFrom},
};

use crate::{
    model::Reason,
    record::{Content, Element, SourceRecord},
};

pub const RECORD_BYTES: usize = 32 << 20;
/// What a record may become in memory, where each element or value takes some 100 bytes.
pub const PARSED_BYTES: usize = 150 << 20;
/// Fields and subfields of a MARC or PICA record.
const MARC_PARTS: usize = 1_000_000;
/// Cells of a row. This is Excel's own limit.
pub const COLUMNS: usize = 16_384;
/// Warnings of one kind that are kept for one record.
pub const WARNINGS: usize = 100;
/// The path of an archive's member, which each of its records carries.
pub const MEMBER_NAME_BYTES: usize = 4_096;
/// Levels of XML elements or JSON values.
pub const DEPTH: usize = 100;
/// Components of one finding aid.
pub const COMPONENTS: usize = 200_000;
/// Layers of compression and archives. A tar.gz has two.
pub const LAYERS: usize = 6;
/// The memory that unpacking xz or zstd may take. Their strongest presets need no more.
pub const DICTIONARY_BYTES: usize = 128 << 20;
/// How many times its own size a file may unpack to, once it is past `FREE_BYTES`.
const RATIO: u64 = 400;
const FREE_BYTES: u64 = 128 << 20;

pub fn record_too_long(offset: u64) -> String {
    format!("the record at byte {offset} has no end within the limit of {} MB", RECORD_BYTES >> 20)
}

pub fn too_deep() -> String {
    format!("nested deeper than the limit of {DEPTH} levels")
}

/// Each component repeats parts of its ancestors, so a small finding aid could become huge.
pub fn check_repeated_bytes(repeated: usize, size: usize) -> Result<(), Reason> {
    if repeated as u64 <= FREE_BYTES.max(size as u64 * RATIO) {
        return Ok(());
    }
    Err(format!("what its components inherit is over the limit of {RATIO} times its size").into())
}

/// For the forms of MARC and PICA in which a field or subfield can be as short as its mark.
pub fn check_marc_parts(bytes: &[u8], marks: &[u8]) -> Result<(), Reason> {
    let count = || bytes.iter().filter(|byte| marks.contains(byte)).count();
    if bytes.len() > MARC_PARTS && count() > MARC_PARTS {
        return Err("the record has more than the limit of a million fields and subfields".into());
    }
    Ok(())
}

/// What a string of this length takes from the allocator.
pub fn string_bytes(length: usize) -> usize {
    length.next_multiple_of(16)
}

/// What an element takes in memory, without its content.
pub fn element_bytes(element: &Element) -> usize {
    let attributes = element.attributes.iter().map(|(name, value)| attribute_bytes(name, value));
    size_of::<Content>()
        + string_bytes(element.name.len())
        + string_bytes(element.namespace.len())
        + attributes.sum::<usize>()
}

pub fn attribute_bytes(name: &str, value: &str) -> usize {
    size_of::<(String, String)>() + string_bytes(name.len()) + string_bytes(value.len())
}

pub fn text_bytes(text: &str) -> usize {
    size_of::<Content>() + string_bytes(text.len())
}

pub fn cells_bytes(cells: &[String]) -> usize {
    cells.iter().map(|cell| size_of::<String>() + string_bytes(cell.len())).sum()
}

/// About how much memory a parsed record takes.
pub fn parsed_bytes(record: &SourceRecord) -> usize {
    fn tree_bytes(element: &Element) -> usize {
        let content = element.content.iter().map(|content| match content {
            Content::Text(text) => text_bytes(text),
            Content::Element(child) => tree_bytes(child),
        });
        element_bytes(element) + content.sum::<usize>()
    }
    match record {
        // Unlike the others, MARC is about as large as it was in its file.
        SourceRecord::Marc(marc) => marc.text_length(),
        SourceRecord::Pica(pica) => {
            let subfields = pica.fields.iter().flat_map(|field| &field.subfields);
            subfields.map(|(_, value)| text_bytes(value)).sum()
        }
        SourceRecord::Tree(root) => tree_bytes(root),
        SourceRecord::Rows(rows) => {
            rows.iter().map(|row| cells_bytes(&row.header) + cells_bytes(&row.cells)).sum()
        }
    }
}

/// Counts the memory that a record takes as it is parsed.
#[derive(Default)]
pub struct MemoryLimit {
    used: usize,
}

impl MemoryLimit {
    pub fn add(&mut self, bytes: usize) -> Result<(), Reason> {
        self.used = self.used.saturating_add(bytes);
        if self.used <= PARSED_BYTES {
            return Ok(());
        }
        Err(format!(
            "the record has too many elements or values for the limit of {} MB in memory; \
             if it holds many records, set `record_path`",
            PARSED_BYTES >> 20
        )
        .into())
    }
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

    /// The size of the file itself.
    pub fn file_bytes(&self) -> u64 {
        self.size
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
