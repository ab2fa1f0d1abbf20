//! Several services on one catalog, of which one is killed.

use std::{collections::BTreeMap, thread, time::Duration};

use serde_json::Value;

use super::{books, eventually, server::Server};
use crate::support::Site;

const PIPES: usize = 30;
const RECORDS: usize = 60;

/// Each pipe shares two thirds of its books with the next.
fn add_pipes(site: &Site, more: &str) {
    for number in 0..PIPES {
        let first = number * RECORDS / 3;
        site.write(&format!("in/p{number}/a.mrk"), books(first..first + RECORDS));
        site.pipe(&format!("p{number}"), more);
    }
}

/// The export with each group's number, which depends on the order of loading, replaced by its
/// first member.
pub fn catalog(site: &Site) -> Vec<Value> {
    let mut records = site.export();
    records.sort_by_key(|record| record["id"].to_string());
    let mut firsts = BTreeMap::new();
    let mut named = |record: &Value, level: &str| match record[level].as_str() {
        Some(group) => firsts.entry(group.to_owned()).or_insert(record["id"].clone()).clone(),
        None => Value::Null,
    };
    let plain = records.into_iter().map(|mut record| {
        for level in ["dedup_id", "work_id"] {
            record[level] = named(&record, level);
        }
        record["pnx"]["facets"]["frbrgroupid"] = record["work_id"].clone();
        record
    });
    plain.collect()
}

/// Freezes the victim until it is caught inside a run, then kills it. Gives that run.
fn kill_at_work(victim: Server, witness: &Server) -> Value {
    eventually("the victim's second run", || victim.events("run started").get(1).cloned());
    eventually("the victim to be at work", || {
        thread::sleep(Duration::from_millis(fastrand::u64(..60)));
        victim.signal("STOP");
        // What it has already sent to the database must have arrived.
        thread::sleep(Duration::from_millis(200));
        let run = victim.events("run started").pop().unwrap()["run"].clone();
        if witness.get(&format!("/api/runs/{run}")).is(200)["status"] == "running" {
            return Some(run);
        }
        victim.signal("CONT");
        None
    })
}

fn three_workers_lose_one(site: &Site) {
    let settings = std::fs::read_to_string(site.path("bibpipe.yaml")).unwrap_or_default();
    add_pipes(site, "schedule: every day");
    site.write("bibpipe.yaml", format!("{settings}scheduler: {{workers: 1, enabled: false}}"));
    let [victim, second, third] = [(); 3].map(|()| Server::start(site));
    // All three schedulers now find every pipe due.
    site.write("bibpipe.yaml", format!("{settings}scheduler: {{workers: 1}}"));
    let orphan = kill_at_work(victim, &second);
    let runs = eventually("every run", || {
        let runs = second.get("/api/runs").is(200).as_array().unwrap().clone();
        (runs.len() >= PIPES && runs.iter().all(|run| run["status"] == "completed")).then_some(runs)
    });

    assert_eq!(runs.len(), PIPES);
    for run in &runs {
        assert_eq!([&run["counts"]["read"], &run["counts"]["added"]], [RECORDS; 2], "{run}");
    }
    let takeovers = [&second, &third].map(|server| server.events("run taken over")).concat();
    assert_eq!(Vec::from_iter(takeovers.iter().map(|event| &event["run"])), [&orphan]);
    site.bibpipe(&["check"]).exits(0);

    let calm = Site::new();
    add_pipes(&calm, "");
    calm.bibpipe(&["run", "--all"]).exits(0);
    assert_eq!(catalog(site), catalog(&calm));
    let titles = site.bibpipe(&["export", "--merged"]).exits(0).json_lines().len();
    assert_eq!(titles, (PIPES + 2) * RECORDS / 3);
}

#[test]
fn on_sqlite_each_delivery_is_applied_once() {
    three_workers_lose_one(&Site::new());
}

#[test]
#[ignore = "needs PostgreSQL"]
fn on_postgres_each_delivery_is_applied_once() {
    three_workers_lose_one(&Site::on_postgres());
}
