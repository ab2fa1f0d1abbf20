//! Random deliveries of bibs and authority records, with undos and kills, against one clean load.

use std::collections::BTreeMap;

use fastrand::Rng;

use super::*;

/// In the order of a clean load.
const PIPES: [&str; 3] = ["ours", "lc", "north"];
const IDS: usize = 5;
const STEPS: usize = 8;
/// So few that headings often meet, clash and lead on to one another.
const TERMS: [&str; 5] = ["Silt", "Mud", "Clay", "Silt$xColor", "Mud$xColor"];
const NAMES: [&str; 4] = ["Reed, Alma", "Reed, A.", "Lind, Per", "Lind, Per.$tSongs"];
const CRASH_POINTS: [&str; 6] = [
    "decided:1",
    "batch_stored:1",
    "batch_stored:2",
    "batch_stored:3",
    "delivery_closed:1",
    "never:1",
];

/// Each record's text, by its pipe and its id.
type Model = BTreeMap<(&'static str, usize), String>;

fn set_up(site: Site) -> Site {
    authority_pipe(&site, "ours", "");
    authority_pipe(&site, "lc", "");
    site.pipe("north", "authorities: [ours, lc]");
    site
}

fn random_authority(id: usize, random: &mut Rng) -> String {
    let (tag, forms) =
        if random.u8(..3) == 0 { ("00  1\\", &NAMES[..]) } else { ("50  \\\\", &TERMS[..]) };
    let fields =
        ["1", "4", "4"].map(|level| format!("={level}{tag}$a{}", random.choice(forms).unwrap()));
    let thesaurus = random.choice(['a', 'a', 'a', 'c']).unwrap();
    authority(
        &id.to_string(),
        thesaurus,
        &format!("=003  X\n{}", fields[..random.usize(2..4)].join("\n")),
    )
}

/// Bibs of one title are duplicates if their authors come out the same.
fn random_bib(id: usize, random: &mut Rng) -> String {
    let mut fields = format!("=100  1\\$a{}", random.choice(&NAMES[..3]).unwrap());
    fields += "\n=240  10$aSongs\n=260  \\\\$aBern :$bHeron,$c2001.\n=300  \\\\$a212 p.";
    for _ in 0..2 {
        let (vocabulary, term) = (random.choice([0, 0, 2]).unwrap(), random.choice(TERMS).unwrap());
        fields += &format!("\n=650  \\{vocabulary}$a{term}$zOhio.");
        if random.u8(..3) == 0 {
            fields += &format!("$0(X){}", random.usize(..IDS));
        }
    }
    bib(&id.to_string(), &fields).replace(&format!("Book {id}"), "Songs of the lower river")
}

fn delivery(pipe: &'static str, step: usize, model: &mut Model, random: &mut Rng) -> String {
    let make = if pipe == "north" { random_bib } else { random_authority };
    let mut text = String::new();
    for _ in 0..4 {
        let id = random.usize(..IDS);
        let record = make(id, random);
        if model.remove(&(pipe, id)).is_some() && random.u8(..3) == 0 {
            text += &deleted(&record);
        } else {
            text += model.entry((pipe, id)).or_insert(record);
        }
    }
    // A new record makes every delivery change something, and so be one that can be undone.
    text + model.entry((pipe, IDS + step)).or_insert(make(IDS + step, random)).as_str()
}

/// With each group and work named by its first record, as their numbers go by the order of loading.
fn catalog(site: &Site) -> (Vec<Value>, String, Value) {
    let (mut records, mut firsts) = (site.export(), BTreeMap::new());
    for record in &mut records {
        for key in ["dedup_id", "work_id"] {
            if let Value::String(group) = record[key].take() {
                record[key] = firsts.entry(group).or_insert(record["id"].clone()).clone();
            }
        }
        record["pnx"]["facets"]["frbrgroupid"].take();
    }
    let report = site.line("headings north --json").exits(0).json();
    (records, site.line("export --format marcxml").exits(0).stdout, report)
}

/// Gives the number of headings that control had changed whenever the catalog was compared.
fn follow_history(site: Site, seed: u64) -> u64 {
    let (site, mut random) = (set_up(site), Rng::with_seed(seed));
    let (mut model, mut last, mut changed) = (Model::new(), None, 0);
    for step in 0..STEPS {
        let before = model.clone();
        let line = match last.take().filter(|_| random.u8(..5) == 0) {
            Some((run, earlier)) => {
                model = earlier;
                format!("undo {run} --yes")
            }
            None => {
                let pipe = random.choice(PIPES).unwrap();
                site.write(
                    &format!("in/{pipe}/{step:02}.mrk"),
                    delivery(pipe, step, &mut model, &mut random),
                );
                format!("run {pipe}")
            }
        };
        let mut command = site.command(&Vec::from_iter(line.split(' ')));
        command.env("BIBPIPE_TEST_CRASH_AT", random.choice(CRASH_POINTS).unwrap());
        match command.output().unwrap().status.code() {
            None => drop(site.line(&line).exits(0)),
            code => assert_eq!(code, Some(0), "seed {seed}: {line}"),
        }
        // A run that resumes the killed one is followed by one that finds nothing new.
        let runs = site.line("runs --json --limit 2").json_lines().into_iter();
        let loads = runs.filter(|run| run["counts"]["read"] != 0);
        last = Some((loads.filter_map(|run| run["run"].as_u64()).max().unwrap(), before));
        if step % 4 == 3 {
            let clean = set_up(Site::new());
            for ((pipe, id), record) in &model {
                clean.write(&format!("in/{pipe}/{id}.mrk"), record);
            }
            clean.line(&format!("run {}", PIPES.join(" "))).exits(0);
            let expected = catalog(&clean);
            assert_eq!(catalog(&site), expected, "seed {seed}, step {step}");
            changed += expected.2["totals"]["changed"].as_u64().unwrap();
        }
    }
    site.line("check").exits(0);
    changed
}

#[test]
fn any_history_of_bibs_and_authorities_equals_one_clean_load() {
    let seeds = std::env::var("BIBPIPE_TEST_SEEDS").map_or(2, |seeds| seeds.parse().unwrap());
    let changed = (0..seeds).map(|seed| follow_history(Site::new().with_batches_of(3), seed));
    assert!(changed.sum::<u64>() > 0, "no heading was ever changed");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn any_history_of_bibs_and_authorities_equals_one_clean_load_on_postgres() {
    follow_history(Site::on_postgres().with_batches_of(3), 100);
}

#[test]
fn bibs_are_grouped_again_by_the_run_that_changes_their_authors() {
    let book = |id, author| {
        let fields = format!("=100  1\\$a{author}\n=260  \\\\$aBern :$bHeron,$c2001.");
        bib(id, &fields).replace(&format!("Book {id}"), "Songs of the lower river")
    };
    let bibs = book("1", "Reed, Alma") + &book("2", "Lind, Per");
    let site = loaded(&authority("1", 'a', "=150  \\\\$aClay"), &bibs);
    let is_one_work = || {
        let records = site.export();
        records[0]["work_id"] == records[1]["work_id"]
    };
    assert!(!is_one_work());
    site.write("in/lc/2.mrk", authority("2", 'a', "=100  1\\$aReed, Alma\n=400  1\\$aLind, Per"));
    site.line("run lc").exits(0).says("north, dedup: ");
    assert!(is_one_work());
}

#[test]
fn a_delivery_that_waited_is_controlled_by_the_authority_records_of_today() {
    let site = loaded(&authority("1", 'a', "=150  \\\\$aClay"), &bib("1", ""));
    site.write("in/north/2.mrk", bib("2", "=650  \\0$aMud."));
    let mut killed = site.command(&["run", "north"]);
    assert_eq!(
        killed.env("BIBPIPE_TEST_CRASH_AT", "chunk_prepared:1").status().unwrap().code(),
        None
    );
    site.write("in/lc/2.mrk", authority("2", 'a', "=150  \\\\$aSilt\n=450  \\\\$aMud"));
    site.line("run lc north").exits(0);
    assert_eq!(values(&site.export()[1], "facets.topic"), ["Silt"]);
}
