//! Records that other catalogs have described wrongly. Each is a file in `cases/`.

use std::{fs, path::Path};

use super::exported;
use crate::support::Site;

/// Loads a case, and compares a field of all its records, which have `|` between their values.
#[track_caller]
fn check(case: &str, expected: &[(&str, &[&str])]) -> Site {
    let site = Site::new();
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/rules/cases").join(case);
    site.write(&format!("in/{case}"), fs::read(file).unwrap());
    let set = if case.starts_with("mods") { "mods" } else { "marc21" };
    let harvest = "harvest: {method: copy, directory: in, settle: 0s}";
    site.write("pipes/t.yaml", format!("{harvest}\nnormalization: {set}\n"));
    assert_eq!(site.run("t")["failed"], 0);
    for (field, values) in expected {
        assert_eq!(exported(&site, field), *values, "{field}");
    }
    site
}

#[test]
fn a_contained_work_is_shown_with_its_author() {
    let contains = "$$CContains$$VLind, Per, 1901-1980. Marsh light";
    check("contained-works.mrk", &[("display.relation", &[contains])]);
}

#[test]
fn a_year_before_our_era_is_shown_but_not_faceted() {
    check(
        "date-bc-facet.mrk",
        &[
            ("display.creationdate", &["1850 B.C.", "2020 B.C.?"]),
            ("facets.creationdate", &["", ""]),
            ("sort.creationdate", &["", ""]),
        ],
    );
}

#[test]
fn a_reprint_has_the_year_of_its_imprint() {
    check("date-reprint-swapped.mrk", &[("facets.creationdate", &["2012"])]);
}

#[test]
fn a_range_of_dates_keeps_its_end() {
    check(
        "mods-date-range.xml",
        &[("display.creationdate", &["1921-1958"]), ("facets.creationdate", &["1921"])],
    );
}

#[test]
fn a_part_of_a_numbered_issue_is_an_article() {
    check(
        "format-article-773g.mrk",
        &[
            ("display.type", &["article"]),
            ("addata.jtitle", &["Estuary notes"]),
            ("addata.volume", &["12"]),
            ("addata.issue", &["3"]),
        ],
    );
}

#[test]
fn a_computer_file_is_known_by_its_content() {
    check("format-game-dataset.mrk", &[("display.type", &["computer_file", "dataset"])]);
}

#[test]
fn languages_may_have_the_codes_of_iso_639_3() {
    check("lang-639-3.mrk", &[("facets.language", &["yue|ase"])]);
}

#[test]
fn a_table_of_contents_is_not_online_access() {
    let contents = [(1, " only"), (2, ""), (3, "")]
        .map(|(number, only)| format!("$$Uhttps://x.example/{number}$$DTable of contents{only}"));
    check(
        "link-toc.mrk",
        &[
            ("facets.toplevel", &["", "", ""]),
            ("links.linktotoc", &contents.each_ref().map(String::as_str)),
        ],
    );
}

#[test]
fn each_link_shows_its_coverage() {
    let links = "$$Uhttps://x.example/1$$Dv.3(1990)-v.9(1996)|\
                 $$Uhttps://x.example/2$$D1997-2004: Read online|\
                 $$Uhttps://x.example/3$$D2005-: Read online";
    check("link-coverage.mrk", &[("links.linktorsrc", &[links])]);
}

#[test]
fn an_oclc_number_is_found_wherever_it_stands() {
    let site = check("oclc-001.mrk", &[("addata.oclcid", &["56789012", "45678901"])]);
    site.line("search oclc:45678901").exits(0).says("Weirs");
    site.line("search oclc:56789012").exits(0).says("Locks");
}

#[test]
fn a_placeholder_title_yields_to_the_original_script() {
    check(
        "title-placeholder-880.mrk",
        &[("display.title", &["강의 역사"]), ("search.title", &["강의 역사"])],
    );
}

#[test]
fn a_stray_000_is_no_leader() {
    check("read-mrk-000.mrk", &[("display.type", &["book"]), ("display.title", &["Weirs"])]);
}

#[test]
fn marcedits_direction_marks_are_not_text() {
    check(
        "read-mrk-lrm.mrk",
        &[("display.title", &["הנהר : שירים"]), ("display.creator", &["לוי, דן"])],
    );
}

#[test]
fn a_general_note_is_shown_and_searched() {
    let note = "$$CNote$$VOriginally published as: Il guardiano della chiusa.";
    let site = check("search-note-500.mrk", &[("display.note", &[note])]);
    site.line("search guardiano chiusa").exits(0).says("The weir");
}

#[test]
fn a_call_number_is_searched() {
    let site = check("search-call-number.mrk", &[("search.callnumber", &["TC555 .R44 2001"])]);
    site.line("search TC555 .R44 2001").exits(0).says("Weirs");
}
