//! Counts and stages tell only what has happened.

use serde_json::json;

use super::{client::Answer, readings::*, *};

#[track_caller]
fn assert_stages(page: &Answer, expected: [&str; 4]) {
    for (stage, state) in ["Harvest", "Persistence", "Dedup", "FRBR"].iter().zip(expected) {
        let text = format!("<strong>{stage}</strong><span>{state}");
        assert!(page.body.contains(&text), "{text} in {}", page.body);
    }
}

#[test]
fn a_held_or_damaged_delivery_has_added_and_deleted_nothing() {
    let site = north(Site::new(), "max_deletions: 10");
    let server = Server::start(&site);
    let client = server.visitor();
    site.write("in/north/1.mrk", books(10..13));
    site.line("run north --type delete_and_reload").exits(1).says("would have added 3, removed 10");
    assert_stages(&client.get("/runs/2"), ["Done in", "Held", "Not run", "Not run"]);
    site.line("terminate 2").exits(0);
    site.write("in/north/2.zip", "PK\x03\x04 cut short");
    site.line("run north").exits(1).says("damaged");
    assert_stages(&client.get("/runs/3"), ["Done in", "Refused", "Not run", "Not run"]);

    let history = client.get("/pipes/north").body;
    for run in [2, 3] {
        let row = history_row(&history, run);
        assert_eq!(["Read", "Added", "Deleted"].map(|label| cell(row, label)), [3, 0, 0]);
        let page = client.get(&format!("/runs/{run}")).says("It would have added 3").body;
        assert_eq!(
            [figure(&page, "Added"), cell(&page, "Added"), figure(&page, "Skipped")],
            [0, 0, 3]
        );
        let report = api(&client, &format!("/api/runs/{run}"));
        assert_eq!([&report["counts"]["swept"], &report["would_have"]["added"]], [0, 3]);
    }
    let added = r#"pipe_last_run_records{pipe="north",outcome="added"}"#;
    assert_eq!(metric(&client.get("/metrics").body, added), 0);
}

#[test]
fn a_run_that_stops_while_storing_counts_what_is_stored() {
    let site = north(Site::new(), "");
    site.write("in/north/2.mrk", books(10..16));
    site.write("in/north/3.mrk", books(16..30));
    assert!(killed_at(&site, "run north", "batch_stored:3"));
    site.line("suspend 2").exits(0);
    let stored = site.export().len() as u64 - 10;
    assert!((7..20).contains(&stored), "{stored}");
    let report = site.line("report 2 --json").json();
    let added = [&report["counts"], &report["files"][0]["counts"], &report["files"][1]["counts"]];
    assert_eq!(added.map(|counts| &counts["added"]), [stored, 6, stored - 6]);
    assert_eq!(report["still_to_store"]["added"], 20 - stored);

    let server = Server::start(&site);
    let client = server.visitor();
    let page = client.get("/runs/2").says("stored so far");
    assert_eq!(figure(&page.body, "Added"), stored);
    assert_stages(&page, ["Done in", "Stopped", "Not run", "Not run"]);
    let page = client.run("/runs/2/terminate", &[("confirm", "yes")], "Terminated");
    assert_stages(&page, ["Done in", "Done in", "Not run", "Not run"]);
    assert_eq!(figure(&page.says("all of that went into the catalog").body, "Added"), 20);
    site.line("report 2").says("bibpipe undo 2");
    assert_eq!(attention(&site, &client), ["ungrouped"]);
}

#[test]
fn stages_are_done_only_once_they_are_and_an_estimate_says_so() {
    let site = north(Site::new(), "");
    site.write("in/north/2.mrk", books(10..12));
    assert!(killed_at(&site, "run north", "groups_stored:1"));
    let server = Server::start(&site);
    let client = server.visitor();
    assert_stages(&client.get("/runs/2"), ["Done in", "Done in", "Interrupted", "Not run"]);
    site.line("resume 2").exits(0);

    // With the source's lock held, the run that died counts as running, at its last progress.
    site.write("in/north/3.mrk", books(12..40));
    assert!(killed_at(&site, "run north", "chunk_prepared:2"));
    let lock = fs::File::create(site.path("var/catalog.locks/source-north")).unwrap();
    lock.lock().unwrap();
    let progress = json!({"activity": "preparing", "done": 4, "total": 27, "estimated": true});
    site.write("var/runs/3/progress.json", progress.to_string());
    assert_stages(
        &client.get("/runs/3"),
        ["Done in", "Preparing: 4 of about 27", "Waiting", "Waiting"],
    );
    drop(lock);

    site.line("terminate 3").exits(0);
    fs::remove_dir_all(site.path("in/north")).unwrap();
    site.line("run north").exits(1);
    assert_stages(&client.get("/runs/4"), ["Stopped", "Not run", "Not run", "Not run"]);
}

