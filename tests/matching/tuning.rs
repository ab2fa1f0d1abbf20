//! Samples of merges, `evaluate` on the overrides, and `tune`.

use std::collections::BTreeSet;

use serde_json::json;

use super::{
    duplicates, load,
    review::{book, to_review, with_simple_profile},
};
use crate::support::Site;

#[test]
fn overrides_are_scored_with_themselves_switched_off() {
    let site = to_review(Site::new());
    site.line("evaluate").exits(1).says("review some pairs first");
    for decision in [
        "alone south.odd",
        "together north.birds south.birds2",
        "together north.tides1 north.tides2",
    ] {
        site.line(&format!("override {decision}")).exits(0);
    }
    let check = || {
        for file in ["", "matching-overrides.yaml"] {
            let found = site.line(&format!("evaluate {file} --json")).exits(0).json();
            assert_eq!(json!([found["found"], found["wrong"], found["missed"]]), json!([1, 4, 1]));
        }
    };
    check();
    site.run("north");
    check();
    assert_eq!(duplicates(&site), ["a1 a2 a3 a4", "birds birds2", "tides1 tides2"]);
}

#[test]
fn a_labelled_sample_gives_precision_with_its_interval() {
    let site = to_review(Site::new());
    let draw = |more: &str| site.line(&format!("review --sample {more}")).exits(0).stdout;
    assert_eq!(draw("2 --seed 1"), draw("2 --seed 1"));
    assert_eq!(draw("9 --source south").lines().count(), 1 + 2);
    let drawn = BTreeSet::from_iter((0..20).map(|seed| draw(&format!("1 --seed {seed}"))));
    assert_eq!(drawn.len(), 5, "each merge can be drawn");

    let all = draw("100");
    site.write("sample.csv", &all);
    site.line("evaluate sample.csv").exits(1).says("write yes or no");
    let labelled = all.replace("south.odd,,", "south.odd,no,").replace("a2,,", "a2,?,");
    let label = |line: &str| match line.splitn(4, ',').collect::<Vec<_>>()[..] {
        [a, b, "", rest] => format!("{a},{b},yes,{rest}\n"),
        _ => format!("{line}\n"),
    };
    site.write("sample.csv", String::from_iter(labelled.lines().map(label)));
    // Wilson's interval for 3 of 4.
    let found = site.line("evaluate sample.csv").exits(0).says("precision 0.750");
    found.says("0.301 to 0.954").says("1 row left out");
}

/// Here the year tells duplicates, and the publisher misleads. Gives the labels.
pub fn misleading_publishers(site: &Site) -> String {
    let (mut books, mut labels) = (Vec::new(), "id_a,id_b,same\n".to_owned());
    for at in 0..40 {
        let (publisher, year, same) =
            if at % 2 == 0 { ("Otter", 2000, 1) } else { ("Heron", 2010, 0) };
        books.push(book(&format!("a{at}"), &format!("Report {at}"), "Heron", 2000));
        books.push(book(&format!("b{at}"), &format!("Report {at}"), publisher, year));
        labels += &format!("a{at},b{at},{same}\n");
    }
    load(site, "north", &books);
    labels
}

#[test]
fn the_tuned_profile_does_what_its_cross_validation_said() {
    let site = with_simple_profile(Site::new());
    site.write("labels.csv", misleading_publishers(&site));
    let tune = |more: &str| site.line(&format!("tune labels.csv {more}"));
    tune("--dry-run").exits(0).says("same year").says("5-fold");
    assert!(!site.path("normalization-rules/matching/tuned.yaml").exists());
    let found = tune("--json").exits(0).json();
    assert_eq!(json!([found["before"]["precision"], found["after"]["f1"]]), json!([0.5, 1.0]));
    tune("--name tuned").exits(2).says("already");
    tune("").exits(0).says("tuned_2.yaml");

    site.write("bibpipe.yaml", "matching: tuned");
    tune("").exits(2).says("run a pipe first");
    site.run("north");
    assert_eq!(site.line("evaluate labels.csv --json").exits(0).json()["f1"], 1.0);
    site.line("explain north.a0 north.b0").says("same year");

    site.write("labels.csv", "id_a,id_b,same\na0,b0,1\n");
    tune("").exits(1).says("1 the same and 0 different");
}

#[test]
fn labels_that_are_noise_gain_nothing_in_cross_validation() {
    let site = with_simple_profile(Site::new());
    misleading_publishers(&site);
    let rows = (0..40).map(|at| format!("a{at},b{at},{}\n", at / 2 % 2));
    site.write("labels.csv", format!("id_a,id_b,same\n{}", String::from_iter(rows)));
    site.line("tune labels.csv --dry-run").exits(0).says("no better");
}
