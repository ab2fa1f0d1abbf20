//! Where the catalog goes: the `outputs` and `oai` keys of `bibpipe.yaml`.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, de::Error};

use crate::model::{Located, Secret, SourceCode};

/// A search engine that is kept in sync with the merged catalog.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct OutputSettings {
    #[serde(rename = "type")]
    pub engine: EngineKind,
    /// The engine's address. For Solr it ends with the core: `http://localhost:8983/solr/biblio`.
    pub server: Secret,
    /// For OpenSearch and Elasticsearch, the name that searches use. `catalog` by default.
    pub index: Option<Located<String>>,
    /// For OpenSearch and Elasticsearch, a JSON file with the settings and mappings of a new index.
    pub index_file: Option<Located<String>>,
    /// The file in `normalization-rules/outputs` that makes a document's fields. For Solr it is
    /// `vufind` by default. Without one, the others get the lines of `export --merged`.
    pub mapping: Option<Located<String>>,
    pub username: Option<Secret>,
    /// Write `${NAME}` to take it from the environment.
    pub password: Option<Secret>,
    /// Sent with every call, as in `Authorization: ApiKey ${KEY}`.
    #[serde(default)]
    pub headers: BTreeMap<String, Secret>,
    /// A PEM file with the server's own certificate, or that of the authority that signed it.
    pub ca_file: Option<String>,
    /// How often to try again after a temporary error. 3 by default.
    pub retries: Option<u16>,
    /// With `false`, it is updated only by `bibpipe publish NAME`.
    pub enabled: Option<bool>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum EngineKind {
    Opensearch,
    Elasticsearch,
    Solr,
}

impl OutputSettings {
    pub fn is_enabled(&self) -> bool {
        self.enabled.unwrap_or(true)
    }
}

/// The OAI-PMH provider at `/oai`. With this key set it answers anyone who can reach the service.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct OaiSettings {
    /// The repository's name, as harvesters show it.
    pub name: String,
    /// Whom harvesters may write to.
    #[serde(deserialize_with = "admin_email")]
    pub admin_email: String,
    /// The middle of each identifier, `oai:DOMAIN:north.123`. Harvesters keep these, so don't
    /// change it later.
    #[serde(deserialize_with = "domain")]
    pub domain: String,
    /// The provider's address as harvesters see it, if it is behind a proxy.
    #[serde(deserialize_with = "base_url")]
    pub base_url: Option<String>,
    /// The sources that may be harvested. All, by default.
    pub sources: Option<Vec<SourceCode>>,
    /// The records in one reply, from 1 to 5000.
    #[serde(deserialize_with = "page_size")]
    pub page_size: u16,
}

fn admin_email<'de, D: Deserializer<'de>>(from: D) -> Result<String, D::Error> {
    let text = String::deserialize(from)?;
    let mailbox = text.trim().parse::<lettre::message::Mailbox>().ok();
    mailbox.map(|mailbox| mailbox.email.to_string()).ok_or_else(|| {
        D::Error::custom(format!(
            "{text:?} is not one e-mail address, such as name@library.example"
        ))
    })
}

fn base_url<'de, D: Deserializer<'de>>(from: D) -> Result<Option<String>, D::Error> {
    let Some(text) = Option::<String>::deserialize(from)? else { return Ok(None) };
    match url::Url::parse(&text) {
        Ok(url) if matches!(url.scheme(), "http" | "https") && url.query().is_none() => {
            Ok(Some(url.as_str().trim_end_matches('/').to_owned()))
        }
        _ => Err(D::Error::custom(format!(
            "{text:?} is not the provider's address, such as https://library.example/oai"
        ))),
    }
}

fn domain<'de, D: Deserializer<'de>>(from: D) -> Result<String, D::Error> {
    let domain = String::deserialize(from)?;
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || matches!(c, '.' | '-');
    match !domain.is_empty() && domain.chars().all(is_allowed) {
        true => Ok(domain),
        false => {
            Err(D::Error::custom(format!("{domain:?} is not a domain, such as library.example")))
        }
    }
}

fn page_size<'de, D: Deserializer<'de>>(from: D) -> Result<u16, D::Error> {
    match u16::deserialize(from)? {
        size @ 1..=5000 => Ok(size),
        _ => Err(D::Error::custom("`page_size` must be from 1 to 5000")),
    }
}

impl Default for OaiSettings {
    fn default() -> Self {
        Self {
            name: "Library catalog".into(),
            admin_email: "root@localhost.localdomain".into(),
            domain: "bibpipe.local".into(),
            base_url: None,
            sources: None,
            page_size: 500,
        }
    }
}
