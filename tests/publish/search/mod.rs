//! The built-in search.

mod fallbacks;
mod forms;
mod holdings;
mod ranking;

use std::{collections::BTreeSet, fs};

use serde_json::Value;

use super::history::{Library, book, record};
use crate::support::Site;

fn works(site: &Site, words: &str) -> Vec<Value> {
    site.bibpipe(&["search", "--json", "--limit", "1000", "--", words]).exits(0).json_lines()
}

fn found(site: &Site, words: &str) -> Vec<String> {
    let works = works(site, words);
    let titles = works
        .iter()
        .flat_map(|it| [&it["best"]].into_iter().chain(it["editions"].as_array().unwrap()));
    titles.map(|title| title["id"].as_str().unwrap().to_owned()).collect()
}

/// A catalog of records that have these fields, with ids from `north.1`.
fn catalog(records: &[&str]) -> Site {
    let library = Library::new();
    library.deliver("north", (1..).zip(records).map(|(id, it)| record(&format!("{id}"), it)));
    library.site
}

/// A catalog of one file from `cases/`.
fn case(name: &str) -> Site {
    let library = Library::new();
    let path = format!("{}/tests/publish/search/cases/{name}.mrk", env!("CARGO_MANIFEST_DIR"));
    library.deliver("north", [fs::read_to_string(path).unwrap()]);
    library.site
}

/// The source ids of the works' best titles, in order.
fn ids(works: &[Value]) -> Vec<String> {
    works.iter().map(|it| it["best"]["id"].as_str().unwrap().replace("north.", "")).collect()
}

/// Checks what each search finds with no fallback, in any order.
#[track_caller]
fn finds_exactly(site: &Site, searches: &[(&str, &str)]) {
    for (words, expected) in searches {
        let works = site.bibpipe(&["search", "--json", "--exact", "--", words]).exits(0);
        let mut ids = ids(&works.json_lines());
        ids.sort();
        assert_eq!(ids.join(" "), *expected, "{words}");
    }
}

#[test]
fn words_phrases_fields_scripts_and_numbers_are_found() {
    let library = Library::new();
    library.deliver(
        "north",
        [
            record("1", "=020  \\\\$a0306406152\n=100  1\\$aReed, Alma.\n=245  14$aThe river atlas\n=650  \\0$aRivers."),
            record("2", "=100  1\\$aRiver, Tom.\n=245  10$aAtlas of the sea : a guide"),
            record("3", "=100  1\\$aCamus, Albert.\n=245  12$aL'étranger"),
            record("4", "=245  00$a中国文学史"),
            record("5", "=245  00$aВойна и мир"),
            record("6", "=022  \\\\$a0317-8471\n=245  00$a한국의 문학"),
            record("7", "=245  00$aكِتَاب الأغاني"),
            record("8", "=245  00$aประวัติศาสตร์ไทย"),
        ],
    );
    finds_exactly(
        &library.site,
        &[
            ("river atlas", "1 2"),
            ("\"river atlas\"", "1"),
            ("“atlas river”", ""),
            ("title:river", "1"),
            ("Author: river", "2"),
            ("subject:riv*", "1"),
            ("atlas -sea", "1"),
            ("atlas NOT sea", "1"),
            ("atlas AND NOT sea", "1"),
            ("camus OR мир", "3 5"),
            ("Atlas of the sea: a guide", "2"),
            ("ETRANGER", "3"),
            ("l’étranger", "3"),
            ("文学", "4"),
            ("学文", ""),
            ("ВОЙНА", "5"),
            ("한국", "6"),
            ("كتاب", "7"),
            ("ไทย", "8"),
            ("9780306406157", "1"),
            ("0-306-40615-2", "1"),
            ("978 0 306 40615 7 atlas", "1"),
            ("ISBN-10: 0‑306‑40615‑2 (pbk.)", "1"),
            ("isbn:9780306406158", ""),
            ("03178471", "6"),
            ("north.5", "5"),
            ("camus type:book language:eng source:north year:1999-2002 decade:2000", "3"),
            ("camus year:1990-1999", ""),
            ("(\"", ""),
        ],
    );
    assert_eq!(found(&library.site, "river")[0], "north.1", "a title outweighs a name");
    assert_eq!(found(&library.site, "").len(), 8);
    library.site.bibpipe(&["search", &"a ".repeat(600)]).exits(2).says("up to 1000 characters");
}

