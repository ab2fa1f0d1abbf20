use std::{
    collections::BTreeMap,
    fs::{self, File},
    os::unix::{
        fs::{MetadataExt, chown},
        process::CommandExt,
    },
    path::Path,
    process::Command,
    sync::mpsc,
};

use serde_json::{Value, json};

use super::{
    history::{Library, book, by_id, record},
    ownership::an_opensearch_index_belongs_to_one_catalog,
    servers::{Running, call, eventually, free_port, stand_in},
    union::{consortium, has_each_librarys_copy},
};

/// Where `.ci/setup.d/publish.sh` puts it.
const INSTALLED: &str = "/opt/bibpipe-opensearch";
const NOBODY: u32 = 65534;

pub struct OpenSearch {
    folder: tempfile::TempDir,
    pub url: String,
    /// It refuses to run as root.
    user: u32,
}

impl OpenSearch {
    fn new() -> Self {
        let (folder, port) = (tempfile::tempdir().unwrap(), free_port());
        let (path, home) = (folder.path(), Path::new(INSTALLED).join("libexec/opensearch"));
        let settings = format!(
            "discovery.type: single-node\nnetwork.host: 127.0.0.1\nhttp.port: {port}\ntransport.port: {}\n\
             path.data: {1}/data\npath.logs: {1}/logs\ncluster.routing.allocation.disk.threshold_enabled: false\n\
             http.max_content_length: 500kb",
            free_port(),
            path.display(),
        );
        let options = fs::read_to_string(home.join("config/jvm.options")).unwrap();
        let options =
            options.lines().filter(|line| !line.contains("logs/") && !line.contains("PreTouch"));
        fs::create_dir(path.join("config")).unwrap();
        fs::write(path.join("config/opensearch.yml"), settings).unwrap();
        fs::write(path.join("config/jvm.options"), Vec::from_iter(options).join("\n")).unwrap();
        fs::copy(home.join("config/log4j2.properties"), path.join("config/log4j2.properties"))
            .unwrap();
        let user = Some(path.metadata().unwrap().uid()).filter(|user| *user != 0).unwrap_or(NOBODY);
        for owned in [path, &path.join("config"), &path.join("config/log4j2.properties")] {
            chown(owned, Some(user), None).unwrap();
        }
        Self { folder, url: format!("http://127.0.0.1:{port}"), user }
    }

    fn start(&self) -> Running {
        let log = self.folder.path().join("output");
        let mut command = Command::new(format!("{INSTALLED}/libexec/opensearch/bin/opensearch"));
        command
            .env("OPENSEARCH_JAVA_HOME", format!("{INSTALLED}/lib/jvm"))
            .env("OPENSEARCH_PATH_CONF", self.folder.path().join("config"))
            .env("OPENSEARCH_JAVA_OPTS", "-Xms400m -Xmx400m -XX:TieredStopAtLevel=1")
            .current_dir(self.folder.path())
            .stdout(File::create(&log).unwrap())
            .uid(self.user);
        let mut running = Running(command.spawn().unwrap());
        let health = format!("{}/_cluster/health?wait_for_status=yellow", self.url);
        eventually("OpenSearch", || {
            assert!(
                running.0.try_wait().unwrap().is_none(),
                "{}",
                fs::read_to_string(&log).unwrap()
            );
            call("GET", &health, "").is_some_and(|(status, _)| status == 200)
        });
        running
    }

    #[track_caller]
    pub fn ask(&self, method: &str, path: &str, body: &str) -> Value {
        let (status, reply) = call(method, &format!("{}/{path}", self.url), body).unwrap();
        assert_eq!(status, 200, "{reply}");
        serde_json::from_str(&reply).unwrap()
    }

    pub fn documents(&self, index: &str, query: &str) -> BTreeMap<String, Value> {
        let mut reply = self.ask("GET", &format!("{index}/_search?size=10000&q={query}"), "");
        by_id(
            reply["hits"]["hits"]
                .as_array_mut()
                .unwrap()
                .iter_mut()
                .map(|hit| hit["_source"].take()),
        )
    }

    fn indexes(&self) -> Vec<String> {
        self.ask("GET", "catalog*/_alias", "").as_object().unwrap().keys().cloned().collect()
    }
}

