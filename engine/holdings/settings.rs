//! A holdings set as it is written, and merged with the sets that it extends.

use std::{collections::BTreeMap, sync::Arc};

use schemars::JsonSchema;
use serde::Deserialize;
use strum::VariantNames;

use crate::{
    model::{
        Located, Mistake, Mistakes, Place, SiteFiles, names,
        yaml::{Node, Value},
    },
    record::Tag,
    rules::{
        Example, find_set,
        schema::{AnyCondition, AnyRule, Texts},
    },
};

/// The site's folder of holdings sets.
pub const FOLDER: &str = "normalization-rules/holdings";

/// Where a library system keeps holdings and items in its MARC or PICA records.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct HoldingsSettings {
    /// What the set is for.
    #[serde(rename = "description")]
    _description: Option<String>,
    /// The sets that this one starts from. A later one overrides an earlier one.
    #[serde(default)]
    #[schemars(with = "Option<Texts>")]
    extends: Vec<Located<String>>,
    /// A place for YAML anchors that the rules below use.
    #[serde(rename = "define")]
    _define: Option<Node>,
    /// For each tag, what such a field is, and the rule for each part of it. A key replaces the
    /// inherited one; a key or a tag that is left empty is removed.
    #[schemars(with = "Option<BTreeMap<String, Option<BTreeMap<FieldKey, serde_json::Value>>>>")]
    fields: Option<Node>,
    /// For PICA, in place of `fields`: the rules that read a library's fields, such as 101@.
    #[schemars(with = "Option<BTreeMap<FieldKey, serde_json::Value>>")]
    level_1: Option<Node>,
    /// For PICA: the rules that read one copy's fields, such as 209A.
    #[schemars(with = "Option<BTreeMap<FieldKey, serde_json::Value>>")]
    level_2: Option<Node>,
    /// For `library`, `location`, `type` or `status`, the table that gives its codes their names.
    #[schemars(with = "Option<BTreeMap<String, serde_json::Value>>")]
    names: Option<Node>,
    /// A condition under which a whole bibliographic or holdings record is suppressed.
    #[schemars(with = "Option<AnyCondition>")]
    suppress_when: Option<Node>,
    /// The rule that gives a separate holdings record's own id. The default is `001`.
    #[schemars(with = "Option<AnyRule>")]
    holdings_id: Option<Node>,
    /// The rule that gives the numbers of a holdings record's bibs. The default is `004`.
    #[schemars(with = "Option<AnyRule>")]
    bib_link: Option<Node>,
    /// The rule that gives a bib's own numbers, which `bib_link` is compared with. The default is
    /// its id and its `001`.
    #[schemars(with = "Option<AnyRule>")]
    bib_number: Option<Node>,
    /// The rule that gives a bib's id where the pipe has no `record_id`, and its rule set finds none.
    #[schemars(with = "Option<AnyRule>")]
    fallback_id: Option<Node>,
    /// Whether a holdings record is always stored as a part of the bib that it follows.
    joins_bib: Option<bool>,
    /// A condition on a record, under which `preview` suggests this set. It is not inherited.
    #[schemars(with = "Option<AnyCondition>")]
    suggest_when: Option<Node>,
    /// Records, each with the values that it must give. `bibpipe test` runs them.
    #[serde(default)]
    tests: Vec<Located<Example>>,
}

/// The keys under a tag.
#[derive(
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    JsonSchema,
    strum::EnumString,
    strum::IntoStaticStr,
    strum::VariantNames,
)]
#[schemars(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum FieldKey {
    Is,
    Like,
    Where,
    SuppressWhen,
    Keep,
    Captions,
    Label,
    HoldingId,
    Library,
    LibraryName,
    Location,
    LocationName,
    CallNumber,
    Summary,
    Notes,
    Links,
    ItemId,
    Barcode,
    Volume,
    Copy,
    Type,
    Status,
}

pub type FieldSettings = BTreeMap<FieldKey, Node>;

#[derive(Default)]
pub struct MergedSettings {
    pub fields: BTreeMap<Tag, (Place, FieldSettings)>,
    pub level_1: FieldSettings,
    pub level_2: FieldSettings,
    pub names: BTreeMap<FieldKey, Node>,
    pub suppress_when: Option<Node>,
    pub holdings_id: Option<Node>,
    pub bib_link: Option<Node>,
    pub bib_number: Option<Node>,
    pub fallback_id: Option<Node>,
    pub joins_bib: bool,
    pub suggest_when: Option<Node>,
    pub tests: Vec<Located<Example>>,
    /// The files being read, outermost first, and those that are done.
    open: Vec<Arc<str>>,
    done: Vec<Arc<str>>,
}

