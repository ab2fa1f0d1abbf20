//! Holdings from PICA, where level 1 is a library and level 2 one of its copies.

use super::{
    assemble::{Assembled, holdings_of},
    read::Reading,
    set::{FieldLayout, HoldingsSet},
};
use crate::{
    model::{HoldingsCounts, Warnings},
    record::{Field, PicaLibrary, PicaRecord, SourceRecord, Tag},
    rules::{FieldReader, RuleInput},
};

/// Readings name their MARC field, which those of PICA don't have.
const NO_FIELD: Field = Field { tag: Tag::of(b"   "), indicators: None, text: "" };
/// How much of a library's code or name each of its copies repeats.
const SHARED_BYTES: usize = 500;

pub(super) struct Levels {
    pub library: FieldLayout,
    pub copy: FieldLayout,
}

impl HoldingsSet {
    pub(super) fn assemble_pica(
        &self,
        record: &PicaRecord,
        input: RuleInput,
        warnings: &mut Warnings,
    ) -> Assembled {
        let Some(levels) = &self.levels else { return Assembled::default() };
        let (mut holdings, mut counts) = (Vec::new(), HoldingsCounts::default());
        for PicaLibrary { own, copies } in record.libraries() {
            let Some(library) = self.read_level(&levels.library, own, input, warnings) else {
                continue;
            };
            counts.count_holding(library.is_suppressed);
            let (mut readings, has_copies) = (Vec::new(), !copies.is_empty());
            for copy in copies {
                if let Some(mut copy) = self.read_level(&levels.copy, copy, input, warnings) {
                    inherit(&mut copy, &library);
                    counts.count_item(copy.is_suppressed);
                    readings.push(copy);
                }
            }
            if !has_copies {
                readings.push(library);
            }
            for reading in readings.iter_mut().filter(|reading| !reading.is_suppressed) {
                self.name_codes(reading, warnings);
            }
            holdings.extend(holdings_of(&mut readings, &input.pipe.source).0);
        }
        Assembled { holdings, counts, marc: None }
    }

    /// `None` if the level's `where` leaves it out.
    fn read_level<'a>(
        &self,
        layout: &'a FieldLayout,
        fields: PicaRecord,
        input: RuleInput,
        warnings: &mut Warnings,
    ) -> Option<Reading<'a>> {
        let record = &SourceRecord::Pica(fields);
        let indexed = self.tags.index(RuleInput { record, ..input });
        let mut reader = FieldReader::new(&indexed);
        if layout.filter.as_ref().is_some_and(|filter| !reader.holds(filter)) {
            return None;
        }
        let mut reading = Reading::new(layout, NO_FIELD);
        reading.is_suppressed = layout.suppress_when.as_ref().is_some_and(|it| reader.holds(it));
        for (key, rule) in &layout.rules {
            reading.fill(*key, reader.values(rule, key.into()).map(str::to_owned));
        }
        warnings.0.append(&mut reader.into_warnings().0);
        Some(reading)
    }
}

/// A copy belongs to the library above it, unless it names its own.
fn inherit(copy: &mut Reading, library: &Reading) {
    let shared = |text: &Option<String>| {
        text.as_ref().map(|text| text[..text.floor_char_boundary(SHARED_BYTES)].to_owned())
    };
    let (own, above) = (&mut copy.holding, &library.holding);
    if own.library.is_none() {
        own.library = shared(&above.library);
        own.library_name = own.library_name.take().or_else(|| shared(&above.library_name));
    }
    copy.is_suppressed |= library.is_suppressed;
}
