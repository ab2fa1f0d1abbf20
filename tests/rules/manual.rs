//! The manual's examples, run as they are printed.

use std::{fs, path::Path};

use super::values;
use crate::support::Site;

fn project_file(name: &str) -> String {
    fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(name)).unwrap()
}

/// Writes each example that starts with its file's name. Runs each command of a console block,
/// which must print the lines below it.
pub fn follow(page: &str, site: &Site) {
    let page = project_file(page);
    for block in page.split("```").skip(1).step_by(2) {
        let (language, text) = block.split_once('\n').unwrap();
        let indent = text.len() - text.trim_start().len();
        let text = String::from_iter(
            text.lines().map(|line| format!("{}\n", line.get(indent..).unwrap_or_default())),
        );
        if language != "console" {
            let (name, content) =
                text.strip_prefix("# ").and_then(|text| text.split_once('\n')).expect(&text);
            site.write(name, content);
            continue;
        }
        for call in text.split("$ bibpipe ").skip(1) {
            let (command, printed) = call.split_once('\n').unwrap();
            let pieces = command.split('\'').enumerate();
            let words = pieces.flat_map(|(at, piece)| {
                if at % 2 == 1 { vec![piece] } else { piece.split_whitespace().collect() }
            });
            let output = site.bibpipe(&Vec::from_iter(words)).exits(0);
            printed
                .lines()
                .flat_map(|line| line.split('…'))
                .fold(output, |output, line| output.says(line.trim()));
        }
    }
}

#[test]
fn the_page_on_rules_works_in_a_new_site() {
    let site = Site::new();
    site.bibpipe(&["init"]).exits(0);
    site.bibpipe(&["run", "--all"]).exits(0);
    follow("docs/rules.md", &site);
    site.bibpipe(&["test"]).exits(0).says("4 tests: 4 passed");
}

#[test]
fn the_page_on_holdings_works_in_a_new_site() {
    let site = Site::new();
    follow("docs/holdings.md", &site);
    site.pipe("county", "holdings: county");
    site.bibpipe(&["validate", "county"]).exits(0);
}

#[test]
fn the_page_on_authority_control_works() {
    let (site, (authorities, bibs)) = (Site::new(), crate::authorities::findings("Silt"));
    site.write("in/lc/1.mrk", authorities);
    site.write("in/main/1.mrk", bibs);
    follow("docs/authorities.md", &site);
}

#[test]
fn a_vendors_file_goes_from_latin_1_to_enriched_marc() {
    let site = Site::new();
    let head = b"=LDR  00000ncm\\\\2200000\\a\\4500\n=028  22$a4471\n=100  1\\$aM\xFCller, Ren\xE9e,$d1950-\n";
    let rest = b"=245  10$a\xC9tudes.\n=856  40$uhttp://music.example.com/4471\n";
    site.write("in/vendor/scores.mrk", [&head[..], rest].concat());
    let heading =
        "=100  1\\$aMüller, Renée,$d1950-\n=400  1\\$aMiller, Renee\n=400  1\\$aMyller, Rene";
    let work = "=100  1\\$aMüller, Renée,$d1950-$tLieder\n=400  1\\$aOther, Name.$tSongs";
    let leader = "=LDR  00000nz\\\\a2200000n\\\\4500";
    site.write(
        "in/authorities/names.mrk",
        format!("{leader}\n=001  n1\n{heading}\n\n{leader}\n=001  n2\n{work}\n"),
    );
    follow("docs/enrichment.md", &site);

    let [record] = &site.export()[..] else { panic!("only the vendor's record is in the catalog") };
    assert_eq!(record["id"], "vendor.vnd4471");
    assert_eq!(
        values(record, "search.creatorcontrib"),
        "Müller, Renée, 1950-|Miller, Renee|Myller, Rene"
    );
    assert_eq!(values(record, "facets.library"), "Music|Annex");
    let marc = site.bibpipe(&["export", "--format", "marc"]).says("vnd4471").says("\u{1F}aÉtudes.");
    marc.says("\u{1F}aMyller, Rene\u{1E}").says("1 \u{1F}i39000002\u{1F}lAnnex");
    assert!(fs::read_to_string(site.path("vendor.mrc")).unwrap().contains("\u{1E}vnd4471\u{1E}"));
    site.pipe("shop", "enrichment: summaries");
    site.bibpipe(&["validate", "shop"]).exits(0);
}

#[test]
fn each_step_is_in_the_manual_and_gives_what_it_says() {
    let page = project_file("docs/steps.md");
    let (tables, _) = page.split_once("## From Primo").unwrap();
    let quoted = |cell: &str| Vec::from_iter(cell.split('`').skip(1).step_by(2).map(str::to_owned));
    let (mut rules, mut expected, mut names) = (String::new(), serde_json::Map::new(), Vec::new());
    for (number, row) in tables.lines().filter(|line| line.starts_with("| `")).enumerate() {
        let cells = Vec::from_iter(row.split('|').map(quoted));
        let (step, from) = (&cells[1][0], serde_json::json!(cells[2][0]));
        rules += &format!("  display.s{number}: {{value: {from}, then: [{step}]}}\n");
        expected.insert(format!("display.s{number}"), cells[3].clone().into());
        names.extend(step.trim_start_matches('{').split(':').next().map(str::to_owned));
    }
    let site = Site::new();
    site.pipe("north", "");
    let test = serde_json::json!([{"name": "steps", "record": super::book("1", "245 00$aT"), "expect": expected}]);
    site.write("normalization-rules/steps.yaml", format!("fields:\n{rules}tests: {test}"));
    site.bibpipe(&["test"]).exits(0).says("1 passed");

    let schema: serde_json::Value =
        serde_json::from_str(&project_file("schemas/rules.json")).unwrap();
    for step in schema["definitions"]["Steps"]["anyOf"][0]["enum"].as_array().unwrap() {
        assert!(names.iter().any(|name| name == step), "{step} is not in docs/steps.md");
    }
}

#[test]
fn the_schemas_in_the_repository_are_current() {
    let site = Site::new();
    site.pipe("north", "");
    for name in site.bibpipe(&["schema"]).exits(0).says("schemas/rules.json").stdout.lines() {
        let current = fs::read_to_string(site.path(name)).unwrap();
        assert!(current == project_file(name), "{name} is out of date; run `cargo run -- schema`");
    }
}
