//! Real exports, read from beside the project.

use std::{fs, process::Command};

use super::{exported, loaded, pnx};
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