impl MergedSettings {
    pub fn read(&mut self, name: &Located<String>, files: &dyn SiteFiles) -> Result<(), Mistakes> {
        let file = find_set(FOLDER, "holdings set", name, &self.open, files)?;
        if self.done.contains(&file.name) {
            return Ok(());
        }
        let node = file.yaml()?;
        if node.items().is_empty() {
            let mistake = node.place.mistake("this holdings set is empty");
            return Err(mistake.fix("start it with a line such as `extends: marc21`").into());
        }
        let settings: HoldingsSettings = node.read()?;
        self.open.push(file.name);
        for parent in &settings.extends {
            self.read(parent, files)?;
        }
        self.done.extend(self.open.pop());

        for (key, own, merged) in [
            ("suppress_when", settings.suppress_when, &mut self.suppress_when),
            ("holdings_id", settings.holdings_id, &mut self.holdings_id),
            ("bib_link", settings.bib_link, &mut self.bib_link),
            ("bib_number", settings.bib_number, &mut self.bib_number),
            ("fallback_id", settings.fallback_id, &mut self.fallback_id),
        ] {
            if node.get(key).is_some() {
                *merged = own.filter(|own| !is_empty(own));
            }
        }
        self.joins_bib = settings.joins_bib.unwrap_or(self.joins_bib);
        (self.suggest_when, self.tests) = (settings.suggest_when, settings.tests);
        let mut mistakes = Mistakes::default();
        if let Some(names) = &settings.names {
            let known = ["library", "location", "type", "status"];
            mistakes.keep(merge(names, &known, &mut self.names));
        }
        if let Some(level) = &settings.level_1 {
            let known = ["library", "library_name", "where", "suppress_when"];
            mistakes.keep(merge(level, &known, &mut self.level_1));
        }
        if let Some(level) = &settings.level_2 {
            let for_marc = ["is", "like", "keep", "captions", "label"];
            let known = FieldKey::VARIANTS.iter().copied().filter(|key| !for_marc.contains(key));
            mistakes.keep(merge(level, &Vec::from_iter(known), &mut self.level_2));
        }
        for (tag, field) in settings.fields.as_ref().map_or(Ok(&[][..]), Node::entries)? {
            mistakes.keep(self.merge_field(tag, field));
        }
        mistakes.or(())
    }

    fn merge_field(&mut self, name: &Located<Arc<str>>, node: &Node) -> Result<(), Mistake> {
        let tag = read_tag(name, &name.place)?;
        let inherited = self.fields.remove(&tag);
        if is_empty(node) {
            return Ok(());
        }
        let mut field = match node.get("like") {
            None => inherited.map(|(_, field)| field).unwrap_or_default(),
            Some(like) => match self.fields.get(&read_tag(like.text()?, &like.place)?) {
                Some((_, field)) => field.clone(),
                None => {
                    let tags = self.fields.keys().map(Tag::as_str);
                    return Err(Mistake::unknown("tag", like.text()?, tags).at(&like.place));
                }
            },
        };
        merge(node, FieldKey::VARIANTS, &mut field)?;
        self.fields.insert(tag, (name.place.clone(), field));
        Ok(())
    }
}

fn is_empty(node: &Node) -> bool {
    matches!(node.value, Value::Empty)
}

fn merge(node: &Node, known: &[&str], merged: &mut FieldSettings) -> Result<(), Mistake> {
    for (name, value) in node.entries()? {
        let Some(key) = names::find(name, known).and_then(|key| key.parse().ok()) else {
            return Err(Mistake::unknown("key", name, known.iter().copied()).at(&name.place));
        };
        match is_empty(value) {
            true => merged.remove(&key),
            false => merged.insert(key, value.clone()),
        };
    }
    Ok(())
}

pub fn read_tag(text: &str, place: &Place) -> Result<Tag, Mistake> {
    let is_plain = |tag: &Tag| tag.bytes().iter().all(u8::is_ascii_alphanumeric);
    let tag = Tag::parse(text.trim().to_ascii_uppercase().as_bytes());
    tag.filter(|tag| is_plain(tag) && !tag.is_control()).ok_or_else(|| {
        place
            .mistake(format!("{text:?} is not the tag of a data field"))
            .fix("write one such as 952")
    })
}
