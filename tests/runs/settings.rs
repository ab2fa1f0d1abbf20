//! Pipe files, and mistakes in them.

use super::*;

#[test]
fn mistakes_stop_before_any_work_and_say_where() {
    let cases = [
        (
            "error_treshold: 5",
            "pipes/south.yaml:3:1: unknown key \"error_treshold\"; did you mean \"error_threshold\"?",
        ),
        ("error_threshold: five", "pipes/south.yaml:3:18: \"five\" is not a percentage"),
        ("priority: urgent", "choose from low, medium, high, critical"),
        ("source: a.b", "letters, digits and underscores"),
        ("enrichment: standart", "did you mean \"standard\"?"),
        ("extends: north", "must state its `source`"),
        ("extends: south\nsource: x", "in a circle"),
        ("source: north\nenrichment: standard", "loads the same source"),
        ("description: Atlas : maps", "in quotes"),
    ];
    for (line, message) in cases {
        let site = Site::new();
        site.pipe("north", "");
        site.pipe("south", line);
        site.line("run --all").exits(2).says(message);
        site.line("validate south").exits(2).says(message);
        assert!(!site.path("var").exists(), "{line}");
    }
}

#[test]
fn a_pipe_needs_only_the_settings_of_its_type() {
    let site = loaded(2, "priority: Critical\nerror_threshold: 5%\nlast_stage: FRBR WITHOUT DEDUP");
    site.write("pipes/group.yaml", "type: dedup_frbr");
    site.write("pipes/again.yaml", "type: No Harvest\nsource: north\nnormalization: marc21");
    site.write("pipes/bare.yaml", "normalization: marc21");
    site.line("run group again").exits(0);
    site.line("run again --type regular").exits(2).says("`harvest` is missing");
    site.line("run bare").exits(2).says("`harvest` is missing");
    site.line("run nroth").exits(2).says("did you mean \"north\"?");
}

#[test]
fn extends_overrides_keys_one_by_one() {
    let site = loaded(3, "");
    site.write("in/north/full.mrk", books(0..2));
    site.write(
        "pipes/full.yaml",
        "extends: north\nsource: north\ntype: delete_and_reload\nharvest: {files: full.mrk}",
    );
    assert_counts(&counts(&site, "run full --allow-deletions"), &[("unchanged", 2), ("swept", 1)]);
}

#[test]
fn all_goes_by_priority_and_never_deletes_a_source() {
    let site = loaded(1, "priority: low");
    site.pipe("south", "priority: critical");
    site.pipe("west", "enabled: no");
    site.write("pipes/purge.yaml", "type: delete_source\nsource: north");
    let runs = site.line("run --all --json").exits(0).json_lines();
    assert_eq!(Vec::from_iter(runs.iter().map(|run| &run["pipe"])), ["south", "north"]);
    site.line("run --all --type delete_source --yes").exits(2);
    assert_eq!(ids(&site), ["north.0"]);
}

#[test]
fn validate_warns_of_a_preferred_source_that_no_pipe_loads() {
    let site = Site::new();
    site.pipe("north", "");
    site.write("bibpipe.yaml", "matching: {prefer_sources: [north, sout]}");
    let output = site.line("validate").exits(0).says("names sout, which no pipe loads");
    assert!(!output.stderr.contains("names north"));
}
