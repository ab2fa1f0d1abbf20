//! Writes files so that a kill or a power cut leaves the old content or the new, never a part.

use std::{
    fs::{self, File},
    io::{self, BufWriter, ErrorKind, Seek, Write},
    path::{Path, PathBuf},
    time::UNIX_EPOCH,
};

use tempfile::NamedTempFile;

use crate::model::Fingerprint;

/// Names for what a process has open already. Whatever is behind one must not be replaced.
const OPEN_FILES: [&str; 4] = ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc"];
/// As many links as Linux follows.
const MAX_LINKS: usize = 40;
const DRAFT_RANDOM_LENGTH: usize = 8;
const DRAFT_ENDING: &str = ".part";

/// Writes a draft beside `path`, syncs it, and gives it that name only if `write` succeeds.
///
/// An existing file keeps its permissions, and a symbolic link keeps its target. A pipe or a device
/// is written to directly.
pub fn write_file<T, E: From<io::Error>>(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> Result<T, E>,
) -> Result<T, E> {
    let fill = |file: &File| {
        let mut out = BufWriter::new(file);
        let value = write(&mut out)?;
        out.flush()?;
        Ok::<T, E>(value)
    };
    let Some(path) = regular_file(path)? else {
        return fill(&File::options().append(true).open(path)?);
    };
    // Opening it refuses a read-only file, which a rename would replace.
    let old = match File::options().write(true).open(&path) {
        Err(error) if error.kind() == ErrorKind::NotFound => None,
        opened => Some(opened?),
    };
    let draft = match (new_draft(&path), &old) {
        // Only the file is ours to write, and not its folder.
        (Err(error), Some(old))
            if matches!(
                error.kind(),
                ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem
            ) =>
        {
            let draft = tempfile::tempfile()?;
            let value = fill(&draft)?;
            overwrite(old, &draft)?;
            return Ok(value);
        }
        (draft, _) => draft?,
    };
    if let Some(old) = &old {
        copy_access(&old.metadata()?, draft.as_file());
    }
    let value = fill(draft.as_file())?;
    draft.as_file().sync_all()?;
    match (draft.persist(&path), &old) {
        (Ok(_), _) => sync_folder_of(&path)?,
        // The file is mounted by itself into a container, or is another user's in a sticky folder.
        (Err(failed), Some(old))
            if matches!(
                failed.error.kind(),
                ErrorKind::ResourceBusy | ErrorKind::PermissionDenied
            ) =>
        {
            overwrite(old, failed.file.as_file())?;
        }
        (Err(failed), _) => return Err(failed.error.into()),
    }
    Ok(value)
}

/// [`write_file`] for content that is in memory.
pub fn write_bytes(path: &Path, bytes: impl AsRef<[u8]>) -> io::Result<()> {
    write_file(path, |out| out.write_all(bytes.as_ref()))
}

/// As [`write_bytes`], for a file that only its owner may read.
pub fn write_private(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // A temporary file has the mode 0600 from the start.
    let mut draft = NamedTempFile::new_in(folder_of(path))?;
    draft.write_all(bytes)?;
    draft.as_file().sync_all()?;
    draft.persist(path)?;
    sync_folder_of(path)
}

/// Changes when a file is written.
pub fn stamp(file: &fs::Metadata) -> Fingerprint {
    let time = file.modified().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
    Fingerprint::of(file.len().to_le_bytes()).and(time.unwrap_or_default().as_nanos().to_le_bytes())
}

/// Makes a new name survive a power cut. Only Unix lets a folder be synced.
pub fn sync_folder_of(file: &Path) -> io::Result<()> {
    if !cfg!(unix) {
        return Ok(());
    }
    File::open(folder_of(file)).and_then(|folder| folder.sync_all()).or_else(|error| {
        match error.kind() {
            // A drop folder may be unreadable, and some network file systems sync no folders.
            ErrorKind::PermissionDenied | ErrorKind::InvalidInput | ErrorKind::Unsupported => {
                Ok(())
            }
            _ => Err(error),
        }
    })
}

fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Where the path's links lead, if that is a regular file or nothing yet.
fn regular_file(path: &Path) -> io::Result<Option<PathBuf>> {
    let mut path = path.to_owned();
    for _ in 0..MAX_LINKS {
        if OPEN_FILES.iter().any(|name| path.starts_with(name)) {
            break;
        }
        match fs::symlink_metadata(&path) {
            Ok(found) if found.is_symlink() => path = folder_of(&path).join(fs::read_link(&path)?),
            Ok(found) => return Ok(found.is_file().then_some(path)),
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Some(path)),
            Err(error) => return Err(error),
        }
    }
    Ok(None)
}

/// A hidden file, locked while it is in use. Those that killed processes left are removed.
fn new_draft(path: &Path) -> io::Result<NamedTempFile> {
    let (folder, name) = (folder_of(path), path.file_name().unwrap_or_default().to_string_lossy());
    let prefix = format!(".{}.", &name[..name.floor_char_boundary(200)]);
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let name = entry.file_name();
        let random =
            name.to_str().and_then(|name| name.strip_prefix(&prefix)?.strip_suffix(DRAFT_ENDING));
        if random.is_some_and(|random| random.len() == DRAFT_RANDOM_LENGTH)
            && File::open(entry.path()).is_ok_and(|draft| draft.try_lock().is_ok())
        {
            let _ = fs::remove_file(entry.path());
        }
    }
    // Opened here so that the umask applies, as it does to any new file.
    let draft = tempfile::Builder::new()
        .prefix(&prefix)
        .rand_bytes(DRAFT_RANDOM_LENGTH)
        .suffix(DRAFT_ENDING)
        .make_in(folder, |path| File::create_new(path))?;
    // Where nothing can be locked, no draft is removed either.
    let _ = draft.as_file().try_lock();
    Ok(draft)
}

/// As far as this user and the file system allow.
fn copy_access(old: &fs::Metadata, draft: &File) {
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        let _ = fchown(draft, Some(old.uid()), Some(old.gid()))
            .or_else(|_| fchown(draft, None, Some(old.gid())));
    }
    let _ = draft.set_permissions(old.permissions());
}

/// For a file that can't be replaced. It is incomplete only while the finished draft is copied.
fn overwrite(mut old: &File, mut draft: &File) -> io::Result<()> {
    draft.rewind()?;
    old.set_len(0)?;
    io::copy(&mut draft, &mut old)?;
    old.sync_all()
}
