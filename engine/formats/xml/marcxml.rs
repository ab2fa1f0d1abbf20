//! MARCXML, with any prefix or namespace.

use super::{fast_path, text, tree};
use crate::{
    formats::builder::Builder,
    model::{Reason, Warnings},
    record::{Element, MarcRecord, RawRecord, Tag},
};

/// The record, and the holdings records joined to it.
pub fn parse_marcxml(raw: &RawRecord, warnings: &mut Warnings) -> Result<Vec<MarcRecord>, Reason> {
    let text = text::document(raw, warnings)?;
    let earlier = warnings.0.len();
    if let Some(records) = fast_path::read(&text, warnings) {
        return Ok(records);
    }
    warnings.0.truncate(earlier);
    read_any(&text, warnings)
}

pub(super) fn read_any(text: &str, warnings: &mut Warnings) -> Result<Vec<MarcRecord>, Reason> {
    let roots = tree::read(text, "", warnings)?;
    let mut elements = Vec::new();
    roots.iter().for_each(|root| find_records(root, &mut elements));
    if let ([], Some(root)) = (elements.as_slice(), roots.first()) {
        return Err(format!("<{}> holds no MARC fields", root.name).into());
    }
    elements.into_iter().map(|element| build(element, warnings)?.finish()).collect()
}

/// Collects the elements that hold MARC fields.
pub fn find_records<'a>(element: &'a Element, found: &mut Vec<&'a Element>) {
    if element.children().any(|child| is_field(child.name.as_bytes())) {
        found.push(element);
    } else {
        element.children().for_each(|child| find_records(child, found));
    }
}

pub fn is_field(local_name: &[u8]) -> bool {
    matches!(local_name, b"leader" | b"controlfield" | b"datafield")
}

pub fn build<'a>(record: &Element, warnings: &'a mut Warnings) -> Result<Builder<'a>, Reason> {
    let mut builder = Builder::new(record.content.len(), 0, warnings);
    for field in record.children() {
        let tag = field.attribute("tag").unwrap_or_default();
        match field.name.as_str() {
            "leader" => builder.leader(text_of(field).trim_matches(['\n', '\t']).as_bytes()),
            "controlfield" => {
                let tag = builder.tag(tag)?;
                builder.control(tag, &text_of(field));
            }
            "datafield" => {
                let tag = builder.tag(tag)?;
                let indicators =
                    ["ind1", "ind2"].map(|name| builder.indicator(tag, field.attribute(name)));
                let mut text = String::new();
                add_subfields(&mut builder, tag, field, &mut text)?;
                if field.children().next().is_none() {
                    let bare = text_of(field);
                    if !bare.trim().is_empty() {
                        builder
                            .warnings
                            .add("text outside any subfield was read as $a", tag.as_str());
                        builder.subfield(tag, "a", bare.trim(), &mut text)?;
                    }
                }
                builder.data(tag, indicators, &text);
            }
            other => {
                builder.warnings.add("an element that is not part of MARCXML was left out", other)
            }
        }
    }
    Ok(builder)
}

fn add_subfields(
    builder: &mut Builder<'_>,
    tag: Tag,
    field: &Element,
    text: &mut String,
) -> Result<(), Reason> {
    for child in field.children() {
        if child.attribute("code").is_none()
            && child.children().any(|inner| inner.name == "subfield")
        {
            add_subfields(builder, tag, child, text)?;
        } else {
            builder.subfield(
                tag,
                child.attribute("code").unwrap_or_default(),
                &text_of(child),
                text,
            )?;
        }
    }
    Ok(())
}

pub fn text_of(element: &Element) -> String {
    let mut text = String::new();
    element.write_text(&mut text);
    text
}
