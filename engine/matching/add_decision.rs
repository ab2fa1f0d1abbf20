//! Adds a decision to the overrides file, leaving the rest of it as it was written.

use super::{DecisionKind, Decisions};
use crate::model::{
    Level, Mistake, Mistakes, RecordId, SiteFile, names,
    yaml::{Node, Value},
};

const HEADING: &str = "# Decisions that overrule matching. The next run acts on them.\n";

/// The file's new text. An empty `file` stands for one that is not there yet.
/// A decision that already holds is not repeated, unless it brings a note.
pub fn add_decision(
    file: &SiteFile,
    level: Level,
    ruling: DecisionKind,
    records: &[RecordId],
    note: Option<&str>,
) -> Result<String, Mistakes> {
    if ruling != DecisionKind::Alone && records.iter().all(|id| *id == records[0]) {
        return Err(Mistake::new(format!("`{ruling}` needs two different records or more")).into());
    }
    let document = file.yaml()?;
    let decisions = &Decisions::compile(&document)?[level as usize];
    let before = decisions.entries().len();
    let (text, ..) = encoding_rs::UTF_8.decode(&file.bytes);
    if note.is_none() && decisions.find(ruling, &Vec::from_iter(records)).is_some() {
        return Ok(text.into_owned());
    }
    let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let text = if text.trim().is_empty() { HEADING } else { &text };
    let mut lines: Vec<String> = text.lines().map(str::to_owned).collect();

    let (at, indent) = insertion_point(&document, level, &mut lines)?;
    let records: Vec<String> = records.iter().map(|id| quoted(id.as_str())).collect();
    let entry = [
        Some(format!("{indent}- {ruling}: [{}]", records.join(", "))),
        note.map(|note| format!("{indent}  note: {}", quoted(note))),
    ];
    lines.splice(at..at, entry.into_iter().flatten());

    let text = lines.join(line_end) + line_end;
    let document = Node::parse(file.name.clone(), text.as_bytes())
        .map_err(|_| unsupported_layout(&document))?;
    if Decisions::compile(&document)?[level as usize].entries().len() != before + 1 {
        return Err(unsupported_layout(&document).into());
    }
    Ok(text)
}

/// The line before which the section's next entry goes, and that entry's indentation.
fn insertion_point(
    document: &Node,
    level: Level,
    lines: &mut Vec<String>,
) -> Result<(usize, String), Mistake> {
    let sections = document.entries()?;
    let Some(at) = sections.iter().position(|(name, _)| names::same(name, level.section())) else {
        lines.push(format!("{}:", level.section()));
        return Ok((lines.len(), "  ".to_owned()));
    };
    let (name, entries) = &sections[at];
    let next = sections.get(at + 1).map_or(lines.len(), |(name, _)| name.place.line - 1);
    let heading = name.place.line - 1;
    let own = lines
        .get_mut(heading..next)
        .filter(|own| !own.is_empty())
        .ok_or_else(|| unsupported_layout(entries))?;
    // A comment above the next section belongs to it.
    let is_filled = |line: &String| !line.trim_start().starts_with('#') && !line.trim().is_empty();
    let end = heading + own.iter().rposition(is_filled).unwrap_or(0) + 1;
    if entries.items().is_empty() {
        own[0] = own[0].replacen(" []", "", 1);
        return Ok((end, "  ".to_owned()));
    }
    let dashed = own.iter().find(|line| line.trim_start().starts_with('-'));
    match dashed.and_then(|line| line.split_once('-')) {
        Some((indent, _)) if matches!(entries.value, Value::List(_)) => {
            Ok((end, indent.to_owned()))
        }
        _ => Err(unsupported_layout(entries)),
    }
}

fn unsupported_layout(node: &Node) -> Mistake {
    let mistake = node.place.mistake("a decision can't be added to a file laid out like this");
    mistake.fix("start each entry on a line of its own, with a dash")
}

/// JSON's strings are YAML's too.
fn quoted(text: &str) -> String {
    let is_plain = text.starts_with(char::is_alphanumeric)
        && text.chars().all(|c| c.is_alphanumeric() || "._-".contains(c));
    if is_plain { text.to_owned() } else { serde_json::Value::from(text).to_string() }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn add(text: &str, ruling: DecisionKind) -> String {
        let file = SiteFile { name: "o.yaml".into(), bytes: text.into() };
        let records = ["a.1", "b.x: [2]"].map(|id| id.parse().unwrap());
        add_decision(&file, Level::Dedup, ruling, &records, None).unwrap_or_else(|m| m.to_string())
    }

    #[test]
    fn the_rest_of_the_file_stays_as_written() {
        let entry = r#"- apart: [a.1, "b.x: [2]"]"#;
        for (before, after) in [
            ("", format!("{HEADING}duplicates:\n  {entry}\n")),
            (
                "# Ours\r\nDuplicates: [] # none",
                format!("# Ours\r\nDuplicates: # none\r\n  {entry}\r\n"),
            ),
            (
                "duplicates:\n- alone: c.3 # odd\n\n# Works\nworks:\n",
                format!("duplicates:\n- alone: c.3 # odd\n{entry}\n\n# Works\nworks:\n"),
            ),
            ("works:\n  - alone: c.3", format!("works:\n  - alone: c.3\nduplicates:\n  {entry}\n")),
        ] {
            assert_eq!(add(before, DecisionKind::Apart), after);
        }
    }

    #[test]
    fn a_contradiction_or_an_odd_layout_is_refused() {
        let apart = add("", DecisionKind::Apart);
        assert!(add(&apart, DecisionKind::Together).contains("are to be both apart and together"));
        for odd in ["duplicates: [{alone: c.3}]", "{works: []}", "{duplicates: [], works: []}"] {
            assert!(add(odd, DecisionKind::Apart).contains("laid out like this"), "{odd}");
        }
    }
}
