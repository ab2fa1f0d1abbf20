//! Files with no site or pipe.

use super::*;

fn three_books() -> String {
    book("a1", "Rivers", "=650  \\0$aRivers$zWales.\n=650  \\0$aRivers$zKent.\n")
        + &book("a2", "Lakes", "=650  \\0$aLakes.\n=245  10$a=1+1\n").replace("eng", "wel")
        + &book("a2", "Seas", "").replace("2001", "1987")
}

#[test]
fn a_marc_file_is_described_counted_and_checked() {
    let site = Site::new();
    site.write("a.mrk", three_books());
    let found = site.line("inspect a.mrk --json").exits(0).json();
    assert_eq!((&found["records"], &found["with_problems"]), (&json!(3), &json!(2)));
    let lists =
        ["formats", "encodings", "types", "languages", "decades"].map(|key| listed(&found[key]));
    assert_eq!(lists, ["mrk 3", "UTF-8 3", "book 3", "eng 2, wel 1", "1980s 1, 2000s 2"]);
    let subject = &found["fields"]["650$a"];
    assert_eq!((&subject["records"], &subject["occurrences"]), (&json!(2), &json!(3)));
    assert_eq!(listed(&subject["values"]), "Lakes. 1, Rivers 1");
    assert_eq!(listed(&found["fields"]["100^2"]["values"]), "# 3");
    assert_eq!(problems(&found), ["repeated_field 245", "repeated_id"]);
    assert_eq!(found["problems"][0]["examples"], json!([{"id": "a2", "value": "$a=1+1"}]));
    assert_eq!((&found["ids"], &found["catalog"]), (&json!([]), &Value::Null));

    site.line("inspect a.mrk")
        .exits(0)
        .says("3, 2 with problems")
        .says("245 is repeated")
        .says("66.7%");
    let csv = site.line("inspect a.mrk --csv --values 9").exits(0);
    csv.says("\nfield,650$a,,2,3,\n")
        .says("\nproblem,245,repeated_field,1,1,")
        .says("\ntype,,book,3,,");
    assert_eq!(std::fs::read_dir(site.path("")).unwrap().count(), 1);
}

#[test]
fn other_formats_are_recognized() {
    let dc = "<dc xmlns:d='http://purl.org/dc/elements/1.1/'><d:identifier>x1</d:identifier>\
        <d:title xml:lang='en'>Rivers</d:title><d:language>de</d:language><d:date>1994</d:date></dc>";
    let unimarc =
        "=LDR  00000nam\\\\2200000\\\\\\450\\\n=001  u1\n=101  0\\$afre\n=200  1\\$aFleuves\n";
    let onix = "<ONIXmessage><product><a001>p1</a001><a002>05</a002></product></ONIXmessage>";
    let crossref = r#"{"message": {"items": [{"DOI": "10.1/a", "title": ["A"]}, {"DOI": "10.1/b", "title": ["B"]}]}}"#;
    let pica = "002@ $0Aau\n003@ $0123456789\n021A $aFlüsse\n028C/01 $aReed$dAnn\n";
    let kbart = "publication_title\ttitle_id\nRivers\tr1\nRivers\tr1\n";
    let table = "Gifts of 2024\n\nTitle;Number;Note\r\nRiver atlas;g1;\r\nLake atlas;g2;torn\r\n";
    let json = r#"{"total": 2, "hits": {"items": [{"id": "j1", "by": {"name": "Reed"}}, {"id": "j2", "by": {}}]}}"#;
    let xml = "<shop><head><to>us</to></head><item n='1'><name>A <i>b</i></name></item><item n='2'><name/></item></shop>";
    for (content, records, set, field, id) in [
        (dc, 1, json!("dublin_core"), "title/@xml:lang", "identifier"),
        (unimarc, 1, json!("unimarc"), "200$a", "001"),
        (onix, 1, json!("onix"), "NotificationType", "RecordReference"),
        (crossref, 2, json!("crossref"), "title", "DOI"),
        (pica, 1, json!("pica"), "028C/01$a", "003@$0"),
        (kbart, 2, json!("kbart"), "title_id", ""),
        (table, 2, Value::Null, "Note", "Number"),
        (json, 2, Value::Null, "by/name", "id"),
        (xml, 2, Value::Null, "name/i", "@n"),
    ] {
        let found = inspected("delivery", content);
        assert_eq!(
            (&found["records"], &found["normalization"]),
            (&json!(records), &set),
            "{found}"
        );
        assert!(found["fields"][field]["records"].as_u64() >= Some(1), "{found}");
        assert_eq!(found["ids"][0]["path"].as_str().unwrap_or_default(), id, "{found}");
        assert_eq!(found["with_problems"], 0, "{found}");
    }
    let header = "<header><identifier>oai:a:1</identifier></header>";
    let found = inspected("a.xml", format!("<record>{header}<metadata>{dc}</metadata></record>"));
    assert_eq!(found["ids"][0]["path"], "header.identifier");
    assert_eq!([listed(&found["languages"]), listed(&found["decades"])], ["ger 1", "1990s 1"]);
}

