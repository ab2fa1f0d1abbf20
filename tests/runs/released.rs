//! A catalog that a release stored opens, whole, in this version.
//!
//! Each folder of `tests/released` is a site as that release left it, with the catalog and what
//! `export` gave compressed beside it. They are never made again.

use std::{fs, io::Read, path::Path};

use flate2::read::GzDecoder;

use super::*;

fn unpacked(path: &Path) -> Vec<u8> {
    let mut bytes = Vec::new();
    GzDecoder::new(fs::File::open(path).unwrap()).read_to_end(&mut bytes).unwrap();
    bytes
}

#[test]
fn the_catalog_of_0_1_0_opens_whole() {
    let release = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/released/0.1.0");
    let site = Site::new();
    site.write("var/catalog.sqlite", unpacked(&release.join("catalog.sqlite.gz")));
    for pipe in fs::read_dir(release.join("pipes")).unwrap().map(Result::unwrap) {
        site.write(
            &format!("pipes/{}", pipe.file_name().display()),
            fs::read(pipe.path()).unwrap(),
        );
    }
    let export = String::from_utf8(unpacked(&release.join("export.jsonl.gz"))).unwrap();
    assert!(exported(&site) == export);
    let status = source_status(&site);
    for (name, count) in [("live", 118), ("suppressed", 1), ("deleted", 1), ("failed", 1)] {
        assert_eq!(status[name], count, "{name}");
    }
    assert_eq!(site.line("runs --json").exits(0).json_lines().len(), 4);
    site.line("report 1").exits(0).says("120 read");
    site.line("failed gifts").exits(0).says("it has no id");
    site.line("show gifts.0").exits(0).says("As delivered");

    let before = ids(&site);
    site.line("run --all --type no_harvest").exits(0);
    site.line("check").exits(0).says("grouped as a rebuild");
    assert_eq!(ids(&site), before);
}
