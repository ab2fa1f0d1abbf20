//! Kills the binary at random moments of every type of run, and starves it of disk.
//!
//! `BIBPIPE_TEST_KILLS` and `BIBPIPE_TEST_RECORDS` make the test as long as wanted.

use std::{
    collections::BTreeMap,
    fs,
    path::PathBuf,
    process::{Command, Stdio},
    thread,
    time::{Duration, Instant, SystemTime},
};

use diesel::{prelude::*, sql_types::Text};

use super::*;
use crate::support::binary;

struct Step {
    files: Vec<(String, String)>,
    line: &'static str,
}

/// What a step leaves behind.
#[derive(PartialEq)]
struct Ending {
    export: String,
    counts: Value,
    /// How much the feed holds of the records' own changes. It grows if any is applied twice.
    fed: Vec<String>,
}

fn steps(size: usize) -> Vec<Step> {
    let step = |line, files: &[(&str, String)]| Step {
        line,
        files: files.iter().map(|(name, text)| (name.to_string(), text.clone())).collect(),
    };
    let pipe = |name: &str| {
        format!(
            "harvest: {{method: copy, directory: in/{name}}}\nnormalization: local\nmax_deletions: 60"
        )
    };
    let parts = Vec::from_iter((0..8).map(|part| {
        (format!("in/north/{part}.mrk"), books(size * part / 8..size * (part + 1) / 8))
    }));
    let mut first = step(
        "run north",
        &[
            ("pipes/north.yaml", pipe("north")),
            ("pipes/south.yaml", pipe("south")),
            ("normalization-rules/local.yaml", "extends: marc21".into()),
        ],
    );
    first.files.extend(parts);
    let changed = (0..size / 2).map(|n| {
        if n % 3 == 0 {
            deleted(&n.to_string())
        } else {
            book(&n.to_string(), &title(n + size / 2), "")
        }
    });
    vec![
        first,
        step(
            "run south --last-stage harvest",
            &[
                ("in/south/1.mrk", books(0..size / 2)),
                ("in/south/2.mrk", books(size / 2..size / 2 + 9)),
            ],
        ),
        step("run south --last-stage persistence", &[]),
        step("run group", &[("pipes/group.yaml", "type: dedup_frbr".into())]),
        step("run north", &[("in/north/8.mrk", String::from_iter(changed) + &nameless(0..3))]),
        step(
            "run north --type no_harvest",
            &[(
                "normalization-rules/local.yaml",
                "extends: marc21\nfields: {display.lds01: 300$c}".into(),
            )],
        ),
        step("run south --type delete_and_reload", &[("in/south/1.mrk", books(size / 4..size))]),
        step("run south --force-dedup --force-frbr", &[]),
        step("run north --type delete_source --yes", &[]),
    ]
}

fn query(site: &Site, sql: &str) -> Vec<String> {
    #[derive(QueryableByName)]
    struct Row(#[diesel(sql_type = Text, column_name = value)] String);

    let rows: QueryResult<Vec<Row>> = match fs::read_to_string(site.path("bibpipe.yaml")) {
        Ok(settings) => diesel::sql_query(sql)
            .load(&mut PgConnection::establish(settings["database: ".len()..].trim()).unwrap()),
        Err(_) => diesel::sql_query(sql).load(
            &mut SqliteConnection::establish(site.path("var/catalog.sqlite").to_str().unwrap())
                .unwrap(),
        ),
    };
    rows.unwrap().into_iter().map(|row| row.0).collect()
}

fn last_run(site: &Site) -> u64 {
    site.line("runs --json --limit 1")
        .exits(0)
        .json_lines()
        .pop()
        .map_or(0, |run| run["run"].as_u64().unwrap())
}

/// Lays out a step's files, each older than the next, and gives the number that its run will have.
fn begin(site: &Site, step: &Step) -> u64 {
    for (order, (name, text)) in step.files.iter().enumerate() {
        site.write(name, text);
        let time = SystemTime::now() - Duration::from_secs(1000 - order as u64);
        fs::File::options().write(true).open(site.path(name)).unwrap().set_modified(time).unwrap();
    }
    last_run(site) + 1
}

fn ending(site: &Site, run: u64) -> Ending {
    Ending {
        export: exported(site),
        counts: site.line(&format!("report {run} --json")).exits(0).json()["counts"].take(),
        fed: query(
            site,
            "SELECT CAST(coalesce(sum(length(ids)), 0) AS text) AS value FROM feed WHERE kind = 0",
        ),
    }
}

fn undisturbed(site: &Site, steps: &[Step]) -> Vec<(Ending, Duration)> {
    let run = |step| {
        let (run, start) = (begin(site, step), Instant::now());
        site.line(step.line).exits(0);
        let took = start.elapsed();
        (ending(site, run), took)
    };
    steps.iter().map(run).collect()
}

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
        _ => "prepare or judge",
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

fn assert_same_ending(site: &Site, run: u64, step: &Step, expected: &Ending) {
    let found = ending(site, run);
    assert_eq!((&found.counts, &found.fed), (&expected.counts, &expected.fed), "{}", step.line);
    let differs = found
        .export
        .lines()
        .zip(expected.export.lines())
        .find(|(found, expected)| found != expected);
    assert!(found.export == expected.export, "after `{}`: {differs:#?}", step.line);
    site.line("check").exits(0);
}

fn setting(name: &str, default: usize) -> usize {
    std::env::var(name).map_or(default, |value| value.parse().unwrap())
}

fn survives_kills(new_site: fn() -> Site, records: usize) {
    let steps = steps(setting("BIBPIPE_TEST_RECORDS", records));
    let expected = undisturbed(&new_site(), &steps);
    let mut random = fastrand::Rng::with_seed(3);
    let mut kills: BTreeMap<&str, usize> = BTreeMap::new();
    while kills.values().sum::<usize>() < setting("BIBPIPE_TEST_KILLS", 8) {
        let site = new_site();
        for (step, (expected, took)) in steps.iter().zip(&expected) {
            let run = begin(&site, step);
            let mut harvested = BTreeMap::new();
            for _ in 0..3 {
                let arguments = Vec::from_iter(step.line.split(' '));
                let mut child = site
                    .command(&arguments)
                    .stdout(Stdio::null())
                    .stderr(Stdio::null())
                    .spawn()
                    .unwrap();
                // Squared, so that the short first stages get their share.
                thread::sleep(took.mul_f64(random.f64().powi(random.i32(1..=2))));
                child.kill().unwrap();
                if let Some(code) = child.wait().unwrap().code() {
                    assert_eq!(code, 0, "{}", step.line);
                    break;
                }
                *kills.entry(inspect(&site, run, &mut harvested)).or_default() += 1;
            }
            if site
                .line(&format!("report {run} --json"))
                .json_lines()
                .pop()
                .is_none_or(|run| run["status"] != "completed")
                || !step.line.contains("--type")
            {
                site.line(step.line).exits(0);
            }
            assert_not_fetched_again(&harvested);
            assert_same_ending(&site, run, step, expected);
        }
    }
    println!("kills by stage: {kills:?}");
}

#[test]
fn a_killed_run_ends_as_if_nothing_had_happened() {
    survives_kills(Site::new, 480);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_killed_run_ends_as_if_nothing_had_happened_on_postgres() {
    survives_kills(Site::on_postgres, 5600);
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
        let completes = |blocks: u32| {
            let script = format!("trap '' XFSZ; ulimit -f {blocks}; exec \"$0\" {}", step.line);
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
