//! A bad record costs that record.

use super::*;

const NEEDS_NOTE: &str =
    "extends: marc21\nfields:\n  display.lds01: 590$a\nrequired: [display.lds01]";
const NOTE: &str = "=590  \\\\$aA note.\n";

fn strict_site() -> Site {
    let site = Site::new();
    site.write("normalization-rules/local.yaml", NEEDS_NOTE);
    site.write(
        "pipes/north.yaml",
        "harvest: {method: copy, directory: in/north}\nnormalization: local",
    );
    site.write("in/north/1.mrk", book("a", "First", NOTE) + &book("b", "Other", NOTE));
    site.run("north");
    site.write("in/north/2.mrk", book("a", "Second", "") + &book("c", "Third", NOTE));
    assert_counts(&site.run("north"), &[("added", 1), ("failed", 1)]);
    site
}

fn title_of_a(site: &Site) -> Value {
    site.export()[0]["pnx"]["display"]["title"][0].clone()
}

#[test]
fn the_last_good_version_stays_live_until_a_retry_succeeds() {
    let site = strict_site();
    assert_eq!(title_of_a(&site), "First");
    let failure = site.line("failed north --json").exits(0).json();
    assert!(failure["id"] == "a" && failure["file"] == "2.mrk" && failure["run"] == 2, "{failure}");
    assert!(failure["reason"].as_str().unwrap().contains("display.lds01"));
    assert_counts(&counts(&site, "retry north"), &[("failed", 1)]);
    assert_counts(
        &counts(&site, "run north --type no_harvest"),
        &[("unchanged", 3), ("failed", 1)],
    );
    let mut renumbered = site.line("failed north --json").json();
    renumbered["number"] = failure["number"].clone();
    assert_eq!(renumbered, failure);

    site.write("normalization-rules/local.yaml", "extends: marc21");
    assert_counts(&counts(&site, "retry north"), &[("updated", 1)]);
    assert_eq!(title_of_a(&site), "Second");
    assert_eq!(source_status(&site)["failed"], 0);
}

#[test]
fn no_harvest_takes_in_a_mended_failure() {
    let site = strict_site();
    site.write("normalization-rules/local.yaml", "extends: marc21");
    assert_counts(&counts(&site, "run north --type no_harvest"), &[("updated", 3), ("skipped", 1)]);
    assert_eq!(title_of_a(&site), "Second");
}

#[test]
fn a_later_version_or_deletion_closes_a_failure() {
    for later in [book("a", "Later", NOTE), deleted("a")] {
        let site = strict_site();
        site.write("in/north/3.mrk", later);
        site.run("north");
        site.line("failed north").exits(0).says("no failed records");
    }
}

#[test]
fn a_failed_id_is_not_swept() {
    let site = strict_site();
    site.write("in/north/1.mrk", book("b", "Other", NOTE));
    assert_counts(
        &counts(&site, "run north --type delete_and_reload"),
        &[("unchanged", 2), ("failed", 1)],
    );
    assert_eq!(title_of_a(&site), "First");
}

#[test]
fn a_retry_never_replays_over_something_newer() {
    let site = Site::new();
    site.pipe("north", "record_id: 035$a");
    site.write("in/north/1.mrk", book("a", "Old", "") + &book("b", "Other", "=035  \\\\$ab\n"));
    site.run("north");
    site.pipe("north", "");
    site.write("in/north/2.mrk", book("a", "New", ""));
    site.run("north");
    assert_counts(&counts(&site, "retry north"), &[("skipped", 1)]);
    assert_eq!(title_of_a(&site), "New");
}

#[test]
fn failed_bytes_are_written_out_for_mending() {
    let site = strict_site();
    site.line("failed north --output mend.mrk").exits(0);
    let bytes = std::fs::read_to_string(site.path("mend.mrk")).unwrap();
    assert_eq!(bytes.trim_end(), book("a", "Second", "").trim_end());
    site.write("in/north/3.mrk", format!("{}\n{NOTE}", bytes.trim_end()));
    assert_counts(&site.run("north"), &[("updated", 1)]);
}
