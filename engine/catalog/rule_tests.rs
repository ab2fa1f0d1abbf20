//! Runs the tests that rule sets carry.

use std::ops::ControlFlow;

use serde::Serialize;

use crate::{
    formats::{self, FormatChoice, ReadItem, ReadSettings},
    holdings::{self, HoldingsSet},
    model::{Located, Mistakes, Place, SiteFiles, Warnings},
    record::{Format, Pnx, RawRecord},
    rules::{self, Example, PipeInfo, Reads, RuleInput, RuleSet},
    site::{Site, read_settings},
};

/// What a page in a test is taken to have come in.
const PAGE_HEAD: &str = "WARC/1.1\r\nWARC-Type: resource\r\nWARC-Target-URI: https://example.org/\r\n\
                         Content-Type: text/html; charset=utf-8\r\n\r\n";

#[derive(Serialize)]
pub struct TestResult {
    pub set: String,
    pub name: String,
    pub passed: bool,
    /// Each with its file and line.
    pub faults: Vec<String>,
}

/// Starts the name of a holdings set.
const HOLDINGS: &str = "holdings/";

/// The site's own sets, or the built-in ones if it has none.
pub fn default_sets(site: &Site) -> Vec<String> {
    let of_holdings = site.files().yaml_names(holdings::FOLDER).into_iter();
    let mut all = site.files().yaml_names(rules::FOLDER);
    all.extend(of_holdings.map(|name| format!("{HOLDINGS}{name}")));
    let is_own = |name: &&String| {
        ["yaml", "yml"]
            .iter()
            .any(|ending| site.root.join(rules::FOLDER).join(format!("{name}.{ending}")).exists())
    };
    let own: Vec<String> = all.iter().filter(is_own).cloned().collect();
    if own.is_empty() { all } else { own }
}

pub fn run(site: &Site, given: &str) -> Result<Vec<TestResult>, Mistakes> {
    // The shell completes a set's path more readily than its name.
    let (folder, name) = given.rsplit_once('/').unwrap_or(("", given));
    let name = name.trim_end_matches(".yaml");
    let located = |name: &str, folder| Located { value: name.into(), place: Place::whole(folder) };
    let (files, is_in) =
        (&site.files(), |folder| site.files().yaml_names(folder).contains(&name.into()));
    if !folder.ends_with("holdings") && (is_in(rules::FOLDER) || !is_in(holdings::FOLDER)) {
        let set = RuleSet::load(&located(name, rules::FOLDER), files)?;
        return Ok(check(name, set.tests(), &set, |raw, warnings| normalize(&set, raw, warnings)));
    }
    let set = HoldingsSet::load(&located(name, holdings::FOLDER), files)?;
    let reader = RuleSet::load(&located(&set.reads().to_string(), rules::FOLDER), files)?;
    Ok(check(&format!("{HOLDINGS}{name}"), set.tests(), &reader, |raw, warnings| {
        let record = &formats::parse(raw, warnings)?;
        let input = RuleInput { record, raw: Some(raw), pipe: &test_pipe(), source_id: "1" };
        Ok(set.test_result(input, warnings))
    }))
}

/// `reader` says how the tests' records are read.
fn check(
    name: &str,
    tests: &[Located<Example>],
    reader: &RuleSet,
    map: impl Fn(&RawRecord, &mut Warnings) -> Result<Pnx, String>,
) -> Vec<TestResult> {
    let results = tests.iter().map(|test| {
        let mut warnings = Warnings::default();
        let faults = match raw_record(reader, &test.record) {
            Ok(raw) => match is_deletion(reader, &raw) {
                false if !test.deletes => test.differences(&map(&raw, &mut warnings), &warnings),
                is_deletion => Vec::from_iter(test.deletion_difference(is_deletion)),
            },
            Err(cause) => {
                vec![test.record.place.mistake(format!("this record can't be read: {cause}"))]
            }
        };
        TestResult {
            set: name.into(),
            name: test.name.clone(),
            passed: faults.is_empty(),
            faults: faults.iter().map(ToString::to_string).collect(),
        }
    });
    results.collect()
}

fn test_pipe() -> PipeInfo {
    PipeInfo { name: "test".into(), source: "test".into(), ..PipeInfo::default() }
}

fn is_deletion(set: &RuleSet, raw: &RawRecord) -> bool {
    let (pipe, ignored) = (&test_pipe(), &mut Warnings::default());
    formats::parse(raw, ignored).is_ok_and(|mut record| {
        set.edit(&mut record, pipe, ignored);
        set.deletes(RuleInput { record: &record, raw: Some(raw), pipe, source_id: "" })
    })
}

fn normalize(set: &RuleSet, raw: &RawRecord, warnings: &mut Warnings) -> Result<Pnx, String> {
    let pipe = test_pipe();
    let mut record = formats::parse(raw, warnings)?;
    set.edit(&mut record, &pipe, warnings);
    let subject = RuleInput { record: &record, raw: Some(raw), pipe: &pipe, source_id: "" };
    let id = set.record_id().and_then(|rule| rule.first(subject));
    set.normalize(RuleInput { source_id: id.as_deref().unwrap_or("1"), ..subject }, warnings)
}

fn raw_record(set: &RuleSet, text: &str) -> Result<RawRecord, String> {
    let whole = |format, text: &str| {
        Ok(RawRecord { format, encoding: None, envelope: None, bytes: text.into() })
    };
    // Without `|`, YAML joins the lines into one.
    let has_field = |rest: &str| {
        rest.as_bytes()
            .get(..4)
            .is_some_and(|it| it[..3].iter().all(u8::is_ascii_digit) && it[3] == b' ')
    };
    if set.reads().is_marc()
        && !text.trim().contains('\n')
        && text.split(" =").skip(1).any(has_field)
    {
        return Err("its fields are all on one line; write `record: |` above them".into());
    }
    let format = match set.reads() {
        Reads::Xml if !set.record_paths().is_empty() => FormatChoice::Named(Format::Xml),
        Reads::Xml => return whole(Format::Xml, text),
        Reads::Json => return whole(Format::Json, text),
        Reads::Html => return whole(Format::Warc, &format!("{PAGE_HEAD}{text}")),
        Reads::Table => FormatChoice::Named(Format::Csv),
        Reads::Marc21 | Reads::Unimarc if text.trim_start().starts_with('=') => {
            FormatChoice::Named(Format::Mrk)
        }
        Reads::Marc21 | Reads::Unimarc | Reads::Pica => FormatChoice::Auto,
    };
    let settings = ReadSettings { format, ..read_settings(set) };
    let mut pieces = Vec::new();
    let read = formats::read_bytes(text.as_bytes(), &settings, &mut |piece| {
        match piece {
            ReadItem::Record { raw, .. } => pieces.push(Ok(raw)),
            ReadItem::Broken { reason, .. } => pieces.push(Err(reason)),
            ReadItem::Warning(_) => {}
        }
        ControlFlow::Continue(())
    });
    read.map_err(|damage| {
        if set.reads().is_marc() {
            format!("{damage}; write each field as in =245  10$aTitle")
        } else {
            damage.to_string()
        }
    })?;
    let mut pieces = pieces.into_iter();
    if set.components().is_some() {
        return Ok(pieces.next_back().ok_or("it is empty")??);
    }
    let mut first = pieces.next().ok_or("it is empty")??;
    for next in pieces {
        if !(set.combines_rows() && formats::join_rows(&mut first, &next?)) {
            return Err("a test takes one record, but this has several".into());
        }
    }
    Ok(first)
}
