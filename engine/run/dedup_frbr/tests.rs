//! Random histories against a rebuild. In tests a step, a chunk and the caches are all tiny.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicUsize, Ordering},
    },
};

use fastrand::Rng;

use super::{
    EarlyKeys, Level, end_turn, is_settled, run as group,
    steps::{Next, Steps},
    take_up_profile, verify,
};
use crate::{
    matching::{MatchVector, Matching},
    model::{DedupId, Mistake, RecordId, RecordKey, SiteFile, SiteFiles, SourceCode},
    record::Pnx,
    run::{Observer, RunMonitor},
    store::{
        FeedKind, Hashes, Placement, QueuedPair, RecordChange, RecordState, Store, StoredRecord,
        VectorChange, testing,
    },
};

const RECORDS: i64 = 45;
const SOURCES: [&str; 3] = ["a", "b", "c"];

/// Low limits, vetoes and a floor, so that blocks cross their limits, families form and dissolve, and
/// sparse records compete.
const PROFILE: &str = "
values: {title: dedup.title, isbn: dedup.isbn, year: dedup.year, edition: dedup.edition, work: frbr.uniform_title}
dedup:
  threshold: 10
  floor: -5
  keys: {title: {parts: title, limit: LIMIT}, isbn: {parts: isbn, limit: 3}}
  families: {years: {parts: title, count: year, at_least: 3}}
  comparisons:
    look-alikes: {in family years and not year equal: -8}
    title: {title equal: 10, title different: -3}
    isbn: {isbn equal: 13}
    year: {year equal: 2, year within 1: -1, year different: -16}
    edition: {edition different: veto}
works:
  families: {titles: {parts: year, with: edition, count: title, at_least: 3}}
  keys: {work: {parts: work, limit: WORKS, unless: titles}}
";

#[derive(Clone, Default)]
struct Settings {
    limit: usize,
    overrides: String,
}

impl SiteFiles for Settings {
    fn read(&self, path: &str) -> Result<Option<SiteFile>, Mistake> {
        let profile = PROFILE.replace("LIMIT", &(5 + self.limit).to_string());
        let profile = profile.replace("WORKS", &(4 + self.limit).to_string());
        let text = if path.ends_with("default.yaml") { &profile } else { &self.overrides };
        Ok(Some(SiteFile { name: path.into(), bytes: text.clone().into() }))
    }

    fn built_in(&self, _: &str) -> Option<SiteFile> {
        None
    }

    fn list(&self, _: &str) -> Vec<String> {
        vec!["default.yaml".into()]
    }
}

/// A record's vector and whether it takes part in dedup, or nothing once it is deleted.
type Version = Option<(MatchVector, bool)>;

fn id(key: i64) -> RecordId {
    RecordId::new(SOURCES[key as usize % 3], &(key * 17 % 47).to_string())
}

fn random_version(random: &mut Rng) -> Version {
    let mut pnx = Pnx::default();
    for (field, choices, most) in [
        ("dedup.title", 6, 1),
        ("dedup.isbn", 12, 2),
        ("dedup.year", 4, 1),
        ("dedup.edition", 2, 1),
        ("frbr.uniform_title", 14, 2),
    ] {
        let count = random.usize(usize::from(field == "dedup.title")..=most);
        pnx.set(field, (0..count).map(|_| random.u8(1..=choices).to_string()));
    }
    for field in ["dedup.exclude", "frbr.exclude"] {
        pnx.set(field, (random.u8(..25) == 0).then_some("yes"));
    }
    (random.u8(..5) > 0).then(|| (MatchVector::of(&pnx), random.u8(..15) > 0))
}

fn random_settings(random: &mut Rng) -> Settings {
    let mut settings = Settings { limit: usize::from(random.u8(..4) == 0), ..Settings::default() };
    for section in ["duplicates", "works"] {
        settings.overrides += &format!("{section}:\n");
        for ruling in ["together", "together", "apart", "apart", "apart", "alone"] {
            let ids = Vec::from_iter((0..3).map(|_| id(random.i64(1..=RECORDS)).to_string()));
            settings.overrides += &format!("- {ruling}: [{}]\n", ids.join(", "));
        }
    }
    if Matching::load(None, &settings).is_ok() { settings } else { random_settings(random) }
}

struct Catalog {
    store: Store,
    live: BTreeMap<i64, (MatchVector, bool)>,
}

