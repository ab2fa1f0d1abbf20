//! Fetches what a source has to offer into a run's folder, as files or pages.
//!
//! Every method stands behind [`Harvester`]. Nothing here knows the store or the rules: what was
//! taken before comes in with the [`Request`], and what is fetched goes to the [`Receiver`].

mod delivery;
mod files;
mod services;
mod settings;

use std::path::{Path, PathBuf};

pub use delivery::{Finished, HarvestError, Harvested, Harvester, Kind, Receiver, Request};
use files::{FileHarvester, Selection};
use services::{Oai, Paged, Polaris, Repository, Sierra};
use settings::{Method, reveal};
pub use settings::{Settings, methods_taking};

use crate::model::{Fingerprint, Located, Mistake, Mistakes, Secret, yaml::Node};
use crate::net::{Host, HttpClient, HttpOptions, base_url};

/// A pipe's checked `harvest:` settings.
#[derive(Clone, Debug)]
pub struct Harvest {
    settings: Settings,
    /// The settings with each `${NAME}` left as it is, which is how they are shown and compared.
    written: Node,
    selection: Selection,
    site: PathBuf,
}

impl Harvest {
    /// Files that match `deletion_lists` are taken too, whatever `files` and `file_format` say.
    pub fn load(
        node: &Node,
        site: &Path,
        deletion_lists: &[Located<String>],
    ) -> Result<Self, Mistakes> {
        let settings: Settings = node.read()?;
        let mut mistakes = settings.mistakes(node);
        let Some(selection) = mistakes.keep(Selection::new(&settings, deletion_lists)) else {
            return Err(mistakes);
        };
        let harvest = Self { settings, written: node.clone(), selection, site: site.into() };
        // What is written with a variable can be checked only on connecting.
        let is_plain = |key| !harvest.written(key).contains("${");
        if is_plain("server") {
            mistakes.keep(harvest.check_server());
        }
        if is_plain("directory") && is_plain("move_to") {
            mistakes.keep(harvest.check_move_to());
        }
        mistakes.or(harvest)
    }

    fn check_server(&self) -> Result<(), Mistake> {
        let Some(server) = &self.settings.server else { return Ok(()) };
        match self.settings.method {
            Method::Copy => Ok(()),
            method @ (Method::Ftp | Method::Sftp) => {
                Host::new(server, &method.to_string(), 0).map(drop)
            }
            Method::Oai => Repository::base(server).map(drop),
            Method::S3 | Method::Sierra | Method::Polaris => base_url(server).map(drop),
        }
    }

    fn check_move_to(&self) -> Result<(), Mistake> {
        let Some(move_to) = &self.settings.move_to else { return Ok(()) };
        let directory = reveal(&self.settings.directory)?.unwrap_or_default();
        if self.is_same_folder(&move_to.reveal()?, &directory) {
            let mistake = move_to.place().mistake("`move_to` is the harvested directory");
            return Err(mistake.fix("name another folder"));
        }
        Ok(())
    }

    /// On a server, a relative path is taken to start at the top, as it does for most accounts.
    fn is_same_folder(&self, one: &str, other: &str) -> bool {
        let start = if self.settings.method == Method::Copy { &self.site } else { Path::new("/") };
        let whole = |path: &str| std::path::absolute(start.join(path)).ok();
        whole(one) == whole(other)
    }

    /// As in `sftp exports.north.example/outgoing`. Never holds a secret.
    pub fn describe(&self) -> String {
        let sets = self.sets();
        let sets = if sets.is_empty() { sets } else { format!(", set {sets}") };
        format!("{} {}{sets}", self.settings.method, self.address())
    }

    /// Which folder or set this is. When it changes, a stored position no longer applies.
    pub fn origin(&self) -> Fingerprint {
        let mut patterns: Vec<&str> = self.settings.files.iter().map(|p| p.as_str()).collect();
        patterns.sort_unstable();
        let query = self.written("server").split_once('?').map_or("", |(_, query)| query);
        Fingerprint::of(self.describe())
            .and(query)
            .and(patterns.join("\n"))
            .and(self.settings.metadata_format())
    }

    /// Reads the `${NAME}` variables. The first use of the harvester connects.
    pub fn open(&self) -> Result<Box<dyn Harvester>, HarvestError> {
        Ok(match self.settings.method {
            Method::Copy | Method::Ftp | Method::Sftp | Method::S3 => {
                Box::new(FileHarvester::open(self)?)
            }
            Method::Oai => Box::new(Paged::new(self, Oai::new(self)?)),
            Method::Sierra => Box::new(Paged::new(self, Sierra::new(self)?)),
            Method::Polaris => Box::new(Paged::new(self, Polaris::new(self)?)),
        })
    }

    /// A file of this machine that a setting names.
    fn path(&self, setting: &Option<Secret>) -> Result<Option<PathBuf>, Mistake> {
        Ok(reveal(setting)?.map(|path| match (path.strip_prefix("~/"), std::env::home_dir()) {
            (Some(below), Some(home)) => home.join(below),
            _ => self.site.join(path),
        }))
    }

    /// `login` is for basic authentication.
    fn http_client(&self, login: Option<(String, String)>) -> Result<HttpClient, Mistake> {
        let settings = &self.settings;
        let headers = settings.headers.iter().map(|(name, it)| Ok((name.clone(), it.reveal()?)));
        let options = HttpOptions {
            retry_policy: settings.retry_policy(),
            ca_file: self.path(&settings.ca_file)?,
            proxy: reveal(&settings.proxy)?,
            headers: headers.collect::<Result<_, Mistake>>()?,
            login,
        };
        HttpClient::new(&options).map_err(|mistake| mistake.at(&self.written.place))
    }

    /// The username and password, if there is a username.
    fn login(&self) -> Result<Option<(String, String)>, Mistake> {
        let password = reveal(&self.settings.password)?.unwrap_or_default();
        Ok(reveal(&self.settings.username)?.map(|username| (username, password)))
    }

    fn written(&self, key: &str) -> &str {
        self.written.get(key).and_then(|node| node.text().ok()).unwrap_or_default().trim()
    }

    fn sets(&self) -> String {
        let mut sets: Vec<&str> = self.settings.set.iter().map(|set| set.trim()).collect();
        sets.sort_unstable();
        sets.join(", ")
    }

    /// The server, without the parts of a URL that can hold a password or key.
    fn server(&self) -> String {
        let server = self.written("server");
        let (scheme, rest) = server.split_at(server.find("://").map_or(0, |at| at + 3));
        let rest = rest.split('?').next().unwrap_or_default();
        format!("{scheme}{}", rest.rsplit('@').next().unwrap_or_default().trim_end_matches('/'))
    }

    fn address(&self) -> String {
        let directory = self.written("directory").trim_start_matches("./");
        let directory = if directory == "/" { directory } else { directory.trim_end_matches('/') };
        if self.settings.method == Method::Copy {
            return directory.into();
        }
        let parts = [&self.server(), self.written("bucket"), directory.trim_start_matches('/')];
        parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("/")
    }
}
