//! Finds the records, the total and the next page in a reply, without parsing the records.

use std::collections::BTreeMap;

use serde_json::{Value, value::RawValue};

use crate::formats::{MAX_DEPTH, json_path};

/// How deep, and among how many keys, a path is looked for to suggest it.
const MAX_SUGGESTED_DEPTH: usize = 3;
const MAX_SUGGESTED_KEYS: usize = 1000;
/// Of the JSON at `next`.
const MAX_NEXT_BYTES: usize = 64 << 10;

/// A whole JSON object or list.
pub struct Reply(Box<RawValue>);

fn members(object: &RawValue) -> BTreeMap<String, &RawValue> {
    serde_json::from_str(object.get()).unwrap_or_default()
}

/// Goes through lists as the reader of JSON files does. Says whether the path is there at all.
fn find<'a>(
    value: &'a RawValue,
    path: &[&str],
    depth: usize,
    found: &mut Vec<&'a RawValue>,
) -> bool {
    let mut is_there = path.is_empty();
    if value.get().starts_with('[') && depth < MAX_DEPTH {
        let items: Vec<&RawValue> = serde_json::from_str(value.get()).unwrap_or_default();
        is_there |= items.is_empty();
        for item in items {
            is_there |= find(item, path, depth + 1, found);
        }
    } else if let Some((step, rest)) = path.split_first() {
        for (key, member) in members(value) {
            if *step == "*" || key.eq_ignore_ascii_case(step) {
                is_there |= find(member, rest, depth + 1, found);
            }
        }
    } else if value.get() != "null" {
        found.push(value);
    }
    is_there
}

/// The paths of the values that are outside any list.
fn outline<'a>(value: &'a RawValue, path: &str, depth: usize, found: &mut Vec<(String, &'a str)>) {
    for (key, member) in members(value).into_iter().take(MAX_SUGGESTED_KEYS) {
        let path = if depth == 0 { key } else { format!("{path}.{key}") };
        if !member.get().starts_with('{') {
            found.push((path, member.get()));
        } else if depth + 1 < MAX_SUGGESTED_DEPTH && path.len() < 100 {
            outline(member, &path, depth + 1, found);
        }
    }
}

impl Reply {
    /// `None` unless the text is whole.
    pub fn read(text: &str) -> Option<Self> {
        let value: Box<RawValue> =
            serde_json::from_str(text.trim_start_matches('\u{FEFF}')).ok()?;
        value.get().starts_with(['{', '[']).then_some(Self(value))
    }

    fn values(&self, path: &[&str]) -> Option<Vec<&RawValue>> {
        let mut found = Vec::new();
        find(&self.0, path, 0, &mut found).then_some(found)
    }

    /// Also takes a key with full stops in it, such as OData's `@odata.nextLink`.
    fn values_at(&self, path: &str) -> Vec<&RawValue> {
        self.values(&json_path(path)).or_else(|| self.values(&[path.trim()])).unwrap_or_default()
    }

    /// `None` if nothing is at the path. Without a path, the reply must be a list.
    pub fn records(&self, path: &str) -> Option<Vec<&str>> {
        let path = json_path(path);
        let found =
            self.values(&path).filter(|_| !path.is_empty() || self.0.get().starts_with('['))?;
        Some(found.into_iter().map(RawValue::get).collect())
    }

    pub fn number(&self, path: &str) -> Option<u64> {
        self.values_at(path).first()?.get().trim_matches('"').parse().ok()
    }

    /// A link or cursor: a text, a number, an object with `href`, or the one of a list of such
    /// objects whose `rel` is `next`.
    pub fn next(&self, path: &str) -> Option<String> {
        let text = |value: &RawValue| match serde_json::from_str(value.get()).ok()? {
            Value::String(text) => Some(text),
            Value::Number(number) => Some(number.to_string()),
            link if link.get("rel").is_none_or(|rel| rel == "next") => {
                link["href"].as_str().map(String::from)
            }
            _ => None,
        };
        let values = self.values_at(path).into_iter().filter(|it| it.get().len() <= MAX_NEXT_BYTES);
        values.filter_map(text).find(|text| !text.trim().is_empty())
    }

    fn outline(&self) -> Vec<(String, &str)> {
        let mut found = Vec::new();
        outline(&self.0, "", 0, &mut found);
        found
    }

    /// The path of the longest list.
    pub fn likely_records(&self) -> Option<String> {
        let lists = self.outline().into_iter().filter(|(_, json)| json.starts_with('['));
        lists.max_by_key(|(_, json)| json.len()).map(|(path, _)| path)
    }

    /// The path of a value that seems to lead to another page.
    pub fn likely_next(&self) -> Option<String> {
        let leads_on = |(path, json): &(String, &str)| {
            path.to_lowercase().contains("next")
                && !matches!(*json, "null" | "false" | "\"\"" | "0" | "-1" | "[]")
        };
        self.outline().into_iter().find(leads_on).map(|(path, _)| path)
    }
}

/// A file with just these records at the path. The rest of a reply may repeat a key.
pub fn page_of(records: &[&str], path: &str) -> Vec<u8> {
    let steps = json_path(path);
    let opening: String = steps.iter().map(|step| format!("{{{}:", Value::from(*step))).collect();
    format!("{opening}[\n{}\n]{}\n", records.join(",\n"), "}".repeat(steps.len())).into_bytes()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::fuzzing;

    const REPLY: &str = r#"{"Hits": {"total": "7", "hits": [{"id": "\ud800"}, null, [{"id": 2}]]},
        "@odata.nextLink": "/a", "page": {"next": 2, "previous": null},
        "links": [{"rel": "self", "href": "/b"}, {"rel": "next", "href": "/c"}]}"#;

    #[test]
    fn values_are_found_in_their_usual_forms() {
        let reply = Reply::read(REPLY).unwrap();
        assert_eq!(
            reply.records("$.hits.hits[*]").unwrap(),
            [r#"{"id": "\ud800"}"#, r#"{"id": 2}"#]
        );
        assert_eq!((reply.records(""), reply.records("hits.items")), (None, None));
        assert_eq!(reply.number("hits/total"), Some(7));
        let next =
            ["@odata.nextLink", "page.next", "links", "page.previous"].map(|it| reply.next(it));
        assert_eq!(next, [Some("/a".into()), Some("2".into()), Some("/c".into()), None]);
    }

    #[test]
    fn a_reply_cut_anywhere_is_never_whole() {
        assert!((0..REPLY.len()).all(|length| Reply::read(&REPLY[..length]).is_none()));
    }

    #[test]
    fn deep_lists_are_not_followed() {
        let reply = Reply::read(&["[".repeat(10_000), "]".repeat(10_000)].concat()).unwrap();
        assert_eq!(reply.records("").unwrap().len(), 1);
    }

    #[test]
    fn mutations_give_pages_with_the_same_records() {
        let fragments: &[&[u8]] = &[b"[", b"]", b"{}", b"\"", b",", b"null", b"1", b" "];
        fuzzing::fuzz(2000, |random| {
            let bytes = &mut REPLY.as_bytes().to_vec();
            fuzzing::damage(bytes, fragments, random);
            let Some(reply) = Reply::read(&String::from_utf8_lossy(bytes)) else { return };
            let _ = (reply.next("links"), reply.likely_next(), reply.likely_records());
            let records = reply.records("hits.hits").unwrap_or_default();
            let page = String::from_utf8(page_of(&records, "hits.hits")).unwrap();
            assert_eq!(Reply::read(&page).unwrap().records("hits.hits").unwrap(), records);
        });
    }
}
