//! Suspending, terminating, and working beside a run.

use std::{
    fs::File,
    process::{Child, Command, Stdio},
    thread,
    time::Duration,
};

use super::*;

/// Starts run 2 and keeps it from its first batch, by holding the lock that a grouper would.
fn held_before_apply() -> (Site, File, Child) {
    let site = loaded(2, "");
    let lock = File::create(site.path("var/catalog.locks/groups")).unwrap();
    lock.lock().unwrap();
    site.write("in/north/2.mrk", books(2..5));
    let run = site.command(&["run", "north", "--json"]).stdout(Stdio::piped()).spawn().unwrap();
    wait_until(|| site.line("runs --json").json_lines()[0]["still_to_store"]["added"] == 3);
    (site, lock, run)
}

fn wait_until(holds: impl Fn() -> bool) {
    let held = (0..3000).any(|_| {
        thread::sleep(Duration::from_millis(20));
        holds()
    });
    assert!(held, "waited in vain");
}

fn ending(run: Child) -> (Option<i32>, String) {
    let output = run.wait_with_output().unwrap();
    let line: Value = serde_json::from_slice(&output.stdout).unwrap();
    (output.status.code(), line["status"].as_str().unwrap().to_owned())
}

#[test]
fn signals_and_the_command_suspend_cleanly() {
    for how in ["-INT", "-TERM", "suspend"] {
        let (site, lock, run) = held_before_apply();
        match how {
            "suspend" => drop(site.line("suspend 2").exits(0).says("suspended")),
            signal => assert!(
                Command::new("sh")
                    .args(["-c", &format!("kill {signal} {}", run.id())])
                    .status()
                    .unwrap()
                    .success()
            ),
        }
        assert_eq!(ending(run), (Some(1), "suspended".into()));
        drop(lock);
        site.line("status").exits(0).says("bibpipe resume 2");
        assert_counts(&counts(&site, "resume 2"), &[("added", 3)]);
        assert_eq!(ids(&site).len(), 5);
    }
}

#[test]
fn one_run_of_a_source_at_a_time_and_all_else_goes_on() {
    let (site, lock, run) = held_before_apply();
    site.line("run north").exits(1).says("another run is working on north");
    site.pipe("south", "last_stage: harvest");
    site.run("south");
    site.write("pipes/north.yaml", "not: [yaml");
    for line in
        ["status", "runs", "report 2", "show north.0", "export", "check", "backup copy.sqlite"]
    {
        site.line(line).exits(0);
    }
    drop(lock);
    assert_eq!(ending(run), (Some(0), "completed".into()));
    assert_eq!(ids(&site).len(), 5);
}

#[test]
fn terminate_takes_effect_after_apply() {
    let (site, lock, mut run) = held_before_apply();
    run.kill().unwrap();
    run.wait().unwrap();
    drop(lock);
    assert_eq!(site.line("report 2 --json").json()["status"], "interrupted");
    site.line("terminate 2").exits(0).says("terminated");
    assert_eq!(ids(&site).len(), 5);
    assert_counts(&site.run("north"), &[]);
    site.line("check").exits(0).says("grouped as a rebuild");
}

#[test]
fn a_terminated_delivery_is_harvested_again() {
    let site = loaded(1, "");
    site.write("in/north/2.mrk", books(1..3));
    site.line("run north --last-stage harvest").exits(0);
    site.line("terminate 2").exits(0);
    assert_eq!(source_status(&site)["awaiting_ingest"]["files"], 0);
    site.line("resume 2").exits(2);
    assert_counts(&site.run("north"), &[("added", 2)]);
}

#[test]
fn a_half_applied_delivery_whose_folder_is_lost_is_harvested_again() {
    let (site, lock, mut run) = held_before_apply();
    run.kill().unwrap();
    run.wait().unwrap();
    drop(lock);
    std::fs::remove_dir_all(site.path("var/runs")).unwrap();
    site.line("run north").exits(0).says("harvested again");
    assert_eq!(ids(&site).len(), 5);
}
