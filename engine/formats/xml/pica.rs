//! PICA XML, whose elements are named as MARCXML's are, and the DNB's PicaPlus-xml (ppxml).

use super::{marcxml::text_of, scan::Markup, text, tree};
use crate::{
    formats::pica,
    model::{Reason, Warnings},
    record::{Element, PicaField, PicaRecord, PicaTag, RawRecord},
};

/// Whether a start tag opens a field of either kind.
pub fn is_field(tag: Markup<'_>) -> bool {
    let name = match tag.local_name() {
        b"datafield" => tag.attribute("tag"),
        b"tag" => tag.attribute("id"),
        _ => None,
    };
    name.is_some_and(|name| PicaTag::parse(name.as_bytes()).is_some())
}

pub fn parse_pica(raw: &RawRecord, warnings: &mut Warnings) -> Result<PicaRecord, Reason> {
    let text = text::document(raw, warnings)?;
    let mut fields = Vec::new();
    for root in tree::read(&text, "", warnings)? {
        add_fields(&root, &mut fields)?;
    }
    pica::record(fields)
}

/// ppxml nests its fields by level, but they come in the usual order.
fn add_fields(element: &Element, fields: &mut Vec<PicaField>) -> Result<(), Reason> {
    let [tag, occurrence, code] = match element.name.as_str() {
        "datafield" => ["tag", "occurrence", "code"],
        "tag" => ["id", "occ", "id"],
        _ => return element.children().try_for_each(|child| add_fields(child, fields)),
    };
    let attribute = |name| element.attribute(name).unwrap_or_default().trim();
    let mut field = pica::field(attribute(tag), attribute(occurrence))?;
    for subfield in element.children() {
        let code = subfield.attribute(code).unwrap_or_default();
        pica::add_subfield(&mut field, code, text_of(subfield))?;
    }
    fields.push(field);
    Ok(())
}
