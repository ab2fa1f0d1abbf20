//! Opens compressed files, tar and zip, in any nesting, by content alone.

use std::{
    cell::Cell,
    fs::File,
    io::{self, Read, Seek, SeekFrom},
    ops::ControlFlow,
    path::Path,
};

use zip::ZipArchive;

use super::{
    ReadSettings,
    compression::Compression,
    emitter::Emitter,
    input::Input,
    limits::{self, UnpackLimit},
    outcome::{DamagedFile, ReadItem, ReadResult, ReadStop, damaged},
    table,
};

const TAR_BLOCK: usize = 512;
const TAR_HEADER_BYTES: u64 = 1 << 20;

const NAME_TOO_LONG: &str = "a member's name or header is over the limit on its length";

/// Splits a stream that is no archive into records.
pub type Splitter = fn(&mut Input<'_>, &ReadSettings, &mut Emitter<'_>) -> ReadResult;

pub fn open(path: &Path) -> Result<File, DamagedFile> {
    File::open(path).map_err(|error| DamagedFile::new(None, format!("can't be opened: {error}")))
}

pub fn walk(
    file: impl Read + Seek,
    settings: &ReadSettings,
    splitter: Splitter,
    sink: &mut dyn FnMut(ReadItem) -> ControlFlow<()>,
) -> Result<(), DamagedFile> {
    let mut emitter = Emitter::new(sink).with_separate_holdings(settings.separate_holdings);
    let result = walk_file(file, settings, splitter, &mut emitter);
    match emitter.flush().and(result) {
        Ok(()) | Err(ReadStop::Cancelled) => Ok(()),
        Err(ReadStop::Damaged(cause)) => Err(DamagedFile::new(emitter.member(), cause)),
        Err(ReadStop::Unsupported(cause)) => {
            Err(DamagedFile { is_unsupported: true, ..DamagedFile::new(emitter.member(), cause) })
        }
    }
}

fn walk_file(
    mut file: impl Read + Seek,
    settings: &ReadSettings,
    splitter: Splitter,
    emitter: &mut Emitter<'_>,
) -> ReadResult {
    let unpack_limit = UnpackLimit::new(file.seek(SeekFrom::End(0))?);
    let walk = ArchiveReader { settings, splitter, unpack_limit: &unpack_limit, layers: 0 };
    let mut start = Vec::new();
    file.rewind()?;
    file.by_ref().take(4).read_to_end(&mut start)?;
    file.rewind()?;
    let mut file = unpack_limit.packed(file);
    if is_zip(&start) { walk.inner()?.zip(file, emitter) } else { walk.stream(&mut file, emitter) }
}

#[derive(Clone, Copy)]
struct ArchiveReader<'a> {
    settings: &'a ReadSettings,
    splitter: Splitter,
    unpack_limit: &'a UnpackLimit,
    layers: usize,
}

impl ArchiveReader<'_> {
    fn inner(self) -> ReadResult<Self> {
        if self.layers == limits::LAYERS {
            return damaged(format!("packed in more than the limit of {} layers", limits::LAYERS));
        }
        Ok(Self { layers: self.layers + 1, ..self })
    }

    fn stream(self, reader: &mut dyn Read, emitter: &mut Emitter<'_>) -> ReadResult {
        let mut input = Input::new(reader);
        let start = input.peek(TAR_BLOCK)?;
        if let Some(compression) = Compression::of(start) {
            let mut text = self.unpack_limit.unpacked(compression.unpack(input)?);
            self.inner()?.stream(&mut text, emitter)?;
            // The checksum comes last.
            io::copy(&mut text, &mut io::sink())?;
            Ok(())
        } else if is_zip(start) {
            // A zip's directory is at its end.
            let mut copy = tempfile::tempfile()?;
            io::copy(&mut input, &mut copy)?;
            self.inner()?.zip(copy, emitter)
        } else if is_tar(start) {
            self.inner()?.tar(&mut input, emitter)
        } else {
            (self.splitter)(&mut input, self.settings, emitter)
        }
    }

    fn tar(self, input: &mut Input<'_>, emitter: &mut Emitter<'_>) -> ReadResult {
        let mut members = Members::default();
        // Tar files may be concatenated; each iteration reads one.
        while input.skip(|byte| byte == 0)?.is_some() {
            // The `tar` crate reads a long name or an extended header whole, whatever its size.
            let left = Cell::new(TAR_HEADER_BYTES);
            let mut archive = tar::Archive::new(HeaderLimit { reader: &mut *input, left: &left });
            for entry in archive.entries()? {
                let entry = entry.map_err(|error| match error.kind() {
                    io::ErrorKind::Other => {
                        ReadStop::Damaged(format!("cut short or corrupt: {error}"))
                    }
                    _ => error.into(),
                })?;
                left.set(entry.size().saturating_add(TAR_HEADER_BYTES));
                let kind = entry.header().entry_type();
                let name = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
                if kind.is_file() || kind.is_contiguous() {
                    let mut content = SizedReader { left: entry.size(), reader: entry };
                    self.member(&name, &mut content, &mut members, emitter)?;
                } else if !kind.is_dir() && !kind.is_pax_global_extensions() {
                    members.skip(&name, emitter)?;
                }
            }
            // The `tar` crate reads only the first of the two closing blocks, and reports no error
            // if they are missing.
            if input.peek(TAR_BLOCK)? != [0; TAR_BLOCK] {
                return damaged("cut short: the tar archive lacks its closing blocks");
            }
        }
        members.check()
    }

    fn zip(self, file: impl Read + Seek, emitter: &mut Emitter<'_>) -> ReadResult {
        let unopenable = |error| {
            ReadStop::Damaged(format!("can't be opened as a zip, and may be cut short ({error})"))
        };
        let mut archive = ZipArchive::new(io::BufReader::new(file)).map_err(unopenable)?;
        if archive.index_for_name("xl/workbook.xml").is_some() {
            table::check_workbook(&mut archive, self.unpack_limit)?;
            let file = archive.into_inner();
            return table::split_workbook(
                file,
                self.settings,
                self.splitter,
                self.unpack_limit,
                emitter,
            );
        }
        if archive.index_for_name("mimetype").and(archive.index_for_name("content.xml")).is_some() {
            return Err(ReadStop::Unsupported("is an OpenDocument file; save it as xlsx or CSV"));
        }
        let mut members = Members::default();
        for index in 0..archive.len() {
            let entry = archive.by_index(index).map_err(unopenable)?;
            let name = entry.name().map_err(unopenable)?.into_owned();
            if entry.is_file() {
                self.member(&name, &mut self.unpack_limit.unpacked(entry), &mut members, emitter)?;
            }
        }
        members.check()
    }

    fn member(
        self,
        path: &str,
        content: &mut dyn Read,
        members: &mut Members,
        emitter: &mut Emitter<'_>,
    ) -> ReadResult {
        if path.len() > limits::MEMBER_NAME_BYTES {
            return damaged(NAME_TOO_LONG);
        }
        let path = path.trim_start_matches("./");
        let name = path.rsplit(['/', '\\']).next().unwrap_or(path).to_lowercase();
        if path.contains("__MACOSX/") || is_system_file(&name) {
            return Ok(());
        }
        if is_readme_or_checksum(&name) {
            return members.skip(path, emitter);
        }
        members.any_read = true;
        emitter.within(path, |emitter| {
            self.stream(content, emitter)?;
            io::copy(content, &mut io::sink())?;
            Ok(())
        })
    }
}