#[test]
fn a_refused_deliverys_failures_count_everywhere_and_its_good_records_are_missed() {
    let site = north(Site::new(), "error_threshold: 10");
    site.write("in/north/2.mrk", books(10..24) + &failing(0..6));
    site.line("run north").exits(1).says("the whole delivery");
    let server = Server::start(&site);
    let client = server.visitor();
    assert_eq!(figure(&client.get("/").body, "Failed records"), 6);
    assert_eq!(cell(&client.get("/sources").omits("show=difference").body, "Failed"), 6);
    client.get("/pipes/north").says(">6 failed records<");
    client.get("/pipes/north/failed").says("6 failed records").says("The whole file is needed");
    client.get("/runs/2").says("See the failed records");
    site.line("failed north --output fix.mrk").exits(0).says("in the whole file");

    site.write("in/north/2.mrk", books(24..30));
    site.line("run north").exits(0).says("lacks 14 of its good records");
    site.run("north");
    assert_eq!(attention(&site, &client), ["never_loaded 3"]);
    client.get("/runs/2").omits("See the failed records");

    // The whole file, fixed, misses nothing.
    site.write("in/north/2.mrk", books(10..24) + &failing(0..6));
    site.line("run north").exits(1);
    site.write("in/north/2.mrk", books(10..30));
    site.run("north");
    assert_eq!(attention(&site, &client), [""; 0]);
}

#[test]
fn failed_records_are_dismissed_one_by_one_or_all_at_once() {
    let site = north(Site::new(), "error_threshold: 100");
    site.write("in/north/2.mrk", failing(0..5));
    site.run("north");
    let server = Server::start(&site);
    let client = server.visitor();
    let left = || api(&client, "/api/pipes/north/failed").as_array().unwrap().len();
    site.line("failed north --dismiss 1 9").exits(2).says("no failed record number 9");
    site.line("failed north --dismiss 1 2").exits(0).says("Dismissed 2");
    client.post("/pipes/north/failed/dismiss", &[("number", "3")]).is(422);
    client.post("/pipes/north/failed/dismiss", &[("number", "3"), ("confirm", "yes")]).is(303);
    assert_eq!((left(), attention(&site, &client)), (2, vec!["failed_records".to_owned()]));
    site.line("failed north --dismiss-all").exits(2).says("--yes");
    site.line("failed north --dismiss-all --yes").exits(0);
    assert_eq!((left(), attention(&site, &client)), (0, Vec::new()));
}

fn a_regrouping_that_stopped_leaves_its_records_waiting(site: Site) {
    let site = north(site, "");
    assert!(killed_at(&site, "run north --force-dedup --force-frbr", "groups_stored:1"));
    site.line("terminate 2").exits(0);
    let waiting = || site.line("status --json").json()["sources"][0]["awaiting_frbr"].clone();
    assert_eq!(waiting(), 10);
    let server = Server::start(&site);
    let client = server.visitor();
    assert_eq!(attention(&site, &client), ["ungrouped"]);
    let listed = client.get("/sources/north?show=awaiting_frbr").is(200).body;
    assert_eq!(listed.matches("<a class=\"id\"").count(), 10);
    client.run("/pipes/north/run", &[("type", "dedup_frbr")], "Completed");
    assert_eq!(waiting(), 0);
}

#[test]
fn a_stopped_regrouping_is_counted_on_sqlite() {
    a_regrouping_that_stopped_leaves_its_records_waiting(Site::new());
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_stopped_regrouping_is_counted_on_postgres() {
    a_regrouping_that_stopped_leaves_its_records_waiting(Site::on_postgres());
}
