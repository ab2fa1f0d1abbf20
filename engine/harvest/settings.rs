//! The keys under a pipe's `harvest:` that several methods share.

use std::{collections::BTreeMap, time::Duration};

use schemars::JsonSchema;
use serde::Deserialize;
use strum::VariantArray;

use super::method::{Method, add_own_keys, all_keys, methods_taking};
use crate::{
    model::{
        Located, Mistake, Mistakes, Moment, Period, Secret, names,
        yaml::{Node, Value, unindented},
    },
    net::RetryPolicy,
};

/// Where a pipe's records come from.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[schemars(rename = "Harvest", deny_unknown_fields, transform = add_own_keys)]
pub struct Settings {
    /// How the source is reached.
    pub(super) method: Method,
    /// Take nothing older than this date and time, which is in UTC unless it names a zone.
    pub(super) from: Option<Moment>,
    /// Start every run at `from`, and not where the last good run ended.
    #[serde(default)]
    pub(super) static_date: bool,

    /// `host` or `host:port` for FTP and SFTP; the base URL for the other methods.
    pub(super) server: Option<Secret>,
    /// A web address, or for `http` a list. `{since}` in it is the time of the last run, and for
    /// `http`, `{date}` is each recent day.
    #[serde(default)]
    pub(super) url: Vec<Secret>,
    /// The account. For S3 it is the access key, and for Sierra the API key.
    pub(super) username: Option<Secret>,
    /// Write `${NAME}` to take it from the environment. For S3 and Sierra it is the key's secret.
    pub(super) password: Option<Secret>,
    /// A bearer token, instead of a login. Write `${NAME}` to take it from the environment.
    pub(super) token: Option<Secret>,
    /// Where OAuth gives a token for `client_id` and `client_secret`.
    pub(super) token_url: Option<Secret>,
    /// The OAuth client's id.
    pub(super) client_id: Option<Secret>,
    /// The OAuth client's secret.
    pub(super) client_secret: Option<Secret>,
    /// The OAuth scopes to ask for, with spaces between them.
    pub(super) scope: Option<Secret>,
    /// How often to retry after a temporary error. 3 by default.
    retries: Option<u16>,
    /// The wait before the first retry, doubled for each further one. 1s by default.
    retry_wait: Option<Period>,
    /// How long the server may stay silent. 1m for FTP and SFTP and 5m for the others by default.
    timeout: Option<Located<Period>>,
    /// A PEM file with the server's own certificate, or that of the authority that signed it.
    pub(super) ca_file: Option<Secret>,
    /// The URL of an HTTP proxy. By default, `HTTPS_PROXY`, `HTTP_PROXY` and `NO_PROXY` apply.
    pub(super) proxy: Option<Secret>,
    /// Further HTTP headers, such as an API key.
    #[serde(default)]
    pub(super) headers: BTreeMap<String, Secret>,

    /// The folder that holds the files.
    pub(super) directory: Option<Secret>,
    /// The files to take: a pattern such as "*.mrc", or a list of them. All, by default.
    /// For `http`, the links to take from the page at `url`.
    #[serde(default)]
    pub(super) files: Vec<Located<String>>,
    /// Look in subfolders too.
    #[serde(default)]
    pub(super) recursive: bool,
    /// Take only files whose name ends this way. Their content decides how they are opened.
    #[serde(default)]
    pub(super) file_format: FileFormat,
    /// `time` (the default), `name`, or a regex that captures a date from each file's name.
    pub(super) order: Option<Located<String>>,
    /// Take only the last file, or all those with the last captured date.
    #[serde(default)]
    pub(super) newest_only: bool,
    /// Time unchanged before a file counts as uploaded. 1s for `copy` and S3, else 2s.
    pub(super) settle: Option<Period>,
    /// Delete each file from the source once its records are stored.
    #[serde(default)]
    pub(super) delete_after_copy: bool,
    /// Move each file to this folder of the source once its records are stored.
    pub(super) move_to: Option<Secret>,

