//! The files in `cases`, each of two records that must not merge.

use std::{fs, path::Path};

use super::{duplicates, works};
use crate::support::Site;

#[test]
fn each_case_is_two_titles() {
    for (file, is_one_work) in [
        ("auction-sales.mrk", false),
        ("digital-photos.xml", false),
        ("early-editions.mrk", true),
        ("journal-print-e.mrk", true),
        ("one-word-differs.mrk", false),
        ("press-kit.mrk", false),
        ("series-as-title.mrk", false),
        ("set-volume.mrk", false),
    ] {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/matching/cases");
        let rules = if file.ends_with("xml") { "dublin_core" } else { "marc21" };
        let site = Site::new();
        site.write(&format!("in/{file}"), fs::read(folder.join(file)).unwrap());
        site.write(
            "pipes/t.yaml",
            format!("harvest: {{method: copy, directory: in, settle: 0s}}\nnormalization: {rules}"),
        );
        assert_eq!(site.run("t")["added"], 2, "{file}");
        assert_eq!(duplicates(&site), [""; 0], "{file}");
        assert_eq!(works(&site), Vec::from_iter(is_one_work.then_some("1 2")), "{file}");
    }
}
