//! Keeps a stored field or subfield in place of the one that an update brings.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use foldhash::HashMap;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Items, Version};
use crate::{
    model::{
        Located, Mistake, PartnerOutcome, Remark, SiteFiles,
        yaml::{Node, Value},
    },
    record::{Field, MarcRecord, SUBFIELD_MARK, Tag},
    rules::{FieldPath, FieldSelector, PipeInfo, SubfieldCodes, schema::AnyCondition},
};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ProtectionSettings {
    /// A field or its subfields, such as `590`, `9XX` or `876$x`.
    field: Located<String>,
    /// A condition on the stored record.
    #[schemars(with = "Option<AnyCondition>")]
    when: Option<Node>,
    /// A condition on each stored field.
    #[serde(rename = "where")]
    #[schemars(with = "Option<AnyCondition>")]
    filter: Option<Node>,
    /// Stored values that mean "not yet known", such as `NA`, and are not protected.
    #[serde(default)]
    unless: Vec<String>,
    /// The only values that an update may put in its place.
    #[serde(default)]
    gives_way_to: Vec<String>,
    /// Protect even a blank value, and report an attempt to change it as a rejection.
    #[serde(default)]
    reject: bool,
}

pub struct Protection {
    pub selector: FieldSelector,
    settings: ProtectionSettings,
}

pub fn values<'a>(field: Field<'a>, code: char) -> Vec<&'a str> {
    field.subfields().filter(|(found, _)| *found == code).map(|(_, value)| value).collect()
}

impl Protection {
    pub fn compile(
        node: &Node,
        items: Option<&Items>,
        pipe: &PipeInfo,
        files: &dyn SiteFiles,
    ) -> Result<Self, Mistake> {
        let settings = match node.value {
            Value::Text(_) => ProtectionSettings {
                field: node.read()?,
                when: None,
                filter: None,
                unless: Vec::new(),
                gives_way_to: Vec::new(),
                reject: false,
            },
            _ => node.read()?,
        };
        let path = FieldPath::parse(&settings.field)?;
        if let Some(tag) = items.map(|items| items.tag).filter(|tag| path.tag() == Some(*tag))
            && path.subfields().is_none()
        {
            let mistake = settings.field.place.mistake("items are merged, and not protected whole");
            return Err(mistake.fix(format!("name the subfields to protect, as in {tag}$x")));
        }
        let selector = FieldSelector::compile(
            path,
            settings.when.as_ref(),
            settings.filter.as_ref(),
            pipe,
            files,
        )?;
        Ok(Self { selector, settings })
    }

    fn codes(&self) -> Option<SubfieldCodes> {
        self.selector.path.subfields()
    }

    /// Whether its effect may depend on stored items or holdings that an update leaves out.
    pub fn needs_whole_record(&self, items: &Items) -> bool {
        self.settings.when.is_some()
            || self.codes().is_none() && items.has_holdings_in(&self.selector.path)
    }

    /// The protected subfields that either field has.
    pub fn codes_in(&self, fields: [Field; 2]) -> BTreeSet<char> {
        let Some(codes) = self.codes() else { return BTreeSet::new() };
        let found = fields.iter().flat_map(Field::subfields).map(|(code, _)| code);
        found.filter(|code| codes.contains(*code)).collect()
    }

    /// What the sender is told when a value of theirs was not taken.
    pub fn outcome(&self) -> PartnerOutcome {
        if self.settings.reject { PartnerOutcome::Rejection } else { PartnerOutcome::Success }
    }

    fn prefers_stored(&self, stored: &[impl AsRef<str>], sent: &[impl AsRef<str>]) -> bool {
        fn all_listed(values: &[impl AsRef<str>], list: &[String]) -> bool {
            let is_listed = |value: &str| {
                list.iter().any(|own| own.to_lowercase() == value.trim().to_lowercase())
            };
            !values.is_empty() && values.iter().all(|value| is_listed(value.as_ref()))
        }
        let is_blank = stored.iter().all(|value| value.as_ref().trim().is_empty());
        (self.settings.reject || !is_blank)
            && !all_listed(stored, &self.settings.unless)
            && !all_listed(sent, &self.settings.gives_way_to)
    }

    /// The sent field's text with the stored subfields in it, unless that changes nothing.
    pub fn keep_subfields(&self, stored: Field, sent: Field) -> Option<String> {
        let mut subfields = Vec::from_iter(sent.subfields());
        let mut has_kept = false;
        for code in self.codes_in([stored, sent]) {
            let (old, new) = (values(stored, code), values(sent, code));
            if non_blank(&old) == non_blank(&new) || !self.prefers_stored(&old, &new) {
                continue;
            }
            has_kept = true;
            let place =
                subfields.iter().position(|(found, _)| *found == code).unwrap_or_else(|| {
                    // As early as it can stand after all the subfields that it followed.
                    let before =
                        stored.subfields().map(|(found, _)| found).take_while(|c| *c != code);
                    let before = BTreeSet::from_iter(before);
                    subfields
                        .iter()
                        .rposition(|(found, _)| before.contains(found))
                        .map_or(0, |at| at + 1)
                });
            subfields.retain(|(found, _)| *found != code);
            subfields.splice(place..place, old.into_iter().map(|value| (code, value)));
        }
        has_kept.then(|| text_of(subfields))
    }

