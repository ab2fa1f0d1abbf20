//! The form's fields. Their hints and choices come from the settings' own schemas.

use std::sync::LazyLock;

use serde_json::Value as Json;

use crate::{
    harvest,
    model::{
        PASSWORD_KEYS, Secret, names,
        yaml::{Node, Value},
    },
    site::PipeSettings,
    web::console::markup::humanize,
};

pub const METHOD: &str = "harvest.method";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FormSection {
    About,
    Harvest,
    MoreHarvest,
    Records,
    MoreRecords,
    Runs,
    MoreRuns,
}

#[derive(PartialEq)]
pub enum InputKind {
    Line,
    /// Stored apart from the pipe and never shown, unless it names a variable.
    Secret,
    /// One on each line.
    List,
    Choice(Vec<String>),
    /// The name of a YAML file in this folder of the site.
    Set(&'static str),
    /// Has settings of its own, so only the text of the file can change it.
    Nested,
}

#[derive(PartialEq)]
pub struct Field {
    pub part: FormSection,
    pub block: Option<&'static str>,
    pub key: String,
    pub hint: String,
    /// The label of the drop-down option that leaves the key out.
    pub unset: String,
    pub kind: InputKind,
    /// The harvest methods that use it. Empty means all.
    pub methods: Vec<String>,
}

const PIPE_KEYS: [(FormSection, &[&str]); 5] = [
    (FormSection::About, &["description", "owner", "source"]),
    (FormSection::Records, &["normalization", "enrichment", "holdings", "authorities"]),
    (FormSection::MoreRecords, &["format", "encoding", "record_path", "record_id"]),
    (FormSection::Runs, &["schedule", "enabled", "priority", "error_threshold"]),
    (FormSection::MoreRuns, &["type", "last_stage", "max_deletions", "force_dedup", "force_frbr"]),
];

/// The rest of `harvest` is under "More settings".
const MAIN_HARVEST_KEYS: [&str; 18] = [
    "method",
    "server",
    "url",
    "query",
    "next",
    "username",
    "password",
    "directory",
    "files",
    "tls",
    "private_key",
    "host_key",
    "bucket",
    "metadata_format",
    "set",
    "access_id",
    "access_key",
    "domain",
];

pub static FIELDS: LazyLock<Vec<Field>> = LazyLock::new(|| {
    let settings =
        || schemars::generate::SchemaSettings::default().with(|it| it.inline_subschemas = true);
    let pipe = settings().into_generator().into_root_schema_for::<PipeSettings>().to_value();
    let harvest =
        settings().into_generator().into_root_schema_for::<harvest::Settings>().to_value();
    let own = PIPE_KEYS.iter().flat_map(|(part, keys)| {
        keys.iter().map(|key| Field::new(*part, None, key, &pipe["properties"][key]))
    });
    let harvest = harvest["properties"].as_object().into_iter().flatten().map(|(key, schema)| {
        let part = if MAIN_HARVEST_KEYS.contains(&key.as_str()) {
            FormSection::Harvest
        } else {
            FormSection::MoreHarvest
        };
        Field {
            methods: harvest::methods_taking(key),
            ..Field::new(part, Some("harvest"), key, schema)
        }
    });
    let holds = pipe["properties"]["hold_when"]["properties"].as_object().into_iter().flatten();
    let holds =
        holds.map(|(key, schema)| Field::new(FormSection::Runs, Some("hold_when"), key, schema));
    own.chain(harvest).chain(holds).collect()
});

/// The named values that a schema allows, wherever in it they stand.
fn choices(schema: &Json) -> Vec<String> {
    let list = |key: &str| schema[key].as_array().into_iter().flatten();
    let own = list("enum").chain([&schema["const"]]).filter_map(Json::as_str).map(str::to_owned);
    own.chain(list("oneOf").chain(list("anyOf")).flat_map(choices)).collect()
}

/// Patterns and schedules are often copied from YAML with their quotes.
fn unquoted(text: &str) -> &str {
    let text = text.trim();
    text.strip_prefix('"').and_then(|text| text.strip_suffix('"')).unwrap_or(text)
}

/// What to write for a typed password. Only a whole `${NAME}` is taken for a variable.
pub fn written_password(typed: &str) -> String {
    let name = typed.trim().strip_prefix("${").and_then(|rest| rest.strip_suffix('}'));
    match name.is_some_and(|name| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')) {
        true => typed.trim().to_owned(),
        false => Secret::escaped(typed),
    }
}

impl Field {
    fn new(part: FormSection, block: Option<&'static str>, key: &str, schema: &Json) -> Self {
        let is = |kind: &str| schema["type"] == kind || schema["type"][0] == kind;
        let kind = match (key, choices(schema)) {
            ("normalization", _) => InputKind::Set("normalization-rules"),
            ("enrichment", _) => InputKind::Set("enrichment"),
            ("holdings", _) => InputKind::Set(crate::holdings::FOLDER),
            (key, _) if PASSWORD_KEYS.contains(&key) => InputKind::Secret,
            (_, choices) if !choices.is_empty() => InputKind::Choice(choices),
            _ if is("boolean") => InputKind::Choice(vec!["true".into(), "false".into()]),
            _ if is("array") => InputKind::List,
            _ if is("object") => InputKind::Nested,
            _ => InputKind::Line,
        };
        // These need more said of them than an editor's tooltip does.
        let hint = match key {
            "method" => "`copy` reads a folder of this machine, and `oai` is OAI-PMH.".to_owned(),
            "schedule" => {
                "Cron, as in `30 4 * * *` for 4:30 each night, or an interval, as in `every 2h`."
                    .to_owned()
            }
            "password" => "It is stored apart from the pipe's file, and never shown. Or write \
                           `${NAME}` to take it from the environment. For S3 and Sierra it is the \
                           key's secret."
                .to_owned(),
            _ => schema["description"].as_str().unwrap_or_default().replace('"', "`"),
        };
        let unset = match &schema["default"] {
            _ if matches!(kind, InputKind::Set(_)) || key == "method" => "None".to_owned(),
            Json::String(value) => format!("Default ({value})"),
            Json::Bool(value) => format!("Default ({value})"),
            _ => "Default".to_owned(),
        };
        Self { part, block, key: key.to_owned(), hint, unset, kind, methods: Vec::new() }
    }

