//! A run that is killed again and again ends as one that was left alone.

use std::{process::Stdio, thread, time::Instant};

use super::*;

fn prepared(settings: &str) -> Site {
    let site = Site::new();
    pipe(&site, "v", &format!("last_stage: persistence\npartner_reports: out\n{settings}"));
    let mut random = fastrand::Rng::with_seed(3);
    let mut file = |records: usize| {
        Vec::from_iter((0..records).map(|_| {
            let [id, number, item] = [900, 700, 3].map(|end| random.usize(1..=end));
            let fields = format!("035 $a(OCoLC){number}|590 $a{number}|876 $p{id}-{item}");
            record(&id.to_string(), &fields)
        }))
    };
    load(&site, "v", &file(200));
    (0..3).for_each(|_| put(&site, "v", &file(450)));
    site
}

fn ending(site: &Site) -> (String, Vec<String>) {
    let reports = (2..=4).map(|file| site.path(&format!("out/0{file}.mrk.run2.csv")));
    (marc(site), reports.map(|path| fs::read_to_string(path).unwrap()).collect())
}

fn check(settings: &str) {
    let settings = format!("error_threshold: 100\n{settings}");
    let (calm, troubled) = (prepared(&settings), prepared(&settings));
    let start = Instant::now();
    calm.run("v");
    let whole = start.elapsed();
    for tenths in [3, 5, 7, 8, 9] {
        let mut command = troubled.command(&["run", "v"]);
        let mut child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        thread::sleep(whole * tenths / 10);
        child.kill().unwrap();
        child.wait().unwrap();
    }
    troubled.run("v");
    assert!(ending(&calm) == ending(&troubled));
    troubled.line("check").exits(0);
}

#[test]
fn with_duplicates() {
    check("duplicates: {match_on: oclc}");
}

#[test]
fn with_duplicates_that_update_protected_records_and_their_items() {
    check(
        "duplicates: {match_on: oclc, action: update}\n\
         updates: {protect: 590, items: {key: 876$p, create: true}}",
    );
}
