//! Copies, moves and restores of a site that feeds a real search engine. The engines' own tests
//! run these cases, so that each engine starts only once.

use std::{fs, process::Command};

use diesel::{Connection, SqliteConnection, connection::SimpleConnection};
use serde_json::json;

use super::{
    history::{Library, book, deletion},
    opensearch::OpenSearch,
    real_solr::Solr,
};
use crate::support::{Output, Site};

/// One core or alias.
struct Index<'a> {
    settings: String,
    /// The engine's ids, in order.
    ids: Box<dyn Fn() -> Vec<String> + 'a>,
    /// Adds documents as version 0.1.0 did, and gives the name of their load.
    fill_unmarked: Box<Fill<'a>>,
}

type Fill<'a> = dyn Fn(&[&str]) -> String + 'a;

impl Index<'_> {
    /// A site that has so many books, and has not yet published them.
    fn site(&self, source: &str, books: u32) -> Library {
        let library = Library::new();
        library.site.write("bibpipe.yaml", format!("outputs: {{vufind: {{{}}}}}", self.settings));
        // With what query languages take for their own syntax.
        let id =
            |number: u32| if number == 9 { r#"9, "a\b" ${x}*"#.into() } else { number.to_string() };
        library.deliver(source, (0..books).map(|number| book(&id(number), number)));
        library
    }

    #[track_caller]
    fn shows(&self, library: &Library) {
        assert_eq!((self.ids)(), Vec::from_iter(library.merged().into_keys()));
    }
}

fn publish(library: &Library, options: &str) -> Output {
    library.site.line(&format!("publish {options}"))
}

/// The copy has no files left to harvest.
fn copy_of(library: &Library) -> Library {
    let copy = Library::on(Site::new());
    let (from, to) = (library.site.path("."), copy.site.path(""));
    assert!(Command::new("cp").arg("-r").args([from, to]).status().unwrap().success());
    fs::remove_dir_all(copy.site.path("in")).unwrap();
    Library::on(copy.site)
}

fn restore(library: &Library, backup: &std::path::Path) {
    for ending in ["", "-wal", "-shm"] {
        let _ = fs::remove_file(library.site.path(&format!("var/catalog.sqlite{ending}")));
    }
    fs::copy(backup, library.site.path("var/catalog.sqlite")).unwrap();
}

fn a_copy_changes_nothing_until_it_takes_over(index: &Index) {
    let live = index.site("north", 10);
    publish(&live, "").exits(0);
    let from_yaml = index.site("north", 1);
    let whole = copy_of(&live);
    whole.deliver("north", [deletion("1")]);
    for copy in [&from_yaml, &whole] {
        for options in ["", "--rebuild", "--allow-deletions"] {
            publish(copy, options).exits(1).says("from another catalog").says("--take-over");
            index.shows(&live);
        }
    }
    publish(&live, "").exits(0).says("no changes");

    publish(&from_yaml, "--take-over").exits(1).says("would remove 9 of the 10 titles");
    publish(&whole, "--take-over").exits(0);
    index.shows(&whole);
    publish(&live, "").exits(1).says("from another catalog");
    index.shows(&whole);
}

fn a_moved_or_restored_catalog_keeps_its_documents(index: &Index) {
    let first = index.site("north", 3);
    publish(&first, "").exits(0);
    let moved = copy_of(&first);
    drop(first);
    publish(&moved, "").exits(0).says("no changes");

    moved.site.line("backup monday").exits(0);
    moved.deliver("south", [book("1", 50)]);
    publish(&moved, "").exits(0);
    moved.site.line("backup tuesday").exits(0);
    moved.deliver("south", (2..8).map(|number| book(&number.to_string(), 50 + number)));
    publish(&moved, "").exits(0);
    restore(&moved, &moved.site.path("monday"));
    publish(&moved, "").exits(1).says("would remove 7 of the 10 titles");
    assert_eq!((index.ids)().len(), 10);
    restore(&moved, &moved.site.path("tuesday"));
    publish(&moved, "--allow-deletions").exits(0).says("rebuilt with 4 titles");
    index.shows(&moved);
    restore(&moved, &moved.site.path("monday"));
    publish(&moved, "").exits(0).says("rebuilt with 3 titles");
    index.shows(&moved);

    // What a run deletes needs no consent, however much it is.
    moved.site.line("run north --type delete_source --yes").exits(0);
    publish(&moved, "").exits(0);
    index.shows(&moved);
}

fn unmarked_documents_go_to_the_catalog_that_sent_them(index: &Index) {
    let load = (index.fill_unmarked)(&["north.0", "north.1", "north.gone"]);
    let (staging, live) = (index.site("north", 2), index.site("north", 2));
    publish(&staging, "").exits(1).says("from another catalog");
    assert_eq!((index.ids)().len(), 3);

    let state = json!({"bookmark": null, "load": load, "rejected": {}});
    let catalog = live.site.path("var/catalog.sqlite");
    SqliteConnection::establish(catalog.to_str().unwrap())
        .unwrap()
        .batch_execute(&format!("INSERT INTO settings VALUES ('output_vufind', '{state}')"))
        .unwrap();
    publish(&live, "").exits(0);
    index.shows(&live);
}

const CASES: [fn(&Index); 3] = [
    a_copy_changes_nothing_until_it_takes_over,
    a_moved_or_restored_catalog_keeps_its_documents,
    unmarked_documents_go_to_the_catalog_that_sent_them,
];

fn solr_index<'a>(solr: &Solr, name: &str) -> Index<'a> {
    let core = solr.core(name);
    let (settings, other) = (format!("type: solr, server: '{}'", core.url), core.clone());
    let fill = move |ids: &[&str]| {
        let load = "vufind.1767225600000";
        other.update(&ids.iter().map(|id| json!({"id": id, "bibpipe_load_str": load})).collect());
        load.to_owned()
    };
    let ids = move || core.documents().into_keys().collect();
    Index { settings, ids: Box::new(ids), fill_unmarked: Box::new(fill) }
}

pub fn solr_documents_belong_to_one_catalog(solr: &Solr) {
    for (number, case) in CASES.into_iter().enumerate() {
        case(&solr_index(solr, &format!("core{number}")));
    }

    // Two catalogs may share a core, as far as their ids differ.
    let index = solr_index(solr, "shared");
    let (north, south) = (index.site("north", 10), index.site("south", 2));
    for library in [&north, &south, &north] {
        publish(library, "--rebuild").exits(0);
    }
    south.deliver("north", [book("1", 70)]);
    publish(&south, "").exits(1).says("north.1 was rejected: the core has that id from another");
    south.deliver("north", [deletion("1")]);
    publish(&south, "").exits(0);
    assert_eq!((index.ids)().len(), 12);
}

pub fn an_opensearch_index_belongs_to_one_catalog(engine: &OpenSearch) {
    for (number, case) in CASES.into_iter().enumerate() {
        let alias = &format!("titles{number}");
        let fill = |ids: &[&str]| {
            let load = format!("{alias}-bibpipe-1767225600000");
            engine.ask("PUT", &load, &json!({"aliases": {alias: {}}}).to_string());
            for id in ids {
                let document = json!({"id": id});
                let action = json!({"index": {"_id": id}});
                engine.ask(
                    "POST",
                    &format!("{load}/_bulk?refresh"),
                    &format!("{action}\n{document}\n"),
                );
            }
            load
        };
        case(&Index {
            settings: format!("type: opensearch, server: '{}', index: {alias}", engine.url),
            ids: Box::new(|| engine.documents(alias, "*").into_keys().collect()),
            fill_unmarked: Box::new(fill),
        });
    }
}
