//! The review queue and the decisions, on the command line.

use std::{fs, io::Write, process::Stdio};

use serde_json::{Value, json};

use super::{duplicates, load, record, works};
use crate::support::Site;

/// With the title alone a pair nearly merges, with the year or the publisher it barely does, and
/// with all three there is no doubt.
const PROFILE: &str = "
values: {title: dedup.title, year: dedup.year, publisher: dedup.publisher}
dedup:
  threshold: 20
  keys: {title: {parts: title, limit: 50}}
  comparisons:
    title: {title equal: 10}
    year: {year equal: 10 (same year)}
    publisher: {publisher equal: 15}
works:
  keys: {title: {parts: title, limit: 50}}
";

pub fn book(id: &str, title: &str, publisher: &str, year: u16) -> String {
    record(id, "am", &[&format!("245 10$a{title}"), &format!("260 __$b{publisher},$c{year}")])
}

pub fn with_simple_profile(site: Site) -> Site {
    site.write("normalization-rules/matching/default.yaml", PROFILE);
    site
}

/// Its queue has `odd` in the atlas's group of five, the merged birds, and the tides, which are not.
pub fn to_review(site: Site) -> Site {
    let site = with_simple_profile(site);
    let mut north =
        ["a1", "a2", "a3", "a4"].map(|id| book(id, "River atlas", "Heron", 2019)).to_vec();
    north.push(book("birds", "Marsh birds", "Tern", 2001));
    north.push(book("tides1", "Tide tables", "Quay", 1990));
    north.push(book("tides2", "Tide tables", "Pier", 1995));
    let south =
        [book("odd", "River atlas", "Otter", 2019), book("birds2", "Marsh birds", "Tern", 2005)];
    for (pipe, records) in [("north", &north[..]), ("south", &south[..])] {
        site.pipe(pipe, &format!("owner: {pipe} campus"));
        load(&site, pipe, records);
    }
    site
}

const ATLAS: &str = "north.a1 south.odd";
const BIRDS: &str = "north.birds south.birds2";
const TIDES: &str = "north.tides1 north.tides2";

pub fn pairs_in(found: &Value) -> Vec<String> {
    let id = |record: &Value| record["id"].as_str().unwrap().to_owned();
    let pairs = found["queue"].as_array().unwrap().iter();
    pairs.map(|pair| format!("{} {}", id(&pair["a"]), id(&pair["b"]))).collect()
}

#[track_caller]
fn queue(site: &Site, filter: &str) -> Vec<String> {
    let found = site.line(&format!("review --json {filter}")).exits(0).json();
    assert_eq!(found["total"], found["queue"].as_array().unwrap().len());
    pairs_in(&found)
}

fn overrides(site: &Site) -> String {
    fs::read_to_string(site.path("matching-overrides.yaml")).unwrap_or_default()
}

fn the_queue_follows_runs_and_decisions(site: Site) {
    let site = to_review(site);
    assert_eq!(queue(&site, ""), [ATLAS, BIRDS, TIDES]);
    assert_eq!(queue(&site, "--source south"), [ATLAS, BIRDS]);
    assert_eq!(queue(&site, "--kind not_merged"), [TIDES]);
    assert_eq!(queue(&site, "--since 2"), [ATLAS, BIRDS]);
    assert_eq!(queue(&site, "--since 2999-01-01"), [""; 0]);
    site.line("review").exits(0).says("3 pairs to review").says("The largest works");
    site.line("review --since 99").exits(2).says("no run 99");
    site.line("review --source west").exits(2).says("west");

    // A pair that is compared again is not new.
    load(&site, "south", &[book("tides3", "Tide tables", "Dock", 1999)]);
    let newer = ["north.tides1 south.tides3", "north.tides2 south.tides3"];
    assert_eq!(queue(&site, "--since 3"), newer);

    // The third pair of the tides follows from the other two, so nobody is asked about it.
    site.line(&format!("override together {TIDES}")).exits(0);
    site.line(&format!("override apart {}", newer[0])).exits(0);
    site.line(&format!("override apart {ATLAS}")).exits(0);
    assert_eq!(queue(&site, ""), [BIRDS]);
    site.run("north");
    assert_eq!(queue(&site, ""), [BIRDS]);
    assert_eq!(duplicates(&site), ["a1 a2 a3 a4", "birds birds2", "tides1 tides2"]);

    site.line(&format!("override withdraw {ATLAS}")).exits(0);
    load(&site, "south", &[book("birds2", "", "", 2005).replace("00000nam", "00000dam")]);
    assert_eq!(queue(&site, ""), [ATLAS]);
}

#[test]
fn the_queue_follows_runs_and_decisions_on_sqlite() {
    the_queue_follows_runs_and_decisions(Site::new());
}

#[test]
#[ignore = "needs PostgreSQL"]
fn the_queue_follows_runs_and_decisions_on_postgres() {
    the_queue_follows_runs_and_decisions(Site::on_postgres());
}

#[test]
fn each_doubtful_member_of_a_group_is_asked_about_without_a_run_between() {
    let site = to_review(Site::new());
    load(&site, "south", &[book("later", "River atlas", "Heron", 2024)]);
    site.line(&format!("override apart {ATLAS}")).exits(0);
    assert_eq!(queue(&site, "--kind merged"), ["north.a1 south.later", BIRDS]);
}

