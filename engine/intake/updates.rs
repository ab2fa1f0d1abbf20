//! A pipe's `updates`: what a delivered record may create, and what it must leave as it is.

use foldhash::HashMap;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{
    ItemHolders, Items, Version,
    items::{ItemSettings, Review},
    protection::{Protection, ProtectionSettings},
};
use crate::{
    model::{Located, Mistakes, PartnerOutcome, Reason, Remark, SiteFiles, yaml::Node},
    record::MarcRecord,
    rules::{FieldPath, PipeInfo, Reads, RuleSet},
};

/// What a delivered record may create, and which stored values survive it.
#[derive(Clone, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct UpdateSettings {
    /// With `false`, a record that is not in the catalog is reported and left out.
    create: bool,
    /// Fields and subfields that each record must have, such as `245$a`.
    require: Vec<Located<String>>,
    /// Fields and subfields whose stored value survives an update, such as `590` or `856$z`.
    #[schemars(schema_with = "protect_schema")]
    protect: Vec<Node>,
    items: Option<ItemSettings>,
}

impl Default for UpdateSettings {
    fn default() -> Self {
        Self { create: true, require: Vec::new(), protect: Vec::new(), items: None }
    }
}

fn protect_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
    let one = serde_json::json!({"anyOf": [
        {"type": ["string", "integer"]},
        generator.subschema_for::<ProtectionSettings>(),
    ]});
    schemars::json_schema!({"anyOf": [one, {"type": "array", "items": one}]})
}

pub struct Updates {
    pub creates: bool,
    required: Vec<(String, FieldPath)>,
    protections: Vec<Protection>,
    pub items: Option<Items>,
}

/// The stored records that are relevant to one delivered record.
#[derive(Default)]
pub struct Known<'a> {
    /// The last version under its id.
    pub stored: Option<Version<'a>>,
    /// If it was deleted, an update restores its protected values but not its other items.
    pub was_deleted: bool,
    /// By the item's key.
    pub elsewhere: HashMap<String, ItemHolders<'a>>,
}

impl<'a> Known<'a> {
    pub(super) fn present(&self) -> Option<Version<'a>> {
        self.stored.filter(|_| !self.was_deleted)
    }
}

#[derive(Debug, PartialEq)]
pub enum Decision {
    /// With the record to store, where that is not just the one that was sent.
    Keep(Option<MarcRecord>),
    /// Neither it nor any of its items is there to be updated.
    Unknown,
    Fail(Reason),
}

pub struct Update {
    pub decision: Decision,
    pub remarks: Vec<Remark>,
    /// The ids of the placeholders that it replaces.
    pub placeholders: Vec<String>,
    /// The ids of the other stored records that already have an item that was refused here.
    pub conflicting_records: Vec<String>,
}

impl Updates {
    pub fn compile(
        settings: &Located<UpdateSettings>,
        rules: &RuleSet,
        pipe: &PipeInfo,
        files: &dyn SiteFiles,
    ) -> Result<Self, Mistakes> {
        let mut mistakes = Mistakes::default();
        let items = settings.items.as_ref();
        let items = items.and_then(|items| mistakes.keep(Items::compile(items, pipe, files)));
        let protections = Vec::from_iter(settings.protect.iter().filter_map(|node| {
            mistakes.keep(Protection::compile(node, items.as_ref(), pipe, files))
        }));
        let required = Vec::from_iter(settings.require.iter().filter_map(|text| {
            Some((text.trim().to_owned(), mistakes.keep(FieldPath::parse(text))?))
        }));
        let updates = Self { creates: settings.create, required, protections, items };
        if updates.reads_records() && !matches!(rules.reads(), Reads::Marc21 | Reads::Unimarc) {
            let mistake =
                settings.place.mistake("`require`, `protect` and `items` need MARC records");
            mistakes.add(mistake.fix("with other records, `updates` takes only `create`"));
        }
        mistakes.or(updates)
    }

    /// Whether what is stored for a record depends on its last version.
    pub fn merges(&self) -> bool {
        !self.protections.is_empty() || self.items.is_some()
    }

    /// The items, if an update can be merged with just those stored ones that it has too.
    pub fn independent_items(&self) -> Option<&Items> {
        let items = self.items.as_ref()?;
        (!self.protections.iter().any(|own| own.needs_whole_record(items))).then_some(items)
    }

    pub fn reads_records(&self) -> bool {
        self.merges() || !self.required.is_empty()
    }

    /// The reason why a record fails before anything is compared.
    pub fn lacks(&self, record: &MarcRecord) -> Option<Reason> {
        let has = |path: &FieldPath| {
            let codes = path.subfields();
            record.fields().filter(|field| path.matches(field.tag)).any(|field| {
                field.indicators.is_none() && !field.text.trim().is_empty()
                    || field.subfields().any(|(code, value)| {
                        codes.is_none_or(|codes| codes.contains(code)) && !value.trim().is_empty()
                    })
            })
        };
        let (name, _) = self.required.iter().find(|(_, path)| !has(path))?;
        Some(Reason::new("missing a required value", name))
    }

    pub fn merge(&self, sent: Version, known: &Known) -> Update {
        let review = match &self.items {
            Some(items) => items.review(sent, known, &self.protections, self.creates),
            None => Review {
                remarks: Vec::new(),
                merged: sent.marc.clone(),
                placeholders: Default::default(),
                conflicting_records: Default::default(),
            },
        };
        let Review { mut remarks, mut merged, placeholders, conflicting_records } = review;
        let is_taken = |remark: &Remark| remark.outcome <= PartnerOutcome::Rejection;
        let is_accepted = match remarks.is_empty() {
            true => self.creates || known.present().is_some(),
            false => remarks.iter().any(is_taken),
        };
        let decision = if is_accepted {
            if let Some(stored) = known.stored {
                for protection in &self.protections {
                    remarks.extend(protection.apply(stored, &mut merged, self.items.as_ref()));
                }
            }
            Decision::Keep((merged != *sent.marc).then_some(merged))
        } else {
            let failed = remarks.iter().find(|remark| remark.outcome == PartnerOutcome::Failure);
            failed.map_or(Decision::Unknown, |remark| Decision::Fail(remark.reason.clone()))
        };
        let [placeholders, conflicting_records] =
            [placeholders, conflicting_records].map(Vec::from_iter);
        Update { decision, remarks, placeholders, conflicting_records }
    }
}
