//! The pipe's setting, and authority records as a source.

use super::*;

#[test]
fn a_wrong_source_stops_the_pipe_with_its_line_and_a_fix() {
    let site = Site::new();
    site.pipe("north", "authorities: lc");
    site.line("run north").exits(2).says("north.yaml:3").says("no pipe loads the source lc");
    authority_pipe(&site, "names", "");
    authority_pipe(&site, "weekly", "source: names");
    site.pipe("south", "");
    for (setting, message) in [
        ("[names, nams]", "did you mean"),
        ("weekly", "write the source that it loads, names"),
        ("north", "this pipe's own source"),
        ("south", "not as authority records"),
        ("names, south", "is not a name"),
    ] {
        site.pipe("north", &format!("authorities: {setting}"));
        site.line("validate north").exits(2).says("north.yaml:3").says(message);
    }
    site.write("pipes/north.yaml", "type: no_harvest\nnormalization: mods\nauthorities: names");
    site.line("validate north").exits(2).says("only MARC 21 headings are controlled");
}

#[test]
fn authority_records_are_counted_and_exported_only_as_such() {
    let site = with_findings();
    let source = site.line("status --json").exits(0).json()["sources"][0].take();
    assert_eq!(
        ["live", "authority_records", "ingested", "difference"].map(|name| &source[name]),
        [3, 3, 3, 0]
    );
    assert_eq!(site.line("export --merged").exits(0).json_lines().len(), 3);
    assert_eq!(site.line("export --source lc").exits(0).json_lines()[0]["id"], "lc.n1");
    site.line("show lc.s1").exits(0).says("authority");
    site.line("check").exits(0);
}

#[test]
fn deleting_their_source_gives_the_bibs_their_own_headings_back() {
    let site = with_findings();
    site.line("run lc --type delete_source --yes").exits(0).says("3 of north");
    assert_eq!(values(&site.export()[0], "facets.topic"), ["Illegal aliens -- United States"]);
}

#[test]
fn a_delivery_that_deletes_most_authority_records_is_held() {
    let record = |id: usize| authority(&id.to_string(), 'a', &format!("=150  \\\\$aTopic {id}"));
    let site = loaded(&String::from_iter((0..200).map(record)), &bib("1", ""));
    authority_pipe(&site, "lc", "hold_when: {deleted: 25}");
    site.write("in/lc/2.mrk", String::from_iter((0..150).map(|id| deleted(&record(id)))));
    assert_eq!(site.line("run lc --json").json()["status"], "changes_held");
}
