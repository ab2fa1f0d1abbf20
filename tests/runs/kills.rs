//! Kills the binary or cuts the power at random moments of every type of run, and fills the disk.
//!
//! `BIBPIPE_TEST_KILLS` and `BIBPIPE_TEST_RECORDS` make the test as long as wanted.

use std::{
    collections::BTreeMap,
    fs,
    path::PathBuf,
    process::{Command, Stdio},
    thread,
    time::SystemTime,
};

use super::{power_cut::Disk, scenario::*, *};
use crate::support::binary;

/// Looks at what a kill left. Files that are prepared are spoiled, so that reading one again
/// would show; those that are harvested are noted with their times, so that fetching one would.
fn inspect(site: &Site, run: u64, harvested: &mut BTreeMap<PathBuf, SystemTime>) -> &'static str {
    assert_not_fetched_again(harvested);
    let report = site.line(&format!("report {run} --json"));
    if report.code != Some(0) || report.json()["status"] == "completed" {
        return "outside the run";
    }
    let Some(delivery) =
        query(site, "SELECT detail AS value FROM deliveries ORDER BY run").into_iter().next()
    else {
        return if report.json()["counts"]["read"] == 0 && report.json()["type"] != "dedup_frbr" {
            "between stages"
        } else {
            "dedup or frbr"
        };
    };
    let delivery: Value = serde_json::from_str(&delivery).unwrap();
    let folder = site.path(&format!("var/runs/{}", delivery["run"]));
    let files = query(
        site,
        &format!(
            "SELECT detail AS value FROM delivered_files WHERE run = {} ORDER BY number",
            delivery["run"]
        ),
    );
    let prepared = files_prepared(&fs::read(folder.join("spool")).unwrap_or_default());
    for (number, file) in files.iter().enumerate() {
        let file: Value = serde_json::from_str(file).unwrap();
        let path = folder.join("files").join(file["file"].as_str().unwrap());
        if number < prepared {
            fs::write(&path, "spoiled").unwrap();
        }
        harvested.insert(path.clone(), fs::metadata(path).unwrap().modified().unwrap());
    }
    match &delivery["state"] {
        state if state.get("harvesting").is_some() => "harvest",
        state if state.get("applying").is_some() => "apply",
        _ => "prepare or validate",
    }
}

/// Counts a spool's whole frames that end a file.
fn files_prepared(mut spool: &[u8]) -> usize {
    const FILE_END: u8 = 2;
    let length = |spool: &[u8], at: usize| {
        Some(u64::from_le_bytes(spool.get(at..at + 8)?.try_into().ok()?) as usize)
    };
    let mut ended = 0;
    while let Some((frame, rest)) = length(spool, 0)
        .zip(length(spool, 16))
        .and_then(|(head, loads)| spool.split_at_checked(32 + head + loads))
    {
        ended += usize::from(frame[32] == FILE_END);
        spool = rest;
    }
    ended
}

fn assert_not_fetched_again(harvested: &BTreeMap<PathBuf, SystemTime>) {
    for (path, time) in harvested {
        assert_eq!(
            fs::metadata(path).unwrap().modified().unwrap(),
            *time,
            "{path:?} was fetched again"
        );
    }
}

fn setting(name: &str, default: usize) -> usize {
    std::env::var(name).map_or(default, |value| value.parse().unwrap())
}

fn survives_kills(new_site: fn() -> Site, records: usize, has_cuts: bool) {
    let steps = steps(setting("BIBPIPE_TEST_RECORDS", records));
    let expected = undisturbed(&new_site(), &steps);
    let mut random = fastrand::Rng::with_seed(3);
    let mut kills: BTreeMap<&str, usize> = BTreeMap::new();
    while kills.values().sum::<usize>() < setting("BIBPIPE_TEST_KILLS", 8) {
        let site = new_site();
        for (step, (expected, took)) in steps.iter().zip(&expected) {
            let run = begin(&site, step);
            let line = step.line(&site, run);
            let disk = (has_cuts && random.bool()).then(|| Disk::new(&site));
            let mut harvested = BTreeMap::new();
            for _ in 0..3 {
                let mut command = site.command(&Vec::from_iter(line.split(' ')));
                disk.iter().for_each(|disk| disk.watch(&mut command));
                let mut child =
                    command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
                // Squared, so that the short first stages get their share.
                thread::sleep(took.mul_f64(random.f64().powi(random.i32(1..=2))));
                child.kill().unwrap();
                if let Some(code) = child.wait().unwrap().code() {
                    assert_eq!(code, 0, "{line}");
                    break;
                }
                disk.iter().for_each(Disk::cut_power);
                let stage = match disk {
                    Some(_) => "power cut",
                    None => inspect(&site, run, &mut harvested),
                };
                *kills.entry(stage).or_default() += 1;
                let report = site.line(&format!("report {run} --json")).json_lines().pop();
                if report.is_some_and(|run| run["status"] == "completed") {
                    break;
                }
            }
            step.finish(&site, run);
            assert_not_fetched_again(&harvested);
            assert_same_ending(&site, run, step, expected);
        }
    }
    println!("kills by stage: {kills:?}");
}

#[test]
fn a_killed_run_ends_as_if_nothing_had_happened() {
    survives_kills(Site::new, 240, true);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_killed_run_ends_as_if_nothing_had_happened_on_postgres() {
    survives_kills(Site::on_postgres, 1200, false);
}

/// A limit on file size fails writes as a full disk does, and needs no privileges.
#[test]
fn a_run_that_could_not_write_ends_the_same_once_it_can() {
    let steps = steps(480);
    let expected = undisturbed(&Site::new(), &steps);
    let site = Site::new();
    let mut stopped = 0;
    for (step, (expected, _)) in steps.iter().zip(&expected) {
        let run = begin(&site, step);
        let line = step.line(&site, run);
        let completes = |blocks: u32| {
            let script = format!("trap '' XFSZ; ulimit -f {blocks}; exec \"$0\" {line}");
            let output = Command::new("sh")
                .args(["-c", &script])
                .arg(binary())
                .current_dir(site.path(""))
                .output()
                .unwrap();
            assert!(matches!(output.status.code(), Some(0 | 1)), "{output:?}");
            output.status.success()
        };
        stopped += (6..24).map(|power| 1 << power).take_while(|blocks| !completes(*blocks)).count();
        assert_same_ending(&site, run, step, expected);
    }
    assert!(stopped > steps.len());
}