    /// Protects all but items, which are paired by their keys as they are merged.
    pub fn apply(
        &self,
        stored: Version,
        record: &mut MarcRecord,
        items: Option<&Items>,
    ) -> Vec<Remark> {
        if !self.selector.applies_to(stored.marc, stored.id) {
            return Vec::new();
        }
        let chosen = self.selector.positions(stored.marc, stored.id);
        let tags = stored.marc.fields().chain(record.fields()).map(|field| field.tag);
        let mut tags = BTreeSet::from_iter(tags.filter(|tag| self.selector.path.matches(*tag)));
        tags.retain(|tag| {
            items.is_none_or(|items| items.tag != *tag)
                && match self.codes() {
                    Some(codes) => {
                        let link = items.and_then(|items| items.link_of(*tag));
                        self.keep_in_fields(*tag, codes, link, stored.marc, &chosen, record)
                    }
                    None => self.keep_fields(*tag, stored, &chosen, record),
                }
        });
        let remark = |tag| Remark {
            item: None,
            outcome: self.outcome(),
            reason: match self.codes() {
                Some(_) => format!("kept the stored {}", self.settings.field.trim()).into(),
                None => format!("kept the stored {tag}").into(),
            },
        };
        tags.into_iter().map(remark).collect()
    }

    fn keep_fields(
        &self,
        tag: Tag,
        stored: Version,
        chosen: &[usize],
        record: &mut MarcRecord,
    ) -> bool {
        let replaced = self.selector.positions(record, stored.id);
        let (old, new) = (fields_at(stored.marc, chosen, tag), fields_at(record, &replaced, tag));
        let texts = |fields: &[Field]| {
            Vec::from_iter(fields.iter().map(|field| match field.indicators {
                None => field.text.to_owned(),
                Some(_) => Vec::from_iter(field.subfields().map(|(_, value)| value)).join(" "),
            }))
        };
        if old == new || !self.prefers_stored(&texts(&old), &texts(&new)) {
            return false;
        }
        let mut positions = 0..;
        record.retain(|field| {
            let is_replaced =
                positions.next().is_some_and(|at| replaced.binary_search(&at).is_ok());
            !is_replaced || field.tag != tag
        });
        old.into_iter().for_each(|field| record.insert(field));
        true
    }

    /// Pairs fields that are otherwise the same, and then the rest in order if they are as many.
    /// A stored field with no partner stays whole, so that no value moves to an unrelated field.
    fn keep_in_fields(
        &self,
        tag: Tag,
        codes: SubfieldCodes,
        link: Option<char>,
        stored: &MarcRecord,
        chosen: &[usize],
        record: &mut MarcRecord,
    ) -> bool {
        let sent = record.clone();
        let rest = |field: Field| text_of(field.subfields().filter(|(c, _)| !codes.contains(*c)));
        let linked =
            |field: Field| link.and_then(|code| field.subfield(code)).map(str::to_lowercase);
        let mut unpaired: HashMap<String, VecDeque<PositionedField>> = HashMap::default();
        positioned_fields(&sent, tag)
            .for_each(|new| unpaired.entry(rest(new.1)).or_default().push_back(new));
        let mut pairs = Vec::new();
        let mut left: BTreeMap<Option<String>, (Vec<PositionedField>, Vec<PositionedField>)> =
            BTreeMap::new();
        for old in positioned_fields(stored, tag) {
            match unpaired.get_mut(&rest(old.1)).and_then(VecDeque::pop_front) {
                Some(new) => pairs.push((old, Some(new))),
                None => left.entry(linked(old.1)).or_default().0.push(old),
            }
        }
        for new in unpaired.into_values().flatten() {
            left.entry(linked(new.1)).or_default().1.push(new);
        }
        for (old, mut new) in left.into_values() {
            new.sort_by_key(|(position, _)| *position);
            let mut new = (old.len() == new.len()).then_some(new).into_iter().flatten();
            pairs.extend(old.into_iter().map(|old| (old, new.next())));
        }
        pairs.retain(|((position, _), _)| chosen.binary_search(position).is_ok());

        let (mut has_kept, mut alone) = (false, Vec::new());
        for ((_, old), new) in pairs {
            let (position, new) = new.unzip();
            let new = new.unwrap_or(Field { text: "", ..old });
            let Some(text) = self.keep_subfields(old, new) else { continue };
            has_kept = true;
            match position {
                Some(position) => record.replace(position, Field { text: &text, ..new }),
                None => alone.push(old),
            }
        }
        alone.into_iter().for_each(|field| record.insert(field));
        has_kept
    }
}

/// A field with its position in its record.
pub type PositionedField<'a> = (usize, Field<'a>);

pub fn positioned_fields(
    record: &MarcRecord,
    tag: Tag,
) -> impl Iterator<Item = PositionedField<'_>> {
    record.fields().enumerate().filter(move |(_, field)| field.tag == tag)
}

fn fields_at<'a>(record: &'a MarcRecord, positions: &[usize], tag: Tag) -> Vec<Field<'a>> {
    let fields = positions.iter().filter_map(|position| record.field(*position));
    fields.filter(|field| field.tag == tag).collect()
}

/// The trimmed values that aren't blank. An empty subfield counts as a missing one.
pub fn non_blank<'a>(values: &[&'a str]) -> Vec<&'a str> {
    values.iter().map(|value| value.trim()).filter(|value| !value.is_empty()).collect()
}

fn text_of<'a>(subfields: impl IntoIterator<Item = (char, &'a str)>) -> String {
    let mut text = String::new();
    for (code, value) in subfields {
        text.extend([SUBFIELD_MARK, code]);
        text.push_str(value);
    }
    text
}
