//! Crashes at each named commit boundary, with batches so small that a run has several of each.

use std::fs;

use super::{power_cut::Disk, scenario::*, *};

const RECORDS: usize = 48;

/// For each step of the scenario, where its run crashes in turn before it is left to finish.
const POINTS: [&str; 11] = [
    "migrated:2 run_started:1 file_harvested:1 file_harvested:6 stage_done:1 chunk_prepared:1 \
     chunk_prepared:3 validated:1 decided:1 batch_stored:1 batch_stored:2 delivery_closed:1 \
     groups_stored:1 groups_stored:6 run_ended:1",
    "stage_done:1",
    "batch_stored:2",
    "groups_stored:2",
    "batch_stored:1 files_released:1",
    "stage_done:1 chunk_prepared:1 decided:1 batch_stored:1 delivery_closed:1 groups_stored:1",
    "batch_stored:2 run_ended:1",
    "chunk_prepared:2 batch_stored:2",
    "batch_stored:1 removals_stored:1",
    "stage_done:1",
    "decided:1 removals_stored:2 delivery_closed:1",
];

#[track_caller]
pub fn crash(site: &Site, line: &str, point: &str, disk: Option<&Disk>) {
    let mut command = site.command(&Vec::from_iter(line.split(' ')));
    disk.iter().for_each(|disk| disk.watch(&mut command));
    let output = command.env("BIBPIPE_TEST_CRASH_AT", point).output().unwrap();
    assert_eq!(output.status.code(), None, "`{line}` never passed {point}: {output:?}");
    disk.iter().for_each(|disk| disk.cut_power());
}

#[test]
fn a_kill_or_a_power_cut_at_any_commit_changes_nothing() {
    let steps = steps(RECORDS);
    assert_eq!(steps.len(), POINTS.len());
    let expected = undisturbed(&Site::new().with_batches_of(8), &steps);
    for has_cuts in [false, true] {
        let site = Site::new().with_batches_of(8);
        let disk = has_cuts.then(|| Disk::new(&site));
        for ((step, (expected, _)), points) in steps.iter().zip(&expected).zip(POINTS) {
            // Asking for the last run would create the catalog before its migrations can crash.
            let (migration, points) = points.split_at(points.find("run_started").unwrap_or(0));
            if !migration.is_empty() {
                site.write("pipes/north.yaml", "");
                crash(&site, "runs", migration.trim(), disk.as_ref());
            }
            let run = begin(&site, step);
            let line = step.line(&site, run);
            points.split(' ').for_each(|point| crash(&site, &line, point, disk.as_ref()));
            step.finish(&site, run);
            assert_same_ending(&site, run, step, expected);
        }
    }
}

fn releasing_site() -> Site {
    let site = Site::new();
    let harvest = "{method: copy, directory: in, settle: 0s, delete_after_copy: true}";
    site.write("pipes/north.yaml", format!("harvest: {harvest}\nnormalization: marc21"));
    site.write("in/monday.mrk", books(0..5));
    site.run("north");
    site
}

#[test]
fn a_file_is_deleted_only_once_its_records_and_its_copy_are_on_disk() {
    let site = releasing_site();
    site.write("in/tuesday.mrk", books(5..9));
    let (disk, mut command) = (Disk::new(&site), site.command(&["run", "north"]));
    disk.watch(&mut command);
    let output = command.env("DIE_AFTER_DELETING", "in/tuesday.mrk").output().unwrap();
    assert_eq!(output.status.code(), None);
    disk.cut_power();
    site.run("north");
    assert_eq!(ids(&site).len(), 9);
    let kept = fs::read_dir(site.path("var/runs/2/files")).unwrap().next().unwrap().unwrap();
    assert_eq!(fs::read_to_string(kept.path()).unwrap(), books(5..9));
}

#[test]
fn a_damaged_spool_neither_doubles_the_counts_nor_leaves_half_a_delivery() {
    for line in ["run north", "terminate 2"] {
        let site = loaded(2, "").with_batches_of(4);
        site.write("in/north/2.mrk", books(2..16));
        crash(&site, "run north", "batch_stored:2", None);
        let spool = fs::File::options().write(true).open(site.path("var/runs/2/spool")).unwrap();
        spool.set_len(500).unwrap();
        site.line(line);
        assert_counts(&counts(&site, "report 2"), &[("added", 14)]);
        assert_eq!(ids(&site).len(), 16, "{line}");
        site.line("undo 2 --yes").exits(0);
        assert_eq!(ids(&site).len(), 2);
    }
}

#[test]
fn a_half_stored_delivery_whose_files_are_lost_is_reported() {
    let site = loaded(2, "").with_batches_of(4);
    site.write("in/north/2.mrk", books(2..16));
    crash(&site, "run north", "batch_stored:2", None);
    fs::remove_dir_all(site.path("var/runs/2")).unwrap();
    let output = site.line("run north --json").exits(0).says("part of a delivery was stored");
    assert_counts(&output.json()["counts"], &[("added", 6), ("unchanged", 8)]);
}

fn restore(site: &Site) {
    for name in ["sqlite", "sqlite-wal", "sqlite-shm"] {
        let _ = fs::remove_file(site.path(&format!("var/catalog.{name}")));
    }
    fs::copy(site.path("backup.sqlite"), site.path("var/catalog.sqlite")).unwrap();
}

#[test]
fn files_that_a_restored_catalog_lacks_are_kept_and_can_be_loaded_again() {
    let site = releasing_site();
    site.write("bibpipe.yaml", "keep_files_days: 30");
    site.line("backup backup.sqlite").exits(0);
    site.write("in/tuesday.mrk", books(5..9));
    site.run("north");
    restore(&site);
    site.write("bibpipe.yaml", "keep_files_days: 0");
    site.line("run north").exits(0).says("bibpipe recover 2");
    assert_eq!(fs::read_dir(site.path("var/runs/2/files")).unwrap().count(), 1);
    site.line("recover").exits(0).says("Run 2 of north kept 1 file");
    assert_counts(&counts(&site, "recover 2"), &[("added", 4)]);
    assert!(!site.line("run north").exits(0).stderr.contains("recover"));
    site.line("recover 2").exits(2).says("no kept files that the catalog lacks");
}

#[test]
fn a_backup_from_the_middle_of_a_harvest_finds_the_rest_in_the_runs_folder() {
    let site = releasing_site();
    site.write("in/a.mrk", books(5..7));
    site.write("in/b.mrk", books(7..9));
    crash(&site, "run north", "file_harvested:1", None);
    site.line("backup backup.sqlite").exits(0);
    site.run("north");
    restore(&site);
    site.run("north");
    assert_eq!(ids(&site).len(), 9);
}
