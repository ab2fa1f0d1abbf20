//! Writes holdings into a record's PNX, and takes what is not to be published out of its MARC.

use foldhash::HashSet;

use super::set::HoldingsSet;
use crate::{
    record::{Availability, Field, Holding, Pnx, SUBFIELD_MARK, SourceRecord, Tag},
    rules::{FieldReader, PipeInfo, RuleInput, browse_call_number, write_part},
};

/// Stores the holdings with the PNX, and replaces the fields that say where copies are.
pub fn fill_pnx(pnx: &mut Pnx, holdings: &[Holding], pipe: &PipeInfo) -> serde_json::Result<()> {
    let Some(best) = holdings.iter().map(Holding::availability).min() else { return Ok(()) };
    let institution = pipe.owner.as_ref().unwrap_or(&pipe.source);
    let lines = Vec::from_iter(holdings.iter().map(|holding| availlibrary(holding, institution)));
    pnx.set("display.availlibrary", distinct(lines.iter().map(String::as_str)));
    pnx.set("display.availpnx", [<&str>::from(best)]);
    pnx.set("facets.library", distinct(holdings.iter().filter_map(Holding::library_label)));
    pnx.set("facets.location", distinct(holdings.iter().filter_map(Holding::location_label)));
    let others = pnx.get("facets.toplevel").filter(|value| *value != "available");
    let available = (best == Availability::Available).then_some("available");
    let toplevel = Vec::from_iter(others.chain(available).map(str::to_owned));
    pnx.set("facets.toplevel", toplevel);
    let call_numbers = holdings.iter().flat_map(|holding| {
        holding.call_number.iter().chain(holding.items.iter().flat_map(|item| &item.call_number))
    });
    pnx.add("search.callnumber", call_numbers.clone());
    let entry = |number: &String| {
        let mut entry = String::new();
        browse_call_number(number, &mut entry);
        entry
    };
    // The shelves' own numbers take the place of those that the bib suggests.
    let entries = Vec::from_iter(call_numbers.map(entry).filter(|entry| !entry.is_empty()));
    if !entries.is_empty() {
        pnx.set("browse.callnumber", distinct(entries.iter().map(String::as_str)));
    }
    pnx.set_holdings(holdings)
}

fn distinct<'a>(values: impl Iterator<Item = &'a str>) -> impl Iterator<Item = &'a str> {
    let mut seen = HashSet::default();
    values.filter(move |value| seen.insert(*value))
}

/// Primo's subfields: institution, library, location, call number, status, items, and those out.
fn availlibrary(holding: &Holding, institution: &str) -> String {
    let mut text = String::with_capacity(96);
    for (code, value) in [
        ('I', Some(institution)),
        ('L', holding.library.as_deref()),
        ('1', holding.location_label()),
        ('2', holding.call_number.as_deref()),
        ('S', Some(holding.availability().into())),
    ] {
        value.into_iter().for_each(|value| write_part(&mut text, code, value));
    }
    if !holding.items.is_empty() {
        let statuses = holding.items.iter().filter_map(|item| item.status.as_ref());
        let out = statuses.filter(|it| it.availability() == Availability::Unavailable).count();
        write_part(&mut text, '3', &holding.items.len().to_string());
        write_part(&mut text, '4', &out.to_string());
    }
    text
}

impl HoldingsSet {
    /// The record's tags outside MARC 21's 8XX whose fields are all about holdings.
    pub fn local_tags(&self, record: &SourceRecord, pipe: &PipeInfo) -> Vec<Tag> {
        let SourceRecord::Marc(marc) = record else { return Vec::new() };
        let is_all_read = |tag: Tag, filter| {
            let indexed = self.tags.index(RuleInput { record, raw: None, pipe, source_id: "" });
            let mut reader = FieldReader::new(&indexed);
            while let Some((_, field)) = reader.next_field() {
                if field.tag == tag && !reader.holds(filter) {
                    return false;
                }
            }
            true
        };
        let local = self.fields.iter().filter(|(tag, layout)| {
            tag.bytes()[0] != b'8'
                && marc.tagged(**tag).next().is_some()
                && layout.filter.as_ref().is_none_or(|filter| is_all_read(**tag, filter))
        });
        local.map(|(tag, _)| *tag).collect()
    }

    /// Removes the subfields of holdings and items that the set doesn't list, as they may name
    /// patrons. Gives the tags of the fields that had any.
    pub fn remove_unlisted(&self, record: &mut SourceRecord, pipe: &PipeInfo) -> Vec<Tag> {
        let indexed = self.tags.index(RuleInput { record, raw: None, pipe, source_id: "" });
        let (mut reader, mut changes) = (FieldReader::new(&indexed), Vec::new());
        while let Some((position, field)) = reader.next_field() {
            let Some(layout) = self.fields.get(&field.tag) else { continue };
            if field.subfields().all(|(code, _)| layout.published.has(code))
                || layout.filter.as_ref().is_some_and(|filter| !reader.holds(filter))
            {
                continue;
            }
            let mut text = String::with_capacity(field.text.len());
            for (code, value) in field.subfields().filter(|(code, _)| layout.published.has(*code)) {
                text.extend([SUBFIELD_MARK, code]);
                text.push_str(value);
            }
            changes.push((position, field.tag, field.indicators, text));
        }
        drop(reader);
        let SourceRecord::Marc(marc) = record else { return Vec::new() };
        for (position, tag, indicators, text) in &changes {
            marc.replace(*position, Field { tag: *tag, indicators: *indicators, text });
        }
        let mut tags = Vec::from_iter(changes.iter().map(|(_, tag, ..)| *tag));
        tags.sort_unstable();
        tags.dedup();
        marc.retain(|field| !field.text.is_empty() || !tags.contains(&field.tag));
        tags
    }
}
