//! YAML as a tree that keeps every scalar as written, and the place of every value.
//!
//! [`Node::read`] turns a node into any `Deserialize` type. Keys and named values are read
//! loosely, an unknown key is always a mistake, and one value stands for a list of one. A field of
//! type [`Located`] keeps its place, and one of type [`Node`] stays unread. Avoid serde's
//! `untagged` and `flatten`, which lose places: deserialize a `Node` and look at its shape.

mod parse;
mod read;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use super::{Located, Mistake, Place, names};

/// Cheap to clone.
#[derive(Clone, Debug)]
pub struct Node {
    pub place: Place,
    pub value: Value,
}

pub type Entry = (Located<Arc<str>>, Node);

#[derive(Clone, Debug)]
pub enum Value {
    /// Nothing was written, or a plain `~`.
    Empty,
    Text(Arc<str>),
    List(Arc<[Node]>),
    Map(Arc<[Entry]>),
}

impl Node {
    /// A value that didn't come from a file, such as a command's argument.
    pub fn from_text(text: &str, place: Place) -> Self {
        Self { place, value: Value::Text(text.into()) }
    }

    pub fn text(&self) -> Result<&str, Mistake> {
        match &self.value {
            Value::Text(text) => Ok(text),
            _ => Err(self.expected("a single value")),
        }
    }

    /// The items of a list. Any other value is a list of itself, and an empty one of nothing.
    pub fn items(&self) -> &[Node] {
        match &self.value {
            Value::Empty => &[],
            Value::List(items) => items,
            _ => std::slice::from_ref(self),
        }
    }

    pub fn entries(&self) -> Result<&[Entry], Mistake> {
        match &self.value {
            Value::Empty => Ok(&[]),
            Value::Map(entries) => Ok(entries),
            _ => Err(self.expected("settings written as `key: value`")),
        }
    }

    /// The value under a key, however the key is capitalized or spaced.
    pub fn get(&self, key: &str) -> Option<&Node> {
        let entries = self.entries().ok()?;
        let entry = entries.iter().find(|(name, _)| names::same(name, key));
        entry.map(|(_, node)| node)
    }

    pub fn expected(&self, what: &str) -> Mistake {
        let mistake =
            |found: &str| self.place.mistake(format!("expected {what}, but found {found}"));
        match &self.value {
            Value::Empty => mistake("nothing"),
            // The text may be a password, so the place has to do.
            Value::Text(text) if text.contains(':') && what.contains("key: value") => {
                mistake("a single value").fix("put a space after the colon")
            }
            Value::Text(_) => mistake("a single value"),
            Value::List(_) if what.contains("key: value") => {
                mistake("a list").fix("remove the dash before each key")
            }
            Value::List(_) => mistake("a list").fix("if it is text, put it in quotes"),
            Value::Map(_) => mistake("`key: value` settings")
                .fix("check the indentation; if it is text, put it in quotes"),
        }
    }

    /// The content on one line, for people to read.
    pub fn one_line(&self) -> String {
        match &self.value {
            Value::Empty => "~".into(),
            Value::Text(text)
                if text.trim() != &**text
                    || !text.starts_with(|c: char| c.is_alphanumeric() || "$./…".contains(c))
                    || text.contains([',', '#', '[', ']', '{', '}', '\n'])
                    || text.contains(": ") =>
            {
                format!("'{}'", text.replace('\'', "''"))
            }
            Value::Text(text) => text.to_string(),
            Value::List(items) => {
                format!("[{}]", Vec::from_iter(items.iter().map(Self::one_line)).join(", "))
            }
            Value::Map(entries) => {
                let entry = |(key, node): &Entry| format!("{}: {}", key.value, node.one_line());
                format!("{{{}}}", Vec::from_iter(entries.iter().map(entry)).join(", "))
            }
        }
    }

    /// The content without layout or comments, for fingerprints.
    pub fn to_json(&self) -> serde_json::Value {
        match &self.value {
            Value::Empty => serde_json::Value::Null,
            Value::Text(text) => text.as_ref().into(),
            Value::List(items) => items.iter().map(Self::to_json).collect(),
            Value::Map(entries) => {
                entries.iter().map(|(key, node)| (key.value.as_ref(), node.to_json())).collect()
            }
        }
    }
}

/// A key that makes no sense, just below one that was left empty, most likely belongs to that one.
pub fn unindented(mistake: Mistake, above: Option<&Entry>) -> Mistake {
    match above {
        Some((key, Node { value: Value::Empty, .. })) => {
            mistake.fix(format!("if it belongs to `{}`, indent it further than that", key.value))
        }
        _ => mistake,
    }
}
