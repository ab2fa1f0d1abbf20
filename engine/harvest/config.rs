//! A pipe's validated `harvest:` settings, and what every method derives from them.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::de::DeserializeOwned;

use super::{
    method::Method,
    selection::Selection,
    settings::{Settings, reveal, with_keys},
    template::{Placeholder, Template},
};
use crate::{
    model::{Fingerprint, Mistake, Secret, yaml::Node},
    net::{HttpClient, HttpOptions},
};

/// A pipe's checked `harvest:` settings.
#[derive(Clone, Debug)]
pub struct Harvest {
    pub(super) settings: Settings,
    /// The settings with each `${NAME}` left as it is, which is how they are shown and compared.
    pub(super) written: Node,
    pub(super) selection: Selection,
    pub(super) site: PathBuf,
    pub(super) takes_items: bool,
    /// Where the records are in a page.
    pub(super) record_path: Option<String>,
}

impl Harvest {
    /// A library system's items are harvested too where the pipe has a holdings set to read them.
    pub fn for_holdings(self, has_holdings: bool) -> Self {
        let offers_items = self.settings.method.takes("items");
        Self { takes_items: offers_items && self.settings.items.unwrap_or(has_holdings), ..self }
    }

    /// A method that counts a page's records finds them as the pipe's reader will.
    pub fn with_record_path(self, record_path: Option<String>) -> Self {
        Self { record_path, ..self }
    }

    /// The keys that only this method has, as the type in its `own_keys`.
    pub(super) fn own_settings<T: DeserializeOwned>(&self) -> Result<T, Mistake> {
        with_keys(&self.written, &Vec::from_iter(self.settings.method.own_keys()))?.read()
    }

    /// Checks `server`, unless it has a variable and so can be checked only on connecting.
    pub(super) fn check_server<T>(
        &self,
        parse: impl Fn(&Secret) -> Result<T, Mistake>,
    ) -> Result<(), Mistake> {
        let plain = self.settings.server.as_ref().filter(|it| !it.written().contains("${"));
        plain.map_or(Ok(()), |server| parse(server).map(drop))
    }

    /// Each `url` as it is written. One with a variable is checked as an address on connecting.
    pub(super) fn check_urls(&self, allowed: &[Placeholder]) -> Result<Vec<Template>, Mistake> {
        let check = |setting: &Secret| {
            let template = Template::new(setting.written(), setting.place(), allowed)?;
            if !setting.written().contains("${") {
                template.url(None, Timestamp::UNIX_EPOCH)?;
            }
            Ok(template)
        };
        self.settings.url.iter().map(check).collect()
    }

    /// A search can keep to `from` only through a `{since}` in the setting with this key.
    pub(super) fn check_from(&self, template: &Template, key: &str) -> Result<(), Mistake> {
        match self.written.get("from").filter(|_| self.settings.from.is_some()) {
            Some(from) if !template.uses(Placeholder::Since) => Err(from
                .place
                .mistake(format!("`from` has no effect, as `{key}` has no {{since}}"))
                .fix("put {since} where the server takes a date")),
            _ => Ok(()),
        }
    }

    pub(super) fn check_move_to(&self) -> Result<(), Mistake> {
        let Some(move_to) = &self.settings.move_to else { return Ok(()) };
        let directory = reveal(&self.settings.directory)?.unwrap_or_default();
        if self.is_same_folder(&move_to.reveal()?, &directory) {
            let mistake = move_to.place().mistake("`move_to` is the harvested directory");
            return Err(mistake.fix("name another folder"));
        }
        Ok(())
    }

    /// On a server, a relative path is taken to start at the top, as it does for most accounts.
    pub(super) fn is_same_folder(&self, one: &str, other: &str) -> bool {
        let start = if self.settings.method == Method::Copy { &self.site } else { Path::new("/") };
        let absolute = |path: &str| std::path::absolute(start.join(path)).ok();
        absolute(one) == absolute(other)
    }

