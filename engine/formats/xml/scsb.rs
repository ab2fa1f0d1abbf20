//! ReCAP's SCSBXML, read into the shape of its MARCXML: 852, 866 and 876 in the bib, linked by $0.

use super::{
    marcxml::{build, find_records, text_of},
    text, tree,
};
use crate::{
    formats::{holdings::embed, nfc},
    model::{Reason, Warnings},
    record::{Element, Field, MarcRecord, RawRecord, SUBFIELD_MARK, Tag},
};

pub fn parse_scsb(raw: &RawRecord, warnings: &mut Warnings) -> Result<MarcRecord, Reason> {
    let roots = tree::read(&text::document(raw, warnings)?, "", warnings)?;
    let root = roots.first().ok_or("there is no XML element here")?;
    let bib = named(root, "bib").next().ok_or("the <bibRecord> has no <bib>")?;
    let mut record =
        content(bib, warnings)?.into_iter().next().ok_or("the <bib> has no MARC record")?;
    set_id(&mut record, bib);
    for (index, holding) in
        named(root, "holdings").flat_map(|all| named(all, "holding")).enumerate()
    {
        // Items are tied to their holdings by the id alone, so there must be one.
        let id = value(holding, "owningInstitutionHoldingsId");
        let id = id.unwrap_or_else(|| format!("holding-{}", index + 1));
        for part in content(holding, warnings)? {
            let fields = part.fields().filter(|field| field.indicators.is_some());
            fields.for_each(|field| embed(&mut record, field, &id));
        }
        for items in named(holding, "items") {
            content(items, warnings)?.iter().for_each(|item| add_item(&mut record, item, &id));
        }
    }
    Ok(record)
}

/// The owner's bib id replaces the 001, which moves to 035.
fn set_id(record: &mut MarcRecord, bib: &Element) {
    let tag = Tag::of(b"001");
    let Some(id) = value(bib, "owningInstitutionBibId") else { return };
    let old = record.control(tag).map(|old| old.trim().to_owned());
    if let Some(old) = old.filter(|old| *old != id) {
        let text = format!("{SUBFIELD_MARK}a{old}");
        record.insert(Field { tag: Tag::of(b"035"), indicators: Some(*b"  "), text: &text });
    }
    record.retain(|field| field.tag != tag);
    record.insert(Field { tag, indicators: None, text: &id });
}

/// An item's 900 $a and $b, its collection group and customer code, become 876 $x and $z.
fn add_item(record: &mut MarcRecord, item: &MarcRecord, holdings_id: &str) {
    let sharing = item.tagged(Tag::of(b"900")).next();
    for field in item.tagged(Tag::of(b"876")) {
        let mut text = field.text.to_owned();
        for (from, to) in [('a', 'x'), ('b', 'z')] {
            if let Some(value) = sharing.and_then(|sharing| sharing.subfield(from)) {
                text.extend([SUBFIELD_MARK, to]);
                text.push_str(value);
            }
        }
        embed(record, Field { text: &text, ..field }, holdings_id);
    }
}

fn content(parent: &Element, warnings: &mut Warnings) -> Result<Vec<MarcRecord>, Reason> {
    let mut records = Vec::new();
    named(parent, "content").for_each(|content| find_records(content, &mut records));
    records.into_iter().map(|record| Ok(build(record, warnings)?.finish_part())).collect()
}

fn value(parent: &Element, name: &str) -> Option<String> {
    let text = text_of(named(parent, name).next()?);
    Some(nfc::composed(text.trim().to_owned())).filter(|text| !text.is_empty())
}

fn named<'a>(parent: &'a Element, name: &str) -> impl Iterator<Item = &'a Element> {
    parent.children().filter(move |child| child.name == name)
}
