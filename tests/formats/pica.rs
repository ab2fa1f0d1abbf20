//! PICA+ in each of its forms, with its paths and its copies.

use serde_json::{Value, json};

use super::{pnx, with_set};

const PLAIN: &str = "\
002@ $0Aau
003@ $0123
021A $aDie @Flüsse$dfür 5 $$
028C/01 $dPer$aLind
101@ $a20
203@/01 $0901
209A/01 $fLS$aGO 607$du$x00
220B/01 $aBought from a patron

002@ $0Aau
003@ $0456
021A $aSchlick
";

fn normalized() -> String {
    let marked = PLAIN.replace("$$", "\0").replace('$', "\u{1F}").replace('\0', "$");
    marked.replace('\n', "\u{1E}").replace("\u{1E}\u{1E}", "\u{1E}\n") + "\n"
}

/// Each record as XML, with these names for a field, its tag and occurrence, a subfield and its code.
fn xml([field, tag, occurrence, subfield, code]: [&str; 5]) -> Vec<String> {
    let write = |line: &str| {
        let (name, subfields) = line.split_once(" \u{1F}").unwrap();
        let (name, number) = name.split_once("/0").unwrap_or((name, ""));
        let subfields = subfields
            .split('\u{1F}')
            .map(|text| format!("<{subfield} {code}='{}'>{}</{subfield}>", &text[..1], &text[1..]));
        let subfields = String::from_iter(subfields);
        format!("<{field} {tag}='{name}' {occurrence}='{number}'>{subfields}</{field}>")
    };
    normalized().lines().map(|line| line.split_terminator('\u{1E}').map(write).collect()).collect()
}

fn ppxml() -> String {
    let records =
        xml(["tag", "id", "occ", "subf", "id"]).join("</global></record><record><global>");
    format!("<collection><record><global>{records}</global></record></collection>")
}

fn described(file: impl AsRef<[u8]>) -> Vec<Value> {
    let site = with_set("pica", file);
    assert_eq!(site.run("north")["added"], 2);
    let parts = |it: &Value| json!([it["id"], it["pnx"]["display"], it["holdings"]]);
    site.export().iter().map(parts).collect()
}

#[test]
fn every_form_gives_the_same_titles_and_copies() {
    let expected = described(PLAIN);
    assert_eq!(expected[0][1]["title"][0], "Die Flüsse : für 5 $");
    assert_eq!(expected[0][1]["contributor"][0], "Lind, Per");
    let copy = json!({"source": "north", "library": "20", "location": "LS", "call_number": "GO 607",
        "items": [{"id": "901", "status": "available"}]});
    assert_eq!(expected[0][2], json!([copy]));

    let in_sru =
        xml(["datafield", "tag", "occurrence", "subfield", "code"]).into_iter().map(|it| {
            format!(
                "<record><recordSchema/><recordData><record>{it}</record></recordData></record>"
            )
        });
    let in_sru = String::from_iter(in_sru);
    let from_winibw = normalized().replace('\u{1F}', "ƒ").replace('\u{1E}', "\r\n");
    let from_winibw = from_winibw.replace("101@", "\r\n[20] Heron\r\n101@");
    for file in [
        normalized(),
        normalized().replace('\n', "\u{1D}"),
        format!("12     \u{1E}{}", normalized()),
        format!("\u{FEFF}{}", PLAIN.replace('\n', "\r\n").replace('ü', "u\u{308}")),
        from_winibw.replace("002@", "SET: S1 [2] TTL: 1\r\n\r\nEingabe: 0001:01-01-20\r\n002@"),
        format!("<searchRetrieveResponse><records>{in_sru}</records></searchRetrieveResponse>"),
        ppxml(),
    ] {
        assert_eq!(described(&file), expected, "{file}");
    }
}

