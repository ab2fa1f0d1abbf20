//! Random histories, against a model of what the catalog should hold.

use std::collections::BTreeMap;

use super::*;

#[derive(Clone, Copy, PartialEq)]
struct Version {
    title: usize,
    suppressed: bool,
}

/// A delivered version, or a deletion.
type Change = (usize, Option<Version>);

fn as_marc((id, version): &Change) -> String {
    match version {
        Some(version) => book(
            &id.to_string(),
            &title(version.title),
            if version.suppressed { "=942  \\\\$n1\n" } else { "" },
        ),
        None => deleted(&id.to_string()),
    }
}

/// Applies a delivery to the model, and gives each outcome's count.
fn deliver(
    stored: &mut BTreeMap<usize, Version>,
    changes: &[Change],
    is_reload: bool,
) -> BTreeMap<&'static str, usize> {
    let last: BTreeMap<usize, Option<Version>> = changes.iter().copied().collect();
    let mut counts = BTreeMap::from([("skipped", changes.len() - last.len())]);
    for (id, version) in &last {
        let outcome = match (version, stored.remove(id)) {
            (None, None) => "skipped",
            (None, Some(_)) => "deleted",
            (Some(new), Some(old)) if *new == old => "unchanged",
            (Some(new), _) if new.suppressed => "suppressed",
            (Some(_), Some(_)) => "updated",
            (Some(_), None) => "added",
        };
        *counts.entry(outcome).or_default() += 1;
        stored.extend(version.map(|version| (*id, version)));
    }
    let before = stored.len();
    stored.retain(|id, _| !is_reload || last.contains_key(id));
    counts.insert("swept", before - stored.len());
    counts
}

type Records = BTreeMap<usize, Version>;

/// A run that stored something.
struct Load {
    run: u64,
    pipe: &'static str,
    before: Records,
    after: Records,
    undoes: Option<usize>,
    is_undone: bool,
    is_pruned: bool,
}

#[derive(Default)]
struct History {
    loads: Vec<Load>,
    /// The load that last changed each record, and whether that removed it with its source.
    last_change: BTreeMap<(&'static str, usize), (usize, bool)>,
}

impl History {
    fn add(&mut self, load: Load, is_removal: bool) {
        let (number, pipe) = (self.loads.len(), load.pipe);
        for id in (0..IDS).filter(|id| load.before.get(id) != load.after.get(id)) {
            self.last_change.insert((pipe, id), (number, is_removal));
        }
        for (_, last) in
            self.last_change.iter_mut().filter(|((of, _), last)| *of == pipe && !last.1)
        {
            *last = if is_removal { (number, true) } else { *last };
        }
        let (mut earlier, mut is_undone) = (load.undoes, true);
        while let Some(number) = earlier {
            self.loads[number].is_undone = is_undone;
            (earlier, is_undone) = (self.loads[number].undoes, !is_undone);
        }
        self.loads.push(load);
    }

