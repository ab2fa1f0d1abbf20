//! Merged titles in MARC, in VuFind's documents and in the provider, with every library's copies.

use std::collections::BTreeMap;

use regex::Regex;
use serde_json::{Value, json};

use super::{
    export::next_second,
    history::{Library, book, by_id, deletion, record},
    oai::texts,
    servers::{call, eventually, serve},
};
use crate::{rules::manual::follow, support::Site};

/// The site of `docs/consortium.md`, after all its examples have run.
pub fn consortium() -> Site {
    let site = Site::new();
    follow("docs/consortium.md", &site);
    site
}

pub fn has_each_librarys_copy(text: &str) {
    for barcode in ["31001", "32001", "33001"] {
        assert!(text.contains(barcode), "{barcode} is not in {text}");
    }
    for private in ["32002", "office", "patron 4417"] {
        assert!(!text.contains(private), "{private} is in {text}");
    }
}

/// Each record of MARCXML as lines such as `245 10$aTitle`.
fn marc_lines(xml: &str) -> Vec<Vec<String>> {
    let replacements = [
        (r#"<datafield tag="(...)" ind1="(.)" ind2="(.)">\s*"#, "$1 $2$3"),
        (r#"<subfield code="(.)">([^<]*)</subfield>\s*"#, "$$$1$2"),
        (r#"<controlfield tag="(...)">"#, "$1 "),
        ("<leader>", "LDR "),
        ("<[^>]*>", ""),
    ];
    let lines = |record: &str| {
        let text = replacements.iter().fold(format!("<record{record}"), |text, (pattern, with)| {
            Regex::new(pattern).unwrap().replace_all(&text, *with).into_owned()
        });
        text.lines().map(|line| line.trim().to_owned()).filter(|it| !it.is_empty()).collect()
    };
    xml.split("<record").skip(1).map(lines).collect()
}

fn merged_marc(site: &Site) -> Vec<Vec<String>> {
    marc_lines(&site.line("export --merged --format marcxml").exits(0).stdout)
}

#[track_caller]
fn assert_has(record: &[String], expected: &[&str]) {
    for line in expected {
        assert!(record.iter().any(|own| own == line), "{line} is not in {record:#?}");
    }
}

fn with(book: String, fields: &str) -> String {
    format!("{}\n{fields}\n\n", book.trim_end())
}

#[test]
fn the_consortium_page_works_and_every_output_has_each_librarys_copy() {
    let site = consortium();
    for options in ["", "--format marc", "--format marcxml", "--format solr"] {
        has_each_librarys_copy(&site.line(&format!("export --merged {options}")).exits(0).stdout);
    }
    has_each_librarys_copy(&site.line("export --format marcxml").exits(0).stdout);
    assert_has(
        &merged_marc(&site)[0],
        &[
            "852   $0(east)901$aeast$bScience$cMaps$hTC555 .R44$5east",
            "876   $0(east)901$jchecked_out$p33001$5east",
            "852   $0(north)1-1$anorth$bMAIN$cGEN$hTC555 .R44$5north",
            "876   $0(north)1-1$javailable$p31001$yBK$5north",
            "650  0$aRivers$vMaps.",
        ],
    );

    assert!(!merged_marc(&site).concat().iter().any(|line| line.starts_with('9')));

    // Another bibpipe reads the same holdings from that.
    let copy = Site::new();
    copy.pipe("union", "holdings: marc21");
    copy.write("in/union/1.mrc", site.line("export --merged --format marc --id-in-001").stdout);
    copy.run("union");
    let holdings = by_id(copy.export())["union.dedupmrg1"]["holdings"].as_array().unwrap().clone();
    let shelves = holdings.iter().map(|it| json!([it["location"], it["items"][0]["barcode"]]));
    assert_eq!(
        Value::from_iter(shelves),
        json!([["GEN", "31001"], ["stacks", "32001"], ["Maps", "33001"]])
    );

    // The page's Solr is not this test's to call.
    site.write("bibpipe.yaml", "matching: {prefer_sources: [north]}");
    let (_service, url) = serve(&site);
    let get = "verb=GetRecord&identifier=oai:bibpipe.local:dedupmrg1&metadataPrefix";
    let page = |path: &str| call("GET", &format!("{url}{path}"), "").unwrap().1;
    has_each_librarys_copy(&page(&format!("/oai/merged?{get}=marc21")));
    has_each_librarys_copy(&page("/oai?verb=ListRecords&metadataPrefix=marc21"));
    has_each_librarys_copy(&page("/api/groups/dedupmrg1"));
    has_each_librarys_copy(&page("/record?id=dedupmrg1"));
    assert_eq!(texts(&page(&format!("/oai/merged?{get}=pnx")), "availlibrary").len(), 3);
}

#[test]
fn a_merged_record_has_what_only_another_member_has() {
    let library = Library::new();
    library.site.write("bibpipe.yaml", "matching: {prefer_sources: [north]}");
    let link = "=856  41$uhttps://books.example/1";
    let north = format!("=520  \\\\$aOurs.\n=780  00$tOlder\n=852  \\\\$bMain$xSecret\n{link}");
    let south = format!(
        "=035  \\\\$a(DLC)7\n=490  0\\$aWaterways\n=520  \\\\$aTheirs.\n=650  \\0$6880-01$aRivers.\n\
         =852  \\\\$bEast$hA1\n=876  \\\\$p9$zFor a patron\n{link}\n=856  41$uhttps://south.example/1"
    );
    library.deliver("north", [with(book("1", 1), &north)]);
    library.deliver("south", [with(book("2", 1), &south)]);

    let display = &library.merged()["dedupmrg1"]["pnx"]["display"];
    assert_eq!(
        json!([display["description"], display["subject"], display["relation"]]),
        json!([["Ours."], ["Rivers"], ["$$CEarlier title$$VOlder", "$$CSeries$$VWaterways"]])
    );
    let [marc] = &merged_marc(&library.site)[..] else { panic!("one title") };
    let from = |tag: &str| Vec::from_iter(marc.iter().skip_while(|line| !line.starts_with(tag)));
    assert_eq!(
        from("035")[..4],
        ["035   $a(OCoLC)1001", "035   $a(DLC)7", "035   $a(north)1", "035   $a(south)2"]
    );
    assert_eq!(
        from("490"),
        [
            "490 0 $aWaterways",
            "520   $aOurs.",
            "650  0$aRivers.",
            "780 00$tOlder",
            "856 41$uhttps://books.example/1$5north$5south",
            "856 41$uhttps://south.example/1$5south",
            "852   $bMain$5north",
            "852   $bEast$hA1$5south",
            "876   $p9$5south",
        ]
    );
}

#[test]
fn colliding_001s_are_named_and_the_titles_ids_can_take_their_place() {
    let library = Library::new();
    library.deliver("north", [book("1", 1), book("2", 2)]);
    library.deliver("south", [book("1", 3), book("5", 2)]);
    let export =
        |more: &str| library.site.line(&format!("export --merged --format marcxml {more}"));
    export("").exits(0).says("its 001 is also that of a title").says("south.1 (1)");
    let numbers = |more: &str| {
        let output = export(&format!("--id-in-001 {more}")).exits(0);
        assert!(!output.stderr.contains("warning"), "{}", output.stderr);
        let records = marc_lines(&output.stdout).into_iter();
        Vec::from_iter(records.map(|record| format!("{} {}", &record[0][9..10], record[1])))
    };
    assert_eq!(numbers(""), ["n 001 north.1", "n 001 dedupmrg1", "n 001 south.1"]);
    let since = next_second();
    library.deliver("south", [deletion("5")]);
    assert_eq!(
        numbers(&format!("--since {since}")),
        ["d 001 dedupmrg1", "n 001 north.2", "d 001 south.5"]
    );
    library.site.line("export --id-in-001").exits(2).says("is for MARC");
}

#[test]
fn a_title_with_too_many_items_for_binary_marc_keeps_its_locations() {
    let library = Library::new();
    let items = String::from_iter((0..2500).map(|item| format!("\n=876  \\\\$p3100000{item}")));
    for (pipe, place) in [("north", "Main"), ("south", "Annex")] {
        library.deliver(pipe, [with(book("1", 1), &format!("=852  \\\\$b{place}{items}"))]);
    }
    let output = library.site.line("export --merged --format marc").exits(0);
    let output = output.says("its items were left out").says("bMain").says("bAnnex");
    assert!(!output.stdout.contains("3100000"));
}

fn load(site: &Site, rules: &str, file: &str, content: &str) {
    let harvest = format!("harvest: {{method: copy, directory: in/{rules}, settle: 0s}}");
    site.write(&format!("pipes/{rules}.yaml"), format!("{harvest}\nnormalization: {rules}"));
    site.write(&format!("in/{rules}/{file}"), content);
    site.run(rules);
}

#[test]
fn other_formats_reach_merged_marc_through_crosswalks() {
    let site = Site::new();
    load(
        &site,
        "dublin_core",
        "1.xml",
        r#"<oai_dc:dc xmlns:oai_dc="http://www.openarchives.org/OAI/2.0/oai_dc/" xmlns="http://purl.org/dc/elements/1.1/">
        <identifier>https://papers.example/7</identifier><title>The silt of $$x^2$$ : a survey</title>
        <creator>Lind, Per</creator><creator>Heron Trust</creator><date>2019-03</date>
        <subject>Estuaries</subject><type>Thesis</type><language>en</language></oai_dc:dc>"#,
    );
    load(
        &site,
        "kbart",
        "1.csv",
        "publication_title,online_identifier,date_first_issue_online,title_url,title_id\n\
         Estuary notes,0317-8471,1990,https://journals.example/en,en\n",
    );
    load(
        &site,
        "unimarc",
        "1.mrk",
        r"=LDR  00000nam0\2200000\\\450\
=001  u1
=010  \\$a0-306-40615-2$bbr.
=100  \\$a20190304d2019\\\\m\\y0frey50\\\\\\ba
=101  0\$afre
=200  1\$a<<Les >>fleuves$eun atlas$fAlma Reed$gtraduit par Per Lind
=210  \\$aLyon$cHéron$d2019
=215  \\$a298 p.$cill.$d28 cm
=606  \\$aCours d'eau$yFrance$xHistoire$2rameau
=700  \1$aReed$bAlma$f1961-$4070
=702  \1$aLind$bPer$4730
",
    );
    let [dc, kbart, unimarc] = &merged_marc(&site)[..] else { panic!("three titles") };
    assert_has(
        dc,
        &[
            "LDR 00000ntm a22000007c 4500",
            "008 000000s2019    xx |||||om||||||||||eng|d",
            "100 1 $aLind, Per",
            "245 14$aThe silt of $$x^2$$$ba survey",
            "650  4$aEstuaries",
            "700 0 $aHeron Trust",
            "856 40$uhttps://papers.example/7$5dublin_core",
        ],
    );
    assert_has(
        kbart,
        &[
            "LDR 00000nas a22000007c 4500",
            "022   $a0317-8471",
            "245 00$aEstuary notes",
            "856 40$uhttps://journals.example/en$zFrom 1990$5kbart",
        ],
    );
    assert_eq!(
        unimarc[..],
        [
            "LDR 00000nam a2200000uc 4500",
            "001 u1",
            "008 190304s2019    xx |||||||||||||||||fre|d",
            "020   $a0-306-40615-2$qbr.",
            "035   $a(unimarc)u1",
            "041   $afre",
            "100 1 $aReed, Alma$d1961-$4aut",
            "245 14$aLes fleuves$bun atlas$cAlma Reed ; traduit par Per Lind",
            "264  1$aLyon$bHéron$c2019",
            "300   $a298 p.$bill.$c28 cm",
            "650  7$aCours d'eau$zFrance$xHistoire$2rameau",
            "700 1 $aLind, Per$4trl",
        ]
    );
    site.line("export --format marcxml --source unimarc").exits(0).says(r#"tag="200""#);
    site.line("export --format marcxml").exits(1).says("`--merged` converts it");

    let own = "normalization-rules/crosswalks/kbart.yaml";
    site.write(own, "extends: kbart\nfields:\n  022:\n  590: {subfields: {a: pipe.source}}");
    let changed = &merged_marc(&site)[1];
    assert_has(changed, &["590   $akbart", "245 00$aEstuary notes"]);
    assert!(!changed.iter().any(|line| line.starts_with("022")));
    for (text, said) in [
        ("fields: {24: {subfields: {a: display.title}}}", "is not the tag of a data field"),
        ("fields: {245: {indicators: '1'}}", "indicators are two characters"),
        ("fields: {245: {copy: {a: a}}}", "`copy` needs a field"),
        ("fields: {245: {for_each: title, copy: {a: a}}}", "neither a tag nor a PNX field"),
        ("positions: {008/40: {value: a}}", "is no part of the leader"),
    ] {
        site.write(own, text);
        site.line("validate").exits(2).says("crosswalks/kbart.yaml:1").says(said);
    }
    site.write(own, "");
    site.line("validate").exits(2).says("crosswalks/kbart.yaml").says("makes no title");
}

#[test]
fn vufinds_facets_and_call_numbers_are_filled() {
    let library = Library::new();
    let shelved = ["TC55.5.R44 2019", "TC555 .A2", "TC555.2 .A1", "TC1555.B3", "TD1 .Z9"];
    let records = shelved.iter().enumerate().map(|(number, shelf)| {
        let fields = format!("=852  0\\$bArts/Music$cStacks$h{shelf}");
        with(book(&number.to_string(), number as u32), &fields)
    });
    library.deliver("north", records);
    let score =
        record("score", "=245  00$aSongs.\n=300  \\\\$a1 score :$bill.").replace("nam", "ncm");
    library.deliver("south", [score]);
    let output = library.site.line("export --merged --format solr").exits(0);
    let documents: Vec<Value> = serde_json::from_str(&output.stdout).unwrap();
    let expected = json!({
        "building": ["0/Arts Music/", "1/Arts Music/Stacks/"], "illustrated": "Not Illustrated",
        "callnumber-raw": ["TC55.5.R44 2019"], "callnumber-first": "T - Technology",
        "callnumber-label": "TC55", "callnumber-sort": "TC 0055.5 R44 2019",
    });
    for (name, value) in expected.as_object().unwrap() {
        assert_eq!(&documents[0][name], value, "{name}");
    }
    assert!(documents[0]["callnumber-subject"].as_str().unwrap().starts_with("TC - Hydraulic"));
    assert!(documents[..5].is_sorted_by_key(|it| it["callnumber-sort"].as_str().unwrap()));
    assert_eq!(
        json!([documents[5]["format"], documents[5]["illustrated"], documents[5]["building"]]),
        json!([["Musical Score"], "Illustrated", null])
    );
}

fn ask_merged(url: &str, query: &str) -> String {
    let (status, xml) = call("GET", &format!("{url}/oai/merged?{query}"), "").unwrap();
    assert_eq!(status, 200, "{xml}");
    xml
}

/// Applies a harvest of `/oai/merged` to a copy of titles by id, and gives the date to go on from.
fn harvest(url: &str, from: &str, copy: &mut BTreeMap<String, Vec<String>>) -> String {
    let (mut query, mut date) = (format!("metadataPrefix=pnx&from={from}"), None);
    loop {
        let page = ask_merged(url, &format!("verb=ListRecords&{query}"));
        date.get_or_insert(texts(&page, "responseDate").remove(0));
        for item in page.split("<header").skip(1) {
            let id = texts(item, "identifier")[0].replace("oai:bibpipe.local:", "");
            match item.starts_with(" status") {
                true => copy.remove(&id),
                false => copy.insert(id, [texts(item, "title"), texts(item, "recordid")].concat()),
            };
        }
        match texts(&page, "resumptionToken").pop().filter(|token| !token.is_empty()) {
            Some(token) => query = format!("resumptionToken={token}"),
            None => return date.unwrap(),
        }
    }
}

fn harvests_follow_merges_and_splits(site: Site) {
    let (library, mut random) = (Library::on(site), fastrand::Rng::with_seed(5));
    let settings = std::fs::read_to_string(library.site.path("bibpipe.yaml")).unwrap_or_default();
    library.site.write("bibpipe.yaml", format!("{settings}oai: {{page_size: 7}}"));
    (0..2).for_each(|_| library.shuffle(&mut random, 20));
    let (_service, url) = serve(&library.site);
    let (mut copy, mut from) = (BTreeMap::new(), "2000-01-01T00:00:00Z".to_owned());
    for _ in 0..3 {
        library.shuffle(&mut random, 8);
        next_second();
        from = harvest(&url, &from, &mut copy);
        let pnx = library.site.line("export --merged --format pnx").exits(0).stdout;
        let titles = pnx.split("<record>").skip(1).map(|title| {
            let ids = texts(title, "recordid");
            (ids[0].clone(), [texts(title, "title"), ids].concat())
        });
        assert_eq!(copy, BTreeMap::from_iter(titles));
        assert!(copy.keys().any(|id| id.starts_with("dedupmrg")));
    }
    let nothing_new = format!("verb=ListIdentifiers&metadataPrefix=pnx&from={from}");
    assert!(ask_merged(&url, &nothing_new).contains("noRecordsMatch"));
    assert!(ask_merged(&url, "verb=ListSets").contains("noSetHierarchy"));
    let identity = ask_merged(&url, "verb=Identify");
    assert_eq!(texts(&identity, "baseURL"), [format!("{url}/oai/merged")]);

    library.site.write("bibpipe.yaml", format!("{settings}oai: {{sources: [north]}}"));
    eventually("the south's records to go", || {
        harvest(&url, &from, &mut copy);
        !copy.values().flatten().any(|text| text.starts_with("south."))
    });
    assert!(copy.keys().any(|id| id.starts_with("dedupmrg")));
}

#[test]
fn harvests_of_merged_titles_follow_merges_and_splits() {
    harvests_follow_merges_and_splits(Site::new());
}

#[test]
#[ignore = "needs PostgreSQL"]
fn harvests_of_merged_titles_follow_merges_and_splits_on_postgres() {
    harvests_follow_merges_and_splits(Site::on_postgres());
}
