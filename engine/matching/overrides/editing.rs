//! Adds an entry to the overrides file or removes one, leaving the rest as it was written.

use serde_json::Value as Json;

use super::{DecisionKind, Decisions, Override};
use crate::model::{
    Level, Mistake, Mistakes, RecordId, SiteFile, names,
    yaml::{Node, Value},
};

const HEADING: &str = "# Decisions that overrule matching. The next run acts on them.\n";

impl Override {
    /// The file's new text. An empty `file` stands for one that is not there yet.
    pub fn add_to(&self, file: &SiteFile) -> Result<String, Mistakes> {
        let document = file.yaml()?;
        let mut expected = Self::read_all(&document)?;
        self.check_against(&expected)?;
        let (mut lines, line_end) = lines_of(file);
        let (at, indent) = insertion_point(&document, self.level, &mut lines)?;
        lines.insert(at, format!("{indent}- {}", self.yaml()));
        expected.push(self.clone());
        expected.sort_by_key(|entry| entry.level as usize);
        checked(lines.join(line_end) + line_end, &expected, &document)
    }

    /// The file's text without this entry, its note, or any repeat of it.
    pub fn remove_from(&self, file: &SiteFile) -> Result<String, Mistakes> {
        let document = file.yaml()?;
        let mut expected = Self::read_all(&document)?;
        let (mut lines, line_end) = lines_of(file);
        let removed = Vec::from_iter(expected.extract_if(.., |entry| entry.id == self.id));
        for entry in removed.iter().rev() {
            let own = entry_lines(&lines, entry.place.line);
            lines.drain(own.ok_or_else(|| unsupported_layout(&document))?);
        }
        checked(lines.join(line_end) + line_end, &expected, &document)
    }

    /// Fails if this contradicts the earlier entries, or they each other.
    pub fn check_against(&self, earlier: &[Self]) -> Result<(), Mistakes> {
        Decisions::of(earlier)?;
        let Err(Mistakes(found)) = Decisions::of(&[earlier, std::slice::from_ref(self)].concat())
        else {
            return Ok(());
        };
        let opposes = |other: &&Self| match self.ruling {
            DecisionKind::Together => found.iter().any(|m| m.place.as_ref() == Some(&other.place)),
            _ => {
                other.ruling == DecisionKind::Together
                    && self.records.iter().any(|id| other.records.contains(id))
            }
        };
        let mistake = Mistake::new(&found[0].cause);
        Err(match earlier.iter().find(opposes) {
            Some(other) => mistake.fix(format!("first withdraw decision {} ({other})", other.id)),
            None => mistake.fix("first withdraw the earlier decision"),
        }
        .into())
    }

    /// On one line, so that deleting the line leaves nothing behind.
    fn yaml(&self) -> String {
        let list =
            |ids: &[RecordId]| Vec::from_iter(ids.iter().map(|id| quoted(id.as_str()))).join(", ");
        let mut parts = vec![format!("{}: [{}]", self.ruling, list(&self.records))];
        parts.extend((!self.from.is_empty()).then(|| format!("from: [{}]", list(&self.from))));
        parts.extend(self.note.iter().map(|note| format!("note: {}", Json::from(&**note))));
        if parts.len() == 1 { parts.remove(0) } else { format!("{{{}}}", parts.join(", ")) }
    }
}

/// The file's lines, and what ends them.
fn lines_of(file: &SiteFile) -> (Vec<String>, &'static str) {
    let (text, ..) = encoding_rs::UTF_8.decode(&file.bytes);
    let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let text = if text.trim().is_empty() { HEADING } else { &text };
    (text.lines().map(str::to_owned).collect(), line_end)
}

/// An edit by lines can go wrong in an unusual layout, so its result is read back.
fn checked(text: String, expected: &[Override], before: &Node) -> Result<String, Mistakes> {
    let document = Node::parse(before.place.file.clone(), text.as_bytes()).ok();
    let found = document.and_then(|document| Override::read_all(&document).ok());
    let content = |entry: &Override| (entry.id.clone(), entry.note.clone());
    match found.is_some_and(|found| found.iter().map(content).eq(expected.iter().map(content))) {
        true => Ok(text),
        false => Err(unsupported_layout(before).into()),
    }
}

fn is_filled(line: &str) -> bool {
    !line.trim_start().starts_with('#') && !line.trim().is_empty()
}

/// From the dash of the entry on line `number` to its last line.
fn entry_lines(lines: &[String], number: usize) -> Option<std::ops::Range<usize>> {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let start = lines.get(..number)?.iter().rposition(|line| line.trim_start().starts_with('-'))?;
    let below = lines.iter().enumerate().skip(start + 1).filter(|(_, line)| is_filled(line));
    let own = below.take_while(|(_, line)| indent(line) > indent(&lines[start]));
    Some(start..own.last().map_or(start, |(at, _)| at) + 1)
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
    let end = heading + own.iter().rposition(|line| is_filled(line)).unwrap_or(0) + 1;
    let is_leftover_note = matches!(entries.entries(), Ok([(key, _)]) if names::same(key, "note"));
    if is_leftover_note {
        own[1..].iter_mut().filter(|line| is_filled(line)).for_each(|line| line.insert(0, '#'));
    }
    if entries.items().is_empty() || is_leftover_note {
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
    let mistake = node.place.mistake("a file laid out like this can only be edited by hand");
    mistake.fix("start each entry on a line of its own, with a dash")
}

/// JSON's strings are YAML's too.
fn quoted(text: &str) -> String {
    let is_plain = text.starts_with(char::is_alphanumeric)
        && text.chars().all(|c| c.is_alphanumeric() || "._-".contains(c));
    if is_plain { text.to_owned() } else { Json::from(text).to_string() }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn file(text: &str) -> SiteFile {
        SiteFile { name: "o.yaml".into(), bytes: text.into() }
    }

    fn entry(ruling: DecisionKind, note: Option<&str>) -> Override {
        let records = ["a.1", "b.x: [2]"].map(|id| id.parse().unwrap()).to_vec();
        Override::new(Level::Dedup, ruling, records, Vec::new(), note.map(Into::into)).unwrap()
    }

    fn add(text: &str, ruling: DecisionKind) -> String {
        entry(ruling, None).add_to(&file(text)).unwrap_or_else(|m| m.to_string())
    }

    #[test]
    fn withdrawing_undoes_adding_whatever_the_note_says() {
        let mut random = fastrand::Rng::with_seed(1);
        let before = "duplicates:\n  - alone: c.3\n    note: odd\n\n# Works\nworks:\n";
        let pieces = ["a", " ", "\n", "- ", "#", "\"", "'", "}", ",", ": ", "\\", "é", "~"];
        for _ in 0..300 {
            let note = String::from_iter((0..6).map(|_| random.choice(pieces).unwrap()));
            let entry = entry(DecisionKind::Apart, Some(&format!("x{note}x")));
            let added = entry.add_to(&file(before)).unwrap();
            assert_eq!(added.lines().count(), before.lines().count() + 1);
            assert_eq!(entry.remove_from(&file(&added)).unwrap(), before);
        }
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
