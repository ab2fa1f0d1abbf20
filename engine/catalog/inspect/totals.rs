//! Counts records by format, type, language and decade, and problems by kind.

use std::cmp::Reverse;

use foldhash::HashMap;

use super::{
    examine::{Examined, LANGUAGE, TYPE, YEAR, other_type},
    input::{Incoming, Item},
    report::{IdCandidate, Inspection, ProblemExample, ProblemReport},
    values::{CommonValues, SeenValues},
};

const MAX_IDS: usize = 3_000_000;
/// Kinds beyond this many are counted together.
const MAX_KINDS: usize = 1000;
const MAX_VALUES: usize = 1000;
const EXAMPLES: usize = 5;
const MAX_TEXT_BYTES: usize = 300;
const UNKNOWN: &str = "unknown";

pub struct Totals {
    found: Inspection,
    formats: CommonValues,
    encodings: CommonValues,
    types: CommonValues,
    languages: CommonValues,
    decades: CommonValues,
    /// `None` where records may share an id, as the rows of one title do.
    ids: Option<SeenValues>,
    id_room: usize,
    /// The identifiers in OAI-PMH headers, and how many records have one.
    header_ids: (SeenValues, IdCandidate, u64),
    /// By text, each with the last record that had it.
    problems: HashMap<String, (ProblemReport, u64)>,
    last_with_problem: u64,
    is_mapped: bool,
}

/// One occurrence of a problem.
struct Finding<'a> {
    kind: &'static str,
    path: Option<&'a str>,
    text: &'a str,
    value: &'a str,
}

fn shortened(text: &str) -> String {
    text[..text.floor_char_boundary(MAX_TEXT_BYTES)].to_owned()
}

impl Totals {
    pub fn new(is_mapped: bool, ids_may_repeat: bool) -> Self {
        let counter = || CommonValues::new(MAX_VALUES);
        Self {
            found: Inspection::default(),
            formats: counter(),
            encodings: counter(),
            types: counter(),
            languages: counter(),
            decades: counter(),
            ids: (!ids_may_repeat).then(SeenValues::default),
            id_room: MAX_IDS,
            header_ids: Default::default(),
            problems: HashMap::default(),
            last_with_problem: 0,
            is_mapped,
        }
    }

    pub fn count(&mut self, item: &Item, examined: &Examined) {
        let (kind, name, text, value) = match item {
            Item::Record(incoming) => return self.count_record(incoming, examined),
            Item::Warning(name, warning) => {
                ("file_warning", name, &*warning.kind.0, &*warning.example)
            }
            Item::Damage(name, cause) => (Inspection::DAMAGED, name, cause.as_str(), ""),
        };
        self.add_problem(Finding { kind, path: None, text, value }, None, &|| name.to_string());
    }

    fn count_record(&mut self, incoming: &Incoming, examined: &Examined) {
        self.found.records += 1;
        self.found.deletions += u64::from(examined.is_deletion);
        self.found.unreadable += u64::from(examined.unreadable.is_some());
        let first = self.found.records;
        if let Some(id) = incoming.raw.envelope.as_ref().and_then(|it| it.identifier.as_ref()) {
            let (seen, candidate, records) = &mut self.header_ids;
            candidate.repeated += u64::from(seen.is_repeat(id, &mut self.id_room));
            *records += 1;
            if *records == 1 {
                (candidate.path, candidate.example) = ("header.identifier".into(), shortened(id));
            }
        }
        let id = || match &examined.id {
            Some(Ok(id)) => id.clone(),
            _ => incoming.whereabouts.to_string(),
        };
        let mut findings = Vec::new();
        let mut add = |kind, text, value| findings.push(Finding { kind, path: None, text, value });
        if let Some(reason) = &examined.unreadable {
            add("unreadable", reason.kind.as_str(), reason.detail.as_str());
        }
        examined
            .repairs
            .0
            .iter()
            .for_each(|repair| add("repaired", &repair.kind.0, &repair.example));
        if let Some(Err(reason)) = &examined.id {
            add("missing_id", &reason.kind, &reason.detail);
        } else if let (Some(Ok(id)), Some(seen)) = (&examined.id, &mut self.ids)
            && !examined.is_deletion
            && seen.is_repeat(id, &mut self.id_room)
        {
            add("repeated_id", "an earlier record has the same id", "");
        }
        findings.into_iter().for_each(|finding| self.add_problem(finding, Some(first), &id));
        for (number, (record, problems)) in (first..).zip(&examined.records) {
            self.found.records = number;
            self.formats.add(incoming.raw.format.into(), number);
            let encoding = examined.encoding.map(|encoding| encoding.to_string());
            self.encodings.add(encoding.as_deref().unwrap_or(UNKNOWN), number);
            for problem in problems {
                let (path, text) = (Some(problem.path.as_str()), &problem.text());
                let finding =
                    Finding { kind: problem.kind.into(), path, text, value: &problem.value };
                self.add_problem(finding, Some(number), &id);
            }
            match other_type(record) {
                Some(name) => self.types.add(name, number),
                None if self.is_mapped && !examined.is_deletion => self.describe(examined, number),
                None => {}
            }
        }
    }

