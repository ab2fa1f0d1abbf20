//! Damages paths at random. A set then gives an error with its location, or runs without a panic.

use std::panic::{AssertUnwindSafe, catch_unwind};

use super::*;
use crate::{
    model::fuzzing,
    record::{Content, Element, Row},
};

#[rustfmt::skip]
const FRAGMENTS: &[&[u8]] = &[
    b"$", b"$a", b"$*", b"-", b"/", b"//", b"^", b"[", b"]", b"#", b"@", b"=", b".", b"*", b":", b"\"", b" ", b"X",
    b"0", b"9", b"99999999999999999999", b"18446744073709551615", b"LDR", b"\xC3\xA9", b"\xE6\xB2\xB3",
];

const MARC_PATHS: &str = "245$a$b 245$a-c 6XX$* LDR/06-07 008/35-37 100$a/01-03 245^2 650[0]$a 650[#] \
                          $a ind1 tag /00-01 . display.b pipe.name header.sets 880 001";
const TREE_PATHS: &str = "name/part */part //part name/@type name[@type=a]/part . /name m:name";
const COLUMNS: &str = "Title 2 /2024 row année";

/// Each place where a path may stand, as `PATH`.
const RULES: &[&str] = &[
    "fields: {display.b: {value: b}, display.a: PATH}",
    "fields: {display.a: {value: a, when: {PATH: {length: 2}}}}",
    "fields: {display.a: {for_each: OUTER, from: PATH}}",
    "fields: {display.a: {for_each: PATH, value: a}}",
    "fields: {display.a: {from: OUTER, where: PATH}}",
];
const MARC_RULES: &[&str] = &[
    "fields: {display.a: {from: PATH, original_script: after, except: PATH}}",
    "edits: [{set: PATH, value: é}]",
    "edits: [{copy: 245$a, to: PATH}]",
    "edits: [{move: PATH, to: 650}, {remove: PATH}]",
    "edits: [{prefix: PATH, with: é}, {add: PATH, value: a}]",
    "edits: [{replace: PATH, pattern: '.', with: 河}]",
];

fn fuzz(reads: &str, paths: &str, outer: &str, rules: &[&str], record: &SourceRecord) {
    let paths = Vec::from_iter(paths.split_whitespace());
    let mut accepted = 0;
    fuzzing::fuzz(1_500, |random| {
        let mut path = random.choice(&paths).unwrap().as_bytes().to_vec();
        fuzzing::damage(&mut path, FRAGMENTS, random);
        let quoted = serde_json::Value::from(String::from_utf8_lossy(&path)).to_string();
        let rule = random.choice(rules).unwrap().replace("OUTER", outer).replace("PATH", &quoted);
        let text = format!("reads: {reads}\n{rule}");
        let run = || {
            let set = load(&[("set.yaml", &text)])?;
            let mut record = record.clone();
            set.edit(&mut record, &PipeInfo::default(), &mut Warnings::default());
            normalize(&set, &record).0.unwrap();
            Ok::<_, String>(())
        };
        match catch_unwind(AssertUnwindSafe(run)).expect(&text) {
            Ok(()) => accepted += 1,
            Err(mistake) => assert!(mistake.starts_with("set.yaml:2:"), "{text}\n{mistake}"),
        }
    });
    assert!(accepted > 10, "only {accepted} paths were run");
}

#[test]
fn of_marc_paths() {
    let fields = "001 é1|008 é河|100 1 $aRéed|245 14$6880-01$aThe 河 :$bé|650  0$aA$xB|650  7$aC\
                  |880 10$6245-01$a河";
    fuzz("marc21", MARC_PATHS, "245", &[RULES, MARC_RULES].concat(), &marc(fields));
}

#[test]
fn of_pica_paths() {
    let tag = crate::record::PicaTag::parse(b"021A").unwrap();
    let subfields = vec![(b'a', "Réed".into()), (b'A', "河".into())];
    let fields = vec![crate::record::PicaField { tag, occurrence: 0, subfields }];
    let record = SourceRecord::Pica(crate::record::PicaRecord { fields });
    fuzz("pica", "021A$a$A 021A.a 02../*$a-d 021A/00-09$A/0-1 $a/1- tag", "021A", RULES, &record);
}

#[test]
fn of_properties_files() {
    let map = "# c\na\\ b = é|\\\n \\u00e9\npattern_0 = (a)=>$1\n__DEFAULT: x\n";
    fuzzing::fuzz(1_500, |random| {
        let mut bytes = map.as_bytes().to_vec();
        fuzzing::damage(&mut bytes, &[b"\\", b"\\u", b"=", b"\n", b"\r", b"\xE9", b"("], random);
        let file = SiteFile { name: "map.properties".into(), bytes };
        if let Err(mistake) = crate::rules::properties::read(&file) {
            assert!(mistake.to_string().starts_with("map.properties:"), "{mistake}");
        }
    });
}

#[test]
fn of_tree_paths() {
    let element = |name: &str, content| Element {
        name: name.into(),
        attributes: vec![("type".into(), "a".into())],
        content: vec![content],
        ..Element::default()
    };
    let name = element("name", Content::Element(element("part", Content::Text("Réed".into()))));
    let record = SourceRecord::Tree(element("mods", Content::Element(name)));
    fuzz("xml", TREE_PATHS, "name", RULES, &record);
}

#[test]
fn of_columns() {
    let row = Row { header: vec!["Title".into(), "2024".into()], cells: vec!["河".into()] };
    fuzz("table", COLUMNS, "row", RULES, &SourceRecord::Rows(vec![row]));
}
