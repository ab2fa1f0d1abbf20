//! `bibpipe.yaml`, as written.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use super::{
    MailSettings, OaiSettings, OutputSettings, SchedulerSettings, Token, User, limits::HoldWhen,
};
use crate::model::{Located, Name, Secret, yaml::Node};

/// Settings for the whole site. All are optional.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct SiteSettings {
    /// A `postgres://` URL, or the path of a SQLite file. `BIBPIPE_DATABASE` overrides it.
    pub database: Option<Secret>,
    /// The most connections that one bibpipe process opens to PostgreSQL.
    #[schemars(with = "Option<u16>")]
    pub max_connections: Option<Located<u16>>,
    /// A bucket for the runs' files, so that several machines need no shared folder:
    /// `s3://BUCKET/FOLDER`, or settings for `s3` as under `harvest`. It needs PostgreSQL.
    pub run_files: Option<Node>,
    /// The profile that decides which records are duplicates, and which are one work.
    #[schemars(with = "Option<crate::matching::MatchingSettings>")]
    pub matching: Option<Node>,
    /// How many days a run's harvested files are kept once they are loaded.
    pub keep_files_days: u32,
    /// How many days replaced and deleted versions of records are kept, and runs can be undone.
    pub keep_history_days: u32,
    /// For the pipes that have no `hold_when` of their own.
    pub hold_when: HoldWhen,
    /// The search engines to update, each under a name of your choice.
    pub outputs: BTreeMap<Name, OutputSettings>,
    pub oai: Option<OaiSettings>,
    pub scheduler: SchedulerSettings,
    /// Who may sign in to the console, by name.
    pub users: BTreeMap<String, User>,
    pub mail: Option<MailSettings>,
    /// Who may use the HTTP API.
    pub tokens: Vec<Token>,
    /// The largest body that may be posted to a pipe, in megabytes.
    pub max_submission_mb: u16,
}

impl Default for SiteSettings {
    fn default() -> Self {
        Self {
            database: None,
            max_connections: None,
            run_files: None,
            matching: None,
            keep_files_days: 30,
            keep_history_days: 90,
            hold_when: HoldWhen::default(),
            outputs: BTreeMap::new(),
            oai: None,
            scheduler: SchedulerSettings::default(),
            users: BTreeMap::new(),
            mail: None,
            tokens: Vec::new(),
            max_submission_mb: 20,
        }
    }
}
