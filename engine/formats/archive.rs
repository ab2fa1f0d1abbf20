//! Opens gzip, tar and zip, in any nesting, by content alone.

use std::{
    fs::File,
    io::{self, Read, Seek, SeekFrom},
    ops::ControlFlow,
    path::Path,
};

use flate2::bufread::GzDecoder;
use zip::ZipArchive;

use super::{
    ReadSettings,
    input::Input,
    limits::{self, Expansion},
    outlet::Outlet,
    piece::{Damage, Halt, Piece, Reading, damaged},
    table,
};

const GZIP: &[u8] = b"\x1F\x8B";
const TAR_BLOCK: usize = 512;

/// Splits a stream that is no archive into records.
pub type Splitter = fn(&mut Input<'_>, &ReadSettings, &mut Outlet<'_>) -> Reading;

pub fn open(path: &Path) -> Result<File, Damage> {
    File::open(path)
        .map_err(|error| Damage { member: None, cause: format!("can't be opened: {error}") })
}

pub fn walk(
    file: impl Read + Seek,
    settings: &ReadSettings,
    splitter: Splitter,
    sink: &mut dyn FnMut(Piece) -> ControlFlow<()>,
) -> Result<(), Damage> {
    let mut outlet = Outlet::new(sink);
    let result = walk_file(file, settings, splitter, &mut outlet);
    match outlet.flush().and(result) {
        Ok(()) | Err(Halt::Asked) => Ok(()),
        Err(Halt::Damaged(cause)) => Err(Damage { member: outlet.member(), cause }),
    }
}

fn walk_file(
    mut file: impl Read + Seek,
    settings: &ReadSettings,
    splitter: Splitter,
    outlet: &mut Outlet<'_>,
) -> Reading {
    let expansion = Expansion::new(file.seek(SeekFrom::End(0))?);
    let walk = Walk { settings, splitter, expansion: &expansion, layers: 0 };
    let mut start = Vec::new();
    file.rewind()?;
    file.by_ref().take(4).read_to_end(&mut start)?;
    file.rewind()?;
    let mut file = expansion.packed(file);
    if is_zip(&start) { walk.inner()?.zip(file, outlet) } else { walk.stream(&mut file, outlet) }
}

#[derive(Clone, Copy)]
struct Walk<'a> {
    settings: &'a ReadSettings,
    splitter: Splitter,
    expansion: &'a Expansion,
    layers: usize,
}

