//! Puts each field of a bib and of its holdings records with the holding that it belongs to.

use std::mem::take;

use foldhash::{HashMap, HashSet};

use super::{
    read::Reading,
    set::{FieldKind, HoldingsSet},
    statements::Statements,
};
use crate::{
    formats,
    model::{HoldingsCounts, Warnings},
    record::{Holding, MarcRecord, RawRecord, SourceRecord, Tag},
    rules::RuleInput,
};

/// A separate holdings record of a bib.
pub struct HoldingsRecord {
    pub id: String,
    pub raw: RawRecord,
    pub record: SourceRecord,
}

#[derive(Default)]
pub struct Assembled {
    /// Those that are published.
    pub holdings: Vec<Holding>,
    /// Of the record's own fields. Its separate holdings records were counted when they came.
    pub counts: HoldingsCounts,
    /// The record without its suppressed fields and with those of its holdings records, if that
    /// changes it.
    pub marc: Option<MarcRecord>,
}

/// A holding while it is being put together.
struct Slot {
    holding: Holding,
    /// The reading that opened it, and that field's tag, unless only its items tell of it.
    opened_by: Option<(usize, Tag)>,
    is_suppressed: bool,
    statements: Statements,
}

#[derive(Default)]
struct Slots {
    all: Vec<Slot>,
    /// In order. Symphony gives several holdings one id.
    by_id: HashMap<String, Vec<usize>>,
    by_shelf: HashMap<String, usize>,
}

impl HoldingsSet {
    pub fn assemble(
        &self,
        input: RuleInput,
        separate: &[&HoldingsRecord],
        warnings: &mut Warnings,
    ) -> Assembled {
        let marc = match input.record {
            SourceRecord::Marc(marc) => marc,
            SourceRecord::Pica(pica) => return self.assemble_pica(pica, input, warnings),
            _ => return Assembled::default(),
        };
        let mut readings = Vec::new();
        self.read(input, 0, &mut readings, warnings);
        for (number, HoldingsRecord { id, raw, record }) in separate.iter().enumerate() {
            let input = RuleInput { record, raw: Some(raw), source_id: id, ..input };
            if !self.suppresses(input) {
                let first = readings.len();
                self.read(input, number + 1, &mut readings, &mut Warnings::default());
                let own = readings[first..].iter_mut();
                own.filter(|reading| reading.layout.kind == FieldKind::Holding)
                    .for_each(|reading| reading.holding_ids.insert(0, id.clone()));
            }
        }
        let (holdings, counts) = holdings_of(&mut readings, &input.pipe.source);
        Assembled { holdings, counts, marc: with_holdings(marc, &readings, separate) }
    }
}

/// The published holdings, and the counts of the first record's.
pub(super) fn holdings_of(
    readings: &mut [Reading],
    source: &str,
) -> (Vec<Holding>, HoldingsCounts) {
    let mut slots = Slots::default();
    let counts = slots.fill(readings);
    let shown = slots.all.into_iter().filter(|slot| !slot.is_suppressed);
    (shown.map(|slot| slot.finish(source)).collect(), counts)
}

fn with_holdings(
    marc: &MarcRecord,
    readings: &[Reading],
    separate: &[&HoldingsRecord],
) -> Option<MarcRecord> {
    let (own, added) = readings.split_at(readings.partition_point(|it| it.record == 0));
    let mut hidden = own.iter().filter(|it| it.is_suppressed).map(|it| it.position).peekable();
    let mut added = added.iter().filter(|it| !it.is_suppressed).peekable();
    if hidden.peek().is_none() && added.peek().is_none() {
        return None;
    }
    let (mut marc, mut positions) = (marc.clone(), 0..);
    marc.retain(|_| {
        let position = positions.next();
        hidden.next_if(|hidden| Some(*hidden) == position).is_none()
    });
    for Reading { field, record, .. } in added {
        formats::embed(&mut marc, *field, &separate[record - 1].id);
    }
    Some(marc)
}

impl Slots {
    /// Empties the readings into holdings, and marks those whose holding is suppressed.
    fn fill(&mut self, readings: &mut [Reading]) -> HoldingsCounts {
        // An item may come before its holding, so all the holdings are opened first.
        let mut opened = Vec::with_capacity(readings.len());
        for (number, reading) in readings.iter_mut().enumerate() {
            let is_holding = reading.layout.kind == FieldKind::Holding;
            opened.push(is_holding.then(|| self.open(number, reading)));
        }
        let (mut counts, mut latest) = (HoldingsCounts::default(), None);
        for (number, (reading, opened)) in readings.iter_mut().zip(opened).enumerate() {
            latest = opened.map(|slot| (reading.record, slot)).or(latest);
            let above = latest.filter(|(record, _)| *record == reading.record).map(|it| it.1);
            let slot = opened.or_else(|| self.find(number, reading, above));
            reading.is_suppressed |= slot.is_some_and(|slot| self.all[slot].is_suppressed);
            if reading.record == 0 {
                let is_item = reading.layout.kind == FieldKind::Item;
                if opened.is_some() || (is_item && !reading.has_item()) {
                    counts.count_holding(reading.is_suppressed);
                }
                if reading.has_item() {
                    counts.count_item(reading.is_suppressed);
                }
            }
            if let Some(slot) = slot.filter(|_| !reading.is_suppressed) {
                self.all[slot].add(reading);
            }
        }
        counts
    }

