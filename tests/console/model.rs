//! Takes random actions, and after each compares the pages, the API and `status` with the catalog.

use std::collections::BTreeSet;

use serde_json::Value;

use super::{readings::*, *};
use crate::runs::scenario::query;

const SETTINGS: &str = "harvest: {method: copy, directory: in/north, settle: 0s}
normalization: marc21
source: north
error_threshold: 30
hold_when: {deleted: 0}
";

#[derive(Clone, Copy, Debug)]
enum Action {
    Load,
    Refuse,
    Hold,
    Suspend,
    Resume,
    Terminate,
    Undo,
    Renormalize,
    Group,
    ChangeRules,
    Typo,
    Rename,
}

struct Model {
    site: Site,
    random: fastrand::Rng,
    name: &'static str,
    has_typo: bool,
    next_id: usize,
}

impl Model {
    fn count(&self, rows: &str) -> u64 {
        let sql = format!("SELECT CAST(count(*) AS TEXT) AS value FROM {rows}");
        query(&self.site, &sql)[0].parse().unwrap()
    }

    fn runs(&self, condition: &str) -> Vec<String> {
        query(
            &self.site,
            &format!("SELECT CAST(id AS TEXT) AS value FROM runs WHERE {condition} ORDER BY id"),
        )
    }

    /// The runs that have refused or held a delivery which is still kept.
    fn refusing_runs(&self) -> Vec<String> {
        let deliveries = query(&self.site, "SELECT detail AS value FROM deliveries");
        let by = |json: &String| {
            serde_json::from_str::<Value>(json).unwrap()["state"]["refused"]["by"].as_u64()
        };
        deliveries.iter().filter_map(by).map(|run| run.to_string()).collect()
    }

    fn open_runs(&self) -> BTreeSet<String> {
        self.refusing_runs().into_iter().chain(self.runs("status = 'suspended'")).collect()
    }

    /// In place of the last delivery's file, as a sender who corrects it would.
    fn deliver(&mut self, good: usize, more: &str) {
        let first = self.next_id;
        self.next_id += good;
        self.site.write("in/north/2.mrk", books(first..first + good) + more);
    }

    fn write_pipe(&self) {
        let typo = if self.has_typo { "shedule: daily" } else { "" };
        self.site.write(&format!("pipes/{}.yaml", self.name), format!("{SETTINGS}{typo}"));
    }

    /// The command for an action, if it has one. It may well be turned down.
    fn prepare(&mut self, action: Action) -> Option<String> {
        let (run, id) = (format!("run {}", self.name), self.next_id);
        let (open, completed) = (self.open_runs(), self.runs("status = 'completed'"));
        match action {
            Action::Load => self.deliver(5, &failing(id..id + id % 2)),
            Action::Refuse => self.deliver(3, &failing(id..id + 4)),
            Action::Hold => {
                let live =
                    query(&self.site, "SELECT source_id AS value FROM records WHERE state = 0");
                self.deliver(2, &deletion(live.first()?));
            }
            Action::Suspend => {
                self.deliver(10, "");
                let points = ["file_harvested:1", "decided:1", "batch_stored:1", "batch_stored:2"];
                killed_at(&self.site, &run, self.random.choice(points)?);
                return Some(format!("suspend {}", self.runs("status = 'running'").pop()?));
            }
            Action::Resume => {
                return Some(format!("resume {} --allow-changes", self.random.choice(&open)?));
            }
            Action::Terminate => return Some(format!("terminate {}", self.random.choice(&open)?)),
            Action::Undo => return Some(format!("undo {} --yes", self.random.choice(&completed)?)),
            Action::Renormalize => return Some(format!("{run} --type no_harvest")),
            Action::Group => return Some(format!("{run} --type dedup_frbr")),
            Action::ChangeRules => {
                let rules =
                    format!("{SHORT_RULES}  display.lds01: {{value: v{}}}", self.random.u32(..));
                self.site.write("normalization-rules/marc21.yaml", rules);
                return None;
            }
            Action::Typo => {
                self.has_typo = true;
                self.write_pipe();
                return None;
            }
            Action::Rename => {
                fs::remove_file(self.site.path(&format!("pipes/{}.yaml", self.name))).unwrap();
                self.name = if self.name == "north" { "nord" } else { "north" };
                self.write_pipe();
                return None;
            }
        }
        Some(run)
    }

