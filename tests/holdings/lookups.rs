//! Look-ups into another source stay current.

use super::*;

const LOOKUPS: &str = "steps:
  - lookup: {source: shelves, key: '001', match: '004', add: {display.lds01: 852$c}, warn: false}
  - lookup: {source: shelves, key: 900$a, add: {display.lds02: 852$c}, warn: false}";

fn looked_up(site: &Site) -> Vec<String> {
    let line = |record: &Value| {
        let fields = ["lds01", "lds02"].map(|field| &record["pnx"]["display"][field]);
        let values = fields.map(|values| String::from_iter(list(values).filter_map(Value::as_str)));
        values.join("/")
    };
    site.export().iter().map(line).collect()
}

fn site() -> Site {
    let site = Site::new();
    site.pipe("shelves", "");
    site.pipe("north", "enrichment: ours");
    site.write("enrichment/ours.yaml", LOOKUPS);
    site.write("in/shelves/1.mrk", holdings("7", &["1"], "a"));
    site.write("in/north/1.mrk", bib("1", "=900  \\\\$a8") + &bib("2", "=900  \\\\$a7"));
    site.line("run shelves north").exits(0);
    assert_eq!(looked_up(&site), ["a/", "/a"]);
    site
}

#[test]
fn a_record_that_comes_moves_or_goes_reaches_those_that_asked_for_it() {
    let site = site();
    for (number, (delivery, expected)) in [
        (holdings("8", &["2"], "b"), ["a/b", "b/a"]),
        (holdings("7", &["2"], "c"), ["/b", "cb/c"]),
        (deleted(&holdings("8", &[], "")), ["/", "c/c"]),
    ]
    .into_iter()
    .enumerate()
    {
        site.write(&format!("in/shelves/change-{number}.mrk"), delivery);
        site.line("run shelves").exits(0).says("look-ups: 2 of north");
        assert_eq!(looked_up(&site), expected);
    }
    site.line("run north --type no_harvest").exits(0).says("2 read: 2 unchanged");
}

#[test]
fn a_source_that_cannot_be_updated_now_is_by_its_next_run() {
    let site = site();
    site.write("enrichment/ours.yaml", "steps: broken");
    site.write("in/shelves/2.mrk", holdings("7", &["1"], "b"));
    site.line("run shelves").exits(0).says("will be updated by their source's next run");
    site.write("enrichment/ours.yaml", LOOKUPS);
    site.run("north");
    assert_eq!(looked_up(&site), ["b/", "/b"]);
}
