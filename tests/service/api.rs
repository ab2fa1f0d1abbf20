//! Reading and running through the API.

use serde_json::json;

use super::{book, book_without_id, books, description::conforming, server::Server};
use crate::support::Site;

#[test]
fn a_run_and_what_it_loaded_can_be_read_as_the_description_says() {
    let site = Site::new();
    site.pipe("north", "schedule: 0 0 29 2 *");
    site.write("in/north/a.mrk", books(0..3) + &book("x/1 é", 0) + &book_without_id());
    let server = Server::start(&site);
    let get = |route, path: &str| conforming(&server, "get", route, server.get(path), 200);
    let queued = server.post("/api/pipes/north/runs", "");
    assert_eq!(
        conforming(&server, "post", "/api/pipes/{pipe}/runs", queued, 202)["status"],
        "queued"
    );
    server.wait_for(1, "completed");

    assert_eq!(get("/health", "/health"), json!({"status": "ok"}));
    assert_eq!(get("/api/queue", "/api/queue"), json!([]));
    assert_eq!(get("/api/runs", "/api/runs?pipe=north&limit=1")[0]["counts"]["added"], 4);
    assert_eq!(get("/api/runs/{run}", "/api/runs/1")["files"][0]["name"], "a.mrk");
    assert_eq!(get("/api/pipes/{pipe}/failed", "/api/pipes/north/failed")[0]["file"], "a.mrk");
    let status = get("/api/status", "/api/status");
    assert_eq!(status["sources"][0]["live"], 4);
    assert!(status["pipes"][0]["next_run"].as_str().unwrap().contains("-02-2"));

    let record = get("/api/records/{id}", "/api/records/north.x/1%20%C3%A9");
    let [group, work] = ["dedup_id", "work_id"].map(|id| record[id].as_str().unwrap());
    let group = get("/api/groups/{id}", &format!("/api/groups/{group}"));
    assert_eq!(group["members"], json!(["north.b0", "north.x/1 é"]));
    assert_eq!(get("/api/works/{id}", &format!("/api/works/{work}"))["titles"][0], group);

    let metrics = server.get("/metrics").text;
    for line in [
        r#"bibpipe_records{source="north",state="live"} 4"#,
        r#"bibpipe_pipe_last_run_status{pipe="north",status="completed"} 1"#,
        r#"bibpipe_pipe_last_run_records{pipe="north",outcome="failed"} 1"#,
        r#"bibpipe_runs{status="queued"} 0"#,
    ] {
        assert!(metrics.lines().any(|known| known == line), "{line} in {metrics}");
    }

    let dismiss = |body| server.post("/api/pipes/north/failed/dismiss", body);
    dismiss("{}").refuses(400, "either");
    let route = "/api/pipes/{pipe}/failed/dismiss";
    assert_eq!(
        conforming(&server, "post", route, dismiss(r#"{"numbers": [1]}"#), 200)["dismissed"],
        1
    );
}

#[test]
fn wrong_requests_are_told_why_in_json() {
    let site = Site::new();
    site.pipe("north", "");
    site.pipe("broken", "priority: soon");
    let server = Server::start(&site);
    for (path, status, cause) in [
        ("/api/nothing", 404, "openapi.json"),
        ("/api/runs/7", 404, "there is no run 7"),
        ("/api/runs/seven", 400, "seven"),
        ("/api/runs?pipe=nort", 404, "did you mean \"north\""),
        ("/api/runs?pip=north", 400, "pip"),
        ("/api/runs?limit=1001", 400, "1000 at most"),
        ("/api/records/123", 400, "north.123"),
        ("/api/records/north.123", 404, "north.123"),
        ("/api/groups/dedupmrg9", 404, "dedupmrg9"),
        ("/api/pipes/north/days/today", 400, "2026-03-31"),
        ("/api/pipes/..%2Fbibpipe/failed", 404, "unknown pipe"),
        ("/api/pipes/north/runs", 405, "method"),
    ] {
        server.get(path).refuses(status, cause);
    }
    server.post("/api/pipes/north/runs", "type=no_harvest").refuses(400, "JSON");
    server.post("/api/pipes/north/runs?type=no_harvest", "").refuses(400, "type");
    server.post("/api/pipes/north/runs", r#"{"submitted": true}"#).refuses(400, "submitted");
    server.post("/api/pipes/broken/runs", "").refuses(409, "broken.yaml:3");
    assert_eq!(server.get("/api/runs").is(200), json!([]));
}

#[test]
fn deleting_a_source_takes_its_code() {
    let site = Site::new();
    site.pipe("north", "");
    site.write("in/north/a.mrk", books(0..3));
    site.run("north");
    let server = Server::start(&site);
    server.post("/api/pipes/north/runs", r#"{"type": "delete_source"}"#).refuses(400, "confirm");
    server
        .post("/api/pipes/north/runs", r#"{"type": "delete_source", "confirm": "north"}"#)
        .is(202);
    assert_eq!(server.wait_for(2, "completed")["counts"]["swept"], 3);
}

#[test]
fn a_refused_run_is_resumed_with_its_way_out() {
    let site = Site::new();
    site.pipe("north", "error_threshold: 0");
    site.write("in/north/good.mrk", books(0..3));
    site.write("in/north/bad.mrk", book_without_id());
    let server = Server::start(&site);
    server.wait_for(server.queue("north"), "threshold_exceeded");
    server.post("/api/runs/1/resume", r#"{"skip_files": ["bad.mrk"]}"#).is(202);
    assert_eq!(server.wait_for(1, "completed")["counts"]["read"], 3);
}
