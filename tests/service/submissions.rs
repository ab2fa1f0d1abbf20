//! Records that are posted to a pipe.

use std::io::Write;

use flate2::{Compression, write::GzEncoder};
use serde_json::json;

use super::{book_without_id, books, description::conforming, server::Server, stand_ins::StandIn};
use crate::support::Site;

const SUBMIT: &str = "/api/pipes/partner/submissions";

fn partner_site(more: &str) -> Site {
    let site = Site::new();
    site.write("bibpipe.yaml", "scheduler: {workers: 0, time_zone: UTC}\nmax_submission_mb: 1");
    site.write("pipes/partner.yaml", format!("type: no_harvest\nnormalization: marc21\n{more}"));
    site
}

#[test]
fn each_record_is_answered_for_and_the_day_is_rolled_up() {
    let site = partner_site("");
    let server = Server::start(&site);
    let sent = books(0..2) + &book_without_id();
    let reply = server.post(&format!("{SUBMIT}?name=../monday.mrk"), &sent);
    let first = conforming(&server, "post", "/api/pipes/{pipe}/submissions", reply, 200);
    let rows = first["records"]
        .as_array()
        .unwrap()
        .iter()
        .map(|row| json!([row["record"], row["outcome"]]));
    assert_eq!(
        json!(Vec::from_iter(rows)),
        json!([["b0", "success"], ["b1", "success"], ["", "failure"]])
    );
    assert_eq!(std::fs::read_to_string(site.path("var/runs/1/files/submission")).unwrap(), sent);

    let mut packed = GzEncoder::new(Vec::new(), Compression::fast());
    packed.write_all(books(1..3).as_bytes()).unwrap();
    let counts = server.post(SUBMIT, packed.finish().unwrap()).is(200)["counts"].take();
    assert_eq!([&counts["added"], &counts["unchanged"]], [1, 1]);
    let last = server.post(&format!("{SUBMIT}?deletions=true"), "b0\n").is(200);
    assert_eq!(last["counts"]["deleted"], 1);
    assert_eq!(site.export().len(), 2);

    let path = format!("/api/pipes/partner/days/{}", &last["finished"].as_str().unwrap()[..10]);
    let day = conforming(&server, "get", "/api/pipes/{pipe}/days/{day}", server.get(&path), 200);
    assert_eq!(
        day["outcomes"],
        json!({"success": 5, "rejection": 0, "exception": 0, "failure": 1})
    );
    assert_eq!(server.get(&format!("{path}?format=csv")).text.lines().count(), 7);
    assert_eq!(server.get("/api/pipes/partner/days/2001-01-01").is(200)["runs"], json!([]));
    std::fs::remove_dir_all(site.path("var/runs/1")).unwrap();
    server.get("/api/runs/1/outcomes").refuses(410, "30 days");
}

#[test]
fn a_bad_submission_changes_nothing() {
    let site = partner_site("error_threshold: 0");
    let server = Server::start(&site);
    let refused = server.post(SUBMIT, books(0..2) + &book_without_id()).is(422);
    assert_eq!([&refused["outcomes"]["success"], &refused["outcomes"]["failure"]], [0, 3]);
    let damaged = server.post(SUBMIT, [0xFF; 100]).is(422);
    assert!(damaged["cause"].is_string());
    assert!(damaged["way_out"][0].as_str().unwrap().ends_with("post it again"));
    server.post(SUBMIT, "").refuses(400, "empty");
    let announced = [("expect", "100-continue")];
    server.call("POST", SUBMIT, &announced, &vec![b' '; (1 << 20) + 1]).refuses(413, "1 MB");
    server
        .call("POST", SUBMIT, &[("content-type", "multipart/form-data")], b"-")
        .refuses(415, "--data-binary");
    site.write("pipes/partner.yaml", "type: no_harvest\nnormalization: marc21\nenabled: false");
    server.post(SUBMIT, books(0..1)).refuses(409, "disabled");
    assert!(site.export().is_empty());
}

#[test]
fn submissions_behind_a_busy_source_survive_a_kill_and_apply_in_order() {
    let site = Site::new();
    // Short rules, as they are compiled for every submission.
    site.write("normalization-rules/marc21.yaml", "record_id: 001\nfields: {display.title: 245$a}");
    let source = StandIn::slow_source(&site, "partner", "");
    let server = Server::start(&site);
    server.wait_for(server.queue("partner"), "running");
    for edition in 1..=100 {
        let version = books(0..1).replace("Atlas", &format!("Atlas no. {edition}"));
        server.post(&format!("{SUBMIT}?wait=0"), version).is(202);
    }
    server.post(SUBMIT, books(0..1)).refuses(429, "100 submissions");
    drop(server);
    source.get_ready();
    let server = Server::start(&site);
    server.wait_for(1, "completed");
    assert_eq!(server.wait_for(101, "completed")["counts"]["updated"], 1);
    assert_eq!(server.get("/api/queue").is(200), json!([]));
    let record = server.get("/api/records/partner.b0").is(200);
    assert!(record["original"].as_str().unwrap().contains("no. 100 "));
}

#[test]
fn a_submission_leaves_a_suspended_harvest_alone() {
    let site = Site::new();
    let source = StandIn::slow_source(&site, "partner", "error_threshold: 0");
    let server = Server::start(&site);
    server.queue("partner");
    source.wait_for(2);
    server.post("/api/runs/1/suspend", "").is(200);
    assert_eq!(server.post(SUBMIT, books(0..2)).is(200)["counts"]["read"], 2);
    server.post(SUBMIT, book_without_id()).is(422);
    assert_eq!(server.get("/api/runs/1").is(200)["status"], "suspended");
}
