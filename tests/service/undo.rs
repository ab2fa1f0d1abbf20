//! Undo, history and holds through the API, and the order of a source's runs.

use super::{book, books, description::conforming, server::Server, stand_ins::StandIn};
use crate::support::Site;

#[test]
fn a_held_submission_is_released_undone_and_shown_in_the_history() {
    let (site, hook) = (Site::new(), StandIn::webhook());
    hook.get_ready();
    site.pipe(
        "north",
        &format!("hold_when: {{deleted: 0}}\nnotify: {{webhook: 'http://{}'}}", hook.address),
    );
    let server = Server::start(&site);
    server
        .post("/api/pipes/north/submissions?name=first.mrk", book("a", 1) + &book("b", 2))
        .is(200);
    let held = server.post("/api/pipes/north/submissions?deletions=true", "a\n").is(422);
    assert_eq!(held["status"], "changes_held");
    server.post("/api/runs/2/resume", r#"{"allow_changes": true}"#).is(202);
    server.wait_for(2, "completed");
    let calls = hook.wait_for_json(2);
    assert_eq!([&calls[0]["event"], &calls[1]["event"]], ["stopped", "large_change"]);
    assert!(calls[1]["details"].to_string().contains("bibpipe undo 2"));

    let undo = |body, status| {
        conforming(
            &server,
            "post",
            "/api/runs/{run}/undo",
            server.post("/api/runs/2/undo", body),
            status,
        )
    };
    assert_eq!(undo(r#"{"dry_run": true}"#, 200)["counts"]["added"], 1);
    assert_eq!(undo("", 202)["run"], 3);
    server.wait_for(3, "completed");
    server.post("/api/runs/2/undo", "").refuses(409, "undone already");
    let history = |method: &str| {
        let reply = server.call(&method.to_uppercase(), "/api/history/north.a", &[], b"");
        conforming(&server, method, "/api/history/{id}", reply, 200)
    };
    let versions = history("get");
    assert_eq!([&versions[0]["file"], &versions[2]["file"]], ["first.mrk", "undo of run 2"]);
    assert_eq!(
        server.get("/api/history/north.a?from=2&to=3").is(200)[0]["changes"][0]["field"],
        "001"
    );
    assert_eq!(history("delete")[0]["purged"], true);
    server.get("/api/history/north.c").is(404);
}

#[test]
fn a_submission_never_overtakes_a_deletion_of_its_source() {
    let site = Site::new();
    site.write("bibpipe.yaml", "scheduler: {workers: 1}");
    site.pipe("north", "");
    let slow = StandIn::slow_source(&site, "slow", "");
    let server = Server::start(&site);
    server.wait_for(server.queue("slow"), "running");
    server
        .post("/api/pipes/north/runs", r#"{"type": "delete_source", "confirm": "north"}"#)
        .is(202);
    // The worker for submissions is free, and must wait all the same.
    server.post("/api/pipes/north/submissions?wait=2", books(0..2)).is(202);
    slow.get_ready();
    server.wait_for(2, "completed");
    server.wait_for(3, "completed");
    assert_eq!(site.export().iter().filter(|record| record["source"] == "north").count(), 2);
}
