//! What a run kept is there for every machine.

use super::*;
use crate::service::{book_without_id, books, server::Server};

#[test]
#[ignore = "needs PostgreSQL and SeaweedFS"]
fn a_runs_files_serve_every_machine_until_they_expire() {
    let mut shared = Shared::start();
    let [a, b, c] = &shared.machines("");
    ["north", "large", "slow"].iter().for_each(|name| shared.add_pipe(a, name));
    append(a, "pipes/north.yaml", "error_threshold: 10%");

    // What a site kept before it had a bucket is taken along.
    a.write("bibpipe.yaml", format!("database: {}", shared.database));
    shared.deliver("north/a.mrk", books(0..3) + &book_without_id().repeat(2));
    a.line("run north").exits(1);
    a.write("bibpipe.yaml", shared.settings(""));
    a.line("run north").exits(2).says("not shared yet");
    b.line("share").exits(2).says("this machine has no pipes");
    a.line("share").exits(0);
    assert_eq!(b.line("failed north --json").exits(0).json_lines().len(), 2);

    // A refusal, whose outcomes are replaced after another machine has copied them.
    b.line("run north").exits(1);
    assert_eq!(c.line("failed north --json").exits(0).json_lines().len(), 2);
    c.line("report 2 --records").exits(0).says("refused");
    c.line("report 2").exits(0).says("library/site/runs/2/files/00001-a.mrk");
    a.write("pipes/north.yaml", read(a, "pipes/north.yaml").replace("10%", "50%"));
    a.line("share").exits(0);
    a.line("resume 2").exits(0);
    assert!(!c.line("report 2 --records").exits(0).says("added").stdout.contains("refused"));

    // A file that goes in parts.
    let large = Vec::from_iter((0..17u32 << 18).flat_map(u32::to_le_bytes));
    shared.deliver("large/a.bin", &large);
    a.line("run large --last-stage harvest").exits(0);
    b.line("run large").exits(1);
    assert!(fs::read(b.path("var/runs/3/files/00001-a.bin")).unwrap() == large);

    // A run is watched and stopped from elsewhere.
    shared.deliver("slow/a.mrk", books(10..12));
    a.write("pipes/slow.yaml", read(a, "pipes/slow.yaml").replace("settle: 0s", "settle: 10m"));
    a.line("share").exits(0);
    let server = Server::start(b);
    let run = server.queue("slow");
    eventually("its progress", || {
        let pipes = c.line("status --json").exits(0).json()["pipes"].take();
        (pipes[2]["progress"]["activity"] == "harvesting").then_some(())
    });
    c.line(&format!("terminate {run}")).exits(0);
    server.wait_for(run, "terminated");
    drop(server);

    // A machine that names another bucket would take the kept files for lost.
    let stray = Site::new();
    stray.write("bibpipe.yaml", shared.settings("").replace("directory: site", "directory: other"));
    shared.add_pipe(&stray, "north");
    stray.line("run north").exits(2).says("other/site-key is missing, or is another site's");
    stray.write("bibpipe.yaml", format!("database: {}", shared.database));
    stray.line("run north").exits(2).says("lacks the `run_files`");

    // After a restore, the bucket has the only copy of a later delivery.
    a.line("backup backup.sqlite").exits(0);
    shared.deliver("north/b.mrk", books(3..6));
    let lost = a.line("run north --json").exits(0).json()["run"].as_u64().unwrap();
    assert!(!shared.outside.path("in/north/b.mrk").exists());
    shared.database = empty_postgres();
    let mut restore = a.command(&["move-catalog", &shared.database]);
    assert!(restore.env("BIBPIPE_DATABASE", "backup.sqlite").output().unwrap().status.success());
    c.write("bibpipe.yaml", shared.settings("keep_files_days: 0"));
    c.line("share").exits(0);
    let poll = c.line("run north --json").exits(0).says(&format!("bibpipe recover {lost}")).json();
    assert_eq!(poll["run"], lost + 1);
    assert!(
        !shared.bucket_has("runs/2/files/00001-a.mrk") && !shared.bucket_has("runs/2/outcomes")
    );
    assert!(shared.bucket_has("runs/3/files/00001-a.bin"), "it still waits");
    assert_eq!(c.line(&format!("recover {lost} --json")).exits(0).json()["counts"]["added"], 3);

    // The machine that goes on alone gets what the others harvested.
    c.command(&["run", "slow"]).env("BIBPIPE_TEST_CRASH_AT", "run_started:1").output().unwrap();
    c.line("share --stop").exits(2).says("of slow has not ended");
    let runs = c.line("runs slow --json").exits(0).json_lines();
    let last = runs.iter().filter_map(|run| run["run"].as_u64()).max().unwrap();
    c.line(&format!("terminate {last}")).exits(0);
    assert!(!c.path("var/runs/3/files/00001-a.bin").exists());
    c.line("share --stop").exits(0);
    assert!(fs::read(c.path("var/runs/3/files/00001-a.bin")).unwrap() == large);
    c.write("bibpipe.yaml", format!("database: {}", shared.database));
    c.line("run north").exits(0);
}
