//! The profiles against labelled records. `benches/accuracy.sh` prints the same figures.

use serde_json::Value;

use crate::support::{Site, shared};

fn site_with(set: &str) -> Site {
    let site = Site::new();
    let folder = shared(&format!("data/truth/{set}"));
    let harvest = Value::from(folder.to_str().unwrap());
    site.write(
        "pipes/set.yaml",
        format!("harvest: {{method: copy, directory: {harvest}, files: records.*}}\nnormalization: marc21"),
    );
    site.run("set");
    site
}

#[track_caller]
fn reaches(site: &Site, labels: &str, more: &[&str], least: &[(&str, f64)]) -> Value {
    let labels = shared(&format!("data/truth/{labels}"));
    let call = [&["evaluate", labels.to_str().unwrap(), "--json"], more].concat();
    let found = site.bibpipe(&call).exits(0).json();
    for (measure, least) in least {
        assert!(found[measure].as_f64().unwrap() >= *least, "{measure} is {}", found[measure]);
    }
    found
}

#[test]
#[ignore = "needs the labelled records"]
fn monographs_without_identifiers() {
    let site = site_with("hathi");
    reaches(&site, "hathi/pairs.tsv", &[], &[("f1", 0.98), ("precision", 0.985)]);
    reaches(&site, "hathi/clusters.tsv", &[], &[("f1", 0.975)]);
    site.write("bibpipe.yaml", "matching: strict");
    site.run("set");
    reaches(&site, "hathi/clusters.tsv", &[], &[("precision", 0.99), ("recall", 0.91)]);
}

#[test]
#[ignore = "needs the labelled records"]
fn look_alikes_in_whole_catalogs() {
    let site = site_with("lookalikes");
    // 4% of the 769 different pairs, and 8% of the 316 different works.
    let titles = reaches(&site, "lookalikes/pairs.tsv", &[], &[("recall", 0.95)]);
    assert!(titles["wrong"].as_u64().unwrap() <= 30, "{}", titles["wrong"]);
    let works = reaches(&site, "lookalikes/work-pairs.tsv", &["--works"], &[("recall", 0.97)]);
    assert!(works["wrong"].as_u64().unwrap() <= 25, "{}", works["wrong"]);
}

#[test]
#[ignore = "needs the labelled records"]
fn mixed_materials() {
    reaches(&site_with("swissbib"), "swissbib/clusters.tsv", &[], &[("f1", 0.92)]);
}

#[test]
#[ignore = "needs the labelled records"]
fn government_documents_in_several_carriers() {
    let site = site_with("gpo");
    assert!(reaches(&site, "gpo/other-carrier.tsv", &[], &[])["wrong"].as_u64().unwrap() <= 3);
    reaches(&site, "gpo/same-work.tsv", &["--works"], &[("recall", 0.975)]);
    reaches(&site, "gpo/works.tsv", &["--works"], &[("f1", 0.975)]);
}

#[test]
#[ignore = "needs the labelled records"]
fn editions_of_classics() {
    reaches(&site_with("bibrcat"), "bibrcat/works.tsv", &["--works"], &[("f1", 0.98)]);
}
