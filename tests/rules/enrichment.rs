//! The built-in enrichment sets, and look-ups in tables and stored sources.

use super::{book, exported, values};
use crate::support::Site;

#[test]
fn the_full_set_adds_forms_captions_and_availability() {
    let site = Site::new();
    site.pipe("north", "enrichment: full\nowner: NORTH");
    let first = r"020 \\$a9780306406157|041 0\$afre|050 00$aQB54|082 04$a551.4/6|245 00$aTides.|650 \0$aTides.|650 \7$aTIDES|650 \0$aC|650 \0$aC++|AVA \\$bMAIN$cStacks$dQB54$eavailable$f2$g1";
    site.write(
        "in/north/books.mrk",
        book("1", first) + &book("2", r"050 00$aSDC 31600|245 00$aOwls.|852 0\$bMUS$hM1$i.O9"),
    );
    site.run("north");
    for (field, expected) in [
        ("search.isbn", ["9780306406157|0306406152", ""]),
        ("facets.language", ["French", ""]),
        ("facets.classificationlcc", ["Science -- Astronomy", ""]),
        ("facets.classificationddc", ["Science", ""]),
        ("facets.topic", ["Tides|C|C++", ""]),
        (
            "display.availlibrary",
            [
                "$$INORTH$$LMAIN$$1Stacks$$2QB54$$Savailable$$32$$41",
                "$$INORTH$$LMUS$$2M1 .O9$$Scheck_holdings",
            ],
        ),
        ("display.availpnx", ["available", "check_holdings"]),
        ("facets.toplevel", ["available", ""]),
    ] {
        assert_eq!(exported(&site, field), expected, "{field}");
    }
}

#[test]
fn a_table_is_read_as_a_spreadsheet_saves_it() {
    let site = Site::new();
    site.pipe("north", "enrichment: prizes");
    site.write("in/north/books.mrk", book("b1", "245 00$aTides.") + &book("b2", "245 00$aOwls."));
    site.write(
        "enrichment/prizes.yaml",
        "steps:\n  - lookup: {table: prizes, key: 001, match: Bib ID, add: {display.lds01: Prize}}",
    );
    site.write(
        "enrichment/tables/prizes.csv",
        "\u{FEFF}Prizes, by book;\r\n;\r\nPRIZE;bib_id\r\nGold, 2019;B1\r\n\r\nSilver;b1\r\n",
    );
    site.bibpipe(&["run", "north"]).exits(0).says("look-up in prizes: not found").says("b2");
    assert_eq!(exported(&site, "display.lds01"), ["Gold, 2019|Silver", ""]);
    site.write("enrichment/tables/prizes.csv", "Prizes,Bib ID\nGold,b1\n");
    site.bibpipe(&["validate"]).exits(2).says("has no column \"Prize\"; did you mean \"Prizes\"?");
}

#[test]
fn records_fail_until_the_source_that_they_need_is_loaded() {
    let site = Site::new();
    site.pipe("parts", "enrichment: hosts");
    site.pipe("hosts", "suppress_when: LDR");
    site.write(
        "enrichment/hosts.yaml",
        "steps:\n  - lookup: {source: hosts, key: 773$w, add: {display.lds01: 245$a}}",
    );
    site.write("in/parts/a.mrk", book("p1", r"245 00$aSilt.|773 0\$wh1"));
    site.write("in/hosts/a.mrk", book("h1", "245 00$aEstuaries") + &book("h2", "245 00$aOwls"));
    site.bibpipe(&["run", "parts"])
        .exits(1)
        .says("the source hosts has no records; run its pipe first");
    site.run("hosts");
    assert_eq!(site.run("parts")["added"], 1);
    assert_eq!(values(&site.export()[0], "display.lds01"), "Estuaries");
}

#[test]
fn mistakes_in_a_look_up_stop_before_any_work() {
    let site = Site::new();
    site.pipe("north", "enrichment: own");
    for (settings, expected) in [
        ("key: 001, add: {display.lds01: 245}", "one place to look in"),
        ("key: 001, source: s", "adds nothing"),
        ("key: addata.isbn, source: s, add_marc: {900$a: 245}", "not available here"),
        (
            "key: 001, add: {display.a: a}, service: {url: 'http://localhost/?q={keys}'}",
            "needs `match`",
        ),
        (
            "key: 001, add: {display.a: a}, service: {url: 'http://{key}.localhost/'}",
            "path or query",
        ),
        (
            "key: 001, add: {display.a: a}, service: {url: 'http://localhost/{key}', cache: long}",
            "not a length of time",
        ),
    ] {
        site.write("enrichment/own.yaml", format!("steps:\n  - lookup: {{{settings}}}"));
        site.bibpipe(&["validate"]).exits(2).says("enrichment/own.yaml:2:").says(expected);
    }
}
