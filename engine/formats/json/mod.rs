//! JSON: MARC-in-JSON, and any other kind.

mod split;

use serde_json::Value;
pub use split::{split, starts_records};

use super::{builder::Builder, encoding::text_of, limits, nfc};
use crate::{
    model::{Reason, Warnings},
    record::{Content, Element, MarcRecord, RawRecord},
};

fn bad_json(error: serde_json::Error) -> Reason {
    Reason::new("bad JSON", format!("{error} of the record"))
}

/// A record's text, with any line break or tab inside a string written as JSON asks.
fn document(raw: &RawRecord, warnings: &mut Warnings) -> Result<String, Reason> {
    let text = text_of(raw, warnings)?;
    let mut fixed = String::with_capacity(text.len());
    let (mut in_string, mut is_escaped, mut copied) = (false, false, 0);
    for (at, byte) in text.bytes().enumerate() {
        if byte < b' ' && in_string {
            fixed.extend([&text[copied..at], &format!("\\u{byte:04x}")]);
            copied = at + 1;
        }
        in_string ^= byte == b'"' && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
    }
    if copied > 0 {
        warnings.add("a JSON string has an unescaped line break or control character", "");
    }
    Ok(fixed + &text[copied..])
}

/// The root is named `record`.
pub fn parse_tree(raw: &RawRecord, warnings: &mut Warnings) -> Result<Element, Reason> {
    let value = serde_json::from_str(&document(raw, warnings)?).map_err(bad_json)?;
    element("record", value, 0)
}

fn element(name: &str, value: Value, depth: usize) -> Result<Element, Reason> {
    let mut element = Element { name: nfc::composed(name.into()), ..Element::default() };
    match value {
        Value::Object(members) => {
            for (key, value) in members {
                add(&mut element, &key, value, depth + 1)?;
            }
        }
        Value::String(text) => element.content.push(Content::Text(nfc::composed(text))),
        other => element.content.push(Content::Text(other.to_string())),
    }
    Ok(element)
}

fn add(parent: &mut Element, key: &str, value: Value, depth: usize) -> Result<(), Reason> {
    match value {
        _ if depth > limits::DEPTH => {
            return Err(format!("the JSON is {}", limits::too_deep()).into());
        }
        Value::Null => {}
        Value::Array(items) => {
            items.into_iter().try_for_each(|item| add(parent, key, item, depth + 1))?;
        }
        _ => parent.content.push(Content::Element(element(key, value, depth)?)),
    }
    Ok(())
}

/// The record, and the holdings records joined to it.
pub fn parse_marc(raw: &RawRecord, warnings: &mut Warnings) -> Result<Vec<MarcRecord>, Reason> {
    let text = document(raw, warnings)?;
    let values = serde_json::Deserializer::from_str(&text).into_iter();
    values.map(|value| marc(&value.map_err(bad_json)?, warnings)).collect()
}

fn marc(record: &Value, warnings: &mut Warnings) -> Result<MarcRecord, Reason> {
    let fields = record["fields"].as_array().ok_or(
        "the JSON has no list of MARC \"fields\"; if the records lie deeper, set `record_path`",
    )?;
    let mut builder = Builder::new(fields.len(), 0, warnings);
    if let Some(leader) = record["leader"].as_str() {
        builder.leader(leader.as_bytes());
    }
    for field in fields {
        for (tag, content) in field.as_object().ok_or("a field is not a JSON object")? {
            let tag = builder.tag(tag)?;
            if let Some(text) = text(content) {
                builder.control(tag, &text);
                continue;
            }
            let malformed = || format!("field {tag} has no list of \"subfields\" with text values");
            let mut subfields = String::new();
            for subfield in content["subfields"].as_array().ok_or_else(malformed)? {
                for (code, value) in subfield.as_object().ok_or_else(malformed)? {
                    builder.subfield(
                        tag,
                        code,
                        &text(value).ok_or_else(malformed)?,
                        &mut subfields,
                    )?;
                }
            }
            let indicators = ["ind1", "ind2"]
                .map(|name| builder.indicator(tag, content.get(name).and_then(text).as_deref()));
            builder.data(tag, indicators, &subfields);
        }
    }
    builder.finish()
}

/// A value's text, with MARC's delimiter characters replaced.
fn text(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.replace(['\u{1D}', '\u{1E}', '\u{1F}'], "\u{FFFD}")),
        Value::Number(number) => Some(number.to_string()),
        Value::Null => Some(String::new()),
        _ => None,
    }
}
