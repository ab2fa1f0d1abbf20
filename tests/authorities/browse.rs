//! The PNX browse section.

use super::*;

#[test]
fn headings_are_listed_with_their_cross_references() {
    let name = "=100  1\\$aTwain, Mark,$d1835-1910\n=400  1\\$aClemens, Samuel";
    let authorities = authority("n1", 'a', name)
        + &authority("s1", 'a', "=150  \\\\$aRivers\n=450  \\\\$aStreams");
    let fields =
        "=100  1\\$aClemens, Samuel,$eauthor.\n=650  \\0$aRivers$zOhio.\n=700  1\\$aReed, Alma.";
    let bib = bib("1", fields).replace("10$aBook 1", "14$aThe river.");
    let record = &loaded(&authorities, &bib).export()[0];
    assert_eq!(
        values(record, "browse.author"),
        [
            "$$DTwain, Mark, 1835-1910$$Etwain mark 1835 1910$$Ilc.n1$$PY",
            "$$DReed, Alma$$Ereed alma",
            "$$DClemens, Samuel$$Eclemens samuel$$Ilc.n1$$PN",
        ]
    );
    assert_eq!(
        values(record, "browse.subject"),
        [
            "$$DRivers -- Ohio$$Erivers ohio",
            "$$DRivers$$Erivers$$Ilc.s1$$PY",
            "$$DStreams$$Estreams$$Ilc.s1$$PN",
        ]
    );
    assert_eq!(values(record, "browse.title"), ["$$DThe river$$Eriver"]);
}

#[test]
fn call_numbers_sort_in_shelf_order_and_the_shelves_own_come_first() {
    let site = Site::new();
    site.pipe("north", "holdings: marc21");
    let bibs = bib("1", "=050  00$aQA761$b.A1")
        + &bib("2", "=050  00$aZ1$b.A1\n=852  0\\$bMAIN$hQA76.9$i.D3")
        + &bib("3", "=090  \\\\$aQA76.73.C15$bS5 1990")
        + &bib("4", "=050  00$aQA9$b.B3");
    site.write("in/north/1.mrk", bibs);
    site.run("north");
    let records = site.export();
    let entries = records.iter().flat_map(|record| values(record, "browse.callnumber"));
    let mut entries = Vec::from_iter(entries.map(|entry| entry.split_once("$$E").unwrap()));
    entries.sort_by_key(|(_, key)| *key);
    assert_eq!(
        Vec::from_iter(entries.iter().map(|(shown, _)| &shown[3..])),
        ["QA9 .B3", "QA76.73.C15 S5 1990", "QA76.9 .D3", "QA761 .A1"]
    );
}
