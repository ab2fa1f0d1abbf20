//! Random deliveries of bibs and holdings, with undos and kills, against one clean load.

use std::collections::BTreeMap;

use super::*;

const IDS: usize = 6;
const CRASH_POINTS: [&str; 8] = [
    "chunk_prepared:1",
    "decided:1",
    "batch_stored:1",
    "batch_stored:2",
    "batch_stored:3",
    "batch_stored:4",
    "delivery_closed:1",
    "never:1",
];

/// Each record's text, by whether it is a holdings record and by its id. The two kinds share ids.
type Model = BTreeMap<(bool, usize), String>;

/// Also has source `south`, which looks up the holdings of `north` by their bibs' numbers.
fn set_up(site: Site) -> Site {
    let site = with_two_pipes(site);
    site.pipe("south", "enrichment: ours");
    let lookup = "{source: north, key: '001', match: '004', add: {display.lds01: 852$c}}";
    site.write("enrichment/ours.yaml", format!("steps: [{{lookup: {lookup}}}]"));
    site.write("in/south/1.mrk", String::from_iter((0..IDS).map(|id| bib(&id.to_string(), ""))));
    site.write("in/north/first.mrk", bib("first", ""));
    site.run("north");
    site
}

/// Gives the number of the run, which a kill may have interrupted.
fn with_a_kill(site: &Site, line: &str, random: &mut fastrand::Rng) -> u64 {
    let mut command = site.command(&Vec::from_iter(line.split(' ')));
    command.env("BIBPIPE_TEST_CRASH_AT", random.choice(CRASH_POINTS).unwrap());
    match command.output().unwrap().status.code() {
        None => drop(site.line(line).exits(0)),
        code => assert_eq!(code, Some(0), "{line}"),
    }
    // A run that resumes the killed one is followed by one that finds nothing new.
    let runs = site.line("runs --json --limit 2").json_lines().into_iter();
    let loads = runs.filter(|run| run["counts"]["read"] != 0);
    let run = loads.max_by_key(|run| run["run"].as_u64()).unwrap();
    let count = |name: &str| run["counts"][name].as_u64().unwrap();
    let outcomes = ["added", "updated", "unchanged", "deleted", "suppressed", "skipped", "failed"];
    assert_eq!(count("read"), outcomes.map(count).iter().sum::<u64>());
    run["run"].as_u64().unwrap()
}

fn delivery(step: usize, model: &mut Model, random: &mut fastrand::Rng) -> String {
    let record = |_| {
        let (is_holdings, id) = (random.u8(..3) > 0, random.usize(..IDS));
        let bibs = Vec::from_iter((0..random.usize(1..3)).map(|_| random.usize(..IDS).to_string()));
        let bibs = Vec::from_iter(bibs.iter().map(String::as_str));
        let text = match is_holdings {
            true => holdings(&format!("{}", id + IDS / 2), &bibs, &format!("shelf{step}")),
            false => bib(&id.to_string(), &format!("=852  0\\$bEAST$cown{step}")),
        };
        let is_deleted = random.u8(..5) == 0;
        model.remove(&(is_holdings, id));
        model.extend((!is_deleted).then(|| ((is_holdings, id), text.clone())));
        if is_deleted { deleted(&text) } else { text }
    };
    // The last record makes every delivery change something, and so be one that can be undone.
    let mut text = String::from_iter((0..7).map(record));
    text += model.entry((false, 100 + step)).or_insert(bib(&format!("extra{step}"), ""));
    text
}

/// Without the numbers of groups and works, which go by the order of loading.
fn catalog(site: &Site) -> (Vec<Value>, String, u64) {
    let mut records = site.export();
    for record in &mut records {
        (record["dedup_id"], record["work_id"]) = (Value::Null, Value::Null);
        record["pnx"]["facets"]["frbrgroupid"].take();
    }
    (records, site.line("export --format marcxml").exits(0).stdout, waiting(site))
}

fn follow_history(site: Site, seed: u64) {
    let (site, mut random) = (set_up(site), fastrand::Rng::with_seed(seed));
    site.run("south");
    let (mut model, mut last) = (Model::new(), None);
    for step in 0..8 {
        let before = model.clone();
        let line = match last.take().filter(|_| random.u8(..3) == 0) {
            Some((run, earlier)) => {
                model = earlier;
                format!("undo {run} --yes")
            }
            None => {
                let pipe = random.choice(["north", "shelves"]).unwrap();
                site.write(
                    &format!("in/{pipe}/{step}.mrk"),
                    delivery(step, &mut model, &mut random),
                );
                format!("run {pipe}")
            }
        };
        last = Some((with_a_kill(&site, &line, &mut random), before));
        if step % 4 == 3 {
            let clean = set_up(Site::new());
            clean.write("in/north/all.mrk", String::from_iter(model.values().cloned()));
            clean.line("run north").exits(0);
            clean.line("run north --type no_harvest").exits(0);
            clean.run("south");
            assert_eq!(catalog(&site), catalog(&clean), "seed {seed}, step {step}");
        }
    }
    site.line("check").exits(0);
}

#[test]
fn any_history_of_bibs_and_holdings_equals_one_clean_load() {
    let seeds = std::env::var("BIBPIPE_TEST_SEEDS").map_or(1, |seeds| seeds.parse().unwrap());
    (0..seeds).for_each(|seed| follow_history(Site::new().with_batches_of(3), seed));
}

#[test]
#[ignore = "needs PostgreSQL"]
fn any_history_of_bibs_and_holdings_equals_one_clean_load_on_postgres() {
    follow_history(Site::on_postgres().with_batches_of(3), 100);
}
