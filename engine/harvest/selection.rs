//! Which of a folder's files a pipe wants, going by their names.

use globset::{GlobBuilder, GlobMatcher};

use super::order::Order;
use crate::{
    harvest::{
        delivery::Kind,
        settings::{FileFormat, Settings},
    },
    model::{Located, Mistake, Mistakes},
};

/// The suffixes that upload programs give a file until it is complete.
const UPLOAD_SUFFIXES: [&str; 7] =
    [".part", ".partial", ".filepart", ".tmp", ".temp", ".crdownload", ".uploading"];
/// Checksums and the like, which are not harvested unless `files` asks for them.
const SIDECAR_SUFFIXES: [&str; 9] =
    [".md5", ".sha1", ".sha256", ".sha512", ".sig", ".lock", "~", "thumbs.db", "desktop.ini"];

#[derive(Clone, Debug)]
pub struct Selection {
    files: Vec<Pattern>,
    deletion_lists: Vec<Pattern>,
    format: FileFormat,
    pub order: Order,
}

#[derive(Clone, Debug)]
struct Pattern {
    glob: GlobMatcher,
    lowercase: String,
}

impl Pattern {
    fn new(written: &Located<String>, recursive: bool) -> Result<Self, Mistake> {
        let text = written.trim().trim_start_matches("./");
        if text.contains('/') && !recursive {
            let mistake = written.place.mistake(format!("{text:?} includes a folder"));
            return Err(mistake.fix("put the folder in `directory`, or add `recursive: true`"));
        }
        let glob = GlobBuilder::new(text).case_insensitive(true).literal_separator(true).build();
        let glob = glob.map_err(|error| {
            let cause = format!("{text:?} is not a file pattern: {}", error.kind());
            written.place.mistake(cause).fix("write one such as \"*.mrc\"")
        })?;
        Ok(Self { glob: glob.compile_matcher(), lowercase: text.to_lowercase() })
    }

    fn matches(&self, path: &str) -> bool {
        self.glob.is_match(if self.lowercase.contains('/') { path } else { base_name(path) })
    }
}

pub fn base_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

impl Selection {
    pub fn new(settings: &Settings, deletion_lists: &[Located<String>]) -> Result<Self, Mistakes> {
        let mut mistakes = Mistakes::default();
        let mut patterns = |written: &[Located<String>]| -> Vec<Pattern> {
            let compiled = written.iter().map(|text| Pattern::new(text, settings.recursive));
            compiled.filter_map(|pattern| mistakes.keep(pattern)).collect()
        };
        let (files, deletion_lists) = (patterns(&settings.files), patterns(deletion_lists));
        let order = settings.order.as_ref().and_then(|order| mistakes.keep(Order::new(order)));
        let order = order.unwrap_or(Order::Time);
        mistakes.or(Self { files, deletion_lists, format: settings.file_format, order })
    }

    /// What the file at this path below the directory holds, if it is wanted.
    pub fn kind(&self, path: &str) -> Option<Kind> {
        let name = base_name(path).to_lowercase();
        if name.starts_with(['.', '~']) {
            return None;
        }
        let ignored_suffix =
            UPLOAD_SUFFIXES.iter().chain(&SIDECAR_SUFFIXES).find(|end| name.ends_with(**end));
        let asks_for = |pattern: &Pattern| {
            pattern.matches(path)
                && ignored_suffix.is_none_or(|end| pattern.lowercase.ends_with(end))
        };
        if self.deletion_lists.iter().any(asks_for) {
            return Some(Kind::DeletionList);
        }
        let is_wanted = match self.files.as_slice() {
            [] => ignored_suffix.is_none() && name.split('.').next() != Some("readme"),
            patterns => patterns.iter().any(asks_for),
        };
        (is_wanted && self.format.covers(&name)).then_some(Kind::Records)
    }

    /// Whether this is a wanted file under the temporary name of its upload.
    pub fn is_unfinished(&self, path: &str) -> bool {
        let lowercase = path.to_lowercase();
        let mut finished = UPLOAD_SUFFIXES.iter().filter_map(|end| lowercase.strip_suffix(end));
        self.kind(path).is_none() && finished.any(|path| self.kind(path).is_some())
    }
}

impl FileFormat {
    fn covers(self, name: &str) -> bool {
        let ends = |endings: &[&str]| endings.iter().any(|end| name.ends_with(end));
        match self {
            Self::Auto => true,
            Self::TarGz => ends(&[".tar.gz", ".tgz"]),
            Self::Tar => ends(&[".tar"]),
            Self::Gz => ends(&[".gz"]),
            Self::Zip => ends(&[".zip"]),
            Self::Warc => ends(&[".warc"]),
            Self::WarcGz => ends(&[".warc.gz"]),
            Self::Plain => !ends(&[".gz", ".tgz", ".tar", ".zip", ".warc"]),
        }
    }
}
