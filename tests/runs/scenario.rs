//! A site's life in steps, one for every type of run, and what each must leave behind.

use std::{
    fs,
    time::{Duration, Instant, SystemTime},
};

use diesel::{
    pg::Pg,
    prelude::*,
    sql_types::{Binary, Text},
    sqlite::Sqlite,
};

use super::*;

pub struct Step {
    files: Vec<(String, String)>,
    line: &'static str,
}

impl Step {
    /// `run` is the number that the step's run will have.
    pub fn line(&self, site: &Site, run: u64) -> String {
        if !self.line.contains("LAST") {
            return self.line.to_owned();
        }
        let runs = site.line("runs --json").exits(0).json_lines();
        let last =
            runs.iter().find(|it| it["run"].as_u64() < Some(run) && it["counts"]["read"] != 0);
        self.line.replace("LAST", &last.unwrap()["run"].to_string())
    }

    /// Completes the step after any interruptions. Only a plain run does nothing the second time.
    pub fn finish(&self, site: &Site, run: u64) {
        let report = site.line(&format!("report {run} --json")).json_lines().pop();
        let is_plain = !self.line.contains("--type") && !self.line.contains("undo");
        if is_plain || report.is_none_or(|run| run["status"] != "completed") {
            site.line(&self.line(site, run)).exits(0);
        }
    }
}

/// What a step leaves behind.
pub struct Ending {
    export: String,
    counts: Value,
    /// The keys of the changed records in the feed, where one that is applied twice shows twice.
    fed: Vec<i64>,
}

pub fn steps(size: usize) -> Vec<Step> {
    let step = |line, files: &[(&str, String)]| Step {
        line,
        files: files.iter().map(|(name, text)| (name.to_string(), text.clone())).collect(),
    };
    let pipe = |name: &str| {
        let harvest = format!("directory: in/{name}, delete_after_copy: {}", name == "north");
        format!("harvest: {{method: copy, {harvest}}}\nnormalization: local\nmax_deletions: 60")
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
        step("undo LAST --yes", &[]),
        step("undo LAST --yes", &[]),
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

pub fn query(site: &Site, sql: &str) -> Vec<String> {
    #[derive(QueryableByName)]
    struct Row(#[diesel(sql_type = Text, column_name = value)] String);

    rows::<Row>(site, sql).into_iter().map(|row| row.0).collect()
}

fn fed(site: &Site) -> Vec<i64> {
    #[derive(QueryableByName)]
    struct Entry(#[diesel(sql_type = Binary, column_name = ids)] Vec<u8>);

    let entries = rows::<Entry>(site, "SELECT ids FROM feed WHERE kind = 0");
    let keys = entries.iter().flat_map(|entry| postcard::from_bytes::<Vec<i64>>(&entry.0).unwrap());
    let mut keys = Vec::from_iter(keys);
    keys.sort();
    keys
}

fn rows<R: QueryableByName<Pg> + QueryableByName<Sqlite> + 'static>(
    site: &Site,
    sql: &str,
) -> Vec<R> {
    let rows: QueryResult<Vec<R>> = match fs::read_to_string(site.path("bibpipe.yaml")) {
        Ok(settings) => diesel::sql_query(sql)
            .load(&mut PgConnection::establish(settings["database: ".len()..].trim()).unwrap()),
        Err(_) => diesel::sql_query(sql).load(
            &mut SqliteConnection::establish(site.path("var/catalog.sqlite").to_str().unwrap())
                .unwrap(),
        ),
    };
    rows.unwrap()
}

pub fn last_run(site: &Site) -> u64 {
    site.line("runs --json --limit 1")
        .exits(0)
        .json_lines()
        .pop()
        .map_or(0, |run| run["run"].as_u64().unwrap())
}

/// Lays out a step's files, each older than the next, and gives the number that its run will have.
pub fn begin(site: &Site, step: &Step) -> u64 {
    for (order, (name, text)) in step.files.iter().enumerate() {
        site.write(name, text);
        let time = SystemTime::now() - Duration::from_secs(1000 - order as u64);
        fs::File::options().write(true).open(site.path(name)).unwrap().set_modified(time).unwrap();
    }
    last_run(site) + 1
}

pub fn ending(site: &Site, run: u64) -> Ending {
    Ending {
        export: exported(site),
        counts: site.line(&format!("report {run} --json")).exits(0).json()["counts"].take(),
        fed: fed(site),
    }
}

pub fn undisturbed(site: &Site, steps: &[Step]) -> Vec<(Ending, Duration)> {
    let run = |step| {
        let (run, start) = (begin(site, step), Instant::now());
        site.line(&step.line(site, run)).exits(0);
        let took = start.elapsed();
        (ending(site, run), took)
    };
    steps.iter().map(run).collect()
}

pub fn assert_same_ending(site: &Site, run: u64, step: &Step, expected: &Ending) {
    let found = ending(site, run);
    assert_eq!(found.counts, expected.counts, "{}", step.line);
    assert_eq!(found.fed, expected.fed, "{}", step.line);
    let differs = found
        .export
        .lines()
        .zip(expected.export.lines())
        .find(|(found, expected)| found != expected);
    assert!(found.export == expected.export, "after `{}`: {differs:#?}", step.line);
    site.line("check").exits(0);
}
