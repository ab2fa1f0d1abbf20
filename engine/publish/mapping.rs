//! Makes a search engine's flat document from a title, by rules in YAML.

use std::sync::Arc;

use anyhow::Result;
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::marc21_records;
use crate::{
    formats,
    model::{Located, Mistake, Mistakes, RecordKey, SiteFiles, Warnings, yaml::Node},
    record::{MarcRecord, Pnx, SourceRecord},
    rules::{
        PipeInfo, Reads, Rule, RuleInput, find_set,
        schema::{FieldRules, Texts},
    },
    store::Store,
};

const FOLDER: &str = "normalization-rules/outputs";
pub const DEFAULT_MAPPING: &str = "vufind";

/// The fields of a search engine's documents. Each document also has its `id`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct OutputMappingSettings {
    /// What the mapping is for.
    #[serde(rename = "description")]
    _description: Option<String>,
    /// The mapping whose fields this one adds to or replaces.
    extends: Option<Located<String>>,
    /// The field that gets the whole MARC 21 record, as MARCXML. `none` for no such field.
    marcxml: Option<String>,
    /// The fields that hold one value, which is the rule's first.
    #[serde(default)]
    #[schemars(with = "Texts")]
    single: Vec<Located<String>>,
    /// A place for YAML anchors that the rules below use.
    #[serde(rename = "define")]
    _define: Option<Node>,
    /// A rule for each field. One with nothing after its name is left out.
    #[schemars(with = "Option<FieldRules>")]
    fields: Option<Node>,
}

struct Field {
    name: String,
    rule: Rule,
    is_single: bool,
}

#[derive(Default)]
pub struct OutputMapping {
    fields: Vec<Field>,
    marcxml: Option<String>,
}

/// What a document is made from: its id, its PNX, and the record that describes it.
pub type DocumentInput<'a> = (&'a str, &'a Pnx, RecordKey);
pub type Document = Map<String, Value>;

impl OutputMapping {
    pub fn load(name: &Located<String>, files: &dyn SiteFiles) -> Result<Self, Mistakes> {
        Self::read(name, &mut Vec::new(), files)
    }

    fn read(
        name: &Located<String>,
        open: &mut Vec<Arc<str>>,
        files: &dyn SiteFiles,
    ) -> Result<Self, Mistakes> {
        let file = find_set(FOLDER, "mapping", name, open, files)?;
        let settings: OutputMappingSettings = file.yaml()?.read()?;
        open.push(file.name);
        let parent = settings.extends.map(|parent| Self::read(&parent, open, files));
        let (mut mapping, mut mistakes) =
            (parent.transpose()?.unwrap_or_default(), Mistakes::default());
        mapping.marcxml = settings.marcxml.or(mapping.marcxml).filter(|field| field != "none");
        for (name, rule) in settings.fields.as_ref().map_or(Ok(&[][..]), Node::entries)? {
            if &*name.value == "id" {
                let mistake = name.place.mistake("`id` is always the title's own id");
                mistakes.add(mistake.fix("remove this field, or give it another name"));
            }
            let rule = mistakes.keep(Rule::after_mapping(rule, Reads::Marc21, files));
            match (rule, mapping.field(name)) {
                (Some(rule), Some(inherited)) => inherited.rule = rule,
                (Some(rule), None) => {
                    mapping.fields.push(Field {
                        name: name.value.to_string(),
                        rule,
                        is_single: false,
                    });
                }
                (None, _) => {}
            }
        }
        // Stop here, or a field with an invalid rule would also be reported as unknown.
        let mut mapping = mistakes.or(mapping)?;
        for name in &settings.single {
            let Some(field) = mapping.field(name) else {
                let known = mapping.fields.iter().map(|field| field.name.as_str());
                return Err(Mistake::unknown("field", name, known).at(&name.place).into());
            };
            field.is_single = true;
        }
        Ok(mapping)
    }

    fn field(&mut self, name: &str) -> Option<&mut Field> {
        self.fields.iter_mut().find(|field| field.name == name)
    }

    /// In the order of `titles`.
    pub fn documents(&self, titles: &[DocumentInput], store: &mut Store) -> Result<Vec<Document>> {
        let keys = Vec::from_iter(titles.iter().map(|(_, pnx, key)| (*key, *pnx)));
        let records = marc21_records(&keys, store)?;
        let titles = titles.par_iter().zip(records);
        Ok(titles.map(|((id, pnx, _), marc)| self.document(id, pnx, marc)).collect())
    }

    fn document(&self, id: &str, pnx: &Pnx, marc: Option<MarcRecord>) -> Document {
        let mut document = Document::from_iter([("id".into(), id.into())]);
        let record = marc.map_or(SourceRecord::Rows(Vec::new()), SourceRecord::Marc);
        let (pipe, mut warnings) = (PipeInfo::default(), Warnings::default());
        let subject = RuleInput { record: &record, raw: None, pipe: &pipe, source_id: id };
        for Field { name, rule, is_single } in &self.fields {
            let mut values = rule.values_with(subject, Some(pnx), name, &mut warnings);
            if !values.is_empty() {
                let value = if *is_single { values.swap_remove(0).into() } else { values.into() };
                document.insert(name.clone(), value);
            }
        }
        if let (Some(name), SourceRecord::Marc(marc)) = (&self.marcxml, &record) {
            let mut xml = Vec::new();
            formats::write_marcxml(marc, &mut xml, &mut warnings);
            document.insert(name.clone(), String::from_utf8_lossy(&xml).into());
        }
        document
    }
}
