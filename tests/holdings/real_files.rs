//! Real exports, each under its preset.

use super::*;
use crate::support::shared;

/// The catalog, and the numbers of holdings and items that were read and that were suppressed.
fn load(files: &[&str], settings: &str) -> (Site, [u64; 4]) {
    let site = Site::new();
    site.pipe("north", settings);
    if settings.contains("unimarc") {
        let pipe = std::fs::read_to_string(site.path("pipes/north.yaml")).unwrap();
        site.write("pipes/north.yaml", pipe.replace("marc21", "unimarc"));
    }
    for file in files {
        let content = std::fs::read(shared(&format!("data/{file}"))).unwrap();
        site.write(&format!("in/north/{}", file.replace('/', "-")), content);
    }
    assert_eq!(site.run("north")["failed"], 0, "{files:?}");
    let report = site.line("report 1 --json").exits(0).json();
    let counts = ["holdings", "items", "suppressed_holdings", "suppressed_items"].map(|name| {
        list(&report["files"]).filter_map(|file| file["holdings"][name].as_u64()).sum()
    });
    (site, counts)
}

#[test]
#[ignore = "needs ../shared"]
fn every_item_of_the_samples_is_published_or_suppressed() {
    for (file, settings, items) in [
        ("aleph_loc_paderborn.xml", "aleph", 27),
        ("alma_852_876_princeton.xml", "alma", 330),
        ("alma_itm_hld_temple.xml", "alma", 164),
        ("alma_itm_status_temple.xml", "alma", 9),
        ("folio_952_msu.xml", "folio", 2),
        ("koha_952_deichman.xml", "koha", 34),
        ("koha_995_unimarc_archires.mrc", "unimarc\nrecord_id: 035$a", 41),
        ("koha_995_unimarc_sru.xml", "unimarc", 14),
        ("sierra_945_sgcl.mrc", "sierra", 178),
    ] {
        let (site, [_, read, _, suppressed]) =
            load(&[&format!("holdings/{file}")], &format!("holdings: {settings}"));
        let records = site.export();
        let holdings = records.iter().flat_map(|record| list(&record["holdings"]));
        let published = holdings.flat_map(|holding| list(&holding["items"])).count() as u64;
        assert_eq!((read, published + suppressed), (items, items), "{file}");
    }
}

#[test]
#[ignore = "needs ../shared"]
fn every_holding_of_the_samples_is_published_or_waits() {
    for (files, preset, published, waits) in [
        (&["symphony_mfhd_stanford.mrc"][..], "symphony", 58, 0),
        (&["voyager_aggmatch_mfhd.xml", "voyager_aggmatch_bibs.xml"], "marc21", 33, 7),
        (&["voyager_bibs_mfhd_T0.mrc"], "marc21", 248, 1),
        (&["voyager_mfhd_many_866.mrc", "mfhd_853_863_statements.xml"], "marc21", 0, 2),
        (&["alma_ava_sru_princeton.xml", "alma_ave_sru_princeton.xml"], "alma", 10, 0),
    ] {
        let files = Vec::from_iter(files.iter().map(|file| format!("holdings/{file}")));
        let files = Vec::from_iter(files.iter().map(String::as_str));
        let (site, _) = load(&files, &format!("holdings: {preset}"));
        let records = site.export();
        let holdings = records.iter().flat_map(|record| list(&record["holdings"]));
        assert_eq!((holdings.count(), waiting(&site)), (published, waits), "{files:?}");
    }
}

#[test]
#[ignore = "needs ../shared"]
fn symphonys_catalogs_have_their_locations() {
    for (file, bibs) in [("virginia-marc8.mrc.gz", 2000), ("pennstate-with-holdings.mrc.gz", 531)] {
        let (site, _) = load(&[&format!("libraries/{file}")], "holdings: symphony");
        let has_location = |record: &&Value| record["pnx"]["facets"]["location"].is_array();
        assert_eq!(site.export().iter().filter(has_location).count(), bibs, "{file}");
        assert_eq!(waiting(&site), 0);
    }
}
