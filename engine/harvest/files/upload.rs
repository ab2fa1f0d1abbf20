//! Puts files into a folder on S3 or SFTP, which is named by the same settings as a harvest.

use std::{path::Path, sync::Arc};

use super::{
    folder::{EntryKind, Folder, WritableFolder, join},
    s3::S3,
    sftp::Sftp,
};
use crate::{
    harvest::{
        Harvest,
        method::Method,
        settings::{Settings, reveal},
    },
    model::{
        Located, Mistake, Mistakes, names,
        yaml::{Node, Value},
    },
    net::{AttemptError, Monitor, NetError},
};

/// A folder on a server, with checked settings.
pub struct Destination(pub(super) Harvest);

impl Destination {
    /// The keys of `harvest` that say where a folder is, and how to reach it.
    pub const KEYS: [&str; 18] = [
        "method",
        "server",
        "username",
        "password",
        "retries",
        "retry_wait",
        "timeout",
        "ca_file",
        "proxy",
        "headers",
        "directory",
        "private_key",
        "passphrase",
        "host_key",
        "known_hosts",
        "bucket",
        "region",
        "profile",
    ];

    /// Takes those keys, or `s3://BUCKET/FOLDER`.
    pub fn load(node: &Node, site: &Path) -> Result<Self, Mistakes> {
        let node = match node.text() {
            Ok(address) => &settings_of_address(address.trim(), node)?,
            Err(_) => node,
        };
        if let Some((key, _)) =
            node.entries()?.iter().find(|(key, _)| names::find(key, &Self::KEYS).is_none())
        {
            return Err(Mistake::unknown("key", key, Self::KEYS).at(&key.place).into());
        }
        if !matches!(Settings::read(node)?.method, Method::S3 | Method::Sftp) {
            let mistake = node.place.mistake("only the methods s3 and sftp can upload");
            return Err(mistake.fix("for a folder of this machine, write just its path").into());
        }
        Harvest::load(node, site, &[]).map(Self)
    }

    /// Never contains a secret.
    pub fn describe(&self) -> String {
        self.0.describe()
    }

    pub fn is_harvested_by(&self, harvest: &Harvest) -> bool {
        let place = |harvest: &Harvest| harvest.describe().replace("s3://", "");
        place(&self.0) == place(harvest)
    }

    /// Reads the `${NAME}` variables. The first upload connects.
    pub fn open(self) -> Result<Uploader, Mistake> {
        let directory = reveal(&self.0.settings.directory)?.unwrap_or_default();
        let (directory, folder): (_, Box<dyn WritableFolder>) = match self.0.settings.method {
            Method::S3 => {
                let store = S3::new(&self.0)?;
                (store.absolute_path(&directory), Box::new(store))
            }
            _ => (directory, Box::new(Sftp::new(&self.0)?)),
        };
        Ok(Uploader { destination: self, folder, directory })
    }
}

fn settings_of_address(address: &str, node: &Node) -> Result<Node, Mistake> {
    if !address.strip_prefix("s3://").is_some_and(|path| path.starts_with(char::is_alphanumeric)) {
        return Err(node.place.mistake("the only address that can stand here is s3://BUCKET/FOLDER").fix(
            "for SFTP, write {method: sftp, server: HOST, username: NAME, private_key: FILE, directory: FOLDER}",
        ));
    }
    let place = || node.place.clone();
    let entries = [("method", "s3"), ("directory", address)].map(|(key, value)| {
        (Located { value: key.into(), place: place() }, Node::from_text(value, place()))
    });
    Ok(Node { place: place(), value: Value::Map(Arc::new(entries)) })
}

pub struct Uploader {
    destination: Destination,
    folder: Box<dyn WritableFolder>,
    directory: String,
}

impl Uploader {
    pub fn put(
        &mut self,
        name: &str,
        content: &[u8],
        monitor: &mut dyn Monitor,
    ) -> Result<(), NetError> {
        let (path, server) = (join(&self.directory, name), self.destination.describe());
        self.destination.0.settings.retry_policy().retry(&server, monitor, |_| {
            self.folder.write(&path, content).inspect_err(|_| self.folder.disconnect())
        })
    }

    /// Of the files whose names are `chosen`, removes those that have this content.
    pub fn remove_copies(
        &mut self,
        chosen: &dyn Fn(&str) -> bool,
        content: &[u8],
    ) -> Result<(), AttemptError> {
        for entry in self.folder.list(&self.directory, chosen)? {
            let size = Some(content.len() as u64);
            let may_match = matches!(entry.item, EntryKind::File(file) if file.size == size);
            let path = join(&self.directory, &entry.name);
            if may_match && chosen(&entry.name) && self.folder.content(&path)? == content {
                self.folder.remove(&path)?;
            }
        }
        Ok(())
    }
}