    fn undo(&self, number: usize, stored: &mut Records) {
        let Load { pipe, before, after, .. } = &self.loads[number];
        for id in (0..IDS).filter(|id| before.get(id) != after.get(id)) {
            let last = self.last_change[&(*pipe, id)].0;
            let was_not_deleted_anew = last == number || self.loads[last].undoes.is_some();
            if stored.get(&id) == after.get(&id)
                && (after.contains_key(&id) || was_not_deleted_anew)
            {
                stored.remove(&id);
                stored.extend(before.get(&id).map(|version| (id, *version)));
            }
        }
    }
}

const IDS: usize = 15;

/// Undoes a run, with a kill on the way, and gives the undo's number.
fn undo_with_a_kill(site: &Site, run: u64, random: &mut fastrand::Rng) -> u64 {
    let points =
        ["stage_done:1", "chunk_prepared:1", "decided:1", "batch_stored:1", "delivery_closed:1"];
    let mut command = site.command(&["undo", &run.to_string(), "--yes"]);
    command.env("BIBPIPE_TEST_CRASH_AT", random.choice(points).unwrap());
    match command.output().unwrap().status.code() {
        None => drop(site.line(&format!("undo {run} --yes")).exits(0)),
        code => assert_eq!(code, Some(0)),
    }
    site.line("runs --json --limit 1").json()["run"].as_u64().unwrap()
}

fn follow_history(site: &Site, seed: u64) {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut model = BTreeMap::from([("north", BTreeMap::new()), ("south", BTreeMap::new())]);
    model
        .keys()
        .for_each(|pipe| site.pipe(pipe, "suppress_when: {942$n: '1'}\nerror_threshold: 100"));
    let settings = std::fs::read_to_string(site.path("bibpipe.yaml")).unwrap_or_default();
    let mut history = History::default();
    for step in 0..20 {
        let kind = random.u8(..16);
        // Mostly one of the last few, so that undos are undone too.
        let target = history.loads.len().checked_sub(1 + random.usize(..3) * random.usize(..3));
        let undoes = target.filter(|_| kind >= 10);
        let pipe =
            undoes.map_or(random.choice(["north", "south"]).unwrap(), |it| history.loads[it].pipe);
        let stored = model.get_mut(pipe).unwrap();
        let before = stored.clone();
        let run = if let Some(target) = undoes {
            let Load { run, is_undone, is_pruned, .. } = history.loads[target];
            if is_undone || is_pruned {
                let why = if is_pruned { "was pruned" } else { "undone already" };
                site.line(&format!("undo {run} --yes")).exits(2).says(why);
                continue;
            }
            history.undo(target, stored);
            undo_with_a_kill(site, run, &mut random)
        } else {
            let (line, expected) = if kind == 0 {
                let removed = std::mem::take(stored).len();
                ("--type delete_source --yes", BTreeMap::from([("swept", removed)]))
            } else {
                let changes = Vec::from_iter((0..random.usize(1..25)).map(|_| {
                    let version =
                        Version { title: random.usize(..5), suppressed: random.u8(..5) == 0 };
                    (random.usize(..IDS), Some(version).filter(|_| random.u8(..5) > 0))
                }));
                let failing = random.usize(..3);
                let text = String::from_iter(changes.iter().map(as_marc))
                    + &nameless(step * 10..step * 10 + failing)
                    + &"\n".repeat(step);
                site.write(&format!("in/{pipe}/{step}.mrk"), text);
                let mut expected = deliver(stored, &changes, kind < 3);
                expected.insert("failed", failing);
                (if kind < 3 { "--type delete_and_reload --allow-deletions" } else { "" }, expected)
            };
            let days = if step == 8 { 0 } else { 90 };
            site.write("bibpipe.yaml", format!("{settings}keep_history_days: {days}"));
            let run = site.line(&format!("run {pipe} {line} --json")).exits(0).json();
            site.write("bibpipe.yaml", &settings);
            assert_counts(&run["counts"], &Vec::from_iter(expected));
            run["run"].as_u64().unwrap()
        };
        let after = stored.clone();
        history.add(
            Load { run, pipe, before, after, undoes, is_undone: false, is_pruned: false },
            kind == 0,
        );
        if step == 8 && undoes.is_none() {
            history.loads.iter_mut().for_each(|load| load.is_pruned = true);
        }
        let _ = std::fs::remove_file(site.path(&format!("in/{pipe}/{step}.mrk")));

        let live = model.iter().flat_map(|(pipe, stored)| {
            let live = stored.iter().filter(|(_, version)| !version.suppressed);
            live.map(move |(id, version)| (format!("{pipe}.{id}"), title(version.title)))
        });
        let text = |value: &Value| value.as_str().unwrap().to_owned();
        let found = site
            .export()
            .into_iter()
            .map(|record| (text(&record["id"]), text(&record["pnx"]["display"]["title"][0])));
        assert_eq!(
            BTreeMap::from_iter(found),
            BTreeMap::from_iter(live),
            "seed {seed}, step {step}"
        );
        if step % 4 == 3 {
            site.line("check").exits(0).says("grouped as a rebuild");
        }
    }
}

#[test]
fn counts_balance_and_the_catalog_is_right() {
    let seeds = std::env::var("BIBPIPE_TEST_SEEDS").map_or(2, |seeds| seeds.parse().unwrap());
    (0..seeds).for_each(|seed| follow_history(&Site::new().with_batches_of(4), seed));
}

#[test]
#[ignore = "needs PostgreSQL"]
fn counts_balance_and_the_catalog_is_right_on_postgres() {
    let sites = [Site::new(), Site::on_postgres()];
    sites.iter().for_each(|site| follow_history(site, 100));
    assert_eq!(exported(&sites[0]), exported(&sites[1]));
}
