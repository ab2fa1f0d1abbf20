//! Which libraries hold the same titles, on the command line, in the API and in the console.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::{
    history::{Library, book},
    servers::{call, serve},
    union::consortium,
};
use crate::support::Site;

fn counts_equal_those_of_the_export(site: Site) {
    let (library, mut random) = (Library::on(site), fastrand::Rng::with_seed(8));
    let sources = ["east", "north", "south", "west"];
    for source in sources {
        library.site.pipe(source, "");
        let books = (0..25).map(|id| book(&id.to_string(), random.u32(..20)));
        library.deliver(source, Vec::from_iter(books));
    }
    let holders = BTreeMap::from_iter(library.merged().into_iter().map(|(id, title)| {
        let members = title["members"].as_array().unwrap().iter();
        let sources = members.map(|id| id.as_str().unwrap().split('.').next().unwrap().to_owned());
        (id, BTreeSet::from_iter(sources))
    }));
    let ids = |held_by: &[&str], sizes: std::ops::RangeInclusive<usize>| {
        let fits = |own: &BTreeSet<String>| {
            sizes.contains(&own.len()) && held_by.iter().all(|name| own.contains(*name))
        };
        BTreeSet::from_iter(holders.iter().filter(|(_, own)| fits(own)).map(|it| it.0.clone()))
    };
    let summary = library.site.line("overlap --json").exits(0).json();
    assert_eq!(summary["total"], holders.len());
    let libraries = sources.map(|name| {
        let count = |sizes| ids(&[name], sizes).len();
        json!({"library": name, "held": count(1..=4), "unique": count(1..=1), "few": count(2..=3), "many": count(4..=4)})
    });
    assert_eq!(summary["libraries"], json!(libraries));
    let pairs =
        sources.iter().flat_map(|a| sources.iter().filter(move |b| a < *b).map(move |b| (a, b)));
    let pairs = pairs.map(|(a, b)| json!({"a": a, "b": b, "shared": ids(&[a, b], 1..=4).len()}));
    assert_eq!(summary["pairs"], Value::from_iter(pairs));

    let listed = |options: &str| {
        let lines = library.site.line(&format!("overlap --json {options}")).exits(0).json_lines();
        assert!(!lines.is_empty(), "{options}");
        BTreeSet::from_iter(lines.iter().map(|line| line["id"].as_str().unwrap().to_owned()))
    };
    assert_eq!(listed("--list"), ids(&[], 1..=4));
    assert_eq!(listed("--held-by East --held-by west --at-most 3"), ids(&["east", "west"], 1..=3));
    assert_eq!(listed("--at-least 4"), ids(&[], 4..=4));
    library.site.line("overlap --held-by nrth").exits(2).says("did you mean \"north\"");
}

#[test]
fn counts_and_lists_agree_with_the_merged_export() {
    counts_equal_those_of_the_export(Site::new());
}

#[test]
#[ignore = "needs PostgreSQL"]
fn counts_and_lists_agree_with_the_merged_export_on_postgres() {
    counts_equal_those_of_the_export(Site::on_postgres());
}

#[test]
fn editions_count_as_one_work_and_sources_as_one_owner() {
    let library = Library::new();
    library.site.line("overlap").exits(0).says("no records to compare");
    ["north", "ebooks"].into_iter().for_each(|pipe| library.site.pipe(pipe, "owner: North"));
    library.deliver("north", [book("1", 1)]);
    library.deliver("ebooks", [book("1", 2).replace("$aT", "$a=T")]);
    library.deliver("south", [book("1", 1).replace("2001", "2015").replace("1001", "77")]);
    let summary = |options: &str| library.site.line(&format!("overlap --json {options}")).json();
    assert_eq!(summary("")["pairs"], json!([]));
    assert_eq!(
        summary("--of works --by owner")["pairs"],
        json!([{"a": "North", "b": "south", "shared": 1}])
    );
    assert_eq!(summary("--by owner")["libraries"][0]["held"], 2);
    assert_eq!(summary("--source north --source south")["total"], 2);
    library.site.line("overlap --list").exits(0).says("ebooks.1,1,ebooks,'=T");
}

#[test]
fn the_api_and_the_console_give_the_commands_counts_and_lists() {
    let site = consortium();
    site.write("bibpipe.yaml", "");
    let (_service, url) = serve(&site);
    let get = |path: &str| call("GET", &format!("{url}{path}"), "").unwrap();
    let summary: Value = serde_json::from_str(&get("/api/overlap?by=library").1).unwrap();
    assert_eq!(summary, site.line("overlap --by library --json").json());
    assert_eq!(summary["pairs"][0], json!({"a": "east/Science", "b": "north/MAIN", "shared": 1}));

    let (only, csv) = ("held_by=north&at_most=1", site.line("overlap --held-by north --at-most 1"));
    assert_eq!(get(&format!("/api/overlap?format=csv&{only}")), (200, csv.stdout.clone()));
    assert_eq!(get(&format!("/overlap/list.csv?{only}")), (200, csv.stdout));
    for wrong in ["by=branch", "at_most=1", "format=csv&held_by=west", "source=west", "bye=1"] {
        assert_eq!(get(&format!("/api/overlap?{wrong}")).0, 400, "{wrong}");
    }
    let pair = r#"held_by=north&amp;held_by=south">1</a> <small>50%"#;
    assert!(get("/overlap").1.contains(pair));
    let list = get(&format!("/overlap/list?{only}")).1;
    assert!(list.contains("Tide mills") && !list.contains("river atlas"), "{list}");
}