#[test]
fn one_key_decides_a_pair_that_is_shown_side_by_side() {
    let site = to_review(Site::new());
    let mut command = site.command(&["review", "--interactive"]);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut child = command.spawn().unwrap();
    child.stdin.take().unwrap().write_all(b"d\nwhat?\nk\nS\n").unwrap();
    let shown = String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap();
    for text in ["«Heron»", "«Otter»", "4 records merged", "Saved 2 decisions, and skipped 1"] {
        assert!(shown.contains(text), "expected {text:?} in:\n{shown}");
    }
    assert!(!shown.contains("«River"), "{shown}");
    assert_eq!(queue(&site, ""), [BIRDS]);
    site.run("north");
    assert_eq!(duplicates(&site), ["a1 a2 a3 a4", "birds birds2", "tides1 tides2"]);
}

#[test]
fn any_record_can_be_taken_out_of_its_group_and_the_preview_is_what_happens() {
    for out in ["north.a1", "north.a3", "south.odd"] {
        let site = to_review(Site::new());
        let preview = site.line(&format!("override out {out} --dry-run --json")).exits(0).json();
        assert_eq!(overrides(&site), "");
        let [rest, alone] = &preview["groups"].as_array().unwrap()[..] else { panic!("{preview}") };
        assert_eq!((alone[0]["id"].as_str(), alone.get(1)), (Some(out), None));

        site.line(&format!("override out {out}")).exits(0).says("4 records merged");
        site.run("north");
        let group = site.line("show dedupmrg1 --json").exits(0).json();
        let previewed = rest.as_array().unwrap().iter().map(|member| member["id"].clone());
        assert_eq!(group["members"], Value::from_iter(previewed));
        let written = overrides(&site);
        site.line(&format!("override out {out}")).exits(0).says("says this already");
        assert_eq!(overrides(&site), written);
    }
}

#[test]
fn an_edition_leaves_a_work_with_its_duplicates() {
    let site = to_review(Site::new());
    load(&site, "south", &[book("tides3", "Tide tables", "Quay", 1990)]);
    site.line("override out north.tides1 --works").exits(0).says("2 records in one work");
    site.run("north");
    assert_eq!(works(&site).last().unwrap(), "tides1 tides3");
    assert_eq!(duplicates(&site).last().unwrap(), "tides1 tides3");
    site.line("override out north.tides2").exits(2).says("no other record in its group");
}

#[test]
fn decisions_are_listed_and_withdrawn_with_their_notes() {
    let site = to_review(Site::new());
    let kept =
        "# Ours\nduplicates:\n  - together: [north.tides1, north.tides2]\n    note: One table\n";
    site.write(
        "matching-overrides.yaml",
        format!("{kept}  - apart: [north.birds, south.birds2]\n    note: Revised\n"),
    );
    site.run("north");
    site.bibpipe(&["override", "alone", "south.odd", "--note", "null"]).exits(0);
    let listed = site.line("override list --json").exits(0).json_lines();
    let states = Value::from_iter(listed.iter().map(|one| json!([one["note"], one["waits"]])));
    assert_eq!(states, json!([["One table", false], ["Revised", false], ["null", true]]));

    site.line(&format!("override together {BIRDS}"))
        .exits(2)
        .says(listed[1]["id"].as_str().unwrap());
    site.line(&format!("override withdraw {}", listed[1]["id"].as_str().unwrap())).exits(0);
    site.line("override withdraw south.odd").exits(0);
    site.line("override withdraw south.odd").exits(2).says("override list");
    assert_eq!(overrides(&site), kept);
    site.run("north");
    assert_eq!(duplicates(&site), ["a1 a2 a3 a4 odd", "birds birds2", "tides1 tides2"]);
}

#[test]
fn deleting_a_decision_s_line_breaks_nothing_and_a_broken_file_hides_no_record() {
    let site = to_review(Site::new());
    site.line(&format!("override apart {BIRDS} --note Revised")).exits(0);
    let written = overrides(&site);
    let rest = Vec::from_iter(written.lines().filter(|line| !line.contains("apart"))).join("\n");
    for text in [rest.as_str(), "duplicates:\n    note: Revised\n"] {
        site.write("matching-overrides.yaml", text);
        site.run("north");
        site.line(&format!("override together {TIDES}")).exits(0);
        assert_eq!(site.line("override list --json").exits(0).json_lines().len(), 1);
    }
    site.write("matching-overrides.yaml", "duplicates:\n  - aprt: [north.a1, north.a2]\n");
    site.line("run north").exits(2).says("matching-overrides.yaml:2");
    for line in ["show dedupmrg1", "export --merged", "search atlas"] {
        site.line(line).exits(0).says("River atlas");
    }
}

#[test]
fn a_group_s_id_stands_for_its_records_even_after_it_splits() {
    let site = to_review(Site::new());
    let birds = site.line("show north.birds --json").json()["dedup_id"].take();
    let birds = birds.as_str().unwrap();
    let compared = |ids: String| {
        let found = site.line(&format!("explain {ids} --json")).exits(0).json();
        json!([found["a"]["id"], found["b"]["id"]])
    };
    assert_eq!(compared(format!("dedupmrg1 {birds}")), json!(["north.a1", "north.birds"]));
    assert_eq!(compared("dedupmrg1 north.a1".into()), json!(["north.a2", "north.a1"]));
    site.line(&format!("override apart {BIRDS}")).exits(0);
    site.run("north");
    site.line(&format!("show {birds}")).exits(0).says("north.birds, south.birds2");
    assert_eq!(compared(format!("{birds} {birds}")), json!(["north.birds", "south.birds2"]));
    site.line("explain dedupmrg99 north.a1").exits(1).says("no record, group or work");
}
