//! Items embedded in a bib: which of an update's are taken, and what stays of the stored ones.

mod assembly;
mod review;

use schemars::JsonSchema;
use serde::Deserialize;

pub use review::Elsewhere;
pub(super) use review::Review;

use super::{
    Identifier,
    choice::{Choice, field_path},
};
use crate::{
    model::{Fingerprint, Located, Mistake, SiteFiles, yaml::Node},
    record::{Field, MarcRecord, Tag},
    rules::{
        PipeFacts,
        paths::{Codes, Part, code_bit, read_codes},
        schema::AnyCondition,
    },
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
    /// A condition on a stored record, which then gives way to the record that brings its items.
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
    withdrawn: Option<Choice>,
    placeholder: Option<Choice>,
}

fn letters(codes: Codes) -> Vec<char> {
    (0..128).filter(|code| codes & code_bit(*code) != 0).map(char::from).collect()
}

fn subfield_codes(text: &Located<String>) -> Result<Vec<char>, Mistake> {
    let wrong = |fix| text.place.mistake(format!("{:?} names no subfields", text.value)).fix(fix);
    match text.trim() {
        codes if codes.starts_with('$') => read_codes(codes).map(letters).map_err(wrong),
        _ => Err(wrong("write the codes without their tag, as in $a$0")),
    }
}

impl Items {
    pub(super) fn compile(
        settings: &ItemSettings,
        pipe: &PipeFacts,
        files: &dyn SiteFiles,
    ) -> Result<Self, Mistake> {
        let path = field_path(&settings.key)?;
        let codes = if let Part::Subfields(codes, _) = path.part { letters(codes) } else { vec![] };
        let (Some(tag), &[key]) = (path.tag, codes.as_slice()) else {
            let mistake =
                settings.key.place.mistake("an item's `key` is one subfield of one field");
            return Err(mistake.fix("write one such as 876$p"));
        };
        let holdings = settings.holdings.iter().map(|text| {
            let path = field_path(text)?;
            let own = path.tag.filter(|own| *own != tag && matches!(path.part, Part::Whole));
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
        let choose = |when, filter| Choice::new(path.clone(), when, filter, pipe, files);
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

    /// Differs whenever a record's keys might.
    pub fn scheme(&self) -> String {
        format!("items {}${}", self.tag, self.key)
    }

    /// The subfield that ties a holdings field to its items.
    pub(super) fn link_of(&self, tag: Tag) -> Option<char> {
        self.holdings.contains(&tag).then_some(self.link)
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
