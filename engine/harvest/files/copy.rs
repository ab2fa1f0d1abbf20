//! The `copy` method: a folder of this machine.

use std::{
    fs::{self, File, Metadata},
    io::{self, ErrorKind, Seek, SeekFrom},
    path::PathBuf,
    time::Duration,
};

use schemars::JsonSchema;

use super::{
    download::Download,
    folder::{DirEntry, EntryKind, FileInfo, Folder, join, name_from_bytes, name_to_path},
    harvester::FileHarvester,
};
use crate::{
    disk::sync_folder_of,
    harvest::method::{FOLDER_KEYS, MethodSpec, SELECTION_KEYS},
    model::SECRETS_FOLDER,
    net::AttemptError,
};

pub const METHOD: MethodSpec = MethodSpec {
    shared_keys: &[SELECTION_KEYS, FOLDER_KEYS],
    own_keys: <()>::json_schema,
    required_keys: &[&["directory"]],
    check: |_| Ok(()),
    open: |harvest| {
        let folder = LocalFolder { site: harvest.site.clone() };
        Ok(Box::new(FileHarvester::new(harvest, folder, Duration::from_secs(1))?))
    },
};

struct LocalFolder {
    /// Where relative paths start.
    site: PathBuf,
}

impl LocalFolder {
    fn locate(&self, path: &str) -> PathBuf {
        self.site.join(name_to_path(path))
    }
}

fn failed(action: &str, path: &str) -> impl Fn(io::Error) -> AttemptError {
    move |error| AttemptError::permanent(format!("could not {action} {path}: {error}"))
}

fn info(metadata: &Metadata) -> FileInfo {
    let time = metadata.modified().ok().and_then(|time| time.try_into().ok());
    let info = FileInfo::exact(Some(metadata.len()), time);
    FileInfo { changed: inode_change(metadata).or(info.changed), ..info }
}

/// A copy can carry the date of the file that it replaces, but not this time.
#[cfg(unix)]
fn inode_change(metadata: &Metadata) -> Option<i64> {
    use std::os::unix::fs::MetadataExt;
    metadata.ctime().checked_mul(1_000_000_000)?.checked_add(metadata.ctime_nsec())
}

#[cfg(not(unix))]
fn inode_change(_: &Metadata) -> Option<i64> {
    None
}

impl Folder for LocalFolder {
    fn list(
        &mut self,
        path: &str,
        wanted: &dyn Fn(&str) -> bool,
    ) -> Result<Vec<DirEntry>, AttemptError> {
        let entries = fs::read_dir(self.locate(path)).map_err(|error| match error.kind() {
            ErrorKind::NotFound => {
                AttemptError::permanent(format!("the directory {path} does not exist"))
            }
            ErrorKind::NotADirectory => AttemptError::permanent(format!(
                "{path} is not a directory; give its folder as `directory`, and its name as `files`"
            )),
            _ => failed("list the directory", path)(error),
        })?;
        let secrets = self.site.join(SECRETS_FOLDER).canonicalize().ok();
        if secrets.is_some() && self.locate(path).canonicalize().ok() == secrets {
            let cause = format!("the directory {path} holds passwords, and can't be harvested");
            return Err(AttemptError::permanent(cause));
        }
        let own_files = self.site.join("var").canonicalize().ok();
        let mut listed = Vec::new();
        for entry in entries {
            let entry = entry.map_err(failed("list the directory", path))?;
            let name = name_from_bytes(entry.file_name().as_encoded_bytes());
            let is_link = entry.file_type().is_ok_and(|kind| kind.is_symlink());
            let item = match fs::metadata(entry.path()) {
                Ok(found) if found.is_file() => EntryKind::File(info(&found)),
                Ok(found) if !found.is_dir() => continue,
                Ok(_) if is_link => EntryKind::LinkToFolder,
                Ok(_) if entry.path().canonicalize().ok() == own_files => continue,
                Ok(_) => EntryKind::Folder,
                // Gone since the listing, or a link that leads nowhere: reported if it is wanted.
                Err(error) if is_link || error.kind() == ErrorKind::NotFound || !wanted(&name) => {
                    EntryKind::File(FileInfo::default())
                }
                Err(error) => return Err(failed("read", &join(path, &name))(error)),
            };
            listed.push(DirEntry { name, item });
        }
        Ok(listed)
    }

    fn stat(&mut self, path: &str) -> Result<Option<FileInfo>, AttemptError> {
        let located = self.locate(path);
        match fs::metadata(&located) {
            Ok(found) => Ok(Some(info(&found))),
            Err(error) if error.kind() == ErrorKind::NotFound || located.is_symlink() => Ok(None),
            Err(error) => Err(failed("read", path)(error)),
        }
    }

    fn read(&mut self, path: &str, download: &mut Download) -> Result<(), AttemptError> {
        let mut file = File::open(self.locate(path)).map_err(failed("read", path))?;
        file.seek(SeekFrom::Start(download.length())).map_err(failed("read", path))?;
        download.append(&mut file)
    }

    fn remove(&mut self, path: &str) -> Result<(), AttemptError> {
        fs::remove_file(self.locate(path)).map_err(failed("delete", path))
    }

    fn rename(&mut self, from: &str, to: &str) -> Result<(), AttemptError> {
        let (source, target) = (self.locate(from), self.locate(to));
        let folder = target.parent().unwrap_or(&self.site);
        let across_disks = || {
            let mut copy = tempfile::NamedTempFile::new_in(folder)?;
            io::copy(&mut File::open(&source)?, copy.as_file_mut())?;
            copy.as_file().set_permissions(fs::metadata(&source)?.permissions())?;
            copy.as_file().sync_all()?;
            copy.persist(&target)?;
            sync_folder_of(&target)?;
            fs::remove_file(&source)
        };
        let moved = fs::create_dir_all(folder).and_then(|()| match fs::rename(&source, &target) {
            Err(error) if error.kind() == ErrorKind::CrossesDevices => across_disks(),
            result => result,
        });
        moved.map_err(failed("move", &format!("{from} to {to}")))
    }
}
