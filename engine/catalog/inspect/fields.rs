//! Counts each field, subfield, element or column, with its values.
//!
//! The fields are shared out among a few [`FieldCounter`]s, each of which sees every record. So
//! they work side by side, and the result doesn't depend on the number of cores.

use foldhash::HashMap;

use super::{
    report::{FieldReport, IdCandidate},
    values::{CommonValues, SeenValues, hash},
};
use crate::{
    checks::CheckTable,
    record::{Content, Element, MarcRecord, PicaLevel, PicaRecord, Row, SourceRecord},
};

const COUNTERS: usize = 4;
/// Each limit is for one counter.
const MAX_PATHS: usize = 5000;
const MAX_ID_VALUES: usize = 500_000;
const MAX_DEPTH: usize = 16;
const MAX_NAME_BYTES: usize = 100;
/// Paths beyond this many keep few values.
const ROOMY_PATHS: usize = 600;
const VALUES: usize = 440;
const FEW_VALUES: usize = 14;
const TOP: usize = usize::MAX;
const LEADER_POSITIONS: [(usize, &str); 5] = [
    (5, "Record status"),
    (6, "Type of record"),
    (7, "Bibliographic level"),
    (17, "Encoding level"),
    (18, "Cataloging form"),
];

pub struct FieldCounter<'a> {
    share: usize,
    table: Option<&'a CheckTable>,
    /// By the parent's position and the path's last step.
    positions: HashMap<(usize, u64), usize>,
    paths: Vec<PathCount>,
    /// The records so far, and those of them that should have an id.
    records: u64,
    identified: u64,
    needs_id: bool,
    id_room: usize,
    pub is_incomplete: bool,
}

struct PathCount {
    path: String,
    name: Option<String>,
    /// What a table's columns are sorted by.
    column: usize,
    records: u64,
    occurrences: u64,
    last_record: u64,
    values: CommonValues,
    /// `None` once it is clear that this is no id.
    id: Option<IdCount>,
}

#[derive(Default)]
struct IdCount {
    seen: SeenValues,
    records: u64,
    last_record: u64,
    repeats: u64,
    example: String,
}

impl<'a> FieldCounter<'a> {
    pub fn all(table: Option<&'a CheckTable>) -> Vec<Self> {
        let new = |share| Self {
            share,
            table,
            positions: HashMap::default(),
            paths: Vec::new(),
            records: 0,
            identified: 0,
            needs_id: false,
            id_room: MAX_ID_VALUES,
            is_incomplete: false,
        };
        (0..COUNTERS).map(new).collect()
    }

    /// `needs_id` is false for holdings that are joined to a bib.
    pub fn count(&mut self, record: &SourceRecord, needs_id: bool) {
        self.records += 1;
        self.identified += u64::from(needs_id);
        self.needs_id = needs_id;
        match record {
            SourceRecord::Marc(marc) => self.count_marc(marc),
            SourceRecord::Pica(pica) => self.count_pica(pica),
            SourceRecord::Tree(root) => self.count_parts(root, TOP, 0),
            SourceRecord::Rows(rows) => rows.iter().for_each(|row| self.count_row(row)),
        }
    }

    fn count_marc(&mut self, record: &MarcRecord) {
        let in_leader = if self.share == 0 { &LEADER_POSITIONS[..] } else { &[] };
        for &(position, name) in in_leader {
            let path = |_: &str| (format!("LDR/{position:02}"), Some(name.to_owned()));
            if let Some(at) = self.occurrence(TOP, position as u64, path) {
                self.value(at, code(record.leader().as_bytes()[position]));
            }
        }
        for (position, tag) in record.tags().enumerate() {
            let [a, b, c] = tag.bytes();
            if (usize::from(a) + usize::from(b) + usize::from(c)) % COUNTERS != self.share {
                continue;
            }
            let table = self.table;
            let name = || Some(table?.field_name(tag, record)?.to_owned());
            let step = u32::from_be_bytes([0, a, b, c]).into();
            let at = self.occurrence(TOP, step, |_| (tag.to_string(), name()));
            let Some((at, field)) = at.zip(record.field(position)) else { continue };
            let Some(indicators) = field.indicators else {
                self.value(at, field.text);
                continue;
            };
            for (number, indicator) in (1..).zip(indicators) {
                let path = |tag: &str| (format!("{tag}^{number}"), None);
                if let Some(at) = self.occurrence(at, u64::MAX - number, path) {
                    self.paths[at].values.add(code(indicator), self.records);
                }
            }
            for (code, value) in field.subfields() {
                let path = |tag: &str| (format!("{tag}${code}"), None);
                if let Some(at) = self.occurrence(at, code.into(), path) {
                    self.value(at, value);
                }
            }
        }
    }

