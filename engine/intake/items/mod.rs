//! Items embedded in a bib: which items of an update are accepted, and which stored items are kept.

mod assembly;
mod review;
mod table;

use schemars::JsonSchema;
use serde::Deserialize;

pub use review::ItemHolders;
pub(super) use review::Review;
pub use table::ItemTable;

use super::Identifier;
use crate::{
    model::{Fingerprint, Located, Mistake, SiteFiles, yaml::Node},
    record::{Field, MarcRecord, Tag},
    rules::{FieldPath, FieldSelector, PipeInfo, SubfieldCodes, schema::AnyCondition},
};

/// Merges the items of an update with the stored ones.
#[derive(Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ItemSettings {
    /// The item field, and the subfield that tells items apart, such as `876$p` for the barcode.
    key: Located<String>,
    /// Subfields that each item must have, and that must agree with the stored item's: `$a$0`.
    ids: Option<Located<String>>,
    /// The holdings fields that items belong to, such as `[852, 866]`.
    #[serde(default)]
    holdings: Vec<Located<String>>,
    /// The subfield that ties an item to its holdings fields. `$0` by default.
    link: Option<Located<String>>,
    /// Add unknown items to a stored record, where they would otherwise only be reported.
    #[serde(default)]
    create: bool,
    /// A condition on a stored item, which is then not updated.
    #[schemars(with = "Option<AnyCondition>")]
    withdrawn: Option<Node>,
    /// A condition on a stored record, which is then replaced by the record that brings its items.
    #[schemars(with = "Option<AnyCondition>")]
    placeholder: Option<Node>,
}

pub struct Items {
    pub(super) tag: Tag,
    key: char,
    ids: Vec<char>,
    holdings: Vec<Tag>,
    link: char,
    creates: bool,
    withdrawn: Option<FieldSelector>,
    placeholder: Option<FieldSelector>,
}

impl Items {
    pub(super) fn compile(
        settings: &ItemSettings,
        pipe: &PipeInfo,
        files: &dyn SiteFiles,
    ) -> Result<Self, Mistake> {
        let path = FieldPath::parse(&settings.key)?;
        let codes = path.subfields().map(SubfieldCodes::to_vec).unwrap_or_default();
        let subfield_codes = |text| SubfieldCodes::parse(text).map(SubfieldCodes::to_vec);
        let (Some(tag), &[key]) = (path.tag(), codes.as_slice()) else {
            let mistake =
                settings.key.place.mistake("an item's `key` is one subfield of one field");
            return Err(mistake.fix("write one such as 876$p"));
        };
        let holdings = settings.holdings.iter().map(|text| {
            let path = FieldPath::parse(text)?;
            let own = path.tag().filter(|own| *own != tag && path.subfields().is_none());
            own.ok_or_else(|| {
                let mistake =
                    text.place.mistake(format!("{:?} is not a holdings field", text.value));
                mistake.fix("list whole tags other than the item's, as in [852, 866]")
            })
        });
        let link = match &settings.link {
            None => '0',
            Some(text) => match subfield_codes(text)?[..] {
                [code] => code,
                _ => {
                    return Err(text.place.mistake("`link` is one subfield").fix("write $0 or $8"));
                }
            },
        };
        let choose = |when, filter| FieldSelector::compile(path.clone(), when, filter, pipe, files);
        let (withdrawn, placeholder) = (settings.withdrawn.as_ref(), settings.placeholder.as_ref());
        Ok(Self {
            tag,
            key,
            ids: settings.ids.as_ref().map(subfield_codes).transpose()?.unwrap_or_default(),
            holdings: holdings.collect::<Result<_, _>>()?,
            link,
            creates: settings.create,
            withdrawn: withdrawn.map(|node| choose(None, Some(node))).transpose()?,
            placeholder: placeholder.map(|node| choose(Some(node), None)).transpose()?,
        })
    }

    /// The keys of a record's items, which mean something only within its source.
    pub fn identifiers(&self, record: &MarcRecord, source: &str) -> Vec<Identifier> {
        let keys = record.tagged(self.tag).filter_map(|item| self.key_of(item));
        keys.map(|key| Identifier::new(Fingerprint::of(source), "item", key)).collect()
    }

    /// Describes the settings that decide a record's item keys, so that a stale index can be
    /// detected.
    pub fn scheme(&self) -> String {
        format!("items {}${}", self.tag, self.key)
    }

    /// The subfield that ties a holdings field to its items.
    pub(super) fn link_of(&self, tag: Tag) -> Option<char> {
        self.holdings.contains(&tag).then_some(self.link)
    }

    pub(super) fn has_holdings_in(&self, path: &FieldPath) -> bool {
        self.holdings.iter().any(|tag| path.matches(*tag))
    }

    /// Whether a field is an item, or holdings that items can belong to.
    fn is_copy(&self, field: Field) -> bool {
        field.tag == self.tag || self.holdings_id(field).is_some()
    }

    /// Barcodes are printed in groups of digits, and typed in either letter case.
    fn key_of(&self, item: Field) -> Option<String> {
        let key: String = item.subfield(self.key)?.split_whitespace().collect();
        (!key.is_empty()).then(|| key.to_uppercase())
    }

    /// The id of the holdings that an item or a holdings field belongs to.
    fn holdings_id(&self, field: Field) -> Option<String> {
        let is_linked = field.tag == self.tag || self.holdings.contains(&field.tag);
        value(field, self.link).filter(|_| is_linked).map(str::to_lowercase)
    }
}

fn value<'a>(field: Field<'a>, code: char) -> Option<&'a str> {
    field.subfield(code).map(str::trim).filter(|value| !value.is_empty())
}
