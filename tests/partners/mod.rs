//! Shared collections: duplicates, protected values, items, and the reports that partners read.

mod duplicates;
mod kills;
mod protection;
mod repeats;
mod reports;
mod scsb;

use std::fs;

use serde_json::Value;

use crate::support::Site;

/// A record in MarcEdit's notation, from fields such as `035 $a(OCoLC)7` with `|` between them.
fn record(id: &str, fields: &str) -> String {
    let fields = fields.split('|').filter(|field| !field.is_empty());
    let fields =
        String::from_iter(fields.map(|field| format!("={}  \\\\{}\n", &field[..3], &field[4..])));
    format!("=LDR  00000nam\\a2200000\\a\\4500\n=001  {id}\n=245  10$aTitle of {id}\n{fields}\n")
}

fn deletion(id: &str) -> String {
    record(id, "").replace("00000nam", "00000dam")
}

/// A pipe that copies from `in/NAME` without waiting for its files to settle.
fn pipe(site: &Site, name: &str, more: &str) {
    let harvest =
        format!("harvest: {{method: copy, directory: in/{name}, settle: 0s, order: name}}");
    site.write(&format!("pipes/{name}.yaml"), format!("{harvest}\nnormalization: marc21\n{more}"));
    fs::create_dir_all(site.path(&format!("in/{name}"))).unwrap();
}

fn put(site: &Site, pipe: &str, records: &[String]) {
    let number = fs::read_dir(site.path(&format!("in/{pipe}"))).unwrap().count() + 1;
    site.write(&format!("in/{pipe}/{number:02}.mrk"), records.concat());
}

/// Runs a pipe on one more file, and gives the counts that aren't 0, as in `1 added, 2 skipped`.
#[track_caller]
fn load(site: &Site, pipe: &str, records: &[String]) -> String {
    put(site, pipe, records);
    told(&site.run(pipe))
}

#[track_caller]
fn counts(site: &Site, line: &str) -> String {
    told(&site.line(&format!("{line} --json")).exits(0).json()["counts"])
}

#[track_caller]
fn told(counts: &Value) -> String {
    let all =
        counts.as_object().unwrap().iter().map(|(name, count)| (name, count.as_u64().unwrap()));
    let shown = Vec::from_iter(all.filter(|(name, count)| *count > 0 && *name != "read"));
    let outcomes = shown.iter().filter(|(name, _)| *name != "swept");
    assert_eq!(counts["read"], outcomes.map(|(_, count)| count).sum::<u64>(), "{counts}");
    Vec::from_iter(shown.iter().map(|(name, count)| format!("{count} {name}"))).join(", ")
}

fn ids(site: &Site) -> Vec<String> {
    site.export().iter().map(|record| record["id"].as_str().unwrap().to_owned()).collect()
}

/// The catalog's MARC, with `$` before each subfield.
fn marc(site: &Site) -> String {
    site.line("export --format marc").exits(0).stdout.replace('\u{1F}', "$").replace('\u{1E}', "|")
}

/// The last run's outcomes, as in `b1 301 success: a new item`.
fn outcomes(site: &Site) -> Vec<String> {
    let run = site.line("runs --json").exits(0).json_lines()[0]["run"].take();
    let rows = site.line(&format!("report {run} --records --json")).exits(0).json_lines();
    Vec::from_iter(rows.iter().map(|row| {
        let cells = ["record", "item", "outcome"].map(|key| row[key].as_str());
        let cells = Vec::from_iter(cells.into_iter().flatten().filter(|cell| !cell.is_empty()));
        format!("{}: {}", cells.join(" "), row["reason"].as_str().unwrap())
    }))
}

#[track_caller]
fn has(text: &str, part: &str) {
    assert!(text.contains(part), "expected {part:?} in {text:?}");
}

/// Copies the example pipes into a site, as a user would.
fn use_examples(site: &Site) {
    let examples = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("pipes/examples");
    for file in fs::read_dir(examples).unwrap().map(Result::unwrap) {
        let text = fs::read_to_string(file.path()).unwrap();
        let name = format!("pipes/{}", file.file_name().display());
        site.write(&name, text.replace("  method: copy\n", "  method: copy\n  settle: 0s\n"));
    }
}
