//! What comes first.

use super::{Library, case, catalog, ids, record, works};

#[test]
fn an_exact_title_comes_first() {
    let site = case("exact-title");
    for words in ["title:estuary", "estuary", "title:\"Estuary\" type:book"] {
        let ids = ids(&works(&site, words));
        assert_eq!((ids[0].as_str(), ids.len()), ("0", 5), "{words}");
    }
}

#[test]
fn the_form_that_was_typed_comes_first() {
    let site = catalog(&["=245  00$aDutch windmill tales", "=245  00$aDutch windmills today"]);
    assert_eq!(ids(&works(&site, "windmill")), ["1", "2"]);
    assert_eq!(ids(&works(&site, "windmills")), ["2", "1"]);
}

#[test]
fn a_work_with_many_editions_beats_a_film_of_its_name() {
    let library = Library::new();
    let edition = |number| {
        let fields =
            format!("=100  1\\$aAusten, Jane.\n=245  10$aEmma\n=250  \\\\$a{number}th ed.");
        record(&format!("e{number}"), &fields)
    };
    let film =
        record("film", "=245  00$aEmma\n=246  3\\$aEmma\n=520  \\\\$aEmma.\n=630  00$aEmma.");
    let film = film.replace("nam", "ngm").replace("s2001", "s2020");
    library.deliver("north", (4..20).map(edition).chain([film]));
    let works = works(&library.site, "emma");
    assert_eq!(works[0]["edition_count"], 16);
    assert_eq!(ids(&works)[1..], ["film"]);
}

#[test]
fn works_are_sorted_by_date_title_or_author_across_loads() {
    let library = Library::new();
    for (id, year, fields) in [
        ("1", "1990", "=100  1\\$aÅberg, Ann.\n=245  14$aThe zoo"),
        ("2", "2010", "=100  1\\$aReed, Alma.\n=245  10$aMills"),
        ("3", "1950", "=245  00$aUpland"),
        ("4", "2000", "=100  1\\$aReed, Alma.\n=245  10$aÉtudes"),
    ] {
        library.deliver("north", [record(id, fields).replace("s2001", &format!("s{year}"))]);
        library.site.line("search").exits(0);
    }
    for (options, expected) in [
        ("date", "2 4 1 3"),
        ("oldest", "3 1 4 2"),
        ("title", "4 2 3 1"),
        ("author", "1 4 2 3"),
        ("title --offset 1 --limit 2", "2 3"),
        ("title --limit 1", "4"),
        ("oldest --limit 1", "3"),
        ("author --limit 2", "1 4"),
    ] {
        let works = library.site.line(&format!("search --json --sort {options}")).exits(0);
        assert_eq!(ids(&works.json_lines()).join(" "), expected, "{options}");
    }
}

#[test]
fn a_work_by_an_author_comes_before_one_that_happens_to_say_by() {
    let site = catalog(&[
        "=100  1\\$aTwain, Mark.\n=245  10$aAdventures of Huckleberry Finn",
        "=245  00$aEssays\n=520  \\\\$aOn Huckleberry Finn, by Twain.",
    ]);
    assert_eq!(ids(&works(&site, "Huckleberry Finn by Twain")), ["1", "2"]);
}

#[test]
fn a_heading_with_a_year_of_death_comes_before_others_of_the_name() {
    let site = catalog(&[
        "=100  1\\$aSmith, John,$d-1718.\n=245  12$aA catalogue",
        "=100  1\\$aJohn, Ann.\n=245  10$aSmith\n=600  10$aSmith, Adam.",
    ]);
    assert_eq!(ids(&works(&site, "Smith, John, -1718")), ["1", "2"]);
}
