//! Writes `tracing` events to standard error: one line for each, as `key=value` pairs or as JSON.
//!
//! An event's message becomes the field `event`. Its own fields follow, and then those of the
//! spans around it. Two conventions apply everywhere:
//!
//! - An event with the target `wait` is a sentence for users about a retry or a lock.
//! - A field named `json_fields` is a JSON object of fields whose names are known only at run time.

use std::{
    fmt::Debug,
    io::{self, Write},
};

use jiff::Timestamp;
use serde_json::{Map, Value};
use tracing::{
    Event, Level, Metadata, Subscriber,
    field::{Field, Visit},
    span::{Attributes, Id, Record},
};
use tracing_subscriber::{
    Layer, Registry,
    layer::{Context, SubscriberExt},
    registry::LookupSpan,
};

use super::{output, progress};

const WAIT_TARGET: &str = "wait";

#[derive(Clone, Copy)]
pub enum Log {
    /// Only the `wait` events, as plain sentences.
    WaitsOnly,
    /// Every event of this level or a more serious one.
    Lines { level: Level, is_json: bool },
}

impl Log {
    /// Makes this the log of the whole process. Only the first call has an effect.
    pub fn install(self) {
        let _ = tracing::subscriber::set_global_default(Registry::default().with(self));
    }
}

impl<S: Subscriber + for<'a> LookupSpan<'a>> Layer<S> for Log {
    /// Other crates' events are never logged, since they may contain URLs and headers with secrets.
    fn enabled(&self, metadata: &Metadata<'_>, _: Context<'_, S>) -> bool {
        let is_wait = metadata.target() == WAIT_TARGET;
        let is_own = metadata.target().split("::").next() == Some(env!("CARGO_CRATE_NAME"));
        match self {
            Self::WaitsOnly => is_wait,
            Self::Lines { level, .. } => (is_wait || is_own) && metadata.level() <= level,
        }
    }

    fn on_new_span(&self, attributes: &Attributes<'_>, id: &Id, context: Context<'_, S>) {
        let mut fields = Fields::default();
        attributes.record(&mut fields);
        if let Some(span) = context.span(id) {
            span.extensions_mut().insert(fields);
        }
    }

    fn on_record(&self, id: &Id, values: &Record<'_>, context: Context<'_, S>) {
        if let Some(span) = context.span(id)
            && let Some(fields) = span.extensions_mut().get_mut::<Fields>()
        {
            values.record(fields);
        }
    }

    fn on_event(&self, event: &Event<'_>, context: Context<'_, S>) {
        let mut fields = Fields::default();
        fields.add("time", format!("{:.3}", Timestamp::now()));
        fields.add("level", event.metadata().level().as_str().to_lowercase());
        fields.add("event", "");
        event.record(&mut fields);
        // From the innermost span outward, so that the nearest value of a field wins.
        for span in context.event_scope(event).into_iter().flatten() {
            let extensions = span.extensions();
            for (name, value) in extensions.get::<Fields>().into_iter().flat_map(|span| &span.0) {
                fields.0.entry(name).or_insert_with(|| value.clone());
            }
        }
        let line = match self {
            Self::WaitsOnly => fields.0["event"].as_str().unwrap_or_default().to_owned(),
            Self::Lines { is_json: true, .. } => Value::Object(fields.0).to_string(),
            Self::Lines { is_json: false, .. } => {
                Vec::from_iter(fields.0.iter().map(|(name, value)| pair(name, value))).join(" ")
            }
        };
        progress::above_bar(|| match self {
            Self::WaitsOnly => output::note(line),
            // In one write, so that processes can share a log. One that nobody reads is no reason to stop.
            Self::Lines { .. } => drop(io::stderr().write_all((line + "\n").as_bytes())),
        });
    }
}

fn pair(name: &str, value: &Value) -> String {
    let is_plain = |c: char| c.is_ascii_graphic() && !matches!(c, '"' | '=' | '\\');
    match value.as_str() {
        Some(word) if !word.is_empty() && word.chars().all(is_plain) => format!("{name}={word}"),
        _ => format!("{name}={value}"),
    }
}

#[derive(Default)]
struct Fields(Map<String, Value>);

impl Fields {
    fn add(&mut self, name: &str, value: impl Into<Value>) {
        self.0.insert(name.into(), value.into());
    }
}

impl Visit for Fields {
    fn record_debug(&mut self, field: &Field, value: &dyn Debug) {
        self.record_str(field, &format!("{value:?}"));
    }

    fn record_str(&mut self, field: &Field, value: &str) {
        match field.name() {
            "message" => self.add("event", value),
            "json_fields" => {
                self.0.extend(serde_json::from_str::<Map<_, _>>(value).unwrap_or_default())
            }
            name => self.add(name, value),
        }
    }

    fn record_i64(&mut self, field: &Field, value: i64) {
        self.add(field.name(), value);
    }

    fn record_u64(&mut self, field: &Field, value: u64) {
        self.add(field.name(), value);
    }

    fn record_f64(&mut self, field: &Field, value: f64) {
        self.add(field.name(), value);
    }

    fn record_bool(&mut self, field: &Field, value: bool) {
        self.add(field.name(), value);
    }
}
