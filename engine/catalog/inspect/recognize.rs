//! Tells from a file's first records how to read it, and which rule set fits.

use std::{collections::BTreeMap, ops::ControlFlow, path::Path};

use super::reading::for_mapping;
use crate::{
    formats::{self, FormatChoice, Opening, ReadItem, ReadSettings},
    model::{SiteFiles, Warnings, names},
    record::{Element, Format, MarcRecord, RawRecord, SourceRecord, Tag},
    rules::{self, Reads, RuleInput},
    site::Site,
};

const SAMPLE_RECORDS: usize = 20;

/// The rule set that fits the file, if any, and its kind of record. Completes the settings.
pub fn recognize(
    site: &Site,
    path: &Path,
    name: &str,
    settings: &mut ReadSettings,
) -> (Option<String>, Reads) {
    let xml = Opening::of(path).ok().filter(Opening::is_xml);
    let mut sample = Sample::of(path, settings);
    let is_unknown = sample.records.first().is_none_or(
        |(_, record)| matches!(record, SourceRecord::Tree(root) if xml_set(root).is_none()),
    );
    if let Some(xml) = xml.as_ref().filter(|_| is_unknown) {
        let elements = Vec::from_iter(xml.elements());
        let first_use = |written: &str| {
            let name = written.rsplit(['/', ':']).next()?;
            elements.iter().position(|(found, _)| name.eq_ignore_ascii_case(found))
        };
        if let Some(set) = set_by_record_path(site, path, settings, first_use) {
            return (Some(set), Reads::Xml);
        }
    }
    if sample.is_refused && settings.record_path.is_none() {
        let mut other = settings.clone();
        match &xml {
            Some(xml) => other.record_path = repeated_element(xml),
            None if settings.format == FormatChoice::Auto => {
                other.format = FormatChoice::Named(Format::Csv);
            }
            None => {}
        }
        let retried = Sample::of(path, &other);
        let name = name.to_lowercase();
        let is_named_table = name.split('.').skip(1).any(|ending| matches!(ending, "csv" | "tsv"));
        if (retried.read > 0 && (other.record_path.is_some() || retried.is_table()))
            || (is_named_table && other.format.is_table())
        {
            (*settings, sample) = (other, retried);
        }
    }
    let Some((raw, record)) = sample.records.first() else {
        return (None, if settings.format.is_table() { Reads::Table } else { Reads::Marc21 });
    };
    let (set, reads) = match record {
        SourceRecord::Marc(_) => {
            let fits = |(_, record): &&(RawRecord, SourceRecord)| matches!(record, SourceRecord::Marc(marc) if is_unimarc(marc));
            let is_most = sample.records.iter().filter(fits).count() * 2 > sample.records.len();
            (Some(if is_most { "unimarc" } else { "marc21" }), Reads::Marc21)
        }
        SourceRecord::Pica(_) => (Some("pica"), Reads::Pica),
        SourceRecord::Rows(rows) => {
            let mut header = rows.iter().flat_map(|row| &row.header);
            let is_kbart = header.any(|name| names::same(name, "publication_title"));
            (is_kbart.then_some("kbart"), Reads::Table)
        }
        SourceRecord::Tree(_) if raw.format == Format::Warc => (Some("html"), Reads::Html),
        SourceRecord::Tree(root) if raw.format == Format::Json => {
            if sample.read == 1 && settings.record_path.is_none() {
                settings.record_path = listed_objects(root);
            }
            let is_same =
                |written: &str| names::same(written, settings.record_path.as_ref()?).then_some(0);
            return (set_by_record_path(site, path, settings, is_same), Reads::Json);
        }
        SourceRecord::Tree(root) => (xml_set(root), Reads::Xml),
    };
    (set.map(str::to_owned), reads)
}

/// A set whose own `record_path` is in the file, and that makes sense of what is there. Those are
/// tried first whose path has the lowest `rank`.
fn set_by_record_path(
    site: &Site,
    path: &Path,
    known: &ReadSettings,
    rank: impl Fn(&str) -> Option<usize>,
) -> Option<String> {
    let files = site.files();
    let best_rank = |set: &str| {
        let settings = files.read(&format!("{}/{set}.yaml", rules::FOLDER)).ok()??.yaml().ok()?;
        let written = settings.get("record_path")?.items();
        written.iter().filter_map(|path| rank(path.text().ok()?)).min()
    };
    let sets = files.yaml_names(rules::FOLDER).into_iter();
    let mut sets = Vec::from_iter(sets.filter_map(|set| Some((best_rank(&set)?, set))));
    sets.sort();
    sets.into_iter().map(|(_, set)| set).find(|set| {
        let Ok(mapping) = site.plain_mapping(set) else { return false };
        let sample = Sample::of(path, &for_mapping(known.clone(), &mapping));
        sample.records.into_iter().any(|(raw, mut record)| {
            let (pipe, ignored) = (&mapping.facts, &mut Warnings::default());
            mapping.rules.edit(&mut record, pipe, ignored);
            let input = RuleInput { record: &record, raw: Some(&raw), pipe, source_id: "" };
            let pnx = mapping.rules.normalize(input, ignored).unwrap_or_default();
            mapping.deletes(input) || pnx.first("display.title").is_some()
        })
    })
}

