//! The files that were found on the web, as one folder.

use std::collections::BTreeMap;

use url::Url;

use super::request::{Answer, Content, not_a_file, request, rest_of, unless_unchanged};
use crate::{
    harvest::{
        files::{
            download::Download,
            folder::{DirEntry, EntryKind, FileInfo, Folder},
        },
        web_client::WebClient,
    },
    model::Validators,
    net::AttemptError,
};

pub struct WebFile {
    pub url: Url,
    /// As last seen. `None` if it is not there.
    pub info: Option<FileInfo>,
    pub validators: Validators,
    pub is_recent: bool,
    /// The response by which it was found, if that was kept open.
    pub content: Option<Box<Content>>,
}

pub struct WebFolder {
    pub client: WebClient,
    pub files: BTreeMap<String, WebFile>,
}

fn is_other_version(one: &Validators, other: &Validators) -> bool {
    let differ = |one: &Option<String>, other: &Option<String>| {
        one.is_some() && other.is_some() && one != other
    };
    differ(&one.etag, &other.etag) || differ(&one.last_modified, &other.last_modified)
}

fn read_only() -> Result<(), AttemptError> {
    Err(AttemptError::permanent("a file on a web server can't be deleted or moved"))
}

impl Folder for WebFolder {
    fn list(&mut self, _: &str, _: &dyn Fn(&str) -> bool) -> Result<Vec<DirEntry>, AttemptError> {
        let entry = |(name, file): (&String, &WebFile)| DirEntry {
            name: name.clone(),
            item: EntryKind::WebFile(file.info.unwrap_or_default()),
        };
        Ok(self.files.iter().map(entry).collect())
    }

    /// A response is all of one version, so only a file that may have been growing is asked about.
    fn stat(&mut self, path: &str) -> Result<Option<FileInfo>, AttemptError> {
        let Some(file) = self.files.get_mut(path) else { return Ok(None) };
        if file.is_recent {
            match request(&mut self.client, &file.url, &unless_unchanged(&file.validators))? {
                Answer::Content(now) if now.is_web_page => return Err(not_a_file(path)),
                Answer::Content(now) => {
                    return Ok(Some(FileInfo { size: now.size, ..FileInfo::default() }));
                }
                Answer::Missing | Answer::NotModified => {}
            }
        }
        Ok(file.info)
    }

    fn read(&mut self, path: &str, download: &mut Download) -> Result<(), AttemptError> {
        let missing = || AttemptError::permanent(format!("{path} is not there"));
        let file =
            self.files.get_mut(path).filter(|file| file.info.is_some()).ok_or_else(missing)?;
        let answer = match file.content.take().filter(|_| download.length() == 0) {
            Some(content) => Answer::Content(content),
            None => {
                request(&mut self.client, &file.url, &rest_of(&file.validators, download.length()))?
            }
        };
        let Answer::Content(mut content) = answer else {
            file.info = None;
            return Err(missing());
        };
        if content.is_web_page {
            return Err(not_a_file(path));
        } else if content.offset == 0 {
            download.restart()?;
            file.info = file.info.map(|info| FileInfo { size: content.size, ..info });
            file.validators.clone_from(&content.validators);
        } else if content.offset != download.length()
            || is_other_version(&content.validators, &file.validators)
        {
            download.restart()?;
            return Err(AttemptError::Transient(
                "the server sent another part than was asked for".into(),
            ));
        }
        download.append(&mut content.body)
    }

    fn validators(&self, path: &str) -> Validators {
        self.files.get(path).map(|file| file.validators.clone()).unwrap_or_default()
    }

    fn remove(&mut self, _: &str) -> Result<(), AttemptError> {
        read_only()
    }

    fn rename(&mut self, _: &str, _: &str) -> Result<(), AttemptError> {
        read_only()
    }
}
