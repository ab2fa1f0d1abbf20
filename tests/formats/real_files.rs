//! Real exports, read from beside the project.

use std::{fs, process::Command};

use super::{exported, loaded, pnx, with_set};
use crate::support::shared;

#[test]
#[ignore = "needs the reference data and yaz-marcdump"]
fn binary_marc_and_its_conversion_by_yaz_give_the_same_pnx() {
    let site = loaded(fs::read(shared("data/libraries/gpo-2026-03.mrc.gz")).unwrap(), "");
    let unpacked = Command::new("gzip").arg("-dc").arg(site.path("in/north/delivery")).output();
    site.write("unpacked.mrc", unpacked.unwrap().stdout);
    site.write("exported.mrc", exported(&site, "marc"));
    let yaz = |arguments: &[&str]| {
        let output = Command::new("yaz-marcdump")
            .args(arguments)
            .current_dir(site.path(""))
            .output()
            .unwrap();
        assert!(output.status.success() && output.stderr.is_empty());
        output.stdout
    };
    let expected = pnx(&site);
    assert!(expected.len() > 3_000);
    assert!(pnx(&loaded(yaz(&["-o", "marcxml", "unpacked.mrc"]), "")) == expected);
    assert_eq!(yaz(&["-n", "exported.mrc"]), b"");
}

#[test]
#[ignore = "needs the reference data"]
fn the_publishers_own_marcxml_loads_whole() {
    let site = crate::support::Site::new();
    site.pipe("gpo", "last_stage: persistence");
    fs::copy(shared("data/libraries/gpo-2026-03.xml.gz"), site.path("in/gpo/march.xml.gz"))
        .unwrap();
    let counts = site.run("gpo");
    assert_eq!((&counts["read"], &counts["added"]), (&3_331.into(), &3_331.into()), "{counts}");
}

#[test]
#[ignore = "needs the reference data"]
fn pica_and_onix_files_load_with_their_set_and_no_other_setting() {
    // Records read, titles, and then libraries and copies as the run counts them.
    for (file, read, titles, holdings) in [
        ("pica/normalized_gnd_DUMP.dat.gz", 13, 0, [0, 0]),
        ("pica/picaplus.dat", 10, 10, [0, 0]),
        ("pica/picaxml.xml", 5, 5, [14, 14]),
        ("pica/plain_bgb.pp", 1, 1, [56, 353]),
        ("pica/ppxml.xml", 2, 2, [11, 11]),
        ("pica/sru_picaxml.xml", 3, 3, [5, 5]),
        ("onix/onix21_reference.xml", 21, 20, [0, 0]),
        ("onix/onix21_short_ivp.xml", 1, 1, [0, 0]),
        ("onix/onix3_delete.xml", 1, 0, [0, 0]),
        ("onix/onix3_full.xml", 1, 1, [0, 0]),
        ("onix/onix3_reference_macmillan.xml", 21, 20, [0, 0]),
        ("onix/onix3_single_reference.xml", 1, 1, [0, 0]),
        ("onix/onix3_single_short.xml", 1, 1, [0, 0]),
    ] {
        let site = with_its_set(file);
        let counts = site.run("north");
        // The dump has one record that is broken on purpose, with the tag `003!`.
        let failed = i32::from(file.contains("gnd"));
        assert_eq!((&counts["read"], &counts["failed"]), (&read.into(), &failed.into()), "{file}");
        let records = site.export();
        assert_eq!(records.len(), titles, "{file}");
        assert!(records.iter().all(|it| it["pnx"]["display"]["title"][0].is_string()), "{file}");
        let report = site.line("report 1 --json").exits(0).json();
        let counted = |name: &str| report["files"][0]["holdings"][name].as_u64().unwrap_or(0);
        assert_eq!([counted("holdings"), counted("items")], holdings, "{file}");
        let published = records.iter().filter_map(|it| it["holdings"].as_array()).flatten();
        let items = published.filter_map(|holding| holding["items"].as_array()).flatten();
        assert_eq!(items.count() as u64, holdings[1], "{file}");
    }
}

#[test]
#[ignore = "needs the reference data"]
fn onix_gives_the_same_record_with_either_kind_of_tag() {
    let [reference, short] = ["reference", "short"].map(|kind| {
        let site = with_its_set(&format!("onix/onix3_single_{kind}.xml"));
        site.run("north");
        pnx(&site)
    });
    assert_eq!(short[0]["display"]["title"][0], "Roseanna");
    assert_eq!(reference, short);
}

/// The file's folder is named after its set.
fn with_its_set(file: &str) -> crate::support::Site {
    let content = fs::read(shared(&format!("data/more-formats/{file}"))).unwrap();
    with_set(file.split('/').next().unwrap(), content)
}
