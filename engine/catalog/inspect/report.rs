//! What an inspection found, as the command line, the API and the console all give it.

use std::io;

use serde::{Serialize, Serializer};

use crate::model::spreadsheet::write_row;

#[derive(Default, Serialize)]
pub struct Inspection {
    /// All that there are, readable or not. Holdings records count as records of their own.
    pub records: u64,
    pub unreadable: u64,
    pub deletions: u64,
    /// The records that have any problem, the unreadable ones included.
    pub with_problems: u64,
    pub formats: Vec<ValueCount>,
    pub encodings: Vec<ValueCount>,
    /// The rule set that gave the types, languages and decades.
    pub normalization: Option<String>,
    pub record_path: Option<String>,
    pub types: Vec<ValueCount>,
    pub languages: Vec<ValueCount>,
    pub decades: Vec<ValueCount>,
    /// The best first.
    pub ids: Vec<IdCandidate>,
    /// The rule set makes the ids, as for a finding aid's components, so no field needs to be one.
    pub makes_ids: bool,
    #[serde(serialize_with = "by_path")]
    pub fields: Vec<FieldReport>,
    /// Some paths were too many or too deep to be counted.
    pub fields_left_out: bool,
    /// The commonest first.
    pub problems: Vec<ProblemReport>,
    pub catalog: Option<InCatalog>,
}

#[derive(Clone, Serialize)]
pub struct ValueCount {
    pub value: String,
    pub records: u64,
}

/// A field that could serve as the id.
#[derive(Default, Serialize)]
pub struct IdCandidate {
    pub path: String,
    /// The records that lack it.
    pub missing: u64,
    /// The records in which it has the value of an earlier one.
    pub repeated: u64,
    pub example: String,
}

#[derive(Serialize)]
pub struct FieldReport {
    #[serde(skip)]
    pub path: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    pub records: u64,
    pub occurrences: u64,
    /// `None` if there are too many values to count them all. Their counts may then be too low.
    pub distinct: Option<usize>,
    pub values: Vec<ValueCount>,
}

#[derive(Serialize)]
pub struct ProblemReport {
    pub kind: &'static str,
    pub path: Option<String>,
    pub text: String,
    pub records: u64,
    pub count: u64,
    pub examples: Vec<ProblemExample>,
}

#[derive(Serialize)]
pub struct ProblemExample {
    /// The record's id, or its place in the file if it has none.
    pub id: String,
    pub value: String,
}

#[derive(Default, Serialize)]
pub struct InCatalog {
    /// The titles that were looked for, which leaves out holdings, authorities and deletions.
    pub compared: u64,
    /// Those that match a record of the catalog.
    pub found: u64,
    /// Those that match a record of each source.
    pub sources: Vec<ValueCount>,
    /// With a pipe, the records whose id its source has already.
    pub same_id: Option<u64>,
    /// A stored source is looked for in the other sources only.
    #[serde(skip)]
    pub is_of_other_sources: bool,
}

fn by_path<S: Serializer>(fields: &[FieldReport], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(fields.iter().map(|field| (&field.path, field)))
}

/// Says 100% only for all, and 0% only for none.
pub fn percent(part: u64, whole: u64) -> String {
    match (part * 1000 + whole / 2).checked_div(whole).unwrap_or(0) {
        _ if part == 0 => "0%".into(),
        _ if part >= whole => "100%".into(),
        0 => "<0.1%".into(),
        1000.. => ">99.9%".into(),
        tenths => format!("{}.{}%", tenths / 10, tenths % 10),
    }
}

impl ProblemExample {
    pub fn text(&self) -> String {
        match (self.id.as_str(), self.value.as_str()) {
            ("", only) | (only, "") => only.to_owned(),
            (id, value) => format!("{id} ({value})"),
        }
    }
}

impl IdCandidate {
    pub fn text(&self) -> String {
        let faults = [("missing in", self.missing), ("repeated in", self.repeated)];
        let faults = faults.iter().filter(|(_, count)| *count > 0);
        let faults =
            faults.map(|(what, count)| format!("{what} {}", indicatif::HumanCount(*count)));
        match Vec::from_iter(faults).join(", ") {
            faults if faults.is_empty() => "different in every record".into(),
            faults => faults,
        }
    }
}

impl FieldReport {
    pub fn is_indicator(&self) -> bool {
        self.path.len() == 5 && self.path.as_bytes()[3] == b'^'
    }

    /// As in `eng (1,200)`, or `eng (1,200+)` where the count may be too low.
    pub fn counted(&self, value: &ValueCount) -> String {
        let more = if self.distinct.is_none() { "+" } else { "" };
        format!("({}{more})", indicatif::HumanCount(value.records))
    }
}

impl Inspection {
    /// The records whose fields were counted.
    pub fn readable(&self) -> u64 {
        self.records - self.unreadable
    }

    /// One table, whose first column says what each row is about.
    pub fn csv(&self) -> io::Result<Vec<u8>> {
        let mut out = Vec::new();
        write_row(&mut out, ["section", "path", "value", "records", "occurrences", "note"])?;
        let mut row = |[section, path, value]: [&str; 3],
                       records: u64,
                       times: Option<u64>,
                       note: &str| {
            let (records, times) = (records.to_string(), times.map(|times| times.to_string()));
            write_row(&mut out, [section, path, value, &records, &times.unwrap_or_default(), note])
        };
        let mut totals = vec![
            ("records", self.records),
            ("unreadable", self.unreadable),
            ("deletions", self.deletions),
            ("with_problems", self.with_problems),
        ];
        let mut lists = vec![
            ("format", &self.formats),
            ("encoding", &self.encodings),
            ("type", &self.types),
            ("language", &self.languages),
            ("decade", &self.decades),
        ];
        if let Some(catalog) = &self.catalog {
            totals.extend([("compared", catalog.compared), ("in_catalog", catalog.found)]);
            totals.extend(catalog.same_id.map(|count| ("same_id", count)));
            lists.push(("in_source", &catalog.sources));
        }
        for (name, count) in totals {
            row(["total", "", name], count, None, "")?;
        }
        for (section, counts) in lists {
            counts.iter().try_for_each(|it| row([section, "", &it.value], it.records, None, ""))?;
        }
        for id in &self.ids {
            let with_it = self.fields.iter().find(|field| field.path == id.path);
            let records = with_it.map_or(0, |field| field.records);
            row(["id", &id.path, &id.example], records, None, &id.text())?;
        }
        for problem in &self.problems {
            let examples = Vec::from_iter(problem.examples.iter().map(ProblemExample::text));
            let note = format!("{}: {}", problem.text, examples.join("; "));
            let cells = ["problem", problem.path.as_deref().unwrap_or_default(), problem.kind];
            row(cells, problem.records, Some(problem.count), &note)?;
        }
        for field in &self.fields {
            let name = field.name.as_deref().unwrap_or_default();
            row(["field", &field.path, ""], field.records, Some(field.occurrences), name)?;
            let note = if field.distinct.is_none() { "at least" } else { "" };
            for value in &field.values {
                row(["value", &field.path, &value.value], value.records, None, note)?;
            }
        }
        Ok(out)
    }
}
