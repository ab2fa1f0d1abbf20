//! Changes single settings of a pipe's file, and leaves the rest, comments included, as written.

mod flow;
mod list;
#[cfg(test)]
mod tests;

use std::ops::Range;

use serde_json::Value as Json;

use crate::model::{
    Mistake, PipeName, Place, SiteFile, names,
    yaml::{Node, Value},
};

/// Each edit reads the whole text again, so the size is bounded.
const MAX_BYTES: usize = 64 * 1024;
const MAX_HASH_SIGNS_IN_A_VALUE: usize = 8;

/// A pipe's YAML, which needn't have been saved yet.
#[derive(Clone)]
pub struct PipeText {
    /// From the site, as in `pipes/north.yaml`.
    path: String,
    lines: Vec<String>,
    line_end: &'static str,
}

impl PipeText {
    pub fn empty(name: &PipeName) -> Self {
        Self { path: format!("pipes/{name}.yaml"), lines: Vec::new(), line_end: "\n" }
    }

    pub fn of(file: &SiteFile) -> Result<Self, Mistake> {
        let (text, ..) = encoding_rs::UTF_8.decode(&file.bytes);
        let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
        Self { path: file.name.to_string(), lines: Vec::new(), line_end }.replaced(&text)
    }

    /// The same file with wholly new text, and the line ends that it had.
    pub fn replaced(self, text: &str) -> Result<Self, Mistake> {
        if text.len() > MAX_BYTES {
            let cause = format!("is over {} KB, which is too long to edit here", MAX_BYTES / 1024);
            return Err(Place::whole(self.path).mistake(cause));
        }
        // A lone CR ends a line of YAML too.
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        Ok(Self { lines: text.lines().map(str::to_owned).collect(), ..self })
    }

    pub fn text(&self) -> String {
        self.lines.iter().flat_map(|line| [line, self.line_end]).collect()
    }

    pub fn file(&self) -> SiteFile {
        SiteFile { name: self.path.as_str().into(), bytes: self.text().into_bytes() }
    }

    /// Gives a key, at the top or in a block such as `harvest`, a new value. `null` removes it.
    pub fn set(&mut self, block: Option<&str>, key: &str, value: &Json) -> Result<(), Mistake> {
        let before = self.file().yaml()?;
        let old = block.map_or(Some(&before), |block| before.get(block)).and_then(|it| it.get(key));
        // A list stays one, even if a single item is left.
        let value = &match (value, old.map(|old| &old.value)) {
            (Json::String(_), Some(Value::List(_))) => Json::Array(vec![value.clone()]),
            _ => value.clone(),
        };
        let mut expected = before.to_json();
        match block {
            Some(block) => {
                let mut inner = before.get(block).map_or(Json::Null, Node::to_json);
                put(&mut inner, key, value.clone());
                put(&mut expected, block, inner);
            }
            None => put(&mut expected, key, value.clone()),
        }
        let by_hand = || {
            let mistake = before
                .place
                .mistake(format!("`{key}` can't be changed in a file laid out like this"));
            mistake.fix("edit the file as text")
        };
        let edited = self.edited(&before, block, key, value).ok_or_else(by_hand)?;
        // Anchors and other rarities can make a line mean more than it seems to.
        if content(&edited) != Some(expected) {
            return Err(by_hand());
        }
        self.lines = edited;
        Ok(())
    }

    fn edited(
        &self,
        root: &Node,
        block: Option<&str>,
        key: &str,
        value: &Json,
    ) -> Option<Vec<String>> {
        let mut lines = self.lines.clone();
        let whole = 0..lines.len();
        let Some(block) = block else {
            return put_lines(&mut lines, root, whole, key, value).map(|()| lines);
        };
        let mut inner = root.get(block).map_or(Json::Null, Node::to_json);
        put(&mut inner, key, value.clone());
        match root.get(block).filter(|node| node.entries().is_ok_and(|it| !it.is_empty())) {
            Some(node) if !inner.is_null() => {
                let span = entry(&lines, root, whole.clone(), block).map_or(whole, |it| it.0);
                put_lines(&mut lines, node, span, key, value)
            }
            _ => put_lines(&mut lines, root, whole, block, &inner),
        }?;
        Some(lines)
    }
}

fn content(lines: &[String]) -> Option<Json> {
    Node::parse("", (lines.join("\n") + "\n").as_bytes()).ok().map(|node| node.to_json())
}

