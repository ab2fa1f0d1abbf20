use std::{thread, time::Duration};

use jiff::Timestamp;
use serde_json::{Value, json};

use super::history::{Library, book, by_id, deletion, record};

/// A time after all changes so far, which are dated to the second.
pub fn next_second() -> String {
    thread::sleep(Duration::from_millis(1050));
    Timestamp::now().strftime("%Y-%m-%dT%H:%M:%SZ").to_string()
}

#[test]
fn an_old_export_and_the_changes_since_give_todays() {
    let (library, mut random) = (Library::new(), fastrand::Rng::with_seed(2));
    let kinds =
        [&[][..], &["--merged"], &["--source", "north"], &["--merged", "--source", "north"]];
    let export = |kind: &[&str], more: &[&str]| {
        library.site.bibpipe(&[&["export"], kind, more].concat()).exits(0).json_lines()
    };
    (0..3).for_each(|_| library.shuffle(&mut random, 30));
    let (copies, since) = (kinds.map(|kind| by_id(export(kind, &[]))), next_second());
    assert_eq!(export(&[], &["--since", &since]).len(), 0);
    (0..2).for_each(|_| library.shuffle(&mut random, 15));
    for (kind, mut copy) in kinds.into_iter().zip(copies) {
        let (changes, whole) =
            (by_id(export(kind, &["--since", &since])), by_id(export(kind, &[])));
        assert!(changes.values().any(|line| line["deleted"] == true));
        assert!(whole.keys().any(|id| !changes.contains_key(id)));
        copy.extend(changes);
        copy.retain(|_, line| line["deleted"] != true);
        assert_eq!(copy, whole, "{kind:?}");
    }
}

#[test]
fn every_format_can_express_deletions() {
    let library = Library::new();
    library.deliver("north", [book("1", 1), book("2", 2)]);
    library.deliver("north", [deletion("1")]);
    let export = |format| {
        let call =
            ["export", "--since", "2020-01-01", "--fields", "display.type", "--format", format];
        library.site.bibpipe(&call).exits(0).says("next time, use --since")
    };
    export("csv").says("id,dedup_id,work_id,display.type,deleted").says("north.1,,,,yes");
    export("pnx").says("<deleted>true</deleted><recordid>north.1</recordid>");
    let solr: Value = serde_json::from_str(&export("solr").stdout).unwrap();
    assert_eq!(
        (&solr["add"]["doc"]["id"], &solr["delete"]["id"]),
        (&json!("north.2"), &json!("north.1"))
    );
    for format in ["marc", "marcxml"] {
        let copy = Library::new();
        copy.deliver("north", [book("1", 1)]);
        copy.site.write("in/north/changes", export(format).stdout);
        let counts = copy.site.run("north");
        assert_eq!((&counts["added"], &counts["deleted"]), (&json!(1), &json!(1)));
    }
    let call = ["export", "--since", "2020-01-01", "--format", "marc", "--merged"];
    library.site.bibpipe(&call).exits(2).says("no id for a merged record");
}

#[test]
fn solr_documents_have_vufinds_fields_and_a_site_can_change_them() {
    let library = Library::new();
    let fields = "=020  \\\\$a0306406152\n=100  1\\$aReed, Alma.\n=245  14$aThe river atlas :$bmaps /$cA. Reed.\n\
                  =260  \\\\$bQuay,$c2001.\n=300  \\\\$a90 p.\n=856  41$uhttps://maps.example/1$zScans";
    library.deliver("north", [record("1", fields)]);
    library.deliver("south", [record("1", fields)]);
    library.site.write(
        "pipes/texts.yaml",
        "harvest: {method: copy, directory: in/texts}\nnormalization: dublin_core",
    );
    library.site.write("in/texts/1.xml", r#"<oai_dc:dc xmlns:oai_dc="http://www.openarchives.org/OAI/2.0/oai_dc/" xmlns="http://purl.org/dc/elements/1.1/"><identifier>t</identifier><title>Silt</title><creator>Lind, Per</creator></oai_dc:dc>"#);
    library.site.run("texts");
    let export = || library.site.bibpipe(&["export", "--format", "solr", "--merged"]);
    let documents = || serde_json::from_str::<Vec<Value>>(&export().exits(0).stdout).unwrap();
    let [atlas, silt] = &documents()[..] else { panic!("two titles") };
    let expected = json!({
        "id": "dedupmrg1", "record_format": "marc", "title": "The river atlas : maps",
        "title_short": "The river atlas", "title_sub": "maps", "title_sort": "river atlas maps",
        "author": ["Reed, Alma"], "format": ["Book"], "language": ["English"], "publishDate": ["2001"],
        "url": ["https://maps.example/1"], "collection": ["north", "south"],
        "member_ids_str_mv": ["north.1", "south.1"],
    });
    expected
        .as_object()
        .unwrap()
        .iter()
        .for_each(|(name, value)| assert_eq!(&atlas[name], value, "{name}"));
    assert!(atlas["fullrecord"].as_str().unwrap().contains(r#"<subfield code="c">A. Reed."#));
    assert_eq!(
        json!([silt["record_format"], silt["author"], silt["fullrecord"]]),
        json!(["default", ["Lind, Per"], null])
    );

    let own = "normalization-rules/outputs/vufind.yaml";
    library.site.write(
        own,
        "extends: vufind\nmarcxml: none\nfields:\n  title: 245$a\n  url:\n  note_str_mv: 856$z",
    );
    let atlas = &documents()[0];
    let changed = ["title", "url", "note_str_mv", "fullrecord"].map(|name| &atlas[name]);
    assert_eq!(json!(changed), json!(["The river atlas :", null, ["Scans"], null]));
    library.site.write(own, "extends: vufind\nsingle: [titel]");
    export().exits(2).says("vufind.yaml:2").says("did you mean");
}

#[test]
fn a_column_that_no_record_fills_is_named() {
    let library = Library::new();
    library.deliver("north", [book("1", 1)]);
    let warnings = |more: &[&str]| {
        library.site.bibpipe(&[&["export", "--format", "csv"], more].concat()).exits(0).stderr
    };
    let told = warnings(&["--fields", "display.titel,search.title"]);
    assert!(told.contains("field display.titel") && !told.contains("search.title"), "{told}");
    assert_eq!(warnings(&[]), "");
}

#[test]
fn a_position_misses_nothing_after_the_clock_steps_back() {
    use diesel::{Connection, SqliteConnection, connection::SimpleConnection};

    let library = Library::new();
    let export = |since: &str| library.site.bibpipe(&["export", "--since", since]);
    let next =
        |since: &str| export(since).exits(0).stderr.split_whitespace().last().unwrap().to_owned();
    library.deliver("north", [book("1", 1)]);
    let position = next("1970-01-01");
    let path = library.site.path("var/catalog.sqlite");
    let mut catalog = SqliteConnection::establish(path.to_str().unwrap()).unwrap();
    catalog.batch_execute("CREATE TEMP TABLE seen AS SELECT max(position) FROM feed").unwrap();
    library.deliver("north", [book("2", 2)]);
    catalog
        .batch_execute("UPDATE feed SET at = at - 3600 WHERE position > (SELECT * FROM seen)")
        .unwrap();
    assert_eq!(Vec::from_iter(by_id(export(&position).json_lines()).into_keys()), ["north.2"]);
    let position = next(&position);
    assert_eq!(export(&position).exits(0).stdout, "");

    export(&position[..position.len() - 1]).exits(2).says("is not a position");
    let other = Library::new();
    other.deliver("north", [book("1", 1)]);
    other.site.bibpipe(&["export", "--since", &position]).exits(2).says("from another catalog");
}
