//! A run's full report: each file, with its warnings and reasons grouped by kind.

use std::collections::BTreeMap;

use indicatif::HumanCount;
use serde::{Deserialize, Serialize};

use super::{Counts, FieldChanges, HoldingsCounts, RecordId, Run, RunId, Warning};

const MAX_EXAMPLES: usize = 3;
/// Kinds beyond this many are counted together, so a report stays small whatever comes.
const MAX_KINDS: usize = 200;
const MAX_TEXT_CHARS: usize = 300;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct RunDetail {
    pub files: Vec<FileReport>,
    /// Those that concern no one file.
    pub warnings: Findings,
    /// One line on each of dedup and FRBR.
    pub grouping: Vec<String>,
    /// By source, the records that were updated because records that they depend on changed.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub dependents: BTreeMap<String, u64>,
    /// The source's holdings records that name a bib which it doesn't have, and the first few.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub waiting_holdings: Option<u64>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub waiting_examples: Vec<RecordId>,
    /// What changed in the records that it updated.
    pub fields: FieldChanges,
    /// The live records that a large change deletes, shrinks or ages.
    pub harmed: Findings,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FileReport {
    pub name: String,
    /// The run that harvested it, and its name in that run's folder.
    pub harvested_by: RunId,
    pub kept_as: Option<String>,
    pub counts: Counts,
    /// Of the records that were normalized, which leaves out unchanged ones.
    #[serde(default, skip_serializing_if = "HoldingsCounts::is_empty")]
    pub holdings: HoldingsCounts,
    pub damage: Option<String>,
    /// `damage` names a kind of file that bibpipe doesn't read.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub unsupported: bool,
    pub failed: Findings,
    pub skipped: Findings,
    pub warnings: Findings,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Example {
    /// A record's id or position.
    pub record: String,
    pub value: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    pub kind: String,
    pub count: u64,
    pub examples: Vec<Example>,
}

/// Like things counted together, each with its first few examples.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Findings(pub Vec<Finding>);

fn shorten(text: &str) -> &str {
    text.char_indices().nth(MAX_TEXT_CHARS).map_or(text, |(end, _)| &text[..end])
}

impl Finding {
    /// As in `123 (ISBN 0-12), 456`.
    pub fn examples_text(&self) -> String {
        let texts = self.examples.iter().map(|example| {
            match (example.record.as_str(), example.value.as_str()) {
                ("", only) | (only, "") => only.to_owned(),
                (record, value) => format!("{record} ({value})"),
            }
        });
        Vec::from_iter(texts).join(", ")
    }
}

impl Findings {
    pub fn add(&mut self, kind: &str, record: impl FnOnce() -> String, value: &str) {
        let finding = self.of_kind(shorten(kind));
        finding.count += 1;
        if finding.examples.len() < MAX_EXAMPLES {
            let example = Example { record: record(), value: shorten(value).to_owned() };
            let is_blank = example.record.is_empty() && value.is_empty();
            if !is_blank && !finding.examples.contains(&example) {
                finding.examples.push(example);
            }
        }
    }

    pub fn warn(&mut self, warning: &Warning) {
        self.add(&warning.kind.0, String::new, &warning.example);
    }

    pub fn merge(&mut self, other: &Self) {
        for theirs in &other.0 {
            let ours = self.of_kind(&theirs.kind);
            ours.count += theirs.count;
            let room = MAX_EXAMPLES.saturating_sub(ours.examples.len());
            ours.examples.extend(theirs.examples.iter().take(room).cloned());
        }
    }

    fn of_kind(&mut self, kind: &str) -> &mut Finding {
        let find = |kind: &str| self.0.iter().position(|finding| finding.kind == kind);
        let kind = if self.0.len() >= MAX_KINDS && find(kind).is_none() { "other" } else { kind };
        let position = find(kind).unwrap_or(self.0.len());
        if position == self.0.len() {
            self.0.push(Finding { kind: kind.to_owned(), count: 0, examples: Vec::new() });
        }
        &mut self.0[position]
    }
}

impl RunDetail {
    /// Files are stored with the counts of their validation. This leaves those that came true.
    pub fn limit_to_stored(&mut self, run: &Run) {
        if run.would_have.is_some() {
            let refused = self.files.last().map(|file| file.harvested_by);
            for file in self.files.iter_mut().filter(|file| Some(file.harvested_by) == refused) {
                let count = file.counts.refused().skipped - file.counts.skipped;
                file.counts = file.counts.refused();
                if count > 0 {
                    file.skipped.of_kind("not loaded, as its delivery was refused").count += count;
                }
            }
        } else if run.still_to_store.is_some() {
            // Files are stored in order.
            let mut stored = run.counts;
            self.files.iter_mut().for_each(|file| file.counts = stored.take_up_to(file.counts));
        }
    }

    /// What followed the loading: holdings, dependent records and grouping.
    pub fn lines(&self) -> Vec<String> {
        let (mut lines, mut counts) = (Vec::new(), HoldingsCounts::default());
        self.files.iter().for_each(|file| counts += file.holdings);
        let parts = [
            ("holdings", counts.holdings, counts.suppressed_holdings),
            ("items", counts.items, counts.suppressed_items),
        ];
        for (what, all, hidden) in parts.into_iter().filter(|(_, all, _)| *all > 0) {
            let hidden = (hidden > 0).then(|| format!(", {} suppressed", HumanCount(hidden)));
            lines.push(format!("{what}: {} read{}", HumanCount(all), hidden.unwrap_or_default()));
        }
        if let Some(count @ 1..) = self.waiting_holdings {
            let example = self.waiting_examples.first().map(|id| format!(", such as {id}"));
            let (count, example) = (HumanCount(count), example.unwrap_or_default());
            lines.push(format!("holdings records waiting for their bib: {count}{example}"));
        }
        lines.extend(self.dependents.iter().map(|(source, count)| {
            format!(
                "updated through their holdings, authorities or look-ups: {} of {source}",
                HumanCount(*count)
            )
        }));
        lines.extend(self.grouping.iter().cloned());
        lines
    }

    /// One kind of finding over all the files, most frequent first.
    pub fn total(&self, of_file: impl Fn(&FileReport) -> &Findings) -> Findings {
        let mut all = Findings::default();
        self.files.iter().for_each(|file| all.merge(of_file(file)));
        all.0.sort_by_key(|finding| std::cmp::Reverse(finding.count));
        all
    }

    pub fn all_warnings(&self) -> Findings {
        let mut all = self.warnings.clone();
        all.merge(&self.total(|file| &file.warnings));
        all
    }
}
