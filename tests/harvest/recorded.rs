//! Replies recorded from real services, played back by a local server.

use std::{
    fs,
    io::Read,
    sync::atomic::{AtomicUsize, Ordering},
};

use serde_json::Value;

use super::{
    Pipe,
    library_systems::{polaris, polaris_ids, polaris_settings, sierra, sierra_settings},
    servers::{
        repository::{error, repository, settings},
        web::Answer,
    },
};
use crate::support::shared;

fn sample(name: &str) -> Vec<u8> {
    fs::read(shared(&format!("reference/peer-systems/samples/dcb/{name}"))).unwrap()
}

fn json_sample(name: &str) -> Value {
    serde_json::from_slice(&sample(name)).unwrap()
}

fn page(name: &str) -> Vec<u8> {
    let folder = shared("data/formats/oai-pmh");
    fs::read(folder.join(format!("{name}.xml"))).unwrap_or_else(|_| {
        let (packed, mut bytes) =
            (fs::read(folder.join(format!("{name}.xml.gz"))).unwrap(), Vec::new());
        flate2::read::GzDecoder::new(packed.as_slice()).read_to_end(&mut bytes).unwrap();
        bytes
    })
}

#[test]
#[ignore = "needs the reference data"]
fn recorded_oai_lists_give_their_records() {
    // The pages of a list, its rule set, and its counts of headers and of live records.
    for (pages, rules, read, live) in [
        (
            "bepress_calpoly_page1 bepress_calpoly_page2 bepress_calpoly_page3",
            "dublin_core",
            208,
            208,
        ),
        ("dspace_hacettepe_page1 dspace_hacettepe_page2", "dublin_core", 103, 103),
        ("dspace_dash_page1", "dublin_core", 20, 19),
        ("dspace_mit_page1", "dublin_core", 50, 50),
        ("eprints_cogprints_page1", "dublin_core", 45, 45),
        ("eprints_lshtm_page1", "dublin_core", 98, 97),
        ("invenio_zenodo_page1", "dublin_core", 7, 7),
        ("other_cyberleninka_page1", "dublin_core", 54, 54),
        ("phpoaipmh_NamespacedSample", "dublin_core", 1, 1),
        ("traject_sample-oai-no-namespace", "dublin_core", 10, 10),
        ("traject_sample-oai-pmh", "dublin_core", 10, 10),
        ("ingestion3_oai-page", "mods", 10, 10),
        ("localindices_oai_marc", "marc21", 15, 15),
        ("recordmanager2_ListRecords1 recordmanager2_ListRecords2", "marc21", 11, 11),
        ("recordmanager2_ListRecordsKNAVALL", "marc21", 3, 2),
        ("recordmanager2_ListRecordsEmptySet", "marc21", 0, 0),
        ("reservoir_oai-response-1 reservoir_oai-response-2", "marc21", 4, 3),
        ("reservoir_pennstate-bad-rec-20221216", "marc21", 300, 300),
    ] {
        let (bodies, asked): (Vec<_>, _) =
            (pages.split(' ').map(page).collect(), AtomicUsize::new(0));
        // Each page comes cut off first, and then whole.
        let web = repository(move |_| {
            let number = asked.fetch_add(1, Ordering::SeqCst);
            match bodies.get(number / 2) {
                Some(body) if number % 2 == 0 => Answer::ok(&body[..body.len() * 9 / 10]),
                Some(body) => Answer::ok(body.clone()),
                None => error("noRecordsMatch"),
            }
        });
        let pipe = Pipe::new("");
        pipe.set(&settings(&web, ""), &format!("normalization: {rules}"));
        let counts = pipe.counts(&[]);
        assert_eq!([&counts["read"], &counts["added"]], [read, live], "{pages}: {counts}");
    }
}

#[test]
#[ignore = "needs the reference data"]
fn recorded_oai_errors_fail_the_harvest() {
    for (name, cause) in [
        ("phpoaipmh_BadResponseNonExistentVerb", "base URL"),
        ("vufindharvest_token_error_response", "badResumptionToken"),
        ("phpoaipmh_GoodResponseFourPage_1", "not a list of records"),
    ] {
        Pipe::new(&settings(&repository(|_| Answer::ok(page(name))), "")).fails(cause);
    }
}

#[test]
#[ignore = "needs the reference data"]
fn recorded_sierra_bibs_give_their_records() {
    let web =
        sierra(|_| json_sample("sierra-bibs-page.json")["entries"].as_array().unwrap().clone());
    let pipe = Pipe::new(&sierra_settings(&web));
    let counts = pipe.counts(&[]);
    assert_eq!([&counts["read"], &counts["added"], &counts["failed"]], [10, 10, 0], "{counts}");
    assert_eq!(pipe.catalog()[1], "1000002 Basic circuit theory");

    let cases = json_sample("sierra-suppression-cases.json");
    let web = sierra(move |_| cases.as_object().unwrap().values().cloned().collect());
    let pipe = Pipe::new(&sierra_settings(&web));
    assert_eq!(pipe.counts(&[])["suppressed"], 4);
    let ids: Vec<Value> = pipe.export().iter().map(|it| it["source_id"].clone()).collect();
    assert!(
        ids.len() == 2 && ids.contains(&"5".into()) && ids.contains(&"1000677".into()),
        "{ids:?}"
    );
}

#[test]
#[ignore = "needs the reference data"]
fn recorded_polaris_bibs_give_their_records() {
    let web = polaris(|call, asked| match (call, asked.argument("lastid").as_str()) {
        ("MARCXML/paged", "0") => json_sample("polaris-bibs-paged.json"),
        _ => polaris_ids(&[11]),
    });
    let pipe = Pipe::new(&polaris_settings(&web));
    pipe.reads(9);
    assert_eq!(pipe.catalog().iter().filter(|line| !line.ends_with(" -")).count(), 9);
}
