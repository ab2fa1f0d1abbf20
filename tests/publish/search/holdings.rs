//! Searching by where the copies are.

use super::{Library, finds_exactly, record, works};
use crate::publish::history::book;

#[test]
fn libraries_locations_and_call_numbers_of_every_member_are_searched() {
    let library = Library::new();
    let site = &library.site;
    site.write("normalization-rules/tables/branches.csv", "Code,Name\nMAIN,Town Hall\n");
    site.write(
        "normalization-rules/holdings/town.yaml",
        "extends: marc21\nnames: {library: branches}",
    );
    site.pipe("north", "holdings: town");
    site.pipe("south", "holdings: marc21");
    let held = |holding: &str| book("1", 1).replace("=300", &format!("=852  0\\{holding}\n=300"));
    let other = record("2", "=245  04$aThe library :$ba history\n=852  0\\$bMAIN$cref$hZ721$i.B3");
    library.deliver("north", [held("$bMAIN$cstacks$hTC555$i.R44"), other]);
    library.deliver("south", [held("$bEAST$cannex$h627.8$iREE")]);
    finds_exactly(
        site,
        &[
            ("library:main", "2 dedupmrg1"),
            ("library:\"Town Hall\" location:ref", "2"),
            ("library:EAST", "dedupmrg1"),
            ("location:annex", "dedupmrg1"),
            ("-library:EAST", "2"),
            ("library:WEST", ""),
            ("tc555 r44", "dedupmrg1"),
            ("callnumber:627.8 REE", "dedupmrg1"),
        ],
    );
    assert_eq!(works(site, "The library: a history")[0]["best"]["id"], "north.2");
    site.line("search --facets")
        .says("library: Town Hall (2); EAST (1)")
        .says("location: annex (1)");
}