#[test]
fn encodings_are_named() {
    let wide = "\u{FEFF}id,title\n1,Flüsse\n".encode_utf16().flat_map(u16::to_le_bytes);
    assert_eq!(listed(&inspected("a.csv", Vec::from_iter(wide))["encodings"]), "UTF-16LE 1");
    let marc8 =
        b"00064nam  2200049 a 4500001000200000245001200002\x1E1\x1E00\x1FaFl\xE8usse\x1E\x1D";
    let found = inspected("a.mrc", marc8);
    assert_eq!(listed(&found["encodings"]), "MARC-8 1");
    assert_eq!(listed(&found["fields"]["245$a"]["values"]), "Flüsse 1");

    let site = Site::new();
    site.write("a.csv", b"id,title\n1,Fl\xFCsse\n");
    site.line("inspect a.csv").says("1 unreadable").says("the text is not UTF-8");
    site.line("inspect a.csv --encoding latin-1").exits(0).says("Flüsse");
}

#[test]
fn what_is_not_records_or_is_cut_short_says_so() {
    let site = Site::new();
    site.write("letter.txt", "Dear colleague\nThe records follow next week\n");
    site.line("inspect letter.txt").exits(1).says("letter.txt: holds no records");
    site.write("page.xml", "<html><body><p><b>Sign</b></p><p><b>in</b></p></body></html>");
    site.line("inspect page.xml").exits(1).says("it is a web page");
    site.write("a.ris", "TY  - BOOK\nAU  - Reed, Ann\nTI  - Rivers, lakes\nER  - \n");
    site.line("inspect a.ris").exits(1).says("RIS");
    site.line("inspect none.mrc").exits(2).says("none.mrc is not a file");
    site.line("inspect").exits(2).says("name a file");
    site.write("cut.xml", "<modsCollection><mods><identifier>1</identifier></mods><mods><ti");
    let found = site.line("inspect cut.xml --json").exits(1).says("cut.xml: cut short").json();
    assert_eq!((&found["records"], problems(&found)), (&json!(1), vec!["damaged_file".into()]));
}

#[test]
fn query_takes_a_file() {
    let site = Site::new();
    site.write("a.mrk", three_books());
    let found = site.bibpipe(&["query", "a.mrk", "650$z", "display.title"]).exits(0);
    assert!(found.stdout.starts_with("a1\tWales. | Kent.\tRivers\n"), "{found:?}");
    let found =
        site.bibpipe(&["query", "--file", "a.mrk", "--count", "--when", "{008/35-37: eng}"]);
    assert_eq!(found.exits(0).stdout, "2 records\n");
    assert_eq!(site.line("query a.mrk 001 --limit 1").exits(0).stdout, "a1\ta1\n");
    site.write("a.csv", "Number,Shelf\n1,top\n2,top\n3,\"low\n");
    let found =
        site.line("query a.csv Shelf --count --json").exits(0).says("1 record can't be read");
    assert_eq!(found.json(), json!({"path": "Shelf", "value": "top", "records": 2}));
}

#[test]
fn short_tags_are_queried_by_their_reference_names() {
    let site = Site::new();
    let onix = "<ONIXmessage><product><a001>p1</a001><a002>03</a002>\
        <title><b202>01</b202><b203>Rivers</b203></title><b003>2001</b003></product></ONIXmessage>";
    site.write(
        "pipes/north.yaml",
        "harvest: {method: copy, directory: in, settle: 0s}\nnormalization: onix",
    );
    site.write("in/a.xml", onix);
    site.run("north");
    for line in ["query in/a.xml Title/TitleText", "query Title/TitleText --source north"] {
        site.line(line).exits(0).says("p1\tRivers");
    }
}

#[test]
fn a_finding_aid_needs_no_field_for_an_id() {
    let ead = "<ead><eadheader><eadid>ms7</eadid></eadheader><archdesc level='collection'>\
        <did><unittitle>Reed papers</unittitle></did>\
        <dsc><c01><did><unittitle>Letters</unittitle></did></c01></dsc></archdesc></ead>";
    let found = inspected("a.xml", ead);
    assert_eq!((&found["records"], &found["makes_ids"]), (&json!(2), &json!(true)));
    assert_eq!(found["ids"], json!([]));
}
