//! An item from a library system's API, as a holdings record of its own.
//!
//! It then reaches its bibs as any holdings record does, also when it moves or is deleted. Only
//! the values passed in are kept, as the APIs' items can name patrons.

use serde_json::Value;

use super::envelope::OaiPageBuilder;
use crate::{
    formats,
    model::{HOLDINGS_PREFIX, Warnings},
    record::{Field, MarcRecord, SUBFIELD_MARK, Tag},
};

pub struct ItemRecord<'a> {
    pub id: &'a str,
    pub bibs: Vec<String>,
    pub is_suppressed: bool,
    /// The field in which the system exports its items.
    pub tag: Tag,
    pub subfields: Vec<(char, String)>,
}

/// A text or a number, and empty for anything else.
pub fn text(value: &Value) -> String {
    match value {
        Value::String(text) => text.trim().replace(char::is_control, " "),
        Value::Number(number) => number.to_string(),
        _ => String::new(),
    }
}

impl OaiPageBuilder {
    /// It has no datestamp, so that a loan that changes nothing here stores nothing.
    pub fn add_item(&mut self, item: &ItemRecord) {
        if item.id.is_empty() {
            // It fails, and so is reported.
            return self.add("", None, false, &[]);
        }
        let mut record = MarcRecord::new(b"00000nx  a22000001i 4500");
        record.push(Field { tag: Tag::of(b"001"), indicators: None, text: item.id });
        for bib in &item.bibs {
            record.push(Field { tag: Tag::of(b"004"), indicators: None, text: bib });
        }
        let mut text = String::new();
        for (code, value) in item.subfields.iter().filter(|(_, value)| !value.is_empty()) {
            text.extend([SUBFIELD_MARK, *code]);
            text.push_str(value);
        }
        record.push(Field { tag: item.tag, indicators: Some(*b"  "), text: &text });
        let mut marcxml = Vec::new();
        formats::write_marcxml(&record, &mut marcxml, &mut Warnings::default());
        self.add(&format!("{HOLDINGS_PREFIX}{}", item.id), None, item.is_suppressed, &marcxml);
    }

    pub fn delete_item(&mut self, id: &str) {
        self.delete(&format!("{HOLDINGS_PREFIX}{id}"));
    }
}