impl Catalog {
    fn new(mut store: Store) -> Self {
        let record = |key| StoredRecord {
            key: RecordKey(key),
            id: id(key),
            state: RecordState::Live,
            pipe: "p".parse().unwrap(),
            origin: Default::default(),
            envelope_id: None,
            stamp: None,
            hashes: Hashes::default(),
            run: crate::model::RunId(1),
            file: None,
            changed: 0,
        };
        let new =
            |key| RecordChange { before: None, after: record(key), source: None, result: None };
        store
            .change_records(&Vec::from_iter((1..=RECORDS).map(new)), crate::model::RunId(1))
            .unwrap();
        store.take_record_keys(RECORDS as usize).unwrap();
        Self { store, live: BTreeMap::new() }
    }

    fn apply(&mut self, versions: &BTreeMap<i64, Version>) {
        let ids = BTreeMap::from_iter(versions.keys().map(|&key| (key, id(key))));
        let (mut changes, mut deleted) = (Vec::new(), Vec::new());
        for (&key, version) in versions {
            let is_new = self.live.remove(&key).is_none();
            self.live.extend(version.clone().map(|version| (key, version)));
            match version {
                None => deleted.push(RecordKey(key)),
                Some((vector, in_dedup)) => changes.push(VectorChange {
                    key: RecordKey(key),
                    id: &ids[&key],
                    vector: &vector.0,
                    in_dedup: *in_dedup,
                    is_new,
                }),
            }
        }
        self.store
            .write(|store| {
                store.queue_vectors(&changes).and_then(|()| store.leave_groups(&deleted))
            })
            .unwrap();
    }

    fn group(&mut self, matching: &Matching, levels: &[Level], source: Option<&SourceCode>) {
        // Some early keys are right, some are of another record's vector, and some are missing.
        let (keys, mut early) = (EarlyKeys::new(matching), Vec::new());
        for (&key, (vector, _)) in self.live.iter().rev() {
            early.extend(
                [key, key + 1].get(key as usize % 3).map(|&key| (RecordKey(key), &*vector.0)),
            );
        }
        early.chunks(7).for_each(|some| keys.make(some, &std::env::temp_dir()).unwrap());
        for &level in levels {
            group(&mut self.store, &keys, level, source, &RunMonitor::default()).unwrap();
        }
    }

    /// Stops after ever more work, and starts again each time.
    fn group_with_stops(
        &mut self,
        matching: &Matching,
        levels: &[Level],
        source: Option<&SourceCode>,
    ) {
        for &level in levels {
            for patience in (1..).step_by(4) {
                let (suspend, calls) = (Arc::new(AtomicBool::new(false)), AtomicUsize::new(0));
                let flag = suspend.clone();
                let show = move |_| {
                    flag.store(calls.fetch_add(1, Ordering::Relaxed) >= patience, Ordering::Relaxed)
                };
                let monitor =
                    RunMonitor::new(Observer { suspend, show: Some(Arc::new(show)) }, None);
                match group(&mut self.store, &EarlyKeys::new(matching), level, source, &monitor) {
                    Ok(_) => break,
                    Err(error) => assert!(error.is::<crate::model::Stop>(), "{error:#}"),
                }
            }
        }
    }

    fn placements(&mut self) -> BTreeMap<i64, Placement> {
        let keys = Vec::from_iter((1..=RECORDS).map(RecordKey));
        self.store.placements(&keys).unwrap().into_iter().map(|(key, at)| (key.0, at)).collect()
    }

    /// The groups and the works, each under its id.
    fn groups(&mut self) -> BTreeMap<String, (BTreeSet<i64>, bool)> {
        let mut groups = BTreeMap::<String, (BTreeSet<i64>, bool)>::new();
        for (key, at) in self.placements() {
            let work = at.work.map(|work| (work.to_string(), at.work_is_grouped));
            for (id, is_grouped) in
                work.into_iter().chain(at.dedup.map(|id| (id.to_string(), true)))
            {
                groups.entry(id).or_insert((BTreeSet::new(), is_grouped)).0.insert(key);
            }
        }
        groups
    }

    /// Without the times at which the pairs were found.
    fn review_queue(&mut self) -> Vec<QueuedPair> {
        let pairs = self.store.queued_pairs_of(&Vec::from_iter((1..=RECORDS).map(RecordKey)));
        pairs.unwrap().into_iter().map(|pair| QueuedPair { found: 0, ..pair }).collect()
    }

