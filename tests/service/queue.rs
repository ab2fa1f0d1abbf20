//! Schedules, priorities, and stopping.

use std::{fs, thread, time::Duration};

use serde_json::Value;

use super::{books, eventually, server::Server, stand_ins::StandIn};
use crate::support::Site;

fn history(site: &Site, pipe: &str) -> Vec<Value> {
    site.bibpipe(&["runs", pipe, "--json"]).exits(0).json_lines()
}

#[test]
fn a_pipe_added_while_serving_is_polled_and_empty_polls_leave_one_line() {
    let site = Site::new();
    site.pipe("broken", "schedule: sometimes");
    let server = Server::start(&site);
    site.write("in/north/a.mrk", books(0..3));
    site.pipe("north", "schedule: every 1s");
    let runs = eventually("four polls", || {
        let runs = server.get("/api/runs").is(200);
        (runs[0]["run"].as_u64() >= Some(4) && runs[0]["status"] == "completed").then_some(())?;
        Some(runs).filter(|runs| runs.as_array().unwrap().len() == 2)
    });
    assert_eq!(runs[1]["counts"]["added"], 3);
    assert_eq!(server.events("run ended").len(), 1);
    assert_eq!(server.events("pipe not scheduled").len(), 1);
    server.stop();
    assert_eq!(fs::read_dir(site.path("var/runs")).unwrap().count(), 1);
}

#[test]
fn waiting_runs_go_by_priority_and_asking_twice_queues_once() {
    let site = Site::new();
    site.write("bibpipe.yaml", "scheduler: {workers: 1}");
    let slow = StandIn::slow_source(&site, "slow", "");
    let server = Server::start(&site);
    server.wait_for(server.queue("slow"), "running");
    for priority in ["low", "medium", "critical", "high"] {
        site.pipe(priority, &format!("priority: {priority}"));
        assert_eq!(server.queue(priority), server.queue(priority));
    }
    slow.get_ready();
    server.wait_for(2, "completed");
    let order = Vec::from_iter(server.events("run started").iter().map(|run| run["pipe"].clone()));
    assert_eq!(order, ["slow", "critical", "high", "medium", "low"]);
}

#[test]
fn harvests_overlap_and_a_command_beside_the_service_is_kept_off_a_busy_source() {
    let site = Site::new();
    let sources = ["east", "west"].map(|pipe| StandIn::slow_source(&site, pipe, ""));
    site.pipe("north", "");
    site.write("in/north/a.mrk", books(0..3));
    let server = Server::start(&site);
    let runs = ["east", "west"].map(|pipe| server.queue(pipe));
    sources.iter().for_each(|source| drop(source.wait_for(2)));
    site.bibpipe(&["run", "east"]).exits(1).says("another run is working on east");
    assert_eq!(site.run("north")["added"], 3);
    sources.iter().for_each(StandIn::get_ready);
    runs.into_iter().for_each(|run| drop(server.wait_for(run, "completed")));
    site.bibpipe(&["check"]).exits(0);
}

#[test]
fn sigterm_suspends_and_the_next_start_goes_on_from_the_same_page() {
    let site = Site::new();
    let source = StandIn::slow_source(&site, "slow", "");
    let server = Server::start(&site);
    let run = server.queue("slow");
    source.wait_for(3);
    server.stop();
    assert_eq!(history(&site, "slow")[0]["status"], "suspended");
    source.get_ready();
    let ended = Server::start(&site).wait_for(run, "completed");
    let pages = source.heard();
    assert_eq!(pages.iter().filter(|page| *page == "1").count(), 1);
    assert_eq!(ended["counts"]["added"].to_string(), *pages.last().unwrap());
}

#[test]
fn a_persons_suspend_outlasts_the_schedule_and_a_restart() {
    let site = Site::new();
    let source = StandIn::slow_source(&site, "slow", "schedule: every 1s");
    let server = Server::start(&site);
    source.wait_for(2);
    assert_eq!(server.post("/api/runs/1/suspend", "").is(200)["status"], "suspended");
    server.stop();
    let server = Server::start(&site);
    let held = eventually("the turn", || server.events("pipe not scheduled").pop());
    assert_eq!(held["cause"], "run 1 is suspended; resume or terminate it");
    thread::sleep(Duration::from_millis(600));
    assert_eq!(
        Vec::from_iter(history(&site, "slow").iter().map(|run| run["status"].clone())),
        ["suspended"]
    );
    source.get_ready();
    server.post("/api/runs/1/resume", "").is(202);
    server.wait_for(1, "completed");
}

#[test]
fn a_queued_run_can_be_ended_and_one_whose_file_broke_is_not_tried_for_ever() {
    let site = Site::new();
    site.write("bibpipe.yaml", "scheduler: {workers: 0}");
    site.pipe("north", "");
    site.pipe("south", "");
    let server = Server::start(&site);
    let [north, south] = ["north", "south"].map(|pipe| server.queue(pipe));
    assert_eq!(
        server.post(&format!("/api/runs/{north}/terminate"), "").is(200)["status"],
        "terminated"
    );
    server.post(&format!("/api/runs/{north}/resume"), "").refuses(409, "it is terminated");
    server.stop();
    site.write("bibpipe.yaml", "");
    site.pipe("south", "prority: high");
    let server = Server::start(&site);
    assert!(
        server.wait_for(south, "stopped_error")["cause"].as_str().unwrap().contains("south.yaml:3")
    );
    site.pipe("south", "");
    server.post(&format!("/api/runs/{south}/resume"), "").is(202);
    server.wait_for(south, "completed");
}

#[test]
fn a_run_that_keeps_losing_its_worker_is_stopped() {
    let site = Site::new();
    let _source = StandIn::slow_source(&site, "slow", "");
    let server = Server::start(&site);
    server.wait_for(server.queue("slow"), "running");
    drop(server);
    for _ in 0..5 {
        let server = Server::start(&site);
        eventually("a takeover", || server.events("run taken over").pop());
    }
    let stopped = Server::start(&site).wait_for(1, "stopped_error");
    assert!(stopped["cause"].as_str().unwrap().contains("keep dying"));
}
