//! A real catalog's monthly deliveries, through the pipe that the manual gives for them.

use std::fs;

use super::*;
use crate::support::shared;

fn site() -> Site {
    let manual = include_str!("../../docs/runs.md");
    let pipe =
        manual.split("```yaml\n").find(|block| block.starts_with("# pipes/gpo.yaml")).unwrap();
    let site = Site::new();
    site.write("pipes/gpo.yaml", pipe.split("```").next().unwrap());
    fs::create_dir_all(site.path("in/gpo")).unwrap();
    site
}

fn deliver(site: &Site, folder: &str) {
    for file in fs::read_dir(shared(folder)).unwrap().map(Result::unwrap) {
        fs::copy(file.path(), site.path("in/gpo").join(file.file_name())).unwrap();
    }
}

/// Group numbers depend on when groups formed, so they are left out.
fn records(site: &Site) -> Vec<u64> {
    let hash = |line: &str| xxhash_rust::xxh3::xxh3_64(line.as_bytes());
    site.line("export --format marcxml").exits(0).stdout.split("</record>").map(hash).collect()
}

#[test]
#[ignore = "needs the shared data"]
fn month_by_month_or_all_at_once_gives_the_same_records_and_the_console_shows_them() {
    let (monthly, at_once) = (site(), site());
    let run = |site: &Site| counts(site, "run gpo --last-stage persistence");
    monthly.write(
        "pipes/first.yaml",
        format!(
            "source: gpo\nnormalization: marc21\nharvest: {{method: copy, directory: {:?}}}",
            shared("data/catalog")
        ),
    );
    assert_counts(&counts(&monthly, "run first --last-stage persistence"), &[("added", 100_000)]);
    fs::create_dir_all(at_once.path("var")).unwrap();
    monthly.bibpipe(&["backup", at_once.path("var/catalog.sqlite").to_str().unwrap()]).exits(0);

    let mut deleted = 0;
    for month in 1..=5 {
        let folder = format!("data/updates/2026-0{month}");
        deliver(&monthly, &folder);
        deliver(&at_once, &folder);
        let counts = run(&monthly);
        assert_eq!(counts["failed"], 0);
        deleted += counts["deleted"].as_u64().unwrap();
    }
    assert_eq!(deleted, 28);
    assert_eq!(run(&at_once)["failed"], 0);
    assert!(records(&monthly) == records(&at_once));
    // Loading these records again for the console would take as long as all of the above.
    crate::console::large_catalog::check_pages(&monthly);
}
