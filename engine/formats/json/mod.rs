//! JSON: MARC-in-JSON, and any other kind.

mod split;

use serde_json::Value;
pub use split::{json_path, split, starts_records};

use super::{
    builder::Builder,
    encoding::text_of,
    limits::{self, MemoryLimit},
    nfc,
};
use crate::{
    model::{Reason, Warnings},
    record::{Content, Element, MarcRecord, RawRecord},
};

/// An escaped control character, with the room that the growing text may leave unused.
const CONTROL_BYTES: usize = 2 * r"\u0000".len();

fn bad_json(error: serde_json::Error) -> Reason {
    Reason::new("bad JSON", format!("{error} of the record"))
}

/// A record's text, with any line break or tab inside a string written as JSON asks.
///
/// Also counts what `serde_json` will make of it, as that has no limit of its own.
fn document(
    raw: &RawRecord,
    memory: &mut MemoryLimit,
    warnings: &mut Warnings,
) -> Result<String, Reason> {
    let text = text_of(raw, warnings)?;
    let mut fixed = String::with_capacity(text.len());
    let (mut in_string, mut is_escaped, mut copied) = (false, false, 0);
    for (at, byte) in text.bytes().enumerate() {
        match (byte, in_string) {
            (..b' ', true) => {
                memory.add(CONTROL_BYTES)?;
                fixed.extend([&text[copied..at], &format!("\\u{byte:04x}")]);
                copied = at + 1;
            }
            (b',' | b':', false) => memory.add(size_of::<Value>())?,
            // A list or an object starts with room for four values.
            (b'[' | b'{', false) => memory.add(4 * size_of::<Value>())?,
            _ => {}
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
    let memory = &mut MemoryLimit::default();
    let value = serde_json::from_str(&document(raw, memory, warnings)?).map_err(bad_json)?;
    element("record", value, 0, memory)
}

fn element(
    name: &str,
    value: Value,
    depth: usize,
    memory: &mut MemoryLimit,
) -> Result<Element, Reason> {
    let mut element = Element { name: nfc::composed(name.into()), ..Element::default() };
    memory.add(limits::element_bytes(&element))?;
    match value {
        Value::Object(members) => {
            for (key, value) in members {
                add(&mut element, &key, value, depth + 1, memory)?;
            }
        }
        scalar => {
            let text = match scalar {
                Value::String(text) => nfc::composed(text),
                other => other.to_string(),
            };
            memory.add(limits::text_bytes(&text))?;
            element.push(Content::Text(text));
        }
    }
    Ok(element)
}

fn add(
    parent: &mut Element,
    key: &str,
    value: Value,
    depth: usize,
    memory: &mut MemoryLimit,
) -> Result<(), Reason> {
    match value {
        _ if depth > limits::DEPTH => {
            return Err(format!("the JSON is {}", limits::too_deep()).into());
        }
        Value::Null => {}
        Value::Array(items) => {
            items.into_iter().try_for_each(|item| add(parent, key, item, depth + 1, memory))?;
        }
        _ => parent.push(Content::Element(element(key, value, depth, memory)?)),
    }
    Ok(())
}

/// The record, and the holdings records joined to it.
pub fn parse_marc(raw: &RawRecord, warnings: &mut Warnings) -> Result<Vec<MarcRecord>, Reason> {
    let text = document(raw, &mut MemoryLimit::default(), warnings)?;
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
