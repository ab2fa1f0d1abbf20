//! The messages for common mistakes in a first rule set.

use super::book;
use crate::support::Site;

const TABLE_SET: &str = "reads: table\nextends: described\nfields:\n  display.title: Title\n";

/// A site whose pipe `north` has this rule set, and this file to harvest.
fn site_with(set: &str, file: &str) -> Site {
    let site = Site::new();
    name_set(&site, "local");
    site.write("normalization-rules/local.yaml", set);
    site.write("in/north/delivery", file);
    site
}

fn name_set(site: &Site, lines: &str) {
    let harvest = "harvest: {method: copy, directory: in/north}";
    site.write("pipes/north.yaml", format!("{harvest}\nnormalization: {lines}"));
}

#[test]
fn a_column_that_the_table_lacks_is_named() {
    let rules = "  display.creator: Author\n  display.edition: {from: Edition, warn: false}\n";
    let site =
        site_with(&format!("{TABLE_SET}{rules}record_id: No"), "No;TITLE;Author(s)\n1;Mud;Reed\n");
    for command in ["preview north", "run north"] {
        let told = site.line(command).exits(0).says("lacks a column that the rules read");
        let told = told.says(r#""Author"; did you mean "Author(s)"?"#);
        assert!(!format!("{}{}", told.stdout, told.stderr).contains("Edition"));
    }
}

#[test]
fn a_title_list_needs_only_some_of_kbarts_columns() {
    let site = site_with("extends: kbart", "publication_title\ttitle_id\nMud\t1\n");
    let told = site.line("run north").exits(0).says("1 added");
    assert!(!told.stderr.contains("lacks a column"), "{}", told.stderr);
}

#[test]
fn settings_that_no_row_could_pass_stop_before_any_work() {
    let site = site_with(TABLE_SET, "Number,Title\n1,Mud\n");
    site.line("validate").exits(2).says("north.yaml:2").says("as in `record_id: Number`");
    name_set(&site, "marc21");
    site.line("preview north").exits(1).says("error: delivery: ").says("`reads: table`");
    name_set(&site, "marc21\nformat: csv");
    site.line("validate").exits(2).says("but the rule set marc21 reads marc21");
}

#[test]
fn a_preview_tells_that_the_set_is_for_other_records() {
    let site = site_with("extends: kbart", &book("1", "245 00$aMud."));
    site.line("preview north").says("it is a MARC record, but the rule set local reads table");
}

#[test]
fn validate_doubts_a_forgotten_extends_and_a_source_that_nothing_loads() {
    let site = site_with("fields: {display.lds01: 590$a}", "");
    site.line("validate").exits(0).says("has no rule for display.title").says("`extends: marc21`");
    name_set(&site, "marc21\nenrichment: names");
    site.write("enrichment/names.yaml", "");
    site.line("validate").exits(2).says("this enrichment set is empty");
    let lookup = "steps: [{lookup: {source: people, key: 100$0, add: {search.general: 400}}}]";
    site.write("enrichment/names.yaml", lookup);
    site.line("validate").exits(0).says("looks up people, which no pipe loads");
    site.pipe("people", "");
    assert_eq!(site.line("validate").exits(0).stderr, "");
}

#[test]
fn a_preview_says_why_a_field_shows_nothing() {
    let set = "extends: marc21\nfields: {display.lds01: 590$a, display.lds02: 591$a}";
    let site = site_with(set, &book("1", "245 00$aMud.|590 00$aGift"));
    site.line("preview north --field lds01").says("Gift");
    site.line("preview north --field display.lds02").says("These records have no display.lds02");
    site.line("preview north --field display.titel").says("did you mean display.title?");
}

#[test]
fn a_test_record_without_its_bar_is_explained() {
    let test = "  - name: t\n    expect: {display.title: Mud}\n    record:\n";
    let record = "      =001  1\n      =245  00$aMud.\n";
    let site = site_with(&format!("extends: marc21\ntests:\n{test}{record}"), "");
    site.line("test").exits(1).says("write `record: |`");
}

#[test]
fn a_look_up_table_that_a_spreadsheet_has_spoilt_is_refused() {
    let site = site_with("extends: marc21", "");
    name_set(&site, "marc21\nenrichment: items");
    let lookup = "{table: items, key: 001, match: Record, add: {display.lds01: Barcode}}";
    site.write("enrichment/items.yaml", format!("steps: [{{lookup: {lookup}}}]"));
    let validate = |row: &str| {
        site.write("enrichment/tables/items.csv", format!("Record,Barcode,Note\n{row}\n"));
        site.line("validate")
    };
    validate("1,39,Annex, Floor 2").exits(2).says("items.csv:2").says("more cells");
    validate("1,3.90001E+13,").exits(2).says(r#"rounded a number in "Barcode""#);
    validate("1,39,3.90001E+13").exits(0);
}

#[test]
fn a_date_is_read_in_any_unambiguous_order() {
    let rule = "record_id: No\nadd_to:\n  display.lds01: {from: Date, then: [date]}\n  \
                display.lds02: {from: Date, then: [end_date]}";
    let dates = [
        ("2019-03-21/2020", "20190321"),
        ("21 Mar 2019", "20190321"),
        ("21-MAR-2019", "20190321"),
        ("\"March 21st, 2019\"", "20190321"),
        ("Sept. 2019", "201909"),
        ("4.3.2019", "20190304"),
        ("21/03/2019", "20190321"),
        ("3/21/2019", "20190321"),
        ("03/2019", "201903"),
        ("Market day 2019", "2019"),
        ("vol. 3 2019", "2019"),
        ("3/4/2019", "2019"),
    ];
    let rows = dates.iter().zip('a'..).map(|((date, _), id)| format!("{id},Mud,{date}\n"));
    let table = format!("No,Title,Date\n{}", String::from_iter(rows));
    let site = site_with(&format!("{TABLE_SET}{rule}"), &table);
    site.line("run north")
        .exits(0)
        .says("the order of day and month is ambiguous")
        .says("3/4/2019");
    assert_eq!(super::exported(&site, "display.lds01"), dates.map(|(_, date)| date));
    assert_eq!(super::exported(&site, "display.lds02")[0], "20201231");
}