    /// How far before the last run the next one starts, for changes that show late. 5m by default,
    /// or 31d for a `url` with `{date}`.
    pub(super) overlap: Option<Period>,
    /// A wait between pages, for a server that asks for one.
    pub(super) pause: Option<Period>,
    /// Records to ask for at a time. 500 for Sierra, and 100 for Polaris and SRU by default.
    pub(super) page_size: Option<Located<u16>>,
    /// Whether to harvest Sierra's or Polaris's items. They are if the pipe has `holdings`.
    pub(super) items: Option<bool>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(super) enum FileFormat {
    #[default]
    Auto,
    #[serde(rename = "tar.gz", alias = "tgz")]
    TarGz,
    Tar,
    #[serde(alias = "gzip")]
    Gz,
    Zip,
    Warc,
    #[serde(rename = "warc.gz")]
    WarcGz,
    /// Any file that is none of the others.
    Plain,
}

/// The settings that have one of these keys.
pub(super) fn with_keys(node: &Node, keys: &[&str]) -> Result<Node, Mistake> {
    let entries = node.entries()?.iter().filter(|(key, _)| names::find(key, keys).is_some());
    Ok(Node { place: node.place.clone(), value: Value::Map(entries.cloned().collect()) })
}

impl Settings {
    /// Leaves each method's own keys unread.
    pub(super) fn read(node: &Node) -> Result<Self, Mistake> {
        let (mut keys, mut above) = (all_keys(), None);
        for entry @ (key, _) in node.entries()? {
            if names::find(key, &keys).is_none() {
                let mistake = Mistake::unknown("key", key, keys.iter().copied()).at(&key.place);
                let above = above.filter(|_| names::closest(key, &keys).is_none());
                return Err(unindented(mistake, above));
            }
            above = Some(entry);
        }
        keys.retain(|key| !Method::VARIANTS.iter().any(|it| it.own_keys().any(|own| own == *key)));
        with_keys(node, &keys)?.read()
    }

    pub(super) fn mistakes(&self, node: &Node) -> Mistakes {
        let mut mistakes = Mistakes::default();
        let (method, known) = (self.method, all_keys());
        for (key, _) in node.entries().unwrap_or_default() {
            if let Some(name) = names::find(key, &known).filter(|name| !method.takes(name)) {
                let cause = format!("the {method} method does not use `{}`", key.value);
                let fix = format!("remove it; it is for {}", methods_taking(name).join(", "));
                mistakes.add(key.place.mistake(cause).fix(fix));
            }
        }
        let is_filled = |value: &Node| value.text().is_ok_and(|text| !text.trim().is_empty());
        let is_set = |key: &&str| node.get(key).is_some_and(|it| it.items().iter().any(is_filled));
        for keys in method.spec().required_keys.iter().filter(|keys| !keys.iter().any(is_set)) {
            let cause = format!("the {method} method needs `{}`", keys.join("` or `"));
            mistakes.add(node.place.mistake(cause).fix(format!("add a line `{}: …`", keys[0])));
        }
        let oauth = ["token_url", "client_id", "client_secret"];
        if let Some(set) = oauth.iter().chain(&["scope"]).find(|key| is_set(key))
            && let Some(missing) = oauth.iter().find(|key| !is_set(key) && method.takes(key))
        {
            let mistake = node.place.mistake(format!("`{set}` needs `{missing}`"));
            mistakes.add(mistake.fix(format!("add a line `{missing}: …`")));
        }
        if let [one, other, ..] =
            Vec::from_iter(["username", "token", "token_url"].into_iter().filter(is_set))[..]
        {
            let cause = format!("`{one}` and `{other}` are two ways to log in");
            mistakes
                .add(node.get(other).unwrap_or(node).place.mistake(cause).fix("keep one of them"));
        }
        if let Some(move_to) = self.move_to.as_ref().filter(|_| self.delete_after_copy) {
            let mistake = move_to.place().mistake("a file can't be both deleted and moved");
            mistakes.add(mistake.fix("keep either `delete_after_copy` or `move_to`"));
        }
        if let Some(timeout) = self.timeout.as_ref().filter(|timeout| timeout.0.as_millis() == 0) {
            mistakes.add(timeout.place.mistake("`timeout` can't be 0").fix("try 5m"));
        }
        if let Some(size) = self.page_size.as_ref().filter(|size| size.value == 0) {
            mistakes.add(size.place.mistake("`page_size` can't be 0").fix("try 100"));
        }
        mistakes
    }

    pub(super) fn server(&self) -> Result<&Secret, Mistake> {
        self.server.as_ref().ok_or_else(|| Mistake::new("`server` is missing"))
    }

    pub(super) fn retry_policy(&self) -> RetryPolicy {
        let mut defaults = RetryPolicy::default();
        // A web service may work for minutes on one page. A file server has nothing to work out.
        if matches!(self.method, Method::Ftp | Method::Sftp) {
            defaults.timeout = Duration::from_mins(1);
        }
        RetryPolicy {
            retries: self.retries.unwrap_or(defaults.retries),
            first_wait: self.retry_wait.map_or(defaults.first_wait, |wait| wait.0),
            timeout: self.timeout.as_ref().map_or(defaults.timeout, |timeout| timeout.0),
        }
    }
}

/// The value of a connection setting, if it is set.
pub(super) fn reveal(setting: &Option<Secret>) -> Result<Option<String>, Mistake> {
    setting.as_ref().map(Secret::reveal).transpose()
}