    fn count_pica(&mut self, record: &PicaRecord) {
        for field in &record.fields {
            let tag = field.tag.as_str();
            // On level 2 the occurrence only numbers the copy.
            let is_numbered = field.occurrence > 0 && field.tag.level() != PicaLevel::Copy;
            let step = hash(tag) ^ (u64::from(field.occurrence) * u64::from(is_numbered));
            if step as usize % COUNTERS != self.share {
                continue;
            }
            let path = |_: &str| (if is_numbered { field.name() } else { tag.to_owned() }, None);
            let Some(at) = self.occurrence(TOP, step, path) else { continue };
            for (code, value) in &field.subfields {
                let path = |tag: &str| (format!("{tag}${}", char::from(*code)), None);
                if let Some(at) = self.occurrence(at, u64::from(*code), path) {
                    self.value(at, value);
                }
            }
        }
    }

    fn count_parts(&mut self, element: &Element, parent: usize, depth: usize) {
        for (name, value) in
            element.attributes.iter().filter(|(name, _)| !name.starts_with("xmlns"))
        {
            if let Some(at) = self.named(parent, "@", name) {
                self.value(at, value);
            }
        }
        for child in element.children() {
            self.is_incomplete |= depth == MAX_DEPTH;
            let at = if depth < MAX_DEPTH { self.named(parent, "", &child.name) } else { None };
            let Some(at) = at else { continue };
            match &child.content[..] {
                [Content::Text(text)] => self.value(at, text),
                mixed if mixed.iter().any(has_text) => {
                    let mut text = String::new();
                    child.write_text(&mut text);
                    self.value(at, &text);
                }
                _ => {}
            }
            self.count_parts(child, at, depth + 1);
        }
    }

    /// An empty cell doesn't count, but its column is listed if it has a name.
    fn count_row(&mut self, row: &Row) {
        for (column, cell) in row.cells.iter().enumerate().skip(self.share).step_by(COUNTERS) {
            let name = row.header.get(column).map_or("", |name| name.trim());
            if name.is_empty() && cell.trim().is_empty() {
                continue;
            }
            // Rules find a column by its number if it has no name, or an earlier one has the same.
            let has_name =
                || !name.is_empty() && !row.header[..column].iter().any(|old| old.trim() == name);
            let path = |_: &str| match has_name() {
                true => (shortened(name).to_owned(), None),
                false => ((column + 1).to_string(), None),
            };
            let Some(at) = self.position(TOP, hash(name) ^ column as u64, path) else { continue };
            self.paths[at].column = column + 1;
            if !cell.trim().is_empty() {
                self.paths[at].occur(self.records);
                self.value(at, cell);
            }
        }
    }

    /// An element or attribute, unless it is another counter's.
    fn named(&mut self, parent: usize, mark: &str, name: &str) -> Option<usize> {
        let step = hash(name) ^ ((mark.len() as u64) << 63);
        if parent == TOP && step as usize % COUNTERS != self.share {
            return None;
        }
        self.occurrence(parent, step, |above| {
            let slash = if above.is_empty() { "" } else { "/" };
            ([above, slash, mark, shortened(name)].concat(), None)
        })
    }