    fn describe(&mut self, Examined { pnx, .. }: &Examined, record: u64) {
        self.types.add(pnx.first(TYPE).unwrap_or(UNKNOWN), record);
        self.languages.add(pnx.first(LANGUAGE).unwrap_or(UNKNOWN), record);
        let year = pnx.first(YEAR).and_then(|year| year.parse::<u16>().ok());
        let decade = year.map(|year| format!("{}s", year / 10 * 10));
        self.decades.add(decade.as_deref().unwrap_or(UNKNOWN), record);
    }

    /// `record` is `None` for a problem of a whole file.
    fn add_problem(&mut self, found: Finding, record: Option<u64>, id: &dyn Fn() -> String) {
        let Finding { mut kind, mut path, value, .. } = found;
        let mut text = shortened(found.text);
        if self.problems.len() >= MAX_KINDS
            && kind != Inspection::DAMAGED
            && !self.problems.contains_key(&text)
        {
            (kind, path, text) = ("other", None, "other problems".into());
        }
        let (problem, last_record) = self.problems.entry(text).or_insert_with_key(|text| {
            let (path, text, examples) = (path.map(Into::into), text.clone(), Vec::new());
            (ProblemReport { kind, path, text, records: 0, count: 0, examples }, 0)
        });
        problem.count += 1;
        if record == Some(*last_record) {
            return;
        }
        if problem.examples.len() < EXAMPLES {
            problem.examples.push(ProblemExample { id: id(), value: shortened(value) });
        }
        if let Some(record) = record {
            (problem.records, *last_record) = (problem.records + 1, record);
            self.found.with_problems += u64::from(self.last_with_problem != record);
            self.last_with_problem = record;
        }
    }

    pub fn finish(self) -> Inspection {
        let mut problems = Vec::from_iter(self.problems.into_values().map(|(problem, _)| problem));
        problems.sort_by_cached_key(|problem| {
            (problem.kind != Inspection::DAMAGED, Reverse(problem.records), problem.text.clone())
        });
        let mut decades = self.decades.commonest(MAX_VALUES);
        decades.sort_by_cached_key(|decade| (decade.value.len(), decade.value.clone()));
        let (_, in_header, records) = self.header_ids;
        let is_useful =
            records > 0 && (records - in_header.repeated) * 10 >= self.found.records * 9;
        let in_header = IdCandidate { missing: self.found.records - records, ..in_header };
        Inspection {
            ids: Vec::from_iter(is_useful.then_some(in_header)),
            formats: self.formats.commonest(MAX_VALUES),
            encodings: self.encodings.commonest(MAX_VALUES),
            types: self.types.commonest(MAX_VALUES),
            languages: self.languages.commonest(MAX_VALUES),
            decades,
            problems,
            ..self.found
        }
    }
}