#[test]
fn editions_fold_under_their_work_and_facets_count_works() {
    let library = Library::new();
    let edition = |id, more| {
        record(
            id,
            &format!("=100  1\\$aReed, Alma.\n=245  10$aSalt roads\n{more}\n=650  \\0$aSalt."),
        )
    };
    library.deliver(
        "north",
        [edition("1", "=250  \\\\$a1st ed."), edition("2", "=250  \\\\$a2nd ed.")],
    );
    library.deliver("south", [book("1", 1)]);
    let lines =
        library.site.bibpipe(&["search", "--json", "--facets"]).says("2 works").json_lines();
    assert_eq!(
        (&lines[0]["edition_count"], &lines[0]["editions"][0]["id"]),
        (&2.into(), &"north.2".into())
    );
    let facet =
        |name: &str| lines.iter().find(|line| line["facet"] == name).unwrap()["values"].to_string();
    assert_eq!(facet("topic"), r#"[["Salt",1]]"#);
    assert_eq!(facet("source"), r#"[["north",1],["south",1]]"#);
    library.site.bibpipe(&["search", "--source", "south"]).says("south.1").says("1 work found");
    library.site.bibpipe(&["search", "--offset", "1"]).says("south.1");
}

fn follows_the_catalog(site: Site) {
    let (library, mut random) = (Library::on(site), fastrand::Rng::with_seed(1));
    let check = || {
        let mut found = found(&library.site, "");
        found.sort();
        assert_eq!(found, Vec::from_iter(library.merged().into_keys()));
        found
    };
    let mut groups = BTreeSet::new();
    for _ in 0..10 {
        library.shuffle(&mut random, 12);
        groups.extend(check().into_iter().filter(|id| id.starts_with("dedupmrg")));
    }
    library.site.bibpipe(&["run", "south", "--type", "delete_source", "--yes"]).exits(0);
    let left = check();
    assert!(groups.iter().filter(|group| !left.contains(group)).count() > 2, "groups must end");
}

#[test]
fn merges_splits_and_deletes_leave_nothing_stale() {
    follows_the_catalog(Site::new());
}

#[test]
#[ignore = "needs PostgreSQL"]
fn merges_splits_and_deletes_leave_nothing_stale_on_postgres() {
    follows_the_catalog(Site::on_postgres());
}

#[test]
fn a_new_preferred_source_is_shown_with_no_run() {
    let library = Library::new();
    library.deliver("north", [book("1", 1)]);
    library.deliver("south", [book("1", 1).replace("Quay", "Quay Press")]);
    assert_eq!(works(&library.site, "")[0]["best"]["publisher"], "Quay");
    library.site.write("bibpipe.yaml", "matching: {prefer_sources: [south]}");
    assert_eq!(works(&library.site, "")[0]["best"]["publisher"], "Quay Press");
}

#[test]
fn a_replaced_catalog_or_a_damaged_index_is_indexed_again() {
    let (library, other) = (Library::new(), Library::new());
    library.deliver("north", [book("1", 1)]);
    other.deliver("south", [book("2", 2), book("3", 3)]);
    assert_eq!(found(&library.site, ""), ["north.1"]);
    fs::rename(library.site.path("var/search"), other.site.path("var/search")).unwrap();
    assert_eq!(found(&other.site, ""), ["south.2", "south.3"]);
    other.site.write("var/search/meta.json", "{");
    assert_eq!(found(&other.site, ""), ["south.2", "south.3"]);
    other.site.bibpipe(&["search", "--rebuild"]).exits(0).says("2 works found");
}
