//! Runs a set's rules on each field of one record.

use super::{
    set::{FieldKind, FieldLayout, HoldingsSet},
    settings::FieldKey,
};
use crate::{
    model::Warnings,
    record::{Field, Holding, Item, ItemStatus, SourceRecord},
    rules::{FieldReader, RuleInput},
};

/// What one field says, before it is put with its holding.
pub(super) struct Reading<'a> {
    pub layout: &'a FieldLayout,
    /// 0 for the bib, and then each of its separate holdings records.
    pub record: usize,
    pub position: usize,
    pub field: Field<'a>,
    /// The ids that its holding may have, the likeliest first.
    pub holding_ids: Vec<String>,
    pub holding: Holding,
    pub item: Item,
    pub is_suppressed: bool,
}

impl HoldingsSet {
    /// Adds the record's holdings fields to `readings`, in their order.
    pub(super) fn read<'a>(
        &'a self,
        input: RuleInput<'a>,
        record: usize,
        readings: &mut Vec<Reading<'a>>,
        warnings: &mut Warnings,
    ) {
        let SourceRecord::Marc(marc) = input.record else { return };
        let indexed = self.tags.index(input);
        let mut reader = FieldReader::new(&indexed);
        while let Some((position, field)) = reader.next_field() {
            let (Some(layout), Some(field)) = (self.fields.get(&field.tag), marc.field(position))
            else {
                continue;
            };
            if layout.filter.as_ref().is_some_and(|filter| !reader.holds(filter)) {
                continue;
            }
            let mut reading = Reading {
                record,
                position,
                is_suppressed: layout.suppress_when.as_ref().is_some_and(|it| reader.holds(it)),
                ..Reading::new(layout, field)
            };
            for (key, rule) in &layout.rules {
                reading.fill(*key, reader.values(rule, key.into()).map(str::to_owned));
            }
            if !reading.is_suppressed {
                self.name_codes(&mut reading, warnings);
            }
            readings.push(reading);
        }
        warnings.0.append(&mut reader.into_warnings().0);
    }

    pub(super) fn name_codes(&self, reading: &mut Reading, warnings: &mut Warnings) {
        let Reading { holding, item, .. } = reading;
        let table = |key| self.names.get(&key);
        let mut unknown = |key: FieldKey, code: &str| {
            warnings.add(format!("holdings: unknown {} code {code:?}", <&str>::from(key)), "");
        };
        // A location's code may mean one thing in each library.
        let in_library = holding.library.as_ref().zip(holding.location.as_ref());
        let in_library = table(FieldKey::Location)
            .zip(in_library)
            .and_then(|(table, codes)| table.first(&format!("{}/{}", codes.0, codes.1)));
        let mut name = |key, code: &Option<String>, known: Option<&str>| {
            let (table, code) = (table(key)?, code.as_ref()?);
            let name = known.or_else(|| table.first(code));
            if name.is_none() {
                unknown(key, code);
            }
            name.filter(|name| !name.is_empty()).map(str::to_owned)
        };
        if let Some(name) = name(FieldKey::Library, &holding.library, None) {
            holding.library_name = Some(name);
        }
        if let Some(name) = name(FieldKey::Location, &holding.location, in_library) {
            holding.location_name = Some(name);
        }
        if let Some(name) = name(FieldKey::Type, &item.item_type, None) {
            item.item_type = Some(name);
        }
        for status in [&mut holding.status, &mut item.status] {
            let Some(ItemStatus::Other(code)) = status else { continue };
            match table(FieldKey::Status).and_then(|table| table.first(code)) {
                Some("") => *status = None,
                Some(name) => *status = Some(name.to_owned().into()),
                None => unknown(FieldKey::Status, code),
            }
        }
    }
}

impl<'a> Reading<'a> {
    pub fn new(layout: &'a FieldLayout, field: Field<'a>) -> Self {
        Self {
            layout,
            record: 0,
            position: 0,
            field,
            holding_ids: Vec::new(),
            holding: Holding::default(),
            item: Item::default(),
            is_suppressed: false,
        }
    }

    pub fn fill(&mut self, key: FieldKey, mut values: impl Iterator<Item = String>) {
        let Self { holding, item, layout, .. } = self;
        let is_item = layout.kind == FieldKind::Item;
        match key {
            FieldKey::HoldingId => self.holding_ids.extend(values),
            FieldKey::Library => holding.library = values.next(),
            FieldKey::LibraryName => holding.library_name = values.next(),
            FieldKey::Location => holding.location = values.next(),
            FieldKey::LocationName => holding.location_name = values.next(),
            FieldKey::CallNumber => holding.call_number = values.next(),
            FieldKey::Summary => {
                holding.summary.extend(values.map(|value| format!("{}{value}", layout.label)));
            }
            FieldKey::Notes if is_item => item.notes.extend(values),
            FieldKey::Notes => holding.notes.extend(values),
            FieldKey::Links => holding.links.extend(values),
            FieldKey::ItemId => item.id = values.next(),
            FieldKey::Barcode => item.barcode = values.next(),
            FieldKey::Volume => item.volume = values.next(),
            FieldKey::Copy => item.copy = values.next(),
            FieldKey::Type => item.item_type = values.next(),
            FieldKey::Status if is_item => item.status = values.next().map(ItemStatus::from),
            FieldKey::Status => holding.status = values.next().map(ItemStatus::from),
            FieldKey::Is
            | FieldKey::Like
            | FieldKey::Where
            | FieldKey::SuppressWhen
            | FieldKey::Keep
            | FieldKey::Captions
            | FieldKey::Label => {}
        }
    }

    /// A holding's field may describe its one piece as well, as an 852 with a barcode does.
    pub fn has_item(&self) -> bool {
        match self.layout.kind {
            FieldKind::Item => self.item != Item::default(),
            FieldKind::Holding => self.item.barcode.is_some(),
            _ => false,
        }
    }
}