    fn shapes(&mut self) -> BTreeSet<(bool, (BTreeSet<i64>, bool))> {
        self.groups()
            .into_iter()
            .map(|(id, shape)| (DedupId::parse(&id).is_some(), shape))
            .collect()
    }
}

fn check_history(seed: u64, rounds: usize, new_store: &mut dyn FnMut() -> Store) {
    let mut random = Rng::with_seed(seed);
    let (mut catalog, mut stopped) = (Catalog::new(new_store()), Catalog::new(new_store()));
    let mut settings = Settings::default();
    let (mut merged, mut queued) = (0, 0);
    for round in 0..rounds {
        if random.u8(..6) == 0 {
            settings = random_settings(&mut random);
        }
        let matching = Matching::load(None, &settings).unwrap();
        let size = if round == 0 { 80 } else { [1, 2, 4, 15][random.usize(..4)] };
        let versions =
            (0..size).map(|_| (random.i64(1..=RECORDS), random_version(&mut random))).collect();
        let (before, position) = (catalog.placements(), catalog.store.feed_end().unwrap());
        catalog.apply(&versions);
        stopped.apply(&versions);

        let source: SourceCode = SOURCES[random.usize(..3)].parse().unwrap();
        let settles = round == 0 || random.u8(..3) == 0;
        let partly: [&[Level]; 4] = [&[], &[Level::Dedup], &[Level::Frbr], &Level::BOTH];
        let (levels, source) =
            if settles { (partly[3], None) } else { (partly[random.usize(..4)], Some(&source)) };
        for Catalog { store, .. } in
            [&mut catalog, &mut stopped].into_iter().filter(|_| levels == Level::BOTH)
        {
            let (keys, monitor) = (EarlyKeys::new(&matching), RunMonitor::default());
            take_up_profile(store, &keys, Level::Frbr, source, &monitor).unwrap();
        }
        catalog.group(&matching, levels, source);
        stopped.group_with_stops(&matching, levels, source);
        let after = catalog.placements();
        assert_eq!(stopped.placements(), after, "seed {seed}, round {round}: stops changed an id");
        assert_eq!(
            verify(&mut catalog.store, &matching).unwrap(),
            [""; 0],
            "seed {seed}, round {round}"
        );

        let feed = catalog.store.feed_after(position, 1000).unwrap();
        let fed = BTreeSet::from_iter(
            feed.iter().filter(|e| e.kind == FeedKind::Record).flat_map(|e| &e.ids),
        );
        assert!((1..=RECORDS).all(|key| before.get(&key) == after.get(&key) || fed.contains(&key)));
        for old in before.values().filter_map(|at| at.dedup) {
            let current = catalog.store.current_group(old).unwrap();
            assert!(current.is_none_or(|id| after.values().any(|at| at.dedup == Some(id))));
        }
        if !settles {
            continue;
        }

        let mut rebuilt = Catalog::new(new_store());
        rebuilt.apply(
            &catalog.live.iter().map(|(&key, version)| (key, Some(version.clone()))).collect(),
        );
        rebuilt.group(&matching, &Level::BOTH, None);
        assert_eq!(catalog.shapes(), rebuilt.shapes(), "seed {seed}, round {round}");
        assert_eq!(catalog.review_queue(), rebuilt.review_queue(), "seed {seed}, round {round}");
        queued += catalog.review_queue().len();
        merged += after.values().filter(|at| at.dedup.is_some()).count();

        let groups = catalog.groups();
        for source in SOURCES {
            catalog.store.requeue_source(&source.parse().unwrap(), true, true).unwrap();
        }
        catalog.group(&matching, &Level::BOTH, None);
        assert_eq!(catalog.groups(), groups, "seed {seed}, round {round}: forcing changed an id");
    }
    assert!(merged.min(queued) > rounds, "seed {seed} merges too little to prove anything");
}

#[test]
fn any_history_ends_in_the_groups_of_a_rebuild() {
    let mut folders = Vec::new();
    for seed in 0..4 {
        check_history(seed, 20, &mut || {
            let (store, folder) = testing::sqlite();
            folders.push(folder);
            store
        });
        folders.clear();
    }
}

#[test]
#[ignore = "needs a PostgreSQL server"]
fn any_history_ends_in_the_groups_of_a_rebuild_on_postgres() {
    check_history(100, 25, &mut testing::postgres);
}

