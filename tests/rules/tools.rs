//! `test`, `preview` and `query`.

use serde_json::json;

use super::{book, exported, values};
use crate::support::Site;

fn loaded_site() -> Site {
    let site = Site::new();
    site.pipe("north", "");
    let books = [
        book(
            "1",
            r"072 \7$aA$2bisacsh|072 \7$aB$2bisacsh|245 14$aThe river atlas.|250 \\$a2nd ed.",
        ),
        book("2", r"020 \\$a0306406153|072 \7$aC$2thema|245 00$aTides."),
        book("3", r"072 \7$aD$2bisacsh|245 00$aOwls.|590 \\$aWithdrawn"),
    ];
    site.write("in/north/books.mrk", books.concat());
    site.bibpipe(&["run", "north"])
        .exits(0)
        .says("addata.isbn: isbn13: wrong check digit")
        .says("0306406153");
    site
}

#[test]
fn the_built_in_sets_pass_their_own_tests() {
    let site = Site::new();
    site.pipe("north", "");
    let results = site.bibpipe(&["test", "--json"]).exits(0).json_lines();
    for set in
        ["marc21", "marc21_authority", "unimarc", "dublin_core", "mods", "kbart", "html", "pnx"]
    {
        assert!(
            results.iter().any(|result| result["set"] == set && result["passed"] == true),
            "{set}"
        );
    }
}

#[test]
fn a_failing_test_gives_its_line_and_both_values() {
    let site = Site::new();
    site.pipe("north", "");
    let set = "extends: marc21\ntests:\n  - name: t\n    record: =245  00$aOwls.\n    expect: {display.title: Owl}\n";
    site.write("normalization-rules/marc21.yaml", set);
    site.bibpipe(&["test"])
        .exits(1)
        .says("marc21.yaml:5:29: display.title should be \"Owl\", but is \"Owls\"");
    site.write("normalization-rules/marc21.yaml", set.replace("title:", "titel:"));
    site.bibpipe(&["test"]).exits(2).says("did you mean \"display.title\"?");
}

#[test]
fn a_preview_is_what_a_run_stores_and_stores_nothing() {
    let site = Site::new();
    site.pipe("north", "enrichment: full\nsuppress_when: 590");
    let books = [
        book("1", r"020 \\$a0306406152|245 00$aTides."),
        book("2", r"590 \\$ax"),
        book(" ", "245 00$aNo id"),
    ];
    site.write("in/north/books.mrk", books.concat());
    let previews = site.bibpipe(&["preview", "north", "--json"]).exits(0).json_lines();
    assert_eq!(
        Vec::from_iter(previews.iter().map(|preview| &preview["state"])),
        ["live", "suppressed", "failed"]
    );
    assert!(site.export().is_empty());
    assert_eq!(site.run("north")["added"], 1);
    // Only the facets differ, as the catalog adds the record's work to them.
    for section in ["control", "display", "search", "sort", "dedup", "addata"] {
        assert_eq!(site.export()[0]["pnx"][section], previews[0]["pnx"][section]);
    }
    assert_eq!(
        site.bibpipe(&["preview", "north", "--id", "north.1", "--json"]).json()["pnx"],
        previews[0]["pnx"]
    );
    site.bibpipe(&["preview", "north", "--id", "9"]).exits(1).says("no record \"9\"");
    site.bibpipe(&["preview", "north", "in/north/books.mrk", "--id", "2"])
        .exits(0)
        .says("north.2, suppressed");
}

#[test]
fn a_preview_joins_the_rows_of_a_title() {
    let site = Site::new();
    site.write("pipes/list.yaml", "harvest: {method: copy, directory: .}\nnormalization: kbart");
    site.write("list.csv", "publication_title,title_id,date_first_issue_online\nTides,t,1990\nOwls,o,1995\nTides,t,2001\n");
    let preview =
        site.bibpipe(&["preview", "list", "list.csv", "--limit", "1", "--json"]).exits(0).json();
    assert_eq!(values(&preview, "display.coverage"), "From 1990|From 2001");
}

#[test]
fn a_trace_has_each_value_after_each_step() {
    let call = ["preview", "north", "--id", "1", "--trace", "--field", "sort.title", "--json"];
    let preview = loaded_site().bibpipe(&call).exits(0).json();
    let lines = preview["trace"]
        .as_array()
        .unwrap()
        .iter()
        .map(|line| json!([line["action"], line["values"][0]]));
    let expected = json!([
        ["read", "The river atlas."],
        ["skip_nonfiling", "river atlas."],
        ["fold", "river atlas"]
    ]);
    assert_eq!(json!(Vec::from_iter(lines.take(3))), expected);
}

#[test]
fn a_diff_foretells_the_renormalization() {
    let site = loaded_site();
    let diff = || site.bibpipe(&["preview", "north", "--diff", "--json"]).exits(0).json();
    assert_eq!((&diff()["records"], &diff()["changed"]), (&json!(3), &json!(0)));
    site.write(
        "normalization-rules/marc21.yaml",
        "extends: marc21\nfields:\n  display.edition: 590$a",
    );
    site.pipe("north", "suppress_when: {590$a: withdrawn}");
    let found = diff();
    let edition = &found["fields"]["display.edition"];
    assert_eq!(
        json!([found["changed"], found["suppressed"]["count"], edition["gained"], edition["lost"]]),
        json!([2, 1, 1, 1])
    );
    assert_eq!(
        edition["examples"][0],
        json!({"id": "north.1", "before": ["2nd ed."], "after": []})
    );
    assert_eq!(exported(&site, "display.edition"), ["2nd ed.", "", ""]);
    site.bibpipe(&["run", "north", "--type", "no_harvest"]).exits(0);
    assert_eq!(exported(&site, "display.edition"), ["", ""]);
    assert_eq!(diff()["changed"], 0);
}

#[test]
fn a_query_lists_and_counts() {
    let site = loaded_site();
    let counts = site.bibpipe(&["query", "072$2", "--count", "--json"]).exits(0).json_lines();
    let count = |value, records| json!({"path": "072$2", "value": value, "records": records});
    assert_eq!(counts, [count("bisacsh", 2), count("thema", 1)]);
    let listed = site
        .bibpipe(&["query", "072$a", "sort.title", "--when", "{072$2: bisacsh, not: 590}"])
        .exits(0);
    assert_eq!(listed.stdout, "north.1\tA | B\triver atlas\n");
    assert_eq!(
        site.bibpipe(&["query", "--when", "250", "--count", "--json"]).json(),
        json!({"records": 1})
    );
    site.bibpipe(&["query", "72$2"]).exits(2).says("a tag of three characters");
    site.bibpipe(&["query", "001", "--source", "nroth"]).exits(2).says("did you mean \"north\"?");
}
