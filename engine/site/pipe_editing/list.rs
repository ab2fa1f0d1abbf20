//! Edits a list that has a line for each item, so that each comment stays with its item.

use std::ops::Range;

use serde_json::Value as Json;

use super::{comment, scalar};
use crate::model::yaml::{Node, Value};

/// The key's line is the first of `span`. `None` if the list is laid out in any other way.
pub fn rewritten(
    lines: &[String],
    span: Range<usize>,
    list: &Node,
    values: &[Json],
) -> Option<Vec<String>> {
    let Value::List(items) = &list.value else { return None };
    let old = items.iter().map(|item| item.text().ok()).collect::<Option<Vec<_>>>()?;
    let new = values.iter().map(Json::as_str).collect::<Option<Vec<_>>>()?;
    let line_of = |at: usize| items[at].place.line - 1;
    // The comment lines above an item belong to it.
    let start_of = |at: usize| at.checked_sub(1).map_or(span.start, line_of) + 1;
    let is_remark = |line: &String| line.trim().is_empty() || line.trim().starts_with('#');
    let has_own_line = |at: usize| {
        lines.get(start_of(at)..line_of(at)).is_some_and(|above| above.iter().all(is_remark))
    };
    if old.is_empty() || !(0..old.len()).all(has_own_line) {
        return None;
    }
    let first = &lines[line_of(0)];
    let indent = &first[..first.len() - first.trim_start().len()];
    let has_dashes = first.trim_start().starts_with("- ");
    let remark = |at: usize| comment(lines, at).unwrap_or_default();
    let own_line = |remark: &str| format!("{indent}{}", remark.trim_start());

    let key = &lines[span.start];
    let mut rewritten = vec![match key.split_once('[').filter(|_| !has_dashes) {
        Some((key, _)) => format!("{}{}", key.trim_end(), remark(span.start)),
        None => key.clone(),
    }];
    let mut unused = Vec::from_iter(0..old.len());
    for (position, value) in new.iter().enumerate() {
        let same = unused.iter().position(|at| old[*at] == *value);
        // A new value in the place of one that is gone is taken for a correction.
        let replaced = unused.iter().position(|at| *at == position && !new.contains(&old[*at]));
        let item = format!("{indent}- {}", scalar(value));
        match same.or(replaced).map(|found| unused.remove(found)) {
            Some(at) => {
                rewritten.extend_from_slice(&lines[start_of(at)..line_of(at)]);
                rewritten.push(match has_dashes && same.is_some() {
                    true => lines[line_of(at)].clone(),
                    false => item + remark(line_of(at)),
                });
            }
            None => rewritten.push(item),
        }
    }
    let left = unused.into_iter().flat_map(|at| start_of(at)..line_of(at) + 1);
    let left = left.chain(start_of(old.len())..span.end).filter_map(|at| comment(lines, at));
    rewritten.splice(1..1, left.map(own_line));
    Some(rewritten)
}