/// Sets or removes a key. A map that loses its last key becomes `null`.
fn put(map: &mut Json, key: &str, value: Json) {
    let mut entries = map.as_object().cloned().unwrap_or_default();
    let key =
        entries.keys().find(|own| names::same(own, key)).map_or(key, String::as_str).to_owned();
    if value.is_null() {
        entries.shift_remove(&key)
    } else {
        entries.insert(key, value)
    };
    *map = if entries.is_empty() { Json::Null } else { entries.into() };
}

/// Where the lines end, less the comments, blank lines and `---` that lead up to whatever follows.
fn filled_end(lines: &[String], within: Range<usize>) -> Option<usize> {
    let is_filled = |line: &String| {
        let uncommented = line.split('#').next().unwrap_or_default().trim_end();
        !matches!(uncommented, "" | "---" | "...")
    };
    Some(within.start + lines.get(within)?.iter().rposition(is_filled)? + 1)
}

/// The lines of a key with its value, and that value.
fn entry<'a>(
    lines: &[String],
    map: &'a Node,
    within: Range<usize>,
    key: &str,
) -> Option<(Range<usize>, &'a Node)> {
    let entries = map.entries().ok()?;
    let at = entries.iter().position(|(name, _)| names::same(name, key))?;
    let start = entries[at].0.place.line - 1;
    let next = entries.get(at + 1).map_or(within.end, |(name, _)| name.place.line - 1);
    Some((start..filled_end(lines, start..next)?, &entries[at].1))
}

fn put_lines(
    lines: &mut Vec<String>,
    map: &Node,
    within: Range<usize>,
    key: &str,
    value: &Json,
) -> Option<()> {
    if flow::is_in_braces(lines, map) {
        *lines = flow::put(lines, map, key, value)?;
        return Some(());
    }
    let entries = map.entries().ok()?;
    let indent = " ".repeat(entries.first().map_or(0, |(name, _)| name.place.column - 1));
    let own = entries.iter().find(|(name, _)| names::same(name, key));
    let span = match own {
        Some(_) => entry(lines, map, within, key)?.0,
        None => filled_end(lines, within.clone()).map_or(within.end..within.end, |end| end..end),
    };
    if let (Some((_, old)), Json::Array(values)) = (own, value)
        && let Some(new) = list::rewritten(lines, span.clone(), old, values)
    {
        lines.splice(span, new);
        return Some(());
    }
    let key = own.map_or(key, |(name, _)| &name.value);
    let mut new = match value {
        Json::Null => Vec::new(),
        Json::Object(inner) => {
            let inner = inner
                .iter()
                .map(|(key, value)| format!("{indent}  {}: {}", scalar(key), written(value)));
            std::iter::once(format!("{indent}{key}:")).chain(inner).collect()
        }
        value => vec![format!("{indent}{key}: {}", written(value))],
    };
    let mut above = Vec::new();
    for at in span.clone() {
        match (comment(lines, at), new.first_mut()) {
            (Some(comment), Some(first)) if at == span.start => first.push_str(comment),
            (Some(comment), _) => above.push(format!("{indent}{}", comment.trim_start())),
            (None, _) => {}
        }
    }
    lines.splice(span, above.into_iter().chain(new));
    Some(())
}

/// A line's comment, with the spaces before it. A `#` starts one if the file means the same without it.
fn comment(lines: &[String], at: usize) -> Option<&str> {
    let line = &lines[at];
    let hashes = line.match_indices('#').take(MAX_HASH_SIGNS_IN_A_VALUE + 1);
    let start = hashes.map(|(sign, _)| line[..sign].trim_end().len()).find(|&start| {
        let mut without = lines.to_vec();
        without[at].truncate(start);
        content(&without) == content(lines)
    })?;
    Some(&line[start..])
}

fn written(value: &Json) -> String {
    match value {
        Json::String(text) => scalar(text),
        Json::Array(items) if items.iter().all(Json::is_string) => {
            format!(
                "[{}]",
                Vec::from_iter(items.iter().filter_map(Json::as_str).map(quoted)).join(", ")
            )
        }
        // JSON is YAML too.
        other => other.to_string(),
    }
}

/// In quotes only if it would not be read back as it is.
fn scalar(text: &str) -> String {
    let is_plain = !text.contains(char::is_control)
        && content(&[format!("key: {text}")]) == Some(serde_json::json!({ "key": text }));
    if is_plain { text.to_owned() } else { quoted(text) }
}

fn quoted(text: &str) -> String {
    Json::from(text).to_string()
}
