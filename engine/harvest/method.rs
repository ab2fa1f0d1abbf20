//! The table of methods. A new method needs a file with its [`MethodSpec`], and a row here.

use std::sync::LazyLock;

use schemars::{JsonSchema, Schema, SchemaGenerator, generate::SchemaSettings};
use serde::Deserialize;
use serde_json::{Map, Value};
use strum::VariantArray;

use super::{
    config::Harvest,
    delivery::{HarvestError, Harvester},
    files, services,
};
use crate::model::Mistakes;

macro_rules! methods {
    ($($(#[$attribute:meta])* $name:ident => $spec:path,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
        #[derive(strum::Display, strum::VariantArray)]
        #[serde(rename_all = "snake_case")]
        #[strum(serialize_all = "snake_case")]
        pub enum Method {
            $($(#[$attribute])* $name,)*
        }

        impl Method {
            pub fn spec(self) -> &'static MethodSpec {
                match self {
                    $(Self::$name => &$spec,)*
                }
            }
        }
    };
}

methods! {
    /// A folder of this machine.
    Copy => files::copy::METHOD,
    Ftp => files::ftp::METHOD,
    Sftp => files::sftp::METHOD,
    /// OAI-PMH.
    #[serde(alias = "oai_pmh")]
    Oai => services::oai::METHOD,
    /// Amazon S3, or a store that works like it.
    S3 => files::s3::METHOD,
    /// The Sierra REST API.
    Sierra => services::sierra::METHOD,
    /// The Polaris API, PAPI.
    Polaris => services::polaris::METHOD,
    /// Files on a web server.
    #[serde(alias = "https")]
    Http => files::http::METHOD,
    /// The records that an SRU search finds.
    Sru => services::sru::METHOD,
    /// A JSON interface that lists its records a page at a time.
    JsonApi => services::json_api::METHOD,
}

pub type Keys = &'static [&'static str];

/// All that the settings, their schema, the console's form and a run need to know of a method.
pub struct MethodSpec {
    /// The keys of `Settings` that it takes, besides `COMMON_KEYS`.
    pub shared_keys: &'static [Keys],
    /// The schema of the keys that no other method has, which [`Harvest::own_settings`] reads.
    pub own_keys: fn(&mut SchemaGenerator) -> Schema,
    /// Of each group of keys, one must be set.
    pub required_keys: &'static [Keys],
    /// Finds the mistakes that show without connecting, and without any `${NAME}`.
    pub check: fn(&Harvest) -> Result<(), Mistakes>,
    pub open: fn(&Harvest) -> Result<Box<dyn Harvester>, HarvestError>,
}

pub const COMMON_KEYS: Keys = &["method", "from", "static_date"];
pub const CONNECTION_KEYS: Keys = &["username", "password", "retries", "retry_wait", "timeout"];
pub const HTTP_KEYS: Keys = &["ca_file", "proxy", "headers"];
pub const TOKEN_KEYS: Keys = &["token", "token_url", "client_id", "client_secret", "scope"];
pub const SELECTION_KEYS: Keys = &["files", "file_format", "order", "newest_only"];
pub const FOLDER_KEYS: Keys = &["directory", "recursive", "settle", "delete_after_copy", "move_to"];
pub const PAGING_KEYS: Keys = &["overlap", "pause"];

/// The schema of each own key, by the method's position.
static OWN_KEYS: LazyLock<Vec<Map<String, Value>>> = LazyLock::new(|| {
    let settings = SchemaSettings::draft07().with(|it| it.inline_subschemas = true);
    let mut generator = settings.into_generator();
    let properties = |method: &Method| {
        let schema = (method.spec().own_keys)(&mut generator);
        schema.get("properties").and_then(Value::as_object).cloned().unwrap_or_default()
    };
    Method::VARIANTS.iter().map(properties).collect()
});

impl Method {
    pub fn own_keys(self) -> impl Iterator<Item = &'static str> {
        OWN_KEYS[self as usize].keys().map(String::as_str)
    }

    pub fn keys(self) -> impl Iterator<Item = &'static str> {
        let shared = self.spec().shared_keys.iter().copied().flatten();
        COMMON_KEYS.iter().chain(shared).copied().chain(self.own_keys())
    }

    pub fn takes(self, key: &str) -> bool {
        self.keys().any(|own| own == key)
    }
}

/// The keys of all methods.
pub fn all_keys() -> Vec<&'static str> {
    let mut keys = Vec::from_iter(Method::VARIANTS.iter().flat_map(|method| method.keys()));
    keys.sort_unstable();
    keys.dedup();
    keys
}

/// The names of the methods that accept a key. Empty if all do.
pub fn methods_taking(key: &str) -> Vec<String> {
    let taking = |method: &&Method| method.takes(key) && !COMMON_KEYS.contains(&key);
    Method::VARIANTS.iter().filter(taking).map(Method::to_string).collect()
}

/// Completes the schema of the shared settings.
pub fn add_own_keys(schema: &mut Schema) {
    if let Some(Value::Object(properties)) = schema.get_mut("properties") {
        properties.extend(OWN_KEYS.iter().flat_map(Map::clone));
    }
}
