//! Publishing to a real Solr, whose core has the names and types of VuFind's fields.

use std::{fs, sync::mpsc};

use serde_json::{Value, json};

use super::{
    history::{Library, book, by_id},
    ownership::solr_documents_belong_to_one_catalog,
    real_solr::{Core, Solr},
    servers::{call, eventually, free_port, logged, serve, stand_in},
    union::{consortium, has_each_librarys_copy},
};
use crate::support::{Site, shared};

const LOAD: &str = "bibpipe_load_str";

/// As in VuFind, any other field is refused, and so are two values where one is expected.
fn vufind_core(solr: &Solr, name: &str) -> Core {
    let kinds = [
        (
            r#"type="string""#,
            "id record_format author_sort title_sort publishDateSort edition lccn illustrated \
             callnumber-first callnumber-subject callnumber-label callnumber-sort dewey-sort *_str",
        ),
        (
            r#"type="string" multiValued="true""#,
            "institution collection building language format physical publishDate ctrlnum oclc_num \
             callnumber-raw dewey-raw dewey-full topic_facet genre_facet geographic_facet era_facet \
             isbn issn *_str_mv",
        ),
        (r#"type="string" indexed="false""#, "fullrecord thumbnail"),
        (r#"type="string" indexed="false" multiValued="true""#, "url"),
        (
            r#"type="text""#,
            "title title_sub title_short title_full title_auth description container_title",
        ),
        (
            r#"type="text" multiValued="true""#,
            "allfields author author2 author_corporate publisher contents title_alt title_old \
             title_new series topic genre geographic",
        ),
        (r#"type="boolean""#, "*_boolean"),
    ];
    let fields = String::from_iter(kinds.into_iter().flat_map(|(kind, names)| {
        names.split_whitespace().map(move |name| {
            let element = if name.starts_with('*') { "dynamicField" } else { "field" };
            format!("<{element} name=\"{name}\" {kind}/>\n")
        })
    }));
    let schema = format!(
        r#"<schema name="biblio" version="1.6">
          <fieldType name="string" class="solr.StrField"/>
          <fieldType name="boolean" class="solr.BoolField"/>
          <fieldType name="text" class="solr.TextField">
            <analyzer><tokenizer name="standard"/><filter name="lowercase"/></analyzer>
          </fieldType>
          {fields}
          <uniqueKey>id</uniqueKey>
        </schema>"#
    );
    solr.core_with_schema(name, &schema)
}

fn feed(site: &Site, core: &Core, mapping: &str) {
    let output = format!("{{type: Solr, server: '{}/', mapping: {mapping}, retries: 0}}", core.url);
    site.write("bibpipe.yaml", format!("outputs: {{vufind: {output}}}"));
}

#[track_caller]
fn assert_equals_export(site: &Site, core: &Core, mapping: &str) {
    let export = site.line(&format!("export --merged --format solr --mapping {mapping}")).exits(0);
    let mut shown = core.documents();
    shown.retain(|_, document| document.as_object_mut().unwrap().remove(LOAD).is_some());
    let exported = by_id(serde_json::from_str::<Vec<Value>>(&export.stdout).unwrap());
    assert_eq!(Vec::from_iter(shown.keys()), Vec::from_iter(exported.keys()));
    shown.values().zip(exported.values()).for_each(|(shown, exported)| assert_eq!(shown, exported));
}

fn follows_changes_and_a_new_mapping(core: &Core, mapping: &str, other: &str) {
    let (library, mut random) = (Library::new(), fastrand::Rng::with_seed(3));
    let site = &library.site;
    feed(site, core, mapping);
    core.update(&json!([{"id": "theirs"}]));
    for round in 0..6 {
        library.shuffle(&mut random, 12);
        site.line("publish").exits(0).says(if round == 0 { "rebuilt with" } else { " sent" });
        assert_equals_export(site, core, mapping);
    }
    site.line("publish").exits(0).says("vufind: no changes");
    site.line("publish --rebuild").exits(0);

    // The members' documents may be over half of all.
    feed(site, core, other);
    site.line("publish --allow-deletions").exits(0).says("rebuilt with");
    assert_equals_export(site, core, other);
    assert!(core.documents().contains_key("theirs"));

    core.update(&json!({"delete": {"query": "*:*"}}));
    site.line("publish").exits(0).says("rebuilt with");
    assert_equals_export(site, core, other);
}

fn a_rejected_title_costs_only_itself_and_a_rejected_load_replaces_nothing(core: &Core) {
    let library = Library::new();
    feed(&library.site, core, "vufind");
    let mapping = |rule| {
        let text = format!("extends: vufind\nfields: {{unknown: {rule}}}");
        library.site.write("normalization-rules/outputs/vufind.yaml", text);
    };
    let publish = || library.site.bibpipe(&["publish"]);
    mapping("500$a");
    let odd = book("odd", 99).replace("=300", "=500  \\\\$aOdd.\n=300");
    library.deliver("north", (0..9).map(|number| book(&number.to_string(), number)).chain([odd]));
    for _ in 0..2 {
        publish().exits(1).says("north.odd was rejected").says("unknown field 'unknown'");
        assert_eq!(core.documents().len(), 9);
    }
    library.deliver("north", [book("odd", 99)]);
    publish().exits(0).says("1 title sent");
    mapping("245$a");
    publish().exits(1).says("rejects too many titles");
    assert_eq!(core.documents().len(), 10);
}

/// Makes the requests that VuFind's deduplication makes.
fn a_search_finds_the_merged_document_and_its_members(core: &Core) {
    let site = consortium();
    let settings = fs::read_to_string(site.path("bibpipe.yaml")).unwrap();
    let settings = settings.replace("http://localhost:8983/solr/biblio", &core.url);
    assert!(settings.contains(&core.url));
    site.write("bibpipe.yaml", settings);
    site.line("publish").exits(0);
    let search = |filter: &str| {
        let query = "q=topic:rivers&fq=-merged_child_boolean:true&facet=true&facet.field=building";
        let (_, reply) = call("GET", &format!("{}/select?{query}{filter}", core.url), "").unwrap();
        serde_json::from_str::<Value>(&reply).unwrap()["response"]["docs"].take()
    };
    let found = search("&fq=building:%222/east/Science/Maps/%22");
    let [merged] = &found.as_array().unwrap()[..] else { panic!("{found}") };
    assert_eq!(
        json!([merged["merged_boolean"], merged["record_format"], merged["local_ids_str_mv"]]),
        json!([true, "merged", ["north.1", "south.2", "east.70"]])
    );
    has_each_librarys_copy(&merged["barcode_str_mv"].to_string());
    assert_eq!(search("&fq=building:%222/north/MAIN/RARE/%22"), json!([]));

    let all = core.documents();
    assert_eq!(
        ["merged_child_boolean", "dedup_id_str_mv", "record_format", "barcode_str_mv"]
            .map(|name| all["south.2"][name].clone()),
        [json!(true), json!(["dedupmrg1"]), json!("marc"), json!(["32001"])]
    );
    assert!(all["north.2"].get("merged_child_boolean").is_none());

    site.line("publish --rebuild").exits(0);
    for source in ["south", "east"] {
        site.line(&format!("run {source} --type delete_source --yes")).exits(0);
    }
    site.line("publish").exits(0);
    let all = core.documents();
    assert_eq!(Vec::from_iter(all.keys()), ["north.1", "north.2"]);
    assert!(all["north.1"].get("merged_child_boolean").is_none());
}

fn real_records_all_fit(core: &Core) {
    let site = Site::new();
    for (file, rules, holdings) in [
        ("libraries/pennstate-with-holdings.mrc.gz", "marc21", "symphony"),
        ("holdings/alma_itm_hld_temple.xml", "marc21", "alma"),
        ("holdings/koha_995_unimarc_sru.xml", "unimarc", "koha"),
    ] {
        let name = file.rsplit('/').next().unwrap();
        site.write(
            &format!("in/{holdings}/{name}"),
            fs::read(shared(&format!("data/{file}"))).unwrap(),
        );
        let harvest = format!("harvest: {{method: copy, directory: in/{holdings}, settle: 0s}}");
        let pipe = format!("{harvest}\nnormalization: {rules}\nholdings: {holdings}");
        site.write(&format!("pipes/{holdings}.yaml"), pipe);
        site.run(holdings);
    }
    feed(&site, core, "vufind_dedup");
    site.line("publish").exits(0);
    assert_equals_export(&site, core, "vufind_dedup");
}

/// One test, as Solr takes longer to start than they all take to run.
#[test]
#[ignore = "needs Solr, from .ci/setup.d/publish.sh, and the reference data"]
fn a_core_with_vufinds_fields_follows_the_catalog() {
    let solr = Solr::start();
    let core = |name| vufind_core(&solr, name);
    follows_changes_and_a_new_mapping(&core("titles"), "vufind", "vufind_dedup");
    follows_changes_and_a_new_mapping(&core("members"), "vufind_dedup", "vufind");
    a_rejected_title_costs_only_itself_and_a_rejected_load_replaces_nothing(&core("rejects"));
    a_search_finds_the_merged_document_and_its_members(&core("consortium"));
    solr_documents_belong_to_one_catalog(&solr);
    real_records_all_fit(&core("real"));
}

#[test]
fn the_service_feeds_one_engine_while_another_is_down() {
    let (library, (sent, calls)) = (Library::new(), mpsc::channel());
    let url = stand_in(move |_, body| {
        let _ = sent.send(body.to_owned());
        (200, json!({"response": {"numFound": 0}}))
    });
    let down =
        format!("{{type: opensearch, server: 'http://127.0.0.1:{}', retries: 0}}", free_port());
    let outputs =
        format!("outputs: {{down: {down}, vufind: {{type: solr, server: '{url}/biblio'}}}}");
    library.site.write("bibpipe.yaml", outputs);
    let _service = serve(&library.site);
    for number in 0..2 {
        library.deliver("north", [book(&number.to_string(), number)]);
        let id = format!("\"north.{number}\"");
        eventually("Solr to get the title", || calls.try_iter().any(|body| body.contains(&id)));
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