impl Walk<'_> {
    fn inner(self) -> Reading<Self> {
        if self.layers == limits::LAYERS {
            return damaged(format!("packed in more than the limit of {} layers", limits::LAYERS));
        }
        Ok(Self { layers: self.layers + 1, ..self })
    }

    fn stream(self, reader: &mut dyn Read, outlet: &mut Outlet<'_>) -> Reading {
        let mut input = Input::new(reader);
        let start = input.peek(TAR_BLOCK)?;
        if start.starts_with(GZIP) {
            let mut text = self.expansion.unpacked(Gunzip(Some(GzDecoder::new(input))));
            self.inner()?.stream(&mut text, outlet)?;
            // The checksum comes last.
            io::copy(&mut text, &mut io::sink())?;
            Ok(())
        } else if is_zip(start) {
            // A zip's directory is at its end.
            let mut copy = tempfile::tempfile()?;
            io::copy(&mut input, &mut copy)?;
            self.inner()?.zip(copy, outlet)
        } else if is_tar(start) {
            self.inner()?.tar(&mut input, outlet)
        } else {
            (self.splitter)(&mut input, self.settings, outlet)
        }
    }

    fn tar(self, input: &mut Input<'_>, outlet: &mut Outlet<'_>) -> Reading {
        let mut members = Members::default();
        // Each turn reads one of the tars that may have been joined end to end.
        while input.skip(|byte| byte == 0)?.is_some() {
            let mut archive = tar::Archive::new(&mut *input);
            for entry in archive.entries()? {
                let entry = entry.map_err(|error| match error.kind() {
                    io::ErrorKind::Other => Halt::Damaged(format!("cut short or corrupt: {error}")),
                    _ => error.into(),
                })?;
                let kind = entry.header().entry_type();
                let name = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
                if kind.is_file() || kind.is_contiguous() {
                    let mut content = Whole { left: entry.size(), reader: entry };
                    self.member(&name, &mut content, &mut members, outlet)?;
                } else if !kind.is_dir() && !kind.is_pax_global_extensions() {
                    members.skip(&name, outlet)?;
                }
            }
            // The crate stops after the first of two closing blocks, and as quietly without them.
            if input.peek(TAR_BLOCK)? != [0; TAR_BLOCK] {
                return damaged("cut short: the tar archive lacks its closing blocks");
            }
        }
        members.check()
    }

    fn zip(self, file: impl Read + Seek, outlet: &mut Outlet<'_>) -> Reading {
        let unopenable = |error| {
            Halt::Damaged(format!("can't be opened as a zip, and may be cut short ({error})"))
        };
        let mut archive = ZipArchive::new(io::BufReader::new(file)).map_err(unopenable)?;
        if archive.index_for_name("xl/workbook.xml").is_some() {
            // The workbook's reader unpacks without limit, so its parts are measured first.
            for index in 0..archive.len() {
                let part = archive.by_index(index).map_err(unopenable)?;
                io::copy(&mut self.expansion.unpacked(part), &mut io::sink())?;
            }
            let file = archive.into_inner();
            return table::split_workbook(
                file,
                self.settings,
                self.splitter,
                self.expansion,
                outlet,
            );
        }
        if archive.index_for_name("mimetype").and(archive.index_for_name("content.xml")).is_some() {
            return damaged("is an OpenDocument file; save it as xlsx or CSV");
        }
        let mut members = Members::default();
        for index in 0..archive.len() {
            let entry = archive.by_index(index).map_err(unopenable)?;
            let name = entry.name().map_err(unopenable)?.into_owned();
            if entry.is_file() {
                self.member(&name, &mut self.expansion.unpacked(entry), &mut members, outlet)?;
            }
        }
        members.check()
    }

    fn member(
        self,
        path: &str,
        content: &mut dyn Read,
        members: &mut Members,
        outlet: &mut Outlet<'_>,
    ) -> Reading {
        let path = path.trim_start_matches("./");
        let name = path.rsplit(['/', '\\']).next().unwrap_or(path).to_lowercase();
        if path.contains("__MACOSX/") || is_desktop_litter(&name) {
            return Ok(());
        }
        if is_paperwork(&name) {
            return members.skip(path, outlet);
        }
        members.any_read = true;
        outlet.within(path, |outlet| {
            self.stream(content, outlet)?;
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
    fn skip(&mut self, path: &str, outlet: &mut Outlet<'_>) -> Reading {
        if self.skipped.len() < 10 {
            self.skipped.push(path.into());
        }
        outlet.warn("skipped an archive member that holds no records", path)
    }

    fn check(self) -> Reading {
        if self.any_read || self.skipped.is_empty() {
            return Ok(());
        }
        damaged(format!("the archive holds no records, only {}", self.skipped.join(", ")))
    }
}

fn is_desktop_litter(name: &str) -> bool {
    name.starts_with("._") || matches!(name, ".ds_store" | "thumbs.db" | "desktop.ini")
}

/// Notes and checksums that travel with a delivery.
fn is_paperwork(name: &str) -> bool {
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

/// Goes by the header's checksum, since the oldest tars have no magic number.
fn is_tar(start: &[u8]) -> bool {
    if start.len() < TAR_BLOCK {
        return start.get(257..262) == Some(b"ustar");
    }
    let mut header = tar::Header::from_byte_slice(start).clone();
    let stated = header.cksum().ok();
    header.set_cksum();
    stated == header.cksum().ok()
}

/// Reads every member of a gzip file, and lets zeros follow the last.
struct Gunzip<'a>(Option<GzDecoder<Input<'a>>>);

impl Read for Gunzip<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(member) = &mut self.0 {
            let count = member.read(buffer)?;
            if count > 0 || buffer.is_empty() {
                return Ok(count);
            }
            let is_last = member.get_mut().skip(|byte| byte == 0)?.is_none();
            self.0 =
                self.0.take().filter(|_| !is_last).map(|done| GzDecoder::new(done.into_inner()));
        }
        Ok(0)
    }
}

/// Fails where a tar member has fewer bytes than its header says.
struct Whole<R> {
    reader: R,
    left: u64,
}

impl<R: Read> Read for Whole<R> {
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