/// One test, as OpenSearch takes longer to start than they all take to run.
#[test]
#[ignore = "needs OpenSearch, from .ci/setup.d/publish.sh"]
fn an_index_follows_its_catalog() {
    let engine = &OpenSearch::new();
    let _running = the_index_equals_the_merged_export_through_changes_and_an_outage(engine);
    spellings_find_each_other(engine);
    a_document_has_each_librarys_copy(engine);
    an_opensearch_index_belongs_to_one_catalog(engine);
}

/// Starts the engine, and leaves it running.
fn the_index_equals_the_merged_export_through_changes_and_an_outage(
    engine: &OpenSearch,
) -> Running {
    let library = Library::new();
    let (mut random, mut running) = (fastrand::Rng::with_seed(4), engine.start());
    let set_up = |more: &str| {
        let output =
            format!("{{type: opensearch, server: \"{}\", retries: 0, {more}}}", engine.url);
        library.site.write("bibpipe.yaml", format!("outputs:\n  discovery: {output}"));
    };
    let publish = || library.site.bibpipe(&["publish"]);
    let check = || assert!(engine.documents("catalog", "*") == library.merged());
    set_up("");
    for size in [2000, 2000, 300, 300] {
        library.shuffle(&mut random, size);
        publish().exits(0);
        check();
    }
    let merged = library.merged();
    let (group, title) =
        merged.iter().find(|(_, it)| it["members"].as_array().unwrap().len() == 2).unwrap();
    let members = [0, 1].map(|at| title["members"][at].as_str().unwrap());
    library.site.bibpipe(&["override", "apart", members[0], members[1]]).exits(0);
    library.site.run("north");
    publish().exits(0).says("titles sent");
    assert!(!library.merged().contains_key(group));
    check();

    drop(running);
    library.shuffle(&mut random, 300);
    publish().exits(1).says("discovery: gave up on");
    library.shuffle(&mut random, 300);
    running = engine.start();
    publish().exits(0).says("titles sent");
    check();

    let before = engine.indexes();
    library.site.bibpipe(&["publish", "--rebuild"]).exits(0).says("rebuilt with");
    assert!(engine.indexes().len() == 1 && engine.indexes() != before);
    engine.ask("DELETE", &engine.indexes()[0], "");
    library.deliver("south", [book("é", 5000).replace("of the", "Étoile")]);
    publish().exits(0).says("rebuilt with");
    check();
    assert_eq!(
        Vec::from_iter(engine.documents("catalog", "pnx.search.title:ETOILE").into_keys()),
        ["south.é"]
    );

    library
        .site
        .write("index.json", r#"{"mappings": {"properties": {"note": {"type": "integer"}}}}"#);
    library.site.write("normalization-rules/outputs/notes.yaml", "fields: {note: 500$a}");
    library.deliver(
        "south",
        [book("odd", 5001).replace("=300", "=500  \\\\$aOdd.\n=300"), book(&"x".repeat(600), 5002)],
    );
    set_up("mapping: notes, index_file: index.json");
    publish().exits(1).says("south.odd was rejected: mapper_parsing_exception").says("512 bytes");
    assert_eq!(engine.documents("catalog", "*").len(), library.merged().len() - 2);

    engine.ask("PUT", "theirs", "");
    set_up("index: theirs");
    publish().exits(1).says("that bibpipe did not make");
    set_up("index: flat, mapping: vufind");
    library.site.bibpipe(&["run", "south", "--type", "delete_source", "--yes"]).exits(0);
    publish().exits(0);
    assert_eq!(engine.documents("flat", "format.keyword:Book").len(), library.merged().len());
    running
}

fn a_document_has_each_librarys_copy(engine: &OpenSearch) {
    let site = consortium();
    let output = format!("{{type: opensearch, server: '{}', index: union}}", engine.url);
    site.write("bibpipe.yaml", format!("outputs: {{discovery: {output}}}"));
    site.line("publish").exits(0);
    let found = engine.documents("union", "holdings.items.barcode:32001");
    has_each_librarys_copy(&found["dedupmrg1"].to_string());
}

fn spellings_find_each_other(engine: &OpenSearch) {
    let library = Library::new();
    let records = [
        "=245  00$aOtter & heron",
        "=245  00$aDie Mühlen Oesterreichs",
        "=245  00$aE-mail in a pot",
        "=245  00$aEmail for poets",
        "=245  00$a長江水運歷史",
        "=245  00$aتاريخ كتاب",
        "=022  \\\\$a0317-8471\n=100  1\\$aBrooks, Ann.\n=245  12$aL'étranger",
        "=020  \\\\$a0306406152\n=245  00$aDutch river",
        "=245  00$aDutch rivers",
    ];
    library.deliver("north", (1..).zip(records).map(|(id, it)| record(&format!("{id}"), it)));
    let output = |more| format!("{{type: opensearch, server: \"{}\", {more}}}", engine.url);
    let (pnx, mapped) = (output("index: words"), output("index: mapped, mapping: vufind"));
    library.site.write("bibpipe.yaml", format!("outputs: {{a: {pnx}, b: {mapped}}}"));
    library.site.bibpipe(&["publish"]).exits(0);
    let found = |index: &str, field: &str, words: &str| {
        let query = json!({"query": {"match": {field: {"query": words, "operator": "and"}}}});
        let reply = engine.ask("POST", &format!("{index}/_search"), &query.to_string());
        let hits = reply["hits"]["hits"].as_array().unwrap().iter();
        Vec::from_iter(hits.map(|hit| hit["_id"].as_str().unwrap().replace("north.", "")))
    };
    for (field, words, expected) in [
        ("title", "otter and heron", "1"),
        ("title", "muehlen österreichs", "2"),
        ("title", "muhlen", "2"),
        ("title", "email", "3 4"),
        ("title", "e-mail", "3 4"),
        ("title", "poet", "4"),
        ("title", "水运历史", "5"),
        ("title", "تاریخ کتاب", "6"),
        ("title", "etranger", "7"),
        ("issn", "03178471", "7"),
        ("isbn", "978-0-306-40615-7", "8"),
        ("creatorcontrib", "brooks", "7"),
        ("creatorcontrib", "brook", ""),
    ] {
        let mut ids = found("words", &format!("pnx.search.{field}"), words);
        ids.sort();
        assert_eq!(ids.join(" "), expected, "{words}");
    }
    for (index, field) in [("words", "pnx.search.title"), ("mapped", "title")] {
        assert_eq!(found(index, field, "river"), ["8", "9"]);
        assert_eq!(found(index, field, "rivers"), ["9", "8"]);
    }
}

#[test]
fn only_what_a_busy_engine_put_off_is_sent_again() {
    let (library, (sent, calls)) = (Library::new(), mpsc::channel());
    let url = stand_in(move |call, body| {
        if !call.contains("/_bulk") {
            return (200, json!({}));
        }
        let count = body.lines().count() / 2;
        let busy =
            json!({"index": {"status": 429, "error": {"type": "rejected_execution_exception"}}});
        let item = |at| if at == 1 { busy.clone() } else { json!({"index": {"status": 201}}) };
        sent.send(body.to_owned()).unwrap();
        (200, json!({"items": Vec::from_iter((0..count).map(item))}))
    });
    library.site.write(
        "bibpipe.yaml",
        format!("outputs: {{a: {{type: elasticsearch, server: \"{url}\"}}}}"),
    );
    library.deliver("north", (1..=3).map(|number| book(&number.to_string(), number)));
    library.site.bibpipe(&["publish"]).exits(0).says("rebuilt with 3 titles");
    let [first, second] = &Vec::from_iter(calls.try_iter())[..] else { panic!("two calls") };
    assert_eq!(Vec::from_iter(second.lines()), Vec::from_iter(first.lines().skip(2).take(2)));
}

#[test]
fn a_request_that_is_too_large_is_halved() {
    for engine in ["opensearch", "solr"] {
        let (library, (sent, calls)) = (Library::new(), mpsc::channel());
        let url = stand_in(move |call, body| match body.matches("Quay").count() {
            _ if call.contains("/select") => (200, json!({"response": {"numFound": 0}})),
            0 => (200, json!({})),
            _ if body.contains("north.1")
                || body.contains("north.2") && body.contains("north.3") =>
            {
                (413, Value::Null)
            }
            _ => {
                sent.send(body.to_owned()).unwrap();
                (
                    200,
                    json!({"items": vec![json!({"index": {"status": 201}}); body.lines().count() / 2]}),
                )
            }
        });
        library
            .site
            .write("bibpipe.yaml", format!("outputs: {{a: {{type: {engine}, server: '{url}'}}}}"));
        library.deliver("north", (0..8).map(|number| book(&number.to_string(), number)));
        let output = library.site.bibpipe(&["publish"]).exits(1).says("rebuilt with 7 titles");
        output.says("north.1 was rejected: its document is too large");
        let taken = String::from_iter(calls.try_iter());
        assert!([0, 2, 3, 7].iter().all(|id| taken.contains(&format!("north.{id}"))));
    }
}
