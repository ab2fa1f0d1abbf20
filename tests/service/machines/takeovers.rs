//! A run goes on from wherever another machine was killed.

use std::{
    os::unix::process::ExitStatusExt,
    process::{Command, Stdio},
};

use serde_json::{Value, json};

use super::*;
use crate::{
    console::client::Process,
    harvest::servers::repository::{page, page_number, repository},
    service::{book_without_id, books, server::Server, workers::catalog},
};

const PIPES: usize = 7;
const SERVE: &[&str] = &["serve", "--listen", "127.0.0.1:0"];

fn doomed(mut command: Command, crash_at: &str) -> Process {
    command.env("BIBPIPE_TEST_CRASH_AT", crash_at).stdout(Stdio::null()).stderr(Stdio::null());
    Process(command.spawn().unwrap())
}

#[track_caller]
fn dies(mut process: Process) {
    let exit = eventually("the kill", || process.0.try_wait().unwrap());
    assert_eq!(exit.signal(), Some(9));
}

/// Three files for each pipe, which shares half its books with the next.
fn deliver_all(shared: &Shared) {
    for (pipe, file) in (0..PIPES).flat_map(|pipe| (0..3).map(move |file| (pipe, file))) {
        let first = pipe * 18 + file * 12;
        let bad = if file == 0 { book_without_id() } else { String::new() };
        shared.deliver(&format!("p{pipe}/{file}.mrk"), bad + &books(first..first + 12));
    }
}

fn counts(site: &Site) -> Vec<Value> {
    let runs = site.line("runs --json").exits(0).json_lines();
    runs.iter().map(|run| json!([run["pipe"], run["status"], run["counts"]])).collect()
}

fn failures(site: &Site, pipe: &str) -> usize {
    site.line(&format!("failed {pipe} --json")).exits(0).json_lines().len()
}

#[test]
#[ignore = "needs PostgreSQL and SeaweedFS"]
fn three_workers_killed_in_turn_end_with_one_machines_catalog() {
    let shared = Shared::start();
    let machines = shared.machines("scheduler: {workers: 0}");
    let ([a, b, c], calm) = (&machines, Site::new());
    for site in [a, &calm] {
        (0..PIPES).for_each(|pipe| shared.add_pipe(site, &format!("p{pipe}")));
    }
    deliver_all(&shared);
    calm.line("run --all").exits(0);
    let submit = "/api/pipes/p0/submissions";
    Server::start(&calm).post(submit, books(500..520)).is(200);

    deliver_all(&shared);
    a.line("share").exits(0);
    for joining in [b, c] {
        joining.line("status").exits(0).says("p6");
    }
    // While its edit is not shared, it queues runs and takes none.
    let server = Server::start(a);
    a.write("bibpipe.yaml", shared.settings("scheduler: {workers: 1}"));
    eventually("the edit to be seen", || server.events("files differ").pop());
    for pipe in 0..PIPES {
        server.queue(&format!("p{pipe}"));
    }
    server.post(&format!("{submit}?wait=0"), books(500..520)).is(202);
    server.stop();
    a.line("share").exits(0).says("bibpipe.yaml (changed)");

    // One run, passed on. The third machine is left with a whole spool that was never accepted.
    let first_run = || b.line("report 1 --json").exits(0).json();
    let kill = |machine: &Site, at| dies(doomed(machine.command(SERVE), at));
    kill(a, "file_harvested:2");
    assert!(shared.bucket_has("runs/1/files/00002-1.mrk"));
    assert!(!shared.bucket_has("runs/1/files/00003-2.mrk"));
    kill(b, "chunk_prepared:2");
    kill(c, "validated:1");
    assert_eq!(first_run()["counts"]["read"], 0);
    kill(a, "batch_stored:2");
    assert_eq!(first_run()["counts"]["read"], 10);
    kill(c, "batch_stored:3");
    assert_eq!(first_run()["status"], "interrupted");
    kill(b, "run_ended:1");
    assert_eq!(first_run()["status"], "completed");

    // The other runs, with all three at work. Each then loses its disk.
    let points = ["batch_stored:2", "file_harvested:2", "chunk_prepared:3"];
    let all = machines.iter().zip(points).map(|(machine, at)| doomed(machine.command(SERVE), at));
    Vec::from_iter(all).into_iter().for_each(dies);
    machines.iter().for_each(|machine| fs::remove_dir_all(machine.path("var")).unwrap());
    let servers = machines.each_ref().map(Server::start);
    for run in 1..=PIPES as u64 + 1 {
        servers[0].wait_for(run, "completed");
    }

    assert_eq!(counts(c), counts(&calm));
    assert_eq!(catalog(c), catalog(&calm));
    assert_eq!(catalog(c).len(), PIPES * 36 + 20);
    assert_eq!(failures(c, "p0"), 1);
    c.line("check").exits(0);
    for server in &servers {
        let outcomes = server.get("/api/runs/1/outcomes").is(200);
        assert_eq!(outcomes["records"].as_array().unwrap().len(), 37);
        assert_eq!(server.get("/runs/1/files/1").is(200), books(12..24));
    }

    drop(servers);
    other_kinds_of_run_are_taken_over(&shared, &machines, &calm);
    a_paged_harvest_is_passed_on(&machines);
}

fn a_paged_harvest_is_passed_on([a, b, c]: &[Site; 3]) {
    let edited = a.path("pipes/new.yaml");
    let web = repository(move |asked| {
        if page_number(asked) == 4 {
            fs::write(&edited, "normalization: marc21").unwrap();
        }
        page(asked)
    });
    let harvest = format!("method: oai, server: '{}', metadata_format: marc21", web.url);
    a.write("pipes/paged.yaml", format!("harvest: {{{harvest}}}\nnormalization: marc21"));
    a.line("share").exits(0);
    dies(doomed(a.command(&["run", "paged"]), "file_harvested:1"));
    dies(doomed(b.command(&["run", "paged"]), "file_harvested:1"));

    // The first machine ends the harvest, but its files are edited meanwhile.
    let stopped = a.line("run paged --json").says("pipes/new.yaml (added)").json();
    assert_eq!(json!([stopped["status"], stopped["counts"]["read"]]), json!(["suspended", 0]));
    let ended = c.line(&format!("resume {} --json", stopped["run"])).exits(0).json();
    assert_eq!([&ended["counts"]["read"], &ended["counts"]["added"]], [12; 2]);
}

fn other_kinds_of_run_are_taken_over(shared: &Shared, [a, b, _]: &[Site; 3], calm: &Site) {
    let reload = PIPES + 2;
    let (undo, changed) = (format!("undo {reload} --yes"), books(3..40).replace("Delta", "Echo"));
    for (line, run) in [
        ("run p0 --type delete_and_reload --allow-deletions --allow-changes", reload),
        (&undo, reload + 1),
    ] {
        shared.deliver("p0/all.mrk", &changed);
        calm.line(line).exits(0);
        shared.deliver("p0/all.mrk", &changed);
        dies(doomed(a.command(&Vec::from_iter(line.split(' '))), "batch_stored:2"));
        b.line(&format!("resume {run}")).exits(0);
        assert_eq!(counts(b), counts(calm));
        assert_eq!(catalog(b), catalog(calm));
    }
    b.line("check").exits(0);
}
