//! The passwords that are typed in the console. A pipe's file has only `${stored:ID}`.
//!
//! Each is kept with the owner and the server that it was typed for, and is given out for no other.

use std::{
    collections::BTreeMap,
    fs,
    io::{self, ErrorKind},
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result, anyhow};
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use crate::{
    disk,
    model::{SECRETS_FOLDER, Secret, yaml::Node},
};

/// The keys of `harvest` that decide who receives a password.
const DESTINATION_KEYS: [&str; 10] = [
    "method",
    "server",
    "url",
    "token_url",
    "proxy",
    "headers",
    "tls",
    "ca_file",
    "host_key",
    "known_hosts",
];

/// Ends the name of a password's file until its pipe is saved.
const UNSAVED: &str = "unsaved";
const UNSAVED_LIFETIME: Duration = Duration::from_hours(24);

/// What a password was typed for.
#[derive(Serialize, Deserialize)]
pub struct Purpose {
    key: String,
    owner: String,
    destination: BTreeMap<String, Json>,
}

impl Purpose {
    pub fn new(key: &str, owner: Option<&str>, harvest: &Node) -> Self {
        let setting = |key: &str| Some((key.to_owned(), harvest.get(key)?.to_json()));
        Self {
            key: key.to_owned(),
            owner: owner.unwrap_or_default().trim().to_lowercase(),
            destination: DESTINATION_KEYS.into_iter().filter_map(setting).collect(),
        }
    }

    /// The first setting that is not as it was in `typed_for`.
    fn changed_setting(&self, typed_for: &Self) -> Option<&'static str> {
        let differs = |key: &&str| self.destination.get(*key) != typed_for.destination.get(*key);
        (self.owner != typed_for.owner)
            .then_some("owner")
            .or_else(|| DESTINATION_KEYS.into_iter().find(differs))
    }
}

#[derive(Serialize, Deserialize)]
struct Entry {
    purpose: Purpose,
    password: String,
}

/// A folder with a file for each password, which only its own account can read.
pub struct Passwords {
    folder: PathBuf,
}

impl Passwords {
    pub fn of_site(root: &Path) -> Self {
        Self { folder: root.join(SECRETS_FOLDER) }
    }

    /// Gives the reference to write in the pipe. It lapses unless [`Self::keep`] follows.
    pub fn store(&self, password: &str, purpose: Purpose) -> Result<String> {
        let id = format!("{:016x}", getrandom::u64().map_err(|error| anyhow!("{error}"))?);
        let entry = serde_json::to_vec(&Entry { purpose, password: password.to_owned() })?;
        self.remove_lapsed();
        self.write_file(&self.folder.join(&id).with_extension(UNSAVED), &entry)
            .with_context(|| format!("{SECRETS_FOLDER} can't be written"))?;
        Ok(Secret::stored_reference(&id))
    }

    pub(super) fn write_file(&self, path: &Path, content: &[u8]) -> io::Result<()> {
        fs::create_dir_all(&self.folder)?;
        disk::write_bytes(&self.folder.join(".gitignore"), "*\n")?;
        disk::write_private(path, content)
    }

    /// A kept password's path in the site.
    pub(super) fn file_name(id: &str) -> String {
        format!("{SECRETS_FOLDER}/{id}")
    }

    pub(super) fn kept_files(&self) -> impl Iterator<Item = String> {
        let entries = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let names = entries.filter_map(|entry| entry.file_name().into_string().ok());
        names.filter(|name| !name.contains('.')).map(|id| Self::file_name(&id))
    }

    /// The password, or why it is not given out.
    pub fn read(&self, id: &str, purpose: &Purpose) -> Result<String, String> {
        let path = self.folder.join(id);
        let found = fs::read(path.with_extension(UNSAVED)).or_else(|_| fs::read(&path));
        let entry: Entry = match found {
            Ok(bytes) => serde_json::from_slice(&bytes)
                .map_err(|_| format!("the password's file in {SECRETS_FOLDER} is damaged"))?,
            Err(error) if error.kind() == ErrorKind::NotFound => {
                return Err(format!("the password is not in {SECRETS_FOLDER}"));
            }
            Err(error) => return Err(format!("the stored password can't be read: {error}")),
        };
        match purpose.changed_setting(&entry.purpose) {
            Some(key) => Err(format!("`{key}` has changed since the password was typed")),
            None if purpose.key != entry.purpose.key => {
                Err("the password was typed for another setting".into())
            }
            None => Ok(entry.password),
        }
    }

    pub fn keep(&self, id: &str) -> Result<()> {
        let path = self.folder.join(id);
        match fs::rename(path.with_extension(UNSAVED), &path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
            renamed => renamed.and_then(|()| disk::sync_folder_of(&path)),
        }
        .with_context(|| format!("{SECRETS_FOLDER} can't be written"))
    }

    fn remove_lapsed(&self) {
        for entry in fs::read_dir(&self.folder).into_iter().flatten().flatten() {
            let age = entry.metadata().ok().and_then(|it| it.modified().ok()?.elapsed().ok());
            if entry.path().extension().is_some_and(|ending| ending == UNSAVED)
                && age > Some(UNSAVED_LIFETIME)
            {
                let _ = fs::remove_file(entry.path());
            }
        }
    }
}