    pub fn named(name: &str) -> Option<&'static Self> {
        FIELDS.iter().find(|field| field.name() == name)
    }

    pub fn label(&self) -> String {
        match (self.block, self.key.as_str()) {
            (_, "tls") => "TLS".into(),
            (_, "url") => "URL".into(),
            (_, "token_url") => "Token URL".into(),
            (Some("hold_when"), harm) => format!("Hold when {harm}"),
            (_, key) => humanize(key),
        }
    }

    pub fn name(&self) -> String {
        self.block.map_or_else(|| self.key.clone(), |block| format!("{block}.{}", self.key))
    }

    pub fn applies_to(&self, method: &str) -> bool {
        self.methods.is_empty() || self.methods.iter().any(|own| own == method)
    }

    pub fn node<'a>(&self, file: &'a Node) -> Option<&'a Node> {
        self.block.map_or(Some(file), |block| file.get(block))?.get(&self.key)
    }

    /// The file's value as the form shows it, or `None` if no form field can hold it.
    pub fn shown(&self, file: &Node) -> Option<String> {
        let Some(node) = self.node(file).filter(|node| !matches!(node.value, Value::Empty)) else {
            return (!matches!(self.kind, InputKind::Nested)).then(String::new);
        };
        let line = |node: &Node| {
            Some(node.text().ok()?.trim_end_matches('\n').to_owned())
                .filter(|text| !text.contains(['\n', '\r']))
        };
        match &self.kind {
            InputKind::List => {
                Some(node.items().iter().map(line).collect::<Option<Vec<_>>>()?.join("\n"))
            }
            InputKind::Choice(choices) => line(node).map(|text| {
                choices
                    .iter()
                    .find(|choice| {
                        names::same(choice, &text) || names::same(&format!("{choice}_pmh"), &text)
                    })
                    .cloned()
                    .unwrap_or(text)
            }),
            _ => line(node),
        }
    }

    /// What goes into the file for what was typed. `null` leaves the key out.
    pub fn value(&self, typed: &str) -> Json {
        let lines = Vec::from_iter(typed.lines().map(unquoted).filter(|line| !line.is_empty()));
        match (&self.kind, &lines[..]) {
            (_, []) => Json::Null,
            (InputKind::Secret, _) => typed.into(),
            (InputKind::List, [_, _, ..]) => lines.into(),
            (InputKind::List, [only]) => (*only).into(),
            _ if self.key == "schedule" => unquoted(typed).into(),
            _ => typed.trim().into(),
        }
    }
}