    /// Fields of two kinds may describe one holding, as Alma's 852 and AVA do.
    fn open(&mut self, number: usize, reading: &mut Reading) -> usize {
        let tag = reading.field.tag;
        let same_id = reading.holding_ids.first().and_then(|id| self.by_id.get(id)?.last());
        let is_other_kind = |slot: &usize| self.all[*slot].opened_by.is_some_and(|it| it.1 != tag);
        if let Some(slot) = same_id.copied().filter(is_other_kind) {
            self.all[slot].is_suppressed |= reading.is_suppressed;
            return slot;
        }
        let slot = self.push(reading, Some((number, tag)));
        self.all[slot].is_suppressed = reading.is_suppressed;
        if !reading.is_suppressed {
            self.by_shelf.entry(shelf(&self.all[slot].holding, true)).or_insert(slot);
        }
        slot
    }

    fn push(&mut self, reading: &mut Reading, opened_by: Option<(usize, Tag)>) -> usize {
        let (slot, own) = (self.all.len(), &mut reading.holding);
        let is_named = matches!(reading.layout.kind, FieldKind::Holding | FieldKind::Item);
        let ids = if is_named { &reading.holding_ids[..] } else { &[] };
        ids.iter().for_each(|id| self.by_id.entry(id.clone()).or_default().push(slot));
        let holding = Holding {
            id: ids.first().cloned(),
            library: own.library.take(),
            location: own.location.take(),
            call_number: own.call_number.take(),
            ..Holding::default()
        };
        let statements = Statements::default();
        self.all.push(Slot { holding, opened_by, is_suppressed: false, statements });
        slot
    }

    /// By its holding's id; else by its own location; else the holding above it in its record.
    fn find(
        &mut self,
        number: usize,
        reading: &mut Reading,
        above: Option<usize>,
    ) -> Option<usize> {
        if let Some(slots) = reading.holding_ids.iter().find_map(|id| self.by_id.get(id)) {
            let is_above = |slot: &usize| self.all[*slot].opened_by.is_some_and(|it| it.0 < number);
            return Some(slots[slots.partition_point(is_above).saturating_sub(1)]);
        }
        let own = &reading.holding;
        let has_location = own.library.is_some() || own.location.is_some();
        let is_item = reading.layout.kind == FieldKind::Item;
        // An item that names a missing holding is not another holding's, if that has an id too.
        let names_another = is_item && !reading.holding_ids.is_empty();
        let above = above.filter(|slot| !names_another || self.all[*slot].holding.id.is_none());
        match reading.layout.kind {
            FieldKind::Link => return above.filter(|_| reading.record > 0),
            _ if !has_location && above.is_some() => return above,
            _ if reading.is_suppressed => return None,
            _ if names_another => return Some(self.push(reading, None)),
            _ => {}
        }
        let exact = shelf(own, true);
        let without_call_number = || {
            let slot = self.by_shelf.get(&shelf(own, false))?;
            self.all[*slot].opened_by.and(Some(slot))
        };
        let has_opened = self.all.first().is_some_and(|slot| slot.opened_by.is_some());
        let found = self.by_shelf.get(&exact).or_else(|| has_opened.then(without_call_number)?);
        Some(found.copied().unwrap_or_else(|| {
            let slot = self.push(reading, None);
            self.by_shelf.insert(exact, slot);
            slot
        }))
    }
}

/// Where a holding stands. Systems space one call number in several ways.
fn shelf(holding: &Holding, with_call_number: bool) -> String {
    let mut key = String::with_capacity(64);
    for part in [&holding.library, &holding.location] {
        key.extend([part.as_deref().unwrap_or_default(), "\n"]);
    }
    if with_call_number {
        key.extend(holding.call_number.as_deref().unwrap_or_default().split(' '));
    }
    key
}

impl Slot {
    fn add(&mut self, reading: &mut Reading) {
        let has_item = reading.has_item();
        let (holding, mut own) = (&mut self.holding, take(&mut reading.holding));
        if has_item {
            let call_number = own.call_number.take();
            let mut item = take(&mut reading.item);
            item.call_number = call_number.filter(|own| Some(own) != holding.call_number.as_ref());
            holding.items.push(item);
        }
        for (code, name, own_code, own_name) in [
            (&mut holding.library, &mut holding.library_name, own.library, own.library_name),
            (&mut holding.location, &mut holding.location_name, own.location, own.location_name),
        ] {
            // An item may be away from its holding's location for a while.
            if name.is_none() && (code.is_none() || own_code.is_none() || *code == own_code) {
                *name = own_name;
            }
            *code = code.take().or(own_code);
        }
        holding.call_number = holding.call_number.take().or(own.call_number);
        holding.status = holding.status.take().or(own.status);
        holding.summary.append(&mut own.summary);
        holding.notes.append(&mut own.notes);
        holding.links.append(&mut own.links);
        match reading.layout.captions {
            Some(tag) => self.statements.add_numbers(reading.field, tag, &reading.layout.label),
            None if reading.layout.kind == FieldKind::Captions => {
                self.statements.add_captions(reading.field);
            }
            None => {}
        }
    }

    fn finish(self, source: &str) -> Holding {
        let mut holding = Holding { source: source.to_owned(), ..self.holding };
        holding.summary.extend(self.statements.finish());
        for values in [&mut holding.summary, &mut holding.notes, &mut holding.links] {
            if values.len() > 1 {
                let mut seen = HashSet::default();
                values.retain(|value| seen.insert(value.clone()));
            }
        }
        holding
    }
}
