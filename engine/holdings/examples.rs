//! What a holdings set's own tests can expect of a record.

use super::set::HoldingsSet;
use crate::{
    model::Warnings,
    record::{Holding, Item, Pnx},
    rules::RuleInput,
};

type Part<T> = (&'static str, fn(&T) -> Vec<String>);

fn one(value: &Option<impl ToString>) -> Vec<String> {
    value.iter().map(ToString::to_string).collect()
}

const OF_HOLDINGS: [Part<Holding>; 11] = [
    ("holding.id", |it| one(&it.id)),
    ("holding.library", |it| one(&it.library)),
    ("holding.library_name", |it| one(&it.library_name)),
    ("holding.location", |it| one(&it.location)),
    ("holding.location_name", |it| one(&it.location_name)),
    ("holding.call_number", |it| one(&it.call_number)),
    ("holding.status", |it| one(&it.status)),
    ("holding.summary", |it| it.summary.clone()),
    ("holding.notes", |it| it.notes.clone()),
    ("holding.links", |it| it.links.clone()),
    ("holding.items", |it| vec![it.items.len().to_string()]),
];

const OF_ITEMS: [Part<Item>; 8] = [
    ("item.id", |it| one(&it.id)),
    ("item.barcode", |it| one(&it.barcode)),
    ("item.call_number", |it| one(&it.call_number)),
    ("item.volume", |it| one(&it.volume)),
    ("item.copy", |it| one(&it.copy)),
    ("item.type", |it| one(&it.item_type)),
    ("item.status", |it| one(&it.status)),
    ("item.notes", |it| it.notes.clone()),
];

pub(super) fn field_names() -> Vec<String> {
    let names = OF_HOLDINGS.iter().map(|part| part.0).chain(OF_ITEMS.iter().map(|part| part.0));
    names.map(str::to_owned).collect()
}

impl HoldingsSet {
    /// Each part of the record's published holdings and items, as a field of all its values.
    pub fn test_result(&self, input: RuleInput, warnings: &mut Warnings) -> Pnx {
        let mut fields = Pnx::default();
        if self.suppresses(input) {
            return fields;
        }
        let holdings = self.assemble(input, &[], warnings).holdings;
        for (name, values) in OF_HOLDINGS {
            fields.set(name, holdings.iter().flat_map(values));
        }
        for (name, values) in OF_ITEMS {
            fields.set(name, holdings.iter().flat_map(|holding| &holding.items).flat_map(values));
        }
        fields
    }
}