    fn occurrence(
        &mut self,
        parent: usize,
        step: u64,
        path_and_name: impl FnOnce(&str) -> (String, Option<String>),
    ) -> Option<usize> {
        let at = self.position(parent, step, path_and_name)?;
        self.paths[at].occur(self.records);
        Some(at)
    }

    /// `path_and_name` is given the parent's path, the first time only.
    fn position(
        &mut self,
        parent: usize,
        step: u64,
        path_and_name: impl FnOnce(&str) -> (String, Option<String>),
    ) -> Option<usize> {
        if let Some(at) = self.positions.get(&(parent, step)) {
            return Some(*at);
        }
        let at = self.paths.len();
        if at == MAX_PATHS {
            self.is_incomplete = true;
            return None;
        }
        let (path, name) = path_and_name(self.paths.get(parent).map_or("", |above| &above.path));
        self.paths.push(PathCount {
            path,
            name,
            column: 0,
            records: 0,
            occurrences: 0,
            last_record: 0,
            values: CommonValues::new(if at < ROOMY_PATHS { VALUES } else { FEW_VALUES }),
            id: Some(IdCount::default()),
        });
        self.positions.insert((parent, step), at);
        Some(at)
    }

    fn value(&mut self, at: usize, value: &str) {
        let (path, value) = (&mut self.paths[at], value.trim_ascii());
        if value.is_empty() {
            return;
        }
        path.values.add(value, self.records);
        // As with `record_id`, only a record's first value counts.
        let is_first = |id: &&mut IdCount| self.needs_id && id.last_record != self.records;
        let Some(id) = path.id.as_mut().filter(is_first) else { return };
        (id.last_record, id.records) = (self.records, id.records + 1);
        id.repeats += u64::from(id.seen.is_repeat(value, &mut self.id_room));
        if id.records == 1 {
            id.example = shortened(value).to_owned();
        }
        if self.identified - id.records + id.repeats > 1000 + self.identified / 10 {
            self.id_room += id.seen.remembered();
            path.id = None;
        }
    }

    /// The fields that tell at least nine in ten records apart.
    pub fn id_candidates(&self) -> impl Iterator<Item = IdCandidate> {
        self.paths.iter().filter(|path| !path.path.starts_with("LDR/")).filter_map(|path| {
            let id = path.id.as_ref().filter(|id| id.records > 0)?;
            ((id.records - id.repeats) * 10 >= self.identified * 9).then(|| IdCandidate {
                path: path.path.clone(),
                missing: self.identified - id.records,
                repeated: id.repeats,
                example: id.example.clone(),
            })
        })
    }

    /// Each path with its column's number, if it is a table's.
    pub fn reports(&self, values: usize) -> impl Iterator<Item = (usize, FieldReport)> {
        self.paths.iter().map(move |path| {
            let report = FieldReport {
                path: path.path.clone(),
                name: path.name.clone(),
                records: path.records,
                occurrences: path.occurrences,
                distinct: path.values.distinct(),
                values: path.values.commonest(values),
            };
            (path.column, report)
        })
    }
}

impl PathCount {
    fn occur(&mut self, record: u64) {
        self.occurrences += 1;
        self.records += u64::from(self.last_record != record);
        self.last_record = record;
    }
}

fn has_text(content: &Content) -> bool {
    matches!(content, Content::Text(text) if !text.trim().is_empty())
}

fn shortened(text: &str) -> &str {
    &text[..text.floor_char_boundary(MAX_NAME_BYTES)]
}

/// A printable character as text, with `#` for a blank.
fn code(byte: u8) -> &'static str {
    const CODES: &str = "#!\"#$%&'()*+,-./0123456789:;<=>?@ABCDEFGHIJKLMNOPQRSTUVWXYZ[\\]^_`\
                         abcdefghijklmnopqrstuvwxyz{|}~";
    let at = usize::from(byte.saturating_sub(b' '));
    CODES.get(at..=at).unwrap_or("?")
}