    /// Gives the kinds of attention that it saw.
    fn compare(&self, client: &Client) -> Vec<String> {
        let seen = attention(&self.site, client);
        let kinds = Vec::from_iter(seen.iter().map(|it| it.split(' ').next().unwrap().to_owned()));
        let has = |kind: &str| kinds.iter().any(|seen| seen == kind);
        assert_eq!(has("invalid_pipe"), self.has_typo);

        let live = self.count("records WHERE state = 0");
        let runs = api(client, "/api/runs?limit=1000");
        let runs = runs.as_array().unwrap();
        let count = |run: &Value, name: &str| run["counts"][name].as_u64().unwrap();
        let total = |name: &str| runs.iter().map(|run| count(run, name)).sum::<u64>();
        assert_eq!(total("added") - total("deleted") - total("swept"), live);
        let refusing = self.refusing_runs();
        let refused = runs.iter().filter(|run| refusing.contains(&run["run"].to_string()));
        let refused: u64 = refused.map(|run| run["would_have"]["failed"].as_u64().unwrap()).sum();
        let failed = self.count("failures") + refused;

        let source = api(client, "/api/status")["sources"][0].take();
        let [list, sources, metrics, page] =
            ["/", "/sources", "/metrics", &format!("/pipes/{}", self.name)]
                .map(|path| client.get(path).is(200).body);
        for (state, label, expected) in [("live", "Live", live), ("failed", "Failed", failed)] {
            let figures = [
                source[state].as_u64().unwrap(),
                figure(&list, &format!("{label} records")),
                cell(&sources, label),
                metric(&metrics, &format!("records{{source=\"north\",state=\"{state}\"}}")),
            ];
            assert_eq!(figures, [expected; 4], "{state}");
        }
        for run in runs {
            let outcomes =
                ["added", "updated", "unchanged", "deleted", "suppressed", "skipped", "failed"];
            assert_eq!(
                outcomes.iter().map(|name| count(run, name)).sum::<u64>(),
                count(run, "read")
            );
        }
        for run in runs.iter().filter(|run| run["pipe"] == self.name).take(3) {
            let id = run["run"].as_u64().unwrap();
            let own = client.get(&format!("/runs/{id}")).is(200).body;
            for (name, label) in [("added", "Added"), ("updated", "Updated"), ("failed", "Failed")]
            {
                assert_eq!(cell(history_row(&page, id), label), count(run, name));
                assert!(count(run, "read") == 0 || figure(&own, label) == count(run, name));
            }
        }
        if !self.has_typo {
            let listed = api(client, &format!("/api/pipes/{}/failed", self.name));
            assert_eq!(listed.as_array().unwrap().len() as u64, failed);
            assert_eq!(
                (has("failed_records"), has("older_rules")),
                (failed > 0, source["older_rules"] != 0)
            );
            let open = seen.iter().filter_map(|it| it.split_once(' '));
            let open = open.filter(|(kind, _)| ["refused", "held", "suspended"].contains(kind));
            assert_eq!(BTreeSet::from_iter(open.map(|(_, run)| run.to_owned())), self.open_runs());
        }
        kinds
    }
}

fn every_view_agrees_with_the_catalog(site: Site, seed: u64) -> BTreeSet<String> {
    use Action::*;
    let (site, random) = (north(site, ""), fastrand::Rng::with_seed(seed));
    let mut model = Model { site, random, name: "north", has_typo: false, next_id: 10 };
    model.write_pipe();
    let server = Server::start(&model.site);
    let client = server.visitor();
    let mut actions = [
        Load,
        Refuse,
        Hold,
        Suspend,
        Resume,
        Terminate,
        Undo,
        Renormalize,
        Group,
        ChangeRules,
        Typo,
        Rename,
    ]
    .repeat(3);
    model.random.shuffle(&mut actions);
    let mut seen = BTreeSet::new();
    for action in actions {
        if model.has_typo && model.random.u8(..3) > 0 {
            model.has_typo = false;
            model.write_pipe();
        }
        let line = model.prepare(action);
        println!("seed {seed}: {action:?} {line:?}");
        if let Some(output) = line.map(|line| model.site.line(&line)) {
            assert!(matches!(output.code, Some(0..=2)), "{output:?}");
        }
        seen.extend(model.compare(&client));
    }
    seen
}

#[test]
fn random_actions_on_sqlite() {
    let seeds = std::env::var("BIBPIPE_TEST_SEEDS").map_or(1, |seeds| seeds.parse().unwrap());
    let seen = (0..seeds).flat_map(|seed| every_view_agrees_with_the_catalog(Site::new(), seed));
    let seen = BTreeSet::from_iter(seen);
    for kind in ["refused", "held", "suspended", "older_rules", "failed_records", "invalid_pipe"] {
        assert!(seen.contains(kind), "no action led to {kind}");
    }
}

#[test]
#[ignore = "needs PostgreSQL"]
fn random_actions_on_postgres() {
    every_view_agrees_with_the_catalog(Site::on_postgres(), 1000);
}
