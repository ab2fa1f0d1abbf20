//! `hold_when`, and the warning that a pipe without it gets.

use super::{undo::brief, *};

fn dated(numbers: Range<usize>, year: u32) -> String {
    let stamp = format!("=005  {year}0101120000.0\n");
    numbers.map(|number| book(&number.to_string(), &title(number), &stamp)).collect()
}

fn site_of_300(settings: &str) -> Site {
    let site = Site::new();
    site.pipe(
        "north",
        &format!("deletions: {{files: '*.txt'}}\nlast_stage: persistence\n{settings}"),
    );
    site.write("in/north/1.mrk", dated(0..300, 2020));
    site.run("north");
    site
}

fn list(numbers: Range<usize>) -> String {
    numbers.map(|number| format!("{number}\n")).collect()
}

#[test]
fn a_delivery_that_would_delete_gut_or_age_too_much_is_held() {
    let site = site_of_300("hold_when: {deleted: 40}");
    site.write("bibpipe.yaml", "hold_when: {deleted: 90, shrunk: 25, older: 25%}");
    let before = exported(&site);
    for (name, text, harm) in [
        ("2.txt", list(0..121), "121 deleted or suppressed"),
        ("2.mrk", String::from_iter((0..101).map(brief)), "101 replaced by much briefer records"),
        ("3.mrk", dated(0..101, 2001), "101 replaced by older versions"),
    ] {
        site.write(&format!("in/north/{name}"), text);
        let held = site.line("run north --json").exits(1).says(harm).says(": 0, 1, 2");
        assert_eq!(held.says("--allow-changes").json()["status"], "changes_held");
        assert!(exported(&site) == before);
        remove(&site, &format!("in/north/{name}"));
    }
    assert_counts(&counts(&site, "resume 4 --allow-changes"), &[("updated", 101)]);
    site.write("in/north/4.txt", list(0..120));
    assert_counts(&site.run("north"), &[("deleted", 120)]);
}

#[test]
fn an_export_that_lacks_its_items_is_held() {
    let site = Site::new();
    site.pipe("north", "holdings: koha\nhold_when: {shrunk: 25}");
    // So long that losing the item alone doesn't make the record much briefer.
    let note = format!("=520  \\\\$a{}\n", "A survey of the rivers. ".repeat(100));
    site.write("in/north/1.mrk", book("1", "Atlas", &format!("{note}=952  \\\\$aMAIN$p31\n")));
    site.run("north");
    site.write("in/north/2.mrk", book("1", "Atlas", &note));
    site.line("run north").exits(1).says("changes_held");
}

#[test]
fn a_small_source_has_a_floor_unless_all_of_it_would_go() {
    let site = loaded(10, "hold_when: {deleted: 25}\ndeletions: {files: '*.txt'}");
    site.write("in/north/2.txt", list(0..8));
    assert_counts(&site.run("north"), &[("deleted", 8)]);
    site.write("in/north/3.txt", list(8..10));
    site.line("run north").exits(1).says("changes_held");
}

#[test]
fn without_it_the_delivery_loads_and_the_warning_names_undo() {
    let site = site_of_300("");
    site.write("in/north/2.txt", list(0..200));
    site.line("run north").exits(0).says("leaves 200 deleted or suppressed").says("bibpipe undo 2");
    assert_eq!(ids(&site).len(), 100);
}
