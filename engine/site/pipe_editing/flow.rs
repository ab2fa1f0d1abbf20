//! Edits settings that are written in braces, as in `harvest: {method: copy, directory: in}`.

use serde_json::{Value as Json, json};

use super::{content, quoted, written};
use crate::model::{
    Place, names,
    yaml::{Node, Value},
};

/// In bytes, from the start of the lines when they are joined.
fn offset(lines: &[String], place: &Place) -> Option<usize> {
    let (above, rest) = lines.split_at_checked(place.line.checked_sub(1)?)?;
    let (within, _) = rest.first()?.char_indices().nth(place.column - 1)?;
    Some(above.iter().map(|line| line.len() + 1).sum::<usize>() + within)
}

pub fn is_in_braces(lines: &[String], map: &Node) -> bool {
    offset(lines, &map.place).is_some_and(|start| lines.join("\n")[start..].starts_with('{'))
}

/// Where the value of the entry at `start` ends, and where the comma or brace after it is.
fn entry_end(text: &str, start: usize) -> Option<(usize, usize)> {
    let (mut depth, mut end) = (0, start);
    let mut rest = text.char_indices().skip_while(|(at, _)| *at < start).peekable();
    while let Some((mut at, c)) = rest.next() {
        match c {
            ',' | '}' if depth == 0 => return Some((end, at)),
            '{' | '[' => depth += 1,
            '}' | ']' => depth -= 1,
            '#' if at > end => {
                rest.find(|(_, c)| *c == '\n')?;
                continue;
            }
            '"' | '\'' if at == start || text[..end].ends_with(['{', '[', ',', ':']) => loop {
                let inner;
                (at, inner) = rest.next()?;
                let is_doubled = inner == c && rest.peek().is_some_and(|(_, next)| *next == c);
                if c == '"' && inner == '\\' || c == '\'' && is_doubled {
                    rest.next()?;
                } else if inner == c {
                    break;
                }
            },
            _ if c.is_whitespace() => continue,
            _ => {}
        }
        end = at + c.len_utf8();
    }
    None
}

fn in_braces(value: &Json) -> String {
    let Json::String(text) = value else { return written(value) };
    let is_plain = !text.contains(char::is_control)
        && content(&[format!("{{key: {text}, next: x}}")])
            == Some(json!({"key": text, "next": "x"}));
    if is_plain { text.clone() } else { quoted(text) }
}

pub fn put(lines: &[String], map: &Node, key: &str, value: &Json) -> Option<Vec<String>> {
    let (mut text, entries) = (lines.join("\n"), map.entries().ok()?);
    let start_of = |at: usize| offset(lines, &entries.get(at)?.0.place);
    let end_of = |at: usize| entry_end(&text, start_of(at)?);
    let (span, new) = match entries.iter().position(|(name, _)| names::same(name, key)) {
        None if value.is_null() => (0..0, String::new()),
        None => {
            let (end, _) = end_of(entries.len().checked_sub(1)?)?;
            (end..end, format!(", {key}: {}", in_braces(value)))
        }
        Some(at) if value.is_null() => {
            let (start, (end, mark)) = (start_of(at)?, end_of(at)?);
            let before = text[..start].trim_end_matches(' ');
            let span = match text[mark..].strip_prefix(',') {
                Some(after) => start..text.len() - after.trim_start_matches(' ').len(),
                None => before.strip_suffix(',').map_or(start, str::len)..end,
            };
            (span, String::new())
        }
        Some(at) => {
            let ((name, old), (end, _)) = (&entries[at], end_of(at)?);
            match old.value {
                Value::Empty => {
                    (start_of(at)?..end, format!("{}: {}", name.value, in_braces(value)))
                }
                _ => (offset(lines, &old.place)?..end, in_braces(value)),
            }
        }
    };
    text.get(span.clone())?;
    text.replace_range(span, &new);
    Some(text.split('\n').map(str::to_owned).collect())
}
