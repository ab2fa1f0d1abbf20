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

fn follow_history(site: &Site, seed: u64) {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut model = BTreeMap::from([("north", BTreeMap::new()), ("south", BTreeMap::new())]);
    model
        .keys()
        .for_each(|pipe| site.pipe(pipe, "suppress_when: {942$n: '1'}\nerror_threshold: 100"));
    for step in 0..16 {
        let pipe = random.choice(["north", "south"]).unwrap();
        let stored = model.get_mut(pipe).unwrap();
        let (line, expected) = match random.u8(..10) {
            0 => (
                "--type delete_source --yes",
                BTreeMap::from([("swept", std::mem::take(stored).len())]),
            ),
            kind => {
                let changes = Vec::from_iter((0..random.usize(1..25)).map(|_| {
                    let version =
                        Version { title: random.usize(..5), suppressed: random.u8(..5) == 0 };
                    (random.usize(..15), Some(version).filter(|_| random.u8(..5) > 0))
                }));
                let failing = random.usize(..3);
                let text = String::from_iter(changes.iter().map(as_marc))
                    + &nameless(step * 10..step * 10 + failing);
                site.write(&format!("in/{pipe}/{step}.mrk"), text);
                let mut expected = deliver(stored, &changes, kind < 3);
                expected.insert("failed", failing);
                (if kind < 3 { "--type delete_and_reload --allow-deletions" } else { "" }, expected)
            }
        };
        assert_counts(&counts(site, &format!("run {pipe} {line}")), &Vec::from_iter(expected));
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
    let seeds = std::env::var("BIBPIPE_TEST_SEEDS").map_or(3, |seeds| seeds.parse().unwrap());
    (0..seeds).for_each(|seed| follow_history(&Site::new(), seed));
}

#[test]
#[ignore = "needs PostgreSQL"]
fn counts_balance_and_the_catalog_is_right_on_postgres() {
    let sites = [Site::new(), Site::on_postgres()];
    sites.iter().for_each(|site| follow_history(site, 100));
    assert_eq!(exported(&sites[0]), exported(&sites[1]));
}