#[test]
fn verify_finds_a_record_out_of_place() {
    let (store, _folder) = testing::sqlite();
    let (mut catalog, mut random) = (Catalog::new(store), Rng::with_seed(1));
    let matching = Matching::load(None, &Settings::default()).unwrap();
    catalog.apply(&(1..=RECORDS).map(|key| (key, random_version(&mut random))).collect());
    catalog.group(&matching, &Level::BOTH, None);
    let (key, _) = catalog.placements().into_iter().find(|(_, at)| at.dedup.is_some()).unwrap();
    catalog.store.replace_memberships(Level::Dedup, &[RecordKey(key)], &[]).unwrap();
    let faults = verify(&mut catalog.store, &matching).unwrap();
    assert!(
        faults[0].starts_with("dedup: a rebuild has") && faults[0].contains(id(key).as_str()),
        "{faults:?}"
    );
}

#[test]
fn a_small_run_between_the_steps_of_a_long_one_does_only_its_own_work() {
    let (store, _folder) = testing::sqlite();
    let (mut small, mut random) = (Catalog::new(store), Rng::with_seed(2));
    let (matching, monitor) =
        (Matching::load(None, &Settings::default()).unwrap(), RunMonitor::default());
    small.apply(&(1..=RECORDS).map(|key| (key, random_version(&mut random))).collect());
    let long = &mut small.store.another().unwrap();
    for level in Level::BOTH {
        let keys = EarlyKeys::new(&matching);
        let (mut steps, mut turns) = (Steps::new(&keys, level, None, &monitor), 0);
        while matches!(steps.step(long).unwrap(), Next::Step) {
            let backlog = long.backlog(level).unwrap();
            small.apply(&[(random.i64(1..=RECORDS), random_version(&mut random))].into());
            small.group(&matching, &[level], None);
            assert_eq!(long.backlog(level).unwrap(), backlog);
            turns += 1;
        }
        assert!(turns > 1 && !long.has_backlog(level).unwrap());
    }
    end_turn(long).unwrap();
    small.group(&matching, &Level::BOTH, None);
    assert!(Level::BOTH.iter().all(|&level| is_settled(long, &matching, level).unwrap()));
    assert_eq!(verify(long, &matching).unwrap(), [""; 0]);
}

#[test]
fn a_small_run_groups_at_both_levels_while_a_new_profile_is_matched() {
    let (store, _folder) = testing::sqlite();
    let (mut small, mut random) = (Catalog::new(store), Rng::with_seed(3));
    let versions = (1..=RECORDS).map(|key| (key, random_version(&mut random))).collect();
    small.apply(&versions);
    small.group(&Matching::load(None, &Settings::default()).unwrap(), &Level::BOTH, None);
    end_turn(&mut small.store).unwrap();

    let matching = Matching::load(None, &Settings { limit: 1, ..Settings::default() }).unwrap();
    let (keys, monitor) = (EarlyKeys::new(&matching), RunMonitor::default());
    let long = &mut small.store.another().unwrap();
    let ahead = take_up_profile(long, &keys, Level::Frbr, None, &monitor).unwrap();
    assert!(ahead.is_under_new_profile);
    let mut steps = Steps::new(&keys, Level::Dedup, None, &monitor);
    let (mut queued, mut turns) = (Vec::new(), 0);
    while matches!(steps.step(long).unwrap(), Next::Step) {
        assert_eq!(long.requeued(Level::Frbr).unwrap(), queued, "a small run would inherit these");
        small.apply(&[(random.i64(1..=RECORDS), random_version(&mut random))].into());
        for level in Level::BOTH {
            // A step is so small in tests that one change may be long work, and wait for its turn.
            let next = Steps::new(&keys, level, None, &monitor).step(&mut small.store).unwrap();
            assert!(!matches!(next, Next::WaitForBasis), "{level} had to wait for the profile");
        }
        (queued, turns) = (long.requeued(Level::Frbr).unwrap(), turns + 1);
    }
    for level in Level::BOTH {
        group(long, &keys, level, None, &monitor).unwrap();
    }
    assert!(turns > 1 && Level::BOTH.iter().all(|&it| is_settled(long, &matching, it).unwrap()));
    assert_eq!(verify(long, &matching).unwrap(), [""; 0]);
}