/// A file's first records.
#[derive(Default)]
struct Sample {
    /// Those that can be parsed.
    records: Vec<(RawRecord, SourceRecord)>,
    read: usize,
    is_refused: bool,
}

impl Sample {
    fn of(path: &Path, settings: &ReadSettings) -> Self {
        let (mut sample, mut bytes) = (Self::default(), 0);
        let ending = formats::read_file(path, settings, &mut |item| {
            match item {
                ReadItem::Record { raw, .. } if !raw.bytes.is_empty() => {
                    let parsed = formats::parse(&raw, &mut Warnings::default()).ok();
                    let parsed = parsed.or_else(|| formats::parse_ascii(&raw));
                    (sample.read, bytes) = (sample.read + 1, bytes + raw.bytes.len());
                    sample.records.extend(parsed.map(|record| (raw, record)));
                }
                ReadItem::Broken { .. } => sample.read += 1,
                _ => {}
            }
            let has_enough = sample.read >= SAMPLE_RECORDS || (sample.read > 1 && bytes > 1 << 20);
            if has_enough { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        Self {
            is_refused: ending.is_err_and(|it| !it.is_unsupported) && sample.read == 0,
            ..sample
        }
    }

    /// Any text can be read as a table, so one that isn't named as a table must have a table's shape.
    fn is_table(&self) -> bool {
        let is_wide = |(_, record): &&(RawRecord, SourceRecord)| match record {
            SourceRecord::Rows(rows) => rows.iter().all(|row| row.header.len() > 1),
            _ => false,
        };
        self.records.iter().filter(is_wide).count() * 5 >= self.read * 4
    }
}

/// UNIMARC has its title in 200, and its coded data in 100.
fn is_unimarc(record: &MarcRecord) -> bool {
    let has = |tag| record.tagged(Tag::of(tag)).next().is_some();
    has(b"200") && !has(b"245") && !has(b"008")
}

fn xml_set(root: &Element) -> Option<&'static str> {
    let has = |name: &str| root.children().any(|child| child.name == name);
    let is_dublin_core = |child: &Element| child.namespace.contains("purl.org/dc/");
    match root.name.as_str() {
        "mods" | "mets" => Some("mods"),
        _ if has("control") && has("display") => Some("pnx"),
        "dc" | "qualifieddc" => Some("dublin_core"),
        _ => root.children().any(is_dublin_core).then_some("dublin_core"),
    }
}

/// The outermost element that has children and makes up most of its level, else the root.
fn repeated_element(xml: &Opening) -> Option<String> {
    let elements = Vec::from_iter(xml.elements());
    let mut levels = BTreeMap::<usize, BTreeMap<&str, usize>>::new();
    for pair in elements.windows(2).filter(|pair| pair[1].1 > pair[0].1) {
        *levels.entry(pair[0].1).or_default().entry(&pair[0].0).or_default() += 1;
    }
    let repeated = levels.values().take(4).find_map(|counts| {
        let all: usize = counts.values().sum();
        counts.iter().find(|(_, count)| **count > 1 && **count * 2 > all).map(|(name, _)| *name)
    });
    let root = elements.first().map(|(name, _)| name.as_str());
    // A web page or a server's refusal has its own message.
    let is_answer = |root: &str| ["html", "oai-pmh", "searchretrieveresponse"].contains(&root);
    repeated
        .or(root)
        .filter(|_| !root.is_some_and(|root| is_answer(&root.to_lowercase())))
        .map(Into::into)
}

/// The path to a list of objects that is nearly all of a JSON document, as in `message/items`.
fn listed_objects(root: &Element) -> Option<String> {
    fn size(element: &Element) -> usize {
        1 + element.children().map(size).sum::<usize>()
    }
    let mut lists = BTreeMap::<&str, (usize, usize, &Element)>::new();
    for child in root.children().filter(|child| child.children().next().is_some()) {
        let (count, total, _) = lists.entry(&child.name).or_insert((0, 0, child));
        (*count, *total) = (*count + 1, *total + size(child));
    }
    let (name, (count, total, first)) =
        lists.into_iter().max_by_key(|(_, (_, total, _))| *total)?;
    // A record that has a long list, such as its references, is not a list of records.
    let is_record = root.children().any(|child| child.name.to_lowercase().starts_with("title"));
    match count {
        _ if is_record || total * 3 < size(root) * 2 => None,
        1 => Some(format!("{name}/{}", listed_objects(first)?)),
        _ => Some(name.to_owned()),
    }
}
