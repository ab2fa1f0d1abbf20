use std::{collections::BTreeSet, fs::File, process::Command};

use regex::Regex;
use serde_json::json;

use super::{
    export::next_second,
    history::{Library, book, deletion, record},
    servers::{call, logged, serve},
};
use crate::support::Site;

fn ask(url: &str, query: &str) -> String {
    let (status, xml) = call("GET", &format!("{url}/oai?{query}"), "").unwrap();
    assert_eq!(status, 200, "{xml}");
    let mut reader = quick_xml::Reader::from_str(&xml);
    while reader.read_event().expect(&xml) != quick_xml::events::Event::Eof {}
    xml
}

pub fn texts(xml: &str, element: &str) -> Vec<String> {
    let pattern = Regex::new(&format!("<{element}(?: [^>]*)?>([^<]*)<")).unwrap();
    pattern.captures_iter(xml).map(|found| found[1].to_owned()).collect()
}

fn books(numbers: std::ops::Range<u32>) -> impl Iterator<Item = String> {
    numbers.map(|number| book(&number.to_string(), number))
}

#[test]
fn every_verb_answers() {
    let library = Library::new();
    library
        .site
        .write("bibpipe.yaml", "oai: {name: R & D, domain: lib.example, sources: [north, lists]}");
    library.site.write(
        "pipes/lists.yaml",
        "harvest: {method: copy, directory: in/lists}\nnormalization: kbart",
    );
    library.site.write("in/lists/1.csv", "publication_title,title_id\nEstuary notes,7\n");
    library.site.run("lists");
    let fields =
        "=020  \\\\$a0306406152\n=245  00$a<b>Salt</b> & roads\n=856  41$uhttps://salt.example/";
    library.deliver("north", [record("a b%é", fields), book("2", 2)]);
    library.deliver("north", [deletion("2")]);
    library.deliver("south", [book("1", 1)]);
    let (_service, url) = serve(&library.site);
    let get = |id: &str, format: &str| {
        format!("verb=GetRecord&metadataPrefix={format}&identifier=oai:lib.example:{id}")
    };
    let odd = "north.a%2520b%2525%25C3%25A9";
    for (query, element, expected) in [
        ("verb=Identify".into(), "repositoryName", "R &amp; D"),
        ("verb=Identify".into(), "baseURL", &format!("{url}/oai")),
        ("verb=ListSets".into(), "setSpec", "lists north"),
        ("verb=ListMetadataFormats".into(), "metadataPrefix", "oai_dc marc21 pnx"),
        (
            "verb=ListMetadataFormats&identifier=oai:lib.example:lists.7".into(),
            "metadataPrefix",
            "oai_dc pnx",
        ),
        (get(odd, "oai_dc"), "identifier", "oai:lib.example:north.a%20b%25%C3%A9"),
        (get(odd, "oai_dc"), "dc:title", "&lt;b&gt;Salt&lt;/b&gt; &amp; roads"),
        (get(odd, "oai_dc"), "dc:identifier", "https://salt.example/ urn:isbn:9780306406157"),
        (get(odd, "pnx"), "sourcerecordid", "a b%é"),
        ("verb=ListIdentifiers&metadataPrefix=marc21".into(), "setSpec", "north north"),
        ("verb=ListRecords&metadataPrefix=pnx&set=lists".into(), "setSpec", "lists"),
    ] {
        assert_eq!(texts(&ask(&url, &query), element).join(" "), expected, "{query}");
    }
    for (query, expected) in [
        (get("north.2", "marc21"), r#"<header status="deleted">"#),
        (get("lists.7", "marc21"), r#"<error code="cannotDisseminateFormat">"#),
        (get("south.1", "pnx"), r#"<error code="idDoesNotExist">"#),
        (
            "verb=ListRecords&metadataPrefix=pnx&set=south".into(),
            r#"<error code="noRecordsMatch">"#,
        ),
        ("verb=ListRecords&resumptionToken=pnx.south.0.9999999999.0.1.".into(), "noRecordsMatch"),
        ("verb=ListRecords&metadataPrefix=pnx&until=2001-01-01".into(), "noRecordsMatch"),
        ("verb=Identify&%3Cx%00=1".into(), "<request>http"),
    ] {
        assert!(ask(&url, &query).contains(expected), "{query}");
    }
    let (_, posted) = call("POST", &format!("{url}/oai"), "verb=ListSets").unwrap();
    assert_eq!(texts(&posted, "setSpec"), ["lists", "north"]);
}

fn pages_stay_put(site: Site) {
    let library = Library::on(site);
    let settings = std::fs::read_to_string(library.site.path("bibpipe.yaml")).unwrap_or_default();
    library.site.write("bibpipe.yaml", settings + "oai: {page_size: 10}");
    library.deliver("north", books(0..30));
    let (_service, url) = serve(&library.site);
    let (mut query, mut listed) = ("metadataPrefix=oai_dc".to_owned(), Vec::new());
    for cursor in [0, 10, 20] {
        let page = ask(&url, &format!("verb=ListIdentifiers&{query}"));
        assert!(page.contains(&format!(r#"completeListSize="30" cursor="{cursor}""#)), "{page}");
        listed.extend(texts(&page, "identifier"));
        query = format!("resumptionToken={}", texts(&page, "resumptionToken")[0]);
        library.deliver(
            "north",
            [deletion(&cursor.to_string()), book("1", 50 + cursor), book("29", 80 + cursor)],
        );
    }
    assert_eq!(query, "resumptionToken=");
    assert_eq!(listed, Vec::from_iter((0..30).map(|id| format!("oai:bibpipe.local:north.{id}"))));
}

#[test]
fn pages_stay_put_while_records_change() {
    pages_stay_put(Site::new());
}

#[test]
#[ignore = "needs PostgreSQL"]
fn pages_stay_put_while_records_change_on_postgres() {
    pages_stay_put(Site::on_postgres());
}

#[test]
fn holdings_are_offered_only_in_their_bibs_and_without_private_notes() {
    let site = Site::new();
    site.pipe("north", "holdings: marc21");
    site.write("bibpipe.yaml", "oai: {page_size: 1}");
    let holdings =
        "=LDR  00000nx\\\\a22000001i\\4500\n=001  7\n=004  1\n=852  0\\$bMAIN$cannex$xsecret\n";
    site.write("in/north/1.mrk", holdings);
    site.write("in/north/2.mrk", String::from_iter(books(1..3)));
    site.run("north");
    let (_service, url) = serve(&site);
    let page = ask(&url, "verb=ListIdentifiers&metadataPrefix=oai_dc");
    assert_eq!(texts(&page, "identifier"), ["oai:bibpipe.local:north.1"]);
    assert!(page.contains(r#"completeListSize="2""#), "{page}");
    for format in ["marc21", "pnx"] {
        let page = ask(&url, &format!("verb=ListRecords&metadataPrefix={format}"));
        assert!(page.contains("annex") && !page.contains("secret"), "{page}");
    }
}

#[test]
fn mistakes_in_the_settings_are_named() {
    let library = Library::new();
    let set = |settings: &str| library.site.write("bibpipe.yaml", format!("oai: {{{settings}}}"));
    for (settings, cause) in [
        ("admin_email: systems", "is not one e-mail address"),
        ("base_url: library.example/oai", "is not the provider's address"),
    ] {
        set(settings);
        library.site.bibpipe(&["validate"]).exits(2).says("bibpipe.yaml:1").says(cause);
    }
    set(
        "admin_email: Systems <it@lib.example>, base_url: 'https://lib.example/oai/', sources: nroth",
    );
    let (_service, url) = serve(&library.site);
    let (_, xml) = call("GET", &format!("{url}/oai/?verb=Identify"), "").unwrap();
    assert_eq!(texts(&xml, "adminEmail"), ["it@lib.example"]);
    assert_eq!(texts(&xml, "baseURL"), ["https://lib.example/oai"]);
    assert!(logged(&library.site, "oai names no source") && logged(&library.site, "did you mean"));
}

#[test]
fn a_list_is_dated_before_any_change_that_is_still_being_written() {
    let library = Library::new();
    library.deliver("north", books(0..1));
    let (_service, url) = serve(&library.site);
    let date =
        || texts(&ask(&url, "verb=ListIdentifiers&metadataPrefix=pnx"), "responseDate").remove(0);
    // A run holds this from before it dates a batch until the batch is committed.
    let writing = File::create(library.site.path("var/catalog.locks/groups")).unwrap();
    writing.lock_shared().unwrap();
    let later = next_second();
    assert!(date() < later);
    drop(writing);
    assert!(date() >= later);
}

#[test]
fn another_bibpipe_takes_everything_and_then_the_changes() {
    let (library, copy) = (Library::new(), Site::new());
    library.site.write("bibpipe.yaml", "oai: {page_size: 7}");
    library.deliver("north", books(0..20));
    library.deliver("south", books(0..3));
    let (_service, url) = serve(&library.site);
    let formats = [("marc21", "marc21"), ("oai_dc", "dublin_core"), ("pnx", "pnx")];
    for (format, rules) in formats {
        let harvest = format!("{{method: oai, server: \"{url}/oai\", metadata_format: {format}}}");
        copy.write(
            &format!("pipes/{format}.yaml"),
            format!("harvest: {harvest}\nnormalization: {rules}"),
        );
        assert_eq!(copy.run(format)["added"], 23, "{format}");
    }
    library.deliver("north", [deletion("1"), book("2", 70), book("new", 71)]);
    library.site.bibpipe(&["run", "south", "--type", "delete_source", "--yes"]).exits(0);
    let titles = |site: &Site, source: &str| {
        let lines = site.bibpipe(&["export", "--source", source]).json_lines();
        BTreeSet::from_iter(lines.iter().map(|line| line["pnx"]["display"]["title"].to_string()))
    };
    for (format, _) in formats {
        let counts = copy.run(format);
        assert_eq!(
            json!([counts["added"], counts["updated"], counts["deleted"]]),
            json!([1, 1, 4])
        );
        assert_eq!(titles(&copy, format), titles(&library.site, "north"));
    }
}

#[test]
#[ignore = "needs Sickle, from .ci/setup.d/publish.sh"]
fn sickle_takes_everything_and_then_only_the_changes() {
    let library = Library::new();
    library.deliver("north", books(0..3000));
    let (_service, url) = serve(&library.site);
    let harvest = |arguments: &[&str]| {
        let mut python = Command::new("/opt/bibpipe-sickle/bin/python");
        python.args(["tests/publish/harvest.py", &format!("{url}/oai")]).args(arguments);
        let output = python.env("NO_PROXY", "127.0.0.1").output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        BTreeSet::from_iter(String::from_utf8(output.stdout).unwrap().lines().map(str::to_owned))
    };
    for format in ["oai_dc", "marc21", "pnx"] {
        let records = harvest(&[format]);
        assert!(
            records.len() == 3000 && !records.iter().any(|line| line.ends_with(" 0")),
            "{format}"
        );
    }
    let since = next_second();
    library.deliver("north", [deletion("1"), book("2", 7000), book("3", 3)]);
    let changes = Vec::from_iter(harvest(&["marc21", &since]));
    // Sickle counts kinds of element: leader, controlfield, datafield and subfield.
    assert_eq!(changes, ["oai:bibpipe.local:north.1 deleted", "oai:bibpipe.local:north.2 4"]);
}

fn harvesters_follow_the_offered_sources(site: Site) {
    let library = Library::on(site);
    let settings = std::fs::read_to_string(library.site.path("bibpipe.yaml")).unwrap_or_default();
    let offer = |sources: &str| {
        let oai = format!("oai: {{domain: a, page_size: 2, sources: [{sources}]}}");
        library.site.write("bibpipe.yaml", format!("{settings}{oai}"));
    };
    library.deliver("north", books(0..2));
    library.deliver("south", books(0..3));
    offer("north");
    let (_service, url) = serve(&library.site);
    let changes = |from: &str| {
        let (mut query, mut all) = (format!("metadataPrefix=pnx&from={from}"), Vec::new());
        while query != "resumptionToken=" {
            let page = ask(&url, &format!("verb=ListIdentifiers&{query}"));
            assert!(texts(&page, "datestamp").iter().all(|date| date.as_str() >= from), "{page}");
            for header in page.split("<header").skip(1) {
                let sign = if header.starts_with(" status=\"deleted\"") { "-" } else { "+" };
                all.push(texts(header, "identifier")[0].replace("oai:a:", sign));
            }
            query = format!("resumptionToken={}", texts(&page, "resumptionToken").concat());
        }
        all.join(" ")
    };
    assert_eq!(changes("2020-01-01"), "+north.0 +north.1");
    let from = next_second();
    offer("south");
    assert_eq!(changes(&from), "-north.0 -north.1 +south.0 +south.1 +south.2");
    let record = ask(&url, "verb=GetRecord&metadataPrefix=pnx&identifier=oai:a:north.0");
    assert!(record.contains("status=\"deleted\"") && !record.contains("<metadata>"), "{record}");

    let later = next_second();
    library.deliver("north", [book("private", 9), book("1", 8)]);
    assert_eq!(changes(&later), "");
    assert!(!changes(&from).contains("private"));
    offer("north, south");
    assert_eq!(changes(&later), "+north.0 +north.1 +north.private");
}

#[test]
fn a_change_of_sources_reaches_an_incremental_harvester() {
    harvesters_follow_the_offered_sources(Site::new());
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_change_of_sources_reaches_an_incremental_harvester_on_postgres() {
    harvesters_follow_the_offered_sources(Site::on_postgres());
}
