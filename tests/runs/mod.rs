//! Runs: their types, refusals and checkpoints.

mod control;
mod crashes;
mod deletions;
mod failures;
mod holds;
mod kills;
mod layout;
mod lost_catalog;
mod maintenance;
mod manual;
mod model;
mod power_cut;
mod real_deliveries;
mod refusals;
pub mod released;
mod renames;
mod reports;
pub mod scenario;
mod settings;
mod stages;
mod starter;
mod storage;
mod undo;
#[cfg(unix)]
mod written_files;

use std::ops::Range;

use serde_json::Value;

use crate::support::Site;

/// A book in MarcEdit's notation, with any further fields.
fn book(id: &str, title: &str, more: &str) -> String {
    format!(
        "=LDR  00000nam\\a2200000\\a\\4500\n=001  {id}\n\
         =008  240115s2001\\\\\\\\enk\\\\\\\\\\\\\\\\\\\\\\000\\0\\eng\\d\n\
         =100  1\\$aReed, {}.\n=245  10$a{title}.\n=260  \\\\$aLondon :$bHarbour,$c2001.\n\
         =300  \\\\$a212 p. ;$c22 cm.\n{more}\n",
        title.split(' ').next().unwrap(),
    )
}

/// A title that no other number's resembles.
fn title(number: usize) -> String {
    let mut random = fastrand::Rng::with_seed(number as u64);
    let mut word = || String::from_iter((0..8).map(|_| random.lowercase()));
    format!("{} {} of {}", word(), word(), word())
}

fn books(numbers: Range<usize>) -> String {
    numbers.map(|number| book(&number.to_string(), &title(number), "")).collect()
}

fn deleted(id: &str) -> String {
    book(id, "Gone", "").replace("00000nam", "00000dam")
}

/// Records that fail, as they have no 001.
fn nameless(numbers: Range<usize>) -> String {
    numbers.map(|number| book("", &title(number), "").replace("=001  \n", "")).collect()
}

/// A site with pipe `north`, which has loaded books 0 to `count` from `in/north/1.mrk`.
fn loaded(count: usize, settings: &str) -> Site {
    let site = Site::new();
    site.pipe("north", settings);
    site.write("in/north/1.mrk", books(0..count));
    assert_counts(&site.run("north"), &[("added", count)]);
    site
}

/// The counts that are not named must be 0, and all must balance.
#[track_caller]
fn assert_counts(counts: &Value, expected: &[(&str, usize)]) {
    let outcomes = ["added", "updated", "unchanged", "deleted", "suppressed", "skipped", "failed"];
    let of =
        |name| expected.iter().find(|(named, _)| *named == name).map_or(0, |(_, count)| *count);
    for name in outcomes.into_iter().chain(["swept"]) {
        assert_eq!(counts[name], of(name), "{name} in {counts}");
    }
    assert_eq!(counts["read"], outcomes.into_iter().map(of).sum::<usize>(), "{counts}");
}

/// Runs a command that must complete, given as one line, and gives the run's counts.
#[track_caller]
fn counts(site: &Site, line: &str) -> Value {
    site.line(&format!("{line} --json")).exits(0).json()["counts"].take()
}

fn exported(site: &Site) -> String {
    site.line("export").exits(0).stdout
}

fn ids(site: &Site) -> Vec<String> {
    site.export().iter().map(|record| record["id"].as_str().unwrap().to_owned()).collect()
}

fn source_status(site: &Site) -> Value {
    site.line("status --json").exits(0).json()["sources"][0].take()
}

fn remove(site: &Site, path: &str) {
    std::fs::remove_file(site.path(path)).unwrap();
}
