//! A pipe's file, as written.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{
    Notify, Schedule,
    limits::{HoldWhen, Percent},
};
use crate::{
    checks::PipeCheckSettings,
    formats::{FormatChoice, TextEncoding},
    intake::{Duplicates, UpdateSettings},
    model::{LastStage, Located, PipeName, Priority, RunType, SourceCode, yaml::Node},
};

/// How one source's records reach the catalog.
#[derive(Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PipeSettings {
    pub description: Option<String>,
    /// The institution that the records belong to.
    pub owner: Option<String>,
    /// The data source's code, by default the pipe's name. A record's id is `SOURCE.ID`.
    pub source: Option<Located<SourceCode>>,
    /// Another pipe, whose settings (but not its schedule) this one starts from.
    pub extends: Option<Located<PipeName>>,
    #[serde(default, rename = "type")]
    pub run_type: RunType,
    /// Where the records come from.
    pub harvest: Option<Node>,
    /// The format of the harvested files.
    #[serde(default)]
    pub format: FormatChoice,
    /// A code page that the files can't declare, such as `latin-1`.
    pub encoding: Option<TextEncoding>,
    /// The record element of plain XML or JSON.
    pub record_path: Option<String>,
    /// A rule that gives each record's id, such as `856$u`.
    pub record_id: Option<Node>,
    /// The name of a rule set, such as `marc21`.
    pub normalization: Option<Located<String>>,
    /// The name of an enrichment set, such as `standard`.
    pub enrichment: Option<Located<String>>,
    /// The name of a holdings set, such as `koha`, which says where holdings and items are.
    pub holdings: Option<Located<String>>,
    /// The sources of the authority records that control the headings. An earlier one prevails.
    #[serde(default)]
    #[schemars(with = "Vec<String>")]
    pub authorities: Vec<Located<SourceCode>>,
    #[serde(default)]
    pub priority: Priority,
    /// The percent of a delivery's records that may fail.
    pub error_threshold: Option<Percent>,
    /// The percent of the source that a reload may remove.
    pub max_deletions: Option<Percent>,
    #[serde(default)]
    pub hold_when: HoldWhen,
    #[serde(default)]
    pub last_stage: LastStage,
    /// Look for duplicates again even where nothing changed.
    #[serde(default)]
    pub force_dedup: bool,
    /// Group works again even where nothing changed.
    #[serde(default)]
    pub force_frbr: bool,
    /// A condition: such a record is stored, and kept out of the catalog.
    pub suppress_when: Option<Node>,
    /// A condition on the source record: such a record deletes the one with its id.
    pub delete_when: Option<Node>,
    pub checks: Option<Located<PipeCheckSettings>>,
    #[serde(default)]
    pub deletions: Deletions,
    pub duplicates: Option<Duplicates>,
    pub updates: Option<Located<UpdateSettings>>,
    /// A delivery is refused if one of its files has more records than this.
    pub max_records_per_file: Option<Located<u64>>,
    /// A folder that gets a CSV report on each delivered file, for whoever sent it: a path,
    /// `s3://BUCKET/FOLDER`, or settings for `s3` or `sftp` as under `harvest`.
    pub partner_reports: Option<Node>,
    /// When `bibpipe serve` runs it.
    pub schedule: Option<Schedule>,
    /// Who is notified, and of which events.
    #[serde(default)]
    pub notify: Vec<Located<Notify>>,
    /// A disabled pipe keeps its records, and is left out of schedules and of `run --all`.
    #[serde(default = "yes")]
    pub enabled: bool,
}

/// How the source reports deleted records.
#[derive(Clone, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Deletions {
    /// The files that are lists of ids to delete, such as `"*deleted*.csv"`.
    pub files: Vec<Located<String>>,
    /// A rule that gives the id from a row of such a list. By default, its first column.
    pub record_id: Option<Node>,
    /// Whether `d` in leader/05 deletes. Some systems leave it on live records.
    pub by_leader: bool,
}

impl Default for Deletions {
    fn default() -> Self {
        Self { files: Vec::new(), record_id: None, by_leader: true }
    }
}

fn yes() -> bool {
    true
}
