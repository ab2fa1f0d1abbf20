//! The service's log: one line on standard error for each event, as `key=value` or as JSON.

use std::{
    io::{self, Write},
    sync::atomic::{AtomicBool, Ordering},
};

use jiff::Timestamp;
use serde_json::{Map, Value};

static IS_JSON: AtomicBool = AtomicBool::new(false);

pub fn use_json(is_json: bool) {
    IS_JSON.store(is_json, Ordering::Relaxed);
}

/// `fields` is a JSON object. Those that are null are left out.
pub fn info(event: &str, fields: Value) {
    write("info", event, fields);
}

pub fn warn(event: &str, fields: Value) {
    write("warn", event, fields);
}

pub fn error(event: &str, fields: Value) {
    write("error", event, fields);
}

fn write(level: &str, event: &str, fields: Value) {
    let time = format!("{:.3}", Timestamp::now());
    let head = [("time", time.as_str()), ("level", level), ("event", event)];
    let mut all = Map::from_iter(head.map(|(key, value)| (key.to_owned(), value.into())));
    if let Value::Object(fields) = fields {
        all.extend(fields.into_iter().filter(|(_, value)| !value.is_null()));
    }
    let line = match IS_JSON.load(Ordering::Relaxed) {
        true => Value::Object(all).to_string(),
        false => Vec::from_iter(all.iter().map(|(key, value)| pair(key, value))).join(" "),
    };
    // A log that nobody reads is no reason to stop.
    let _ = io::stderr().write_all((line + "\n").as_bytes());
}

fn pair(key: &str, value: &Value) -> String {
    let is_plain = |c: char| c.is_ascii_graphic() && !matches!(c, '"' | '=' | '\\');
    match value.as_str() {
        Some(word) if !word.is_empty() && word.chars().all(is_plain) => format!("{key}={word}"),
        _ => format!("{key}={value}"),
    }
}
