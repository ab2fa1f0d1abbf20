//! The keys under a pipe's `harvest:`, and which methods take them.

use std::{collections::BTreeMap, time::Duration};

use jiff::tz::TimeZone;
use schemars::JsonSchema;
use serde::Deserialize;

use super::locale::Locale;
use crate::{
    model::{Located, Mistake, Mistakes, Moment, Period, Secret, names, yaml::Node},
    net::RetryPolicy,
};

/// Where a pipe's records come from.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[schemars(rename = "Harvest", deny_unknown_fields)]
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
    /// The account. For S3 it is the access key, and for Sierra the API key.
    pub(super) username: Option<Secret>,
    /// Write `${NAME}` to take it from the environment. For S3 and Sierra it is the key's secret.
    pub(super) password: Option<Secret>,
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

    /// FTPS: `explicit` (or `true`), or `implicit`.
    pub(super) tls: Option<Tls>,
    /// The language of the months in the server's listings, such as `de` or `fr_FR`.
    pub(super) server_locale: Option<Located<String>>,

    /// The file of a private SSH key.
    pub(super) private_key: Option<Secret>,
    /// The passphrase of `private_key`.
    pub(super) passphrase: Option<Secret>,
    /// The server's fingerprint, as in `SHA256:…`. Not needed if it is in `known_hosts`.
    pub(super) host_key: Option<Secret>,
    /// The file of known SSH servers. `~/.ssh/known_hosts` by default.
    pub(super) known_hosts: Option<Secret>,

    /// The S3 bucket. By default, the first part of `directory`.
    pub(super) bucket: Option<Secret>,
    /// The S3 region. By default `AWS_REGION`, the profile's, or `us-east-1`.
    pub(super) region: Option<Secret>,
    /// The profile in `~/.aws` that has the access key. By default `AWS_PROFILE`, or `default`.
    pub(super) profile: Option<Secret>,

    /// The OAI-PMH metadata prefix. `oai_dc` by default.
    metadata_format: Option<String>,
    /// One OAI-PMH set, or a list of them. The whole repository by default.
    #[serde(default)]
    pub(super) set: Vec<String>,
    /// Set it to `false` for a server whose tokens are percent-encoded already.
    pub(super) encode_resumption_token: Option<bool>,
    /// How far before the last run the next one starts, for changes that show late. 5m by default.
    pub(super) overlap: Option<Period>,
    /// A wait between pages, for a server that asks for one.
    pub(super) pause: Option<Period>,
    /// Records to ask for at a time. 500 for Sierra and 100 for Polaris by default.
    pub(super) page_size: Option<Located<u16>>,
    /// Whether to harvest Sierra's or Polaris's items. They are if the pipe has `holdings`.
    pub(super) items: Option<bool>,

    /// Sierra's Bib Code 3 values that hide a record, beside its own suppressed flag.
    #[serde(default)]
    pub(super) suppress_codes: Vec<String>,

    /// The Polaris API's access id.
    pub(super) access_id: Option<Secret>,
    /// The Polaris API's access key.
    pub(super) access_key: Option<Secret>,
    /// The domain of the Polaris staff account.
    pub(super) domain: Option<Secret>,
    /// The Polaris server's time zone, such as `America/Chicago`.
    time_zone: Option<Located<String>>,
    /// Set it to `false` if the library's Polaris keeps no deleted records, and so can't list them.
    pub(super) keeps_deleted_records: Option<bool>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub(super) enum Method {
    /// A folder of this machine.
    Copy,
    Ftp,
    Sftp,
    /// OAI-PMH.
    #[serde(alias = "oai_pmh")]
    Oai,
    /// Amazon S3, or a store that works like it.
    S3,
    /// The Sierra REST API.
    Sierra,
    /// The Polaris API, PAPI.
    Polaris,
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

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(super) enum Tls {
    #[serde(alias = "false", alias = "no", alias = "off")]
    None,
    /// The connection starts plain, and turns to TLS before the login.
    #[serde(alias = "true", alias = "yes", alias = "on")]
    Explicit,
    /// TLS from the first byte, usually on port 990.
    Implicit,
}

/// The keys that only some methods take.
const METHOD_KEYS: &[(&[Method], &[&str])] = {
    use Method::{Copy, Ftp, Oai, Polaris, S3, Sftp, Sierra};
    &[
        (
            &[Ftp, Sftp, Oai, S3, Sierra, Polaris],
            &["server", "username", "password", "retries", "retry_wait", "timeout"],
        ),
        (&[Ftp, Oai, S3, Sierra, Polaris], &["ca_file"]),
        (&[Oai, S3, Sierra, Polaris], &["proxy", "headers"]),
        (&[Copy, Ftp, Sftp, S3], &["directory", "files", "recursive", "file_format", "order"]),
        (&[Copy, Ftp, Sftp, S3], &["newest_only", "settle", "delete_after_copy", "move_to"]),
        (&[Ftp], &["tls", "server_locale"]),
        (&[Sftp], &["private_key", "passphrase", "host_key", "known_hosts"]),
        (&[S3], &["bucket", "region", "profile"]),
        (&[Oai], &["metadata_format", "set", "encode_resumption_token"]),
        (&[Oai, Sierra, Polaris], &["overlap", "pause"]),
        (&[Sierra, Polaris], &["page_size", "items"]),
        (&[Sierra], &["suppress_codes"]),
        (&[Polaris], &["access_id", "access_key", "domain", "time_zone", "keeps_deleted_records"]),
    ]
};

/// The names of the methods that accept a key. Empty if all do.
pub fn methods_taking(key: &str) -> Vec<String> {
    let rows = METHOD_KEYS.iter().filter(|(_, keys)| keys.contains(&key));
    rows.flat_map(|(methods, _)| methods.iter().map(Method::to_string)).collect()
}

impl Method {
    /// Of each group of keys, one must be set.
    fn required_keys(self) -> &'static [&'static [&'static str]] {
        match self {
            Self::Copy => &[&["directory"]],
            Self::Ftp | Self::Oai => &[&["server"]],
            Self::Sftp => &[&["server"], &["username"], &["password", "private_key"]],
            Self::S3 => &[&["bucket", "directory", "server"]],
            Self::Sierra => &[&["server"], &["username"], &["password"]],
            Self::Polaris => {
                &[&["server"], &["username"], &["password"], &["access_id"], &["access_key"]]
            }
        }
    }
}

impl Settings {
    pub(super) fn mistakes(&self, node: &Node) -> Mistakes {
        let mut mistakes = Mistakes::default();
        let method = self.method;
        for (key, _) in node.entries().unwrap_or_default() {
            let row = METHOD_KEYS.iter().find(|(_, keys)| names::find(key, keys).is_some());
            if let Some((methods, _)) = row.filter(|(methods, _)| !methods.contains(&method)) {
                let methods: Vec<String> = methods.iter().map(Method::to_string).collect();
                let cause = format!("the {method} method does not use `{}`", key.value);
                let fix = format!("remove it; it is for {}", methods.join(", "));
                mistakes.add(key.place.mistake(cause).fix(fix));
            }
        }
        let is_set = |key: &&str| {
            node.get(key).is_some_and(|value| value.text().is_ok_and(|t| !t.trim().is_empty()))
        };
        for keys in method.required_keys().iter().filter(|keys| !keys.iter().any(is_set)) {
            let cause = format!("the {method} method needs `{}`", keys.join("` or `"));
            mistakes.add(node.place.mistake(cause).fix(format!("add a line `{}: …`", keys[0])));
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
        mistakes.keep(Locale::new(self.server_locale.as_ref()));
        mistakes.keep(self.time_zone());
        mistakes
    }

    pub(super) fn server(&self) -> Result<&Secret, Mistake> {
        self.server.as_ref().ok_or_else(|| Mistake::new("`server` is missing"))
    }

    pub(super) fn time_zone(&self) -> Result<Option<TimeZone>, Mistake> {
        let find = |name: &Located<String>| {
            TimeZone::get(name.trim()).map_err(|_| {
                let mistake = name.place.mistake(format!("unknown time zone {:?}", name.value));
                mistake.fix("write one such as America/Chicago")
            })
        };
        self.time_zone.as_ref().map(find).transpose()
    }

    pub(super) fn metadata_format(&self) -> &str {
        self.metadata_format.as_deref().map_or("oai_dc", str::trim)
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