#[derive(Default)]
struct Members {
    any_read: bool,
    skipped: Vec<String>,
}

impl Members {
    fn skip(&mut self, path: &str, emitter: &mut Emitter<'_>) -> ReadResult {
        if self.skipped.len() < 10 {
            self.skipped.push(path.into());
        }
        emitter.warn("skipped an archive member that holds no records", path)
    }

    fn check(self) -> ReadResult {
        if self.any_read || self.skipped.is_empty() {
            return Ok(());
        }
        damaged(format!("the archive holds no records, only {}", self.skipped.join(", ")))
    }
}

fn is_system_file(name: &str) -> bool {
    name.starts_with("._") || matches!(name, ".ds_store" | "thumbs.db" | "desktop.ini")
}

/// Documentation and checksum files that are often packed with the records.
fn is_readme_or_checksum(name: &str) -> bool {
    const STEMS: &str =
        "readme license licence copying manifest checksum checksums md5sums sha256sums";
    const ENDINGS: &str = "md5 sha1 sha256 sha512 sig md pdf doc docx rtf log";
    let stem = name.split('.').next().unwrap_or(name);
    let ending = name.rsplit_once('.').map_or("", |(_, ending)| ending);
    STEMS.split(' ').any(|known| known == stem) || ENDINGS.split(' ').any(|known| known == ending)
}

fn is_zip(start: &[u8]) -> bool {
    start.starts_with(b"PK\x03\x04") || start.starts_with(b"PK\x05\x06")
}

/// Tests the header's checksum, since the oldest tars have no magic number.
fn is_tar(start: &[u8]) -> bool {
    if start.len() < TAR_BLOCK {
        return start.get(257..262) == Some(b"ustar");
    }
    let mut header = tar::Header::from_byte_slice(start).clone();
    let stated = header.cksum().ok();
    header.set_cksum();
    stated == header.cksum().ok()
}

/// Fails when more is read than `left` allows.
struct HeaderLimit<'a, R> {
    reader: R,
    left: &'a Cell<u64>,
}

impl<R: Read> Read for HeaderLimit<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.reader.read(buffer)?;
        let left = self.left.get().checked_sub(count as u64);
        self.left
            .set(left.ok_or_else(|| io::Error::new(io::ErrorKind::FileTooLarge, NAME_TOO_LONG))?);
        Ok(count)
    }
}

/// Fails where a tar member has fewer bytes than its header says.
struct SizedReader<R> {
    reader: R,
    left: u64,
}

impl<R: Read> Read for SizedReader<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.reader.read(buffer)?;
        self.left = self.left.saturating_sub(count as u64);
        if count == 0 && self.left > 0 && !buffer.is_empty() {
            let cause = format!("its last {} bytes are missing", self.left);
            return Err(io::Error::new(io::ErrorKind::UnexpectedEof, cause));
        }
        Ok(count)
    }
}
