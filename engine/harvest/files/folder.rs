//! What each file method provides: a folder that can be listed, read and cleaned up.

use jiff::Timestamp;

use super::download::Download;
use crate::{model::Validators, net::AttemptError};

/// Paths are complete, with `/` between their parts. A call connects if it has to.
pub trait Folder {
    /// The path that a setting means.
    fn absolute_path(&self, path: &str) -> String {
        path.into()
    }

    /// The content of one folder. A file that isn't `wanted` needs no size or time.
    fn list(
        &mut self,
        path: &str,
        wanted: &dyn Fn(&str) -> bool,
    ) -> Result<Vec<DirEntry>, AttemptError>;

    /// `None` if there is no such file.
    fn stat(&mut self, path: &str) -> Result<Option<FileInfo>, AttemptError>;

    /// Adds the rest of the file to the download.
    fn read(&mut self, path: &str, download: &mut Download) -> Result<(), AttemptError>;

    /// What a web server calls the version that was last listed or read.
    fn validators(&self, _path: &str) -> Validators {
        Validators::default()
    }

    fn remove(&mut self, path: &str) -> Result<(), AttemptError>;

    /// Makes the folders that `to` needs. There is no file at `to`.
    fn rename(&mut self, from: &str, to: &str) -> Result<(), AttemptError>;

    /// Drops a connection that failed.
    fn disconnect(&mut self) {}
}

/// A folder that also takes small files.
pub trait WritableFolder: Folder {
    /// Makes the folders that `path` needs, and replaces any file there. No reader sees a part of it.
    fn write(&mut self, path: &str, content: &[u8]) -> Result<(), AttemptError>;

    fn content(&mut self, path: &str) -> Result<Vec<u8>, AttemptError>;
}

#[derive(Clone, Debug, PartialEq)]
pub struct DirEntry {
    pub name: String,
    pub item: EntryKind,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum EntryKind {
    File(FileInfo),
    /// Its name may have slashes, though there is no folder to list.
    WebFile(FileInfo),
    Folder,
    /// Not followed, since links can loop.
    LinkToFolder,
    /// The only entry of a listing that was refused, as some FTP servers do for an empty folder.
    ListingRefused,
}

/// A file's size and times, as the source reports them. A value that is missing is unknown, never zero.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FileInfo {
    pub size: Option<u64>,
    /// The file's date, for ordering. It may be a guess from a listing.
    pub time: Option<Timestamp>,
    /// In nanoseconds, a time that moves whenever the content does. Only given if it is exact.
    /// On the web, [`Validators::version`].
    pub changed: Option<i64>,
}

impl FileInfo {
    pub fn exact(size: Option<u64>, time: Option<Timestamp>) -> Self {
        Self { size, time, changed: time.and_then(|time| time.as_nanosecond().try_into().ok()) }
    }

    /// Whether nothing shows that the file has changed. A guessed time shows nothing.
    pub fn matches_known(&self, other: &Self) -> bool {
        fn agree<T: PartialEq>(one: Option<T>, other: Option<T>) -> bool {
            one.zip(other).is_none_or(|(one, other)| one == other)
        }
        agree(self.size, other.size) && agree(self.changed, other.changed)
    }
}

pub fn join(folder: &str, name: &str) -> String {
    match (folder, name) {
        ("", path) | (path, "") => path.into(),
        _ => format!("{}/{name}", folder.trim_end_matches('/')),
    }
}

/// Each folder above a path, from the top.
pub fn parents(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('/').map(|(at, _)| &path[..at]).filter(|parent| !parent.is_empty())
}

/// A byte that is not UTF-8 is held as a private-use character, so a name can go back as it came.
const RAW_BYTES: u32 = 0x10_FF00;

pub fn name_from_bytes(bytes: &[u8]) -> String {
    let mut name = String::new();
    for chunk in bytes.utf8_chunks() {
        name.push_str(chunk.valid());
        name.extend(
            chunk.invalid().iter().filter_map(|b| char::from_u32(RAW_BYTES + u32::from(*b))),
        );
    }
    name
}

pub fn name_to_bytes(name: &str) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(name.len());
    for character in name.chars() {
        match u32::from(character).checked_sub(RAW_BYTES).and_then(|b| u8::try_from(b).ok()) {
            Some(byte @ 0x80..) => bytes.push(byte),
            _ => bytes.extend(character.encode_utf8(&mut [0; 4]).bytes()),
        }
    }
    bytes
}

#[cfg(unix)]
pub fn name_to_path(name: &str) -> std::path::PathBuf {
    <std::ffi::OsString as std::os::unix::ffi::OsStringExt>::from_vec(name_to_bytes(name)).into()
}

#[cfg(not(unix))]
pub fn name_to_path(name: &str) -> std::path::PathBuf {
    name.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_name_goes_back_byte_for_byte() {
        let mut random = fastrand::Rng::with_seed(4);
        for _ in 0..2000 {
            let bytes: Vec<u8> = (0..random.usize(..12)).map(|_| random.u8(..)).collect();
            assert_eq!(name_to_bytes(&name_from_bytes(&bytes)), bytes);
        }
        assert_eq!(name_from_bytes("März.mrc".as_bytes()), "März.mrc");
    }
}
