//! LC's authority records over a real catalog.

use super::*;
use crate::support::shared;

#[test]
#[ignore = "needs ../shared"]
fn real_headings_are_controlled_within_their_vocabulary() {
    let site = Site::new();
    authority_pipe(&site, "lc", "");
    site.pipe("north", "authorities: lc");
    for (pipe, file) in [
        ("lc", "lc_subjects_genres_64.mrc"),
        ("lc", "lc_evergreen_concerto.xml"),
        ("lc", "vufind_authorities.mrc"),
        ("north", "vufind_authority_bibs.mrc"),
    ] {
        let bytes = std::fs::read(shared(&format!("data/authorities/{file}"))).unwrap();
        site.write(&format!("in/{pipe}/{file}"), bytes);
    }
    let fields = "=650  \\0$aDrug trade$zOhio.\n=650  \\2$aDrug trade.\n\
                  =700  1\\$aHandel, George Frideric,$d1685-1759.";
    site.write("in/north/more.mrk", bib("1", fields));
    site.line("run north lc").exits(0);
    assert_eq!(values(&site.export()[0], "facets.topic")[0], "Pharmaceutical industry -- Ohio");
    assert_eq!(found(&site, "author:RDS").len(), 4);
    let report = site.line("headings north --json").exits(0).json();
    // The file has four copies of Handel's record.
    assert_eq!([&report["totals"]["changed"], &report["totals"]["ambiguous"]], [1, 0]);
}