#[test]
fn a_bad_record_fails_alone_and_a_cut_file_is_refused() {
    for (bad, reason) in [
        ("003@ $09\n021! $aMud\n", "not a PICA tag"),
        ("003@ $09\nMud\n", "a line is not a PICA field"),
        ("003@ $09\n021A $aMud $ 5\n", "code is not a letter or digit"),
        ("003@ $08\n021A $aMud\n003@ $09\n", "records have run together"),
    ] {
        let site = with_set("pica", format!("{bad}\n{PLAIN}"));
        let counts = site.run("north");
        assert_eq!((&counts["added"], &counts["failed"]), (&2.into(), &1.into()), "{bad}");
        site.line("failed north").says(reason);
    }
    let file = normalized();
    with_set("pica", &file[..file.len() - 4]).line("run north").exits(1).says("cut short");
    let endless = format!("003@ $01\n021A {}\n", "$a".repeat(1_100_000));
    with_set("pica", endless).line("run north").exits(1).says("limit of a million");
}

#[test]
fn a_pipe_for_marc_is_told_which_set_reads_pica() {
    let site = with_set("marc21", ppxml());
    site.line("preview north in/north/delivery").says("it is a PICA record").says("such as pica");
    let site = with_set("pica\nholdings: koha", PLAIN);
    site.line("validate").exits(2).says("these holdings are read from MARC");
}

#[test]
fn a_sites_own_xml_rules_still_read_ppxml_as_elements() {
    let site = with_set("own", ppxml());
    let rules = "reads: xml\nrecord_id: //tag[@id=003@]\nfields:\n  display.title: //tag[@id=021A]";
    site.write("normalization-rules/own.yaml", rules);
    site.run("north");
    assert_eq!(pnx(&site)[1]["display"]["title"][0], "Schlick");
}

#[test]
fn paths_tell_occurrences_and_letter_case_apart() {
    let record = "003@ $01\n021A $aMud$AOther\n028C $aA\n028C/01 $aB\n028C/12 $aC\n209A/03 $aD";
    let paths = [
        ("021A$a", json!("Mud")),
        ("021A.A", json!("Other")),
        ("021A", json!("Mud Other")),
        ("021A$a/0-1", json!("Mu")),
        ("028C$a", json!("A")),
        ("028C/01$a", json!("B")),
        ("028C/01-20$a", json!(["B", "C"])),
        ("02../*$a", json!(["Mud", "A", "B", "C"])),
        ("209A$a", json!("D")),
    ];
    let (mut fields, mut expect) = (json!({}), json!({}));
    for (number, (path, values)) in paths.into_iter().enumerate() {
        let name = format!("display.p{number}");
        (fields[&name], expect[&name]) = (path.into(), values);
    }
    let tests = json!([{"name": "paths", "record": record, "expect": expect}]);
    let site = with_set("own", "");
    let rules = json!({"reads": "pica", "fields": fields, "tests": tests});
    site.write("normalization-rules/own.yaml", rules.to_string());
    site.line("test").exits(0).says("1 passed");
    site.write("normalization-rules/own.yaml", "extends: pica\nfields: {display.lds01: 245$a}");
    site.line("validate").exits(2).says("own.yaml:2").says("a tag of four characters");
}

#[test]
fn a_site_can_name_and_hide_libraries_and_staff_notes_are_never_exported() {
    let site =
        with_set("pica\nholdings: own", PLAIN.replacen("\n\n", "\n101@ $a7\n203@/01 $02\n\n", 1));
    let set = "extends: pica\nnames: {library: {20: Heron}}\nlevel_1: {suppress_when: {101@$a: 7}}";
    site.write("normalization-rules/holdings/own.yaml", set);
    site.run("north");
    assert_eq!(pnx(&site)[0]["facets"]["library"], json!(["Heron"]));
    let marc = site.line("export --merged --format marcxml").exits(0).says("GO 607").stdout;
    assert!(!marc.contains("patron") && !site.export()[0].to_string().contains("patron"));
    site.line("query 209A$a").exits(0).says("north.123\tGO 607");
    site.line("show north.123").exits(0).says("028C/01 $dPer$aLind");
}

#[test]
fn a_gnd_record_is_an_authority_until_it_is_deleted() {
    let record = "002@ $0Tp1\n003@ $01\n028A $dAlma$aReed\n";
    let site = with_set("pica", record);
    assert_eq!(site.run("north")["added"], 1);
    assert!(site.export().is_empty());
    site.line("show north.1").exits(0).says("north.1: authority");
    site.write("in/north/later", format!("{record}008@ $azd\n"));
    assert_eq!(site.run("north")["deleted"], 1);
}
