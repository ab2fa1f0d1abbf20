//! Makes a search engine's flat document from a title, by rules in YAML.

use std::{collections::BTreeMap, sync::Arc};

use anyhow::Result;
use foldhash::HashSet;
use schemars::JsonSchema;
use serde::{Deserialize, Serializer};
use serde_json::{Map, Value};

use super::{Crosswalks, TitleView, marc::with_indexed_records};
use crate::{
    formats,
    model::{Located, Mistake, Mistakes, RecordId, SiteFiles, yaml::Node},
    record::{MarcRecord, SourceRecord},
    rules::{
        IndexedRecord, PipeInfo, Reads, Rule, RuleInput, RuleRunner, find_set,
        schema::{FieldRules, Texts},
    },
    store::{RecordState, Store},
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
    /// Which documents a group of duplicates becomes. `titles` by default.
    layout: Option<Layout>,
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

#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Layout {
    /// One merged document.
    #[default]
    Titles,
    /// A document for each member and a merged one, marked as VuFind's deduplication expects.
    Members,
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
    layout: Layout,
    crosswalks: Crosswalks,
}

type Document = Map<String, Value>;
/// A document's id, and its JSON.
pub type JsonDocument<'a> = (&'a str, Vec<u8>);

impl OutputMapping {
    pub fn load(name: &Located<String>, files: &dyn SiteFiles) -> Result<Self, Mistakes> {
        let mapping = Self::read(name, &mut Vec::new(), files)?;
        Ok(Self { crosswalks: Crosswalks::load(files)?, ..mapping })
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
        mapping.layout = settings.layout.unwrap_or(mapping.layout);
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

    /// Whether the members of a group have documents of their own.
    pub fn has_members(&self) -> bool {
        self.layout == Layout::Members
    }

    /// Of ids that no longer name a title, those that have no document either.
    pub fn removals(&self, mut ids: Vec<String>, store: &mut Store) -> Result<Vec<String>> {
        if !self.has_members() {
            return Ok(ids);
        }
        let records = Vec::from_iter(ids.iter().filter_map(|id| id.parse::<RecordId>().ok()));
        let mut by_source = BTreeMap::<&str, Vec<&str>>::new();
        records
            .iter()
            .for_each(|id| by_source.entry(id.source()).or_default().push(id.source_id()));
        let mut live = HashSet::default();
        for (source, ids) in by_source {
            let stored = store.records_by_id(source, &ids)?.into_iter();
            live.extend(
                stored.filter(|it| it.state == RecordState::Live).map(|it| it.id.to_string()),
            );
        }
        ids.retain(|id| !live.contains(id));
        Ok(ids)
    }

    /// Each with its id, in the order of `titles`. Members come before their merged document.
    pub fn documents<'a>(
        &self,
        titles: &[TitleView<'a>],
        store: &mut Store,
    ) -> Result<Vec<JsonDocument<'a>>> {
        let is_split = |title: &TitleView| self.has_members() && title.members.len() > 1;
        let members = titles.iter().filter(|title| is_split(title)).flat_map(|it| &it.members);
        let members = Vec::from_iter(members.map(|member| member.alone()));
        let mut of_members = self.one_each(&members, store)?.into_iter();
        let mut all = Vec::with_capacity(titles.len() + members.len());
        for (title, mut json) in titles.iter().zip(self.one_each(titles, store)?) {
            if is_split(title) {
                let own = of_members.by_ref().take(title.members.len());
                let own = own.map(|json| serde_json::from_slice(&json));
                let mut own: Vec<Document> = own.collect::<Result<_, _>>()?;
                let mut merged = serde_json::from_slice(&json)?;
                link(title, &mut merged, &mut own);
                for (member, document) in title.members.iter().zip(own) {
                    all.push((member.id.as_str(), serde_json::to_vec(&document)?));
                }
                json = serde_json::to_vec(&merged)?;
            }
            all.push((title.id, json));
        }
        Ok(all)
    }

    fn one_each(&self, titles: &[TitleView], store: &mut Store) -> Result<Vec<Vec<u8>>> {
        let document = |title: &TitleView, marc| self.document(title, marc);
        with_indexed_records(titles, &self.crosswalks, store, document)?.into_iter().collect()
    }

    fn document(
        &self,
        &TitleView { id, pnx, .. }: &TitleView,
        marc: Option<MarcRecord>,
    ) -> Result<Vec<u8>> {
        let mut json =
            Vec::with_capacity(marc.as_ref().map_or(0, |it| it.text_length() * 6) + 2048);
        let marcxml = self.marcxml.as_ref().filter(|_| marc.is_some());
        let record = marc.map_or(SourceRecord::Rows(Vec::new()), SourceRecord::Marc);
        let pipe = PipeInfo::default();
        let subject = RuleInput { record: &record, raw: None, pipe: &pipe, source_id: id };
        let indexed = IndexedRecord::whole(subject);
        let mut runner = RuleRunner::new(&indexed, pnx);
        let write_name = |json: &mut Vec<u8>, name: &str| {
            json.push(b',');
            serde_json::to_writer(&mut *json, name).map(|()| json.push(b':'))
        };
        json.extend(b"{\"id\":");
        serde_json::to_writer(&mut json, id)?;
        for Field { name, rule, is_single } in &self.fields {
            let mut values = runner.values(rule).peekable();
            let Some(&first) = values.peek().filter(|_| marcxml != Some(name)) else { continue };
            write_name(&mut json, name)?;
            match is_single {
                true => serde_json::to_writer(&mut json, first)?,
                false => serde_json::Serializer::new(&mut json).collect_seq(values)?,
            }
        }
        if let (Some(name), SourceRecord::Marc(marc)) = (marcxml, &record) {
            write_name(&mut json, name)?;
            formats::write_marcxml_as_json(marc, &mut json);
        }
        json.push(b'}');
        Ok(json)
    }
}

/// VuFind searches the merged document, so that needs every member's values, and then shows one of
/// the members that it lists.
fn link(title: &TitleView, merged: &mut Document, members: &mut [Document]) {
    let mut lists = BTreeMap::<&String, Vec<&Value>>::new();
    for (name, value) in std::iter::once(&*merged).chain(&*members).flatten() {
        if let Value::Array(values) = value {
            lists.entry(name).or_default().extend(values);
        }
    }
    let united = Vec::from_iter(lists.into_iter().map(|(name, values)| {
        let mut seen = HashSet::default();
        let distinct = values.into_iter().filter(|value| seen.insert(value.as_str()));
        (name.clone(), Value::from_iter(distinct.cloned()))
    }));
    merged.extend(united);
    merged.insert("record_format".into(), "merged".into());
    merged.insert("merged_boolean".into(), true.into());
    merged
        .insert("local_ids_str_mv".into(), title.members.iter().map(|it| it.id.as_str()).collect());
    for member in members {
        member.insert("merged_child_boolean".into(), true.into());
        member.insert("dedup_id_str_mv".into(), Value::from_iter([title.id]));
    }
}