    /// Whether loaded files are deleted from the source, or moved.
    pub fn removes_files(&self) -> bool {
        self.settings.delete_after_copy || self.settings.move_to.is_some()
    }

    pub fn is_dublin_core(&self) -> bool {
        self.settings.method == Method::Oai && self.metadata_format() == "oai_dc"
    }

    pub fn reads_local_folder(&self, path: &Path) -> bool {
        self.settings.method == Method::Copy
            && self.is_same_folder(self.written("directory"), &path.to_string_lossy())
    }

    /// As in `sftp exports.north.example/outgoing`. Never contains a secret.
    pub fn describe(&self) -> String {
        let sets = self.sets();
        let sets = if sets.is_empty() { sets } else { format!(", set {sets}") };
        format!("{} {}{sets}", self.settings.method, self.address())
    }

    /// Identifies the harvested folder or set. When it changes, a stored position no longer applies.
    pub fn origin(&self) -> Fingerprint {
        let mut patterns: Vec<&str> = self.settings.files.iter().map(|p| p.as_str()).collect();
        patterns.sort_unstable();
        let query = self.written("server").split_once('?').map_or("", |(_, query)| query);
        let origin = Fingerprint::of(self.describe())
            .and(query)
            .and(patterns.join("\n"))
            .and(self.metadata_format());
        let searches = ["url", "query", "record_schema"].map(|key| self.all_written(key)).concat();
        let origin = searches.into_iter().fold(origin, Fingerprint::and);
        if self.takes_items { origin.and("items") } else { origin }
    }

    /// The local file that a setting names.
    pub(super) fn path(&self, setting: &Option<Secret>) -> Result<Option<PathBuf>, Mistake> {
        Ok(reveal(setting)?.map(|path| match (path.strip_prefix("~/"), std::env::home_dir()) {
            (Some(below), Some(home)) => home.join(below),
            _ => self.site.join(path),
        }))
    }

    /// `login` is for basic authentication.
    pub(super) fn http_client(
        &self,
        login: Option<(String, String)>,
    ) -> Result<HttpClient, Mistake> {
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
    pub(super) fn login(&self) -> Result<Option<(String, String)>, Mistake> {
        let password = reveal(&self.settings.password)?.unwrap_or_default();
        Ok(reveal(&self.settings.username)?.map(|username| (username, password)))
    }

    pub(super) fn written(&self, key: &str) -> &str {
        self.written.get(key).and_then(|node| node.text().ok()).unwrap_or_default().trim()
    }

    /// The values of a key that takes a list.
    fn all_written(&self, key: &str) -> Vec<&str> {
        let items = self.written.get(key).map_or(&[][..], Node::items);
        items.iter().filter_map(|item| item.text().ok()).map(str::trim).collect()
    }

    /// Stored origins include it, whatever their method.
    fn metadata_format(&self) -> &str {
        self.all_written("metadata_format").first().copied().unwrap_or("oai_dc")
    }

    fn sets(&self) -> String {
        let mut sets = self.all_written("set");
        sets.sort_unstable();
        sets.join(", ")
    }

    /// The server or the first `url`, without the parts of a URL that can hold a password or key.
    pub(super) fn server(&self) -> String {
        let server = self.all_written("url").first().copied().unwrap_or(self.written("server"));
        let (scheme, rest) = server.split_at(server.find("://").map_or(0, |at| at + 3));
        let rest = rest.split('?').next().unwrap_or_default();
        format!("{scheme}{}", rest.rsplit('@').next().unwrap_or_default().trim_end_matches('/'))
    }

    pub(super) fn address(&self) -> String {
        let directory = self.written("directory").trim_start_matches("./");
        let directory = if directory == "/" { directory } else { directory.trim_end_matches('/') };
        if self.settings.method == Method::Copy {
            return directory.into();
        }
        let parts = [&self.server(), self.written("bucket"), directory.trim_start_matches('/')];
        parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("/")
    }
}
