use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex},
};

use serde_json::{Value, json};

use super::{
    history::{Library, book, by_id},
    servers::{eventually, free_port, logged, serve, stand_in},
};

const LOAD: &str = "bibpipe_load_str";

/// Behaves as a Solr core does for the calls that bibpipe makes.
#[derive(Default)]
struct Core {
    pending: BTreeMap<String, Value>,
    committed: BTreeMap<String, Value>,
    is_down: bool,
}

impl Core {
    fn answer(&mut self, call: &str, body: &str) -> (u16, Value) {
        if self.is_down {
            return (503, json!({}));
        }
        let load_of = |document: &Value| document[LOAD].as_str().unwrap_or("none").to_owned();
        if call.starts_with("GET /biblio/select?") {
            let found = self.committed.values().filter(|it| call.contains(&load_of(it))).count();
            return (200, json!({"response": {"numFound": found}}));
        }
        if !call.starts_with("POST /biblio/update?") {
            return (404, json!({}));
        }
        let command: Value = serde_json::from_str(body).unwrap();
        for (id, document) in by_id(command.as_array().cloned().unwrap_or_default()) {
            if document.get("unknown").is_some() {
                return (
                    400,
                    json!({"error": {"msg": format!("[doc={id}] unknown field 'unknown'")}}),
                );
            }
            self.pending.insert(id, document);
        }
        for id in command["delete"].as_array().into_iter().flatten() {
            self.pending.remove(id.as_str().unwrap());
        }
        if let Some(query) = command["delete"]["query"].as_str() {
            self.pending.retain(|_, it| it.get(LOAD).is_none() || query.contains(&load_of(it)));
        }
        if command.get("commit").is_some() {
            self.committed = self.pending.clone();
        }
        (200, json!({}))
    }
}

fn library_with_core(more_outputs: &str) -> (Library, Arc<Mutex<Core>>) {
    let (library, core) = (Library::new(), Arc::<Mutex<Core>>::default());
    let shared = core.clone();
    let url = stand_in(move |call, body| shared.lock().unwrap().answer(call, body));
    let output = format!("vufind: {{type: Solr, server: \"{url}/biblio/\", retries: 0}}");
    library.site.write("bibpipe.yaml", format!("outputs:\n  {output}\n{more_outputs}"));
    (library, core)
}

fn is_equal(library: &Library, core: &Mutex<Core>) -> bool {
    let export = library.site.bibpipe(&["export", "--merged", "--format", "solr"]).exits(0);
    let mut shown = core.lock().unwrap().committed.clone();
    shown.retain(|_, document| document.as_object_mut().unwrap().remove(LOAD).is_some());
    shown == by_id(serde_json::from_str::<Vec<Value>>(&export.stdout).unwrap())
}

#[test]
fn solr_follows_changes_outages_and_a_new_mapping() {
    let ((library, core), mut random) = (library_with_core(""), fastrand::Rng::with_seed(3));
    core.lock().unwrap().pending.insert("theirs".into(), json!({"id": "theirs"}));
    let publish = || library.site.bibpipe(&["publish"]);
    for round in 0..6 {
        library.shuffle(&mut random, 12);
        core.lock().unwrap().is_down = round == 3;
        if round == 3 {
            publish().exits(1).says("vufind: gave up on http://127.0.0.1");
        } else {
            publish().exits(0).says(if round == 0 { "rebuilt with" } else { "titles sent" });
        }
        assert_eq!(is_equal(&library, &core), round != 3);
    }
    publish().exits(0).says("vufind: no changes");

    library.shuffle(&mut random, 12);
    library.site.write(
        "normalization-rules/outputs/vufind.yaml",
        "extends: vufind\nfields: {title: 245$a}",
    );
    publish().exits(0).says("rebuilt with");
    assert!(is_equal(&library, &core) && core.lock().unwrap().committed.contains_key("theirs"));

    *core.lock().unwrap() = Core::default();
    publish().exits(0).says("rebuilt with");
    assert!(is_equal(&library, &core));
}

#[test]
fn a_rejected_title_costs_only_itself_and_a_rejected_load_replaces_nothing() {
    let (library, core) = library_with_core("");
    let mapping = |rule| {
        let text = format!("extends: vufind\nfields: {{unknown: {rule}}}");
        library.site.write("normalization-rules/outputs/vufind.yaml", text);
    };
    let publish = || library.site.bibpipe(&["publish"]);
    mapping("500$a");
    let odd = book("odd", 99).replace("=300", "=500  \\\\$aOdd.\n=300");
    library.deliver("north", (0..9).map(|number| book(&number.to_string(), number)).chain([odd]));
    for _ in 0..2 {
        publish().exits(1).says("north.odd was rejected: [doc=north.odd] unknown field");
        assert_eq!(core.lock().unwrap().committed.len(), 9);
    }
    library.deliver("north", [book("odd", 99)]);
    publish().exits(0).says("1 title sent");
    mapping("245$a");
    publish().exits(1).says("rejects too many titles");
    assert_eq!(core.lock().unwrap().committed.len(), 10);
}

#[test]
fn the_service_feeds_one_engine_while_another_is_down() {
    let down = format!(
        "  down: {{type: opensearch, server: \"http://127.0.0.1:{}\", retries: 0}}",
        free_port()
    );
    let (library, core) = library_with_core(&down);
    let _service = serve(&library.site);
    for number in 0..2 {
        library.deliver("north", [book("1", number)]);
        eventually("Solr to have the title", || is_equal(&library, &core));
    }
    eventually("word of the other", || logged(&library.site, "output=down"));
}

#[test]
fn mistakes_in_an_output_stop_before_any_call() {
    let library = Library::new();
    library.site.bibpipe(&["publish"]).exits(2).says("no output");
    for (setting, said) in [
        ("type: solr, index: a", "not for Solr"),
        ("type: solr, mapping: vufnd", "did you mean"),
        ("type: opensearch, index: \"*\"", "can't name an index"),
        ("type: opensearch, index_file: a.json", "there is no file"),
        ("type: lucene", "lucene"),
    ] {
        let server = format!("http://127.0.0.1:{}", free_port());
        library
            .site
            .write("bibpipe.yaml", format!("outputs:\n  a: {{server: \"{server}\", {setting}}}"));
        for command in ["publish", "validate"] {
            library.site.bibpipe(&[command]).exits(2).says("bibpipe.yaml:2").says(said);
        }
    }
}
